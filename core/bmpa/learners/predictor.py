"""What a learner needs in order to predict, as plain arrays.

Every built-in learner scores an example x as k(x, points) @ weights. A Predictor computes that with
NumPy alone, so a saved model predicts without the compiler.
"""

from dataclasses import dataclass

import numpy as np

from bmpa.learners.compiler.simd import LEAST_EXPONENT
from bmpa.types import Floats

FOURIER = "fourier"
_BLOCK_CELLS = 1 << 22  # kernel values that are held at once


@dataclass(frozen=True, eq=False)
class Predictor:
    """A learner's decision function at one step. It cannot learn.

    With the kernel "fourier", the points are frequencies ω. An example then has two kernel values
    for each: first every cos ω·x, and then every sin ω·x.

    A learner that learns its own metric gives a `feature_map` L, which is either a factor for each
    feature or a matrix. The kernel then compares L x with the points, which are mapped already.
    """

    kernel: str  # one of KERNEL_NAMES, or FOURIER
    points: Floats  # (points, features)
    weights: Floats  # (kernel values, classes)
    gamma: float = 1.0
    degree: int = 2
    feature_map: Floats | None = None

    @staticmethod
    def linear(weight_matrix: Floats) -> "Predictor":
        """Return the predictor whose scores are W x. Each class's row of W is one point."""
        return Predictor("linear", weight_matrix.copy(), np.eye(len(weight_matrix)))

    def scores(self, x: Floats) -> Floats:
        """Return the class scores (rows, classes). The highest, or the first of equals, wins."""
        if self.feature_map is not None:
            x = x @ self.feature_map.T if self.feature_map.ndim == 2 else x * self.feature_map
        blocks = np.array_split(x, 1 + len(x) * len(self.weights) // _BLOCK_CELLS)
        return np.concatenate([self._kernel_values(block) @ self.weights for block in blocks])

    def _kernel_values(self, x: Floats) -> Floats:
        from scipy.spatial.distance import cdist  # importing SciPy would slow down every start

        if self.kernel in ("gaussian", "exponential"):
            metric = "sqeuclidean" if self.kernel == "gaussian" else "euclidean"
            exponents = -self.gamma * cdist(x, self.points, metric)
            # The learners round to 0 here too, which decides the class of a far example.
            return np.where(exponents > LEAST_EXPONENT, np.exp(exponents), 0.0)
        products = x @ self.points.T
        if self.kernel == "polynomial":
            return (1.0 + self.gamma * products) ** self.degree
        if self.kernel == FOURIER:
            return np.hstack([np.cos(products), np.sin(products)])
        return products
