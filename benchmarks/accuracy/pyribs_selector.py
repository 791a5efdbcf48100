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
_NOVELTY_CELLS = (3_000, 20_000, 1_000_000)
"""Finer than the grids, since novelty search often does best when it archives nearly everything."""
_NOVELTY_NEIGHBOURS = 10
SETTINGS = {
    "map-elites": [
        {"sigma": sigma, "line": line, "cells": cells}
        for sigma, line, cells in product((0.01, 0.03, 0.1, 0.3), (0.0, 0.2, 0.5), CELLS)
    ],
    "cma-me": [
        {"sigma": sigma, "ranker": ranker, "cells": cells}
        for sigma, ranker, cells in product((0.02, 0.05, 0.15, 0.4), ("2imp", "2rd"), CELLS)
    ],
    "novelty-search": [
        {"sigma": sigma, "ranker": "nov", "emitters": emitters, "cells": cells}
        for sigma, emitters, cells in product((0.02, 0.05, 0.1, 0.25), (1, 2), _NOVELTY_CELLS)
    ],
}


class Pyribs:
    """MAP-Elites with the iso+line operator or, given a ranker, CMA-ME or novelty search.

    Novelty search has no grid. It archives an outcome whose mean distance to its neighbours is
    more than the side of one of the grid's cells.
    """

    def __init__(
        self,
        ranges: list[list[float]],
        cells: int,
        sigma: float,
        line: float = 0.0,
        ranker: str | None = None,
        emitters: int = 2,
        *,
        rng: np.random.Generator,
    ) -> None:
        self._ranges, self._cells, self._rng = ranges, cells, rng
        self._sigma, self._line, self._ranker, self._emitters = sigma, line, ranker, emitters
        self._scheduler: Any = None

    def scheduler(self, space: autotelic.Box) -> Any:
        """Return pyribs' own ask/tell object for a unit box of actions."""
        from ribs import emitters, schedulers

        seeds = self._rng.integers(2**31, size=3).tolist()
        archive = self._archive(space.dim, seeds[0])
        if self._ranker:
            chosen = [
                emitters.EvolutionStrategyEmitter(
                    archive,
                    x0=space.high / 2,
                    sigma0=self._sigma,
                    ranker=self._ranker,
                    selection_rule="filter" if self._ranker == "2imp" else "mu",
                    batch_size=BATCH // self._emitters,
                    seed=seed,
                )
                for seed in seeds[1 : 1 + self._emitters]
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

    def _archive(self, solution_dim: int, seed: int) -> Any:
        from ribs import archives

        k = len(self._ranges)
        bins = round(self._cells ** (1 / k))
        if self._ranker != "nov":
            return archives.GridArchive(
                solution_dim=solution_dim, dims=[bins] * k, ranges=self._ranges, seed=seed
            )
        return archives.ProximityArchive(
            solution_dim=solution_dim,
            measure_dim=k,
            k_neighbors=_NOVELTY_NEIGHBOURS,
            novelty_threshold=np.ptp(self._ranges, axis=1).prod() ** (1 / k) / bins,
            seed=seed,
        )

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
