"""bmpa-auto and bmpa-plus find out by themselves how fast to forget."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from bmpa import DataSource, Experiment
from bmpa.data.generators import generate
from bmpa.learners.registry import LEARNERS
from bmpa.run.run import Run
from bmpa.run.stream import open_stream
from oracles.auto import NaiveAuto
from oracles.beyond import Plus
from oracles.streams import assert_agrees, bundled, clouds, create, mistakes, shuffled_rate

AUTO, PLUS = "bmpa-auto", "bmpa-plus"
SWITCHES = dict.fromkeys(("newcomer", "violators", "averaged", "second_order", "merge"), True)
each_learner = pytest.mark.parametrize("name", [AUTO, PLUS])


def with_gamma(name, gamma):
    return {"gamma": gamma} if LEARNERS[name].has("gamma") else {}


@each_learner
def test_the_rate_rises_and_falls_as_its_oracles_does(name):
    x, y = clouds(700)
    y[:300] = np.arange(300) // 15 % 3
    params = {"budget": 12, **with_gamma(name, 0.1)}
    oracle = NaiveAuto(4, 3, **params) if name == AUTO else Plus(4, 3, **params, **SWITCHES)
    rates = assert_agrees(create(name, x, **params), oracle, x, y).gauge
    assert rates.max() > 0.003 and rates[-1] < rates.max() / 2


@each_learner
def test_it_is_settled_before_a_swap_forgets_after_it_and_settles_again(name):
    x, y = generate("swap", 10_000, 0.03, 0)
    rates = create(name, x, 2, budget=20, **with_gamma(name, 8)).learn(x, y).gauge
    assert np.median(rates[:5000]) < 0.003
    assert rates[5000:5200].max() > 0.05
    assert np.median(rates[7000:]) < 0.01


@each_learner
@pytest.mark.parametrize("rate", [0, 0.25])
def test_a_number_fixes_the_rate(name, rate):
    x, y = generate("swap", 500, 0.03, 0)
    assert_array_equal(create(name, x, 2, forgetting=rate).learn(x, y).gauge, rate)


@each_learner
def test_on_shuffled_data_it_does_about_as_well_as_without_forgetting(name):
    x, y = bundled("dna")
    params = {"budget": 30, **with_gamma(name, 2**-6)}
    without = shuffled_rate(name, x, y, forgetting=0, **params)
    assert shuffled_rate(name, x, y, **params) < 1.05 * without


@each_learner
def test_it_follows_labels_that_change_places_without_being_told_to(name):
    random = np.random.RandomState(0)
    blob = random.randint(6, size=6000)
    x = random.uniform(-1, 1, (6, 3))[blob] + random.normal(0, 0.05, (6000, 3))
    y = (blob + np.arange(6000) // 1000) % 6
    plain = mistakes("bmpa-p", x, y, budget=30, gamma=16)
    assert mistakes(name, x, y, budget=30, **with_gamma(name, 16)) < 2 * plain


@pytest.mark.parametrize("forgetting", ["auto", 0])
def test_plus_goes_on_learning_when_the_stream_moves_far_from_its_examples(forgetting):
    x, y = clouds(1000)
    x[500:] = 0.05 * x[500:] + 10
    y[500:] = 2
    learner = create(PLUS, x, budget=10, gamma=4, forgetting=forgetting)
    assert (learner.learn(x, y).prediction != y)[500:].sum() < 10


@each_learner
def test_the_trace_of_a_run_has_the_rate_that_the_learner_declares(name):
    stream = open_stream(Experiment(DataSource("swap", 4000), [name], budget=20))
    run = Run(stream, stream.experiment.plan(stream.experiment.lanes[0]))
    run.finish()
    gauge, rates = run.spec.gauge, run.trace.view().record.gauge
    assert rates.min() == 0 and 10 * gauge.low < rates[2000:].max() <= np.float32(gauge.high)
