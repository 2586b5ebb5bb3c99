"""A lane's model on which the user picks the example that the lane is to forget."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter

from bmpa.pictures.class_colours import class_colour
from bmpa.pictures.data_map import UNSEEN
from bmpa.pictures.frames import LaneFrame, ModelImage
from bmpa.pictures.model_image import region_box
from bmpa.playback.removal_preview import PreviewQuestion, RemovalPreview
from bmpa_gui.charts import bump_painting
from bmpa_gui.charts.dot_layer import paint_squares
from bmpa_gui.charts.hatching import paint_hatching
from bmpa_gui.charts.lane_chart import LaneChartData
from bmpa_gui.race.charts import model
from bmpa_gui.state.app_state import AppState
from bmpa_gui.state.task import Task, wait_for
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.formatting import example_name, number_text
from bmpa_gui.widgets.theme import faded, theme

_REACH = 14  # pixels around a marker within which the pointer picks it
_LOSS_OPACITY = 0.3
_CARD_GAP = 20  # pixels between an example and its card
_MOST_LARGE_DOTS = 100
_MOST_NUMBERED = 30  # More numbers would hide the map.
_NUMBER_SIDES = ((0, -1), (0, 1), (1, 0), (-1, 0), (1, -1), (-1, -1), (1, 1), (-1, 1))


class PlayableModelChart(model.RaceModelChart):
    """While its lane waits for a choice, this chart previews removals and reports the chosen one.

    At any other time it is an ordinary RaceModelChart.
    """

    chosen = Signal(int)  # the id of the example to remove

    def __init__(self, state: AppState) -> None:
        self.candidate: int | None = None  # the example that the pointer or the keys are on
        self._turn: LaneFrame | None = None  # the lane's frame, while it waits for a choice
        self._previews: dict[int, RemovalPreview] = {}  # of this turn, by example
        self._task: Task | None = None
        super().__init__(state)

    @property
    def preview(self) -> RemovalPreview | None:
        """What removing the candidate would do, once the lane has worked that out."""
        return None if self.candidate is None else self._previews.get(self.candidate)

    def show_lane(self, shown: LaneChartData) -> None:
        super().show_lane(shown)
        old, lane = self._turn, shown.lane
        self._turn = lane if lane and lane.round and lane.round.is_turn else None
        if self._turn is not old:
            self._previews = {}
            is_same_turn = old and lane and (old.run_id, old.step) == (lane.run_id, lane.step)
            self.set_candidate(self.candidate if is_same_turn else None)

    def move_candidate(self, places: int) -> None:
        """Go on to the next example that can be removed, from left to right, or back."""
        examples = self.removable()
        if self.candidate in examples:
            self.set_candidate(examples[(examples.index(self.candidate) + places) % len(examples)])
        elif examples:
            self.set_candidate(examples[0 if places > 0 else -1])

    def choose_candidate(self) -> None:
        """Report the candidate as chosen, if there is one."""
        if self.candidate is not None:
            self.chosen.emit(self.candidate)

    def example_labels(self) -> list[tuple[str, QRectF]]:
        """Return the numbers by which a room can vote, each where it covers the least."""
        if not self._turn or not self.model_image:
            return []
        examples = self.model_image.ids.tolist()
        markers = [
            QRectF(x - radius, y - radius, 2 * radius, 2 * radius)
            for (x, y), radius in zip(self.to_pixels(*self.places.T), self.radii + 2, strict=True)
        ]
        labels: list[tuple[str, QRectF]] = []
        for example, marker in zip(examples, markers, strict=True):
            is_new = example == self.model_image.newcomer
            if is_new or len(examples) <= _MOST_NUMBERED:
                words = "new, and stays" if is_new else example_name(example)
                taken = markers + [box for _, box in labels]
                labels.append((words, _box_beside(marker, words, taken, self.area)))
        return labels

    def lit_example(self) -> int | None:
        return self.candidate if self._turn else super().lit_example()

    def pointer_moved(self, buttons: Qt.MouseButton) -> None:
        super().pointer_moved(buttons)
        if self._turn:
            example = None if self.pointer is None else self._example_near(self.pointer)
            if example != self.candidate:
                self.set_candidate(example)
            hand, arrow = Qt.CursorShape.PointingHandCursor, Qt.CursorShape.ArrowCursor
            self.setCursor(arrow if example is None else hand)

    def pressed(self, pixel: QPointF) -> None:
        if not self._turn:  # On a drawing, a press would paint a point.
            super().pressed(pixel)

    def clicked(self, pixel: QPointF) -> None:
        if not self._turn:
            super().clicked(pixel)
        elif (example := self._example_near(pixel)) is not None:
            self.chosen.emit(example)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        # A double click on an example is one choice, and must not rearrange the page as well.
        lane = self.shown.lane if self.shown else None
        if not (lane and lane.round and lane.round.choices and not lane.round.scores):
            super().mouseDoubleClickEvent(event)

    def paint_over(self, painter: QPainter) -> None:
        super().paint_over(painter)
        if not self._turn or not self.model_image:
            return
        for words, box in self.example_labels():
            painter.fillRect(box, faded(self.colours.surface, 0.85))
            painting.text(
                painter, box, words, self.colours.text, painting.Align.AlignHCenter, 1.0, True
            )
        at = self._pixel_of_example(self.candidate)
        if at is not None:
            self._ring_stored(painter, self.model_image, self.candidate, self.colours.error, 3)
            self._paint_preview_card(painter, at)

    def _paint_backdrop(self, painter: QPainter) -> None:
        preview = self.preview
        if preview is None or self.shown is None:
            super()._paint_backdrop(painter)
        elif preview.regions is not None and preview.score_changes is not None:
            box = self.to_box(*region_box(self.shown.frame.data_map))
            painting.picture(painter, painting.as_image(preview.regions[::-1]), box, smooth=True)
            paint_hatching(painter, preview.score_changes, box, self.area, self.colours.error)
        else:
            super()._paint_backdrop(painter)
            self._paint_curves_after(painter, preview)

    def _paint_curves_after(self, painter: QPainter, preview: RemovalPreview) -> None:
        """Paint the curves that the removal would leave, and fill in how far they move."""
        if preview.line is None:
            return
        before, after = preview.line
        loss = faded(self.colours.error, _LOSS_OPACITY)
        # Of very many classes only those that win somewhere have a curve, which may be others now.
        if np.array_equal(before.curve_classes, after.curve_classes):
            for old, new in zip(before.curves, after.curves, strict=True):
                bump_painting.paint_gap(painter, self, after.xs, old, new, loss)
        pen = theme.pen(self.colours.error, bump_painting.CURVE_WIDTH, dashed=True)
        for curve in after.curves:
            bump_painting.paint_curve(painter, self, after.xs, curve, pen)
        bump_painting.paint_predictions(painter, self, after)

    def _paint_preview_card(self, painter: QPainter, at: QPointF) -> None:
        assert self._turn and self.candidate is not None
        colours = self.colours
        lines = [(colours.text, f"Forget {example_name(self.candidate)}?")]
        if preview := self.preview:
            kind = "projection error" if self._turn.params["project"] else "error of dropping it"
            counts = f"{preview.wrong_before} → {preview.wrong_after}"
            lines.append((colours.error, f"{kind} {number_text(preview.error)}"))
            lines.append((colours.muted, f"mistakes on the last {preview.seen}: {counts}"))
        # On a line the curves lie between the marker and the axis, so the card goes beyond it.
        gap = theme.px(_CARD_GAP)
        is_high = at.y() < self.area.height() / 2
        top = at.y() - gap - len(lines) * painting.line_height() if is_high else at.y() + gap
        self.paint_card(painter, QPointF(at.x(), top), lines)

    def _paint_dots(self, painter: QPainter) -> None:
        """In a round, enlarge the few examples seen so far, since they are all to go by."""
        super()._paint_dots(painter)
        lane = self.shown.lane if self.shown else None
        if not (lane and lane.round) or lane.step > _MOST_LARGE_DOTS:
            return
        for label, _, places in self.dots:
            if label != UNSEEN:
                colour = faded(class_colour(label), 0.8)
                paint_squares(painter, [(colour, self._dot_pixels(label, places))], theme.px(6))

    def _mark_unstored_example(self, painter: QPainter) -> None:
        if not self._turn:  # The newcomer has arrived since.
            super()._mark_unstored_example(painter)

    def _describe_marker(
        self, painter: QPainter, pixel: QPointF, model_image: ModelImage, classes: tuple[str, ...]
    ) -> None:
        if not self._turn:  # The preview's card takes its place.
            super()._describe_marker(painter, pixel, model_image, classes)

    def removable(self) -> list[int]:
        """Return the examples that may be chosen, from left to right: all but the newcomer."""
        if not self._turn or not self.model_image:
            return []
        examples = self.model_image.ids[np.argsort(self.places[:, 0], kind="stable")].tolist()
        return [example for example in examples if example != self.model_image.newcomer]

    def _example_near(self, pixel: QPointF) -> int | None:
        """Return the removable example nearest to a pixel, if one is within reach."""
        assert self.model_image
        distances = np.hypot(*(self.to_pixels(*self.places.T) - (pixel.x(), pixel.y())).T)
        nearest = int(distances.argmin())
        is_on_newcomer = self.model_image.ids[nearest] == self.model_image.newcomer
        if is_on_newcomer and distances[nearest] <= self.radii[nearest]:
            return None
        distances[self.model_image.ids == self.model_image.newcomer] = np.inf
        nearest = int(distances.argmin())
        is_near = distances[nearest] <= self.radii[nearest] + theme.px(_REACH)
        return int(self.model_image.ids[nearest]) if is_near else None

    def _pixel_of_example(self, example: int | None) -> QPointF | None:
        assert self.model_image
        found = np.flatnonzero(self.model_image.ids == example)
        return self.to_pixel(*self.places[found[0]]) if len(found) else None

    def set_candidate(self, example: int | None) -> None:
        """Preview the removal of an example, or of none."""
        if self._task:
            self._task.cancel()
            self._task = None
        self.candidate = example
        if self._turn and example is not None and example not in self._previews:
            question = PreviewQuestion(self._turn.step, example, self._turn.options.map_box)
            answer = self.state.playback.ask(self._turn, question)
            self._task = Task(partial(wait_for, answer), self)
            self._task.done.connect(partial(self._on_preview, example))
            self._task.start()
        self.redraw()

    def _on_preview(self, example: int, preview: RemovalPreview) -> None:
        self._task = None
        self._previews[example] = preview
        self.redraw()


def _box_beside(marker: QRectF, words: str, taken: list[QRectF], area: QRectF) -> QRectF:
    """Return a box for words, on the side of a marker where the least of it is covered or cut."""
    size = QRectF(0, 0, painting.text_width(words, 1.0, True) + 4, painting.line_height(1.0))
    across, down = (marker.width() + size.width()) / 2, (marker.height() + size.height()) / 2
    size.moveCenter(marker.center())

    def overlap(box: QRectF, other: QRectF) -> int:
        shared = box.intersected(other)
        return round(shared.width() * shared.height())

    boxes = [size.translated(x * across, y * down) for x, y in _NUMBER_SIDES]
    return min(
        boxes, key=lambda box: sum(overlap(box, each) for each in taken) - overlap(box, area)
    )


CHART = replace(model.CHART, make=PlayableModelChart)
