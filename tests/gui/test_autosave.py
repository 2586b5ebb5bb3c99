"""What is typed reaches the disk soon and in the background, or else the user is asked."""

import os
import threading

import pytest
from PySide6.QtCore import QObject
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from bmpa.errors import BmpaError
from bmpa_gui.state import autosave as autosave_module
from bmpa_gui.state.autosave import Autosave, AutosavedFile, find_files
from bmpa_gui.state.messages import Messages
from bmpa_gui.widgets.modal_task import run_modally
from lesson_driver import LessonDriver


@pytest.fixture
def autosave(qapp, tmp_path):
    parent = QObject()
    autosave = Autosave(tmp_path, Messages(parent), parent)
    yield autosave
    autosave.close()
    parent.deleteLater()


@pytest.fixture
def student(app, monkeypatch):
    """A student at a question that is answered in writing."""
    student = LessonDriver(app, monkeypatch)
    student.begin()
    student.choose(student.strip.pages.menu(), "2. ")
    return student


def stored_answers(folder):
    return "".join(file.read_text("utf-8") for file in folder.glob("answers/[!.]*.json"))


def test_only_the_latest_request_is_written_and_not_by_the_gui_thread(autosave, qtbot):
    calls = []
    file = autosave.new_file("notes/note-*.json")
    file.save(lambda _: calls.append("replaced"), "A note")
    file.save(lambda _: calls.append(threading.current_thread()), "A note")
    qtbot.waitUntil(lambda: not file.is_pending)
    assert len(calls) == 1 and calls[0] not in ("replaced", threading.main_thread())


def test_a_window_touches_its_lock_and_keeps_it_however_old_it_looks(autosave, qtbot, monkeypatch):
    file = autosave.new_file("note-*.json")
    file.save(lambda path: path.touch(), "A note")
    qtbot.waitUntil(lambda: not file.is_pending)
    lock = file.path.with_suffix(".lock")
    os.utime(lock, (0, 0))
    assert not AutosavedFile(file.path).claim()
    monkeypatch.setattr(autosave_module, "_TOUCH_SECONDS", 0)
    qtbot.waitUntil(lambda: lock.stat().st_mtime > 0)
    autosave.close()
    assert [found.is_in_use for found in find_files(autosave.folder, "*.json", str)] == [False]


def test_a_fresh_lock_from_another_computer_is_respected(tmp_path):
    (tmp_path / "note.lock").write_text("4242\npython\nanother-computer\n01234567\n\n", "utf-8")
    assert not AutosavedFile(tmp_path / "note.json").claim()


def test_an_answer_is_written_while_it_is_still_being_typed(app, student, tmp_path):
    def type_on():
        QTest.keyClicks(student.strip.writing, "a")
        return "aaa" in stored_answers(tmp_path)

    app.until(type_on)


def test_a_failed_save_is_reported_and_tried_again(app, student, tmp_path):
    (tmp_path / "answers").write_text("a file in the folder's place", encoding="utf-8")
    student.type(student.strip.writing, "My essay")
    app.until(lambda: app.banner_text.startswith("Your answers cannot be saved"))
    student.press("Ctrl+L")
    student.begin()
    assert student.controller.answers.of_page(1).written == "My essay"
    (tmp_path / "answers").unlink()
    app.until(lambda: "My essay" in stored_answers(tmp_path))


def test_closing_asks_about_answers_that_cannot_be_saved(app, student, tmp_path):
    (tmp_path / "answers").write_text("a file in the folder's place", encoding="utf-8")
    student.type(student.strip.writing, "My essay")
    asked = student.will_answer(None)
    assert not app.window.close() and "cannot be saved" in asked[0]
    (tmp_path / "answers").unlink()
    assert app.window.close() and len(asked) == 1
    assert "My essay" in stored_answers(tmp_path)


@pytest.mark.parametrize("is_cancelled", [False, True])
def test_a_slow_save_shows_a_dialog_that_can_cancel_it(qtbot, is_cancelled):
    window, may_end = QWidget(), threading.Event()
    qtbot.addWidget(window)

    class DialogWatcher(QObject):
        def timerEvent(self, _event):
            if dialog := QApplication.activeModalWidget():
                dialog.close() if is_cancelled else may_end.set()

    DialogWatcher(window).startTimer(20)
    if is_cancelled:
        with pytest.raises(BmpaError, match="cancelled"):
            run_modally(window, "Saving", may_end.wait)
        may_end.set()
    else:
        assert run_modally(window, "Saving", may_end.wait) is True
