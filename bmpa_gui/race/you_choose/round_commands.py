"""Rounds of "You choose": starting one, taking the player's choices, and playing on."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent

from bmpa.explain.rounds import OPENING_ROUNDS, Round, with_choice
from bmpa.learners.registry import LEARNERS
from bmpa.pictures.frames import Frame
from bmpa.run.experiment import Experiment, Lane
from bmpa.run.fields import LARGEST_SEED
from bmpa_gui.race.page import RACE, RacePage
from bmpa_gui.race.you_choose.playable_model import CHART, PlayableModelChart
from bmpa_gui.race.you_choose.round_bar import RoundBar, RoundView
from bmpa_gui.widgets.page_window import PageWindow

_SPEED = 5  # examples a second, so that the outcome of a choice can be seen before the next
_MOVES = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}
# A Mac's delete key is Backspace.
_CHOOSING_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Delete, Qt.Key.Key_Backspace)


class RoundCommands(QObject):
    """The link from a lane that is played by hand to its bar, its chart and the keys.

    They keep no state of the game. A choice is an edit of the experiment, and the round comes back
    with the lane's frames.
    """

    def __init__(self, window: PageWindow, page: RacePage, may_discard: Callable[[], bool]) -> None:
        super().__init__(window)
        self.bar = RoundBar()
        self._window = window
        self._state = window.state
        self._page = page
        self._may_discard = may_discard
        self._connected: set[PlayableModelChart] = set()
        self._speed_before: float | None = None  # while a round from the menu has slowed play
        window.add_strip(self.bar)
        window.commands.separate("Play")
        add = partial(window.commands.add, "Play", on_every_page=True)
        for title, experiment in OPENING_ROUNDS.items():
            add(f"You choose {title.lower()}", partial(self._start, experiment))
        add("You choose in this race", self._join_race)
        self.bar.go_on.clicked.connect(lambda: self._state.playback.play())
        self.bar.show_model.clicked.connect(self._show_own_model)
        self.bar.compare.clicked.connect(self._compare_models)
        self.bar.again.clicked.connect(lambda: self._restart(seed_change=0))
        self.bar.new_stream.clicked.connect(lambda: self._restart(seed_change=1))
        self._state.playback.frame_ready.connect(self._refresh)
        self._state.document.changed.connect(self._restore_speed)
        window.page_changed.connect(self._refresh)
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Take the arrow keys and Enter during a turn, unless the widget in focus has used them."""
        if event.type() not in (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress):
            return False
        assert isinstance(event, QKeyEvent)
        key = Qt.Key(event.key())
        is_plain = not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        if not is_plain or key not in (*_MOVES, *_CHOOSING_KEYS):
            return False
        chart = self._chart_of_turn()
        if chart is None:
            # Outside a turn, an arrow key must not pause the round, nor Backspace reset its page.
            has_round = any(lane.is_by_hand for lane in self._state.document.experiment.lanes)
            would_reset = has_round and key == Qt.Key.Key_Backspace
            is_stray = would_reset or self._is_playing_towards_turn()
            if is_stray:
                event.accept()
            return is_stray
        event.accept()
        if event.type() == QEvent.Type.ShortcutOverride:
            # The Play menu now leaves the key alone. A list in focus must not get it instead.
            if key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
                chart.setFocus()
        elif key in _MOVES:
            chart.move_candidate(_MOVES[key])
        else:
            chart.choose_candidate()
        return True

    def _chart_of(self, lane: int) -> PlayableModelChart:
        chart = self._page.chart(CHART.name, lane)
        assert isinstance(chart, PlayableModelChart)
        return chart

    def _chart_of_turn(self) -> PlayableModelChart | None:
        """Return the chart on which the player can choose now, if it is in view."""
        played = _played_lane(self._state.playback.frame)
        if played is None or not played[1].is_turn:
            return None
        chart = self._chart_of(played[0])
        return chart if chart.isVisible() else None

    def _is_playing_towards_turn(self) -> bool:
        playback = self._state.playback
        if not (playback.playing and playback.frame and _has_played_lane(playback.frame)):
            return False
        played = _played_lane(playback.frame)
        return played is None or not played[1].scores

    def _restore_speed(self) -> None:
        """Undo the round's slow speed once its lane is gone, unless the user has set another."""
        lanes = self._state.document.experiment.lanes
        if self._speed_before is None or any(lane.is_by_hand for lane in lanes):
            return
        if self._state.playback.speed == _SPEED:
            self._state.playback.set_speed(self._speed_before)
        self._speed_before = None

    def _refresh(self) -> None:
        frame = self._state.playback.frame
        played = _played_lane(frame)
        if frame is None or played is None or not self._window.run_in_view:
            # After a choice the lane starts anew, and the bar must not flicker meanwhile.
            if not (frame and _has_played_lane(frame) and self._window.run_in_view):
                self.bar.hide()
            return
        lane, shown = played
        chart = self._chart_of(lane)
        if chart not in self._connected:
            self._connected.add(chart)
            chart.chosen.connect(self._choose)
        view = RoundView(
            model_in_view=chart.isVisible(),
            is_enlarged=chart.isVisible() and self._page.charts() == [chart],
            can_go_on=not self._state.playback.playing and frame.step < len(frame.stream),
            has_rivals=len(frame.lanes) > 1,
        )
        self.bar.show_round(shown, view)
        self.bar.compare.setChecked(self._state.view.options.maximised == (CHART.name, None))

    def _choose(self, example: int) -> None:
        playback, document = self._state.playback, self._state.document
        frame = playback.frame
        played = _played_lane(frame)
        # The frame on screen may be older than the experiment, as after a quick second click.
        if frame is None or played is None or frame.experiment != document.experiment:
            return
        _, so_far = played
        step = frame.step + 1
        events = with_choice(document.experiment, so_far, step, example).events
        document.edit("your choice", events=events)
        playback.seek(step)
        if len(so_far.choices) + 1 < so_far.length:
            playback.play()

    def _start(self, experiment: Experiment) -> None:
        def play(_dataset: object) -> None:
            self._state.view.change(maximised=(CHART.name, 0), metric="holdout")
            self._state.selection.set_focus(0)
            self._speed_before = self._speed_before or self._state.playback.speed
            self._state.playback.set_speed(_SPEED)
            self._state.playback.play()

        if self._may_discard():
            self._window.show_page(RACE)
            self._state.loader.open(experiment, then=play)

    def _join_race(self) -> None:
        document = self._state.document
        self._window.show_page(RACE)
        if not any(lane.is_by_hand for lane in document.experiment.lanes):
            document.add_lane(Lane(next(name for name, spec in LEARNERS.items() if spec.by_hand)))
        if any(lane.is_by_hand for lane in document.experiment.lanes):  # There may be no room.
            self._restart(seed_change=0)

    def _restart(self, seed_change: int) -> None:
        document = self._state.document
        experiment = document.experiment.without_choices()
        seed = (experiment.seed + seed_change) % (LARGEST_SEED + 1)
        if self.bar.compare.isChecked():
            self._show_own_model()
        document.edit("a new round", events=experiment.events, seed=seed)
        self._state.playback.seek(0)
        self._state.playback.play()

    def _show_own_model(self) -> None:
        if played := _played_lane(self._state.playback.frame):
            self._window.show_page(RACE)
            self._state.view.change(maximised=(CHART.name, played[0]))

    def _compare_models(self, side_by_side: bool) -> None:
        if side_by_side:
            self._window.show_page(RACE)
            self._state.view.change(maximised=(CHART.name, None))
        else:
            self._show_own_model()


def _played_lane(frame: Frame | None) -> tuple[int, Round] | None:
    """Return the index of the first lane that is played by hand, and its round."""
    for index, lane in enumerate(frame.lanes if frame else ()):
        if lane.frame and lane.frame.round:
            return index, lane.frame.round
    return None


def _has_played_lane(frame: Frame) -> bool:
    lanes = zip(frame.experiment.lanes, frame.lanes, strict=True)
    return any(lane.is_by_hand and not state.failed for lane, state in lanes)
