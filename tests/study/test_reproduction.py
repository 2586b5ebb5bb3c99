from dataclasses import replace

import pytest

from bmpa.data.dataset import DataSource
from bmpa.study.estimates import estimate
from bmpa.study.reproduction import paper_claims, protocol
from bmpa.study.reproduction.presets import presets
from bmpa.study.reproduction.sets import PAPER_SETS, THESIS_SETS, find_sets
from bmpa.study.reproduction.verdicts import (
    ClaimVerdict,
    judge_below,
    judge_close,
    judge_published_rate,
    worst_of,
)
from bmpa.study.trial_planner import TrialPlanner
from oracles.studies import made_up_results, small_study

HOLDS, TOO_CLOSE, FAILS, NOT_RUN = ClaimVerdict


def test_no_published_study_tunes_its_gamma():
    sets = find_sets(PAPER_SETS)
    studies = [
        protocol.paper_study(sets, protocol.RULES, protocol.FULL),
        protocol.gamma_study(sets, protocol.FULL),
        protocol.tuning_study(sets, protocol.FULL),
        *(preset.study for preset in presets()),
    ]
    assert not any(study.tune for study in studies)


def test_verdicts_follow_the_confidence_interval():
    samples = [-3, -4, -5], [-1, 0, 1], [3, 4, 5], [-4], []
    assert [judge_below(estimate(s)) for s in samples] == [
        HOLDS,
        TOO_CLOSE,
        FAILS,
        TOO_CLOSE,
        NOT_RUN,
    ]
    samples = [0.001, 0.002, 0.003], [0.0, 0.01, 0.02], [-0.05, -0.051, -0.052]
    assert [judge_close(estimate(s)) for s in samples] == [HOLDS, TOO_CLOSE, FAILS]
    assert [worst_of(v) for v in ([HOLDS, NOT_RUN], [HOLDS, FAILS, TOO_CLOSE])] == [HOLDS, FAILS]


def test_a_published_rate_is_judged_as_one_run():
    ours = estimate([0.5] * 3)  # one run of 2,500 strays by 0.01, and by 0.0115 from this mean
    assert [judge_published_rate(rate, ours, 2_500) for rate in (0.52, 0.47, 0.54)] == [
        HOLDS,
        TOO_CLOSE,
        FAILS,
    ]


def results_where(learners, extra, seconds=lambda trial: 1.0):
    def mistakes(trial):
        shuffle = trial.experiment.seed
        return 500 - trial.params.get("budget", 200) + extra(trial) + 30 * shuffle

    return made_up_results(small_study(learners, repeats=3, budget="25,50,100"), mistakes, seconds)


def verdicts(tested):
    return [claim.verdict for claim in tested]


@pytest.mark.parametrize(
    ("extra", "expected"),
    [({"bmpa-o": 50}, [HOLDS, HOLDS]), ({"bmpa-s": 50, "bmpa-p": 70}, [FAILS, FAILS])],
)
def test_the_ranking_of_the_rules_is_judged(extra, expected):
    results = results_where(protocol.RULES, lambda trial: extra.get(trial.learner, 0))
    assert verdicts(paper_claims.rule_claims(results)) == expected


@pytest.mark.parametrize(("bump", "expected"), [(0, HOLDS), (40, FAILS)])
def test_the_approach_to_mpa_is_judged(bump, expected):
    results = results_where(("bmpa-o", "mpa"), lambda t: bump * (t.params.get("budget") == 50))
    assert verdicts(paper_claims.approach_claims(results)) == [expected]


@pytest.mark.parametrize(("power", "expected"), [(3, [HOLDS, HOLDS]), (1.9, [FAILS, FAILS])])
def test_the_claims_about_time_are_judged(power, expected):
    def seconds(trial):
        return (trial.params["budget"] / 20) ** (power if trial.learner == "bmpa-p" else 2)

    results = results_where(protocol.RULES, lambda t: 50 * (t.learner == "bmpa-o"), seconds)
    assert verdicts(paper_claims.time_claims(results)) == expected


@pytest.mark.parametrize(("best", "expected"), [("bmpa-s", HOLDS), ("nogd", FAILS)])
def test_the_comparison_with_rivals_is_judged(best, expected):
    learners = *protocol.UNTUNED, *protocol.TUNED, *protocol.UNBUDGETED
    results = results_where(learners, lambda trial: -20 * (trial.learner in (best, "mpa")))
    assert verdicts(paper_claims.rival_claims(results)) == [HOLDS, expected]


def test_sets_are_found_under_the_names_of_their_sources(tmp_path):
    for name in (
        "usps.bz2",
        "usps.t.bz2",
        "mnist.scale",
        "EEG Eye State.arff",
        "australian.csv.gz",
    ):
        (tmp_path / name).touch()
    found = {f.title: f.source for f in find_sets(PAPER_SETS + THESIS_SETS, tmp_path)}
    assert found["usps"] == DataSource(str(tmp_path / "usps.bz2"))
    assert {"mnist", "eeg", "australian"} <= found.keys()
    assert not {"protein", "mnist5k"} & found.keys()
    assert [f.title for f in find_sets(PAPER_SETS) if f.is_stand_in] == ["mnist5k"]


def test_every_preset_can_be_planned_and_keeps_all_its_runs():
    planner = TrialPlanner()
    for preset in presets():
        study = replace(preset.study, repeats=1)
        assert len(planner.trials(study.experiments())) == study.size()
    assert len(protocol.thesis_rows()) == 314
