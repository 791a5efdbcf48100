"""Sets a run up: its environment, its Explorer, its folder and any pilot."""

import contextlib
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import threadpoolctl

from autotelic.config.run_config import EvaluationOptions, RunConfig
from autotelic.explorer.explorer import Explorer
from autotelic.explorer.limits import most_used
from autotelic.host.building import stream
from autotelic.runs import manifests
from autotelic.runs.driver import Driver
from autotelic.runs.evaluation import Bench
from autotelic.runs.goal_sets import GoalSet, given_goals, search_goals
from autotelic.runs.progress import Callback, progress_bar
from autotelic.runs.record import Run
from autotelic.runs.robot import Robot
from autotelic.storage.folder import Folder, claimed


def check(config: RunConfig) -> None:
    """Refuse a config that cannot run, by building all that it names. It makes no rollout."""
    with contextlib.closing(_robot(config, 1)) as robot:
        _explorer(_with_centres(config, robot.action_space.low.tolist()), robot)
        given_goals(config, robot)


def find_tests(config: RunConfig, cores: int = 1) -> GoalSet:
    """Return the test goals that a run of this config would use."""
    with contextlib.closing(Robot(config.environment, np.random.default_rng(0), cores)) as robot:
        if (given := given_goals(config, robot)) is not None:
            return given
        with contextlib.closing(Bench(robot)) as bench, bench.fresh() as fresh:
            return search_goals(config, fresh)


def execute(
    config: RunConfig,
    out: Path,
    *,
    cores: int = 1,
    callback: Callback | None = None,
    progress: str | None = None,
    tests: GoalSet | None = None,
) -> None:
    """Start, resume or extend the run in a folder.

    `progress` is the title of a progress bar, if one is wanted. `tests` saves a search for goals.
    """
    folder = Folder(out)
    with contextlib.ExitStack() as stack:
        robot = stack.enter_context(contextlib.closing(_robot(config, cores)))
        explorer = _explorer(_with_centres(config, robot.action_space.low.tolist()), robot)
        tests = given_goals(config, robot) or tests
        # Our matrices are small, and their sums must not depend on the number of cores.
        stack.enter_context(threadpoolctl.threadpool_limits(1))
        stack.enter_context(claimed(out, folder.manifest.name))
        manifest = manifests.agree(folder, config, explorer, robot, tests)
        if config.recipe.limits and config.recipe.limits.needs_pilot:
            if not manifest["pilot_rollouts"]:
                centres = _pilot(config, out / "pilot", cores, progress and "Pilot")
                manifest["config"]["limits"]["centres"] = centres
                manifest["pilot_rollouts"] = config.horizon
                folder.write_manifest(manifest)
            explorer = _explorer(
                _with_centres(config, manifest["config"]["limits"]["centres"]), robot
            )
        bench = stack.enter_context(contextlib.closing(Bench(robot)))
        driver = Driver(config, folder, explorer, robot, bench, manifest)
        driver.prepare(tests)
        callbacks = [callback] if callback else []
        if progress and explorer.rollouts < config.budget:
            callbacks.append(
                stack.enter_context(progress_bar(progress, explorer.rollouts, config.budget))
            )
        driver.drive(callbacks)


def _robot(config: RunConfig, cores: int) -> Robot:
    rng = stream(np.random.SeedSequence(config.seed), "environment")
    return Robot(config.environment, rng, cores)


def _explorer(config: RunConfig, robot: Robot) -> Explorer:
    return Explorer(
        robot.action_space,
        robot.goal_space,
        method=config.recipe,
        seed=config.seed,
        origin=robot.optional("origin"),
        horizon=config.horizon,
        context_space=robot.context_space,
    )


def _with_limits(config: RunConfig, **changes: Any) -> RunConfig:
    assert config.recipe.limits is not None
    limits = attrs.evolve(config.recipe.limits, **changes)
    return attrs.evolve(config, recipe=attrs.evolve(config.recipe, limits=limits))


def _with_centres(config: RunConfig, centres: list[float]) -> RunConfig:
    """Fill in the centres of the action window, if the config leaves them to a pilot."""
    wanted = config.recipe.limits and config.recipe.limits.needs_pilot
    return _with_limits(config, centres=tuple(centres)) if wanted else config


def _pilot(config: RunConfig, out: Path, cores: int, progress: str | None) -> list[float]:
    """Explore with only the goals limited, and return the actions used most (section IV-E)."""
    pilot = attrs.evolve(
        _with_limits(config, goals=True, actions=False),
        budget=config.horizon,
        seed=config.seed + 2**32,  # So that it repeats no run of the same study.
        evaluation=EvaluationOptions(count=0, every=config.horizon),
    )
    execute(pilot, out, cores=cores, progress=progress)
    run = Run(out)
    return most_used(run.actions[~run.failed], run.action_space).tolist()
