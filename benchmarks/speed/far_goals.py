"""How soon the paper's method is of use on the full simulators."""

import tempfile

import numpy as np

import autotelic
from pages import markdown

ROLLOUTS = 3_000
SEEDS = 3


def against_standing_still() -> str:
    """Far goals are the farther half of the test goals, in the unit box."""

    def share(simulator: str, seed: int) -> float:
        config = {"environment": simulator, "method": "sagg-riac", "budget": ROLLOUTS, "seed": seed}
        config["evaluation"] = {"count": 200, "every": ROLLOUTS}
        with tempfile.TemporaryDirectory() as folder:
            run = autotelic.run(config, folder, cores=1, report=False)
            ours, still = (
                np.linalg.norm((reached - run.test_goals) / run.goal_space.width, axis=1)
                for reached in (run.evaluations[-1].outcomes, run.origin)
            )
        far = still > np.median(still)
        return ours[far].mean() / still[far].mean()

    simulators = ("quadruped-pybullet", "quadruped-brax")
    rows = ([f"`{name}`", *(f"{share(name, s):.2f}" for s in range(SEEDS))] for name in simulators)
    return markdown(["Simulator", *(f"Seed {seed}" for seed in range(SEEDS))], rows)
