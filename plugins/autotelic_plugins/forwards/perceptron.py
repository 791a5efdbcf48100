"""The network and its training, in JAX. Its weights travel as one flat vector."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array
from jax.flatten_util import ravel_pytree

from autotelic import compile_jax, jax_defaults

_WEIGHT_DECAY = 0.05
_SOFTENING = 0.1
"""The loss is a miss's length, so that outliers count little, and is rounded off below this."""
_GLITCH = 30.0
"""A target this many times the usual size is not learned from."""
_ONE_THREAD = {"xla_cpu_multi_thread_eigen": False}
"""With more threads the order of sums, and so the result, would depend on the machine."""


class Shape(NamedTuple):
    """All that decides what is compiled. A period of 0 marks a dimension that has none."""

    input_periods: tuple[float, ...]
    outputs: int
    width: int
    depth: int
    gated: bool


class _Layers(eqx.Module):
    """SiLU layers, each multiplied by a second linear map if gated (SwiGLU; Shazeer, 2020)."""

    amplitudes: eqx.nn.Linear
    hidden: list[eqx.nn.Linear]
    output: eqx.nn.Linear
    shape: Shape = eqx.field(static=True)

    def __init__(self, shape: Shape, key: Array) -> None:
        phases = sum(period > 0 for period in shape.input_periods)
        inputs, units = len(shape.input_periods) + phases, shape.width * (1 + shape.gated)
        sizes = [inputs] + [shape.width] * (shape.depth - 1)
        self.amplitudes = eqx.nn.Linear(inputs - 2 * phases, phases, use_bias=False, key=key)
        self.hidden = [eqx.nn.Linear(size, units, key=key) for size in sizes]
        self.output = eqx.nn.Linear(2 * shape.width, shape.outputs, key=key)
        self.shape = shape

    def __call__(self, features: tuple[Array, Array]) -> Array:
        plain, circles = features
        if self.shape.gated:  # Lets it find products such as amplitude × (cos, sin) at once.
            circles = circles * jnp.tile(1 + self.amplitudes(plain), 2)
        layers = [jnp.concatenate([plain, circles])]
        for layer in self.hidden:
            value, *gate = jnp.split(layer(layers[-1]), 1 + self.shape.gated)
            layers.append(jax.nn.silu(value) * (gate[0] if gate else 1))
        return self.output(jnp.concatenate([layers[1], layers[-1]]))


class Perceptron:
    """Compiled functions for networks of one shape. They use one core, and leave a GPU alone."""

    def __init__(self, shape: Shape) -> None:
        self._periods = np.array(shape.input_periods, np.float32)
        with jax_defaults():
            key = jax.ShapeDtypeStruct((2,), np.uint32)
            self._layout = eqx.filter_eval_shape(_Layers, shape, key)
        self.predict = _compiled(jax.vmap(self._predict, (None, 0)))
        self.linearise = _compiled(jax.vmap(self._linearise, (None, 0)))
        self.train = _compiled(self._train)

    def initial(self, rng: np.random.Generator) -> list[Any]:
        """Return weights that predict 0 everywhere, with a fresh state for the optimiser."""

        def draw(path: Any, leaf: Any) -> Any:
            spread = leaf.shape[1] ** -0.5 if leaf.ndim == 2 and leaf.size else 0.3
            return rng.normal(0, spread * (path[0].name == "hidden"), leaf.size)

        leaves = jax.tree.leaves(jax.tree.map_with_path(draw, self._layout))
        weights = np.concatenate(leaves, dtype=np.float32)
        return self.put([weights, np.int32(0), np.zeros_like(weights), np.zeros_like(weights)])

    def put(self, arrays: list[Any]) -> list[Any]:
        """Pin arrays to the CPU, and with them whatever is computed from them."""
        with jax_defaults():
            return jax.device_put(arrays, _cpu())

    def _layers(self, weights: Array) -> Any:
        zeros = jax.tree.map(lambda leaf: jnp.zeros(leaf.shape, np.float32), self._layout)
        return ravel_pytree(zeros)[1](weights)

    def _features(self, inputs: Array) -> tuple[Array, Array]:
        periodic = self._periods > 0
        angles = inputs[..., periodic] * (2 * np.pi / self._periods[periodic])
        return 2 * inputs[..., ~periodic] - 1, jnp.concatenate(
            [jnp.cos(angles), jnp.sin(angles)], -1
        )

    def _predict(self, weights: Array, inputs: Array) -> Array:
        return self._layers(weights)(self._features(inputs))

    def _linearise(self, weights: Array, inputs: Array) -> tuple[Array, Array]:
        return self._predict(weights, inputs), jax.jacrev(self._predict, 1)(weights, inputs)

    def _train(
        self, state: list[Array], inputs: Array, targets: Array, rates: Array
    ) -> list[Array]:
        """Take a step of AdamW for each minibatch of inputs (steps, m, p), at each rate."""

        def loss(weights: Array, features: tuple[Array, Array], wanted: Array) -> Array:
            misses = jax.vmap(self._layers(weights))(features) - wanted
            sane = jnp.abs(wanted).max(axis=1) < _GLITCH
            return (sane * jnp.sqrt((misses**2).sum(axis=1) + _SOFTENING**2)).mean()

        def step(state: list[Array], batch: Any) -> tuple[list[Array], None]:
            (weights, *moments), (features, wanted, rate) = state, batch
            gradient = jax.grad(loss)(weights, features, wanted)
            change, adam = optax.scale_by_adam(b2=0.99).update(
                gradient, optax.ScaleByAdamState(*moments)
            )
            return [weights - rate * (change + _WEIGHT_DECAY * weights), *adam], None

        return jax.lax.scan(step, state, (self._features(inputs), targets, rates))[0]


perceptron = functools.cache(Perceptron)


def _compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile once for each shape of inputs, so that a call has only two settings to set aside."""
    programs: dict[tuple[int, ...], Callable[..., Any]] = {}

    def call(weights: Any, inputs: Any, *rest: Any) -> Any:
        if inputs.shape not in programs:
            with jax.default_device(_cpu()):
                program = compile_jax(function, weights, inputs, *rest, options=_ONE_THREAD)
            programs[inputs.shape] = program
        with jax.disable_jit(False), jax.transfer_guard_host_to_device("allow"):
            return programs[inputs.shape](weights, inputs, *rest)

    return call


@functools.cache
def _cpu() -> Any:
    try:
        return jax.devices("cpu")[0]
    except (RuntimeError, AssertionError):
        # JAX_PLATFORMS leaves out the CPU, or names hardware that is not here. A client of our own
        # gives the usual numbers, and leaves that setting as it is for the user's own code.
        from jaxlib.xla_client import make_cpu_client

        client: Any = make_cpu_client()
        return client.devices()[0]
