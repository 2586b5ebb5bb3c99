"""What the `bmpa-gui` command line asks for, carried out once the window is up."""

import argparse
import os
import pickle
import sys
from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication

from bmpa.adapters.show import ShowRequest
from bmpa.cli.setup_flags import apply_setup_flags
from bmpa.data.catalogue import CATALOGUE
from bmpa.data.dataset import Dataset, DataSource
from bmpa.data.loading import load
from bmpa.errors import BmpaError, error_message
from bmpa.files import refuse_to_overwrite, replacing
from bmpa.formats import experiment_file
from bmpa.formats.experiment_file import Document, stored_format
from bmpa.formats.plugin_lanes import is_moved
from bmpa.formats.stored_paths import NetworkShareError
from bmpa.learners.registry import LEARNERS
from bmpa.lessons.finding import find_lesson
from bmpa.lessons.lesson_reader import read_lesson
from bmpa.pictures.frames import Frame
from bmpa.run.experiment import Experiment, input_files, is_file
from bmpa.study.study_file import open_study
from bmpa_gui.app.main_window import MainWindow
from bmpa_gui.charts.chart_registry import chart_names
from bmpa_gui.state.document import budget_for, opening_experiment
from bmpa_gui.state.playback import FLAT_OUT

_PAINT_MILLISECONDS = 50  # the time left for the last frame to be painted before a screenshot


class StartupContent(NamedTuple):
    """What to open first: a lesson, an experiment or a study. With none, the last session."""

    lesson: str | None = None
    document: Document | None = None
    path: str | None = None  # the file of `document`, if it is a saved experiment
    can_be_saved: bool = True  # no file, and so no session, can hold a lane that is an object
    other_file: str | None = None  # a study, or an experiment about which the window must ask


def what_to_open(args: argparse.Namespace) -> StartupContent:
    """Work out what the arguments name, and check it as far as can be without loading data."""
    content = _named_content(args)
    inputs = [args.data, *(args.plugin or ()), *_files_named_in(content, _may_ask(args))]
    for output in (args.screenshot, args.gif, args.web):
        refuse_to_overwrite(output, inputs)
    if content.other_file and (args.gif or args.web):
        raise BmpaError(f"{content.other_file} is a study, and has no race to record")
    return content


def _may_ask(args: argparse.Namespace) -> bool:
    """Return whether somebody will be there to answer a question."""
    return not (args.quit_at_end or args.gif or args.web or args.screenshot)


def _files_named_in(content: StartupContent, allow_shares: bool) -> list[str]:
    """Return the files that will be read. A lesson or a study that is wrong is refused here."""
    if content.lesson:
        lesson = read_lesson(find_lesson(content.lesson), chart_names())
        experiments = [experiment for page in lesson.pages for experiment in page.experiments]
        return [content.lesson, *(file for each in experiments for file in input_files(each))]
    if content.other_file and stored_format(content.other_file) == experiment_file.STUDY_FORMAT:
        return open_study(content.other_file, allow_shares).files
    return content.document.files if content.document else []


def _named_content(args: argparse.Namespace) -> StartupContent:
    if args.lesson:
        return StartupContent(lesson=args.lesson)
    if args.from_python:
        return _sent_from_python(args)
    if args.data is None:
        return _opening_race_with_flags(args)
    file_format = None if args.data in CATALOGUE else stored_format(args.data)
    if file_format == experiment_file.FORMAT:
        try:
            document = _with_flags(experiment_file.open_document(args.data), args)
        except NetworkShareError:
            if not _may_ask(args):
                raise
            return StartupContent(other_file=args.data)
        return StartupContent(document=document, path=os.path.abspath(args.data))
    if file_format == experiment_file.STUDY_FORMAT:
        return StartupContent(other_file=args.data)
    if file_format:
        return StartupContent(lesson=args.data)
    return StartupContent(document=_with_flags(Document(_opening_lanes_on(args.data)), args))


def _sent_from_python(args: argparse.Namespace) -> StartupContent:
    """Return the experiment of `bmpa.show`. Its objects' code will run only in child processes."""
    request: ShowRequest = pickle.loads(args.pickled_request)
    LEARNERS.update({spec.name: spec for spec in request.objects})
    document = _with_flags(Document(request.experiment), args)
    return StartupContent(document=document, can_be_saved=not request.objects)


def _opening_race_with_flags(args: argparse.Namespace) -> StartupContent:
    opening = opening_experiment()
    # The data is given by name alone, so that flags may set its length and noise.
    plain = replace(opening, data=DataSource(opening.data.name))
    document = _with_flags(Document(plain), args)
    return StartupContent() if document.experiment == plain else StartupContent(document=document)


def _opening_lanes_on(data: str) -> Experiment:
    opening, source = opening_experiment(), DataSource(data)
    if is_file(source):
        path = os.path.abspath(os.path.expanduser(data))
        if not os.path.exists(path):
            load(source)  # This raises an error that names what was probably meant.
        source = DataSource(path)
    experiment = Experiment(source, opening.lanes)
    if experiment.is_synthetic:
        # On data in the plane, the removal rules differ visibly only at a small budget.
        return replace(experiment, budget=budget_for(source, opening))
    return experiment


def _with_flags(document: Document, args: argparse.Namespace) -> Document:
    # The file's own rules are not loaded before the user agrees, so they cannot be checked yet.
    unchecked = [] if args.learner else list(document.plugins)
    experiment = apply_setup_flags(document.experiment, args, unchecked=unchecked)
    plugins = {name: file for name, file in document.plugins.items() if not is_moved(name, file)}
    step = 0 if args.play else document.step
    return replace(document, experiment=experiment, step=step, plugins=plugins)


class StartupActions(QObject):
    """Open the first content, and then play, take a picture or quit."""

    opened_for_user = Signal()  # The content is open, in a window that stays.

    def __init__(
        self, window: MainWindow, args: argparse.Namespace, content: StartupContent
    ) -> None:
        super().__init__(window)
        self._window = window
        self._state = window.state
        self._args = args
        self._content = content
        self._is_unattended = args.quit_at_end or bool(args.gif or args.web)
        if self._is_unattended:
            self._state.messages.error_posted.connect(self._quit_with_error)

    def begin(self) -> None:
        """Open what was asked for. The other actions follow once it is open."""
        window, args = self._window, self._args
        lesson, document, path, can_be_saved, other_file = self._content
        # A picture must be of what the command line names, and must not replace the user's work.
        keeps_session = can_be_saved and not (self._is_unattended or args.screenshot)
        if keeps_session:
            window.lessons.editor.drafts.announce()
        if keeps_session and not (lesson or document or other_file or args.play):
            window.sessions.start(restore=True, then=window.lessons.offer_on_first_launch)
            return
        if keeps_session:
            window.sessions.start(restore=False)
        if lesson:
            once = Qt.ConnectionType.SingleShotConnection
            window.lessons.controller.started.connect(self._on_opened, once)
            window.lessons.open(lesson)
        elif document is None:
            if other_file:
                window.documents.open_path(other_file)
            self._on_opened()
        elif path is None:
            self._state.loader.open(document.experiment, then=self._on_data_loaded)
        elif self._is_unattended and (reason := experiment_file.why_cannot_run(document)):
            self._quit_with_error(reason)  # Nobody is there to answer a question.
        else:
            window.documents.open_document(document, path, self._on_opened)

    def _on_data_loaded(self, dataset: Dataset) -> None:
        if dataset.notes:
            self._window.banner.show_notice(" ".join(dataset.notes))
        self._on_opened()

    def _on_opened(self) -> None:
        playback, args = self._state.playback, self._args
        if not self._is_unattended:
            self.opened_for_user.emit()
        if args.gif:
            self._window.exporting.save_gif(args.gif, then=QApplication.exit)
            return
        if args.web:
            web = self._window.web
            save = web.save_lesson if self._content.lesson else web.save_race
            save(args.web, then=QApplication.exit)
            return
        if args.play:
            if args.quit_at_end:
                playback.set_speed(FLAT_OUT)
            playback.play()
        if args.screenshot or args.quit_at_end:
            playback.frame_ready.connect(self._on_frame)

    def _on_frame(self, frame: Frame) -> None:
        playback = self._state.playback
        if frame.settled and not playback.playing and playback.current_frame:
            playback.frame_ready.disconnect(self._on_frame)
            QTimer.singleShot(_PAINT_MILLISECONDS, self, lambda: self._finish(frame))

    def _finish(self, frame: Frame) -> None:
        try:
            if self._args.screenshot:
                self._save_screenshot(self._args.screenshot)
        except BmpaError as error:
            self._state.messages.show_error(error_message(error))
            return
        if not self._args.quit_at_end:
            return
        problems = [lane.problem for lane in frame.lanes if lane.failed]
        if problems:
            self._quit_with_error(problems[0])
        else:
            QApplication.exit()

    def _save_screenshot(self, path: str) -> None:
        with replacing(path) as draft:
            image_format = None if draft.suffix else "PNG"
            if not self._window.grab().save(str(draft), image_format):
                raise BmpaError(f"cannot write {path} as an image")

    def _quit_with_error(self, message: str) -> None:
        print(f"bmpa-gui: {message}", file=sys.stderr)
        QApplication.exit(1)
