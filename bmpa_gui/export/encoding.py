"""A sheet as PNG or SVG. Safe off the GUI thread."""

import base64
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from PySide6.QtCore import QBuffer, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QImageWriter, QPainter, QPainterPath, QTransform

from bmpa.errors import BmpaError
from bmpa_gui.export.sheet import Raster, Shape, Sheet, Words, printable

SCALE = 3
_DOTS_PER_METRE = round(SCALE * 96 / 0.0254)
_CAPS = {Qt.PenCapStyle.SquareCap: "square", Qt.PenCapStyle.RoundCap: "round"}
_Part = QPainterPath.ElementType
_VERBS = {_Part.MoveToElement: "M", _Part.LineToElement: "L", _Part.CurveToElement: "C"}


def as_image(sheet: Sheet) -> QImage:
    image = QImage(sheet.width * SCALE, sheet.height * SCALE, QImage.Format.Format_RGB32)
    if image.isNull():
        raise MemoryError
    image.fill(QColor(sheet.background))
    enlarged = QTransform.fromScale(SCALE, SCALE)
    with QPainter(image) as painter:
        for what, clip, opacity, smooth in sheet.marks:
            painter.setTransform(enlarged)
            painter.setClipRect(clip)
            painter.setOpacity(opacity)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, smooth)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
            if isinstance(what, Shape):
                painter.setPen(what.pen)
                painter.setBrush(what.brush)
                painter.drawPath(what.path)
                continue
            painter.setTransform(what.place, True)
            if isinstance(what, Raster):
                painter.drawImage(QRectF(what.image.rect()), what.image)
            else:
                font = QFont(what.font)
                font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
                painter.setFont(font)
                painter.setPen(what.colour)
                painter.drawText(QPointF(), what.text)
    image.setDotsPerMeterX(_DOTS_PER_METRE)
    image.setDotsPerMeterY(_DOTS_PER_METRE)
    return image


def as_png(sheet: Sheet) -> bytes:
    return _png(as_image(sheet))


def as_svg(sheet: Sheet) -> bytes:
    size = {"width": str(sheet.width), "height": str(sheet.height)}
    root = Element("svg", size, viewBox=f"0 0 {sheet.width} {sheet.height}")
    root.set("xmlns", "http://www.w3.org/2000/svg")
    root.set("xmlns:xlink", "http://www.w3.org/1999/xlink")
    SubElement(root, "title").text = printable(sheet.title)
    definitions = SubElement(root, "defs")
    SubElement(root, "rect", size, fill=sheet.background)
    group, clipped_to = root, None
    for what, clip, opacity, smooth in sheet.marks:
        if clipped_to is None or clip != clipped_to:
            name, clipped_to = f"clip{len(definitions)}", clip
            sides = clip.x(), clip.y(), clip.width(), clip.height()
            box = dict(zip(("x", "y", "width", "height"), map(_number, sides), strict=True))
            SubElement(SubElement(definitions, "clipPath", id=name), "rect", box)
            group = SubElement(root, "g", {"clip-path": f"url(#{name})"})
        if isinstance(what, Raster):
            element = _raster(what, smooth)
        else:
            element = _shape(what) if isinstance(what, Shape) else _words(what)
        if opacity < 1:
            element.set("opacity", _number(opacity))
        group.append(element)
    ElementTree.indent(root, "")
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))


def _shape(shape: Shape) -> Element:
    path, pen, brush = shape
    parts = (path.elementAt(index) for index in range(path.elementCount()))
    outline = "".join(f"{_VERBS.get(p.type, ' ')}{_number(p.x)} {_number(p.y)}" for p in parts)
    style = {"fill": "none"}
    if brush.style() != Qt.BrushStyle.NoBrush:
        style = _paint("fill", brush.color())
        if path.fillRule() == Qt.FillRule.OddEvenFill:
            style["fill-rule"] = "evenodd"
    if pen.style() != Qt.PenStyle.NoPen:
        style |= _paint("stroke", pen.color())
        style |= {"stroke-width": _number(pen.widthF()), "stroke-linejoin": "round"}
        if pen.capStyle() in _CAPS:
            style["stroke-linecap"] = _CAPS[pen.capStyle()]
        if dashes := pen.dashPattern():
            style["stroke-dasharray"] = " ".join(_number(d * pen.widthF()) for d in dashes)
    return Element("path", style, d=outline)


def _words(words: Words) -> Element:
    font = words.font
    element = Element("text", _paint("fill", words.colour), transform=_matrix(words.place))
    family = printable(font.family()).replace("'", "")
    element.set("font-family", f"'{family}', Helvetica, Arial, sans-serif")
    element.set("font-size", str(font.pixelSize()))
    if font.bold():
        element.set("font-weight", "bold")
    if font.italic():
        element.set("font-style", "italic")
    element.set("xml:space", "preserve")
    element.text = words.text
    return element


def _raster(raster: Raster, smooth: bool) -> Element:
    image, place = raster
    if not smooth:  # many viewers blur whatever they enlarge
        across = max(1, min(round(SCALE * abs(place.m11())), 2048 // image.width()))
        down = max(1, min(round(SCALE * abs(place.m22())), 2048 // image.height()))
        image = image.scaled(image.width() * across, image.height() * down)
        place = QTransform.fromScale(1 / across, 1 / down) * place
    element = Element("image", width=str(image.width()), height=str(image.height()))
    element.set("transform", _matrix(place))
    element.set("xlink:href", "data:image/png;base64," + base64.b64encode(_png(image)).decode())
    return element


def _paint(name: str, colour: QColor) -> dict[str, str]:
    faded = {f"{name}-opacity": _number(colour.alphaF())} if colour.alpha() < 255 else {}
    return {name: colour.name(), **faded}


def _matrix(place: QTransform) -> str:
    entries = place.m11(), place.m12(), place.m21(), place.m22(), place.dx(), place.dy()
    return f"matrix({' '.join(f'{entry:.6g}' for entry in entries)})"


def _number(value: float) -> str:
    return f"{round(value, 2):g}"


def _png(image: QImage) -> bytes:
    buffer = QBuffer()
    writer = QImageWriter(buffer, b"png")
    if not writer.write(image):
        raise BmpaError(f"cannot encode the picture: {writer.errorString()}")
    return bytes(buffer.data().data())
