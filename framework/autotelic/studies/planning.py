"""Works out which of a study's runs are still to do, and refuses a folder that holds others."""

import contextlib
from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Any

from autotelic.config.run_config import RunConfig, resolve_run
from autotelic.errors import InputError
from autotelic.runs import costs, manifests
from autotelic.runs.goal_search import search_cost, search_goals
from autotelic.runs.goal_sets import GoalSet, stored_goals
from autotelic.runs.journal import holds_moves
from autotelic.runs.lending import Lender
from autotelic.runs.provenance import Code, changed_code, refusal
from autotelic.runs.record import Run
from autotelic.runs.running import Findings, costs_of
from autotelic.runs.watchdog import watched
from autotelic.storage.files import reading
from autotelic.storage.folder import Folder
from autotelic.studies.config import StudyConfig, Variant, blamed
from autotelic.studies.folder import StudyFolder, is_finished
from autotelic.studies.jobs import Job
from autotelic.studies.record import Study
from autotelic.studies.robots import SEARCH_JOURNAL, Robots, identity


class Plan:
    """What a study has yet to do, given what its folder holds. Making one moves no robot.

    Attributes:
        variants: The variants by name, with the horizons of their stored runs.
        manifest: What study.json should say.
    """

    def __init__(
        self,
        study: StudyConfig,
        findings: Mapping[str, Findings],
        folder: StudyFolder,
        code: Mapping[str, Code],
        *,
        accept_changes: bool,
    ) -> None:
        if folder.manifest.exists():
            Study(folder.path)  # A newer or damaged one is refused, and left as it is.
        before = folder.read_manifest()["variants"] if folder.manifest.exists() else {}
        self._folder, self._findings, self._code = folder, findings, code
        kept = {variant.name: kept_runs(folder, variant.name) for variant in study.variants}
        self.variants = {variant.name: variant for variant in _with_horizons(study.variants, kept)}
        for name, variant in self.variants.items():
            # A change that study.json has already was accepted by an earlier command.
            accepted = accept_changes or before.get(name, {}).get("code") == code[name]["code"]
            _check_unchanged(variant, kept[name], None if accepted else code[name])
        self._keys = {name: _test_key(config) for name, _, config in self.variants.values()}
        self._tests = self._known_tests(kept)
        # Seed by seed, so that a study that is stopped early has something of every variant.
        self._due = [
            (name, seed)
            for seed in study.seeds
            for name, _, config in self.variants.values()
            if not _is_done(folder.run(name, seed), config.budget)
        ]
        described = {
            name: {"config": _unseeded(config), **code[name]}
            for name, _, config in self.variants.values()
        }
        self.manifest: dict[str, Any] = {
            "seeds": study.seeds,
            "variants": described,
            "failures": [],
        }

    def rollouts(self) -> dict[bool, costs.Costs]:
        """Return the most rollouts that it takes, by whether the robot is real."""
        totals, searched = {False: costs.Costs(), True: costs.Costs()}, set()
        for name, seed in self._due:
            config, key = self.variants[name].config, self._keys[name]
            real, has_contexts, space, _ = self._findings[name]
            tests, folder = self._tests.get(key), Folder(self._folder.run(name, seed))
            totals[real] += costs_of(config, folder, space, tests, real=real)
            if not tests and key not in searched:
                searched.add(key)
                totals[real][costs.SEARCH] += search_cost(
                    config, space, real=real, has_contexts=has_contexts
                )
        return totals

    def jobs(self, tables: Mapping[str, bytes], robots: Robots, cores: int) -> list[Job]:
        """Return the runs to do, after one search for each environment that lacks test goals."""
        jobs = []
        for name, seed in self._due:
            config, key = self.variants[name].config, self._keys[name]
            if key not in self._tests:
                self._tests[key] = self._search(name, robots, cores)
            tests, out = self._tests[key], self._folder.run(name, seed)
            shared = tables[name], self._code[name], config.base, config.horizon, tests
            jobs.append(Job(name, seed, *shared, out))
        return jobs

    def _search(self, name: str, robots: Robots, cores: int) -> GoalSet:
        config = self.variants[name].config
        sharing = (other for other, key in self._keys.items() if key == self._keys[name])
        journals = [self._folder.variant(other) / SEARCH_JOURNAL for other in sharing]
        journal = next(filter(Path.exists, journals), journals[0])
        with (
            blamed(name),
            watched(config.timeout),
            robots.lent(config, cores) as robot,
            contextlib.closing(Lender(robot, journal)) as lender,
        ):
            robot.add_groups(config.groups)
            return search_goals(config, lender)

    def _known_tests(self, kept: Mapping[str, list[Folder]]) -> dict[Hashable, GoalSet]:
        """Return the goals that take no search. New runs get those that stored runs have."""
        known: dict[Hashable, GoalSet] = {}
        for name, _, config in self.variants.values():
            if stored := next(filter(None, map(stored_goals, kept[name])), None):
                file, given = config.evaluation.goals, self._findings[name].given
                if file and given and not given.account_for(stored):
                    raise _changed(name, kept[name][0], [f"the goals in {file} have changed"])
                known.setdefault(self._keys[name], stored)
        for name, key in self._keys.items():
            if given := self._findings[name].given:
                known.setdefault(key, given.chosen)
        return known


def kept_runs(folder: StudyFolder, variant: str) -> list[Folder]:
    """Return a variant's runs, on any seed, that hold a success or a real robot's moves."""
    kept = {run.path for run in folder.kept(variant)}
    kept.update(filter(holds_moves, folder.variant(variant).glob("[0-9]*")))
    return [Folder(path) for path in sorted(kept)]


def _is_done(out: Path, budget: int) -> bool:
    if not Folder(out).manifest.exists():
        return False
    summary = Run(out).summary
    robot_died = summary.get("test_goals") and summary.get("error") is None
    return is_finished(summary, budget) and not robot_died


def _unseeded(config: RunConfig) -> dict[str, Any]:
    return {key: value for key, value in config.to_config().items() if key != "seed"}


def _with_horizons(variants: list[Variant], kept: dict[str, list[Folder]]) -> list[Variant]:
    """Keep the horizons of a study that is extended, and give its new runs the same ones."""
    stored = {name: manifests.stored_horizon(runs[0].path) for name, runs in kept.items() if runs}
    usual = {
        config.budget: stored[name]
        for name, table, config in variants
        if name in stored and "horizon" not in table
    }
    return [
        Variant(name, table, resolve_run(table, old.base, stored.get(name, usual.get(old.budget))))
        for name, table, old in variants
    ]


def _check_unchanged(variant: Variant, runs: list[Folder], code: Code | None) -> None:
    for run in runs:
        stored = run.read_manifest()
        with reading(run.manifest):
            stored["config"]["seed"] = variant.config.seed
            if changes := manifests.differences(stored, variant.config):
                raise _changed(variant.name, run, changes)
            if code and (edited := changed_code(stored, code)):
                raise InputError(
                    f"{refusal(run.path.parent, edited)} To run only this variant afresh, "
                    "delete its folder."
                )


def _changed(variant: str, run: Folder, changes: list[str]) -> InputError:
    return InputError(
        f'{run.path.parent} holds other runs than those of variant "{variant}":\n  '
        + "\n  ".join(changes)
        + "\nChoose another folder for the study, undo the change, or delete those runs."
    )


def _test_key(config: RunConfig) -> Hashable:
    """Return what decides a variant's test goals."""
    options = config.evaluation
    groups = repr(config.groups)
    return identity(config.environment), groups, options.goals, options.count, options.search
