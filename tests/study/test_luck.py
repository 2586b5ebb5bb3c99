"""The luck check, against whole runs of the same experiments and SciPy's paired t-test."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import ttest_rel

from bmpa import run_experiment
from bmpa.data.dataset import DataSource
from bmpa.errors import BmpaError
from bmpa.run.experiment import Experiment
from bmpa.run.fields import LARGEST_SEED
from bmpa.run.stream import open_stream
from bmpa.study.luck import check_luck, find_lane_lead

VEHICLE = Experiment("vehicle", ("bmpa-o", "bmpa-p"), budget=10, limit=200)


def check(experiment, seconds_per_example=1e-6):
    stream = open_stream(experiment)
    costs = dict.fromkeys(range(len(experiment.lanes)), seconds_per_example)
    return check_luck(stream, stream.experiment, costs, lambda _: None)


def test_on_satimage_the_winner_of_the_race_loses_on_other_shuffles():
    race = Experiment("satimage", ("bmpa-s", "bmpa-p"), budget=30)
    smallest_weight, least_error = run_experiment(race)
    assert smallest_weight.mistakes < least_error.mistakes
    verdict = check(race)
    assert (verdict.lead.leader, verdict.lead.is_clear, verdict.prefix) == (1, True, None)


@pytest.mark.parametrize("data", ["vehicle", DataSource("spirals", 200)])
def test_the_verdict_is_that_of_whole_runs_and_of_its_study(data):
    race = replace(VEHICLE, data=data, seed=5)
    verdict = check(race)
    lead = verdict.lead
    repeats = [run_experiment(replace(race, seed=seed)) for seed in range(6, 26)]
    rates = np.array([[result.mistake_rate for result in results] for results in repeats])
    leader, rival = rates[:, lead.leader], rates[:, lead.rival]
    assert leader.mean() < rival.mean()
    assert lead.wins == np.sum(leader < rival)
    interval = ttest_rel(rival, leader).confidence_interval(0.95)
    assert (lead.gap.low, lead.gap.high) == pytest.approx(tuple(interval))
    of_study = [run_experiment(each)[0].mistake_rate for each in verdict.study.experiments()]
    assert of_study == rates.ravel().tolist()


def test_the_leader_must_be_ahead_of_every_lane():
    steady_second = [0.11, 0.11, 0.11, 0.11]
    erratic_third = [0.05, 0.3, 0.05, 0.3]
    columns = [steady_second, [0.1] * 4, erratic_third]
    rates = {lane: dict(enumerate(column)) for lane, column in enumerate(columns)}
    lead = find_lane_lead(rates)
    assert (lead.leader, lead.rival, lead.wins, lead.is_clear) == (1, 2, 2, False)


def test_lanes_that_always_tie_are_too_close_to_call():
    verdict = check(replace(VEHICLE, budget=200, limit=50))  # Nothing is ever removed.
    assert (verdict.lead.wins, verdict.lead.is_clear) == (0, False)


@pytest.mark.parametrize(
    "change", [{"order": "file"}, {"lanes": ("bmpa-p",)}, {"lanes": ("bmpa-p", "bmpa-p")}]
)
def test_there_is_no_verdict_without_chance_or_without_a_rival(change):
    assert check(replace(VEHICLE, **change)) is None


def test_a_random_learner_is_chance_enough():
    verdict = check(replace(VEHICLE, order="file", lanes=("bmpa-r", "bmpa-p")))
    assert verdict.lead.gap.deviation > 0


def test_a_lane_over_the_memory_never_leads():
    verdict = check(replace(VEHICLE, lanes=("mpa", "bmpa-p"), memory="1kB"))
    assert (verdict.fitting, verdict.lead) == ((1,), None)


def test_a_costly_race_is_repeated_on_a_prefix():
    verdict = check(VEHICLE, seconds_per_example=0.006)
    assert verdict.prefix == verdict.study.bases[0].limit == 100


def test_a_black_box_that_leaves_time_for_only_a_few_steps_gets_no_verdict():
    with pytest.raises(BmpaError, match="the lane kNN is too slow"):
        check(replace(VEHICLE, lanes=("river:neighbors.KNNClassifier", "bmpa-p")), 0.05)


def test_after_the_largest_seed_come_the_first():
    assert check(replace(VEHICLE, seed=LARGEST_SEED, limit=20)).study.bases[0].seed == 0
