"""The sandbox's removal: in the whole model, and for the removed bump alone."""

import numpy as np
from PySide6.QtCore import QPointF, QSize
from PySide6.QtGui import QPainter

from bmpa.pictures.class_colours import class_colour
from bmpa.pictures.sandbox_image import SandboxImage
from bmpa.types import Floats
from bmpa_gui.charts.bump_painting import CURVE_WIDTH, paint_curve, paint_gap, paint_zero_line
from bmpa_gui.sandbox.figure_strips import WEIGHT_ROWS, paint_weights, strip_height
from bmpa_gui.sandbox.sandbox_chart import (
    GAP_OPACITY,
    MARKER_SIZE,
    TYPE_SIZE,
    SandboxChart,
    gap_entry,
    line_entry,
    shown_triangle,
)
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.formatting import example_name, number_text
from bmpa_gui.widgets.theme import faded, theme

_BUMP_OPACITY = 0.16
_TALLEST_BUMP = 2.0  # that is drawn, as a multiple of how far the y axis reaches
_MEETING_RADIUS = 5.5  # pixels
_SAME_VALUE = 1e-3  # Two curves that are this close count as meeting.


class AfterChart(SandboxChart):
    """The model before and after the removal, with the error shaded.

    The remaining bumps are drawn at their new heights, and rings show where the two curves meet.
    """

    def __init__(self) -> None:
        super().__init__("The model before and after the removal")
        self.restyle()

    def lay_out(self) -> None:
        if image := self.image:
            room = theme.px(MARKER_SIZE) * 0.6
            curves = [image.before, image.dropped, image.projected]
            self.fit(curves, above=room, below=room + strip_height(WEIGHT_ROWS))

    def marker_pixels(self, image: SandboxImage) -> Floats:
        """Return where the examples' markers are, and the cross of the removed one."""
        on_the_line = self.to_pixels(image.places, np.zeros_like(image.places))
        return self.stacked(on_the_line, first=image.sandbox.forgotten)

    def meeting_places(self) -> list[float]:
        """Return the places of the remaining examples at which the curve is as it was before."""
        image = self.image
        if image is None or self.sandbox.progress < 1:
            return []
        places = image.places[image.remaining]
        changes = np.interp(places, image.bumps.xs, image.projected - image.before)
        meeting: list[float] = places[np.abs(changes) < _SAME_VALUE].tolist()
        return meeting

    def paint_under(self, painter: QPainter) -> None:
        image = self.image
        if image is None:
            return
        progress = self.sandbox.progress
        paint_weights(painter, self, image, progress)
        above_strip = self.area.adjusted(0, 0, 0, -strip_height(WEIGHT_ROWS))
        painter.setClipRect(above_strip, painting.INTERSECT)
        paint_zero_line(painter, self)
        xs = image.bumps.xs
        heights = image.heights_at(progress)
        tallest = _TALLEST_BUMP * np.abs(self.spans[1]).max()
        for index in image.remaining:
            if abs(heights[index]) > tallest:
                continue  # Close examples can get huge weights, whose bumps would tint everything.
            colour = faded(class_colour(int(heights[index] > 0)), _BUMP_OPACITY)
            bump = heights[index] * image.kernels[index]
            paint_gap(painter, self, xs, bump, np.zeros_like(xs), colour)
        self._paint_curves(painter, image, progress)

        for place in self.meeting_places():
            at = self.to_pixel(place, float(np.interp(place, xs, image.before)))
            painter.setPen(theme.pen(self.colours.faint))
            painter.drawLine(self.to_pixel(place, 0), at)
            self.paint_ring(painter, at, theme.px(_MEETING_RADIUS), self.colours.text)
        markers = [QPointF(x, y) for x, y in self.marker_pixels(image)]
        for index in image.remaining:
            self.paint_example(painter, markers[index], index, heights[index])
        self.paint_cross(painter, markers[image.sandbox.forgotten], theme.px(4), self.colours.error)

    def _paint_curves(self, painter: QPainter, image: SandboxImage, progress: float) -> None:
        """Paint the curves before and after, the gap between them, and their key."""
        colours = self.colours
        xs = image.bumps.xs
        after = image.after(progress)
        before_pen = theme.pen(colours.text, CURVE_WIDTH)
        dropped_pen = theme.pen(colours.muted, 1.8, dashed=True)
        after_pen = theme.pen(colours.copy, CURVE_WIDTH)
        paint_gap(painter, self, xs, image.before, after, faded(colours.residual, GAP_OPACITY))
        paint_curve(painter, self, xs, image.dropped, dropped_pen)
        paint_curve(painter, self, xs, image.before, before_pen)
        key = [
            line_entry("the model before", before_pen),
            line_entry("after dropping", dropped_pen),
        ]
        if progress > 0:
            paint_curve(painter, self, xs, after, after_pen)
            name = "after projecting" if progress == 1 else "partly projected"
            key.append(line_entry(name, after_pen))
        error = shown_triangle(image).error_at(progress)
        key.append(gap_entry(f"error {number_text(error)}", colours.residual))
        self.paint_key_in_corner(painter, key)


class ImitationChart(SandboxChart):
    """The removed bump, and the copy of it that the others can make.

    Its three colours are those of the three sides of the triangle.
    """

    def __init__(self) -> None:
        super().__init__("The removed bump and its projection")
        self.restyle()

    def export_size(self) -> QSize:
        return QSize(460, 300)

    def lay_out(self) -> None:
        if image := self.image:
            curves = [image.before - image.dropped, image.projected - image.dropped]
            self.fit(curves, above=3 * painting.line_height(TYPE_SIZE) + 4, below=4)

    def paint_under(self, painter: QPainter) -> None:
        image = self.image
        if image is None:
            return
        colours = self.colours
        xs = image.bumps.xs
        progress = self.sandbox.progress
        removed = image.before - image.dropped
        copy = image.after(progress) - image.dropped
        paint_zero_line(painter, self)
        paint_gap(painter, self, xs, removed, copy, faded(colours.residual, GAP_OPACITY))
        part_pen = theme.pen(colours.copy, opacity=0.5)
        for part in progress * image.gains[:, None] * image.kernels:
            paint_curve(painter, self, xs, part, part_pen, without_tails=True)
        # The lower line is the wider, so that both show where they lie on each other.
        removed_pen = theme.pen(colours.error, CURVE_WIDTH + 3)
        copy_pen = theme.pen(colours.copy, CURVE_WIDTH - 0.4)
        paint_curve(painter, self, xs, removed, removed_pen, without_tails=True)
        paint_curve(painter, self, xs, copy, copy_pen)
        name = example_name(image.sandbox.forgotten)
        key = [
            line_entry(f"removed: the bump of {name}", removed_pen),
            line_entry("copy: what the others can express", copy_pen),
            gap_entry("error: the difference", colours.residual),
        ]
        self.paint_key(painter, key, 2)
