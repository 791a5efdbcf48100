"""A run's rollouts as a table."""

from collections.abc import Iterator
from typing import IO, Any

import numpy as np

from autotelic.runs.record import Run
from autotelic.spaces import Box
from autotelic.storage.tables import write_csv

_BLOCK = 4096


def titles(role: str, space: Box | None) -> list[str]:
    """Return the titles of a space's columns: goal_x, goal_y, or action_0, action_1, …"""
    return [f"{role}_{name}" for name in space.labels("")] if space else []


def export(run: Run, file: IO[str]) -> None:
    """Write a row for each rollout, in order."""
    header = [
        "rollout",
        *titles("context", run.context_space),
        *titles("goal", run.goal_space),
        *titles("action", run.action_space),
        *titles("outcome", run.goal_space),
        *("competence", "clock", "failed"),
    ]
    keys = list(dict.fromkeys(key for note in run.metadata.values() for key in note))
    for key in keys:
        title = key
        while not title or title in header or (title != key and title in keys):
            title = f"metadata_{title}"
        header.append(title)
    arrays = (run.contexts, run.goals, run.actions, run.outcomes, run.competences, run.clock)

    def rows() -> Iterator[list[Any]]:
        for start in range(0, run.rollouts, _BLOCK):
            block = np.column_stack([array[start : start + _BLOCK] for array in arrays])
            for row, numbers in enumerate(block.tolist(), start):
                note = run.metadata.get(row, {})
                yield [row + 1, *numbers, int(run.failed[row]), *map(note.get, keys)]

    write_csv(file, header, rows())
