"""The loop of a run, arranged so that a stop at any moment loses next to nothing."""

import collections
import contextlib
import logging
import time
from collections.abc import Iterator
from typing import Any

import attrs

from autotelic.config.run_config import RunConfig
from autotelic.errors import AutotelicError, ComponentError
from autotelic.explorer import saving
from autotelic.explorer.explorer import Explorer
from autotelic.runs.evaluation import Bench, Evaluation, evaluate
from autotelic.runs.goal_sets import GoalSet, search_goals
from autotelic.runs.progress import Callback, Progress
from autotelic.runs.record import RegionMap, read_snapshot
from autotelic.runs.robot import Robot
from autotelic.storage.files import read_tree, reading, write_json, write_tree
from autotelic.storage.folder import Folder

_WORK_PER_SAVE = 40
"""Work for this many times as long as saving takes, so a slow robot saves after every batch."""
_MOST_SECONDS_UNSAVED = 3.0
_HOPELESS = 1_000

logger = logging.getLogger("autotelic")


class Driver:
    """The loop of ask, rollout and tell, with its saves and tests."""

    def __init__(
        self,
        config: RunConfig,
        folder: Folder,
        explorer: Explorer,
        robot: Robot,
        bench: Bench,
        manifest: dict[str, Any],
    ) -> None:
        self._config, self._folder, self._manifest = config, folder, manifest
        self._explorer, self._robot, self._bench = explorer, robot, bench
        self._seconds: dict[str, float] = collections.defaultdict(float)
        self._evaluation: Evaluation | None = None
        self._snapshot_at = 0
        self._save_at = 0.0

    def prepare(self, tests: GoalSet | None) -> None:
        """Pick up what the folder holds, and only then write to it."""
        folder = self._folder
        resuming = folder.committed() > 0 or folder.state.exists()
        if resuming:
            state = saving.restore(self._explorer, folder)
            with reading(folder.state):
                self._robot.set_state(state["environment"])
                self._seconds.update(state["seconds"])
            if folder.snapshots():
                self._snapshot_at, self._evaluation, _ = read_snapshot(folder.snapshots()[-1])
        if resuming or folder.tests.exists():
            with reading(folder.tests):
                self._tests = GoalSet(**read_tree(folder.tests))
        else:
            if tests is None:
                logger.info(
                    "The environment has no test goals: %s uncounted rollouts go to finding some.",
                    f"{self._config.evaluation.search:,}",
                )
                with self._timed("testing"), self._bench.fresh() as fresh:
                    tests = search_goals(self._config, fresh)
            self._tests = tests
            write_tree(folder.tests, tests._asdict())
        if self._manifest["config"]["budget"] != self._config.budget:
            self._manifest["config"]["budget"] = self._config.budget
            folder.write_manifest(self._manifest)
        if not resuming:
            self._save()

    def drive(self, callbacks: list[Callback]) -> None:
        """Spend the rest of the budget."""
        config, explorer, robot = self._config, self._explorer, self._robot
        self._snapshot_if_due()  # A stop may have come between a save and its test.
        try:
            while explorer.rollouts < config.budget:
                n = min(config.batch, config.budget - explorer.rollouts)
                contexts = robot.contexts(n)
                start = time.perf_counter()
                trials = explorer.ask(n, contexts)
                asked = time.perf_counter()
                outcomes = robot.rollout(trials.actions)
                moved = time.perf_counter()
                explorer.tell(trials, outcomes, robot.metadata)
                end = time.perf_counter()
                self._seconds["environment"] += moved - asked
                self._seconds["learning"] += (asked - start) + (end - moved)
                if end >= self._save_at or self._snapshot_is_due():
                    self._save()
                    self._snapshot_if_due()
                if explorer.failures == explorer.rollouts >= min(config.budget, _HOPELESS):
                    raise ComponentError(
                        f"All {explorer.rollouts:,} rollouts of the {robot.part} failed. "
                        "Check that its rollout() returns finite outcomes."
                    )
                for callback in callbacks:
                    now = Progress(
                        explorer.rollouts,
                        config.budget,
                        self._evaluation,
                        trials,
                        outcomes,
                        explorer,
                    )
                    callback(now)
        except BaseException:
            # The state may be half changed, but the rollouts are facts.
            with contextlib.suppress(AutotelicError):
                saving.store_rollouts(explorer, self._folder)
            raise
        self._write_summary()

    def _save(self) -> None:
        start = time.perf_counter()
        with self._timed("saving"):
            environment = saving.state_of(self._robot)
            saving.checkpoint(
                self._explorer, self._folder, environment=environment, seconds=self._seconds
            )
        cost = time.perf_counter() - start
        # Robots that take a twentieth of a second for a batch are slow enough to save each one.
        slow = self._seconds["environment"] * self._config.batch > 0.05 * max(
            self._explorer.rollouts, 1
        )
        wait = max(min(_WORK_PER_SAVE * cost, _MOST_SECONDS_UNSAVED), 4 * cost)
        self._save_at = start + (min(wait, 4 * cost) if slow else wait) * bool(
            self._explorer.rollouts
        )

    def _snapshot_is_due(self) -> bool:
        done, every = self._explorer.rollouts, self._config.every
        return done > self._snapshot_at and (
            done // every > self._snapshot_at // every or done == self._config.budget
        )

    def _snapshot_if_due(self) -> None:
        if not self._snapshot_is_due():
            return
        explorer = self._explorer
        with self._timed("testing"):
            if len(self._tests.goals) and len(explorer.view.memory):
                self._evaluation = evaluate(explorer, self._bench, self._tests)
            regions = RegionMap.of(explorer)
        snapshot = {
            "rollouts": explorer.rollouts,
            "evaluation": self._evaluation and attrs.asdict(self._evaluation),
            "regions": regions and attrs.asdict(regions),
        }
        with self._timed("saving"):
            write_tree(self._folder.snapshot(explorer.rollouts), snapshot)
            self._snapshot_at = explorer.rollouts
            self._write_summary()

    def _write_summary(self) -> None:
        explorer, goals = self._explorer, self._tests.goals
        still = explorer.goal_space.distance(goals, explorer.origin)
        summary = {
            **(
                self._evaluation.figures()
                if self._evaluation
                else {"error": None, "scaled_error": None}
            ),
            "rollouts": explorer.rollouts,
            "budget": self._config.budget,
            "failed": explorer.failures,
            "test_goals": len(goals),
            "standing_still_error": float(still.mean()) if len(goals) else None,
            "clock": explorer.view.clock,
            "pilot_rollouts": self._manifest["pilot_rollouts"],
            "seconds": {key: round(value, 3) for key, value in self._seconds.items()},
        }
        write_json(self._folder.summary, summary)

    @contextlib.contextmanager
    def _timed(self, activity: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self._seconds[activity] += time.perf_counter() - start
