"""Data for the learners' tests, and the comparison of a learner with its oracle."""

import functools

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from bmpa.data.dataset import DataSource
from bmpa.data.loading import load
from bmpa.data.scaling import fit_scaling
from bmpa.learners.registry import LEARNERS


def clouds(rows=150, features=4, classes=3, seed=0):
    """Overlapping clouds, so that there are passive steps, margin errors and mistakes."""
    random = np.random.RandomState(seed)
    centres, y = random.normal(0, 0.7, (classes, features)), random.randint(classes, size=rows)
    return centres[y] + random.normal(0, 0.6, (rows, features)), y


@functools.cache
def bundled(name, scale=None):
    data = load(DataSource(name))
    return fit_scaling(scale or data.scale, data.x)(data.x), data.y


def create(name, x, classes=3, seed=0, **params):
    return LEARNERS[name].create(params, x, classes, seed)


def mistakes(name, x, y, seed=0, **params):
    record = create(name, x, int(y.max()) + 1, seed, **params).learn(x, y)
    return int((record.prediction != y).sum())


def shuffled_rate(name, x, y, passes=1, **params):
    """The mean mistake rate over five orders."""
    orders = [np.tile(np.random.RandomState(s).permutation(len(y)), passes) for s in range(5)]
    return np.mean([mistakes(name, x[o], y[o], s, **params) / len(o) for s, o in enumerate(orders)])


def assert_agrees(learner, oracle, x, y, tolerance=1e-6):
    """Step for step, and in the final model. Returns the learner's record."""
    record, history = learner.learn(x, y), oracle.run(x, y)
    close = functools.partial(assert_allclose, rtol=tolerance, atol=tolerance)
    for name, column in record._asdict().items():
        check = close if column.dtype.kind == "f" else assert_array_equal
        check(column, [getattr(step, name) for step in history], err_msg=name)
    close(learner.scores(x[:20] + 0.1), [oracle.scores(row) for row in x[:20] + 0.1])
    if (support := learner.support()) is not None:
        slots = [example.slot for example in oracle.stored]
        assert_array_equal(support.ids[slots], [example.id for example in oracle.stored])
        close(support.weights[slots], oracle.weights())
    elif hasattr(oracle, "w"):
        close(learner.weight_matrix(), oracle.w)
    return record
