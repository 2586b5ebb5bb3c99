import numpy as np
import pytest
from numpy.testing import assert_array_equal

from bmpa import BMPAClassifier, Experiment, Lane, RiverClassifier, run_experiment
from bmpa.learners.registry import LEARNERS
from oracles.streams import clouds

X, CODES = clouds(90, features=11)
CLASSES = ["10", "2", "9"]  # in another order as text than as numbers
Y = np.array(CLASSES)[CODES]
NAMES = list("zyxwvutsrqp")
SHARED = {"budget": 10, "gamma": 0.25}
each_learner = pytest.mark.parametrize("name", list(LEARNERS))


@pytest.fixture(scope="module")
def in_the_app(tmp_path_factory):
    path = tmp_path_factory.mktemp("adapters") / "clouds.csv"
    header = ",".join([*NAMES, "label"])
    np.savetxt(path, np.c_[X, Y.astype(int)], "%.17g", ",", header=header, comments="")

    def run(name, order="file"):
        experiment = Experiment(path, [Lane(name)], scale="none", order=order, seed=4, **SHARED)
        return run_experiment(experiment)[0]

    return run


def needs_all_the_data(result):
    """Of the defaults, only the step of a learner without a kernel needs R² here."""
    return {"step": result.params["step"]} if result.learner == "ogd" else None


@each_learner
def test_through_scikit_learn(name, in_the_app):
    result = in_the_app(name)
    model = BMPAClassifier(name, params=needs_all_the_data(result), random_state=4, **SHARED)
    predictions = ["2"]
    for t in range(1, len(Y)):
        model.partial_fit(X[t - 1 : t], Y[t - 1 : t], CLASSES)
        predictions.append(model.predict(X[t : t + 1])[0])
    assert_array_equal(predictions, result.predictions)
    assert BMPAClassifier(name, **SHARED).fit(X, Y).params_ == pytest.approx(result.params)


@each_learner
@pytest.mark.parametrize("features", [NAMES, None])
def test_through_river(name, features, in_the_app):
    result, predictions = in_the_app(name), []
    params = needs_all_the_data(result)
    model = RiverClassifier(
        name, params=params, classes=CLASSES, features=features, seed=4, **SHARED
    )
    for row, label in zip(X, Y, strict=True):
        x = dict(zip(features or [f"x{j}" for j in range(11)], row, strict=True))
        predictions.append(model.predict_one(x))
        model.learn_one(x, label)
    assert_array_equal(predictions, result.predictions)


def test_a_shuffled_fit_takes_the_apps_order(in_the_app):
    order = np.random.RandomState(4).permutation(len(Y))
    shuffled = BMPAClassifier(shuffle=True, random_state=4, **SHARED).fit(X, Y)
    all_but_one = BMPAClassifier(random_state=4, **SHARED).fit(X[order[:-1]], Y[order[:-1]])
    last = order[-1:]
    assert all_but_one.predict(X[last]) == in_the_app("bmpa-p", "shuffle").predictions[-1]
    all_but_one.partial_fit(X[last], Y[last])
    assert_array_equal(all_but_one.decision_function(X), shuffled.decision_function(X))
