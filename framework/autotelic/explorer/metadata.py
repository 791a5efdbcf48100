"""The user's own notes on each rollout."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from autotelic.errors import InputError
from autotelic.host.options import plain


def notes_for(metadata: Any, count: int) -> list[dict[str, Any]]:
    """Return a dict for each rollout, from a list of dicts or from a dict of columns."""
    metadata = plain(metadata)
    if isinstance(metadata, Mapping):
        # A value that is not a list with an entry for each rollout is shared by all of them.
        columns = {
            key: value if isinstance(value, list) and len(value) == count else [value] * count
            for key, value in metadata.items()
        }
        metadata = [{key: column[i] for key, column in columns.items()} for i in range(count)]
    if not isinstance(metadata, Sequence) or isinstance(metadata, str) or len(metadata) != count:
        raise InputError(f"metadata must be a list of {count} dicts, or a dict of columns.")
    notes = [note if isinstance(note, Mapping | None) else {"metadata": note} for note in metadata]
    try:
        return [note or {} for note in json.loads(json.dumps(notes))]
    except (TypeError, ValueError) as error:
        raise InputError(
            f"metadata must hold only numbers, texts, lists and dicts: {error}"
        ) from None
