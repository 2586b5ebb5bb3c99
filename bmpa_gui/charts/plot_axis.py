"""pyqtgraph's axis in the theme's colours and type, with labels that never overlap."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QColor, QPainter, QPen

from bmpa.types import Floats, Ints
from bmpa_gui.charts.chart import SMALL_TYPE
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.theme import Colours, theme

TICK_LENGTH = 3  # pixels
_TICK_DENSITY = {"left": 1.8, "bottom": 1.5}  # times pyqtgraph's own, which counts on minor ticks
_LABEL_GAP = 8  # pixels, at least, between two labels side by side
_LABEL_OVERHANG = 80  # pixels beyond the axis's ends within which pyqtgraph keeps a label
_LARGEST_EXPONENT = 300
_SMALLEST_LOGGED = 1e-30  # 0 has no logarithm


def plain_number(value: float) -> str:
    """Return a number with enough digits to tell time stamps apart, and no rounding errors."""
    return f"{value:z,.13g}".replace("-", "−")


class PlotAxis(pg.AxisItem):
    """A left or bottom axis with one level of ticks."""

    relabelled = Signal()

    def __init__(self, side: str) -> None:
        self._is_upright = side == "left"
        super().__init__(side)
        self._text_of: Callable[[float], str] | None = plain_number
        self._names: Mapping[float, str] = {}
        self._counts = False
        self.enableAutoSIPrefix(False)
        self.setStyle(maxTickLevel=0, tickLength=TICK_LENGTH, tickAlpha=255)
        self.setStyle(autoExpandTextSpace=False, tickTextOffset=4 if self._is_upright else 1)

    def restyle(self, colours: Colours) -> None:
        """Apply the colours and the size of type."""
        self.setPen(QPen(QColor(colours.border)))  # pyqtgraph's own pens stay thin when enlarged.
        self.setTickPen(QPen(QColor(colours.line if self.grid else colours.border)))
        self.setTextPen(QColor(colours.muted))
        self.setTickFont(theme.font(SMALL_TYPE))
        self.setTickDensity(_TICK_DENSITY[self.orientation] / theme.scale)

    def set_labels(
        self,
        text_of: Callable[[float], str] | None = plain_number,
        names: Mapping[float, str] | None = None,
        counts: bool = False,
    ) -> None:
        """Say how the ticks are chosen and written.

        Parameters
        ----------
        text_of
            Writes a value. None leaves that to pyqtgraph.
        names
            Ticks of its own, with their texts. They give way when zoomed in between them.
        counts
            Whether only whole numbers get ticks.
        """
        places = self.places(np.array([*(names or {})], float)).tolist()
        labelling = (text_of, dict(zip(places, (names or {}).values(), strict=True)), counts)
        if labelling != (self._text_of, self._names, self._counts):
            self._text_of, self._names, self._counts = labelling
            self.setTicks(None)  # This has the labels made again.
            self.relabelled.emit()

    def places(self, values: Floats | Ints) -> Floats:
        """Return where values lie in the view box, which knows no logarithms."""
        if self.logMode:
            return np.log10(np.maximum(values, _SMALLEST_LOGGED))
        return np.asarray(values, float)

    def labels(self, length: float) -> list[str]:
        """Return the texts of the ticks, for an axis of so many pixels."""
        low, high = self.range
        ((spacing, places),) = self.tickValues(low, high, length)
        return self.tickStrings(places, 1.0, spacing)

    def tickSpacing(self, low: float, high: float, length: float) -> list[tuple[float, float]]:
        least = 1 if self._counts or self.logMode else 0
        return [(max(gap, least), start) for gap, start in super().tickSpacing(low, high, length)]

    def tickValues(self, low: float, high: float, length: float) -> list[tuple[Any, list[float]]]:
        spacing = None
        if self.logMode and max(-low, high) > _LARGEST_EXPONENT:
            return [(spacing, [])]  # The axis has just become logarithmic, and awaits its range.
        places = [place for place in self._names if low <= place <= high]
        if not places or len(places) == 1 < len(self._names):
            levels = super().tickValues(low, high, length)
            spacing, places = levels[0]
            places = [round(place / spacing) * spacing for place in places]  # 0 must be 0.
            if self.logMode and len(places) < 2:
                _, places = levels[-1]  # the ticks between the powers of ten
        return [(spacing, self._uncrowded(places, spacing, length / (high - low)))]

    def tickStrings(self, places: list[float], scale: float, spacing: Any) -> list[str]:
        if spacing is None:
            return [self._names[place] for place in places]
        if self._text_of is None:
            return list(super().tickStrings(places, scale, spacing))
        return [self._text_of(10**place if self.logMode else place) for place in places]

    def boundingRect(self) -> QRectF:
        across, down = (0, _LABEL_OVERHANG) if self._is_upright else (_LABEL_OVERHANG, 0)
        box: QRectF = super().boundingRect()
        return box.adjusted(-across, -down, across, down)

    def generateDrawSpecs(self, painter: QPainter) -> Any:
        """Move the labels at the axis's ends in, so that the chart's edge does not cut them."""
        specs = super().generateDrawSpecs(painter)
        room = self.mapRectFromParent(self.parentItem().rect())
        for box, _, _ in specs[2] if specs else ():
            if self._is_upright:
                box.moveTop(max(room.top(), min(box.top(), room.bottom() - box.height())))
            else:
                box.moveLeft(max(room.left(), min(box.left(), room.right() - box.width())))
        return specs

    def _uncrowded(self, places: list[float], spacing: Any, pixels_per_unit: float) -> list[float]:
        """Leave out each tick whose label would run into that of one nearer to 0."""
        sizes = {
            place: self._label_size(text)
            for place, text in zip(places, self.tickStrings(places, 1.0, spacing), strict=True)
        }
        kept: list[float] = []
        for place in sorted(places, key=abs):
            if all(
                abs(place - other) * pixels_per_unit >= (sizes[place] + sizes[other]) / 2
                for other in kept
            ):
                kept.append(place)
        return sorted(kept)

    def _label_size(self, text: str) -> float:
        if self._is_upright:
            return painting.line_height(SMALL_TYPE) - 2
        return painting.text_width(text, SMALL_TYPE) + theme.px(_LABEL_GAP)
