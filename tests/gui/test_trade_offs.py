"""The charts above the sliders, and the line that says whether the gap is luck."""

import math
import time
from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QScrollArea, QToolTip

from bmpa import run_experiment
from bmpa.data.dataset import DataSource
from bmpa.data.loading import load
from bmpa.run.experiment import Lane
from bmpa.study import preview
from bmpa.study.run_store import RunStore
from bmpa.units import percent
from bmpa_gui.state.playback import FLAT_OUT


@pytest.fixture
def trade_offs(app, monkeypatch):
    """The window's background work, started, on a short stream and with coarse previews."""
    monkeypatch.setattr(preview, "PREVIEW_SECONDS", -1)
    app.edit(data=DataSource("spirals", 200, 0.03))
    app.settle()
    app.window.trade_offs.start()
    return app.window.trade_offs


def finish(app):
    app.settle()
    app.until(lambda: app.window.trade_offs.is_idle)


def test_a_chart_shows_what_a_click_on_it_gives(app, trade_offs):
    finish(app)
    chart = app.sidebar.previews["budget"]
    assert chart.caption == "Final mistake rate"
    place = chart.preview.values.index(160)
    promised = [lane.rates[place] for lane in chart.preview.lanes]
    point = QPoint(round(chart.x_of(160)), chart.height() // 2)
    QTest.mouseMove(chart, point)
    app.until(lambda: "B = 160" in QToolTip.text())
    assert percent(promised[0]) in QToolTip.text() and "Oldest" in QToolTip.text()

    QTest.mouseClick(chart, Qt.MouseButton.LeftButton, pos=point)
    assert [result.mistake_rate for result in run_experiment(app.experiment)] == promised
    assert (trade_offs.is_outdated("budget"), trade_offs.is_outdated("gamma")) == (False, True)
    app.press("Ctrl+Z")
    assert (app.experiment.budget, app.experiment.data.length) == (20, 200)

    slider = app.control("budget").slider
    below = slider.mapFromGlobal(chart.mapToGlobal(point))
    QTest.mouseClick(slider, Qt.MouseButton.LeftButton, pos=QPoint(below.x(), 5))
    app.until(lambda: app.experiment.budget == 160)


def test_the_charts_follow_the_lanes_and_state_a_prefix(app, trade_offs, monkeypatch):
    monkeypatch.setattr(preview, "MOST_EXAMPLES", 100)
    app.edit(lanes=(Lane("no-such-learner"), Lane("bmpa-p", {"budget": 5})))
    finish(app)
    chart = app.sidebar.previews["budget"]
    assert [(lane.lane, lane.affected) for lane in chart.preview.lanes] == [(1, False)]
    assert chart.caption == "Mistake rate on the first 100 steps"
    app.remove_lane(0)
    assert chart.preview is None
    app.edit(kernel="linear")
    assert (chart.isVisible(), app.sidebar.previews["gamma"].isVisible()) == (True, False)


def test_the_work_gives_way_to_a_drag_to_slow_frames_and_to_playing_flat_out(
    app, trade_offs, monkeypatch
):
    def never_finish(previewer, request, progress):
        while True:
            progress(0.0)
            time.sleep(0.005)

    monkeypatch.setattr(preview.Previewer, "refine", never_finish)
    app.edit(data=DataSource("spirals", 20_000, 0.03))
    app.until(lambda: trade_offs.is_working)
    app.control("budget").slider.setSliderDown(True)
    assert not trade_offs.is_working
    app.control("budget").slider.setSliderDown(False)
    app.until(lambda: trade_offs.is_working)
    monkeypatch.setattr("bmpa_gui.race.previews.trade_offs.SLOWEST_FRAME_SECONDS", math.inf)
    app.play()
    app.until(lambda: trade_offs.is_working and app.playing)  # This speed leaves room.
    with monkeypatch.context() as slow_machine:
        slow_machine.setattr("bmpa_gui.race.previews.trade_offs.SLOWEST_FRAME_SECONDS", 0)
        app.until(lambda: not trade_offs.is_working and app.playing)
    app.until(lambda: trade_offs.is_working and app.playing)
    app.set_speed(FLAT_OUT)
    assert not trade_offs.is_working
    app.until(lambda: trade_offs.is_working)
    assert app.step == 20_000


def test_an_ended_race_gets_a_verdict_that_leads_to_its_study(
    app, trade_offs, tmp_path, monkeypatch
):
    monkeypatch.setattr("bmpa_gui.study.page.RunStore", lambda: RunStore(tmp_path / "kept"))
    line = app.window.luck_line
    app.edit(budget=8)
    app.settle()
    assert line.words.remark == ""
    places = [chart.geometry() for chart in app.race_page.charts()]
    app.seek(200)
    app.until(lambda: trade_offs.verdict)
    assert (
        line.words.remark
        == f"Least error is ahead in {trade_offs.verdict.lead.wins} of 20 fresh streams."
    )
    assert [chart.geometry() for chart in app.race_page.charts()] == places
    app.seek(100)
    assert (line.words.remark, line.link.isVisible()) == ("", False)

    app.edit(budget=200, lanes=app.experiment.lanes[:2])
    app.seek(200)
    app.until(lambda: trade_offs.verdict)
    assert line.words.remark == "Too close to call: Oldest and Smallest weight."
    line.link.click()
    study = app.window.pages["Study"].form.values.study()
    assert (app.window.page, app.window.pages["Study"].views.view) == ("Study", "table")
    assert (study.bases, study.size()) == ((replace(app.experiment, seed=1),), 2 * 20)
    app.until(lambda: not app.window.pages["Study"].running)
    answer = app.window.pages["Study"].views.answer.sentence.text()
    assert answer.startswith("Too close to call: Oldest and Smallest weight")


def test_the_verdict_on_a_drifting_file_says_that_order_matters(app, trade_offs):
    data = load(DataSource("rotating", 2000))
    drifting = DataSource("drift", arrays=(data.x[:1000], data.y[:1000]))
    app.edit(data=drifting, order="file", budget=10, gamma=1, lanes=app.experiment.lanes[:2])
    app.settle()
    app.seek(1000)
    app.until(lambda: trade_offs.verdict)
    assert app.window.luck_line.words.remark.startswith("Order matters")


def test_a_lesson_has_neither_charts_nor_a_verdict(app, trade_offs):
    app.show(in_lesson=True)
    app.seek(200)
    finish(app)
    assert not any(chart.isVisible() for chart in app.sidebar.previews.values())
    assert (trade_offs.verdict, app.window.luck_line.words.remark) == (None, "")


def test_the_sidebar_fits_a_small_screen_and_nothing_runs_unless_started(app):
    app.choose_data("satimage")  # It has a long description, and a link to the paper's γ.
    app.until(lambda: app.experiment.data.name == "satimage")
    app.settle()
    assert app.sidebar.findChild(QScrollArea).verticalScrollBar().maximum() == 0
    assert app.window.trade_offs.preview("budget") is None
