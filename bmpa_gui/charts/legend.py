"""This module shows the classes' marks and names in one line."""

import math

from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from bmpa.pictures.class_colours import class_glyphs
from bmpa.pictures.frames import Frame
from bmpa_gui.charts.class_marks import mark_width, paint_class_mark
from bmpa_gui.state.playback import Playback
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.basic import tip
from bmpa_gui.widgets.theme import colours_of, theme

_TYPE_SIZES = (painting.SMALL, 0.8, 0.74)  # The first with which all names fit is used.
_MOST_ENTRIES = 40  # More would never fit.
# These are in pixels.
_LARGEST_WIDTH = 660
_MARK_SIZE = 9
_NAME_GAP = 3  # between a mark and its name
_ENTRY_GAP = 8


class ClassLegend(QWidget):
    """A ClassLegend names the classes of the frame on screen.

    It never cuts a name short. Those that do not fit are counted, and its tooltip lists them.
    """

    def __init__(self, playback: Playback) -> None:
        super().__init__()
        self._classes: tuple[str, ...] = ()
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        playback.frame_ready.connect(self._show_classes)
        theme.changed.connect(self.updateGeometry)
        if playback.frame:
            self._show_classes(playback.frame)

    @property
    def shows_all(self) -> bool:
        """Whether there is room for every class."""
        _, count = self._fit(self.width())
        return count == len(self._classes)

    def sizeHint(self) -> QSize:
        size, count = self._fit(theme.px(_LARGEST_WIDTH))
        return QSize(math.ceil(self._width_of(size, count)), round(painting.line_height(1.0)))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = colours_of(self)
        size, count = self._fit(self.width())
        box = QRectF(self.rect())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for label in range(count):
                mark, name = self._entry(label)
                box.adjust(theme.px(_ENTRY_GAP), 0, 0, 0)
                at = QPointF(box.left() + mark / 2, box.center().y())
                paint_class_mark(painter, at, self._classes, label, theme.px(_MARK_SIZE), colours)
                box.adjust(mark, 0, 0, 0)
                if name:
                    box.adjust(theme.px(_NAME_GAP), 0, 0, 0)
                    box.adjust(painting.text(painter, box, name, colours.muted, size=size), 0, 0, 0)
            painting.text(painter, box, self._rest(count), colours.muted, size=size)

    def _show_classes(self, frame: Frame) -> None:
        classes = frame.stream.classes
        if classes != self._classes:
            self._classes = classes
            names = list(classes[:_MOST_ENTRIES])
            for label, glyph in enumerate(class_glyphs(classes)[:_MOST_ENTRIES]):
                if glyph != names[label]:
                    names[label] = f"{glyph}: {names[label]}"
            listing = f"Classes: {', '.join(names)}{self._rest(len(names))}"
            self.setAccessibleName(listing)
            self.setToolTip(tip(listing))
            self.updateGeometry()
            self.update()

    def _entry(self, label: int) -> tuple[float, str]:
        """Return the width of a class's mark, and its name unless the mark spells that."""
        glyphs = class_glyphs(self._classes)
        glyph = glyphs[label] if glyphs else ""
        name = self._classes[label]
        return mark_width(glyph, theme.px(_MARK_SIZE)), "" if name == glyph else name

    def _rest(self, count: int) -> str:
        """Return the words that follow the first `count` classes."""
        rest = len(self._classes) - count
        if not rest:
            return ""
        return f"  and {rest:,} more" if count else f"{rest:,} classes"

    def _width_of(self, size: float, count: int) -> float:
        width = painting.text_width(self._rest(count), size)
        for label in range(count):
            mark, name = self._entry(label)
            width += theme.px(_ENTRY_GAP) + mark
            if name:
                width += theme.px(_NAME_GAP) + painting.text_width(name, size)
        return width

    def _fit(self, room: float) -> tuple[float, int]:
        """Return the size of type, and the number of classes that fit into `room` pixels."""
        most = min(len(self._classes), _MOST_ENTRIES)
        for size in _TYPE_SIZES:
            if self._width_of(size, most) <= room:
                return size, most
        fitting = [count for count in range(most) if self._width_of(size, count) <= room]
        return size, max(fitting, default=0)
