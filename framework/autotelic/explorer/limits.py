"""The maturational limits on goals and actions (Baranes & Oudeyer, sections IV-D and IV-E)."""

import attrs
import numpy as np
from attrs.validators import gt, le

from autotelic.arrays import Bools, Floats
from autotelic.errors import InputError
from autotelic.spaces import Box

_WINDOW_GROWTH = 3.0
_REDRAWS = 4
_HISTOGRAM_BINS = 10


@attrs.frozen(kw_only=True)
class LimitOptions:
    """The `[limits]` table: what the maturational clock holds back."""

    goals: bool = True
    """Keep goals in a sphere about the origin, which grows to cover the goal space."""
    actions: bool = False
    """Keep actions in a window about `centres`, which is fully open at a third of the clock."""
    radius: float = attrs.field(default=0.1, validator=[gt(0), le(1)])
    """The sphere's first radius, in the unit box."""
    half_width: float = attrs.field(default=0.1, validator=[gt(0), le(1)])
    """The window's first half-width, in the unit box."""
    centres: tuple[float, ...] | None = None
    """The window's centre, as an action in your units. A run that has none makes a pilot run."""

    def __attrs_post_init__(self) -> None:
        if not (self.goals or self.actions):
            raise ValueError(
                'holds nothing back. Limit goals or actions, or set maturation = "none".'
            )
        if self.centres is not None and not self.actions:
            raise ValueError("would ignore centres. Set actions = true, or remove them.")

    @property
    def needs_pilot(self) -> bool:
        """Whether centres have yet to be found."""
        return self.actions and self.centres is None


class Limits:
    """What is allowed at the present time of the clock, in the unit box.

    Attributes:
        actions: The box of actions that may be tried.
        radius: How far from the origin a goal may be; infinite once that limit is lifted.
    """

    def __init__(
        self, options: LimitOptions | None, action_space: Box, space: Box, origin: Floats
    ) -> None:
        self._options, self._space, self._origin = options, space, origin
        self._all_actions = self.actions = action_space.unit
        self._centres = None
        self.radius = np.inf
        self.clock = 1.0
        if options and options.actions:
            self._centres = _checked_centres(options, action_space)
        if options:
            self.set_clock(0.0)

    def set_clock(self, clock: float) -> None:
        """Lift the limits to this time. Only the host calls this."""
        if clock == self.clock or self._options is None:
            return
        self.clock = clock
        if self._options.goals:
            low, high = self._space.low, self._space.high
            whole = np.linalg.norm(np.maximum(self._origin - low, high - self._origin))
            first = self._options.radius
            self.radius = first + clock * max(whole - first, 0) if clock < 1 else np.inf
        if self._centres is not None:
            half, whole_box = self._options.half_width + _WINDOW_GROWTH * clock, self._all_actions
            low, high = np.clip([self._centres - half, self._centres + half], 0, whole_box.high)
            self.actions = Box(low, high, period=whole_box.period) if half < 1 else whole_box

    def admits(self, low: Floats, high: Floats) -> Bools:
        """Say which of these boxes, each (n, k), hold a point that may be chosen."""
        if self.radius == np.inf:
            return np.ones(len(low), dtype=bool)
        return self._space.distance(self._nearest(low, high), self._origin) < self.radius

    def draw(
        self, rng: np.random.Generator, n: int, boxes: tuple[Floats, Floats] | None = None
    ) -> Floats:
        """Draw n points that may be chosen: anywhere, or one in each of n admitted (low, high)."""
        low, high = boxes or (self._space.low, self._space.high)
        if self.radius == np.inf:
            return low + rng.random((n, self._space.dim)) * (high - low)
        nearest = self._nearest(low, high)
        reach = np.where(self._space.cycle > 0, np.inf, self.radius)
        low, high = (
            np.clip(self._origin - reach, low, high),
            np.clip(self._origin + reach, low, high),
        )
        draws = low + rng.random((_REDRAWS, n, self._space.dim)) * (high - low)
        inside = self._space.distance(draws, self._origin) <= self.radius
        points = draws[inside.argmax(axis=0), np.arange(n)]
        # Where every draw missed, walk in towards the box's nearest point. The triangle
        # inequality says how far is enough, so nothing here can stall.
        missed = ~inside.any(axis=0, keepdims=True).T
        if missed.any():
            room = self.radius - self._space.distance(nearest, self._origin)
            length = np.linalg.norm(points - nearest, axis=1)
            share = np.clip(room / np.maximum(length, 1e-300), 0, 1) * rng.random(n) ** 0.5
            points = np.where(missed, nearest + share[:, None] * (points - nearest), points)
        return points

    def confine(self, points: Floats) -> Floats:
        """Return the points, moved inside the space and the sphere."""
        points = self._space.clip(points)
        if self.radius == np.inf:
            return points
        offsets = self._space.difference(points, self._origin)
        lengths = np.linalg.norm(offsets, axis=1, keepdims=True)
        return self._space.clip(self._origin + offsets * self.radius / lengths.clip(self.radius))

    def _nearest(self, low: Floats, high: Floats) -> Floats:
        middle = (low + high) / 2
        return np.clip(middle + self._space.difference(self._origin, middle), low, high)


def most_used(actions: Floats, space: Box) -> Floats:
    """Return the middle of the fullest of ten bins in each dimension: a pilot run's centres."""
    bins = np.minimum(space.to_unit(actions) * _HISTOGRAM_BINS, _HISTOGRAM_BINS - 1).astype(int)
    fullest = np.array([np.bincount(column).argmax() for column in bins.T])
    return space.from_unit((fullest + 0.5) / _HISTOGRAM_BINS)


def _checked_centres(options: LimitOptions, space: Box) -> Floats:
    if options.centres is None:
        raise InputError(
            'A limit on actions needs centres: pass limits={"centres": ACTION}, with an action '
            "that is worth starting near. autotelic.run finds them by itself, with a pilot run."
        )
    centres = np.array(options.centres)
    if len(centres) != space.dim or (centres < space.low).any() or (centres > space.high).any():
        raise InputError(f"[limits] centres must be {space.dim} numbers within the action space.")
    return space.to_unit(centres)
