"""Builds components, and holds each to its contract so that a fault bears its name."""

import contextlib
import copy
import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from autotelic.arrays import Floats
from autotelic.errors import AutotelicError, ComponentError, InputError, describe
from autotelic.host.hooks import KINDS, known_kind
from autotelic.host.options import construct, keywords_of
from autotelic.host.parts import Part, find_part, required_methods


class Hosted:
    """A built component, with its name and its random numbers."""

    def __init__(self, part: Part, rng: np.random.Generator, cores: int = 1) -> None:
        self.part = part
        self.component: Any = part.target
        supplied: dict[str, Any] = {}
        if not part.is_object:
            wanted = keywords_of(part.target)
            supplied = {k: v for k, v in {"rng": rng, "cores": cores}.items() if k in wanted}
            try:
                keywords = {**copy.deepcopy(part.options), **supplied}
                self.component = construct(part.target, keywords, f"[{part.kind}]")
            except InputError as error:
                raise InputError(f"{error}\nThe {part} could not be built.") from error
            except AutotelicError:
                raise
            except (Exception, SystemExit) as error:
                raise InputError(f"The {part} could not be built: {describe(error)}") from error
        self.is_seeded = "rng" in supplied
        """Whether its random numbers are the host's."""
        own = supplied.get("rng", getattr(self.component, "rng", None))
        self.rng = own if isinstance(own, np.random.Generator) else None
        if lacking := [name for name in required_methods(part.kind) if not self.has(name)]:
            raise InputError(
                f"The {part} lacks {' and '.join(f'{name}()' for name in lacking)}. "
                f"See: help(autotelic.{KINDS[part.kind].interface})"
            )
        if self.has("get_state") != self.has("set_state"):
            raise InputError(
                f"The {part} must define both get_state() and set_state(), or neither."
            )

    def has(self, method: str) -> bool:
        """Whether the component defines a method."""
        return callable(getattr(self.component, method, None))

    def declared(self, name: str) -> Any:
        """Return one of its kind's extras: its own, or else the default."""
        return getattr(self.component, name, self.part.default(name))

    def call(self, method: str, *arguments: Any) -> Any:
        """Call one of the component's methods, or the default of an extra that it lacks."""
        try:
            if callable(own := getattr(self.component, method, None)):
                return own(*arguments)
            return self.part.default(method)(self.component, *arguments)
        except AutotelicError:
            raise
        except (Exception, SystemExit) as error:
            raise self.fault(f"failed in {method}(): {describe(error)}") from error

    def array(self, method: str, shape: tuple[int, ...], *arguments: Any) -> Floats:
        """Call a method that must return finite numbers of this shape."""
        return self.checked(method, shape, self.call(method, *arguments))

    def checked(
        self, method: str, shape: tuple[int, ...], result: Any, *, finite: bool = True
    ) -> Floats:
        """Return what a method returned as an array, if it has this shape and is finite."""
        try:
            array = np.asarray(result, dtype=np.float64)
        except (TypeError, ValueError):
            raise self.fault(f"returned {result!r:.80} from {method}(), not numbers") from None
        if array.shape != shape or result is None:
            got = "nothing" if result is None else f"shape {array.shape}"
            wanted = f"shape {shape}" if shape else "one number"
            raise self.fault(f"returned {got} from {method}(), where {wanted} is needed")
        if finite and np.count_nonzero(np.isfinite(array)) < array.size:
            raise self.fault(f"returned NaN or infinity from {method}(), which must be finite")
        return array

    def number(self, method: str, *arguments: Any) -> float:
        """Call a method that must return one finite number."""
        result = self.call(method, *arguments)
        if isinstance(result, float) and math.isfinite(result):
            return result
        return float(self.checked(method, (), result))

    def fault(self, what: str) -> ComponentError:
        """Return an error that blames this component."""
        return ComponentError(f"The {self.part} {what}.")

    def get_state(self) -> dict[str, Any]:
        """Return all that the component remembers."""
        return {
            "rng": self.rng.bit_generator.state if self.rng else None,
            "own": self.call("get_state"),
        }

    def set_state(self, state: Mapping[str, Any]) -> None:
        """Put the component back as `get_state` found it."""
        if self.rng and state["rng"]:
            self.rng.bit_generator.state = state["rng"]
        self.call("set_state", state["own"])

    def copy_state(self) -> dict[str, Any]:
        """Return a state that later calls cannot change."""
        state = self.get_state()
        return {**state, "own": copy.deepcopy(state["own"])}

    @contextlib.contextmanager
    def undisturbed(self) -> Iterator[None]:
        """Put the component's state back afterwards."""
        before = self.copy_state()
        try:
            yield
        finally:
            self.set_state(before)


def stream(seed: np.random.SeedSequence, purpose: str) -> np.random.Generator:
    """Return the seed's random numbers for one purpose, independent of those for any other."""
    key = (*seed.spawn_key, *purpose.encode())
    return np.random.default_rng(np.random.SeedSequence(seed.entropy, spawn_key=key))


def make(
    kind: str,
    name: Any,
    /,
    *,
    rng: np.random.Generator | None = None,
    cores: int = 1,
    **options: Any,
) -> Any:
    """Build one component, as a config would: `make("environment", "arm", joints=3)`.

    `rng` (by default seeded with 0) and `cores` go to a component that takes them.
    """
    kind = known_kind(kind)
    part = find_part(kind, {**(name if isinstance(name, Mapping) else {"use": name}), **options})
    return Hosted(part, rng or np.random.default_rng(0), cores).component
