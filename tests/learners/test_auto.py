"""bmpa-auto agrees with its oracle, and needs no help with the scale of its data."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from bmpa.data.dataset import DataSource
from bmpa.data.loading import load
from bmpa.errors import BmpaError
from bmpa.learners.algorithms import auto
from oracles.auto import NaiveAuto, gram
from oracles.streams import assert_agrees, bundled, clouds, create, mistakes

AUTO = "bmpa-auto"


def shuffled(name):
    x, y = bundled(name)
    order = np.random.RandomState(0).permutation(len(y))
    return x[order], y[order]


def generated(name, length):
    data = load(DataSource(name, length), 1)
    return data.x, data.y


def rate(x, y, name=AUTO, **params):
    return 100 * mistakes(name, x, y, **params) / len(y)


@pytest.mark.parametrize(
    ("features", "classes", "params"),
    [
        (4, 3, {"budget": 12}),
        (1, 2, {"budget": 1, "forgetting": 0}),
        (2, 2, {"budget": 7, "forgetting": 0.03}),
        (9, 6, {"budget": 29}),
        (9, 6, {"budget": 21, "tilt": False}),
        (70, 9, {"budget": 10, "forgetting": 0}),
        (5, 3, {"budget": 999, "forgetting": 1}),
    ],
    ids=str,
)
def test_it_agrees_with_its_oracle(features, classes, params):
    x, y = clouds(150, features, classes)
    y[::5] = 0  # Wrong labels keep it updating.
    x[[1, 40], 0] = 500.0
    x[:60, -1] = 3.0
    learner = create(AUTO, x, classes, **params)
    oracle = NaiveAuto(features, classes, **params)
    assert_agrees(learner, oracle, x, y)
    support = learner.support()
    slots = [example.slot for example in oracle.stored]
    assert_allclose(support.points[slots], oracle.points, atol=1e-6)
    assert_allclose(support.mapped(np.eye(features)), oracle.metric.T, atol=1e-6)
    assert oracle.batches > 5


def test_the_oracles_gradients_are_those_of_the_likelihood_after_carrying_over():
    x, y = clouds(40)
    oracle = NaiveAuto(4, 3, budget=6)
    oracle.run(x, y)
    points, a, metric = oracle.points, oracle.a, oracle.metric
    example, g = x[0] + 0.2, np.array([0.7, -0.2, -0.5])
    k = oracle.kernel(example[None], points)[0]
    shares = np.linalg.solve(oracle.jittered(points, points), k)
    oracle.batch = [{"x": example, "table": np.array([a @ g, k, shares])}]
    pull, m = oracle.gradients()

    def gain(places, new_metric):
        z = places @ new_metric.T
        values = oracle.jittered(places, points) @ a
        weights = np.linalg.solve(gram(z, z) + auto.JITTER * np.eye(len(z)), values)
        return gram((new_metric @ example)[None], z)[0] @ weights @ g

    random = np.random.RandomState(0)
    move, change = random.normal(0, 1e-6, points.shape), random.normal(0, 1e-6, metric.shape)
    moved = gain(points + move, metric) - gain(points - move, metric)
    assert moved / 2 == pytest.approx(2 * np.sum(pull @ metric.T * (move @ metric.T)), rel=1e-5)
    changed = gain(points, metric + change @ metric) - gain(points, metric - change @ metric)
    assert changed / 2 == pytest.approx(2 * np.sum(metric @ m @ metric.T * change), rel=1e-5)


def test_it_takes_no_gamma():
    with pytest.raises(BmpaError, match="no parameter 'gamma'"):
        create(AUTO, np.ones((1, 2)), gamma=1)


def test_the_rows_that_it_is_created_with_make_no_difference():
    x, y = clouds()
    told, untold = create(AUTO, x), create(AUTO, np.zeros((1, 4)))
    assert_array_equal(told.learn(x, y).loss, untold.learn(x, y).loss)


def test_each_features_scale_and_origin_make_no_difference():
    x, y = clouds()
    changed = x * [1000, 1e-6, 1, -3] + [0, 0, 1e4, 5]
    plain, other = (create(AUTO, rows, budget=10).learn(rows, y) for rows in (x, changed))
    assert_array_equal(plain.prediction, other.prediction)
    assert_allclose(plain.loss, other.loss, atol=1e-6)


def test_twenty_of_its_points_beat_a_hundred_of_bmpas():
    x, y = shuffled("dna")
    assert rate(x, y, budget=20) < 0.7 * rate(x, y, "bmpa-p", budget=100, gamma=2.0**-6)


def test_it_finds_out_which_columns_are_noise():
    x, y = shuffled("segment")
    x = np.c_[x, np.random.RandomState(1).uniform(-1, 1, (len(y), 20))]
    learner = create(AUTO, x, 7, budget=50)
    assert (learner.learn(x, y).prediction != y).mean() < 0.10
    importance = learner.importance()
    assert importance[:19].mean() > 1.5 * importance[19:].mean() and importance.argmax() < 19
    assert_array_equal(importance == 0, np.ptp(x, axis=0) == 0)


def test_a_few_wild_outliers_do_not_mislead_it():
    x, y = shuffled("segment")
    wild = x.copy()
    wild[50::200] *= 1e9
    assert rate(wild, y, budget=30) < rate(x, y, budget=30) + 2


@pytest.mark.parametrize("value", [-9999, 40, 1e30, 1e99])
@pytest.mark.parametrize("columns", [slice(None), slice(9, 19)], ids=["all", "some"])
@pytest.mark.parametrize("rows", [[0], [1], [5], [0, 1, 2], [2, 9], [500, 501, 502, 900]], ids=str)
def test_wild_values_do_not_ruin_it_wherever_they_come(rows, columns, value):
    x, y = shuffled("segment")
    wild = x.copy()
    wild[rows, columns] = value
    assert rate(wild, y, budget=30) < rate(x, y, budget=30) + 2


@pytest.mark.parametrize("first", [0.0, -9999.0])
def test_it_uses_a_feature_that_is_constant_at_first_and_then_wild(first):
    x = np.random.RandomState(0).normal(size=(2000, 3))
    y = (x[:, 0] > 0).astype(int)
    x[:50, 0] = first
    x[50, 0] = 1e9
    wrong = create(AUTO, x, 2, budget=20).learn(x, y).prediction != y
    assert wrong[500:].mean() < 0.04


def test_it_takes_the_largest_values_that_a_file_may_hold():
    x, y = clouds()
    assert mistakes(AUTO, x * 1e99, y, budget=8) == mistakes(AUTO, x, y, budget=8)
    with pytest.raises(BmpaError, match=r"above 1e\+140; scale the features$"):
        create(AUTO, x * 1e150)


@pytest.mark.parametrize("forgetting", ["auto", 0.03])
@pytest.mark.parametrize("name", ["rotating", "swap"])
def test_it_follows_a_drift(name, forgetting):
    x, y = generated(name, 5_000)
    gamma = load(DataSource(name)).gamma
    plain = rate(x, y, "bmpa-p", budget=20, gamma=gamma)
    assert rate(x, y, budget=20, forgetting=forgetting) < plain


@pytest.mark.parametrize("forgetting", ["auto", 0, 1])
def test_it_stays_finite_on_a_long_stream_of_random_labels(forgetting):
    random = np.random.RandomState(0)
    x, y = random.randint(3, size=(100_000, 3)).astype(float), random.randint(2, size=100_000)
    learner = create(AUTO, x, 2, budget=8, forgetting=forgetting)
    assert np.isfinite(learner.learn(x, y).loss).all()
    assert np.abs(learner.scores(x[:100])).max() < 100
    # It has not lost the power to learn, either.
    y = (x[:, 0] == 1).astype(int)
    assert (learner.learn(x, y).prediction != y)[-1000:].mean() < 0.02


def test_it_can_grow_past_the_features_that_it_mixes():
    x, y = clouds(300, 70)
    x[:100, 3:] = 0
    learner = create(AUTO, x[:, :3], budget=10)
    learner.learn(x[:100, :3], y[:100])
    before = learner.scores(x[:, :3])
    learner.widen(70, 3)
    assert_allclose(learner.scores(x), before, atol=1e-12)
    assert (learner.learn(x[100:], y[100:]).prediction != y[100:])[100:].mean() < 0.1
    assert_allclose(learner.predictor().scores(x), learner.scores(x), atol=1e-9)


@pytest.mark.parametrize(
    ("params", "numbers"),
    [
        ({"budget": 30}, 2 * 30 * (4 + 3) + 3 * 465 + 6 * (4 + 3 * 30) + 8 * 4 + 16 + 13),
        ({"budget": 7, "tilt": False}, 7 * (4 + 2 * 3) + 3 * 28 + 8 * 4 + 13),
    ],
)
def test_its_memory_is_counted_as_documented(params, numbers):
    x, y = clouds(400)
    learner = create(AUTO, x, **params)
    learner.learn(x, y)
    assert learner.memory_bytes() == 8 * numbers


@pytest.mark.parametrize(("budget", "tilt"), [(12, True), (12, False), (7, False)])
def test_what_its_memory_leaves_out_is_only_scratch_space(budget, tilt):
    x, y = clouds(200)
    learner = create(AUTO, x, budget=budget, tilt=tilt)
    wiped = learner.copy()
    losses = []
    for t in range(len(y)):
        losses.extend(wiped.learn(x[t : t + 1], y[t : t + 1]).loss)
        batch, posterior = wiped.batch, wiped.posterior
        scratch = [*batch[5:-1], *posterior[6:], wiped.metric.matrix, wiped.metric.mapped]
        scratch += [table[budget // 4 - 1 :] for table in batch[1:5]]
        for array in scratch if tilt else [*scratch, wiped.store.points]:
            array[:] = 0.0
    assert_array_equal(losses, learner.learn(x, y).loss)


def test_too_many_points_are_refused_with_a_message(monkeypatch):
    monkeypatch.setattr(auto, "LARGEST_SUPPORT", 50)
    x, y = clouds(600)
    with pytest.raises(BmpaError, match="limited to 50 stored examples"):
        create(AUTO, x, budget=10_000).learn(x, y[::-1])
