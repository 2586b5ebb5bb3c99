"""The two tables of the import preview: a file's first rows, and its classes."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QHeaderView, QTableWidget, QTableWidgetItem

from bmpa.data.import_report import EMPTY, ColumnUse, FileLayout, preview_columns
from bmpa.data.wording import counted
from bmpa.units import percent
from bmpa_gui.widgets.theme import theme

_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_LONGEST_CELL = 32


class _PreviewTable(QTableWidget):
    """A read-only table in the style of the preview."""

    def __init__(self) -> None:
        super().__init__()
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setShowGrid(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + theme.px(6))
        self.horizontalHeader().setSectionsClickable(False)
        colours = theme.colours
        padding = theme.px(7)
        self.setStyleSheet(
            f"QTableView {{ border: 1px solid {colours.border}; }}"
            f"QTableView::item {{ padding: 0 {padding}px; }}"
            f"QHeaderView {{ background: {colours.hover}; }}"
            f"QHeaderView::section {{ background: {colours.hover}; border: none;"
            f" padding: 4px {padding}px; }}"
        )

    def put(self, row: int, column: int, text: str, right: bool = False) -> QTableWidgetItem:
        """Set a cell's text, aligned left or right, and return its item."""
        item = _item(text, right)
        self.setItem(row, column, item)
        return item


class FirstRowsTable(_PreviewTable):
    """A file's first rows, with the label column first and tinted.

    Above each other column, a tick box says whether it is used as a feature.
    """

    column_ticked = Signal(str, bool)  # the column's name, and whether it is now wanted

    def __init__(self) -> None:
        super().__init__()
        self.tick_boxes: dict[str, QCheckBox] = {}

    def show_rows(
        self, layout: FileLayout, uses: Sequence[ColumnUse] | None, ignored: Sequence[str] = ()
    ) -> None:
        """Show the rows, and under each column's name what became of it, if `uses` is known.

        If it is not, all columns are ticked but the `ignored` ones.
        """
        rows = layout.first_rows
        scrolled_to = self.horizontalScrollBar().value()
        colours = theme.colours
        width = max(map(len, rows), default=0)
        names = preview_columns(layout.names)
        uses = preview_columns(uses or ())
        self.clear()
        self.tick_boxes = {}
        self.setRowCount(len(rows) + 1)
        self.setColumnCount(width)
        order = list(range(width))
        if layout.label in names[:width]:
            label_index = names.index(layout.label)
            order.remove(label_index)
            order.insert(0, label_index)
        for column, i in enumerate(order):
            name = names[i] if i < len(names) else ""
            use = uses[i] if uses else None
            is_number = use is not None and use.role == "number"
            heading = _item(name, is_number)
            if use:
                heading.setText(f"{heading.text()}\n{_role(use)}")
            self.setHorizontalHeaderItem(column, heading)
            if name and name != layout.label:
                is_used = use.role != "left out" if use else name not in ignored
                self._add_tick_box(column, name, is_used, use)
            for row, cells in enumerate(rows, 1):
                text = cells[i] if i < len(cells) else ""
                item = self.put(row, column, text or ("missing" if use else ""), is_number)
                if name == layout.label:
                    item.setBackground(QColor(colours.tint))
                if use and use.role == "left out":
                    item.setForeground(QColor(colours.faint))
                elif not text:
                    item.setForeground(QColor(colours.error))
        self.resizeColumnsToContents()
        for column in range(width):
            self.setColumnWidth(column, max(self.columnWidth(column) + theme.px(4), theme.px(72)))
        self.setRowHidden(0, not self.tick_boxes)
        self.updateGeometries()
        self.horizontalScrollBar().setValue(scrolled_to)

    def _add_tick_box(self, column: int, name: str, is_used: bool, use: ColumnUse | None) -> None:
        box = QCheckBox("use")
        box.setAccessibleName(f"Use {name} as a feature")
        box.setChecked(is_used)
        if use and use.reason:
            box.setToolTip(f"Left out: {use.reason}.")
            box.setEnabled(use.reason != EMPTY)
        if use and use.role == "number":
            box.setLayoutDirection(Qt.LayoutDirection.RightToLeft)  # above its numbers
        box.clicked.connect(lambda wanted: self.column_ticked.emit(name, wanted))
        self.setCellWidget(0, column, box)
        self.tick_boxes[name] = box


class ClassCountsTable(_PreviewTable):
    """Each class with its number and share of the rows."""

    def __init__(self) -> None:
        super().__init__()
        self.setColumnCount(3)
        header = self.horizontalHeader()
        header.hide()
        header.setDefaultSectionSize(theme.px(88))
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)

    def show_counts(self, classes: Sequence[str], counts: Sequence[int]) -> None:
        """Show a row for each class."""
        self.setRowCount(len(classes))
        total = max(sum(counts), 1)
        for row, (name, count) in enumerate(zip(classes, counts, strict=True)):
            self.put(row, 0, name)
            self.put(row, 1, f"{count:,}", right=True)
            share = self.put(row, 2, percent(count / total), right=True)
            share.setForeground(QColor(theme.colours.muted))


def _item(text: str, right: bool) -> QTableWidgetItem:
    item = QTableWidgetItem(text if len(text) <= _LONGEST_CELL else text[: _LONGEST_CELL - 1] + "…")
    item.setTextAlignment(_RIGHT if right else _LEFT)
    return item


def _role(use: ColumnUse) -> str:
    role = counted(len(use.categories), "category", "categories") if use.categories else use.role
    return f"{role}, {use.missing:,} missing" if use.missing else role
