"""The tables of a run or a study: as numbers for CSV files, and as text for people."""

import collections
import io
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from autotelic.runs.evaluation import standing_still
from autotelic.runs.record import Run
from autotelic.storage.files import replacing
from autotelic.storage.tables import write_csv
from autotelic.studies import ranking
from autotelic.studies.ranking import MEASURES, Comparison, Standing
from autotelic.studies.record import Study
from autotelic.studies.scorecard import Cell, Scorecard
from autotelic.studies.statistics import Estimate


class Table(NamedTuple):
    """A header and rows."""

    header: Sequence[str]
    rows: Sequence[Sequence[Any]]

    @classmethod
    def of(cls, study: Run | Study | Scorecard, name: str) -> "Table":
        """Return one of a study's tables."""
        columns = study.table(name)
        return cls(list(columns), list(zip(*columns.values(), strict=True)))

    def to_csv(self) -> str:
        """Return it as the text of a file."""
        text = io.StringIO()
        write_csv(text, self.header, self.rows)
        return text.getvalue()


def write_text(path: Path, text: str) -> None:
    """Write one of a report's files, whole or not at all."""
    with replacing(path) as file:
        file.write(text.encode(errors="replace"))


def write_results(record: Run | Study | Scorecard) -> None:
    """Write results.csv: a row for each test."""
    write_text(record.folder / "results.csv", Table.of(record, "results").to_csv())


def ranking_text(study: Study) -> Table:
    """Return the ranking. A measure's cell is its mean and its interval, apart."""
    measures = list(study.ranking[0].estimates)
    verdicts = ranking.against_first(study.ranking, study.comparisons)
    any_failed = any(map(failures, study.ranking))
    rows = [
        [
            each.variant,
            str(each.seeds),
            *(interval_text(each.estimates[key], share=key == "coverage") for key in measures),
            *[failures(each)] * any_failed,
            brief(verdicts.get(each.variant, "")),
        ]
        for each in study.ranking
    ]
    titles = [*map(MEASURES.__getitem__, measures), *["Failed"] * any_failed]
    return Table(["Variant", "Seeds", *titles, "Against the first"], rows)


def groups_text(run: Run, scale: ranking.Scale) -> Table | None:
    """Return a run's groups at its last test: a row for each, and the untested ones by reason."""
    if not (scores := run.evaluations[-1].groups if run.evaluations else None):
        return None
    still = standing_still(run.goal_space, run.test_goals, run.origin)
    shares = collections.Counter(filter(None, Run(run.folder).goal_groups))

    def share(names: list[str]) -> str:
        return f"{sum(shares[name] for name in names) / shares.total():.0%}" if shares else "–"

    rows: list[list[Any]] = [
        [
            name,
            share([name]),
            *(number(getattr(score, key)) for key in (scale.error, scale.nearest)),
            number(still[name][scale.error != "error"]),
            f"{score.coverage:.0%}",
        ]
        for name, score in scores.items()
    ]
    for reason, names in run.untested_by_reason.items():
        rows.append(
            [
                f"{len(names):,} untested",
                share(names),
                (f"Each because {reason}:", ", ".join(names)),
            ]
        )
    header = ["Group", "Share of goals", "Error", "Nearest lookup", "Standing still", "Coverage"]
    return Table(header, rows)


def failures(standing: Standing | Cell) -> str:
    """Say what of a variant failed, such as "2 runs, 40 tests", or nothing."""
    counts = {"run": standing.failed_runs, "test": standing.failed_tests}
    return ", ".join(counted(count, noun) for noun, count in counts.items() if count)


def counted(count: int, noun: str) -> str:
    """Write a count with its noun."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def comparison_text(comparisons: list[Comparison]) -> Table:
    """Return tests of one measure."""
    header = ["Variant", "Against", "Difference", "Hedges’ g", "p", "Corrected p", "Verdict"]
    rows = [
        [
            each.variant,
            each.other,
            interval_text(each.difference),
            number(each.effect, 2),
            number(each.p, 2),
            number(each.corrected_p, 2),
            brief(each.verdict),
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


def brief(verdict: str) -> str:
    """Shorten a verdict to fit in a table."""
    return {ranking.UNDECIDED: "cannot tell", ranking.OTHER_GOALS: "other goals"}.get(
        verdict, verdict
    )


def interval_text(estimate: Estimate, *, share: bool = False) -> tuple[str, str]:
    """Write a mean and its interval, apart."""
    mean, low, high = (f"{value:.0%}" if share else number(value) for value in estimate)
    return mean, "" if math.isnan(estimate.low) else f"{low} to {high}"
