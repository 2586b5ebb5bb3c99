"""The mark of a class: a shape or, with many classes, its letter or digit."""

from functools import lru_cache

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QTransform

from bmpa.pictures.class_colours import class_colour, class_glyphs, class_symbol
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.theme import Colours, faded, theme

_HALO_WIDTH = 2.6  # pixels of the outline, in the background's colour, around a glyph
_GLYPH_HEIGHT = 0.9  # of a capital letter, as a share of the mark's size
_GLYPH_SHADE = 125  # percent by which a glyph is darker on light, and lighter on dark


def paint_class_mark(
    painter: QPainter,
    at: QPointF,
    classes: tuple[str, ...],
    label: int,
    size: float,
    colours: Colours,
) -> None:
    """Paint the mark of one of `classes`, about `size` pixels high."""
    glyphs = class_glyphs(classes)
    paint_mark(painter, at, label, glyphs[label] if glyphs else "", size, colours)


def paint_mark(
    painter: QPainter, at: QPointF, label: int, glyph: str, size: float, colours: Colours
) -> None:
    """Paint a glyph in the colour of a class or, if the glyph is "", the shape of that class."""
    if not glyph:
        outline = QPen(faded(colours.text, 0.55 if colours.is_dark else 0.85), 1)
        painting.marker(painter, at, class_symbol(label), size, class_colour(label), outline)
        return
    colour = QColor(class_colour(label))
    colour = colour.lighter(_GLYPH_SHADE) if colours.is_dark else colour.darker(_GLYPH_SHADE)
    path = QTransform.fromTranslate(at.x(), at.y()).scale(size, size).map(_glyph_path(glyph))
    halo = QPen(faded(colours.surface, 0.9), _HALO_WIDTH)
    halo.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    painter.strokePath(path, halo)
    painter.fillPath(path, colour)


def mark_width(glyph: str, size: float) -> float:
    """Return the width in pixels of a mark of this size."""
    return size * max(1.0, _glyph_path(glyph).boundingRect().width())


@lru_cache(maxsize=1024)
def _glyph_path(glyph: str) -> QPainterPath:
    """Return the outline of a few characters, centred on the origin, for a mark of size 1."""
    font = theme.font(4.0)  # Small type would be distorted to fit the pixels.
    font.setBold(True)
    path = QPainterPath()
    path.setFillRule(Qt.FillRule.WindingFill)
    path.addText(0, 0, font, glyph)
    path.translate(-path.boundingRect().center())
    scale = _GLYPH_HEIGHT / theme.metrics(4.0, bold=True).capHeight()
    return QTransform.fromScale(scale, scale).map(path)
