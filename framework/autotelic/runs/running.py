"""Sets a run up: its environment, its Explorer, its folder and any pilot."""

import contextlib
from pathlib import Path
from typing import Any

import attrs
import scipy.linalg  # noqa: F401  # Only libraries that are loaded can have their threads limited.
import threadpoolctl

from autotelic.config.run_config import EvaluationOptions, RunConfig
from autotelic.explorer.explorer import Explorer
from autotelic.explorer.limits import most_used
from autotelic.runs import manifests
from autotelic.runs.bench import Bench
from autotelic.runs.driver import Driver
from autotelic.runs.goal_sets import GoalSet, given_goals, search_goals
from autotelic.runs.progress import Callback, progress_bar
from autotelic.runs.record import Run
from autotelic.runs.robot import Robot
from autotelic.storage.files import reading
from autotelic.storage.folder import Folder, claimed


def check(config: RunConfig) -> None:
    """Refuse a config that cannot run, by building all that it names. It makes no rollout."""
    with _robot(config, 1) as robot:
        _explorer(config, robot)
        given_goals(config, robot)


def find_tests(config: RunConfig, cores: int = 1) -> GoalSet:
    """Return the test goals that a run of this config would use."""
    with _robot(config, cores) as robot, contextlib.closing(Bench(robot)) as bench:
        return given_goals(config, robot) or search_goals(config, bench)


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
    claim, begun = claimed(out, folder.manifest.name), folder.manifest.exists()
    with contextlib.ExitStack() as stack:
        # A second process must be turned away before it connects to the robot,
        # but a config that is refused must leave no folder behind.
        if begun:
            stack.enter_context(claim)
        robot = stack.enter_context(_robot(config, cores))
        explorer = _explorer(config, robot)
        tests = given_goals(config, robot) or tests
        if not begun:
            stack.enter_context(claim)
        # Our matrices are small, and their sums must not depend on the number of cores.
        stack.enter_context(threadpoolctl.threadpool_limits(1))
        manifest = manifests.agree(folder, config, explorer, robot, tests)
        if _needs_pilot(config):
            explorer = _explorer(config, robot, _centres(config, folder, manifest, robot, progress))
        _drive(config, folder, manifest, explorer, robot, tests, callback, progress)


def _drive(
    config: RunConfig,
    folder: Folder,
    manifest: dict[str, Any],
    explorer: Explorer,
    robot: Robot,
    tests: GoalSet | None,
    callback: Callback | None,
    progress: str | None,
) -> None:
    with contextlib.ExitStack() as stack:
        bench = stack.enter_context(contextlib.closing(Bench(robot)))
        driver = Driver(config, folder, explorer, robot, bench, manifest)
        driver.prepare(tests)
        callbacks = [callback] if callback else []
        if progress and explorer.rollouts < config.budget:
            bar = progress_bar(progress, explorer.rollouts, config.budget)
            callbacks.append(stack.enter_context(bar))
        driver.drive(callbacks)


def _centres(
    config: RunConfig, folder: Folder, manifest: dict[str, Any], robot: Robot, progress: str | None
) -> list[float]:
    """Return the actions used most by a pilot run with only its goals limited (section IV-E)."""
    if not manifest["pilot_rollouts"]:
        pilot = attrs.evolve(
            _with_limits(config, goals=True, actions=False),
            budget=config.horizon,
            seed=config.seed + 2**32,  # So that it repeats no run of the same study.
            evaluation=EvaluationOptions(count=0, every=config.horizon),
        )
        files, explorer = Folder(folder.pilot), _explorer(pilot, robot)
        own, tests = manifests.agree(files, pilot, explorer, robot, None), given_goals(pilot, robot)
        with robot.undisturbed():
            _drive(pilot, files, own, explorer, robot, tests, None, progress and "Pilot")
        run = Run(folder.pilot)
        centres = most_used(run.actions[~run.failed], run.action_space)
        manifest["config"]["limits"]["centres"] = centres.tolist()
        manifest["pilot_rollouts"] = config.horizon
        folder.write_manifest(manifest)
    with reading(folder.manifest):
        return list(manifest["config"]["limits"]["centres"])


def _robot(config: RunConfig, cores: int) -> contextlib.AbstractContextManager[Robot]:
    return contextlib.closing(Robot.seeded(config.environment, config.seed, cores))


def _explorer(config: RunConfig, robot: Robot, centres: list[float] | None = None) -> Explorer:
    if _needs_pilot(config):  # Until the pilot has run, any centres serve to check the parts.
        config = _with_limits(config, centres=tuple(centres or robot.action_space.low.tolist()))
    return Explorer(
        robot.action_space,
        robot.goal_space,
        method=config.recipe,
        seed=config.seed,
        origin=robot.optional("origin"),
        horizon=config.horizon,
        context_space=robot.context_space,
    )


def _needs_pilot(config: RunConfig) -> bool:
    return bool(config.recipe.limits and config.recipe.limits.needs_pilot)


def _with_limits(config: RunConfig, **changes: Any) -> RunConfig:
    assert config.recipe.limits is not None
    limits = attrs.evolve(config.recipe.limits, **changes)
    return attrs.evolve(config, recipe=attrs.evolve(config.recipe, limits=limits))
