"""What a study left in its folder. Reading it needs none of the study's plugins."""

import itertools
from collections.abc import Hashable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from autotelic.arrays import Floats
from autotelic.errors import InputError
from autotelic.runs.evaluation import FIGURES, Evaluation
from autotelic.runs.provenance import changed_code, describe_change
from autotelic.runs.record import Run
from autotelic.storage.files import reading
from autotelic.storage.folder import Folder
from autotelic.studies import penalties, ranking
from autotelic.studies.folder import StudyFolder, is_finished
from autotelic.studies.ranking import Comparison, Scale, Scores, Standing


class Failure(NamedTuple):
    """A run that stopped short, the last time that the study was run."""

    variant: str
    seed: int
    reason: str


class Study:
    """A study, finished or not. A failed run or test scores the worst miss in the whole study.

    Attributes:
        folder: Where it is.
        seeds: The seeds of every variant.
        configs: Each variant's config, with every default filled in.
        failures: The runs that failed, with the reasons.
    """

    def __init__(self, folder: str | Path) -> None:
        self.folder, self._files = Path(folder), StudyFolder(folder)
        manifest = self._files.read_manifest()
        with reading(self._files.manifest):
            variants = manifest["variants"]
            self.seeds = [int(seed) for seed in manifest["seeds"]]
            self.configs = {name: dict(variants[name]["config"]) for name in variants}
            self.failures = sorted(Failure(*failure) for failure in manifest["failures"])
            self._budgets = {name: int(self.configs[name]["budget"]) for name in variants}
            self._described = variants

    @cached_property
    def runs(self) -> dict[str, dict[int, Run]]:
        """The runs that have begun, by variant and seed. Each reads its rollouts when asked."""
        return {
            name: {
                seed: Run(out)
                for seed in self.seeds
                if Folder(out := self._files.run(name, seed)).manifest.exists()
            }
            for name in self.configs
        }

    @cached_property
    def finished(self) -> dict[str, list[Run]]:
        """Each variant's runs that have spent their budget."""
        return {
            name: [run for run in runs.values() if is_finished(run.summary, self._budgets[name])]
            for name, runs in self.runs.items()
        }

    @property
    def results(self) -> list[dict[str, Any]]:
        """The rows of results.csv, one for each test of each run. `pandas.DataFrame` takes them."""
        return [
            {"variant": name, "seed": seed, **test.figures()}
            for name, runs in self.runs.items()
            for seed, run in runs.items()
            for test in penalties.rescored(run, self._worst)
        ]

    def table(self, name: str) -> dict[str, list[Any]]:
        """Return "results", "ranking" or "comparisons" as the columns of its CSV file.

        `pandas.DataFrame` and `polars.DataFrame` take them.
        """
        if name == "results":
            header = ["variant", "seed", *FIGURES]
            rows = [[test[key] for key in header] for test in self.results]
        elif name == "ranking":
            measures = self.ranking[0].estimates if self.ranking else ranking.MEASURES
            figures = [f"{key}{end}" for key in measures for end in ("", "_low", "_high")]
            header = ["variant", "seeds", *figures, "based_on", "failed_runs", "failed_tests"]
            rows = [
                [variant, seeds, *itertools.chain(*estimates.values()), self.scale.error, *failed]
                for variant, seeds, estimates, *failed in self.ranking
            ]
        elif name == "comparisons":
            return comparison_columns(self.comparisons)
        else:
            raise InputError(
                f'A study has no table {name!r}. Ask for "results", "ranking" or "comparisons".'
            )
        return as_columns(header, rows)

    @cached_property
    def scale(self) -> Scale:
        """Which error ranks the variants, and its unit."""
        return ranking.scale_of(run for runs in self.runs.values() for run in runs.values())

    @cached_property
    def counted_seeds(self) -> list[int]:
        """The seeds that the ranking rests on: all of them, once every run has ended.

        Until then they stop at the first on which a variant that has begun has not ended. To count
        whichever runs are done would favour a variant whose bad runs are slow.
        """
        begun = [ended for name, ended in self._ended.items() if ended or self.runs[name]]
        return [*itertools.takewhile(lambda seed: all(seed in e for e in begun), self.seeds)]

    @cached_property
    def curves(self) -> dict[str, list[list[Evaluation]]]:
        """Each ranked variant's tests on each counted seed, with failures scored."""
        tests = {
            name: [
                None if (run := ended[seed]) is None else penalties.rescored(run, self._worst)
                for seed in self.counted_seeds
            ]
            for name, ended in self._ended.items()
            if ended
        }
        some = next(filter(None, itertools.chain(*tests.values())), None)
        curves = {}
        for name, runs in tests.items():
            if some and [] not in runs:  # A variant may have its tests turned off.
                failed = penalties.for_failed_run(next(filter(None, runs), some), self._worst)
                curves[name] = [curve or failed for curve in runs]
        return curves

    @cached_property
    def scores(self) -> Scores:
        """For each variant and measure, a value for each counted seed."""
        return ranking.score(self.curves, self.scale)

    @cached_property
    def ranking(self) -> list[Standing]:
        """The variants with their means, intervals and failures, lowest final error first."""
        return [
            standing._replace(
                failed_runs=list(self._ended[standing.variant].values()).count(None),
                failed_tests=sum(
                    test.failed_tests for curve in self.curves[standing.variant] for test in curve
                ),
            )
            for standing in ranking.rank(self.scores)
        ]

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """Every pair of variants on every tested measure, with a verdict."""
        return ranking.compare_pairs(self.scores, self.tested_on, finished=not self.runs_left)

    @property
    def verdict(self) -> str:
        """What the final errors show, in words."""
        if self.runs_left:
            return unfinished(self.runs_left, len(self.configs) * len(self.seeds))
        return ranking.conclude(self.ranking, self.comparisons)

    @cached_property
    def caveats(self) -> list[str]:
        """What a reader must know to read the ranking."""
        caveats = []
        for name, runs in self.runs.items():
            if (done := len(self.finished[name])) < len(self.seeds):
                caveats.append(f'"{name}" has finished {done} of its {len(self.seeds)} runs.')
            caveats += self._code_changes(name)
            if pilot := max(
                (run.summary.get("pilot_rollouts", 0) for run in runs.values()), default=0
            ):
                caveats.append(
                    f'Each run of "{name}" had a pilot of {pilot:,} rollouts, outside its budget.'
                )
        if self.ranking and (counted := len(self.counted_seeds)) < len(self.seeds):
            caveats.append(
                f"So far the ranking counts the first {counted} of the seeds, which every variant "
                "has finished."
            )
        if any(standing.failed_runs or standing.failed_tests for standing in self.ranking):
            worst = self.failure_error
            caveats.append(
                f"A failed run or test scores an error of {worst:.3g}, which no success exceeds."
            )
        if len(set(self._budgets.values())) > 1:
            caveats.append(
                "The variants have different budgets, so their final errors come after different "
                "numbers of rollouts."
            )
        if mixed := [name for name, seen in self.versions.items() if len(seen) > 1]:
            caveats.append(f"The runs were made with different versions of {', '.join(mixed)}.")
        return caveats

    @cached_property
    def versions(self) -> dict[str, list[str]]:
        """The versions of each package that made the runs."""
        seen: dict[str, set[str]] = {}
        for runs in self.runs.values():
            for run in runs.values():
                for package, version in run.versions.items():
                    seen.setdefault(package, set()).add(version)
        return {package: sorted(versions) for package, versions in seen.items()}

    @cached_property
    def _ended(self) -> dict[str, dict[int, Run | None]]:
        """Each variant's runs that have finished, by seed, and None for each that has failed."""
        ended: dict[str, dict[int, Run | None]] = {}
        for name, runs in self.runs.items():
            finished = set(self.finished[name])
            ended[name] = {seed: run for seed, run in runs.items() if run in finished}
        with reading(self._files.manifest):
            for name, seed, _ in self.failures:
                ended[name][seed] = None
        return ended

    @property
    def runs_left(self) -> int:
        """How many runs have neither finished nor failed."""
        return sum(len(self.seeds) - len(ended) for ended in self._ended.values())

    @property
    def failure_error(self) -> float:
        """What a failed run or test scores."""
        return float(self._worst[int(self.scale == ranking.UNIT_BOX)])

    @cached_property
    def _worst(self) -> Floats:
        return penalties.worst_misses(run for runs in self.runs.values() for run in runs.values())

    @cached_property
    def tested_on(self) -> dict[str, Hashable]:
        """For each ranked variant what must be equal for their errors to be comparable."""

        def key(run: Run) -> bytes:
            scaled = self.scale == ranking.UNIT_BOX  # Then a wider goal space shrinks every error.
            return np.vstack([run.test_goals, *[run.goal_space.width] * scaled]).tobytes()

        goals = {name: frozenset(map(key, self.finished[name])) for name in self.scores}
        # A variant that finished no run has failed on any goals.
        usual = next(filter(None, (goals[standing.variant] for standing in self.ranking)), None)
        return {name: own or usual for name, own in goals.items()}

    def _code_changes(self, variant: str) -> list[str]:
        """Say which of a variant's runs ran other code than the study last saw."""
        seeds: dict[str, list[str]] = {}
        for seed, run in self.runs[variant].items():
            with reading(self._files.manifest):
                edited = changed_code(Folder(run.folder).read_manifest(), self._described[variant])
            changes = [f"{', '.join(edited)} changed after these runs had ended"] * bool(edited)
            for change in [*map(describe_change, run.code_changes), *changes]:
                seeds.setdefault(change, []).append(str(seed))
        return [
            f'"{variant}", seed{"s" * (len(each) > 1)} {", ".join(each)}: {change}.'
            for change, each in seeds.items()
        ]

    def __repr__(self) -> str:
        return f"Study({str(self.folder)!r}, variants={list(self.configs)})"


def as_columns(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> dict[str, list[Any]]:
    """Return rows as a list for each title."""
    return {title: [row[i] for row in rows] for i, title in enumerate(header)}


def comparison_columns(comparisons: list[Comparison]) -> dict[str, list[Any]]:
    """Return the columns of comparisons.csv."""
    header = ["measure", "variant", "other", "difference", "low", "high", "hedges_g"]
    header += ["p", "corrected_p", "verdict"]
    return as_columns(header, [[*each[:3], *each.difference, *each[4:]] for each in comparisons])


def unfinished(left: int, total: int) -> str:
    """Return what stands in for the verdict of a study with runs left."""
    return (
        f"There is no verdict until every run has ended, and {left:,} of {total:,} have not. "
        "The same command resumes them."
    )
