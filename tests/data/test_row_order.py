import numpy as np
import pytest

from bmpa.data.advice import changes_over_time, warnings_for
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


@pytest.mark.parametrize("name", ["weather", "room"])
def test_a_recorded_stream_keeps_its_order(name):
    dataset = load(DataSource(name))
    assert (dataset.sorted_by, dataset.order, dataset.changes_over_time) == ("time", "file", True)


@pytest.mark.parametrize("name", ["weather", "room", "swap", "rotating"])
def test_change_over_time_is_found_in_a_stream_and_not_in_its_shuffles(name):
    dataset = load(DataSource(name))
    assert changes_over_time(dataset.x, dataset.y)
    for seed, rows in enumerate([2, 10, 100, 1000, 5000] * 4):
        drawn = np.random.RandomState(seed).permutation(len(dataset.y))[:rows]
        assert not changes_over_time(dataset.x[drawn], dataset.y[drawn])
