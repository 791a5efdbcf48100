"""Brax's `mjx` pipeline. Brax no longer maintains this thin wrapper; MuJoCo maintains MJX."""

import contextlib
import io
import warnings
from functools import partial
from unittest import mock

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
        factor = jax.scipy.linalg.cho_factor if on_gpu() else cho_factor
        with (
            jax.default_matmul_precision("highest"),  # A GPU would round to TF32's three digits.
            mock.patch.object(jax.scipy.linalg, "cho_factor", factor),
            warnings.catch_warnings(),
        ):
            # How Brax uses MJX, and how MJX uses NumPy, are not the user's to fix.
            warnings.filterwarnings("ignore", category=DeprecationWarning, module="brax|mujoco")
            warnings.filterwarnings("ignore", category=FutureWarning, module="brax|mujoco")
            return jax.vmap(walk)(gaits)

    return walk_all


def cho_factor(matrix: jax.Array, lower: bool = False) -> tuple[jax.Array, bool]:
    """Cholesky's factorisation, row by row, to stand in for JAX's while MJX is traced for a CPU.

    MJX factorises up to six matrices of 18 × 18 in each step. The LAPACK inside JAX 0.12 is so slow
    on matrices this small that it would take 40% of the simulation's time.
    """
    size = len(matrix)

    def add_row(i: jax.Array, upper: jax.Array) -> jax.Array:
        row = matrix[i] - (upper[:, i, None] * upper).sum(axis=0)
        return upper.at[i].set(jnp.where(jnp.arange(size) >= i, row / jnp.sqrt(row[i]), 0))

    upper = jax.lax.fori_loop(0, size, add_row, jnp.zeros_like(matrix))
    return upper.T if lower else upper, lower


RECIPE = Recipe(
    simulation,
    chunk=16,
    singles=7,
    cpu_options=(
        # XLA's older code generator, where it still exists, compiles this faster.
        ("xla_cpu_use_fusion_emitters", False),
        # Calls to the YNNPACK library cost more than they save on such small arrays.
        ("xla_cpu_experimental_ynn_fusion_type", ""),
    ),
)


def start(robot: Robot, step: float, cores: int) -> Engine:
    """Use processes for cores: threads would queue for XLA's one thread."""
    build = partial(CompiledEngine, RECIPE, robot, step)
    return SpreadEngine(build, 1 if on_gpu() else cores, grain=RECIPE.chunk)
