"""A page's copy in a window that is never seen, and the painting of its widgets."""

from typing import Any

from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QRegion
from PySide6.QtWidgets import QAbstractButton, QFrame, QLabel, QWidget

from bmpa_gui.charts.chart import Chart
from bmpa_gui.charts.chart_page import ChartPage
from bmpa_gui.state.app_state import AppState
from bmpa_gui.widgets.theme import Colours, OffScreenWindow, colours_of


class PageCopy:
    """A page with a state of its own. Nothing done to it reaches the live window."""

    def __init__(
        self, page: ChartPage, state: AppState, size: QSize, colours: Colours, **view_changes: Any
    ) -> None:
        self._window = OffScreenWindow(colours)
        self.state = state.copy(self._window, controls=frozenset(), **view_changes)
        self.page = page.copy_for_export(self.state, self._window)
        self._window.resize(size)
        self.page.setFixedSize(size)
        self.page.show()
        self._window.show()
        _lay_out(self.page)

    def take_chart(self, index: int, size: QSize) -> Chart:
        """Take one of the page's charts out of its layout, give it a size, and return it."""
        chart = self.page.charts()[index]
        chart.setParent(self._window)
        chart.stand_alone()
        chart.resize(size)
        chart.show()
        return chart

    def close(self) -> None:
        """Stop the copy's lanes, if they were started, and delete it."""
        self.state.shutdown()
        self._window.hide()
        self._window.deleteLater()


def paint_widget(painter: QPainter, widget: QWidget) -> None:
    """Paint a widget and all that is in it, without backgrounds, buttons and help labels."""
    if isinstance(widget, Chart):
        widget.paint(painter, widget.rect())
    elif isinstance(widget, QLabel):
        if widget.property("role") != "help":
            _paint_text_of(painter, widget)
    elif not isinstance(widget, QAbstractButton):
        if not isinstance(widget, QFrame):  # A frame would paint its background.
            widget.render(painter, QPoint(), QRegion(), QWidget.RenderFlag(0))
        for child in _shown_children(widget):
            painter.save()
            painter.translate(child.pos())
            paint_widget(painter, child)
            painter.restore()


def _shown_children(widget: QWidget) -> list[QWidget]:
    children = [child for child in widget.children() if isinstance(child, QWidget)]
    return [child for child in children if not child.isHidden() and not child.isWindow()]


def _lay_out(widget: QWidget) -> None:
    """Do now what the layouts would do in the next turn of the event loop."""
    if layout := widget.layout():
        layout.activate()
    for child in _shown_children(widget):
        _lay_out(child)


def _paint_text_of(painter: QPainter, widget: QLabel) -> None:
    painter.setFont(widget.font())
    painter.setPen(QColor(colours_of(widget).text))
    painter.drawText(widget.rect(), Qt.TextFlag.TextWordWrap, widget.text())
