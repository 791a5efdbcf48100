"""Ways to turn one action, a vector of parameters, into an episode's worth of controls."""

from collections.abc import Callable

import numpy as np
from numpy.typing import DTypeLike

from autotelic import Box, Floats

Controller = Callable[[int, Floats], Floats]
"""(step, flat observation) → flat control."""


class Knots:
    """Open loop: the control at evenly spaced times, joined by straight lines."""

    def __init__(self, controls: Box, knots: int, steps: int) -> None:
        names = [f"knot{k}_{name}" for k in range(knots) for name in controls.labels("control")]
        self.space = Box(np.tile(controls.low, knots), np.tile(controls.high, knots), names)
        self._knots = knots
        places = np.linspace(0, knots - 1, steps)
        self._before, self._after = np.floor(places).astype(int), np.ceil(places).astype(int)
        self._share = (places - self._before)[:, None]

    def controller(self, action: Floats, dtype: DTypeLike) -> Controller:
        knots = action.reshape(self._knots, -1)
        before, after = knots[self._before], knots[self._after]
        controls = (before + self._share * (after - before)).astype(dtype)
        return lambda step, _: controls[step]


class Linear:
    """Feedback: tanh(W · observation + b), stretched over the control's range.

    Each entry of the observation that has bounds is first rescaled from them to [−1, 1].
    """

    def __init__(self, controls: Box, low: Floats, high: Floats, gain: float) -> None:
        inputs = [*(f"obs{i}" for i in range(len(low))), "bias"]
        names = [f"{name}_{entry}" for name in controls.labels("control") for entry in inputs]
        self.space = Box([-gain] * len(names), [gain] * len(names), names)
        self._controls = controls
        bounded = np.isfinite(low) & np.isfinite(high) & (high > low)
        low, high = np.where(bounded, low, -1), np.where(bounded, high, 1)
        self._middle, self._half = (low + high) / 2, (high - low) / 2

    def controller(self, action: Floats, dtype: DTypeLike) -> Controller:
        matrix = action.reshape(self._controls.dim, -1)
        weights = matrix[:, :-1] / self._half
        bias = matrix[:, -1] - weights @ self._middle
        half = self._controls.width / 2
        middle = self._controls.low + half
        return lambda _, seen: (middle + half * np.tanh(weights @ seen + bias)).astype(dtype)
