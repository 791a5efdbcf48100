"""Reads the numbers that users pass in: arrays, lists, and labelled data with missing values."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from autotelic.arrays import Floats
from autotelic.errors import InputError, suggestion

_PLAIN = {float, int, np.float64}


def as_rows(
    values: Any,
    what: str,
    width: int,
    count: int | None = None,
    *,
    names: Sequence[str] | None = None,
    finite: bool = True,
) -> Floats:
    """Return a float64 copy of shape (count, width). One row, or one column, may come flat.

    Labelled data is read by `names`. Whatever is missing, a value or a whole row, becomes NaN.
    """
    try:
        rows = _numbers(values, what, width, names)
    except InputError:
        raise
    except (TypeError, ValueError, OverflowError, RecursionError) as error:
        raise InputError(f"{what} must be rows of {width} numbers: {error}") from None
    given = rows.shape
    if rows.ndim < 2:
        if len(rows.flat) == (count or 1) and np.isnan(rows).all():  # One NaN for each row.
            rows = np.full((rows.size, width), np.nan)
        elif width == 1 or rows.size in (0, width):
            rows = rows.reshape(-1, width)
    if rows.ndim != 2 or rows.shape[1] != width or count not in (None, len(rows)):
        wanted = "n" if count is None else count
        raise InputError(f"{what} must have shape ({wanted}, {width}), not {given}.")
    if finite and not np.isfinite(rows).all():
        row = np.isfinite(rows).all(axis=1).argmin()
        raise InputError(f"{what} must be finite, but row {row} is {rows[row].tolist()}.")
    return rows


def _numbers(values: Any, what: str, width: int, names: Sequence[str] | None) -> Floats:
    if type(values) is np.ndarray and values.dtype.kind in "fiub":
        return values.astype(np.float64)
    if labels := _labels(values):
        columns = [values[label] for label in _matched(labels, what, width, names)]
        return np.stack([_numbers(column, what, 1, None) for column in columns], axis=-1)
    if isinstance(values, np.ma.MaskedArray):
        return np.ma.filled(values.astype(np.float64), np.nan)
    if values is None or type(values).__name__ == "NAType":  # pandas.NA, without importing pandas.
        return np.array(np.nan)
    if hasattr(values, "__array__") and (values := np.asarray(values)).dtype == object:
        return _numbers(values.tolist(), what, width, names)
    if not isinstance(values, list | tuple) or set(map(type, values)) <= _PLAIN:
        return np.array(values, dtype=np.float64)
    items = [_numbers(item, what, width, names) for item in values]
    shape = max(item.shape for item in items)
    return np.array([np.full(shape, x) if not x.ndim and np.isnan(x) else x for x in items])


def _labels(values: Any) -> list[Any]:
    """Return the labels of a dict, a data frame, a series or a record."""
    if isinstance(values, Mapping):
        return list(values)
    if hasattr(values, "columns"):
        return list(values.columns)
    if hasattr(values, "keys"):  # A series is a row if its index has names, and else a column.
        return [label for label in list(values.keys()) if isinstance(label, str)]
    return list(getattr(getattr(values, "dtype", None), "names", None) or ())


def _matched(labels: list[Any], what: str, width: int, names: Sequence[str] | None) -> list[Any]:
    """Return the label of each dimension: "goal_x" as `export` writes it, "x", or its number."""
    given = {str(label): label for label in labels}
    numbers = [str(i) for i in range(width)]
    exported = [f"{what.removesuffix('s')}_{name}" for name in names or numbers]
    if given.keys() >= set(exported):
        return [given[name] for name in exported]
    for wanted in (names or numbers, numbers):
        if sorted(map(str, labels)) == sorted(wanted):
            return [given[name] for name in wanted]
    if names is None:
        raise InputError(
            f"The {what} have labels, {labels!r:.80}, but their Box has no names to match them "
            "with. Give it names, or pass a plain array."
        )
    unknown = [label for label in given if label not in names]
    fault = f'"{unknown[0]}".{suggestion(unknown[0], names)}' if unknown else f"{labels!r:.80}."
    raise InputError(f"The {what} are labelled {fault} They need just: {', '.join(names):.300}.")
