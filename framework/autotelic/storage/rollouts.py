"""Turns the table of trials into the columns that a folder keeps, and back."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from autotelic.arrays import Columns, Ints
from autotelic.storage.files import reading
from autotelic.storage.folder import Folder
from autotelic.trials.table import FAILED, FIRST_OBSERVED, SUCCEEDED, WITHDRAWN, Table

_TOLD = ("id", "action", "context", "goal", "outcome", "competence", "clock", "group")
_UNTOLD = ("id", "status", "action", "context", "goal", "clock", "group")


def in_order_told(table: Table) -> Ints:
    """Return the rows of the trials that were told."""
    return np.argsort(table["time"], kind="stable")[len(table) - table.time :]


def store_rollouts(table: Table, folder: Folder, since: int) -> None:
    """Store the trials that were told after a time, in that order. They never change again."""
    if since < table.time:
        rows = in_order_told(table)

        def chunk(start: int, end: int) -> Columns:
            columns = table.take(rows[start:end], _TOLD)
            failed = np.isnan(table["unit_outcome"][rows[start:end], 0])
            return {**columns, "id": columns["id"].clip(-1), "failed": failed}

        folder.write_rollouts(chunk, table.time, table.metadata, since)


def changeable(table: Table) -> dict[str, Any]:
    """Return the rest of the table, which goes into the state: it is replaced in one step."""
    withdrawn = table["time"][table.rows_with(WITHDRAWN)]
    rest = table.successes + np.flatnonzero(table["time"][table.successes :] == 0)
    return {
        "rollouts": table.time,
        "withdrawn": withdrawn[withdrawn > 0],
        "untold": table.take(rest[table["id"][rest].argsort()], _UNTOLD),
    }


def read_told(
    folder: Folder, spaces: Mapping[str, Any], withdrawn: Ints, end: int | None = None
) -> tuple[Columns, dict[int, Any]]:
    """Return the trials that were told, in that order, and their metadata by row.

    Without an `end`, that includes any that were stored after the last checkpoint.
    """
    table, total = Table(**spaces), folder.committed()
    empty = {**table.blank(0, _TOLD), "failed": np.empty(0, bool)}
    pieces = {name: [column] for name, column in empty.items()}
    metadata = {}
    with reading(folder.path / "rollouts"):
        for columns, notes in folder.read_rollouts(total):
            metadata.update(notes)
            columns |= table.blank(len(columns["id"]), {*_TOLD} - columns.keys())
            for name, each in pieces.items():
                each.append(columns[name])
        told = {name: np.concatenate(pieces.pop(name))[:end] for name in list(pieces)}
    count, observed = len(told["id"]), told["id"] < 0
    told["id"][observed] = FIRST_OBSERVED - np.arange(observed.sum())
    told["time"], told["status"] = (
        np.arange(1, count + 1),
        np.where(told["failed"], FAILED, SUCCEEDED),
    )
    with reading(folder.state):
        told["status"][withdrawn - 1] = WITHDRAWN
    return told, {row: note for row, note in metadata.items() if row < count}


def read_table(folder: Folder, spaces: Mapping[str, Any], state: Mapping[str, Any]) -> Table:
    """Return the table as it was when this state was stored."""
    blank, untold = Table(**spaces), state["untold"]
    told, metadata = read_told(folder, spaces, state["withdrawn"], state["rollouts"])
    failed = told.pop("failed")
    rest = {**blank.blank(len(untold["id"])), **untold}
    rows = {name: np.concatenate([told.pop(name), rest[name]]) for name in list(told)}
    rows |= blank.blank(len(rows["id"]), ["unit_context"])
    rows |= blank.tried(rows["action"], rows["context"]) | blank.reached(rows["outcome"])
    rows["unit_outcome"][: len(failed)][failed] = np.nan
    return Table(**spaces, rows=rows, metadata=metadata)
