"""A model of one feature as a bump for each stored example, and their sum.

With two classes there is one curve, f_1 − f_0, and an example's bump is its term in that
difference. With more classes each has a curve, its score, and an example has a bump in every
curve that it adds to or takes from. Either way a curve is the sum of its bumps.
"""

from dataclasses import dataclass

import numpy as np

from bmpa.learners.base import Learner, Support
from bmpa.learners.operations.kernels import EXPONENTIAL
from bmpa.pictures.data_map import Box
from bmpa.pictures.kernel_values import kernel_values
from bmpa.types import Floats, Ints

MOST_BUMPS = 40  # More could not be told apart. The tallest are kept.
_GRID_POINTS = 240
_MOST_CURVES = 10  # With more classes, only those that are predicted somewhere have a curve.


@dataclass(frozen=True, eq=False)
class Bumps:
    """The curves of a model of one feature, and the terms that add up to them."""

    xs: Floats  # ascending values of the feature, at which all that follows is sampled
    curves: Floats  # (curves, xs)
    curve_classes: Ints  # the class of each curve; it is empty if the one curve is f_1 − f_0
    predictions: Ints  # the class with the best score at each of xs
    shapes: Floats  # (bumps, xs), the tallest first
    ids: Ints  # the stored example that each bump belongs to
    classes: Ints  # the class that each bump speaks for, or with more than two, whose curve it has
    left_out: int  # how many further bumps the curves include
    is_local: bool  # whether a term dies away from its example, which a polynomial does not

    @property
    def is_difference(self) -> bool:
        """Whether there are two classes, and so one curve."""
        return not len(self.curve_classes)


def line_grid(whole: Box, zoomed: Box | None = None) -> Floats:
    """Return values of the feature that cover the data, and a zoomed part of it more finely."""
    boxes = [whole] if zoomed is None else [whole, zoomed]
    parts = [np.linspace(box.left, box.left + box.width, _GRID_POINTS) for box in boxes]
    return np.unique(np.concatenate(parts))


def curves_of(learner: Learner, xs: Floats) -> Floats:
    """Return f_1 − f_0 as one row if there are two classes, and otherwise a row for each class."""
    return _plotted(learner.scores(xs[:, None])).T


def bumps_of(learner: Learner, xs: Floats) -> Bumps:
    """Return a learner's curves and bumps at `xs`. One that stores no examples has no bumps."""
    scores = learner.scores(xs[:, None])
    predictions = scores.argmax(axis=1)
    curves = _plotted(scores).T
    curve_classes = np.arange(0 if learner.classes == 2 else learner.classes)
    if learner.classes > _MOST_CURVES:
        curve_classes = np.unique(predictions)
        curves = curves[curve_classes]
    support = learner.support_view()
    if support is None:
        no_ids = np.zeros(0, np.int64)
        no_shapes = np.zeros((0, len(xs)))
        return Bumps(xs, curves, curve_classes, predictions, no_shapes, no_ids, no_ids, 0, True)

    weights = _plotted(support.weights)
    if len(curve_classes):
        weights = weights[:, curve_classes]
    sizes = np.abs(weights * support.self_kernels[:, None]).ravel()
    count = np.count_nonzero(sizes)
    tallest = np.argsort(-sizes, kind="stable")[: min(count, MOST_BUMPS)]
    slots, columns = np.divmod(tallest, weights.shape[1])
    factors = weights[slots, columns]
    points = support.mapped(support.points[slots])
    return Bumps(
        xs,
        curves,
        curve_classes,
        predictions,
        shapes=factors[:, None]
        * kernel_values(support.kernel, points, support.mapped(xs[:, None])),
        ids=support.ids[slots],
        classes=curve_classes[columns] if len(curve_classes) else (factors > 0).astype(np.int64),
        left_out=int(count) - len(tallest),
        is_local=support.kernel.kind <= EXPONENTIAL,
    )


def bump_heights(support: Support, labels: Ints) -> Floats:
    """Return the value of each stored example's bump at the example itself, by slot.

    With more than two classes it is the bump in the curve of the example's own label.
    """
    weights = _plotted(support.weights)
    own = weights[:, 0] if weights.shape[1] == 1 else weights[np.arange(len(labels)), labels]
    return own * support.self_kernels


def _plotted(by_class: Floats) -> Floats:
    """Return scores or weights as they are plotted: of two classes, only the difference."""
    return np.diff(by_class, axis=1) if by_class.shape[1] == 2 else by_class
