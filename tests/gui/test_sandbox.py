import threading

import numpy as np
import pytest
from PySide6.QtTest import QTest

from bmpa.explain.sandbox import LEAST_GAMMA, MOST_GAMMA, Sandbox, SandboxExample
from bmpa_gui.charts.label_spreading import spread_out
from bmpa_gui.sandbox import sandbox_updater
from bmpa_gui.sandbox.sandbox_chart import MARKER_SIZE
from exports import save_picture, texts_in
from sandbox_driver import SandboxDriver


@pytest.fixture
def sandbox(app):
    assert app.window.tabs["Sandbox"].isHidden()
    app.command("View/Sandbox")
    return SandboxDriver(app)


def test_the_numbers_follow_a_drag_before_the_button_is_released(sandbox):
    assert sandbox.picks() == {"O": 1, "S": 5, "P": 3}
    assert len(sandbox.page.after.meeting_places()) == 4
    sandbox.grab(3)
    sandbox.move(place=0.95)
    assert sandbox.triangle.error > 0.99 * sandbox.triangle.removed
    assert sandbox.picks()["P"] != 3

    sandbox.move(place=sandbox.sandbox.examples[3].place + 0.005)  # It snaps onto the fourth.
    assert sandbox.triangle.error == 0
    assert sandbox.triangle.expressed == pytest.approx(0.6, abs=0.01)

    sandbox.move(up=-25)
    assert sandbox.picks()["S"] == 3
    sandbox.move(place=-3, up=2000)
    sandbox.let_go()
    assert sandbox.sandbox.examples[2] == (-1, 1)
    assert sandbox.sandbox.forgotten == 2


def test_a_click_chooses_the_example_and_the_sliders_set_gamma_and_progress(sandbox):
    page = sandbox.page
    sandbox.click(4)
    assert (sandbox.sandbox.forgotten, sandbox.sandbox.examples) == (3, Sandbox().examples)
    narrow = sandbox.triangle.error
    page.gamma_slider.setValue(page.gamma_slider.value() - 4)
    sandbox.settle()
    assert sandbox.sandbox.gamma == 8
    assert sandbox.triangle.error < narrow

    page.progress_slider.setValue(0)
    assert (page.triangle.progress, page.after.meeting_places()) == (0, [])
    page.play_button.click()
    sandbox.settle()
    assert page.triangle.progress == 1
    page.reset_button.click()
    assert sandbox.sandbox == Sandbox()


def test_the_keyboard_does_all_that_the_mouse_does(app, sandbox):
    sandbox.type("Tab", "Tab", "Return", "Up", *["Right"] * 9)
    assert sandbox.sandbox.forgotten == 1
    assert sandbox.sandbox.examples[1] == (Sandbox().examples[2].place, 0.6)
    assert sandbox.triangle.error == 0
    assert "#2 at -0.12" in sandbox.page.examples.accessibleDescription()
    assert app.step == 0
    sandbox.type(*["Tab"] * 4)
    assert not sandbox.page.examples.hasFocus()


def test_a_slow_learner_holds_up_neither_the_window_nor_the_last_change(sandbox, monkeypatch):
    release, threads, draw = threading.Event(), [], sandbox_updater.draw_sandbox

    def slow_draw(setup):
        threads.append(threading.current_thread())
        release.wait()
        return draw(setup)

    monkeypatch.setattr(sandbox_updater, "draw_sandbox", slow_draw)
    for _ in range(5):
        QTest.keyClick(sandbox.page.examples, "\r")
        sandbox.page.gamma_slider.setValue(sandbox.page.gamma_slider.value() + 1)
    assert not sandbox.page.is_up_to_date
    release.set()
    sandbox.settle()
    assert len(threads) == 2
    assert threading.main_thread() not in threads


def test_its_pictures_say_what_was_set_and_nothing_of_the_race(app, sandbox, monkeypatch, tmp_path):
    sandbox.click(5)
    texts = texts_in(save_picture(app, monkeypatch, tmp_path / "page.svg"))
    words = " ".join(texts)
    assert "The model without #5" in texts
    for part in ("Least error (P)", "γ = 16", "#5 at 0.44, weight −0.45"):
        assert part in words
    assert "Spirals" not in words
    chart = save_picture(app, monkeypatch, tmp_path / "chart.svg", sandbox.page.triangle)
    assert {"removed", "0.45"} <= set(texts_in(chart))

    app.command("View/Study")
    assert app.window.tabs["Sandbox"].isHidden()
    assert not app.window.commands.actions["File/Export/Copy picture"].isEnabled()


@pytest.mark.parametrize("seed", range(20))
def test_columns_of_figures_keep_their_order_and_never_overlap(seed):
    random = np.random.RandomState(seed)
    wanted, widths = np.sort(random.uniform(0, 600, 6)), random.uniform(20, 80, 6)
    centres = spread_out(wanted, widths, 100, 600)
    edges = np.column_stack([centres - widths / 2, centres + widths / 2]).ravel()
    assert np.diff([100, *edges, 600]).min() > -1e-9


def test_two_examples_on_one_spot_can_both_be_clicked(sandbox):
    sandbox.type("Tab", "Tab", "Up", *["Right"] * 9)
    assert sandbox.sandbox.examples[1] == sandbox.sandbox.examples[2]
    page = sandbox.page
    for number in (2, 3, 2):
        sandbox.click(number)
        assert sandbox.sandbox.forgotten == number - 1
        for pixels in (page.examples.marker_pixels(), page.after.marker_pixels(page.image)):
            across, up = np.abs(pixels[1] - pixels[2])
            assert across == 0 and up >= MARKER_SIZE


def test_undo_takes_back_one_gesture_at_a_time_and_leaves_the_race_alone(app, sandbox):
    app.edit(budget=7)
    history = [sandbox.sandbox]
    for places in ((0.2, 0.3), (0.6, 0.7)):
        sandbox.grab(3)
        for place in places:
            sandbox.move(place=place)
        sandbox.let_go()
        history.append(sandbox.sandbox)
    sandbox.click(1)
    history.append(sandbox.sandbox)
    sandbox.page.gamma_slider.setValue(0)
    history.append(sandbox.sandbox)
    sandbox.page.reset_button.click()
    for earlier in [*reversed(history), history[0]]:
        app.command("Edit/Undo")
        assert sandbox.sandbox == earlier
    assert (app.status_text, app.experiment.budget) == ("There is nothing to undo.", 7)
    app.command("Edit/Redo")
    assert sandbox.sandbox == history[1]
    app.command("View/Race")
    app.command("Edit/Undo")
    assert (sandbox.sandbox, app.experiment.budget) == (history[1], 20)


@pytest.mark.parametrize(
    "examples",
    [[(-0.5, 0), (0, 0), (0.5, 0)], [(1, 1)] * 8, [(-1, 0.5), (-0.98, -1), (-0.5, 1), (-1, 0)]],
    ids=["no weights", "all in one place", "huge shares"],
)
def test_odd_examples_keep_their_values_and_their_figures(
    app, sandbox, monkeypatch, tmp_path, examples
):
    for gamma in (LEAST_GAMMA, MOST_GAMMA):
        odd = Sandbox(tuple(SandboxExample(*each) for each in examples), gamma)
        app.window.state.sandbox.set(odd)
        sandbox.settle()
        texts = texts_in(save_picture(app, monkeypatch, tmp_path / f"{gamma}.svg"))
        assert texts.count("gone") == 1
        assert not any("nan" in text or "inf" in text for text in texts)
        assert len(sandbox.page.after.meeting_places()) == len(examples) - 1


def test_a_lesson_sets_it_up_plays_to_the_answer_and_gives_all_charts_back(app):
    app.open_lesson("bumps")
    app.settle()
    app.lesson.go_to_page(2)
    sandbox = SandboxDriver(app)
    page, (start, end) = sandbox.page, app.lesson.page.sandbox
    assert app.lesson_strip.isVisible()
    assert (sandbox.sandbox, page.charts()) == (start, [page.examples, page.after])
    (mark,) = app.lesson.page.marks
    assert page.marked_widgets(mark) == [page.after.parentWidget()]

    sandbox.click(1)
    app.press("3")
    app.press("PgDown")
    sandbox.settle()
    assert (sandbox.sandbox, app.lesson.prediction(2)) == (end, 2)
    app.press("PgUp")
    assert sandbox.sandbox == start
    app.press("Ctrl+L")
    assert len(page.charts()) == 4


def test_it_can_be_added_to_a_lesson_as_it_stands(app, sandbox):
    sandbox.click(5)
    app.command("Lessons/Add this view as a page")
    (page,) = app.window.lessons.editor.pane.lesson.pages
    assert (page.tab, page.sandbox) == ("Sandbox", (sandbox.sandbox, sandbox.sandbox))
