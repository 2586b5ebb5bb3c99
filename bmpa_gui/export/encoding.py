"""PNG and SVG files from a recorded picture. They may be written on any thread."""

import re
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QColor, QImage, QPainter, QPicture
from PySide6.QtSvg import QSvgGenerator

from bmpa.errors import BmpaError
from bmpa_gui.export.portable_svg import make_portable

_ENLARGEMENT = 3
_DOTS_PER_METRE = round(_ENLARGEMENT * 96 / 0.0254)
_NOT_IN_XML = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_CANNOT_WRITE = "cannot write the picture: the disk may be full"


class RecordedPicture(NamedTuple):
    """A list of painting commands, which no longer needs any widget."""

    commands: QPicture
    size: QSize
    background: str
    title: str
    font_family: str  # its real name, and not an alias such as "Sans Serif"


def printable(text: str) -> str:
    """Return text with a space in place of each character that XML does not allow."""
    return _NOT_IN_XML.sub(" ", text)


def render_image(picture: RecordedPicture) -> QImage:
    """Return the picture as an image at 288 dpi."""
    image = QImage(picture.size * _ENLARGEMENT, QImage.Format.Format_RGB32)
    if image.isNull():
        raise MemoryError
    image.fill(QColor(picture.background))
    with QPainter(image) as painter:
        painter.scale(_ENLARGEMENT, _ENLARGEMENT)
        picture.commands.play(painter)
    # The resolution is set last, or Qt would enlarge the picture for it a second time.
    image.setDotsPerMeterX(_DOTS_PER_METRE)
    image.setDotsPerMeterY(_DOTS_PER_METRE)
    return image


def write_png(picture: RecordedPicture, path: Path) -> None:
    """Write the picture to a PNG file."""
    if not render_image(picture).save(str(path), "PNG"):  # type: ignore[call-overload]
        raise BmpaError(_CANNOT_WRITE)


def write_svg(picture: RecordedPicture, path: Path) -> None:
    """Write the picture to an SVG file, with lines as vectors and words as text."""
    whole = QRect(0, 0, picture.size.width(), picture.size.height())
    generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # The default cannot clip.
    generator.setFileName(str(path))
    generator.setViewBox(whole)
    generator.setResolution(picture.commands.logicalDpiX())
    generator.setTitle(picture.title)
    generator.setDescription("Made with BMPA Studio")
    with QPainter(generator) as painter:
        painter.fillRect(whole, QColor(picture.background))
        picture.commands.play(painter)
    del generator  # This closes the file.
    try:
        # Qt escapes markup, but lets control characters through and reports no failure to write.
        svg = ElementTree.fromstring(printable(path.read_text("utf-8", errors="replace")))
    except ElementTree.ParseError:
        raise BmpaError(_CANNOT_WRITE) from None
    make_portable(svg, picture.size, picture.font_family)
    ElementTree.ElementTree(svg).write(path, "utf-8", xml_declaration=True)
