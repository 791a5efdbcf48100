"""Test goals for any arm: tips of real postures, thinned to an even spread."""

from functools import lru_cache

import numpy as np

from autotelic import Floats
from autotelic_envs.arm.chain import Chain
from autotelic_envs.spreading import one_per_cell

COUNT = 500
POSTURES = 8192
# Runs derive their streams from small integers, so none of them shares this one.
SEED = 0x7E57_60A1_5A12_0001


@lru_cache(maxsize=16)
def reachable_goals(chain: Chain, goal_range: float) -> Floats:
    """Return goals spread over all that the tip can reach in the goal space: (n, 2)."""
    rng = np.random.default_rng(SEED)
    sizes = _batch_sizes(chain)
    tips = np.concatenate([chain.tips(_elbow_postures(chain, rng, n)) for n in sizes])
    return _chosen(tips, goal_range, rng)


@lru_cache(maxsize=16)
def one_step_goals(chain: Chain, goal_range: float, stride: float) -> tuple[Floats, Floats]:
    """Return such goals, and for each the joint angles from which one action reaches it."""
    rng = np.random.default_rng(SEED)
    postures = _elbow_postures(chain, rng, max(_batch_sizes(chain)))
    rows = _chosen(np.hstack([chain.tips(postures), postures]), goal_range, rng)
    goals, ends = rows[:, :2], rows[:, 2:]
    starts = rng.uniform(
        np.maximum(ends - stride, -chain.limit), np.minimum(ends + stride, chain.limit)
    )
    starts.setflags(write=False)
    return goals, starts


def _batch_sizes(chain: Chain) -> list[int]:
    """Split the postures into batches that stay small in memory, however many joints there are."""
    batches = 1 + chain.joints // 512
    return [POSTURES // batches] * batches


def _elbow_postures(chain: Chain, rng: np.random.Generator, n: int) -> Floats:
    """Draw postures that turn at the base, run straight, turn at an elbow and run straight again.

    Random angles would not do: they crumple a long arm near its base, and never stretch it.
    Each turn is as sharp as the joints allow, which is also how the edge of the area is reached.
    """
    widest = min(1.25 * np.pi, chain.limit * chain.joints)
    # A third of the first turns stay within what the first joint can do alone.
    first = rng.uniform(-1, 1, n) * rng.choice([min(chain.limit, widest), widest, widest], n)
    second = rng.uniform(-1, 1, n) * rng.choice([widest, widest, 2 * widest], n)
    elbow = np.searchsorted(np.cumsum(chain.lengths), rng.random(n)) + rng.integers(0, 2, n)
    angles, heading = np.empty((chain.joints, n)), np.zeros(n)
    for joint in range(chain.joints):
        wanted = first + second * (joint >= elbow)
        angles[joint] = np.clip(wanted - heading, -chain.limit, chain.limit)
        heading += angles[joint]
    return np.ascontiguousarray(angles.T)


def _chosen(rows: Floats, goal_range: float, rng: np.random.Generator) -> Floats:
    """Thin rows that start with a tip. Tips outside the goal space count only if all are."""
    inside = (np.abs(rows[:, :2]) <= goal_range).all(axis=1)
    rows = rows[inside] if inside.any() else rows
    rows = rows[one_per_cell(rows[:, :2], COUNT, rng)]
    rows.setflags(write=False)
    return rows
