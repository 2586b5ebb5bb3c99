"""Small drawings kept as images, which are several times as fast to paint again."""

import math
from collections.abc import Callable, Hashable, Iterable
from typing import Generic, TypeVar

from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage, QPainter

from bmpa_gui.widgets import painting

Drawing = Callable[[QPainter, QPointF], None]  # It paints something around a point.
Key = TypeVar("Key", bound=Hashable)
_MOST_SPRITES = 2000


class SpriteCache(Generic[Key]):
    """Drawings that are painted from images on the screen, and as shapes for export.

    `describe` returns the drawing for a key, and how many pixels that reaches from its centre.
    """

    def __init__(self, describe: Callable[[Key], tuple[Drawing, float]]) -> None:
        self._describe = describe
        self._images: dict[Key, tuple[QImage, float]] = {}  # each with half its width
        self._pixel_ratio = 1.0

    def clear(self) -> None:
        """Forget all images, because the drawings now look different."""
        self._images.clear()

    def paint(self, painter: QPainter, sprites: Iterable[tuple[Key, float, float]]) -> None:
        """Paint sprites, each given as its key and the pixel of its centre."""
        if painting.is_exporting(painter):
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for key, x, y in sprites:
                draw, _ = self._describe(key)
                draw(painter, QPointF(x, y))
            return
        pixel_ratio = painter.device().devicePixelRatioF()
        if pixel_ratio != self._pixel_ratio or len(self._images) > _MOST_SPRITES:
            self._pixel_ratio = pixel_ratio
            self.clear()
        for key, x, y in sprites:
            if key not in self._images:
                self._images[key] = self._make_image(*self._describe(key))
            image, half = self._images[key]
            painter.drawImage(QPointF(round(x) - half, round(y) - half), image)

    def _make_image(self, draw: Drawing, reach: float) -> tuple[QImage, float]:
        half = math.ceil(reach)
        side = math.ceil(2 * half * self._pixel_ratio)
        image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
        image.setDevicePixelRatio(self._pixel_ratio)
        image.fill(0)
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            draw(painter, QPointF(half, half))
        return image, half
