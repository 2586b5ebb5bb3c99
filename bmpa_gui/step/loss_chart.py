"""The hinge loss against the margin."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter

from bmpa.explain.step_explanation import StepExplanation
from bmpa.learners.stages import ExampleScores
from bmpa.pictures.class_colours import class_colour, class_glyphs, class_symbol
from bmpa_gui.charts.highlight import highlight_line
from bmpa_gui.charts.plot_chart import Line, PlotChart
from bmpa_gui.step.stage_chart import StageChart
from bmpa_gui.step.symbols import Target
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.formatting import number_text
from bmpa_gui.widgets.theme import faded, theme

_LABEL_SIZE = 0.82
_LABEL_GAP = 11  # pixels between a point and its label
_LONGEST_CLASS_NAME = 10  # characters
_LOWEST_MARGIN = -1.3  # The x axis reaches at least this far left.
_PASSIVE_WIDTH = 0.55  # The least width of the passive side, as a share of the aggressive side's.


class LossChart(StageChart, PlotChart):
    """Where the example lies on the hinge loss, before and after the update."""

    x_title = "margin"
    y_title = "loss"

    def __init__(self) -> None:
        # `lay_out` reads these two while the base class is being made.
        self._before: ExampleScores | None = None  # None if there is only one class
        self._after: ExampleScores | None = None  # None unless the update was aggressive
        super().__init__("Loss against margin")
        self._true_class = 0
        self._symbol = "o"
        self._after_text = ""
        self.restyle()

    def show_step(self, explanation: StepExplanation, class_names: Sequence[str]) -> None:
        """Show the example's margin and loss at a step."""
        update = explanation.update
        has_rival = explanation.scores.rival is not None
        self._before = explanation.scores if has_rival else None
        self._after = update.scores if update and update.tau else None
        self._true_class = explanation.label
        has_shapes = not class_glyphs(tuple(class_names))
        self._symbol = class_symbol(explanation.label) if has_shapes else "o"
        self._after_text = "after"
        new_rival = self._after.rival if self._after else None
        if new_rival is not None and new_rival != explanation.scores.rival:
            self._after_text = f"after: new rival {class_names[new_rival][:_LONGEST_CLASS_NAME]}"
        self.message = "" if has_rival else "One class: no margin."
        if has_rival:
            self.show_axes("left", "bottom")
        else:
            self.hide_plot()
        self.lay_out()
        self.redraw()

    def lay_out(self) -> None:
        if self._before is None:
            return
        margins = [scores.margin for scores in (self._before, self._after) if scores]
        # Each end of the x axis leaves some room beyond the points.
        left = min([_LOWEST_MARGIN, *(1.25 * margin - 0.2 for margin in margins)])
        right = max([1 + (1 - left) * _PASSIVE_WIDTH, *(1.2 * margin for margin in margins)])
        top = 1.05 * (1 - left)
        self.set_spans((left, right), (-0.12 * top, top))
        margins, losses = np.array([[left, 1, right], [1 - left, 0, 0]])
        self.show_lines([Line(margins, losses, theme.pen(self.colours.muted, 1.8))])

    def paint_under(self, painter: QPainter) -> None:
        if self._before:
            self._paint_sides(painter, is_passive=self._before.margin >= 1)

    def paint_over(self, painter: QPainter) -> None:
        if self._before is None:
            return
        self._paint_highlight(painter, self._before)
        colour = class_colour(self._true_class)
        symbol = self._symbol
        start = self.to_pixel(self._before.margin, self._before.loss)
        if self._after:
            end = self.to_pixel(self._after.margin, self._after.loss)
            painter.setPen(theme.pen(colour, 3.2))
            painter.drawLine(start, end)
            painting.marker(painter, end, symbol, theme.px(9), colour)
            has_room_for_label = (end - start).manhattanLength() > 3 * painting.line_height()
            if has_room_for_label:
                self._paint_label(painter, end, self._after_text, on_slope=False)
        painting.marker(painter, start, symbol, theme.px(10), colour)
        self.paint_ring(painter, start, theme.px(8), self.colours.text)
        loss = f"ℓ = {number_text(self._before.loss)}"
        self._paint_label(painter, start, loss, on_slope=self._before.margin < 1)

    def _paint_highlight(self, painter: QPainter, before: ExampleScores) -> None:
        """Highlight the margin along the x axis, the loss above it, or the update's path."""
        point = self.to_pixel(before.margin, before.loss)
        below = self.to_pixel(before.margin, 0)
        if self.highlighted is Target.MARGIN:
            highlight_line(painter, QLineF(self.to_pixel(0, 0), below), self.colours)
        elif self.highlighted is Target.LOSS:
            highlight_line(painter, QLineF(below, point), self.colours)
        elif self.highlighted is Target.UPDATE and self._after:
            end = self.to_pixel(self._after.margin, self._after.loss)
            highlight_line(painter, QLineF(point, end), self.colours)

    def _paint_sides(self, painter: QPainter, is_passive: bool) -> None:
        """Name the two sides of the hinge's corner, at a margin of 1."""
        colours = self.colours
        line = painting.line_height()
        corner = self.to_pixel(1, 0)
        passive_side = QRectF(corner.x(), 0, self.area.width() - corner.x(), self.area.height())
        painter.fillRect(passive_side, faded(colours.faint, 0.14))

        box = QRectF(0, 1, corner.x() - 5, line)
        colour = colours.muted if is_passive else colours.text
        painting.text(painter, box, "aggressive", colour, painting.Align.AlignRight, _LABEL_SIZE)
        box = QRectF(corner.x() + 5, 1, passive_side.width(), line)
        colour = colours.text if is_passive else colours.muted
        painting.text(painter, box, "passive", colour, size=_LABEL_SIZE)

    def _paint_label(self, painter: QPainter, point: QPointF, text: str, on_slope: bool) -> None:
        """Label a point from above or, on the slope, from the side that is clear of the line."""
        line = painting.line_height()
        gap = theme.px(_LABEL_GAP)
        width = painting.text_width(text, _LABEL_SIZE)
        box = QRectF(point.x() + gap / 2, point.y() - line - gap / 2, width, line)
        if on_slope:
            box.moveTopRight(point + QPointF(-gap, -0.3 * line))
            if box.left() < 3:  # There is no room on the left.
                box.moveTopLeft(point + QPointF(1.5 * gap, -0.7 * line))
        box.moveRight(min(box.right(), self.area.right() - 2))
        painting.text(painter, box, text, self.colours.text, size=_LABEL_SIZE)
