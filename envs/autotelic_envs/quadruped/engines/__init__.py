"""The simulators. Each module imports its own library, and is itself imported only when used."""

from typing import Protocol

from autotelic import Floats


class Engine(Protocol):
    """A running simulator."""

    def poses(self, actions: Floats) -> Floats:
        """Walk each gait from rest: (n, 24), finite and n ≥ 1 → (n, poses, 19)."""

    def close(self) -> None:
        """Let go of its threads and processes."""
