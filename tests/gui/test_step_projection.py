"""The Step page's triangle, slider, symbols and code, through the real window."""

import re
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from bmpa.errors import BmpaError
from bmpa.playback.questions import StepQuestion
from bmpa.run.experiment import Experiment, Lane
from bmpa_gui.step import scrubber
from bmpa_gui.step.symbols import SYMBOLS
from bmpa_gui.widgets.formatting import number_text
from exports import save_picture, texts_in
from step_driver import PREDICT, PROJECT, REMOVE, UPDATE, StepDriver

# This matches the symbols that have a definition, words, and operators.
NOT_UNDEFINED = re.compile(r"⟨.+?⟩|\\text\{.+?\}|\\(quad|cdot|frac|sqrt|max|min|leftarrow)")


def pictures(page):
    page.page.grab()  # This carries out any change of the layout.
    return [chart.grab().toImage() for chart in page.visible_charts if chart.isVisible()]


@pytest.fixture
def page(app):
    app.press("Ctrl+2")
    return StepDriver(app)


def test_the_slider_moves_the_triangle_the_map_and_the_error_together(app, page, monkeypatch):
    removal = page.go_to_removal().removal
    assert page.triangle.isVisible()
    assert (page.triangle.triangle, page.triangle.progress) == (removal.triangle, 1)
    projected = page.map(PROJECT).model_image.weights

    page.click_button("dropped")
    page.settle()
    assert page.stages[PROJECT].map_caption.remark == f"error {number_text(removal.drop_error)}"
    dropped = page.map(REMOVE).model_image.weights
    assert page.map(PROJECT).model_image.weights == pytest.approx(dropped)

    QTest.mouseClick(page.slider, Qt.MouseButton.LeftButton)
    page.settle()
    assert page.triangle.progress == app.view.projection_progress == pytest.approx(0.5, abs=0.05)

    monkeypatch.setattr(scrubber, "_PLAY_MS", 50)
    app.press("J")
    app.until(lambda: app.view.projection_progress == 1)
    page.settle()
    assert page.map(PROJECT).model_image.weights == pytest.approx(projected)
    assert page.stages[PROJECT].map_caption.title == "After projecting"

    app.show(projection_progress=0.25)  # as a lesson does
    page.settle()
    assert (page.slider.value(), page.triangle.progress) == (25, 0.25)

    app.seek(1)
    page.settle()
    assert page.triangle.triangle is None and not page.slider.isEnabled()
    app.press("J")
    assert "next removal" in app.status_text


def test_one_feature_is_bumps_in_every_stage_on_one_scale(app, page):
    app.open(Experiment("line", budget=5, limit=200))
    app.settle()
    page.go_to_removal(after=12)
    assert all(page.map(stage).bumps for stage in range(4))
    [whole] = {page.map(stage).spans for stage in range(4)}
    app.show(maximised=("step", PROJECT), projection_progress=0.3)
    page.settle()
    (left, right), scores = page.map(PROJECT).spans
    assert right - left < whole[0][1] - whole[0][0]
    app.show(projection_progress=1.0)
    page.settle()
    assert page.map(PROJECT).spans == ((left, right), scores)
    assert page.chart(PROJECT).isVisible() and page.triangle.isVisible()

    app.set_lane(0, Lane("bsgd"))  # It shows no stages, and moves its stored examples.
    app.show(maximised=None)
    page.go_to_removal(after=50)
    assert page.map_data(-1).curves_before is not None


def test_every_symbol_is_defined_and_lights_something_up(app, page):
    app.edit(lanes=(Lane("bmpa-o"), Lane(params={"cap": 0.9}), Lane("mpa", {"kernel": "linear"})))
    app.set_focus(0)
    app.settle()
    page.go_to_removal()
    seen = set()
    for lane in range(3):
        app.set_focus(lane)
        page.settle()
        if lane == 1:
            page.go_to_removal()
        app.until(lambda: page.is_typeset)
        for stage, text in enumerate(page.stages):
            for formula in text.formulas:
                assert not re.search("[A-Za-z]", NOT_UNDEFINED.sub("", formula.symbols)), formula
            for symbol in set(text.symbols) - seen:
                seen.add(symbol)
                plain = pictures(page)
                page.point_at_symbol(stage, symbol.latex)
                assert symbol.meaning in page.panel.footer.definition.accessibleName()
                assert pictures(page) != plain, symbol
                page.leave_formulas(stage)
                assert pictures(page) == plain, symbol
    assert seen == set(SYMBOLS)


def test_a_symbol_lights_up_its_own_examples(app, page):
    explanation = page.go_to_removal()
    project = page.map(PROJECT)
    page.point_at_symbol(PROJECT, "a_q")
    assert project.highlighted_examples() == [explanation.removed]
    page.point_at_symbol(PROJECT, "a_i")
    assert set(project.highlighted_examples()) == set(explanation.removal.remaining_ids)
    page.point_at_symbol(PROJECT, "k_q")
    assert {link.one for link in project.highlighted_links()} == {explanation.removed}
    page.point_at_symbol(PROJECT, "K")
    assert explanation.removed not in {link.one for link in project.highlighted_links()}
    page.point_at_symbol(PROJECT, "e")
    assert list(page.triangle.highlighted_sides) == ["error"]


def test_the_code_marks_the_current_stage_and_is_exported(app, page, monkeypatch, tmp_path):
    removal = page.go_to_removal().removal
    assert not page.panel.code.isVisible()
    page.click_button("Show the code")
    page.settle()
    for stage, operation in ((PREDICT, "scores("), (UPDATE, "add_example("), (REMOVE, "choose_")):
        page.point_at_stage(stage)
        assert any(operation in line for line in page.marked_code)
        assert not any(line.startswith("def ") for line in page.marked_code)
    app.show(maximised=("step", PROJECT), projection_progress=0.5)
    page.settle()
    [line] = page.marked_code
    assert line.startswith("remove_and_project(")

    text = " ".join(texts_in(save_picture(app, monkeypatch, tmp_path / "page.svg")))
    error = number_text(removal.triangle.error_at(0.5))
    for wanted in ("remove_and_project", "copy so far", f"error {error}"):
        assert wanted in text
    assert "Hide the code" not in text and "Point at" not in text

    app.press("Ctrl+U")
    assert not page.panel.code.isVisible()
    app.window.show_page("Race")
    app.press("Ctrl+U")
    assert app.window.page == "Step" and app.view.step_code


def test_a_removal_by_hand_is_called_the_users_choice(app, page):
    app.open_file(Path(__file__).parents[1] / "fixtures" / "version-2-choices.bmpa.json")
    app.until(lambda: app.experiment.lanes[0].is_by_hand)
    app.set_focus(0)
    app.press("Ctrl+2")
    removed = page.go_to_removal(after=1).removed
    assert f"You chose #{removed + 1}." in page.stages[REMOVE].sentence


@pytest.mark.parametrize("learner", ["river:tree.HoeffdingTreeClassifier", "bmpa-p"])
def test_exporting_a_step_that_will_never_be_shown_says_so(
    app, page, monkeypatch, tmp_path, learner
):
    def fail(*_):
        raise BmpaError("the step went another way")

    monkeypatch.setattr(StepQuestion, "__call__", fail)
    app.edit(lanes=(Lane(learner),))
    app.seek(30)
    app.until(lambda: "cannot be" in page.notice_text)
    assert not save_picture(app, monkeypatch, tmp_path / "step.png").exists()
    assert "step" in app.banner_text
