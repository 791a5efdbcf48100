"""The loop of a run, arranged so that a stop at any moment loses next to nothing."""

import collections
import contextlib
import time
from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np

from autotelic.arrays import Floats
from autotelic.config.run_config import RunConfig
from autotelic.errors import AutotelicError, ComponentError
from autotelic.runs.evaluation import Evaluation, evaluate, standing_still
from autotelic.runs.exploration import Exploration, exploration_of
from autotelic.runs.goal_search import search_goals
from autotelic.runs.goal_sets import GoalSet, rows_by_group, stored_goals
from autotelic.runs.journal import LEARNING
from autotelic.runs.lending import Lender, Mover
from autotelic.runs.progress import Callback, Progress
from autotelic.runs.record import Run
from autotelic.runs.snapshots import GroupState, Snapshot
from autotelic.storage import rollouts, saving
from autotelic.storage.files import damaged, read_json, read_tree, reading, write_json, write_tree
from autotelic.storage.folder import Folder
from autotelic.storage.saving import Explorer
from autotelic.trials.batches import Trials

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
        lender: Lender,
        manifest: dict[str, Any],
        purpose: str = LEARNING,
    ) -> None:
        self._config, self._folder, self._manifest = config, folder, manifest
        self._explorer, self._robot, self._lender = explorer, lender.robot, lender
        self._purpose = purpose
        self._seconds: dict[str, float] = collections.defaultdict(float)
        self._latest: dict[str, float] = collections.defaultdict(float)
        """The seconds that each activity took the last time."""
        self._evaluation: Evaluation | None = None
        self._exploration: Exploration | None = None
        self._groups: dict[str, GroupState] = {}
        self._robot_works = True
        """Whether any rollout of the latest test succeeded."""
        self._saved = self._snapshot_at = self._failures_in_a_row = 0
        """Numbers of rollouts."""
        self._saved_when = time.perf_counter()

    def prepare(self, tests: GoalSet | None) -> None:
        """Pick up what the folder holds, and only then write to it.

        With no `tests` a search finds some, and with empty ones the run is not tested.
        """
        folder, config = self._folder, self._config
        if folder.committed():
            self._resume()
        summary = read_json(folder.summary) if folder.summary.exists() else {}
        changeable = {key: config.to_config()[key] for key in ("budget", "evaluation")}
        manifest, real = self._manifest, self._robot.is_real
        is_news = manifest.get("real") != real and self._saved < config.budget
        if is_news or changeable != {key: manifest["config"][key] for key in changeable}:
            manifest["config"].update(changeable)
            manifest["real"] = real
            folder.write_manifest(manifest)
        if tests is None:
            with self._timed("testing"):
                tests = search_goals(config, self._lender)
        self._tests = tests
        if not len(tests.goals):
            self._evaluation = None
        if not folder.tests.exists() or (len(tests.goals) and not stored_goals(folder)):
            write_tree(folder.tests, attrs.asdict(tests))

        latest = (self._snapshot_at, config.budget)
        is_summed_up = (summary.get("rollouts"), summary.get("budget")) == latest
        lacks_error = not is_summed_up or summary.get("error") is None
        # A stop may have come between a save and its test, or the last test gave no error.
        retest = self._snapshot_at == config.budget and self._can_test() and lacks_error
        if self._snapshot_is_due() or retest:
            self._snapshot()
        elif self._snapshot_at and not is_summed_up:
            self._write_summary()

    def drive(self, callbacks: list[Callback]) -> None:
        """Spend the rest of the budget."""
        budget, explorer = self._config.budget, self._explorer
        mover = self._lender.learner(self._purpose, explorer.rollouts)
        while explorer.rollouts < budget:
            n = self._robot.at_once(min(self._config.batch, budget - explorer.rollouts))
            trials, outcomes = self._try_batch(mover, n)
            unsaved = time.perf_counter() - self._saved_when
            if self._snapshot_is_due():
                self._save()
                self._snapshot()
            elif save_is_due(self._latest["environment"], unsaved, self._latest["saving"]):
                self._save()
            try:
                self._stop_if_hopeless()
                now = Progress(
                    *(explorer.rollouts, budget, self._evaluation, trials, outcomes, explorer),
                    self._exploration,
                )
                for callback in callbacks:
                    callback(now)
            except BaseException:  # Between batches the state is whole, so nothing need be redone.
                with contextlib.suppress(AutotelicError):
                    self._save()
                raise
        self._stop_if_hopeless()
        if not self._robot_works:
            again = "a larger budget" if self._robot.is_real else "the same command"
            raise ComponentError(
                f"Every rollout of the last test failed, so the {self._robot.part} seems to have "
                "stopped working, and the run has no error to give. All its rollouts are kept: "
                f"once the robot works, {again} tests it again."
            )

    def _resume(self) -> None:
        folder, explorer = self._folder, self._explorer
        state = saving.restore(explorer, folder)
        with reading(folder.state):
            if (journal := self._lender.journal) and journal.count < state.get("moves", 0):
                raise damaged(f"{journal.path} should hold {state['moves']:,} moves, and does not")
            if self._robot.is_real:
                self._robot.recall(state["environment"])
            else:
                self._robot.set_state(state["environment"])
            self._seconds.update(state["seconds"])
        read_tree(folder.tests)  # Goals that went missing must not be replaced by others.
        self._saved = explorer.rollouts
        if len(explorer.view.memory):
            self._robot.known_good = explorer.action_space.from_unit(
                explorer.view.memory.actions[-1]
            )
        if snapshots := folder.snapshots():
            self._snapshot_at, self._evaluation, _, self._groups = Snapshot.read(snapshots[-1])
        if self._evaluation and self._evaluation.failed_tests:
            self._evaluation = Run(folder.path).evaluations[-1]

    def _try_batch(self, robot: Mover, n: int) -> tuple[Trials, Floats]:
        explorer, failures = self._explorer, self._explorer.failures
        try:
            # A pilot is no part of the run's time.
            self._robot.set_time(explorer.rollouts if self._purpose == LEARNING else 0)
            contexts = robot.contexts(n)
            with self._timed("learning"):
                trials = explorer.ask(n, contexts)
            with self._timed("environment"):
                outcomes = robot.rollout(trials.actions)
            with self._timed("learning"):
                explorer.tell(trials, outcomes, robot.metadata)
        except BaseException:  # The state may be half changed, but the rollouts are facts.
            with contextlib.suppress(AutotelicError):
                rollouts.store_rollouts(explorer.learner.table, self._folder, self._saved)
            raise
        all_failed = explorer.failures - failures == n and not self._robot.is_real
        self._failures_in_a_row = self._failures_in_a_row + n if all_failed else 0
        return trials, outcomes

    def _stop_if_hopeless(self) -> None:
        streak, explorer = self._failures_in_a_row, self._explorer
        if explorer.failures == self._config.budget:
            streak = explorer.failures
        elif streak < MOST_FAILURES_IN_A_ROW:
            return
        self._save()
        then = "goes on" if self._folder.has_successes() else "starts afresh"
        if self._robot.is_real:
            then = "goes on, with a larger budget"
        raise ComponentError(
            f"The last {streak:,} rollouts of the {self._robot.part} all failed. Make its "
            f"rollout() return finite outcomes; the same command then {then}."
        )

    def _save(self) -> None:
        if self._saved < self._explorer.rollouts:
            with self._timed("saving"):
                more: dict[str, Any] = {"moves": self._lender.moves, "seconds": self._seconds}
                more["environment"] = saving.state_of(self._robot)
                saving.checkpoint(self._explorer, self._folder, self._saved, **more)
            self._saved, self._saved_when = self._explorer.rollouts, time.perf_counter()

    def _snapshot_is_due(self) -> bool:
        done, every = self._explorer.rollouts, self._config.every
        return done > self._snapshot_at and (
            done // every > self._snapshot_at // every or done == self._config.budget
        )

    def _can_test(self) -> bool:
        return bool(len(self._tests.goals) and len(self._explorer.view.memory))

    def _snapshot(self) -> None:
        explorer = self._explorer
        with self._timed("testing"):
            self._evaluation = None
            if self._can_test():
                self._evaluation, self._robot_works = evaluate(explorer, self._lender, self._tests)
            self._snapshot_at = explorer.rollouts
            times = (int(file.stem) for file in self._folder.snapshots())
            since = max((each for each in times if each < explorer.rollouts), default=0)
            snapshot = Snapshot.of(explorer, self._evaluation, since)
            snapshot.write(self._folder.snapshot(explorer.rollouts))
            self._groups = snapshot.groups
        self._write_summary()

    def _write_summary(self) -> None:
        """Describe the run as of its latest snapshot."""
        explorer, goals, done = self._explorer, self._tests.goals, self._snapshot_at
        failed = explorer.failures
        if explorer.rollouts > done:
            failed = int(Run(self._folder.path).failed[:done].sum())
        figures = self._evaluation.figures() if self._evaluation else {}
        if not (figures and self._robot_works):
            errors = [key for key in figures if key.endswith("error")]
            figures |= dict.fromkeys(["error", "scaled_error", *errors])
        if not len(goals):
            self._exploration = exploration_of(explorer, done, failed)
            figures |= self._exploration._asdict() if self._exploration else {}
        still = [
            error
            for error, _ in standing_still(explorer.goal_space, goals, explorer.origin).values()
        ]
        if self._groups:
            figures["groups"] = self._group_summaries()
        summary = {
            **figures,
            "rollouts": done,
            "budget": self._config.budget,
            "failed": failed,
            "snapshots": [int(file.stem) for file in self._folder.snapshots()],
            "test_goals": len(goals),
            "standing_still_error": float(np.mean(still)) if still else None,
            "clock": explorer.view.clock,
            "pilot_rollouts": self._manifest["pilot_rollouts"],
            "seconds": {key: round(value, 3) for key, value in self._seconds.items()},
        }
        write_json(self._folder.summary, summary)

    def _group_summaries(self) -> dict[str, dict[str, Any]]:
        space, tests = self._explorer.goal_space, self._tests
        scores = self._evaluation.groups if self._evaluation and self._robot_works else {}
        rows = rows_by_group(space, tests.goals)
        still = standing_still(space, tests.goals, self._explorer.origin)
        return {
            name: {
                **(attrs.asdict(scores[name]) if name in scores else {"error": None}),
                "share": state.share,
                "interest": state.interest,
                "test_goals": len(rows.get(name, ())),
                "standing_still_error": still[name][0] if name in still else None,
                "untested": tests.untested.get(name),
            }
            for name, state in self._groups.items()
        }

    @contextlib.contextmanager
    def _timed(self, activity: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self._latest[activity] = time.perf_counter() - start
        self._seconds[activity] += self._latest[activity]
