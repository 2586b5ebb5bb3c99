"""The bases of every chart that has axes, which are pyqtgraph plots."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QMargins, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QGraphicsScene, QGraphicsView

from bmpa.types import Floats, Ints
from bmpa_gui.charts.chart import SMALL_TYPE, Chart, Span, caption_height
from bmpa_gui.charts.plot_axis import TICK_LENGTH, PlotAxis
from bmpa_gui.charts.plot_items import MarkLayer, PlotLine
from bmpa_gui.widgets import painting

_MOST_MAGNIFICATION = 100
_ZOOMED_IN = "zoomed in; double-click to see all"


class Line(NamedTuple):
    """The data and the pen of one curve. It has a gap wherever y is NaN."""

    x: Floats | Ints
    y: Floats
    pen: QPen


class PlotChart(Chart):
    """A chart that is a pyqtgraph plot from `show_axes` on, and otherwise paints itself.

    Its data goes into items of `view_box`. `paint_under` and `paint_over` add teaching marks.
    `spans`, `to_pixel` and `to_data` use the view box's units: on a log axis, exponents.
    """

    widest_label = "0.5"  # The left axis has room for this at least, so that it seldom moves.
    is_live = False  # whether its curves change in every frame
    grid_axes: tuple[str, ...] = ()  # the axes whose ticks are grid lines

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._shown_axes: tuple[str, ...] | None = None
        self._margins = QMargins(0, 1, 1, 0)
        self._left_width = 0
        self._lines: list[PlotLine] = []

    @cached_property
    def plot_widget(self) -> pg.PlotWidget:
        """The plot, which fills the chart. It is slow to make, so that waits until it is needed."""
        axes = {side: PlotAxis(side) for side in ("left", "bottom")}
        widget = pg.PlotWidget(self, axisItems=axes, enableMenu=False)
        widget.hide()
        # The chart takes the mouse and the keys, as a painted one does, and says what to repaint.
        widget.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        widget.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.NoViewportUpdate)
        widget.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)
        widget.setOptimizationFlag(QGraphicsView.OptimizationFlag.DontAdjustForAntialiasing)
        widget.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        widget.viewport().setAutoFillBackground(False)
        widget.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        plot = widget.getPlotItem()
        plot.hideButtons()
        plot.disableAutoRange()
        for frame in (plot, plot.getViewBox()):  # They paint nothing, but slowly.
            frame.setFlag(frame.GraphicsItemFlag.ItemHasNoContents)
        plot.getViewBox().sigRangeChanged.connect(self._on_range_changed)
        for side, axis in axes.items():
            axis.setGrid(255 if side in self.grid_axes else False)
            axis.relabelled.connect(self._follow_axes)
            axis.setZValue(-200)  # behind the view box
        self._under = MarkLayer(plot, self.paint_under, depth=-300)
        self._over = MarkLayer(plot, self._paint_front, depth=1)
        return widget

    @property
    def plot_item(self) -> pg.PlotItem:
        return self.plot_widget.getPlotItem()

    @property
    def view_box(self) -> pg.ViewBox:
        return self.plot_item.getViewBox()

    @property
    def background(self) -> str:
        """The colour behind the plot and its axes."""
        return self.colours.surface

    def axis(self, side: str) -> PlotAxis:
        """Return the "left" or the "bottom" axis."""
        axis: PlotAxis = self.plot_item.getAxis(side)
        return axis

    def show_axes(self, *sides: str) -> None:
        """Show the plot, with these of its axes."""
        if sides != self._shown_axes:
            self._shown_axes = sides
            for side in ("left", "bottom"):
                self.plot_item.showAxis(side, side in sides)
            self.plot_widget.show()
            self.restyle()

    def hide_plot(self) -> None:
        """Let the chart paint itself, as it does at first."""
        if self._is_plot:
            self._shown_axes = None
            self.plot_widget.hide()
            self.restyle()

    def set_margins(self, top: float = 1, right: float = 1, bottom: float = 0) -> None:
        """Keep pixels free beside the plotting area, in which `paint_over` may paint too."""
        margins = QMargins(0, math.ceil(top), math.ceil(right), math.ceil(bottom))
        if margins != self._margins:
            self._margins = margins
            self.place_area()

    def show_lines(self, lines: Sequence[Line]) -> None:
        """Plot these curves, from back to front, in place of the earlier ones."""
        while len(self._lines) < len(lines):
            self._lines.append(PlotLine(self.view_box, self.is_live))
        for item in self._lines[len(lines) :]:
            item.hide()
        x_axis, y_axis = self.axis("bottom"), self.axis("left")
        for item, (x, y, pen) in zip(self._lines, lines, strict=False):
            item.pen = pen
            item.setData(x=x_axis.places(x), y=y_axis.places(y))
            item.show()

    def add_bars(self) -> pg.BarGraphItem:
        """Add an item for bars without outlines, which `setOpts` fills."""
        bars = pg.BarGraphItem(x=[0], width=1, height=[0], pen=QPen(Qt.PenStyle.NoPen))
        self.view_box.addItem(bars, ignoreBounds=True)
        return bars

    def left_axis_width(self) -> float:
        """Return the pixels that the left axis and its labels need."""
        labels = [self.widest_label, *self.axis("left").labels(self.area.height())]
        return max(painting.text_width(label, SMALL_TYPE) for label in labels) + TICK_LENGTH + 8

    def restyle(self) -> None:
        if self._is_plot:
            self.plot_widget.setBackground(self.background)
            for side in ("left", "bottom"):
                self.axis(side).restyle(self.colours)
            self.axis("bottom").setHeight(caption_height())
        super().restyle()

    def area_box(self) -> QRect:
        if not self._is_plot:
            return super().area_box()
        plot = self.plot_item
        self._left_width = math.ceil(self.left_axis_width())
        self.axis("left").setWidth(self._left_width)
        self.plot_widget.resize(self.size())
        margins = self._margins
        plot.layout.setContentsMargins(0, margins.top(), margins.right(), margins.bottom())
        plot.setGeometry(QRectF(self.rect()))  # A hidden widget would put this off.
        plot.layout.activate()
        box: QRectF = self.view_box.geometry()
        inside = QRectF(QPointF(), box.size())
        for layer in (self._under, self._over):
            layer.setPos(box.topLeft())
        self._under.set_box(inside)
        self._over.set_box(inside.marginsAdded(self._margins))
        return box.toRect()

    def set_spans(self, x: Span, y: Span) -> None:
        if not self._is_plot:
            super().set_spans(x, y)
        elif [list(x), list(y)] != self.view_box.viewRange() or (x, y) != self.spans:
            self.view_box.setRange(xRange=x, yRange=y, padding=0)
            self._on_range_changed()

    def mark_room(self) -> QRectF:
        return self.area.marginsAdded(self._margins) if self._is_plot else self.area

    def redraw(self, part: QRectF | None = None) -> None:
        if self._is_plot:
            box = self.mark_room() if part is None else part
            self.plot_widget.viewport().update(box.toAlignedRect().translated(self.origin))
        else:
            super().redraw(part)

    def redraw_all(self) -> None:
        if self._is_plot:
            self.plot_widget.viewport().update()
        else:
            super().redraw_all()

    def paint(self, painter: QPainter, part: QRect) -> None:
        if self._is_plot:
            scene = self.plot_widget.scene()
            scene.prepareForPaint()
            scene.render(painter, QRectF(part), QRectF(part))
        else:
            super().paint(painter, part)

    def zoom_view_box(self, centre: QPointF, x: float, y: float | None = None) -> None:
        """Multiply the spans by these factors, and keep the pixel `centre` in place."""
        self.view_box.scaleBy(x=x, y=y, center=self.to_data(centre))

    def pan_view_box(self, shift: QPointF) -> None:
        """Move what is shown by so many pixels."""
        (x, y), (moved_x, moved_y) = self.to_data(QPointF()), self.to_data(shift)
        self.view_box.translateBy(x=x - moved_x, y=y - moved_y)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._is_plot:
            super().paintEvent(event)

    @property
    def _is_plot(self) -> bool:
        return self._shown_axes is not None

    def _paint_front(self, painter: QPainter) -> None:
        painter.save()
        self.paint_over(painter)
        painter.restore()
        self.paint_message(painter)

    def _on_range_changed(self) -> None:
        (left, right), (bottom, top) = self.view_box.viewRange()
        if ((left, right), (bottom, top)) != self.spans:
            self.spans = ((left, right), (bottom, top))
            self._follow_axes()

    def _follow_axes(self) -> None:
        if self._is_plot and math.ceil(self.left_axis_width()) != self._left_width:
            self.place_area()
        self.redraw_all()


class ZoomablePlot(PlotChart):
    """A plot that the wheel zooms and a drag pans. A double click shows all of it again."""

    zooms_y = True

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._whole: tuple[Span, Span] | None = None
        self.double_clicked.connect(self.reset_zoom)

    @property
    def is_zoomed(self) -> bool:
        if self._whole is None:
            return False
        (left, right), _ = self.spans
        (least, most), _ = self._whole
        return right - left < 0.999 * (most - least)

    def set_whole_spans(self, x: Span, y: Span) -> None:
        """Set the spans that hold everything. A zoom stays, as far as it lies within them."""
        keeps_zoom = self.is_zoomed
        self._whole = (x, y)
        self.view_box.setLimits(
            xMin=x[0],
            xMax=x[1],
            yMin=y[0],
            yMax=y[1],
            minXRange=(x[1] - x[0]) / _MOST_MAGNIFICATION,
            minYRange=(y[1] - y[0]) / _MOST_MAGNIFICATION,
        )
        if not keeps_zoom:
            self.set_spans(x, y)
        elif not self.zooms_y:
            self.set_spans(self.spans[0], y)

    def reset_zoom(self) -> None:
        """Show everything."""
        if self._whole:
            self.set_spans(*self._whole)

    def wheel_turned(self, pixel: QPointF, factor: float) -> None:
        if self._is_plot:
            self.zoom_view_box(pixel, factor, factor if self.zooms_y else None)

    def dragged(self, shift: QPointF) -> None:
        if self._is_plot:
            self.pan_view_box(shift)

    def paint_over(self, painter: QPainter) -> None:
        if self.is_zoomed and not self.message:
            self.paint_card(painter, self.area.bottomLeft(), [(self.colours.muted, _ZOOMED_IN)])
        super().paint_over(painter)
