"""The kinds of component, and the hook through which a plugin offers each."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, NamedTuple

import pluggy

from autotelic.errors import InputError, spelling, suggestion

PROJECT = "autotelic"

hookimpl = pluggy.HookimplMarker(PROJECT)
"""Marks a plugin's function as one of autotelic's hooks."""


@dataclass(frozen=True)
class Component:
    """What a hook yields: a name for configs, and what to build for it.

    Args:
        name: The name that users write.
        target: A class, or "module:Class", which is imported only when used.
            For a method it is an `autotelic.Method`.
        requires: Optional modules that it needs, each with what pip must install to get it.
        examples: Tables of options that `autotelic check` tries, beside the defaults. A component
            with a required option cannot be checked without one.
    """

    name: str
    target: Callable[..., Any] | str | Any
    _: KW_ONLY
    requires: Mapping[str, str] = field(default_factory=dict)
    examples: Sequence[Mapping[str, Any]] = ()

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and re.fullmatch(r"\w[\w.+-]*", self.name)):
            raise ValueError(f"a name has only letters, digits and -_.+, unlike {self.name!r}")
        if isinstance(self.target, str) and not re.fullmatch(r"[\w.]+:[\w.]+", self.target):
            raise ValueError(f'a target in quotes is "module:Class", unlike {self.target!r}')
        if not isinstance(self.requires, Mapping):
            raise TypeError('requires is a dict, such as {"sklearn": "scikit-learn"}')
        if not all(isinstance(example, Mapping) for example in self.examples):
            raise TypeError('examples is a list of dicts, such as [{"window": 5}]')


class Kind(NamedTuple):
    """One kind of component."""

    hook: str
    interface: str
    """The name of its protocol in `autotelic`."""
    job: str
    extras: str = "Extras"
    """The name of the class that declares what is optional."""


KINDS = {
    "environment": Kind("autotelic_environments", "Environment", "actions → outcomes"),
    "partitioner": Kind("autotelic_partitioners", "Partitioner", "divide a space into regions"),
    "interest": Kind(
        "autotelic_interest_measures",
        "InterestMeasure",
        "score regions and groups",
        "InterestExtras",
    ),
    "maturation": Kind(
        "autotelic_maturation_schedules",
        "Schedule",
        "advance the clock that lifts limits",
        "ScheduleExtras",
    ),
    "limits": Kind(
        "autotelic_limit_shapes", "LimitShape", "say what the clock holds back", "LimitShapeExtras"
    ),
    "metric": Kind(
        "autotelic_metrics", "Metric", "measure noise, and weigh contexts", "MetricExtras"
    ),
    "inverse": Kind("autotelic_inverse_models", "InverseModel", "goals → actions", "InverseExtras"),
    "forward": Kind(
        "autotelic_forward_models", "ForwardModel", "actions → predicted outcomes", "ForwardExtras"
    ),
    "selector": Kind("autotelic_goal_selectors", "Selector", "choose goals", "SelectorExtras"),
    "variation": Kind(
        "autotelic_variations", "Variation", "choose what to try for a goal", "VariationExtras"
    ),
    "competence": Kind(
        "autotelic_competences", "Competence", "say how well a goal was reached", "CompetenceExtras"
    ),
    "method": Kind("autotelic_methods", "Method", "name a choice of parts"),
}

PARTS = tuple(kind for kind in KINDS if kind not in ("environment", "method"))
"""The kinds that make up an Explorer."""


def known_kind(word: str) -> str:
    """Return the kind that a user means."""
    if kind := spelling(word, KINDS):
        return kind
    raise InputError(
        f'There is no kind "{word}".{suggestion(word, KINDS)} The kinds: {", ".join(KINDS)}.'
    )
