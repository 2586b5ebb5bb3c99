"""A typeset formula to paint, and the places of its symbols."""

import re
from functools import lru_cache
from itertools import groupby

from PySide6.QtCore import QByteArray, QPointF, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtSvg import QSvgRenderer

from bmpa_gui.step.symbols import SYMBOLS, Symbol
from bmpa_gui.widgets.typesetter import SVG_EM

_BY_COLOUR = {symbol.colour: symbol for symbol in SYMBOLS}
_FILL = re.compile('fill="(#[0-9a-f]{6})"')
_BASELINE = 0.27  # ems below the middle of a line
_SYMBOL_PADDING = 0.12  # ems around a symbol's glyphs


class FormulaImage:
    """A typeset formula in one colour. Its baseline is at y = 0."""

    def __init__(self, svg: str, colour: str) -> None:
        fills: list[str] = []  # of the glyphs, in order

        def recolour_and_name(match: re.Match[str]) -> str:
            fills.append(match[1])
            return f'fill="{colour}" id="glyph{len(fills) - 1}"'

        self._renderer = QSvgRenderer(QByteArray(_FILL.sub(recolour_and_name, svg).encode()))
        self.box = self._renderer.viewBoxF()
        self._symbol_boxes: list[tuple[Symbol, QRectF]] = []
        # Neighbouring glyphs of one colour are one symbol.
        for fill, group in groupby(range(len(fills)), key=lambda index: fills[index]):
            if fill in _BY_COLOUR:
                box = QRectF()
                for index in group:
                    box = box.united(self._renderer.boundsOnElement(f"glyph{index}"))
                pad = _SYMBOL_PADDING * SVG_EM
                self._symbol_boxes.append((_BY_COLOUR[fill], box.adjusted(-pad, -pad, pad, pad)))

    def paint(self, painter: QPainter, start: QPointF, scale: float) -> None:
        """Paint the formula on a line of text whose middle begins at `start`."""
        self._renderer.render(painter, self._placed(self.box, start, scale))

    def symbol_boxes(self, start: QPointF, scale: float) -> list[tuple[Symbol, QRectF]]:
        """Return each symbol with the pixels that it covers, if it is painted in this way."""
        return [(symbol, self._placed(box, start, scale)) for symbol, box in self._symbol_boxes]

    def _placed(self, box: QRectF, start: QPointF, scale: float) -> QRectF:
        offset = QPointF(box.left() - self.box.left(), box.top() + _BASELINE * SVG_EM)
        return QRectF(start + offset * scale, box.size() * scale)


@lru_cache(maxsize=128)
def formula_image(svg: str, colour: str) -> FormulaImage:
    """Return the image of a formula. Recent ones are kept, since an SVG is slow to parse."""
    return FormulaImage(svg, colour)
