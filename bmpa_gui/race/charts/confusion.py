"""Which classes a lane takes for which: true class down, predicted across."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtGui import QPainter

from bmpa.pictures.frame_builder import MOST_CONFUSED_CLASSES
from bmpa.pictures.frames import Frame
from bmpa.types import Ints
from bmpa.units import percent
from bmpa_gui.charts.chart import SMALL_TYPE, count_text
from bmpa_gui.charts.chart_page import PictureSpec
from bmpa_gui.charts.chart_registry import ChartSpec
from bmpa_gui.charts.lane_chart import LaneChartData
from bmpa_gui.charts.plot_chart import PlotChart
from bmpa_gui.state.app_state import AppState
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.theme import faded, theme

_TITLE = "Confusion matrix"
_RIGHT_MARGIN = 8  # pixels
_LARGEST_NAME_SHARE = 0.36  # of the chart's width
_COUNT_SIZE = 0.8  # of the type in the cells
_DARK_CELL = 0.55  # A cell with more than this share of its row needs text in the surface's colour.


class ConfusionChart(PlotChart):
    """A matrix with each cell coloured by its share of the examples of the true class."""

    def __init__(self) -> None:
        super().__init__(_TITLE)
        self.counts: Ints | None = None
        self._classes: tuple[str, ...] = ()
        self._colour_index = 0
        self.restyle()

    def show_lane(self, shown: LaneChartData) -> None:
        """Show a lane's confusion matrix."""
        self.counts = shown.lane.confusion if shown.lane else None
        self._classes = shown.frame.stream.class_titles
        self._colour_index = shown.colour_index
        too_many = len(self._classes) > MOST_CONFUSED_CLASSES
        self.message = f"Shown for up to {MOST_CONFUSED_CLASSES} classes." if too_many else ""
        if too_many:
            self.hide_plot()
        else:
            self.show_axes("left", "bottom")
        self.lay_out()
        self.redraw()

    def lay_out(self) -> None:
        count = len(self._classes)
        if self.message or not count:
            return
        self.set_margins(right=_RIGHT_MARGIN)
        downward = self._names(_LARGEST_NAME_SHARE * self.width())
        across = self._names(max(self.area.width() / count - 9, 18))
        self.axis("left").set_labels(names={count - at: name for at, name in downward.items()})
        self.axis("bottom").set_labels(names=across)
        self.set_spans((0, count), (0, count))

    def paint_under(self, painter: QPainter) -> None:
        if self.counts is None:
            return
        colours = self.colours
        lane_colour = colours.lane(self._colour_index)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        shares = self.counts / np.maximum(self.counts.sum(axis=1, keepdims=True), 1)
        for true, predicted in np.argwhere(self.counts).tolist():
            cell = self.to_box(predicted, len(self._classes) - true - 1, 1, 1)
            share = float(shares[true, predicted])
            painter.fillRect(cell, faded(lane_colour, 0.06 + 0.94 * share**0.7))
            words = count_text(self.counts[true, predicted])
            is_high_enough = cell.height() > painting.line_height(_COUNT_SIZE) - 3
            if is_high_enough and cell.width() > painting.text_width(words, _COUNT_SIZE):
                colour = colours.surface if share > _DARK_CELL else colours.text
                centred = painting.Align.AlignHCenter
                painting.text(painter, cell, words, colour, centred, _COUNT_SIZE)

    def paint_over(self, painter: QPainter) -> None:
        if self.pointer is None or self.counts is None:
            return
        x, y = self.to_data(self.pointer)
        true = int(len(self.counts) - y)
        predicted = int(x)
        if max(true, predicted) < len(self.counts):
            count = self.counts[true, predicted]
            share = count / max(self.counts[true].sum(), 1)
            lines = [
                (self.colours.text, f"{self._classes[true]} taken for {self._classes[predicted]}"),
                (self.colours.muted, f"{count:,} times ({percent(share)})"),
            ]
            self.paint_card(painter, self.pointer, lines)

    def _names(self, width: float) -> dict[float, str]:
        """Return each class's name, cut to `width` pixels, by the middle of its cell."""
        metrics = theme.metrics(SMALL_TYPE)
        return {
            label + 0.5: metrics.elidedText(name, painting.ELIDE, width)
            for label, name in enumerate(self._classes)
        }


def _caption(frame: Frame, state: AppState) -> tuple[str, str]:
    held_out = frame.stream.fixed_held_out
    among = "the held-out examples" if held_out and len(held_out[1]) else "the stream so far"
    return _TITLE, f"true class down, predicted class across, on {among}"


def _describe_picture(chart: ConfusionChart, default: PictureSpec) -> PictureSpec:
    return replace(default, size=QSize(440, 400), x_title="predicted class", y_title="true class")


CHART = ChartSpec(
    name="confusion",
    title=_TITLE,
    make=lambda state: ConfusionChart(),
    caption=_caption,
    height=24,
    needs=frozenset({"confusion"}),
    shown_at_first=False,
    exported_height=205,
    describe_picture=_describe_picture,
)
