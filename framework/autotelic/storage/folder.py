"""The folder of a run or of a saved Explorer.

    run.json       format version, resolved config, spaces, package versions
    rollouts/      every rollout, in chunks of equal size; only the last is ever replaced
    state.npz      all else that resuming needs, and how many rollouts it accounts for
    tests.npz      a run's test goals
    snapshots/     a run's evaluations and regions over time
    summary.json   a run's result
    pilot/         the run that found the centres of a window of actions, if there was one

Rollouts are written before the state, so a kill at any moment leaves a folder that opens.
"""

import contextlib
import importlib.metadata
import json
import platform
import shutil
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import filelock
import numpy as np
from numpy.typing import NDArray

from autotelic.errors import InputError
from autotelic.spaces import Box
from autotelic.storage.files import read_json, read_tree, reading, write_json, write_tree

FORMAT = 1

_CHUNK = 2048
_OUR_NAMES = (
    *("run.json", "rollouts", "state.npz", "tests.npz", "snapshots", "summary.json", "pilot"),
    *("study.json", "results.csv", "report.html", "figures"),
)
_PACKAGES = ("autotelic", "numpy", "scipy", "jax", "optax", "equinox", "scikit-learn")


class Folder:
    """Reads and writes the files of one run."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.manifest, self.state = self.path / "run.json", self.path / "state.npz"
        self.tests, self.summary = self.path / "tests.npz", self.path / "summary.json"
        self.pilot = self.path / "pilot"

    def read_manifest(self) -> dict[str, Any]:
        """Return run.json, with its spaces as boxes."""
        if not self.manifest.exists():
            study = (self.path / "study.json").exists()
            hint = "It holds a study: name one of the folders under runs/." if study else ""
            raise InputError(f"{self.path} is not a run: it has no run.json. {hint}".strip())
        manifest = read_versioned(self.manifest)
        with reading(self.manifest):
            for table in ("config", "providers", "versions"):
                manifest[table] = dict(manifest[table])
            if manifest["explores"] not in ("goals", "actions"):
                raise ValueError("it explores neither goals nor actions")
            manifest["spaces"] = {
                role: manifest["spaces"][role] and Box(**manifest["spaces"][role])
                for role in ("action_space", "goal_space", "context_space")
            }
            manifest["origin"] = np.array(manifest["origin"], dtype=np.float64)
        return manifest

    def write_manifest(self, manifest: Mapping[str, Any]) -> None:
        """Write what `read_manifest` returns."""
        spaces = {role: box and box.to_dict() for role, box in manifest["spaces"].items()}
        plain = {"spaces": spaces, "origin": manifest["origin"].tolist()}
        write_json(self.manifest, {"format": FORMAT, **manifest, **plain})

    def committed(self) -> int:
        """Return how many rollouts the saved state accounts for."""
        if self.state.exists() or self._chunk(0).exists():
            return int(read_tree(self.state, "rollouts"))
        return 0

    def write_rollouts(
        self, rows: NDArray[np.void], metadata: Mapping[int, Any], fields: Iterable[str], since: int
    ) -> None:
        """Store the rows from `since` on, in place of any that were stored from there."""
        if not self.state.exists():  # So that rollouts without a state can only mean damage.
            write_tree(self.state, {"rollouts": 0})
        first = since // _CHUNK
        for stale in reversed(range(-(-len(rows) // _CHUNK), self._count_chunks(first))):
            self._chunk(stale).unlink()
        for start in range(first * _CHUNK, len(rows), _CHUNK):
            chunk = rows[start : start + _CHUNK]
            span = range(start, start + len(chunk)) if metadata else ()
            notes = {str(row): metadata[row] for row in span if row in metadata}
            columns = {field: chunk[field] for field in fields}
            write_tree(self._chunk(start // _CHUNK), {**columns, "metadata": json.dumps(notes)})

    def read_rollouts(self, at_least: int) -> Iterator[tuple[dict[str, Any], dict[int, Any]]]:
        """Yield each chunk's columns, and its metadata by row."""
        count = max(self._count_chunks(0), -(-at_least // _CHUNK))
        for number in range(count):
            columns = read_tree(self._chunk(number))
            with reading(self._chunk(number)):
                notes = json.loads(columns.pop("metadata"))
                metadata = {int(row): dict(note) for row, note in notes.items()}
                due = _CHUNK if number < count - 1 else at_least - number * _CHUNK
                if len(columns["id"]) < due:
                    raise ValueError(f"it should hold {due} rollouts")
            yield columns, metadata

    def has_successes(self) -> bool:
        """Whether any rollout that it holds succeeded, counting those of its pilot."""
        with reading(self.path / "rollouts"):
            chunks = self.read_rollouts(self.committed())
            if any(not columns["failed"].all() for columns, _ in chunks):
                return True
        return self.pilot.exists() and Folder(self.pilot).has_successes()

    def empty(self) -> None:
        """Remove all but the manifest, in such an order that a kill leaves a folder that opens."""
        if self.pilot.exists():
            Folder(self.pilot).empty()
            shutil.rmtree(self.pilot)
        for file in (self.summary, *self.snapshots(), self.tests):
            file.unlink(missing_ok=True)
        if self.state.exists():
            write_tree(self.state, {"rollouts": 0})
        for number in reversed(range(self._count_chunks(0))):
            self._chunk(number).unlink()

    def snapshot(self, rollouts: int) -> Path:
        """Return the file for the snapshot after this many rollouts."""
        return self.path / "snapshots" / f"{rollouts:09d}.npz"

    def snapshots(self) -> list[Path]:
        """Return the files of all snapshots, oldest first."""
        return sorted(self.path.glob("snapshots/[0-9]*.npz"))

    def _chunk(self, number: int) -> Path:
        return self.path / "rollouts" / f"{number:06d}.npz"

    def _count_chunks(self, known: int) -> int:
        while self._chunk(known).exists():
            known += 1
        return known


@contextlib.contextmanager
def claimed(path: Path, marker: str) -> Iterator[None]:
    """Keep other processes out of a folder, which must hold the marker or none of our files."""
    lock = filelock.FileLock(path / ".lock", timeout=0)
    taken = [name for name in _OUR_NAMES if (path / name).exists()]
    if taken and marker not in taken:
        raise InputError(
            f"{path} holds {taken[0]} but no {marker}, and may be someone else's work. "
            "Nothing was changed. Choose another folder."
        )
    try:
        path.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except filelock.Timeout:
        raise InputError(
            f"Another process is writing to {path}. Wait for it, or choose another folder."
        ) from None
    except OSError as error:
        raise InputError(f"{path} cannot be used as a folder: {error.strerror}.") from error
    try:
        yield
    finally:
        lock.release()


def read_versioned(path: Path) -> dict[str, Any]:
    """Read a JSON file that carries a format version, unless a later release wrote it."""
    contents = read_json(path)
    with reading(path):
        if contents["format"] > FORMAT:
            raise InputError(
                f"{path} has format {contents['format']}, and this autotelic reads up to {FORMAT}. "
                "Nothing was changed. Upgrade autotelic to open it."
            )
    return contents


def versions(more: Iterable[str] = ()) -> dict[str, str]:
    """Return the versions of Python and of the installed packages that results depend on."""
    found = {"python": platform.python_version()}
    for name in dict.fromkeys([*_PACKAGES, *more]):
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            found[name] = importlib.metadata.version(name)
    return found
