"""With NUMBA_DISABLE_JIT=1 the same code runs as plain Python, where a debugger can enter it."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from bmpa.learners.operations.lookahead import WIDE
from bmpa.learners.registry import LEARNERS
from bmpa.learners.user.plugin import example_plugin, load_plugin
from oracles.streams import clouds

SMALL = {"budget": 5, "learners": 3, "ratio": 1}
BUILT_IN = [name for name, spec in LEARNERS.items() if spec.plugin is None]
CASES = [
    *((name, 4, {}) for name in (*BUILT_IN, "fading")),
    ("bmpa-p", WIDE, {}),
    ("bmpa-plus", WIDE, {}),
    ("bmpa-plus", 4, {"second_order": False, "violators": False, "newcomer": False}),
    ("bmpa-plus", 4, {"forgetting": 0.1}),
    ("bmpa-auto", 70, {"forgetting": 0.1}),
    ("bmpa-s", 4, {"kernel": "exponential", "project": False}),
    ("bmpa-s", 4, {"kernel": "polynomial"}),
    ("mpa", 4, {"kernel": "linear"}),
    ("ogd", 4, {"loss": "logistic", "ball": True}),
    ("bogd++", 4, {"decay": 0.01}),
]


def outcome(name, features, params):
    """Learn more than one block of the look-ahead, cut the budget, and return all the numbers."""
    x, y = clouds(60, features)
    y[::3] = 0
    spec = load_plugin(example_plugin()) if name == "fading" else LEARNERS[name]
    wanted = {**SMALL, "gamma": 0.5 / features, **params}
    learner = spec.create({key: value for key, value in wanted.items() if spec.has(key)}, x, 3)
    record = learner.learn(x, y)
    evictions = np.array(learner.set_budget(3))
    return {**record._asdict(), "evictions": evictions, "scores": learner.scores(x[:5])}


def run_plain(*arguments, **options):
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-W", "error::RuntimeWarning", *arguments]
    return subprocess.check_output(command, env=environment, **options)


@pytest.fixture(scope="module")
def plain_outcomes():
    return pickle.loads(run_plain(__file__))


@pytest.mark.parametrize("case", CASES, ids=str)
def test_plain_python_gives_what_the_compiled_code_gives(case, plain_outcomes):
    plain = plain_outcomes[CASES.index(case)]
    for name, compiled in outcome(*case).items():
        assert_allclose(plain[name], compiled, rtol=1e-5, atol=1e-6, err_msg=name)


def test_a_breakpoint_in_the_step_shows_its_variables():
    program = (
        "import pdb, numpy; from bmpa.learners.algorithms import bmpa\n"
        "learner = bmpa.SPECS[0].create({}, numpy.ones((1, 2)), 2)\n"
        "pdb.run('learner.learn(numpy.ones((1, 2)), numpy.array([0]))')\n"
    )
    commands = "break bmpa.step\ncontinue\nreturn\np f'tau is {tau}'\ncontinue\n"
    assert "tau is 0.5" in run_plain("-c", program, input=commands, text=True)


if __name__ == "__main__":
    outcomes = [outcome(*case) for case in CASES]
    assert "numba" not in sys.modules
    sys.stdout.buffer.write(pickle.dumps(outcomes))
