"""What a larger batch costs in error."""

import numpy as np

import autotelic
from autotelic.host.registry import installed
from autotelic_envs.quadruped.search import search
from pages import markdown
from speed.learner import costs, explorer_for

SIZES = (1, 8, 32, 128, 1024)
ROLLOUTS = 5_120
SEEDS = 3


def error_against_batch() -> str:
    """Defaults are chosen from this table, so it has goals of its own, not the test goals."""
    robot, rng = autotelic.make("environment", "quadruped-fast"), np.random.default_rng(1)
    goals = robot.goal_space.from_unit(rng.permutation(search(robot, 200_000, rng)[1])[:300])

    def error(method: str, batch: int, seed: int) -> float:
        explorer = explorer_for(robot, ROLLOUTS, method=method, seed=seed)
        costs(robot, lambda: explorer.ask(batch), explorer.tell, ROLLOUTS)
        misses = (robot.rollout(explorer.reach(goals)) - goals) / robot.goal_space.width
        return 1e3 * np.linalg.norm(misses, axis=1).mean()

    def row(method: str) -> list[str]:
        means = (np.mean([error(method, size, seed) for seed in range(SEEDS)]) for size in SIZES)
        return [f"`{method}`", *(f"{mean:.1f}" for mean in means)]

    methods = [
        entry.name for entry in installed().of_kind("method") if entry.distribution == "autotelic"
    ]
    return markdown(["Method", *(f"Batch {size:,}" for size in SIZES)], map(row, methods))
