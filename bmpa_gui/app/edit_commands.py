"""The commands that edit the experiment: undo, the lanes, and the Interfere menu."""

from functools import partial
from typing import Any

from PySide6.QtGui import QKeySequence, QUndoStack
from PySide6.QtWidgets import QInputDialog, QMenu

from bmpa.learners.params import BUDGET, GAMMA, MEMORY, Param
from bmpa.run.events import Event
from bmpa_gui.charts.chart import Chart
from bmpa_gui.charts.model_chart import ModelChart
from bmpa_gui.sandbox.commands import SANDBOX
from bmpa_gui.state.app_state import AppState
from bmpa_gui.widgets.basic import literal
from bmpa_gui.widgets.page_window import PageWindow

_MOST_CLASSES_IN_MENU = 12


def add_undo_commands(window: PageWindow) -> None:
    """Fill the Edit menu with Undo and Redo, which name the edit that they would act on."""
    state = window.state
    messages = state.messages
    race_stack, sandbox_stack = state.document.undo_stack, state.sandbox.undo_stack

    def undo(stack: QUndoStack = race_stack) -> None:
        in_lesson = state.view.options.in_lesson
        if in_lesson and stack is race_stack and state.document.undo_closes_experiment:
            messages.show_status("There is nothing to undo on this page.")
            return
        text = f"Undid: {stack.undoText()}." if stack.canUndo() else "There is nothing to undo."
        stack.undo()
        messages.show_status(text)

    def redo(stack: QUndoStack = race_stack) -> None:
        text = f"Redid: {stack.redoText()}." if stack.canRedo() else "There is nothing to redo."
        stack.redo()
        messages.show_status(text)

    def retitle() -> None:
        stack = sandbox_stack if window.page == SANDBOX else race_stack
        undo_action.setText(f"Undo {stack.undoText()}".strip())
        redo_action.setText(f"Redo {stack.redoText()}".strip())

    undo_action = window.commands.add("Edit", "Undo", undo, QKeySequence.StandardKey.Undo)
    redo_action = window.commands.add("Edit", "Redo", redo, "Ctrl+Shift+Z", "Ctrl+Y")
    window.commands.menu("Edit").aboutToShow.connect(retitle)
    window.page_commands[SANDBOX] = {
        "Edit/Undo": partial(undo, sandbox_stack),
        "Edit/Redo": partial(redo, sandbox_stack),
    }


def add_lane_commands(window: PageWindow) -> None:
    """Add the commands on the lane in focus, and on the shared budget and γ."""
    state = window.state
    document, selection = state.document, state.selection
    add = partial(window.commands.add, "Lanes", in_menu=False)
    add("Focus on the next lane", partial(_focus_on_next_lane, state), "L")
    add("Duplicate that lane", lambda: document.duplicate_lane(selection.focus), "Ctrl+D")
    add("Remove that lane", lambda: document.remove_lane(selection.focus), "Ctrl+Backspace")
    add("Double the budget", partial(_multiply_budget, state, 2), "B")
    add("Halve the budget", partial(_multiply_budget, state, 0.5), "Shift+B")
    add("Double γ", partial(_multiply, state, GAMMA, 2), "G")
    add("Halve γ", partial(_multiply, state, GAMMA, 0.5), "Shift+G")


def add_interfere_commands(window: PageWindow) -> None:
    """Add the commands that put events into the stream at the step on screen."""
    state = window.state
    document = state.document
    add = partial(window.commands.add, "Interfere")
    add("Add 25 outliers", partial(add_event, state, "outliers", 25), "O")
    add("Flip the next 50 labels", partial(add_event, state, "flip", 50), "F")
    add("Drift from here", partial(add_event, state, "drift", 1), "I")
    add("Noise from here", partial(add_event, state, "noise", 20), "Y")
    for text, factor, key in (("Halve", 0.5, "H"), ("Double", 2, "Shift+H")):
        multiply = partial(_multiply_budget_from_here, state, factor)
        add(f"{text} the budget from here", multiply, key, in_menu=False)
    add("Set the budget from here…", partial(_ask_for_budget, window))
    window.commands.separate("Interfere")
    add("Take back all events", lambda: document.edit(events=()))
    window.chart_menu.connect(partial(_offer_to_add_point, state))


def add_event(state: AppState, kind: str, amount: int, point: tuple[float, ...] = ()) -> None:
    """Add an event at the step on screen. When paused, step past the examples that it inserts."""
    event = Event(kind, state.playback.step, amount, point)
    state.document.edit("adding an event", events=(*state.document.experiment.events, event))
    state.playback.move_to(event.step if state.playback.playing else event.step + event.inserted)
    state.messages.show_status(f"At step {event.step:,}: {event}.")


def _focus_on_next_lane(state: AppState) -> None:
    state.selection.set_focus(state.selection.focus + 1)
    state.messages.show_status(f"In focus: {state.document.lane_titles[state.selection.focus]}.")


def _within_range(param: Param, value: float) -> float:
    value = min(max(value, param.low), param.high)
    return int(value) if param.kind == "int" else value


def _multiply(state: AppState, param: Param, factor: float) -> None:
    value = _within_range(param, getattr(state.document.experiment, param.name) * factor)
    changes: dict[str, Any] = {param.name: value}
    state.document.edit(**changes)
    state.messages.show_status(f"{param.title} = {param.text(value)}")


def _multiply_budget(state: AppState, factor: float) -> None:
    _multiply(state, BUDGET if state.document.experiment.memory is None else MEMORY, factor)


def _budget_here(state: AppState) -> int:
    """Return the shared budget at the step on screen. With a memory, it is the lanes' largest."""
    experiment = state.document.experiment
    frame = state.playback.frame
    if experiment.memory is None or frame is None:
        return experiment.budget_at(state.playback.step)
    return max((lane.frame.budget or 1 for lane in frame.lanes if lane.frame), default=1)


def _multiply_budget_from_here(state: AppState, factor: float) -> None:
    budget = _budget_here(state)
    add_event(state, "budget", int(_within_range(BUDGET, budget * factor)))


def _ask_for_budget(window: PageWindow) -> None:
    state = window.state
    state.playback.pause()
    present = _budget_here(state)
    question = "The shared budget from here on:"
    budget, accepted = QInputDialog.getInt(window, "Budget", question, present, 1, int(BUDGET.high))
    if accepted:
        add_event(state, "budget", budget)


def _offer_to_add_point(
    state: AppState, menu: QMenu, chart: Chart, row: str, lane: int | None
) -> None:
    frame = state.playback.frame
    if not isinstance(chart, ModelChart) or chart.pointer is None or frame is None:
        return
    if state.view.options.in_lesson:
        return
    if (frame.data_map.is_line or frame.data_map.is_plane) and not frame.data_map.is_drawing:
        place = chart.to_data(chart.pointer)[: frame.stream.x.shape[1]]
        submenu = menu.addMenu("Add a point here, of class")
        for label, name in enumerate(frame.stream.class_titles[:_MOST_CLASSES_IN_MENU]):
            submenu.addAction(literal(name), partial(add_event, state, "point", label, place))
