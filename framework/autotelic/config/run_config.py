"""One run's config, checked and with every default filled in."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs
from attrs.validators import ge, le, optional

from autotelic.errors import InputError, spelling
from autotelic.explorer import recipe
from autotelic.explorer.explorer import MAX_BATCH, MAX_ROLLOUTS
from autotelic.explorer.recipe import Recipe, UnusedPartError, pilot_limits, resolve_recipe
from autotelic.host.options import check_options, construct, convert, respell, whole_number
from autotelic.host.parts import Part, find_part
from autotelic.spaces import Naming

KEYS = (
    *("environment", "budget", "seed", "batch", "horizon", "pilot", "timeout", "evaluation"),
    "groups",
    *recipe.KEYS,
)

DEFAULT_BUDGET = 10_000
DEFAULT_SEARCH = 2_000


@attrs.frozen(kw_only=True)
class EvaluationOptions:
    """The `[evaluation]` table. Test rollouts are not counted, and never learned from.

    A run tests a real robot only if `goals`, `count` or `search` is given.
    """

    goals: str | None = None
    """A file of test goals, relative to the config. The default is the environment's own."""
    count: int | None = attrs.field(default=None, validator=optional([ge(0), le(MAX_BATCH)]))
    """How many to use, at most, for each group: by default all of a file's, or 100. More than
    ten groups share 1,000, with at least 20 each. 0 turns testing off."""
    every: int | None = attrs.field(default=None, validator=optional(ge(1)))
    """Rollouts between tests, rounded up to a whole batch. By default a tenth of the horizon."""
    search: int | None = attrs.field(default=None, validator=optional([ge(100), le(MAX_BATCH)]))
    """Rollouts spent finding test goals, where neither a file nor the environment gives any. The
    default is 2,000 for a simulator, and one for each goal for a real robot."""

    @property
    def asks_for_tests(self) -> bool:
        """Whether the user wants tests even of a real robot."""
        return self.count != 0 and any((self.goals, self.count, self.search))


@attrs.frozen(kw_only=True)
class RunConfig:
    """All that decides what a run does."""

    environment: Part
    recipe: Recipe
    budget: int
    seed: int
    batch: int
    horizon: int
    pilot: int | None
    """The rollouts of a pilot run, if the config asks for one."""
    timeout: float | None
    """The seconds that one call to a component may take. It is no part of what the run is."""
    evaluation: EvaluationOptions
    groups: Mapping[str, Naming] = attrs.field(factory=dict)
    """Groups of outcomes, beside any that the environment has."""
    base: Path
    """The folder that the config's paths are relative to."""

    @property
    def every(self) -> int:
        """Rollouts between snapshots."""
        return self.evaluation.every or max(self.horizon // 10, 1)

    @property
    def pilot_rollouts(self) -> int:
        """The rollouts of the pilot run that the method needs, or 0."""
        return 0 if pilot_limits(self.recipe) is None else self.pilot or self.horizon

    @property
    def parts(self) -> list[Part]:
        """The environment, the method and its parts."""
        return [self.environment, self.recipe.source, *self.recipe.parts.values()]

    def to_config(self) -> dict[str, Any]:
        """Return the config that spells all of this out."""
        evaluation = attrs.asdict(self.evaluation, filter=lambda _, value: value is not None)
        return {
            **{key: getattr(self, key) for key in ("budget", "seed", "batch", "horizon")},
            **({"pilot": self.pilot} if self.pilot else {}),
            "environment": self.environment.to_config(),
            **({"groups": dict(self.groups)} if self.groups else {}),
            **self.recipe.to_config(),
            "evaluation": {**evaluation, "every": self.every},
        }


def resolve_run(table: Mapping[str, Any], base: Path, horizon: int | None = None) -> RunConfig:
    """Check a run's config. `horizon` is that of the run that it extends, if any."""
    if any(spelling(key, ["variants", "vary", "seeds", "environments"]) for key in table):
        raise InputError(
            "It has variants, seeds or several environments, so it is a study. "
            "Use: autotelic compare"
        )
    table = respell(table, KEYS, "The config")
    if "environment" not in table:
        raise InputError('It names no environment. Add one, such as: environment = "arm"')
    budget = whole_number(table.get("budget", DEFAULT_BUDGET), "budget", 1, MAX_ROLLOUTS)
    horizon = whole_number(table.get("horizon", horizon or budget), "horizon", 1, MAX_ROLLOUTS)
    chosen = resolve_recipe(table, horizon, base)
    evaluation = table.get("evaluation", {})
    if isinstance(evaluation, Mapping) and isinstance(evaluation.get("goals"), Path):
        evaluation = {**evaluation, "goals": str(evaluation["goals"])}
    evaluation = check_options(EvaluationOptions, evaluation, "[evaluation]")
    # A short run needs many turns of the loop more than it needs speed.
    batch = min(chosen.method.batch, max(horizon // 50, 1))
    return RunConfig(
        environment=find_part("environment", table["environment"], base),
        recipe=chosen,
        budget=budget,
        seed=whole_number(table.get("seed", 0), "seed", 0),
        batch=whole_number(table.get("batch", batch), "batch", 1, MAX_BATCH),
        horizon=horizon,
        pilot=_pilot(table.get("pilot"), chosen),
        timeout=None if table.get("timeout") is None else seconds(table["timeout"], "timeout"),
        evaluation=construct(EvaluationOptions, evaluation, "[evaluation]"),
        groups=_groups(table.get("groups", {})),
        base=base,
    )


def seconds(value: Any, what: str) -> float:
    """Return the value, if it is a time limit."""
    if (limit := convert(value, float, what)) <= 0:
        raise InputError(f"{what} must be a number of seconds above 0, not {limit:g}.")
    return limit


def _groups(table: Any) -> dict[str, Naming]:
    """Check the form of `[groups]`. Only the environment can tell whether it has the dimensions."""
    if not isinstance(table, Mapping) or not all(
        isinstance(on, str | list | tuple) for on in table.values()
    ):
        raise InputError(
            f'[groups] gives each name its dimensions, as in toy = ["x", "y"], not {table!r:.80}.'
        )
    return {name: on if isinstance(on, str) else [*map(str, on)] for name, on in table.items()}


def _pilot(value: Any, chosen: Recipe) -> int | None:
    if value is None:
        return None
    # The config that a run stores has both the pilot and what the pilot found.
    limits = chosen.parts.get("limits")
    if pilot_limits(chosen) is None and not (limits and limits.options.get("centres")):
        raise UnusedPartError(
            f'The {chosen.source} does not limit actions, so it would ignore "pilot". Remove it.',
            "pilot",
        )
    return whole_number(value, "pilot", 1, MAX_ROLLOUTS)
