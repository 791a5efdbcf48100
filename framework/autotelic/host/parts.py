"""A part: a component that has been found and given options, ready to be built."""

import importlib.util
import inspect
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

from autotelic.errors import InputError, spelling
from autotelic.host.hooks import KINDS
from autotelic.host.importing import import_reference, import_target
from autotelic.host.options import check_options, options_of, plain
from autotelic.host.registry import Entry, installed
from autotelic.interfaces import extras, kinds

_EXTRAS = {name: getattr(extras, kind.extras) for name, kind in KINDS.items()}


@attrs.frozen(kw_only=True)
class Part:
    """What a config asks for under one key."""

    kind: str
    name: str
    """As a config would write it. An object from Python has its class's name in <>."""
    target: Any
    """A class or function to call with the options, or else the component itself."""
    options: Mapping[str, Any] = attrs.field(factory=dict)
    entry: Entry | None = None
    """Where it is installed, if it comes from a plugin."""
    file: Path | None = None
    """The file that defines it, if it was named as "file.py:attribute"."""

    @property
    def is_object(self) -> bool:
        """Whether the target is built already."""
        return not _is_factory(self.target, self.kind)

    @property
    def needs(self) -> Mapping[str, str]:
        """The other kinds that it relies on, each with the name to use by default."""
        needs = self.declared("needs")
        if not isinstance(needs, Mapping):
            raise InputError(
                f"The {self} has needs = {needs!r:.60}. Make it a dict on the class, such as: "
                'needs: ClassVar = {"forward": "local"}'
            )
        return needs

    def declared(self, name: str) -> Any:
        """Return one of its kind's extras: its own, or else the default."""
        return getattr(self.target, name, self.default(name))

    def default(self, name: str) -> Any:
        """Return the default of one of its kind's extras."""
        return getattr(_EXTRAS[self.kind], name)

    def overrides(self, name: str) -> bool:
        """Whether it has its own version of one of its kind's extras."""
        return self.declared(name) is not self.default(name)

    def with_options(self, options: Mapping[str, Any]) -> "Part":
        """Return it with some options changed."""
        checked = check_options(self.target, {**self.options, **options}, f"[{self.kind}]")
        return attrs.evolve(self, options=checked)

    def __str__(self) -> str:
        return f'{self.kind} "{self.name}"'

    def to_config(self) -> dict[str, Any]:
        """Return its table, with every option that has a plain value, defaults included."""
        if self.is_object:
            keywords = options_of(self.target.__class__) if self.kind != "method" else {}
            values = {name: getattr(self.target, name, None) for name in keywords}
        else:
            values = {name: option.default for name, option in options_of(self.target).items()}
        table = {"use": self.name}
        for name, value in {**values, **self.options}.items():
            # None goes without saying, unless it overrides a default.
            if (value is not None or values.get(name) is not None) and _is_plain(value):
                table[name] = plain(value)
        return table


def split_spec(kind: str, spec: Any) -> tuple[Any, dict[str, Any]]:
    """Return what a name, table or object says to use (None if it does not), and its options."""
    if isinstance(spec, Mapping):
        options = {key: value for key, value in spec.items() if not spelling(key, ["use"])}
        return next((spec[key] for key in spec if key not in options), None), options
    if isinstance(spec, int | float | list | tuple):
        raise InputError(f"{kind} must be a name, or a table with use and options, not {spec!r}.")
    return spec, {}


def find_part(kind: str, spec: Any, base: Path = Path(), prefer: str | None = None) -> Part:
    """Find the component that a name, table, class or object stands for, and check its options.

    Files are relative to `base`. `prefer` is the distribution that wins a clash of names.
    """
    if isinstance(spec, Part):
        return spec
    use, options = split_spec(kind, spec)
    if use is None:
        raise InputError(f'[{kind}] must say which to use: use = "NAME". See: autotelic plugins')
    part = _locate(kind, split_spec(kind, use)[0], base, prefer)
    if part.is_object:
        if options:
            raise InputError(f"The {part} takes no options, so remove: {', '.join(options)}.")
        return part
    try:
        options = check_options(part.target, options, f"[{kind}]")
    except InputError as error:
        see = f" See: autotelic plugins {part.entry.name}" if part.entry else ""
        raise InputError(f"{error}{see}") from None
    if not all(map(_is_plain, options.values())):
        part = attrs.evolve(part, name=f"<{part.name}>")  # A saved config cannot rebuild it.
    return attrs.evolve(part, options=options)


def is_unpackaged(kind: str, name: str) -> bool:
    """Whether the name points at a file or module, rather than at an installed component."""
    source, colon, _ = name.rpartition(":")
    return bool(colon) and (source.endswith(".py") or not installed().matches(kind, name))


def load_entry(entry: Entry) -> Any:
    """Return an installed component's class, importing it if need be."""
    target = entry.component.target
    target = import_target(*target.rsplit(":", 1)) if isinstance(target, str) else target
    if entry.kind != "method" and not _is_factory(target, entry.kind):
        raise InputError(
            f'{entry.distribution} offers {target!r:.60} as the {entry.kind} "{entry.name}", which '
            "is one object that all runs would share. Its hook must give the class: "
            "Component(name, Class)."
        )
    return target


def missing_requirements(entry: Entry) -> list[str]:
    """Return what pip must install before the component can run."""
    requires = entry.component.requires
    return sorted({requires[m] for m in requires if not _is_importable(m)})


def required_methods(kind: str) -> list[str]:
    """Return the methods that the kind's protocol demands."""
    members = vars(getattr(kinds, KINDS[kind].interface)) if kind != "method" else {}
    return [name for name in members if name[0] != "_" and inspect.isfunction(members[name])]


def _locate(kind: str, use: Any, base: Path, prefer: str | None) -> Part:
    if not isinstance(use, str):
        if _is_factory(use, kind) and hasattr(use, "__qualname__"):
            return Part(kind=kind, name=f"{use.__module__}:{use.__qualname__}", target=use)
        return Part(kind=kind, name=f"<{type(use).__qualname__}>", target=use)
    if is_unpackaged(kind, use):
        try:
            target, file = import_reference(use, base)
        except InputError:
            # Where the source is a plugin's distribution, this was meant as "distribution:name".
            if not installed().knows(use.rpartition(":")[0]):
                raise
        else:
            return Part(kind=kind, name=use, target=target, file=file)
    if use.endswith(".py"):
        raise InputError(f'Say which class of the file is the {kind}: "{use}:Name".')
    entry = installed().find(kind, use, prefer)
    if missing := missing_requirements(entry):
        quoted = " ".join(f'"{requirement}"' for requirement in missing)
        raise InputError(
            f'The {kind} "{entry.name}" needs more packages. Run: pip install {quoted}'
        )
    name = entry.qualified_name if ":" in use else entry.name
    return Part(kind=kind, name=name, target=load_entry(entry), entry=entry)


def _is_factory(target: Any, kind: str) -> bool:
    built = any(hasattr(target, name) for name in required_methods(kind))
    return isinstance(target, type) or (callable(target) and not built)


def _is_importable(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except ImportError:  # To find "a.b", find_spec imports "a".
        return False


def _is_plain(value: Any) -> bool:
    try:
        json.dumps(plain(value), allow_nan=False)
    except (TypeError, ValueError):
        return False
    return True
