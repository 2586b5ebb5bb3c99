import json
from dataclasses import replace
from pathlib import Path
from typing import get_args

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from bmpa.data.dataset import DRAWING
from bmpa.lessons import lesson as lesson_format
from bmpa.lessons.finding import shipped_lessons
from bmpa.pictures.view_options import ALL_CONTROLS
from bmpa.run.experiment import Lane
from bmpa_gui.charts.chart_registry import chart_names
from bmpa_gui.state import view
from bmpa_gui.state.document import MOST_LANES
from bmpa_gui.widgets.theme import theme

FIXTURE = Path(__file__).parents[1] / "fixtures" / "lesson-v1.json"


def begin(app, lesson=FIXTURE):
    app.open_lesson(lesson)
    app.settle()
    return app.lesson, app.lesson_strip


def press(app, *keys):
    for key in keys:
        app.press(key)
        app.settle()


def click(app, button):
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)
    app.settle()


def state(app):
    s, words = app, app.lesson_strip.words.text()
    extras = list(s.colour_indices), s.has_previous_curves, s.followed, s.focus, s.speed
    return s.experiment, s.view, s.step, extras, app.window.page, words


def edited(folder, change):
    content = json.loads(FIXTURE.read_text(encoding="utf-8"))
    change(content["pages"])
    (folder / "mine.json").write_text(json.dumps(content), encoding="utf-8")
    return folder / "mine.json"


def test_the_format_names_only_what_the_window_has(app):
    assert set(lesson_format.BUILT_IN_CHARTS) <= set(chart_names())
    assert set(lesson_format.CONTROLS) <= set(ALL_CONTROLS)
    assert set(get_args(lesson_format.MetricName)) == {*view.METRICS, *view.SCORES, "recall"}
    assert set(get_args(lesson_format.TabName)) <= set(app.window.tabs)
    assert lesson_format.MOST_LANES <= MOST_LANES


def test_a_page_sets_up_asks_runs_and_explains(app):
    _, strip = begin(app)
    assert app.step == 10 and app.race_page.charts() == [app.race_page.chart("mistakes")]
    assert [name for name, c in app.sidebar.controls.items() if c.isVisible()] == ["budget"]
    assert strip.words.text() == "Who <i>wins</i>?"
    assert strip.words.rich_text.document.toPlainText() == "Who <i>wins</i>?"
    click(app, strip.choices[1])
    press(app, "1")
    assert [(c.picked, c.right) for c in strip.choices[:2]] == [(True, None), (False, None)]
    assert app.view.rows == {"mistakes"}
    click(app, strip.forward)
    press(app, "2")
    assert app.step == 400 and strip.words.text().startswith("Least error wins")
    assert [(c.picked, c.right) for c in strip.choices[:2]] == [(True, False), (False, True)]


def test_space_stops_where_the_page_does(app):
    controller, _ = begin(app)
    press(app, "Space")
    assert app.step == 400 and controller.revealed


def test_no_answer_is_given_for_another_experiment(app):
    controller, _ = begin(app)
    app.edit(budget=40)
    press(app, "Space")
    assert not controller.revealed
    press(app, "PgDown")
    assert controller.revealed and app.experiment.budget == 20


def test_reset_undoes_any_meddling(app):
    controller, strip = begin(app)
    for index, step in enumerate([10, 400, 0]):
        controller.turn_to(index)
        app.settle()
        fresh = state(app)
        app.add_lane(Lane("bmpa-s"), 0)
        app.remove_lane(1)
        app.edit(gamma=3.0)
        press(app, "Right", "+", "Ctrl+1")
        click(app, strip.reset)
        assert state(app) == fresh and app.step == step


def test_a_second_click_skips_a_slow_run_and_the_recap_follows(app):
    controller, strip = begin(app)
    press(app, *["PgDown"] * 4)
    app.press("PgDown")
    assert app.playing and strip.forward.text() == "Skip"
    press(app, "PgDown")
    assert app.step == 600 and strip.forward.text() == "Recap"
    press(app, "PgDown")
    assert app.step == 600 and strip.forward.text() == "Finish"
    assert strip.heading.title == "Recap" and controller.page.title in strip.words.text()
    press(app, "PgDown")
    assert controller.lesson is None


@pytest.mark.parametrize("by_opening", [False, True])
def test_leaving_restores_the_view_and_the_keys(app, by_opening):
    press(app, "4")
    before, speed = app.view, app.speed
    begin(app, "curse")
    _, strip = begin(app)
    app.press("Ctrl+N" if by_opening else "Ctrl+L")
    app.settle()
    assert replace(app.view, metric=before.metric) == before and app.speed == speed
    assert not strip.isVisible() and app.sidebar.data.isVisible()
    press(app, "1")
    assert "mistakes" not in app.view.rows


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda pages: pages[1].pop("text"), "page 2: the page lacks 'text'"),
        (lambda pages: pages[2]["experiment"].update(data="gone.csv"), "page 3: experiment: data"),
    ],
)
def test_a_broken_lesson_changes_nothing(app, tmp_path, change, message):
    before = state(app)
    app.open_file(edited(tmp_path, change))
    app.until(lambda: app.banner_text)
    assert message in app.banner_text and state(app) == before


def test_an_unsaved_drawing_is_not_replaced_unasked(app, monkeypatch):
    app.choose_data(DRAWING)
    app.settle()
    app.drawing_bar.add_point((0.1, 0.2), True)
    monkeypatch.setattr("bmpa_gui.documents.saving.ask", lambda *_: None)
    controller, _ = begin(app)
    assert controller.lesson is None and app.experiment.data.points


def test_a_teacher_edits_the_file_rereads_and_checks(app, tmp_path):
    _, strip = begin(app, edited(tmp_path, lambda pages: None))
    press(app, "PgDown", "PgDown")

    def change(pages):
        pages[1]["text"] = "Long. " * 2000
        pages[0]["claims"][0]["checks"][0] = "rate(1) < rate(2)"

    edited(tmp_path, change)
    app.command("Lessons/Read the file again")
    app.settle()
    assert strip.words.text().startswith("Long.") and strip.height() < app.window.height() / 2
    app.command("Lessons/Check its claims")
    app.until(lambda: app.banner_text)
    assert app.banner_text.startswith("1 of 3 checks fail. Page 1")


def test_the_first_lesson_is_offered_once(app):
    window = app.window
    window.lessons.offer_on_first_launch()
    click(app, window.banner.action)
    assert app.lesson.lesson.path == next(iter(shipped_lessons().values()))
    window.lessons.offer_on_first_launch()
    assert not window.banner.isVisible()


@pytest.mark.parametrize(("size", "scale"), [((1280, 720), 1.0), ((1024, 768), 1.2)])
def test_a_clicker_goes_through_every_lesson_and_all_words_fit(app, size, scale):
    window = app.window
    theme.apply(scale=scale)
    window.resize(*size)
    controller, strip = begin(app, next(iter(shipped_lessons())))
    heights = {}
    while controller.lesson is not None:
        app.qtbot.wait(1)
        heights.setdefault(controller.lesson.path, set()).add(strip.height())
        room = strip.words.parentWidget()
        assert strip.words.heightForWidth(room.width()) <= room.height(), controller.page.title
        app.press("PgDown")
        app.until(lambda: not app.busy)
    assert list(heights) == list(shipped_lessons().values())
    limit = 0.25 * size[1]
    assert {p.name: h for p, h in heights.items() if len(h) > 1 or max(h) >= limit} == {}
