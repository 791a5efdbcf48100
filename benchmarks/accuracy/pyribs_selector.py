"""pyribs as an autotelic method, so that it is run and tested exactly as ours are.

Its emitters choose every action. It is favoured in three ways: its archive is laid over the test
goals, its settings are tuned on them, and lookup searches all its rollouts, not only its elites.
"""

from itertools import product
from typing import Any

import numpy as np

import autotelic

BATCH = 32
CELLS = (500, 3_000, 20_000)
SETTINGS = {
    "map-elites": [
        {"sigma": sigma, "line": line, "cells": cells}
        for sigma, line, cells in product((0.01, 0.03, 0.1, 0.3), (0.0, 0.2, 0.5), CELLS)
    ],
    "cma-me": [
        {"sigma": sigma, "ranker": ranker, "cells": cells}
        for sigma, ranker, cells in product((0.02, 0.05, 0.15, 0.4), ("2imp", "2rd"), CELLS)
    ],
}


class Pyribs:
    """MAP-Elites with the iso+line operator or, given a ranker, CMA-ME."""

    def __init__(
        self,
        ranges: list[list[float]],
        cells: int,
        sigma: float,
        line: float = 0.0,
        ranker: str | None = None,
        *,
        rng: np.random.Generator,
    ) -> None:
        self._ranges, self._cells, self._rng = ranges, cells, rng
        self._sigma, self._line, self._ranker = sigma, line, ranker
        self._scheduler: Any = None

    def scheduler(self, space: autotelic.Box) -> Any:
        """Return pyribs' own ask/tell object for a unit box of actions."""
        from ribs import archives, emitters, schedulers

        seeds = self._rng.integers(2**31, size=3).tolist()
        bins = [round(self._cells ** (1 / len(self._ranges)))] * len(self._ranges)
        archive = archives.GridArchive(
            solution_dim=space.dim, dims=bins, ranges=self._ranges, seed=seeds[0]
        )
        if self._ranker:
            chosen = [
                emitters.EvolutionStrategyEmitter(
                    archive,
                    x0=space.high / 2,
                    sigma0=self._sigma,
                    ranker=self._ranker,
                    selection_rule="filter" if self._ranker == "2imp" else "mu",
                    batch_size=BATCH // 2,
                    seed=seed,
                )
                for seed in seeds[1:]
            ]
        else:
            free = np.where(space.cycle > 0, np.inf, 0)  # A phase may wrap round.
            emitter = emitters.IsoLineEmitter(
                archive,
                iso_sigma=self._sigma,
                line_sigma=self._line,
                initial_solutions=space.sample(self._rng, BATCH),
                lower_bounds=space.low - free,
                upper_bounds=space.high + free,
                batch_size=BATCH,
                seed=seeds[1],
            )
            chosen = [emitter]
        return schedulers.Scheduler(archive, chosen)

    def select(self, n: int, view: autotelic.View) -> autotelic.Floats:
        self._scheduler = self._scheduler or self.scheduler(view.action_space)
        return self._scheduler.ask()[:n]

    def update(self, view: autotelic.View) -> None:
        if self._scheduler:  # The first batch, before anything is known, is the host's.
            self._scheduler.tell(np.zeros(BATCH), view.memory.outcomes[-BATCH:])


def config(settings: dict[str, Any], goals: autotelic.Floats) -> dict[str, Any]:
    """Return the config for these settings, given the test goals in the unit box."""
    margin = 0.1 * np.ptp(goals, axis=0)
    ranges = np.column_stack([goals.min(axis=0) - margin, goals.max(axis=0) + margin]).tolist()
    selector = {"use": Pyribs, "ranges": ranges, **settings}
    return {"method": "actuator-random", "selector": selector, "warmup": 0, "batch": BATCH}
