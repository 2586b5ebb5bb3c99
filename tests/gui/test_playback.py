import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from bmpa import run_experiment
from bmpa.data.dataset import DataSource
from bmpa.learners.user import plugin_process
from bmpa.playback import lane_worker
from bmpa.run.experiment import Experiment, Lane
from bmpa_gui.app.main_window import MainWindow
from driver import Driver
from race_driver import RaceDriver


def mistakes(frame):
    return [int(s.frame.trace.mistakes[s.frame.step]) for s in frame.lanes]


def expected(experiment, steps=None):
    return [result.mistakes for result in run_experiment(replace(experiment, limit=steps))]


def worker_threads():
    return [thread for thread in threading.enumerate() if thread.name.startswith("bmpa-")]


def test_space_is_all_a_newcomer_needs_and_the_lanes_part_ways(app):
    app.transport.speed.triggerAction(app.transport.speed.SliderAction.SliderToMaximum)
    app.press("Space")
    assert app.playing
    frame = app.settle()
    oldest, smallest, least = mistakes(frame)
    assert frame.step == 5000
    assert oldest > 1.5 * smallest > 1.5 * 1.2 * least
    assert mistakes(frame) == expected(app.experiment)
    titles = [column.header.picker.text() for column in app.race_page.columns]
    assert titles == ["Oldest", "Smallest weight", "Least error"]


def test_space_before_the_workers_have_started_is_not_lost(qtbot, settings):
    window = MainWindow(settings)
    qtbot.addWidget(window)
    window.show()
    driver = Driver(window, qtbot)
    driver.press("Space")
    driver.open(Experiment("moons"))
    driver.start()
    driver.until(lambda: driver.step > 0)
    assert driver.playing


def test_pauses_speeds_and_steps_do_not_change_the_run(app):
    transport = app.transport
    for speed in (1000, 25, 5000):
        app.set_speed(speed)
        step = app.step
        transport.play.click()
        app.until(lambda: app.step > step)  # noqa: B023
        app.pause()
        step = app.settle().step
        for button in (transport.back, transport.back, transport.forward):
            button.click()
        assert app.settle().step == max(step - 1, 1)
    assert mistakes(app.play_to_end()) == expected(app.experiment)
    transport.restart.click()
    assert app.settle().step == 0


def test_a_slider_replays_to_where_it_was_and_keeps_the_previous_curves(app):
    before = app.seek(3000)
    shown, slider = [], app.sidebar.controls["budget"].slider
    app.frame_ready.connect(lambda f: shown.append(f.experiment is app.experiment))
    slider.setSliderDown(True)
    for _ in range(6):
        slider.setValue(slider.value() + 2)
        app.qtbot.wait(30)
    app.until(lambda: app.frame and app.frame.experiment.budget > 20)  # before the slider is let go
    slider.setSliderDown(False)
    frame = app.settle()
    assert (frame.step, frame.experiment.budget) == (3000, 79)
    assert mistakes(frame) == expected(frame.experiment, 3000)
    assert shown and all(shown)
    previous_curves = [
        series for series in app.race_page.chart("mistakes").series if series.kind == "previous"
    ]
    assert [previous.title for previous in previous_curves] == ["B = 20"] * 3
    np.testing.assert_array_equal(
        previous_curves[0].curve, before.lanes[0].frame.rates["cumulative"]
    )


def test_a_change_to_one_lane_leaves_the_others_alone(app):
    before = app.seek(1000)
    settings = app.race_page.columns[1].header.open_settings()
    app.type_into(settings.controls["budget"].editor, "200")
    after = app.settle()
    assert [state.frame.budget for state in after.lanes] == [20, 200, 20]
    same = [
        a.frame.run_id == b.frame.run_id for a, b in zip(before.lanes, after.lanes, strict=True)
    ]
    assert same == [True, False, True]
    settings.controls["budget"].reset.click()
    assert app.settle().lanes[1].frame.budget == 20


def test_the_timeline_shows_the_exact_state_at_any_step(app):
    app.show(each_removal=True)
    timeline, first = app.transport.timeline, app.seek(1234).lanes[2].frame
    app.play_to_end()
    QTest.mouseClick(timeline, Qt.MouseButton.LeftButton, pos=QPoint(timeline.width() // 2, 10))
    assert abs(app.settle().step - 2500) < 20
    again = app.seek(1234).lanes[2].frame
    for part in ("image", "ids", "weights"):
        np.testing.assert_array_equal(
            getattr(again.model_image, part), getattr(first.model_image, part)
        )
    np.testing.assert_array_equal(again.membership.image, first.membership.image)
    np.testing.assert_array_equal(again.removal_errors, first.removal_errors)


def test_jumps_look_ahead_in_the_lane_in_focus(app):
    app.set_focus(1)
    app.press("E")
    frame = app.settle()
    trace = frame.lanes[1].frame.trace
    assert trace.length == 5000
    assert frame.step == trace.record.error.argmax() + 1
    app.press("Shift+M")
    earlier = app.settle().step
    assert earlier < frame.step
    assert trace.mistakes[frame.step - 1] - trace.mistakes[earlier - 1] == 1
    app.seek(5000)
    app.press("M")
    app.until(lambda: app.status_text == "There is no later mistake.")


def test_interfering_keeps_the_past_and_gives_the_numbers_of_the_command_line(app):
    past = mistakes(app.seek(2000))
    for key in "OFH":
        app.press(key)
        app.settle()
    assert [event.kind for event in app.experiment.events] == ["outliers", "flip", "budget"]
    assert [state.frame.support_size for state in app.settle().lanes] == [10, 10, 10]
    assert mistakes(app.play_to_end()) == expected(app.experiment)
    assert mistakes(app.seek(2000)) == past
    app.command("Interfere/Take back all events")
    assert mistakes(app.play_to_end()) == expected(app.experiment)


def test_an_unbounded_lane_stops_at_its_limit_and_the_others_go_on(app, monkeypatch):
    monkeypatch.setattr(lane_worker, "MOST_STORED", 300)
    app.add_lane(Lane("mpa"))
    RaceDriver(app).click_button("+ No budget")
    frame = app.play_to_end()
    assert [state.frame.step == 5000 for state in frame.lanes] == [True, True, True, False]
    assert frame.lanes[3].frame.support_size == frame.reference.frame.support_size == 300
    assert "300 stored examples" in app.race_page.columns[3].problem.text()
    assert not app.seek(100).lanes[3].problem


@pytest.mark.parametrize("body", ["return 1 / 0", "raise SystemExit", "while True: len(ages)"])
def test_an_error_stops_its_lane_alone_and_says_where(app, tmp_path, monkeypatch, body):
    monkeypatch.setattr(plugin_process, "RULE_SECONDS", 2.0)
    rule = tmp_path / "mine.py"
    rule.write_text(f"def cost(examples, weights, ages, gram):\n    {body}\n", encoding="utf-8")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(rule), ""))
    app.command("Lanes/Load your own rule or learner…")
    app.until(lambda: len(app.colour_indices) == 4)
    frame = app.play_to_end()
    assert frame.lanes[0].frame.step == 5000
    app.until(lambda: "mine.py, line 2" in app.race_page.columns[3].problem.text())
    monkeypatch.undo()
    rule.write_text("def cost(examples, weights, ages, gram):\n    return -ages\n", "utf-8")
    app.press("Ctrl+R")
    counts = mistakes(app.settle())
    assert counts[3] == counts[0]


def test_a_stream_that_cannot_be_made_leaves_the_experiment_as_it_was(app):
    before = app.seek(500).experiment
    app.edit(data=DataSource("spirals", length=10**9, noise=0.0))
    app.until(lambda: app.banner_text)
    assert "length" in app.banner_text
    assert (app.settle().experiment, app.step) == (before, 500)


def test_closing_in_mid_run_stops_every_thread(app):
    app.edit(data=DataSource("spirals", 1_000_000, 0.03))
    app.set_speed(float("inf"))
    app.play()
    app.until(lambda: app.step > 1000)
    assert len(worker_threads()) >= 4  # the scheduler and three lanes
    assert app.window.close()
    app.until(lambda: not worker_threads())


def test_in_fast_play_a_header_agrees_with_its_curve_and_a_pause_sharpens_the_maps(app):
    race = RaceDriver(app)
    chart = race.chart("mistakes")
    readings = []

    def read(frame):
        lanes = [series for series in chart.series if series.kind == "lane"]
        if len(lanes) == 3:
            figures = [chart.figure(series.curve.values[-1]) for series in lanes]
            readings.append((figures, race.rates(), frame.lanes[0].frame.model_image.image.size))

    playback = app.window.state.playback
    playback.frame_ready.connect(read)
    playback.play()
    app.until(lambda: len(readings) >= 6)
    playback.frame_ready.disconnect(read)
    playback.pause()
    paused = app.settle()
    for on_curves, in_headers, pixels in readings:
        assert on_curves == in_headers
        assert pixels < paused.lanes[0].frame.model_image.image.size
    assert race.chart("model", 2).shown.frame is paused


def test_play_passes_a_break_only_once_its_frame_has_settled(app):
    playback = app.window.state.playback
    app.seek(50)
    app.settle()
    playback.set_break(50)
    playback.pause()  # As when Space is tapped twice, the next play comes before the frame.
    playback.play()
    app.until(lambda: not playback.playing or app.step > 50)
    assert app.step == 50
    app.settle()
    playback.play()
    app.until(lambda: app.step > 50)
