"""Files that are replaced whole or not at all, and that hold JSON values and arrays."""

import contextlib
import errno
import json
import os
import secrets
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np

from autotelic.errors import AutotelicError, InputError

_ARRAY = "__array__"
_CANNOT_SYNC = (errno.EACCES, errno.EBADF, errno.EINVAL, errno.ENOSYS, errno.ENOTSUP)
_PAUSES = tuple(0.01 * 2**attempt for attempt in range(9))
"""Seconds to wait for a reader to close a file: five in all."""


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Open a file that takes the place of `path` only once all of it is on disk.

    The draft is a new file with a name of its own, so it follows no link and meets no other writer.
    """
    draft = path.with_name(f".{secrets.token_hex(8)}{path.suffix}.tmp")
    try:
        make_folder(path.parent)
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        move(draft, path)
    except OSError as error:
        raise AutotelicError(
            f"Could not write {path}: {error.strerror or error}. What was saved before is intact: "
            "once that is put right, the same command goes on from there."
        ) from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def drafts(folder: Path, suffix: str) -> list[Path]:
    """Return a folder's drafts of files with this suffix. A writer that is killed leaves one."""
    return list(folder.glob(f".{'[0-9a-f]' * 16}{suffix}.tmp"))


def move(source: Path, target: Path) -> None:
    """Put a file or a folder in another's place, so that it is still there after a power cut."""
    for pause in _PAUSES:
        try:
            source.replace(target)
            break
        except PermissionError:  # Windows refuses while any program has the target open.
            time.sleep(pause)
    else:
        source.replace(target)
    _sync(target.parent)


def make_folder(path: Path) -> None:
    """Make a folder and any above it, so that they are still there after a power cut."""
    if not path.is_dir() and path != path.parent:
        make_folder(path.parent)
        path.mkdir(exist_ok=True)
        _sync(path.parent)


def _sync(folder: Path) -> None:
    """Put a folder's list of names on disk, which Windows and some file systems cannot do."""
    try:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        if error.errno not in _CANNOT_SYNC:
            raise


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    """Blame this file for whatever goes wrong while it is read."""
    try:
        yield
    except (AutotelicError, MemoryError):
        raise
    except Exception as error:  # zipfile, zlib, json and numpy each have their own.
        if isinstance(error, FileNotFoundError):
            raise missing(path) from error
        if isinstance(error, PermissionError):
            raise InputError(f"Could not read {path}: {error.strerror}.") from error
        raise damaged(f"{path} is damaged ({type(error).__name__}: {error!s:.80})") from error


def missing(what: Path | str) -> InputError:
    """Return the error for something that a folder should hold, and does not."""
    return damaged(f"{what} is missing, so the folder is damaged")


def damaged(cause: str) -> InputError:
    """Return the error for a file that is not as it was written."""
    return InputError(
        f"{cause}. Nothing was changed. Restore it from a copy, or use another folder."
    )


def write_json(path: Path, value: Any) -> None:
    """Write a value for people and programs to read."""
    with replacing(path) as file:
        file.write(
            json.dumps(value, indent=2, allow_nan=False, ensure_ascii=False).encode() + b"\n"
        )


def read_json(path: Path) -> dict[str, Any]:
    """Read what `write_json` wrote."""
    with reading(path):
        return dict(json.loads(path.read_bytes()))


def write_tree(path: Path, tree: Mapping[str, Any]) -> None:
    """Write nested JSON values and arrays as an .npz. Top-level arrays keep their own names."""
    arrays: dict[str, Any] = {}
    outline = json.dumps(pack(tree, arrays)).encode()
    with replacing(path) as file:
        np.savez(file, allow_pickle=False, _json=np.frombuffer(outline, np.uint8), **arrays)


def read_tree(path: Path, only: str | None = None) -> Any:
    """Read what `write_tree` wrote, or only one of its top-level entries."""
    with reading(path), path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
        outline = json.loads(arrays["_json"].tobytes())
        return unpack(outline if only is None else outline[only], arrays)


def pack(value: Any, arrays: dict[str, Any], name: str = "") -> Any:
    """Return the value as JSON, with its arrays moved into `arrays`. Or raise TypeError."""
    if isinstance(value, Mapping):
        if not all(isinstance(key, str) for key in value):
            raise TypeError(f"the keys of a dict must be texts, unlike {list(value)!r:.60}")
        if _ARRAY in value:
            raise TypeError(f'the key "{_ARRAY}" is reserved')
        return {key: pack(value[key], arrays, f"{name}.{key}" if name else key) for key in value}
    if isinstance(value, list | tuple):
        return [pack(item, arrays, name) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if not hasattr(value, "__array__") or np.asarray(value).dtype.hasobject:
        raise TypeError(f"a {type(value).__name__} is neither a JSON value nor an array of numbers")
    if name in arrays or not name.replace(".", "_").isidentifier():
        name = f"_{len(arrays)}"
    arrays[name] = np.asarray(value)
    return {_ARRAY: name}


def unpack(value: Any, arrays: Mapping[str, Any]) -> Any:
    """Undo `pack`."""
    if isinstance(value, list):
        return [unpack(item, arrays) for item in value]
    if not isinstance(value, dict):
        return value
    if _ARRAY in value:
        return arrays[value[_ARRAY]]
    return {key: unpack(item, arrays) for key, item in value.items()}
