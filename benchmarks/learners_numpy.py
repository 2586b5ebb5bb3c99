"""The baseline for speed: the paper's BMPA-S in NumPy, with its kept inverse.

Everything is preallocated and updated in place, nothing is moved on a removal, and no Python loop
runs over the stored examples. A free slot has zero weights, a zero row and column in the inverse,
and an infinite norm, which makes its kernel value zero.
"""

import numpy as np

from bmpa.types import Floats, Ints


def bmpa_s(x: Floats, y: Ints, classes: int, budget: int, gamma: float, fused: bool) -> Ints:
    """Return the predictions. The paper updates its inverse twice a step, and `fused` only once."""
    n = budget + 1
    points = np.zeros((n, x.shape[1]))
    norms = np.full(n, np.inf)
    weights = np.zeros((n, classes))
    inverse = np.zeros((n, n))
    k = np.empty(n)
    moved = np.empty((n, classes))
    change = np.empty((n, n))
    left = np.empty((2, n))
    right = np.empty((2, n))
    predictions = np.empty(len(y), int)
    free = 0
    size = 0
    row_norms = np.einsum("ij,ij->i", x, x).tolist()
    for t, (row, label, norm) in enumerate(zip(x, y.tolist(), row_norms, strict=True)):
        np.dot(points, row, out=k)
        k *= 2
        k -= norms
        k -= norm
        k *= gamma
        scores = np.exp(k, out=k) @ weights
        predictions[t] = scores.argmax()
        own = scores[label]
        scores[label] = -np.inf
        rival = scores.argmax()
        loss = 1 - own + scores[rival]
        if loss <= 0:
            continue
        u = inverse @ k
        distance = 1 + 1e-8 - k @ u
        u[free] = -1
        points[free] = row
        norms[free] = norm
        weights[free, label] = loss / 2
        weights[free, rival] = -loss / 2
        if size < budget or not fused:
            inverse += np.multiply(u[:, None], u / distance, out=change)
        if size < budget:
            free = size = size + 1
            continue
        costs = np.einsum("ij,ij->i", weights, weights)
        costs[free] = np.inf
        free = q = costs.argmin()
        v = inverse[q] + u * (u[q] / distance) if fused else inverse[q]
        shares = v / v[q]
        if fused:
            left[0] = u
            left[1] = v
            right[0] = u / distance
            right[1] = -shares
            inverse += np.dot(left.T, right, out=change)
        else:
            inverse -= np.multiply(v[:, None], shares, out=change)
        weights -= np.dot(shares[:, None], weights[q : q + 1], out=moved)
        inverse[q] = 0
        inverse[:, q] = 0
        norms[q] = np.inf
    return predictions
