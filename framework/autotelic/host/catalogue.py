"""Describes installed components from their own definitions."""

from collections.abc import Callable
from typing import Any

from autotelic.errors import InputError
from autotelic.host.docstrings import description_of, docs_of
from autotelic.host.options import REQUIRED, noun, options_of, plain
from autotelic.host.parts import load_entry, missing_requirements
from autotelic.host.registry import Entry, installed
from autotelic.interfaces.kinds import Method


def describe_entry(entry: Entry, *, docs: bool = True) -> dict[str, Any]:
    """Return all that can be said of a component without building it, as JSON values."""
    rivals = [other for other in installed().matches(entry.kind, entry.name) if other is not entry]
    facts: dict[str, Any] = {
        "kind": entry.kind,
        "name": entry.name,
        "distribution": entry.distribution,
        "version": entry.version,
        "clashes_with": [rival.qualified_name for rival in rivals],
        "missing": missing_requirements(entry),
        "error": None,
        "doc": "",
        "options": [],
    }
    try:
        target = load_entry(entry)
    except InputError as error:
        return {**facts, "error": None if facts["missing"] else str(error)}
    if isinstance(target, Method):
        return {**facts, "doc": target.summary, "parts": plain(target.parts)}
    options = describe_options(target, docs=docs) if callable(target) else []
    return {**facts, "doc": description_of(target), "options": options}


def describe_options(factory: Callable[..., Any], *, docs: bool = True) -> list[dict[str, Any]]:
    """Return each option's name, type, default and docstring."""
    texts = docs_of(factory) if docs else {}
    return [
        {
            "name": option.name,
            "type": noun(option.type),
            "required": option.default is REQUIRED,
            "default": None if option.default is REQUIRED else plain(option.default),
            "doc": texts.get(option.name, ""),
        }
        for option in options_of(factory).values()
    ]
