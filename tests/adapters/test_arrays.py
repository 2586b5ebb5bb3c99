"""An experiment takes arrays and DataFrames, and its results come back as DataFrames."""

import pickle
import shutil
from dataclasses import asdict, fields, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

import bmpa
from bmpa import BmpaError, DataSource, Event, Experiment, Lane, ReadOptions, Study, run_experiment
from bmpa.cli.main import main
from bmpa.data.loading import load
from bmpa.learners.registry import LEARNERS
from bmpa.run.run import Run
from bmpa.run.stream import open_stream
from bmpa.study.run_store import RunStore
from oracles.streams import clouds

X, Y = clouds(200)
FRAME = pd.DataFrame(
    {
        "size": np.where(np.arange(200) % 9, X[:, 0], np.nan),
        "colour": np.where(X[:, 1] > 0, "red", None),
        "grade": pd.Categorical(Y % 2 + 7),
        "is new": X[:, 2] > 0,
        "count": pd.array([None, *range(199)], dtype="Int64"),
    }
)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def result_of(data, **settings):
    return run_experiment(Experiment(data, **{"budget": 10, **settings}))[0]


@pytest.mark.parametrize("form", [np.array, np.ndarray.tolist, pd.DataFrame, sparse.csr_matrix])
def test_arrays_run_as_a_file_of_the_same_numbers_does(form):
    np.savez("data.npz", X=X, y=Y)
    expected = result_of("data.npz")
    result = result_of((form(X), Y))
    assert_array_equal(result.predictions.astype(str), expected.predictions)
    assert_array_equal(result.model.predict(form(X)).astype(str), expected.model.predict(X))


def test_every_column_of_a_data_frame_is_a_feature_even_a_counter():
    dataset = load(Experiment((FRAME, pd.Series(Y, name="kind"))).data)
    assert dataset.feature_names == ("size", "colour=red", "grade=7", "grade=8", "is new", "count")
    assert dataset.x[0].tolist() == [
        FRAME["size"].median(), X[0, 1] > 0, Y[0] != 1, Y[0] == 1, X[0, 2] > 0, 99,
    ]  # fmt: skip
    ignoring = DataSource("mine", reading=ReadOptions(ignore="count"), arrays=(FRAME, Y))
    assert load(ignoring).x.shape == (200, 5)


def test_a_model_of_a_data_frame_predicts_from_its_csv_file_and_the_other_way_round(capsys):
    model = result_of((FRAME, Y)).model
    model.save("model.json")
    FRAME.assign(label=Y).to_csv("frame.csv", index=False)
    expected = model.predict(FRAME[FRAME.columns[::-1]].assign(date=pd.Timestamp(0)))
    main(["predict", "model.json", "frame.csv"])
    assert capsys.readouterr().out.split() == list(map(str, expected))
    result_of("frame.csv").model.save("model.json")
    main(["predict", "model.json", "frame.csv"])
    assert capsys.readouterr().out.split() == bmpa.load_model("model.json").predict(FRAME).tolist()
    assert model.predict(FRAME[:0]).shape == (0,)


@pytest.mark.parametrize(
    "labels", [[10, 9, -1], [0.5, 1.0, 2.0], ["NA", "+1", "Total"], [True, False, False]], ids=str
)
def test_labels_come_back_as_they_were_given(labels):
    y = np.array(labels)[Y]
    result = result_of((X, y), order="file", budget=50)
    result.model.save("model.json")
    assert result.trace["label"].tolist() == y.tolist()
    assert (result.predictions != y).sum() == result.mistakes
    predicted = bmpa.load_model("model.json").predict(X)
    assert predicted.dtype.kind == y.dtype.kind and (predicted == y).mean() > 0.7


def test_the_experiment_keeps_its_own_copy_and_compares_by_value():
    x = X.copy()
    experiment = Experiment((x, Y))
    x[:] = 0
    assert experiment == Experiment((X, list(Y))) == pickle.loads(pickle.dumps(experiment))
    assert experiment != Experiment((x, Y))
    assert len(repr(experiment)) < 1000


def test_a_saved_experiment_takes_its_arrays_along():
    experiment = Experiment((FRAME[:150], Y[:150]), budget=10, test=(FRAME[150:], Y[150:]))
    Path("here").mkdir()
    bmpa.save_experiment(experiment, "here/race.json")
    shutil.move("here", "there")
    [before] = run_experiment(experiment)
    [after] = run_experiment(bmpa.open_experiment("there/race.json"))
    assert_array_equal(after.predictions, before.predictions, strict=True)
    assert after.holdout_error == before.holdout_error
    assert after.holdout_error == (before.model.predict(FRAME[150:]) != Y[150:]).mean()


def test_the_saved_arrays_of_version_1_keep_opening():
    dataset = load(DataSource(str(Path(__file__).parents[1] / "fixtures" / "arrays-v1.npz")))
    assert dataset.feature_names == ("length", "soil=clay", "soil=sand")
    assert dataset.x.tolist() == [[1, 1, 0], [2, 0, 1], [3, 0, 0]]
    assert [dataset.labels[index] for index in dataset.y] == [7, 5, 7]


def test_a_study_tells_two_pairs_apart(tmp_path):
    pairs = [DataSource("mine", arrays=(X, Y)), (X[:, :2], Y), (X[:, :1], Y)]
    study = Study([Experiment(pair, budget=10) for pair in pairs], repeats=1)
    results = bmpa.run_study(study, store=RunStore(tmp_path / "store"))
    assert [setting.data for setting in results.settings] == ["mine", "arrays", "arrays (3)"]


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        (X, Y[:5], "X has 200 rows, but y has 5"),
        (X[0], Y, r"row for each example .* not an ndarray of shape \(4,\)"),
        ([[1, 2], [3]], [0, 1], "row for each example"),
        (X[:0], Y[:0], "X has no examples"),
        (X, X, "y must have one label for each example"),
        (X, X[:, 0], "y has 200 different values, but classes are needed"),
        (X, [0, 1, None, 1] * 50, "y has no label at position 2"),
        (X, ["a", "?"] * 100, "y has no label at position 1"),
        (FRAME, FRAME["grade"], "X has the label column 'grade' too"),
        (FRAME.assign(day=pd.Timestamp(0)), Y, "column 'day' holds datetime64"),
        (FRAME.assign(tags=[[1]] * 200), Y, "'tags' must hold one value in each cell"),
        ([[f"name {i}"] for i in range(300)], [0, 1] * 150, "has 300 different texts"),
    ],
    ids=range(12),
)
def test_data_that_cannot_be_learned_is_refused_at_once(x, y, message):
    with pytest.raises(BmpaError, match=message):
        Experiment((x, y))


def test_an_array_with_a_column_too_many_is_not_taken_for_one_with_its_label():
    with pytest.raises(BmpaError, match="X: it has 5 columns"):
        result_of((X, Y)).model.predict(np.column_stack([X, Y]))


@pytest.mark.parametrize("name", list(LEARNERS))
def test_the_data_frames_tell_what_the_learner_did(name):
    experiment = Experiment((X, Y), [name], budget=12, events=[Event("budget", 100, 6)])
    [result] = run_experiment(experiment)
    trace, stays = result.trace, result.membership
    assert trace["step"].tolist() == list(range(1, 201))
    assert trace["mistake"].sum() == result.mistakes
    assert_array_equal(trace["prediction"], result.predictions)
    assert trace["error"].sum() == pytest.approx(result.projection_error)
    assert_array_equal(stays["label"], trace["label"][stays["entered"] - 1])
    assert (stays["steps"] == stays["left"].fillna(200) - stays["entered"]).all()
    stream = open_stream(experiment)
    run = Run(stream, stream.experiment.plan(Lane(name)))
    for step in (5, 99, 100, 200):
        run.seek(step)
        stored = stays[(stays["entered"] <= step) & (stays["left"].fillna(201) > step)]
        support = run.learner.support()
        assert stored["entered"].tolist() == (sorted(support.ids + 1) if support else [])


def test_a_learner_of_ones_own_that_tells_what_it_stores_has_its_stays_but_no_model():
    class Emptying:
        seen = 0

        def predict_one(self, x):
            return None

        def learn_one(self, x, y):
            self.seen += 1

        def stored(self):
            return list(range(self.seen - self.seen % 3, self.seen))

    result = result_of((X, Y), lanes=[Lane(Emptying())], limit=7)
    stays = result.membership[["entered", "left"]].fillna(0).to_numpy().tolist()
    assert stays == [[1, 3], [2, 3], [4, 6], [5, 6], [7, 0]]
    with pytest.raises(BmpaError, match="Emptying is not a built-in learner"):
        result.model.save("model.json")


def test_a_result_is_still_a_small_dataclass_of_its_figures():
    result = result_of((X, Y))
    assert list(asdict(result)) == [field.name for field in fields(result)]
    assert not {"trace", "membership", "model", "_details"} & set(pd.DataFrame([result]))
    for copy in (pickle.loads(pickle.dumps(result)), replace(result)):
        assert copy == result and copy.trace.equals(result.trace)
