from dataclasses import replace

import numpy as np
import pytest

from bmpa.data import builtin
from bmpa.data.advice import warnings_for
from bmpa.data.catalogue import CATALOGUE
from bmpa.data.dataset import DataSource
from bmpa.data.loading import load


def dataset_with(labels):
    x = np.random.RandomState(0).normal(size=(len(labels), 3))
    return load(DataSource("rows", arrays=(x, labels)))


@pytest.mark.parametrize(
    "runs", [[0, 1], [2, 0, 1], list(range(10)), [0, 1, 2, 3, 1]], ids=lambda runs: str(runs)
)
def test_classes_in_about_one_run_each_are_shuffled(runs):
    dataset = dataset_with(np.repeat(runs, 50))
    assert (dataset.sorted_by, dataset.order) == ("class", "shuffle")
    assert any("class by class" in note for note in dataset.notes)


@pytest.mark.parametrize(("classes", "runs"), [(2, 4), (2, 24), (4, 29), (2, 1000)])
def test_labels_that_persist_keep_their_order_and_nothing_advises_shuffling(classes, runs):
    dataset = dataset_with(np.repeat(np.arange(runs) % classes, 15_000 // runs))
    assert (dataset.sorted_by, dataset.order) == ("time", "file")
    said = dataset.notes + warnings_for(dataset.x, dataset.y, None, "linear")
    assert not any("shuffle" in text for text in said)


def test_one_row_of_each_class_is_not_sorting():
    assert dataset_with(np.arange(12)).order == "file"


@pytest.mark.parametrize("name", ["vehicle", "spirals"])
def test_the_order_of_built_in_data_means_nothing(name):
    assert load(DataSource(name)).sorted_by is None


def test_a_bundled_set_can_be_in_time_order():
    dataset = builtin.bundled(replace(CATALOGUE["vehicle"], in_time_order=True))
    assert (dataset.sorted_by, dataset.order) == ("time", "file")
