"""All state objects together. Each is small and has its own signal.

Widgets read their properties, call their methods and connect to their signals. Nothing outside
this package assigns to them or emits for them.
"""

from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtCore import QObject

from bmpa_gui.state.document import ExperimentDocument
from bmpa_gui.state.loader import ExperimentLoader
from bmpa_gui.state.messages import Messages
from bmpa_gui.state.playback import Playback
from bmpa_gui.state.previous_curves import PreviousCurveStore
from bmpa_gui.state.sandbox_state import SandboxState
from bmpa_gui.state.selection import Selection, TimeCursor
from bmpa_gui.state.task_list import TaskList
from bmpa_gui.state.view import ViewState


@dataclass(frozen=True)
class AppState:
    """The state objects behind one window, or behind one off-screen copy."""

    document: ExperimentDocument  # what is run, and the undo stack
    loader: ExperimentLoader
    selection: Selection  # the lane in focus and the followed example
    view: ViewState  # which charts and controls are shown
    playback: Playback  # the playhead and the frame on screen
    previous_curves: PreviousCurveStore
    cursor: TimeCursor
    messages: Messages
    tasks: TaskList
    sandbox: SandboxState

    @staticmethod
    def create(parent: QObject) -> "AppState":
        """Make the state of the opening race. It is deleted with `parent`."""
        messages = Messages(parent)
        tasks = TaskList(messages, parent)
        document = ExperimentDocument(messages, parent)
        loader = ExperimentLoader(document, tasks, messages)
        # Qt calls slots in the order of connecting. The selection comes first, so that the lane
        # in focus exists by the time that any widget hears of a removed lane.
        selection = Selection(document)
        view = ViewState(document, messages)
        playback = Playback(document, loader, view, selection, messages)
        return AppState(
            document=document,
            loader=loader,
            selection=selection,
            view=view,
            playback=playback,
            previous_curves=PreviousCurveStore(document, playback),
            cursor=TimeCursor(document),
            messages=messages,
            tasks=tasks,
            sandbox=SandboxState(parent),
        )

    def copy(self, parent: QObject, **view_changes: Any) -> "AppState":
        """Make a paused copy that shows the current frame, for painting off screen.

        It runs nothing unless its playback is started, and then it has lanes of its own.
        """
        frame = self.playback.current_frame
        assert frame is not None
        copy = AppState.create(parent)
        copy.document.open(
            frame.experiment,
            frame.stream.dataset,
            frame.step,
            colour_indices=self.document.colour_indices,
        )
        copy.view.set_options(replace(self.view.options, **view_changes))
        copy.selection.set_focus(self.selection.focus)
        copy.selection.follow(self.selection.followed)
        copy.previous_curves.copy_from(self.previous_curves)
        copy.sandbox.set(self.sandbox.current)
        copy.playback.show_still(self.playback)
        return copy

    def shutdown(self) -> None:
        """Cancel the running tasks and stop the lanes."""
        self.tasks.cancel_all()
        self.playback.shutdown()
