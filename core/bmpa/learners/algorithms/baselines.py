"""Two guesses that ignore the features: the previous label, and the most frequent one so far.

They are plain NumPy, since the window draws them for a whole stream before anything is compiled.
"""

from abc import abstractmethod

import numpy as np

from bmpa.learners.base import Learner, LearnerSpec, Setup
from bmpa.learners.operations.log import Model
from bmpa.learners.predictor import Predictor
from bmpa.learners.record import Record
from bmpa.types import Floats, Ints


class Baseline(Learner):
    """A learner that gives one class the score 1 and the others 0, whatever the example."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.guess = 0

    def guesses(self, y: Ints) -> Ints:
        """Learn these labels, and return the guess before each of them and after the last."""
        guesses = np.concatenate([[self.guess], self._guesses_after(y)], dtype=np.int32)
        self.guess = int(guesses[-1])
        return guesses

    def weight_matrix(self) -> Floats:
        """Return the scores, as the weights of one constant feature."""
        weights = np.zeros((self.classes, 1))
        weights[self.guess] = 1.0 if self.steps else 0.0
        return weights

    def predictor(self) -> Predictor:
        """Return a constant predictor: the polynomial kernel of any point with the origin is 1."""
        return Predictor("polynomial", np.zeros((1, self.features)), self.weight_matrix().T)

    def widen(self, features: int, classes: int) -> None:
        """Make room for further features and classes."""
        self.features = features
        self.classes = classes

    @abstractmethod
    def _guesses_after(self, y: Ints) -> Ints:
        """Learn these labels, and return the guess after each."""

    def _learn(self, x: Floats, y: Ints, record: Record) -> None:
        record.prediction[:] = self.guesses(y)[:-1]
        margins = np.where(record.prediction == y, 1.0, -1.0)
        if not self.steps and self.classes > 1:
            margins[:1] = 0.0  # At first, all scores are 0.
        record.loss[:] = 1.0 - margins

    def _scores(self, x: Floats, out: Floats) -> None:
        out[:] = self.weight_matrix().T

    def _model(self) -> Model:
        raise NotImplementedError("a baseline has no compiled step")


class NoChangeGuess(Baseline):
    """The guess that repeats the previous label."""

    def memory_bytes(self) -> int:
        """Return the size of one number."""
        return 8

    def _guesses_after(self, y: Ints) -> Ints:
        return y


class MajorityGuess(Baseline):
    """The guess that names the most frequent label so far, or the first of equals."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.counts = np.zeros(self.classes, np.int64)

    def widen(self, features: int, classes: int) -> None:
        """Make room for further features and classes."""
        self.counts = np.pad(self.counts, (0, classes - self.classes))
        super().widen(features, classes)

    def memory_bytes(self) -> int:
        """Return the size of the counts."""
        return self.counts.nbytes

    def _guesses_after(self, y: Ints) -> Ints:
        # A class's rank is count · classes − class. Ranks only grow, so the leader at each step is
        # the class that has reached the highest one.
        classes = self.classes
        ranks = (self.counts[y] + _occurrences(y)) * classes - y
        leading_rank = self.counts[self.guess] * classes - self.guess
        self.counts += np.bincount(y, minlength=classes)
        leaders: Ints = -np.maximum(np.maximum.accumulate(ranks), leading_rank) % classes
        return leaders


def _occurrences(y: Ints) -> Ints:
    """Return, for each label, how often it has occurred up to and including there."""
    counts = np.bincount(y)
    by_class = np.argsort(y.astype(np.int16), kind="stable")  # a radix sort, for this type
    occurrences = np.empty(len(y), np.int64)
    occurrences[by_class] = np.arange(1, len(y) + 1) - np.repeat(counts.cumsum() - counts, counts)
    return occurrences


_FAMILY = "Baselines"

SPECS = (
    LearnerSpec(
        "no-change",
        "No change",
        _FAMILY,
        "Repeats the previous label, which is hard to beat where labels persist.",
        (),
        NoChangeGuess,
    ),
    LearnerSpec(
        "majority",
        "Majority",
        _FAMILY,
        "Names the most frequent label so far.",
        (),
        MajorityGuess,
    ),
)
