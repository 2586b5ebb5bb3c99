"""Taking and writing lessons through the window's widgets."""

from pathlib import Path

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog

MARKS_LESSON = Path(__file__).parent / "fixtures" / "lesson-v2-marks.json"


class LessonDriver:
    def __init__(self, app, monkeypatch):
        self.app = app
        self._monkeypatch = monkeypatch
        self.controller = app.lesson
        self.strip = app.lesson_strip

    pane = property(lambda self: self.app.window.lessons.editor.pane)
    form = property(lambda self: self.pane.form)

    def begin(self, lesson=MARKS_LESSON):
        self.app.open_lesson(lesson)
        self.app.settle()

    def press(self, *keys):
        for key in keys:
            self.app.press(key)
            self.app.settle()

    def click(self, button):
        assert button.isVisible() and button.isEnabled()
        button.click()
        self.app.settle()

    def type(self, field, text):
        field = field.focusProxy() or field
        field.setFocus()
        field.selectAll()
        QTest.keyClick(field, Qt.Key.Key_Backspace)
        QTest.keyClicks(field, text)

    def choose(self, menu, text):
        """Open a menu, and choose the first entry that has this text in it."""
        menu.aboutToShow.emit()
        next(a for a in menu.actions() if text in a.text() and a.isVisible()).trigger()
        self.app.settle()

    def open_chooser(self):
        self.app.press("Ctrl+Shift+L")
        self.app.until(QApplication.activeModalWidget)
        return QApplication.activeModalWidget()

    def choose_lesson(self, text):
        """Open the first lesson in the list that has this text in its title."""
        chooser = self.open_chooser()
        chooser.titles.setCurrentItem(chooser.titles.findItems(text, Qt.MatchFlag.MatchContains)[0])
        QTest.keyClick(chooser.titles, Qt.Key.Key_Return)
        self.app.window.activateWindow()
        self.app.settle()

    def will_save_to(self, path):
        self._monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))

    def will_answer(self, answer):
        """Have the questions of lessons answered so, and return a list that collects them."""
        asked = []

        def ask(_parent, question, _detail, *answers):
            assert answer is None or answer in answers
            asked.append(question)
            return answer

        for module in ("commands", "editor.commands", "editor.pane"):
            self._monkeypatch.setattr(f"bmpa_gui.lessons.{module}.ask", ask)
        self._monkeypatch.setattr("bmpa_gui.widgets.closing_question.ask", ask)
        return asked

    def marks(self, count):
        """Wait until so many marks are on screen, and return their shapes."""
        overlay = self.app.window.lessons.marks
        self.app.until(lambda: (len(overlay.shapes()) if overlay.isVisible() else 0) == count)
        return overlay.shapes() if count else []

    def place_of(self, widget, point=None):
        """Return a point of a widget, by default its centre, as the marks count pixels."""
        point = widget.rect().center() if point is None else point
        corner = widget.mapTo(self.app.window.lessons.marks.parentWidget(), QPoint())
        return QPointF(corner + point)

    def add_page(self, title, text):
        self.app.command("Lessons/Add this view as a page")
        self.app.settle()
        self.type(self.form.title, title)
        self.type(self.form.text, text)

    def save_report(self, name, path):
        self._monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: (name, True))
        self.will_save_to(path)
        self.app.command("Lessons/Save a report…")
        self.app.until(lambda: self.app.banner_text)
        self.app.settle()
        return path.read_text(encoding="utf-8")
