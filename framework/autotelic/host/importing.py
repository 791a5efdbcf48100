"""Imports the code that "module:attribute" or "file.py:attribute" names."""

import contextlib
import functools
import hashlib
import importlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from autotelic.errors import InputError, describe, suggestion


def import_reference(reference: str, base: Path) -> tuple[Any, Path | None]:
    """Return what a reference names, and its file if it names one. That is relative to `base`."""
    source, _, attribute = reference.rpartition(":")
    file = base / Path(source).expanduser() if source.endswith(".py") else None
    return import_target(file or source, attribute), file


def import_target(source: str | Path, attribute: str) -> Any:
    """Return an attribute of a module, or of a file."""
    if isinstance(source, Path) and not source.is_file():
        raise InputError(f"There is no file {source}. Paths in a config are relative to it.")
    try:
        with contextlib.redirect_stdout(sys.stderr):
            if isinstance(source, Path):
                module = _import_file(source.resolve(), digest(source))
            else:
                module = importlib.import_module(source)
    except (Exception, SystemExit) as error:
        raise InputError(f"{source} could not be imported: {describe(error)}") from error
    try:
        return functools.reduce(getattr, attribute.split("."), module)
    except AttributeError:
        hint = suggestion(attribute, dir(module))
        raise InputError(f'{source} defines no "{attribute}".{hint}') from None


def digest(file: Path) -> str:
    """Return a short fingerprint of a file's contents."""
    return hashlib.sha256(file.read_bytes()).hexdigest()[:16]


@functools.cache
def _import_file(path: Path, contents: str) -> ModuleType:
    # The name keeps two files called robot.py apart, and off any real module's name.
    place = hashlib.sha256(bytes(path)).hexdigest()[:8]
    name = f"_autotelic_{place}_{contents}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # So that it can import the files beside it.
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    return module
