"""The sliders' previews, against whole runs of the same experiments."""

import itertools
import math
from dataclasses import replace

import pytest

from bmpa import run_experiment
from bmpa.data.dataset import DataSource
from bmpa.errors import Cancelled
from bmpa.learners.registry import LEARNERS
from bmpa.learners.user.plugin import register_plugin
from bmpa.learners.user.plugin_process import RuleProcessEnded
from bmpa.learners.user.plugin_rule import Rule
from bmpa.run.events import Event
from bmpa.run.experiment import Experiment, Lane
from bmpa.run.stream import open_stream
from bmpa.study import preview as preview_module
from bmpa.study.preview import Previewer, PreviewRequest

SPIRALS = Experiment(DataSource("spirals", 300), ("bmpa-o", "bmpa-p"), budget=7, gamma=16.0)
VALUES = {"budget": tuple(range(1, 21)), "gamma": (0.25, 1.0, 4.0, 16.0, 64.0)}


def request_for(experiment, name, values=None):
    lanes = tuple(range(len(experiment.lanes)))
    return PreviewRequest(experiment, name, values or VALUES[name], lanes)


def all_rounds(experiment, name, values=None, previewer=None):
    previewer = previewer or Previewer(open_stream(experiment))
    request = request_for(experiment, name, values)
    previews = [previewer.refine(request, lambda _: None)]
    while not previews[-1].complete:
        previews.append(previewer.refine(request, lambda _: None))
    return previews


def assert_matches_whole_runs(preview, experiment, name):
    for place, value in enumerate(preview.values):
        results = run_experiment(replace(experiment, **{name: value}))
        assert [lane.rates[place] for lane in preview.lanes] == [r.mistake_rate for r in results]


def test_a_lane_has_no_rate_where_it_is_over_the_memory():
    race = replace(SPIRALS, lanes=("bmpa-o", "mpa"), memory=1000)
    fitted, unbounded = all_rounds(race, "memory", (1000, 1_000_000))[-1].lanes
    assert (fitted.too_large_at, unbounded.too_large_at) == ((), (1000,))
    assert [math.isnan(rate) for rate in unbounded.rates] == [True, False]


@pytest.fixture
def runs_made(monkeypatch):
    """The plan of each run that a preview starts."""
    plans = []
    make_run = preview_module.Run

    def make_and_note_run(stream, plan):
        plans.append(plan)
        return make_run(stream, plan)

    monkeypatch.setattr(preview_module, "Run", make_and_note_run)
    return plans


@pytest.mark.parametrize(
    ("name", "affected"),
    [("budget", [True, False, True, False]), ("gamma", [True, True, False, True])],
)
def test_each_rate_is_that_of_the_race_at_that_value(name, affected):
    lanes = (
        Lane("bmpa-o"),
        Lane("bmpa-p", {"budget": 5}),
        Lane("bmpa-p", {"gamma": 2}),
        Lane("mpa"),
    )
    events = (Event("outliers", 50, 10), Event("budget", 200, 4))
    experiment = replace(SPIRALS, lanes=lanes, events=events)
    preview = all_rounds(experiment, name)[-1]
    assert (preview.values, preview.examples, preview.is_prefix) == (VALUES[name], 310, False)
    assert [lane.affected for lane in preview.lanes] == affected
    assert_matches_whole_runs(preview, experiment, name)


def test_it_goes_from_coarse_to_fine_and_runs_nothing_twice(runs_made):
    previewer = Previewer(open_stream(SPIRALS))
    previews = all_rounds(SPIRALS, "budget", previewer=previewer)
    assert previews[0].values == (1, 4, 7, 20)
    assert [len(preview.values) for preview in previews] == [4, 5, 7, 12, 20]
    assert len(runs_made) == 2 * 20
    assert all_rounds(replace(SPIRALS, budget=9), "budget", previewer=previewer) == previews[-1:]
    all_rounds(SPIRALS, "gamma", previewer=previewer)
    assert len(runs_made) == 2 * 20 + 2 * 4  # γ = 16 was known from the other preview


def test_a_lane_whose_kernel_has_no_gamma_is_run_once(runs_made):
    experiment = replace(SPIRALS, lanes=(Lane("bmpa-o", {"kernel": "linear"}),))
    (lane,) = all_rounds(experiment, "gamma")[-1].lanes
    assert (lane.affected, len(set(lane.rates)), len(runs_made)) == (False, 1, 1)


def test_cancelling_keeps_the_finished_runs(runs_made):
    def cancel_the_third_run(_fraction):
        if len(runs_made) == 3:
            raise Cancelled

    previewer = Previewer(open_stream(SPIRALS))
    with pytest.raises(Cancelled):
        previewer.refine(request_for(SPIRALS, "budget"), cancel_the_third_run)
    all_rounds(SPIRALS, "budget", previewer=previewer)
    assert len(runs_made) == 2 * 20 + 1


@pytest.mark.parametrize(
    ("limit", "value", "examples"), [("MOST_EXAMPLES", 100, 100), ("RUN_SECONDS", -1, 20)]
)
def test_long_or_costly_runs_are_all_cut_to_one_prefix(monkeypatch, limit, value, examples):
    monkeypatch.setattr(preview_module, limit, value)
    preview = all_rounds(SPIRALS, "gamma")[-1]
    assert (preview.examples, preview.is_prefix) == (examples, True)
    assert_matches_whole_runs(preview, replace(SPIRALS, limit=examples), "gamma")


def test_a_costly_preview_stays_coarse(monkeypatch):
    monkeypatch.setattr(preview_module, "PREVIEW_SECONDS", -1)
    assert all_rounds(SPIRALS, "budget")[-1].values == (1, 4, 7, 12, 20)


def test_a_value_at_which_a_lane_fails_leaves_a_gap():
    lane = Lane("bmpa-o", {"kernel": "polynomial", "degree": 10})
    experiment = replace(SPIRALS, lanes=(lane,), gamma=1.0)
    (lane,) = all_rounds(experiment, "gamma", (1.0, 1e20))[-1].lanes
    assert [math.isnan(rate) for rate in lane.rates] == [False, True]


@pytest.fixture
def with_a_rule(tmp_path):
    """A race of a user's rule, which this process refuses to run, and its built-in twin."""
    file = tmp_path / "previewed.py"
    file.write_text("def cost(examples, weights, ages, gram):\n    return -ages\n")
    register_plugin(file)
    yield replace(SPIRALS, lanes=("previewed", "bmpa-o"))
    del LEARNERS["previewed"]
    Rule.child_only.discard(file.resolve())


def test_a_users_rule_is_previewed_in_a_child_process(with_a_rule):
    mine, oldest = all_rounds(with_a_rule, "budget", (3, 7))[-1].lanes
    assert mine.rates == oldest.rates


def test_a_rule_that_crashes_its_process_loses_only_that_value(with_a_rule, monkeypatch):
    count = preview_module._count

    def crash_at_a_large_budget(stream, plan, examples, progress):
        if plan.learner == "previewed" and plan.params["budget"] == 20:
            raise RuleProcessEnded("the rule crashed its process")
        return count(stream, plan._replace(learner="bmpa-o"), examples, progress)

    # Three real child processes would take seconds to start.
    monkeypatch.setattr(preview_module, "call_isolated", lambda _, work, progress: work(progress))
    monkeypatch.setattr(preview_module, "_count", crash_at_a_large_budget)
    mine, oldest = all_rounds(with_a_rule, "budget", (7, 20))[-1].lanes
    assert mine.rates[0] == oldest.rates[0] and math.isnan(mine.rates[1])


def test_a_preview_of_the_memory_has_the_rates_that_those_memories_give():
    experiment = replace(SPIRALS, lanes=("bmpa-p",), memory=2000)
    (lane,) = all_rounds(experiment, "memory", (10, 500, 2000))[-1].lanes
    expected = [run_experiment(replace(experiment, memory=m))[0].mistake_rate for m in (500, 2000)]
    assert math.isnan(lane.rates[0]) and list(lane.rates[1:]) == expected


def test_a_slow_black_box_is_left_out_and_does_not_shorten_the_others_runs(monkeypatch):
    class Slow:
        def predict_one(self, x):
            pass

        def learn_one(self, x, y):
            pass

    seconds = itertools.count(step=5)  # for each chunk of the stream
    monkeypatch.setattr("bmpa.run.run._black_box_clock", lambda: next(seconds))
    monkeypatch.setattr(preview_module, "call_isolated", lambda _, work, progress: work(progress))
    preview = all_rounds(replace(SPIRALS, lanes=(Slow(), "bmpa-o")), "budget", (7, 20))[-1]
    slow, oldest = preview.lanes
    assert not preview.is_prefix and not any(map(math.isnan, oldest.rates))
    assert slow.too_slow_at == (7, 20) and all(map(math.isnan, slow.rates))
