"""The code that the Step page shows is the learner's own, and each stage has its lines."""

import inspect
from pathlib import Path

import numpy as np
import pytest

import bmpa
from bmpa.explain import step_source as module
from bmpa.explain.step_source import step_source
from bmpa.learners.budget_learner import BudgetedPaLearner
from bmpa.learners.registry import LEARNERS, spec_of
from bmpa.learners.stages import ShowsStages, Stage
from bmpa.learners.user.plugin import load_plugin


def create(name, **params):
    return spec_of(name).create(params, np.ones((3, 2)), 2)


def check_source(learner):
    has_stages = isinstance(learner, ShowsStages)
    source = step_source(learner, has_stages)
    file = Path(bmpa.__file__).parents[1] / source.file
    in_file = file.read_text(encoding="utf-8").splitlines()
    assert all(line.text == in_file[line.number - 1] for line in source.lines)
    assert source.lines[0].text.startswith(f"def {learner.driver.step.__name__}(")
    stages = [stage for line in source.lines for stage in line.stages]
    assert stages == sorted(stages)
    if isinstance(learner, BudgetedPaLearner):
        assert set(stages) == set(Stage)
    else:
        assert set(stages) == ({Stage.PREDICT, Stage.UPDATE} if has_stages else set())
    return source


@pytest.mark.parametrize("name", [n for n, spec in LEARNERS.items() if spec.family != "Baselines"])
def test_each_learner_shows_the_lines_of_its_file_with_all_its_stages(name):
    check_source(create(name))


def test_the_linear_kernel_shows_the_function_that_it_runs():
    source = check_source(create("mpa", kernel="linear"))
    assert "linear_scores" in source.lines[2].text


def test_a_users_rule_says_that_python_takes_over(tmp_path):
    rule = tmp_path / "shown.py"
    rule.write_text("def cost(examples, weights, ages, gram):\n    return ages\n", encoding="utf-8")
    assert check_source(create(load_plugin(rule).name)).pauses
    assert not check_source(create("bmpa-p")).pauses


def test_a_missing_source_file_is_no_error(monkeypatch):
    def missing(function):
        raise OSError("could not get source code")

    module._read.cache_clear()
    monkeypatch.setattr(inspect, "getsourcelines", missing)
    assert step_source(create("bmpa-p"), has_stages=True) is None
