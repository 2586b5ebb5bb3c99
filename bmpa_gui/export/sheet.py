"""A sheet remembers what is painted on it, to be encoded later and on any thread.

Qt's own recorders keep the curves' pens cosmetic, which makes hairlines of them when enlarged.
"""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QLineF, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QBrush,
    QColor,
    QFont,
    QFontInfo,
    QGuiApplication,
    QImage,
    QPaintDevice,
    QPaintEngine,
    QPainter,
    QPainterPath,
    QPen,
    QPixmap,
    QPolygonF,
    QRegion,
    QTextItem,
    QTransform,
)
from PySide6.QtWidgets import QWidget

_NOT_IN_XML = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_Metric, _Hint = QPaintDevice.PaintDeviceMetric, QPainter.RenderHint


class Shape(NamedTuple):
    path: QPainterPath  # in the sheet's pixels, as is the pen's width
    pen: QPen
    brush: QBrush


class Words(NamedTuple):
    text: str
    font: QFont
    colour: QColor
    place: QTransform  # of the start of the baseline
    width: float


class Raster(NamedTuple):
    image: QImage
    place: QTransform  # from the image's pixels


class Mark(NamedTuple):
    what: Shape | Words | Raster
    clip: QRectF
    opacity: float
    smooth: bool


def printable(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)


class Sheet:
    def __init__(self, width: int, height: int, background: str, title: str) -> None:
        self.width, self.height, self.background, self.title = width, height, background, title
        self.marks: list[Mark] = []
        self._devices: list[_Device] = []  # a painter does not keep its device alive

    def painter(self, origin: QPointF | None = None, clip: QRectF | None = None) -> QPainter:
        painter = QPainter(self._device(origin, clip))
        painter.setRenderHint(_Hint.Antialiasing)
        return painter

    def copy_widget(self, widget: QWidget, origin: QPointF, clip: QRectF) -> None:
        """What the widget paints itself, without its children."""
        widget.render(self._device(origin, clip), QPoint(), QRegion(), QWidget.RenderFlag(0))

    def _device(self, origin: QPointF | None, clip: QRectF | None) -> "_Device":
        clip = QRectF(0, 0, 1e5, 1e5) if clip is None else clip
        self._devices.append(_Device(_Engine(self.marks, origin or QPointF(), clip)))
        return self._devices[-1]


class _Device(QPaintDevice):
    def __init__(self, engine: QPaintEngine) -> None:
        super().__init__()
        self._engine = engine

    def paintEngine(self) -> QPaintEngine:
        return self._engine

    def metric(self, metric: QPaintDevice.PaintDeviceMetric) -> int:
        known = {_Metric.PdmWidth: 16_000, _Metric.PdmHeight: 16_000, _Metric.PdmDepth: 32}
        known[_Metric.PdmDevicePixelRatio] = 1
        known[_Metric.PdmDevicePixelRatioScaled] = int(self.devicePixelRatioFScale())
        return known.get(metric, round(QGuiApplication.primaryScreen().logicalDotsPerInch()))


class _Engine(QPaintEngine):
    def __init__(self, marks: list[Mark], origin: QPointF, clip: QRectF) -> None:
        super().__init__(QPaintEngine.PaintEngineFeature.AllFeatures)
        self._marks, self._clip = marks, clip
        self._shift = QTransform.fromTranslate(origin.x(), origin.y())

    def begin(self, device: QPaintDevice) -> bool:
        return True

    def end(self) -> bool:
        return True

    def type(self) -> QPaintEngine.Type:
        return QPaintEngine.Type.User

    def updateState(self, state: object) -> None:
        """The painter is asked for its state at each mark instead."""

    def drawPath(self, path: QPainterPath) -> None:
        self._add_shape(path, self.painter().brush())

    def drawPolygon(self, points: Sequence[Any], mode: QPaintEngine.PolygonDrawMode) -> None:  # type: ignore[override]
        path = QPainterPath()
        path.addPolygon(QPolygonF([QPointF(point) for point in points]))
        if mode == QPaintEngine.PolygonDrawMode.PolylineMode:
            self._add_shape(path, QBrush())
        else:
            path.closeSubpath()
            self.drawPath(path)

    def drawLines(self, lines: Sequence[Any]) -> None:  # type: ignore[override]
        """Segments that meet become one curve."""
        path, end = QPainterPath(), None
        for line in map(QLineF, lines):
            if end is None or line.p1() != end:
                path.moveTo(line.p1())
            path.lineTo(end := line.p2())
        self._add_shape(path, QBrush())

    def drawRects(self, boxes: Sequence[Any]) -> None:  # type: ignore[override]
        """A cloud of dots becomes one shape."""
        path = QPainterPath()
        path.setFillRule(Qt.FillRule.WindingFill)
        for box in boxes:
            path.addRect(QRectF(box))
        self.drawPath(path)

    def drawImage(self, box: QRectF, image: QImage, part: QRectF, *_: object) -> None:  # type: ignore[override]
        image = image.copy(part.toAlignedRect())
        if not image.isNull():
            image.setDevicePixelRatio(1)
            fit = QTransform.fromTranslate(box.x(), box.y())
            fit.scale(box.width() / image.width(), box.height() / image.height())
            smooth = self.painter().testRenderHint(_Hint.SmoothPixmapTransform)
            self._add(Raster(image, fit * self._place()), smooth)

    def drawPixmap(self, box: QRectF, pixmap: QPixmap, part: QRectF) -> None:  # type: ignore[override]
        self.drawImage(box, pixmap.toImage(), part)

    def drawTextItem(self, at: QPointF, item: QTextItem) -> None:  # type: ignore[override]
        font, found = QFont(item.font()), QFontInfo(item.font())
        font.setFamily(found.family())
        font.setPixelSize(max(1, found.pixelSize()))
        place = QTransform.fromTranslate(at.x(), at.y()) * self._place()
        colour = self.painter().pen().color()
        words = Words(printable(item.text()), font, colour, place, item.width())
        # Qt hands a line over in pieces, one for each script.
        if self._marks and isinstance(last := self._marks[-1].what, Words) and _joins(last, words):
            words = last._replace(text=last.text + words.text, width=last.width + words.width)
            self._marks.pop()
        self._add(words, True)

    def _place(self) -> QTransform:
        return self.painter().combinedTransform() * self._shift

    def _pen(self) -> QPen:
        pen = QPen(self.painter().pen())
        if pen.brush().style() == Qt.BrushStyle.NoBrush:
            pen.setStyle(Qt.PenStyle.NoPen)
        scale = 1 if pen.isCosmetic() else abs(self._place().determinant()) ** 0.5
        pen.setWidthF(pen.widthF() * scale or 1)
        pen.setCosmetic(False)
        return pen

    def _add_shape(self, path: QPainterPath, brush: QBrush) -> None:
        pen, path = self._pen(), self._place().map(path)
        smooth = self.painter().testRenderHint(_Hint.Antialiasing)
        if pen.style() != Qt.PenStyle.NoPen and not smooth:
            path.translate(0.5, 0.5)  # as on screen, where such a line covers whole pixels
        if pen.style() != Qt.PenStyle.NoPen or brush.style() != Qt.BrushStyle.NoBrush:
            self._add(Shape(path, pen, QBrush(brush)), smooth)

    def _add(self, what: Shape | Words | Raster, smooth: bool) -> None:
        painter, clip = self.painter(), self._clip
        if painter.hasClipping():
            clip = clip.intersected(self._place().mapRect(painter.clipBoundingRect()))
        if not clip.isEmpty():
            self._marks.append(Mark(what, clip, painter.opacity(), smooth))


def _joins(first: Words, second: Words) -> bool:
    gap = first.place.map(QPointF(first.width, 0)) - second.place.map(QPointF())
    alike = (first.font, first.colour) == (second.font, second.colour)
    mixed = _RIGHT_TO_LEFT.search(first.text + second.text)
    return alike and gap.manhattanLength() < 0.05 and not mixed
