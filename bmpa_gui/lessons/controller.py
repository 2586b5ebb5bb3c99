"""The course of a lesson: set a page up, take a prediction, run, explain."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto

from PySide6.QtCore import QObject, Signal

from bmpa.data.dataset import Dataset
from bmpa.errors import BmpaError
from bmpa.lessons.answers import GoalTry, PageAnswer, joined_tries
from bmpa.lessons.answers_file import FoundAnswers
from bmpa.lessons.lesson import Lesson, Page
from bmpa.pictures.frames import Frame
from bmpa.run.experiment import Experiment
from bmpa_gui.lessons.answer_sheet import AnswerSheet
from bmpa_gui.lessons.goals import goal_try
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
        self.current_try: GoalTry | None = None  # how the frame on screen does on the page's goal
        self._is_changed = False  # whether the page's `then` has been applied
        self._view_before = self._state.view.options
        self._speed_before = self._state.playback.speed
        self._state.document.opened.connect(self._on_experiment_opened)
        self._state.playback.frame_ready.connect(self._on_frame)
        self._state.playback.changed.connect(self._on_playback_changed)
        study_tab.when_complete(self._on_study_complete)

    @property
    def loaded(self) -> LoadedLesson | None:
        """The open lesson with its data."""
        return self._loaded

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
    def shown_page(self) -> Page:
        """The page, with the set-up that it has reached."""
        return self.page.at_end if self._is_changed else self.page

    @property
    def answer(self) -> PageAnswer:
        """What the student has done on the page."""
        return self.answers.of_page(self.page_index)

    @property
    def may_predict(self) -> bool:
        """Whether a choice can still be picked."""
        return self.has_hidden_outcome and not self.answer.is_locked and not self.is_running

    @property
    def page_experiment(self) -> Experiment:
        """The page's experiment as the window opens it, with its defaults spelled out."""
        return self.shown_page.experiment.with_defaults_of(self._dataset())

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
        index = last if at_recap else min(page_index, last)
        self.show_as_left(index, at_recap or self._was_left_changed(index), at_recap)
        if loaded.answers:  # Setting the page up would have hidden a message.
            self._report_on(loaded.answers)
        self.started.emit()

    def leave(self) -> None:
        """End the lesson and bring back the earlier view. The experiment stays, to play with."""
        self.note_changes()
        self._end()

    def reset_page(self) -> None:
        """Set the page up afresh, and forget the changes to it. All answers and tries stay."""
        if self.lesson is not None and not self.at_recap and self.go_to_page(self.page_index):
            self._forget_changes()

    def clear_answers(self) -> None:
        """Forget all that the student did in this lesson, and return to its first page."""
        if self.go_to_page(0):
            self.answers.clear()
            self.changed.emit()

    def set_presenting(self, presenting: bool) -> None:
        """Put the user's own answers out of sight while a class is watching, or bring them back."""
        self.note_changes()
        self.answers.set_presenting(presenting)
        if self.lesson is None:
            return
        if not presenting and self.answer.experiment and self._are_changes_kept():
            self._bring_changes_back()
        self.changed.emit()

    def predict(self, choice: int) -> None:
        """Note the chosen answer, unless the page's run has ever started."""
        if self.may_predict and choice < len(self.page.choices):
            self.answers.change(self.page_index, prediction=self.page.choices[choice])
            self.changed.emit()

    def write_answer(self, text: str) -> None:
        """Note the student's answer to the page's question."""
        self.answers.change(self.page_index, written=text)

    def note_changes(self) -> None:
        """Keep the page's experiment as the student has it, for the report and for coming back."""
        if self.lesson is None or not self._are_changes_kept():
            return
        if not self._is_experiment_edited():
            self._forget_changes()
            return
        experiment, playback = self._state.document.experiment, self._state.playback
        # Until its frame comes, the step on screen may be another page's.
        if playback.current_frame or experiment != self.answer.experiment:
            self.answers.change(self.page_index, experiment=experiment, step=playback.step)

    def go_forward(self) -> None:
        """Reveal the page's outcome, or else turn to the next page."""
        assert self.lesson is not None
        if self.at_recap:
            self.finished.emit(self.lesson)
        elif self.has_hidden_outcome:
            self._reveal_outcome()
        elif self.page_index + 1 < len(self.lesson.pages):
            self.turn_to(self.page_index + 1)
        else:
            self.go_to_recap()

    def go_back(self) -> None:
        """Return to the start of this page, or from there to the previous one, as far as seen."""
        if self.at_recap:
            self.turn_to(self.page_index, self.answer.is_revealed)
        elif self.revealed or self.is_running:
            self.turn_to(self.page_index, revealed=False)
        elif self.page_index > 0:
            self.turn_to(self.page_index - 1, self.answers.of_page(self.page_index - 1).is_revealed)
        elif self.turn_to(0, revealed=False):
            self.backed_out.emit(self.lesson)

    def turn_to(self, index: int, revealed: bool | None = None) -> bool:
        """Go to a page as the student left it. Return False if a drawing is to be kept instead.

        By default its outcome is shown only if the student went on to change it.
        """
        if not self._may_discard():
            return False
        self.note_changes()
        self.show_as_left(index, self._was_left_changed(index) if revealed is None else revealed)
        return True

    def go_to_page(self, index: int, revealed: bool = False) -> bool:
        """Go to a page's own set-up. Return False if a drawing is to be kept instead."""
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
        if is_at_the_end or self.turn_to(last, revealed=True):
            self._show_recap()
            self.changed.emit()

    def show_as_left(self, index: int, revealed: bool, at_recap: bool = False) -> None:
        """Set a page up with the changes that the student last made to it. This asks nothing."""
        self._set_up_page(index, revealed, at_recap)
        if self.answer.experiment and self._are_changes_kept():
            self._bring_changes_back()

    def _bring_changes_back(self) -> None:
        answer = self.answer
        if answer.experiment != self._state.document.experiment:
            self._state.document.edit("changes to the lesson's page", **vars(answer.experiment))
            self._state.playback.seek(answer.step)
            self._state.messages.show_status("This page is as you left it. Reset undoes that.")

    def _was_left_changed(self, index: int) -> bool:
        answer = self.answers.of_page(index)
        return answer.is_revealed and answer.experiment is not None

    def _are_changes_kept(self) -> bool:
        """Return whether changes count now. An outcome is always that of the page's own set-up."""
        page = self.page
        return not (self.has_hidden_outcome and (page.runs or page.then or page.choices))

    def _enter(self, phase: Phase) -> None:
        allowed = {self.phase, Phase.SETTING_UP, Phase.CLOSED, *_TRANSITIONS[self.phase]}
        assert phase in allowed, f"from {self.phase} to {phase}"
        self.phase = phase
        self._state.playback.set_break(self.page.stop if self.has_hidden_outcome else 0)
        if phase is Phase.EXPLAINED:
            self.answers.change(self.page_index, is_locked=True, is_revealed=True)

    def _lock_prediction(self) -> None:
        if not self.answer.is_locked:
            self.answers.change(self.page_index, is_locked=True)
            self.changed.emit()

    def _apply_change(self) -> None:
        """Make the page's `then` as an edit, so that the curves from before stay to compare."""
        if self.page.then and not self._is_changed and not self._is_experiment_edited():
            self._is_changed = True
            self._state.document.edit("the lesson's change", **vars(self.page_experiment))
            show_view(self._window, self._study_tab, self.shown_page, in_lesson=True)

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
        if self.is_running or not (self.page.runs or self.page.study or self.page.then):
            if self._are_changes_kept():
                self.turn_to(self.page_index, revealed=True)
            elif self.go_to_page(self.page_index, revealed=True):
                self._forget_changes()
            return
        if self.page.study:
            if self.go_to_page(self.page_index):
                self._study_tab.run()
                self._lock_prediction()
                self.changed.emit()
            return
        playback = self._state.playback
        is_past_the_stop = playback.current_frame is not None and playback.step > self.page.stop
        needs_setting_up = self._is_experiment_edited() or is_past_the_stop
        if needs_setting_up and not self.go_to_page(self.page_index):
            return
        self._apply_change()
        if self.page.runs:
            playback.play(self.page.stop)
        else:
            playback.seek(self.page.stop)
            self._explain()

    def _explain(self) -> None:
        self._apply_change()
        self._enter(Phase.EXPLAINED)
        self._forget_changes()
        self.changed.emit()

    def _is_experiment_edited(self) -> bool:
        return self._state.document.experiment != self.page_experiment

    def _dataset(self) -> Dataset:
        assert self._loaded is not None
        return self._loaded.datasets[self.shown_page.experiment.dataset_key()]

    def _set_up_page(self, index: int, revealed: bool = False, at_recap: bool = False) -> None:
        """Put the window in the page's state, whatever the user has done meanwhile."""
        self.page_index = index
        self._is_changed = revealed
        self.current_try = None
        state, page = self._state, self.shown_page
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
            self._lock_prediction()
            self._apply_change()
        if self.phase not in (Phase.CLOSED, Phase.SETTING_UP):
            self.changed.emit()

    def _on_frame(self, frame: Frame) -> None:
        playback = self._state.playback
        if self.phase in (Phase.CLOSED, Phase.SETTING_UP) or playback.current_frame is None:
            return
        if self.has_hidden_outcome and frame.step > self.page.start:
            self._lock_prediction()
        if self.page.goal:
            self._measure_goal(frame)
        if frame.settled and self.has_hidden_outcome and self.page.runs:
            # The outcome is revealed once the page's own experiment has run to the page's stop.
            has_arrived = frame.step == min(self.page.stop, len(frame.stream))
            was_cut_short = frame.stopped and any(lane.problem for lane in frame.lanes)
            if (has_arrived or was_cut_short) and not self._is_experiment_edited():
                self._explain()
        elif frame.settled and not playback.playing and not self._state.document.dragging:
            self.note_changes()

    def _measure_goal(self, frame: Frame) -> None:
        """Follow how the frame does, and note a try once the student has let go of a slider."""
        if not frame.settled and frame.step >= min(self.page.stop, len(frame.stream)):
            return  # The lanes are catching up with a change.
        before = (self.current_try, self.answer.tries)
        self.current_try = now = goal_try(self.shown_page, frame)
        if now and now.setting and not self._state.document.dragging:
            self.answers.change(self.page_index, tries=joined_tries(self.answer.tries, [now]))
        if (now, self.answer.tries) != before:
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
