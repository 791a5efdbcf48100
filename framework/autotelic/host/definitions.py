"""Describes classes and functions that no file stands for, such as a notebook's, from memory."""

import collections
import contextlib
import enum
import functools
import inspect
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PurePath
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from autotelic.host import bytecode, sources
from autotelic.host.sources import Local
from autotelic.spaces import Box

_PLAIN = (type(None), int, float, complex, str, bytes, range, slice, PurePath, Box)
_COLLECTIONS = (list, tuple, set, frozenset, collections.deque)
_MOST_SEARCHED = 100
"""A longer collection in an object is taken for data, and not searched for code."""


class Definitions:
    """All the user's code that some objects lead to.

    A value counts as a constant unless that code assigns to its name or changes it in place. The
    objects' own attributes are their state or their options, so only the code in them counts.

    Attributes:
        texts: Descriptions by name, such as "__main__:Robot". One name may have several.
        modules: The user's modules that define the rest.
    """

    def __init__(self, roots: Iterable[Any]) -> None:
        self._roots = list(roots)
        self._codes: set[CodeType] = set()
        self._writes = bytecode.Writes()
        # Which values are state is known only once all the code is, and values can lead to more.
        self._walk(with_data=False)
        known = -1
        while known < len(self._codes):
            known = len(self._codes)
            self._walk(with_data=True)

    def _walk(self, *, with_data: bool) -> None:
        self.texts: dict[str, set[str]] = collections.defaultdict(set)
        self.modules: set[Local] = set()
        self._with_data = with_data
        self._done: dict[Any, Any] = {}
        """What has been visited, by id. Holding each object keeps its id from being reused."""
        self._open: set[int] = set()
        for root in self._roots:
            self._search(root)

    def _search(self, value: Any) -> None:
        """Note the code in a value, and none of its data."""
        if isinstance(value, _PLAIN) or not self._is_new(("search", id(value)), value):
            return
        if isinstance(value, FunctionType) and self._is_loose(value):
            self.texts[_name(value)].add(self._describe(value))
        elif isinstance(value, type | FunctionType | ModuleType):
            self._describe(value)
        elif isinstance(value, (dict, *_COLLECTIONS)):
            items = value.values() if isinstance(value, dict) else value
            for item in items if len(value) <= _MOST_SEARCHED else ():
                self._search(item)
        else:
            self._describe(type(value))
            own = _attributes(value).values() if _is_users(type(value)) else ()
            for inner in (*_wrapped(value), *own):
                self._search(inner)

    def _describe(self, value: Any, name: str = "") -> str:
        """Return a text that is the same for the same value in any process."""
        if isinstance(value, enum.Enum):
            return self._describe((type(value), value.name, value.value))
        if isinstance(value, _PLAIN):
            return repr(value)
        if id(value) in self._open:
            return "itself"
        if isinstance(value, type):
            return self._class(value)
        if isinstance(value, ModuleType):
            file = sources.file_of(value)
            if file and value.__name__ != "__main__" and _is_users(value):
                self.modules.add(Local(value.__name__, file, value))
            return value.__name__
        self._open.add(id(value))
        text = self._function(value) if isinstance(value, FunctionType) else self._data(value, name)
        self._open.remove(id(value))
        return text

    def _data(self, value: Any, name: str) -> str:
        parts = [self._describe(type(value)), *map(self._describe, _wrapped(value))]
        if not self._with_data:
            return ""
        if isinstance(value, dict):
            parts += map(self._describe, value.items())
        elif isinstance(value, _COLLECTIONS):
            items = list(map(self._describe, value))
            parts += sorted(items) if isinstance(value, set | frozenset) else items
        elif hasattr(type(value), "__array__"):
            with contextlib.suppress(Exception):  # Some, such as a GPU's tensors, refuse.
                array = np.asarray(value)
                data = b"" if array.dtype.hasobject else array.tobytes()
                parts += [str(array.shape), sources.short_hash(data)]
        elif isinstance(value, SimpleNamespace) or _is_users(type(value)):
            owners = [name, *(f"a {cls.__qualname__}" for cls in type(value).__mro__)]
            parts += self._members(_attributes(value), owners)
        elif isinstance(value, np.ufunc | type(len)):
            parts.append(value.__name__)
        return f"({', '.join(parts)})"

    def _class(self, cls: type) -> str:
        if self._is_new(id(cls), cls) and self._is_loose(cls):
            members = {
                name: value
                for name, value in vars(cls).items()
                if not _is_bookkeeping(name, value, cls)
            }
            owners = [cls.__name__, "cls", "type", "__class__"]
            parts = [*map(self._describe, cls.__bases__), *self._members(members, owners)]
            self.texts[_name(cls)].add(repr(parts))
        return _name(cls)

    def _function(self, function: FunctionType) -> str:
        cells = {}
        for name, cell in zip(
            function.__code__.co_freevars, function.__closure__ or (), strict=True
        ):
            with contextlib.suppress(ValueError):  # It has no value yet.
                cells[name] = cell.cell_contents
        if not self._is_loose(function):  # It may be a decorator's, around the user's own.
            inside = [value for value in cells.values() if isinstance(value, FunctionType)]
            return repr([_name(function), *map(self._describe, [*_wrapped(function), *inside])])
        code, namespace = function.__code__, function.__globals__
        if code not in self._codes:
            self._codes.add(code)
            self._writes.learn(code)
        imported = map(sources.find_local, sources.with_packages(bytecode.imports(code)))
        self.modules.update(filter(None, imported))
        last_first = code.co_varnames[: code.co_argcount][::-1]
        defaults = dict(zip(last_first, (function.__defaults__ or ())[::-1], strict=False))
        defaults |= function.__kwdefaults__ or {}
        held = {f"{code.co_qualname} {name}": value for name, value in defaults.items()}
        held |= {name: value for name, value in cells.items() if name not in self._writes.rebound}
        parts = [bytecode.code_text(code), *self._members(held)]
        for name in sorted(bytecode.globals_used(code) & namespace.keys() - self._writes.rebound):
            value, key = namespace[name], f"{_home(function)}:{name}"
            if isinstance(value, type | ModuleType):
                parts.append(self._describe(value))
            elif not self._is_changed(name, value) and self._is_new((key, id(value)), value):
                outer, self._open = self._open, set()  # Its text must not depend on who uses it.
                self.texts[key].add(self._describe(value, name))
                self._open = outer
        return repr(parts)

    def _members(self, members: Mapping[str, Any], owners: Sequence[str] = ()) -> Iterator[str]:
        """Describe the members that are not state. Code knows their holder by the owners' names."""
        for name, value in sorted(members.items()):
            stored = any((owner, name) in self._writes.stored for owner in owners)
            if not (stored or self._is_changed(name, value)):
                yield f"{name} = {self._describe(value, name)}"

    def _is_changed(self, name: str, value: Any) -> bool:
        return name in self._writes.changed and isinstance(value, (dict, np.ndarray, *_COLLECTIONS))

    def _is_loose(self, definition: type | FunctionType) -> bool:
        """Whether it is the user's, and no file stands for it. If one does, note its module."""
        if not _is_users(definition):
            return False
        name = _home(definition)
        held: Any = (module := sys.modules.get(name))
        for part in definition.__qualname__.split("."):
            held = getattr(held, part, None)
        file = sources.file_of(module)
        # Otherwise it was made in a function, or is from before a reload, or is a copy.
        if name == "__main__" or not file or definition not in (held, *_wrapped(held)):
            return True
        self.modules.add(Local(name, file, module))
        return False

    def _is_new(self, key: Any, value: Any) -> bool:
        new = key not in self._done
        self._done[key] = value
        return new


def _home(definition: type | FunctionType | ModuleType) -> str:
    if isinstance(definition, FunctionType):  # A decorator's function copies __module__.
        return definition.__globals__.get("__name__", "__main__")
    return definition.__name__ if isinstance(definition, ModuleType) else definition.__module__


def _name(definition: type | FunctionType) -> str:
    home = _home(definition)
    # A library may move a definition between its own modules in any release.
    return f"{home if _is_users(definition) else home.partition('.')[0]}:{definition.__qualname__}"


def _is_users(definition: type | FunctionType | ModuleType) -> bool:
    name = _home(definition)
    module = definition if isinstance(definition, ModuleType) else sys.modules.get(name)
    if name == "__main__":
        return True
    if file := sources.file_of(module):
        return not sources.is_installed(name, file)
    # What is not written in Python has no code to read, and what is has lost its module.
    members = vars(definition).values() if isinstance(definition, type) else [definition]
    return module is None and any(isinstance(member, FunctionType) for member in members)


def _is_bookkeeping(name: str, value: Any, cls: type) -> bool:
    """Whether Python or a library put this in a class, and it adds nothing to the rest."""
    if isinstance(value, FunctionType):  # The __hash__ that attrs writes holds a string's hash.
        return name in ("__hash__", "__repr__")
    private = name.startswith("_") and issubclass(cls, enum.Enum)
    return private or name.startswith(("__", "_abc_")) or inspect.ismemberdescriptor(value)


def _attributes(value: Any) -> dict[str, Any]:
    slots = (name for cls in type(value).__mro__ for name in vars(cls).get("__slots__", ()))
    slotted = {name: getattr(value, name, None) for name in slots if not name.startswith("__")}
    return {**getattr(value, "__dict__", {}), **slotted}


def _wrapped(value: Any) -> list[Any]:
    """Return what a method, a property or a decorated function calls."""
    match value:
        case MethodType():
            return [value.__func__, value.__self__]
        case staticmethod() | classmethod():
            return [value.__func__]
        case property():
            return [value.fget, value.fset]
        case functools.partial():
            return [value.func, value.args, value.keywords]
        case functools.cached_property():
            return [value.func]
        case np.vectorize():
            return [value.pyfunc]
    inner = getattr(value, "__dict__", {}).get("__wrapped__") if callable(value) else None
    return [] if inner is None else [inner]
