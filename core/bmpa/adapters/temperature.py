"""Probabilities from class scores, by a softmax with a fitted temperature.

The scores that a learner gives an example just before it learns that example are a fair sample of
its scores on new data. The temperature is the one under which those had the least log loss lately.
"""

import math

import numpy as np

from bmpa.types import Floats

# Scores have no natural size: a perceptron's are in the millions on unscaled data.
_LOG_TEMPERATURES = np.arange(-12.0, 40.0, 0.5)  # to base 2
_INVERSE_TEMPERATURES = 2.0**-_LOG_TEMPERATURES
_PULL_TOWARDS_ONE = 1e-3 * _LOG_TEMPERATURES**2  # decides while the scores say nothing
_REMEMBERED_EXAMPLES = 200  # an example's weight falls to 1/e after this many more were sampled
_LARGEST_GAP = 128  # between two sampled rows


class FittedSoftmax:
    """A softmax that keeps the recent log loss of many temperatures, and uses the best one.

    Scoring a single row costs far more than learning it among many, so it asks for a sample of
    the stream's rows only, which thins out. `next_row` is the position of the next one.
    """

    def __init__(self) -> None:
        self.next_row = 0
        self._sampled = 0
        self._losses = np.zeros(len(_LOG_TEMPERATURES))

    def observe(self, scores: Floats, label: int) -> None:
        """Take in the class scores of the row `next_row`, from before it was learned."""
        self._sampled += 1
        gap = min(1 + math.isqrt(self.next_row) // 2, _LARGEST_GAP)
        self.next_row += gap
        scores = scores - scores.max()
        # Some doubt about each label keeps a few right predictions from making it certain.
        doubt = 1 / (self._sampled + 1)
        label_score = (1 - doubt) * scores[label] + doubt * scores.mean()
        totals = np.exp(np.outer(_INVERSE_TEMPERATURES, scores)).sum(axis=1)
        self._losses *= 1 - 1 / _REMEMBERED_EXAMPLES
        # The row stands for its whole gap, or the densely sampled start would outweigh the rest.
        self._losses += gap * (np.log(totals) - _INVERSE_TEMPERATURES * label_score)

    @property
    def temperature(self) -> float:
        """Return the temperature with the least loss."""
        best = np.argmin(self._losses + _PULL_TOWARDS_ONE)
        return math.exp2(_LOG_TEMPERATURES[best])

    def probabilities(self, scores: Floats) -> Floats:
        """Return probabilities (rows, classes). Each row's largest is at its predicted class."""
        weights = np.exp((scores - scores.max(axis=1, keepdims=True)) / self.temperature)
        probabilities: Floats = weights / weights.sum(axis=1, keepdims=True)
        if scores.shape[1] > 1:
            # Scores that are equal, or nearly so, round to equal probabilities. The last bit of
            # the predicted class then breaks the tie, in whatever order the caller lists them.
            predicted = np.arange(len(scores)), scores.argmax(axis=1)
            probabilities[predicted] = np.nextafter(probabilities[predicted], 1.0)
        return probabilities
