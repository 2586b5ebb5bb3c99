"""The model chart on data with one feature."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint

from bmpa import Experiment
from bmpa.data.dataset import Dataset, DataSource
from bmpa.run.experiment import Lane
from bmpa_gui.race.charts.model import CHART
from bmpa_gui.widgets.theme import theme
from exports import save_picture, texts_in
from race_driver import RaceDriver
from wheel_events import turn_wheel


@pytest.fixture
def race(app):
    app.choose_data("line")
    app.settle()
    app.seek(30)
    return RaceDriver(app)


def colours_near(app, chart, x, y):
    picture = chart.grab().toImage()
    at = app.point_on(chart, x, y)
    return {picture.pixelColor(at + QPoint(0, down)).name() for down in range(-2, 3)}


def test_the_curve_is_painted_and_a_click_on_a_bump_follows_its_example(app, race):
    chart = race.chart("model", 2)
    bumps = chart.bumps
    peak = bumps.curves[0].argmax()
    for mode in ("light", "dark"):
        theme.apply(mode)
        assert theme.colours.text in colours_near(app, chart, bumps.xs[peak], bumps.curves[0, peak])

    image = chart.model_image
    tallest = np.abs(image.places[:, 1]).argmax()
    app.click_on(chart, *chart.places[tallest])
    app.settle()
    assert app.followed == chart.lit_example() == image.ids[tallest]


def test_the_wheel_zooms_the_feature_in_every_lane_and_leaves_the_scores(app, race):
    first, last = race.chart("model", 0), race.chart("model", 2)
    whole = last.spans
    turn_wheel(first, app.point_on(first, 0.5, 0), 12)
    app.until(lambda: app.view.map_box)
    app.settle()
    (left, right), scores = last.spans
    assert left < 0.5 < right < left + 0.2
    assert scores == whole[1]
    assert np.count_nonzero((last.bumps.xs >= left) & (last.bumps.xs <= right)) > 200
    app.press("Esc")
    app.settle()
    assert last.spans == whole


def test_a_picture_names_both_axes_and_other_data_loses_them_again(
    app, race, monkeypatch, tmp_path
):
    picture = save_picture(app, monkeypatch, tmp_path / "line.svg", race.chart("model", 2))
    assert {"↑ score: orange above 0, blue below", "x →", "−1", "0"} <= set(texts_in(picture))
    app.choose_data("moons")
    app.settle()
    assert race.chart("model", 2).bumps is None
    assert race.chart("model", 2).origin.x() == 0


def test_own_data_with_three_classes_gets_curves_even_from_a_learner_without_examples(app):
    x = np.random.RandomState(0).uniform(0, 3, (200, 1))
    dataset = Dataset("lengths", x, x[:, 0].astype(np.int32), ("s", "m", "l"), ("length",))
    lanes = (Lane("bmpa-p"), Lane("mpa", {"kernel": "linear"}))
    experiment = Experiment(DataSource("lengths"), lanes, budget=6, gamma=4.0, scale="minmax")
    app.open(experiment, dataset, step=100)
    app.settle()
    storing, linear = (RaceDriver(app).chart("model", lane) for lane in range(2))
    assert storing.axis_titles == ("length, scaled", "score")
    assert len(storing.bumps.curves) == len(linear.bumps.curves) == 3
    assert len(storing.places) == 6
    assert len(linear.bumps.shapes) == 0
    assert not linear.grab().isNull()


def test_the_line_brings_its_budget_and_takes_it_away_unless_it_was_changed(app):
    def budget_on(name):
        app.choose_data(name)
        app.until(lambda: app.experiment.data.name == name)
        return app.experiment.budget

    assert [budget_on(name) for name in ("line", "moons", "line")] == [5, 20, 5]
    app.edit(budget=8)
    assert budget_on("rings") == 8


@pytest.mark.parametrize("budget", [5, 20])
def test_huge_bumps_are_drawn_as_their_sum_and_the_picture_still_adds_up(app, race, budget):
    app.edit(budget=budget)
    app.seek(200)
    chart = race.chart("model", 1)
    bumps, (rows, (grey,)) = chart.bumps, chart.huge_bumps
    _, (_, reach) = chart.spans
    drawn = np.delete(bumps.shapes, list(rows), axis=0)
    assert np.abs(bumps.shapes).max() > 20 * reach
    assert np.abs(grey).max() <= reach
    assert np.abs(drawn).max(initial=0) <= 2 * reach
    assert grey + drawn.sum(axis=0) == pytest.approx(bumps.curves[0], abs=1e-6)
    assert np.abs(chart.places[:, 1]).max() < reach


def test_the_key_has_a_cross_only_once_something_has_been_removed(app, race):
    def key():
        return CHART.caption(app.frame, app.window.state)[1]

    assert "✕" in key()
    app.seek(3)
    assert "✕" not in key()
