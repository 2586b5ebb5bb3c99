"""What the sandbox's charts of curves have in common."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize
from PySide6.QtGui import QPainter, QPen

from bmpa.explain.sandbox import Sandbox
from bmpa.learners.stages import Triangle
from bmpa.pictures.class_colours import class_colour, class_symbol
from bmpa.pictures.sandbox_image import REACH, SandboxImage
from bmpa.types import Floats
from bmpa_gui.charts.chart import Chart, Span
from bmpa_gui.charts.legend import LegendEntry, paint_legend
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.theme import LIGHT, faded, theme

TYPE_SIZE = 0.95
GAP_OPACITY = 0.28  # of the shading that stands for the error
MARKER_SIZE = 18  # pixels
_SPAN_STEP = 0.25  # The y axis grows in steps of this much, so that it seldom moves.
_SAMPLE_WIDTH = 24  # pixels, in a key
_KEY_BEGINS = 0.7  # A key in a corner covers about the places beyond this one.
_LEAST_SIDE = 1e-3  # A shorter side of the triangle is shown as 0.
_LEAST_MARKER_GAP = 1.05  # between two markers' centres, as a share of their size


def line_entry(words: str, pen: QPen) -> LegendEntry:
    """Return the legend's entry for a curve."""

    def paint_line(painter: QPainter, box: QRectF) -> None:
        painter.setPen(pen)
        painter.drawLine(QLineF(box.left(), box.center().y(), box.right() - 2, box.center().y()))

    return LegendEntry(words, pen.color().name(), theme.px(_SAMPLE_WIDTH), paint_line)


def gap_entry(words: str, colour: str) -> LegendEntry:
    """Return the legend's entry for the shading between two curves."""

    def paint_shading(painter: QPainter, box: QRectF) -> None:
        inset = box.height() / 5
        painter.fillRect(box.adjusted(0, inset, -2, -inset), faded(colour, GAP_OPACITY))

    return LegendEntry(words, colour, theme.px(_SAMPLE_WIDTH), paint_shading)


def two_decimals(value: float) -> str:
    """Return a weight or an error with two decimals and a real minus sign."""
    return f"{value:z.2f}".replace("-", "−")


def shown_triangle(image: SandboxImage) -> Triangle:
    """Return the triangle without the trace of jitter that two examples in one place leave."""
    return Triangle(*(side if side > _LEAST_SIDE else 0.0 for side in image.triangle))


class SandboxChart(Chart):
    """A picture of curves over the sandbox's line, without numbered axes."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.sandbox = Sandbox()
        self.image: SandboxImage | None = None  # It lags a moment behind `sandbox`.

    def show_sandbox(self, sandbox: Sandbox, image: SandboxImage | None) -> None:
        """Show a sandbox, with the latest image that there is."""
        self.sandbox = sandbox
        self.image = image
        self.lay_out()
        self.redraw()

    def export_size(self) -> QSize:
        """Return the size in pixels at which the chart is exported."""
        return QSize(760, 300)

    def fit(self, values: Sequence[Floats | Span], above: float, below: float) -> None:
        """Make the y axis hold zero and these values, with so many pixels free above and below."""
        everything = np.concatenate([[0.0], *values])
        low = _SPAN_STEP * math.floor(everything.min() / _SPAN_STEP + 1e-6)
        high = _SPAN_STEP * math.ceil(everything.max() / _SPAN_STEP - 1e-6)
        high = max(high, low + _SPAN_STEP)
        per_pixel = (high - low) / max(self.area.height() - above - below, 1)
        self.set_spans((-REACH, REACH), (low - below * per_pixel, high + above * per_pixel))

    def stacked(self, pixels: Floats, first: int) -> Floats:
        """Return the markers' pixels, with any that another would hide moved up or down.

        The marker `first` stays where it is. No marker moves sideways, since that is its place.
        """
        pixels = pixels.copy()
        size = theme.px(MARKER_SIZE)
        placed: list[Floats] = []
        for index in sorted(range(len(pixels)), key=lambda index: index != first):
            pixel = pixels[index]
            towards_middle = 1 if pixel[1] < self.area.height() / 2 else -1
            while any(np.abs(pixel - other).max() < _LEAST_MARKER_GAP * size for other in placed):
                pixel[1] += towards_middle * size / 8
            placed.append(pixel)
        return pixels

    def paint_example(self, painter: QPainter, at: QPointF, index: int, height: float) -> None:
        """Paint an example as the marker of the class that it speaks for, with its number."""
        label = int(height > 0)
        size = theme.px(MARKER_SIZE)
        outline = theme.pen(self.colours.text, opacity=0.8)
        painting.marker(painter, at, class_symbol(label), size, class_colour(label), outline)
        box = QRectF(at.x() - size, at.y() - size, 2 * size, 2 * size)
        centred = painting.Align.AlignHCenter
        # The classes' colours are the same in both themes, and dark type reads best on them.
        painting.text(painter, box, str(index + 1), LIGHT.text, centred, bold=True)

    def paint_key(self, painter: QPainter, entries: Sequence[LegendEntry], left: float) -> None:
        """Paint a key at the top of the chart, with a line for each entry."""
        line = painting.line_height(TYPE_SIZE)
        behind = QRectF(left, 0, _key_width(entries), len(entries) * line)
        painter.fillRect(behind, faded(self.colours.surface, 0.85))
        box = QRectF(left, 0, self.area.width() - left, line)
        paint_legend(painter, box, entries, TYPE_SIZE, in_a_column=True)

    @property
    def has_key_on_left(self) -> bool:
        """Whether the curves reach so much higher on the right that the key must make way."""
        if self.image is None:
            return False
        xs = self.image.bumps.xs
        tops = np.vstack([self.image.before, self.image.bumps.shapes]).max(axis=0)
        left, right = tops[xs < -_KEY_BEGINS].max(), tops[xs > _KEY_BEGINS].max()
        return bool(right > max(left, 0.0) + _SPAN_STEP)

    def paint_key_in_corner(self, painter: QPainter, entries: Sequence[LegendEntry]) -> None:
        """Paint a key in the top corner that has more room."""
        right_corner = self.area.width() - _key_width(entries)
        self.paint_key(painter, entries, 2 if self.has_key_on_left else right_corner)


def _key_width(entries: Sequence[LegendEntry]) -> float:
    return max(entry.width(TYPE_SIZE) for entry in entries) + theme.px(3)
