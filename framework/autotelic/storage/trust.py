"""Decides which of the code that a folder names may run: plugins, and what the user vouches for."""

import importlib.util
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from autotelic.errors import InputError
from autotelic.host.parts import is_unpackaged, split_spec
from autotelic.storage.folder import Folder


def trusted_spec(
    kind: str, spec: Any, trust: Iterable[str | Path], folder: Folder
) -> dict[str, Any]:
    """Return a saved part's table, if all that it names is an installed plugin or is trusted."""
    use, options = split_spec(kind, spec)
    trusted = [str(item) for item in trust]
    if use.startswith("<"):
        raise InputError(
            f"The {kind} in {folder.manifest} was an object, {use}, which a folder cannot hold. "
            f"In Python, pass it again: Explorer.load(folder, {kind}=...)."
        )
    if is_unpackaged(kind, use):
        use = _vouched(use, trusted, f'{folder.manifest} names "{use}" as its {kind}')
    # A plugin may import what an option names, as Gymnasium does with id = "module:Name-v0".
    for text in filter(_names_code, _texts(options)):
        where = f'{folder.manifest} names "{text}" in the options of its {kind}'
        if _vouched(text, trusted, where) != text:
            raise InputError(f"{where}, but the file that you trust is at another path.")
    return {"use": use, **options}


def _vouched(name: str, trusted: list[str], where: str) -> str:
    """Return "source:attribute" if the user trusts it. A file becomes the user's own copy."""
    source, _, attribute = name.rpartition(":")
    # Dots lead out of the trusted code and into whatever it imports, as in robot.py:os.system.
    needed = name if "." in attribute else source
    for item in trusted:
        own = item.removesuffix(f":{attribute}")
        if needed == source or own != item:
            if own == source:
                return name
            if source.endswith(".py") and Path(own).name == re.split(r"[/\\]", source)[-1]:
                return f"{own}:{attribute}"
    here = " (giving its path on this machine)" if source.endswith(".py") else ""
    raise InputError(
        f"{where}, and that is not an installed plugin. To run that code, add --trust {needed}"
        f'{here}, or in Python trust=["{needed}"].'
    )


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(item)


def _names_code(text: str) -> bool:
    """Whether a text is "file.py:…" or "module:…", unlike "localhost:8080". It imports nothing."""
    if ":" not in text:
        return False
    package = re.split(r"[.:]", text)[0]
    return (
        ".py:" in text
        or package == "__main__"
        or bool(package and importlib.util.find_spec(package))
    )
