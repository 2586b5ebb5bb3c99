"""What is set on the Sandbox page, by the user or by a lesson."""

from dataclasses import replace

from PySide6.QtCore import QAbstractAnimation, QEasingCurve, QObject, QVariantAnimation, Signal
from PySide6.QtGui import QUndoStack

from bmpa.explain.sandbox import Sandbox
from bmpa_gui.state.undo_command import ReplaceState

_ANIMATION_MILLISECONDS = 1400


class SandboxState(QObject):
    """The present sandbox, which can change at once or gradually.

    It has an undo stack of its own, so that undoing in the sandbox never changes the race.
    """

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._sandbox = self._start = self._end = Sandbox()
        self._undo_stack = QUndoStack(self)
        self._ended_edits = 0
        self._animation = QVariantAnimation(self)
        self._animation.setStartValue(0.0)
        self._animation.setEndValue(1.0)
        self._animation.setDuration(_ANIMATION_MILLISECONDS)
        self._animation.setEasingCurve(QEasingCurve.Type.InOutQuad)
        self._animation.valueChanged.connect(self._advance)

    @property
    def undo_stack(self) -> QUndoStack:
        """The edits of the sandbox, which are kept apart from those of the experiment."""
        return self._undo_stack

    @property
    def current(self) -> Sandbox:
        """The sandbox as it is now."""
        return self._sandbox

    @property
    def is_animating(self) -> bool:
        """Whether a gradual change is under way."""
        return self._animation.state() == QAbstractAnimation.State.Running

    def edit(self, sandbox: Sandbox, description: str) -> None:
        """Make a change that the user can undo. `description` completes "Undo …".

        Edits in a row with the same description are undone together, until `end_edit`.
        """
        if self._with_present_view(sandbox) != self._sandbox:
            key = (description, self._ended_edits)
            self._undo_stack.push(
                ReplaceState(description, self._sandbox, sandbox, self._apply, key)
            )

    def end_edit(self) -> None:
        """Say that a drag is over, so that the next one is undone separately."""
        self._ended_edits += 1

    def set(self, sandbox: Sandbox) -> None:
        """Put another sandbox in its place, such as a lesson's, and forget the user's edits."""
        self._animation.stop()
        self._undo_stack.clear()
        self._show(sandbox)

    def set_progress(self, progress: float) -> None:
        """Go to a point between dropped (0) and projected (1)."""
        self._animation.stop()
        self._show(replace(self._sandbox, progress=progress))

    def play_projection(self) -> None:
        """Go gradually from dropped to projected."""
        self.set_progress(0.0)
        self._move_gradually(replace(self._sandbox, progress=1.0))

    def show_all_parts(self) -> None:
        """Bring back the charts that a lesson has left out."""
        self.set(replace(self._sandbox, parts=Sandbox().parts))

    def animate(self, start: Sandbox, end: Sandbox) -> None:
        """Put `start` in the sandbox's place, and change it gradually to `end`."""
        self.set(start)
        self._move_gradually(end)

    def _move_gradually(self, end: Sandbox) -> None:
        self._start, self._end = self._sandbox, end
        if end != self._start:
            self._animation.start()

    def _with_present_view(self, sandbox: Sandbox) -> Sandbox:
        """Return a sandbox with the present progress and parts, which no edit changes."""
        return replace(sandbox, progress=self._sandbox.progress, parts=self._sandbox.parts)

    def _apply(self, sandbox: Sandbox) -> None:
        self._animation.stop()
        self._show(self._with_present_view(sandbox))

    def _advance(self, fraction: float) -> None:
        self._show(self._start.towards(self._end, fraction))

    def _show(self, sandbox: Sandbox) -> None:
        if sandbox != self._sandbox:
            self._sandbox = sandbox
            self.changed.emit()
