"""Save a run's tables and models, and copy its set-up as a command or as Python."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication

from bmpa.errors import BmpaError
from bmpa.formats import experiment_file
from bmpa.learners.registry import spec_of
from bmpa.pictures.frames import Frame, LaneFrame
from bmpa.types import Progress
from bmpa_gui.export.destination import choose_export_path, save_in_background
from bmpa_gui.state.lane_titles import lane_titles
from bmpa_gui.state.task import wait_for
from bmpa_gui.widgets.basic import ask
from bmpa_gui.widgets.modal_task import run_modally
from bmpa_gui.widgets.page_window import PageWindow

# Each function imports what only it needs, so that the window opens sooner.


def save_trace(window: PageWindow, frame: Frame) -> None:
    """Ask for a file, and save a row for each lane and step up to `frame`."""
    from bmpa.formats.run_tables import LaneTrace, write_traces

    traces = [
        LaneTrace(lane.learner, frame.stream.classes, shown.trace, shown.step)
        for lane, shown in zip(frame.experiment.lanes, _lanes_with_results(frame), strict=True)
    ]

    def write(draft: Path, progress: Progress) -> None:
        write_traces(draft, traces, progress)

    if path := choose_export_path(window, "Save the trace", "trace", ".csv"):
        save_in_background(window.state, path, write, _how_far(frame))


def save_summary(window: PageWindow, frame: Frame) -> None:
    """Ask for a file, and save a row for each lane with its figures at `frame`."""
    from bmpa.formats.run_tables import write_summaries
    from bmpa.playback.questions import SummaryQuestion

    answers = [
        window.state.playback.ask(lane, SummaryQuestion(lane.step))
        for lane in _lanes_with_results(frame)
    ]

    def write(draft: Path, progress: Progress) -> None:
        summaries = [wait_for(answer, progress) for answer in answers]
        write_summaries(draft, summaries, frame.experiment)

    if path := choose_export_path(window, "Save the summary", "summary", ".csv"):
        save_in_background(window.state, path, write, _how_far(frame))


def save_model(window: PageWindow, frame: Frame) -> None:
    """Ask for a file, and save the model of the lane in focus as it is at `frame`."""
    from bmpa.playback.questions import ModelQuestion
    from bmpa.run.model_file import model_bytes
    from bmpa.run.trained_model import HOLDS_ROWS, no_model_error

    focus = window.state.selection.focus
    title = lane_titles(frame.experiment)[focus]
    learner = frame.experiment.lanes[focus].learner
    lane = _lane_with_results(frame, focus)
    if spec_of(learner).is_black_box:
        raise no_model_error(learner)
    answer = window.state.playback.ask(lane, ModelQuestion(lane.step))
    path = choose_export_path(window, f"Save the model of “{title}”", "model", ".json")
    if not path:
        return

    def write(draft: Path, progress: Progress) -> None:
        model = wait_for(answer, progress)
        if model is None:
            raise no_model_error(learner)
        draft.write_bytes(model_bytes(model.as_stored(), path))

    def say_what_it_holds(_: object) -> None:
        model = answer.result()
        if model and model.holds_rows:
            saved = f"Saved “{title}” at step {lane.step:,}"
            window.state.messages.show_status(f"{saved}. {HOLDS_ROWS}")

    remark = f": “{title}” at step {lane.step:,} of {len(frame.stream):,}"
    save_in_background(window.state, path, write, remark).done.connect(say_what_it_holds)


def copy_as_python(window: PageWindow, frame: Frame) -> None:
    """Put Python code that runs the experiment on the clipboard."""
    from bmpa.cli.recipes import as_python

    QGuiApplication.clipboard().setText(as_python(frame.experiment))
    window.state.messages.show_status("Copied Python code that runs these lanes to the end.")


def copy_as_command(window: PageWindow, frame: Frame) -> None:
    """Put a command that runs the experiment on the clipboard. It may need a saved file."""
    from bmpa.cli import recipes

    path = None
    if reason := recipes.why_flags_cannot_hold(frame.experiment):
        question = f"A command's flags cannot hold {reason}."
        detail = "Save the experiment in a file, and the command will run that file."
        if not ask(window, question, detail, "Save…"):
            return
        path = choose_export_path(window, "Save the experiment", "", experiment_file.SUFFIX)
        if path is None:
            return
        fingerprint = frame.stream.dataset.fingerprint
        content = experiment_file.Document(frame.experiment, frame.step, fingerprint)
        write = partial(experiment_file.save_document, content, path)
        run_modally(window, "Saving the experiment", write)
    command = recipes.as_command(frame.experiment, path, program=recipes.installed_program())
    QGuiApplication.clipboard().setText(command.text)
    window.state.messages.show_status(f"Copied {command.description}.")


def _lanes_with_results(frame: Frame) -> list[LaneFrame]:
    """Return every lane's frame, or raise a BmpaError if one has nothing to save."""
    return [_lane_with_results(frame, index) for index in range(len(frame.lanes))]


def _lane_with_results(frame: Frame, index: int) -> LaneFrame:
    lane = frame.lanes[index]
    if lane.failed or lane.frame is None:
        title = lane_titles(frame.experiment)[index]
        raise BmpaError(f"the lane “{title}” has an error: mend or remove it first")
    if not frame.step:
        raise BmpaError("there are no results yet: play the run, or press End to go to its end")
    return lane.frame


def _how_far(frame: Frame) -> str:
    return f", up to step {frame.step:,} of {len(frame.stream):,}"
