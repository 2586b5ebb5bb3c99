import csv
import io
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import stats

from bmpa.data.dataset import DataSource
from bmpa.learners.params import CAP
from bmpa.learners.registry import LEARNERS
from bmpa.study import chart_data, study_tables
from bmpa.study.chart_data import SeriesKind
from bmpa.study.estimates import paired_difference
from bmpa.study.figures import VIEWS, write_figure
from bmpa.study.heat_maps import heat_maps
from bmpa.study.rate_plots import curve_plot, pareto_front
from oracles.studies import made_up_results, small_study

ODD_NAME = r"=a|b_$\frac$ <i>&%"


def mistakes(trial):
    """Return a count: it falls with the budget, is least at γ = 4, and is 10 more for bmpa-r."""
    params = trial.params
    base = 400 - params.get("budget", 300) + abs(int(params["gamma"]) - 4)
    return base + 10 * (trial.learner == "bmpa-r") + 20 * trial.experiment.seed


def test_paired_differences_agree_with_scipy():
    a, b = np.random.RandomState(0).rand(2, 9)
    gap = paired_difference(dict(enumerate(a)), dict(enumerate(b[:7])))
    assert (gap.low, gap.high) == pytest.approx(stats.ttest_rel(a[:7], b[:7]).confidence_interval())


def test_the_table_pairs_learners_at_the_same_setting():
    table = study_tables.summary_table(made_up_results(small_study(repeats=3), mistakes))
    assert table.header[:7] == ["data", "learner", "B", "γ", "runs", "mistakes, %", "difference"]
    assert [row[1:7] for row in table.rows[:2]] == [
        ["bmpa-s", "5", "1", "3", "41.80 ± 2.00", "reference"],
        ["bmpa-r", "5", "1", "3", "42.80 ± 2.00", "+1.00 ± 0.00"],
    ]


def test_csv_has_failed_runs_but_not_unfinished_ones():
    outcomes = {0: 5, 1: "=broken", 2: None}
    study = small_study(["mpa"], repeats=3)
    text = study_tables.runs_csv(
        made_up_results(study, lambda trial: outcomes[trial.experiment.seed])
    )
    rows = [(r["budget"], r["mistakes"], r["error"]) for r in csv.DictReader(io.StringIO(text))]
    assert rows == [("", "5", ""), ("", "", "'=broken")]


def test_a_users_text_stays_text(tmp_path):
    results = made_up_results(small_study(), mistakes, titles={DataSource("vehicle"): ODD_NAME})
    table = study_tables.summary_table(results)
    assert f"\n'{ODD_NAME}," in study_tables.runs_csv(results)
    assert r"| =a\|b\_\$\\frac\$ \<i\>\&% |" in study_tables.markdown(table)
    latex = study_tables.latex(table)
    assert r"b\_\$\textbackslash{}frac\$ \textless{}i\textgreater{}\&\%" in latex
    assert latex.partition("\n")[2].isascii()
    for view in VIEWS:
        assert write_figure(results, view, tmp_path / "figure.svg")
        ElementTree.parse(tmp_path / "figure.svg")


def test_curves_split_by_other_ranges_until_there_are_too_many():
    few = made_up_results(small_study(("bmpa-s", "mpa"), budget="20,5", gamma="1,4"), mistakes)
    series = curve_plot(few, "vehicle").series
    assert [(each.label, each.kind) for each in series] == [
        ("Smallest weight, γ = 1", SeriesKind.CURVE),
        ("Smallest weight, γ = 4", SeriesKind.CURVE),
        ("MPA, no budget, γ = 1", SeriesKind.HORIZONTAL),
        ("MPA, no budget, γ = 4", SeriesKind.HORIZONTAL),
    ]
    assert series[0].x.tolist() == [5, 20]
    assert series[0].mean.tolist() == pytest.approx([40.8, 39.3])
    assert len({each.style for each in series}) == 4

    many = made_up_results(small_study(budget="5,20", gamma="4..64"), mistakes)
    plot = curve_plot(many, "vehicle")
    gammas = [{setting.params["gamma"] for setting in each.settings} for each in plot.series]
    assert gammas == [{16}, {16}]  # the middle one; picking the best would flatter them
    assert "Only γ = 16" in plot.note


def test_curves_run_along_whatever_varies():
    results = made_up_results(small_study(["bmpa-s"], cap="off,1,2"), mistakes)
    plot = curve_plot(results, "vehicle")
    assert (plot.x_title, plot.x_ticks) == (CAP.title, [(1, "1"), (2, "2")])
    assert [each.label for each in plot.series] == ["Smallest weight", "Smallest weight, cap = off"]


def test_no_two_learners_have_the_same_colour_and_marker():
    names = list(LEARNERS)
    assert len({chart_data.learner_style(name, names) for name in names}) == len(names)


def test_the_pareto_front_is_all_that_nothing_beats():
    random = np.random.RandomState(0)
    study = small_study(repeats=1, budget="5..200:15")
    settings = made_up_results(
        study, lambda _: random.randint(999), lambda _: random.randint(9)
    ).settings
    points = {(setting.mean("seconds"), setting.rate.mean) for setting in settings}
    unbeaten = [
        p for p in points if not any(q != p and q[0] <= p[0] and q[1] <= p[1] for q in points)
    ]
    front = pareto_front(settings, "seconds")
    assert [(setting.mean("seconds"), setting.rate.mean) for setting in front] == sorted(unbeaten)


def test_heat_maps_and_the_typical_run():
    study = small_study(("bmpa-s", "mpa", "ogd"), repeats=3, budget="20,5", gamma="4,1")
    results = made_up_results(study, lambda t: 1 if t.learner == "ogd" else mistakes(t))
    first, second = heat_maps(results, "vehicle")
    assert (first.columns, first.rows, second.columns) == (["5", "20"], ["1", "4"], ["none"])
    tiles = {(tile.column, tile.row): tile for tile in first.tiles}
    assert [place for place, tile in tiles.items() if tile.is_best] == [(1, 1)]
    assert tiles[1, 1].strength > tiles[0, 0].strength
    opened = tiles[1, 0].setting.typical_experiment()
    assert (opened.budget, opened.gamma, opened.seed) == (20, 1, 1)


@pytest.mark.parametrize("outcome", [None, "failed", 0])
def test_figures_are_drawn_with_no_results_or_a_single_one(outcome, tmp_path):
    results = made_up_results(small_study(["ogd"], repeats=1), lambda _: outcome)
    drawn = [write_figure(results, view, tmp_path / f"{view}.pdf") for view in VIEWS]
    assert drawn == [True, True, True, False]
    assert len(list(tmp_path.iterdir())) == 3
