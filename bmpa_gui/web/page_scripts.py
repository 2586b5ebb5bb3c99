"""The states of a lesson's page or a race that are recorded, and how to reach each.

A script is a generator that runs on the GUI thread. It yields to wait until the window is at rest.
"""

from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple, TypeVar

from PySide6.QtWidgets import QWidget

from bmpa.errors import BmpaError
from bmpa.explain.rounds import Round, with_choice
from bmpa.learners.by_hand import STAND_IN
from bmpa.learners.registry import spec_of
from bmpa.lessons.lesson import Page
from bmpa.lessons.sandbox_pages import PageSandbox
from bmpa.lessons.web_page import RUN, WebRecording, WebShot, WebSlider
from bmpa.lessons.web_sliders import (
    changes_for,
    projection_slider,
    sandbox_gamma_slider,
    sandbox_run_slider,
    setting_sliders,
)
from bmpa.pictures.frames import Frame, LaneFrame
from bmpa_gui.export.animation import recorded_steps
from bmpa_gui.lessons.goals import goal_try, goal_words
from bmpa_gui.lessons.page_captions import run_lines, sandbox_lines, study_lines
from bmpa_gui.race.you_choose.playable_model import CHART as PLAYABLE_CHART
from bmpa_gui.race.you_choose.playable_model import PlayableModelChart
from bmpa_gui.step.page import StepPage
from bmpa_gui.study.page import StudyPage
from bmpa_gui.web.alt_text import alt_text, scores_line
from bmpa_gui.web.hidden_window import HiddenWindow
from bmpa_gui.widgets.formatting import example_name

T = TypeVar("T")
Script = Generator[None, None, T]

_STEPS_AROUND = 3  # on either side of the step that a Step page shows
# For how long a picture is shown, in milliseconds.
_SHORTEST_SHOWING, _LONGEST_SHOWING = 180, 700
_ROUND_SHOWING = 1200
_MOST_OTHER_CHOICES = 5  # whose previews are shown in the first turn of a replay
_REPLAY = "This round is a replay{}. To choose for yourself, open it in BMPA Studio."
_RECORDED = "These pictures are recorded. To change anything else, open the lesson in BMPA Studio."


class _PlayedLane(NamedTuple):
    """The lane that is played by hand."""

    number: int  # from 0
    lane: LaneFrame
    so_far: Round

    @property
    def rule_pick(self) -> int:
        """The example that the stand-in rule removes in this turn."""
        return int(self.lane.trace.record.removed[self.lane.step])


class PageScript:
    """The recording of one page. `take_picture` paints a widget and returns the picture's index."""

    def __init__(
        self, window: HiddenWindow, take_picture: Callable[[QWidget], int], run_pictures: int
    ) -> None:
        self._window = window
        self._state = window.state
        self._controller = window.controller
        self._take_picture = take_picture
        self._run_pictures = run_pictures
        self._recording = WebRecording()
        self._has_chosen = False  # whether a rule had to choose for a lane that is played by hand

    def race(self, speed: float) -> Script[WebRecording]:
        """Record the open experiment from its start to its end."""
        yield
        length = len(self._frame.stream)
        shots = {self._step_label(0): (yield from self._shot())}
        shots |= yield from self._run_up_to(length)
        shots[self._step_label(length)] = yield from self._shot()
        for title, lane in zip(self._state.document.lane_titles, self._frame.lanes, strict=True):
            if lane.failed:
                raise BmpaError(f"{title} stopped. {lane.problem}")
        self._add_run(shots, length / speed)
        self._remark_on_replay()
        return self._recording

    def lesson_page(self, index: int) -> Script[WebRecording]:
        """Record a page of the open lesson: its way to the outcome, and then its sliders."""
        self._turn_to(index, revealed=False)
        yield
        page = self._controller.page
        self._recording.goal = goal_words(page.at_end)
        if page.study:
            self._turn_to(index, revealed=True)
            self._recording.add((yield from self._shot()))
            return self._recording
        if page.sandbox:
            yield from self._sandbox_page(page.sandbox)
            self._recording.remark = _RECORDED
            return self._recording
        if page.runs:
            yield from self._page_run(page, index)
        else:
            if page.has_outcome:
                self._recording.opening = yield from self._shot()
                self._turn_to(index, revealed=True)
            self._recording.add((yield from self._shot()))
        if self._played_lane():
            yield from self._rest_of_round()
            self._remark_on_replay()
            return self._recording
        yield from self._settings(page.at_end)
        if page.tab == "Step":
            yield from self._projection()
            if not page.runs:
                yield from self._neighbouring_steps()
        if page.at_end.view.controls:
            self._recording.remark = _RECORDED
        return self._recording

    # Runs

    def _page_run(self, page: Page, index: int) -> Script[None]:
        opening = yield from self._shot()
        if page.then:  # The run is that of the changed set-up.
            self._turn_to(index, revealed=True)
            self._show_marks(revealed=False)
            yield from self._go_to(page.start)
        shots = {self._step_label(page.start): opening}
        shots |= yield from self._run_up_to(page.stop)
        if not self._has_chosen:  # Turning would forget the choices.
            self._turn_to(index, revealed=True)
        self._show_marks(revealed=True)
        shots[self._step_label(page.stop)] = yield from self._shot()
        self._add_run(shots, (self._frame.step - page.start) / page.speed)

    def _run_up_to(self, stop: int) -> Script[dict[str, WebShot]]:
        """Go from the present step to `stop`, and return the shots in between by their labels."""
        start = self._frame.step
        length = min(stop, len(self._frame.stream)) - start
        shots = {}
        for offset in recorded_steps(length, self._run_pictures, crowding=2) if length > 0 else ():
            yield from self._go_to(start + offset)
            if offset < length:
                shots[self._step_label(start + offset)] = yield from self._shot()
        return shots

    def _add_run(self, shots: dict[str, WebShot], seconds: float) -> None:
        showing = round(1000 * seconds / max(len(shots) - 1, 1))
        showing = min(max(showing, _SHORTEST_SHOWING), _LONGEST_SHOWING)
        slider = WebSlider(RUN, "Run", list(shots), len(shots) - 1, milliseconds=showing)
        self._add_slider(slider, list(shots.values()))

    def _go_to(self, step: int) -> Script[None]:
        self._state.playback.seek(step)
        yield
        while self._frame.step < step and (played := self._played_lane()) and played.so_far.is_turn:
            self._choose(played)
            self._state.playback.seek(step)
            yield

    def _step_label(self, step: int) -> str:
        return f"step {min(step, len(self._frame.stream)):,}"

    # You choose

    def _played_lane(self) -> _PlayedLane | None:
        for index, (lane, *_) in enumerate(self._frame.lanes):
            if lane and lane.round:
                return _PlayedLane(index, lane, lane.round)
        return None

    def _choose(self, played: _PlayedLane) -> None:
        """Make the choice that is awaited as the stand-in rule does."""
        document, step = self._state.document, played.lane.step + 1
        chosen = with_choice(document.experiment, played.so_far, step, played.rule_pick)
        document.edit(events=chosen.events)
        self._has_chosen = True

    def _rest_of_round(self) -> Script[None]:
        """Record each turn that is left, and then the end of the round."""
        shots: dict[str, WebShot] = {}
        playback = self._state.playback
        while (played := self._played_lane()) and not played.so_far.scores:
            step = self._frame.step
            if played.so_far.is_turn:
                shots |= yield from self._turn(played, tries_others=not shots)
                self._choose(played)
                playback.seek(step + 1)
            else:
                playback.seek(len(self._frame.stream))  # It stops at the next turn.
            yield
            if self._frame.step == step:
                break
        if shots:
            first = self._recording.shots[frozenset()]
            shots = {"start": first, **shots, "end": (yield from self._shot())}
            slider = WebSlider("replay", "Replay", list(shots), 0, milliseconds=_ROUND_SHOWING)
            self._add_slider(slider, list(shots.values()))

    def _turn(self, played: _PlayedLane, tries_others: bool) -> Script[dict[str, WebShot]]:
        """Return the preview of the rule's choice, after those of a few others if asked to."""
        chart = self._window.race.chart(PLAYABLE_CHART.name, played.number)
        assert isinstance(chart, PlayableModelChart)
        others = [each for each in chart.removable() if each != played.rule_pick and tries_others]
        count = f"{len(played.so_far.choices) + 1} of {played.so_far.length}"
        shots = {}
        for example in [*others[:_MOST_OTHER_CHOICES], played.rule_pick]:
            chart.set_candidate(example)
            while chart.isVisible() and chart.candidate is not None and chart.preview is None:
                yield
            name = example_name(example)
            words = f"{name} goes" if example == played.rule_pick else f"and if {name} went?"
            shots[f"{count}: {words}"] = yield from self._shot()
        return shots

    def _remark_on_replay(self) -> None:
        if self._played_lane():
            rule = f", in which {spec_of(STAND_IN).title} chooses" if self._has_chosen else ""
            self._recording.remark = _REPLAY.format(rule)

    # Sliders

    def _settings(self, page: Page) -> Script[None]:
        """Record the budget and γ in every combination, and each other setting on its own."""
        document, playback = self._state.document, self._state.playback
        own, step = document.experiment, self._frame.step
        sliders = setting_sliders(page, own, self._frame.stream.dataset)
        self._recording.sliders += sliders
        combined = [slider for slider in sliders if slider.name in ("budget", "memory", "gamma")]
        groups = [combined] + [[slider] for slider in sliders if slider not in combined]
        for group in groups:
            for places in product(*(range(len(slider.labels)) for slider in group)):
                if list(places) == [slider.home for slider in group]:
                    continue
                changes: dict[str, Any] = dict(vars(own))
                for slider, place in zip(group, places, strict=True):
                    changes |= changes_for(own, slider.name, slider.values[place])
                document.edit(**changes)
                playback.seek(step)
                names = [slider.name for slider in group]
                shot = yield from self._shot()
                self._recording.add(shot, **dict(zip(names, places, strict=True)))
        if sliders:
            document.edit(**vars(own))
            playback.seek(step)
            yield

    def _projection(self) -> Script[None]:
        page, view = self._window.shown, self._state.view
        assert isinstance(page, StepPage)
        is_in_view = page.panel.enlarged in (None, len(page.panel.texts) - 1)
        if page.current_step and page.current_step.explanation.removal and is_in_view:
            slider = projection_slider(view.options.projection_progress)
            yield from self._slide(slider, lambda share: view.change(projection_progress=share))

    def _neighbouring_steps(self) -> Script[None]:
        step, length = self._frame.step, len(self._frame.stream)
        first = min(max(step - _STEPS_AROUND, 1), step)
        steps = range(first, min(step + _STEPS_AROUND, length) + 1)
        labels = [self._step_label(each) for each in steps]
        slider = WebSlider("step", "Example", labels, steps.index(step), list(steps))
        yield from self._slide(slider, self._state.playback.seek)

    def _sandbox_page(self, sandbox: PageSandbox) -> Script[None]:
        start, end = sandbox
        show, has_outcome = self._state.sandbox.set, self._controller.page.has_outcome
        final = end if has_outcome else start
        run = sandbox_run_slider(start, final)
        shots = [(yield from self._shot())]
        for fraction in run.values[1:-1] if run else ():
            show(start.towards(final, fraction))
            shots.append((yield from self._shot()))
        if has_outcome:
            self._turn_to(self._controller.page_index, revealed=True)
            shots.append((yield from self._shot()))
        if run:
            self._add_slider(run, shots)
        else:
            self._recording.opening = shots[0]
            self._recording.add(shots[-1])
        projection = projection_slider(final.progress)
        if "curves" in final.parts and not (run and run.title == projection.title):
            yield from self._slide(projection, lambda share: show(replace(final, progress=share)))
        gammas = sandbox_gamma_slider(final.gamma)
        yield from self._slide(gammas, lambda gamma: show(replace(final, gamma=gamma)))

    def _slide(self, slider: WebSlider, show: Callable[[Any], object]) -> Script[None]:
        """Record a slider at each place but its home, and then go back there."""
        self._recording.sliders.append(slider)
        for place, value in enumerate(slider.values):
            if place != slider.home:
                show(value)
                self._recording.add((yield from self._shot()), **{slider.name: place})
        show(slider.values[slider.home])
        yield

    def _add_slider(self, slider: WebSlider, shots: Sequence[WebShot]) -> None:
        self._recording.sliders.append(slider)
        for place, shot in enumerate(shots):
            self._recording.add(shot, **{slider.name: place})

    # The window

    @property
    def _frame(self) -> Frame:
        frame = self._state.playback.frame
        assert frame is not None
        return frame

    def _turn_to(self, index: int, revealed: bool) -> None:
        self._controller.go_to_page(index, revealed)
        self._show_marks(revealed)

    def _show_marks(self, revealed: bool) -> None:
        marks = [mark for mark in self._controller.page.marks if mark.is_shown(revealed)]
        self._window.marks.show_marks(marks, self._controller.page_experiment)

    def _shot(self) -> Script[WebShot]:
        self._state.previous_curves.clear()
        yield
        page, frame = self._window.shown, self._frame
        if isinstance(page, StudyPage) and page.views.snapshot is None:
            raise BmpaError(f"the study did not run. {page.problem.text()}")
        made = goal_try(self._controller.shown_page, frame) if self._controller.lesson else None
        caption = "\n".join(self._caption())
        return WebShot(self._take_picture(page), alt_text(page, frame), caption, made)

    def _caption(self) -> list[str]:
        page = self._controller.page if self._controller.lesson else None
        if page and page.study:
            return study_lines(page.study)
        if page and page.sandbox:
            return sandbox_lines(self._state.sandbox.current)
        lines = run_lines(self._frame, self._state.document.lane_titles)
        if (played := self._played_lane()) and (scores := scores_line(played.so_far)):
            lines.append(scores)
        return lines
