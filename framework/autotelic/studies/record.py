"""What a study left in its folder. Reading it needs none of the study's plugins."""

from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from autotelic.errors import AutotelicError
from autotelic.runs.evaluation import Evaluation
from autotelic.runs.record import Run
from autotelic.storage.files import reading
from autotelic.storage.folder import Folder
from autotelic.studies import ranking
from autotelic.studies.folder import StudyFolder, is_finished
from autotelic.studies.ranking import Comparison, Scale, Scores, Standing


class Failure(NamedTuple):
    """A run that stopped short, the last time that the study was run."""

    variant: str
    seed: int
    reason: str


class Study:
    """A study, finished or not. Only finished runs count in its statistics.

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
            self._digests = {name: dict(variants[name]["files"]) for name in variants}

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
            for test in run.evaluations
        ]

    @cached_property
    def scale(self) -> Scale:
        """Which error ranks the variants, and its unit."""
        return ranking.scale_of(run for runs in self.runs.values() for run in runs.values())

    @cached_property
    def scores(self) -> Scores:
        """For each variant and measure, a value for each finished run."""
        tests: dict[str, list[list[Evaluation]]] = {
            name: [run.evaluations for run in runs if run.evaluations]
            for name, runs in self.finished.items()
        }
        return ranking.score(tests, self.scale)

    @cached_property
    def ranking(self) -> list[Standing]:
        """The variants with their means and intervals, lowest final error first."""
        return ranking.rank(self.scores)

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """Every pair of variants on every tested measure, with a verdict."""
        return ranking.compare_pairs(self.scores)

    @property
    def verdict(self) -> str:
        """What the final errors show, in a sentence."""
        return ranking.conclude(self.ranking, self.comparisons)

    @cached_property
    def caveats(self) -> list[str]:
        """What a reader must know before trusting the ranking."""
        caveats = []
        for name, runs in self.runs.items():
            if (done := len(self.finished[name])) < len(self.seeds):
                caveats.append(f'"{name}" has finished {done} of its {len(self.seeds)} runs.')
            for file, count in self._stale(name).items():
                caveats.append(
                    f'{file} has changed since {count} of the runs of "{name}" began, so they show '
                    f"the old code. To run them again, delete {self._shown(name)} from the study."
                )
            if pilot := max(
                (run.summary.get("pilot_rollouts", 0) for run in runs.values()), default=0
            ):
                caveats.append(
                    f'Each run of "{name}" had a pilot of {pilot:,} rollouts, outside its budget.'
                )
        done_runs = [run for runs in self.finished.values() for run in runs]
        if len({run.test_goals.tobytes() for run in done_runs}) > 1:
            caveats.append("The variants were tested on different goals, which may differ in ease.")
        if len(set(self._budgets.values())) > 1:
            caveats.append("The variants have different budgets. Each final error is at its own.")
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

    def _stale(self, variant: str) -> dict[str, int]:
        """Count the runs that began with other contents in each file than the study last saw."""
        counts: dict[str, int] = {}
        for run in self.runs[variant].values() if self._digests[variant] else ():
            then = Folder(run.folder).read_manifest().get("files", {})
            changed = (
                name for name, now in self._digests[variant].items() if then.get(name) != now
            )
            for file in sorted({name.rpartition(":")[0] for name in changed}):
                counts[file] = counts.get(file, 0) + 1
        return counts

    def _shown(self, variant: str) -> str:
        return self._files.variant(variant).relative_to(self.folder).as_posix()

    def __repr__(self) -> str:
        return f"Study({str(self.folder)!r}, variants={list(self.configs)})"


class StudyError(AutotelicError):
    """Some runs of a study failed. The others are done, and `study` holds them."""

    def __init__(self, study: Study) -> None:
        seeds: dict[tuple[str, str], list[str]] = {}
        for variant, seed, reason in study.failures:
            seeds.setdefault((variant, reason), []).append(str(seed))
        lines = [
            f'  "{variant}", seed{"s" * (len(each) > 1)} {", ".join(each)}: {reason}'
            for (variant, reason), each in seeds.items()
        ]
        total = len(study.configs) * len(study.seeds)
        super().__init__(
            "\n".join([f"{len(study.failures):,} of {total:,} runs failed:", *lines])
            + "\nThe others are kept, and the same command tries these again."
        )
        self.study = study
