"""What each kind of component must define."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, Protocol

import attrs

from autotelic.arrays import Floats, Ints
from autotelic.interfaces.views import Limits, Regions, View
from autotelic.spaces import Box
from autotelic.trials.memory import Memory


class Environment(Protocol):
    """A robot: actions in, outcomes out.

    All else is optional:

    - `simulated = True`: moving it costs nothing but time. Any other robot counts as real, and a
      run moves it only as often as its budget says: one action at a time, with `contexts(1)`.
    - `origin` (k,): the outcome of doing nothing. The default is the middle of the goal space.
    - `test_goals` (n, k): reachable goals. With groups, each is tested on its own columns. Or give
      a dict of (n, the group's width) by name, to test only those groups.
    - `set_time(rollouts)`, for a world that changes: become what it is after so many exploring
      rollouts. It is called before each batch and each test, and the number may jump either way.
    - `units`: a text for each dimension of outcome, for the axes of figures.
    - `tolerance`: how far, in its units, a simulator's outcome may vary with its batch.
    - `context_space` and `contexts(n)`: where n independent copies of the robot now are. Row i of
      a batch moves copy i. `set_contexts(contexts)` puts the copies somewhere, and
      `test_contexts` (n, c) says where each test goal starts. It may be a dict too.
    - `frames(action, goal)`: RGB images (height, width, 3) of one rollout, with the goal marked,
      to be shown at 12.5 a second. The goal is NaN in any dimension that it leaves free.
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
    """Scores regions and groups, so that goals go where there is something to learn."""

    def progress(self, competences: Floats, times: Floats) -> float:
        """Sum up one region's history, oldest first, which may be empty. Times count rollouts.

        Called when that history changes, and by partitioners to judge a split or a merge.
        """

    def interest(self, progress: Floats, counts: Ints) -> Floats:
        """Score all regions at once, from their progress and numbers of goals: (r,), finite."""


class Partitioner(Protocol):
    """Decides where to split and merge regions. The host keeps them and their histories."""

    def revise(self, region: int, regions: Regions) -> None:
        """Call `regions.split` or `regions.merge`, or neither, now that `region` has new goals.

        Also called once on the whole, empty space.
        """


class Schedule(Protocol):
    """Advances the maturational clock, from 0 (tightest limits) to 1 (none)."""

    def advance(self, competences: Floats, view: View) -> float:
        """Return the clock, between `view.clock` and 1.

        Called at the start and after each batch, with the competences of the goals that it
        finished, if any. They are also the last entries of `view.competences`.
        """


class LimitShape(Protocol):
    """Says what the maturational clock holds back."""

    def allow(self, clock: float, origin: Floats, space: Box, action_space: Box) -> Limits:
        """Return the limits at a time before 1.

        `space` is the unit box of goals, and `origin` a point in it. `action_space` is in the
        user's units, as the component's options may be, but the limits are in the unit box.
        """


class Metric(Protocol):
    """Says how much a difference between rollouts counts. Its methods change no state."""

    def noise(self, memory: Memory) -> float:
        """Return the mean squared noise in an outcome, for `memory.noise`."""

    def context_scale(self, memory: Memory) -> float:
        """Return what `memory.nearest` multiplies contexts by. Each change rebuilds an index."""


class InverseModel(Protocol):
    """Turns goals into actions."""

    def reach(self, goals: Floats, contexts: Floats, view: View) -> Floats:
        """Return the best action for each goal: (n, k), (n, c) → (n, d).

        It changes no state and draws no random numbers. The memory holds at least one rollout.
        The host clips the actions to their bounds.
        """


class ForwardModel(Protocol):
    """Predicts outcomes."""

    def fit(self, memory: Memory) -> None:
        """Learn from the memory. Called whenever it grows, and first with at least one rollout."""

    def predict(self, actions: Floats, contexts: Floats, memory: Memory) -> Floats:
        """Return the expected outcomes: (n, d), (n, c) → (n, k). It changes no state."""


class Goals(NamedTuple):
    """Goals that each come with a past rollout to start from."""

    points: Floats
    starts: Ints
    """Rows of the memory, or −1 for none."""


class Selector(Protocol):
    """Chooses goals or, under a method that explores actions, actions."""

    def select(self, n: int, view: View) -> Floats | Goals:
        """Return n points of `view.space`. The host brings them within the current limits."""


class Attempts(NamedTuple):
    """Goals that are each about to get one more rollout."""

    goals: Floats
    contexts: Floats
    starts: Ints
    """Rows of the memory to start from: the selector's choice, or else the nearest to the goal
    when it was chosen. A rollout for the goal that comes nearer takes its place. With contexts,
    that is one that left the robot nearer than it was. After any other, it is sought anew."""
    latest: Ints
    """The row of the memory that holds the latest rollout for this goal. It is −1 before the
    first, and −2 if the latest failed or was idle."""


class Variation(Protocol):
    """Chooses what to try for a goal: the inverse model's action (`view.reach`), or another."""

    def vary(self, attempts: Attempts, view: View) -> Floats:
        """Return an action for each attempt: (n, d). The host clips them to the current limits."""


class Approaches(NamedTuple):
    """Rollouts that were aimed at goals, for a competence that defines `assess`."""

    goals: Floats
    outcomes: Floats
    began: Floats
    """(n, k): where the robot was when it was given the goal. With contexts that is the outcome of
    its trial before. Without them, and for its very first trial, it is the origin."""
    readings: Floats
    """A column for each dimension that the competence `reads`, in the user's units."""


class Competence(Protocol):
    """Says how well a goal was reached."""

    def competence(self, goals: Floats, outcomes: Floats, view: View) -> Floats:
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
    standby: Mapping[str, str | Mapping[str, Any]] = attrs.field(factory=dict)
    """Parts that it uses only when there is something to choose among: an `interest` if the goal
    space has groups, and a `partitioner` if it has none but the config names an interest."""
    twice: int = 0
    """With groups, so many of the first random actions are tried twice, to see what is noise."""
    any_group: float = 0.2
    """With groups, the share of goals whose group is drawn by lot, and not by its interest."""
