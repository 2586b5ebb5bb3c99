"""Controls made from a parameter's declaration: a title, an editor and help."""

import math
import re
from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QEvent, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QCheckBox, QComboBox, QLineEdit, QSlider, QWidget

from bmpa.errors import BmpaError, error_message
from bmpa.learners.params import Param
from bmpa.types import Value
from bmpa_gui.widgets.basic import Button, Throttle, column, label, row, set_role
from bmpa_gui.widgets.theme import theme

_STOPS_PER_DECADE = 20
_STOPS_PER_DOUBLING = 4
_LEAST_LINEAR_STOPS = 20
_UNIT_WAIT_MILLISECONDS = 700


def slider_stops(param: Param) -> list[float]:
    """Return the values that a parameter's slider can rest on, in rising order."""
    low, high = param.slider or (param.low, param.high)
    if not param.log:
        stops = _linear_stops(low, high, whole=param.kind == "int")
    elif low < 1 and math.log2(low).is_integer():
        stops = _binary_stops(low, high)
    else:
        stops = _decimal_stops(low, high)
    if param.kind == "int":
        stops = [round(stop) for stop in stops]
    return sorted({low, high, *(stop for stop in stops if low <= stop <= high)})


def _linear_stops(low: float, high: float, whole: bool) -> list[float]:
    """Return the multiples of a power of ten."""
    gap = 10.0 ** math.floor(math.log10((high - low) / _LEAST_LINEAR_STOPS))
    if whole:
        gap = max(gap, 1)
    multiples = range(math.ceil(low / gap), math.ceil(high / gap + 0.5))
    return [round(multiple * gap, 9) for multiple in multiples]


def _binary_stops(low: float, high: float) -> list[float]:
    """Return every power of two exactly, as γ needs, and values of three digits in between."""
    powers = np.arange(math.log2(low), math.log2(high) + 0.1, 1 / _STOPS_PER_DOUBLING).tolist()
    return [2.0**power if power.is_integer() else float(f"{2**power:.3g}") for power in powers]


def _decimal_stops(low: float, high: float) -> list[float]:
    """Return values of two digits that are evenly spaced on a log scale."""
    first = math.ceil(_STOPS_PER_DECADE * math.log10(low))
    last = round(_STOPS_PER_DECADE * math.log10(high))
    return [float(f"{10 ** (stop / _STOPS_PER_DECADE):.2g}") for stop in range(first, last + 1)]


class Slider(QSlider):
    """A QSlider whose handle jumps to the pointer, and which ignores the mouse wheel."""

    EDGE = 8  # pixels from either end to the middle of the handle

    def __init__(self, name: str, stops: int) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setMaximum(stops - 1)
        self.setPageStep(4)
        self.setAccessibleName(name)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(True)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            share = (event.position().x() - self.EDGE) / (self.width() - 2 * self.EDGE)
            self.setValue(round(share * self.maximum()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling past a control must not change it.


class DropDown(QComboBox):
    """A combo box that ignores the mouse wheel."""

    def __init__(self, name: str) -> None:
        super().__init__(maxVisibleItems=30, minimumContentsLength=9)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)  # By default the wheel gives it the focus.
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class NumberField(QLineEdit):
    """A field in which Space enters the value and then plays or pauses as usual.

    If it `takes_unit`, Space after a number first waits a moment for one, as in "8 kB".
    """

    takes_unit = False

    def __init__(self) -> None:
        super().__init__(alignment=Qt.AlignmentFlag.AlignRight)
        self._unit_timer = QTimer(self, singleShot=True, interval=_UNIT_WAIT_MILLISECONDS)
        self._unit_timer.timeout.connect(self._pass_space_on)

    def event(self, event: QEvent) -> bool:
        is_offered_a_key = event.type() == QEvent.Type.ShortcutOverride
        if is_offered_a_key and isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Space:
            if self.takes_unit and self.isModified() and self.text()[-1:].isdigit():
                self._unit_timer.start()
                return super().event(event)
            self.clearFocus()
            return False
        return super().event(event)

    def _pass_space_on(self) -> None:
        """Enter the value and give the window its Space, unless the user has gone on typing."""
        if self.hasFocus() and self.text().endswith(" "):
            self.clearFocus()
            space = QKeyEvent(
                QEvent.Type.KeyPress, Qt.Key.Key_Space, Qt.KeyboardModifier.NoModifier
            )
            QApplication.sendEvent(self.window(), space)


class Control(QWidget):
    """An editor for one parameter. `helps` gives each of its choices a help text of its own."""

    changed = Signal(object)  # a valid value, or None when the user resets it
    dragging = Signal(bool)

    def __init__(
        self,
        param: Param,
        slides: bool = True,
        helps: Mapping[str, str] | None = None,
        help_text: str = "",
    ) -> None:
        super().__init__()
        self.param = param
        self._helps = helps or {}
        self._help_text = help_text or param.help
        self.value: Value | None = None
        self.help = label(self._help_text, "help", wrap=True)
        self.reset = Button("reset", lambda: self.changed.emit(None), role="link")
        self.reset.setAccessibleName(f"Reset {param.title}")
        self.reset.hide()
        self.slider: Slider | None = None
        self.editor = self._make_editor()
        self.editor.setAccessibleName(param.title)
        self.editor.setAccessibleDescription(param.help)
        top = row(label(param.title, "title"), None, self.reset, self.editor, spacing=4)
        self.body = column(top, self.help, spacing=2)
        self.setLayout(self.body)
        if slides and param.has_slider:
            self._stops = slider_stops(param)
            self.slider = Slider(f"{param.title} slider", len(self._stops))
            self._throttle = Throttle(self._send_slider_value, self)
            self.slider.valueChanged.connect(self._on_slide)
            self.slider.sliderPressed.connect(lambda: self.dragging.emit(True))
            self.slider.sliderReleased.connect(self._on_release)
            self.body.insertWidget(1, self.slider)

    def add_above_slider(self, widget: QWidget) -> None:
        """Put a widget, which will be as wide as the slider, just above it."""
        assert self.slider
        self.body.insertWidget(self.body.indexOf(self.slider), widget)

    def show_value(self, value: Value | None, own: bool = False, remark: str = "") -> None:
        """Show a value. With `own` it can be reset, and a `remark` replaces the help."""
        self.value = value
        self.reset.setVisible(own)
        self._show_help(remark or self._helps.get(str(value), self._help_text))
        if self.slider and (self.slider.isSliderDown() or self._throttle.pending):
            return
        if isinstance(self.editor, QCheckBox):
            self.editor.setChecked(bool(value))
        elif isinstance(self.editor, DropDown):
            self.editor.setCurrentIndex(self.editor.findData(value))
        else:
            self.editor.setText(self.param.text(value))
        if self.slider:
            with QSignalBlocker(self.slider):
                number = -math.inf if value is None else float(value)
                self.slider.setValue(int(np.searchsorted(self._stops, number * (1 - 1e-9))))

    def enter(self, text: str) -> None:
        """Pass on the value that was typed, or raise a BmpaError."""
        self.changed.emit(self.parse_typed(self.param, text))

    @staticmethod
    def parse_typed(param: Param, text: str) -> Value:
        """Return the value of typed text, in which a whole number may have commas."""
        return param.parse(_without_commas(text) if param.kind == "int" else text)

    def _make_editor(self) -> QCheckBox | DropDown | QLineEdit:
        if self.param.kind == "switch":
            box = QCheckBox()
            box.clicked.connect(lambda: self.changed.emit(box.isChecked()))
            return box
        if self.param.kind == "choice":
            menu = DropDown(self.param.title)
            for choice in self.param.choices:
                menu.addItem(choice, choice)
            menu.activated.connect(lambda _: self.changed.emit(menu.currentData()))
            return menu
        field = NumberField()
        field.setProperty("role", "value")
        field.setFixedWidth(theme.px(80))
        field.setAcceptDrops(False)
        field.editingFinished.connect(lambda: self._on_typed(field))
        field.returnPressed.connect(field.clearFocus)  # so that Space plays again
        return field

    def _on_typed(self, field: QLineEdit) -> None:
        text = field.text().strip()
        if text == self.param.text(self.value):
            return
        if self.param.default is None and text in ("", self.param.unset):
            self.changed.emit(None)
            return
        try:
            self.enter(text)
            field.setText(self.param.text(self.value))
        except BmpaError as error:
            field.setText(self.param.text(self.value))
            self._show_help(f"{error_message(error)}.", "error")

    def _slider_value(self) -> Value:
        assert self.slider
        return self.param.parse(self._stops[self.slider.value()])

    def _on_slide(self) -> None:
        assert isinstance(self.editor, QLineEdit)
        self.editor.setText(self.param.text(self._slider_value()))
        self._throttle.poke()

    def _send_slider_value(self) -> None:
        self.changed.emit(self._slider_value())

    def _on_release(self) -> None:
        self._throttle.flush()
        self.dragging.emit(False)

    def _show_help(self, text: str, role: str = "help") -> None:
        self.help.setText(text)
        self.help.setVisible(bool(text))
        set_role(self.help, role)


def _without_commas(text: str) -> str:
    """Remove the commas from a number like 1,000,000, but not from 2,5, which is not 25."""
    return re.sub(r",(?=\d{3}(?![\d.]))", "", text)
