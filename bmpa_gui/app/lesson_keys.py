"""The keys and menus in a lesson, where a stray key or click must not change the page."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcutEvent
from PySide6.QtWidgets import QPlainTextEdit

from bmpa_gui.charts.chart_registry import chart_specs
from bmpa_gui.widgets.page_window import PageWindow

# In a lesson, a command's key works only if the page has this control or chart. No page has "".
_NEEDS = {
    "Lanes/Double the budget": "budget",
    "Lanes/Halve the budget": "budget",
    "Lanes/Double γ": "gamma",
    "Lanes/Halve γ": "gamma",
    "Lanes/Duplicate that lane": "lanes",
    "Lanes/Remove that lane": "lanes",
    "Lanes/Reload your rules and learners": "lanes",
    "Lanes/Mistake bound…": "lanes",
    "View/Cumulative rate": "mistakes",
    "View/Windowed rate": "mistakes",
    "View/Held-out rate": "mistakes",
    "View/Reference without a budget": "mistakes",
    "View/No-change baseline": "mistakes",
    "View/Error of each removal": "error",
    "View/Who is stored, whole run": "membership",
    "View/Controls": "",
    "File/Paste data": "",
}


class LessonKeys(QObject):
    """A filter that sends typing to the written answer, and drops keys that the page lacks."""

    def __init__(self, window: PageWindow, writing: QPlainTextEdit) -> None:
        super().__init__(window)
        self._window = window
        self._writing = writing
        window.installEventFilter(self)
        for name, action in window.commands.actions.items():
            action.setObjectName(name)
            action.installEventFilter(self)
        window.state.view.changed.connect(self._enable_menus)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QShortcutEvent):
            return not self._is_offered(watched.objectName())
        if not isinstance(event, QKeyEvent) or not self._writing.isVisible():
            return False
        if self._writing.hasFocus() and event.matches(QKeySequence.StandardKey.Cancel):
            self._writing.clearFocus()  # The arrow keys then step again.
        elif event.type() == QEvent.Type.ShortcutOverride and self._is_typing(event):
            self._writing.setFocus()  # The key press that follows goes there.
        else:
            return False
        event.accept()
        return True

    def _enable_menus(self) -> None:
        options, menu = self._window.state.view.options, self._window.commands.menu
        menu("Interfere").setEnabled(not options.in_lesson)
        menu("Lanes").setEnabled(not options.in_lesson or "lanes" in options.controls)

    def _is_offered(self, command: str) -> bool:
        view = self._window.state.view
        options = view.options
        if not options.in_lesson:
            return True
        if command == "View/Held-out rate" and not view.offers_holdout:
            return False
        if command in _NEEDS:
            return _NEEDS[command] in options.controls | options.rows
        if command == "Interfere/Paint the next class":
            return True
        chooses_a_chart = command in [f"View/{spec.title}" for spec in chart_specs()]
        return not (chooses_a_chart or command.startswith("Interfere/"))

    def _is_typing(self, event: QKeyEvent) -> bool:
        if event.matches(QKeySequence.StandardKey.Paste):
            return True
        if Qt.Key.Key_Dead_Grave <= event.key() <= Qt.Key.Key_Dead_Longsolidusoverlay:
            return True  # an accent, whose letter comes next
        # Windows reports AltGr, which types, as both Ctrl and Alt.
        has_ctrl = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
        has_alt = bool(event.modifiers() & Qt.KeyboardModifier.AltModifier)
        if has_ctrl != has_alt:
            return False
        if event.key() == Qt.Key.Key_Space:  # No answer begins with one, so at first it plays.
            return bool(self._writing.toPlainText())
        if event.key() == Qt.Key.Key_Backspace:  # In a round, it forgets an example.
            return not any(lane.is_by_hand for lane in self._window.state.document.experiment.lanes)
        return bool(event.text()) and event.text().isprintable()
