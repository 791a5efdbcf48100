"""Compares reaching errors with tuned pyribs. It measures what --out lacks, then prints tables."""

import argparse
import multiprocessing
import os
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from accuracy import tables
from accuracy.measuring import ABLATED, ABLATION_SEEDS, ABLATIONS, LOOKUP, PAPERS, PYRIBS, measure
from accuracy.tasks import TASKS

Job = tuple[str, str, list[int]]


def stages(out: Path, tasks: list[str], seeds: list[int]) -> Iterator[list[Job]]:
    """Yield lists of jobs. Each uses the test goals, tuning and results of those before it."""
    slow = [task for task in tasks if TASKS[task].slow]
    quick = [task for task in tasks if task not in slow]
    if slow and "quadruped-fast" not in quick:
        quick.append("quadruped-fast")
    yield [(task, "sagg-riac+nearest", seeds) for task in quick]
    yield [
        (task, name, seeds) for task in quick for name in ("frontier", *PYRIBS, *PAPERS, *LOOKUP)
    ]

    best = {task: tables.Results(out).best(task, PYRIBS)[0] for task in quick}
    yield [(task, f"{best[task]}+model", seeds) for task in quick]
    ablated = [task for task in quick if task in ABLATED]
    yield [(t, f"frontier, {name}", seeds[:ABLATION_SEEDS]) for t in ablated for name in ABLATIONS]
    for name in ("frontier", "sagg-riac+nearest", best.get("quadruped-fast", "")):
        for some in (seeds[:1], seeds[1:]):
            yield [(task, name, [seed]) for seed in some for task in slow]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("out/accuracy"))
    parser.add_argument("--tasks", nargs="*", choices=TASKS, default=list(TASKS))
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--docs", action="store_true", help="rewrite the docs' tables and figure")
    options = parser.parse_args()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    for stage in stages(options.out, options.tasks, list(range(options.seeds))):
        # A new process for each job, so that CPU times on the full simulators include compiling.
        context = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(options.jobs, context, max_tasks_per_child=1) as pool:
            for job, done in [(job, pool.submit(measure, options.out, *job)) for job in stage]:
                done.result()
                print("Measured", *job[:2], file=sys.stderr)
    tables.show(options.out, write_docs=options.docs)


if __name__ == "__main__":
    main()
