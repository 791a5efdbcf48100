"""Checks for every kind of component."""

import pickle
import random
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from autotelic import api
from autotelic.conformance.checks.environments import built, outcomes_of, some_actions
from autotelic.conformance.rig import Rig, worlds_for
from autotelic.conformance.subjects import Subject
from autotelic.conformance.violations import Violation, require
from autotelic.conformance.worlds import LONG
from autotelic.explorer.recipe import resolve_recipe
from autotelic.host.building import Hosted
from autotelic.host.hooks import known_kind
from autotelic.host.parts import find_part

_METHODS = {"forward": "actuator-riac", "limits": "mcsagg-out", "metric": "frontier"}
"""For each kind that SAGG-RIAC lacks, a method that uses it."""


def check_plugin(subject: Subject) -> None:
    """A plugin loads, and has something to check. Finding nothing is not a pass.

    Put that right, install the plugin again, and see what `autotelic plugins` says of it.
    """
    raise Violation(subject.obstacle)


def check_builds(subject: Subject) -> None:
    """It can be imported and built, and has the methods of its kind.

    Compare it with what `autotelic new` writes for its kind. Give a required option a value with
    `Component(..., examples=[{"name": value}])`, or with `--set name=value`.
    """
    if subject.kind == "environment":
        with built(subject):
            return
    part = subject.part
    for kind, name in part.needs.items():
        find_part(known_kind(kind), name, prefer=part.entry.distribution if part.entry else None)
    is_method = subject.kind == "method"
    for each in resolve_recipe({"method": part}, 1).parts.values() if is_method else [part]:
        Hosted(each, np.random.default_rng(0))


def check_global_random_state(subject: Subject) -> None:
    """It neither draws from the global random state nor seeds it.

    Take the constructor keyword `rng`, and use that in place of `numpy.random` and `random`.
    """
    # Without a draw first, a component that seeds would set the state that it set last time.
    np.random.random(), random.random()  # noqa: NPY002
    before = _global_states()
    if subject.kind == "environment":
        with built(subject) as robot:
            outcomes_of(robot, some_actions(robot, 3))
    else:
        Rig(subject.part, *worlds_for(subject.part, [LONG])).play()
    for module, state in _global_states().items():
        require(state == before[module], f"The state of {module} changed.")


def check_short_run(subject: Subject) -> None:
    """A real run with it, from a config, finishes and can be extended.

    Try it with `autotelic --debug run`, which shows the traceback.
    """
    config: dict[str, Any] = {
        "environment": {"use": "autotelic:arm", "joints": 3},
        "method": f"autotelic:{_METHODS.get(subject.kind, 'sagg-riac')}",
        "batch": 8,
        "evaluation": {"count": 8, "every": 1_000},
        subject.kind: subject.spec,
    }
    budgets = (96, 160)
    if subject.kind == "environment":
        with built(subject) as robot:  # The search for test goals takes thousands of rollouts.
            count = 0 if robot.is_real or robot.optional("test_goals") is None else 2
        budgets, config["batch"], config["evaluation"]["count"] = (4, 6), 2, count
    with tempfile.TemporaryDirectory() as folder:
        for budget in budgets:
            api.run({**config, "budget": budget}, Path(folder, "run"), cores=1, report=False)


def _global_states() -> dict[str, bytes]:
    states = {"numpy.random": np.random.get_state(), "random": random.getstate()}  # noqa: NPY002
    return {module: pickle.dumps(state) for module, state in states.items()}
