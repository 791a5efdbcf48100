"""Runs one method on one task, and keeps the result so that the benchmark can resume."""

import json
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

import autotelic
from accuracy import pyribs_selector
from accuracy.tasks import TASKS

BUDGET = 10_000
PAPERS = (
    *("actuator-random", "actuator-riac", "sagg-random", "sagg-riac"),
    *("mcsagg-out", "mcsagg-in-out", "hervouet"),
)
PYRIBS = tuple(pyribs_selector.SETTINGS)
LOOKUP = ("sagg-random+nearest", "sagg-riac+nearest", "mcsagg-out+nearest")
ABLATED = ("quadruped-fast", "arm-50", "noisy-arm")
ABLATION_SEEDS = 3
ABLATIONS = {
    "no blending": {"variation": {"recombine": 0}},
    "no steering": {"variation": {"steps": 0}},
    "one candidate": {"variation": {"candidates": 1}},
    "no unguided or fresh starts": {"variation": {"unguided": 0, "fresh": 0}},
    "no gating": {"forward": {"gated": False}},
    "no kriging": {"inverse": {"neighbours": 1}},
    "no caution": {"inverse": {"caution": 0}},
    "no denoising": {"selector": {"denoise": False}},
    "goals by competence progress": {"selector": "modes"},
}
_TUNING_SEEDS = (100, 101)
_NOISY_REPEATS = 40


def kept(path: Path, compute: Any) -> Any:
    """Return the JSON in a file, computing it first if need be."""
    if not path.exists():
        text = json.dumps(compute())
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".tmp").write_text(text)
        path.with_suffix(".tmp").replace(path)
    return json.loads(path.read_text())


def measure(out: Path, task: str, method: str, seeds: list[int]) -> None:
    """Leave a learning curve in out/task/method/seed.json for each seed."""
    config = _config(out, task, method)
    drawn = ("frontier",) if TASKS[task].slow else ("frontier", "sagg-riac+nearest", *PYRIBS)
    every = (2_000 if TASKS[task].slow else 500) if method in drawn else BUDGET
    for seed in seeds:
        kept(
            out / task / method / f"{seed}.json", lambda s=seed: _curve(out, task, config, s, every)
        )


def _config(out: Path, task: str, method: str) -> dict[str, Any]:
    """Read names such as "sagg-riac+nearest", "cma-me+model" and "frontier, no gating"."""
    name, _, ablation = method.partition(", ")
    name, _, inverse = name.partition("+")
    if name not in pyribs_selector.SETTINGS:
        return {
            "method": name,
            **({"inverse": inverse} if inverse else {}),
            **ABLATIONS.get(ablation, {}),
        }
    tuned_on = "quadruped-fast" if TASKS[task].slow else task
    settings = kept(out / tuned_on / f"{name}.json", lambda: _tune(out, tuned_on, name))
    return {**_pyribs(out, task, settings), "inverse": inverse or "nearest"}


def _pyribs(out: Path, task: str, settings: dict[str, Any]) -> dict[str, Any]:
    space = autotelic.make("environment", TASKS[task].environment).goal_space
    return {
        **pyribs_selector.config(settings, space.to_unit(_goals(out, task))),
        "inverse": "nearest",
    }


def _tune(out: Path, task: str, family: str) -> dict[str, Any]:
    def error(settings: dict[str, Any]) -> float:
        config = _pyribs(out, task, settings)
        return sum(_curve(out, task, config, seed, BUDGET)[-1]["error"] for seed in _TUNING_SEEDS)

    return min(pyribs_selector.SETTINGS[family], key=error)


def _goals(out: Path, task: str) -> autotelic.Floats:
    def find() -> list[list[float]]:
        evaluation = {"count": 200 if TASKS[task].slow else 500, "search": 100_000}
        config = {"environment": TASKS[task].environment, "evaluation": evaluation}
        with tempfile.TemporaryDirectory() as folder:
            config.update(method="actuator-random", budget=500, horizon=5_000)
            return autotelic.run(config, folder, cores=1, report=False).test_goals.tolist()

    return np.array(kept(out / task / "goals.json", find))


def _curve(
    out: Path, task: str, config: dict[str, Any], seed: int, every: int
) -> list[dict[str, float]]:
    """Return errors in the unit box, less any noise floor, with the CPU time spent by then."""
    goals, bench = _goals(out, task), autotelic.make("environment", TASKS[task].environment)
    space, noise = bench.goal_space, TASKS[task].environment.get("noise", 0)
    repeats = _NOISY_REPEATS if noise else 1
    floor = noise * np.sqrt(np.pi / 2) / space.width[0]  # The mean of a Rayleigh distribution.

    def error(actions: autotelic.Floats) -> float:
        outcomes = bench.rollout(actions.repeat(repeats, axis=0))
        outcomes = np.where(np.isfinite(outcomes), outcomes, bench.origin)
        misses = space.difference(outcomes, goals.repeat(repeats, axis=0)) / space.width
        return float(np.linalg.norm(misses, axis=1).mean() - floor)

    curve: list[dict[str, float]] = []

    def test(now: autotelic.Progress) -> None:
        nonlocal start
        if now.rollouts // every > len(curve):
            paused, memory = time.process_time(), now.explorer.view.memory
            point = {"rollouts": now.rollouts, "cpu": paused - start}
            point["error"] = point["nearest"] = error(now.explorer.reach(goals))
            if config.get("inverse") != "nearest" and now.rollouts == BUDGET:
                known = memory.actions[memory.nearest(space.to_unit(goals))[1][:, 0]]
                point["nearest"] = error(bench.action_space.from_unit(known))
            curve.append(point)
            start += time.process_time() - paused

    shared = {"environment": TASKS[task].environment, "budget": BUDGET, "seed": seed}
    start = time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        untested = {**shared, **config, "evaluation": {"count": 0, "every": BUDGET}}
        autotelic.run(untested, folder, callback=test, cores=1, report=False)
    return curve
