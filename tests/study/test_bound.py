import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.metrics.pairwise import euclidean_distances

from bmpa.data.dataset import Dataset, DataSource
from bmpa.errors import BmpaError
from bmpa.learners.operations.kernels import KERNEL_NAMES, kernel_from
from bmpa.run.events import Event
from bmpa.run.experiment import Experiment, Lane
from bmpa.run.run import Run
from bmpa.run.stream import open_stream
from bmpa.study import comparator
from bmpa.study.bound import bounds_of, comparators_for, compute_bounds, why_no_bound


def ignore(_):
    pass


def naive_gram(params, a, b):
    gamma, distances = params["gamma"], euclidean_distances(a, b)
    return {
        "gaussian": np.exp(-gamma * distances**2),
        "exponential": np.exp(-gamma * distances),
        "polynomial": (1 + gamma * a @ b.T) ** 2,
        "linear": a @ b.T,
    }[params["kernel"]]


def naive_losses(scores, y):
    return np.array(
        [max(0, 1 - f[c] + np.delete(f, c).max()) for f, c in zip(scores, y, strict=True)]
    )


def random_run(seed):
    """With noise, duplicates, rows of all lengths, a zero row and a cut in the budget."""
    random = np.random.RandomState(seed)
    n, features, classes = random.randint(20, 200), random.randint(1, 6), random.randint(2, 5)
    x = random.randn(n, features) * np.exp(random.randn(n, 1) * random.rand())
    x[random.randint(n, size=5)], x[3] = x[0], 0
    y = (x @ random.randn(features, classes) + random.rand() * random.randn(n, classes)).argmax(1)
    dataset = Dataset("made", x, y.astype(np.int32), tuple("abcd"[:classes]), ("x",) * features)
    lane = Lane(("bmpa-o", "bmpa-s", "bmpa-p", "bmpa-r", "mpa")[seed % 5])
    experiment = Experiment(
        "made", [lane], random.randint(1, 30), 2 ** random.uniform(-4, 2), KERNEL_NAMES[seed % 4],
        events=[Event("budget", 15, random.randint(1, 30))],
    )  # fmt: skip
    stream = open_stream(experiment, dataset)
    run = Run(stream, stream.experiment.plan(lane))
    run.finish()
    return run, random


@pytest.mark.parametrize("seed", range(60))
def test_the_inequality_for_random_and_fitted_comparators(seed):
    run, random = random_run(seed)
    x, y, kernel = run.stream.x, run.stream.y, kernel_from(run.plan.params)
    points = random.randn(6, x.shape[1])
    weights = random.randn(6, 5, len(run.stream.classes)) * np.logspace(-3, 1, 5)[:, None]
    drawn = comparator.measure(x, y, kernel, points, weights, 0, ignore)
    for bound in bounds_of(run, drawn + comparators_for(run.stream, run.plan, ignore)):
        assert len(bound.steps) == len(y)
        assert np.all(bound.mistakes <= bound.squared_loss + 1e-6)
        assert np.all(bound.squared_loss <= bound.total)
        assert bound.holds


@pytest.mark.parametrize("seed", range(4))
def test_the_terms_are_the_theorems(seed):
    run, random = random_run(seed)
    x, y, params = run.stream.x, run.stream.y, run.plan.params
    points, weights = random.randn(6, x.shape[1]), random.randn(6, len(run.stream.classes))
    measured = comparator.measure(x, y, kernel_from(params), points, weights[:, None], 0, ignore)
    (bound,) = bounds_of(run, measured)
    norm = np.trace(weights.T @ naive_gram(params, points, points) @ weights)
    diagonal = naive_gram(params, x, x).diagonal()
    radius, counts = (
        diagonal.max() ** 0.5,
        diagonal.max() / np.where(diagonal, diagonal, diagonal.max()),
    )
    losses = naive_losses(naive_gram(params, x, points) @ weights, y)
    assert [term[-1] for term in bound.terms] == pytest.approx(
        [
            radius * (2 * norm) ** 0.5,
            2 * (counts @ losses**2) ** 0.5,
            2 * radius * (norm**0.5 * run.trace.total_error[-1]) ** 0.5,
        ]
    )
    assert bound.comparator.weighted == (params["kernel"] in ("polynomial", "linear"))


def test_the_fit_is_as_good_as_a_general_optimisers():
    stream = open_stream(Experiment(DataSource("spirals", 40), gamma=4))
    plan = stream.experiment.plan(Lane())
    root = np.linalg.cholesky(naive_gram(plan.params, stream.x, stream.x) + 1e-9 * np.eye(40))

    def objective(w):
        return w @ w / 2 + np.sum(naive_losses(root @ w.reshape(40, 3), stream.y) ** 2)

    best = minimize(objective, np.random.RandomState(0).randn(120) / 10, options={"maxiter": 25})
    fitted = comparators_for(stream, plan, ignore)
    assert min(g.squared_norm / 2 + g.squared_loss[-1] for g in fitted) <= 1.01 * best.fun


def test_a_long_stream_is_fitted_on_a_sample_and_an_easy_one_gets_a_useful_bound(monkeypatch):
    monkeypatch.setattr(comparator, "MOST_EXAMPLES", 300)
    stream = open_stream(Experiment(DataSource("moons", 20_000, 0.0), budget=50))
    least_loss, tightest = compute_bounds(stream, stream.experiment.plan(Lane()))
    assert (tightest.comparator.sample, tightest.steps[-1]) == (300, 20_000)
    assert tightest.holds
    assert tightest.rate <= min(least_loss.rate, 1)


@pytest.mark.parametrize(
    "lane",
    [
        Lane("bmpa-s", {"cap": 1}),
        Lane("bmpa-s", {"project": False}),
        Lane("perceptron"),
        Lane("bmpa-plus"),
    ],
)
def test_no_bound_where_the_theorem_does_not_reach(lane):
    stream = open_stream(Experiment(DataSource("moons", 20)))
    assert why_no_bound(stream.experiment.plan(lane))
    with pytest.raises(BmpaError, match="theorem"):
        compute_bounds(stream, stream.experiment.plan(lane))


def test_any_removal_rule_has_the_bound(rule):
    stream = open_stream(Experiment(DataSource("moons", 100), budget=5))
    assert compute_bounds(stream, stream.experiment.plan(Lane(rule("return ages")))).tightest.holds
