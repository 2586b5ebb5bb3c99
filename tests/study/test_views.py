import csv
import io
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import stats

from bmpa.data.dataset import DataSource
from bmpa.study import charts, tables
from bmpa.study.estimates import paired
from bmpa.study.figures import VIEWS, write_figure
from oracles.studies import made_up, small_study

ODD_NAME = r"=a|b_$\frac$ <i>&%"


def mistakes(trial):
    """Falls with the budget, is least at γ = 4, and bmpa-r makes 10 more than the others."""
    params = trial.params
    base = 400 - params.get("budget", 300) + abs(int(params["gamma"]) - 4)
    return base + 10 * (trial.learner == "bmpa-r") + 20 * trial.experiment.seed


def test_paired_differences_agree_with_scipy():
    a, b = np.random.RandomState(0).rand(2, 9)
    gap = paired(dict(enumerate(a)), dict(enumerate(b[:7])))
    assert (gap.low, gap.high) == pytest.approx(stats.ttest_rel(a[:7], b[:7]).confidence_interval())


def test_the_table_pairs_learners_at_the_same_setting():
    table = tables.summary(made_up(small_study(repeats=3), mistakes))
    assert table.header[:7] == ["data", "learner", "B", "γ", "runs", "mistakes, %", "difference"]
    assert [row[1:7] for row in table.rows[:2]] == [
        ["bmpa-s", "5", "1", "3", "41.80 ± 2.00", "reference"],
        ["bmpa-r", "5", "1", "3", "42.80 ± 2.00", "+1.00 ± 0.00"],
    ]


def test_csv_has_failed_runs_but_not_unfinished_ones():
    outcomes = {0: 5, 1: "=broken", 2: None}
    study = small_study(["mpa"], repeats=3)
    text = tables.runs_csv(made_up(study, lambda trial: outcomes[trial.experiment.seed]))
    rows = [(r["budget"], r["mistakes"], r["error"]) for r in csv.DictReader(io.StringIO(text))]
    assert rows == [("", "5", ""), ("", "", "'=broken")]


def test_a_users_text_stays_text(tmp_path):
    results = made_up(small_study(), mistakes, titles={DataSource("vehicle"): ODD_NAME})
    table = tables.summary(results)
    assert f"\n'{ODD_NAME}," in tables.runs_csv(results)
    assert r"| =a\|b\_\$\\frac\$ \<i\>\&% |" in tables.markdown(table)
    latex = tables.latex(table)
    assert r"b\_\$\textbackslash{}frac\$ \textless{}i\textgreater{}\&\%" in latex
    assert latex.partition("\n")[2].isascii()
    for view in VIEWS:
        assert write_figure(results, view, tmp_path / "figure.svg")
        ElementTree.parse(tmp_path / "figure.svg")


def test_curves_split_by_other_ranges_until_there_are_too_many():
    few = made_up(small_study(("bmpa-s", "mpa"), budget="20,5", gamma="1,4"), mistakes)
    lines = charts.curves(few, "vehicle").lines
    assert [(line.label, line.level) for line in lines] == [
        ("bmpa-s, γ = 1", False), ("bmpa-s, γ = 4", False),
        ("mpa, γ = 1", True), ("mpa, γ = 4", True),
    ]  # fmt: skip
    assert [cell.params["budget"] for cell in lines[0].cells] == [5, 20]
    chart = charts.curves(made_up(small_study(budget="5,20", gamma="1..16"), mistakes), "vehicle")
    assert [{cell.params["gamma"] for cell in line.cells} for line in chart.lines] == [{4}, {4}]
    assert "best γ" in chart.note


def test_curves_run_along_whatever_varies():
    chart = charts.curves(made_up(small_study(["bmpa-s"], cap="off,1,2"), mistakes), "vehicle")
    assert (chart.along.name, chart.ticks) == ("cap", [1, 2])
    assert [line.label for line in chart.lines] == ["bmpa-s", "bmpa-s, cap = off"]


def test_the_pareto_front_is_all_that_nothing_beats():
    random = np.random.RandomState(0)
    study = small_study(repeats=1, budget="5..200:15")
    cells = made_up(study, lambda _: random.randint(999), lambda _: random.randint(9)).cells
    points = {(cell.mean("seconds"), cell.rate.mean) for cell in cells}
    unbeaten = [
        p for p in points if not any(q != p and q[0] <= p[0] and q[1] <= p[1] for q in points)
    ]
    front = charts.pareto_front(cells, "seconds")
    assert [(cell.mean("seconds"), cell.rate.mean) for cell in front] == sorted(unbeaten)


def test_heat_maps_and_the_typical_run():
    study = small_study(("bmpa-s", "mpa", "ogd"), repeats=3, budget="20,5", gamma="4,1")
    results = made_up(study, lambda t: 1 if t.learner == "ogd" else mistakes(t))
    first, second = charts.heat_maps(results, "vehicle")
    assert (first.columns, first.rows, second.columns) == (["5", "20"], ["1", "4"], ["none"])
    opened = first.cells[1, 0].typical()
    assert (opened.budget, opened.gamma, opened.seed) == (20, 1, 1)


@pytest.mark.parametrize("outcome", [None, "failed", 0])
def test_figures_of_next_to_nothing(outcome, tmp_path):
    results = made_up(small_study(["ogd"], repeats=1), lambda _: outcome)
    drawn = [write_figure(results, view, tmp_path / f"{view}.pdf") for view in VIEWS]
    assert drawn == [True, True, True, False]
    assert len(list(tmp_path.iterdir())) == 3
