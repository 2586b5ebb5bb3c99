"""What it would cost to remove each stored example."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from bmpa.explain.step_explanation import StepExplanation
from bmpa.learners.stages import MOST_RANKED, Costs
from bmpa.pictures.class_colours import class_colour
from bmpa.run.experiment import Lane
from bmpa.run.stream import Stream
from bmpa_gui.charts.label_spreading import spread_out
from bmpa_gui.charts.plot_chart import PlotChart
from bmpa_gui.charts.plot_items import PlotLegend
from bmpa_gui.state.lane_titles import learner_title
from bmpa_gui.state.selection import Selection
from bmpa_gui.step.stage_chart import StageChart
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.formatting import example_name, number_text
from bmpa_gui.widgets.theme import faded, theme

_LABEL_SIZE = 0.8  # of the type of the rules' labels
_TALL_CHART_LINES = 7
_FEWEST_BAR_PLACES = 8  # so that one or two bars do not fill the chart
_NARROWEST_SPACED_BAR = 4  # pixels; narrower bars touch each other
_LEGEND_OVERLAP = 4  # pixels of the legend's own empty margin
_DROPPED_OPACITY = 0.28


class _RuleLabel(NamedTuple):
    """The name of a removal rule, which points to the bar of the example that it would pick."""

    text: str
    width: float
    bar_top: QPointF
    picks_the_removed: bool


class CostChart(StageChart, PlotChart):
    """The stored examples, ranked by the error that removing each would cause.

    A coloured bar is the error with projection, and the grey bar behind it the error without.
    Labels show which example each rule would pick, and a cross marks the one that was removed.
    """

    x_title = "stored examples, ranked"
    y_title = "cost"

    def __init__(self, selection: Selection) -> None:
        self._costs: Costs | None = None  # `lay_out` reads it while the base class is being made.
        super().__init__("Cost of removal")
        self._selection = selection
        self._removed: int | None = None
        self._stream: Stream | None = None
        self._highest_cost = 1.0  # Taller bars are cut off here.
        self.restyle()

    def show_step(self, explanation: StepExplanation, stream: Stream) -> None:
        """Show the costs at a step, or say why there are none."""
        self._costs = explanation.costs
        self._removed = explanation.removed
        self._stream = stream
        if self._costs:
            self.message = ""
        elif explanation.after.support_size >= MOST_RANKED:
            self.message = f"Costs are ranked for up to {MOST_RANKED:,} stored examples."
        else:
            self.message = "No earlier example is stored."
        if self._costs:
            self.show_axes("left")
        else:
            self.hide_plot()
        self.lay_out()
        self.redraw()

    def restyle(self) -> None:
        if self._costs:
            colours = {"projected": QColor(self.colours.muted), "dropped": self._grey}
            entries = [(_swatch(colour), name) for name, colour in colours.items()]
            self._legend.show_entries(entries, self.colours.muted)
        super().restyle()

    def lay_out(self) -> None:
        costs = self._costs
        if costs is None or self._stream is None:
            return
        line = painting.line_height(_LABEL_SIZE)
        self._legend.fit_into(self.area.width(), self.height() / 4)
        self.set_margins(bottom=self._legend.height() * self._legend.scale() - _LEGEND_OVERLAP)
        below_bars = self.origin.y() + self.area.height()
        self._legend.setPos(self.origin.x(), below_bars - _LEGEND_OVERLAP / 2)

        # A few huge weights must not flatten the other bars, so their grey bars are cut off.
        highest_projected = costs.projected.max()
        highest_dropped = min(costs.dropped.max(), 2 * highest_projected)
        highest = float(max(highest_projected, highest_dropped)) or 1.0
        self._highest_cost = highest

        label_lines = len(costs.picks) if self._is_tall else 1
        labels_height = label_lines * line + 3
        cost_per_pixel = highest / max(self.area.height() - labels_height, 10)
        places = max(len(costs.ids), _FEWEST_BAR_PLACES)
        self.set_spans((0, places), (0, highest + labels_height * cost_per_pixel))

        colours = [class_colour(label) for label in self._stream.y[costs.ids].tolist()]
        self._bars.setOpts(
            x=np.tile(np.arange(len(colours)) + 0.5, 2),
            width=1 - 2 * self._gap,
            height=np.minimum(np.concatenate([costs.dropped, costs.projected]), highest),
            brushes=[self._grey] * len(colours) + colours,
        )

    def pressed(self, pixel: QPointF) -> None:
        rank = self._rank_at(pixel)
        if self._costs and rank is not None:
            self._selection.follow(int(self._costs.ids[rank]))

    def paint_over(self, painter: QPainter) -> None:
        costs = self._costs
        if costs is None or self._stream is None:
            return
        for rank in np.flatnonzero(costs.ids == self._selection.followed).tolist():
            painter.setPen(theme.pen(self.colours.accent, 2))
            painter.setBrush(faded(self.colours.accent, 0.15))
            painter.drawRoundedRect(self._bar(rank, self._highest_cost).adjusted(-1, 0, 1, 0), 2, 2)
        self._paint_rule_labels(painter, costs)
        for rank in np.flatnonzero(costs.ids == self._removed).tolist():
            bar = self._bar(rank, costs.projected[rank])
            above_bar = QPointF(max(bar.center().x(), theme.px(5)), bar.top() - theme.px(6))
            self.paint_cross(painter, above_bar, theme.px(4), self.colours.text)
        if self.pointer is not None:
            self._paint_tooltip(painter, self.pointer, costs, self._stream)

    @cached_property
    def _bars(self) -> pg.BarGraphItem:
        return self.add_bars()

    @cached_property
    def _legend(self) -> PlotLegend:
        return PlotLegend(self.plot_item, columns=2)

    @property
    def _grey(self) -> QColor:
        return faded(self.colours.faint, _DROPPED_OPACITY)

    @property
    def _gap(self) -> float:
        """The share of its place that a bar leaves free on each side."""
        (_, places), _ = self.spans
        return 0.1 if self.area.width() / places > _NARROWEST_SPACED_BAR else 0.0

    @property
    def _is_tall(self) -> bool:
        """Whether there is room to give each rule a line of its own, with its full name."""
        return self.area.height() > _TALL_CHART_LINES * painting.line_height(_LABEL_SIZE)

    def _rank_at(self, pixel: QPointF) -> int | None:
        x, _ = self.to_data(pixel)
        if self._costs is None or x >= len(self._costs.ids):
            return None
        return int(x)

    def _bar(self, rank: int, cost: float) -> QRectF:
        gap = self._gap
        return self.to_box(rank + gap, 0, 1 - 2 * gap, min(cost, self._highest_cost))

    def _paint_tooltip(
        self, painter: QPainter, pointer: QPointF, costs: Costs, stream: Stream
    ) -> None:
        rank = self._rank_at(pointer)
        if rank is None:
            return
        example = int(costs.ids[rank])
        class_name = stream.class_titles[stream.y[example]]
        lines = [
            (self.colours.text, f"{example_name(example)}, class {class_name}"),
            (self.colours.muted, f"error {number_text(costs.projected[rank])} if projected"),
            (self.colours.muted, f"error {number_text(costs.dropped[rank])} if dropped"),
        ]
        self.paint_card(painter, pointer, lines)

    def _paint_rule_labels(self, painter: QPainter, costs: Costs) -> None:
        colours = self.colours
        labels = self._rule_labels(costs)
        placed = self._one_below_another(labels) if self._is_tall else self._side_by_side(labels)
        painter.setPen(theme.pen(colours.muted))
        for label, box in placed:
            x = label.bar_top.x()
            if self._is_tall:
                start = QPointF(x, box.top() + 2)
            else:
                start = QPointF(box.center().x(), box.bottom())
            painter.drawPolyline([start, QPointF(x, box.bottom() + 3), label.bar_top])
        centred = painting.Align.AlignHCenter
        for label, box in placed:
            painter.fillRect(box.adjusted(2, 1, -2, -1), faded(colours.surface, 0.9))
            bold = label.picks_the_removed
            colour = colours.text if bold else colours.muted
            painting.text(painter, box, label.text, colour, centred, _LABEL_SIZE, bold)

    def _rule_labels(self, costs: Costs) -> list[_RuleLabel]:
        """Return a label for each rule that the learner reports, from left to right."""
        labels = []
        for learner_name, example in costs.picks.items():
            text = costs.symbols[learner_name]
            if self._is_tall:
                text += " " + learner_title(Lane(learner_name)).lower()
            width = painting.text_width(text, _LABEL_SIZE, bold=True) + 6
            rank = int((costs.ids == example).argmax())
            bar = self._bar(rank, costs.projected[rank])
            bar_top = QPointF(bar.center().x(), bar.top())
            labels.append(_RuleLabel(text, width, bar_top, example == self._removed))
        return sorted(labels, key=lambda label: label.bar_top.x())

    def _one_below_another(self, labels: list[_RuleLabel]) -> list[tuple[_RuleLabel, QRectF]]:
        """Give each label a line, in an order in which no pointer runs through another's text."""
        pointing_left = []  # Their text is left of their bar, for want of room on the right.
        pointing_right = []
        for label in labels:
            if label.bar_top.x() + label.width > self.area.width():
                pointing_left.append(label)
            else:
                pointing_right.append(label)
        pointing_left.sort(key=lambda label: -label.bar_top.x())
        line = painting.line_height(_LABEL_SIZE)
        placed = []
        for index, label in enumerate(pointing_left + pointing_right):
            box = QRectF(label.bar_top.x(), index * line, label.width, line)
            if index < len(pointing_left):
                box.moveRight(label.bar_top.x())
            placed.append((label, box))
        return placed

    def _side_by_side(self, labels: list[_RuleLabel]) -> list[tuple[_RuleLabel, QRectF]]:
        """Put the labels on one line, each as near to its bar as the others allow."""
        line = painting.line_height(_LABEL_SIZE)
        wanted = np.array([label.bar_top.x() for label in labels])
        widths = np.array([label.width for label in labels])
        lefts = spread_out(wanted, widths, 0, self.area.width()) - widths / 2
        return [
            (label, QRectF(left, 0, label.width, line))
            for label, left in zip(labels, lefts.tolist(), strict=True)
        ]


def _swatch(colour: QColor) -> pg.ScatterPlotItem:
    """Return an item without data, which a legend shows as a square."""
    return pg.ScatterPlotItem(symbol="s", size=10, pen=None, brush=colour)
