"""The reduced model: one rigid body on four feet that move as the servos tell them.

Legs are kinematic and follow their targets with a first-order lag. Feet meet the ground through
a spring and a damper with Coulomb friction, solved by warm-started Gauss–Seidel sweeps. Arrays
have the batch last, so that each operation runs down the processor's vector lanes.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from autotelic import Floats
from autotelic_envs.quadruped.robot import GRAVITY, LEGS, Robot, rotation

CONTACT_STIFFNESS = 2e4
CONTACT_DAMPING = 500.0
SWEEPS = 5


class Body(NamedTuple):
    """The whole robot, frozen in its posture at rest."""

    mass: float
    centre: Floats
    inertia: Floats
    """About the torso's axes. The products of inertia are small, and left out."""


def rigid_body(robot: Robot) -> Body:
    """Lump the torso and the twelve links together."""
    centres = [np.array(robot.torso_centre)]
    for name in LEGS:
        joint = np.zeros(3)
        for link in robot.leg(name):
            joint = joint + link.anchor
            centres.append(joint + np.array(link.span) / 2)
    masses = np.array([robot.torso_mass] + [robot.link_mass] * (len(centres) - 1))
    centre = masses @ centres / masses.sum()
    spread = masses @ (np.array(centres) - centre) ** 2
    own = np.array(robot.torso_inertia) + robot.link_inertia * (len(centres) - 1)
    return Body(float(masses.sum()), centre, own + spread.sum() - spread)


class State(NamedTuple):
    position: jax.Array
    """Of the centre of mass: (3, n)."""
    quaternion: jax.Array
    velocity: jax.Array
    """Linear in the world's frame, then angular in the torso's: (6, n)."""
    angles: jax.Array
    feet: jax.Array
    """From the centre of mass, in the torso's frame: (3, 4, n)."""
    impulses: jax.Array
    """What the ground gave each foot in the last step: (4, 3, n)."""


def simulation(robot: Robot, step: float) -> Callable[[jax.Array], jax.Array]:
    """Return a function for JAX to compile: gaits (n, 2, 12) → poses (n, poses, 19)."""
    body = rigid_body(robot)
    centre, inertia = (np.float32(v)[:, None] for v in (body.centre, body.inertia))
    mobility = np.float32(1 / np.r_[[body.mass] * 3, body.inertia])[:, None]
    # The spring and damper, integrated implicitly, make a constraint with this much give.
    resistance = CONTACT_DAMPING + step * CONTACT_STIFFNESS
    give = 1 / (step * resistance)
    waves = np.float32(robot.waves(step)).reshape(robot.pose_count, -1, 2)

    def feet_at(angles):
        return robot.leg_points(*angles, xp=XP)[2] - centre[:, None]

    def advance(state, wave, gaits):
        targets = wave[0] * gaits[0] + wave[1] * gaits[1]
        angles = state.angles + (targets - state.angles) * (step / (robot.lag + step))
        feet = feet_at(angles)
        axes = rotation(state.quaternion, jnp)
        spin = state.velocity[3:]
        gravity = np.float32([0, 0, -GRAVITY])[:, None] + 0 * spin
        free = state.velocity + step * jnp.concatenate(
            [gravity, -_cross(spin, inertia * spin) / inertia]
        )

        arms = state.feet - robot.foot_radius * axes[2][:, None]
        # (4 feet, 3 directions, 3, n)
        levers = jnp.stack([_cross(arms, axis[:, None]) for axis in axes]).transpose(2, 0, 1, 3)
        gaps = state.position[2] + _dot(axes[2][:, None], arms)
        slide = [_dot(axis[:, None], (feet - state.feet) / step) for axis in axes]
        slide[2] += jnp.where(gaps > 0, gaps / step, gaps * (CONTACT_STIFFNESS / resistance))
        drift = jnp.stack(slide, axis=1)
        rows = jnp.concatenate(
            [jnp.broadcast_to(np.eye(3, dtype=np.float32)[..., None], levers.shape), levers], axis=2
        )
        pushes = rows * mobility
        softness = np.float32([0, 0, give])[:, None]
        masses = 1 / (_dot(jnp.moveaxis(rows, 2, 0), jnp.moveaxis(pushes, 2, 0)) + softness)
        velocity = free + sum(
            pushes[f, d] * state.impulses[f, d] for f in range(4) for d in range(3)
        )

        def solve(i, carry):
            velocity, impulses = carry
            foot = i % 4
            old = impulses[foot]
            speed = _dot(jnp.moveaxis(rows[foot], 1, 0), velocity[:, None]) + drift[foot]
            new = old - masses[foot] * (speed + softness * old)
            normal = jnp.maximum(new[2], 0)
            grip = jnp.minimum(
                1, robot.friction * normal / jnp.sqrt(new[0] ** 2 + new[1] ** 2 + 1e-20)
            )
            new = jnp.stack([new[0] * grip, new[1] * grip, normal])
            return velocity + _dot(pushes[foot], (new - old)[:, None]), impulses.at[foot].set(new)

        velocity, impulses = jax.lax.fori_loop(0, 4 * SWEEPS, solve, (velocity, state.impulses))
        w, v, half = state.quaternion[0], state.quaternion[1:], velocity[3:] * (step / 2)
        quaternion = jnp.concatenate([(w - _dot(v, half))[None], v + w * half + _cross(v, half)])
        quaternion /= jnp.sqrt(_dot(quaternion, quaternion))
        return State(
            state.position + step * velocity[:3], quaternion, velocity, angles, feet, impulses
        )

    def simulate(gaits):
        n = len(gaits)
        gaits = gaits.reshape(n, 2, 4, 3).transpose(1, 3, 2, 0)
        zeros = lambda *shape: jnp.zeros((*shape, n), jnp.float32)
        start = State(
            zeros(3).at[2].set(robot.height) + centre,
            zeros(4).at[0].set(1),
            zeros(6),
            zeros(3, 4),
            feet_at(zeros(3, 4)),
            zeros(4, 3),
        )

        def interval(state, waves):
            state, _ = jax.lax.scan(lambda s, wave: (advance(s, wave, gaits), None), state, waves)
            torso = state.position - _dot(
                rotation(state.quaternion, jnp).swapaxes(0, 1), centre[:, None]
            )
            return state, jnp.concatenate(
                [torso, state.quaternion, state.angles.swapaxes(0, 1).reshape(12, n)]
            )

        return jax.lax.scan(interval, start, waves)[1].transpose(2, 0, 1)

    return simulate


XP = jnp


def _dot(a: Any, b: Any) -> Any:
    return sum(a[i] * b[i] for i in range(len(a)))


def _cross(a: Any, b: Any) -> Any:
    return jnp.stack([a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)])
