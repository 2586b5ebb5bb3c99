"""The light and dark colours, and the size of type and lines.

A widget that can be exported takes its colours from `colours_of(widget)`, so that an off-screen
copy can be light while the window is dark. Widgets restyle themselves on `theme.changed`.
"""

from dataclasses import asdict, dataclass, replace
from importlib import resources
from pathlib import Path
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QGuiApplication, QPalette, QPen
from PySide6.QtWidgets import QApplication, QWidget

from bmpa.palette import LANE_COLOURS, LANE_MARKERS

ASSETS = Path(str(resources.files("bmpa_assets")))
MODES = ("system", "light", "dark")
LANE_SYMBOLS = tuple(LANE_MARKERS)  # by colour index
_SMALLEST_POINT_SIZE = 9.5
SMALL = 0.88  # the usual size of captions, as a factor of the application's font


@dataclass(frozen=True)
class Colours:
    """One colour scheme. The style sheet refers to its fields by name."""

    surface: str  # behind charts
    panel: str  # behind controls
    text: str
    muted: str  # secondary text
    faint: str  # disabled text
    border: str
    line: str  # grid lines and dividers
    hover: str
    accent: str
    on_accent: str  # text on the accent colour
    tint: str  # behind a notice or a checked button
    error: str
    alarm: str  # behind an error message
    copy: str  # what the remaining examples make of a removed one, by projection
    residual: str  # what that copy misses
    lanes: tuple[str, ...]
    is_dark: bool

    def lane(self, colour_index: int) -> str:
        """Return the colour of the lane with this colour index."""
        return self.lanes[colour_index % len(self.lanes)]


# fmt: off
LIGHT = Colours(
    surface="#ffffff", panel="#f5f6f8", text="#1b2230", muted="#5a6474", faint="#98a1ae",
    border="#ccd2db", line="#e5e8ed", hover="#e9ecf1", accent="#2f5fd8", on_accent="#ffffff",
    tint="#e6edfd", error="#b3261e", alarm="#fde9e6", copy="#00805f", residual="#6236d6",
    lanes=LANE_COLOURS, is_dark=False,
)
DARK = Colours(
    surface="#14171e", panel="#1c2029", text="#e7eaf0", muted="#a0a9b8", faint="#687283",
    border="#3a4150", line="#292e3a", hover="#2a303c", accent="#7aa2ff", on_accent="#10131a",
    tint="#232f4b", error="#ff9088", alarm="#43242a", copy="#4fd6a5", residual="#b69cff",
    lanes=("#f2486f", "#cde64f", "#a383ff", "#2d93ad", "#ffb2fe", "#d3a590", "#80fcd1", "#60c802"),
    is_dark=True,
)
# fmt: on


class Theme(QObject):
    """The application's colour scheme, and the scale of its type and lines.

    Enlarged type is for reading from afar, so its captions are as large and as dark as other text.
    """

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.mode = "system"
        self.scale = 1.0
        self.colours = LIGHT
        self._base_font: QFont | None = None
        self._applied: tuple[Colours, float] | None = None
        self._fonts: dict[tuple[float, bool], tuple[QFont, QFontMetricsF]] = {}

    def apply(self, mode: str | None = None, scale: float | None = None) -> None:
        """Set the mode (one of MODES), the scale or both, and restyle the whole application."""
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        if self._base_font is None:
            self._base_font = app.font()
            app.setStyle("Fusion")
            app.styleHints().colorSchemeChanged.connect(lambda _: self.apply())
        self.mode = mode or self.mode
        self.scale = scale or self.scale
        shown = self.system_mode() if self.mode == "system" else self.mode
        self.colours = DARK if shown == "dark" else LIGHT
        if self.scale > 1:
            self.colours = replace(self.colours, muted=self.colours.text)
        if (self.colours, self.scale) == self._applied:
            return
        self._applied = (self.colours, self.scale)
        app.setFont(self.font())
        app.setPalette(_palette(self.colours))
        app.setStyleSheet(self.style_sheet(self.colours))
        self.changed.emit()

    @staticmethod
    def system_mode() -> str:
        """Return "light" or "dark", whichever the desktop prefers."""
        is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        return "dark" if is_dark else "light"

    @property
    def is_dark(self) -> bool:
        return self.colours.is_dark

    def style_sheet(self, colours: Colours) -> str:
        """Return the application's style sheet, filled in with these colours."""
        template = Template((ASSETS / "style.qss").read_text(encoding="utf-8"))
        return template.substitute(
            asdict(colours),
            small=f"{self.font(SMALL).pointSizeF():.2f}",
            arrow=self.px(13),
            icons=(ASSETS / "icons").as_posix(),
        )

    def font(self, size: float = 1.0, bold: bool = False) -> QFont:
        """Return the application's font, `size` times as large."""
        font, _ = self._cached_font(size, bold)
        return QFont(font)

    def metrics(self, size: float = 1.0, bold: bool = False) -> QFontMetricsF:
        """Return the metrics of `font(size, bold)`."""
        _, metrics = self._cached_font(size, bold)
        return metrics

    def px(self, pixels: float) -> int:
        """Return a length in pixels that grows with the type."""
        return round(pixels * self.scale)

    def pen(
        self, colour: str, width: float = 1.0, dashed: bool = False, opacity: float = 1.0
    ) -> QPen:
        """Return a pen whose width grows with the type."""
        pen = QPen(faded(colour, opacity), width * self.scale)
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        if dashed:
            pen.setDashPattern([4, 3])
        return pen

    def _cached_font(self, size: float, bold: bool) -> tuple[QFont, QFontMetricsF]:
        if self.scale > 1 and size < 1:
            size = min(size / SMALL, 1.0)
        factor = round(size * self.scale, 2)
        if (factor, bold) not in self._fonts:
            font = QFont(self._base_font or QApplication.font())
            font.setPointSizeF(max(font.pointSizeF(), _SMALLEST_POINT_SIZE) * factor)
            font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
            self._fonts[factor, bold] = (font, QFontMetricsF(font))
        return self._fonts[factor, bold]


theme = Theme()


class OffScreenWindow(QWidget):
    """A window that is never seen, whose content keeps its colours whatever the theme."""

    def __init__(self, colours: Colours) -> None:
        super().__init__()
        self.colours = colours
        self.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.setStyleSheet(f"* {{ color: {colours.text}; }}\n{theme.style_sheet(colours)}")


def colours_of(widget: QWidget) -> Colours:
    """Return the colours to paint a widget in: the theme's, unless it is an off-screen copy."""
    window = widget.window()
    return window.colours if isinstance(window, OffScreenWindow) else theme.colours


def faded(colour: str, opacity: float) -> QColor:
    """Return a colour with an opacity between 0 and 1."""
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def _palette(colours: Colours) -> QPalette:
    palette = QPalette(QColor(colours.panel), QColor(colours.panel))
    role = QPalette.ColorRole
    text_roles = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for colour, roles in (
        (colours.text, text_roles),
        (colours.surface, (role.Base, role.ToolTipBase)),
        (colours.panel, (role.AlternateBase,)),
        (colours.muted, (role.PlaceholderText,)),
        (colours.accent, (role.Highlight, role.Link, role.Accent)),
        (colours.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in text_roles:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.faint))
    return palette
