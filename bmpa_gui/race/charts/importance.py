"""How much each feature counts in a kernel that a lane has learned."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QObject, QPointF, QRectF, QSize
from PySide6.QtGui import QColor, QPainter

from bmpa.pictures.frames import Frame
from bmpa.types import Floats
from bmpa_gui.charts.chart import SMALL_TYPE
from bmpa_gui.charts.chart_page import PictureSpec
from bmpa_gui.charts.chart_registry import ChartSpec
from bmpa_gui.charts.lane_chart import LaneChartData
from bmpa_gui.charts.plot_chart import Line, PlotChart
from bmpa_gui.state.app_state import AppState
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.theme import faded, theme

_NAME = "importance"
_TITLE = "What matters"
_MOST_BARS = 400  # With more features, a bar stands for the highest of several.
_HEADROOM = 1.3  # above the highest bar, for the name of its feature
_AXIS_JUMP = 1.5
_LEAST_WIDTH_FOR_GAPS = 4  # pixels for each bar
_DARKEST = 0.99  # the quantile of an image's pixels that gets the full colour


class ImportanceChart(PlotChart):
    """A bar for each feature, or a pixel for each if the data are images."""

    grid_axes = ("left",)
    widest_label = "0.5×"

    def __init__(self) -> None:
        super().__init__(_TITLE)
        self.importance: Floats | None = None
        self._names: tuple[str, ...] = ()
        self._image_shape: tuple[int, int] | None = None
        self._colour_index = 0
        self.restyle()

    @property
    def is_image(self) -> bool:
        """Whether the features are the pixels of an image."""
        return self._image_shape is not None

    def show_lane(self, shown: LaneChartData) -> None:
        """Show what counts in a lane's kernel."""
        dataset = shown.frame.stream.dataset
        self.importance = shown.lane.importance if shown.lane else None
        self._names = dataset.feature_names
        self._image_shape = dataset.image_shape
        self._colour_index = shown.colour_index
        self.message = ""
        if self.importance is not None and not self.importance.any():
            self.message = "It has yet to see two different examples."
            self.importance = None
        if self.importance is None or self._image_shape:
            self.hide_plot()
        else:
            self.show_axes("left", "bottom")
        self.lay_out()
        self.redraw()

    def lay_out(self) -> None:
        if self.importance is None or self._image_shape:
            return
        count = len(self.importance)
        # The axis grows in rare jumps, so that it holds still while the bars move.
        needed = _HEADROOM * max(self.importance.max(), 1.0)
        top = _AXIS_JUMP ** math.ceil(math.log(needed, _AXIS_JUMP))
        room = self.area.width() / count - 4
        has_names = all(painting.text_width(name, SMALL_TYPE) <= room for name in self._names)
        self.axis("left").set_labels(_times)
        self.axis("bottom").set_labels(
            names=dict(enumerate(self._names, 1)) if has_names else None, counts=True
        )
        self.set_spans((0.5, count + 0.5), (0, top))
        self._plot_bars(self.importance)

    def paint_under(self, painter: QPainter) -> None:
        if self.importance is not None and self._image_shape:
            self._paint_image(painter, self.importance.reshape(self._image_shape))

    def paint_over(self, painter: QPainter) -> None:
        if self.importance is None:
            return
        feature = None if self.pointer is None else self.feature_at(self.pointer)
        if self.pointer is not None and feature is not None:
            value = self.importance[feature]
            worth = f"counts {value:.2f}× as much as the average" if value else "constant so far"
            lines = [(self.colours.text, self._names[feature]), (self.colours.muted, worth)]
            self.paint_card(painter, self.pointer, lines)
        elif not self._image_shape:
            words = f"most: {self._names[int(self.importance.argmax())]}"
            box = QRectF(4, 0, self.area.width() - 8, painting.line_height())
            painting.text(painter, box, words, self.colours.muted, painting.Align.AlignRight)

    def feature_at(self, pixel: QPointF) -> int | None:
        """Return the feature whose bar or pixel is at this place, or None."""
        if self._image_shape:
            box = self.image_box()
            rows, columns = self._image_shape
            row = math.floor((pixel.y() - box.top()) / box.height() * rows)
            column = math.floor((pixel.x() - box.left()) / box.width() * columns)
            return row * columns + column if 0 <= row < rows and 0 <= column < columns else None
        feature = round(self.to_data(pixel)[0]) - 1
        return feature if 0 <= feature < len(self._names) else None

    def image_box(self) -> QRectF:
        """Return the pixels that the image covers."""
        rows, columns = self._image_shape or (1, 1)
        side = min(self.area.width() / columns, self.area.height() / rows) * 0.98
        box = QRectF(0, 0, side * columns, side * rows)
        box.moveCenter(self.area.center())
        return box

    @cached_property
    def _bars(self) -> pg.BarGraphItem:
        return self.add_bars()

    def _plot_bars(self, importance: Floats) -> None:
        group = math.ceil(len(importance) / _MOST_BARS)
        starts = np.arange(0, len(importance), group)
        is_roomy = self.area.width() / len(starts) >= _LEAST_WIDTH_FOR_GAPS
        self._bars.setOpts(
            x=starts + (1 + group) / 2,
            width=0.8 * group if is_roomy else group,
            height=np.maximum.reduceat(importance, starts),
            brush=self.colours.lane(self._colour_index),
        )
        pen = theme.pen(self.colours.text, dashed=True)
        self.show_lines([Line(np.array(self.spans[0]), np.ones(2), pen)])  # the average

    def _paint_image(self, painter: QPainter, importance: Floats) -> None:
        # The square is the pixel's part in the squared distance.
        opacity = (
            np.minimum(importance / np.quantile(importance[importance > 0], _DARKEST), 1.0) ** 2
        )
        colour = QColor(self.colours.lane(self._colour_index))
        channels = (255, colour.red(), colour.green(), colour.blue())
        pixels = np.zeros(importance.shape, np.uint32)
        for channel in channels:  # premultiplied ARGB, from the highest byte down
            pixels = pixels << 8 | np.rint(channel * opacity).astype(np.uint32)
        box = self.image_box()
        painting.picture(painter, painting.as_image(pixels), box, smooth=False)
        painter.setPen(faded(self.colours.muted, 0.5))
        painter.drawRect(box)


class ImportanceRow(QObject):
    """The switch that shows this chart when a lane comes to need it, and hides it afterwards.

    On two features the map shows the learned kernel instead. In between, the user's choice holds.
    """

    def __init__(self, state: AppState, parent: QObject) -> None:
        super().__init__(parent)
        self._view = state.view
        self._is_needed: bool | None = None
        state.playback.frame_ready.connect(self._on_frame)

    def _on_frame(self, frame: Frame) -> None:
        if any(lane.frame is None and not lane.problem for lane in frame.lanes):
            return  # It is not known yet what that lane offers.
        learns = any(lane.frame and lane.frame.importance is not None for lane in frame.lanes)
        is_needed = learns and frame.stream.x.shape[1] > 2
        if is_needed == self._is_needed:
            return
        self._is_needed = is_needed
        options = self._view.options
        rows = options.rows | {_NAME} if is_needed else options.rows - {_NAME}
        if rows and rows != options.rows and not options.in_lesson:
            self._view.change(rows=rows)


def _times(importance: float) -> str:
    return f"{importance:g}×"


def _caption(frame: Frame, state: AppState) -> tuple[str, str]:
    if frame.stream.dataset.image_shape:
        return _TITLE, "the stronger a pixel's colour, the more it counts in the learned kernel"
    return _TITLE, "how much each feature counts in the learned kernel; 1× is the average"


def _describe_picture(chart: ImportanceChart, default: PictureSpec) -> PictureSpec:
    if chart.is_image:
        return replace(default, size=QSize(400, 400))
    return replace(default, x_title="feature", y_title="importance")


CHART = ChartSpec(
    name=_NAME,
    title=_TITLE,
    make=lambda state: ImportanceChart(),
    caption=_caption,
    height=22,
    shown_at_first=False,
    has_content=lambda lane: lane.importance is not None,
    nothing_to_show="no lane learns its kernel",
    describe_picture=_describe_picture,
)
