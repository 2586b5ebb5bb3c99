import json
import threading

import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.markers import MarkerStyle
from PySide6.QtCore import QPointF
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog

from bmpa import Study, run_experiment
from bmpa.data.dataset import DataSource
from bmpa.data.loading import load
from bmpa.learners.registry import LEARNERS
from bmpa.learners.user.plugin import example_plugin
from bmpa.run.events import Event
from bmpa.run.experiment import Experiment, Lane
from bmpa.study import chart_data, figures
from bmpa.study.answer import study_answer
from bmpa.study.reproduction.presets import presets
from bmpa.study.run_store import RunStore
from bmpa.study.study_file import open_study
from bmpa_gui.study import heat_chart
from bmpa_gui.study.page import StudyPage
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.theme import LANE_SYMBOLS, theme
from study_driver import StudyDriver

LANES = Experiment(DataSource("spirals", 200), (Lane("bmpa-o"), Lane("bmpa-s"), Lane("mpa")), 8)
FROM_LANES = "The lanes' set-up"


@pytest.fixture
def study(qtbot, tmp_path):
    """Return a driver for a Study page on its own, whose form has followed LANES."""
    theme.apply("light")
    page = StudyPage(store=RunStore(tmp_path / "kept"))
    qtbot.addWidget(page)
    page.resize(1280, 660)
    page.show()
    driver = StudyDriver(page, qtbot)
    driver.follow_lanes(LANES)
    yield driver
    driver.shut_down()
    theme.apply("system")


def test_a_click_in_any_view_opens_that_run(study):
    study.set_shuffles(2)
    study.type_range("gamma", "4")
    study.click_tune()
    study.press_button_and_wait()
    assert study.status == "22 of 22 runs done."
    opened = study.click_point(1, 3)
    assert (opened.lanes, opened.budget, opened.gamma) == ((Lane("bmpa-s"),), 16, 4)
    measured = study.series[1].settings[3].runs[opened.seed]
    assert run_experiment(opened)[0].mistakes == measured.mistakes
    for view in ("curves", "time", "memory"):
        study.show_view(view)
        assert study.click_point(2, 0).lanes == (Lane("mpa"),)
    study.show_view("heat")
    assert study.click_tile(column=2, row=0).budget == 8
    study.show_view("table")
    opened = study.click_row(3)
    assert (opened.lanes, opened.budget) == ((Lane("bmpa-s"),), 4)


def test_the_form_follows_the_lanes_until_it_is_edited(study):
    events = (Event("budget", 5, 5),)
    mine = Experiment("data/<b>mine.csv", budget=40, gamma=2, order="file", events=events)
    study.follow_lanes(mine)
    assert study.data_names == ["<b>mine.csv"]
    assert study.ranges == {"budget": "10, 20, 40, 80, 160", "memory": "", "gamma": ""}
    first = next(study.values.study().experiments())
    assert (first.order, first.events) == ("shuffle", ())
    study.type_range("budget", "3")
    study.follow_lanes(LANES)
    assert study.data_names == ["<b>mine.csv"]
    study.start_from(FROM_LANES)
    assert study.data_names == ["Spirals"]
    assert study.status == "110 runs, after 297 to tune γ"


def test_a_preset_can_be_edited(study):
    for preset in presets():
        study.start_from(preset.title)
        assert study.values.study() == preset.study
    study.start_from("Which rule forgets best?")
    study.add_data("satimage")
    assert [base.gamma for base in study.values.bases] == [16, 4]  # as in the paper
    assert study.starting_point == "Which rule forgets best?"
    study.remove_learner(0)
    study.add_learner("Linear OGD")
    study.add_range("Loss")
    assert study.starting_point == ""
    assert study.status == f"{2 * 20 * (2 * 6 + 2)} runs"
    study.remove_learner(-1)
    assert list(study.ranges) == ["budget", "memory", "gamma"]


def test_the_answer_follows_the_measure_and_is_marked_when_the_form_changes(study):
    study.remove_learner(-1)
    study.type_range("budget", "4, 8")
    study.type_range("gamma", "2, 8")
    study.set_shuffles(3)
    study.judge_by("Kappa")
    study.press_button_and_wait()
    assert (study.results.tuning.finished, study.results.finished) == (24, 12)
    assert "kappa" in study.answer and study.answer == study_answer(study.results).sentence
    study.show_measure("Balanced accuracy")
    assert "balanced accuracy" in study.answer
    study.show_measure("Projection error")
    errors = [setting.mean("projection_error") for setting in study.series[0].settings]
    assert study.series[0].mean.tolist() == errors
    assert "kappa" in study.answer

    study.type_range("budget", "4,8")
    assert not study.is_marked_outdated
    study.type_range("memory", "1kB")
    assert study.is_marked_outdated
    study.put_form_back()
    assert (study.is_marked_outdated, study.ranges["memory"]) == (False, "")


def test_the_table_sorts_and_any_row_can_be_the_reference(study):
    study.click_tune()
    study.type_range("budget", "4, 16, 100")
    study.set_shuffles(2)
    study.add_data("Moons")
    study.press_button_and_wait()
    study.show_view("table")
    unsorted = study.column("B")
    study.click_heading("B")
    assert study.column("B") == ["4"] * 4 + ["16"] * 4 + ["100"] * 4 + [""] * 2
    study.click_heading("B")
    assert study.click_row(0).budget == 100
    study.click_difference(4)
    rows = zip(study.column("Learner"), study.column("B"), study.column("Difference"), strict=True)
    assert [row for row in rows if "reference" in row] == [("Oldest", "16", "reference")] * 2
    study.click_heading("B")
    assert study.column("B") == unsorted
    study.show_view("ranks")
    assert sum(map(float, study.column("Mean rank"))) == 1 + 2 + 3


def test_a_table_of_one_data_set_names_it_once_and_wraps_long_headings(study):
    study.click_tune()
    study.type_range("budget", "4")
    study.judge_by("Balanced accuracy")
    study.set_shuffles(2)
    study.press_button_and_wait()
    study.show_view("table")
    assert study.shown_headings[:5] == ["Learner", "B", "γ", "Runs", "Balanced\naccuracy, %"]
    study.add_data("Moons")
    study.press_button_and_wait()
    assert study.shown_headings[0] == "Data"


def test_a_measure_that_no_learner_has_is_said_to_be_unknown(study):
    study.follow_lanes(Experiment(DataSource("spirals", 50), ["river:dummy.PriorClassifier"]))
    study.set_shuffles(2)
    study.press_button_and_wait()
    study.show_measure("Projection error")
    assert study.chart_message == "The projection error is not known for these learners."


def test_a_files_order_can_be_kept(study):
    study.follow_lanes(Experiment("vehicle", ["bmpa-o", "bmpa-s"], limit=100, memory="4kB"))
    assert (study.ranges["budget"], study.ranges["memory"]) == ("", "2 kB, 4 kB, 8 kB")
    study.click_keep_order()
    study.add_data("German")
    assert {(each.order, each.memory) for each in study.values.bases} == {("file", 4000)}
    study.click_keep_order()
    assert {each.order for each in study.values.study().settings()} == {"shuffle"}


def test_a_study_is_saved_copied_and_opened_again(app, tmp_path, monkeypatch):
    monkeypatch.setattr("bmpa_gui.study.page.RunStore", lambda: RunStore(tmp_path / "kept"))
    path = tmp_path / "mine.bmpa-study.json"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "mine"), ""))
    app.open(LANES)
    app.settle()
    study = StudyDriver.open_in(app)
    study.type_range("budget", "4, 8")
    study.type_range("gamma", "2, 8")
    study.set_shuffles(2)
    study.press_button_and_wait()
    values, answer = study.values, study.answer
    app.command("File/Copy as command")
    assert " study spirals " in QGuiApplication.clipboard().text()
    assert QGuiApplication.clipboard().text().endswith("--gamma 2,8 --repeats 2 --tune")
    app.command("File/Save")
    study.start_from("What does a budget cost?")
    assert study.is_marked_outdated

    app.command("View/Race")
    app.open_file(path)
    study.until(lambda: study.values.path and not study.running)
    assert app.window.page == "Study" and study.values.is_same_study(values)
    assert (study.answer, study.is_marked_outdated) == (answer, False)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", None)  # It knows its file now.
    study.set_shuffles(7)
    app.command("File/Save")
    assert open_study(path).study.repeats == 7


def test_a_saved_study_keeps_its_many_repeats(app, tmp_path, monkeypatch):
    monkeypatch.setattr("bmpa_gui.study.page.RunStore", lambda: RunStore(tmp_path / "kept"))
    saved = {"bases": [{"data": {"name": "moons", "length": 50}}], "repeats": 2000}
    path = tmp_path / "many.json"
    path.write_text(json.dumps({"format": "bmpa-study", "version": 1, "study": saved}), "utf-8")
    study = StudyDriver.open_in(app)
    app.open_file(path)
    app.until(lambda: study.values.path and not study.running)
    app.command("File/Save")
    assert (study.status, open_study(path).study.repeats) == ("2,000 runs", 2000)


def test_a_saved_studys_code_runs_only_with_consent(app, tmp_path, monkeypatch):
    monkeypatch.setattr("bmpa_gui.study.page.RunStore", lambda: RunStore(tmp_path / "kept"))
    base = {"data": "moons", "lanes": [{"learner": "fading"}]}
    content = {"format": "bmpa-study", "version": 1, "study": {"bases": [base]}}
    path = tmp_path / "rule.json"
    path.write_text(json.dumps(content | {"plugins": {"fading": str(example_plugin())}}), "utf-8")
    answers = ["Run the code", None]
    monkeypatch.setattr("bmpa_gui.documents.plugin_commands.ask", lambda *_: answers.pop())
    study = StudyDriver.open_in(app)
    app.open_file(path)
    app.until(lambda: len(answers) == 1 and not app.busy)
    assert "fading" not in LEARNERS and study.values.path is None
    app.open_file(path)
    app.until(lambda: study.values.path and not study.running)
    assert (study.status, study.can_run) == ("10 runs", True)

    path.write_text(json.dumps(content | {"study": {"bases": [base], "repeats": 0}}), "utf-8")
    app.open_file(path)
    app.until(lambda: "repeats" in app.banner_text)


def test_bad_input_is_explained(study):
    study.type_range("budget", "5, many")
    assert "'many'" in study.problem
    assert not study.can_run
    study.start_from(FROM_LANES)
    study.follow_lanes(Experiment("absent.csv"))
    study.press_button_and_wait()
    assert "absent.csv" in study.problem


def test_results_come_in_live_and_cancel_keeps_them(study):
    study.set_shuffles(100)
    study.click_tune()
    study.press_button()
    study.until(lambda: study.results and study.results.finished)
    assert (study.button_text, study.running) == ("Cancel", True)
    study.press_button_and_wait()
    finished = study.results.finished
    assert "resume" in study.status
    study.press_button()
    study.until(lambda: study.results)
    assert study.results.finished >= finished > 0
    study.shut_down()
    study.until(lambda: all(thread.name != "study" for thread in threading.enumerate()))


def test_tables_and_charts_are_exported(study, tmp_path):
    study.set_shuffles(1)
    study.click_tune()
    study.press_button_and_wait()
    for name, start in (("a.csv", b"data,"), ("a.md", b"| data"), ("a.png", b"\x89PNG")):
        study.export(tmp_path / name)
        study.until(lambda name=name: name in study.status)
        assert (tmp_path / name).read_bytes().startswith(start)
    study.export(tmp_path / "nowhere" / "a.tex")
    study.until(lambda: "Cannot write" in study.problem)


def record_calls(monkeypatch, module, name):
    """Return a list that collects the arguments of each call of the module's function."""
    calls = []
    function = getattr(module, name)

    def recording(*arguments, **keywords):
        calls.append(arguments)
        return function(*arguments, **keywords)

    monkeypatch.setattr(module, name, recording)
    return calls


def have_the_same_shape(symbol, marker):
    """Compare a symbol of the window with a marker of matplotlib, each within its bounding box."""
    on_screen = painting.marker_path(symbol)
    box = on_screen.boundingRect()
    exported = MarkerStyle(marker).get_path().transformed(MarkerStyle(marker).get_transform())
    extent = exported.get_extents()
    agreements = []
    for x in np.linspace(0.02, 0.98, 25):
        for y in np.linspace(0.02, 0.98, 25):
            pixel = QPointF(box.left() + x * box.width(), box.bottom() - y * box.height())
            point = (extent.x0 + x * extent.width, extent.y0 + y * extent.height)
            agreements.append(on_screen.contains(pixel) == exported.contains_point(point))
    return np.mean(agreements) > 0.93


def test_every_marker_has_one_shape_in_the_lanes_the_study_and_its_export():
    for first in LANE_SYMBOLS:
        for second in LANE_SYMBOLS:
            exported = figures.line_options(chart_data.SeriesStyle(0, second))["marker"]
            same = have_the_same_shape(first, exported)
            assert same == (first == second), (first, second)


def test_the_charts_on_screen_and_their_exports_agree(study, monkeypatch):
    study.set_shuffles(2)
    study.type_range("gamma", "2, 8")
    study.click_tune()
    study.press_button_and_wait()
    texts = record_calls(monkeypatch, painting, "text")
    fills = record_calls(monkeypatch, heat_chart, "faded")

    def paint_and_export(view):
        fills.clear()
        study.show_view(view)
        texts.clear()
        study.repaint()
        with figures.figure_style():
            return figures.view_figure(study.results, view)

    for view, entries in (("curves", 6), ("time", 4), ("memory", 4)):
        (legend,) = paint_and_export(view).legends
        names = [label.text for _, label in study.legend]
        assert names == [text.get_text() for text in legend.get_texts()]
        assert len(names) == entries
        marked = [line for line in legend.get_lines() if line.get_marker() != "none"]
        looks = [
            sample.item.scatter.opts for sample, _ in study.legend if sample.item.opts["symbol"]
        ]
        symbols = [series.style.marker for series in study.series if series.style.marker]
        for look, symbol, line in zip(looks, symbols, marked, strict=True):
            assert look["brush"].color().name() == to_hex(line.get_color())
            assert have_the_same_shape(symbol, line.get_marker())

    panels = paint_and_export("heat").axes
    painted = [text for _, _, text, *_ in texts]
    assert len(panels) == 3
    assert all(axes.get_title("left").removesuffix(" on spirals") in painted for axes in panels)
    numbers = [text.get_text() for axes in panels for text in axes.texts]
    assert painted[-len(numbers) :] == numbers
    tiles = np.concatenate([axes.images[0].get_array().reshape(-1, 4) for axes in panels])
    assert sorted(fills[-len(tiles) :]) == sorted((to_hex(tile), tile[3]) for tile in tiles.data)


def test_a_plot_zooms_and_pans_within_its_data_and_its_points_stay_clickable(study):
    study.set_shuffles(2)
    study.click_tune()
    study.press_button_and_wait()
    chart = study.rate_chart
    whole = chart.spans
    clicked = study.click_point(0, 2)
    series = study.series[0]
    point = chart.points(series, series.mean)[2]
    study.turn_wheel(point, 4)
    (left, right), (bottom, top) = chart.spans
    assert (right - left) / np.ptp(whole[0]) == pytest.approx(0.8**4)
    assert (top - bottom) / np.ptp(whole[1]) == pytest.approx(0.8**4)
    assert (chart.points(series, series.mean)[2] - point).manhattanLength() < 2
    assert study.click_point(0, 2) == clicked

    chart.dragged(QPointF(10_000, 0))
    assert chart.spans[0] == pytest.approx((whole[0][0], whole[0][0] + right - left))
    chart.double_clicked.emit()
    np.testing.assert_allclose(chart.spans, whole)
    study.turn_wheel(point, 4)
    study.show_view("time")  # Another plot starts whole.
    assert not chart.is_zoomed


def test_a_result_opens_in_the_lanes_and_the_study_stays(app, tmp_path, monkeypatch):
    monkeypatch.setattr("bmpa_gui.study.page.RunStore", lambda: RunStore(tmp_path / "kept"))
    app.open(LANES)
    app.settle()
    study = StudyDriver.open_in(app)
    assert study.values.bases[0].lanes == LANES.lanes
    study.click_tune()
    study.press_button_and_wait()
    opened = study.click_point(0, 2)
    frame = app.settle()
    assert (frame.experiment, frame.step) == (opened, 200)
    assert app.race_page.isVisible()
    measured = study.series[0].settings[2].runs[opened.seed]
    assert frame.lanes[0].frame.trace.mistakes[200] == measured.mistakes
    app.command("View/Study")
    assert study.values.bases[0].lanes == LANES.lanes


def test_a_run_that_the_study_scored_in_part_says_so_in_the_lanes(app, tmp_path, monkeypatch):
    monkeypatch.setattr("bmpa_gui.study.page.RunStore", lambda: RunStore(tmp_path / "kept"))
    data = load(LANES.data)
    file = tmp_path / "in_time.csv"
    np.savetxt(file, np.column_stack([data.x, data.y]), "%g", ",")
    in_order = Experiment(file, ["bmpa-o"], budget=8, order="file")
    study = StudyDriver.open_in(app)
    app.window.study.show_study(Study([in_order], repeats=1, tune=True))
    app.until(lambda: study.status == "1 of 1 runs done.")
    study.click_row(0)
    app.until(lambda: app.banner_text.startswith("The study left the first 40 examples unscored"))
