"""Simulate studies across environments, and rewrite the tables of docs/scorecard.md.

python benchmarks/overall_verdicts.py [--studies 1000]
"""

import argparse
from collections.abc import Iterator

import numpy as np

from autotelic.studies import overall, ranking
from pages import DOCS, fill, markdown
from verdicts import SHAPES, draw, ours

SIZES = np.array([0.001, 0.1, 1, 50])
"""The typical error of each of four environments."""

NULLS = [
    ("2 × 10", 2, 10, 0.0, False),
    ("6 × 5", 6, 5, 0.0, False),
    ("6 × 10", 6, 10, 0.0, False),
    ("6 × 10, of which one is far better", 6, 10, 10.0, False),
    ("6 × 10, in four copies of one environment", 6, 10, 0.0, True),
    ("12 × 10", 12, 10, 0.0, False),
]
"""A title, variants, seeds, the first variant's lead, and whether the environments are copies."""

LEADS = [(6, 10, 1.0), (12, 10, 1.0)]
"""Variants, seeds, and the first variant's lead in each environment, in standard deviations."""


def cards(
    studies: int, shape: str, variants: int, seeds: int, lead: float = 0.0, copies: bool = False
) -> Iterator[np.ndarray]:
    """Yield errors by environment, measure, variant and seed."""
    rng = np.random.default_rng(0)
    for _ in range(studies):
        drawn = [draw(rng, shape, (variants, seeds), lead, 0) for _ in SIZES[: 1 if copies else 4]]
        yield SIZES[:, None, None, None] * drawn


def overall_verdicts(card: np.ndarray) -> set[tuple[int, ...]]:
    """Return each pair of variants that gets a verdict, in rising order."""
    return {
        tuple(sorted([int(each.variant), int(each.other)]))
        for each in overall.compare([*map(str, range(card.shape[2]))], card[:, 0])
        if each.verdict != ranking.UNDECIDED
    }


def false_verdicts(studies: int) -> str:
    def cell(shape: str, variants: int, seeds: int, lead: float, copies: bool) -> str:
        # Two variants use the whole 5%, so their rate needs more studies to show which side it is.
        count = studies * (20 if variants == 2 else 1)
        found = map(overall_verdicts, cards(count, shape, variants, seeds, lead, copies))
        return f"{np.mean([any(a > 0 or not lead for a, _ in pairs) for pairs in found]):.1%}"

    def anywhere(shape: str) -> str:
        return f"{np.mean([any(map(ours, card)) for card in cards(studies, shape, 2, 10)]):.1%}"

    rows = [[title, "Overall", *(cell(shape, *null) for shape in SHAPES)] for title, *null in NULLS]
    rows.append(["2 × 10", "In any environment", *map(anywhere, SHAPES)])
    return markdown(["Variants × seeds", "Verdict", *SHAPES], rows)


def power(studies: int) -> str:
    def cell(shape: str, *size: float) -> str:
        hits = [
            ((0, 1) in overall_verdicts(card), (0, 1) in overall_verdicts(card[:1]))
            for card in cards(studies, shape, *size)
        ]
        return "{:.1%} ({:.1%})".format(*np.mean(hits, axis=0))

    rows = [
        [f"{k} × {n}", f"{lead:g}", *(cell(shape, k, n, lead) for shape in SHAPES)]
        for k, n, lead in LEADS
    ]
    return markdown(["Variants × seeds", "Lead", *SHAPES], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000, help="How many for each figure.")
    studies = parser.parse_args().studies
    tables = {"false-verdicts": false_verdicts(studies), "power": power(studies)}
    print(*tables.values(), sep="\n\n")
    fill(DOCS / "scorecard.md", tables)


if __name__ == "__main__":
    main()
