"""The user's own notes on each rollout."""

import datetime
import json
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from autotelic.errors import InputError


def notes_for(metadata: Any, count: int) -> list[dict[str, Any]]:
    """Return a dict for each rollout, from a list of dicts or from a dict of columns."""
    try:
        metadata = json.loads(json.dumps(metadata, default=_as_json))
    except (TypeError, ValueError) as error:
        raise InputError(
            f"metadata must hold only numbers, texts, dates, paths, lists and dicts: {error}"
        ) from None
    if isinstance(metadata, dict):
        columns = {key: _column(key, value, count) for key, value in metadata.items()}
        return [{key: column[i] for key, column in columns.items()} for i in range(count)]
    if not isinstance(metadata, list) or len(metadata) != count:
        raise InputError(f"metadata must be a list of {count} dicts, or a dict of columns.")
    return [
        note or {} if isinstance(note, dict | None) else {"metadata": note} for note in metadata
    ]


def _column(key: str, value: Any, count: int) -> list[Any]:
    """Return an entry for each rollout. What is not a list is shared by all of them."""
    if isinstance(value, list) and len(value) == count:
        return value
    if isinstance(value, list) and count > 1:
        raise InputError(
            f'The metadata "{key}" has {len(value)} entries for {count} rollouts. '
            "Give one for each, or pass a list with a dict for each."
        )
    return [value] * count


def _as_json(value: Any) -> Any:
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, PurePath):
        return str(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, range):
        return list(value)
    if hasattr(value, "tolist"):  # Arrays and their scalars, whatever the library.
        return value.tolist()
    if hasattr(value, "columns"):  # A data frame.
        return {column: value[column] for column in value.columns}
    raise TypeError(f"a {type(value).__name__} is none of these")
