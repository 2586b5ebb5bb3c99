"""The sandbox's bumps and their sum. Its examples are moved by mouse or keys."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPen

from bmpa.data.dataset import CLASS_TITLES
from bmpa.explain.sandbox import HEIGHT_PER_WEIGHT, LARGEST_WEIGHT, Sandbox
from bmpa.pictures.sandbox_image import SandboxImage
from bmpa.types import Floats
from bmpa_gui.charts import bump_painting
from bmpa_gui.charts.legend import LegendEntry
from bmpa_gui.sandbox.figure_strips import COST_ROWS, paint_costs, strip_height
from bmpa_gui.sandbox.sandbox_chart import (
    MARKER_SIZE,
    TYPE_SIZE,
    SandboxChart,
    line_entry,
    two_decimals,
)
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.formatting import example_name
from bmpa_gui.widgets.theme import theme

_GRAB_RADIUS = 18  # pixels around a marker's centre
_SNAP_DISTANCE = 4  # pixels, within which a dragged example lands exactly on another's place
_PLACE_STEP = 0.02
_WEIGHT_STEP = 0.05
_ARROW_KEYS: dict[int, tuple[float, float]] = {
    Qt.Key.Key_Left: (-_PLACE_STEP, 0.0),
    Qt.Key.Key_Right: (_PLACE_STEP, 0.0),
    Qt.Key.Key_Up: (0.0, _WEIGHT_STEP),
    Qt.Key.Key_Down: (0.0, -_WEIGHT_STEP),
}
_FORGET_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)


class ExampleChart(SandboxChart):
    """A chart on which the user drags an example, or clicks it to forget it.

    Tab goes from example to example, the arrow keys move one, and Enter or Space forgets it.
    """

    edited = Signal(object, str)  # the changed Sandbox, and words that complete "Undo …"
    released = Signal()  # A drag is over.

    def __init__(self) -> None:
        super().__init__("The examples and their bumps")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.selected = 0  # the example that the keys act on
        self._uses_keys = False  # whether to show which one that is
        self._grabbed: int | None = None
        self._grab_position = QPointF()  # where the grabbed marker would be without any limits
        self.restyle()

    def show_sandbox(self, sandbox: Sandbox, image: SandboxImage | None) -> None:
        self.selected = min(self.selected, len(sandbox.examples) - 1)
        if len(sandbox.examples) != len(self.sandbox.examples):
            self._grabbed = None
        super().show_sandbox(sandbox, image)
        self._describe_selected()

    def tips(self) -> Floats:
        """Return the place and the height of each example's bump."""
        tips: Floats = np.array(self.sandbox.examples) * (1.0, HEIGHT_PER_WEIGHT)
        return tips

    def marker_pixels(self) -> Floats:
        """Return where the markers are: on their tips, unless another one is in the way."""
        stays = self.sandbox.forgotten if self._grabbed is None else self._grabbed
        return self.stacked(self.to_pixels(*self.tips().T), first=stays)

    def example_at(self, pixel: QPointF | None) -> int | None:
        """Return the index of the example whose marker is at a pixel, or None."""
        if pixel is None:
            return None
        distances = np.hypot(*(self.marker_pixels() - (pixel.x(), pixel.y())).T)
        nearest = int(distances.argmin())
        return nearest if distances[nearest] <= theme.px(_GRAB_RADIUS) else None

    def lay_out(self) -> None:
        if self._grabbed is not None:
            return  # The axis holds still, so that the example stays under the pointer.
        tallest = HEIGHT_PER_WEIGHT * LARGEST_WEIGHT
        curves = [self.image.before] if self.image else []
        room = theme.px(MARKER_SIZE) * 0.7
        self.fit([(-tallest, tallest), *curves], above=room, below=room + self._strip_height)

    # Painting

    @property
    def _strip_height(self) -> float:
        return strip_height(COST_ROWS) if "costs" in self.sandbox.parts else 0.0

    def paint_under(self, painter: QPainter) -> None:
        bump_painting.paint_zero_line(painter, self)
        self._paint_class_names(painter)
        tips = self.tips()
        if image := self.image:
            if "costs" in self.sandbox.parts:
                paint_costs(painter, self, image)
            # During a drag the axis holds still, and the sum may reach below it.
            painter.setClipRect(
                self.area.adjusted(0, 0, 0, -self._strip_height), painting.INTERSECT
            )
            bump_painting.paint_bumps(painter, self, image.bumps, lit=self._pointed_at())
            gone = image.before - image.dropped
            bump_painting.paint_curve(
                painter, self, image.bumps.xs, gone, self._removed_pen, without_tails=True
            )
            bump_painting.paint_sums(painter, self, image.bumps)
            self.paint_key_in_corner(painter, self._key())
        bump_painting.paint_stems(painter, self, tips, (tips[:, 1] > 0).astype(int))
        markers = [QPointF(x, y) for x, y in self.marker_pixels()]
        for index, at in enumerate(markers):
            self.paint_example(painter, at, index, tips[index, 1])
        corner = markers[self.sandbox.forgotten] + QPointF(1, -1) * theme.px(MARKER_SIZE) * 0.55
        self.paint_cross(painter, corner, theme.px(4), self.colours.error)

    def paint_over(self, painter: QPainter) -> None:
        index = self._pointed_at()
        if index is None:
            return
        at = QPointF(*self.marker_pixels()[index])
        radius = theme.px(MARKER_SIZE) * 0.85
        self.paint_ring(painter, at, radius, self.colours.accent, 2)
        words = f"weight {two_decimals(self.sandbox.examples[index].weight)}"
        towards_middle = QPointF(radius if at.x() < 0.6 * self.area.width() else -radius, radius)
        lines = [(self.colours.text, words)]
        if self._uses_keys:
            lines.append((self.colours.muted, "arrow keys move it, Enter removes it"))
        self.paint_card(painter, at + towards_middle, lines)

    @property
    def _removed_pen(self) -> QPen:
        return theme.pen(self.colours.error, 2)

    def _key(self) -> tuple[LegendEntry, LegendEntry]:
        colours = self.colours
        name = example_name(self.sandbox.forgotten)
        return (
            line_entry("the model", theme.pen(colours.text, bump_painting.CURVE_WIDTH)),
            line_entry(f"{name}, to be removed", self._removed_pen),
        )

    def _paint_class_names(self, painter: QPainter) -> None:
        line = painting.line_height(TYPE_SIZE)
        side = painting.Align.AlignRight if self.has_key_on_left else painting.Align.AlignLeft
        below, above, *_ = CLASS_TITLES.values()
        box = QRectF(2, 0, self.area.width() - 4, line)
        painting.text(painter, box, f"↑ {above} class", self.colours.muted, side, TYPE_SIZE)
        box.moveBottom(self.area.height() - self._strip_height)
        painting.text(painter, box, f"↓ {below} class", self.colours.muted, side, TYPE_SIZE)

    def _pointed_at(self) -> int | None:
        if self._grabbed is not None:
            return self._grabbed
        if self._uses_keys and self.hasFocus():
            return self.selected
        return self.example_at(self.pointer)

    def _describe_selected(self) -> None:
        place, weight = self.sandbox.examples[self.selected]
        fate = ", to be removed" if self.selected == self.sandbox.forgotten else ""
        name = example_name(self.selected)
        self.setAccessibleDescription(f"{name} at {place:.2f} with weight {weight:.2f}{fate}")

    def _move(self, index: int, place: float, weight: float) -> None:
        moved = self.sandbox.with_example(index, place, weight)
        self.edited.emit(moved, f"moving {example_name(index)}")

    def _forget(self, index: int) -> None:
        self.edited.emit(replace(self.sandbox, forgotten=index), f"choosing {example_name(index)}")

    # The mouse

    def pressed(self, pixel: QPointF) -> None:
        self._uses_keys = False
        self._grabbed = self.example_at(pixel)
        if self._grabbed is not None:
            self.selected = self._grabbed
            self._grab_position = self.to_pixel(*self.tips()[self._grabbed])
        self.redraw()

    def dragged(self, shift: QPointF) -> None:
        if self._grabbed is None:
            return
        self._grab_position += shift
        place, height = self.to_data(self._grab_position)
        for index, other in enumerate(self.sandbox.examples):
            distance = abs(self.to_pixel(other.place, 0).x() - self._grab_position.x())
            if index != self._grabbed and distance <= theme.px(_SNAP_DISTANCE):
                place = other.place
        self._move(self._grabbed, place, height / HEIGHT_PER_WEIGHT)

    def clicked(self, pixel: QPointF) -> None:
        if self._grabbed is not None:
            self._forget(self._grabbed)

    def pointer_moved(self, buttons: Qt.MouseButton) -> None:
        shape = Qt.CursorShape.ArrowCursor
        if self._grabbed is not None:
            shape = Qt.CursorShape.ClosedHandCursor
        elif self.example_at(self.pointer) is not None:
            self._uses_keys = False
            shape = Qt.CursorShape.OpenHandCursor
        self.setCursor(shape)
        self.redraw()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton:
            self._grabbed = None
            self.released.emit()
            self.lay_out()
            self.pointer_moved(event.buttons())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)  # A drag may follow a click at once.

    # The keyboard

    def event(self, event: QEvent) -> bool:
        is_offered_a_key = event.type() == QEvent.Type.ShortcutOverride
        if is_offered_a_key and isinstance(event, QKeyEvent) and event.key() in _ARROW_KEYS:
            event.accept()  # Elsewhere these keys move the playhead.
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _ARROW_KEYS:
            self._select(self.selected)
            across, up = _ARROW_KEYS[event.key()]
            place, weight = self.sandbox.examples[self.selected]
            # Keeping to whole steps lets two examples meet exactly.
            place = _whole_steps(place + across, _PLACE_STEP) if across else place
            weight = _whole_steps(weight + up, _WEIGHT_STEP) if up else weight
            self._move(self.selected, place, weight)
        elif event.key() in _FORGET_KEYS:
            self._select(self.selected)
            self._forget(self.selected)
        else:
            super().keyPressEvent(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Go to the next example, and only after the last one to the next widget."""
        step = 1 if forward else -1
        index = self.selected + step if self._uses_keys else self.selected
        if not 0 <= index < len(self.sandbox.examples):
            return super().focusNextPrevChild(forward)
        self._select(index)
        return True

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() == Qt.FocusReason.TabFocusReason:
            self._select(0)
        elif event.reason() == Qt.FocusReason.BacktabFocusReason:
            self._select(len(self.sandbox.examples) - 1)
        super().focusInEvent(event)

    def _select(self, index: int) -> None:
        self.selected = index
        self._uses_keys = True
        self._describe_selected()
        self.redraw()


def _whole_steps(value: float, step: float) -> float:
    return round(round(value / step) * step, 6)
