"""Processes that carry out runs. Each has a pool of its own, so its death harms no other run."""

import concurrent.futures
import multiprocessing
import queue
from collections.abc import Generator

import loky

from autotelic.processes import follow_parent
from autotelic.runs.watchdog import owning_the_process
from autotelic.studies.jobs import Job, carry_out

Results = Generator[tuple[Job, str | None], None, None]
"""Jobs as they end, each with why it failed, if it did."""

_ATTEMPTS = 2
_IDLE_SECONDS = 60
_THREAD_COUNTS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "PJRT_NPROC")
_ENVIRONMENT = {**dict.fromkeys(_THREAD_COUNTS, "1"), "XLA_PYTHON_CLIENT_PREALLOCATE": "false"}


class Worker:
    """A process that is kept from run to run, with what it has compiled, and never outlives us."""

    def __init__(self) -> None:
        self._theirs, self._lifeline = multiprocessing.Pipe(duplex=False)
        self._pool: loky.ProcessPoolExecutor | None = None

    def do(self, job: Job) -> str | None:
        """Carry out a job, and return why it failed, if it did."""
        for _ in range(_ATTEMPTS):  # A second process resumes from what the first one saved.
            if self._lifeline.closed:
                break
            self._pool = self._pool or loky.ProcessPoolExecutor(
                1,
                timeout=_IDLE_SECONDS,
                initializer=follow_parent,
                initargs=(self._theirs,),
                env=_ENVIRONMENT,
            )
            try:
                return self._pool.submit(_carry_out, job).result()
            except concurrent.futures.BrokenExecutor:
                self._pool = None
        return (
            f"Its process died, {_ATTEMPTS} times: native code crashed or hung past the timeout, "
            "or it was killed, perhaps for its memory."
        )

    def stop(self) -> None:
        """End the process at once, whatever it is doing. A run is safe to stop at any moment."""
        self._lifeline.close()


def run_locally(jobs: list[Job], processes: int) -> Results:
    """Carry out jobs on this machine."""
    workers = [Worker() for _ in range(min(processes, len(jobs)))]
    idle = queue.SimpleQueue[Worker]()
    for worker in workers:
        idle.put(worker)

    def do(job: Job) -> tuple[Job, str | None]:
        worker = idle.get()
        try:
            return job, worker.do(job)
        finally:
            idle.put(worker)

    threads = concurrent.futures.ThreadPoolExecutor(processes)
    try:
        for future in concurrent.futures.as_completed([threads.submit(do, job) for job in jobs]):
            yield future.result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.stop()
        threads.shutdown()


def _carry_out(job: Job) -> str | None:
    with owning_the_process():
        return carry_out(job)
