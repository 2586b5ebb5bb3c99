"""The sliders' previews and the luck check, worked out while the race has room."""

import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from bmpa.learners.registry import LEARNERS
from bmpa.pictures.frames import Frame
from bmpa.study.background_runs import plan_key
from bmpa.study.luck import LuckVerdict, check_luck, distinct_lanes, has_random_repeats
from bmpa.study.preview import Previewer, PreviewRequest, SettingPreview
from bmpa.types import Progress
from bmpa_gui.state.app_state import AppState
from bmpa_gui.state.task import Task, Work

_QUIET_MILLISECONDS = 250  # for which the race must have had room, before work starts
_BUSIEST_PLAY = 0.1  # the share of one core that playing lanes may need, for work to go on
SLOWEST_FRAME_SECONDS = 1 / 58  # if frames take longer in play, the machine has nothing to spare
_FRAME_SMOOTHING = 0.2  # the weight of the latest frame in the running mean of their times
_REST_WHILE_PLAYING = 2.0  # times as long as the work before it
_LONGEST_REST = 0.2  # seconds
_LONG_LAG_SECONDS = 10.0  # previews do not wait for a black box that is so far behind
_ROUNDS_BEFORE_LUCK = 2  # so that neither chart stays empty while the race is repeated


class _Answer(NamedTuple):
    """A preview, or None if making it failed, with what it was made for."""

    request: PreviewRequest
    lane_keys: Hashable
    previewer: Previewer
    preview: SettingPreview | None


class TradeOffs(QObject):
    """The previews of the shared settings, and the verdict on an ended race.

    It does nothing before `start`, and then only what a widget on screen has asked for. It runs
    one Task at a time, which the status bar does not show, and cancels it as soon as the lanes
    or the user need the machine.
    """

    changed = Signal()

    def __init__(self, state: AppState, parent: QObject) -> None:
        super().__init__(parent)
        self._state = state
        self._is_started = False
        self._wanted_values: dict[str, tuple[float, ...]] = {}  # by the setting's name
        self._wants_luck = False
        self._previewer: Previewer | None = None
        self._answers: dict[str, _Answer] = {}
        # For each set of lanes on the previewer's stream: a verdict, a reason, or nothing to say.
        self._verdicts: dict[Hashable, LuckVerdict | str | None] = {}
        self._ended_race: Hashable | None = None  # the key of the race on screen, if at its end
        self._task: Task | None = None
        self._is_checking_luck = False
        self._is_idle = False  # whether nothing is left to do until something changes
        self._last_frame_time: float | None = None  # None unless that frame was played
        self._frame_seconds = 0.0
        self._quiet = QTimer(self, singleShot=True, interval=_QUIET_MILLISECONDS)
        self._quiet.timeout.connect(self._start_next_task)
        state.document.changed.connect(self._on_document_changed)
        state.document.drag_started.connect(self._give_way)
        state.playback.changed.connect(self._give_way)
        state.playback.frame_ready.connect(self._on_frame)
        state.tasks.changed.connect(self._give_way)

    @property
    def is_working(self) -> bool:
        """Whether a preview or the luck check is being worked out at this moment."""
        return self._task is not None

    @property
    def is_idle(self) -> bool:
        """Whether all that is wanted has been worked out."""
        return self._is_idle

    @property
    def is_checking_luck(self) -> bool:
        """Whether a race on a random stream is being repeated."""
        return self._is_checking_luck

    @property
    def verdict(self) -> LuckVerdict | str | None:
        """The verdict on the race if it is at its end, or the reason why the check failed."""
        return self._verdicts.get(self._ended_race)

    def preview(self, name: str) -> SettingPreview | None:
        """Return the latest preview of a setting for the present lanes and data, if any."""
        answer = self._answers.get(name)
        return answer.preview if answer else None

    def is_outdated(self, name: str) -> bool:
        """Return whether another setting has changed since this one's preview was made."""
        if name not in self._answers:
            return False
        present = self._state.document.experiment
        made_for = self._answers[name].request.experiment
        return replace(made_for, **{name: getattr(present, name)}) != present

    def start(self) -> None:
        """Allow work in the background."""
        self._is_started = True
        self._give_way()

    def shutdown(self) -> None:
        """Cancel the work, and start no more."""
        self._is_started = False
        self._give_way()

    def want_preview(self, name: str, values: Sequence[float]) -> None:
        """Ask for a preview of a shared setting at these values, or with none for no preview."""
        self._wanted_values[name] = tuple(values)
        self._give_way()

    def want_luck_check(self, wanted: bool) -> None:
        """Say whether a race is to be repeated once it ends."""
        self._wants_luck = wanted
        self._give_way()

    def _on_document_changed(self) -> None:
        present = self._state.document.experiment
        for name, answer in list(self._answers.items()):
            old = answer.request.experiment
            if old.lanes != present.lanes or old.data.name != present.data.name:
                del self._answers[name]
        self._ended_race = None
        self._give_way()
        self.changed.emit()

    def _on_frame(self, frame: Frame) -> None:
        if not self._is_started:
            return
        self._time_frame()
        if self._previewer is None or self._previewer.stream is not frame.stream:
            self._previewer = Previewer(frame.stream)
            self._verdicts = {}
            if not len(frame.stream):  # A drawing has been cleared.
                self._answers = {}
                self.changed.emit()
        ended_race = _lane_keys(frame) if _has_ended(frame) else None
        if ended_race != self._ended_race:
            self._ended_race = ended_race
            self._give_way()
            self.changed.emit()
        elif not self._has_room():
            self._give_way()
        elif not (self._task or self._is_idle or self._quiet.isActive()):
            self._quiet.start()

    def _time_frame(self) -> None:
        """Keep a running mean of the time from one frame to the next, while playing."""
        now = time.monotonic()
        if self._last_frame_time is not None:
            seconds = now - self._last_frame_time
            self._frame_seconds += _FRAME_SMOOTHING * (seconds - self._frame_seconds)
        self._last_frame_time = now if self._state.playback.playing else None

    def _has_room(self) -> bool:
        """Return whether work in the background would go unnoticed now."""
        state = self._state
        frame = state.playback.current_frame
        if frame is None or state.document.dragging or state.tasks.newest:
            return False
        if not state.playback.playing:
            return frame.settled or _waits_only_for_slow_lanes(frame)
        if frame.caught_up < 1 or any(lane.compiling for lane in frame.lanes):
            return False
        # At a low speed, a frame comes only with each step.
        if self._frame_seconds > max(SLOWEST_FRAME_SECONDS, 2 / state.playback.speed):
            return False
        specs = [LEARNERS.get(lane.learner) for lane in frame.experiment.lanes]
        if any(spec and spec.is_external for spec in specs):
            return False  # A child process cannot be made to rest.
        lanes = [*frame.lanes, frame.reference] if frame.reference else frame.lanes
        step_seconds = sum(lane.frame.seconds_per_example for lane in lanes if lane.frame)
        return state.playback.speed * step_seconds < _BUSIEST_PLAY

    def _give_way(self) -> None:
        """Cancel the running task, and look for work again after a quiet moment."""
        self._is_idle = False
        if self._task:
            self._task.cancel()
        if self._is_started:
            self._quiet.start()

    def _start_next_task(self) -> None:
        frame = self._state.playback.current_frame
        previewer = self._previewer
        if self._task or not self._is_started or frame is None or not self._has_room():
            return
        if previewer is None:  # The race was at rest before `start`.
            self._on_frame(frame)
            return
        rounds = self._rounds_of_unfinished_previews(frame)
        coarsest = min(rounds, key=lambda name: rounds[name], default=None)
        needs_verdict = self._ended_race is not None and self._ended_race not in self._verdicts
        can_wait = coarsest is None or rounds[coarsest] >= _ROUNDS_BEFORE_LUCK
        if self._wants_luck and needs_verdict and can_wait:
            self._check_luck(frame)
        elif coarsest is not None:
            self._refine(frame, previewer, coarsest)
        else:
            self._is_idle = True

    def _request(self, frame: Frame, name: str) -> PreviewRequest:
        return PreviewRequest(
            frame.experiment, name, self._wanted_values[name], _sound_lanes(frame)
        )

    def _rounds_of_unfinished_previews(self, frame: Frame) -> dict[str, int]:
        """Return, for each wanted preview that is not complete, the rounds that it has had."""
        rounds = {}
        for name, values in self._wanted_values.items():
            if not values or not len(frame.stream) or not _sound_lanes(frame):
                continue
            answer = self._answers.get(name)
            wanted = (self._request(frame, name), _lane_keys(frame), self._previewer)
            if answer is None or (answer.request, answer.lane_keys, answer.previewer) != wanted:
                rounds[name] = 0
            elif answer.preview and not answer.preview.complete:
                rounds[name] = answer.preview.rounds
        return rounds

    def _refine(self, frame: Frame, previewer: Previewer, name: str) -> None:
        request = self._request(frame, name)

        def keep(preview: SettingPreview | None) -> None:
            self._answers[name] = _Answer(request, _lane_keys(frame), previewer, preview)

        def report(reason: str) -> None:
            keep(None)
            self._state.messages.show_status(f"A slider's chart could not be made. {reason}")

        self._start_task(partial(previewer.refine, request), keep, report)

    def _check_luck(self, frame: Frame) -> None:
        experiment = frame.experiment
        seconds_per_example = {}
        for index, lane in enumerate(frame.lanes):
            if lane.frame and not lane.problem and index in _sound_lanes(frame):
                seconds_per_example[index] = lane.frame.seconds_per_example
        keep = partial(self._verdicts.__setitem__, self._ended_race)
        self._start_task(
            partial(check_luck, frame.stream, experiment, seconds_per_example), keep, keep
        )
        self._is_checking_luck = _will_have_verdict(frame, list(seconds_per_example))
        self.changed.emit()

    def _start_task(
        self, work: Work, on_done: Callable[..., None], on_failed: Callable[[str], None]
    ) -> None:
        if self._state.playback.playing:
            work = partial(_with_rests, work)
        self._task = Task(work, self)
        self._task.ended.connect(self._on_task_ended)
        self._task.done.connect(on_done)
        self._task.failed.connect(on_failed)
        self._task.done.connect(self._on_answer)
        self._task.failed.connect(self._on_answer)
        self._task.start()

    def _on_task_ended(self) -> None:
        self._task = None
        if self._is_checking_luck:
            self._is_checking_luck = False
            self.changed.emit()

    def _on_answer(self) -> None:
        self.changed.emit()
        self._start_next_task()


def _waits_only_for_slow_lanes(frame: Frame) -> bool:
    """Return whether some lanes are behind, and all those are black boxes with far to go."""
    behind = [
        lane.frame
        for lane in frame.lanes
        if not lane.problem and (lane.frame is None or lane.frame.step != frame.step)
    ]
    return bool(behind) and all(
        lane is not None
        and lane.is_black_box
        and (frame.step - lane.step) * lane.seconds_per_example > _LONG_LAG_SECONDS
        for lane in behind
    )


def _has_ended(frame: Frame) -> bool:
    """Return whether every lane is at the end of the stream, or has stopped before it."""
    if not 0 < len(frame.stream) <= frame.step:
        return False
    return all(
        lane.problem or (lane.frame and lane.frame.step == frame.step) for lane in frame.lanes
    )


def _sound_lanes(frame: Frame) -> tuple[int, ...]:
    """Return the places of the lanes that have not failed, and that run without the user."""
    lanes = enumerate(zip(frame.experiment.lanes, frame.lanes, strict=True))
    return tuple(index for index, (lane, state) in lanes if not (state.failed or lane.is_by_hand))


def _lane_keys(frame: Frame) -> Hashable:
    """Return a key that is equal for two frames of one stream whose lanes run alike."""
    experiment = frame.experiment
    return tuple(
        (index, plan_key(experiment.plan(experiment.lanes[index]))) for index in _sound_lanes(frame)
    )


def _will_have_verdict(frame: Frame, lanes: Sequence[int]) -> bool:
    return has_random_repeats(frame.stream) and len(distinct_lanes(frame.experiment, lanes)) > 1


def _with_rests(work: Work, progress: Progress) -> object:
    """Do the work, and sleep at each report of progress to leave most of a core to the race."""
    resumed = time.monotonic()

    def rest(fraction: float) -> None:
        nonlocal resumed
        time.sleep(min(_REST_WHILE_PLAYING * (time.monotonic() - resumed), _LONGEST_REST))
        resumed = time.monotonic()
        progress(fraction)

    return work(rest)
