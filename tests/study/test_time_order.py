"""Studies and luck checks of a file whose order is kept."""

import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from bmpa import DataSource, Experiment, Study, run_experiment, run_study
from bmpa.cli.main import main
from bmpa.data.loading import load
from bmpa.run.stream import open_stream
from bmpa.study.answer import study_answer
from bmpa.study.heat_maps import heat_maps
from bmpa.study.luck import check_luck
from bmpa.study.order_check import is_outside
from bmpa.study.rate_plots import cost_plot, curve_plot
from bmpa.study.study_stages import StudyPlanner
from bmpa.study.summary import rank_table, summary_table

LANES = ["bmpa-o", "bmpa-p"]


@pytest.fixture(scope="module")
def drifting():
    """Return half a turn of a boundary that rotates."""
    data = load(DataSource("rotating", 2000))
    return Experiment((data.x[:1000], data.y[:1000]), LANES, budget=10, gamma=1)


@pytest.fixture(scope="module")
def steady():
    data = load(DataSource("moons", 500))
    return Experiment((data.x, data.y), LANES, budget=10, gamma=1)


def write_csv(experiment, file):
    data = load(experiment.data)
    np.savetxt(file, np.column_stack([data.x, data.y]), "%g", ",")


def test_if_order_matters_the_answer_leads_with_the_files_own(drifting, store):
    results = run_study(Study([drifting], repeats=5), store=store)
    rates = {run.learner: run.mistake_rate for run in run_experiment(drifting)}
    gap = 100 * abs(rates["bmpa-o"] - rates["bmpa-p"])
    winner = "Oldest" if rates["bmpa-o"] < rates["bmpa-p"] else "Least error"
    answer = study_answer(results)
    assert answer.sentence.startswith(f"Order matters. {winner} is best in file order: ")
    assert f"{gap:.2f} percentage points" in answer.sentence
    assert "on shuffles, which erase any drift" in answer.remarks[-1]
    table = summary_table(results)
    in_order = [row[table.header.index("in file order, %")] for row in table.rows]
    assert in_order == [f"{100 * rate:.2f}" for rate in rates.values()]
    assert set(results.to_frame().order) == {"shuffle"} and results.is_complete


def test_one_learner_alone_is_told_that_order_matters(drifting, store):
    alone = replace(drifting, lanes=["bmpa-o"])
    rate = run_experiment(alone)[0].mistake_rate
    words = f"Order matters. The mistake rate of Oldest is {100 * rate:.2f} % in file order, and"
    assert repr(run_study(Study([alone], repeats=1), store=store)).startswith(words)


def test_a_file_in_random_order_gets_the_usual_answer(steady, store):
    results = run_study(Study([steady], repeats=5), store=store)
    assert results.is_complete and "order" not in repr(results).lower()


def test_results_are_not_complete_until_the_order_has_been_checked(drifting):
    planner = StudyPlanner(Study([drifting], repeats=2), None)
    for _, runner in planner.stages():
        runner.run_in_background(lambda _: None)
        assert not planner.results().is_complete
    assert planner.results().is_complete


@pytest.mark.parametrize("spread", [0.001, 0.05])
def test_chance_is_rarely_taken_for_order_however_much_shuffles_vary(spread):
    rates = np.random.RandomState(0).normal(0.3, spread, (2000, 11))
    assert sum(is_outside(own, others, 5000, tests=1) for own, *others in rates) <= 10
    assert all(is_outside(own + 0.6, others, 5000, tests=1) for own, *others in rates)


def test_in_time_order_gamma_is_tuned_on_a_start_that_is_not_scored(drifting, store):
    gammas = [0.1, 1, 10, 100]
    base = replace(drifting, lanes=["bmpa-o", "ogd"], order="file")
    results = run_study(Study([base], {"gamma": gammas}, tune=True), store=store)
    on_start = {g: run_experiment(replace(base, gamma=g, limit=200))[0].mistakes for g in gammas}
    gamma = results.settings[0].found["gamma"]
    assert on_start[gamma] == min(on_start.values())
    y = open_stream(base).y[200:]
    whole_runs = run_experiment(replace(base, gamma=gamma))
    for row, whole in zip(results.to_frame().itertuples(), whole_runs, strict=True):
        predicted = whole.predictions[200:]
        assert (row.examples, row.mistakes) == (800, np.sum(predicted != y))
        assert row.kappa == pytest.approx(cohen_kappa_score(y, predicted))
    assert "tuned on the first 200 examples, which went unscored" in repr(results)


def test_bmpa_run_tunes_on_that_start_too(drifting, store, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("bmpa.cli.study_work.RunStore", lambda: store)
    file = tmp_path / "drift.csv"
    write_csv(drifting, file)
    assert main(["run", str(file), "--budget", "10", "--tune", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    study = Study([Experiment(file, budget=10, order="file")], tune=True)
    (row,) = run_study(study, store=store).to_frame().itertuples()
    assert (printed["examples"], printed["mistakes"]) == (800, row.mistakes)


def test_the_curves_lead_with_the_order_that_the_answer_leads_with(drifting, store):
    alone = replace(drifting, lanes=["bmpa-o"])
    results = run_study(Study([alone], {"budget": "5,10"}, repeats=2), store=store)
    own, shuffled = curve_plot(results, "arrays").series
    assert (own.label, shuffled.label) == ("Oldest, in file order", "Oldest, shuffled")
    assert own.mean[1] == pytest.approx(100 * run_experiment(alone)[0].mistake_rate)
    assert own.settings[1].typical_experiment().order == "file"


def test_so_do_the_other_charts_and_the_ranks(drifting, store):
    study = Study([drifting, Experiment("moons", LANES, budget=10, limit=100)], repeats=2)
    results = run_study(study, store=store)
    rates = [100 * run.mistake_rate for run in run_experiment(drifting)]
    for cost in ("seconds", "memory_bytes"):
        plot = cost_plot(results, "arrays", cost)
        assert [each.mean[0] for each in plot.series[:2]] == pytest.approx(rates)
        assert plot.note.startswith("The file's own order is drawn")
    maps = heat_maps(results, "arrays")
    assert [each.tiles[0].text for each in maps] == [f"{rate:.1f}" for rate in rates]
    assert maps[0].note.startswith("The file's own order is drawn")
    assert "order" not in cost_plot(results, "moons", "seconds").note
    ranks = rank_table(results)
    assert ranks.header[2:] == ["arrays in file order", "moons"]
    assert {row[2] for row in ranks.rows} == {f"{rate:.2f}" for rate in rates}


def test_the_command_says_that_its_csv_has_the_shuffles(drifting, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_csv(drifting, "drift.csv")
    flags = "drift.csv --learner bmpa-o --budget 10 --gamma 1 --repeats 1 --store kept --out a.csv"
    assert main(["study", *flags.split()]) == 0
    assert "a.csv has the shuffles; --order file gives" in capsys.readouterr().err


def test_shuffles_still_hold_out_the_last_rows(store):
    """On a random walk with unrelated labels, a random share is near rows with the same label."""
    random = np.random.RandomState(0)
    x = random.normal(size=(2000, 10)).cumsum(axis=0)
    y = np.repeat(np.arange(100) % 2, 20)
    base = Experiment((x, y), ["mpa"], gamma=64, holdout=0.2)
    results = run_study(Study([base], repeats=2, measure="holdout_error"), store=store)
    runs = results.to_frame()
    assert runs.holdout_error.min() > 0.35 and set(runs.examples) == {1600}
    (setting,) = results.settings
    opened = setting.typical_experiment()
    (alone,), in_study = run_experiment(opened), setting.runs[opened.seed]
    assert (alone.mistakes, alone.holdout_error) == (in_study.mistakes, in_study.holdout_error)


@pytest.mark.parametrize("order", ["file", "shuffle"])
def test_the_luck_check_says_whether_order_matters(order, drifting, steady):
    def check(race):
        stream = open_stream(replace(race, order=order))
        return check_luck(stream, stream.experiment, {0: 1e-6, 1: 1e-6}, lambda _: None)

    rates = [run.mistake_rate for run in run_experiment(drifting)]
    lead = check(drifting).lead_in_order
    assert (lead.leader, lead.gap.mean) == (np.argmin(rates), pytest.approx(np.ptp(rates)))
    verdict = check(steady)
    assert verdict.lead_in_order is None and verdict.lead.gap.deviation > 0


@pytest.mark.parametrize(
    ("data", "lanes", "order", "is_said"),
    [
        ("room", LANES, None, True),
        ("room", LANES, "file", True),
        ("vehicle", LANES, None, False),
        ("room", ["bmpa-p", "no-change"], "file", False),
    ],
)
def test_the_answer_says_if_no_change_beats_the_winner(data, lanes, order, is_said, store):
    base = Experiment(data, lanes, budget=10, order=order, limit=3000)
    answer = str(study_answer(run_study(Study([base], repeats=2, tune=False), store=store)))
    assert ("Repeating the last label beats" in answer) == is_said
    if is_said:
        [result] = run_experiment(replace(base, lanes=["no-change"]))
        assert f"its mistake rate is {100 * result.mistake_rate:.2f} %, against" in answer
