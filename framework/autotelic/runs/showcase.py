"""Chooses goals that show what a run learned, for a replay that is given none."""

import numpy as np

from autotelic.arrays import Floats
from autotelic.runs.goal_search import STILL, farthest_first
from autotelic.runs.record import Run
from autotelic.spaces import Box
from autotelic.storage.saving import Explorer


def moved_shares(space: Box, outcomes: Floats) -> dict[str, float]:
    """Return for each group the share of these outcomes in which it left its commonest place."""
    cells = np.round(space.to_unit(outcomes) / STILL)

    def share(points: Floats) -> float:
        return 1 - np.unique(points, axis=0, return_counts=True)[1].max() / len(points)

    return {name: share(cells[:, on]) if len(cells) else 0.0 for name, on in space.groups.items()}


def hardest_group(run: Run) -> str | None:
    """Return the group that random actions moved least often, and then that the run did.

    Groups that never moved, and after them untested ones, are chosen only for want of others.
    """
    aimless = np.isnan(run.goals).all(axis=1)
    by_chance = moved_shares(run.goal_space, run.outcomes[~run.failed & aimless])
    in_all = moved_shares(run.goal_space, run.outcomes[~run.failed])
    return min(
        in_all,
        key=lambda name: (not in_all[name], name in run.untested, by_chance[name], in_all[name]),
        default=None,
    )


def goals_to_show(run: Run, explorer: Explorer, on: list[int], count: int) -> Floats:
    """Return goals for these dimensions that lie far from the origin and from each other.

    They are test goals within what was reached, or else outcomes.
    """
    goals = run.test_goals[:, on]
    goals = goals[~np.isnan(goals).any(axis=1)]
    goals = goals[~explorer.support(goals, on=on).outside] if len(goals) else goals
    space = run.goal_space.select(on)
    if not len(goals):
        goals = space.clip(run.outcomes[~run.failed][:, on])
    points = np.vstack([run.origin[on], goals])
    chosen = farthest_first(space.unit.embed(space.to_unit(points)), count + 1)
    return points[chosen[1:] if len(chosen) > 1 else chosen]
