"""The Step page and the follow strip, through the real window."""

import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import QBuffer, QPoint
from PySide6.QtGui import QPainter
from PySide6.QtSvg import QSvgGenerator

from bmpa.data.dataset import DRAWING, DataSource
from bmpa.data.read_options import ReadOptions
from bmpa.learners.registry import LEARNERS
from bmpa.learners.user.plugin import load_plugin
from bmpa.run.experiment import Experiment, Lane
from bmpa_gui.widgets.formatting import number_latex, number_text
from bmpa_gui.widgets.theme import DARK, LIGHT, OffScreenWindow, theme
from step_driver import PREDICT, PROJECT, REMOVE, UPDATE, StepDriver


@pytest.fixture
def page(app):
    app.press("Ctrl+2")
    return StepDriver(app)


@pytest.mark.parametrize(
    ("value", "text", "latex"),
    [
        (-0.0, "0", "0"),
        (0.00123, "0.0012", "0.0012"),
        (0.00999, "0.010", "0.010"),
        (0.0123, "0.012", "0.012"),
        (0.0999, "0.10", "0.10"),
        (-1.234, "−1.23", r"\text{−}1.23"),
        (123.4, "123", "123"),
        (-0.00012, "−1.2e−4", r"\text{−}1.2 \cdot 10^{-4}"),
        (float("inf"), "inf", "inf"),
    ],
)
def test_numbers_are_rounded_alike_in_text_and_formulas(value, text, latex):
    assert number_text(value) == text
    assert number_latex(value) == latex


def test_start_up_imports_neither_the_page_nor_the_typesetter():
    code = "import sys, bmpa_gui.app.main_window; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "bmpa_gui.step.commands" in modules
    assert not {"bmpa_gui.step.page", "ziamath"} & set(modules)


def test_step_zero_offers_to_learn_the_first_example(page):
    page.click_button("Learn the first example")
    assert page.settle().step == 1
    assert [stage.idle for stage in page.stages] == [False, False, True, True]
    assert "1 of 20 places" in page.text


def test_a_removal_is_shown_with_the_numbers_of_the_run(app, page):
    page.click_button(LEARNERS["bmpa-s"].title)
    explanation = page.go_to_removal()
    assert app.focus == 1
    record = app.frame.lanes[1].frame.trace.record
    example = app.step - 1
    assert page.title == f"Example #{example + 1}"
    assert page.stages[REMOVE].outcome == f"#{record.removed[example] + 1} leaves"
    assert page.stages[PROJECT].map_caption.remark == f"error {number_text(record.error[example])}"
    assert explanation.costs.picks["bmpa-s"] == record.removed[example]
    assert page.bars(PROJECT)[0].example == explanation.removal.remaining_ids[0]
    assert [len(page.map(stage).model_image.ids) for stage in range(4)] == [20, 21, 20, 20]
    assert page.map_data(PROJECT).score_changes.sum() < page.map_data(REMOVE).score_changes.sum()

    app.until(lambda: page.is_typeset)
    assert number_text(explanation.update.tau) in page.stages[UPDATE].formulas[1].numbers
    drawing = QBuffer()
    generator = QSvgGenerator()
    generator.setOutputDevice(drawing)
    with QPainter(generator) as painter:
        page.formula_view(UPDATE).render(painter, QPoint())
    assert drawing.data().data().count(b"<path") > 20


def test_a_passive_step_says_so(app, page):
    record = app.seek(300).lanes[2].frame.trace.record
    app.seek(int((record.loss[:300] == 0).argmax()) + 1)
    page.settle()
    assert page.stages[UPDATE].outcome == "passive"
    assert "τ" not in page.text


def test_an_outdated_step_is_never_passed_off_as_current(app, page):
    old = page.go_to_removal()
    app.edit(gamma=4.0)
    assert not page.is_current
    assert page.remark == "updating…"
    new = page.settle()
    assert (new.step, new.before.params["gamma"]) == (old.step, 4.0)
    app.set_focus(0)
    assert page.remark == "updating…"
    app.remove_lane(0)  # The question that was put to it is still open.
    assert page.settle().before.rule != new.before.rule


def test_playing_shows_numbered_snapshots_and_typesets_nothing(app, page):
    app.play()
    for step in (20, 120):
        app.until(lambda step=step: page.step > step)
        assert page.title == f"Example #{page.step:,}"
        assert page.is_current or "snapshot" in page.remark
        assert not page.is_typeset
    app.pause()
    assert page.settle().step == app.step
    app.until(lambda: page.is_typeset)


def test_other_learners_get_no_formula_that_is_not_theirs(app, page):
    app.remove_lane(0)
    app.remove_lane(0)
    app.seek(150)
    # A lane that is played by hand would hold the playhead at its first removal.
    for name in (name for name, spec in LEARNERS.items() if not spec.by_hand):
        app.set_lane(0, Lane(name))
        explanation = page.settle()
        is_passive_aggressive = name in ("bmpa-o", "bmpa-s", "bmpa-p", "bmpa-r", "mpa")
        says_so = any(word in page.text for word in ("passive", "aggressive", "tau"))
        assert says_so == is_passive_aggressive, name
        assert ("Project" in page.text) == (is_passive_aggressive and name != "mpa"), name
        assert len(page.visible_charts) == (6 if explanation.projects is None else 9)


@pytest.mark.parametrize(
    ("data", "budget", "kind"), [("letter", 500, "projection"), ("mnist5k", 30, "gallery")]
)
def test_data_beyond_the_plane_shows_where_the_weight_goes(app, page, data, budget, kind):
    app.open(Experiment(data, budget=budget, limit=1000))
    app.settle()
    explanation = page.go_to_removal(after=800)
    assert page.map(PROJECT).model_image.kind == kind
    first_arrow_target, _ = page.map_data(PROJECT).shares[0]
    assert first_arrow_target == explanation.removal.remaining_ids[0]
    assert len(explanation.costs.ids) == budget
    assert {"true", "rival"} <= {bar.note for bar in page.bars(PREDICT)}


def test_one_class_an_empty_drawing_and_a_failed_lane_are_explained(app, page, tmp_path):
    data = tmp_path / "one.csv"
    data.write_text("a,b,c\n" + "".join(f"{i}.5,{i % 3}.5,x\n" for i in range(9)), encoding="utf-8")
    app.open(Experiment(DataSource(str(data), reading=ReadOptions(label="c"))), step=3)
    assert page.settle().scores.rival is None
    assert "only one class" in page.text

    app.open(Experiment(DataSource(DRAWING)))
    app.until(lambda: "Draw some points" in page.notice_text)

    rule = tmp_path / "broken.py"
    rule.write_text(
        "def cost(examples, weights, ages, gram):\n    return 1 / 0\n", encoding="utf-8"
    )
    app.open(Experiment("spirals", (Lane(load_plugin(rule).name),), 5), step=100)
    app.until(lambda: "line 2" in page.notice_text)


def test_a_users_rule_explains_its_step_from_its_child_process(app, page, tmp_path):
    rule = tmp_path / "eldest.py"
    rule.write_text(
        "def cost(examples, weights, ages, gram):\n    return -ages\n", encoding="utf-8"
    )
    app.open(Experiment("spirals", (Lane(load_plugin(rule).name),), 5, limit=100))
    app.settle()
    explanation = page.go_to_removal(after=50)
    assert explanation.removed == explanation.before.support().ids.min()
    assert page.stages[REMOVE].outcome == f"#{explanation.removed + 1} leaves"
    app.follow(explanation.removed)
    assert page.history(0).left_link.text() == f"left {explanation.step}"


def test_stages_are_enlarged_by_double_click_key_and_menu(app, page):
    page.go_to_removal()
    chart = page.chart(REMOVE)
    for restore in (lambda: app.press("Esc"), chart.double_clicked.emit):
        chart.double_clicked.emit()
        assert page.visible_charts == [page.map(REMOVE), chart]
        assert chart.isVisible() and not page.map(PROJECT).isVisible()
        restore()
        assert len(page.visible_charts) == 9
    app.press("Z")
    assert page.visible_charts == [page.map(PREDICT), page.chart(PREDICT)]
    page.choose_from_menu(page.map(PREDICT), "Show all stages")
    page.choose_from_menu(page.triangle, "Enlarge this stage")
    assert page.visible_charts == [page.map(PROJECT), page.triangle, page.chart(PROJECT)]
    app.window.show_page("Race")
    app.settle()
    assert len(app.race_page.charts()) == 8


def test_a_copy_for_export_has_its_own_colours_and_leaves_the_page_alone(app, page, qtbot):
    theme.apply("dark")
    page.go_to_removal()
    app.until(lambda: page.page.is_ready_to_export(app.frame))
    spec = page.page.describe_chart(page.chart(UPDATE), app.frame)
    assert (spec.title, spec.lane, spec.x_title, spec.y_title) == ("Loss", 2, "margin", "loss")
    assert page.page.describe_chart(page.map(REMOVE), app.frame).class_legend

    page.chart(REMOVE).double_clicked.emit()
    page.settle()
    before = page.page.grab().toImage()
    window = OffScreenWindow(LIGHT)
    qtbot.addWidget(window)
    copy = page.page.copy_for_export(app.window.state.copy(window), window)
    copy.resize(900, 600)
    window.show()
    _, chart = copy.charts()
    assert chart.accessibleName() == "Cost of removal"
    assert chart.colours is LIGHT
    assert copy.is_ready_to_export(app.frame)
    assert page.chart(REMOVE).colours is DARK
    assert page.page.grab().toImage() == before


def test_the_page_and_the_strip_never_widen_the_window(app, page):
    app.edit(lanes=(Lane(params={"cap": 0.25, "project": False}),) * 3)
    for _ in range(3):
        app.duplicate_lane(0)
    page.go_to_removal()
    app.follow(0)
    app.press("S")
    theme.apply(scale=1.3)
    page.history(5)
    assert app.window.minimumSizeHint().width() <= 1024


def test_clicking_a_stored_example_follows_it(app, page):
    explanation = page.go_to_removal()
    app.click_on(page.chart(REMOVE), 5.5, 0)
    assert app.followed == explanation.costs.ids[5]
    app.show(maximised=("step", PROJECT))
    page.settle()
    example = page.bars(PROJECT)[1].example
    page.click_bar(PROJECT, 1)
    assert app.followed == example
    app.show(maximised=None)
    page.settle()
    first_map = page.map(PREDICT)
    app.click_on(first_map, *first_map.places[3])
    assert app.followed == first_map.model_image.ids[3]
    assert {page.followed_on_map(stage) for stage in range(4)} == {app.followed}


def test_the_strip_shows_each_lanes_history_and_jumps_to_its_ends(app):
    strip = StepDriver(app)
    app.set_lane(1, Lane("ogd"))
    record = app.seek(400).lanes[0].frame.trace.record
    left = int((record.removed == 0).argmax()) + 1
    app.follow(0)
    oldest = strip.history(0)
    assert (oldest.joined_link.text(), oldest.left_link.text()) == ("joined 1", f"left {left}")
    assert oldest.chart.curve.steps.tolist() == list(range(1, left))
    assert oldest.chart.curve.values[0] == pytest.approx(np.hypot(0.5, 0.5))
    assert strip.history_message(1) == "Stores no examples"
    oldest.joined_link.click()
    assert (app.settle().step, app.focus) == (1, 0)
    assert strip.history(0).chart.curve.steps.tolist() == [1]
    oldest.left_link.click()
    assert app.settle().step == left

    app.seek(400)
    app.follow(int((record.slot[:400] < 0).argmax()))
    assert strip.history(0).chart.message == "Never stored"
    strip.click_button("Stop following (Esc)")
    assert app.followed is None
    assert strip.strip.isHidden()


def test_the_strip_keeps_up_while_playing(app):
    strip = StepDriver(app)
    app.set_lane(0, Lane("mpa"))
    app.seek(5)
    app.follow(0)
    chart = strip.history(0).chart
    app.play()
    app.until(lambda: chart.curve and chart.curve.steps[-1] > 60)
    assert app.playing
    app.play_to_end()
    assert strip.history(0).chart.curve.steps[-1] == 5000
