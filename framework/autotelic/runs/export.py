"""A run's rollouts as a table."""

from collections.abc import Iterator
from typing import IO, Any

import numpy as np

from autotelic.runs.record import Run
from autotelic.storage.tables import write_csv

_BLOCK = 4096


def export(run: Run, file: IO[str]) -> None:
    """Write a row for each rollout, in order."""
    table = run.table()
    table["failed"] = table["failed"].astype(int)

    def rows() -> Iterator[Any]:
        for start in range(0, run.rollouts, _BLOCK):
            block = [column[start : start + _BLOCK] for column in table.values()]
            yield from zip(
                *(c.tolist() if type(c) is np.ndarray else c for c in block), strict=True
            )

    write_csv(file, list(table), rows())
