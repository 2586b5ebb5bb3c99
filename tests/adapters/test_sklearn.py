import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator, parametrize_with_checks

from bmpa import BMPAClassifier, BmpaError
from bmpa.learners.registry import LEARNERS
from oracles.streams import clouds

X, Y = clouds(300)


@parametrize_with_checks([BMPAClassifier()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("name", ["fogd", "nogd", "ogd"])
def test_learners_of_other_kinds_pass_them_too(name):
    check_estimator(BMPAClassifier(name))


def test_it_works_in_a_pipeline_under_a_grid_search():
    grid = {
        "bmpaclassifier__learner": ["bmpa-s", "ogd"],
        "bmpaclassifier__gamma": np.array([0.25, 1e4]),
    }
    pipeline = make_pipeline(StandardScaler(), BMPAClassifier(budget=20, shuffle=True))
    search = GridSearchCV(pipeline, grid, cv=3).fit(*load_iris(return_X_y=True))
    assert list(search.best_params_.values()) == [0.25, "bmpa-s"] and search.best_score_ > 0.9


@pytest.mark.parametrize("name", list(LEARNERS))
def test_batches_give_the_model_that_fit_gives(name):
    whole = BMPAClassifier(name, budget=15).fit(X, Y)
    batched = BMPAClassifier(name, budget=15, params=whole.params_)
    for part in np.split(np.arange(len(Y)), [1, 2, 50, 170]):
        batched = pickle.loads(pickle.dumps(batched.partial_fit(X[part], Y[part], [0, 1, 2])))
    assert_array_equal(batched.decision_function(X), whole.decision_function(X))


@pytest.mark.parametrize("name", list(LEARNERS))
def test_a_class_may_appear_in_mid_stream(name):
    labels, model = np.array(["z", "m", "a longer one"])[Y], BMPAClassifier(name, gamma=0.5)
    for known in (1, 2, 3):
        rows = np.flatnonzero(known > Y)[: 4**known * 5]
        model.partial_fit(X[rows], labels[rows])
        assert model.classes_.tolist() == sorted(set(labels[rows]))
    assert_array_equal(model.classes_[model.decision_function(X).argmax(axis=1)], model.predict(X))
    if LEARNERS[name].family != "Baselines":  # They ignore the features.
        assert model.score(X, labels) > 0.65


def test_a_default_step_does_not_rest_on_the_first_row_alone():
    x, model = X * np.r_[1e-3, np.ones(299)][:, None], BMPAClassifier("ogd")
    for t in range(150):
        model.partial_fit(x[t : t + 1], Y[t : t + 1], [0, 1, 2])
    expected = BMPAClassifier("ogd").fit(x[:100], Y[:100]).partial_fit(x[100:150], Y[100:150])
    assert_array_equal(model.decision_function(x), expected.decision_function(x))


def test_threads_may_predict_at_once():
    model, x = BMPAClassifier().fit(X, Y), np.tile(X, (20, 1))
    with ThreadPoolExecutor(4) as pool:
        for scores in pool.map(model.decision_function, [x] * 8):
            assert_array_equal(scores, model.decision_function(x))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"learner": "bmpa"}, "no learner 'bmpa'; did you mean"),
        ({"budget": 0}, "budget must be a whole number"),
        ({"params": {"step": 1}}, "bmpa-p has no parameter 'step'"),
        ({"params": "cap=1"}, "params must be a dict"),
        ({"random_state": -1}, "seed must be"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(BmpaError, match=message):
        BMPAClassifier(**arguments).fit(X, Y)


def test_a_refused_batch_leaves_the_model_as_it_was():
    model = BMPAClassifier(kernel="polynomial").fit(X, Y)
    before = model.decision_function(X)
    with pytest.raises(BmpaError, match="overflows"):
        model.partial_fit(X * 1e100, Y + 1)
    with pytest.raises(ValueError, match="Mix of label"):
        model.partial_fit(X, Y.astype(str))
    assert_array_equal(model.decision_function(X), before)


def test_a_learners_own_parameter_can_be_searched_and_its_examples_seen():
    x = np.random.default_rng(0).normal(size=(60, 2))
    search = GridSearchCV(BMPAClassifier(budget=7), {"params__cap": [0.01, 0.5]}, cv=2)
    best = search.fit(x, x[:, 0] > 0).best_estimator_
    assert best.params_["cap"] == search.best_params_["params__cap"]
    assert best.support_vectors_.shape == (7, 2)
    assert np.isin(best.support_vectors_, x).all()
