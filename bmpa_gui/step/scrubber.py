"""The slider that moves a removal from dropped to projected."""

from PySide6.QtCore import QAbstractAnimation, QPropertyAnimation, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from bmpa_gui.widgets.basic import Button, row
from bmpa_gui.widgets.control import Slider

_NOTCHES = 100
_PLAY_MS = 2500  # from one end to the other


class ProjectionScrubber(QWidget):
    """A slider from dropped (0) to projected (1), with a play button."""

    moved = Signal()
    came_to_rest = Signal()  # It has moved, and is neither held nor playing any longer.

    def __init__(self) -> None:
        super().__init__()
        self.slider = Slider("From dropped to projected", stops=_NOTCHES + 1)
        self.slider.setValue(_NOTCHES)
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._animation = QPropertyAnimation(self.slider, b"value", self)
        self._animation.setEndValue(_NOTCHES)
        self._play_button = Button("Play the projection (J)", self.toggle, "play", "tight")
        dropped = Button("dropped", lambda: self._go_to(0), role="link")
        projected = Button("projected", lambda: self._go_to(_NOTCHES), role="link")
        self.setLayout(row(self._play_button, dropped, self.slider, projected, spacing=3))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.slider.valueChanged.connect(self._on_value_changed)
        self.slider.actionTriggered.connect(lambda _: self._animation.stop())
        self.slider.sliderPressed.connect(self._animation.stop)
        self.slider.sliderReleased.connect(self.came_to_rest)
        self._animation.stateChanged.connect(self._on_playing_changed)

    @property
    def progress(self) -> float:
        """Where the slider is, from 0 to 1."""
        return self.slider.value() / _NOTCHES

    @property
    def is_playing(self) -> bool:
        return self._animation.state() == QAbstractAnimation.State.Running

    def put_at(self, progress: float) -> None:
        """Stop playing and put the slider at a place, without a signal."""
        with QSignalBlocker(self):
            self._go_to(round(progress * _NOTCHES))

    def toggle(self) -> None:
        """Pause, or else play: from where the slider is, or from the start if it is at the end."""
        if self.is_playing:
            self._animation.stop()
            return
        start = self.slider.value() % _NOTCHES
        self._animation.setStartValue(start)
        self._animation.setDuration(round(_PLAY_MS * (1 - start / _NOTCHES)))
        self._animation.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._animation.stop()

    def _go_to(self, notch: int) -> None:
        self._animation.stop()
        self.slider.setValue(notch)

    def _on_value_changed(self) -> None:
        self.moved.emit()
        if not (self.is_playing or self.slider.isSliderDown()):
            self.came_to_rest.emit()

    def _on_playing_changed(self) -> None:
        self._play_button.shape = "pause" if self.is_playing else "play"
        self._play_button.restyle()
        if not self.is_playing:
            self.came_to_rest.emit()
