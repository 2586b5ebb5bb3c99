"""The items that plots need beside pyqtgraph's stock ones."""

import html
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from bmpa.types import Floats
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.theme import theme


class PlotLine(pg.PlotCurveItem):
    """A smooth curve whose width grows with the screen's scale, and with an exported picture.

    Qt takes several times as long for a thick line in a stretched view as for one in pixels, and
    skips none of it outside the repainted part. So a curve that `is_live` is painted in pixels.
    """

    def __init__(self, view_box: pg.ViewBox, is_live: bool) -> None:
        self._view_box = view_box
        super().__init__(antialias=True, connect="finite")
        self.pen = QPen()  # Its width is in the widget's pixels.
        self._is_live = is_live
        self.setFlag(self.GraphicsItemFlag.ItemUsesExtendedStyleOption)  # for `exposedRect`
        view_box.addItem(self, ignoreBounds=True)

    def boundingRect(self) -> QRectF:
        box: QRectF = self._view_box.viewRect()  # The data's own bounds are slow to work out.
        return box

    def paint(self, painter: QPainter, *options: Any) -> None:
        # A cosmetic pen would stay thin in an enlarged PNG, and few programs read one from an SVG.
        if self._is_live or painting.is_exporting(painter):
            option, *_ = options
            x, y = self._part_within(option.exposedRect)
            view = painter.transform()
            pixels = np.column_stack([view.m11() * x + view.dx(), view.m22() * y + view.dy()])
            painter.resetTransform()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painting.line(painter, pixels, self.pen)
            return
        pen = QPen(self.pen)
        pen.setCosmetic(True)
        pen.setWidthF(pen.widthF() * painter.device().devicePixelRatioF())
        if pen != self.opts["pen"]:
            self.setPen(pen)
        super().paint(painter, *options)

    def _part_within(self, box: QRectF) -> tuple[Floats, Floats]:
        """Return the points that are needed to paint a box, with two more on each side."""
        x, y = self.getData()
        first, last = x.searchsorted((box.left(), box.right())).tolist()
        part = slice(max(first - 2, 0), last + 2)
        return x[part], y[part]


class MarkLayer(pg.GraphicsObject):
    """The part of a plot in which a function paints teaching marks, in pixels."""

    def __init__(self, plot: pg.PlotItem, paint: Callable[[QPainter], None], depth: float) -> None:
        self._box = QRectF()
        super().__init__(plot)
        self._paint = paint
        self.setZValue(depth)
        self.setFlag(self.GraphicsItemFlag.ItemNegativeZStacksBehindParent)  # as the axes do

    def set_box(self, box: QRectF) -> None:
        """Set the pixels that may be painted."""
        self.prepareGeometryChange()
        self._box = box

    def boundingRect(self) -> QRectF:
        return self._box

    def paint(self, painter: QPainter, *options: Any) -> None:
        painter.setClipRect(self._box, painting.INTERSECT)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._paint(painter)


class PlotLegend(pg.LegendItem):
    """pyqtgraph's legend, which grows with the type and shows names as plain text."""

    def __init__(self, plot: pg.PlotItem, columns: int = 1) -> None:
        super().__init__(frame=False, colCount=columns, horSpacing=1)
        self.setParentItem(plot)
        self.setFlag(self.GraphicsItemFlag.ItemIgnoresTransformations, False)
        self.layout.setContentsMargins(0, 0, 0, 0)

    def show_entries(self, entries: Sequence[tuple[Any, str]], colour: str) -> None:
        """List items, which need not be in the plot, each with its name."""
        self.clear()
        self.setLabelTextColor(colour)
        self.setLabelTextSize(f"{theme.font(painting.SMALL).pointSizeF() / theme.scale:.2f}pt")
        for item, name in entries:
            self.addItem(item, html.escape(name))
        self.resize(self.effectiveSizeHint(Qt.SizeHint.MinimumSize))
        self.layout.activate()

    def fit_into(self, width: float, height: float) -> None:
        """Take the size of the theme's type, or less if that would need more pixels than these."""
        self.setScale(
            min(theme.scale, width / max(self.width(), 1), height / max(self.height(), 1))
        )
