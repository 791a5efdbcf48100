"""Runs a simulation that is written in JAX: compiled once for a few shapes, on cores or a GPU."""

import contextlib
import logging
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, NamedTuple

import jax
import numpy as np
import platformdirs
from jax.experimental.compilation_cache.compilation_cache import reset_cache
from jax.experimental.xla_metadata import set_xla_metadata

from autotelic import Floats, compile_jax, jax_defaults
from autotelic_envs.quadruped.robot import Robot

Simulate = Callable[[jax.Array], jax.Array]
"""Gaits (n, 2, 12) → poses (n, poses, 19)."""

GPU_CHUNKS = (64, 1024, 16_384)


class Recipe(NamedTuple):
    """A simulation, and how to run it well on a CPU."""

    simulation: Callable[[Robot, float], Simulate]
    chunk: int
    """How many rows run together."""
    singles: int
    """A batch of up to this many runs row by row, which is cheaper than padding it to a chunk."""
    cpu_options: tuple[tuple[str, Any], ...] = ()
    one_kernel: bool = False
    """Whether XLA can compile it all into one function, rather than dispatch each operation."""


def on_gpu() -> bool:
    """Start JAX, on the CPU if it was told to use hardware that this machine lacks."""
    try:
        return jax.default_backend() != "cpu"
    except (RuntimeError, AssertionError):
        logging.getLogger("autotelic").warning(
            "JAX could not start the hardware that it was set to use, so the quadruped runs on "
            "the CPU. Check JAX_PLATFORMS."
        )
        jax.config.update("jax_platforms", "cpu")
        jax.config.update("jax_platform_name", "cpu")
        return False


def chunk_size(n: int, recipe: Recipe, *, gpu: bool) -> int:
    """Choose the shape for a batch of n.

    Each shape costs a compilation, and rounding differs between shapes. So there are few, and the
    choice never depends on the number of cores.
    """
    if gpu:
        return next((size for size in GPU_CHUNKS if size >= n), GPU_CHUNKS[-1])
    return 1 if n <= recipe.singles else recipe.chunk


class CompiledEngine:
    """Pads a batch to whole chunks, and runs them on threads, outside Python's lock."""

    def __init__(self, recipe: Recipe, robot: Robot, step: float, threads: int = 1) -> None:
        self._recipe, self._robot, self._step = recipe, robot, step
        self._gpu = on_gpu()
        self._threads = ThreadPoolExecutor(threads) if threads > 1 and not self._gpu else None

    def poses(self, actions: Floats) -> Floats:
        size = chunk_size(len(actions), self._recipe, gpu=self._gpu)
        program = _program(self._recipe, self._robot, self._step, size)
        chunks = np.zeros((-(-len(actions) // size), size, 2, 12), np.float32)
        chunks.reshape(-1, 2, 12)[: len(actions)] = self._robot.gaits(actions)

        def walk(gaits: Any) -> Floats:
            with jax_defaults():
                return np.asarray(program(gaits))

        spread = self._threads.map if self._threads and len(chunks) > 1 else map
        return np.concatenate(list(spread(walk, chunks)))[: len(actions)]

    def close(self) -> None:
        if self._threads:
            self._threads.shutdown(cancel_futures=True)


@cache
def _program(recipe: Recipe, robot: Robot, step: float, size: int) -> Callable[..., jax.Array]:
    """Compile one shape, once in a process, whichever environment asks."""
    gaits = jax.ShapeDtypeStruct((size, 2, 12), np.float32)
    with jax_defaults():
        simulate = jax.jit(recipe.simulation(robot, step))
    # These settings only add speed, and XLA drops them without notice between releases.
    options = {} if on_gpu() else dict(filter(_is_known, recipe.cpu_options))
    with _kept_on_disk():
        if recipe.one_kernel and not on_gpu():
            with contextlib.suppress(jax.errors.JaxRuntimeError):
                return compile_jax(_as_one_kernel(simulate), gaits, options=options)
        return compile_jax(simulate, gaits, options=options)


@cache
def _is_known(option: tuple[str, Any]) -> bool:
    try:
        compile_jax(lambda: None, options=dict([option]))
    except jax.errors.JaxRuntimeError:
        return False
    return True


def _as_one_kernel(simulate: Simulate) -> Simulate:
    def marked(gaits: jax.Array) -> jax.Array:
        return set_xla_metadata(simulate(gaits), xla_cpu_small_call="true", inlineable="false")

    return marked


@contextlib.contextmanager
def _kept_on_disk() -> Iterator[None]:
    """Turn on JAX's persistent cache for a while, unless the user has set up their own."""
    settings = {
        "jax_compilation_cache_dir": str(platformdirs.user_cache_path("autotelic") / "jax"),
        "jax_persistent_cache_min_compile_time_secs": 0,
    }
    before = {name: getattr(jax.config, name) for name in settings}
    if before["jax_compilation_cache_dir"]:
        yield
        return
    try:
        _configure_cache(settings)
        yield
    finally:
        _configure_cache(before)


def _configure_cache(settings: dict[str, object]) -> None:
    for name, value in settings.items():
        jax.config.update(name, value)
    reset_cache()  # JAX otherwise keeps the settings that it found at its first compilation.
