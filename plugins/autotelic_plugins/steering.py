"""What the model-guided components share: steps through a model, and its residuals."""

import numpy as np

from autotelic import Box, Floats, Ints, View

_WORST_NOISE = 3.0
"""Noise rarely has a square of over three times its mean: in two dimensions, one time in twenty."""


def natural_scale(space: Box) -> Floats:
    """Return the size of each dimension for a step: its period if that is shorter, 0 if locked."""
    return np.where(space.cycle > 0, np.minimum(space.cycle, space.width), space.width)


def newton_step(
    actions: Floats,
    jacobians: Floats,
    misses: Floats,
    damping: Floats,
    cap: Floats | float,
    space: Box,
) -> Floats:
    """Return the actions (..., d) after a damped Gauss–Newton step that is at most `cap` long.

    The step minimises ‖miss − J·step‖² + damping·‖step‖². A dimension that it would push past
    its bound is frozen, and the others make up for it.
    """
    scale = natural_scale(space)
    jacobians, identity = jacobians * scale, np.eye(misses.shape[-1])
    at_low, at_high = (
        (space.cycle == 0) & (actions <= space.low),
        (space.cycle == 0) & (actions >= space.high),
    )
    for _ in range(2):  # Once freely, and once with the frozen dimensions left out.
        gram = jacobians @ jacobians.mT
        ridge = damping + 1e-9 * np.trace(gram, axis1=-2, axis2=-1) + 1e-60
        weights = np.linalg.solve(gram + ridge[..., None, None] * identity, misses[..., None])
        steps = (weights.mT @ jacobians)[..., 0, :]
        frozen = (at_low & (steps < 0)) | (at_high & (steps > 0))
        if not frozen.any():
            break
        jacobians = jacobians * ~frozen[..., None, :]
    shares = np.minimum(cap / (np.linalg.norm(steps, axis=-1) + 1e-60), 1)
    return space.clip(actions + shares[..., None] * steps * scale)


def residuals(rows: Ints, view: View) -> Floats:
    """Return outcome − prediction for these rollouts: rows of any shape → (..., k)."""
    memory, flat = view.memory, rows.ravel()
    predicted = view.predict(memory.actions[flat], memory.contexts[flat])
    return view.goal_space.difference(memory.outcomes[flat], predicted).reshape(*rows.shape, -1)


def noise_in(residuals: Floats, view: View) -> Floats:
    """Return the part of each residual that noise could explain: none, if rollouts repeat."""
    most = np.sqrt(_WORST_NOISE * view.memory.noise)
    lengths = np.linalg.norm(residuals, axis=-1, keepdims=True)
    return residuals * np.minimum(most / (lengths + 1e-60), 1)
