"""Measure the default on worlds of objects, and rewrite the tables of docs/groups.md.

    python benchmarks/objects.py [rivals] [distractors] [cost] [figure] [--jobs 2]

Studies are kept in --out and resumed from there. After a change to an algorithm, delete it first.
"""

import argparse
import itertools
import shutil
import time
from pathlib import Path
from typing import Any

import numpy as np

import autotelic
from autotelic import Floats
from object_worlds import Croquet, Depot
from pages import DOCS, fill, markdown

BUDGET, SEEDS, TUNING_SEEDS = 6_000, list(range(10)), [100, 101, 102]
UNSEEN = Path(__file__).resolve().with_name("object_worlds.py")
WORLDS = {
    "tools": ("tools", ("toy1", "toy2")),
    "depot": (f"{UNSEEN}:Depot", Depot.hardest),
    "croquet": (f"{UNSEEN}:Croquet", Croquet.hardest),
}
"""Each world's environment, and its hardest objects."""
CHOICES = {
    "random": {"method": "modular-random"},
    "progress": {"method": "modular-active"},
    "improvement": {"method": "modular-active", "interest": "improvement"},
}
SIGMAS = (0.01, 0.025, 0.05, 0.1)
BABBLING = {
    f"{name}, σ {sigma}": {**choice, "variation": {"sigma": sigma}}
    for (name, choice), sigma in itertools.product(CHOICES.items(), SIGMAS)
}
RANDOM = {"method": "actuator-random", "inverse": "nearest"}
MORE_DISTRACTORS = {"wanderers": 9, "ornaments": 9}
GROUP_COUNTS, TIMED_ROLLOUTS, BATCH = (5, 50), 2_048, 32


def errors(
    world: str, variants: dict[str, Any], seeds: list[int], out: Path, jobs: int, **options: Any
) -> dict[str, Floats]:
    """Return each variant's mean error on the world's hardest objects, for each seed."""
    environment, hardest = WORLDS[world]
    config = {
        "environment": {"use": environment, **options},
        "budget": BUDGET,
        "seeds": seeds,
        "evaluation": {"every": BUDGET},
        "variants": variants,
    }
    study = autotelic.compare(config, out, jobs=jobs, report=False)
    return {
        name: np.array([np.mean([run.errors[group] for group in hardest]) for run in runs])
        for name, runs in study.finished.items()
    }


def default(world: str, out: Path, jobs: int) -> Floats:
    return errors(world, {"default": {}}, SEEDS, out / f"{world}-default", jobs)["default"]


def rivals(out: Path, jobs: int) -> str:
    rows = []
    for world in WORLDS:
        tuning = errors(world, BABBLING, TUNING_SEEDS, out / f"{world}-tuning", jobs)
        best = min(tuning, key=lambda name: tuning[name].mean())
        others = {"babbling": BABBLING[best], "random": RANDOM}
        theirs, ours = errors(world, others, SEEDS, out / world, jobs), default(world, out, jobs)
        cells = map(mean_of, (theirs["random"], theirs["babbling"], ours))
        ratio = ours.mean() / theirs["babbling"].mean()
        rows.append([f"`{world}`", *cells, f"{ratio:.2f}", best])
    header = ["World", "Random actions", "Babbling", "Default", "Ratio", "Babbling's best setting"]
    return markdown(header, rows)


def distractors(out: Path, jobs: int) -> str:
    rows = []
    for world in WORLDS:
        usual, folder = default(world, out, jobs), out / f"{world}-distracted"
        more = errors(world, {"default": {}}, SEEDS, folder, jobs, **MORE_DISTRACTORS)["default"]
        ratio = more.mean() / usual.mean()
        rows.append([f"`{world}`", mean_of(usual), mean_of(more), f"{ratio:.2f}"])
    return markdown(["World", "8 distractors", "18 distractors", "Ratio"], rows)


def cost(out: Path, jobs: int) -> str:
    """Time the learner where every group can be learned, and where most are distractors."""
    rows = []
    for label, learnable in [("All can be learned", None), ("All but 3 are distractors", 3)]:
        seconds_for(3, 3)  # So that compiling is not timed.
        few, many = (seconds_for(count, learnable or count) for count in GROUP_COUNTS)
        rows.append([label, f"{1e3 * few:.2f}", f"{1e3 * many:.2f}", f"{many / few:.1f}"])
    return markdown(["Groups", *(f"{count} groups" for count in GROUP_COUNTS), "Ratio"], rows)


def seconds_for(groups: int, learnable: int) -> float:
    """Return the learner's CPU time for each rollout. Half of the other groups are noise."""
    rng, noisy = np.random.default_rng(0), (groups - learnable) // 2
    mixing, width = rng.normal(size=(8, 2 * learnable)), 2 * groups
    pairs = {f"object{i}": [2 * i, 2 * i + 1] for i in range(groups)}
    explorer = autotelic.Explorer(
        autotelic.Box([-1] * 8, [1] * 8), autotelic.Box([-1] * width, [1] * width, groups=pairs)
    )
    start = time.process_time()
    for _ in range(TIMED_ROLLOUTS // BATCH):
        trials = explorer.ask(BATCH)
        moved = np.hstack(
            [np.tanh(trials.actions @ mixing), rng.normal(0, 0.3, (BATCH, 2 * noisy))]
        )
        explorer.tell(trials, np.pad(moved, [(0, 0), (0, width - moved.shape[1])]))
    return (time.process_time() - start) / TIMED_ROLLOUTS


def figure(out: Path, jobs: int) -> str:
    """Draw the order in which the default turns to the objects of `tools`."""
    config = {"environment": "tools", "budget": BUDGET, "seeds": SEEDS[:5]}
    config |= {"evaluation": {"every": BUDGET // 15}, "variants": {"frontier": {}}}
    autotelic.compare(config, out / "figure", jobs=jobs)
    shutil.copy(out / "figure" / "figures" / "groups.svg", DOCS / "figures" / "groups.svg")
    return "![Each group's share of goals, interest and error over time](figures/groups.svg)"


def mean_of(values: Floats) -> str:
    return f"{values.mean():.3f} ± {values.std(ddof=1) / np.sqrt(len(values)):.3f}"


def main() -> None:
    tables = {each.__name__: each for each in (rivals, distractors, cost, figure)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help="By default, all of them.")
    parser.add_argument("--out", type=Path, default=Path("out/objects"))
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    if unknown := set(options.tables) - tables.keys():
        parser.error(f"There is no table {min(unknown)}. There are: {', '.join(tables)}.")
    for name in options.tables or tables:
        table = tables[name](options.out, options.jobs)
        print(table, flush=True)
        fill(DOCS / "groups.md", {name: table})


if __name__ == "__main__":
    main()
