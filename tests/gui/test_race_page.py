from dataclasses import replace
from pathlib import Path

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QComboBox, QLineEdit, QScrollBar

from bmpa import run_experiment
from bmpa.learners.registry import LEARNERS
from bmpa.run.experiment import Experiment, Lane
from bmpa_gui.app.main_window import MainWindow
from bmpa_gui.charts.chart_registry import chart_names
from bmpa_gui.state.document import opening_experiment
from bmpa_gui.widgets.control import slider_stops
from bmpa_gui.widgets.theme import theme
from driver import Driver
from race_driver import RaceDriver

LESSON = Path(__file__).parents[1] / "fixtures" / "lesson-v1.json"


@pytest.fixture
def race(app):
    return RaceDriver(app)


@pytest.mark.parametrize("data", ["moons", "vehicle", "mnist5k"])
def test_every_learner_says_something_in_every_view(app, race, data):
    names = [name for name, spec in LEARNERS.items() if not spec.by_hand]  # That one would wait.
    app.show(rows=frozenset(chart_names()))
    for start in range(0, len(names), 6):
        lanes = tuple(map(Lane, names[start : start + 6]))
        app.open(Experiment(data, lanes, budget=15, limit=120), step=120)
        frame = app.settle()
        app.window.grab()
        for index, state in enumerate(frame.lanes):
            lane, model_image = state.frame, state.frame.model_image
            assert not state.problem
            assert model_image.image is not None or len(model_image.ids) or model_image.guesses
            assert lane.membership.image.any() if lane.stores else lane.weights.any()
            errors = race.chart("error")
            title = app.window.state.document.lane_titles[index]
            drawn = [series.curve.values[-1] for series in errors.series if series.title == title]
            assert drawn == [lane.trace.total_error[120]] or (not drawn and title in errors.note)
            assert drawn or lane.trace.total_error[120] > 0
            assert lane.confusion.sum() - lane.confusion.trace() == lane.trace.mistakes[120]
            assert lane.memory_bytes > 0


def test_lanes_are_added_switched_duplicated_and_removed_from_their_menus(app, race):
    race.add_lane("rbp")
    race.switch_learner(0, "bmpa-r")
    race.open_settings(3).duplicate.click()
    race.open_settings(1).remove.click()
    frame = app.seek(50)
    assert [lane.learner for lane in frame.experiment.lanes] == ["bmpa-r", "bmpa-p", "rbp", "rbp"]
    assert app.colour_indices == (3, 2, 7, 5)
    for _ in range(4):
        app.press("Ctrl+D")
    assert len(app.settle().lanes) == 6
    assert not app.sidebar.add_lane.isEnabled()


def test_a_typed_value_is_used_or_refused_in_words(app):
    controls = app.sidebar.controls
    app.type_into(controls["gamma"].editor, "2^-3")
    app.type_into(controls["budget"].editor, "1,500")
    for bad in ("lots", "2,5", "0"):
        app.type_into(controls["budget"].editor, bad)
        assert "whole number" in controls["budget"].help.text()
    assert (app.experiment.gamma, app.experiment.budget) == (0.125, 1500)


def test_every_declared_slider_has_valid_stops():
    for param in {p for spec in LEARNERS.values() for p in spec.params}:
        if param.kind in ("int", "float"):
            assert 2 <= len([param.parse(stop) for stop in slider_stops(param)]) < 400, param.name


def test_choosing_data_brings_its_defaults_and_the_papers_gamma_is_one_click_away(app):
    app.choose_data("segment")
    experiment = app.settle().experiment
    assert (experiment.gamma, experiment.scale, experiment.order) == (4, "minmax", "shuffle")
    app.sidebar.paper.click()
    assert app.experiment.gamma == 16


def test_hovering_moves_one_cursor_and_reads_exact_values(app, race):
    frame, chart = app.seek(1000), race.chart("mistakes")
    race.hover(chart, 600, 0.3)
    step = app.cursor
    assert abs(step - 600) < 5
    rate = frame.lanes[0].frame.trace.mistakes[step] / step
    assert f"{100 * rate:.1f} %  Oldest" in [words for _, words in chart.readout(step)]
    assert race.chart("error").readout(step)


def test_a_clicked_support_vector_is_followed_in_every_lane(app, race):
    model_image = app.seek(400).lanes[2].frame.model_image
    chart, oldest = race.chart("model", 2), model_image.ids.argmin()
    app.click_on(chart, *model_image.places[oldest])
    lanes, example = [state.frame for state in app.settle().lanes], model_image.ids[oldest]
    assert app.followed == example
    assert lanes[2].storage_interval == (oldest, example + 1, None)
    assert lanes[0].trace.record.removed[lanes[0].storage_interval.left - 1] == example


def test_held_out_error_is_that_of_the_command_line(app, race):
    race.choose_measure("Held-out")
    frame = app.play_to_end()
    shown = [state.frame.rates["holdout"].values[-1] for state in frame.lanes]
    assert shown == [result.holdout_error for result in run_experiment(frame.experiment)]


def test_rows_that_were_held_out_can_be_given_back(app, race):
    app.choose_data("vehicle")
    app.settle()
    race.choose_measure("Held-out")
    assert len(app.settle().stream) == 677
    app.sidebar.more.click()
    app.type_into(app.sidebar.controls["holdout"].editor, "0")
    assert (len(app.settle().stream), app.view.metric) == (846, "cumulative")


def test_drifting_streams_lead_with_the_windowed_rate(app, race):
    app.choose_data("rotating")
    app.settle()
    assert race.button("Measure").text() == "Windowed ▾"


def test_rows_hide_and_any_chart_can_be_maximised(app, race):
    app.press("3")
    assert len(race.charts()) == 5
    chart = race.chart("model", 1)
    race.double_click(chart)
    assert race.charts() == [chart]
    app.press("Esc")
    assert len(race.charts()) == 5


def test_presenter_mode_works_by_clicker(app):
    app.press("F5")
    assert app.window.isFullScreen()
    assert theme.scale > 1
    assert not app.sidebar.isVisible()
    app.press("PgDown")
    app.until(lambda: app.step)
    app.press("PgUp")
    assert app.settle().step == 0
    app.press("Esc")
    assert (theme.scale, app.sidebar.isVisible()) == (1, True)


def test_no_two_commands_share_a_key(app):
    keys = [k.toString() for a in app.window.commands.actions.values() for k in a.shortcuts()]
    assert len(keys) == len(set(keys))


def test_controls_have_accessible_names(app):
    kinds = (QAbstractButton, QAbstractSlider, QComboBox, QLineEdit)
    controls = [w for kind in kinds for w in app.window.centralWidget().findChildren(kind)]
    shown = [w for w in controls if w.isVisible() and not isinstance(w, QScrollBar)]
    assert len(shown) > 25
    assert [w for w in shown if not w.accessibleName()] == []


def test_the_window_remembers_its_state(app, settings, qtbot):
    app.command("View/Dark theme")
    app.press("4")
    app.window.close()
    theme.apply("light")
    again = MainWindow(settings)
    qtbot.addWidget(again)
    assert theme.is_dark
    assert "error" not in Driver(again, qtbot).view.rows


def test_space_enters_a_typed_value_and_plays(app):
    field = app.sidebar.controls["budget"].editor
    app.activate()
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, "30 ")
    app.until(lambda: app.playing)  # The budget's field first waits a moment for a unit.
    assert app.experiment.budget == 30


def test_the_held_out_error_at_rest_is_that_of_the_very_step(app):
    app.press("T")
    lane = app.seek(152).lanes[2].frame
    expected = run_experiment(replace(app.experiment, limit=152))[2].holdout_error
    assert [column[-1] for column in lane.rates["holdout"]] == [152, expected]


def test_a_gallery_takes_the_shape_of_its_chart(app):
    app.open(replace(opening_experiment(), data="mnist5k", scale=None), step=50)
    app.settle()
    app.show(maximised=("model", None))
    app.until(lambda: app.gallery_aspect < 1)
    height, width = app.settle().lanes[0].frame.model_image.image.shape
    assert height > width


def test_new_brings_back_the_opening_race(app):
    app.open(Experiment("moons", (Lane("bmpa-s"),)))
    app.settle()
    assert app.colour_indices == (1,)
    app.press("Ctrl+N")
    assert app.settle().experiment == opening_experiment()


def test_z_maximises_each_row_in_turn(app, race):
    app.press("3")
    seen = []
    for _ in range(4):
        app.press("Z")
        seen.append((app.view.maximised, len(race.charts())))
    assert seen == [(("mistakes", None), 1), (("model", None), 3), (("error", None), 1), (None, 5)]


def test_a_drawing_has_room_to_paint_and_gives_the_rows_back_also_on_undo(app):
    app.press("5")
    usual = app.view.rows
    app.choose_data("drawing")
    app.settle()
    assert app.view.rows == {"mistakes", "model"}
    app.drawing_bar.add_point((0.1, 0.2), True)
    app.open(Experiment("moons"))
    app.settle()
    assert app.view.rows == usual
    for command, points, rows in [
        ("Undo", 1, {"mistakes", "model"}),
        ("Undo", 0, {"mistakes", "model"}),
        ("Undo", 0, usual),
        ("Redo", 0, {"mistakes", "model"}),
    ]:
        app.command(f"Edit/{command}")
        assert (len(app.experiment.data.points), app.view.rows) == (points, rows)


def test_a_lesson_that_follows_a_drawing_ends_with_the_usual_rows(app):
    usual = app.view.rows
    app.choose_data("drawing")
    app.settle()
    app.open_lesson(LESSON)
    app.settle()
    app.lesson.leave()
    assert app.view.rows == usual
