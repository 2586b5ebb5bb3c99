"""The widgets that paint a stage's formulas, and the meanings of its symbols."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Signal
from PySide6.QtGui import QFontInfo, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from bmpa_gui.charts.highlight import highlight_box
from bmpa_gui.step.formula_image import FormulaImage, formula_image
from bmpa_gui.step.stage_text import Formula
from bmpa_gui.step.symbols import Symbol
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.theme import colours_of, theme
from bmpa_gui.widgets.typesetter import SVG_EM

_FONT_SIZE = 1.15
# These lengths are in ems.
_SHORT_ROW = 1.7
_TALL_ROW = 2.5  # It has room for a fraction, or for a formula split over two lines.
_ROW_HEIGHTS = (_SHORT_ROW, _TALL_ROW)
_GAP = 0.2  # between the symbols and the numbers
_SPLIT_OFFSETS = (-0.6, 0.75)  # of a split formula's two lines from the middle of their row

_SPLIT_SIZE = 0.88  # of the type of a split formula
_SPLIT_BELOW = 0.75  # A formula is split if it would otherwise have to shrink to less than this.
_POINTING_TOLERANCE = 6  # pixels around a symbol


class SymbolView(QWidget):
    """A widget of typeset symbols that says which one the pointer is on."""

    pointed = Signal(object)  # a Symbol, or None

    def __init__(self) -> None:
        super().__init__()
        self.svgs: Mapping[str, str] = {}  # of what has been typeset, by its LaTeX
        self.highlighted: Symbol | None = None
        self.setMouseTracking(True)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def symbol_boxes(self) -> list[tuple[Symbol, QRectF]]:
        """Return each symbol with the pixels that it covers. A subclass overrides this."""
        raise NotImplementedError

    def paint_content(self, painter: QPainter) -> None:
        """Paint what lies over the highlights. A subclass overrides this."""
        raise NotImplementedError

    def highlight(self, symbol: Symbol | None) -> None:
        """Highlight a symbol wherever it is shown, or with None no symbol."""
        self.highlighted = symbol
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for symbol, box in self.symbol_boxes():
                if symbol == self.highlighted:
                    highlight_box(painter, box, colours_of(self))
            self.paint_content(painter)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        nearest = None
        least_distance = float(theme.px(_POINTING_TOLERANCE))
        for symbol, box in self.symbol_boxes():
            distance = _distance(event.position(), box)
            if distance < least_distance:
                nearest, least_distance = symbol, distance
        self.pointed.emit(nearest)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(None)


class _PlacedPart(NamedTuple):
    """A formula's symbols or its numbers, with where and how large they are painted."""

    image: FormulaImage
    start: QPointF
    scale: float


class FormulaView(SymbolView):
    """Up to two formulas. A part that is not typeset yet is left out."""

    def __init__(self) -> None:
        super().__init__()
        self._formulas: tuple[Formula, ...] = ()
        self._font_scale = 1.0
        self.setAccessibleName("Formulas")

    def show_formulas(self, formulas: tuple[Formula, ...], svgs: Mapping[str, str]) -> None:
        """Show formulas, given the SVG of each piece of LaTeX that has been typeset."""
        self._formulas = formulas
        self.svgs = svgs
        self.update()

    def set_font_scale(self, font_scale: float) -> None:
        """Make the type this many times its usual size."""
        self._font_scale = font_scale
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(40, round(sum(_ROW_HEIGHTS) * self._em()))

    def symbol_boxes(self) -> list[tuple[Symbol, QRectF]]:
        parts = self._placed_parts()
        return [box for image, start, scale in parts for box in image.symbol_boxes(start, scale)]

    def paint_content(self, painter: QPainter) -> None:
        for image, start, scale in self._placed_parts():
            image.paint(painter, start, scale)

    def _em(self) -> float:
        return QFontInfo(theme.font(_FONT_SIZE * self._font_scale)).pixelSize()

    def _placed_parts(self) -> list[_PlacedPart]:
        em = self._em()
        top = 0.0
        placed = []
        for formula, height in zip(self._formulas, _ROW_HEIGHTS, strict=False):
            placed += self._place(formula, top + height * em / 2, may_split=height == _TALL_ROW)
            top += height * em
        return placed

    def _place(self, formula: Formula, middle: float, may_split: bool) -> list[_PlacedPart]:
        """Put a formula on one line or, if that is too narrow, its numbers below its symbols."""
        parts = self._images(formula)
        full_scale = self._em() / SVG_EM
        scale = min(full_scale, self._scale_to_fit(parts))
        has_fraction = any(part.box.height() >= _SHORT_ROW * SVG_EM for part in parts)
        is_too_small = scale < _SPLIT_BELOW * full_scale
        placed = []
        if may_split and is_too_small and len(parts) == 2 and not has_fraction:
            for part, offset in zip(parts, _SPLIT_OFFSETS, strict=True):
                scale = min(_SPLIT_SIZE * full_scale, self._scale_to_fit([part]))
                placed.append(_PlacedPart(part, QPointF(0, middle + offset * self._em()), scale))
        else:
            left = 0.0
            for part in parts:
                placed.append(_PlacedPart(part, QPointF(left, middle), scale))
                left += (part.box.width() + _GAP * SVG_EM) * scale
        return placed

    def _images(self, formula: Formula) -> list[FormulaImage]:
        colours = colours_of(self)
        return [
            formula_image(self.svgs[latex], colour)
            for latex, colour in zip(formula.parts, (colours.text, colours.accent), strict=False)
            if latex in self.svgs
        ]

    def _scale_to_fit(self, parts: list[FormulaImage]) -> float:
        width = sum(part.box.width() + _GAP * SVG_EM for part in parts)
        return self.width() / max(width, 1)


class SymbolList(SymbolView):
    """The meanings of some symbols. Without symbols it shows its `hint`."""

    def __init__(self, hint: str = "") -> None:
        super().__init__()
        self.symbols: Sequence[Symbol] = ()
        self.hint = hint
        self._row_count = 1

    def show_symbols(self, symbols: Sequence[Symbol], svgs: Mapping[str, str]) -> None:
        """Show symbols, given the SVG of each piece of LaTeX that has been typeset."""
        self.symbols = symbols
        self.svgs = svgs
        meanings = [f"{symbol.latex}: {symbol.meaning}" for symbol in symbols]
        self.setAccessibleName(". ".join(meanings) or self.hint)
        self.update()

    def set_row_count(self, row_count: int) -> None:
        """Make room for so many rows. Further symbols go into further columns."""
        self._row_count = row_count
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(40, math.ceil(self._row_count * self._row_height()))

    def symbol_boxes(self) -> list[tuple[Symbol, QRectF]]:
        width = self.width() / max(math.ceil(len(self.symbols) / self._row_count), 1)
        height = self._row_height()
        boxes = []
        for index, symbol in enumerate(self.symbols):
            column, row = divmod(index, self._row_count)
            boxes.append((symbol, QRectF(column * width, row * height, width, height)))
        return boxes

    def paint_content(self, painter: QPainter) -> None:
        colours = colours_of(self)
        if not self.symbols:
            painting.text(painter, QRectF(self.rect()), self.hint, colours.muted)
        if not self.symbols or any(symbol.latex not in self.svgs for symbol in self.symbols):
            return
        scale = QFontInfo(theme.font(1.05)).pixelSize() / SVG_EM
        images = [formula_image(self.svgs[symbol.latex], colours.text) for symbol in self.symbols]
        indent = max(image.box.width() for image in images) * scale + theme.px(10)
        for image, (symbol, box) in zip(images, self.symbol_boxes(), strict=True):
            image.paint(painter, QPointF(box.left() + 2, box.center().y()), scale)
            painting.text(painter, box.adjusted(indent, 0, 0, 0), symbol.meaning, colours.text)

    def _row_height(self) -> float:
        return painting.line_height() + theme.px(3)


def _distance(point: QPointF, box: QRectF) -> float:
    across = max(box.left() - point.x(), point.x() - box.right(), 0)
    down = max(box.top() - point.y(), point.y() - box.bottom(), 0)
    return math.hypot(across, down)
