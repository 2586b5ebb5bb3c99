"""These tests read the store that release 0.1.0 wrote for oracles/released_studies.py."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from bmpa.study import keys
from bmpa.study.run_store import RunStore
from bmpa.study.runner import run_study
from bmpa.study.trials import TrialPlanner, run_trial
from oracles.released_studies import released_studies
from oracles.studies import small_study

FIXTURE = Path(__file__).parents[1] / "fixtures" / "study-store-v1"


@pytest.fixture
def released_store(tmp_path):
    return RunStore(shutil.copytree(FIXTURE, tmp_path / "released"))


class RefusingExecutor:
    def map(self, trials):
        raise AssertionError(f"these runs were not found in the store: {trials}")


def all_runs(results):
    """Return the fields of each run that release 0.1.0 had."""
    names = list(json.loads(next(FIXTURE.glob("v1/??/*.json")).read_bytes()))
    runs = [run for setting in results.settings for run in setting.runs.values()]
    return [{name: getattr(run, name) for name in names} for run in runs]


def test_every_released_run_is_found_and_reused(released_store, tmp_path):
    reused = []
    for study in released_studies(tmp_path):
        reused += all_runs(run_study(study, RefusingExecutor(), released_store))
    stored = [json.loads(file.read_bytes()) for file in FIXTURE.rglob("*.json")]
    assert len(stored) == 23
    assert sorted(map(json.dumps, reused)) == sorted(map(json.dumps, stored))


def test_released_runs_have_the_numbers_that_this_code_gives(released_store, store, tmp_path):
    """If a learner changes on purpose, this fails until keys.COMPATIBLE_RELEASES is updated."""
    for study in released_studies(tmp_path):
        released = all_runs(run_study(study, store=released_store))
        computed = all_runs(run_study(study, store=store))
        for old, new in zip(released, computed, strict=True):
            assert new == old | {
                "seconds": new["seconds"],
                "projection_error": pytest.approx(old["projection_error"]),
            }


def test_a_released_run_is_made_again_when_it_lacks_the_studys_measure(released_store, tmp_path):
    study = released_studies(tmp_path)[-1]
    assert run_study(study, RefusingExecutor(), released_store).to_frame().kappa.isna().all()
    by_kappa = replace(study, measure="kappa")
    assert run_study(by_kappa, store=released_store).to_frame().kappa.notna().all()
    assert run_study(study, RefusingExecutor(), released_store).to_frame().kappa.notna().all()


def test_a_kappa_below_zero_is_kept(store):
    (trial,) = TrialPlanner().trials(small_study(["bmpa-s"], repeats=1, budget="5").experiments())
    metrics = replace(run_trial(trial.experiment, trial.dataset), kappa=-0.25)
    store.save(trial, metrics)
    assert store.load(trial) == metrics


def test_a_new_entry_begins_as_a_released_one(store):
    run_study(small_study(repeats=1), store=store)
    new = next(store.folder.glob("v1/??/*.json"))
    old = next(FIXTURE.glob("v1/??/*.json"))
    assert len(new.name) == len(old.name)
    released_fields = list(json.loads(old.read_bytes()))
    assert list(json.loads(new.read_bytes()))[: len(released_fields)] == released_fields


def test_runs_of_other_code_are_not_reused(store, monkeypatch):
    study = small_study(repeats=1)
    run_study(study, store=store)
    monkeypatch.setattr(keys, "code_digest", lambda: "after a learner was edited")
    assert not any(store.load(trial) for trial in TrialPlanner().trials(study.experiments()))
