"""Finds the installed plugins, and keeps what went wrong with each as data."""

import contextlib
import functools
import importlib.metadata
import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from autotelic.errors import InputError, describe, spelling, suggestion
from autotelic.host.hooks import KINDS, PROJECT, Component
from autotelic.host.implementations import HOOKS, Complain, implementations, needs_instance


@dataclass(frozen=True, eq=False)
class Entry:
    """An installed component."""

    kind: str
    component: Component
    distribution: str
    version: str

    @property
    def name(self) -> str:
        return self.component.name

    @property
    def qualified_name(self) -> str:
        return f"{self.distribution}:{self.name}"


@dataclass(frozen=True)
class Failure:
    """A plugin, or one of its hooks, that could not be used."""

    distribution: str
    plugin: str
    cause: str
    fix: str

    def __str__(self) -> str:
        return f'Plugin "{self.plugin}" of {self.distribution} {self.cause}. {self.fix}'


class Registry:
    """The components of some plugins. One that is broken leaves the others working."""

    def __init__(self, entry_points: Iterable[importlib.metadata.EntryPoint]) -> None:
        self.entries: list[Entry] = []
        self.failures: list[Failure] = []
        # pluggy's own loader follows the file system's order and stops at the first failure.
        for point in sorted(entry_points, key=lambda point: (_source(point), point.name)):
            with contextlib.redirect_stdout(sys.stderr):
                self._load(point)

    def of_kind(self, kind: str) -> list[Entry]:
        """Return the components of one kind."""
        return [entry for entry in self.entries if entry.kind == kind]

    def matches(self, kind: str, name: str) -> list[Entry]:
        """Return the components that "name" or "distribution:name" could mean."""
        distribution, _, bare = name.rpartition(":")
        entries = self.of_kind(kind)
        if distribution:
            entries = [e for e in entries if e.distribution == canonical(distribution)]
        spelt = spelling(bare, {entry.name for entry in entries})
        return [entry for entry in entries if entry.name == spelt]

    def select(self, name: str | None) -> tuple[list[Entry], list[Failure]]:
        """Return the components and failures under a distribution, a name or a kind, or all."""
        entries = [entry for kind in KINDS for entry in self.of_kind(kind)]
        if name is None:
            return entries, self.failures
        named = [entry for kind in KINDS for entry in self.matches(kind, name)]
        # A plugin is often named after its first component, and "mine" must not hide the second.
        chosen = [e for e in entries if e in named or canonical(name) in (e.kind, e.distribution)]
        return chosen, [f for f in self.failures if f.distribution == canonical(name)]

    def unknown(self, name: str, advice: str) -> InputError:
        """Return the error for a name under which `select` finds nothing."""
        known = {word for e in self.entries for word in (e.name, e.kind, e.distribution)}
        lines = [f'Nothing installed is called "{name}".{suggestion(name, known)} {advice}']
        return InputError("\n".join([*lines, *map(str, self.failures)]))

    def knows(self, distribution: str) -> bool:
        """Whether a distribution has a plugin here, working or not."""
        sources: list[Entry | Failure] = [*self.entries, *self.failures]
        return any(source.distribution == canonical(distribution) for source in sources)

    def find(self, kind: str, name: str, prefer: str | None = None) -> Entry:
        """Return the one component of this name. In a clash, only `prefer` may settle it."""
        found = self.matches(kind, name)
        found = [entry for entry in found if entry.distribution == prefer] or found
        if len(found) > 1:
            choices = " or ".join(f'"{entry.qualified_name}"' for entry in found)
            raise InputError(f'Several plugins offer the {kind} "{name}". Write {choices}.')
        if not found:
            names = sorted({entry.name for entry in self.of_kind(kind)})
            others = [other for other in KINDS if self.matches(other, name)]
            hint = suggestion(name.rpartition(":")[2], names)
            hint = f' That name belongs under "{others[0]}".' if others else hint
            lines = [f'There is no {kind} "{name}".{hint}', f"Installed: {', '.join(names)}."]
            raise InputError("\n".join([*lines, *map(str, self.failures)]))
        return found[0]

    def _load(self, point: importlib.metadata.EntryPoint) -> None:
        def fail(cause: str, fix: str) -> None:
            self.failures.append(Failure(_source(point)[0], point.name, cause, fix))

        try:
            plugin = point.load()
        except (Exception, SystemExit) as error:
            fail(
                f"could not be imported: {describe(error)}",
                f"Repair {point.module}, or run: pip uninstall {_source(point)[0]}",
            )
            return
        if needs_instance(plugin):
            try:
                plugin = plugin()
            except (Exception, SystemExit) as error:
                fail(
                    f"names a class that could not be built: {describe(error)}",
                    "Point the entry point at an instance, or at a module with hooks.",
                )
                return
        before = len(self.entries) + len(self.failures)
        for kind, hook in implementations(plugin, fail):
            try:
                for component in _components(hook):
                    self._add(Entry(kind, component, *_source(point)), fail)
            except (Exception, SystemExit) as error:
                fail(
                    f"failed in {KINDS[kind].hook}(): {describe(error)}",
                    'The hook must yield autotelic.Component("name", Class) for each component.',
                )
        if len(self.entries) + len(self.failures) == before:
            fail(
                "offers no component",
                f"Define a hook in {point.value}, mark it @autotelic.hookimpl, and yield "
                f"autotelic.Component from it. The hooks: {', '.join(HOOKS)}.",
            )

    def _add(self, entry: Entry, fail: Complain) -> None:
        if self.matches(entry.kind, entry.qualified_name):
            fail(f'offers the {entry.kind} "{entry.name}" twice', "Rename one of them.")
        else:
            self.entries.append(entry)


@functools.cache
def installed() -> Registry:
    """Return the registry of every plugin in this Python environment."""
    return Registry(importlib.metadata.entry_points(group=PROJECT))


def is_installed(distribution: str) -> bool:
    """Whether pip has installed a distribution, be it a plugin or not."""
    try:
        importlib.metadata.distribution(distribution)
    except (ValueError, importlib.metadata.PackageNotFoundError):
        return False
    return True


def canonical(distribution: str) -> str:
    """Return a distribution's name as PEP 503 spells it."""
    return re.sub(r"[-_.]+", "-", distribution).lower()


def _source(point: importlib.metadata.EntryPoint) -> tuple[str, str]:
    return _identify(point.dist) if point.dist else (canonical(point.name), "unknown")


@functools.cache
def _identify(distribution: importlib.metadata.Distribution) -> tuple[str, str]:
    metadata = distribution.metadata  # Parsed anew on each access.
    return canonical(metadata["Name"]), metadata["Version"]


def _components(hook: Callable[..., Any]) -> list[Component]:
    offered = hook()
    if offered is None:
        raise TypeError("it returned nothing")
    components = [offered] if isinstance(offered, Component) else list(offered)
    for component in components:
        if not isinstance(component, Component):
            raise TypeError(f"it yielded {component!r}")
    return components
