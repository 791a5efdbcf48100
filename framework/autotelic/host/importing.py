"""Imports the code that "module:attribute" or "file.py:attribute" names, as it is on disk now."""

import contextlib
import functools
import importlib
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from autotelic.errors import InputError, describe, suggestion
from autotelic.host import sources
from autotelic.host.sources import Local

_FINDER = sources.Finder()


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
            module = _import(source)
    except (Exception, SystemExit) as error:
        raise InputError(f"{source} could not be imported: {describe(error)}") from error
    try:
        return functools.reduce(getattr, attribute.split("."), module)
    except AttributeError:
        hint = suggestion(attribute, dir(module))
        raise InputError(f'{source} defines no "{attribute}".{hint}') from None


def digest(file: Path) -> str:
    """Return a short fingerprint of a file's contents."""
    return sources.short_hash(file.read_bytes())


def local_modules(source: str | Path) -> list[Local]:
    """Return the user's own modules that a file or module runs, and first itself if it is one."""
    if isinstance(source, str):
        return sources.with_imports(filter(None, [sources.find_local(source)]))
    file = source.resolve()
    # The name keeps two files called robot.py apart, and off any real module's name.
    root = Local.at(f"_autotelic_{sources.short_hash(bytes(file))}", file)
    return sources.with_imports([root], beside=file.parent)


def _import(source: str | Path) -> ModuleType:
    if isinstance(source, Path) and (folder := str(source.resolve().parent)) not in sys.path:
        sys.path.append(folder)  # So that it can import the files beside it.
    needed = local_modules(source)
    while outdated := {each.name for each in needed if _is_outdated(each)}:
        _forget(outdated)
        needed = local_modules(source)  # The new text may import other modules.
    if needed and _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)
    _FINDER.files.update((each.name, each.file) for each in needed)
    module = importlib.import_module(source if isinstance(source, str) else needed[0].name)
    local_modules(source)  # It may have added to sys.path, and imported more from there.
    return module


def _is_outdated(local: Local) -> bool:
    """Whether Python holds an older text of a module, or another project's of the same name."""
    if local.module is None:
        return sources.file_of(sys.modules.get(local.name)) is not None
    return local.source.digest != local.on_disk.digest


def _forget(names: set[str]) -> None:
    """Have Python import these modules anew, and the user's others that hold parts of them."""
    imported = {
        name: Local(name, file, module).imported()
        for name, module in list(sys.modules.items())
        if sources.remembered(module) and (file := sources.file_of(module))
    }
    while more := {name for name in imported if imported[name] & names} - names:
        names = names | more
    for name in [name for name in sys.modules if sources.with_packages([name]) & names]:
        module, (package, _, last) = sys.modules.pop(name), name.rpartition(".")
        if package not in names and getattr(sys.modules.get(package), last, None) is module:
            delattr(sys.modules[package], last)  # Or `from package import last` would find it.
