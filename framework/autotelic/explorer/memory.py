"""Every rollout that succeeded, in the unit box, with a search by outcome."""

import numpy as np

from autotelic.arrays import Floats, Growing, Ints
from autotelic.explorer.neighbours import Neighbours
from autotelic.spaces import Box

_SAME = 1e-6
_REPEATS = 1000
_BALANCED_BY = 1024


class Memory:
    """The rollouts that succeeded, oldest first. Its arrays are read-only.

    Attributes:
        action_space: The unit box of actions, with their periods.
        goal_space: The unit box of goals. Outcomes may lie outside it.
        context_space: The unit box of contexts, or None.
    """

    def __init__(self, action_space: Box, goal_space: Box, context_space: Box | None) -> None:
        self.action_space, self.goal_space = action_space, goal_space
        self.context_space = context_space
        self._actions = Growing(action_space.dim)
        self._outcomes = Growing(goal_space.dim)
        self._contexts = Growing(context_space.dim if context_space else 0)
        self._tries: dict[int, tuple[int, int]] = {}
        self._checked, self._repeats = 0, Growing()
        self._hurried = False
        self._by_outcome = Neighbours(goal_space)
        self._by_situation: dict[float, tuple[float, Neighbours, Growing]] = {}
        self._balanced = 0, 1.0

    def __len__(self) -> int:
        return len(self._actions.rows)

    @property
    def actions(self) -> Floats:
        """(n, d)"""
        return self._actions.rows

    @property
    def outcomes(self) -> Floats:
        """(n, k)"""
        return self._outcomes.rows

    @property
    def contexts(self) -> Floats:
        """(n, c), where c is 0 without contexts."""
        return self._contexts.rows

    @property
    def repeats(self) -> Floats:
        """For each action that was tried again in the same context, how far its outcome moved."""
        for row in range(self._checked, len(self)):
            # Rounded, as an action that went to the robot and back may be off in its last digit.
            tried = np.concatenate([self.actions[row], self.contexts[row]], dtype=np.float32)
            first, latest = self._tries.get(key := hash(tried.tobytes()), (row, row))
            self._tries[key] = first, row
            if first != row:  # The nearer of two earlier tries, so that one glitch shows once.
                gaps = self.goal_space.distance(self.outcomes[[first, latest]], self.outcomes[row])
                self._repeats.extend([gaps.min() if gaps.min() > _SAME else 0.0])
        self._checked = len(self)
        return self._repeats.rows

    @property
    def noise(self) -> float:
        """The mean squared noise in an outcome, from the latest repeats.

        The largest is left out, as it may be a glitch. So it is 0 until two have differed.
        """
        gaps = np.sort(self.repeats[-_REPEATS:])[:-1].clip(max=1)
        return float(np.mean(gaps**2) / 2) if len(gaps) else 0.0

    def embed(self, actions: Floats, contexts: Floats) -> Floats:
        """Return actions beside their contexts, as points to measure straight distances between."""
        starts = self.context_space.embed(contexts) if self.context_space else contexts
        return np.concatenate([self.action_space.embed(actions), starts], axis=-1)

    def nearest(
        self,
        goals: Floats,
        count: int = 1,
        contexts: Floats | None = None,
        context_weight: float = 1.0,
    ) -> tuple[Floats, Ints]:
        """Return the distances and rows of the outcomes nearest to each goal, nearest first.

        Both have shape (n, count), or fewer columns if the memory has too few distinct outcomes.
        With `contexts`, the distance also covers the starting state, rescaled to vary as much as
        outcomes do and then multiplied by `context_weight`. During `ask`, the search of over
        16,384 rollouts is approximate, as the paper's is.
        """
        if contexts is None or self.context_space is None or context_weight == 0:
            return self._by_outcome.query(self.outcomes, goals, count, self._hurried)
        weight = context_weight * self._balance()
        if self._by_situation.get(context_weight, (None,))[0] != weight:
            cycle = np.concatenate([self.goal_space.cycle, weight * self.context_space.cycle])
            space = Box(0 * cycle, 0 * cycle + 1, period=[length or None for length in cycle])
            self._by_situation[context_weight] = weight, Neighbours(space), Growing(space.dim)
        _, index, points = self._by_situation[context_weight]
        new = slice(len(points), None)
        points.extend(np.hstack([self.outcomes[new], weight * self.contexts[new]]))
        return index.query(points.rows, np.hstack([goals, weight * contexts]), count, self._hurried)

    def _balance(self) -> float:
        """Return the outcomes' spread over the contexts', so that a loose box outweighs neither.

        It goes by the first 2ⁿ rollouts, and so changes seldom and soon settles.
        """
        count = min(1 << len(self).bit_length() >> 1, _BALANCED_BY)
        if count != self._balanced[0]:
            outcomes, contexts = (
                np.abs(rows[:count] - np.median(rows[:count], axis=0)).mean(axis=0).max()
                for rows in (self.outcomes, self.contexts)
            )
            self._balanced = count, outcomes / contexts if outcomes and contexts else 1.0
        return self._balanced[1]

    def _add(self, actions: Floats, outcomes: Floats, contexts: Floats) -> None:
        self._actions.extend(actions)
        self._outcomes.extend(outcomes)
        self._contexts.extend(contexts)
