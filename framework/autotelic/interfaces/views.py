"""What components may see of an Explorer."""

from typing import NamedTuple, Protocol

import attrs
import numpy as np

from autotelic.arrays import Bools, Floats, Ints
from autotelic.spaces import Box
from autotelic.trials.memory import Memory


class Prediction(NamedTuple):
    """What a forward model expects of some actions, and how sure it is."""

    outcomes: Floats
    """(n, k), if the trial succeeds."""
    variance: Floats | None = None
    """(n, k): the expected squared error of those, or None if the model cannot say."""
    failure: Floats | None = None
    """(n,): the chance that the trial fails, or None if the model cannot say."""


class History(NamedTuple):
    """The finished goals of one region or group, oldest first."""

    points: Floats
    competences: Floats
    times: Floats


@attrs.frozen
class Limits:
    """What maturation now allows, in the unit box. This class allows every point of its space."""

    space: Box
    """The space that the selector chooses from."""
    actions: Box
    """The actions that may be tried."""
    radius: float = np.inf
    """How far from the origin a goal may be. It is infinite when goals are not limited."""
    tolerance: float = attrs.field(default=0.0, kw_only=True)
    """The competence is shown an outcome this near to its goal as if it were the goal itself."""

    def admits(self, low: Floats, high: Floats) -> Bools:
        """Say which of these boxes, each (n, k), hold a point that may be chosen."""
        return np.ones(len(low), dtype=bool)

    def draw(
        self, rng: np.random.Generator, n: int, boxes: tuple[Floats, Floats] | None = None
    ) -> Floats:
        """Draw n points that may be chosen: anywhere, or one in each of n admitted (low, high)."""
        low, high = boxes or (self.space.low, self.space.high)
        return low + rng.random((n, self.space.dim)) * (high - low)

    def confine(self, points: Floats) -> Floats:
        """Return the nearest points that may be chosen."""
        return self.space.clip(points)


class Regions(Protocol):
    """Regions, numbered from 0, that together cover the space once. Its arrays are read-only.

    A box holds its lower faces, and its upper faces only at the edge of the space.
    """

    space: Box
    """The unit box that they cover."""
    low: Floats
    """The lower corner of every box: (b, dim)."""
    high: Floats
    """The upper corner of every box: (b, dim)."""
    owners: Ints
    """The region of every box: (b,)."""
    progress: Floats
    """The interest measure's progress for every region: (r,)."""
    counts: Ints
    """The number of goals in every region: (r,)."""
    ages: Ints
    """The number of goals that every region has had since it was split or merged: (r,)."""

    def __len__(self) -> int: ...

    def boxes(self, region: int) -> list[int]:
        """Return the numbers of a region's boxes."""

    def history(self, region: int) -> History:
        """Return a region's goals."""

    def progress_of(self, competences: Floats, times: Floats) -> float:
        """Return the interest measure's progress for any history, such as half a region's."""

    def interest_of(self, progress: Floats, counts: Ints) -> Floats:
        """Return the interest measure's scores for any regions."""

    def interest(self) -> Floats:
        """Return the interest of every region: (r,)."""

    def locate(self, points: Floats) -> list[int]:
        """Return the region of each point."""

    def split(self, region: int, dimension: int, threshold: float) -> int:
        """Move what lies at or above the threshold into a new region, and return its number."""

    def merge(self, first: int, second: int) -> int:
        """Join two regions under the lower number, and return it. The last takes the freed one."""


class View(Protocol):
    """An Explorer's knowledge of one goal space, in the unit box. It cannot be changed."""

    action_space: Box
    """The unit box of actions."""
    goal_space: Box
    """The unit box of goals."""
    space: Box
    """Whichever of those two the selector chooses from."""
    origin: Floats
    """The outcome of doing nothing: (k,)."""
    memory: Memory
    """The rollouts that succeeded. `memory.trials` gives the other trials too."""
    limits: Limits
    """What maturation now allows."""
    clock: float
    """The maturational clock, from 0 to 1."""
    horizon: int
    """The number of rollouts that schedules plan for."""
    rollouts: int
    """The number of rollouts so far, failed ones included."""
    exploring: bool
    """Whether the call comes from `ask`, where speed counts, rather than from `reach`."""
    competences: Floats
    """The competence for every finished goal, oldest first."""
    regions: Regions
    """The regions of `space`, for a component that `needs` a partitioner."""

    def has(self, kind: str) -> bool:
        """Say whether there is a part of this kind, for a component that can do without it."""

    def reach(self, goals: Floats, contexts: Floats) -> Floats:
        """Return the inverse model's actions: (n, k), (n, c) → (n, d)."""

    def predict(self, actions: Floats, contexts: Floats) -> Floats:
        """Return the forward model's outcomes, for a component that `needs` one: (n, k)."""

    def forecast(self, actions: Floats, contexts: Floats) -> Prediction:
        """Return those outcomes, with any variance and chance of failure that the model gives."""

    def linearise(self, actions: Floats, contexts: Floats) -> tuple[Floats, Floats]:
        """Return the forward model's outcomes (n, k) and their Jacobians (n, k, d)."""
