import numpy as np
import pytest

from bmpa.learners.registry import LEARNERS
from bmpa.pictures.bumps import MOST_BUMPS, bump_heights, bumps_of
from oracles.common import kernel_function

XS = np.linspace(-1, 1, 41)


def trained(name, classes, count=60, **params):
    x = np.random.RandomState(0).uniform(-1, 1, (count, 1))
    y = ((x[:, 0] + 1) * 6).astype(int) % classes
    learner = LEARNERS[name].create(params, x, classes)
    learner.learn(x, y)
    return learner, y


@pytest.mark.parametrize("kernel", ["gaussian", "exponential", "polynomial", "linear"])
def test_with_two_classes_the_bumps_add_up_to_the_difference_of_the_scores(kernel):
    learner, y = trained("bmpa-p", 2, budget=5, kernel=kernel, gamma=8.0)
    bumps = bumps_of(learner, XS)
    scores = learner.scores(XS[:, None])
    assert bumps.is_difference
    assert bumps.is_local == (kernel in ("gaussian", "exponential"))
    assert bumps.curves[0] == pytest.approx(scores[:, 1] - scores[:, 0])
    assert bumps.shapes.sum(axis=0) == pytest.approx(bumps.curves[0], abs=1e-6)

    k = kernel_function(kernel, 8.0)
    support = learner.support()
    heights = bump_heights(support, y[support.ids])
    for example, point, weights, height in zip(
        support.ids, support.points, support.weights, heights, strict=True
    ):
        (row,) = np.flatnonzero(bumps.ids == example)
        difference = weights[1] - weights[0]
        assert bumps.shapes[row] == pytest.approx(difference * k(XS[:, None], point))
        assert height == pytest.approx(difference * k(point[None], point)[0])
        assert bumps.classes[row] == (difference > 0)


@pytest.mark.parametrize("classes", [1, 3, 12])
def test_otherwise_each_curve_is_the_sum_of_the_bumps_of_its_class(classes):
    learner, _ = trained("bmpa-p", classes, budget=3, gamma=8.0)
    bumps = bumps_of(learner, XS)
    scores = learner.scores(XS[:, None])
    assert set(scores.argmax(axis=1)) <= set(bumps.curve_classes)
    for label, curve in zip(bumps.curve_classes, bumps.curves, strict=True):
        assert curve == pytest.approx(scores[:, label])
        assert bumps.shapes[bumps.classes == label].sum(axis=0) == pytest.approx(curve, abs=1e-9)


def test_of_too_many_bumps_the_tallest_are_kept_and_the_rest_counted():
    learner, y = trained("bmpa-p", 2, count=300, budget=300, gamma=8.0)
    bumps = bumps_of(learner, XS)
    support = learner.support()
    heights = np.abs(bump_heights(support, y[support.ids]))
    kept = np.isin(support.ids, bumps.ids)
    assert (kept.sum(), bumps.left_out) == (MOST_BUMPS, len(kept) - MOST_BUMPS)
    assert heights[kept].min() >= heights[~kept].max()
