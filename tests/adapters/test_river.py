import pickle

import numpy as np
import pytest
from river import checks, datasets, evaluate, metrics, preprocessing

from bmpa import BmpaError, RiverClassifier
from oracles.streams import clouds, create

X, Y = clouds(200)


def test_rivers_own_checks():
    checks.check_estimator(RiverClassifier())


@pytest.mark.parametrize("name", ["bmpa-p", "ogd"])
def test_it_runs_in_progressive_validation_behind_a_scaler(name):
    model = preprocessing.StandardScaler() | RiverClassifier(name, gamma=0.05)
    score = evaluate.progressive_val_score(datasets.Phishing(), model, metrics.Accuracy())
    assert score.get() > 0.85


def test_it_predicts_only_what_it_knows():
    model = RiverClassifier()
    assert model.predict_one({"a": 1}) is None
    model.learn_one({}, "spam")
    model.learn_one({"a": 1}, "spam")
    assert model.predict_one({"a": -1, "b": 2}) == "spam"
    model.learn_one({"a": 9}, ("any", "hashable"))
    assert [model.predict_one({"a": a}) for a in (1, 9)] == ["spam", ("any", "hashable")]
    assert RiverClassifier(classes=np.array(["10", "9"])).predict_one({}) == "9"


def test_a_feature_that_is_absent_or_late_is_zero():
    x = X * (np.arange(200)[:, None] >= [0, 0, 30, 60]) * (np.arange(800) % 7 > 0).reshape(200, 4)
    model, predictions = RiverClassifier(gamma=1, budget=15, classes=[2, 1, 0]), []
    for row, label in zip(x, Y, strict=True):
        sparse = {f"x{j}": value for j, value in enumerate(row) if value}
        predictions.append(model.predict_one(sparse))
        model.learn_one(sparse, label)
    assert predictions == create("bmpa-p", x, budget=15).learn(x, Y).prediction.tolist()


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ({"b": "red"}, 2, "feature 'b' must be a finite number, not 'red'"),
        ({"b": None}, 2, "not None"),
        ({"a": np.nan}, 2, "not nan"),
        ({"b": 1e200}, 2, "overflows"),
        ({"b": 1}, None, "label is None"),
        ({"b": 1}, np.nan, "label is nan"),
    ],
)
def test_a_bad_example_is_refused_and_changes_nothing(x, y, message):
    model = RiverClassifier(kernel="linear")
    model.learn_one({"a": 1}, 1)
    before = pickle.dumps(model)
    with pytest.raises(BmpaError, match=message):
        model.learn_one(x, y)
    assert pickle.dumps(model) == before
