"""The operators of `model-guided`, each one formula. Their random numbers are handed in.

`a` is the start's action. Arrays hold n attempts, c candidates, m relatives and d dimensions.
"""

import numpy as np

from autotelic import Floats, Ints


def log_uniform(least: float, most: float, draws: Floats) -> Floats:
    """Return least · (most / least)ᵘ, which spreads draws u from [0, 1] evenly over scales."""
    return least * (most / least) ** draws


def jitter(sizes: Floats, scale: Floats, normals: Floats) -> Floats:
    """Return the steps σ · scale ⊙ ε, for sizes σ (n,), a scale (d,) and normals ε (n, c, d)."""
    return sizes[:, None, None] * scale * normals


def along_line(offsets: Floats, relatives: Ints, lengths: Floats) -> Floats:
    """Return the steps t · (r − a), for offsets r − a (n, m, d), and a relative and t (n, c).

    A line follows the directions in which good actions vary (Vassiliades & Mouret, 2018).
    """
    return lengths[..., None] * np.take_along_axis(offsets, relatives[..., None], axis=1)


def towards_mean(offsets: Floats, weights: Floats) -> Floats:
    """Return the steps Σ wᵢ (rᵢ − a) / Σ wᵢ, for offsets (n, m, d) and weights (n, c, m).

    A mean cancels what each relative got wrong, which is how a long arm comes to lie straight.
    """
    return weights / weights.sum(axis=2, keepdims=True) @ offsets


def score(novelty: Floats, failure: Floats, cost: Floats) -> Floats:
    """Return what each candidate is worth: (1 − chance of failure) · novelty − cost."""
    return (1 - failure) * novelty - cost
