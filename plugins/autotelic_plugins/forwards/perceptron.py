"""The network and its training, in JAX. Parameters travel as one flat vector."""

import functools
from typing import Any

import equinox as eqx
import jax
import numpy as np
import optax
from jax.flatten_util import ravel_pytree

# One thread: the matrices are small, and results must not depend on the number of cores.
_jit = functools.partial(jax.jit, compiler_options={"xla_cpu_multi_thread_eigen": False})


class Perceptron:
    """Compiled functions for networks of one shape. They run on the CPU, beside a GPU simulator."""

    def __init__(self, inputs: int, outputs: int, width: int, depth: int) -> None:
        self._cpu = jax.devices("cpu")[0]
        self._build = functools.partial(eqx.nn.MLP, inputs, outputs, width, depth, jax.nn.silu)
        with jax.default_device(self._cpu):
            weights, self._rest = eqx.partition(self._build(key=jax.random.key(0)), eqx.is_array)
            self._unravel = ravel_pytree(weights)[1]
        self.predict = _jit(jax.vmap(self._apply, (None, 0)))
        self.linearise = _jit(jax.vmap(self._linearise, (None, 0)))
        self.train = _jit(self._train)

    def initial(self, seed: int) -> Any:
        with jax.default_device(self._cpu):
            flat = ravel_pytree(eqx.filter(self._build(key=jax.random.key(seed)), eqx.is_array))[0]
        return self.put((flat, np.zeros_like(flat), np.zeros_like(flat), np.int32(0)))

    def put(self, arrays: Any) -> Any:
        return jax.device_put(arrays, self._cpu)

    def _apply(self, flat: Any, x: Any) -> Any:
        return eqx.combine(self._unravel(flat), self._rest)(x)

    def _linearise(self, flat: Any, x: Any) -> Any:
        return self._apply(flat, x), jax.jacrev(self._apply, 1)(flat, x)

    def _train(self, state: Any, xs: Any, ys: Any, rates: Any) -> Any:
        def loss(flat: Any, x: Any, y: Any) -> Any:
            return optax.huber_loss(jax.vmap(self._apply, (None, 0))(flat, x), y, delta=0.1).mean()

        def step(state: Any, batch: Any) -> Any:
            flat, mu, nu, count = state
            gradient = jax.grad(loss)(flat, *batch[:2])
            update, adam = optax.scale_by_adam().update(
                gradient, optax.ScaleByAdamState(count, mu, nu)
            )
            return (flat - batch[2] * update, adam.mu, adam.nu, adam.count), None

        return jax.lax.scan(step, state, (xs, ys, rates))[0]


perceptron = functools.cache(Perceptron)
