import json
import random
import tracemalloc
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from bmpa import (
    BmpaWarning,
    DataSource,
    Event,
    Experiment,
    open_experiment,
    run_experiment,
    save_experiment,
)
from bmpa.cli.main import main
from bmpa.run.stream import open_stream, split_rows

FIXTURES = Path(__file__).parents[1] / "fixtures"
pytestmark = pytest.mark.filterwarnings("ignore::bmpa.BmpaWarning")


def random_walk(seed):
    """Return features that wander, and unrelated labels that persist for a while."""
    draw = np.random.RandomState(seed)
    return draw.normal(size=(1500, 8)).cumsum(axis=0), np.repeat(draw.randint(2, size=60), 25)


def written(path, x, y):
    header = ",".join([*"abcdefgh"[: x.shape[1]], "class"])
    np.savetxt(path, np.column_stack([x, y]), delimiter=",", header=header, comments="")
    return str(path)


def notes_of(work):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        work()
    assert all(each.filename == __file__ for each in caught if each.category is BmpaWarning)
    return [str(each.message) for each in caught if each.category is BmpaWarning]


def test_labels_that_are_unrelated_to_a_random_walk_cannot_be_predicted():
    experiments = [Experiment(random_walk(seed), budget=200, holdout=0.2) for seed in range(5)]
    errors = [run_experiment(experiment)[0].holdout_error for experiment in experiments]
    assert 0.3 < np.mean(errors) < 0.7


def test_in_time_order_the_last_rows_are_held_out_whatever_the_seed():
    x, y = random_walk(0)
    for seed in (0, 1):
        stream = open_stream(Experiment((x, y), scale="none", seed=seed, holdout=0.2))
        np.testing.assert_array_equal(stream.x, x[:1200])
        np.testing.assert_array_equal(stream.held_out(0)[0], x[1200:])


def test_a_shuffle_of_rows_in_time_order_can_hold_out_the_last_ones_too():
    x, y = random_walk(0)
    shuffled = {"scale": "none", "order": "shuffle", "holdout": 0.2}
    assert not open_stream(Experiment((x, y), **shuffled)).holds_out_last_rows
    assert not open_stream(Experiment((x, y), holdout=0.2, split="random")).holds_out_last_rows
    stream = open_stream(Experiment((x, y), **shuffled, split="last"))
    np.testing.assert_array_equal(stream.held_out(0)[0], x[1200:])
    np.testing.assert_array_equal(np.sort(stream.x, axis=0), np.sort(x[:1200], axis=0))


@pytest.mark.parametrize("order", [None, "file"])
def test_rows_sorted_by_class_keep_their_random_share(order):
    x, y = random_walk(0)
    experiment = Experiment((x, np.sort(y)), order=order, holdout=0.2)
    dataset = open_stream(experiment).dataset
    streamed, held_out = split_rows(experiment, dataset)
    assert len(held_out) == 300 and held_out.min() < 100
    assert sorted([*streamed, *held_out]) == list(range(1500))


def test_a_limit_cuts_before_the_passes_are_repeated():
    experiment = Experiment(DataSource("moons", length=20_000), passes=1000, limit=10)
    tracemalloc.start()
    stream = open_stream(experiment)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(stream) == 10 and peak < 20_000_000  # all passes' row numbers take 160 MB
    assert stream.seen_before(10) == 0


def test_several_passes_say_how_many_examples_were_seen_before(capsys):
    experiment = Experiment(DataSource("moons", length=100), passes=3, limit=250)
    with pytest.warns(BmpaWarning, match="counts examples seen before. Only the first 100"):
        [result] = run_experiment(replace(experiment, events=[Event("outliers", 120, 7)]))
    assert (result.examples, result.seen_before) == (257, 150)

    flags = ["run", "moons", "--length", "100", "--passes", "3"]
    assert main([*flags, "--json"]) == 0
    output = capsys.readouterr()
    assert json.loads(output.out)["seen_before"] == 200 and "seen before" in output.err
    assert main(flags) == 0
    assert "rate, all passes" in capsys.readouterr().out


def test_python_is_warned_of_all_that_the_command_notes(tmp_path, capsys):
    x, y = random_walk(0)
    data = written(tmp_path / "walk.csv", x[:200], y[:200])
    saved = tmp_path / "walk.bmpa.json"
    save_experiment(Experiment(data, gamma=2.0**20, passes=2, holdout=0.1), saved)
    written(data, x[:300], y[:300])
    for file, least in ((saved, 4), (FIXTURES / "version-2-choices.bmpa.json", 1)):
        assert main(["run", str(file)]) == 0
        printed = [line.removeprefix("note: ") for line in capsys.readouterr().err.splitlines()]
        warned = notes_of(lambda file=file: run_experiment(open_experiment(file)))
        assert sorted(warned) == sorted(printed) and len(printed) >= least


def test_bundled_data_runs_without_a_warning():
    assert notes_of(lambda: run_experiment(Experiment("vehicle", holdout=0.2))) == []


def with_events_one_by_one(calm, events, seed):
    x, y = calm.x, calm.y.copy()
    classes = len(calm.classes)
    for index, event in enumerate(events):
        if event.step > len(y):
            continue
        draw = np.random.RandomState([seed, 2, event.step, index])
        if event.kind == "flip":
            chosen = y[event.step : event.step + event.amount]
            chosen[:] = (chosen + draw.randint(1, classes, len(chosen))) % classes
            continue
        points, labels = [event.point], [event.amount]
        if event.kind == "outliers":
            points = draw.uniform(calm.x.min(axis=0), calm.x.max(axis=0), (event.amount, 2))
            labels = draw.randint(classes, size=event.amount)
        x, y = np.insert(x, event.step, points, axis=0), np.insert(y, event.step, labels)
    return x, y


@pytest.mark.parametrize("seed", range(20))
def test_events_in_one_sweep_are_the_events_one_by_one(seed):
    draw = random.Random(seed)
    events = []
    for _ in range(draw.randint(1, 15)):
        kind = draw.choice(["outliers", "flip", "point"])
        amount = draw.randint(0, 2) if kind == "point" else draw.randint(1, 12)
        events.append(Event(kind, draw.randrange(0, 80, 4), amount, (draw.random(), 0.5)))
    experiment = Experiment(DataSource("spirals", length=40), seed=seed, events=events)
    stream = open_stream(experiment)
    calm = open_stream(replace(experiment, events=()))
    x, y = with_events_one_by_one(calm, experiment.events, seed)
    np.testing.assert_array_equal(stream.x, x)
    np.testing.assert_array_equal(stream.y, y)
    np.testing.assert_array_equal(stream.y_without_events, calm.y)
