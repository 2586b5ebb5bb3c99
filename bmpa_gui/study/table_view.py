"""The view of one of a study's tables, which the user can sort by any column."""

import math
import textwrap
from functools import partial

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QFrame, QHeaderView, QMenu, QTableView

from bmpa.learners.registry import spec_of
from bmpa.study.setting import Setting
from bmpa.study.summary import BEST_ROW, DIFFERENCE, REFERENCE, SummaryTable, TableCell
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.theme import theme

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_ROOT = QModelIndex()
_EMPTY = SummaryTable(header=[], cells=[], settings=[], caption="", name_columns=0)
_ROWS_MEASURED = 100  # the columns' widths come from about this many rows
_MOST_SPARE_WIDTH = 70  # pixels; with more, the eye loses the row between two columns
_UNSORTED = -1
_HEADING_LETTERS = 12  # in a line; longer headings are wrapped, so that more columns fit
_LEAST_PADDING = 16  # pixels, on both sides of a column's text together


def table_title(table: SummaryTable) -> str:
    """Return the title of a table of settings. It says what the hidden columns would."""
    same = _same_in_every_row(table)
    data = f" on {same['data']}" if "data" in same else ""
    limit = f", within {same['limit']}" if "limit" in same else ""
    return f"Every setting{data}{limit}"


def _same_in_every_row(table: SummaryTable) -> dict[str, str]:
    """Return the data set and the limit on memory by their headings, if all rows share them.

    Those columns are hidden, to leave room for the scores.
    """
    same = {}
    for column, heading in enumerate(table.header):
        if table.settings and heading in ("data", "limit"):
            texts = {row[column].text for row in table.cells}
            if len(texts) == 1:
                same[heading] = texts.pop()
    return same


class _SummaryTableModel(QAbstractTableModel):
    """Qt's model of a SummaryTable, in the order that the user has chosen."""

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.table = _EMPTY
        self._order: list[int] = []  # the table's row that is shown in each place
        self._sort_column = _UNSORTED
        self._is_descending = False

    def set_table(self, table: SummaryTable) -> None:
        """Take another table. If only its numbers changed, the selection stays."""
        is_alike = (table.header, len(table.cells)) == (self.table.header, len(self.table.cells))
        if not is_alike:
            self.beginResetModel()
        self.table = table
        self._order = self._sorted_rows()
        if not is_alike:
            self.endResetModel()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self.beginResetModel()
        self._sort_column = column
        self._is_descending = order == Qt.SortOrder.DescendingOrder
        self._order = self._sorted_rows()
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._order)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.table.header)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> object:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.table.header):
            return None
        if role == Role.DisplayRole:
            return self.heading(section)
        if role == Role.TextAlignmentRole:
            return self._side(section) | Qt.AlignmentFlag.AlignBottom
        return None

    def data(self, index: Index, role: int = 0) -> object:
        if role == Role.DisplayRole:
            return self.text(index.row(), index.column())
        if role == Role.ForegroundRole and self.text(index.row(), index.column()) == REFERENCE:
            return QColor(theme.colours.accent)
        if role == Role.TextAlignmentRole:
            return self._side(index.column()) | Qt.AlignmentFlag.AlignVCenter
        return None

    def heading(self, column: int) -> str:
        """Return a column's heading, with an arrow if the table is sorted by it."""
        text = self.table.header[column]
        is_data_name = not self.table.settings and column > self.table.name_columns
        if len(text) > 1 and not is_data_name:  # γ must not become Γ
            text = text[0].upper() + text[1:]
        text = textwrap.fill(text, _HEADING_LETTERS, break_long_words=False)
        if column == self._sort_column:
            text += " ▾" if self._is_descending else " ▴"
        return text

    def text(self, row: int, column: int) -> str:
        """Return the text in a place on screen."""
        return self._cell(self._order[row], column).text

    def setting(self, row: int) -> Setting | None:
        """Return the setting in a place on screen, if the table's rows are settings."""
        return self.table.settings[self._order[row]] if self.table.settings else None

    def _cell(self, row: int, column: int) -> TableCell:
        """Return a cell of the table, with a learner's title in place of its name."""
        cell = self.table.cells[row][column]
        if self.table.settings and self.table.header[column] == "learner":
            return TableCell(spec_of(cell.text).title)
        return cell

    def _sorted_rows(self) -> list[int]:
        """Return the rows by their numbers, then those without one by their texts, then blanks."""
        rows = list(range(len(self.table.cells)))
        if not 0 <= self._sort_column < len(self.table.header):
            return rows
        cells = [self._cell(row, self._sort_column) for row in rows]
        numbers = [row for row in rows if not math.isnan(cells[row].number)]
        texts = [row for row in rows if math.isnan(cells[row].number) and cells[row].text]
        blanks = [row for row in rows if math.isnan(cells[row].number) and not cells[row].text]
        numbers.sort(key=lambda row: cells[row].number, reverse=self._is_descending)
        texts.sort(key=lambda row: cells[row].text.casefold(), reverse=self._is_descending)
        return [*numbers, *texts, *blanks]

    def _side(self, column: int) -> Qt.AlignmentFlag:
        is_name = column < self.table.name_columns
        return Qt.AlignmentFlag.AlignLeft if is_name else Qt.AlignmentFlag.AlignRight


class SummaryTableView(QTableView):
    """A view of a SummaryTable, which reports the row that is clicked."""

    setting_clicked = Signal(object)  # a Setting
    reference_chosen = Signal(str)  # a setting's label, or BEST_ROW

    def __init__(self, name: str) -> None:
        super().__init__()
        self._model = _SummaryTableModel(self)
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSortIndicator(_UNSORTED, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorClearable(True)  # A third click brings the first order back.
        self.setSortingEnabled(True)
        header.setSortIndicatorShown(False)  # Qt's own arrow would cover a right-aligned heading.
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.clicked.connect(self._on_clicked)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._pop_menu)
        theme.changed.connect(self._restyle)
        self._restyle()

    def show_table(self, table: SummaryTable | None) -> None:
        """Show the table. If only its numbers changed, keep the scroll position and selection."""
        self._model.set_table(table or _EMPTY)
        has_runs_to_open = bool(table and table.settings)
        shapes = Qt.CursorShape
        self.viewport().setCursor(
            shapes.PointingHandCursor if has_runs_to_open else shapes.ArrowCursor
        )
        in_title = _same_in_every_row(self._model.table)
        for column, heading in enumerate(self._model.table.header):
            self.setColumnHidden(column, heading in in_title)
        self.viewport().update()
        self._fit_columns()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._on_clicked(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def updateGeometries(self) -> None:
        super().updateGeometries()
        self._fit_columns()

    def _fit_columns(self) -> None:
        """Give each column the width of its text, and an equal share of what is left."""
        model = self._model
        widths = {}
        rows = range(0, model.rowCount(), 1 + model.rowCount() // _ROWS_MEASURED)
        for column in range(model.columnCount()):
            if not self.isColumnHidden(column):
                texts = {model.text(row, column) for row in rows}
                texts.update(model.heading(column).splitlines())
                widest = max((painting.text_width(text, 1.0) for text in texts), default=0.0)
                widths[column] = math.ceil(widest) + theme.px(_LEAST_PADDING)
        spare = max(0.0, self.viewport().width() - sum(widths.values())) / max(len(widths), 1)
        spare = min(spare, theme.px(_MOST_SPARE_WIDTH))
        for column, width in widths.items():
            self.setColumnWidth(column, int(width + spare))

    def _on_clicked(self, index: QModelIndex) -> None:
        setting = self._model.setting(index.row()) if index.isValid() else None
        if setting is None:
            return
        if self._model.table.header[index.column()] == DIFFERENCE:
            self.reference_chosen.emit(setting.label())
        else:
            self.setting_clicked.emit(setting)

    def _pop_menu(self, position: QPoint) -> None:
        index = self.indexAt(position)
        setting = self._model.setting(index.row()) if index.isValid() else None
        if setting is None:
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Open in the lanes", partial(self.setting_clicked.emit, setting))
        choose = self.reference_chosen.emit
        menu.addAction("Make this row the reference", partial(choose, setting.label()))
        menu.addAction("Compare with the best rows", partial(choose, BEST_ROW))
        menu.popup(self.viewport().mapToGlobal(position))

    def _restyle(self) -> None:
        colours = theme.colours
        self.verticalHeader().setDefaultSectionSize(round(painting.line_height(1.0)) + theme.px(9))
        self.setStyleSheet(f"""
            QTableView {{ background: {colours.surface}; outline: none }}
            QTableView::item {{ border-bottom: 1px solid {colours.line}; padding: 0 4px }}
            QTableView::item:selected {{ background: {colours.tint}; color: {colours.text} }}
            QHeaderView {{ background: {colours.surface} }}
            QHeaderView::section {{
                background: {colours.surface}; color: {colours.muted}; padding: 5px 7px;
                border: none; border-bottom: 1px solid {colours.border}
            }}
        """)
