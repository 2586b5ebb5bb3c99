"""Other import choices keep all of an experiment that still applies."""

from dataclasses import replace

import pytest

from bmpa.data.dataset import DataSource
from bmpa.data.loading import load
from bmpa.data.read_options import ReadOptions
from bmpa.run.events import Event
from bmpa.run.experiment import Experiment
from bmpa.run.reimporting import reimported

FLIP = Event("flip", 2, 3)
POINT = Event("point", 4, 1, (0.5, 0.5))


@pytest.fixture
def experiment(tmp_path):
    for name in ("train.csv", "test.csv"):
        rows = "1.5,2,x\n3,5,y\n2,2,y\n" * 5
        (tmp_path / name).write_text("a,b,class\n" + rows, encoding="utf-8")
    return Experiment(
        tmp_path / "train.csv", test=tmp_path / "test.csv", events=(FLIP, POINT), scale="unit"
    )


def with_label(experiment, label):
    source = DataSource(experiment.data.name, reading=ReadOptions(label=label))
    return reimported(experiment, load(experiment.data), source, load(source))


def test_the_test_file_is_read_in_the_new_way_and_points_of_other_classes_go(experiment):
    result = with_label(experiment, "b")
    assert result.experiment.test == replace(experiment.test, reading=ReadOptions(label="b"))
    assert (result.experiment.events, result.experiment.scale) == ((FLIP,), "unit")
    assert len(result.notes) == 1


def test_a_test_file_that_no_longer_fits_is_named(experiment, tmp_path):
    (tmp_path / "test.csv").write_text("", encoding="utf-8")
    result = with_label(experiment, "class")
    assert (result.experiment.test, result.experiment.events) == (None, (FLIP, POINT))
    assert "test.csv is no longer held out" in result.notes[0]
