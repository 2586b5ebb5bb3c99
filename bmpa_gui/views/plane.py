"""A map: decision regions, the data as dots, and stored examples sized by their weight."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from bmpa.types import Floats, Ints
from bmpa_gui.colours import CLASS_COLOURS, class_colour, class_symbol
from bmpa_gui.playback.scene import UNSEEN, Box, Cloud
from bmpa_gui.theme import faded, theme
from bmpa_gui.views import ink
from bmpa_gui.views.chart import Chart


class PlaneChart(Chart):
    """Set the attributes, then call `set_markers`, `lay_out` and `redraw`."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.extent = Box(-1, -1, 2, 2)  # must be in view
        self.equal_axes = True
        self.backdrop: tuple[QImage, Box] | None = None
        self.cloud: Cloud = []
        self.axis_titles: tuple[str, ...] = ()
        self.places: Floats = np.zeros((0, 2))
        self.radii: Floats = np.zeros(0)
        self.plotItem.hideAxis("left")
        self.plotItem.hideAxis("bottom")
        self._markers = pg.ScatterPlotItem(antialias=True)
        self._brushes = [pg.mkBrush(colour) for colour in CLASS_COLOURS]
        self.box.addItem(self._markers, ignoreBounds=True)

    def restyle(self) -> None:
        self._outline = theme.pen(theme.colours.text, 1, opacity=0.85)
        self._outline.setCosmetic(True)
        self._markers.setPen(self._outline)
        super().restyle()

    def set_markers(self, places: Floats, labels: Ints, strengths: Floats) -> None:
        """Size means the same weight in every lane. Whole pixels keep the symbol cache small."""
        room = np.clip(min(self.area.width(), self.area.height()) / 230, 0.75, 1.9)
        crowd = np.clip((30 / max(len(places), 1)) ** 0.25, 0.55, 1.0)
        sizes = np.rint(np.clip(4 + 6 * np.sqrt(strengths), 5, 20) * room * crowd).astype(int)
        self.places, self.radii = places, sizes / 2
        order = np.argsort(-sizes, kind="stable")  # small ones on top
        self._markers.setData(
            pos=places[order],
            size=sizes[order],
            symbol=[class_symbol(label) for label in labels[order].tolist()],
            brush=[self._brushes[label] for label in (labels[order] % len(self._brushes)).tolist()],
            pen=self._outline,
        )

    def lay_out(self) -> None:
        extent, area = self.extent, self.area
        if self.equal_axes:
            stretch = area.width() / area.height() * extent.height / extent.width
            extent = extent.grown(max(stretch, 1), max(1 / stretch, 1))
        left, bottom, width, height = extent
        self.set_spans((left, left + width), (bottom, bottom + height))

    def marker_at(self, pixel: QPointF) -> int | None:
        if not len(self.places):
            return None
        offsets = self.to_pixels(*self.places.T) - (pixel.x(), pixel.y())
        distances = np.hypot(*offsets.T)
        nearest = int(distances.argmin())
        return nearest if distances[nearest] <= self.radii[nearest] + 4 else None

    def paint_under(self, painter: QPainter) -> None:
        painter.setClipRect(self.area, ink.INTERSECT)
        if self.backdrop:
            ink.picture(painter, self.backdrop[0], self.to_box(*self.backdrop[1]), smooth=True)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        few = sum(len(places) for *_, places in self.cloud) < 300
        size = (2 if self.area.height() < 260 else 3) + few
        for label, opacity, places in self.cloud:
            colour = theme.colours.muted if label == UNSEEN else class_colour(label)
            ink.dots(painter, self.to_pixels(*places.T), faded(colour, opacity), size)
        painter.setPen(QColor(theme.colours.line))
        painter.drawRect(self.area.adjusted(0, 0, -1, -1))

    def paint_over(self, painter: QPainter) -> None:
        if self.axis_titles:
            row, area, colour = ink.line_height(0.8), self.area, theme.colours.muted
            bottom = QRectF(4, area.height() - row - 2, area.width() - 8, row)
            ink.text(painter, bottom, f"{self.axis_titles[0]} →", colour, ink.Align.AlignRight, 0.8)
            if self.axis_titles[1]:
                top = QRectF(4, 2, area.width() - 8, row)
                ink.text(painter, top, f"↑ {self.axis_titles[1]}", colour, size=0.8)
