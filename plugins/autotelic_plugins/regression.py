"""Many small least-squares fits at once."""

import numpy as np

from autotelic import Floats


def slopes(inputs: Floats, outputs: Floats, ridge: float = 1e-9) -> Floats:
    """Return W (n, p, q) with inputs @ W ≈ outputs, for inputs (n, m, p) and outputs (n, m, q).

    `ridge` is relative to the inputs' size. Near 0 it gives the pseudo-inverse, only faster.
    """
    wide = inputs.shape[1] < inputs.shape[2]
    gram = inputs @ inputs.mT if wide else inputs.mT @ inputs
    diagonal = np.einsum("nii->ni", gram)
    diagonal += ridge / gram.shape[1] * diagonal.sum(axis=1, keepdims=True) + 1e-100
    if wide:
        return inputs.mT @ np.linalg.solve(gram, outputs)
    return np.asarray(np.linalg.solve(gram, inputs.mT @ outputs), np.float64)
