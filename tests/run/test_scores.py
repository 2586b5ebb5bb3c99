"""Kappa, balanced accuracy and recall, against scikit-learn's metrics."""

import csv
import json

import numpy as np
import pytest
from sklearn import metrics

from bmpa import Experiment, run_experiment
from bmpa.cli.main import main
from bmpa.formats.run_tables import write_summaries
from bmpa.pictures import score_curves
from bmpa.pictures.curves import sampled_steps
from bmpa.pictures.score_curves import ScoreCurves, recall_metric
from bmpa.run.scores import count_classes
from bmpa.run.trace import Trace
from oracles.imbalanced import write_faults

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # scikit-learn's, on absent classes


def random_trace(steps, seed=0):
    """Return a trace with four classes, of which the last is predicted but never occurs."""
    random = np.random.RandomState(seed)
    trace = Trace(random.choice(3, steps, p=[0.8, 0.15, 0.05]))
    is_right = random.rand(steps) < 0.6
    trace.record.prediction[:] = np.where(is_right, trace.labels, random.randint(4, size=steps))
    return trace


@pytest.mark.parametrize("seed", range(5))
def test_the_scores_are_those_of_scikit_learn(seed):
    trace = random_trace(200, seed)
    labels, predictions = trace.labels, trace.record.prediction
    counts = count_classes(labels, predictions, 4)
    assert counts.kappa() == pytest.approx(metrics.cohen_kappa_score(labels, predictions))
    expected = metrics.balanced_accuracy_score(labels, predictions)
    assert counts.balanced_accuracy() == pytest.approx(expected)
    recall = metrics.recall_score(labels, predictions, average=None, zero_division=np.nan)
    np.testing.assert_allclose(counts.recall(), recall)


def test_the_json_and_the_summary_have_the_scores(tmp_path, capsys):
    path = write_faults(tmp_path / "faults.csv")
    with open(path, encoding="utf-8") as file:
        labels = [row["state"] for row in csv.DictReader(file)]
    assert main(["run", path, "--budget", "20", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    experiment = Experiment(path, budget=20)
    (result,) = run_experiment(experiment)
    assert printed["kappa"] == pytest.approx(metrics.cohen_kappa_score(labels, result.predictions))
    expected = metrics.balanced_accuracy_score(labels, result.predictions)
    assert printed["balanced_accuracy"] == pytest.approx(expected)
    report = metrics.classification_report(labels, result.predictions, output_dict=True)
    assert printed["recall"] == {name: report[name]["recall"] for name in set(labels)}

    write_summaries(tmp_path / "summary.csv", [result], experiment)
    with open(tmp_path / "summary.csv", encoding="utf-8") as file:
        (row,) = csv.DictReader(file)
    assert (float(row["kappa"]), float(row["recall_wear"])) == (result.kappa, result.recall["wear"])


def test_a_score_that_is_not_defined_is_null(tmp_path, capsys):
    (tmp_path / "few.csv").write_text("x,y\n1,a\n2,a\n3,b\n4,a\n5,b\n", encoding="utf-8")
    assert main(["run", str(tmp_path / "few.csv"), "--order=file", "--limit=2", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["kappa"], printed["recall"]) == (None, {"a": 1.0, "b": None})


def test_a_curve_is_right_whatever_was_asked_before():
    trace = random_trace(1000)
    labels, predictions = trace.labels, trace.record.prediction
    curves = ScoreCurves(trace, 4)
    for step, axis_end in ((90, 100), (93, 100), (777, 1000), (779, 1000), (401, 500), (403, 1000)):
        steps, values = curves.curve("kappa", sampled_steps(step, axis_end, 10))
        expected = [metrics.cohen_kappa_score(labels[:t], predictions[:t]) for t in steps]
        assert steps[-1] == step
        assert values.tolist() == pytest.approx(expected)
    rare = curves.curve(recall_metric(2), np.arange(1, 200))
    assert rare.steps[0] == np.flatnonzero(labels == 2)[0] + 1
    for absent in (3, 4):
        assert not len(curves.curve(recall_metric(absent), np.arange(1, 200)).steps)


def test_playing_counts_each_step_once(monkeypatch):
    counted = []

    def counting(labels, predictions, classes):
        counted.append(len(labels))
        return count_classes(labels, predictions, classes)

    monkeypatch.setattr(score_curves, "count_classes", counting)
    curves = ScoreCurves(random_trace(100_000), 4)
    for step in range(330, 100_000, 330):
        curves.curve("balanced_accuracy", sampled_steps(step, 100_000))
    assert (sum(counted), max(counted)) == (step, 330)
