"""The layout of the Race page as rows of widgets. It knows nothing about charts."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QWidget

_MARGIN = 12
_COLUMN_GAP = 14


class GridRow(NamedTuple):
    """Widgets of equal width, and perhaps a last one that keeps its own width."""

    widgets: Sequence[QWidget]
    stretch: int = 0  # its share of the spare height
    least_height: int = 0  # It gets this many pixels first, as far as the page has them.
    appendix: QWidget | None = None


class RaceGrid(QGridLayout):
    """A layout of rows, each of which its widgets divide among them."""

    def __init__(self, page: QWidget) -> None:
        super().__init__(page)
        self._placed: list[QWidget] = []
        self._lines: list[QHBoxLayout] = []
        self.setContentsMargins(_MARGIN, 4, _MARGIN, 2)
        self.setVerticalSpacing(2)

    def set_rows(self, rows: Sequence[GridRow]) -> None:
        """Show these rows, and hide the widgets that were placed before and no longer are."""
        for line in self._lines:
            while line.takeAt(0):
                pass
            self.removeItem(line)
            line.deleteLater()
        self._lines = []
        for index in range(self.rowCount()):
            self.setRowStretch(index, 0)
            self.setRowMinimumHeight(index, 0)
        placed: list[QWidget] = []
        for index, row in enumerate(rows):
            self.setRowStretch(index, row.stretch)
            self.setRowMinimumHeight(index, row.least_height)
            line = QHBoxLayout()
            line.setSpacing(_COLUMN_GAP)
            self.addLayout(line, index, 0)
            self._lines.append(line)
            for widget in row.widgets:
                line.addWidget(widget, 1)
                placed.append(widget)
            if row.appendix:
                line.addWidget(row.appendix)
                placed.append(row.appendix)
        if not any(row.stretch for row in rows):
            self.setRowStretch(len(rows), 1)  # This keeps the rows at the top.

        for widget in self._placed:
            if widget not in placed:
                widget.hide()
        for widget in placed:
            widget.show()
        self._placed = placed


def column_width(page_width: int, columns: int) -> float:
    """Return the width that each of so many widgets in a row gets on a page of this width."""
    return (page_width - 2 * _MARGIN + _COLUMN_GAP) / columns - _COLUMN_GAP
