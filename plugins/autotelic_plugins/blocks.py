"""Works through many rows a few at a time, so that memory stays small."""

from collections.abc import Callable
from typing import Any

import numpy as np

from autotelic import Floats


def in_blocks(function: Callable[..., Any], size: int, *arrays: Floats) -> Any:
    """Return function(*arrays), an array or a tuple of them, for at most `size` rows at once."""
    if len(arrays[0]) <= size:
        return function(*arrays)
    starts = range(0, len(arrays[0]), size)
    results = [function(*(a[start : start + size] for a in arrays)) for start in starts]
    if isinstance(results[0], tuple):
        return tuple(map(np.concatenate, zip(*results, strict=True)))
    return np.concatenate(results)
