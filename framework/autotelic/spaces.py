"""Boxes of actions, outcomes and contexts, with the geometry that respects their periods."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from autotelic.arrays import Floats, read_only
from autotelic.errors import InputError, suggestion
from autotelic.rows import as_rows

MAX_DIMENSIONS = 100_000
MAX_GROUPS = 1_000

Naming = str | Sequence[str | int]
"""A group or a dimension, or a list of them. Dimensions may also go by number, from 0."""


class Box:
    """A space with a lower and an upper bound in each dimension.

    Args:
        low: The lower bounds.
        high: The upper bounds. Equal bounds lock a dimension.
        names: A name for each dimension, used in files and figures.
        period: For each dimension, 2π for a phase and None for the rest.
        groups: For outcomes, several goal spaces, each a list of dimensions. They may overlap.
            Without groups, all dimensions are one goal space.
    """

    def __init__(
        self,
        low: ArrayLike,
        high: ArrayLike,
        names: Sequence[str] | None = None,
        period: Sequence[float | None] | None = None,
        groups: Mapping[str, Naming] | None = None,
    ) -> None:
        self.low, self.high = _bounds(low, high)
        self.dim = len(self.low)
        self.names = None if names is None else _names(names, self.dim)
        self.period = (None,) * self.dim if period is None else _periods(period, self.dim)
        self.width: Floats = read_only(self.high - self.low)
        self.widest = float(self.width.max())
        self.cycle: Floats = read_only(np.array([length or 0.0 for length in self.period]))
        """The periods as an array, with 0 for a dimension that has none."""
        self._periodic = any(self.period)
        self._turns = np.divide(1, self.cycle, out=np.zeros(self.dim), where=self.cycle > 0)
        self._scale = np.where(self.width > 0, self.width, 1.0)
        self.groups: dict[str, tuple[int, ...]] = {}
        """The numbers of each group's dimensions."""
        if groups is not None:
            self.groups = self._numbered(groups)

    @cached_property
    def unit(self) -> "Box":
        """This box rescaled to [0, 1], as components see it. A locked dimension is [0, 0]."""
        period = [length or None for length in (self.cycle / self._scale).tolist()]
        return Box(np.zeros(self.dim), self.width > 0, self.names, period)

    def to_unit(self, points: Floats) -> Floats:
        """Rescale points to the unit box, without clipping them."""
        return (points - self.low) / self._scale

    def from_unit(self, points: Floats) -> Floats:
        """Rescale points of the unit box to this one. Rounding never takes them outside it."""
        return np.minimum(self.low + points * self.width, self.high)

    def snap(self, points: Floats) -> Floats:
        """Return the valid points of this box that are nearest to any points of the unit box."""
        return self.from_unit(self.unit.clip(points))

    def read(
        self, values: Any, role: str, count: int | None = None, *, finite: bool = True
    ) -> Floats:
        """Return a user's points as (n, dim). Data frames, series and dicts are read by name."""
        return as_rows(values, f"{role}s", self.dim, count, names=self.names, finite=finite)

    def dimensions(self, on: Naming) -> tuple[int, ...]:
        """Return the numbers of the dimensions that a group, a name or a list of them means."""
        known = {name: (i,) for i, name in enumerate(self.labels(""))} | self.groups
        found: list[int] = []
        for name in map(str, on if np.iterable(on) and not isinstance(on, str) else [on]):
            if name in known:
                found += known[name]
            elif name.isdecimal() and int(name) < self.dim:
                found.append(int(name))
            else:
                listed = ", ".join([*self.groups, *self.labels("")])
                raise InputError(
                    f'There is no group or dimension "{name}".{suggestion(name, known)} '
                    f"There are: {listed:.300}."
                )
        if not found or len(set(found)) < len(found):
            raise InputError(f"Name at least one dimension, and each only once, unlike {on!r:.80}.")
        return tuple(found)

    def select(self, dimensions: Sequence[int]) -> "Box":
        """Return the box of some dimensions, without groups."""
        chosen, labels = list(dimensions), self.labels("")
        names = [labels[i] for i in chosen] if self.names else None
        return Box(self.low[chosen], self.high[chosen], names, [self.period[i] for i in chosen])

    def sample(self, rng: np.random.Generator, n: int) -> Floats:
        """Draw n points uniformly: (n, dim)."""
        return self.from_unit(rng.random((n, self.dim)))

    def difference(self, a: Floats, b: Floats) -> Floats:
        """Return a − b, the short way round in periodic dimensions."""
        step = a - b
        if self._periodic:
            step -= self.cycle * np.rint(step * self._turns)
        return step

    def distance(self, a: Floats, b: Floats) -> Floats:
        """Return the Euclidean distance along the last axis."""
        step = self.difference(a, b)
        return np.sqrt(np.vecdot(step, step))

    def mean(self, points: Floats) -> Floats:
        """Average (..., n, dim) over n; a periodic dimension gets the circular mean."""
        mean = points.mean(axis=-2)
        if self._periodic:
            angle = np.angle(np.exp(2j * np.pi * self._turns * points).sum(axis=-2))
            circular = mean + self.difference(angle * self.cycle / (2 * np.pi), mean)
            mean = np.where(self.cycle > 0, circular, mean)
        return mean

    def clip(self, points: Floats) -> Floats:
        """Return the nearest points inside the box, wrapping round in periodic dimensions."""
        if self._periodic:
            middle = self.low + self.width / 2
            outside = (self.cycle > 0) & ((points < self.low) | (points > self.high))
            points = np.where(outside, middle + self.difference(points, middle), points)
        return np.minimum(np.maximum(points, self.low), self.high)

    def embed(self, points: Floats) -> Floats:
        """Return (n, dim + periodic) coordinates in which each periodic dimension is a circle.

        Straight-line distances between them are close to `distance`, for points that are near.
        """
        if not self._periodic:
            return points
        periodic = self.cycle > 0
        radii = self.cycle[periodic] / (2 * np.pi)
        angles = points[..., periodic] / radii
        circles = [radii * np.cos(angles), radii * np.sin(angles)]
        return np.concatenate([points[..., ~periodic], *circles], axis=-1)

    def labels(self, prefix: str) -> list[str]:
        """Return the dimensions' names, or prefix0, prefix1, … where they have none."""
        return list(self.names or (f"{prefix}{i}" for i in range(self.dim)))

    def to_dict(self) -> dict[str, Any]:
        """Return the constructor's arguments as JSON values."""
        return {
            "low": self.low.tolist(),
            "high": self.high.tolist(),
            "names": self.names and list(self.names),
            "period": list(self.period) if self._periodic else None,
            "groups": {name: list(each) for name, each in self.groups.items()} or None,
        }

    def _numbered(self, groups: Mapping[str, Naming]) -> dict[str, tuple[int, ...]]:
        named = isinstance(groups, Mapping) and all(isinstance(n, str) and n for n in groups)
        if not named or not 1 <= len(groups) <= MAX_GROUPS:
            raise InputError(
                f"A Box's groups must be a dict of 1 to {MAX_GROUPS:,} names, each with its "
                f'dimensions, such as {{"hand": ["x", "y"]}}, not {groups!r:.80}.'
            )
        numbered = {}
        for name, on in groups.items():
            try:
                numbered[name] = self.dimensions(on)
            except InputError as error:
                raise InputError(f'In the group "{name}": {error}') from None
            if name in self.labels("") and numbered[name] != self.dimensions(name):
                raise InputError(f'"{name}" names both a group and a dimension. Rename one.')
        return numbered

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Box) and self.to_dict() == other.to_dict()

    def __hash__(self) -> int:
        return hash((self.dim, self.names, self.period))

    def __repr__(self) -> str:
        given = (f"{key}={value}" for key, value in self.to_dict().items() if value is not None)
        return f"Box({', '.join(given)})"


def _bounds(low: ArrayLike, high: ArrayLike) -> tuple[Floats, Floats]:
    try:
        lows, highs = (np.array(bound, dtype=np.float64, ndmin=1) for bound in (low, high))
    except (TypeError, ValueError) as error:
        raise InputError(f"A Box's bounds must be lists of numbers: {error}") from None
    if lows.ndim != 1 or lows.shape != highs.shape:
        raise InputError(
            "A Box's low and high must be flat lists of the same length, "
            f"not of shapes {lows.shape} and {highs.shape}."
        )
    if not 1 <= len(lows) <= MAX_DIMENSIONS:
        raise InputError(f"A Box has 1 to {MAX_DIMENSIONS:,} dimensions, not {len(lows):,}.")
    if not (np.abs([lows, highs]) < 1e100).all():  # Squared distances must be finite too.
        raise InputError("A Box's bounds must be finite. Where unsure, give generous ones.")
    if (lows > highs).any():
        i = (lows > highs).argmax()
        raise InputError(f"Dimension {i} of a Box has low {lows[i]} above high {highs[i]}.")
    return read_only(lows), read_only(highs)


def _names(names: Sequence[str], dim: int) -> tuple[str, ...]:
    listed = np.iterable(names) and not isinstance(names, str)
    texts = listed and all(isinstance(name, str) for name in names)
    if not texts or not len(names) == len(set(names)) == dim:
        raise InputError(f"This Box needs a list of {dim} different names, not {names!r}.")
    return tuple(map(str, names))


def _periods(period: Sequence[float | None], dim: int) -> tuple[float | None, ...]:
    try:
        if len(period) == dim and all(length is None or 0 < length < np.inf for length in period):
            return tuple(None if length is None else float(length) for length in period)
    except TypeError:
        pass
    raise InputError(
        f"This Box's period must list {dim} entries, each a positive number or None, "
        f"not {period!r}."
    )
