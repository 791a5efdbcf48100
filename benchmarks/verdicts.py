"""Simulate studies, and rewrite the tables of docs/compare.md on how often verdicts are right.

    python benchmarks/verdicts.py [--studies 1000]

Beside the verdicts stands the usual alternative: Welch's t-test with Holm's correction.
"""

import argparse
from collections.abc import Callable

import numpy as np
import scipy.stats

from autotelic.studies import ranking
from autotelic.studies.permutations import holm
from autotelic.studies.statistics import LEVEL, estimate
from pages import DOCS, fill, markdown

Size = tuple[int, ...]

SHAPES = ("Normal", "Skewed", "Two peaks")

NULLS = [
    ("2 × 10", 2, 10, 0.0, 0.0),
    ("6 × 3", 6, 3, 0.0, 0.0),
    ("6 × 5", 6, 5, 0.0, 0.0),
    ("6 × 10", 6, 10, 0.0, 0.0),
    ("6 × 10, of which one is far better", 6, 10, 10.0, 0.0),
    ("6 × 10, alike on the same seed", 6, 10, 0.0, 0.5),
    ("20 × 10", 20, 10, 0.0, 0.0),
]
"""A title, variants, seeds, the first variant's lead, and the correlation within a seed."""

LEADS = [(2, 4, 3.0), (2, 10, 1.5), (6, 3, 5.0), (6, 5, 3.0), (6, 10, 2.0), (20, 10, 2.5)]
"""Variants, seeds, and the first variant's lead in standard deviations."""


def draw(rng: np.random.Generator, shape: str, size: Size, lead: float, alike: float) -> np.ndarray:
    """Return errors by measure, variant and seed. A run's measures correlate by a half.

    Each shape is made from a normal draw, which the lead lowers. That scales skewed errors down,
    and puts more of the two-peaked ones in the lower peak.
    """
    runs = np.sqrt(alike) * rng.normal(size=size[1]) + np.sqrt(1 - alike) * rng.normal(size=size)
    luck = (runs + rng.normal(size=(len(ranking.TESTED), *size))) / np.sqrt(2)
    luck[:, 0] -= lead
    if shape == "Two peaks":
        return 1 + (luck > -min(lead, 3) / 2) + 0.01 * rng.normal(size=luck.shape)
    return np.exp(luck) if shape == "Skewed" else 100 + luck


def ours(errors: np.ndarray) -> set[tuple[int, int, int]]:
    """Return each verdict as the measure and the two variants, in rising order."""
    measures = list(ranking.TESTED)
    scores = {
        str(i): dict(zip(measures, own, strict=True)) for i, own in enumerate(errors.swapaxes(0, 1))
    }
    return {
        (measures.index(each.measure), *sorted([int(each.variant), int(each.other)]))
        for each in ranking.compare_pairs(scores)
        if each.verdict != ranking.UNDECIDED
    }


def welch(errors: np.ndarray) -> set[tuple[int, int, int]]:
    a, b = np.triu_indices(errors.shape[1], 1)
    p = scipy.stats.ttest_ind(errors[:, a], errors[:, b], axis=-1, equal_var=False).pvalue
    found = np.argwhere(holm(p.ravel()).reshape(p.shape) < LEVEL)
    return {(measure, a[pair], b[pair]) for measure, pair in found}


def rates(
    studies: int, size: Size, lead: float, alike: float, hit: Callable[..., bool]
) -> list[str]:
    """Return a cell for each shape: how often our verdicts hit, and how often Welch's do."""
    cells = []
    for shape in SHAPES:
        rng = np.random.default_rng(0)
        drawn = (draw(rng, shape, size, lead, alike) for _ in range(studies))
        means = np.mean([(hit(ours(errors)), hit(welch(errors))) for errors in drawn], axis=0)
        cells.append("{:.1%} ({:.1%})".format(*means))
    return cells


def false_verdicts(studies: int) -> str:
    rows = []
    for title, variants, seeds, lead, alike in NULLS:

        def wrong(found: set[tuple[int, int, int]], lead: float = lead) -> bool:
            return any(a > 0 or not lead for _, a, _ in found)

        rows.append([title, *rates(studies, (variants, seeds), lead, alike, wrong)])
    return markdown(["Variants × seeds", *SHAPES], rows)


def power(studies: int) -> str:
    rows = [
        [f"{k} × {n}", f"{lead:g}", *rates(studies, (k, n), lead, 0, lambda f: (0, 0, 1) in f)]
        for k, n, lead in LEADS
    ]
    return markdown(["Variants × seeds", "Lead", *SHAPES], rows)


def intervals(studies: int) -> str:
    def cell(shape: str, seeds: int) -> str:
        drawn = draw(np.random.default_rng(0), shape, (10 * studies, seeds), 0, 0)[0]
        truth, found = drawn.mean(), map(estimate, drawn)
        return f"{np.mean([low <= truth <= high for _, low, high in found]):.0%}"

    rows = [[str(seeds), *(cell(shape, seeds) for shape in SHAPES)] for seeds in (3, 10, 30)]
    return markdown(["Seeds", *SHAPES], rows)


def seeds_needed() -> str:
    counts = (2, 3, 7, 10, 20, 50, 500)
    return markdown(
        ["Variants", *map(str, counts)],
        [["Seeds", *(str(ranking.seeds_needed(k)) for k in counts)]],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000, help="How many for each figure.")
    studies = parser.parse_args().studies
    tables = {
        "seeds-needed": seeds_needed(),
        "false-verdicts": false_verdicts(studies),
        "power": power(studies),
        "intervals": intervals(studies),
    }
    print(*tables.values(), sep="\n\n")
    fill(DOCS / "compare.md", tables)


if __name__ == "__main__":
    main()
