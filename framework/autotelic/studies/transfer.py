"""Moves a run to a machine that shares no disk with this one, and moves its folder back."""

import os
import shutil
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from autotelic.config.run_config import RunConfig
from autotelic.errors import AutotelicError
from autotelic.host.fingerprints import local_files
from autotelic.storage.files import move, read_json, replacing, write_json
from autotelic.studies.jobs import Job, rename

Files = dict[str, bytes]
"""Contents by relative path, written with forward slashes."""


class Sources(NamedTuple):
    """The files that a config names, by their whole paths less the root."""

    files: Files
    base: str
    absolute: dict[str, str]
    """The config's names that are not relative to it, each with its place among the files."""


def gather_sources(config: RunConfig) -> Sources:
    """Read the config's goal file, its Python files, and the modules beside them that they use."""
    named = {part.name: part.file for part in config.parts if part.file}
    # Only what a file brings in: an editable plugin is installed on the workers too.
    paths = {*named.values(), *local_files(part for part in config.parts if part.file)}
    if goals := config.evaluation.goals:
        paths.add(named.setdefault(goals, config.base / goals))
    absolute = {
        name: _rootless(path) + ("" if name == goals else name[name.rindex(":") :])
        for name, path in named.items()
        if Path(name).expanduser().is_absolute()
    }
    files = {_rootless(path): path.read_bytes() for path in paths}
    return Sources(files, _rootless(config.base), absolute)


def unpack(job: Job, sources: Sources, begun: Files, root: Path, out: Path) -> Job:
    """Lay out a job's sources under `root` and its run in `out`, and return it as it is there."""
    (root / sources.base).mkdir(parents=True, exist_ok=True)
    _write(sources.files, root)
    _write(begun, out)
    renamed = {name: str(root / place) for name, place in sources.absolute.items()}
    _rename_in_manifests(out, renamed)
    return job._replace(base=root / sources.base, out=out, renamed=tuple(renamed.items()))


def pack(job: Job) -> Files:
    """Return a run's folder, with files named as they are where the job came from."""
    _rename_in_manifests(job.out, {here: there for there, here in job.renamed})
    return {
        path.relative_to(job.out).as_posix(): path.read_bytes()
        for path in job.out.rglob("[!.]*")
        if path.is_file()
    }


def deliver(files: Files, out: Path) -> None:
    """Put a run that has come back in place of what was sent, whole or not at all."""
    incoming, sent = (out.with_name(f".{out.name}.{role}") for role in ("incoming", "sent"))
    for leftover in (incoming, sent):
        _remove(leftover)
    _write(files, incoming)
    if out.exists():
        move(out, sent)
    move(incoming, out)
    _remove(sent)


def _remove(path: Path) -> None:
    if path.is_symlink() or path.is_file():
        path.unlink()
    shutil.rmtree(path, ignore_errors=True)


def _rootless(path: Path) -> str:
    # Unlike resolve(), this keeps links, and so keeps the config's relative paths true.
    return PurePosixPath(*Path(os.path.abspath(path)).parts[1:]).as_posix()  # noqa: PTH100


def _write(files: Files, folder: Path) -> None:
    for name, contents in files.items():
        if Path(name).anchor or ".." in Path(name).parts:
            raise AutotelicError(
                f'The cluster sent a file called "{name}", which would lie outside {folder}. '
                "Check that its workers have the same autotelic as this machine."
            )
        with replacing(folder / name) as file:
            file.write(contents)


def _rename_in_manifests(out: Path, names: dict[str, str]) -> None:
    for path in list(out.rglob("run.json")) if names else ():
        write_json(path, rename(read_json(path), names))
