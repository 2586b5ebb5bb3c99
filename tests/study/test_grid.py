from dataclasses import replace

import pytest

from bmpa.data.dataset import DataSource
from bmpa.errors import BmpaError
from bmpa.learners.params import BUDGET, CAP, GAMMA, PROJECT
from bmpa.run.events import Event
from bmpa.run.experiment import Experiment, Lane
from bmpa.study.grid import Study
from bmpa.study.ranges import parse_range, range_text
from bmpa.study.trial_planner import TrialPlanner
from oracles.studies import small_study


@pytest.mark.parametrize(
    ("param", "text", "values"),
    [
        (BUDGET, "25, 50,100,", [25, 50, 100]),
        (BUDGET, "10..80:4, 20", [10, 20, 40, 80]),
        (BUDGET, "1..2:9", [1, 2]),
        (GAMMA, "2^-10..2^-2", [2.0**power for power in (-10, -8, -6, -4, -2)]),
        (CAP, "off, 1/2", [None, 0.5]),
        (CAP, [None, 0.1 + 0.15], [None, 0.25]),
        (BUDGET, 7, [7]),
        (PROJECT, "on,off", [True, False]),
    ],
)
def test_a_range_is_parsed_and_written_back(param, text, values):
    assert parse_range(param, text) == values
    given = [value for value in values if value is not None]
    assert parse_range(param, range_text(given)) == given


@pytest.mark.parametrize(
    "text", ["", ",", "0", "x", "1..", "1..9:1", "1..9:²", "1..9:10000", "2.5"]
)
def test_a_bad_range_names_its_parameter(text):
    with pytest.raises(BmpaError, match="budget"):
        parse_range(BUDGET, text)


@pytest.mark.parametrize(
    ("options", "word"),
    [({"repeats": 0}, "repeats"), ({"repeats": 10**6}, "limited"), ({"step": "1"}, "no parameter")],
)
def test_an_impossible_study_is_refused(options, word):
    with pytest.raises(BmpaError, match=word):
        small_study(**options)


def test_a_range_applies_only_to_the_learners_that_it_affects():
    study = small_study(("bmpa-s", "mpa"), budget="5,20", gamma="1,4", kernel="gaussian,linear")
    trials = TrialPlanner().trials(study.experiments())
    assert [sum(t.learner == name for t in trials) for name in ("bmpa-s", "mpa")] == [12, 6]
    assert [t.experiment.seed for t in trials] == [0] * 9 + [1] * 9


def test_files_are_shuffled_and_generators_keep_their_drift():
    study = Study((Experiment("some.csv"), Experiment("swap")), repeats=1)
    assert [e.order for e in study.experiments()] == ["shuffle", None]


def key(experiment):
    return TrialPlanner().trial(experiment).key


@pytest.mark.parametrize(
    "change",
    [
        {"budget": 7}, {"gamma": 3}, {"kernel": "linear"}, {"scale": "unit"}, {"order": "class"},
        {"seed": 1}, {"limit": 9}, {"passes": 2}, {"holdout": 0.1}, {"lanes": [Lane("bmpa-o")]},
        {"lanes": [Lane("bmpa-p", {"cap": 1})]}, {"events": [Event("flip", 3, 3)]},
        {"events": [Event("budget", 3, 3)]}, {"data": DataSource("moons", 50, 0.031)},
        {"data": DataSource("moons", 51)},
    ],
)  # fmt: skip
def test_whatever_decides_a_run_is_in_its_key(change):
    base = Experiment(DataSource("moons", 50))
    assert key(replace(base, **change)) != key(base) == key(replace(base, scale="none"))


def test_the_key_follows_a_files_content_and_not_its_name(tmp_path):
    rows = "a,b,class\n" + "".join(f"{i * 0.37 % 1},{i % 7 / 3},{'xy'[i % 2]}\n" for i in range(40))
    for name, text in (("one", rows), ("two", rows), ("three", rows + "0.5,1,x\n")):
        (tmp_path / f"{name}.csv").write_text(text, encoding="utf-8")
    one, two, three = (key(Experiment(tmp_path / f"{n}.csv")) for n in ("one", "two", "three"))
    assert one == two != three


def test_the_key_follows_a_rules_source(rule):
    bodies = "return ages", "return -ages", "return ages"
    first, edited, again = (key(Experiment("moons", [Lane(rule(body))])) for body in bodies)
    assert first == again != edited
