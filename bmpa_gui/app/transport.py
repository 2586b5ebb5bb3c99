"""The bar with the buttons to play and step, the timeline and the speed."""

import bisect
import math

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QWidget

from bmpa.pictures.frames import Frame
from bmpa_gui.app.timeline import Timeline
from bmpa_gui.state.document import ExperimentDocument
from bmpa_gui.state.playback import FLAT_OUT, Playback
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.basic import Button, Caption, row
from bmpa_gui.widgets.control import Slider
from bmpa_gui.widgets.theme import theme

SPEEDS = (1, 2, 5, 10, 25, 50, 100, 250, 500, 1_000, 2_500, 5_000, 10_000, 25_000, FLAT_OUT)


class Transport(QWidget):
    """The controls that move the playhead, with the present step and speed."""

    def __init__(self, document: ExperimentDocument, playback: Playback) -> None:
        super().__init__()
        self._playback = playback
        self.play = Button("Play or pause (Space)", playback.toggle, "play", role="play")
        self.back = Button("One step back (←)", lambda: playback.step_by(-1), "back")
        self.forward = Button("One step (→)", lambda: playback.step_by(1), "forward")
        self.restart = Button("Restart (R)", lambda: playback.move_to(0), "restart")
        self.speed = Slider("Speed", len(SPEEDS))
        self.speed_text = Caption()
        self.speed.setToolTip("Speed, in examples a second (+ and −)")
        self.speed.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.speed.valueChanged.connect(lambda index: playback.set_speed(SPEEDS[index]))
        self.timeline = Timeline(document, playback)
        self.count = Caption(Qt.AlignmentFlag.AlignRight)
        buttons = row(self.play, self.restart, self.back, self.forward, spacing=2)
        self.setLayout(
            row(buttons, self.timeline, self.count, self.speed, self.speed_text, spacing=10)
        )
        self._length = 0
        playback.changed.connect(self._refresh)
        playback.frame_ready.connect(self._show_frame)
        theme.changed.connect(self._set_text_widths)
        self._set_text_widths()
        self._refresh()

    def change_speed(self, notches: int) -> None:
        """Move the speed slider by some notches."""
        self.speed.setValue(self.speed.value() + notches)

    def _set_text_widths(self) -> None:
        """Leave room for the longest texts, so that the timeline never changes its length."""
        length = f"{max(self._length, 1000):,}"
        self.count.setFixedWidth(round(painting.text_width(f"{length} / {length}")) + 4)
        self.speed_text.setFixedWidth(round(painting.text_width("25,000 / s")) + 4)
        self.speed.setFixedWidth(theme.px(84))

    def _refresh(self) -> None:
        speed = self._playback.speed
        shape = "pause" if self._playback.playing else "play"
        if shape != self.play.shape:
            self.play.shape = shape
            self.play.restyle()
        with QSignalBlocker(self.speed):
            self.speed.setValue(bisect.bisect_left(SPEEDS, speed))
        self.speed_text.set("", "flat out" if math.isinf(speed) else f"{speed:,.0f} / s")

    def _show_frame(self, frame: Frame) -> None:
        if len(frame.stream) != self._length:
            self._length = len(frame.stream)
            self._set_text_widths()
        self.count.set("", f"{frame.step:,} / {self._length:,}")
