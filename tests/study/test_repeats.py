"""A study repeats only what is random, and says what its numbers vary over."""

from dataclasses import replace

import pytest

from bmpa import run_experiment
from bmpa.cli.main import main
from bmpa.learners.registry import LEARNERS
from bmpa.run.events import Event
from bmpa.run.experiment import Experiment, Lane
from bmpa.study.grid import Study
from bmpa.study.setting import rate_difference
from bmpa.study.study_stages import run_study
from bmpa.study.study_tables import summary_table
from bmpa.study.trial_planner import TrialPlanner

IN_FILE_ORDER = Experiment("vehicle", [Lane("bmpa-o")], budget=10, order="file", limit=150)


@pytest.mark.parametrize(
    ("changes", "runs"),
    [
        ({}, 1),
        ({"events": [Event("budget", 50, 5)]}, 1),
        ({"data": "german", "events": [Event("flip", 50, 5)]}, 1),
        ({"events": [Event("flip", 50, 5)]}, 3),
        ({"events": [Event("outliers", 50, 5)]}, 3),
        ({"holdout": 0.2}, 3),
        ({"order": "class"}, 3),
        ({"data": "moons"}, 3),
        ({"lanes": [Lane("bmpa-r")]}, 3),
    ],
)
def test_a_setting_is_repeated_only_if_the_seed_matters(changes, runs):
    study = Study([replace(IN_FILE_ORDER, **changes)], repeats=3)
    assert len(TrialPlanner().trials(study.experiments())) == runs


@pytest.mark.parametrize("lane", [*map(Lane, LEARNERS), Lane("bkogd", {"discard": "random"})])
def test_each_learner_declares_whether_it_is_random(lane):
    experiment = replace(IN_FILE_ORDER, lanes=[lane])
    [first], [second] = (run_experiment(replace(experiment, seed=seed)) for seed in (0, 1))
    differs = list(first.predictions) != list(second.predictions)
    assert LEARNERS[lane.learner].is_random(first.params) == differs


def test_one_run_is_not_reported_as_five_shuffles(capsys, tmp_path):
    flags = "vehicle --learner bmpa-o --learner bmpa-s --order file --limit 150 --repeats 5"
    flags += " --no-tune"
    assert main(["study", *flags.split(), "--store", str(tmp_path)]) == 0
    printed = capsys.readouterr().out
    assert "each setting runs once" in printed
    assert "±" not in printed and "shuffle" not in printed


def test_a_single_run_is_compared_with_each_run_of_a_random_learner(store):
    study = Study([replace(IN_FILE_ORDER, lanes=["bmpa-o", "bmpa-r"])], repeats=4, tune=False)
    results = run_study(study, store=store)
    fixed, random = results.settings
    assert (len(fixed.runs), len(random.runs)) == (1, 4)
    difference = rate_difference(random, fixed)
    assert difference.mean == pytest.approx(random.rate.mean - fixed.rate.mean)
    assert difference.margin == pytest.approx(random.rate.margin)
    assert rate_difference(fixed, random).mean == pytest.approx(-difference.mean)
    assert "paired by seed" in summary_table(results).caption
