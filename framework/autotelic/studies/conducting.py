"""Sees a study through: checks all of it, then does the runs that its folder lacks."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import loky

from autotelic.runs.record import Run
from autotelic.runs.running import check
from autotelic.storage.folder import claimed
from autotelic.studies import cluster
from autotelic.studies.config import StudyConfig, blamed
from autotelic.studies.folder import StudyFolder
from autotelic.studies.jobs import pickled
from autotelic.studies.parcels import gather_sources
from autotelic.studies.planning import plan
from autotelic.studies.workers import run_locally


def validate(study: StudyConfig) -> dict[str, bytes]:
    """Refuse a study unless every variant can run. Return their tables, ready to send."""
    tables = {}
    for variant in study.variants:
        with blamed(variant.name):
            tables[variant.name] = pickled(variant)
            check(variant.config)
    return tables


def conduct(
    study: StudyConfig,
    tables: dict[str, bytes],
    out: Path,
    *,
    jobs: int | None,
    scheduler: Any,
    progress: bool,
) -> None:
    """Start, resume or extend the study in a folder. Runs that fail are noted in its manifest."""
    folder, processes = StudyFolder(out), jobs or loky.cpu_count()
    with contextlib.ExitStack() as stack:
        client = None if scheduler is None else stack.enter_context(cluster.connected(scheduler))
        stack.enter_context(claimed(out, folder.manifest.name))
        manifest, due = plan(study, tables, folder, 1 if client else processes)
        folder.write_manifest(manifest)
        if client:
            sources = {variant.name: gather_sources(variant.config) for variant in study.variants}
            results = cluster.run_on_cluster(client, due, sources, jobs)
        else:
            results = run_locally(due, processes)
        stack.enter_context(contextlib.closing(results))
        total = len(study.variants) * len(study.seeds)
        announce = stack.enter_context(_progress_bar(total - len(due), total, shown=progress))
        for job, failure in results:
            if failure:
                manifest["failures"].append([job.variant, job.seed, failure])
                folder.write_manifest(manifest)
                result = "failed"
            else:
                result = "done" if (error := Run(job.out).error) is None else f"error {error:.4g}"
            announce(f"{job.variant}, seed {job.seed}: {result}")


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
