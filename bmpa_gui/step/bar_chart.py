"""A ranking of classes or stored examples, as horizontal bars."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter

from bmpa.learners.stages import ExampleScores
from bmpa.pictures.class_colours import class_colour, class_glyphs
from bmpa.pictures.step_images import tile
from bmpa.run.stream import Stream
from bmpa.types import Floats, Ints
from bmpa_gui.charts.class_marks import mark_width, paint_class_mark
from bmpa_gui.charts.highlight import highlight_box, highlight_line
from bmpa_gui.state.selection import Selection
from bmpa_gui.step.stage_chart import StageChart
from bmpa_gui.step.symbols import Target
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.formatting import example_name, number_text
from bmpa_gui.widgets.theme import faded, theme

_MOST_ROWS = 60
_NOTE_SIZE = 0.8  # of the type of notes
_GAP = 6  # pixels between the columns of a row
_MARK_SIZE = 11  # pixels
_BAR_THICKNESS = 0.56  # of a row's height
_WIDEST_NAME = 0.3  # of the chart's width
# These heights are in lines of text.
_TEXT_ROW_HEIGHT = 1.1
_IMAGE_ROW_HEIGHT = 1.5
_ROOMY_ROW_HEIGHT = 2.4
_MARGIN_BRACKET_HEIGHT = 1.6
# A tall chart gets taller rows: it aims at the first number of them, and has room for the second.
_ROWS_IN_A_TALL_CHART = 12
_FEWEST_ROWS_TO_FILL = 5.5


class BarRow(NamedTuple):
    """One bar, which stands for a class or for a stored example."""

    name: str
    label: int  # the class, which gives the bar its colour
    value: float
    note: str = ""
    example: int | None = None
    image: Ints | None = None  # of the example, if the data is images
    pinned: bool = False  # It is shown in bold, however far down the ranking it is.
    targets: tuple[Target, ...] = ()  # Pointing at a symbol for one of these highlights it.


class _BarColumns(NamedTuple):
    """The widths of a row's columns and the scale of its bar, in pixels."""

    icon_width: float
    name_width: float
    note_width: float
    zero_x: float
    pixels_per_unit: float


class BarChart(StageChart):
    """As many rows of a ranking as fit. Clicking an example follows it."""

    def __init__(self, selection: Selection) -> None:
        super().__init__("Ranked bars")
        self._selection = selection
        self._rows: Sequence[BarRow] = ()
        self._classes: tuple[str, ...] = ()
        self._row_count = 0  # in the whole ranking, of which `_rows` are the first
        self._margin: float | None = None
        self._filled = 1.0  # the share of each bar that is filled
        self.restyle()

    def show_scores(self, stream: Stream, scores: ExampleScores, true_class: int) -> None:
        """Rank the classes by score, and mark the margin between the true class and its rival."""
        notes = {scores.rival: "rival", true_class: "true"}
        own_targets = {scores.rival: [Target.RIVAL_SCORE], true_class: [Target.TRUE_SCORE]}
        rows = []
        for rank, label in enumerate(np.argsort(-scores.by_class, kind="stable").tolist()):
            note = notes.get(label, "")
            if rank < _MOST_ROWS or note:
                score = scores.by_class[label]
                row = BarRow(stream.class_titles[label], label, score, note, pinned=bool(note))
                rows.append(row._replace(targets=(Target.SCORES, *own_targets.get(label, ()))))
        margin = None if scores.rival is None else scores.margin
        self._classes = stream.class_titles
        self._show_rows(rows, len(scores.by_class), margin)

    def show_classes(self, stream: Stream, labels: Ints, values: Floats) -> None:
        """Show a value for each of some classes, in the given order."""
        rows = [
            BarRow(stream.class_titles[label], label, value)
            for label, value in zip(labels[:_MOST_ROWS].tolist(), values, strict=False)
        ]
        self._classes = stream.class_titles
        self._show_rows(rows, len(labels))

    def show_examples(
        self, stream: Stream, ids: Ints, values: Floats, notes: Mapping[int, str]
    ) -> None:
        """Show a value for each of some examples, in the given order, with notes by id."""
        rows = [
            BarRow(
                name=example_name(example),
                label=int(stream.y[example]),
                value=value,
                note=notes.get(example, ""),
                example=example,
                image=tile(stream, example),
            )
            for example, value in zip(ids[:_MOST_ROWS].tolist(), values, strict=False)
        ]
        self._classes = stream.class_titles
        self._show_rows(rows, len(ids))

    def show_shares(
        self, stream: Stream, ids: Ints, shares: Floats, newcomer: int, progress: float
    ) -> None:
        """Show examples' shares of a removed weight, filled as far as the projection has got."""
        self.show_examples(stream, ids, shares, {newcomer: "new"})
        self._rows = [row._replace(targets=(Target.SHARES,)) for row in self._rows]
        self._filled = progress

    def show_message(self, message: str) -> None:
        """Show a sentence in place of bars."""
        self._show_rows([], 0)
        self.message = message

    def visible_rows(self) -> list[tuple[BarRow, QRectF]]:
        """Return the rows that fit, each with the box that it fills."""
        line = painting.line_height()
        has_images = bool(self._rows) and self._rows[0].image is not None
        least_height = line * (_IMAGE_ROW_HEIGHT if has_images else _TEXT_ROW_HEIGHT)
        room = self.area.height()
        least_height = max(least_height, min(room / _ROWS_IN_A_TALL_CHART, 2 * least_height))
        most_height = max(_ROOMY_ROW_HEIGHT * line, room / _FEWEST_ROWS_TO_FILL)
        if self._margin is not None:
            room -= _MARGIN_BRACKET_HEIGHT * line
        elif self._row_count * least_height > room:
            room -= line  # for "and 12 more"

        free_places = max(1, int(room / least_height)) - sum(row.pinned for row in self._rows)
        rows = []
        for row in self._rows:
            if row.pinned:
                rows.append(row)
            elif free_places > 0:
                rows.append(row)
                free_places -= 1
        height = min(room / max(len(rows), 1), most_height)
        width = self.area.width()
        return [(row, QRectF(0, index * height, width, height)) for index, row in enumerate(rows)]

    def export_size(self) -> QSize:
        return QSize(460, min(max(32 * len(self._rows), 90), 400))

    def pressed(self, pixel: QPointF) -> None:
        for row, box in self.visible_rows():
            if box.contains(pixel) and row.example is not None:
                self._selection.follow(row.example)

    def paint_over(self, painter: QPainter) -> None:
        visible = self.visible_rows()
        if not visible:
            return
        _, last_box = visible[-1]
        columns = self._measure_columns([row for row, _ in visible], last_box.height())
        for row, box in visible:
            self._paint_highlight(painter, row, box)
            self._paint_row(painter, row, box, columns)
        bottom = last_box.bottom()
        painter.setPen(theme.pen(self.colours.faint))
        painter.drawLine(QPointF(columns.zero_x, 0), QPointF(columns.zero_x, bottom))

        footer = QRectF(2, bottom, self.area.width() - 4, painting.line_height())
        if self._margin is not None:
            footer.translate(0, 0.55 * footer.height())  # It goes below the bracket.
        hidden_count = self._row_count - len(visible)
        if hidden_count:
            text = f"and {hidden_count:,} more"
            width = painting.text(painter, footer, text, self.colours.muted, size=_NOTE_SIZE)
            footer.setLeft(width + 2 * theme.px(_GAP))
        if self._margin is not None:
            bar_ends = [
                QPointF(columns.zero_x + row.value * columns.pixels_per_unit, box.center().y())
                for row, box in visible
                if row.pinned
            ]
            self._paint_margin(painter, self._margin, bar_ends, bottom + 3, footer)

    def _show_rows(
        self, rows: Sequence[BarRow], row_count: int, margin: float | None = None
    ) -> None:
        self._rows = rows
        self._row_count = row_count
        self._margin = margin
        self._filled = 1.0
        self.message = ""
        self.redraw()

    def _measure_columns(self, rows: list[BarRow], row_height: float) -> _BarColumns:
        gap = theme.px(_GAP)
        icon_width: float = theme.px(_MARK_SIZE)
        if rows[0].image is not None:
            icon_width = row_height - 2
        elif glyphs := class_glyphs(self._classes):
            icon_width = max(mark_width(glyphs[row.label], icon_width) for row in rows)
        name_width = max(painting.text_width(self._name_of(row), bold=True) for row in rows)
        name_width = min(name_width, _WIDEST_NAME * self.area.width())
        note_width = max(
            (painting.text_width(row.note, _NOTE_SIZE) + gap for row in rows if row.note), default=0
        )
        value_width = max(painting.text_width(number_text(row.value)) for row in rows)
        left = icon_width + name_width + note_width + 2.5 * gap
        right = self.area.width() - value_width - 1.5 * gap
        lowest = min(0, *(row.value for row in rows))
        highest = max(0, *(row.value for row in rows))
        if highest == lowest:  # Every value is 0.
            return _BarColumns(icon_width, name_width, note_width, (left + right) / 2, 0.0)
        pixels_per_unit = (right - left) / (highest - lowest)
        zero_x = left - lowest * pixels_per_unit
        return _BarColumns(icon_width, name_width, note_width, zero_x, pixels_per_unit)

    def _name_of(self, row: BarRow) -> str:
        """Return the name to write in a row, which is "" if its mark spells it already."""
        glyphs = class_glyphs(self._classes)
        return "" if glyphs and row.name == glyphs[row.label] else row.name

    def _paint_highlight(self, painter: QPainter, row: BarRow, box: QRectF) -> None:
        """Shade a row that is highlighted, followed, or under the pointer."""
        if self.highlighted in row.targets:
            highlight_box(painter, box.adjusted(1, 1, -1, -1), self.colours)
        if row.example is None:
            return
        if row.example == self._selection.followed:
            painter.setPen(theme.pen(self.colours.accent, 1.5))
            painter.setBrush(QColor(self.colours.tint))
        elif self.pointer is not None and box.contains(self.pointer):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(self.colours.hover))
        else:
            return
        painter.drawRoundedRect(box.adjusted(1, 1, -1, 0), 4, 4)

    def _paint_row(self, painter: QPainter, row: BarRow, box: QRectF, columns: _BarColumns) -> None:
        colours = self.colours
        colour = class_colour(row.label)
        gap = theme.px(_GAP)
        middle = box.center().y()
        icon_width = columns.icon_width
        if row.image is None:
            centre = QPointF(2 + icon_width / 2, middle)
            size = theme.px(_MARK_SIZE)
            paint_class_mark(painter, centre, self._classes, row.label, size, colours)
        else:
            square = QRectF(2, box.top() + 1, icon_width, icon_width)
            painting.picture(painter, painting.as_image(row.image), square, smooth=False)

        name_box = QRectF(icon_width + gap, box.top(), columns.name_width, box.height())
        painting.text(painter, name_box, self._name_of(row), colours.text, bold=row.pinned)
        note_box = QRectF(name_box.right() + gap, box.top(), columns.note_width, box.height())
        painting.text(painter, note_box, row.note, colours.muted, size=_NOTE_SIZE)

        thickness = _BAR_THICKNESS * box.height()
        length = row.value * columns.pixels_per_unit
        bar = QRectF(columns.zero_x, middle - thickness / 2, length, thickness).normalized()
        stands_out = row.pinned or row.example is not None
        if self._filled < 1:
            painter.setPen(theme.pen(colour))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(bar, 2, 2)
            bar = QRectF(columns.zero_x, bar.top(), self._filled * length, thickness).normalized()
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(faded(colour, 0.9 if stands_out else 0.5))
        painter.drawRoundedRect(bar, 2, 2)

        value_box = box.adjusted(0, 0, -3, 0)
        value = number_text(row.value)
        painting.text(painter, value_box, value, colours.text, painting.Align.AlignRight)

    def _paint_margin(
        self, painter: QPainter, margin: float, bar_ends: list[QPointF], y: float, footer: QRectF
    ) -> None:
        """Paint a bracket at height `y` between the ends of the true and the rival class's bars."""
        colour = self.colours.text
        painter.setPen(theme.pen(colour, 1, dashed=True, opacity=0.6))
        for end in bar_ends:
            painter.drawLine(end, QPointF(end.x(), y))
        first_x, second_x = (end.x() for end in bar_ends)
        if self.highlighted is Target.MARGIN:
            highlight_line(painter, QLineF(first_x, y, second_x, y), self.colours)
        painter.setPen(theme.pen(colour, 2))
        painter.drawLine(QPointF(first_x, y), QPointF(second_x, y))

        text = f"margin {number_text(margin)}"
        width = painting.text_width(text, bold=True)
        left = min((first_x + second_x - width) / 2, footer.right() - width)
        footer.setLeft(max(left, footer.left()))
        if self.highlighted is Target.MARGIN:
            box = QRectF(footer.left() - 3, footer.top(), width + 6, footer.height())
            highlight_box(painter, box, self.colours)
        painting.text(painter, footer, text, colour, bold=True)
