"""The scores that stay fair when some classes are rare.

All of them follow from three counts for each class. A score that is not defined yet is NaN.
"""

from typing import NamedTuple

import numpy as np

from bmpa.types import Floats, Ints


class ClassCounts(NamedTuple):
    """The three counts, with an entry for each class on their last axis.

    Axes before that one, such as the steps of a curve, carry over to the scores.
    """

    examples: Ints  # of the class
    predictions: Ints  # that named the class
    right: Ints  # the examples of the class that were predicted correctly

    def recall(self) -> Floats:
        """Return the share of each class's examples that were predicted correctly."""
        return _ratio(self.right, self.examples)

    def balanced_accuracy(self) -> Floats:
        """Return the mean recall of the classes that have occurred."""
        classes_seen = np.count_nonzero(self.examples, axis=-1)
        return _ratio(np.nansum(self.recall(), axis=-1), classes_seen)

    def kappa(self) -> Floats:
        """Return Cohen's kappa: 1 without mistakes, and 0 for as many as chance would make.

        Chance is a guess that names each class as often as the learner did.
        """
        total = self.examples.sum(axis=-1)
        accuracy = _ratio(self.right.sum(axis=-1), total)
        by_chance = _ratio((self.examples * self.predictions).sum(axis=-1), total**2)
        return _ratio(accuracy - by_chance, 1 - by_chance)


def count_classes(labels: Ints, predictions: Ints, classes: int) -> ClassCounts:
    """Return the counts of these steps."""
    return ClassCounts(
        examples=np.bincount(labels, minlength=classes),
        predictions=np.bincount(predictions, minlength=classes),
        right=np.bincount(labels[labels == predictions], minlength=classes),
    )


def _ratio(above: Floats | Ints, below: Floats | Ints) -> Floats:
    """Return above / below, with NaN where below is 0."""
    return np.asarray(above / np.where(below == 0, np.nan, below))
