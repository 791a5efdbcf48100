"""Reads compiled functions, for code that may have no source: what each does, uses and changes."""

import collections
import dis
import functools
from collections.abc import Iterator
from types import CodeType
from typing import Any

import attrs

_CHANGING_METHODS = {
    *("append", "appendleft", "extend", "insert", "add", "update", "setdefault", "fill", "put"),
    *("pop", "popleft", "popitem", "remove", "discard", "clear", "sort", "reverse"),
}
_CHANGING_STEPS = {"STORE_SUBSCR", "DELETE_SUBSCR", "STORE_SLICE"}
_LOOKUPS = {"LOAD_METHOD", "LOAD_ATTR"}
_NAME_LOADS = {"LOAD_GLOBAL", "LOAD_NAME", "LOAD_ATTR", "LOAD_DEREF", "LOAD_FAST"}


@attrs.define
class Writes:
    """What some code writes to. A local variable's name has its function's before it."""

    rebound: set[str] = attrs.Factory(set)
    """The globals, and the variables of an outer function, that get new values."""
    stored: set[tuple[str, str]] = attrs.Factory(set)
    """Each `a.b = ...` as (a, b). In the methods of Robot, `self` stands as "a Robot"."""
    changed: set[str] = attrs.Factory(set)
    """The names whose values change in place, as by `log.append(x)` or `counts[x] += 1`."""
    aliases: set[tuple[str, str]] = attrs.Factory(set)
    """Each `a = b` between plain names or attributes, as (a, b)."""

    def learn(self, code: CodeType) -> None:
        """Add the writes of a function, and of those inside it."""
        for each in nested(code):
            self._learn(each, code.co_freevars)
        while more := {old for new, old in self.aliases if new in self.changed} - self.changed:
            self.changed |= more

    def _learn(self, code: CodeType, outer: tuple[str, ...]) -> None:
        # The names in `a.b[i].append` that lead to the list all begin where that expression does.
        chains: dict[Any, set[str]] = collections.defaultdict(set)
        waiting: set[tuple[Any, str]] = set()  # What is loaded on each line, and not yet used.
        for step in _steps(code):
            kind, name = step.opname.removesuffix("_BORROW"), step.argval
            line, _, column, _ = step.positions or dis.Positions()
            chain = chains[line, column]
            if kind in ("LOAD_FAST", "STORE_FAST") and name not in ("self", "cls"):
                name = f"{code.co_qualname} {name}"
            if kind in _CHANGING_STEPS or (kind in _LOOKUPS and name in _CHANGING_METHODS):
                self.changed |= chain
            elif kind == "STORE_GLOBAL" or (kind == "STORE_DEREF" and name in outer):
                self.rebound.add(name)
            elif kind == "STORE_ATTR":
                self.changed |= chain & {name}  # As in `self.log += [x]`.
                self.stored |= {(owner, name) for owner in chain - {name} or _selves(code)}
            if kind in ("STORE_FAST", "STORE_ATTR"):
                self.aliases |= {(name, old) for where, old in waiting if where == line}
            elif kind not in {*_NAME_LOADS, "LOAD_CONST", "SWAP"}:
                waiting.clear()
            elif kind in _NAME_LOADS and name != "self":
                chain.add(name)
                waiting.add((line, name))


def code_text(code: CodeType) -> str:
    """Return what a function does, without its file's name, its line numbers or its docstring."""
    lines: list[Any] = []
    for each in nested(code):
        lines += each.co_argcount, each.co_kwonlyargcount, each.co_varnames, each.co_exceptiontable
        steps = _steps(each)
        lines += [
            (step.opname, _constant(step.argval))
            for step, following in zip(steps, steps[1:] + steps[:1], strict=True)
            if following.argval != "__firstlineno__"
        ]
    return repr(lines)


def globals_used(code: CodeType) -> set[str]:
    """Return the names that a function looks up in its module."""
    steps = (step for each in nested(code) for step in _steps(each))
    return {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}


def imports(code: CodeType) -> Iterator[str]:
    """Yield the names that a function imports, each of which may be a module."""
    for each in nested(code):
        for step in _steps(each):
            if step.opname == "IMPORT_NAME":
                yield (module := step.argval)
            elif step.opname == "IMPORT_FROM":
                yield f"{module}.{step.argval}"


def nested(code: CodeType) -> Iterator[CodeType]:
    """Yield some code, and that of every function and class inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


@functools.lru_cache(4096)
def _steps(code: CodeType) -> list[dis.Instruction]:
    return [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]


def _selves(code: CodeType) -> list[str]:
    """Return what stands for `self` in a method. One that sets an object up changes nothing."""
    owner, _, method = code.co_qualname.rpartition(".")
    return [] if method.endswith("init__") else [f"a {owner}"]


def _constant(value: Any) -> str:
    if isinstance(value, frozenset):  # Its order depends on the process's hash seed.
        return repr(sorted(map(_constant, value)))
    return "code" if isinstance(value, CodeType) else repr(value)
