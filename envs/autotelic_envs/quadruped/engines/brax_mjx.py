"""Brax's `mjx` pipeline, the only one of its four that is still maintained."""

import contextlib
import io
import warnings
from functools import partial

import jax
import jax.numpy as jnp

from autotelic_envs.quadruped.engines import Engine
from autotelic_envs.quadruped.engines.compiled import CompiledEngine, Recipe, Simulate, on_gpu
from autotelic_envs.quadruped.engines.processes import SpreadEngine
from autotelic_envs.quadruped.formats import mjcf
from autotelic_envs.quadruped.robot import Robot

# Importing Brax prints notes on optional back ends to standard output, where results go.
with contextlib.redirect_stdout(io.StringIO()):
    from brax.io import mjcf as brax_mjcf
    from brax.mjx import pipeline


def simulation(robot: Robot, step: float) -> Simulate:
    """Return a function for JAX to compile."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Brax System")  # It recommends MJX, which this is.
        system = brax_mjcf.loads(mjcf(robot, step))
    waves = jnp.asarray(robot.waves(step)).reshape(robot.pose_count, -1, 2)

    def walk(gait: jax.Array) -> jax.Array:
        def advance(state: pipeline.State, wave: jax.Array) -> tuple[pipeline.State, None]:
            return pipeline.step(system, state, wave[0] * gait[0] + wave[1] * gait[1]), None

        def interval(state: pipeline.State, waves: jax.Array) -> tuple[pipeline.State, jax.Array]:
            state, _ = jax.lax.scan(advance, state, waves)
            return state, state.q

        start = pipeline.init(system, system.init_q, jnp.zeros(system.qd_size()))
        return jax.lax.scan(interval, start, waves)[1]

    def walk_all(gaits: jax.Array) -> jax.Array:
        with warnings.catch_warnings():  # Brax's use of MJX's older names is not the user's to fix.
            warnings.filterwarnings("ignore", category=DeprecationWarning, module="brax")
            return jax.vmap(walk)(gaits)

    return walk_all


RECIPE = Recipe(
    simulation,
    chunk=16,
    singles=7,
    # XLA's older code generator compiles this twice as fast, and the result runs faster too.
    cpu_options=(
        ("xla_cpu_use_fusion_emitters", False),
        ("xla_cpu_experimental_ynn_fusion_type", ""),
    ),
)


def start(robot: Robot, step: float, cores: int) -> Engine:
    """Use processes for cores: threads would queue for XLA's one thread."""
    build = partial(CompiledEngine, RECIPE, robot, step)
    return SpreadEngine(build, 1 if on_gpu() else cores, grain=RECIPE.chunk)
