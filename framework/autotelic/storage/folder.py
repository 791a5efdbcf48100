"""The folder of a run or of a saved Explorer.

    run.json       format version, resolved config, spaces, package versions
    rollouts/      every rollout, in chunks of equal size; only the last is ever replaced
    state.npz      pending and withdrawn trials, what was learned, and from how many rollouts
    moves.jsonl    a real robot's moves, each written before it is made
    tests.npz      a run's test goals
    snapshots/     a run's evaluations and regions over time
    summary.json   a run's result
    pilot/         the run that found the centres of a window of actions, if there was one

A run writes its manifest, its test goals, and then in turn rollouts, the state, a snapshot and the
summary. So a kill at any moment leaves a folder that opens, and a file that is missing while a
later one is there can only mean damage.
"""

import contextlib
import importlib.metadata
import itertools
import json
import platform
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import filelock
import numpy as np

from autotelic.arrays import Columns, Ints
from autotelic.errors import InputError
from autotelic.spaces import Box
from autotelic.storage.files import (
    damaged,
    drafts,
    make_folder,
    missing,
    read_json,
    read_tree,
    reading,
    write_json,
    write_tree,
)
from autotelic.storage.links import refuse_link, refuse_linked_folders
from autotelic.storage.locks import LEASE, LOCK, take_lock
from autotelic.storage.migrations import FORMAT, migrated

_CHUNK = 2048
_OUR_NAMES = (
    *("run.json", "rollouts", "state.npz", "tests.npz", "snapshots", "summary.json", "pilot"),
    *("moves.jsonl", "study.json", "results.csv", "report.html", "figures"),
)
_PACKAGES = ("autotelic", "numpy", "scipy", "jax", "optax", "equinox", "scikit-learn")


class _Stage(NamedTuple):
    """How far each of a run's files has got."""

    summary: dict[str, Any]
    """The snapshots that summary.json vouches for and its number of test goals, if it is there."""
    snapshots: list[int]
    committed: int


class Folder:
    """Reads and writes the files of one run."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.manifest, self.state = self.path / "run.json", self.path / "state.npz"
        self.tests, self.summary = self.path / "tests.npz", self.path / "summary.json"
        self.pilot = self.path / "pilot"

    def read_manifest(self) -> dict[str, Any]:
        """Return run.json, with its spaces as boxes. A folder with files missing is refused."""
        if not self.has_begun():
            study = (self.path / "study.json").exists()
            runs = "environments/NAME/runs/" if (self.path / "environments").is_dir() else "runs/"
            hint = f"It holds a study: name one of the folders under {runs}." if study else ""
            raise InputError(f"{self.path} is not a run: it has no run.json. {hint}".strip())
        manifest = read_versioned(self.manifest)
        with reading(self.manifest):
            for table in ("config", "providers", "versions"):
                manifest[table] = dict(manifest[table])
            manifest = migrated("manifest", manifest)
            if manifest["explores"] not in ("goals", "actions"):
                raise ValueError("it explores neither goals nor actions")
            manifest["spaces"] = {
                role: manifest["spaces"][role] and Box(**manifest["spaces"][role])
                for role in ("action_space", "goal_space", "context_space")
            }
            manifest["origin"] = np.array(manifest["origin"], dtype=np.float64)
            self._refuse_gaps(manifest)
        refuse_linked_folders(self.path / "figures")  # A report writes there without a claim.
        return manifest

    def has_begun(self) -> bool:
        """Whether it holds a run. One that has lost its manifest is refused."""
        has_results = self._has_results()  # First, since a writer may be at work.
        if self.manifest.exists():
            return True
        if has_results and self._has_results():
            raise missing(self.manifest)
        return False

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

    def read_state(self) -> dict[str, Any]:
        """Return state.npz."""
        state = read_tree(self.state)
        with reading(self.state):
            return migrated("state", state)

    def write_state(self, state: Mapping[str, Any]) -> None:
        """Write what `read_state` returns."""
        self._upgrade()
        write_tree(self.state, {"format": FORMAT, **state})

    def withdrawn(self) -> Ints:
        """Return the places, in the order told and from 1, of the rollouts that were withdrawn."""
        return self.read_state()["withdrawn"] if self.committed() else np.empty(0, np.int64)

    def write_rollouts(
        self, chunk: Callable[[int, int], Columns], count: int, notes: Mapping[int, Any], since: int
    ) -> None:
        """Store rollouts from `since` on, in place of any there. `chunk(start, end)` gives them."""
        self._upgrade()
        if not self.state.exists():  # So that rollouts without a state can only mean damage.
            write_tree(self.state, {"rollouts": 0})
        first = since // _CHUNK
        for stale in reversed(range(-(-count // _CHUNK), self._count_chunks(first))):
            self._chunk(stale).unlink()
        for start in range(first * _CHUNK, count, _CHUNK):
            end = min(start + _CHUNK, count)
            own = {str(row): notes[row] for row in range(start, end) if row in notes}
            tree = {"format": FORMAT, **chunk(start, end), "metadata": json.dumps(own)}
            write_tree(self._chunk(start // _CHUNK), tree)

    def read_rollouts(self, at_least: int) -> Iterator[tuple[dict[str, Any], dict[int, Any]]]:
        """Yield each chunk's columns, and its metadata by row."""
        count = max(self._count_chunks(0), -(-at_least // _CHUNK))
        for number in range(count):
            columns = read_tree(self._chunk(number))
            with reading(self._chunk(number)):
                notes = json.loads(migrated("chunk", columns).pop("metadata"))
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
        return sorted(self.path.glob(f"snapshots/{'[0-9]' * 9}.npz"))

    def remove_drafts(self) -> None:
        """Remove what killed writers left. Only the holder of the claim may, and not a report's."""
        for folder in (self.path, self.path / "rollouts", self.path / "snapshots"):
            for draft in (*drafts(folder, ".npz"), *drafts(folder, ".json")):
                with contextlib.suppress(OSError):
                    draft.unlink()
        if self.pilot.exists():
            Folder(self.pilot).remove_drafts()

    def _upgrade(self) -> None:
        """Rewrite an old manifest before any other file, so that an old release keeps away."""
        if self.manifest.exists() and read_json(self.manifest)["format"] < FORMAT:
            self.write_manifest(self.read_manifest())

    def _has_results(self) -> bool:
        files = (self.state, self.tests, self.summary, self._chunk(0), self.pilot / "run.json")
        return any(file.exists() for file in files) or bool(self.snapshots())

    def _refuse_gaps(self, manifest: Mapping[str, Any]) -> None:
        """Refuse a folder that no kill could have left."""
        stage = self._stage()
        while error := self._gap(stage, manifest["config"]):
            # A writer may get on between two reads, so a second look must show the same.
            before, stage = stage, self._stage()
            if stage == before:
                raise error
        pilot, spent = Folder(self.pilot), manifest.get("pilot_rollouts", 0)
        if spent or pilot.committed():
            for file in (pilot.manifest, *([pilot.summary] if spent else [])):
                if not file.exists():
                    raise missing(file)
            pilot.read_manifest()

    def _stage(self) -> _Stage:
        summary = read_json(self.summary) if self.summary.exists() else {}
        with reading(self.summary):
            summary = summary and {
                "snapshots": [*map(int, summary.get("snapshots", [summary["rollouts"]]))],
                "test_goals": summary.get("test_goals"),
            }
        return _Stage(summary, [int(file.stem) for file in self.snapshots()], self.committed())

    def _gap(self, stage: _Stage, config: Mapping[str, Any]) -> InputError | None:
        summary, snapshots, committed = stage
        if (summary or snapshots) and not self.state.exists():
            return missing(self.state)
        if max([0, *summary.get("snapshots", ()), *snapshots]) > committed:
            return damaged(f"{self.state} is older than the run's tests, so the folder is damaged")
        for number in range(-(-committed // _CHUNK)):
            if not self._chunk(number).exists():
                return missing(self._chunk(number))
        lost = self._lost_test(stage, config) if "environment" in config and committed else None
        # Without a success the run starts afresh, and may have been killed while it was emptied.
        return missing(lost) if lost and self.has_successes() else None

    def _lost_test(self, stage: _Stage, config: Mapping[str, Any]) -> Path | str | None:
        """Name the test goals, the snapshot or the summary that a run should have by now."""
        summary, snapshots, committed = stage
        if summary.get("test_goals", config["evaluation"].get("count")) and not self.tests.exists():
            return self.tests
        if lost := {*summary.get("snapshots", ())} - {*snapshots}:
            return self.snapshot(min(lost))
        every = config["evaluation"]["every"]
        for earlier, later in itertools.pairwise([0, *snapshots, committed]):
            due = (earlier // every + 1) * every
            if later >= due + config["batch"]:  # It is taken at the end of the batch under way.
                return f"The snapshot at about {due:,} rollouts in {self.path / 'snapshots'}"
        if not summary and snapshots not in ([], [committed]):
            return self.summary
        return None

    def _chunk(self, number: int) -> Path:
        return self.path / "rollouts" / f"{number:06d}.npz"

    def _count_chunks(self, known: int) -> int:
        while self._chunk(known).exists():
            known += 1
        return known


@contextlib.contextmanager
def claimed(path: Path, marker: str) -> Iterator[None]:
    """Take a folder for writing, and keep other processes out of it.

    It must hold the marker or none of our files, and no link that would lead a write elsewhere.
    """
    taken = [name for name in _OUR_NAMES if (path / name).exists()]
    if taken and marker not in taken:
        raise InputError(
            f"{path} holds {taken[0]} but no {marker}, and may be someone else's work. "
            f"Nothing was changed. Choose another folder, or restore {marker} if it is missing."
        )
    try:
        for name in (LOCK, LEASE):
            refuse_link(path / name)
        for name in (*_OUR_NAMES, *(["runs"] if marker == "study.json" else [])):
            refuse_linked_folders(path / name)
        make_folder(path)
        lock = take_lock(path)
    except filelock.Timeout:
        raise InputError(
            f"Another process is writing to {path}. Wait for it, or choose another folder."
        ) from None
    except OSError as error:
        raise InputError(f"{path} cannot be used as a folder: {error.strerror}.") from error
    try:
        yield
        Folder(path).remove_drafts()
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
