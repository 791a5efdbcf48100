"""Adds the saved folders that the present format lacks: python tests/storage/saved/make.py

Every later release must open and resume them, so once a format is released they are never remade.
"""

from pathlib import Path

import autotelic
from autotelic.storage.migrations import FORMAT

METHODS = {"sagg-riac": {}, "hervouet": {}, "frontier": {"forward": {"width": 16}}}
HERE = Path(__file__).with_name(f"format-{FORMAT}")


def save_run(method: str, folder: Path) -> None:
    config = {
        "method": method,
        **METHODS[method],
        "budget": 200,
        "batch": 8,
        "environment": {"use": "arm", "joints": 3, "noise": 0.01},
        "evaluation": {"count": 10, "every": 100},
    }
    autotelic.run(config, folder, report=False)


def save_explorer(folder: Path) -> None:
    arm = autotelic.make("environment", "arm", joints=3)
    explorer = autotelic.Explorer(arm.action_space, arm.goal_space, method="sagg-riac")
    for batch in range(25):
        trials = explorer.ask(8)
        outcomes = arm.rollout(trials.actions)
        if batch == 3:
            outcomes[0] = float("nan")
        explorer.tell(trials, outcomes, metadata={"batch": batch})
    explorer.ask(2)
    explorer.save(folder)


if __name__ == "__main__":
    for method in METHODS:
        if not (HERE / f"run-{method}").exists():
            save_run(method, HERE / f"run-{method}")
    if not (HERE / "explorer").exists():
        save_explorer(HERE / "explorer")
    for lock in HERE.rglob(".lock"):
        lock.unlink()
