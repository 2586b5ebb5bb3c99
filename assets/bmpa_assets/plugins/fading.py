"""Forgets the example whose weight, faded by its age, the others can best stand in for."""

import numpy as np

HALF_LIFE = 500  # steps


def cost(
    examples: np.ndarray, weights: np.ndarray, ages: np.ndarray, gram: np.ndarray
) -> np.ndarray:
    """One cost for each stored example; the cheapest is removed.

    Rows run from the oldest to the newcomer, which always stays. With n of them:
    examples (n, features), weights (n, classes), ages (n,) in steps, gram (n, n).
    """
    unexplained = 1 / np.linalg.inv(gram).diagonal()  # squared distance from the others' span
    error = np.linalg.norm(weights, axis=1) * np.sqrt(unexplained)
    faded: np.ndarray = error * 0.5 ** (ages / HALF_LIFE)
    return faded
