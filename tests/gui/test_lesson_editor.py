import json
import shutil
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from bmpa.lessons.finding import find_lesson
from bmpa.lessons.lesson import Mark
from bmpa.lessons.lesson_reader import read_lesson
from bmpa.pictures.data_map import Box
from bmpa.run.experiment import Lane
from bmpa_gui.lessons.editor.draft_keeper import abandoned_drafts
from lesson_driver import MARKS_LESSON, LessonDriver


@pytest.fixture
def teacher(app, monkeypatch):
    return LessonDriver(app, monkeypatch)


def titles(lesson):
    return [page.title for page in lesson.pages]


def test_a_lesson_is_written_saved_listed_and_edited_again(app, teacher, tmp_path):
    app.seek(30)
    teacher.add_page("Ask", "Who *wins*?")
    form = teacher.form
    teacher.click(form.run.runs)
    app.type_into(form.run.stop, "60")
    teacher.type(form.choices[0], "Oldest")
    teacher.type(form.choices[2], "Least error")
    teacher.click(form.right.button(2))
    teacher.type(form.explanation, "It loses least.")
    teacher.type(form.question, "Why?")
    teacher.click(form.controls["budget"])
    teacher.choose(form.marks.add_button.menu(), "Lane 3")
    teacher.type(form.marks.rows[0].words, "this one")
    assert teacher.marks(1)[0].label == "this one"
    app.edit(budget=5)
    app.follow(28)
    teacher.add_page("Small", "Five slots.")
    teacher.add_page("Spare", "To be deleted.")
    teacher.will_answer("Delete")
    teacher.click(teacher.pane.delete)
    teacher.click(teacher.pane.up)
    teacher.pane.pages.setCurrentRow(2)
    teacher.type(teacher.pane.recap, "Budgets **matter**.")
    teacher.type(teacher.pane.title, "Mine & more")
    teacher.will_save_to(tmp_path / "mine")
    QTest.keyClick(teacher.pane.title, Qt.Key.Key_S, Qt.KeyboardModifier.ControlModifier)

    lesson = read_lesson(tmp_path / "mine.json")
    small, ask = lesson.pages
    assert (lesson.title, lesson.recap) == ("Mine & more", ("Budgets **matter**.",))
    assert (small.experiment.budget, small.marks) == (5, (Mark(example=28),))
    assert (ask.experiment.budget, ask.start, ask.stop, small.runs) == (20, 30, 60, False)
    assert (ask.choices, ask.answer, ask.question) == (("Oldest", "Least error"), 1, "Why?")
    assert (ask.marks, ask.view.controls) == ((Mark(lane=2, label="this one"),), {"budget"})

    asked = teacher.will_answer(None)
    teacher.click(teacher.pane.close_editor)
    teacher.choose_lesson("Mine & more")
    assert teacher.pane is None and not asked and teacher.strip.words.text() == "Five slots."
    app.command("Lessons/Edit this lesson")
    teacher.type(teacher.form.title, "Tiny")
    teacher.click(teacher.pane.save)
    assert read_lesson(tmp_path / "mine.json").pages == (replace(small, title="Tiny"), ask)


@pytest.mark.parametrize(
    ("tab", "view"),
    [
        ("Race", {"metric": "recall:1", "map_box": Box(0, 0, 0.5, 0.5), "time_range": (5, 30)}),
        ("Race", {"metric": "windowed", "window": 7, "reference": True, "each_removal": True}),
        ("Step", {"maximised": ("step", 1), "projection_progress": 0.25, "step_code": True}),
    ],
)
def test_a_saved_page_shows_the_view_that_was_added(app, teacher, tmp_path, tab, view):
    app.seek(40)
    app.window.show_page(tab)
    app.show(**view)
    before = app.view
    teacher.add_page("One", "Text.")
    teacher.type(teacher.pane.title, "Mine")
    teacher.will_save_to(tmp_path / "mine.json")
    teacher.click(teacher.pane.save)
    teacher.press("Ctrl+N", "Ctrl+1")
    teacher.begin(tmp_path / "mine.json")
    assert (app.window.page, app.step) == (tab, 40)
    assert app.view == replace(before, controls=frozenset(), in_lesson=True)


def test_pages_on_the_study_tab_and_in_the_sandbox_are_saved(app, teacher, tmp_path):
    app.window.show_page("Study")
    in_form = app.window.pages["Study"].form.values.study()
    teacher.add_page("Many", "Runs.")
    app.window.show_page("Sandbox")
    teacher.add_page("Bumps", "Move them.")
    sandbox = app.window.state.sandbox
    start = sandbox.current
    sandbox.set(replace(start, gamma=2 * start.gamma))
    teacher.click(teacher.form.take_result)
    teacher.type(teacher.form.explanation, "Narrower.")
    teacher.type(teacher.pane.title, "Mine")
    teacher.will_save_to(tmp_path / "mine.json")
    teacher.click(teacher.pane.save)
    assert read_lesson(tmp_path / "mine.json").pages[1].sandbox == (start, sandbox.current)
    teacher.begin(tmp_path / "mine.json")
    assert in_form.tune and app.window.pages["Study"].form.values.study() == in_form
    teacher.press("Ctrl+L", "Ctrl+1")
    assert teacher.pane.isVisible() and app.window.minimumSizeHint().width() <= 1280


def test_saving_names_what_is_missing(app, teacher, tmp_path):
    teacher.will_save_to(tmp_path / "mine.json")
    teacher.add_page("", "")
    teacher.add_page("Second", "Fine.")
    form = teacher.form
    for message, mend in [
        ("The lesson needs a title", lambda: teacher.type(teacher.pane.title, "Mine")),
        ("Page 1 needs a title", lambda: teacher.type(form.title, "First")),
        (
            "needs a text",
            lambda: (teacher.type(form.text, "?"), teacher.type(form.choices[0], "a")),
        ),
        ("needs a second choice", lambda: teacher.type(form.choices[1], "b")),
        ("ticked as the right one", lambda: teacher.click(form.right.button(1))),
        ("needs an explanation", lambda: teacher.type(form.explanation, "So.")),
    ]:
        teacher.click(teacher.pane.save)
        assert message in teacher.pane.problem.text() and not (tmp_path / "mine.json").exists()
        assert teacher.pane.isAncestorOf(app.window.focusWidget())
        mend()
    teacher.click(teacher.pane.save)
    assert titles(read_lesson(tmp_path / "mine.json")) == ["First", "Second"]


def test_a_preview_is_the_students_view_and_keeps_no_answers(app, teacher, tmp_path):
    teacher.begin()
    app.command("Lessons/Edit this lesson")
    app.settle()
    teacher.type(teacher.form.text, "")
    teacher.form.text.setFocus()
    teacher.click(teacher.pane.preview)
    assert not teacher.pane.isVisible() and teacher.strip.words.text() == "…"
    assert app.window.focusWidget() is app.window.centralWidget()
    teacher.press("1", "PgDown", "PgDown", "Ctrl+L")
    assert teacher.pane.isVisible() and teacher.form.title.text() == "In your words"
    assert app.window.page == "Step" and not (tmp_path / "answers").exists()


def test_a_new_view_keeps_the_words_and_the_marks_that_it_can_show(app, teacher):
    teacher.begin()
    app.command("Lessons/Edit this lesson")
    app.settle()
    old = teacher.pane.page
    app.edit(budget=9)
    app.show(rows=frozenset({"mistakes"}))
    teacher.click(teacher.form.take_view)
    new = teacher.pane.page
    assert (new.experiment.budget, new.words, new.stop) == (9, old.words, old.stop)
    assert new.marks == old.marks[2:] and "removed" in teacher.pane.problem.text()


def test_a_shipped_lesson_is_saved_as_a_copy_with_its_claims(app, teacher, tmp_path):
    original = read_lesson(find_lesson("curse"))
    teacher.begin("curse")
    app.command("Lessons/Edit this lesson")
    for index in range(len(original.pages)):  # Going through the form must change nothing else.
        teacher.pane.pages.setCurrentRow(index)
        teacher.type(teacher.form.title, original.pages[index].title)
    teacher.will_save_to(tmp_path / "copy.json")
    teacher.click(teacher.pane.save)
    assert read_lesson(tmp_path / "copy.json").pages == original.pages


def test_an_unsaved_lesson_is_asked_about_and_can_be_kept_for_later(app, teacher, tmp_path):
    teacher.add_page("", "Half a thought")
    teacher.type(teacher.form.choices[0], "only one")
    asked = teacher.will_answer(None)
    assert not app.window.close() and len(asked) == 1
    teacher.begin(MARKS_LESSON)
    app.command("Lessons/Edit this lesson")
    assert len(asked) == 2 and teacher.form.text.text() == "Half a thought"
    teacher.will_answer("Keep for later")
    teacher.press("Ctrl+L")
    teacher.click(teacher.pane.close_editor)
    teacher.choose_lesson("No title (unsaved)")
    page = teacher.pane.page
    assert (page.title, page.text, page.choices) == ("", "Half a thought", ("only one",))
    teacher.will_answer("Discard")
    teacher.click(teacher.pane.close_editor)
    app.until(lambda: list((tmp_path / "drafts").iterdir()) == [])


def test_a_draft_outlasts_a_crash(app, teacher, tmp_path):
    teacher.add_page("Lost?", "No.")
    editor = app.window.lessons.editor
    app.until(lambda: any("No." in f.read_text("utf-8") for f in tmp_path.glob("drafts/l*.json")))
    assert abandoned_drafts(tmp_path) == []  # This window is still working on it.
    (draft,) = tmp_path.glob("drafts/l*.json")
    shutil.copy(draft, draft.with_name("lesson-crashed.json"))
    teacher.will_answer("Discard")
    editor.drafts.announce()
    app.until(editor.drafts.banner.isVisible)
    teacher.click(editor.drafts.banner.action)
    assert titles(teacher.pane.lesson) == ["Lost?"] and editor.has_unsaved_work


def test_a_resumed_draft_has_no_choice_ticked_that_was_not(app, teacher):
    teacher.add_page("One", "Text.")
    teacher.type(teacher.form.choices[0], "wrong")
    teacher.type(teacher.form.choices[1], "right")
    before = teacher.pane.page
    teacher.will_answer("Keep for later")
    teacher.click(teacher.pane.close_editor)
    teacher.choose_lesson("(unsaved)")
    assert (teacher.pane.page.choices, teacher.pane.page.answer) == (before.choices, None)


def test_a_draft_that_cannot_be_written_stays_in_the_editor(app, teacher, tmp_path):
    (tmp_path / "drafts").write_text("a file in the folder's place", encoding="utf-8")
    teacher.add_page("One", "Text.")
    teacher.will_answer("Keep for later")
    assert not app.window.close() and "cannot be" in app.banner_text
    (tmp_path / "drafts").unlink()
    assert app.window.close()
    assert [titles(draft.content) for draft in abandoned_drafts(tmp_path)] == [["One"]]


def test_a_view_with_a_lane_that_cannot_run_does_not_become_a_page(app, teacher):
    app.set_lane(0, Lane("fogd"))
    app.edit(kernel="polynomial")
    app.command("Lessons/Add this view as a page")
    assert teacher.pane is None
    assert app.banner_text.startswith("This view cannot be a page. Lane 1: ")


def test_what_is_typed_into_the_file_meanwhile_is_never_overwritten(app, teacher, tmp_path):
    path = shutil.copy(MARKS_LESSON, tmp_path / "mine.json")

    def type_into_file(**fields):
        content = json.loads(path.read_text(encoding="utf-8"))
        content["pages"][0] |= fields
        path.write_text(json.dumps(content), encoding="utf-8")

    teacher.begin(path)
    app.command("Lessons/Edit this lesson")
    app.settle()
    teacher.type(teacher.form.title, "From the editor")
    type_into_file(claims=[{"says": "Bold", "checks": ["rate(1) < 2"]}])
    teacher.click(teacher.pane.save)
    page = read_lesson(path).pages[0]
    assert (page.title, page.claims[0].says) == ("From the editor", "Bold")
    assert teacher.pane.page == page and teacher.pane.save.text() == "Saved"

    teacher.type(teacher.form.title, "From the editor again")
    type_into_file(title="From the file")
    asked = teacher.will_answer("Save as…")
    teacher.will_save_to(tmp_path / "copy.json")
    teacher.click(teacher.pane.save)
    assert asked == ["mine.json has been changed by another program."]
    assert titles(read_lesson(path))[0] == "From the file"
    assert titles(read_lesson(tmp_path / "copy.json"))[0] == "From the editor again"


def test_no_page_widens_a_small_window_that_has_the_editor(app, teacher):
    app.window.showNormal()
    app.window.resize(1280, 720)
    teacher.add_page("One", "Text.")
    for page in ("Study", "Step", "Sandbox", "Study", "Race"):
        app.window.show_page(page)
        app.settle()
        assert app.window.width() == 1280, page
    app.window.documents.open_named("drawing")
    app.until(app.window.race.drawing.isVisible)
    app.settle()
    assert app.window.width() == 1280


@pytest.mark.parametrize("formula", [r"$\gama$", r"$\frac{1}{2}^$"])
def test_a_formula_that_cannot_be_typeset_is_pointed_out(app, teacher, formula):
    teacher.add_page("One", rf"Either $\gamma \backslash x$ or {formula}, for $5.")
    problem = teacher.form.text.problem
    app.until(problem.isVisible)
    assert problem.text().startswith(f"{formula} cannot be typeset")
