"""The store of finished runs, and the one that release 0.1.0 wrote."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from bmpa import Experiment, Study
from bmpa.study import keys
from bmpa.study.executors import LocalExecutor
from bmpa.study.run_store import RunStore
from bmpa.study.study_stages import StudyPlanner, run_study
from bmpa.study.trial_planner import TrialPlanner
from bmpa.study.trials import run_trial
from oracles.released_studies import released_studies
from oracles.studies import small_study

FIXTURE = Path(__file__).parents[1] / "fixtures" / "study-store-v1"


@pytest.fixture
def released_store(tmp_path):
    return RunStore(shutil.copytree(FIXTURE, tmp_path / "released"))


def test_a_released_store_causes_no_error_and_its_runs_are_made_again(released_store, tmp_path):
    for study in released_studies(tmp_path):
        results = run_study(study, store=released_store)
        assert not results.failures and results.to_frame().kappa.notna().all()


def test_a_kappa_below_zero_is_kept(store):
    (trial,) = TrialPlanner().trials(small_study(["bmpa-s"], repeats=1, budget="5").experiments())
    metrics = replace(run_trial(trial.experiment, trial.dataset), kappa=-0.25)
    store.save(trial, metrics)
    assert store.load(trial) == metrics


def test_a_test_file_that_changes_in_mid_study_changes_no_run(store, tmp_path):
    def write(name, labels):
        rows = "".join(f"{i % 2 + i % 7 / 20},{labels[i % 2]}\n" for i in range(60))
        (tmp_path / name).write_text(rows, encoding="utf-8")
        return tmp_path / name

    base = Experiment(write("train.csv", "ab"), test=write("test.csv", "ab"))
    planner = StudyPlanner(Study([base], repeats=2), store)
    write("test.csv", "ba")
    for _, runner in planner.stages():
        runner.run(LocalExecutor(1))
    assert planner.results().to_frame().holdout_error.tolist() == [0, 0]
    assert run_study(Study([base], repeats=2), store=store).to_frame().holdout_error.min() == 1


def test_runs_of_other_code_are_not_reused(store, monkeypatch):
    study = small_study(repeats=1)
    run_study(study, store=store)
    monkeypatch.setattr(keys, "code_digest", lambda: "after a learner was edited")
    assert not any(store.load(trial) for trial in TrialPlanner().trials(study.experiments()))
