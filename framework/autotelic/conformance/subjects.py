"""Works out which components a user means to check, and with what options."""

import contextlib
import json
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from autotelic.errors import InputError
from autotelic.host.hooks import KINDS
from autotelic.host.importing import import_reference
from autotelic.host.options import REQUIRED, options_of
from autotelic.host.parts import Part, find_part, load_entry, missing_requirements, required_methods
from autotelic.host.registry import Entry, canonical, installed, is_installed
from autotelic.interfaces.kinds import Method
from autotelic.runs.robot import Robot

PLUGIN = "plugin"
"""The kind of a subject that stands for a whole plugin, which has nothing that can be checked."""


@attrs.frozen(kw_only=True, slots=False, eq=False)
class Subject:
    """One component with one set of options."""

    label: str
    kind: str
    spec: Mapping[str, Any] = attrs.field(factory=dict)
    """Its table, as in a config."""
    obstacle: str | None = None
    """What makes it fail before any check."""
    missing: str | None = None
    """Why it cannot be checked in this Python environment."""

    @cached_property
    def part(self) -> Part:
        """The component, ready to be built."""
        return find_part(self.kind, self.spec)

    @cached_property
    def is_real_robot(self) -> bool:
        """Whether it is one. It is built to see, since its options may decide."""
        if self.kind != "environment" or self.missing:
            return False
        with contextlib.closing(Robot(self.part, np.random.default_rng(0))) as robot:
            return robot.is_real


def find_subjects(target: Any, options: Mapping[str, Any]) -> list[Subject]:
    """Return what a distribution, kind, name, reference or class stands for. None is everything."""
    registry = installed()
    entries, failures = registry.select(target if isinstance(target, str) else None)
    if not isinstance(target, str | None) or not (entries or failures or target is None):
        return [_not_a_plugin(target, options)]
    if options and len(entries) != 1:
        raise InputError(
            f"Options are for one component, but this would check {len(entries)}. Name the one."
        )
    subjects = [
        Subject(label=f"{PLUGIN} {f.distribution}:{f.plugin}", kind=PLUGIN, obstacle=str(f))
        for f in failures
    ]
    subjects += [subject for entry in entries for subject in _of_entry(entry, options)]
    if all(subject.missing for subject in subjects):
        subjects.append(_nothing(target or "autotelic", "No component can be checked here."))
    return subjects


def _of_entry(entry: Entry, options: Mapping[str, Any]) -> Iterator[Subject]:
    subject = Subject(label=f"{entry.kind} {entry.qualified_name}", kind=entry.kind)
    if missing := missing_requirements(entry):
        quoted = " ".join(f'"{requirement}"' for requirement in missing)
        yield attrs.evolve(subject, missing=f"needs pip install {quoted}")
        return
    examples = list(entry.component.examples)
    if options:
        examples = [options]
    elif {} not in examples and not (examples and _has_required_option(entry)):
        examples.insert(0, {})
    for example in examples:
        given = ", ".join(f"{key}={json.dumps(example[key], default=repr)}" for key in example)
        label = f"{subject.label} ({given})" if given else subject.label
        yield attrs.evolve(subject, label=label, spec={**example, "use": entry.qualified_name})


def _has_required_option(entry: Entry) -> bool:
    try:
        target = load_entry(entry)
    except InputError:  # Its first check will say so.
        return False
    return callable(target) and any(o.default is REQUIRED for o in options_of(target).values())


def _not_a_plugin(target: Any, options: Mapping[str, Any]) -> Subject:
    code, name = target, getattr(target, "__name__", target)
    if isinstance(target, str):
        source = target.rpartition(":")[0]
        if target.endswith(".py"):
            raise InputError(f'Say which class of the file to check: "{target}:Name".')
        if is_installed(target):
            return _nothing(
                canonical(target), "It declares no plugin under [project.entry-points.autotelic]."
            )
        if not source or (installed().knows(source) and "-" in source):
            raise installed().unknown(target, "To check a new plugin, first pip install it.")
        code = import_reference(target, Path())[0]
    elif not isinstance(target, type | Method):
        raise InputError("Give the class and its options, since the checks build it many times.")
    kind = _kind_of(code, name)
    label = f"{kind} {'<Method>' if isinstance(target, Method) else name}"
    return Subject(label=label, kind=kind, spec={**options, "use": target})


def _kind_of(code: Any, name: str) -> str:
    if isinstance(code, Method):
        return "method"
    methods = {kind: required_methods(kind) for kind in KINDS if kind != "method"}
    for test in (all, any):  # One that lacks a method is still told which.
        for kind, names in methods.items():
            if isinstance(code, type) and test(callable(getattr(code, n, None)) for n in names):
                return kind
    listed = ", ".join(f"{names[0]}() for {kind}" for kind, names in methods.items())
    raise InputError(f"{name} is not a class with the methods of any kind: {listed}.")


def _nothing(name: str, why: str) -> Subject:
    return Subject(label=f"{PLUGIN} {name}", kind=PLUGIN, obstacle=why)
