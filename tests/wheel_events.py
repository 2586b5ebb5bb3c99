"""Turns of the mouse wheel, which QTest cannot send to a widget."""

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication


def turn_wheel(widget, position, notches):
    at, turn = QPointF(position), QPoint(0, 120 * notches)
    no_button, no_key = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    phase = Qt.ScrollPhase.NoScrollPhase
    event = QWheelEvent(at, at, QPoint(), turn, no_button, no_key, phase, False)
    QApplication.sendEvent(widget, event)
