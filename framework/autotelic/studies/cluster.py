"""Carries out a study's runs on a Dask cluster."""

import asyncio
import concurrent.futures
import contextlib
import itertools
import logging
import multiprocessing
import secrets
import tempfile
import threading
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from autotelic.errors import AutotelicError, InputError, describe
from autotelic.studies import transfer
from autotelic.studies.jobs import Job
from autotelic.studies.transfer import Files, Sources
from autotelic.studies.workers import Results, Worker

if TYPE_CHECKING:
    from distributed import Client

CONNECT_SECONDS = 5
MOST_SUBMITTED = 256
"""Runs that the scheduler holds at once, unless the caller says: each may carry a folder."""

logger = logging.getLogger("autotelic")


@contextlib.contextmanager
def connected(scheduler: Any) -> Iterator["Client"]:
    """Give a client for an address or a cluster. The caller's own client is left open."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError('A scheduler needs Dask. Run: pip install "distributed>=2025.1"') from None
    if isinstance(scheduler, Client):
        yield scheduler
        return
    try:
        if isinstance(scheduler, str):
            # On a thread, because a notebook's own has an event loop already.
            with concurrent.futures.ThreadPoolExecutor(1) as thread:
                thread.submit(asyncio.run, _greet(scheduler)).result()
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except Exception as error:  # Each transport, and each way to mistype an address, has its own.
        raise InputError(
            f'No Dask scheduler answered at "{scheduler}" ({str(error) or "timed out"}). '
            "Start one with: dask scheduler. Then give the address that it prints."
        ) from None
    with client:
        yield client


async def _greet(address: str) -> None:
    """Dask's own timeout does not cover a port that accepts a connection and then says nothing."""
    from distributed import Security
    from distributed.comm.core import connect

    security = Security().get_connection_args("client")
    connecting = connect(address, timeout=CONNECT_SECONDS, **security)
    await (await asyncio.wait_for(connecting, CONNECT_SECONDS)).close()


def run_on_cluster(
    client: "Client", jobs: list[Job], sources: dict[Path, Sources], at_once: int | None
) -> Results:
    """Send jobs out with their files, and bring each run's folder back as it ends.

    The `sources` of each variant are listed under the folder of its runs.
    """
    from distributed import KilledWorker, as_completed

    if jobs and not client.nthreads():
        logger.warning("The scheduler has no workers yet. Waiting for one: dask worker ADDRESS")
    study, waiting, running, ending = (
        secrets.token_hex(8),
        iter(jobs),
        {},
        as_completed(loop=client.loop),
    )

    def submit(count: int) -> None:
        for job in itertools.islice(waiting, count):
            # Dask would look inside a tuple for tasks of its own, but not inside a closed object.
            task = _Task(study, job, sources[job.out.parent], transfer.pack(job))
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                future = client.submit(task, key=f"autotelic-{secrets.token_hex(16)}")
            running[future] = job
            ending.add(future)

    try:
        submit(at_once or MOST_SUBMITTED)
        for future in ending:
            job, files = running.pop(future), {}
            try:
                files, failure = future.result()
            except KilledWorker:
                failure = "Each Dask worker that took this run died."
            except Exception as error:
                if future.cancelled():
                    raise AutotelicError(
                        "The Dask scheduler went away. Finished runs are kept, "
                        "and the same command goes on from there."
                    ) from error
                failure = (
                    f"The Dask worker could not begin this run: {describe(error)}. "
                    "Is autotelic installed there?"
                )
            future.release()
            if files:
                transfer.deliver(files, job.out)
            yield job, failure
            submit(1)
    finally:
        for future in running:
            future.release()


class _Task:
    """A job, with all that it needs from the client's disk."""

    def __init__(self, study: str, job: Job, sources: Sources, begun: Files) -> None:
        self._study, self._job, self._sources, self._begun = study, job, sources, begun

    def __call__(self) -> tuple[Files, str | None]:
        workspace = _Workspace.of(self._study)
        with tempfile.TemporaryDirectory(dir=workspace.root) as out:
            job = transfer.unpack(self._job, self._sources, self._begun, workspace.root, Path(out))
            failure = workspace.worker.do(job)
            return transfer.pack(job), failure


class _Workspace:
    """Where one thread of a Dask worker does one study's runs.

    They go to a process of their own, as on one machine. So a crash takes no Dask worker with it,
    threads do not share Python's lock, and a later study never meets this one's imports.
    """

    _threads = threading.local()

    def __init__(self, study: str) -> None:
        from distributed import get_worker

        # A nanny's worker is a daemon, barred from having children that might outlive it.
        multiprocessing.current_process().daemon = False
        # Dask clears this folder away, even after a worker that was killed.
        self._scratch = tempfile.TemporaryDirectory(dir=get_worker().local_directory)
        self.study, self.worker, self.root = study, Worker(), Path(self._scratch.name)

    @classmethod
    def of(cls, study: str) -> "_Workspace":
        workspace: _Workspace | None = getattr(cls._threads, "workspace", None)
        if workspace is None or workspace.study != study:
            if workspace:
                workspace.worker.stop()
                workspace._scratch.cleanup()
            workspace = cls._threads.workspace = cls(study)
        return workspace
