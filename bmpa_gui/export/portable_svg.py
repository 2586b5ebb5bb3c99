"""Adjustments to an SVG from Qt, so that other programs on other machines show it alike."""

import unicodedata
from xml.etree.ElementTree import Element, register_namespace

from PySide6.QtCore import QSize
from PySide6.QtGui import QFont, QFontMetricsF

_SVG = "http://www.w3.org/2000/svg"
_GROUP, _IMAGE, _TEXT = (f"{{{_SVG}}}{name}" for name in ("g", "image", "text"))
_FALLBACK_FONTS = "Helvetica, Arial, sans-serif"

register_namespace("", _SVG)
register_namespace("xlink", "http://www.w3.org/1999/xlink")


def make_portable(svg: Element, size: QSize, font_family: str) -> None:
    """Adjust the size, the text, the images and the outlines of a parsed SVG."""
    svg.set("width", str(size.width()))
    svg.set("height", str(size.height()))
    for text in svg.iter(_TEXT):
        text.set("font-family", f"'{font_family}', {_FALLBACK_FONTS}")
        # Qt has placed the words for a font of a whole number of pixels.
        text.set("font-size", str(round(float(text.attrib["font-size"]))))
    for image in svg.iter(_IMAGE):
        if image.get("image-rendering") == "optimizeSpeed":
            image.set("style", "image-rendering: pixelated")  # Browsers would blur it.
    for group in list(svg.iter(_GROUP)):
        # Qt opens a group at every change of pen, and most of them stay empty.
        group[:] = [child for child in group if len(child) or child.tag != _GROUP]
        # Qt writes black for a pen without a brush, as in formulas. No theme has pure black.
        if group.get("stroke") == "#000000":
            group.set("stroke", "none")
        _join_text(group, font_family)


def _join_text(group: Element, font_family: str) -> None:
    """Join the pieces of a line, which Qt splits at "γ". In a wider font they would overlap."""
    first_piece = None
    for piece in group.findall(_TEXT):
        if first_piece is not None and _continues(first_piece, piece, font_family):
            first_piece.text = (first_piece.text or "") + (piece.text or "")
            group.remove(piece)
        else:
            first_piece = piece


def _continues(line: Element, piece: Element, font_family: str) -> bool:
    """Return whether `piece` begins where `line` ends, and both run from left to right."""
    letters = f"{line.text}{piece.text}"
    if any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in letters):
        return False
    font = QFont(font_family)
    font.setPixelSize(int(line.attrib["font-size"]))
    font.setBold(int(line.attrib["font-weight"]) > QFont.Weight.Medium)
    end = float(line.attrib["x"]) + QFontMetricsF(font).horizontalAdvance(line.text or "")
    return line.get("y") == piece.get("y") and abs(float(piece.attrib["x"]) - end) < 1
