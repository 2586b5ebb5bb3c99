"""Working the sandbox out off the GUI thread, as often as it changes."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from bmpa.explain.sandbox import Sandbox
from bmpa.pictures.sandbox_image import SandboxImage, draw_sandbox
from bmpa_gui.state.sandbox_state import SandboxState
from bmpa_gui.state.task import Task


def is_image_of(image: SandboxImage | None, sandbox: Sandbox) -> bool:
    """Return whether an image is up to date. One image serves for any progress and parts."""
    if image is None:
        return False
    return replace(image.sandbox, progress=sandbox.progress, parts=sandbox.parts) == sandbox


class SandboxUpdater(QObject):
    """A runner of one task at a time, so that a fast drag skips the places in between."""

    image_ready = Signal(object)
    failed = Signal(str)

    def __init__(self, state: SandboxState, parent: QObject) -> None:
        super().__init__(parent)
        self._state = state
        self._image: SandboxImage | None = None
        self._is_working = False
        state.changed.connect(self.refresh)

    def refresh(self) -> None:
        """Start on the present sandbox, unless its image is there or another is being made."""
        sandbox = self._state.current
        if self._is_working or is_image_of(self._image, sandbox):
            return
        self._is_working = True
        task = Task(lambda _: draw_sandbox(sandbox), self)
        task.done.connect(self._on_done)
        task.failed.connect(self._on_failed)
        task.start()

    def _on_done(self, image: SandboxImage) -> None:
        self._is_working = False
        self._image = image
        self.image_ready.emit(image)
        self.refresh()

    def _on_failed(self, message: str) -> None:
        self._is_working = False
        self.failed.emit(message)
