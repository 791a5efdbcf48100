"""Sets a run up: its environment, its Explorer, its folder and any pilot."""

import contextlib
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import attrs
import scipy.linalg  # noqa: F401  # Only libraries that are loaded can have their threads limited.
import threadpoolctl

from autotelic.config.run_config import EvaluationOptions, RunConfig
from autotelic.errors import InputError
from autotelic.explorer.recipe import as_if_piloted, pilot_limits
from autotelic.host.parts import Part, split_spec
from autotelic.runs import costs, journal, manifests
from autotelic.runs.driver import Driver
from autotelic.runs.goal_search import most_goals, search_cost
from autotelic.runs.goal_sets import GivenGoals, GoalSet, given_goals, goal_spaces, stored_goals
from autotelic.runs.lending import Lender
from autotelic.runs.progress import Callback, progress_bar
from autotelic.runs.provenance import Code, code_of
from autotelic.runs.record import Run
from autotelic.runs.robot import Robot
from autotelic.runs.watchdog import watched
from autotelic.spaces import Box
from autotelic.storage.files import read_json, reading
from autotelic.storage.folder import Folder, claimed
from autotelic.storage.saving import Explorer

logger = logging.getLogger("autotelic")


class Findings(NamedTuple):
    """What only a built environment can tell about a run."""

    real: bool
    has_contexts: bool
    goal_space: Box
    given: GivenGoals | None


def check(config: RunConfig, robot: Robot | None = None) -> Findings:
    """Refuse a config that cannot run, by building all that it names. It makes no rollout."""
    with _robot(config, 1, robot) as robot:
        _explorer(config, robot)
        given = given_goals(config, robot)
        return Findings(robot.is_real, bool(robot.context_space), robot.goal_space, given)


def refuse_unasked_pilot(config: RunConfig) -> None:
    """Keep a method from spending a real robot's moves on a pilot that nobody asked for."""
    if config.pilot_rollouts and not config.pilot:
        raise InputError(
            f"The {config.recipe.source} finds its first actions with a pilot run, which would "
            f"move the {config.environment} beyond the budget. Give an action to start near as "
            f"limits.centres, or ask for the pilot's moves: pilot = {config.horizon}. "
            "If it is a simulator, give its class: simulated = True"
        )


def costs_of(
    config: RunConfig, folder: Folder, space: Box, tests: GoalSet | None, *, real: bool
) -> costs.Costs:
    """Return the most rollouts that the rest of a run takes. No `tests` means a search."""
    goals = len(tests.goals) if tests else most_goals(config, space)
    summary = read_json(folder.summary) if folder.summary.exists() else {}
    tested_at, found = summary.get("rollouts", 0), costs.Costs()
    found[costs.LEARNING] = config.budget - folder.committed()
    if tested_at < config.budget or summary.get("error") is None:
        groups = len(goal_spaces(space))
        found[costs.TESTS] = costs.of_tests(config, goals, groups, tested_at, real=real)
    if not _has_had_pilot(folder):
        found[costs.PILOT] = config.pilot_rollouts
    return found


def execute(
    config: RunConfig,
    out: Path,
    *,
    cores: int = 1,
    callback: Callback | None = None,
    progress: str | None = None,
    tests: GoalSet | None = None,
    robot: Robot | None = None,
    code: Code | None = None,
    accept_changes: bool = False,
) -> None:
    """Start, resume or extend the run in a folder.

    `progress` is the title of a progress bar, if one is wanted. A study gives `tests`, having said
    what they cost, and the `code` that it began with, and lends its `robot` if that is real.
    """
    folder, code = Folder(out), code or code_of(config)
    claim, begun = claimed(out, folder.manifest.name), folder.manifest.exists()
    with watched(config.timeout), contextlib.ExitStack() as stack:
        # A second process must be turned away before it connects to the robot,
        # but a config that is refused must leave no folder behind.
        if begun:
            stack.enter_context(claim)
        robot = stack.enter_context(_robot(config, cores, robot))
        explorer = _explorer(config, robot)
        is_tested = bool(tests) or not robot.is_real or config.evaluation.asks_for_tests
        given = given_goals(config, robot) if is_tested else None
        if robot.is_real and not _has_had_pilot(folder):
            refuse_unasked_pilot(config)
        if not begun:
            stack.enter_context(claim)
        # Our matrices are small, and their sums must not depend on the number of cores.
        stack.enter_context(threadpoolctl.threadpool_limits(1))
        manifest = manifests.open_run(
            folder, config, explorer, robot, given, code=code, accept_changes=accept_changes
        )
        lender = stack.enter_context(contextlib.closing(Lender(robot, out / journal.NAME)))
        if tests:
            tests = stored_goals(folder) or tests
        else:
            tests = GoalSet.none(robot.goal_space)
            if is_tested:
                tests = stored_goals(folder) or (given.chosen if given else None)
            _announce(config, folder, robot, tests)
        if config.pilot_rollouts:
            explorer = _explorer(
                config, robot, _piloted(config, folder, manifest, lender, progress)
            )
        driver = Driver(config, folder, explorer, lender, manifest)
        _drive(driver, explorer, config.budget, tests, callback, progress)


def _announce(config: RunConfig, folder: Folder, robot: Robot, tests: GoalSet | None) -> None:
    real, space = robot.is_real, robot.goal_space
    found = costs_of(config, folder, space, tests, real=real)
    if not tests:
        found[costs.SEARCH] = search_cost(
            config, space, real=real, has_contexts=bool(robot.context_space)
        )
    costs.announce(found, real=real)
    if tests and not len(tests.goals) and config.evaluation.count != 0 and found[costs.LEARNING]:
        logger.warning(
            "The robot counts as real, so it is not tested. To turn tests on, set "
            "evaluation.count, or if it is a simulator give its class: simulated = True"
        )


def _drive(
    driver: Driver,
    explorer: Explorer,
    budget: int,
    tests: GoalSet | None,
    callback: Callback | None,
    progress: str | None,
) -> None:
    driver.prepare(tests)
    with contextlib.ExitStack() as stack:
        callbacks = [callback] if callback else []
        if progress and explorer.rollouts < budget:
            callbacks.append(stack.enter_context(progress_bar(progress, explorer.rollouts, budget)))
        driver.drive(callbacks)


def _piloted(
    config: RunConfig,
    folder: Folder,
    manifest: dict[str, Any],
    lender: Lender,
    progress: str | None,
) -> Part:
    """Return the limits with the options that a pilot run finds for them (section IV-E)."""
    limits, looser = config.recipe.parts["limits"], pilot_limits(config.recipe)
    assert looser is not None
    if not manifest["pilot_rollouts"]:
        robot, rollouts = lender.robot, config.pilot_rollouts
        pilot = attrs.evolve(
            config,
            recipe=config.recipe.with_part(looser),
            budget=rollouts,
            horizon=rollouts,
            pilot=None,
            seed=config.seed + 2**32,  # So that it repeats no run of the same study.
            evaluation=EvaluationOptions(count=0, every=rollouts),
        )
        files, explorer = Folder(folder.pilot), _explorer(pilot, robot)
        code = {key: manifest[key] for key in ("files", "code")}  # The run has vouched for it.
        own = manifests.open_run(
            files, pilot, explorer, robot, None, code=code, accept_changes=True
        )
        driver = Driver(pilot, files, explorer, lender, own, purpose="pilot")
        untested = GoalSet.none(robot.goal_space)
        with robot.undisturbed():
            _drive(driver, explorer, rollouts, untested, None, progress and "Pilot")
        run = Run(folder.pilot)
        found = as_if_piloted(limits, run.actions[~run.failed], run.action_space)
        manifest["config"]["limits"] = found.to_config()
        manifest["pilot_rollouts"] = rollouts
        folder.write_manifest(manifest)
    with reading(folder.manifest):
        return limits.with_options(split_spec("limits", manifest["config"]["limits"])[1])


def _has_had_pilot(folder: Folder) -> bool:
    return folder.manifest.exists() and bool(read_json(folder.manifest).get("pilot_rollouts"))


@contextlib.contextmanager
def _robot(config: RunConfig, cores: int, lent: Robot | None) -> Iterator[Robot]:
    robot = lent or Robot.seeded(config.environment, config.seed, cores)
    with contextlib.nullcontext() if lent else contextlib.closing(robot):
        robot.add_groups(config.groups)
        yield robot


def _explorer(config: RunConfig, robot: Robot, limits: Part | None = None) -> Explorer:
    recipe, space = config.recipe, robot.action_space
    if config.pilot_rollouts:  # Until the pilot has run, any action serves to check the parts.
        recipe = recipe.with_part(limits or as_if_piloted(recipe.parts["limits"], space.low, space))
    return Explorer(
        robot.action_space,
        robot.goal_space,
        method=recipe,
        seed=config.seed,
        origin=robot.optional("origin"),
        horizon=config.horizon,
        context_space=robot.context_space,
    )
