"""Time a study on one job and on several, and then its report. Use a quiet machine.

python benchmarks/jobs.py [--seeds 10] [--jobs 2]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def seconds(*arguments: object) -> float:
    start = time.perf_counter()
    command = [sys.executable, "-m", "autotelic", *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", default="paper")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        study = ("compare", options.config, "--set", f"seeds={options.seeds}", "--no-report")
        one, many = Path(scratch, "one"), Path(scratch, "many")
        # Several go first, so that a cold cache of compiled code cannot flatter the speed-up.
        together = seconds(*study, "--out", many, "--jobs", options.jobs)
        alone = seconds(*study, "--out", one, "--jobs", 1)
        same = (one / "results.csv").read_bytes() == (many / "results.csv").read_bytes()
        print(f"1 job: {alone:.0f} s. {options.jobs} jobs: {together:.0f} s.")
        print(f"Speed-up: {alone / together:.2f}×. Identical results: {same}.")
        drawing = seconds("report", one)
        print(f"Report: {drawing:.1f} s, {(one / 'report.html').stat().st_size / 1e6:.1f} MB.")


if __name__ == "__main__":
    main()
