"""Sees a study through: checks all of it, then does the runs that its folder lacks."""

import contextlib
import itertools
import logging
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import loky

from autotelic.config.documents import Document
from autotelic.config.run_config import RunConfig
from autotelic.errors import InputError
from autotelic.host.fingerprints import edited_since_import
from autotelic.runs.provenance import Code, code_of
from autotelic.runs.record import Run
from autotelic.runs.running import Findings, check, refuse_unasked_pilot
from autotelic.runs.watchdog import watched
from autotelic.storage.folder import claimed
from autotelic.studies import cluster
from autotelic.studies.config import StudyConfig, blamed
from autotelic.studies.folder import StudyFolder
from autotelic.studies.jobs import Job, carry_out, pickled
from autotelic.studies.planning import Plan, kept_runs
from autotelic.studies.robots import Robots
from autotelic.studies.transfer import gather_sources
from autotelic.studies.workers import Results, run_locally

logger = logging.getLogger("autotelic")


def validate(
    study: StudyConfig, folder: StudyFolder, robots: Robots
) -> tuple[dict[str, Findings], dict[str, bytes]]:
    """Refuse a study unless every variant can run. Return their findings, and tables to send."""
    findings, tables = {}, {}
    for variant in study.variants:
        name, _, config = variant
        with blamed(name), watched(config.timeout), robots.lent(config) as robot:
            tables[name] = pickled(variant, real=robot.is_real)
            findings[name] = check(config, robot)
            if robot.is_real and not kept_runs(folder, name):
                refuse_unasked_pilot(config)
    return findings, tables


def run_study(
    study: StudyConfig,
    document: Document,
    out: Path,
    *,
    jobs: int | None,
    scheduler: Any,
    progress: bool,
    accept_changes: bool,
) -> None:
    """Start, resume or extend the study in a folder. Runs that fail are noted in its manifest."""
    folder, processes = StudyFolder(out), jobs or loky.cpu_count()
    code = {variant.name: _code_to_run(variant.config) for variant in study.variants}
    claim, begun = claimed(out, folder.manifest.name), folder.manifest.exists()
    with contextlib.ExitStack() as stack:
        if begun:  # A second process must be turned away before it connects to a robot.
            stack.enter_context(claim)
        robots = stack.enter_context(contextlib.closing(Robots(study.variants, folder)))
        with document.blamed():
            findings, tables = validate(study, folder, robots)
        client = None if scheduler is None else stack.enter_context(cluster.connected(scheduler))
        if not begun:
            stack.enter_context(claim)
        plan = Plan(study, findings, folder, code, accept_changes=accept_changes)
        manifest = plan.manifest
        folder.write_manifest(manifest)
        plan.announce()
        due = plan.jobs(tables, robots, 1 if client else processes)
        real = [job for job in due if findings[job.variant].real]
        simulated = [job for job in due if not findings[job.variant].real]
        if real and (client or (jobs or 1) > 1):
            logger.warning(
                "A real robot's runs go one at a time, in this process. "
                "If it is a simulator, give its class: simulated = True"
            )
        if client:
            sources = {variant.name: gather_sources(variant.config) for variant in study.variants}
            results = cluster.run_on_cluster(client, simulated, sources, jobs)
        else:
            results = run_locally(simulated, processes)
        stack.enter_context(contextlib.closing(results))
        total = len(study.variants) * len(study.seeds)
        announce = stack.enter_context(_progress_bar(total - len(due), total, shown=progress))
        for job, failure in itertools.chain(results, _run_here(real, plan, robots)):
            if failure:
                manifest["failures"].append([job.variant, job.seed, failure])
                folder.write_manifest(manifest)
                result = "failed"
            else:
                result = str(tests[-1]) if (tests := Run(job.out).evaluations) else "done"
            announce(f"{job.variant}, seed {job.seed}: {result}")


def _code_to_run(config: RunConfig) -> Code:
    if stale := edited_since_import(config.parts):
        raise InputError(
            f"{', '.join(stale)} changed since this Python process imported it, so the study's "
            "workers would run other code than it has. Restart Python."
        )
    return code_of(config)


def _run_here(jobs: list[Job], plan: Plan, robots: Robots) -> Results:
    """Carry out the jobs of real robots, until a run ends on a robot that no longer answers."""
    for job in jobs:
        config = plan.variants[job.variant].config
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
