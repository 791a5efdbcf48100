"""The tables of a run or a study: as numbers for CSV files, and as text for people."""

import io
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from autotelic.runs.record import Run
from autotelic.storage.files import replacing
from autotelic.storage.tables import write_csv
from autotelic.studies import ranking
from autotelic.studies.ranking import MEASURES, Comparison
from autotelic.studies.record import Study
from autotelic.studies.statistics import Estimate

_RESULTS = (
    *("rollouts", "error", "scaled_error", "nearest_error", "nearest_scaled_error"),
    *("coverage", "failed_tests"),
)


class Table(NamedTuple):
    """A header and rows."""

    header: Sequence[str]
    rows: Sequence[Sequence[Any]]

    def to_csv(self) -> str:
        """Return it as the text of a file."""
        text = io.StringIO()
        write_csv(text, self.header, self.rows)
        return text.getvalue()


def write_text(path: Path, text: str) -> None:
    """Write one of a report's files, whole or not at all."""
    with replacing(path) as file:
        file.write(text.encode(errors="replace"))


def write_results(record: Run | Study) -> None:
    """Write results.csv: a row for each test."""
    header: Sequence[str]
    tests: Sequence[Mapping[str, Any]]
    if isinstance(record, Study):
        header, tests = ("variant", "seed", *_RESULTS), record.results
    else:
        header, tests = _RESULTS, [test.figures() for test in record.evaluations]
    rows = [[test[key] for key in header] for test in tests]
    write_text(record.folder / "results.csv", Table(header, rows).to_csv())


def ranking_numbers(study: Study) -> Table:
    """Return a row for each variant, with each measure's mean and interval."""
    measures = list(study.ranking[0].estimates)
    columns = [f"{key}{end}" for key in measures for end in ("", "_low", "_high")]
    rows = [
        [name, seeds, *(value for key in measures for value in estimates[key]), study.scale.error]
        for name, seeds, estimates in study.ranking
    ]
    return Table(["variant", "seeds", *columns, "based_on"], rows)


def comparison_numbers(study: Study) -> Table:
    """Return a row for each pair of variants and each tested measure."""
    header = ["measure", "variant", "other", "difference", "low", "high", "hedges_g", "p"]
    rows = [[*each[:3], *each.difference, *each[4:]] for each in study.comparisons]
    return Table([*header, "corrected_p", "verdict"], rows)


def ranking_text(study: Study) -> Table:
    """Return the ranking. A measure's cell is its mean and its interval, apart."""
    measures = list(study.ranking[0].estimates)
    verdicts = ranking.against_first(study.ranking, study.comparisons)
    rows = [
        [
            name,
            str(seeds),
            *(_estimate(estimates[key], share=key == "coverage") for key in measures),
            _brief(verdicts.get(name, "")),
        ]
        for name, seeds, estimates in study.ranking
    ]
    return Table(
        ["Variant", "Seeds", *map(MEASURES.__getitem__, measures), "Against the first"], rows
    )


def comparison_text(comparisons: list[Comparison]) -> Table:
    """Return tests of one measure."""
    header = ["Variant", "Against", "Difference", "Hedges’ g", "p", "Corrected p", "Verdict"]
    rows = [
        [
            each.variant,
            each.other,
            _estimate(each.difference),
            number(each.effect, 2),
            number(each.p, 2),
            number(each.corrected_p, 2),
            _brief(each.verdict),
        ]
        for each in comparisons
    ]
    return Table(header, rows)


def number(value: float, digits: int = 3) -> str:
    """Write a number to so many significant digits, and a dash for one that is not known."""
    if math.isnan(value):
        return "–"
    large = 10 ** (digits - 1) <= abs(value) + 0.5 < 1e9
    text = f"{value:,.0f}" if large else f"{value:#.{digits}g}" if value else "0"
    return text.replace("-", "−", value < 0)


def _brief(verdict: str) -> str:
    return "cannot tell" if verdict == ranking.UNDECIDED else verdict


def _estimate(estimate: Estimate, *, share: bool = False) -> tuple[str, str]:
    mean, low, high = (f"{value:.0%}" if share else number(value) for value in estimate)
    return mean, "" if math.isnan(estimate.low) else f"{low} to {high}"
