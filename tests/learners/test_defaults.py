import numpy as np
import pytest

from bmpa.data.catalogue import CATALOGUE
from bmpa.learners.registry import LEARNERS
from oracles.streams import bundled, clouds, create, shuffled_rate

# Percent mistakes of separate NumPy versions on dna and segment: B = 100, the paper's γ.
RATES = {
    "perceptron": (14.4, 8.2),
    "rbp": (24.3, 11.3),
    "projectron": (17.1, 9.1),
    "fogd": (33.5, 25.4),
    "nogd": (37.9, 17.2),
    "ogd": (11.3, 18.1),
    "kogd": (15.4, 5.7),
    "bkogd": (32.8, 14.1),
    "bogd": (33.7, 14.3),
    "bogd++": (34.0, 14.0),
    "osboost": (10.5, 19.6),
}


@pytest.mark.parametrize("name", RATES)
def test_a_learner_at_its_defaults_has_its_known_strength(name):
    for data, expected in zip(("dna", "segment"), RATES[name], strict=True):
        gamma = {"gamma": CATALOGUE[data].paper_gamma} if LEARNERS[name].has("gamma") else {}
        rate = 100 * shuffled_rate(name, *bundled(data), **gamma)
        assert rate == pytest.approx(expected, abs=3)


@pytest.mark.parametrize("name", ["ogd", "kogd", "bkogd", "bogd", "bogd++", "nogd", "osboost"])
def test_a_default_step_follows_the_scale_of_the_data(name):
    x, y = clouds()
    params = {"kernel": "linear"} if LEARNERS[name].has("kernel") else {}
    small, large = (create(name, rows, **params).learn(rows, y) for rows in (x / 1024, x * 1024))
    assert np.array_equal(small.prediction, large.prediction)


@pytest.mark.parametrize(
    ("name", "given", "worked_out"),
    [
        ("ogd", {}, {"step": 10 / 25}),
        ("ogd", {"schedule": "constant"}, {"step": 1 / 25}),
        ("ogd", {"step": 3}, {"step": 3}),
        ("kogd", {"kernel": "polynomial"}, {"step": 2 / (2**2 + 50**2)}),
        ("bkogd", {}, {"step": 0.5}),
        ("bogd", {"kernel": "linear"}, {"step": 0.5 / 25}),
        ("nogd", {"kernel": "linear"}, {"step": 1 / 25}),
        ("projectron", {"kernel": "linear"}, {"threshold": 0.8 * 5}),
        ("osboost", {"edge": 0.2}, {"theta": 0.2 / 2.2}),
    ],
)
def test_a_default_that_is_worked_out_shows_in_the_params(name, given, worked_out):
    params = create(name, np.array([[1.0, 0.0], [0.0, 7.0]]), **given).params
    assert {key: params[key] for key in worked_out} == pytest.approx(worked_out)
