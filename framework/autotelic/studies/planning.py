"""Works out which of a study's runs are still to do, and refuses a folder that holds others."""

import json
from typing import Any, NamedTuple

import numpy as np

from autotelic.config.run_config import RunConfig, resolve_run
from autotelic.errors import InputError
from autotelic.host.importing import digest
from autotelic.runs import manifests
from autotelic.runs.goal_sets import GoalSet
from autotelic.runs.record import Run
from autotelic.runs.running import find_tests
from autotelic.storage.files import read_tree, reading
from autotelic.storage.folder import Folder
from autotelic.studies.config import StudyConfig, Variant, blamed
from autotelic.studies.folder import StudyFolder, is_finished
from autotelic.studies.jobs import Job
from autotelic.studies.record import Study


class Plan(NamedTuple):
    """What a study will do."""

    manifest: dict[str, Any]
    jobs: list[Job]
    """Seed by seed, so that a study that is stopped early has something of every variant."""


def plan(study: StudyConfig, tables: dict[str, bytes], folder: StudyFolder, cores: int) -> Plan:
    """Compare a study with what its folder holds. `tables` has each variant's, pickled."""
    if folder.manifest.exists():
        Study(folder.path)  # A newer or damaged one is refused, and left as it is.
    kept = {variant.name: folder.kept(variant.name) for variant in study.variants}
    variants = _with_horizons(study.variants, kept)
    for variant in variants:
        _check_unchanged(variant, kept[variant.name])
    tests = _tests(variants, kept, cores)
    jobs = []
    for seed in study.seeds:
        for name, _, config in variants:
            out = folder.run(name, seed)
            if not (Folder(out).manifest.exists() and is_finished(Run(out).summary, config.budget)):
                job = Job(name, seed, tables[name], config.base, config.horizon, tests[name], out)
                jobs.append(job)
    described = {name: _described(config) for name, _, config in variants}
    return Plan({"seeds": study.seeds, "variants": described, "failures": []}, jobs)


def _described(config: RunConfig) -> dict[str, Any]:
    return {
        "config": {key: value for key, value in config.to_config().items() if key != "seed"},
        "files": {part.name: digest(part.file) for part in config.parts if part.file},
    }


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


def _check_unchanged(variant: Variant, runs: list[Folder]) -> None:
    for run in runs:
        stored = run.read_manifest()
        with reading(run.manifest):
            stored["config"]["seed"] = variant.config.seed
            if changes := manifests.differences(stored, variant.config):
                raise _changed(variant.name, run, changes)


def _changed(variant: str, run: Folder, changes: list[str]) -> InputError:
    return InputError(
        f'{run.path.parent} holds other runs than those of variant "{variant}":\n  '
        + "\n  ".join(changes)
        + "\nChoose another folder for the study, undo the change, or delete those runs."
    )


def _tests(
    variants: list[Variant], kept: dict[str, list[Folder]], cores: int
) -> dict[str, GoalSet]:
    """Find the test goals once for each environment, however many variants share it."""
    found: dict[str, GoalSet] = {}
    stored: dict[str, GoalSet] = {}
    for name, _, config in variants:
        if run := next((run for run in kept[name] if run.tests.exists()), None):
            with reading(run.tests):
                stored[name] = GoalSet(**read_tree(run.tests))
            if config.evaluation.goals is None:  # A search on a noisy robot would find others.
                found.setdefault(_test_key(config), stored[name])
    for name, _, config in variants:
        if (key := _test_key(config)) not in found:
            with blamed(name):
                found[key] = find_tests(config, cores)
        file = config.evaluation.goals
        pairs: Any = zip(stored.get(name, found[key]), found[key], strict=True)
        if file and not all(np.array_equal(then, now) for then, now in pairs):
            raise _changed(name, kept[name][0], [f"the goals in {file} have changed"])
    return {name: found[_test_key(config)] for name, _, config in variants}


def _test_key(config: RunConfig) -> str:
    part, options = config.environment, config.evaluation
    identity = id(part.target) if part.is_object else None
    return json.dumps([part.to_config(), identity, options.goals, options.count, options.search])
