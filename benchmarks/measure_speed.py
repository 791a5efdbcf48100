"""Prints every timing. It takes about half an hour, and wants a quiet machine."""

import argparse
import subprocess
import sys
from pathlib import Path

import threadpoolctl

from pages import DOCS, fill
from speed import batches, commands, far_goals, learner

SCRIPTS = ("simulators", "long_run", "jobs")


def main() -> None:
    sections = {
        "peers": lambda: learner.beside_peers(options.explauto),
        "methods": learner.growth_of_methods,
        "components": learner.growth_of_components,
        "batches": batches.error_against_batch,
        "far-goals": far_goals.against_standing_still,
        "commands": commands.every_command,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", nargs="*", choices=[*sections, *SCRIPTS], default=[*sections, *SCRIPTS]
    )
    parser.add_argument(
        "--explauto", type=Path, metavar="PYTHON", help="a Python that has Explauto"
    )
    parser.add_argument("--docs", action="store_true", help="rewrite the tables of the docs")
    options = parser.parse_args()
    for name in options.only:
        if name in SCRIPTS:
            subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)
            continue
        with threadpoolctl.threadpool_limits(1):
            table = sections[name]()
        print(f"### {name}\n\n{table}\n", flush=True)
        if options.docs:
            fill(DOCS / "performance.md", {name: table})


if __name__ == "__main__":
    main()
