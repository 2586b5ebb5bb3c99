"""A saved model predicts as its learner did, through load_model and through the manual's NumPy."""

import json
import re
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from bmpa import BmpaError, Experiment, Lane, json_files, load_model, run_experiment
from bmpa.data.scaling import SCALINGS
from bmpa.learners.operations.kernels import KERNEL_NAMES
from bmpa.learners.registry import LEARNERS
from bmpa.run import model_file
from bmpa.run.run import Run
from bmpa.run.stream import open_stream
from bmpa.run.trained_model import trained_model
from oracles.streams import clouds

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests" / "fixtures"


def code_block(page, language, containing):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    blocks = re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
    [block] = [block for block in blocks if containing in block]
    return block


TEN_LINES = code_block("export.md", "python", "json.load")
X, Y = clouds(500)
X = X * [1, 10, 100, 0.1] + [0, 50, -20, 3]
NEW = np.vstack([X[300:], np.zeros(4)])
CASES = [
    *((name, {}) for name in LEARNERS),
    *(("bmpa-p", {"kernel": kernel}) for kernel in KERNEL_NAMES),
    *(("bmpa-p", {"scale": scale}) for scale in SCALINGS),
    ("mpa", {"kernel": "linear"}),
]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def by_numpy(rows):
    exec(TEN_LINES, scope := {"X": rows})
    return scope["labels"]


def test_the_numpy_is_ten_lines_that_need_nothing_of_ours():
    assert len(TEN_LINES.splitlines()) == 10 and "bmpa" not in TEN_LINES


@pytest.mark.filterwarnings("ignore::ResourceWarning")
@pytest.mark.parametrize(("name", "settings"), CASES, ids=str)
def test_a_loaded_model_predicts_as_its_learner_does(name, settings):
    stream = open_stream(Experiment((X[:300], Y[:300]), [name], budget=15, **settings))
    run = Run(stream, stream.experiment.plan(Lane(name)))
    for step in (0, 8, 300):
        run.seek(step)
        trained_model(run, run.learner).save("model.json")
        expected = run.learner.scores(stream.scaling(NEW)).argmax(axis=1)
        assert_array_equal(load_model("model.json").predict(NEW), expected)
        assert_array_equal(by_numpy(NEW), expected)
    assert len(set(expected)) > 1 or LEARNERS[name].family == "Baselines"


@pytest.mark.parametrize("shape", [(4,), (4, 4), (2, 4)])
def test_a_learned_feature_map_is_saved_and_applied(shape):
    model = run_experiment(Experiment((X, Y), budget=15))[0].model
    feature_map = np.random.RandomState(0).uniform(0.5, 2, shape)
    matrix = feature_map if len(shape) == 2 else np.diag(feature_map)
    plain = model.predictor
    mapped = replace(plain, points=plain.points @ matrix.T, feature_map=feature_map)
    replace(model, predictor=mapped).save("model.json")
    differences = (model.scaling(NEW)[:, None] - plain.points) @ matrix.T
    scores = np.exp(-plain.gamma * (differences**2).sum(axis=2)) @ plain.weights
    loaded = load_model("model.json")
    assert_allclose(loaded.predictor.scores(model.scaling(NEW)), scores, atol=1e-12)
    assert_array_equal(by_numpy(NEW[:-1]), scores[:-1].argmax(axis=1))


def test_the_file_of_version_1_predicts_what_it_always_did():
    model = load_model(FIXTURES / "model-v1.json")
    new = pd.read_csv(FIXTURES / "model-v1-rows.csv")
    assert_array_equal(model.predict(new), new["predicted"])
    assert set(new["predicted"]) == set(model.classes)
    model.save("again.json")
    released = json.loads((FIXTURES / "model-v1.json").read_text())
    assert json.loads(Path("again.json").read_text()) == released | {"version": 2, "decimal": None}


def test_the_file_of_version_2_keeps_its_decimal_mark():
    model = load_model(FIXTURES / "model-v2.json")
    assert model.predict([["2.500", "3"], ["2,5", "3"]]).tolist() == ["schwer", "leicht"]
    model.save("again.json")
    assert Path("again.json").read_bytes() == (FIXTURES / "model-v2.json").read_bytes()


@pytest.mark.parametrize(
    ("name", "kernel", "holds_rows"),
    [
        ("bmpa-p", "gaussian", True),
        ("bmpa-p", "linear", True),
        ("nogd", "gaussian", True),
        ("fogd", "gaussian", False),
        ("osboost", "gaussian", False),
    ],
)
def test_a_model_knows_whether_its_points_are_rows_of_the_data(name, kernel, holds_rows):
    [result] = run_experiment(Experiment((X, Y), [name], budget=15, kernel=kernel))
    model = result.model
    is_row = (model.predictor.points[:, None] == model.scaling(X)).all(axis=2).any(axis=1)
    assert model.holds_rows == is_row.any() == holds_rows


def test_the_manuals_example_is_a_model():
    Path("model.json").write_text(code_block("formats.md", "json", "bmpa-model"))
    assert load_model("model.json").predict([[3, "clay"], [4, "sand"]]).tolist() == ["fern", "moss"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "bmpa-experiment"}, "it is a bmpa-experiment file"),
        ({"version": 3}, "needs a newer BMPA Studio"),
        ({"decimal": ";"}, "decimal must be"),
        ({"classes": [None] * 1001}, "classes has 1,001 entries, over the limit of 1,000"),
        ({"params": json.loads("[" * 50 + "]" * 50)}, "nested more than"),
        ({"points": [[1, 2, 3], [1, 2]]}, "points must have 2 rows of 3 numbers"),
        ({"points": [[1, 2, float("nan")]] * 2}, "must be a finite number, not NaN"),
        ({"points": []}, "at least one feature, one point and one class"),
        ({"weights": [[1, 2]]}, "weights must have 2 rows of 2 numbers"),
        ({"classes": [None, 1]}, "each of classes must be text, a number, true or false"),
        ({"feature_map": [1, 2]}, "feature_map must have 3 numbers"),
        ({"feature_map": [[1, 2, 3], 4]}, "feature_map must have 2 rows of 3 numbers"),
        ({"kernel": {"name": "rbf", "gamma": 1, "degree": 2}}, "name must be one of"),
        ({"scaling": {"name": "none", "centre": 0, "width": 0}}, "width must be a number above 0"),
        ({"columns": [{"name": "a", "role": "number"}]}, "column 1 holds numbers, so it needs"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(change, message):
    content = json.loads(code_block("formats.md", "json", "bmpa-model"))
    Path("model.json").write_text(json.dumps(content | change))
    with pytest.raises(BmpaError, match=f"model.json.*{message}"):
        load_model("model.json")


def test_numbers_that_overflow_the_kernel_are_refused():
    lane = Lane("bmpa-p", {"kernel": "polynomial", "degree": 5})
    model = run_experiment(Experiment((X, Y), [lane], budget=5))[0].model
    with pytest.raises(BmpaError, match="example 2 overflow"):
        model.predict([X[0], X[1] * 1e90])


@pytest.mark.parametrize(
    ("table", "entry", "message"),
    [
        (json_files._LARGER_LIMITS, {"bmpa-model": json_files._Limits(100, 100)}, "too large"),
        (model_file._LONGEST_LISTS, {"classes": 1}, "classes has .* over the limit of 1"),
    ],
)
def test_a_model_that_would_not_open_is_not_saved(table, entry, message):
    [result] = run_experiment(Experiment((X, Y), budget=5))
    result.model.save("model.json")
    before = Path("model.json").read_bytes()
    with patch.dict(table, entry), pytest.raises(BmpaError, match=f"model.json.*{message}"):
        result.model.save("model.json")
    assert Path("model.json").read_bytes() == before
