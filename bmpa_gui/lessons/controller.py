"""The course of a lesson: set a page up, take a prediction, run, explain."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto

from PySide6.QtCore import QObject, Signal

from bmpa.data.dataset import Dataset
from bmpa.errors import BmpaError
from bmpa.lessons.answers_file import FoundAnswers
from bmpa.lessons.lesson import Lesson, Page
from bmpa.pictures.frames import Frame
from bmpa.run.experiment import Experiment
from bmpa_gui.lessons.answer_sheet import AnswerSheet
from bmpa_gui.lessons.lesson_loading import LoadedLesson
from bmpa_gui.lessons.window_setup import StudyTab, show_view
from bmpa_gui.widgets.page_window import PageWindow


class Phase(Enum):
    """Where the student is on a page."""

    CLOSED = auto()  # There is no lesson.
    SETTING_UP = auto()  # The page's experiment is being opened.
    TEXT = auto()  # The page's text is shown, and its outcome, if it has one, is hidden.
    RUNNING = auto()  # The playhead is on its way to the page's stop.
    EXPLAINED = auto()  # The outcome is shown.
    RECAP = auto()  # The points to remember are shown, above the last page's charts.


# From any phase, a page can also be set up, and the lesson can be closed.
_TRANSITIONS = {
    Phase.CLOSED: set(),
    Phase.SETTING_UP: {Phase.TEXT, Phase.EXPLAINED},
    Phase.TEXT: {Phase.RUNNING, Phase.EXPLAINED, Phase.RECAP},
    Phase.RUNNING: {Phase.TEXT, Phase.EXPLAINED},
    Phase.EXPLAINED: {Phase.RECAP},
    Phase.RECAP: set(),
}


class LessonController(QObject):
    """The open lesson's page and Phase, for which it sets the window up.

    A page may have an outcome: a run, a study or an explanation. Going forward first reveals the
    outcome, and only then turns the page. The recap follows the last page.
    """

    started = Signal()
    changed = Signal()
    turned = Signal()  # A page has been set up.
    finished = Signal(object)  # The user went forward from the recap of this lesson.
    backed_out = Signal(object)  # The user went back from the start of this lesson.

    def __init__(
        self, window: PageWindow, study_tab: StudyTab, may_discard: Callable[[], bool]
    ) -> None:
        super().__init__(window)
        self._window = window
        self._state = window.state
        self._study_tab = study_tab
        self._may_discard = may_discard
        self._loaded: LoadedLesson | None = None
        self.page_index = 0
        self.phase = Phase.CLOSED
        self.answers = AnswerSheet(window.autosave)
        self._view_before = self._state.view.options
        self._speed_before = self._state.playback.speed
        self._state.document.opened.connect(self._on_experiment_opened)
        self._state.playback.frame_ready.connect(self._on_frame)
        self._state.playback.changed.connect(self._on_playback_changed)
        study_tab.when_complete(self._on_study_complete)

    @property
    def lesson(self) -> Lesson | None:
        """The open lesson."""
        return self._loaded.lesson if self._loaded else None

    @property
    def svgs(self) -> Mapping[str, str]:
        """The pictures of the lesson's formulas, by their LaTeX."""
        return self._loaded.svgs if self._loaded else {}

    @property
    def is_preview(self) -> bool:
        """Whether the open lesson is the one in the editor."""
        return self._loaded is not None and self._loaded.answers is None

    @property
    def at_recap(self) -> bool:
        """Whether the recap is on screen."""
        return self.phase is Phase.RECAP

    @property
    def revealed(self) -> bool:
        """Whether the page has an outcome, and it is on screen."""
        return self.phase in (Phase.EXPLAINED, Phase.RECAP) and self.page.has_outcome

    @property
    def page(self) -> Page:
        """The page on screen. There must be a lesson."""
        assert self.lesson is not None
        return self.lesson.pages[self.page_index]

    @property
    def page_experiment(self) -> Experiment:
        """The page's experiment as the window opens it, with its defaults spelled out."""
        return self.page.experiment.with_defaults_of(self._dataset())

    @property
    def is_on_screen(self) -> bool:
        """Whether there is a lesson, and the window's tab is one that it has to do with."""
        if self.lesson is None:
            return False
        return self._window.run_in_view or self._window.page == self.page.tab

    @property
    def has_hidden_outcome(self) -> bool:
        """Whether the page has an outcome that has not been revealed yet."""
        return self.phase in (Phase.TEXT, Phase.RUNNING) and self.page.has_outcome

    @property
    def is_running(self) -> bool:
        """Whether the page's run or its study is under way."""
        return self._study_tab.running if self.page.study else self._state.playback.playing

    def prediction(self, index: int) -> int | None:
        """Return which of a page's choices the student picked, if any."""
        assert self.lesson is not None
        choices, picked = self.lesson.pages[index].choices, self.answers.of_page(index).prediction
        return choices.index(picked) if picked and picked in choices else None

    def start(self, loaded: LoadedLesson, page_index: int = 0, at_recap: bool = False) -> None:
        """Start a lesson at a page or its recap, unless the user keeps an unsaved drawing."""
        if not self._may_discard():
            return
        self.note_changes()
        self._loaded = loaded
        last = len(loaded.lesson.pages) - 1
        self.answers.open(loaded.lesson, loaded.answers)
        self._set_up_page(last if at_recap else min(page_index, last), at_recap, at_recap)
        if loaded.answers:  # Setting the page up would have hidden a message.
            self._report_on(loaded.answers)
        self.started.emit()

    def leave(self) -> None:
        """End the lesson and bring back the earlier view. The experiment stays, to play with."""
        self.note_changes()
        self._end()

    def reset_page(self) -> None:
        """Set the page up afresh, and forget its prediction and changes. A written answer stays."""
        if self.lesson is not None and not self.at_recap and self.go_to_page(self.page_index):
            self.answers.change(self.page_index, prediction="", experiment=None, step=0)
            self.changed.emit()

    def clear_answers(self) -> None:
        """Forget all that the student did in this lesson, and return to its first page."""
        if self.go_to_page(0):
            self.answers.clear()
            self.changed.emit()

    def predict(self, choice: int) -> None:
        """Note the chosen answer, unless the outcome is already known."""
        if self.has_hidden_outcome and choice < len(self.page.choices):
            self.answers.change(self.page_index, prediction=self.page.choices[choice])
            self.changed.emit()

    def write_answer(self, text: str) -> None:
        """Note the student's answer to the page's question."""
        self.answers.change(self.page_index, written=text)

    def note_changes(self) -> None:
        """Keep the student's changes to the page's experiment, if there are any, for the report."""
        if self.lesson is not None and self._is_experiment_edited():
            experiment, step = self._state.document.experiment, self._state.playback.step
            self.answers.change(self.page_index, experiment=experiment, step=step)

    def go_forward(self) -> None:
        """Reveal the page's outcome, or else turn to the next page."""
        assert self.lesson is not None
        if self.at_recap:
            self.finished.emit(self.lesson)
        elif self.has_hidden_outcome:
            self._reveal_outcome()
        elif self.page_index + 1 < len(self.lesson.pages):
            self.go_to_page(self.page_index + 1)
        else:
            self.go_to_recap()

    def go_back(self) -> None:
        """Return to the start of this page, or from there to the end of the previous one."""
        if self.at_recap:
            self.go_to_page(self.page_index, revealed=True)
        elif self.revealed or self.is_running:
            self.go_to_page(self.page_index)
        elif self.page_index > 0:
            self.go_to_page(self.page_index - 1, revealed=True)
        elif self.go_to_page(0):
            self.backed_out.emit(self.lesson)

    def go_to_page(self, index: int, revealed: bool = False) -> bool:
        """Go to a page. Return False if the user wants to keep an unsaved drawing instead."""
        if not self._may_discard():
            return False
        self.note_changes()
        self._set_up_page(index, revealed)
        return True

    def go_to_recap(self) -> None:
        """Show the recap, above the charts of the last page."""
        assert self.lesson is not None
        last = len(self.lesson.pages) - 1
        is_at_the_end = self.page_index == last and not self.has_hidden_outcome
        if is_at_the_end or self.go_to_page(last, revealed=True):
            self._show_recap()
            self.changed.emit()

    def show_as_left(self, index: int, revealed: bool = True, at_recap: bool = False) -> None:
        """Set a page up with the changes that the student last made to it. This asks nothing."""
        self._set_up_page(index, revealed, at_recap)
        answer = self.answers.of_page(index)
        if answer.experiment:
            self._state.document.edit("changes to the lesson's page", **vars(answer.experiment))
            self._state.playback.seek(answer.step)

    def _enter(self, phase: Phase) -> None:
        allowed = {self.phase, Phase.SETTING_UP, Phase.CLOSED, *_TRANSITIONS[self.phase]}
        assert phase in allowed, f"from {self.phase} to {phase}"
        self.phase = phase
        self._state.playback.set_break(self.page.stop if self.has_hidden_outcome else 0)

    def _report_on(self, found: FoundAnswers) -> None:
        if found.problem:
            self._state.messages.show_error(found.problem)
        elif found.earlier_title:
            self._window.banner.show_notice(
                f"Your answers to “{found.earlier_title}” are filled in, "
                "since this is nearly the same lesson."
            )

    def _end(self) -> None:
        if self.lesson is None:
            return
        self._loaded = None
        self._enter(Phase.CLOSED)
        view, playback = self._state.view, self._state.playback
        playback.pause()
        playback.set_speed(self._speed_before)
        self._state.sandbox.show_all_parts()
        view.set_options(replace(self._view_before, metric=view.options.metric, maximised=None))
        self.changed.emit()

    def _forget_changes(self) -> None:
        """Let the report show the page's own run, since that is what the student saw last."""
        self.answers.change(self.page_index, experiment=None, step=0)

    def _reveal_outcome(self) -> None:
        if self.page.sandbox:
            as_left = self._state.sandbox.current
            if self.go_to_page(self.page_index, revealed=True):
                self._state.sandbox.animate(as_left, self.page.sandbox.end)
            return
        if self.is_running or not (self.page.runs or self.page.study):
            if self.go_to_page(self.page_index, revealed=True) and self.page.runs:
                self._forget_changes()
            return
        if self.page.study:
            if self.go_to_page(self.page_index):
                self._study_tab.run()
                self.changed.emit()
            return
        playback = self._state.playback
        is_past_the_stop = playback.current_frame is not None and playback.step > self.page.stop
        needs_setting_up = self._is_experiment_edited() or is_past_the_stop
        if needs_setting_up and not self.go_to_page(self.page_index):
            return
        playback.play(self.page.stop)

    def _is_experiment_edited(self) -> bool:
        return self._state.document.experiment != self.page_experiment

    def _dataset(self) -> Dataset:
        assert self._loaded is not None
        return self._loaded.datasets[self.page.experiment.dataset_key()]

    def _set_up_page(self, index: int, revealed: bool = False, at_recap: bool = False) -> None:
        """Put the window in the page's state, whatever the user has done meanwhile."""
        self.page_index = index
        state, page = self._state, self.page
        self._enter(Phase.SETTING_UP)
        state.playback.pause()
        try:
            state.document.open(
                page.experiment,
                self._dataset(),
                page.stop if revealed else page.start,
                merge_key=self,  # One Undo returns from all pages to what was open before.
            )
        finally:
            self._enter(Phase.EXPLAINED if revealed and page.has_outcome else Phase.TEXT)
        if not state.view.options.in_lesson:
            # These are noted after opening the page, which has ended any drawing mode or round.
            self._view_before = state.view.options
            self._speed_before = state.playback.speed
        show_view(self._window, self._study_tab, page, in_lesson=True)
        if page.sandbox and revealed:
            state.sandbox.set(page.sandbox.end)
        if page.study and revealed:
            self._study_tab.run()
        if at_recap:
            self._show_recap()
        self.turned.emit()
        self.changed.emit()

    def _show_recap(self) -> None:
        self._enter(Phase.RECAP)
        self._state.view.change(controls=frozenset())  # The recap needs the window's whole width.

    def _on_experiment_opened(self) -> None:
        if self.phase is not Phase.SETTING_UP:
            self._end()

    def _on_playback_changed(self) -> None:
        playback = self._state.playback
        is_before_stop = self.has_hidden_outcome and playback.step < self.page.stop
        if self.phase is Phase.RUNNING and not playback.playing:
            self._enter(Phase.TEXT)
        elif self.phase is Phase.TEXT and playback.playing and is_before_stop:
            self._enter(Phase.RUNNING)
        if self.phase not in (Phase.CLOSED, Phase.SETTING_UP):
            self.changed.emit()

    def _on_frame(self, frame: Frame) -> None:
        """Reveal the outcome once the page's own experiment has run to the page's stop."""
        if not (self.has_hidden_outcome and self.page.runs):
            return
        if not frame.settled or self._state.playback.current_frame is None:
            return
        has_arrived = frame.step == min(self.page.stop, len(frame.stream))
        was_cut_short = frame.stopped and any(lane.problem for lane in frame.lanes)
        if (has_arrived or was_cut_short) and not self._is_experiment_edited():
            self._enter(Phase.EXPLAINED)
            self._forget_changes()
            self.changed.emit()

    def _on_study_complete(self) -> None:
        """Reveal the outcome once the page's own study has run, however it was started."""
        if not (self.has_hidden_outcome and self.page.study):
            return
        with suppress(BmpaError):  # The form may have been edited into something invalid.
            in_form = replace(self._study_tab.study_in_form(), show=self.page.study.show)
            if in_form == self.page.study:
                self._enter(Phase.EXPLAINED)
        self.changed.emit()
