"""Many dots as one image, which the maps of all lanes can share.

Writing hundreds of squares into an array once is much faster than painting each in every lane.
"""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QPointF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath

from bmpa.types import Floats
from bmpa_gui.widgets import painting

ColouredDots = Sequence[tuple[QColor, Floats]]  # groups: a colour, and a pixel in each row


class DotLayer:
    """A painter of dots that keeps their image for the next chart that shows the same."""

    def __init__(self) -> None:
        self._source: object = None
        self._look: object = None
        self._area = QSizeF()
        self._image = QImage()
        self._corner = QPointF()

    def paint(
        self,
        painter: QPainter,
        area: QSizeF,
        size: int,
        source: object,
        look: object,
        make_dots: Callable[[], ColouredDots],
    ) -> None:
        """Paint squares of `size` pixels in an area at the origin.

        `make_dots` is not called if `source` is the same object as before, and `look` is equal.
        """
        if painting.is_exporting(painter):
            paint_squares(painter, make_dots(), size)
            return
        pixel_ratio = painter.device().devicePixelRatioF()
        look = (look, size, pixel_ratio, area.height())
        # Lanes share out the page's width, so theirs may differ by a pixel.
        is_as_wide = abs(area.width() - self._area.width()) <= 1
        if source is not self._source or look != self._look or not is_as_wide:
            self._source = source
            self._look = look
            self._area = area
            self._draw(make_dots(), size, pixel_ratio)
        painter.drawImage(self._corner, self._image)

    def _draw(self, groups: ColouredDots, size: int, pixel_ratio: float) -> None:
        """Make an image just large enough for the dots in view. A later dot replaces an earlier."""
        pixels = np.concatenate([pixels for _, pixels in groups])
        counts = [len(pixels) for _, pixels in groups]
        argb = np.repeat([_premultiplied(colour) for colour, _ in groups], counts)
        x, y = pixels.T
        in_view = (x >= 0) & (x <= self._area.width()) & (y >= 0) & (y <= self._area.height())
        if not in_view.any():
            self._image = QImage()
            return
        side = round(size * pixel_ratio)
        left, top = np.rint(pixels[in_view].T * pixel_ratio - side / 2).astype(np.intp)
        self._corner = QPointF(left.min() / pixel_ratio, top.min() / pixel_ratio)
        left -= left.min()
        top -= top.min()
        width = int(left.max()) + side
        height = int(top.max()) + side
        self._image = QImage(width, height, QImage.Format.Format_ARGB32_Premultiplied)
        self._image.setDevicePixelRatio(pixel_ratio)
        self._image.fill(0)
        square = (np.arange(side)[:, None] * width + np.arange(side)).ravel()
        cells = np.frombuffer(self._image.bits(), np.uint32)
        cells[(top * width + left)[:, None] + square] = argb[in_view, None]


def paint_squares(painter: QPainter, groups: ColouredDots, size: int) -> None:
    """Paint each group as one path, which makes a much smaller SVG than an element for each dot."""
    for colour, pixels in groups:
        path = QPainterPath()
        path.setFillRule(Qt.FillRule.WindingFill)
        for left, top in (pixels - size / 2).tolist():
            path.addRect(left, top, size, size)
        painter.fillPath(path, colour)


def _premultiplied(colour: QColor) -> int:
    alpha = colour.alpha()
    red, green, blue = (part * alpha // 255 for part in colour.rgb().to_bytes(4)[1:])
    return alpha << 24 | red << 16 | green << 8 | blue
