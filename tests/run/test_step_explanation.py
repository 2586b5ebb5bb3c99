"""An opened step and an example's history equal what the run did, and plain linear algebra."""

import pickle

import numpy as np
import pytest

from bmpa.data.dataset import DRAWING, DataSource
from bmpa.errors import BmpaError
from bmpa.explain import weight_history
from bmpa.explain.step_explanation import explain_step
from bmpa.explain.weight_history import MOST_SAMPLES, WeightHistory
from bmpa.learners import budget_learner
from bmpa.learners.registry import LEARNERS
from bmpa.learners.user.plugin import example_plugin, load_plugin
from bmpa.run.events import Event
from bmpa.run.experiment import Experiment, Lane
from bmpa.run.run import Run
from bmpa.run.stream import open_stream
from oracles.common import kernel_function

CUTS = (Event("budget", 40, 5), Event("outliers", 50, 4), Event("budget", 70, 12))
RULES = ("bmpa-o", "bmpa-s", "bmpa-p")
KERNELS = [{"kernel": "exponential"}, {"kernel": "polynomial", "degree": 5, "gamma": 1.0}]


def finished(learner, params=None, length=80, data=None, **settings):
    data = data or DataSource("spirals", length)
    lane = Lane(learner, params or {})
    stream = open_stream(Experiment(data, (lane,), **{"budget": 8, "gamma": 4.0, **settings}))
    run = Run(stream, stream.experiment.plan(lane), checkpoint_bytes=10**7)
    run.finish()
    return run


def every_step(run):
    return [explain_step(run, step) for step in range(1, len(run.stream) + 1)]


def gram(learner, points):
    given = {key: learner.params[key] for key in ("kernel", "gamma", "degree")}
    kernel = kernel_function(**given)
    matrix = np.array([[kernel(a, b) for b in points] for a in points])
    return matrix + 1e-8 * np.diag(matrix.diagonal())  # the learner's jitter


def weights_by_id(learner):
    support = learner.support()
    return dict(zip(support.ids.tolist(), support.weights, strict=True))


def distance(run, first, second):
    """Between two models, in the kernel's space."""
    a, b = weights_by_id(first), weights_by_id(second)
    ids = sorted(a.keys() | b.keys())
    change = np.array([a.get(i, 0) - b.get(i, 0) for i in ids])
    return np.sqrt(np.trace(change.T @ gram(first, run.stream.x[ids]) @ change))


@pytest.mark.parametrize("name", LEARNERS)
def test_every_learner_shows_what_the_run_recorded(name):
    run = finished(name, events=CUTS)
    record, x = run.trace.record, run.stream.x
    for opened in every_step(run):
        t = opened.example
        assert opened.prediction == record.prediction[t]
        assert opened.scores.by_class[opened.prediction] == pytest.approx(
            max(opened.scores.by_class)
        )
        assert opened.stored == (record.slot[t] >= 0)
        assert (-1 if opened.removed is None else opened.removed) == record.removed[t]
        assert opened.error == record.error[t]
        if opened.step not in run.plan.budgets:
            assert np.array_equal(opened.after.scores(x), run.learner_at(opened.step).scores(x))
        if not len(opened.changes.sizes):
            assert np.allclose(opened.before.scores(x), opened.after.scores(x))
        assert (opened.update is not None) == (name in (*RULES, "bmpa-r", "bmpa-you", "mpa"))
    assert run.step == len(run.stream)


@pytest.mark.parametrize("params", [{}, *KERNELS, {"kernel": "linear"}, {"cap": 0.2}])
@pytest.mark.parametrize("name", ["bmpa-s", "mpa"])
def test_the_update_obeys_the_formulas_on_the_page(name, params):
    run = finished(name, params)
    steps = every_step(run)
    for opened in steps:
        scores, update = opened.scores, opened.update
        assert scores.loss == pytest.approx(run.trace.record.loss[opened.example], abs=1e-6)
        assert scores.margin == scores.by_class[opened.label] - scores.by_class[scores.rival]
        wanted = scores.loss / (2 * update.self_kernel)
        assert update.uncapped_tau == pytest.approx(wanted, abs=1e-9)
        assert update.tau == pytest.approx(min(params.get("cap", np.inf), wanted), abs=1e-9)
        lead = update.scores.by_class[opened.label] - update.scores.by_class[scores.rival]
        assert lead == pytest.approx(scores.margin + 2 * update.tau * update.self_kernel)
    assert any(opened.update.tau for opened in steps)


@pytest.mark.parametrize(
    ("name", "params"),
    [
        *((name, {"project": on}) for name in (*RULES, "bmpa-r", "fading") for on in (True, False)),
        *((name, params) for name in ("bmpa-s", "fading") for params in (*KERNELS, {"cap": 0.2})),
    ],
)
def test_a_removal_equals_solving_from_scratch(name, params):
    load_plugin(example_plugin())
    run = finished(name, params, events=CUTS)
    removals = [opened for opened in every_step(run) if opened.removal]
    assert len(removals) == (run.trace.record.removed >= 0).sum() > 20
    for opened in removals:
        removal, full, costs = opened.removal, opened.update.model, opened.costs
        taken = (removal.projected, removal.projection_error)
        if not opened.projects:
            taken = (removal.dropped, removal.drop_error)
        assert taken == (opened.after, run.trace.record.error[opened.example])
        assert full.support_size == opened.before.params["budget"] + 1

        matrix = gram(full, run.stream.x[[*removal.remaining_ids, opened.removed]])
        shares = np.linalg.solve(matrix[:-1, :-1], matrix[:-1, -1])
        assert removal.shares == pytest.approx(shares, rel=1e-3, abs=1e-4)
        for model, error, by_id in (
            (removal.dropped, removal.drop_error, costs.dropped),
            (removal.projected, removal.projection_error, costs.projected),
        ):
            assert error == pytest.approx(distance(run, full, model), rel=1e-4, abs=1e-6)
            assert by_id[costs.ids == opened.removed] == pytest.approx([error], rel=1e-5)
        assert removal.drop_error == pytest.approx(removal.weight * removal.self_kernel**0.5)
        assert removal.projection_error == pytest.approx(removal.weight * removal.distance)

        assert sorted(costs.ids) == sorted(opened.before.support().ids)
        assert (np.diff(costs.projected) >= 0).all()
        assert costs.picks.get(name, opened.removed) == opened.removed
        rows = weights_by_id(full)
        lightest = min(np.linalg.norm(rows[i]) for i in costs.ids)
        assert np.linalg.norm(rows[costs.picks["bmpa-s"]]) == pytest.approx(lightest)
        assert (costs.picks["bmpa-o"], costs.picks["bmpa-p"]) == (min(costs.ids), costs.ids[0])


@pytest.mark.parametrize("name", RULES)
def test_among_duplicates_the_marked_pick_is_still_the_one_that_left(name):
    points = tuple((float(i % 3), 0.0, i % 2) for i in range(60))
    run = finished(name, {"cap": 0.1}, data=DataSource(DRAWING, points=points), budget=5)
    removals = [opened for opened in every_step(run) if opened.removal]
    assert len(removals) > 20
    assert [e.costs.picks[name] for e in removals] == [e.removed for e in removals]


@pytest.mark.parametrize("name", [*LEARNERS, "fading"])
def test_an_explanation_can_be_sent_to_another_process(name):
    load_plugin(example_plugin())
    run = finished(name)
    step = int((run.trace.record.removed >= 0).argmax()) + 1
    opened = explain_step(run, step)
    sent = pickle.loads(pickle.dumps(opened))
    assert np.array_equal(sent.after.scores(run.stream.x), opened.after.scores(run.stream.x))
    if opened.removal:
        assert np.array_equal(sent.removal.shares, opened.removal.shares)


def test_a_merged_example_is_said_to_have_shifted():
    steps = every_step(finished("bsgd"))
    for opened in steps:
        old, new = (
            dict(zip(support.ids, support.points.tolist(), strict=True))
            for support in (opened.before.support(), opened.after.support())
        )
        assert opened.shifted.tolist() == [i for i in sorted(old) if new.get(i, old[i]) != old[i]]
    assert any(len(opened.shifted) for opened in steps)


def test_a_cut_in_the_budget_comes_after_its_step():
    run = finished("bmpa-p", events=CUTS)
    cut, following = explain_step(run, 40), explain_step(run, 41)
    assert (cut.evicted, cut.after.support_size) == (3, 8)
    assert (following.evicted, following.before.support_size) == (0, 5)


def test_a_step_ahead_of_the_run_opens_and_one_outside_the_stream_is_refused():
    done = finished("bmpa-p")
    fresh = Run(done.stream, done.plan)
    assert explain_step(fresh, 60).error == explain_step(done, 60).error
    assert fresh.step == 0
    for step in (0, 81):
        with pytest.raises(BmpaError, match="there is no step"):
            explain_step(done, step)


def test_a_rule_that_cannot_be_replayed_is_refused(tmp_path):
    rule = tmp_path / "fickle.py"
    rule.write_text(
        "import os\n"
        "def cost(examples, weights, ages, gram):\n    return list(os.urandom(len(ages)))\n",
        encoding="utf-8",
    )
    run = finished(load_plugin(rule).name)
    with pytest.raises(BmpaError, match="chooses differently"):
        every_step(run)


def test_costs_are_left_out_where_ranking_would_take_too_long(monkeypatch):
    monkeypatch.setattr(budget_learner, "MOST_RANKED", 4)
    run = finished("bmpa-s")
    opened = explain_step(run, int((run.trace.record.removed >= 0).argmax()) + 1)
    assert opened.costs is None
    assert opened.removal.projection_error == opened.error


def assert_true_weights(run, example, series):
    for step, weight in zip(series.steps, series.weights, strict=True):
        assert weight == pytest.approx(np.linalg.norm(weights_by_id(run.learner_at(step))[example]))


@pytest.mark.parametrize("name", ["bmpa-o", "bmpa-p", "bogd", "nogd", "perceptron"])
def test_a_short_weight_history_has_every_step(name):
    run = finished(name, events=CUTS)
    stored = [set(run.learner_at(step).support().ids) for step in range(run.step + 1)]
    for example in range(0, 60, 3):
        series = WeightHistory(run, example).history()
        stored_at = [step for step, ids in enumerate(stored) if example in ids]
        assert series.steps.tolist() == stored_at
        assert series.exact and series.complete
        if stored_at:
            left = None if stored_at[-1] == run.step else stored_at[-1] + 1
            assert (series.joined, series.left) == (stored_at[0], left)
        else:
            assert series.joined == series.left
        assert_true_weights(run, example, series)


@pytest.mark.parametrize("replay_seconds", [0.0, 1e9])
def test_a_long_weight_history_is_sampled_a_little_at_a_time(monkeypatch, replay_seconds):
    monkeypatch.setattr(weight_history, "_REPLAY_SECONDS", replay_seconds)
    run = finished("bmpa-p", length=4000, budget=20, gamma=16.0)
    veteran = int(run.learner.support().ids.min())
    history = WeightHistory(run, veteran)
    assert not history.history(0.0).complete
    while not (series := history.history(0.001)).complete:
        pass
    assert not series.exact
    assert 5 < len(series.steps) <= MOST_SAMPLES + 2
    assert (series.steps[0], series.steps[-1]) == (veteran + 1, 4000)
    assert_true_weights(run, veteran, series)

    run.seek(veteran + 10)
    assert history.history().steps.tolist() == list(range(veteran + 1, veteran + 11))
