"""The field in which a teacher types a lesson's text."""

from collections.abc import Mapping

from PySide6.QtCore import QSignalBlocker, QTimer, Signal
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from bmpa.lessons.markup import formulas_in, plain_text
from bmpa_gui.lessons.rich_text import RichLabel
from bmpa_gui.state.task import Task
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.basic import column, label
from bmpa_gui.widgets.theme import theme
from bmpa_gui.widgets.typesetter import typeset_each

_TYPESETTING_DELAY = 300  # milliseconds after the last key press


class MarkupEdit(QWidget):
    """A text box. If the text has any markup, it shows below how that will look."""

    edited = Signal()  # by the user, and not by `set_text`

    def __init__(self, name: str, placeholder: str, lines: int) -> None:
        super().__init__()
        self._lines = lines
        self._svgs: Mapping[str, str] = {}
        self._task: Task | None = None
        self.box = QPlainTextEdit(tabChangesFocus=True, placeholderText=placeholder)
        self.box.setAccessibleName(name)
        self.box.textChanged.connect(self._on_typed)
        self.sample = RichLabel()
        self.problem = label(role="error", wrap=True)
        self._timer = QTimer(self, singleShot=True, interval=_TYPESETTING_DELAY)
        self._timer.timeout.connect(self._typeset)
        self.setLayout(column(self.box, self.sample, self.problem, spacing=3))
        self.setFocusProxy(self.box)
        theme.changed.connect(self._restyle)
        self._restyle()
        self._show_sample()

    def text(self) -> str:
        """Return the markup, without spaces around it."""
        return self.box.toPlainText().strip()

    def set_text(self, markup: str) -> None:
        """Replace the text."""
        with QSignalBlocker(self):
            self.box.setPlainText(markup)

    def _on_typed(self) -> None:
        self._show_sample()
        if formulas_in(self.text()):
            self._timer.start()
        self.edited.emit()

    def _show_sample(self) -> None:
        markup = self.text()
        self.sample.show_markup([markup], self._svgs)
        self.sample.setVisible(plain_text(markup) != markup)
        self.problem.hide()

    def _typeset(self) -> None:
        if self._task:
            self._task.cancel()
        formulas = formulas_in(self.text())
        self._task = Task(lambda progress: typeset_each(formulas, progress), self)
        self._task.done.connect(self._on_typeset)
        self._task.start()

    def _on_typeset(self, svgs: Mapping[str, str]) -> None:
        self._svgs = svgs
        self._show_sample()
        failed = [latex for latex in formulas_in(self.text()) if latex not in svgs]
        if failed and not self._timer.isActive():
            self.problem.setText(f"${failed[0]}$ cannot be typeset, and is shown as typed.")
            self.problem.show()

    def _restyle(self) -> None:
        self.box.setFixedHeight(round((self._lines + 1) * painting.line_height(1.0)))
