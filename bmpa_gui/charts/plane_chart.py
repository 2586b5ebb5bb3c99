"""A map: decision regions, the data as dots, and stored examples as markers."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from bmpa.pictures.class_colours import class_colour
from bmpa.pictures.data_map import UNSEEN, Box, DotGroups
from bmpa.types import Floats, Ints
from bmpa_gui.charts.bump_painting import STRIP_HEIGHT
from bmpa_gui.charts.chart import Chart
from bmpa_gui.charts.class_marks import mark_width, paint_mark
from bmpa_gui.charts.dot_layer import ColouredDots, DotLayer
from bmpa_gui.charts.sprites import Drawing, SpriteCache
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.theme import faded, theme

_MarkKey = tuple[int, str, int]  # the class, its glyph or "", and the size
_RingKey = tuple[float, str, float]  # the radius, the colour and the width
_CrossKey = tuple[float, str]  # the radius and the colour

AXIS_TITLE_SIZE = 0.8
_OUTLINE_ROOM = 2  # pixels around a marker's image
_GLYPH_REACH = 0.7  # of a glyph's width or size; some letters reach below the line
_SMALLEST_GLYPH = 8  # pixels; a smaller letter cannot be read
_CLICK_TOLERANCE = 4  # pixels around a marker
_FEW_DOTS = 300  # Fewer dots than this are drawn larger.
_LOW_CHART = 260  # In a chart of fewer pixels than this, dots are drawn smaller.
_EXPORTED_WIDTH = 460
_GREY_DOT_OPACITY = 0.28
_DOT_OFFSET = 3  # pixels between the zero line and the dots along it
_dot_layer = DotLayer()  # The lanes show the same dots, one after another.


class PlaneChart(Chart):
    """A picture of examples in two dimensions.

    A subclass sets the attributes, and then calls `set_markers`, `lay_out` and `redraw`.
    """

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.extent = Box(-1, -1, 2, 2)  # the part of the plane that must be in view
        self.zoom: Box | None = None  # or a smaller part, which the user has zoomed in on
        self.equal_axes = True
        self.is_line = False  # whether the data has one feature, and y is a score
        self.backdrop: tuple[QImage, Box] | None = None  # an image, and what it covers
        self.close_up: tuple[QImage, Box] | None = None  # a sharper one for a part of it
        self.dots: DotGroups = []
        self.grey_dots = False  # whether the dots leave their classes' colours out
        self.glyphs: tuple[str, ...] = ()  # of the classes, if these are too many for shapes
        self.axis_titles: tuple[str, ...] = ()
        self.places: Floats = np.zeros((0, 2))  # of the markers, in the plane
        self.radii: Floats = np.zeros(0)  # of the markers, in pixels
        self._order: Ints = np.zeros(0, int)  # of the markers, from back to front
        self._mark_keys: list[_MarkKey] = []  # in that order
        self._marks = SpriteCache(self._describe_mark)
        self._rings = SpriteCache(self._describe_ring)
        self._crosses = SpriteCache(self._describe_cross)

    def restyle(self) -> None:
        for sprites in (self._marks, self._rings, self._crosses):
            sprites.clear()
        super().restyle()

    def set_markers(self, places: Floats, labels: Ints, strengths: Floats) -> None:
        """Set the markers. Equal strengths get equal sizes, so that lanes can be compared."""
        for_chart_size = min(max(min(self.area.width(), self.area.height()) / 230, 0.75), 1.9)
        for_crowding = min(max((30 / max(len(places), 1)) ** 0.25, 0.55), 1.0)
        sizes = np.clip(4 + 6 * np.sqrt(strengths), 5, 20) * for_chart_size * for_crowding
        if self.glyphs:
            sizes = np.maximum(sizes, theme.px(_SMALLEST_GLYPH))
        sizes = np.rint(sizes).astype(int)  # Whole pixels keep the cached images few.
        self.places = places
        self.radii = sizes / 2
        # Small shapes go on top, or they would vanish. Of letters, the heavy ones must be legible.
        order = np.argsort(strengths if self.glyphs else -sizes, kind="stable")
        self._order = order
        self._mark_keys = [
            (label, self.glyphs[label] if self.glyphs else "", size)
            for label, size in zip(labels[order].tolist(), sizes[order].tolist(), strict=True)
        ]

    def marker_at(self, pixel: QPointF) -> int | None:
        """Return the index of the marker at a pixel, or None."""
        if not len(self.places):
            return None
        offsets = self.to_pixels(*self.places.T) - (pixel.x(), pixel.y())
        distances = np.hypot(*offsets.T)
        nearest = int(distances.argmin())
        return nearest if distances[nearest] <= self.radii[nearest] + _CLICK_TOLERANCE else None

    def export_size(self) -> QSize:
        """Return a size for a picture of this chart that suits the shape of what it shows."""
        extent = self.zoom or self.extent
        shape = extent.height / extent.width if self.equal_axes else 0.8
        return QSize(_EXPORTED_WIDTH, round(_EXPORTED_WIDTH * min(max(shape, 0.4), 1)))

    def in_view(self, extent: Box) -> Box:
        """Return all that the chart shows of the plane when it has to show `extent`."""
        if self.is_line:  # Only the feature is zoomed.
            return extent._replace(bottom=self.extent.bottom, height=self.extent.height)
        if not self.equal_axes:
            return extent
        stretch = self.area.width() / self.area.height() * extent.height / extent.width
        return extent.grown(max(stretch, 1), max(1 / stretch, 1))

    def lay_out(self) -> None:
        left, bottom, width, height = self.in_view(self.zoom or self.extent)
        self.set_spans((left, left + width), (bottom, bottom + height))

    def paint_under(self, painter: QPainter) -> None:
        painter.setClipRect(self.area, painting.INTERSECT)
        self._paint_backdrop(painter)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        self._paint_dots(painter)
        painter.setPen(QColor(self.colours.line))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(self.area.adjusted(0, 0, -1, -1))
        self._paint_markers(painter)

    def paint_over(self, painter: QPainter) -> None:
        if not self.axis_titles:
            return
        x_title, y_title = self.axis_titles
        colour = self.colours.muted
        size = AXIS_TITLE_SIZE
        box = QRectF(4, 2, self.area.width() - 8, painting.line_height(size))
        if y_title:
            painting.text(painter, box, f"↑ {y_title}", colour, size=size)
        # On a line, the strip of predicted classes lies along the bottom.
        box.moveBottom(self.area.height() - 2 - (theme.px(STRIP_HEIGHT) if self.is_line else 0))
        painting.text(painter, box, f"{x_title} →", colour, painting.Align.AlignRight, size)

    def paint_ring(
        self, painter: QPainter, at: QPointF, radius: float, colour: str, width: float = 1.6
    ) -> None:
        self._rings.paint(painter, [((radius, colour, width), at.x(), at.y())])

    def paint_cross(self, painter: QPainter, at: QPointF, radius: float, colour: str) -> None:
        self._crosses.paint(painter, [((radius, colour), at.x(), at.y())])

    def _paint_backdrop(self, painter: QPainter) -> None:
        close_box = self.to_box(*self.close_up[1]) if self.close_up else QRectF()
        if self.backdrop and not close_box.contains(self.area):
            image, covered = self.backdrop
            painting.picture(painter, image, self.to_box(*covered), smooth=True)
        if self.close_up:
            painter.fillRect(close_box, QColor(self.colours.surface))
            painting.picture(painter, self.close_up[0], close_box, smooth=True)

    def _paint_dots(self, painter: QPainter) -> None:
        size = 2 if self.area.height() < _LOW_CHART and theme.scale == 1 else 3
        if sum(len(places) for *_, places in self.dots) < _FEW_DOTS:
            size += 1
        if self.dots:
            extent = self.zoom or self.extent
            # On a line the dots do not depend on the y axis, which differs from lane to lane.
            in_view = (extent.left, extent.width) if self.is_line else extent
            look = (in_view, self.equal_axes, self.grey_dots, self.colours.muted)
            _dot_layer.paint(painter, self.area.size(), size, self.dots, look, self._coloured_dots)

    def _dot_pixels(self, label: int, places: Floats) -> Floats:
        """Return the pixels of a group of dots. On a line, classes take turns below and above."""
        pixels = self.to_pixels(*places.T)
        if self.is_line and label != UNSEEN:
            pixels[:, 1] += theme.px(_DOT_OFFSET) * (-1 if label % 2 else 1)
        return pixels

    def _coloured_dots(self) -> ColouredDots:
        groups = self.dots
        if self.grey_dots and groups:
            all_places = np.concatenate([places for *_, places in groups])
            groups = [(UNSEEN, _GREY_DOT_OPACITY, all_places)]
        coloured = []
        for label, opacity, places in groups:
            colour = self.colours.muted if label == UNSEEN else class_colour(label)
            coloured.append((faded(colour, opacity), self._dot_pixels(label, places)))
        return coloured

    def _paint_markers(self, painter: QPainter) -> None:
        xs, ys = self.to_pixels(*self.places[self._order].T).T.tolist()
        self._marks.paint(painter, zip(self._mark_keys, xs, ys, strict=True))

    def _describe_mark(self, key: _MarkKey) -> tuple[Drawing, float]:
        label, glyph, size = key
        draw = partial(paint_mark, label=label, glyph=glyph, size=size, colours=self.colours)
        reach = _GLYPH_REACH * mark_width(glyph, size) if glyph else size / 2
        return draw, reach + _OUTLINE_ROOM

    def _describe_ring(self, key: _RingKey) -> tuple[Drawing, float]:
        radius, colour, width = key
        draw = partial(super().paint_ring, radius=radius, colour=colour, width=width)
        return draw, radius + theme.px(width + _OUTLINE_ROOM)

    def _describe_cross(self, key: _CrossKey) -> tuple[Drawing, float]:
        radius, colour = key
        draw = partial(super().paint_cross, radius=radius, colour=colour)
        return draw, radius + theme.px(2 * _OUTLINE_ROOM)
