"""Files that are replaced whole or not at all, and that hold JSON values and arrays."""

import contextlib
import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np

from autotelic.errors import AutotelicError, InputError

_ARRAY = "__array__"


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Open a file that takes the place of `path` only once all of it is on disk."""
    draft = path.with_name(f".{path.name}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise AutotelicError(
            f"Could not write {path}: {error.strerror or error}. What was saved before is intact: "
            "once that is put right, the same command goes on from there."
        ) from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    """Blame this file for whatever goes wrong while it is read."""
    try:
        yield
    except (AutotelicError, MemoryError):
        raise
    except Exception as error:  # zipfile, zlib, json and numpy each have their own.
        cause = f"is damaged ({error!r:.80})"
        if isinstance(error, FileNotFoundError):
            cause = "is missing"
        elif isinstance(error, PermissionError):
            raise InputError(f"Could not read {path}: {error.strerror}.") from error
        raise InputError(
            f"{path} {cause}. Nothing was changed. Restore it from a copy, or use another folder."
        ) from error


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
