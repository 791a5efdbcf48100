"""The record of a real robot's moves, from which a resumed run takes results without moving again.

Each move is two lines of JSON: its action, which is on disk before the robot gets it, and then its
result. So a move that was under way at a stop is known too, and counts as a failed trial.
"""

import base64
import collections
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from autotelic.arrays import Floats
from autotelic.errors import AutotelicError
from autotelic.storage.files import pack, reading, replacing, unpack

NAME = "moves.jsonl"
LEARNING = "learning"
"""The purpose of the moves that a run's budget counts."""


class Move(NamedTuple):
    """One action that a real robot was sent."""

    action: list[float]
    context: list[float]
    outcome: list[float] | None = None
    """None if the robot raised, or was stopped before it answered."""
    metadata: dict[str, Any] | None = None


class Journal:
    """Reads a file of moves, and adds to it.

    Attributes:
        earlier: The moves that it held when it was opened, by purpose and number.
        count: How many moves it holds.
        state: The robot's state after the last of the earlier moves, if it has one.
    """

    def __init__(self, path: Path) -> None:
        self.path, self.count = path, 0
        self.earlier: dict[str, dict[int, Move]] = collections.defaultdict(dict)
        self.state: dict[str, Any] | None = None
        self._is_ours = False
        with reading(path):
            for line in map(json.loads, self._whole_lines().splitlines()):
                if "action" in line:
                    moves, number = self.earlier[line["purpose"]], line["number"]
                    moves[number] = Move(line["action"], line["context"])
                    self.count += 1
                    continue
                moves[number] = Move(*moves[number][:2], line["outcome"], line["metadata"])
                if line["state"]:
                    self.state = _decoded(line["state"])

    def begin(self, purpose: str, number: int, action: Floats, context: Floats) -> None:
        """Record an action that is about to be sent."""
        if not self._is_ours:  # A new copy has no torn line, and is not a link to another file.
            with replacing(self.path) as file:
                file.write(self._whole_lines())
            self._is_ours = True
        line = {"purpose": purpose, "number": number}
        self._append({**line, "action": action.tolist(), "context": context.tolist()}, sync=True)
        self.count += 1

    def end(self, outcome: Floats | None, metadata: Any, state: Mapping[str, Any] | None) -> None:
        """Record what came of the latest action."""
        line = {"outcome": None if outcome is None else outcome.tolist(), "metadata": metadata}
        self._append({**line, "state": state and _encoded(state)}, sync=False)

    def _whole_lines(self) -> bytes:
        text = self.path.read_bytes() if self.path.exists() else b""
        return text[: text.rfind(b"\n") + 1]

    def _append(self, line: Mapping[str, Any], *, sync: bool) -> None:
        try:
            with open(self.path, "ab", opener=_no_link) as file:
                file.write(json.dumps(line).encode() + b"\n")
                file.flush()
                if sync:
                    os.fsync(file.fileno())
        except OSError as error:
            raise AutotelicError(
                f"Could not write {self.path}: {error.strerror or error}. The moves before are "
                "kept: once that is put right, the same command goes on from there."
            ) from error


def holds_moves(folder: Path) -> bool:
    """Whether a real robot has moved for the run in this folder."""
    return (folder / NAME).exists()


def _no_link(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0))


def _encoded(state: Mapping[str, Any]) -> dict[str, Any]:
    arrays: dict[str, Any] = {}
    outline = pack(state, arrays)
    texts = {
        name: [array.dtype.str, array.shape, base64.b64encode(array.tobytes()).decode()]
        for name, array in arrays.items()
    }
    return {"outline": outline, "arrays": texts}


def _decoded(state: Mapping[str, Any]) -> dict[str, Any]:
    arrays = {
        name: np.frombuffer(base64.b64decode(text), dtype).reshape(shape).copy()
        for name, (dtype, shape, text) in state["arrays"].items()
    }
    return unpack(state["outline"], arrays)
