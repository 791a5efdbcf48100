"""Builds the environments that a study uses in its own process. A real robot is built once."""

import contextlib
import json
from collections.abc import Hashable, Iterator, Mapping
from pathlib import Path

from autotelic.config.run_config import RunConfig
from autotelic.host.parts import Part
from autotelic.runs import journal
from autotelic.runs.robot import Robot
from autotelic.runs.watchdog import watched

SEARCH_JOURNAL = f"search-{journal.NAME}"
"""Beside a variant's runs: the moves of a real robot in the search for test goals."""


def identity(part: Part) -> Hashable:
    """Return what two variants have in common if they have the same environment."""
    table = part.to_config()
    unwritten = [id(value) for key, value in part.options.items() if key not in table]
    return json.dumps(table), id(part.target) if part.name.startswith("<") else None, *unwritten


class Robots:
    """Keeps a real robot open from run to run, until a variant needs another environment."""

    def __init__(self, configs: Mapping[Path, RunConfig]) -> None:
        self._configs = configs
        """Each variant's config, by the folder of its runs."""
        self._open: tuple[Hashable, Robot, float | None] | None = None

    @contextlib.contextmanager
    def lent(self, config: RunConfig, cores: int = 1) -> Iterator[Robot]:
        """Give the config's environment. A simulator is closed afterwards."""
        key = identity(config.environment)
        if not self._open or self._open[0] != key:
            self.close()
            robot = Robot.seeded(config.environment, config.seed, cores)
            if not robot.is_real:
                with contextlib.closing(robot):
                    yield robot
                return
            self._open = key, robot, config.timeout
            if latest := max(self._journals(key), key=lambda p: p.stat().st_mtime_ns, default=None):
                robot.recall(journal.Journal(latest).state)
        yield self._open[1]

    def close(self) -> None:
        """Close the real robot that is open, if any."""
        if self._open:
            (_, robot, timeout), self._open = self._open, None
            with watched(timeout):
                robot.close()

    def _journals(self, key: Hashable) -> Iterator[Path]:
        for folder, config in self._configs.items():
            if identity(config.environment) == key:
                yield from folder.rglob(f"*{journal.NAME}")
