"""What a study across environments left in its folder: a study for each, and their ranking."""

import itertools
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from autotelic.arrays import Floats
from autotelic.errors import InputError
from autotelic.studies import overall, ranking
from autotelic.studies.folder import ScorecardFolder
from autotelic.studies.ranking import Comparison, Standing
from autotelic.studies.record import Study, as_columns, comparison_columns, unfinished
from autotelic.studies.statistics import Estimate

_ROUNDING = 1e-6
"""An error below this share of what a failure scores is raised to it. Single precision cannot tell
it from 0, and one exact 0 would decide a geometric mean."""


class Cell(NamedTuple):
    """One variant's final error in one environment."""

    rank: float
    """From 1. Ties share their mean rank."""
    error: Estimate
    relative_error: float
    """As a multiple of the environment's typical error: the median of the variants' means."""
    against_first: str
    """Its verdict beside the environment's first variant, or nothing if it is that one."""
    failed_runs: int
    failed_tests: int


class Failure(NamedTuple):
    """A run that stopped short, the last time that the study was run."""

    environment: str
    variant: str
    seed: int
    reason: str


class Scorecard:
    """A study across environments, finished or not. It ranks variants within each, and overall.

    Attributes:
        folder: Where it is.
        studies: The `Study` of each environment, by name.
        seeds: The seeds of every variant.
        failures: The runs that failed, with their environments and the reasons.
    """

    def __init__(self, folder: str | Path) -> None:
        self.folder, files = Path(folder), ScorecardFolder(folder)
        self.studies = {name: Study(files.environment(name)) for name in files.read_environments()}
        self.seeds = next(iter(self.studies.values())).seeds
        self.failures = [
            Failure(name, *failure)
            for name, study in self.studies.items()
            for failure in study.failures
        ]

    def table(self, name: str) -> dict[str, list[Any]]:
        """Return "card", "ranking", "comparisons" or "results" as the columns of its CSV file.

        The card has a row for each environment and variant. The ranking and the comparisons are
        the overall ones. `pandas.DataFrame` and `polars.DataFrame` take them.
        """
        failed = ["failed_runs", "failed_tests"]
        if name == "card":
            header = ["environment", "variant", "rank", "error", "error_low", "error_high"]
            header += ["relative_error", "against_first", *failed, "based_on"]
            rows = [
                [place, variant, rank, *error, *rest, self.studies[place].scale.error]
                for place, cells in self.cells.items()
                for variant, (rank, error, *rest) in cells.items()
            ]
        elif name == "ranking":
            errors = [f"relative_error{end}" for end in ("", "_low", "_high")]
            header = ["variant", "seeds", *errors, "mean_rank", *failed]
            rows = [
                [variant, seeds, *estimates["error"], self.mean_ranks[variant], *counts]
                for variant, seeds, estimates, *counts in self.ranking
            ]
        elif name == "comparisons":
            return comparison_columns(self.comparisons)
        elif name == "results":
            tests = self.results
            header = [*dict.fromkeys(itertools.chain(["environment", "variant", "seed"], *tests))]
            rows = [[test.get(key) for key in header] for test in tests]
        else:
            raise InputError(
                f"A study across environments has no table {name!r}. "
                'Ask for "card", "ranking", "comparisons" or "results".'
            )
        return as_columns(header, rows)

    @property
    def results(self) -> list[dict[str, Any]]:
        """The rows of results.csv, one for each test of each run. `pandas.DataFrame` takes them."""
        return [
            {"environment": name, **test}
            for name, study in self.studies.items()
            for test in study.results
        ]

    @cached_property
    def counted_seeds(self) -> list[int]:
        """The seeds that the card rests on: those that every environment's ranking counts."""
        counted = [set(study.counted_seeds) for study in self._ranked.values()]
        return [seed for seed in self.seeds if counted and all(seed in each for each in counted)]

    @cached_property
    def cells(self) -> dict[str, dict[str, Cell]]:
        """For each environment, each variant's rank, final error and verdict there, best first."""
        if not self._variants:
            return {}
        ranks, relative = overall.ranks(self._errors), overall.relative(self._errors).mean(axis=2)
        cells: dict[str, dict[str, Cell]] = {name: {} for name in self._ranked}
        for row, (name, study) in enumerate(self._ranked.items()):
            verdicts = ranking.against_first(study.ranking, study.comparisons)
            own = {standing.variant: standing for standing in study.ranking}
            errors = {each: {"error": self._final_errors(study, each)} for each in self._variants}
            for variant, _, estimates, *_ in ranking.rank(errors):
                place = row, self._variants.index(variant)
                cells[name][variant] = Cell(
                    float(ranks[place]),
                    estimates["error"],
                    float(relative[place]),
                    verdicts.get(variant, ""),
                    own[variant].failed_runs,
                    own[variant].failed_tests,
                )
        return cells

    @cached_property
    def ranking(self) -> list[Standing]:
        """The variants, best first. The "error" is the geometric mean of their relative errors."""
        if not self._variants:
            return []
        return [
            standing._replace(
                failed_runs=sum(own[standing.variant].failed_runs for own in self.cells.values()),
                failed_tests=sum(own[standing.variant].failed_tests for own in self.cells.values()),
            )
            for standing in ranking.rank(overall.scores(self._variants, self._errors))
        ]

    @cached_property
    def mean_ranks(self) -> dict[str, float]:
        """Each variant's rank, averaged over the environments."""
        return {
            variant: float(np.mean([own[variant].rank for own in self.cells.values()]))
            for variant in self._variants
        }

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """Every pair of variants on the overall error, with a verdict."""
        if not self._variants:
            return []
        studies = self._ranked.values()
        goals = {name: tuple(study.tested_on[name] for study in studies) for name in self._variants}
        return overall.compare(self._variants, self._errors, goals, finished=not self.runs_left)

    @property
    def runs_left(self) -> int:
        """How many runs have neither finished nor failed."""
        return sum(study.runs_left for study in self.studies.values())

    @property
    def verdict(self) -> str:
        """What the overall errors show, in words."""
        if self.runs_left:
            total = sum(len(study.configs) * len(study.seeds) for study in self.studies.values())
            return unfinished(self.runs_left, total)
        return ranking.conclude(self.ranking, self.comparisons, "overall error")

    @cached_property
    def caveats(self) -> list[str]:
        """What a reader must know to read the card."""
        places: dict[str, list[str]] = {}
        for name, study in self.studies.items():
            for caveat in study.caveats:
                places.setdefault(caveat, []).append(name)
        caveats = [
            caveat if len(names) == len(self.studies) else f"In {', '.join(names)}: {caveat}"
            for caveat, names in places.items()
        ]
        for name, study in self.studies.items():
            if name not in self._ranked:
                caveats.append(f'"{name}" has no results to rank, so the card leaves it out.')
            elif lacking := [f'"{each}"' for each in study.configs if each not in study.scores]:
                caveats.append(
                    f'The card leaves out {", ".join(lacking)}, for lack of results in "{name}".'
                )
        if any(study.counted_seeds != self.counted_seeds for study in self._ranked.values()):
            caveats.append(f"So far the card counts {len(self.counted_seeds)} of the seeds.")
        return caveats

    @cached_property
    def _ranked(self) -> dict[str, Study]:
        return {name: study for name, study in self.studies.items() if study.ranking}

    @cached_property
    def _variants(self) -> list[str]:
        """Those with errors everywhere. To miss a hard environment must not help a variant."""
        scored = [study.scores for study in self._ranked.values()]
        if not self.counted_seeds:
            return []
        return [name for name in scored[0] if all(name in scores for scores in scored)]

    @cached_property
    def _errors(self) -> Floats:
        """The final errors, by environment, variant and seed."""
        studies = self._ranked.values()
        errors = [[self._final_errors(study, name) for name in self._variants] for study in studies]
        least = np.array([_ROUNDING * study.failure_error for study in studies])
        return np.maximum(errors, least[:, None, None])

    def _final_errors(self, study: Study, variant: str) -> Floats:
        return study.scores[variant]["error"][np.isin(study.counted_seeds, self.counted_seeds)]

    def __repr__(self) -> str:
        return f"Scorecard({str(self.folder)!r}, environments={list(self.studies)})"
