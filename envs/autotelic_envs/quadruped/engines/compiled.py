"""Runs a simulation that is written in JAX: compiled once for a few shapes, on cores or a GPU."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import NamedTuple

import jax
import numpy as np
from jax.experimental.xla_metadata import set_xla_metadata

from autotelic import Floats
from autotelic_envs.quadruped.robot import Robot

Simulate = Callable[[jax.Array], jax.Array]
"""Gaits (n, 2, 12) → poses (n, poses, 19)."""
Simulation = Callable[[Robot, float], Simulate]


class Chunking(NamedTuple):
    """How a batch is cut up on a CPU.

    Each shape costs a compilation, and rounding may differ between shapes. So the cuts depend on
    the size of the batch alone, never on the number of cores.
    """

    size: int
    singles: int
    """Up to this many left-over rows run one by one. More are padded to a chunk."""


GPU_SIZES = (64, 1024, 16_384)


def chunk_sizes(n: int, chunking: Chunking, *, gpu: bool) -> list[int]:
    """Return the shapes that cover n rows. The last may need padding."""
    if gpu:
        size = next((size for size in GPU_SIZES if size >= n), GPU_SIZES[-1])
        return [size] * -(-n // size)
    whole, rest = divmod(n, chunking.size)
    return [chunking.size] * whole + ([1] * rest if rest <= chunking.singles else [chunking.size])


class CompiledEngine:
    """Spreads a batch's chunks over threads, since compiled code runs outside Python's lock."""

    def __init__(
        self, simulation: Simulation, chunking: Chunking, robot: Robot, step: float, cores: int
    ) -> None:
        self._simulation, self._chunking = simulation, chunking
        self._robot, self._step = robot, step
        self._gpu = jax.default_backend() != "cpu"
        self._threads = ThreadPoolExecutor(cores) if cores > 1 and not self._gpu else None

    def poses(self, actions: Floats) -> Floats:
        sizes = chunk_sizes(len(actions), self._chunking, gpu=self._gpu)
        gaits = np.zeros((sum(sizes), 2, 12), np.float32)
        gaits[: len(actions)] = self._robot.gaits(actions)
        jobs, start = [], 0
        for size in sizes:
            program = _program(self._simulation, self._robot, self._step, size)
            jobs.append((program, gaits[start : start + size]))
            start += size
        spread = self._threads.map if self._threads and len(jobs) > 1 else map
        chunks = spread(lambda job: np.asarray(job[0](job[1])), jobs)
        return np.concatenate(list(chunks))[: len(actions)]

    def close(self) -> None:
        if self._threads:
            self._threads.shutdown(cancel_futures=True)


@cache
def _program(simulation: Simulation, robot: Robot, step: float, size: int) -> Simulate:
    """Compile one shape, once in a process, whichever environment asks."""
    simulate = jax.jit(simulation(robot, step))

    def as_one_kernel(gaits: jax.Array) -> jax.Array:
        # XLA would otherwise dispatch each tiny operation by itself, and across all cores.
        return set_xla_metadata(simulate(gaits), xla_cpu_small_call="true", inlineable="false")

    on_cpu = jax.default_backend() == "cpu"
    with jax.enable_x64(False):
        program = jax.jit(as_one_kernel if on_cpu else simulate)
        lowered = program.lower(jax.ShapeDtypeStruct((size, 2, 12), np.float32))
        return lowered.compile({"xla_cpu_prefer_vector_width": 512} if on_cpu else None)
