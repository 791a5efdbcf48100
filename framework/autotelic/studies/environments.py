"""Turns a config that lists environments into one ordinary study for each."""

import collections
import contextlib
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from autotelic.config.documents import Document, with_settings
from autotelic.config.run_config import KEYS
from autotelic.errors import InputError, spelling, suggestion
from autotelic.host.parts import split_spec
from autotelic.studies.config import (
    MAX_RUNS,
    STUDY_KEYS,
    StudyConfig,
    check_name,
    dotted,
    head,
    resolve_study,
)

MAX_ENVIRONMENTS = 100

UNNAMED = ""
"""The key of the only study, where a config lists no environments."""

_KEY = "environments"
_FORMS = 'a list of names, as in ["arm", "tools"], or a table for each, headed [environments.NAME]'


def resolve_studies(
    document: Document, settings: Mapping[str, Any], vary: Mapping[str, Iterable[Any]]
) -> dict[str, StudyConfig]:
    """Return a study for each environment, by name. All have the same variants and seeds.

    An environment's own keys override the shared ones. Settings override both, and those that name
    an environment, as "environments.NAME.budget" does, override the rest.
    """
    shared, tables, settings = _split(document.table, settings)
    aimed, settings = _aimed(settings, tables)
    if not tables:
        tables = {UNNAMED: {}}
    elif key := spelling("environment", settings) or spelling("environment.use", settings):
        # One environment takes the place of the list. One from the list keeps its own keys.
        listed = spelling(settings[key], tables) if isinstance(settings[key], str) else None
        if listed:
            del settings[key]
        tables, aimed = (
            {UNNAMED: tables.get(listed or UNNAMED, {})},
            {UNNAMED: aimed[listed or UNNAMED]},
        )
    studies: dict[str, StudyConfig] = {}
    for name, own in tables.items():
        with blamed_on_environment(name):
            merged = with_settings(document._replace(table=shared), own)
            study = studies[name] = resolve_study(
                merged, settings | aimed[name], vary, keeps_environment=name != UNNAMED
            )
        if name != UNNAMED:
            _check_alike(studies, name)
            if (runs := len(tables) * len(study.variants) * len(study.seeds)) > MAX_RUNS:
                raise InputError(
                    f"A study has at most {MAX_RUNS:,} runs, and this would have {runs:,}. "
                    "Use fewer environments, variants or seeds."
                )
    return studies


def blamed_on_environment(name: str) -> contextlib.AbstractContextManager[None]:
    """Put the name of one of a study's environments before any refusal."""
    return Document({}, Path(), name and f'in "{name}"').blamed()


def _split(
    config: Mapping[str, Any], settings: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, dict[str, Any]], dict[str, Any]]:
    """Return the shared keys, each environment's own by dotted key, and the other settings."""
    shared, settings = dict(config), dict(settings)
    tables: dict[str, Any] = {}
    if key := spelling(_KEY, shared):
        tables = _tables(shared.pop(key), {})
        if spelling("environment", shared):
            raise InputError(
                'It has both "environment" and "environments". Remove the first, and give each '
                "environment its options in its own table."
            )
    if key := spelling(_KEY, settings):
        if single := spelling("environment", shared):  # It keeps its options, if it is among them.
            spec = shared.pop(single)
            tables = {str(split_spec("environment", spec)[0]): {"environment": spec}}
        given = settings.pop(key)
        tables = _tables(given.split(",") if isinstance(given, str) else given, tables)
    return shared, {name: _own_keys(name, table) for name, table in tables.items()}, settings


def _aimed(
    settings: Mapping[str, Any], names: Collection[str]
) -> tuple[dict[str, dict[str, Any]], dict[str, Any]]:
    """Return the settings for each single environment, and those for all."""
    aimed = collections.defaultdict[str, dict[str, Any]](dict)
    for key in (key for key in settings if head(key) == _KEY):
        given, _, rest = key.partition(".")[2].partition(".")
        if not (name := spelling(given, names)):
            raise InputError(
                f'Setting "{key}" names none of the study\'s environments.'
                f"{suggestion(given, names)} It has: {', '.join(names) or 'no list of them'}."
            )
        with blamed_on_environment(name):
            aimed[name] |= _checked({rest: settings[key]} if rest else settings[key])
    return aimed, {key: value for key, value in settings.items() if head(key) != _KEY}


def _tables(given: Any, known: Mapping[str, Any]) -> dict[str, Any]:
    """Return a table for each environment. One that is only named keeps its known table."""
    if isinstance(given, list | tuple) and all(isinstance(name, str) for name in given):
        names = [spelling(name, known) or name.strip() for name in given]
        if twice := [name for name in names if names.count(name) > 1][:1]:
            raise InputError(f'environments lists "{twice[0]}" twice. Remove one.')
        given = {name: known.get(name, {}) for name in names}
    if not isinstance(given, Mapping) or not given:
        raise InputError(f"environments must be {_FORMS}.")
    if len(given) > MAX_ENVIRONMENTS:
        raise InputError(
            f"A study has at most {MAX_ENVIRONMENTS} environments, not {len(given):,}. Split it."
        )
    return dict(given)


def _own_keys(name: str, table: Any) -> dict[str, Any]:
    """Return an environment's table by dotted key. By default its name says which to use."""
    check_name(name, "An environment's")
    if not isinstance(table, Mapping):
        raise InputError(
            f'environments must be {_FORMS}, but it has "{name}" = {table!r:.40}. '
            "Keys that all share go above the first heading."
        )
    with blamed_on_environment(name):
        own = _checked(table)
    return own if "environment.use" in own else {"environment": name, **own}


def _checked(table: Any) -> dict[str, Any]:
    own = dotted(table)
    for key in map(head, own):
        if key in ("seed", *STUDY_KEYS):
            raise InputError(
                f'"{key}" cannot differ between environments. Move it to the top of the config.'
            )
        if key not in KEYS:
            raise InputError(
                f'A run has no key "{key}".{suggestion(key, KEYS)} '
                f"If it belongs to the environment itself, write: environment.{key} = …"
            )
    return own


def _check_alike(studies: Mapping[str, StudyConfig], name: str) -> None:
    """Refuse variants that only some environments have."""
    first = next(iter(studies))
    here, there = ({variant.name for variant in studies[each].variants} for each in (name, first))
    if here != there:
        raise InputError(
            f'"{name}" and "{first}" would not have the same variants, because a method ignores a '
            "varied key in one of them. Give all environments one method."
        )
