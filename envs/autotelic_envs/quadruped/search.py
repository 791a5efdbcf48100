"""Makes the quadrupeds' test goals: python -m autotelic_envs.quadruped.search FOLDER.

One long MAP-Elites search on the reduced model finds gaits for all that the robot can reach. It
shares no code and no seed with any method under test. Each simulator then walks an even sample of
those gaits itself, and its goals are the outcomes that slightly jittered gaits repeat.
"""

import argparse
from contextlib import closing
from pathlib import Path

import numpy as np

from autotelic import Environment, Floats, misses_on_repeating
from autotelic_envs.quadruped import environments
from autotelic_envs.quadruped.robot import ACTION_SPACE, GOAL_SPACE
from autotelic_envs.spreading import cells, one_per_cell

SEED = 0x7E57_60A1_5A12_0002
ROLLOUTS = 1_000_000
BATCH = 2048
CANDIDATES = 1200
COUNT = 500
# These three are in the unit box.
CELL = 0.008
JITTER = 0.002
REPEATED_WITHIN = 0.01


def search(
    environment: Environment, rollouts: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Return a gait for each cell that was reached, and its outcome in the unit box."""
    gaits, outcomes = np.empty((0, ACTION_SPACE.dim)), np.empty((0, 3))
    visits: Floats = np.empty(0)
    children = ACTION_SPACE.sample(rng, BATCH)
    for _ in range(rollouts // BATCH):
        found = GOAL_SPACE.to_unit(environment.rollout(children))
        walked = np.isfinite(found).all(axis=1)
        gaits = np.concatenate([children[walked], gaits])
        outcomes = np.concatenate([found[walked], outcomes])
        _, newest, cell = np.unique(cells(outcomes, CELL), return_index=True, return_inverse=True)
        gaits, outcomes = gaits[newest], outcomes[newest]
        visits = np.bincount(cell, np.r_[np.ones(walked.sum()), visits]).astype(np.float64)

        # Cells that few children have landed in are at the edge, and get most of the effort.
        parents = rng.choice(len(gaits), BATCH, p=(1 / visits) / (1 / visits).sum())
        children = jittered(gaits[parents], 10 ** rng.uniform(-2.3, -1.2, (BATCH, 1)), rng)
    return gaits, outcomes


def jittered(gaits: Floats, spread: Floats | float, rng: np.random.Generator) -> Floats:
    """Add Gaussian noise, with a standard deviation given in the unit box."""
    return ACTION_SPACE.clip(gaits + rng.normal(size=gaits.shape) * spread * ACTION_SPACE.width)


def repeatable_goals(environment: Environment, gaits: Floats, rng: np.random.Generator) -> Floats:
    """Return an even spread of the gaits' outcomes, leaving out those that were flukes."""
    outcomes = environment.rollout(gaits)
    spaces = ACTION_SPACE, GOAL_SPACE
    misses = misses_on_repeating(environment.rollout, spaces, gaits, outcomes, JITTER, rng)
    outcomes = outcomes[misses < REPEATED_WITHIN]
    return outcomes[one_per_cell(GOAL_SPACE.to_unit(outcomes), COUNT, rng)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write a CSV file for each simulator")
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(SEED)
    gaits, outcomes = search(environments.FastQuadruped(), ROLLOUTS, rng)
    gaits = gaits[one_per_cell(outcomes, CANDIDATES, rng)]
    for quadruped in environments.QUADRUPEDS:
        with closing(quadruped()) as environment:
            goals = repeatable_goals(environment, gaits, np.random.default_rng(SEED + 1))
        path = folder / f"{quadruped.simulator}.csv"
        np.savetxt(path, goals, fmt="%.4f", delimiter=",", header="u,v,theta", comments="")
        print(f"{path}: {len(goals)} goals")


if __name__ == "__main__":
    main()
