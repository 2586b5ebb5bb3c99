"""What every learner in the registry promises."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from bmpa.learners.operations.kernels import KERNEL_NAMES
from bmpa.learners.record import Record
from bmpa.learners.registry import LEARNERS
from oracles.common import kernel_function
from oracles.streams import clouds

X, Y = clouds(400)
BUDGET = 12
VARIANTS = [(name, {}) for name, spec in LEARNERS.items() if spec.plugin is None] + [
    ("mpa", {"kernel": "linear"}),
    ("bkogd", {"discard": "random", "store_all": True, "schedule": "sqrt"}),
    ("bogd++", {"loss": "logistic", "decay": 1e-3}),
]


@pytest.fixture(params=VARIANTS, ids=lambda variant: "-".join([variant[0], *variant[1]]))
def make(request):
    """Builds the learner, with those of the given parameters that it declares and allows."""
    name, fixed = request.param
    spec = LEARNERS[name]

    def make(x=X, classes=3, seed=7, **wanted):
        wanted = {"budget": BUDGET, "gamma": 0.5, "learners": 10, **wanted, **fixed}
        given = {key: value for key, value in wanted.items() if spec.has(key)}
        if "kernel" in given and given["kernel"] not in spec.param("kernel").choices:
            del given["kernel"]
        return spec.create(given, x, classes, seed)

    make.spec = spec
    return make


def skip_baseline(make):
    if make.spec.family == "Baselines":
        pytest.skip("it ignores the features; test_baselines.py has what it does")


def in_chunks(learner, x, y, sizes):
    cuts = np.cumsum(sizes)
    parts = [
        learner.learn(*part) for part in zip(np.split(x, cuts), np.split(y, cuts), strict=True)
    ]
    return Record(*map(np.concatenate, zip(*parts, strict=True)))


def assert_same(first, second):
    for name, one, other in zip(Record._fields, first, second, strict=True):
        assert_array_equal(one, other, err_msg=name)


def replayed(record, slots=(), first=0):
    """The id in each slot, according to the record alone."""
    slots = dict(enumerate(slots))
    for step, (slot, left) in enumerate(zip(record.slot, record.removed, strict=True), first):
        if slot >= 0:
            assert slots.get(slot, -1) == left
            slots[slot] = step
        else:
            assert left in (-1, step)
    return [slots[slot] for slot in range(len(slots))]


def assert_sound(learner, record):
    assert all(np.isfinite(column).all() for column in record)
    assert (record.loss >= 0).all() and (record.error >= 0).all()
    assert np.isfinite(learner.scores(X[:5, : learner.features])).all()
    assert learner.support_size <= learner.params.get("budget", learner.steps)


@pytest.mark.parametrize("budget", [BUDGET, 150])
def test_chunks_make_no_difference(make, budget):
    whole, pieces = make(budget=budget), make(budget=budget)
    sizes = [0, *[1] * 40, *np.random.RandomState(0).randint(0, 30, 15)]
    assert_same(whole.learn(X, Y), in_chunks(pieces, X, Y, sizes))
    assert_array_equal(whole.scores(X), pieces.scores(X))
    assert whole.steps == pieces.steps == len(Y)


def test_it_predicts_before_it_learns_and_records_the_hinge_loss(make):
    learner = make()
    assert not learner.scores(X).any()
    for t in range(80):
        scores = learner.scores(X[t : t + 1])[0]
        record = learner.learn(X[t : t + 1], Y[t : t + 1])
        assert record.prediction[0] == scores.argmax()
        margin = scores[Y[t]] - np.delete(scores, Y[t]).max()
        assert record.loss[0] == pytest.approx(max(0, 1 - margin), abs=1e-5)


def test_looking_at_it_changes_nothing(make):
    watched, alone, x, y = make(), make(), X.copy(), Y.copy()
    for start in range(0, 100, 10):
        watched.warm_up()
        watched.scores(x)
        for array in (watched.weight_matrix(), getattr(watched.support(), "weights", None)):
            if array is not None:
                array[:] = np.nan
        part = slice(start, start + 10)
        assert_same(watched.learn(x[part], y[part]), alone.learn(X[part], Y[part]))
    assert_array_equal(x, X)


def test_a_copy_or_a_pickle_goes_its_own_way(make):
    learner = make()
    learner.learn(X[:100], Y[:100])
    twins = [learner.copy(), pickle.loads(pickle.dumps(learner))]
    learner.copy().learn(X[::-1], Y)
    record = learner.learn(X[100:], Y[100:])
    for twin in twins:
        assert_same(twin.learn(X[100:], Y[100:]), record)


def test_it_learns(make):
    skip_baseline(make)
    assert (make(budget=40).learn(X, Y).prediction != Y)[200:].mean() < 0.35


def test_the_record_accounts_for_the_support_set_and_the_budget_holds(make):
    learner, slots = make(), []
    for t in range(150):
        record = learner.learn(X[t : t + 1], Y[t : t + 1])
        slots, support = replayed(record, slots, t), learner.support()
        assert slots == ([] if support is None else support.ids.tolist())
        assert len(slots) == learner.support_size <= learner.params.get("budget", t + 1)
    assert make.spec.grows(learner.params) == (len(slots) > BUDGET)


@pytest.mark.parametrize("kernel", KERNEL_NAMES)
def test_it_shows_its_model_as_examples_or_as_weights(make, kernel):
    learner = make(kernel=kernel)
    learner.learn(X, Y)
    support, matrix = learner.support(), learner.weight_matrix()
    if support is None:
        assert len(matrix) == 3 and matrix.any()
        return
    k = kernel_function(KERNEL_NAMES[support.kernel.kind], *support.kernel[1:])
    points = support.mapped(support.points)
    scores = [k(points, row) @ support.weights for row in support.mapped(X[:30])]
    assert_allclose(learner.scores(X[:30]), scores, atol=1e-7)


@pytest.mark.parametrize("budget", [1, 5, 200])
def test_it_follows_a_change_of_budget_or_ignores_it_wholly(make, budget):
    learner = make()
    slots = replayed(learner.learn(X[:150], Y[:150]))
    untouched, evictions = learner.copy(), learner.set_budget(budget)
    kept = [] if learner.support() is None else learner.support().ids.tolist()
    assert sorted([*kept, *(eviction.id for eviction in evictions)]) == sorted(slots)
    assert all(0 <= eviction.error < np.inf for eviction in evictions)
    record = learner.learn(X[150:], Y[150:])
    if learner.params.get("budget") == budget:
        assert len(kept) == min(budget, len(slots))
        assert replayed(record, kept, 150) == learner.support().ids.tolist()
        assert budget < BUDGET or learner.support_size > BUDGET
        assert_sound(learner, record)
    else:
        assert_same(record, untouched.learn(X[150:], Y[150:]))


def test_a_new_feature_is_one_that_was_zero_so_far(make):
    x = X.copy()
    x[:100, 2:] = 0
    wide, narrow = make(x, step=0.5), make(x[:, :2], step=0.5)
    first = wide.learn(x[:100], Y[:100]), narrow.learn(x[:100, :2], Y[:100])
    narrow.widen(4, 3)
    for one, other in (first, (wide.learn(x[100:], Y[100:]), narrow.learn(x[100:], Y[100:]))):
        assert_array_equal(one.prediction, other.prediction)
    assert_allclose(narrow.scores(x), wide.scores(x), atol=1e-6)


def test_a_new_class_starts_at_zero_and_is_learned(make):
    skip_baseline(make)
    learner, early = make(classes=2, budget=40), np.flatnonzero(Y < 2)[:20]
    learner.learn(X[early], Y[early])
    before = learner.scores(X)
    learner.widen(4, 3)
    assert_allclose(learner.scores(X), np.c_[before, np.zeros(len(X))], atol=1e-12)
    assert (learner.learn(X, Y).prediction == Y)[Y == 2].mean() > 0.5


def test_its_memory_covers_its_model_and_stops_growing_unless_it_is_unbounded(make):
    skip_baseline(make)
    learner = make()
    learner.learn(X[:300], Y[:300])
    support, early = learner.support(), learner.memory_bytes()
    assert early >= (learner.weight_matrix() if support is None else support.points).nbytes
    learner.learn(X, Y[::-1])
    assert (learner.memory_bytes() > early) == make.spec.grows(learner.params)


@pytest.mark.parametrize(
    ("name", "numbers"),
    [
        ("bmpa-s", 10 * (4 + 3) + 55),
        ("rbp", 10 * (4 + 3)),
        ("fogd", 60 * (4 + 2 * 3)),
        ("nogd", 10 * (4 + 4) + 3 * 4),
        ("ogd", 3 * 4),
        ("no-change", 1),
        ("majority", 3),
        ("osboost", 100 * 3 * 4 + 100),
    ],
)
def test_memory_is_counted_as_documented(name, numbers):
    spec = LEARNERS[name]
    learner = spec.create({"budget": 10} if spec.has("budget") else {}, X, 3)
    learner.learn(X, Y)
    assert learner.memory_bytes() == 8 * numbers


AWKWARD = {
    "duplicates": X[np.arange(400) % 3],
    "one point": np.ones_like(X),
    "constant features": X * [1, 0, 0, 1] + [0, 5, 0, 0],
    "zero rows": X * (np.arange(400) % 3 == 2)[:, None],
    "all zero": 0 * X,
    "huge": X * 1e6,
    "tiny": X * 1e-160,
    "one feature": X[:, :1],
}


@pytest.mark.parametrize("kernel", KERNEL_NAMES)
def test_awkward_data_gives_no_nan(make, kernel):
    for x in AWKWARD.values():
        learner = make(x, kernel=kernel)
        assert_sound(learner, learner.learn(x, Y))


def test_any_gamma_and_budget_give_no_nan(make):
    for power in range(-20, 21, 10):
        for budget in (1, BUDGET, 500):
            for kernel in KERNEL_NAMES[:3]:
                learner = make(gamma=2.0**power, budget=budget, kernel=kernel)
                assert_sound(learner, learner.learn(X[:100], Y[:100]))


def test_a_lone_class_is_always_right(make):
    learner = make(classes=1)
    learner.warm_up()
    record = learner.learn(X, 0 * Y)
    assert not record.prediction.any() and not record.loss.any()
    assert_sound(learner, record)


@pytest.mark.parametrize("kernel", KERNEL_NAMES)
def test_its_predictor_decides_as_it_does_and_is_left_alone_by_later_steps(make, kernel):
    learner = make(kernel=kernel)
    blank = learner.predictor()
    learner.learn(X[:200], Y[:200])
    predictor = learner.predictor()
    rows = np.vstack([X, 100 * X[:20]])  # so far off that a Gaussian kernel is 0
    expected = learner.scores(rows).argmax(axis=1)
    learner.learn(X[200:], Y[200:])
    assert_array_equal(predictor.scores(rows).argmax(axis=1), expected)
    assert_array_equal(blank.scores(X), np.zeros((len(X), 3)))
