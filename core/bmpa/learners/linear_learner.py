"""The base class of the learners that keep only a weight matrix."""

from typing import NamedTuple

import numpy as np

from bmpa.learners.base import Learner, Setup
from bmpa.learners.driver import row_scorer
from bmpa.learners.operations.arrays import padded
from bmpa.learners.operations.linear import WeightMatrix, linear_scores, weight_matrix_of
from bmpa.learners.predictor import Predictor
from bmpa.types import Floats

_score_rows = row_scorer(linear_scores)


class _ScoringModel(NamedTuple):
    """All that scoring needs, so that linear learners share one compiled loop."""

    matrix: WeightMatrix


class LinearLearner(Learner):
    """A learner that scores an example x as W x."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.weights: Floats = np.zeros((self.classes, self.features))

    def weight_matrix(self) -> Floats:
        """Return a copy of W."""
        return self.weights.copy()

    def predictor(self) -> Predictor:
        """Return W as a predictor."""
        return Predictor.linear(self.weights)

    def widen(self, features: int, classes: int) -> None:
        """Make room for further features and classes."""
        self.features = features
        self.classes = classes
        self.weights = padded(self.weights, classes, features)

    def memory_bytes(self) -> int:
        """Return the size of W."""
        return self.weights.nbytes

    def _scores(self, x: Floats, out: Floats) -> None:
        _score_rows(_ScoringModel(weight_matrix_of(self.weights)), x, out)
