"""Icons: small line drawings, markers, and the application's own."""

from PySide6.QtCore import QByteArray, QPointF, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from bmpa_gui.widgets import painting
from bmpa_gui.widgets.theme import ASSETS, theme

_SHAPES = {
    "play": '<path d="M5 3v10l8-5z" fill="COLOUR"/>',
    "pause": '<path d="M5 3.5v9M11 3.5v9" stroke-width="2.8"/>',
    "forward": '<path d="M4 4v8l5.5-4z" fill="COLOUR"/><path d="M12 4v8"/>',
    "back": '<path d="M12 4v8L6.5 8z" fill="COLOUR"/><path d="M4 4v8"/>',
    "restart": '<path d="M3.2 6.2A5.1 5.1 0 1 1 3.1 9.5M2.8 2.8v3.5h3.5"/>',
    "tune": '<path d="M2 5h6M12 5h2M2 11h2M8 11h6"/><circle cx="10" cy="5" r="1.8"/>'
    '<circle cx="6" cy="11" r="1.8"/>',
    "close": '<path d="M4 4l8 8M12 4l-8 8"/>',
    "down": '<path d="M4 6.5l4 4 4-4"/>',
}
_SIZE = 64


def icon(name: str, colour: str | None = None) -> QIcon:
    """Return a line drawing, by default in the theme's muted colour."""
    svg = (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16">'
        '<g fill="none" stroke="COLOUR" '
        'stroke-width="1.5" stroke-linecap="round" stroke-linejoin="round">'
        f"{_SHAPES[name]}</g></svg>"
    )
    return _rendered(svg.replace("COLOUR", colour or theme.colours.muted).encode(), _SIZE)


def marker_icon(symbol: str, colour: str) -> QIcon:
    """Return the marker of a class or a lane as an icon."""
    pixmap = QPixmap(48, 48)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painting.marker(painter, QPointF(24, 24), symbol, 36, colour)
    return QIcon(pixmap)


def app_icon() -> QIcon:
    """Return the application's icon."""
    return _rendered((ASSETS / "icons" / "app.svg").read_bytes(), 256)


def _rendered(svg: bytes, size: int) -> QIcon:
    pixmap = QPixmap(size, size)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(QByteArray(svg)).render(painter)
    return QIcon(pixmap)
