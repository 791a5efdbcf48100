"""Measures what is missing under --out, then prints the tables."""

import argparse
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from accuracy import tables
from accuracy.measuring import ABLATED, ABLATION_SEEDS, ABLATIONS, LOOKUP, PAPERS, PYRIBS, measure
from accuracy.tasks import TASKS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("out/accuracy"))
    parser.add_argument("--tasks", nargs="*", choices=TASKS, default=list(TASKS))
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument(
        "--docs", action="store_true", help="rewrite the tables and figure of the docs"
    )
    arguments = parser.parse_args()
    out, seeds = arguments.out, list(range(arguments.seeds))
    quick = [task for task in arguments.tasks if not TASKS[task].slow]
    slow = [task for task in arguments.tasks if TASKS[task].slow]
    others = ("frontier", *PAPERS, *LOOKUP, PYRIBS[1], f"{PYRIBS[0]}+model")
    # Each stage uses the test goals and the tuning that the one before it left.
    stages = [
        [(task, PYRIBS[0], seeds) for task in quick],
        [(task, method, seeds) for task in quick for method in others],
        [(task, f"{PYRIBS[1]}+model", seeds) for task in quick],
        [
            (task, f"frontier, {name}", seeds[:ABLATION_SEEDS])
            for task in quick
            if task in ABLATED
            for name in ABLATIONS
        ],
        *(
            [(task, method, [seed]) for seed in seeds for task in slow]
            for method in (*PYRIBS, "frontier", LOOKUP[1])
        ),
    ]
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    for stage in stages:
        # A new process for each job, so that CPU times on the full simulators include compiling.
        context = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(arguments.jobs, context, max_tasks_per_child=1) as pool:
            for job, done in [(job, pool.submit(measure, out, *job)) for job in stage]:
                done.result()
                print("Measured", *job[:2], file=sys.stderr)
    tables.show(out, write_docs=arguments.docs)


if __name__ == "__main__":
    main()
