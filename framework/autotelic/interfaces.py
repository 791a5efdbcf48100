"""The contract of each kind of component. A component matches one; it inherits from nothing.

Environments work in their own units. Every other component sees actions, outcomes and contexts
rescaled to the unit box. Arrays are float64 and batch first, with d dimensions of action, k of
outcome and c of context (0 without one). A component leaves its inputs unchanged.

Any component may also have:

- `rng`, a constructor keyword: its own `numpy.random.Generator`, which the host seeds and saves.
- `get_state()` and `set_state(state)`: whatever else it remembers, as JSON values and arrays.
- `update(view)`, unless it is an environment: called after each batch joins the memory, before
  the forward model has learned from it.
- `needs`, a class attribute: the other kinds that it relies on, each with the name to use when the
  method has none, such as `{"forward": "network"}`.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

import attrs

from autotelic.arrays import Floats, Ints
from autotelic.spaces import Box

if TYPE_CHECKING:
    from autotelic.explorer.memory import Memory
    from autotelic.explorer.regions import Regions
    from autotelic.explorer.view import View


class Environment(Protocol):
    """A robot: actions in, outcomes out.

    All else is optional:

    - `simulated = True`: moving it costs nothing but time. Any other robot counts as real, and a
      run moves it only as often as its budget says.
    - `origin` (k,): the outcome of doing nothing. The default is the middle of the goal space.
    - `test_goals` (n, k): reachable goals, in an order such that the first few are a fair sample.
    - `units`: a text for each dimension of outcome, for the axes of figures.
    - `tolerance`: how far, in its units, an outcome may vary with the batch that it is in.
    - `context_space` and `contexts(n)`: where n independent copies of the robot now are. Row i of
      a batch moves copy i. `set_contexts(contexts)` puts the copies somewhere, and
      `test_contexts` (n, c) says where each test goal starts.
    - `frames(action, goal)`: RGB images (height, width, 3) of one rollout, with the goal marked,
      to be shown at 12.5 a second.
    - `rollout_metadata`: what to keep with the latest batch, as `Explorer.tell` takes it.
    - `close()`: let go of processes and devices.
    - `cores`, a constructor keyword: how many cores it may use. Outcomes must not depend on it.
    """

    @property
    def action_space(self) -> Box:
        """The actions that it accepts."""

    @property
    def goal_space(self) -> Box:
        """Where goals are chosen. Outcomes may fall outside it."""

    def rollout(self, actions: Floats) -> Floats:
        """Try each action: (n, d) → (n, k). A row of NaN is a failed trial."""


class InterestMeasure(Protocol):
    """Scores regions, so that goals go where there is something to learn."""

    def progress(self, competences: Floats, times: Floats) -> float:
        """Sum up one region's history, oldest first, which may be empty. Times count rollouts.

        Called when that history changes, and by partitioners to judge a split or a merge.
        """

    def interest(self, progress: Floats, counts: Ints) -> Floats:
        """Score all regions at once, from their progress and numbers of goals: (r,), finite."""


class Partitioner(Protocol):
    """Decides where to split and merge regions. The host keeps them and their histories."""

    def revise(self, region: int, regions: "Regions") -> None:
        """Call `regions.split` or `regions.merge`, or neither, now that `region` has new goals.

        Also called once on the whole, empty space.
        """


class Schedule(Protocol):
    """Advances the maturational clock, from 0 (tightest limits) to 1 (none).

    A schedule that is at 1 from the start says so with the class attribute `instant = True`.
    """

    def advance(self, competences: Floats, view: "View") -> float:
        """Return the clock, between `view.clock` and 1.

        Called at the start and after each batch, with the competences of the goals that it
        finished, if any. They are also the last entries of `view.competences`.
        """


class InverseModel(Protocol):
    """Turns goals into actions."""

    def reach(self, goals: Floats, contexts: Floats, view: "View") -> Floats:
        """Return the best action for each goal: (n, k), (n, c) → (n, d).

        It changes no state and draws no random numbers. The memory holds at least one rollout.
        The host clips the actions to their bounds.
        """


class ForwardModel(Protocol):
    """Predicts outcomes.

    It may add `linearise(actions, contexts)`, which returns the outcomes (n, k) and their
    Jacobians (n, k, d), and is then used in place of finite differences.
    """

    def fit(self, memory: "Memory") -> None:
        """Learn from the memory. Called whenever it grows, and first with at least one rollout."""

    def predict(self, actions: Floats, contexts: Floats, memory: "Memory") -> Floats:
        """Return the expected outcomes: (n, d), (n, c) → (n, k). It changes no state."""


class Goals(NamedTuple):
    """Goals that each come with a past rollout to start from."""

    points: Floats
    starts: Ints
    """Rows of the memory, or −1 for none."""


class Selector(Protocol):
    """Chooses goals or, under a method that explores actions, actions.

    It may add `learn(points, competences)`, which is told how its choices turned out, and
    `explores = "goals"` if it cannot choose actions.
    """

    def select(self, n: int, view: "View") -> Floats | Goals:
        """Return n points of `view.space`. The host brings them within the current limits."""


class Attempts(NamedTuple):
    """Goals that are each about to get one more rollout."""

    goals: Floats
    contexts: Floats
    starts: Ints
    """Rows of the memory to start from: the selector's choice, or else the nearest to the goal
    when it was chosen. A rollout for the goal that comes nearer takes its place."""
    latest: Ints
    """The row of the memory that holds the latest rollout for this goal, or −1."""


class Variation(Protocol):
    """Chooses what to try for a goal: the inverse model's action (`view.reach`), or another.

    It may add `rollouts`: the most that one goal gets. The default is 1.
    """

    def vary(self, attempts: Attempts, view: "View") -> Floats:
        """Return an action for each attempt: (n, d). The host clips them to the current limits."""


class Competence(Protocol):
    """Says how well a goal was reached.

    With `hindsight = True`, each outcome also counts in its region as a goal that was reached.
    """

    def competence(self, goals: Floats, outcomes: Floats, view: "View") -> Floats:
        """Return (n,) values of at most 0. At 0 the goal is reached, and gets no more rollouts."""


@attrs.frozen(kw_only=True)
class Method:
    """A named choice of parts. It is data: the Explorer has the only loops."""

    summary: str
    """One sentence, for `autotelic plugins`."""
    parts: Mapping[str, str | Mapping[str, Any]]
    """For each kind, a name or a table as in a config."""
    explores: Literal["goals", "actions"] = "goals"
    """What the selector chooses."""
    limits: Mapping[str, Any] = attrs.field(factory=dict)
    """Its own `[limits]` table: what the maturational clock holds back."""
    warmup: int = 30
    """Random actions to start with. At most a tenth of the horizon is spent so."""
    batch: int = 32
    """The batch of a run whose config gives none."""
