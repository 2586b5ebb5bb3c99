"""The banner that warns of settings with which nothing can be learned, such as too large a γ."""

from bmpa.pictures.frames import Frame
from bmpa_gui.state.app_state import AppState
from bmpa_gui.widgets.banner import Banner


class AdviceBanner(Banner):
    """A banner with the advice that comes with a frame, shown whenever that changes."""

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        self._advice: tuple[str, ...] = ()
        state.playback.frame_ready.connect(self._show_advice)

    def _show_advice(self, frame: Frame) -> None:
        # A lesson uses bad settings on purpose, and during a drag the layout must not jump.
        advice = () if self._state.view.options.in_lesson else frame.advice
        if advice == self._advice or self._state.document.dragging:
            return
        self._advice = advice
        if advice:
            self.show_notice(" ".join(advice))
        else:
            self.hide()
