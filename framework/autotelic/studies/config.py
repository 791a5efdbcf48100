"""A study's config: which variants it has, and on which seeds."""

import collections
import contextlib
import functools
import itertools
import logging
import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from autotelic.config.documents import Document, flatten, with_settings, with_value
from autotelic.config.run_config import KEYS, RunConfig, resolve_run
from autotelic.errors import AutotelicError, InputError, spelling
from autotelic.explorer.recipe import UnusedPartError
from autotelic.host.building import make
from autotelic.host.hooks import KINDS, PARTS
from autotelic.host.options import plain, respell, whole_number
from autotelic.host.parts import split_spec
from autotelic.host.registry import Entry, installed

DEFAULT_SEEDS = 10
MAX_VARIANTS = 500
MAX_SEEDS = 10_000
MAX_RUNS = 100_000
MAX_NAME = 500

STUDY_KEYS = ("variants", "vary", "seeds", "environments")

EVERY_INSTALLED = "*"
"""Among the values of a varied component, it stands for each installed one of that kind."""

logger = logging.getLogger("autotelic")


class Variant(NamedTuple):
    """One of the things that a study compares."""

    name: str
    table: dict[str, Any]
    """The config of its runs, less the seed."""
    config: RunConfig


class StudyConfig(NamedTuple):
    """All that decides what a study does."""

    variants: list[Variant]
    seeds: list[int]


class _Choice(NamedTuple):
    """One value of a varied key."""

    key: str
    label: str
    value: Any


def resolve_study(
    document: Document,
    settings: Mapping[str, Any],
    vary: Mapping[str, Iterable[Any]],
    *,
    keeps_environment: bool = False,
) -> StudyConfig:
    """Cross the config's variants with every choice of the varied keys, and resolve each.

    The config must list no environments: see `resolve_studies`. If the study `keeps_environment`,
    variants may change only its options.
    """
    shared = respell(with_settings(document, settings).table, (*STUDY_KEYS, *KEYS), "The config")
    seeds = _seeds(shared.pop("seeds", DEFAULT_SEEDS), shared.pop("seed", None))
    listed = _listed(shared.pop("variants")) if "variants" in shared else {"": {}}
    varied = _varied(shared.pop("vary", {})) | dotted(vary, merge=False)
    if keeps_environment and {"environment", "environment.use"} & {*varied}.union(*listed.values()):
        raise InputError(
            'Every variant runs on each of the environments, so none may have an "environment" '
            "of its own. Add it to environments instead."
        )
    axes = [_choices(key, values) for key, values in varied.items()]
    _check_size(len(listed) * math.prod(map(len, axes)), len(seeds))
    for key in dotted({key: settings[key] for key in settings if head(key) in shared}):
        if any(axis[0].key == key for axis in axes) or all(key in own for own in listed.values()):
            raise InputError(
                f'Setting "{key}" would change nothing: every variant has its own value for it.'
            )

    variants: dict[str, Variant] = {}
    unused = []
    for (title, own), *choices in itertools.product(listed.items(), *axes):
        with blamed(_name(title, choices)):
            table, left_out = _settle(shared, own, choices, document.base)
            config = resolve_run(table, document.base)
        # A method that ignores a varied part is run once, and not once for each choice of it.
        taken = [choice for choice in choices if head(choice.key) not in left_out]
        name = _name(title, taken) or config.recipe.source.name
        variants[name] = Variant(name, table, config)
        unused.append(left_out)
    for key in unused[0]:
        if all(key in left_out for left_out in unused):
            # A variant that has the part, and only lacks the option, has more to say.
            refusals = [left_out[key] for left_out in unused]
            refusal = min(refusals, key=lambda error: isinstance(error, UnusedPartError))
            raise InputError(f'No variant can use "{key}". {refusal}')
    return StudyConfig(list(variants.values()), seeds)


def blamed(variant: str) -> contextlib.AbstractContextManager[None]:
    """Put a variant's name before any refusal."""
    return Document({}, Path(), variant and f'variant "{variant}"').blamed()


def _settle(
    shared: dict[str, Any], own: dict[str, Any], choices: list[_Choice], base: Path
) -> tuple[dict[str, Any], dict[str, InputError]]:
    """Return a variant's table, and each shared key that does not suit it, with the reason."""
    # Options that name no component are offered to whichever one the variant has.
    loose = {
        key: value
        for key, value in shared.items()
        if key in KINDS and isinstance(value, Mapping) and split_spec(key, value)[0] is None
    }
    varied = dotted({choice.key: choice.value for choice in choices})
    common = Document({key: shared[key] for key in shared if key not in loose}, base, "")
    table = with_settings(with_settings(common, own), varied).table
    left_out: dict[str, InputError] = {}
    while True:
        try:
            resolve_run(table, base)
            break
        except UnusedPartError as error:
            if error.key in map(head, own):
                raise
            left_out[error.key] = error
            del table[error.key]
    for key, value in dotted(loose).items():
        if key not in own and key not in varied:
            try:
                resolve_run(offered := with_value(table, key, value), base)
                table = offered
            except InputError as error:
                left_out[key] = error
    return table, left_out


def dotted(table: Mapping[str, Any], *, merge: bool = True) -> dict[str, Any]:
    """Return a table by dotted key, so that it changes another's options one by one."""
    if not isinstance(table, Mapping):
        raise InputError(f"Expected a table of keys and values, not {table!r:.80}.")
    changes = {}
    for given, value in table.items():
        key = ".".join([head(given), *str(given).split(".")[1:]])
        if merge and isinstance(value, Mapping):
            use, options = split_spec(key, value)
            changes.update({} if use is None else {key: use})
            changes.update({f"{key}.{option}": options[option] for option in options})
        else:
            changes[key] = value
    return changes


def head(key: object) -> str:
    """Return the first part of a dotted key, spelt as the config spells it."""
    first = str(key).partition(".")[0]
    return spelling(first, (*STUDY_KEYS, *KEYS)) or first


def check_name(name: Any, whose: str) -> None:
    """Refuse a name that a table or a terminal could not show."""
    if not (isinstance(name, str) and name.strip() and name.isprintable()) or name[MAX_NAME:]:
        raise InputError(
            f"{whose} name is one line of up to {MAX_NAME} characters, not {name!r:.80}."
        )


def _check_shared(key: str) -> None:
    if head(key) in ("seed", "seeds"):
        raise InputError(
            f'"{key}" cannot differ between variants. All run on the same seeds: '
            "give seeds = 10, or a list, at the top of the config."
        )
    if head(key) in STUDY_KEYS:
        raise InputError(
            f'"{head(key)}" cannot differ between variants. Give it at the top of the config, '
            "or with --set."
        )


def _varied(table: Any) -> dict[str, Any]:
    if not isinstance(table, Mapping):
        raise InputError(
            'vary must give keys and their values, as in: vary.interest = ["progress", "uct"]'
        )
    return dotted(flatten(table), merge=False)


def _listed(variants: Any) -> dict[str, dict[str, Any]]:
    if not isinstance(variants, Mapping) or not variants:
        raise InputError("variants must hold a table for each variant, headed [variants.NAME].")
    listed = {}
    for name, table in variants.items():
        check_name(name, "A variant's")
        with blamed(name):
            listed[name] = dotted(table)
            for key in listed[name]:
                _check_shared(key)
    return listed


def _choices(key: str, values: Any) -> list[_Choice]:
    _check_shared(key)
    values = [values] if _is_wildcard(values) else values
    is_list = isinstance(values, Iterable) and not isinstance(values, str | Mapping)
    values = list(itertools.islice(values, MAX_VARIANTS + 1)) if is_list else []
    if not values:
        raise InputError(f'To vary "{key}", give a list of its values.')
    choices, seen = [], collections.Counter[str]()
    for value in map(plain, _expanded(key, values)):
        label = _label(value)
        seen[label] += 1
        if seen[label] > 1 and isinstance(value, str | int | float | list):
            raise InputError(f'"{key}" is given the value {label} twice. Remove one.')
        suffix = f" #{seen[label]}" if seen[label] > 1 else ""
        choices.append(_Choice(key, label + suffix, value))
    return choices


def _is_wildcard(value: Any) -> bool:
    return isinstance(value, str) and value == EVERY_INSTALLED


def _expanded(key: str, values: list[Any]) -> list[Any]:
    """Put each installed component that the values do not name in place of the wildcard."""
    if not any(map(_is_wildcard, values)):
        return values
    if key not in PARTS and key != "method":
        raise InputError(
            f'"{EVERY_INSTALLED}" stands for every installed method, or part of one, as in '
            f'interest={EVERY_INSTALLED}. List the values of "{key}".'
        )
    named = [value for value in values if isinstance(value, str)]
    usable = filter(None, map(_usable_name, installed().of_kind(key)))
    others = [name for name in usable if not spelling(name, named)]
    return [each for value in values for each in (others if _is_wildcard(value) else [value])]


@functools.cache  # So that each is built, and warned of, once for all environments.
def _usable_name(entry: Entry) -> str | None:
    """Return what a config calls a component, unless it cannot be built with its defaults."""
    clashes = len(installed().matches(entry.kind, entry.name)) > 1
    name = entry.qualified_name if clashes else entry.name
    try:
        make(entry.kind, name)
    except AutotelicError as error:  # One broken plugin must not stop the study of the others.
        logger.warning('The study leaves out the %s "%s". %s', entry.kind, name, error)
        return None
    return name


def _label(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}={_label(value[key])}" for key in value) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_label, value)) + "]"
    if isinstance(value, str | int | float | Path | None):
        return str(value).lower() if isinstance(value, bool) else str(value)
    return getattr(value, "__name__", type(value).__name__)


def _name(title: str, choices: list[_Choice]) -> str:
    return ", ".join(filter(None, [title, *(f"{each.key}={each.label}" for each in choices)]))


def _seeds(seeds: Any, first: Any) -> list[int]:
    """Return the listed seeds, or so many counted from a run config's own."""
    if not isinstance(seeds := plain(seeds), list | range):
        start = whole_number(first or 0, "seed", 0)
        return list(range(start, start + whole_number(seeds, "seeds", 1, MAX_SEEDS)))
    whole_number(len(seeds), "The number of seeds", 1, MAX_SEEDS)
    listed = [whole_number(seed, "Each of the seeds", 0) for seed in seeds]
    if len(set(listed)) < len(listed):
        raise InputError("seeds lists a seed twice, which would count one run as two. Remove one.")
    return listed


def _check_size(variants: int, seeds: int) -> None:
    if variants > MAX_VARIANTS or variants * seeds > MAX_RUNS:
        raise InputError(
            f"A study has at most {MAX_VARIANTS:,} variants and {MAX_RUNS:,} runs, and this would "
            f"have {variants:,} and {variants * seeds:,}. Vary fewer keys, or split it."
        )
