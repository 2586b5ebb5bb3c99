"""Predictions that lock, goals, the change on Reveal, and pages as they were left."""

import json
from pathlib import Path

import pytest
from PySide6.QtWidgets import QFileDialog

from bmpa.lessons.lesson import Goal
from bmpa.lessons.lesson_reader import read_lesson
from bmpa.run.experiment import Experiment
from bmpa.run.run import Run
from bmpa.run.stream import open_stream
from bmpa.units import percent
from bmpa_gui.lessons.summary_dialog import SummaryDialog
from lesson_driver import LessonDriver

FIXTURES = Path(__file__).parents[1] / "fixtures"
GOAL_LESSON = FIXTURES / "lesson-v3-goal.json"


@pytest.fixture
def user(app, monkeypatch):
    return LessonDriver(app, monkeypatch)


def picks(user):
    return [choice.picked for choice in user.strip.choices[:2]]


def edit(app, **changes):
    app.edit(**changes)
    app.settle()


@pytest.mark.parametrize("start", ["PgDown", "Space", "Right"])
def test_a_prediction_locks_when_the_run_starts(user, start):
    user.begin(FIXTURES / "lesson-v1.json")
    user.press("2", "1", start, "2")
    user.click(user.strip.reset)
    user.press("2")
    assert picks(user) == [True, False] and not user.strip.choices[1].isEnabled()
    assert user.strip.verdict.text() == "Your prediction is locked."
    user.press("PgDown")
    assert user.strip.verdict.text() == "Your prediction was wrong."


def test_no_prediction_can_be_made_after_the_outcome(user):
    user.begin(GOAL_LESSON)
    user.press("PgDown", "PgUp", "1")
    assert picks(user) == [False, False] and user.strip.verdict.text() == "You made no prediction."


def test_a_class_does_not_see_the_rehearsal_and_nothing_is_lost(app, user):
    user.begin(GOAL_LESSON)
    user.press("2", "PgDown", "PgDown")
    edit(app, budget=20)
    # Going back must not show the first page's outcome, which would keep the class from voting.
    user.press("PgDown", "F5", "PgUp", "PgUp")
    assert picks(user) == [False, False]
    user.press("1", "PgDown")
    assert user.strip.verdict.text() == "Your prediction was right."
    user.press("PgDown")
    assert app.experiment.budget == 40 and "so far" not in user.strip.words.text()
    edit(app, budget=30)
    user.press("PgUp", "F5")
    assert picks(user) == [False, True]
    assert [each.budget for each in user.controller.answers.of_page(1).tries] == [20, 30]


def test_reveal_changes_a_setting_and_back_undoes_it(app, user):
    user.begin(GOAL_LESSON)
    user.press("PgDown")
    assert (app.experiment.budget, app.view.metric, app.step) == (40, "windowed", 600)
    assert app.has_previous_curves and user.controller.answer.experiment is None
    user.press("PgUp")
    assert (app.experiment.budget, app.view.metric) == (10, "cumulative")


@pytest.mark.parametrize("key", ["PgDown", "Space", "End"])
def test_a_run_is_made_with_the_change(app, user, key):
    user.begin(GOAL_LESSON)
    user.choose(user.strip.pages.menu(), "3. ")
    assert app.experiment.gamma == 16
    user.press(key)
    assert (app.experiment.gamma, app.step, user.controller.revealed) == (4, 40, True)


def test_a_goal_is_measured_at_the_stop_and_each_setting_is_one_try(app, user):
    user.begin(GOAL_LESSON)
    user.choose(user.strip.pages.menu(), "2. ")
    assert "under 15 % for Least error" in user.strip.words.text()
    assert not user.controller.answer.tries
    chart = app.race_page.chart("mistakes")
    (line,) = [series.curve for series in chart.series if series.title == "Goal"]
    assert set(line.values) == {0.15} and line.steps[-1] == 600
    expected = []
    for budget in (25, 5):
        edit(app, budget=budget)
        run = Run(open_stream(app.experiment), app.experiment.plan(app.experiment.lanes[1]))
        run.advance(600)
        expected.append((f"B = {budget}", percent(run.trace.mistakes[600] / 600), budget == 25))
    assert "Not reached" in user.strip.words.text() and "B = 25" in user.strip.words.text()
    edit(app, budget=25)
    assert "Reached" in user.strip.words.text()
    app.seek(100)
    edit(app, budget=24)
    assert "It counts at step 600." in user.strip.words.text()
    tries = user.controller.answer.tries
    assert [(each.setting, each.result, each.reached) for each in tries] == expected
    user.press("Ctrl+L")
    assert "Goal" not in [series.title for series in chart.series]


def test_a_report_lists_the_tries_and_no_outcome_that_was_not_seen(app, user, tmp_path):
    user.begin(GOAL_LESSON)
    user.press("1")
    user.choose(user.strip.pages.menu(), "2. ")
    edit(app, budget=25)
    html = user.save_report("Ada", tmp_path / "report.html")
    assert "under 15 %" in html and "<li>B = 25: " in html
    assert [words for words in ("What happens", "There are fewer", "close") if words in html] == []
    user.choose(user.strip.pages.menu(), "1. ")
    user.press("2")
    assert picks(user) == [False, True]


def test_reports_are_summarised_as_plain_text_and_as_a_table(app, user, tmp_path, monkeypatch):
    user.begin(GOAL_LESSON)
    user.press("1", "PgDown")
    user.save_report("<b>Ada</b>", tmp_path / "ada.html")
    files = [str(tmp_path / "ada.html"), str(GOAL_LESSON)]
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: (files, ""))
    app.command("Lessons/Summarise reports…")
    app.until(lambda: app.window.findChild(SummaryDialog))
    dialog = app.window.findChild(SummaryDialog)
    text = dialog.text.toPlainText()
    assert text.startswith(f"Skipped {GOAL_LESSON}") and "Twice the room (1 of 1 right)" in text
    user.will_save_to(tmp_path / "class.csv")
    user.click(dialog.save)
    assert "<b>Ada</b>,Room for less," in (tmp_path / "class.csv").read_text(encoding="utf-8")


def test_going_back_shows_what_the_report_holds(app, user):
    user.begin(GOAL_LESSON)
    user.press("PgDown")
    edit(app, budget=33)
    user.press("PgDown")
    edit(app, budget=22)
    app.seek(123)
    user.press("PgDown", "PgUp")
    assert (app.experiment.budget, app.step) == (22, 123)
    user.press("PgUp")
    assert app.experiment.budget == 33
    user.press("Ctrl+L")
    user.begin(GOAL_LESSON)
    assert app.experiment.budget == 33 and user.controller.revealed
    user.click(user.strip.reset)
    assert user.controller.answer.experiment is None
    user.press("PgDown", "PgDown")
    edit(app, budget=40)  # This is the page's own again.
    assert user.controller.answer.experiment is None


def test_a_goal_a_change_and_a_table_go_into_a_lesson_without_json(app, user, tmp_path):
    table = tmp_path / "plants.csv"
    table.write_bytes(_table())
    app.open(Experiment(str(table), budget=4), step=40)
    app.settle()
    user.add_page("Plants", "More room?")
    user.click(user.form.take_result)
    assert "Change a setting first" in user.pane.problem.text()
    edit(app, budget=8)
    user.click(user.form.take_result)
    assert user.form.change.text() == "The page changes to B = 8."
    user.type(user.form.explanation, "It helps.")
    user.click(user.form.goal.is_set)
    user.form.goal.target.setValue(12.5)
    user.click(user.form.goal.smallest_budget)
    user.type(user.pane.title, "Mine")
    user.will_save_to(tmp_path / "mine.json")
    user.click(user.pane.save)
    assert "It carries plants.csv" in app.banner_text
    table.unlink()
    (page,) = read_lesson(tmp_path / "mine.json").pages
    assert page.goal == Goal(0.125, smallest_budget=True) and page.view.controls == {"budget"}
    user.begin(tmp_path / "mine.json")
    user.press("PgDown")
    assert (app.experiment.budget, app.step) == (8, 40)


def test_a_lesson_asks_once_where_its_large_table_is(app, user, tmp_path, monkeypatch):
    lesson = tmp_path / "lesson.json"
    text = GOAL_LESSON.read_text(encoding="utf-8")
    lesson.write_text(text.replace('"plants.csv": ', '"other.csv": '), encoding="utf-8")
    (tmp_path / "moved.csv").write_bytes(_table())
    app.open_lesson(lesson)
    app.until(lambda: app.banner_text.endswith("plants.csv is not beside the lesson. Where is it?"))
    monkeypatch.setattr(
        QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "moved.csv"), "")
    )
    user.click(app.window.banner.action)
    user.press("Ctrl+L")
    user.begin(lesson)
    assert user.controller.lesson.pages[2].experiment.data.name == str(tmp_path / "moved.csv")


def _table():
    return Path(read_lesson(GOAL_LESSON).pages[2].experiment.data.name).read_bytes()


def test_reveal_moves_the_slider_of_a_step_page(app, user, tmp_path):
    content = json.loads(GOAL_LESSON.read_text(encoding="utf-8"))
    view = {"tab": "Step", "projection_progress": 0}
    then = {"view": {"projection_progress": 1}}
    content["pages"] = [content["pages"][0] | {"view": view, "then": then, "step": 30}]
    (tmp_path / "step.json").write_text(json.dumps(content), encoding="utf-8")
    user.begin(tmp_path / "step.json")
    assert app.view.projection_progress == 0
    user.press("PgDown")
    assert (app.window.page, app.step, app.view.projection_progress) == ("Step", 30, 1)


@pytest.mark.parametrize(
    ("metric", "target"), [("windowed", 0.1), ("holdout", 0.1), ("kappa", 0.8), ("recall", 0.8)]
)
def test_a_goal_is_in_the_measure_of_the_chart(app, user, tmp_path, metric, target):
    content = json.loads(GOAL_LESSON.read_text(encoding="utf-8"))
    experiment = content["pages"][0]["experiment"] | {"holdout": 0.2}
    page = {"experiment": experiment, "step": 450, "view": {"metric": metric}}
    content["pages"] = [content["pages"][1] | page | {"goal": {"lane": 2, "target": target}}]
    (tmp_path / "goal.json").write_text(json.dumps(content), encoding="utf-8")
    user.begin(tmp_path / "goal.json")
    chart, shown = app.race_page.chart("mistakes"), []
    for budget in (3, 60):
        edit(app, budget=budget)
        shown.append(chart.figure(chart.series[-1].curve.values[-1]))
    tries = user.controller.answer.tries
    assert [(each.result, each.reached) for each in tries] == [(shown[0], False), (shown[1], True)]
