"""The top chart's scores for rare classes, and the width of its window."""

import pytest

from bmpa import Experiment, run_experiment
from bmpa_gui.race.measure_tools import MeasureTools
from oracles.imbalanced import write_faults
from race_driver import RaceDriver


def lane_curves(race):
    return [series.curve for series in race.chart("mistakes").series if series.kind == "lane"]


def test_the_scores_are_those_of_the_command_line(app, tmp_path):
    race = RaceDriver(app)
    app.open(Experiment(write_faults(tmp_path / "faults.csv"), ["bmpa-o", "bmpa-p"], budget=20))
    app.settle()
    frame = app.seek(600)
    assert set(frame.lanes[0].frame.rates) == {"cumulative", "windowed", "holdout"}
    results = run_experiment(frame.experiment)

    race.choose_measure("Kappa")
    app.settle()
    assert race.rates()[:2] == [f"{result.kappa:.3f}" for result in results]
    race.choose_measure("Recall of “wear”")
    app.settle()
    shown = [curve.values[-1] for curve in lane_curves(race)]
    assert shown == [result.recall["wear"] for result in results]

    race.choose_measure("Balanced accuracy")
    app.show(time_range=(300, 340))
    app.settle()
    assert lane_curves(race)[0].steps.tolist() == list(range(300, 341))
    so_far = run_experiment(Experiment(**vars(frame.experiment) | {"limit": 333}))
    (_, heading), (_, line), _ = race.chart("mistakes").readout(333)
    assert heading == "after 333 examples"
    assert line.startswith(f"{100 * so_far[1].balanced_accuracy:.1f} %")


def test_an_exported_page_has_no_controls(app):
    app.show(metric="windowed")
    copy = app.race_page.copy_for_export(app.window.state, app.window)
    tools = copy.findChild(MeasureTools)
    assert tools.isHidden() and not tools.window_box.isVisibleTo(tools.parentWidget())


def test_the_width_of_the_window_can_be_set(app):
    race = RaceDriver(app)
    box = app.race_page.findChild(MeasureTools).window_box
    assert not box.isVisible()
    race.choose_measure("Windowed")
    app.type_into(box, "37")
    mistakes = app.seek(400).lanes[0].frame.trace.mistakes
    assert lane_curves(race)[0].values[-1] == pytest.approx((mistakes[400] - mistakes[363]) / 37)
    app.type_into(box, "0")
    app.settle()
    assert lane_curves(race)[0].values[-1] == pytest.approx((mistakes[400] - mistakes[375]) / 25)
