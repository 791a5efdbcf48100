"""The reduced model: one rigid body on four feet that move as the servos tell them.

Legs are kinematic and follow their targets with a first-order lag. Feet meet the ground through
a spring and a damper with Coulomb friction, solved by warm-started Gauss–Seidel sweeps. Arrays
have the batch last, so that each operation runs down the processor's vector lanes.
"""

from types import SimpleNamespace
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from autotelic import Floats
from autotelic_envs.quadruped.engines import Engine
from autotelic_envs.quadruped.engines.compiled import CompiledEngine, Recipe, Simulate
from autotelic_envs.quadruped.robot import GRAVITY, JOINTS, LEGS, Robot, rotation

CONTACT_STIFFNESS = 2e4
CONTACT_DAMPING = 500.0
SWEEPS = 5

# Joints stay within a radian, where these series are exact to 3e-6 and, unlike XLA's own sine
# and cosine, vectorise.
_SMALL_ANGLES = SimpleNamespace(
    sin=lambda x: x * (1 - x * x / 6 * (1 - x * x / 20 * (1 - x * x / 42))),
    cos=lambda x: 1 - x * x / 2 * (1 - x * x / 12 * (1 - x * x / 30 * (1 - x * x / 56))),
    stack=jnp.stack,
)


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
            centres.append(joint + link.centre)
    masses = np.array([robot.torso_mass] + [robot.link_mass] * len(JOINTS))
    centre = masses @ np.array(centres) / masses.sum()
    spread = masses @ (np.array(centres) - centre) ** 2
    own = np.array(robot.torso_inertia) + robot.link_inertia * len(JOINTS)
    return Body(float(masses.sum()), centre, own + spread.sum() - spread)


class State(NamedTuple):
    """n robots at one moment."""

    position: Array
    """Of the centre of mass: (3, n)."""
    quaternion: Array
    velocity: Array
    """Linear in the world's frame, then angular in the torso's: (6, n)."""
    angles: Array
    """Swing, lift and knee of each leg: (3, 4, n)."""
    feet: Array
    """From the centre of mass, in the torso's frame: (3, 4, n)."""
    impulses: Array
    """What the ground gave each foot in the last step, along x, y and z: (4, 3, n)."""


class Model:
    """The equations of motion. Calling it walks gaits: (n, 2, 12) → poses (n, poses, 19)."""

    def __init__(self, robot: Robot, step: float) -> None:
        self.robot, self.step = robot, step
        body = rigid_body(robot)
        self.centre, self.inertia = _column(body.centre), _column(body.inertia)
        self.mobility = _column(1 / np.r_[[body.mass] * 3, body.inertia])

    def __call__(self, gaits: Array) -> Array:
        n = len(gaits)
        sine, cosine = gaits.reshape(n, 2, len(LEGS), 3).transpose(1, 3, 2, 0)
        waves = jnp.asarray(self.robot.waves(self.step))

        def advance(state: State, wave: Array) -> tuple[State, None]:
            return self.advance(state, wave[0] * sine + wave[1] * cosine), None

        def interval(state: State, waves: Array) -> tuple[State, Array]:
            state, _ = jax.lax.scan(advance, state, waves)
            return state, self.pose(state)

        intervals = waves.reshape(self.robot.pose_count, -1, 2)
        return jax.lax.scan(interval, self.rest(n), intervals)[1].transpose(2, 0, 1)

    def rest(self, n: int) -> State:
        angles = jnp.zeros((3, len(LEGS), n))
        return State(
            position=jnp.zeros((3, n)).at[2].set(self.robot.height) + self.centre,
            quaternion=jnp.zeros((4, n)).at[0].set(1),
            velocity=jnp.zeros((6, n)),
            angles=angles,
            feet=self.feet(angles),
            impulses=jnp.zeros((len(LEGS), 3, n)),
        )

    def pose(self, state: State) -> Array:
        offset = _dot(rotation(state.quaternion, jnp).swapaxes(0, 1), self.centre)
        angles = state.angles.swapaxes(0, 1).reshape(len(JOINTS), -1)
        return jnp.concatenate([state.position - offset, state.quaternion, angles])

    def feet(self, angles: Array) -> Array:
        return self.robot.leg_points(angles, _SMALL_ANGLES)[2] - self.centre[:, None]

    def advance(self, state: State, targets: Array) -> State:
        """Take one semi-implicit Euler step."""
        step = self.step
        angles = state.angles + (targets - state.angles) * (step / (self.robot.lag + step))
        feet = self.feet(angles)
        spin = state.velocity[3:]
        falling = jnp.broadcast_to(_column([0, 0, -GRAVITY]), spin.shape)
        precessing = -_cross(spin, self.inertia * spin) / self.inertia
        free = state.velocity + step * jnp.concatenate([falling, precessing])
        velocity, impulses = self.touch(state, free, (feet - state.feet) / step)
        quaternion = _turned(state.quaternion, step * velocity[3:])
        position = state.position + step * velocity[:3]
        return State(position, quaternion, velocity, angles, feet, impulses)

    def touch(self, state: State, free: Array, foot_speeds: Array) -> tuple[Array, Array]:
        """Return the body's velocity once the ground has pushed back, and the feet's impulses."""
        # Integrated implicitly, the spring and damper are a constraint with this much give.
        resistance = CONTACT_DAMPING + self.step * CONTACT_STIFFNESS
        give = _column([0, 0, 1 / (self.step * resistance)])

        axes = rotation(state.quaternion, jnp)[:, :, None]  # The world's, seen from the torso.
        soles = state.feet - self.robot.foot_radius * axes[2]
        gaps = state.position[2] + _dot(axes[2], soles)
        closing = gaps * jnp.where(gaps > 0, 1 / self.step, CONTACT_STIFFNESS / resistance)
        along = [_dot(axis, foot_speeds) for axis in axes]
        biases = jnp.stack([along[0], along[1], along[2] + closing], axis=1)

        # How each sole moves along each axis for each of the body's velocities: (4, 3, 6, n).
        levers = jnp.stack([_cross(soles, axis) for axis in axes]).transpose(2, 0, 1, 3)
        slides = jnp.broadcast_to(np.eye(3, dtype=np.float32)[..., None], levers.shape)
        jacobians = jnp.concatenate([slides, levers], axis=2)
        responses = jacobians * self.mobility
        masses = 1 / (_dot(jnp.moveaxis(jacobians, 2, 0), jnp.moveaxis(responses, 2, 0)) + give)

        def solve_foot(turn: Array, known: tuple[Array, Array]) -> tuple[Array, Array]:
            velocity, impulses = known
            foot = turn % len(LEGS)
            old = impulses[foot]
            speed = _dot(jacobians[foot].swapaxes(0, 1), velocity) + biases[foot]
            new = _within_cone(old - masses[foot] * (speed + give * old), self.robot.friction)
            return velocity + _dot(responses[foot], new - old), impulses.at[foot].set(new)

        n = free.shape[1]
        warm = free + _dot(responses.reshape(-1, 6, n), state.impulses.reshape(-1, n))
        return jax.lax.fori_loop(0, SWEEPS * len(LEGS), solve_foot, (warm, state.impulses))


def simulation(robot: Robot, step: float) -> Simulate:
    """Return a function for JAX to compile."""
    return Model(robot, step).__call__


RECIPE = Recipe(
    simulation,
    chunk=32,
    singles=4,
    cpu_options=(("xla_cpu_prefer_vector_width", 512),),
    one_kernel=True,
)


def start(robot: Robot, step: float, cores: int) -> Engine:
    """Use threads for cores."""
    return CompiledEngine(RECIPE, robot, step, threads=cores)


def _within_cone(impulse: Array, friction: float) -> Array:
    """The ground only pushes, and grips no harder than friction × that push."""
    x, y, normal = impulse[0], impulse[1], jnp.maximum(impulse[2], 0)
    grip = jnp.minimum(1, friction * normal / jnp.sqrt(x * x + y * y + 1e-20))
    return jnp.stack([x * grip, y * grip, normal])


def _turned(quaternion: Array, angle: Array) -> Array:
    """Rotate by a small angle about the torso's own axes."""
    w, v, half = quaternion[0], quaternion[1:], angle / 2
    turned = jnp.concatenate([(w - _dot(v, half))[None], v + w * half + _cross(v, half)])
    return turned / jnp.sqrt(_dot(turned, turned))


def _column(values: Any) -> Any:
    return np.array(values, dtype=np.float32)[:, None]


def _dot(a: Any, b: Any) -> Any:
    """Sum over the first axis. Written out, it fuses with its neighbours; a reduction won't."""
    return sum((a[i] * b[i] for i in range(1, len(a))), a[0] * b[0])


def _cross(a: Any, b: Any) -> Array:
    return jnp.stack([a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)])
