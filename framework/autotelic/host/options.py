"""Reads a component's options from its own definition, and checks values against them."""

import ast
import collections.abc
import contextlib
import functools
import inspect
import math
import numbers
import sys
import textwrap
import types
import typing
from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import attrs

from autotelic.errors import InputError, spelling, suggestion

HOST_KEYWORDS = ("rng", "cores")
"""Constructor keywords that the host fills in, and so are not options."""

REQUIRED = inspect.Parameter.empty

_NOUNS = {bool: "true or false", int: "a whole number", float: "a number", str: "a text"}
_LISTS = (list, tuple, collections.abc.Sequence)
_UNIONS = (types.UnionType, typing.Union)


class Option(NamedTuple):
    """One keyword of a constructor."""

    name: str
    type: Any
    default: Any
    """`REQUIRED` if it has none."""


@functools.cache
def options_of(factory: Callable[..., Any]) -> dict[str, Option]:
    """Return the options of a plain class, dataclass, attrs class or function."""
    options = {}
    for name, parameter in inspect.signature(factory).parameters.items():
        if name not in HOST_KEYWORDS and parameter.kind not in (
            parameter.VAR_KEYWORD,
            parameter.VAR_POSITIONAL,
        ):
            options[name] = Option(name, _type_of(parameter, factory), parameter.default)
    return options


def check_options(
    factory: Callable[..., Any], given: Mapping[str, Any], where: str
) -> dict[str, Any]:
    """Return the given options, spelt and typed as the factory wants them."""
    options = options_of(factory)
    parameters = inspect.signature(factory).parameters.values()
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
        raise InputError(f"{where} {error.args[0] if error.args else error!r}") from error


def convert(value: Any, wanted: Any, where: str) -> Any:
    """Return the value as the wanted type, where that loses nothing."""
    try:
        return _convert(plain(value), wanted)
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
    """Return arrays and tuples as lists, and numpy's numbers as Python's, at any depth."""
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
        return " or ".join(noun(each) for each in arguments if each is not types.NoneType)
    if origin is Literal:
        return " or ".join(
            f'"{each}"' if isinstance(each, str) else str(each) for each in arguments
        )
    if origin in _LISTS:
        length = (
            f" of {len(arguments)}"
            if origin is tuple and arguments[-1:] not in ((), (...,))
            else ""
        )
        return f"a list{length}" + (f", each {noun(arguments[0])}" if arguments else "")
    return "a table" if origin in (dict, Mapping) else _NOUNS.get(wanted, "any value")


def docs_of(factory: Callable[..., Any]) -> dict[str, str]:
    """Return the docstring under each field of a class."""
    docs = {}
    for owner in reversed(getattr(factory, "__mro__", ())):
        with contextlib.suppress(OSError, TypeError):  # It has no source.
            definition: Any = ast.parse(textwrap.dedent(inspect.getsource(owner))).body[0]
            for pair in pairwise(definition.body):
                match pair:
                    case (ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text)))):
                        docs[name] = " ".join(text.split())
    return docs


def _type_of(parameter: inspect.Parameter, factory: Callable[..., Any]) -> Any:
    annotation = parameter.annotation
    if attrs.has(factory) and annotation is parameter.empty:  # type: ignore[arg-type]
        annotation = next(a.type for a in attrs.fields(factory) if a.alias == parameter.name)
    if annotation in (parameter.empty, None):
        # A default of 1 does not rule out 0.5, so it only says that the option is a number.
        guess = {bool: bool, int: int | float, float: float, str: str}
        return guess.get(type(parameter.default), Any)
    holder = types.SimpleNamespace(__annotations__={"option": annotation})
    module = sys.modules.get(getattr(factory, "__module__", ""))
    try:
        return typing.get_type_hints(holder, vars(module) if module else {})["option"]
    except NameError:  # Imported for type checkers only.
        return Any


def _convert(value: Any, wanted: Any) -> Any:
    origin, arguments = typing.get_origin(wanted) or wanted, typing.get_args(wanted)
    if isinstance(value, float) and math.isnan(value):
        raise TypeError
    if origin in _UNIONS:
        for each in arguments:
            with contextlib.suppress(TypeError):
                return _convert(value, each)
    elif origin is Literal:
        value = spelling(value, [each for each in arguments if isinstance(each, str)]) or value
        if value in arguments:
            return value
    elif origin in _LISTS:
        if isinstance(value, list):
            fixed = origin is tuple and arguments[-1:] not in ((), (...,))
            each = arguments if fixed else (arguments[:1] or (Any,)) * len(value)
            if len(each) == len(value):
                return (list if origin is list else tuple)(map(_convert, value, each))
    elif wanted in (int, float):
        number = isinstance(value, numbers.Real) and not isinstance(value, bool)
        if number and abs(value) < 1e308 and (wanted is float or int(value) == value):
            return wanted(value)
    elif origin not in (bool, str, types.NoneType, dict, Mapping) or isinstance(value, origin):
        return value
    raise TypeError
