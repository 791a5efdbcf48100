"""Measures the quadruped's simulators: python benchmarks/simulators.py. It needs the `all` extra.

Each simulator has a process of its own, as it would in a run. They take turns, so that a busy
spell on the machine falls on all of them. It prints Markdown tables, in about three minutes.
"""

import argparse
import multiprocessing
import os
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np
import psutil

import autotelic
from autotelic import Floats
from autotelic_envs.quadruped.robot import ACTION_SPACE
from autotelic_envs.quadruped.search import search
from autotelic_envs.spreading import one_per_cell
from pages import markdown
from simulator_peers import PlainPyBullet, RawMujoco

FAST, BRAX, PYBULLET = "quadruped-fast", "quadruped-brax", "quadruped-pybullet"
SIMULATORS = (FAST, "quadruped-mujoco", BRAX, PYBULLET)
RAW, PLAIN = "MuJoCo's C rollout", "Plain PyBullet at 240 Hz"
PEERS = {RAW: RawMujoco, PLAIN: PlainPyBullet}
BATCHES = (1, 32, 64, 512)
ROUNDS = 3
FINE_STEP = 0.004
GAITS = ACTION_SPACE.sample(np.random.default_rng(1), 512)


# These run in a simulator's own process.


@cache
def robot(name: str, **options: Any) -> Any:
    return PEERS[name]() if name in PEERS else autotelic.make("environment", name, **options)


def outcomes(name: str, actions: Floats, batch: int = 512, **options: Any) -> Floats:
    batches = np.split(actions, range(batch, len(actions), batch))
    return np.concatenate([robot(name, **options).rollout(part) for part in batches])


def release(name: str, **options: Any) -> None:
    robot(name, **options).close()


def cpu_seconds() -> float:
    """Count every thread of this process, and its children."""
    children = psutil.Process().children(recursive=True)
    return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in children)


def rate(name: str, batch: int, clock: Callable[[], float], **options: Any) -> float:
    """Return rollouts for each second of that clock, once compiled, over at least half a second."""
    rollout = robot(name, **options).rollout
    rollout(GAITS[: min(batch, 64)])
    done, start, deadline = 0, clock(), time.perf_counter() + 0.5
    while time.perf_counter() < deadline:
        done += len(rollout(GAITS[done % len(GAITS) :][:batch]))
    return done / (clock() - start)


def first_batch_seconds(name: str, cache_folder: str) -> float:
    os.environ["JAX_COMPILATION_CACHE_DIR"] = cache_folder
    os.environ["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0"
    start = time.perf_counter()
    outcomes(name, GAITS[:32])
    return time.perf_counter() - start


def megabytes_after(name: str, rollouts: int, seed: int) -> float:
    outcomes(name, ACTION_SPACE.sample(np.random.default_rng(seed), rollouts), 32)
    return psutil.Process().memory_info().rss / 1e6


def searched_gaits(count: int) -> Floats:
    rng = np.random.default_rng(2)
    gaits, reached = search(robot(FAST), 100_000, rng)
    return gaits[one_per_cell(reached, count, rng)]


# These direct the processes, and print.


def new_process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


PROCESSES: dict[str, ProcessPoolExecutor] = defaultdict(new_process)


def ask(function: Callable[..., Any], name: str, *arguments: Any, **options: Any) -> Any:
    return PROCESSES[name].submit(function, name, *arguments, **options).result()


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"### {title}\n\n{markdown(header, rows)}\n", flush=True)


def speed() -> None:
    # The plain loop has no batch, so its one figure stands for all sizes.
    cases = [(name, batch) for batch in BATCHES for name in (*SIMULATORS, RAW)] + [(PLAIN, 1)]
    rounds = [[ask(rate, *case, cpu_seconds) for case in cases] for _ in range(ROUNDS)]
    rates = dict(zip(cases, np.median(rounds, axis=0), strict=True))
    rates |= {(PLAIN, batch): rates[PLAIN, 1] for batch in BATCHES}
    table(
        "Rollouts per CPU-second",
        ["Simulator", *(f"Batch {b}" for b in BATCHES), "× C rollout at 64", "× plain loop at 64"],
        (
            [
                name,
                *(f"{rates[name, batch]:,.0f}" for batch in BATCHES),
                f"{rates[name, 64] / rates[RAW, 64]:.2f}",
                f"{rates[name, 64] / rates[PLAIN, 64]:,.1f}",
            ]
            for name in (*SIMULATORS, *PEERS)
        ),
    )


def accuracy() -> None:
    found = {name: ask(outcomes, name, GAITS) for name in SIMULATORS}
    rows = []
    for name in SIMULATORS:
        fine = ask(outcomes, name, GAITS[:256], step=FINE_STEP)
        errors = np.sqrt((((found[name][:256] - fine) / fine.std(axis=0)) ** 2).mean(axis=1))
        alone = ask(outcomes, name, GAITS, 1)
        spread = ", ".join(f"{value:.2f}" for value in found[name].std(axis=0))
        gap = np.abs(alone - found[name]).max()
        rows.append([name, spread, f"{np.median(errors):.3f}", f"{gap:.2g}"])
    header = [
        "Simulator",
        "Spread of u, v, theta",
        "Error at its step",
        "Most that a batch changes",
    ]
    table("Accuracy on random gaits", header, rows)
    table(
        "Correlation on random gaits",
        ["Pair", "u", "v", "theta"],
        (
            [f"{a}, {b}", *(f"{r:.2f}" for r in np.corrcoef(found[a].T, found[b].T).diagonal(3))]
            for a, b in combinations(SIMULATORS, 2)
        ),
    )


def transfer() -> None:
    gaits = PROCESSES[FAST].submit(searched_gaits, 256).result()
    promised = ask(outcomes, FAST, gaits)
    distances = np.linalg.norm(promised[:, :2], axis=1)
    far = distances > np.median(distances)
    rows = []
    for name in SIMULATORS[1:]:
        walked = ask(outcomes, name, gaits)
        kept = np.linalg.norm(walked[far, :2], axis=1) / distances[far]
        misses = np.linalg.norm((walked - promised)[:, :2], axis=1)
        turns = np.abs(walked - promised)[:, 2]
        rows.append([name, *(f"{np.median(each):.2f}" for each in (kept, misses, turns))])
    table(
        f"Gaits found in {FAST} (median distance {np.median(distances):.1f}), walked elsewhere",
        ["Simulator", "Share of distance kept by far gaits", "Miss in (u, v)", "Miss in theta"],
        rows,
    )


def two_cores() -> None:
    rows = []
    for name in SIMULATORS:
        rounds = [
            [ask(rate, name, 64, time.perf_counter, cores=cores) for cores in (1, 2)]
            for _ in range(ROUNDS)
        ]
        one, two = np.max(rounds, axis=0)
        same = np.array_equal(*(ask(outcomes, name, GAITS[:100], cores=n) for n in (1, 2)))
        ask(release, name, cores=2)
        rows.append(
            [name, f"{one:,.0f}", f"{two:,.0f}", f"{two / one:.2f}", "yes" if same else "no"]
        )
    header = ["Simulator", "One core", "Two cores", "Speed-up", "Identical outcomes"]
    table("Rollouts per second of wall clock, at batch 64", header, rows)


def start_up() -> None:
    rows = []
    for name in SIMULATORS:
        with tempfile.TemporaryDirectory() as folder:
            seconds = []
            for _ in range(2):
                with new_process() as fresh:
                    seconds.append(fresh.submit(first_batch_seconds, name, folder).result())
        rows.append([name, *(f"{each:.1f}" for each in seconds)])
    table("Seconds to the first batch", ["Simulator", "First run", "Later runs"], rows)


def memory(rollouts: int) -> None:
    with new_process() as fresh:
        sizes = [fresh.submit(megabytes_after, PYBULLET, rollouts // 4, i) for i in range(4)]
        table(
            f"Memory of {PYBULLET}",
            ["Rollouts", *(f"{rollouts // 4 * (i + 1):,}" for i in range(4))],
            [["Resident MB", *(f"{size.result():.1f}" for size in sizes)]],
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memory-rollouts", type=int, default=4000, metavar="N")
    sections = {each.__name__: each for each in (speed, accuracy, transfer, two_cores, start_up)}
    parser.add_argument("--only", choices=[*sections, "memory"], help="print one section")
    given = parser.parse_args()
    sections["memory"] = lambda: memory(given.memory_rollouts)
    for name, section in sections.items():
        if given.only in (None, name):
            section()


if __name__ == "__main__":
    main()
