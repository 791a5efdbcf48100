"""Finds the installed plugins, and keeps what went wrong with each as data."""

import contextlib
import functools
import importlib.metadata
import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import pluggy

from autotelic.errors import InputError, describe, spelling, suggestion
from autotelic.host.hooks import KINDS, PROJECT, Component

_KIND_OF_HOOK = {kind.hook: name for name, kind in KINDS.items()}


@dataclass(frozen=True)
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
            hint = f' That name belongs under "{others[0]}".' if others else suggestion(name, names)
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
        before = len(self.entries) + len(self.failures)
        for kind, hook in _hooks(plugin, fail):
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
                f"Define a hook in {point.module}, mark it @autotelic.hookimpl, and yield "
                f"autotelic.Component from it. The hooks: {', '.join(_KIND_OF_HOOK)}.",
            )

    def _add(self, entry: Entry, fail: Callable[[str, str], None]) -> None:
        if self.matches(entry.kind, entry.qualified_name):
            fail(f'offers the {entry.kind} "{entry.name}" twice', "Rename one of them.")
        else:
            self.entries.append(entry)


@functools.cache
def installed() -> Registry:
    """Return the registry of every plugin in this Python environment."""
    return Registry(importlib.metadata.entry_points(group=PROJECT))


def canonical(distribution: str) -> str:
    """Return a distribution's name as PEP 503 spells it."""
    return re.sub(r"[-_.]+", "-", distribution).lower()


def _source(point: importlib.metadata.EntryPoint) -> tuple[str, str]:
    return _identify(point.dist) if point.dist else (canonical(point.name), "unknown")


@functools.cache
def _identify(distribution: importlib.metadata.Distribution) -> tuple[str, str]:
    metadata = distribution.metadata  # Parsed anew on each access.
    return canonical(metadata["Name"]), metadata["Version"]


def _hooks(
    plugin: object, fail: Callable[[str, str], None]
) -> list[tuple[str, Callable[..., Any]]]:
    """Return the plugin's hooks with their kinds, and report what was meant as one but is not."""
    manager = pluggy.PluginManager(PROJECT)
    spec = pluggy.HookspecMarker(PROJECT)
    manager.add_hookspecs(SimpleNamespace(**{h: spec(lambda: None) for h in _KIND_OF_HOOK}))  # type: ignore[arg-type]
    try:
        manager.register(plugin)
    except Exception as error:
        fail(f"has an invalid hook: {' '.join(str(error).split())}", "Hooks take no arguments.")
        return []
    callers = {caller.name: caller for caller in manager.get_hookcallers(plugin) or []}
    for name in sorted({*callers, *dir(plugin)}):
        function = getattr(plugin, name, None)
        if name in _KIND_OF_HOOK and manager.parse_hookimpl_opts(plugin, name) is None:
            fail(f"does not mark {name}()", "Put @autotelic.hookimpl above it.")
        elif name not in _KIND_OF_HOOK and (
            name in callers or (name.startswith(f"{PROJECT}_") and callable(function))
        ):
            hint = suggestion(name, _KIND_OF_HOOK) or f" The hooks: {', '.join(_KIND_OF_HOOK)}."
            fail(f"defines {name}(), which is no hook", hint.strip())
    return [
        (kind, implementation.function)
        for name, kind in _KIND_OF_HOOK.items()
        if name in callers
        for implementation in callers[name].get_hookimpls()
    ]


def _components(hook: Callable[..., Any]) -> list[Component]:
    offered = hook()
    components = [offered] if isinstance(offered, Component) else list(offered)
    for component in components:
        if not isinstance(component, Component):
            raise TypeError(f"it yielded {component!r}")
        if not re.fullmatch(r"\w[\w.+-]*", component.name):
            raise ValueError(f"a name has only letters, digits and -_.+, unlike {component.name!r}")
    return components
