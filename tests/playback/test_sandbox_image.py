"""The sandbox's numbers, against plain linear algebra."""

import numpy as np
import pytest

from bmpa.explain.sandbox import Sandbox, SandboxExample
from bmpa.pictures.sandbox_image import draw_sandbox
from oracles.common import JITTER, kernel_function


def random_sandbox(seed):
    random = np.random.RandomState(seed)
    count = random.randint(2, 9)
    examples = tuple(SandboxExample(*random.uniform(-1, 1, 2)) for _ in range(count))
    return Sandbox(examples, gamma=2 ** random.uniform(3, 8), forgotten=random.randint(count))


@pytest.mark.parametrize("seed", range(12))
def test_costs_picks_and_curves_agree_with_a_direct_solution(seed):
    sandbox = random_sandbox(seed)
    image = draw_sandbox(sandbox)
    places, weights = np.array(sandbox.examples).T
    k = kernel_function(gamma=sandbox.gamma)
    gram = np.array([k(places[:, None], [z]) for z in places]) + JITTER * np.eye(len(places))
    errors = np.abs(weights) / np.sqrt(np.diag(np.linalg.inv(gram)))
    costs = image.costs
    assert costs.projected == pytest.approx(errors[costs.ids], rel=1e-4)
    assert costs.dropped == pytest.approx(np.abs(weights)[costs.ids])
    picks = {costs.symbols[name]: pick for name, pick in costs.picks.items()}
    assert picks == {"O": 0, "S": np.abs(weights).argmin(), "P": errors.argmin()}

    q, others = sandbox.forgotten, image.remaining
    shares = np.linalg.solve(gram[np.ix_(others, others)], gram[others, q])
    bumps = np.sqrt(2) * np.array([k(image.bumps.xs[:, None], [z]) for z in places])
    assert image.before == pytest.approx(weights @ bumps)
    for progress in (0, 0.3, 1):
        expected = (weights[others] + progress * shares * weights[q]) @ bumps[others]
        assert image.after(progress) == pytest.approx(expected, abs=1e-5)
        drawn = image.heights_at(progress)[others] @ image.kernels[others]
        assert drawn == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("seed", range(12))
def test_projecting_keeps_the_values_at_the_other_examples_and_makes_a_right_angle(seed):
    image = draw_sandbox(random_sandbox(seed))
    changes = np.interp(image.places, image.bumps.xs, image.projected - image.before)
    assert changes[image.remaining] == pytest.approx(0, abs=1e-5)
    removed, expressed, error = image.triangle
    assert np.hypot(expressed, error) == pytest.approx(removed)
    assert removed == pytest.approx(abs(image.sandbox.examples[image.sandbox.forgotten].weight))


def test_the_three_rules_disagree_at_the_start():
    assert len(set(draw_sandbox(Sandbox()).costs.picks.values())) == 3


@pytest.mark.parametrize("weight", [0.0, 1.0])
def test_examples_that_all_lie_in_one_place_cost_nothing(weight):
    image = draw_sandbox(Sandbox((SandboxExample(0.5, weight),) * 8, gamma=1.0))
    assert image.costs.projected == pytest.approx(0, abs=1e-3)
    assert image.projected == pytest.approx(image.before, abs=1e-5)
