"""The loop of a run, arranged so that a stop at any moment loses next to nothing."""

import collections
import contextlib
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from autotelic.arrays import Floats
from autotelic.config.run_config import RunConfig
from autotelic.errors import AutotelicError, ComponentError
from autotelic.explorer import saving
from autotelic.explorer.explorer import Explorer
from autotelic.explorer.trials import Trials
from autotelic.runs.bench import Bench
from autotelic.runs.evaluation import Evaluation, evaluate
from autotelic.runs.goal_sets import GoalSet, search_goals
from autotelic.runs.progress import Callback, Progress
from autotelic.runs.record import RegionMap, read_snapshot, write_snapshot
from autotelic.runs.robot import Robot
from autotelic.storage.files import read_json, read_tree, reading, write_json, write_tree
from autotelic.storage.folder import Folder

MOST_FAILURES_IN_A_ROW = 1_000

_SLOW_BATCH = 0.05
"""A batch that takes the robot this many seconds is always saved."""
_WORK_PER_SAVE = 40
_MOST_SECONDS_UNSAVED = 3.0


def save_is_due(batch: float, unsaved: float, cost: float) -> bool:
    """Decide from the seconds that the latest batch took, since the last save, and in that save."""
    return batch >= _SLOW_BATCH or unsaved >= min(_WORK_PER_SAVE * cost, _MOST_SECONDS_UNSAVED)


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
        self._latest: dict[str, float] = collections.defaultdict(float)
        """The seconds that each activity took the last time."""
        self._evaluation: Evaluation | None = None
        self._saved = self._snapshot_at = self._failures_in_a_row = 0
        """Numbers of rollouts."""
        self._saved_when = time.perf_counter()

    def prepare(self, tests: GoalSet | None) -> None:
        """Pick up what the folder holds, and only then write to it."""
        folder = self._folder
        if folder.committed():
            self._resume()
        if self._saved or folder.tests.exists():
            with reading(folder.tests):
                self._tests = GoalSet(**read_tree(folder.tests))
        else:
            with self._timed("testing"):
                self._tests = tests or search_goals(self._config, self._bench)
            write_tree(folder.tests, self._tests._asdict())
        summary = read_json(folder.summary) if folder.summary.exists() else {}
        if self._manifest["config"]["budget"] != self._config.budget:
            self._manifest["config"]["budget"] = self._config.budget
            folder.write_manifest(self._manifest)
        if self._snapshot_is_due():  # A stop came between a save and its test.
            self._snapshot()
        elif self._snapshot_at and (summary.get("rollouts"), summary.get("budget")) != (
            self._snapshot_at,
            self._config.budget,
        ):
            self._write_summary()

    def drive(self, callbacks: list[Callback]) -> None:
        """Spend the rest of the budget."""
        budget, explorer = self._config.budget, self._explorer
        while explorer.rollouts < budget:
            trials, outcomes = self._try_batch(min(self._config.batch, budget - explorer.rollouts))
            unsaved = time.perf_counter() - self._saved_when
            if self._snapshot_is_due():
                self._save()
                self._snapshot()
            elif save_is_due(self._latest["environment"], unsaved, self._latest["saving"]):
                self._save()
            try:
                self._stop_if_hopeless()
                now = Progress(
                    explorer.rollouts, budget, self._evaluation, trials, outcomes, explorer
                )
                for callback in callbacks:
                    callback(now)
            except BaseException:  # Between batches the state is whole, so nothing need be redone.
                with contextlib.suppress(AutotelicError):
                    self._save()
                raise

    def _resume(self) -> None:
        folder, explorer = self._folder, self._explorer
        state = saving.restore(explorer, folder)
        with reading(folder.state):
            self._robot.set_state(state["environment"])
            self._seconds.update(state["seconds"])
        self._saved = explorer.rollouts
        if len(explorer.view.memory):
            self._robot.known_good = explorer.action_space.from_unit(
                explorer.view.memory.actions[-1]
            )
        if snapshots := folder.snapshots():
            self._snapshot_at, self._evaluation, _ = read_snapshot(snapshots[-1])

    def _try_batch(self, n: int) -> tuple[Trials, Floats]:
        explorer, robot, failures = self._explorer, self._robot, self._explorer.failures
        try:
            contexts = robot.contexts(n)
            with self._timed("learning"):
                trials = explorer.ask(n, contexts)
            with self._timed("environment"):
                outcomes = robot.rollout(trials.actions)
            with self._timed("learning"):
                explorer.tell(trials, outcomes, robot.metadata)
        except BaseException:  # The state may be half changed, but the rollouts are facts.
            with contextlib.suppress(AutotelicError):
                saving.store_rollouts(explorer, self._folder, self._saved)
            raise
        all_failed = explorer.failures - failures == n
        self._failures_in_a_row = self._failures_in_a_row + n if all_failed else 0
        return trials, outcomes

    def _stop_if_hopeless(self) -> None:
        streak, explorer = self._failures_in_a_row, self._explorer
        if streak >= MOST_FAILURES_IN_A_ROW or explorer.failures == self._config.budget:
            self._save()
            then = "goes on" if self._folder.has_successes() else "starts afresh"
            raise ComponentError(
                f"The last {streak:,} rollouts of the {self._robot.part} all failed. Make its "
                f"rollout() return finite outcomes; the same command then {then}."
            )

    def _save(self) -> None:
        if self._saved < self._explorer.rollouts:
            with self._timed("saving"):
                more = {"environment": saving.state_of(self._robot), "seconds": self._seconds}
                saving.checkpoint(self._explorer, self._folder, self._saved, **more)
            self._saved, self._saved_when = self._explorer.rollouts, time.perf_counter()

    def _snapshot_is_due(self) -> bool:
        done, every = self._explorer.rollouts, self._config.every
        return done > self._snapshot_at and (
            done // every > self._snapshot_at // every or done == self._config.budget
        )

    def _snapshot(self) -> None:
        explorer = self._explorer
        with self._timed("testing"):
            if len(self._tests.goals) and len(explorer.view.memory):
                self._evaluation = evaluate(explorer, self._bench, self._tests)
            self._snapshot_at = explorer.rollouts
            path = self._folder.snapshot(explorer.rollouts)
            write_snapshot(path, explorer.rollouts, self._evaluation, RegionMap.of(explorer))
        self._write_summary()

    def _write_summary(self) -> None:
        """Describe the run as of its latest snapshot."""
        explorer, goals, evaluation = self._explorer, self._tests.goals, self._evaluation
        still = explorer.goal_space.distance(goals, explorer.origin)
        summary = {
            **(evaluation.figures() if evaluation else {"error": None, "scaled_error": None}),
            "rollouts": self._snapshot_at,
            "budget": self._config.budget,
            "failed": int(np.count_nonzero(explorer._log.rows["failed"][: self._snapshot_at])),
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
        self._latest[activity] = time.perf_counter() - start
        self._seconds[activity] += self._latest[activity]
