"""Compiles JAX functions so that they work alike, however the user has set JAX up for their own."""

import contextlib
import warnings
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import jax


@contextlib.contextmanager
def jax_defaults() -> Iterator[None]:
    """Set aside the user's JAX settings for a while, in this thread only."""
    with (
        jax.enable_x64(False),
        jax.default_matmul_precision(None),
        jax.numpy_rank_promotion("allow"),
        jax.numpy_dtype_promotion("standard"),
        jax.default_prng_impl("threefry2x32"),
        jax.legacy_prng_key("allow"),
        jax.disable_jit(False),
        jax.debug_nans(False),
        jax.debug_infs(False),
        jax.check_tracer_leaks(False),
        jax.transfer_guard("allow"),
        jax.set_mesh(None),
    ):
        yield


def compile_jax(
    function: Callable[..., Any], *examples: Any, options: Mapping[str, Any] | None = None
) -> Callable[..., Any]:
    """Compile a function under `jax_defaults`, for arguments like these, with XLA's options."""

    def autotelic(*arguments: Any) -> Any:  # Its name marks our entries in JAX's cache on disk.
        return function(*arguments)

    with jax_defaults():
        lowered = jax.jit(autotelic).lower(*examples)
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("error", "Error reading persistent compilation cache")
                return lowered.compile(dict(options or {}))
        except UserWarning:
            # JAX never replaces a damaged entry, and does not say which one it is.
            cache = Path(jax.config.values["jax_compilation_cache_dir"])
            for entry in cache.glob("jit_autotelic-*"):
                with contextlib.suppress(OSError):
                    entry.unlink()
            return lowered.compile(dict(options or {}))
