"""The strip above a time chart that shows a lane's gauge, such as how fast it forgets."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from bmpa.learners.record import Gauge
from bmpa.types import Floats, Ints
from bmpa_gui.race.curve_chart import CurveChart, RacingLane
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.theme import faded, theme

_GAP = 3  # pixels below a strip
_LABEL_GAP = 11
_FILL_OPACITY = 0.6
_TRACK_OPACITY = 0.1


class GaugeStrip(NamedTuple):
    """An area that is the higher, on a log scale, the higher the gauge. Words follow its end."""

    lane: RacingLane
    gauge: Gauge

    def label_at(self, step: int) -> str:
        """Return what the lane is doing at a step, such as "BMPA-auto: settled"."""
        is_low = self._heights(np.array([step]))[0] < 0.5
        return f"{self.lane.title}: {self.gauge.low_word if is_low else self.gauge.high_word}"

    def paint(self, painter: QPainter, chart: CurveChart, line: int) -> None:
        """Paint it on a line above the plotting area, counted upwards from 1."""
        steps = chart.zoomed_steps(self.lane.frame.step)
        if not len(steps):
            return
        colour = self.lane.colour
        top = -line * strip_height()
        height = painting.line_height()
        xs = chart.to_pixels(steps, np.zeros(len(steps)))[:, 0]
        ys = top + height * (1 - self._heights(steps))
        track = QRectF(QPointF(0, top), QPointF(xs[-1], top + height))
        painter.fillRect(track, faded(colour, _TRACK_OPACITY))
        corners = [(xs[-1], track.bottom()), (xs[0], track.bottom())]
        outline = painting.path_through(np.vstack([np.column_stack([xs, ys]), corners]))
        painter.fillPath(outline, faded(colour, _FILL_OPACITY))
        left = xs[-1] + theme.px(_LABEL_GAP)
        box = QRectF(left, top, chart.mark_room().right() - left, height)
        painting.text(painter, box, self.label_at(steps[-1]), colour)

    def _heights(self, steps: Ints) -> Floats:
        """Return how full the strip is at these steps, from 0 to 1."""
        low, high = self.gauge.low, self.gauge.high
        values = np.clip(self.lane.frame.trace.record.gauge[steps - 1], low, high)
        heights: Floats = np.log(values / low) / np.log(high / low)
        return heights


def strip_height() -> float:
    """Return the pixels that a strip takes."""
    return painting.line_height() + theme.px(_GAP)
