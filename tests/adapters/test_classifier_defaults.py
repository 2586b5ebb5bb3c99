"""The classifiers' defaults suit unscaled data, and what does not suit is warned of."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_digits, load_iris, load_wine
from sklearn.model_selection import cross_val_score

from bmpa import BMPAClassifier, BmpaError, BmpaWarning, RiverClassifier

X, Y = load_digits(return_X_y=True)


def river_accuracy(model, x, y):
    right = 0
    for row, label in zip(x, y, strict=True):
        right += model.predict_one(row) == label
        model.learn_one(row, label)
    return right / len(y)


def test_the_default_classifiers_learn_unscaled_digits_without_a_warning():
    with warnings.catch_warnings():
        warnings.simplefilter("error", BmpaWarning)
        assert cross_val_score(BMPAClassifier(), X, Y, error_score="raise").mean() > 0.9
        assert river_accuracy(RiverClassifier(), X[:500], Y[:500]) > 0.85


@pytest.mark.parametrize("kernel", ["gaussian", "exponential", "polynomial"])
def test_the_default_gamma_makes_the_unit_of_the_features_irrelevant(kernel):
    first, second = (BMPAClassifier(kernel=kernel).fit(X[:300] * unit, Y[:300]) for unit in (1, 4))
    assert_allclose(first.decision_function(X[300:350]), second.decision_function(4 * X[300:350]))


def test_a_stream_takes_gamma_from_its_first_hundred_rows_and_keeps_it():
    expected = BMPAClassifier().fit(X[:100], Y[:100])
    model = BMPAClassifier()
    for row in range(100):
        model.partial_fit(X[row : row + 1], Y[row : row + 1], classes=range(10))
    assert_allclose(model.decision_function(X[:20]), expected.decision_function(X[:20]))
    assert model.partial_fit(100 * X, Y).params_["gamma"] == expected.params_["gamma"]
    with pytest.raises(BmpaError, match="gamma cannot change from None to 1"):
        model.set_params(gamma=1).partial_fit(X, Y)


def test_rows_sorted_by_class_are_shuffled_unless_that_is_refused():
    x, y = load_iris(return_X_y=True)
    with pytest.warns(BmpaWarning, match="so they are shuffled"):
        default = BMPAClassifier().fit(x, y).decision_function(x)
    assert_allclose(default, BMPAClassifier(shuffle=True).fit(x, y).decision_function(x))
    with pytest.warns(BmpaWarning, match="shuffle them"):
        in_order = BMPAClassifier(shuffle=False).fit(x, y).decision_function(x)
    assert not np.allclose(default, in_order)


@pytest.mark.parametrize(
    ("x", "y", "gamma", "message"),
    [(X[:120], Y[:120], 1.0, "γ is so large"), (*load_wine(return_X_y=True), None, "drowns")],
)
def test_both_classifiers_warn_as_the_command_line_does(x, y, gamma, message):
    with pytest.warns(BmpaWarning, match=message) as caught:
        BMPAClassifier(gamma=gamma, shuffle=True).fit(x, y)
    assert caught[0].filename == __file__
    with pytest.warns(BmpaWarning, match=message) as caught:
        river_accuracy(RiverClassifier(gamma=gamma), x, y)
    assert len(caught) == 1
