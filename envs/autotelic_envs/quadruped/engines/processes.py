"""Spreads a batch over processes, for simulators that threads cannot speed up."""

import contextlib
import multiprocessing
import pickle
import weakref
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from functools import cache

import numpy as np

from autotelic import Floats, follow_parent
from autotelic_envs.quadruped.engines import Engine


class SpreadEngine:
    """Walks one share of a batch here, and each of the others in a worker's copy of the engine.

    Shares are whole multiples of `grain` rows, the last taking what is left over, so that every
    row has the same neighbours whatever the number of cores.
    """

    def __init__(self, build: Callable[[], Engine], cores: int, grain: int = 1) -> None:
        self._engine = build()
        self._build = pickle.dumps(build)
        # A daemon, such as a worker of Dask or multiprocessing.Pool, may have no children.
        self._cores = 1 if multiprocessing.current_process().daemon else cores
        self._grain = grain
        self._workers: dict[int, _Worker] = {}

    def poses(self, actions: Floats) -> Floats:
        grains = len(actions) // self._grain
        count = max(1, min(self._cores, grains))
        cuts = [self._grain * -(-grains * i // count) for i in range(1, count)]
        own, *others = np.split(actions, cuts)
        futures = [self._submit(i, share) for i, share in enumerate(others)]
        poses = [self._engine.poses(own)]
        for i, future in enumerate(futures):
            try:
                poses.append(future.result())
            except BrokenExecutor:  # It was killed, perhaps for its memory. Try one more.
                poses.append(self._submit(i, others[i]).result())
        return np.concatenate(poses)

    def close(self) -> None:
        self._workers.clear()
        self._engine.close()

    def _submit(self, index: int, actions: Floats) -> Future[Floats]:
        # No local variable holds a worker, since a traceback would then keep it alive.
        with contextlib.suppress(KeyError, BrokenExecutor):
            self._workers[index] = _WORKERS[index]
            return self._workers[index].executor.submit(_walk, self._build, actions)
        self._workers[index] = _WORKERS[index] = _Worker()
        return self._workers[index].executor.submit(_walk, self._build, actions)


class _Worker:
    """A process that lives while some engine holds it, and never outlives this one."""

    def __init__(self) -> None:
        import loky  # Only a batch on several cores needs it.

        theirs, self._lifeline = multiprocessing.Pipe(duplex=False)
        self.executor = loky.ProcessPoolExecutor(1, initializer=follow_parent, initargs=(theirs,))
        weakref.finalize(self, self.executor.shutdown, kill_workers=True)


# A run's two environments, for learning and for testing, share their workers.
_WORKERS: weakref.WeakValueDictionary[int, _Worker] = weakref.WeakValueDictionary()


def _walk(build: bytes, actions: Floats) -> Floats:
    return _engine(build).poses(actions)


@cache
def _engine(build: bytes) -> Engine:
    return pickle.loads(build)()
