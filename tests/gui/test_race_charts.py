"""What a reader must be able to see in the Race page's charts."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyqtgraph as pg
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bmpa.pictures.frames import Membership
from bmpa.run.events import Event
from bmpa.run.experiment import Experiment, Lane
from bmpa_gui.race.charts.membership import stay_pixels
from bmpa_gui.race.problem_line import problem_statement
from bmpa_gui.widgets.theme import theme
from exports import save_picture, texts_in
from race_driver import RaceDriver
from wheel_events import turn_wheel

LESSON = Path(__file__).parents[1] / "fixtures" / "lesson-v1.json"
LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def race(app):
    return RaceDriver(app)


def zoom_at(app, chart, step, notches):
    turn_wheel(chart, app.point_on(chart, step, sum(chart.spans[1]) / 2), notches)


def plotted(chart):
    """Return the x and y of each curve that pyqtgraph holds for a chart."""
    items = chart.view_box.allChildren()
    return [
        item.getData() for item in items if isinstance(item, pg.PlotCurveItem) and item.isVisible()
    ]


def grey_levels(image):
    grey = image.convertToFormat(QImage.Format.Format_Grayscale8)
    rows = np.array(grey.constBits()).reshape(grey.height(), -1)
    return rows[:, : grey.width()].astype(int)


def test_the_plots_are_high_enough_on_a_small_screen(app, race):
    def check_heights():
        QApplication.processEvents()
        app.settle()
        assert app.window.size().toTuple() == (1280, 720)
        assert race.chart("mistakes").area.height() >= 170
        assert race.chart("error").area.height() >= 170
        assert race.chart("mistakes").y() == race.chart("error").y()
        for lane in range(3):
            assert race.chart("membership", lane).area.height() >= 90
            assert race.chart("model", lane).area.height() >= 140
        assert app.race_page.problem_line.isVisible()

    check_heights()
    app.window.banner.show_notice("New here?", "Start a lesson", lambda: None)
    check_heights()
    # This is presenter mode on a screen of that size, which the test's own screen is not.
    app.window.menuBar().hide()
    app.sidebar.hide()
    theme.apply(scale=1.2)
    check_heights()


def test_the_opening_race_says_who_wins_and_why(app, race):
    lanes = [state.frame for state in app.seek(5000).lanes]
    assert app.race_page.problem_line.text == (
        "Spirals, 3 % label noise · room for B = 20 examples · γ = 16 · so whom to forget?"
    )
    assert race.chart("mistakes").y_range == (0, pytest.approx(0.3))  # The majority is at 65 %.
    errors = race.chart("error")
    assert [(each.title, each.curve.values[-1]) for each in errors.series] == [
        (title, lane.trace.total_error[5000])
        for title, lane in zip(["Oldest", "Smallest weight", "Least error"], lanes, strict=True)
    ]
    for index, lane in enumerate(lanes):
        chart = race.chart("membership", index)
        ages = np.sort(4999 - lane.model_image.ids)
        assert (chart.steps_shown, chart.age_text) == ((4900, 5000), f"typical age {ages[9]:,}")

    race.click_button("Whole run")
    race.click_button("Each removal")
    app.settle()
    assert race.chart("membership", 0).steps_shown == (0, 5000)
    for (_, dots), lane in zip(errors.removals, lanes, strict=True):
        assert dots.values.max() == lane.trace.record.error[:5000].max()
    assert errors.axis("left").logMode
    assert {"0.1", "1", "10"} <= set(errors.axis("left").labels(400))
    assert plotted(errors)[0][1][-1] == pytest.approx(np.log10(lanes[0].trace.total_error[5000]))


def test_the_problem_line_stays_true_for_any_lanes(app):
    frame = app.seek(100)
    for lanes, events, words in [
        ([Lane("mpa")], (), "no budget · γ = 16"),
        ([Lane("bmpa-p")], (Event("budget", 50, 7),), "room for B = 7 examples · γ = 16"),
        (
            [Lane("bmpa-p"), Lane("bmpa-o", {"budget": 50}), Lane("mpa", {"gamma": 2.0})],
            (Event("budget", 101, 7),),
            "room for B = 20 or 50 examples in 2 of 3 lanes · γ = 2 or 16 · so whom to forget?",
        ),
        ([Lane("bmpa-p", {"kernel": "linear"})], (), "room for B = 20 examples · linear kernel"),
    ]:
        experiment = replace(frame.experiment, lanes=tuple(lanes), events=events)
        assert (
            problem_statement(replace(frame, experiment=experiment))
            == f"Spirals, 3 % label noise · {words}"
        )


def test_zooming_on_one_chart_shows_single_steps_on_all_and_is_undone(app, race):
    app.seek(5000)
    chart, membership = race.chart("mistakes"), race.chart("membership", 0)
    reset = race.button("Reset zoom (Esc)")
    assert not reset.isVisible()
    zoom_at(app, chart, 2500, 15)
    lane = app.settle().lanes[0].frame
    start, stop = app.view.time_range
    assert start < 2500 < stop < start + 250
    assert membership.steps_shown == race.chart("error").steps_shown == (start, stop)
    steps = np.arange(start, stop + 1)
    rates, errors = chart.series[1].curve, race.chart("error").series[0].curve
    np.testing.assert_array_equal(rates, [steps, lane.trace.mistakes[steps] / steps])
    totals = lane.trace.total_error
    np.testing.assert_array_equal(errors, [steps, totals[steps] - totals[start]])
    assert lane.membership.occupants.shape == (20, stop - start)
    assert race.chart("error").view_box.viewRange()[0] == [start, stop]
    np.testing.assert_array_equal(plotted(race.chart("error"))[0], errors)

    QTest.mousePress(chart, LEFT, pos=app.point_on(chart, start + 60, 0.1))
    QTest.mouseMove(chart, app.point_on(chart, start + 30, 0.1))
    QTest.mouseRelease(chart, LEFT)
    assert app.view.time_range == pytest.approx((start + 30, stop + 30), abs=2)
    start, stop = app.view.time_range
    app.settle()

    QTest.mousePress(membership, LEFT, pos=app.point_on(membership, start + 10, 5))
    QTest.mouseMove(membership, app.point_on(membership, start + 60, 5))
    QTest.mouseRelease(membership, LEFT)
    assert app.view.time_range == pytest.approx((start - 50, stop - 50), abs=1)
    assert app.followed is None  # A drag is not a click.

    app.seek(100)
    assert "not reached" in chart.message
    assert "not reached" in membership.message
    assert reset.isVisible()
    reset.click()
    assert app.view.time_range is None
    app.seek(1000)
    app.press("Ctrl+=")
    assert app.view.time_range == (500, 1000)
    app.press("Esc")
    assert app.view.time_range is None


def test_a_click_on_a_scrolled_membership_follows_that_example(app, race):
    lane = app.seek(1000).lanes[0].frame
    app.click_on(race.chart("membership", 0), 990, 3.5)
    assert app.followed == lane.membership.occupants[3, 89]


def test_zooming_stops_at_a_few_steps_and_at_the_whole_axis(app, race):
    app.seek(5000)
    chart = race.chart("mistakes")
    zoom_at(app, chart, 4500, 60)
    start, stop = app.view.time_range
    assert (stop - start, start) == (20, pytest.approx(4500, abs=40))
    app.settle()
    assert all(len(label) == len("4,990") for label in chart.axis("bottom").labels(300))
    zoom_at(app, chart, stop - 5, -60)
    assert (app.view.time_range, chart.spans[0]) == (None, (0, 5000))


def test_only_errors_on_one_scale_share_the_axis(app, race):
    chart = race.chart("error")
    app.seek(200)
    app.edit(budget=10)
    app.settle()
    assert [series.kind for series in chart.series] == ["previous"] * 3 + ["lane"] * 3
    app.edit(gamma=2.0)  # The pale curves would be distances in another kernel's space.
    app.settle()
    assert ([series.kind for series in chart.series], chart.note) == (["lane"] * 3, "")

    app.set_lane(2, Lane("bmpa-p", {"gamma": 64.0}))
    app.settle()
    first, second, third = app.window.state.document.lane_titles
    assert [series.title for series in chart.series if series.kind == "lane"] == [first, second]
    assert chart.note == f"Not drawn, as on another scale: {third}"
    app.remove_lane(0)  # Of two scales with a lane each, that of the lane in focus is drawn.
    for focus in (0, 1):
        app.set_focus(focus)
        app.settle()
        drawn = [series.title for series in chart.series if series.kind == "lane"]
        assert drawn == [app.window.state.document.lane_titles[focus]]


def test_the_rate_says_when_it_counts_examples_seen_before(app, race):
    app.open(Experiment("vehicle", (Lane("bmpa-p"),), passes=2), step=800)
    remarks = [app.race_page.describe_chart(race.chart("mistakes"), app.settle()).remark]
    remarks.append(app.race_page.describe_chart(race.chart("mistakes"), app.seek(900)).remark)
    assert remarks == ["so far", "so far; counts examples seen before"]


def test_marks_say_what_they_are(app, race, monkeypatch, tmp_path):
    app.edit(events=(Event("outliers", 50, 5), Event("flip", 60, 6), Event("budget", 90, 7)))
    app.seek(100)
    texts = texts_in(save_picture(app, monkeypatch, tmp_path / "a.svg", race.chart("mistakes")))
    assert {"5 outliers added", "6 labels flipped", "budget set to 7"} <= set(texts)


def test_repainting_only_the_ends_of_the_curves_leaves_nothing_stale(app, race):
    chart = race.chart("error")
    app.seek(2100)
    app.set_speed(100)
    app.play()
    app.until(lambda: app.step > 2130)
    app.frame_ready.disconnect(app.race_page._show_frame)
    QApplication.processEvents()
    on_screen = chart.screen().grabWindow(chart.window().winId()).toImage()
    afresh = chart.grab().toImage()
    shown = on_screen.copy(chart.rect().translated(chart.mapTo(chart.window(), QPoint())))
    assert abs(grey_levels(shown) - grey_levels(afresh)).max() < 16  # Antialiasing varies a little.


def test_every_chart_catches_up_when_fast_play_is_paused(app, race):
    app.seek(2100)
    app.play()
    app.until(lambda: app.step > 2150)
    app.pause()
    step = app.settle().step
    for lane in range(3):
        assert race.chart("model", lane).shown.lane.step == step
        assert race.chart("membership", lane).steps_shown == (step - 100, step)
    assert race.chart("error").series[0].curve.steps[-1] == step


def test_a_lesson_of_the_first_version_keeps_the_dots_and_the_whole_run(app):
    app.open_lesson(LESSON)
    app.settle()
    assert (app.view.each_removal, app.view.whole_membership) == (True, True)


def test_gaps_part_stays_and_slots_but_swallow_no_short_stay():
    occupants = np.array([[0, 0, 0, 0, 7, 7], [1, 2, 3, 4, 5, 6]])
    membership = Membership(np.ones((2, 6), np.uint32), occupants, 2, 0, 6)
    picture = stay_pixels(membership, 12, 8)
    assert picture[-1].tolist() == [1, 1, 1, 1, 1, 1, 0, 0, 1, 1, 1, 1]
    assert picture.any(axis=1).tolist() == [True] * 3 + [False] + [True] * 4
    assert picture[0].all()
