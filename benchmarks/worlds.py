"""Measure whether the choice of goals matters in each world, and rewrite docs/worlds.md's figures.

    python benchmarks/worlds.py [WORLD ...] [--jobs 2]

A world is admitted if an oracle's choice of group at least halves the error of a uniform choice,
under the default method. Studies are kept in --out and resumed from there. After a change to an
algorithm or a world, delete it first.
"""

import argparse
import subprocess
import sys
from pathlib import Path

import attrs
import numpy as np

import autotelic
from autotelic import Floats, Ints
from pages import DOCS, fill, markdown

SEEDS = 10
ADMITTED = 0.5
"""The highest ratio of the oracle's error to the uniform choice's that admits a world."""
BUDGETS = {"dice": [1_000], "workshop": [1_000], "magnet": [2_000], "tools": [3_000, 6_000]}
WEIGHTS = {
    "dice": {0: {"ball": 1}},
    "workshop": {0: {"snake": 99, **{f"lever{i + 1}": 1 for i in range(11)}}},
    "magnet": {0: {"crate": 1}, 1_000: {"iron": 1}},
    "tools": {
        0: {"stick1": 1, "stick2": 1},
        1_500: {"stick1": 1, "stick2": 1, "toy1": 4, "toy2": 4},
    },
}
"""For each world, and from each time on, the weights of the groups that are worth a goal."""
FILMED = {
    "dice": ("ball", "0.8,0.7"),
    "workshop": ("snake", "0.7,-0.3"),
    "magnet": ("iron", "-0.5,-0.8"),
    "tools": ("toy1", "0.9,-0.7"),
}
"""The group and the goal of each world's GIF."""


@attrs.define(kw_only=True)
class Oracle:
    """An interest measure that learns nothing, since it is told which groups are worth a goal."""

    world: str
    """The environment, with its default options."""
    _groups: list[str] = attrs.field(init=False)

    def __attrs_post_init__(self) -> None:
        self._groups = list(autotelic.make("environment", self.world).goal_space.groups)

    def progress(self, competences: Floats, times: Floats) -> float:
        """Return the time of a group's latest goal, so that `interest` can tell the time."""
        return float(times.max(initial=0))

    def interest(self, progress: Floats, counts: Ints) -> Floats:
        stages = WEIGHTS[self.world]
        weights = stages[max(time for time in stages if time <= progress.max())]
        return np.array([weights.get(group, 0.0) for group in self._groups])


def measure(world: str, budget: int, out: Path, jobs: int) -> autotelic.Study:
    """Run the oracle and the uniform choice on each seed, and test them at the end."""
    oracle = {"use": f"{Path(__file__).resolve()}:Oracle", "world": world}
    config = {
        "environment": world,
        "budget": budget,
        "seeds": SEEDS,
        "evaluation": {"every": budget},
        "variants": {"oracle": {"interest": oracle}, "uniform": {"interest": "uniform"}},
    }
    return autotelic.compare(config, out / f"{world}-{budget}", jobs=jobs, report=False)


def film(world: str, study: autotelic.Study) -> None:
    """Replay what the oracle's first seed learned."""
    (group, goal), run = FILMED[world], study.finished["oracle"][0]
    gif = DOCS / "figures" / f"{world}.gif"
    replay = ["replay", run.folder, "--on", group, f"--goal={goal}", "--out", gif]
    subprocess.run([sys.executable, "-m", "autotelic", *replay, "--trust", __file__], check=True)


def mean_of(errors: Floats) -> str:
    return f"{errors.mean():.3g} ± {errors.std(ddof=1) / np.sqrt(len(errors)):.1g}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("worlds", nargs="*", metavar="WORLD", help="By default, all of them.")
    parser.add_argument("--out", type=Path, default=Path("out/worlds"))
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    if unknown := set(options.worlds) - set(BUDGETS):
        parser.error(f"There is no world {min(unknown)}. There are: {', '.join(BUDGETS)}.")

    rows = []
    for world in options.worlds or BUDGETS:
        for budget in BUDGETS[world]:
            study = measure(world, budget, options.out, options.jobs)
            oracle, uniform = (study.scores[name]["error"] for name in ("oracle", "uniform"))
            ratio = oracle.mean() / uniform.mean()
            errors = mean_of(oracle), mean_of(uniform)
            halved = "Yes" if ratio <= ADMITTED else "No"
            rows.append([f"`{world}`", f"{budget:,}", *errors, f"{ratio:.2f}", halved])
            print(*rows[-1], sep="\t", flush=True)
        film(world, study)
    if not options.worlds:
        header = ["World", "Rollouts", "Oracle's error", "Uniform's error", "Ratio", "Halved"]
        fill(DOCS / "worlds.md", {"admission": markdown(header, rows)})


if __name__ == "__main__":
    main()
