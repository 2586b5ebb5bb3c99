"""Kernel values for a picture, computed as the learners themselves do."""

import numpy as np

from bmpa.learners.operations.kernels import Kernel
from bmpa.learners.operations.store import new_store, score_rows
from bmpa.types import Floats


def kernel_values(kernel: Kernel, points: Floats, x: Floats) -> Floats:
    """Return k(point, x) with a row for each of a few points, and a column for each row of x."""
    count, features = points.shape
    values = np.zeros((len(x), count))
    if count:
        # Each point gets a class to itself, so that the class scores are the kernel values.
        store = new_store(kernel, features, classes=count, capacity=count)
        store.points[:, :count] = points.T
        store.weights[:, :count] = np.eye(count)
        store.size[0] = count
        score_rows(store, np.ascontiguousarray(x, np.float64), values)
    return values.T
