"""Reads a component's options from its own definition, and checks values against them."""

import collections.abc
import contextlib
import dataclasses
import enum
import functools
import inspect
import math
import numbers
import sys
import types
import typing
from collections.abc import Callable, Mapping
from pathlib import Path, PurePath
from typing import Any, Literal, NamedTuple

import attrs

from autotelic.errors import InputError, describe, spelling, suggestion

HOST_KEYWORDS = ("rng", "cores")
"""Constructor keywords that the host fills in, and so are not options."""

REQUIRED = inspect.Parameter.empty

_NOUNS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "a text",
    Path: "a path",
}
_LISTS = (list, tuple, collections.abc.Sequence)
_UNIONS = (types.UnionType, typing.Union)


class Option(NamedTuple):
    """One keyword of a constructor."""

    name: str
    type: Any
    default: Any
    """`REQUIRED` if it has none, and None if the constructor works it out."""


@functools.cache
def keywords_of(factory: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    """Return a constructor's parameters. One written in C has none that can be seen."""
    try:
        return inspect.signature(factory).parameters
    except ValueError:
        return {}


@functools.cache
def options_of(factory: Callable[..., Any]) -> dict[str, Option]:
    """Return the options of a plain class, dataclass, attrs class or function."""
    fields = dataclasses.fields(factory) if dataclasses.is_dataclass(factory) else ()
    computed = {field.name for field in fields if field.default_factory is not dataclasses.MISSING}
    options = {}
    for name, parameter in keywords_of(factory).items():
        if name not in HOST_KEYWORDS and parameter.kind not in (
            parameter.VAR_KEYWORD,
            parameter.VAR_POSITIONAL,
        ):
            default = parameter.default
            default = None if name in computed or default is attrs.NOTHING else default
            options[name] = Option(name, _type_of(parameter, factory), default)
    return options


def check_options(
    factory: Callable[..., Any], given: Mapping[str, Any], where: str
) -> dict[str, Any]:
    """Return the given options, spelt and typed as the factory wants them."""
    options = options_of(factory)
    parameters = keywords_of(factory).values()
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters)
    checked = {}
    for key, value in respell(given, options, where, strict=not takes_any).items():
        checked[key] = convert(
            value, options[key].type if key in options else Any, f"{where} {key}"
        )
    for option in options.values():
        if option.default is REQUIRED and option.name not in checked:
            raise InputError(f'{where} needs the option "{option.name}": {noun(option.type)}.')
    return checked


def respell(
    table: Mapping[str, Any],
    known: collections.abc.Collection[str],
    where: str,
    *,
    strict: bool = True,
) -> dict[str, Any]:
    """Return the table with its keys spelt as the known ones. If strict, refuse any other."""
    if not isinstance(table, Mapping):
        raise InputError(f"{where} must be a table of options, not {table!r}.")
    spelt = {}
    for key, value in table.items():
        name = spelling(key, known)
        if name is None and strict:
            raise InputError(
                f'{where} has no option "{key}".{suggestion(key, known)}\n'
                f"Its options: {', '.join(known) or 'none'}."
            )
        if name in spelt:
            raise InputError(f'{where} gives "{name}" twice. Remove one.')
        spelt[name or key] = value
    return spelt


def construct(factory: Callable[..., Any], keywords: Mapping[str, Any], where: str) -> Any:
    """Call the factory. What its validators refuse is the user's to fix."""
    try:
        return factory(**keywords)
    except (TypeError, ValueError) as error:
        # attrs' validators put the message first, and their whole definition after it.
        message = error.args[0] if error.args and isinstance(error.args[0], str) else error
        raise InputError(f"{where} {str(message) or describe(error)}") from error


def convert(value: Any, wanted: Any, where: str) -> Any:
    """Return the value as the wanted type, where that loses nothing."""
    try:
        return _convert(value, wanted)
    except TypeError:
        raise InputError(f"{where} must be {noun(wanted)}, not {value!r:.80}.") from None


def whole_number(value: Any, what: str, least: int, most: float = math.inf) -> int:
    """Return the value, if it is a whole number within these limits."""
    number: int = value if type(value) is int else convert(value, int, what)
    if not least <= number <= most:
        limits = f"at least {least:,}" if most == math.inf else f"from {least:,} to {most:,}"
        raise InputError(f"{what} must be {limits}, not {number:,}.")
    return number


def plain(value: Any) -> Any:
    """Return the value as a config would hold it: arrays as lists, paths as texts, and so on."""
    if isinstance(value, PurePath | enum.Enum):
        return str(value) if isinstance(value, PurePath) else plain(value.value)
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return (
        value.tolist() if type(value).__module__ == "numpy" and hasattr(value, "tolist") else value
    )


def noun(wanted: Any) -> str:
    """Describe a type to someone who writes a config."""
    origin, arguments = typing.get_origin(wanted) or wanted, typing.get_args(wanted)
    if origin in _UNIONS:
        unsaid = (types.NoneType, int) if float in arguments else (types.NoneType,)
        return " or ".join(noun(each) for each in arguments if each not in unsaid)
    if choices := _choices(wanted):
        return " or ".join(f'"{each}"' if isinstance(each, str) else str(each) for each in choices)
    if _is_array(origin):
        return "a list of numbers"
    if origin in _LISTS:
        length = (
            f" of {len(arguments)}"
            if origin is tuple and arguments[-1:] not in ((), (...,))
            else ""
        )
        return f"a list{length}" + (f", each {noun(arguments[0])}" if arguments else "")
    if origin in (dict, Mapping):
        free = not arguments or arguments[1] is Any
        return "a table" if free else f"a table in which each value is {noun(arguments[1])}"
    return _NOUNS.get(wanted, "any value")


def _type_of(parameter: inspect.Parameter, factory: Callable[..., Any]) -> Any:
    annotation = parameter.annotation
    if attrs.has(factory) and annotation is parameter.empty:  # type: ignore[arg-type]
        annotation = {a.alias: a.type for a in attrs.fields(factory)}.get(parameter.name)
    if annotation in (parameter.empty, None):
        # A default of 1 does not rule out 0.5, so it only says that the option is a number.
        guess = {bool: bool, int: int | float, float: float, str: str}
        return guess.get(type(parameter.default), Any)
    holder = types.SimpleNamespace(__annotations__={"option": annotation})
    for owner in getattr(factory, "__mro__", [factory]):  # An inherited option has its own names.
        module = sys.modules.get(getattr(owner, "__module__", ""))
        with contextlib.suppress(Exception):  # An annotation may be any expression at all.
            return typing.get_type_hints(holder, vars(module) if module else {})["option"]
    return Any


def _choices(wanted: Any) -> dict[Any, Any]:
    """Return the values of a Literal or an Enum, by how a config writes each."""
    if typing.get_origin(wanted) is Literal or isinstance(wanted, enum.EnumType):
        return {plain(each): each for each in typing.get_args(wanted) or wanted}
    return {}


def _is_array(origin: Any) -> bool:
    # By name, because this module loads before numpy does. NDArray is an alias from Python 3.12.
    return getattr(origin, "__name__", "") in ("ndarray", "NDArray")


def _convert(given: Any, wanted: Any) -> Any:
    origin, arguments = typing.get_origin(wanted) or wanted, typing.get_args(wanted)
    value = plain(given)
    if isinstance(value, float) and math.isnan(value):
        raise TypeError
    if origin in _UNIONS:
        for each in arguments:
            with contextlib.suppress(TypeError):
                return _convert(given, each)
    elif choices := _choices(wanted):
        value = spelling(value, [each for each in choices if isinstance(each, str)]) or value
        if value in choices:
            return choices[value]
    elif origin in _LISTS:
        if isinstance(value, list):
            fixed = origin is tuple and arguments[-1:] not in ((), (...,))
            each = arguments if fixed else (arguments[:1] or (Any,)) * len(value)
            if len(each) == len(value):
                return (list if origin is list else tuple)(map(_convert, given, each))
    elif origin in (dict, Mapping):
        if isinstance(value, dict):
            return {key: _convert(given[key], (Any, *arguments)[-1]) for key in value}
    elif _is_array(origin):
        return _array(value)
    elif wanted in (int, float):
        number = isinstance(value, numbers.Real) and not isinstance(value, bool)
        if number and abs(value) < 1e308 and (wanted is float or int(value) == value):
            return wanted(value)
    elif origin is Path:
        return Path(value)
    elif origin not in (bool, str, types.NoneType):
        return given
    elif isinstance(value, origin):
        return value
    raise TypeError


def _array(value: Any) -> Any:
    import numpy as np

    with contextlib.suppress(ValueError):  # Its rows differ in length.
        array = np.array(value)
        if array.ndim and array.dtype.kind in "biuf" and not np.isnan(array).any():
            return array
    raise TypeError
