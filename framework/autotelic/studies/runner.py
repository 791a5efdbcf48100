"""Sees a study through: checks all of it, then does the runs that its folder lacks."""

import contextlib
import itertools
import logging
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import loky

from autotelic.config.documents import Document
from autotelic.config.run_config import RunConfig
from autotelic.errors import InputError
from autotelic.host.fingerprints import edited_since_import
from autotelic.runs import costs
from autotelic.runs.provenance import Code, code_of
from autotelic.runs.record import Run
from autotelic.runs.running import Findings, check, refuse_unasked_pilot
from autotelic.runs.watchdog import watched
from autotelic.storage.folder import claimed
from autotelic.studies import cluster
from autotelic.studies.config import StudyConfig, blamed
from autotelic.studies.environments import UNNAMED, blamed_on_environment
from autotelic.studies.folder import ScorecardFolder, StudyFolder
from autotelic.studies.jobs import Job, carry_out, pickled
from autotelic.studies.planning import Plan, kept_runs
from autotelic.studies.robots import Robots
from autotelic.studies.transfer import gather_sources
from autotelic.studies.workers import Results, run_locally

logger = logging.getLogger("autotelic")


class _Section:
    """One environment's study on its way: it is checked, then planned, then given results."""

    findings: dict[str, Findings]
    plan: Plan

    def __init__(self, name: str, study: StudyConfig, out: Path) -> None:
        self.name, self.study, self.folder = name, study, StudyFolder(out)
        self.has_begun = self.folder.manifest.exists()
        self._code = {variant.name: _code_to_run(variant.config) for variant in study.variants}
        self._tables: dict[str, bytes] = {}

    def claimed(self) -> contextlib.AbstractContextManager[None]:
        return claimed(self.folder.path, self.folder.manifest.name)

    def validate(self, robots: Robots) -> None:
        """Refuse the study unless every variant can run."""
        self.findings = {}
        for variant in self.study.variants:
            name, _, config = variant
            with blamed(name), watched(config.timeout), robots.lent(config) as robot:
                self._tables[name] = pickled(variant, real=robot.is_real)
                self.findings[name] = check(config, robot)
                if robot.is_real and not kept_runs(self.folder, name):
                    refuse_unasked_pilot(config)

    def make_plan(self, *, accept_changes: bool) -> None:
        self.plan = Plan(
            self.study, self.findings, self.folder, self._code, accept_changes=accept_changes
        )

    def jobs(self, robots: Robots, cores: int) -> list[Job]:
        with blamed_on_environment(self.name):
            return self.plan.jobs(self._tables, robots, cores)

    def record(self, job: Job, failure: str | None) -> str:
        """Note a failure in the manifest, and return a line on how the run ended."""
        if failure:
            self.plan.manifest["failures"].append([job.variant, job.seed, failure])
            self.folder.write_manifest(self.plan.manifest)
            result = "failed"
        else:
            result = str(tests[-1]) if (tests := Run(job.out).evaluations) else "done"
        return f"{self.name and f'{self.name}, '}{job.variant}, seed {job.seed}: {result}"


def run_study(
    studies: Mapping[str, StudyConfig],
    document: Document,
    out: Path,
    *,
    jobs: int | None,
    scheduler: Any,
    progress: bool,
    accept_changes: bool,
) -> None:
    """Start, resume or extend a study, with the runs of all its environments in one pool."""
    card, processes = None if UNNAMED in studies else ScorecardFolder(out), jobs or loky.cpu_count()
    sections = [
        _Section(name, study, card.environment(name) if card else out)
        for name, study in studies.items()
    ]
    # These two are by the folder of a variant's runs.
    owners = {s.folder.variant(v.name): s for s in sections for v in s.study.variants}
    configs = {s.folder.variant(v.name): v.config for s in sections for v in s.study.variants}
    with contextlib.ExitStack() as stack:
        # A second process must be turned away before it connects to a robot,
        # but a study that is refused must leave no folder behind.
        claims = [(section.has_begun, section.claimed()) for section in sections]
        if card:
            card.check_usable(list(studies))
            claims.insert(0, (card.manifest.exists(), claimed(out, card.manifest.name)))
        for claim in (claim for has_begun, claim in claims if has_begun):
            stack.enter_context(claim)
        robots = stack.enter_context(contextlib.closing(Robots(configs)))
        for section in sections:
            with document.blamed(), blamed_on_environment(section.name):
                section.validate(robots)
        client = None if scheduler is None else stack.enter_context(cluster.connected(scheduler))
        for section in (each for each in sections if each.has_begun):
            section.make_plan(accept_changes=accept_changes)
        for claim in (claim for has_begun, claim in claims if not has_begun):
            stack.enter_context(claim)
        for section in (each for each in sections if not each.has_begun):
            section.make_plan(accept_changes=accept_changes)

        for section in sections:
            section.folder.write_manifest(section.plan.manifest)
        if card:
            card.write_environments(list(studies))
        _announce_costs(sections)
        real, simulated = _due(sections, robots, 1 if client else processes)
        if real and (client or (jobs or 1) > 1):
            logger.warning(
                "A real robot's runs go one at a time, in this process. "
                "If it is a simulator, give its class: simulated = True"
            )
        if client:
            sources = {folder: gather_sources(config) for folder, config in configs.items()}
            results = cluster.run_on_cluster(client, simulated, sources, jobs)
        else:
            results = run_locally(simulated, processes)
        stack.enter_context(contextlib.closing(results))
        total = sum(len(study.variants) * len(study.seeds) for study in studies.values())
        done = total - len(real) - len(simulated)
        announce = stack.enter_context(_progress_bar(done, total, shown=progress))
        for job, failure in itertools.chain(results, _run_here(real, configs, robots)):
            announce(owners[job.out.parent].record(job, failure))


def _announce_costs(sections: list[_Section]) -> None:
    """Say how many rollouts it takes beyond the budgets, and how many real moves in all."""
    rollouts = [section.plan.rollouts() for section in sections]
    for real in (False, True):
        total = sum((each[real] for each in rollouts), costs.Costs())
        costs.announce(total, real=real, always=real)


def _due(sections: list[_Section], robots: Robots, cores: int) -> tuple[list[Job], list[Job]]:
    """Return the jobs of real robots, one environment after another, and those of simulators.

    The latter go seed by seed, so that a study that is stopped early has some of every environment.
    """
    real: list[Job] = []
    simulated: list[Job] = []
    for section in sections:
        for job in section.jobs(robots, cores):
            (real if section.findings[job.variant].real else simulated).append(job)
    order = {seed: place for place, seed in enumerate(sections[0].study.seeds)}
    return real, sorted(simulated, key=lambda job: order[job.seed])


def _code_to_run(config: RunConfig) -> Code:
    if stale := edited_since_import(config.parts):
        raise InputError(
            f"{', '.join(stale)} changed since this Python process imported it, so the study's "
            "workers would run other code than it has. Restart Python."
        )
    return code_of(config)


def _run_here(jobs: list[Job], configs: Mapping[Path, RunConfig], robots: Robots) -> Results:
    """Carry out the jobs of real robots, until a run ends on a robot that no longer answers."""
    for job in jobs:
        config = configs[job.out.parent]
        with watched(config.timeout), robots.lent(config) as robot:
            failure = carry_out(job, robot)
        yield job, failure
        if failure and robot.failed_in_a_row:
            return


@contextlib.contextmanager
def _progress_bar(done: int, total: int, *, shown: bool) -> Iterator[Callable[[str], None]]:
    """Give a function that counts a run, and says how it ended on standard error."""
    from rich import console, progress

    screen = console.Console(stderr=True, quiet=not shown)
    if done:
        screen.out(f"{done:,} of {total:,} runs are done already.", highlight=False)
    columns = (
        progress.TextColumn("Runs"),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
    )
    with progress.Progress(
        *columns,
        console=screen,
        refresh_per_second=2,
        speed_estimate_period=24 * 3600,
        disable=not shown or done == total,
    ) as bar:
        task = bar.add_task("", total=total, completed=done)

        def announce(line: str) -> None:
            screen.out(line, highlight=False)
            bar.advance(task)

        yield announce
