"""Compares `reach` with lookup on the same rollouts. It measures what --out lacks, then prints."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np

import pages
from accuracy import pyribs_selector
from accuracy.awkward import CASES, FAILING, Case, Rng, Robot
from accuracy.measuring import kept
from autotelic import Explorer, Floats

GOALS, CELLS = 200, 40
"""Goals are spread out: at most one in each cell of a grid over the outcomes of other actions."""


def explore(explorer: Explorer, robot: Robot, rollouts: int, rng: Rng, batch: int = 16) -> None:
    while explorer.rollouts < rollouts:
        trials = explorer.ask(batch, robot.context_space and robot.context_space.sample(rng, batch))
        explorer.tell(trials, robot.rollout(trials.actions, rng))


def collect(case: Case, robot: Robot, seed: int, rng: Rng) -> Explorer:
    """Return an Explorer with default settings that has made, or has been given, the rollouts."""
    space, count = robot.action_space, case.rollouts
    new = partial(Explorer, space, robot.goal_space, context_space=robot.context_space, seed=seed)
    explorer = new(horizon=count)
    if case.log in ("explored", "fine-tuned"):
        explore(explorer, robot, count, rng)
    batches = []
    if case.log == "fine-tuned":
        tuned = explorer.trials.actions[-1]
        batches = space.clip(tuned + 1e-3 * space.width * rng.normal(size=(25, 16, space.dim)))
    elif case.log == "random":
        batches = [space.sample(rng, count)]
    elif case.log == "wandering":  # Each pose follows from the last, as in a recording.
        poses = 0.1 * space.width * rng.normal(size=(count, space.dim))
        for row in range(1, count):
            poses[row] += 0.9 * poses[row - 1]
        batches = [space.clip(poses)]
    elif case.log == "cma-me":
        settings = {"sigma": 0.15, "ranker": "2imp", "cells": 3_000}
        config = pyribs_selector.config(settings, np.array([[0.0, 0], [1, 1]]))
        batch = config.pop("batch")
        explore(rival := new(**config), robot, count, rng, batch)
        batches = [rival.trials.actions]
    for actions in batches:
        explorer.observe(actions, robot.rollout(actions, rng))
    return explorer


def goals_for(robot: Robot, slow: bool) -> Floats:
    rng, space = np.random.default_rng(2**20), robot.action_space
    actions = space.sample(rng, GOALS if slow else 10_000)
    alike = space.from_unit(rng.random((len(actions), 1)))  # Such actions go furthest.
    actions += rng.random((len(actions), 1)) ** 2 * (alike - actions) * (not slow)
    outcomes = (robot.truth or robot.rollout)(actions, rng)
    outcomes = outcomes[np.isfinite(outcomes).all(axis=1)]
    cells = (CELLS * (outcomes - outcomes.min(axis=0)) / np.ptp(outcomes, axis=0)).astype(int)
    return rng.permutation(outcomes[np.unique(cells, axis=0, return_index=True)[1]])[:GOALS]


def measure(name: str, seed: int) -> dict[str, float]:
    robot, rng = CASES[name].robot(), np.random.default_rng(seed)
    explorer, space = collect(CASES[name], robot, seed, rng), robot.goal_space
    # Noise would carry goals out of reach, so a noisy arm gets those of a quiet one.
    goals = goals_for(CASES["arm-7"].robot() if "noisy" in name else robot, "-v5" in name)
    contexts = robot.context_space and robot.context_space.sample(rng, len(goals))
    memory, tries = explorer.view.memory, 20 if "noisy" in name else 1
    rows = memory.nearest(space.to_unit(goals), 1, contexts)[1][:, 0]

    def misses(actions: Floats) -> Floats:
        rollout = robot.truth or robot.rollout
        return np.array([space.distance(rollout(actions, rng), goals) for _ in range(tries)])

    ours = misses(explorer.reach(goals, contexts))
    lookup = misses(robot.action_space.from_unit(memory.actions[rows]))
    within = ours <= (1 + 1e-6) * explorer.expected_miss(goals, contexts).bound
    diagonal, outcomes = float(np.linalg.norm(space.width)), explorer.trials.outcomes
    return {
        "lookup": np.nan_to_num(lookup, nan=diagonal).mean(),
        "ours": np.nan_to_num(ours, nan=diagonal).mean(),
        "within": within[np.isfinite(ours)].mean(),
        "failed": np.isnan(ours).mean(),
        "first": np.isnan(outcomes[:100, 0]).mean(),
        "late": np.isnan(outcomes[-len(outcomes) // 4 :, 0]).mean(),
        "covered": (explorer.support(goals).gaps < 0.05).mean(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("out/reaching"))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--docs", action="store_true", help="rewrite the docs' tables")
    options = parser.parse_args()
    ratios, failures = [], []
    for name in CASES:
        # The defaults were chosen on seeds below 100.
        seeds = range(100, 100 + options.seeds)
        runs = [kept(options.out / name / f"{s}.json", partial(measure, name, s)) for s in seeds]
        mean = {key: np.mean([run[key] for run in runs]) for key in runs[0]}
        worst = max(run["ours"] / run["lookup"] for run in runs)
        figures = f"{mean['lookup']:.3g} {mean['ours'] / mean['lookup']:.2f} {worst:.2f}"
        ratios.append([name, *figures.split(), f"{mean['within']:.0%}"])
        if name in FAILING:
            shares = [f"{mean[key]:.1%}" for key in ("first", "late", "failed", "covered")]
            failures.append([name, *shares])
    against = ["Case", "Lookup's error", "`reach` ÷ lookup", "Worst seed", "Within the bound"]
    failing = ["Case", "First 100 fail", "Last quarter fail", "`reach` fails", "Goals covered"]
    tables = {
        "lookup": pages.markdown(against, ratios),
        "failing": pages.markdown(failing, failures),
    }
    print(*tables.values(), sep="\n\n")
    if options.docs:
        pages.fill(pages.DOCS / "reaching.md", tables)


if __name__ == "__main__":
    main()
