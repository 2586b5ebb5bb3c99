"""Controls for a lane's own parameters, made from its learner's declaration."""

from contextlib import suppress
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QPushButton, QScrollArea, QWidget

from bmpa.errors import BmpaError
from bmpa.learners.registry import LEARNERS
from bmpa.run.experiment import SHARED_PARAMS
from bmpa.types import Value
from bmpa_gui.state.app_state import AppState
from bmpa_gui.state.document import MOST_LANES
from bmpa_gui.widgets.basic import Pane, column, label, row
from bmpa_gui.widgets.control import Control
from bmpa_gui.widgets.theme import theme


class LaneSettings(Pane):
    """A popover of a lane's parameters, from which it can also be duplicated or removed."""

    def __init__(self, state: AppState, index: int, parent: QWidget) -> None:
        super().__init__("popover", parent)
        self.setWindowFlag(Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._state = state
        self._index = index
        lanes = state.document.experiment.lanes
        spec = LEARNERS.get(lanes[index].learner)
        self.controls = {param.name: Control(param) for param in (spec.params if spec else ())}
        for name, control in self.controls.items():
            control.changed.connect(partial(self._change, name))
            control.dragging.connect(state.document.set_dragging)
        about = spec.summary if spec else "This learner is not loaded."
        self._shared_names = [p.name for p in SHARED_PARAMS if spec and spec.shares(p.name)]
        if self._shared_names:
            about += " What you set here holds for this lane alone."
        self._form = QWidget()
        parts = label(about, "help", wrap=True), *self.controls.values(), None
        self._form.setLayout(column(*parts, spacing=10, margins=(14, 12, 14, 4)))
        scroller = QScrollArea(widgetResizable=True)
        scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroller.setWidget(self._form)
        self.duplicate = QPushButton("Duplicate")
        self.duplicate.setEnabled(len(lanes) < MOST_LANES)
        self.remove = QPushButton("Remove")
        self.remove.setEnabled(len(lanes) > 1)
        for button in (self.duplicate, self.remove):
            button.clicked.connect(self.close)
        self.duplicate.clicked.connect(lambda: state.document.duplicate_lane(index))
        self.remove.clicked.connect(lambda: state.document.remove_lane(index))
        self._buttons = row(self.duplicate, self.remove, margins=(14, 6, 14, 12))
        self.setLayout(column(scroller, self._buttons, spacing=0))
        state.document.changed.connect(self._refresh)
        state.playback.frame_ready.connect(self._refresh_defaults)
        self._refresh()

    def pop_up(self, beside: QPoint) -> None:
        """Show the popover below and to the left of a point on the screen."""
        width = theme.px(300)
        screen = self.screen().availableGeometry()
        height = self._form.heightForWidth(width - 2) + self._buttons.sizeHint().height() + 6
        self.resize(width, min(height, screen.height() - 20))
        left = max(screen.left(), min(beside.x() - width, screen.right() - width))
        self.move(left, max(screen.top(), min(beside.y(), screen.bottom() - self.height())))
        self.show()

    def closeEvent(self, event: QCloseEvent) -> None:
        # Its lane may be gone before it is deleted.
        self._state.document.changed.disconnect(self._refresh)
        self._state.playback.frame_ready.disconnect(self._refresh_defaults)

    def _change(self, name: str, value: Value | None) -> None:
        lane = self._state.document.experiment.lanes[self._index]
        self._state.document.set_lane(self._index, lane.with_param(name, value))

    def _values(self) -> dict[str, Any]:
        """Return each parameter's value. Each source below overrules the ones before it."""
        experiment = self._state.document.experiment
        frame = self._state.playback.current_frame
        lane = experiment.lanes[self._index]
        values = {name: control.param.default for name, control in self.controls.items()}
        values |= {name: getattr(experiment, name) for name in self._shared_names}
        if experiment.memory is not None:
            values["budget"] = None  # until the lane has found the B that fits
        if frame and (shown := frame.lanes[self._index].frame):
            values |= shown.params  # with the defaults that the learner worked out
        with suppress(BmpaError):
            values |= experiment.plan(lane).params
        return values | dict(lane.params)

    def _refresh(self) -> None:
        values = self._values()
        own = self._state.document.experiment.lanes[self._index].params
        for name, control in self.controls.items():
            control.show_value(values[name], own=name in own)
            control.setVisible(control.param.applies(values))

    def _refresh_defaults(self) -> None:
        """Fill in the defaults that are only known once the learner has been made."""
        for name, value in self._values().items():
            control = self.controls.get(name)
            if control and control.value is None and value is not None:
                control.show_value(value)
