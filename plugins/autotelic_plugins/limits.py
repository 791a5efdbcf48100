"""The maturational limits on goals, actions and senses (Baranes & Oudeyer, III-B, IV-D, IV-E)."""

from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np
from attrs.validators import ge, gt, le

from autotelic import Bools, Box, Floats, InputError, Limits

_WINDOW_GROWTH = 3.0
"""The window's half-width gains this much over the clock, so it is open at a third of it."""
_REDRAWS = 4
"""Draws that a point gets to land in the sphere by chance, before it is moved there."""
_HISTOGRAM_BINS = 10


@attrs.frozen(kw_only=True)
class Sphere:
    """A sphere of goals about the origin, and a window of actions, which both grow with the clock.

    Baranes & Oudeyer, sections IV-D and IV-E. With `tolerance`, the senses mature too (III-B).
    """

    goals: bool = True
    """Keep goals in a sphere about the origin, which grows to cover the goal space."""
    actions: bool = False
    """Keep actions in a window about `centres`, which is fully open at a third of the clock."""
    radius: float = attrs.field(default=0.1, validator=[gt(0), le(1)])
    """The sphere's first radius, in the unit box."""
    half_width: float = attrs.field(default=0.1, validator=[gt(0), le(1)])
    """The window's first half-width, in the unit box."""
    centres: tuple[float, ...] | None = None
    """The window's centre, as an action in your units. A run that has none needs a pilot run."""
    tolerance: float = attrs.field(default=0.0, validator=[ge(0), le(1)])
    """At first a goal counts as reached within this distance, in the unit box. It falls in
    proportion to the clock, until only the competence's own tolerance is left."""

    def __attrs_post_init__(self) -> None:
        if not (self.goals or self.actions or self.tolerance):
            raise ValueError(
                "holds nothing back. Limit goals or actions, give a tolerance, "
                'or set maturation = "none".'
            )
        if self.centres is not None and not self.actions:
            raise ValueError("would ignore centres. Set actions = true, or remove them.")

    def allow(self, clock: float, origin: Floats, space: Box, action_space: Box) -> Limits:
        window = self._window(clock, action_space) if self.actions else action_space.unit
        tolerance = self.tolerance * (1 - clock)
        if not self.goals:
            return Limits(space, window, tolerance=tolerance)
        whole = np.linalg.norm(np.maximum(origin - space.low, space.high - origin))
        radius = self.radius + clock * max(float(whole) - self.radius, 0)
        return _WithinSphere(space, window, radius, tolerance=tolerance, origin=origin)

    def pilot(self) -> Mapping[str, Any] | None:
        return {"goals": True, "actions": False} if self.actions and not self.centres else None

    def after_pilot(self, actions: Floats, action_space: Box) -> Mapping[str, Any]:
        """Centre the window on the fullest of ten bins in each dimension."""
        bins = (action_space.to_unit(actions) * _HISTOGRAM_BINS).clip(0, _HISTOGRAM_BINS - 1)
        fullest = np.array([np.bincount(column).argmax() for column in bins.astype(int).T])
        return {"centres": action_space.from_unit((fullest + 0.5) / _HISTOGRAM_BINS).tolist()}

    def _window(self, clock: float, space: Box) -> Box:
        if self.centres is None:
            raise InputError(
                'A limit on actions needs centres: pass limits={"centres": ACTION}, with an action '
                "that is worth starting near. autotelic.run can find them, with a pilot run."
            )
        centres = np.array(self.centres)
        if len(centres) != space.dim or (centres < space.low).any() or (centres > space.high).any():
            raise InputError(
                f"[limits] centres must be {space.dim} numbers within the action space."
            )
        half, centres = self.half_width + _WINDOW_GROWTH * clock, space.to_unit(centres)
        if half >= 1:
            return space.unit
        low, high = np.clip([centres - half, centres + half], 0, space.unit.high)
        return Box(low, high, period=space.unit.period)


@attrs.frozen
class _WithinSphere(Limits):
    origin: Floats = attrs.field(kw_only=True)

    def admits(self, low: Floats, high: Floats) -> Bools:
        return self.space.distance(self._nearest(low, high), self.origin) < self.radius

    def draw(
        self, rng: np.random.Generator, n: int, boxes: tuple[Floats, Floats] | None = None
    ) -> Floats:
        space, origin = self.space, self.origin
        low, high = boxes or (space.low, space.high)
        nearest = self._nearest(low, high)
        reach = np.where(space.cycle > 0, np.inf, self.radius)
        low, high = np.clip(origin - reach, low, high), np.clip(origin + reach, low, high)
        draws = low + rng.random((_REDRAWS, n, space.dim)) * (high - low)
        inside = space.distance(draws, origin) <= self.radius
        points = draws[inside.argmax(axis=0), np.arange(n)]
        # Where every draw missed, walk in towards the box's nearest point. The triangle
        # inequality says how far is enough, so nothing here can stall.
        missed = ~inside.any(axis=0, keepdims=True).T
        if missed.any():
            room = self.radius - space.distance(nearest, origin)
            length = np.linalg.norm(points - nearest, axis=1)
            share = np.clip(room / np.maximum(length, 1e-300), 0, 1) * rng.random(n) ** 0.5
            points = np.where(missed, nearest + share[:, None] * (points - nearest), points)
        return points

    def confine(self, points: Floats) -> Floats:
        offsets = self.space.difference(self.space.clip(points), self.origin)
        lengths = np.linalg.norm(offsets, axis=1, keepdims=True)
        return self.space.clip(self.origin + offsets * self.radius / lengths.clip(self.radius))

    def _nearest(self, low: Floats, high: Floats) -> Floats:
        middle = (low + high) / 2
        return np.clip(middle + self.space.difference(self.origin, middle), low, high)
