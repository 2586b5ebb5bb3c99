"""The legend of painted pictures, and the line of classes above the maps."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from bmpa.pictures.class_colours import class_glyphs
from bmpa.pictures.frames import Frame
from bmpa_gui.charts.class_marks import mark_width, paint_class_mark
from bmpa_gui.state.playback import Playback
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.basic import tip
from bmpa_gui.widgets.theme import Colours, colours_of, theme

_TYPE_SIZES = (painting.SMALL, 0.8, 0.74)  # The first with which all names fit is used.
_MOST_ENTRIES = 40  # More would never fit.
# These are in pixels.
_LARGEST_WIDTH = 660
_MARK_SIZE = 9
_NAME_GAP = 3  # between a mark and its name
_ENTRY_GAP = 8


class LegendEntry(NamedTuple):
    """A sample of a mark or a line, and the words that name it."""

    words: str
    colour: str
    sample_width: float
    paint_sample: Callable[[QPainter, QRectF], None]

    def width(self, size: float) -> float:
        """Return the pixels that the sample and the words take, in type of this size."""
        if not self.words:
            return self.sample_width
        return self.sample_width + theme.px(_NAME_GAP) + painting.text_width(self.words, size)


def paint_legend(
    painter: QPainter,
    box: QRectF,
    entries: Sequence[LegendEntry],
    size: float = painting.SMALL,
    in_a_column: bool = False,
) -> float:
    """Paint entries in the line `box` and in more below, and return where the last line ends."""
    room = QRectF(box)
    for index, entry in enumerate(entries):
        if index and (in_a_column or entry.width(size) > room.width()):
            room = QRectF(box.left(), room.bottom(), box.width(), box.height())
        entry.paint_sample(
            painter, QRectF(room.left(), room.top(), entry.sample_width, room.height())
        )
        beside = room.adjusted(entry.sample_width + theme.px(_NAME_GAP), 0, 0, 0)
        painting.text(painter, beside, entry.words, entry.colour, size=size)
        room.adjust(entry.width(size) + theme.px(_ENTRY_GAP), 0, 0, 0)
    return room.bottom()


def class_entry(classes: tuple[str, ...], label: int, colours: Colours) -> LegendEntry:
    """Return the entry of a class: its mark, and its name unless the mark spells that."""
    glyphs = class_glyphs(classes)
    glyph = glyphs[label] if glyphs else ""
    size = theme.px(_MARK_SIZE)

    def paint_mark(painter: QPainter, box: QRectF) -> None:
        paint_class_mark(painter, box.center(), classes, label, size, colours)

    name = "" if classes[label] == glyph else classes[label]
    return LegendEntry(name, colours.muted, mark_width(glyph, size), paint_mark)


class ClassLegend(QWidget):
    """One line that names the classes of the frame on screen.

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
        size, count = self._fit(self.width())
        box = QRectF(self.rect()).adjusted(theme.px(_ENTRY_GAP), 0, 1, 0)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_legend(painter, box, self._entries(count), size)
            box.setLeft(self._width_of(size, count) - painting.text_width(self._rest(count), size))
            painting.text(painter, box, self._rest(count), colours_of(self).muted, size=size)

    def _show_classes(self, frame: Frame) -> None:
        classes = frame.stream.class_titles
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

    def _entries(self, count: int) -> list[LegendEntry]:
        return [class_entry(self._classes, label, colours_of(self)) for label in range(count)]

    def _rest(self, count: int) -> str:
        """Return the words that follow the first `count` classes."""
        rest = len(self._classes) - count
        if not rest:
            return ""
        return f"  and {rest:,} more" if count else f"{rest:,} classes"

    def _width_of(self, size: float, count: int) -> float:
        entries = sum(theme.px(_ENTRY_GAP) + entry.width(size) for entry in self._entries(count))
        return entries + painting.text_width(self._rest(count), size)

    def _fit(self, room: float) -> tuple[float, int]:
        """Return the size of type, and the number of classes that fit into `room` pixels."""
        most = min(len(self._classes), _MOST_ENTRIES)
        for size in _TYPE_SIZES:
            if self._width_of(size, most) <= room:
                return size, most
        fitting = [count for count in range(most) if self._width_of(size, count) <= room]
        return size, max(fitting, default=0)
