"""Painting a stream by hand: the mode, and the bar with its tools."""

import random
from dataclasses import replace
from functools import partial
from weakref import WeakSet

from PySide6.QtCore import QObject

from bmpa.data.dataset import CLASS_TITLES, DRAWING, DRAWING_CLASSES
from bmpa.pictures.class_colours import class_colour, class_symbol
from bmpa_gui.race.page import RACE
from bmpa_gui.state.document import ExperimentDocument
from bmpa_gui.state.revision import Origin
from bmpa_gui.state.view import ViewState
from bmpa_gui.widgets.basic import Button, Pane, Throttle, label, row
from bmpa_gui.widgets.icons import marker_icon
from bmpa_gui.widgets.page_window import PageWindow

Point = tuple[float, float, int]  # x, y and the class
_DRAWING_ROWS = frozenset({"mistakes", "model"})
_SCATTER = 0.035  # A stroke scatters its points a little, as real data would be.
_ZOOMED_SCATTER = 0.015  # It is at most this share of the height of a zoomed map.
_COMMIT_INTERVAL = 60  # milliseconds
_REPLAY_SECONDS = 6
_LEAST_REPLAY_SPEED = 10.0  # examples a second
_SEEDS = 2**32


class DrawingMode(QObject):
    """While the DrawingMode is active, the Race page has only two rows, to leave room to paint.

    It is active for an experiment that was opened as an empty drawing, also when Undo or Redo
    returns to that experiment. When it ends, the rows from before come back.
    """

    def __init__(self, document: ExperimentDocument, view: ViewState) -> None:
        super().__init__(document)
        self._document = document
        self._view = view
        self._active = False
        self._rows_before = view.options.rows
        self._opened_empty: WeakSet[Origin] = WeakSet()
        document.opened.connect(self._on_opened)

    @property
    def usual_rows(self) -> frozenset[str]:
        """The rows that are shown outside this mode."""
        return self._rows_before if self._active else self._view.options.rows

    def _on_opened(self) -> None:
        if self._view.options.in_lesson:
            return  # The lesson chooses the rows.
        data = self._document.experiment.data
        origin = self._document.revision.origin
        if data.name == DRAWING and not data.points:
            self._opened_empty.add(origin)
        if origin in self._opened_empty:
            self._rows_before = self.usual_rows
            self._active = True
            self._view.change(rows=_DRAWING_ROWS)
        elif self._active:
            self._active = False
            self._view.change(rows=self._rows_before)


class DrawingBar(Pane):
    """The tools above a drawing, which turn strokes into edits of the experiment."""

    def __init__(self, window: PageWindow) -> None:
        super().__init__("bar")
        self._window = window
        self._document = window.state.document
        self._playback = window.state.playback
        self._view = window.state.view
        self._label = 0  # the class that is painted
        self._speed_before_replay: float | None = None
        self._stroke_key = object()  # Edits with the same key are undone together.
        self._pending_points: list[Point] = []  # painted, but not yet in the experiment
        self._throttle = Throttle(self._commit_points, self, _COMMIT_INTERVAL)

        self.brushes = [self._make_brush(index) for index in range(len(DRAWING_CLASSES))]
        self.undo_button = Button("Undo", self._undo, role="narrow")
        self.clear_button = Button("Clear", self._clear, role="narrow")
        self.replay = Button("Replay as drawn", partial(self._replay, "file"), role="narrow")
        self.shuffle = Button("Replay shuffled", partial(self._replay, "shuffle"), role="narrow")
        left = [label("Paint", "title"), *self.brushes]
        right = [self.undo_button, self.clear_button, self.replay, self.shuffle]
        self.setLayout(row(*left, None, *right, spacing=3, margins=(12, 3, 12, 3)))
        self.setMinimumWidth(1)  # Where there is too little room, it must not widen the window.

        window.add_strip(self)
        window.commands.add(
            "Interfere", "Paint the next class", self._choose_next_class, "K", in_menu=False
        )
        window.page_changed.connect(self._refresh)
        self._document.changed.connect(self._refresh)
        self._document.opened.connect(self._on_opened)
        self._document.undo_stack.canUndoChanged.connect(self.undo_button.setEnabled)
        self._refresh()

    def add_point(self, place: tuple[float, float], begins_stroke: bool) -> None:
        """Add an example of the chosen class: exactly at a click, and otherwise near `place`."""
        x, y = place
        if begins_stroke:
            self._begin_undo_step()
        else:
            zoom = self._view.options.map_box
            scatter = min(_SCATTER, _ZOOMED_SCATTER * zoom.height) if zoom else _SCATTER
            x = random.gauss(x, scatter)
            y = random.gauss(y, scatter)
        self._pending_points.append((round(x, 4), round(y, 4), self._label))
        self._throttle.poke()

    @property
    def _points(self) -> tuple[Point, ...]:
        return self._document.experiment.data.points

    def _make_brush(self, index: int) -> Button:
        title = CLASS_TITLES[DRAWING_CLASSES[index]]
        button = Button(f"Paint class {title}", partial(self._choose_class, index), role="narrow")
        button.setToolTip(button.text())
        button.setCheckable(True)
        button.setIcon(marker_icon(class_symbol(index), class_colour(index)))
        return button

    def _choose_class(self, index: int) -> None:
        self._label = index
        self._refresh()

    def _choose_next_class(self) -> None:
        self._choose_class((self._label + 1) % len(self.brushes))

    def _begin_undo_step(self) -> None:
        self._throttle.flush()
        self._stroke_key = object()

    def _undo(self) -> None:
        self._throttle.flush()
        self._window.commands.actions["Edit/Undo"].trigger()

    def _clear(self) -> None:
        self._begin_undo_step()
        self._set_points("clearing the drawing", ())

    def _commit_points(self) -> None:
        points = (*self._points, *self._pending_points)
        self._pending_points = []
        self._set_points("a stroke", points)

    def _set_points(self, description: str, points: tuple[Point, ...]) -> None:
        experiment = self._document.experiment
        if experiment.data.name != DRAWING:
            return
        events = experiment.events
        if len(points) < len(self._points):  # The events among the removed points go with them.
            events = tuple(event for event in events if event.step < len(points))
        data = replace(experiment.data, points=points)
        self._document.edit(description, self._stroke_key, data=data, order="file", events=events)

    def _replay(self, order: str) -> None:
        experiment = self._document.experiment
        seed = experiment.seed
        if order == "shuffle" and experiment.order == "shuffle":
            seed = (seed + 1) % _SEEDS  # Each further click gives another order.
        self._document.edit(order=order, seed=seed)
        if self._speed_before_replay is None:
            self._speed_before_replay = self._playback.speed
        speed = round(len(self._points) / _REPLAY_SECONDS)
        self._playback.set_speed(max(_LEAST_REPLAY_SPEED, speed))
        self._playback.seek(0)
        self._playback.play()

    def _on_opened(self) -> None:
        self._pending_points = []
        if self._speed_before_replay is not None and not self._view.options.in_lesson:
            self._playback.set_speed(self._speed_before_replay)
        self._speed_before_replay = None

    def _refresh(self) -> None:
        is_drawing = self._document.experiment.data.name == DRAWING
        self.setVisible(is_drawing and self._window.page == RACE)
        for index, brush in enumerate(self.brushes):
            brush.setChecked(index == self._label)
        for button in (self.clear_button, self.replay, self.shuffle):
            button.setEnabled(bool(self._points))
