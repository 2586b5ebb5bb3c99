"""The status bar, which says what the app is doing and lets the user cancel it."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from bmpa.pictures.frames import Frame
from bmpa_gui.state.app_state import AppState
from bmpa_gui.state.lane_titles import lane_titles
from bmpa_gui.widgets.basic import Button, Caption

_COMPILING = "Compiling the learners for this machine. The first time, this takes some seconds."
_MESSAGE_MILLISECONDS = 7000
_PROGRESS_STEPS = 1000


class StatusBar(QStatusBar):
    """The newest task, or else the latest message, or else the lanes' work."""

    def __init__(self, state: AppState) -> None:
        super().__init__(sizeGripEnabled=False)
        self._state = state
        self.words = Caption()
        self.bar = QProgressBar(maximum=_PROGRESS_STEPS)
        self.bar.setMaximumWidth(160)
        self.bar.setAccessibleName("Progress")
        self.cancel = Button("Cancel", state.tasks.cancel_all, role="link")
        self.setContentsMargins(10, 0, 8, 0)
        self.addPermanentWidget(self.words, 1)
        self.addPermanentWidget(self.bar)
        self.addPermanentWidget(self.cancel)
        self._message = ""
        self._expiry = QTimer(self, singleShot=True, interval=_MESSAGE_MILLISECONDS)
        self._expiry.timeout.connect(lambda: self._set_message(""))
        state.messages.status_posted.connect(self._set_message)
        state.tasks.changed.connect(self._refresh)
        state.playback.frame_ready.connect(self._refresh)
        self._refresh()

    def _set_message(self, text: str) -> None:
        self._message = text
        if text:
            self._expiry.start()
        self._refresh()

    def _refresh(self) -> None:
        task = self._state.tasks.newest
        text, fraction = _lane_activity(self._state.playback.frame)
        if task:
            text, fraction = f"{task.title}…", task.fraction
        elif self._message:
            text = self._message
        self.words.set("", text)
        self.bar.setVisible(fraction is not None)
        self.bar.setValue(round(_PROGRESS_STEPS * (fraction or 0)))
        self.cancel.setVisible(task is not None)


def _lane_activity(frame: Frame | None) -> tuple[str, float | None]:
    """Return what the lanes are busy with, and the fraction done if that is known."""
    if frame is None:
        return "Getting ready…", None
    if any(state and state.compiling for state in (*frame.lanes, frame.reference)):
        return _COMPILING, None
    if frame.searching:
        return "Looking ahead…", frame.known / max(len(frame.stream), 1)
    if frame.caught_up < 1:
        return f"Replaying to step {frame.step:,}…", frame.caught_up
    if frame.reference and frame.reference.problem:
        return f"The reference lane: {frame.reference.problem}", None
    far_behind = 0.9 * frame.step - 100  # A small lag is normal, and not worth a message.
    for index, state in enumerate(frame.lanes):
        if state.frame and not state.problem and state.frame.step < far_behind:
            title = lane_titles(frame.experiment)[index]
            return f"“{title}” is behind, at step {state.frame.step:,}.", None
    return "", None
