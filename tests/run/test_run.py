from dataclasses import replace

import numpy as np
import pytest

from bmpa import run_experiment
from bmpa.data.dataset import DataSource
from bmpa.errors import BmpaError
from bmpa.playback.landmarks import VETERAN_BUDGETS, find_landmark
from bmpa.run.events import Event
from bmpa.run.experiment import Experiment, Lane
from bmpa.run.run import Run
from bmpa.run.stream import open_stream

EVENTS = (
    Event("outliers", 300, 25),
    Event("budget", 700, 8),
    Event("flip", 900, 40),
    Event("point", 1000, 2, (0.1, -0.2)),
    Event("budget", 1200, 30),
)
SPIRALS = Experiment(DataSource("spirals", length=1500), budget=20, holdout=0.1)


def new_run(experiment, lane=None, checkpoint_bytes=10**7):
    stream = open_stream(experiment)
    plan = stream.experiment.plan(lane or experiment.lanes[0])
    return Run(stream, plan, checkpoint_bytes, watch_holdout=True)


def finished(experiment, lane=None):
    run = new_run(experiment, lane)
    run.finish()
    return run


def assert_same_trace(one, other):
    for mine, theirs in zip(one.record, other.record, strict=True):
        np.testing.assert_array_equal(mine, theirs)
    np.testing.assert_array_equal(one.mistakes, other.mistakes)
    np.testing.assert_array_equal(one.total_error, other.total_error)
    assert one.holdout_errors == other.holdout_errors
    assert one.budget_cuts.keys() == other.budget_cuts.keys()


@pytest.mark.parametrize("learner", ["bmpa-p", "bmpa-r", "mpa"])
def test_any_walk_through_the_stream_gives_the_same_states_and_trace(learner):
    experiment = replace(SPIRALS, events=EVENTS, lanes=(Lane(learner),))
    wanderer, random = new_run(experiment), np.random.default_rng(0)
    for step in random.integers(0, 1526, 12).tolist():
        wanderer.look_ahead(int(random.integers(1, 200)))
        wanderer.seek(step)
        straight = new_run(experiment, checkpoint_bytes=0)
        straight.advance(step)
        np.testing.assert_array_equal(
            wanderer.learner.support().weights, straight.learner.support().weights
        )
    wanderer.finish()
    assert_same_trace(wanderer.trace, finished(experiment).trace)


def test_checkpoints_stay_within_their_bytes_and_still_reach_any_step():
    run = new_run(Experiment(DataSource("spirals", length=20_000)), checkpoint_bytes=500_000)
    run.finish()
    assert 0 < run.checkpoints.bytes <= 500_000
    assert run.learner_at(12_345).steps == 12_345
    assert run.step == 20_000


@pytest.mark.parametrize("event", EVENTS, ids=str)
@pytest.mark.parametrize("lane", [Lane("bmpa-s"), Lane("kogd", {"kernel": "linear"})], ids=str)
def test_an_event_leaves_the_past_as_it_was(event, lane):
    calm, eventful = finished(SPIRALS, lane), finished(replace(SPIRALS, events=(event,)), lane)
    for before, after in zip(calm.trace.record, eventful.trace.record, strict=True):
        np.testing.assert_array_equal(before[: event.step], after[: event.step])


def test_a_run_can_inherit_the_past_before_an_event():
    experiment = replace(SPIRALS, events=EVENTS)
    heir = new_run(experiment)
    heir.inherit(finished(replace(SPIRALS, events=EVENTS[:2])), EVENTS[2].step)
    assert 700 < heir.trace.length < 900
    heir.seek(len(heir.stream))
    assert_same_trace(heir.trace, finished(experiment).trace)


def test_a_budget_event_binds_only_lanes_that_share_the_budget():
    lanes = (Lane("bmpa-o"), Lane("bmpa-o", {"budget": 15}))
    results = run_experiment(replace(SPIRALS, lanes=lanes, events=(Event("budget", 700, 8),)))
    assert [result.support_size for result in results] == [8, 15]


def test_events_change_the_stream_as_they_say():
    calm, stream = open_stream(SPIRALS), open_stream(replace(SPIRALS, events=EVENTS))
    assert len(stream) == 1526
    assert (stream.y[900:940] != calm.y[875:915]).all()
    assert (tuple(stream.x[1000]), stream.y[1000]) == ((0.1, -0.2), 2)
    np.testing.assert_array_equal(stream.x[1001:], calm.x[975:])


def test_held_out_rows_are_never_streamed():
    stream = open_stream(Experiment("vehicle", holdout=0.25))
    held = {row.tobytes() for row in stream.held_out(0)[0]}
    assert (len(stream), len(held)) == (634, 212)
    assert not held & {row.tobytes() for row in stream.x}


def test_held_out_points_follow_the_drift():
    run = finished(Experiment("swap", (Lane("bmpa-o"),), holdout=0.1))
    assert run.trace.holdout_errors[2400] < 0.1
    assert run.trace.holdout_errors[5000] < 0.1


def test_the_mistake_rate_can_rank_lanes_backwards():
    lanes = (Lane("bmpa-o"), Lane("bmpa-p"))
    data = DataSource("spirals", noise=0.0)
    oldest, least = run_experiment(Experiment(data, lanes, 20, order="class", holdout=0.2))
    assert oldest.mistake_rate < least.mistake_rate
    assert oldest.holdout_error > 2 * least.holdout_error


def test_baselines_count_their_own_mistakes():
    points = tuple((0.0, 0.0, label) for label in (1, 1, 0, 1, 0))
    stream = open_stream(Experiment(DataSource("drawing", points=points)))
    assert stream.majority_mistakes.tolist() == [0, 1, 1, 2, 2, 3]
    assert stream.no_change_mistakes.tolist() == [0, 1, 1, 2, 3, 4]


@pytest.mark.parametrize("forward", [True, False])
def test_landmarks_are_the_nearest_steps_of_their_kind(forward):
    one, other = (finished(SPIRALS, Lane(name)).trace.view() for name in ("bmpa-p", "bmpa-o"))
    record = one.record
    kinds = {
        "mistake": lambda t: record.prediction[t] != one.labels[t],
        "removal": lambda t: record.removed[t] >= 0,
        "veteran": lambda t: 0 <= record.removed[t] <= t - VETERAN_BUDGETS * 20,
        "disagreement": lambda t: record.prediction[t] != other.record.prediction[t],
    }
    for step in (0, 1, 400, 801, 1500):
        beyond = range(step, 1500) if forward else range(step - 2, -1, -1)
        for kind, holds in kinds.items():
            expected = next((t + 1 for t in beyond if holds(t)), None)
            assert find_landmark(kind, [one, other], 20, step, forward) == expected
        largest = max(beyond, key=record.error.__getitem__, default=None)
        expected = None if largest is None else largest + 1
        assert find_landmark("error", [one], 20, step, forward) == expected


@pytest.mark.parametrize(
    "setting",
    [
        {"budget": 0},
        {"gamma": float("nan")},
        {"seed": -1},
        {"limit": 0},
        {"holdout": 1.0},
        {"order": "random"},
        {"scale": "log"},
        {"kernel": "cubic"},
    ],
    ids=str,
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(BmpaError, match=next(iter(setting))):
        Experiment("spirals", **setting)
