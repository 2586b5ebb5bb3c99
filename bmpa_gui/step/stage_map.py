"""A stage's map: the picture of the model, with what the stage did on top."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath

from bmpa.learners.stages import Stage
from bmpa.pictures.class_colours import class_colour
from bmpa.pictures.data_map import DataMap
from bmpa.pictures.kernel_links import KernelLink
from bmpa.pictures.step_images import StageMap
from bmpa.types import Floats
from bmpa_gui.charts.class_marks import paint_class_mark
from bmpa_gui.charts.hatching import FAINTEST_CHANGE, paint_hatching
from bmpa_gui.charts.highlight import YELLOW, highlight_frame, highlight_link, highlight_marker
from bmpa_gui.charts.lane_chart import LaneChartData, SharedScales
from bmpa_gui.charts.model_chart import MAP_KINDS, ModelChart
from bmpa_gui.state.app_state import AppState
from bmpa_gui.step.explained_step import ExplainedStep
from bmpa_gui.step.line_marks import (
    has_crossings,
    paint_change,
    paint_crossings,
    paint_removed_bumps,
    removed_tip,
    shared_reach,
)
from bmpa_gui.step.map_marks import paint_arrow
from bmpa_gui.step.share_marks import ShareArrow, label_arrows, paint_moving_weight
from bmpa_gui.step.symbols import Target
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.formatting import example_name
from bmpa_gui.widgets.theme import faded, theme

_MOST_OPAQUE_MARKERS = 60  # More than this are faded, so that the step's own examples stand out.
_LARGEST_DOT = 1 / 36  # the radius for the largest change, as a share of the map's shorter side
_USUAL_SIDE = 260  # pixels
_LARGEST_MARK_SCALE = 1.7
_THINNEST_ARROW = 0.8  # pixels
_SMALLEST_THICK_SHARE = 0.3  # If every share is below this, no arrow gets the full thickness.
_LINK_WIDTHS = (1.2, 6.0)  # pixels, for the least and the largest kernel value
_MOST_GALLERY_LINKS = 8  # More would hide the images.
_ERROR_TARGETS = {Stage.REMOVE: Target.DROP_ERROR, Stage.PROJECT: Target.PROJECTION_ERROR}


class StageMapChart(ModelChart):
    """The model after one stage, with marks for what that stage changed."""

    def __init__(self, state: AppState, stage_index: int) -> None:
        super().__init__(state)
        self._selection = state.selection
        self.stage_index = stage_index
        self._step: ExplainedStep | None = None
        self.highlighted: Target | None = None

    def show_step(self, step: ExplainedStep) -> None:
        """Show this chart's stage of a step."""
        self._step = step
        stage = self._stage
        # A close-up of an image is drawn like a linear learner's weights. Such a lane would get
        # a note that it stores no examples, so here it must count as one that does.
        is_close_up = self.stage_index == Stage.PREDICT and stage.model_image.kind == "templates"
        model_image = stage.model_image
        if model_image.kind == "line" and model_image.removed_place is not None:
            model_image = replace(model_image, removed_place=removed_tip(step, stage.zoom))
        lane = replace(
            step.lane,
            model_image=model_image,
            support_size=stage.support_size,
            options=step.lane.options._replace(followed=self._selection.followed),
            stores=step.lane.stores or is_close_up,
        )
        frame = step.frame
        if stage.score_changes is not None and frame.data_map.is_plane:
            frame = replace(frame, dots=[])  # They would clutter the hatching.
        self.zoom = stage.zoom
        self.show_lane(LaneChartData(frame, lane, 0, SharedScales()))

    def highlight(self, target: Target | None) -> None:
        """Highlight what a symbol stands for, if this map shows it."""
        self.highlighted = target
        self.redraw()

    def key(self) -> list[str]:
        """Return the remarks for an enlarged map: if it is zoomed, and what a line's marks mean."""
        if self._step is None or self._step.images.view.enlarged != self.stage_index:
            return []
        stage = self._stage
        remarks = ["zoomed in"] if stage.zoom else []
        if stage.curves_before is not None:
            remarks.append("dashed: before")
            if self._shows_removed_bumps(self._step):
                remarks.append("red line: the removed bump")
            elif self.stage_index == Stage.PROJECT and has_crossings(stage):
                remarks.append("○ the same value as before")
        return remarks

    def score_reach(self) -> float:
        assert self._step is not None
        return shared_reach(self._step, self._stage.zoom)

    def paint_over(self, painter: QPainter) -> None:
        step = self._step
        if step is None:
            return
        stage = self._stage
        painter.setClipRect(self.area, painting.INTERSECT)
        if stage.highlighted_tiles is not None:
            self._highlight_tiles(painter, stage.highlighted_tiles)
        self._paint_links(painter, step)
        arrows = self._paint_share_arrows(painter)
        super().paint_over(painter)
        if stage.idle:
            painter.fillRect(self.area.adjusted(1, 1, -1, -1), faded(self.colours.surface, 0.72))
            return
        self._highlight_examples(painter, step)
        if stage.model_image.kind in MAP_KINDS:
            self._mark_examples(painter, step)
        if step.explanation.removed is not None and arrows:
            self._paint_on_arrows(painter, step, step.explanation.removed, arrows)

    @property
    def _stage(self) -> StageMap:
        assert self._step is not None
        return self._step.maps[self.stage_index]

    @property
    def _data_map(self) -> DataMap:
        assert self._step is not None
        return self._step.frame.data_map

    @property
    def _removed_pixel(self) -> QPointF | None:
        """Where the cross of the removed example is, if this map has one."""
        place = self.model_image.removed_place if self.model_image else None
        return None if place is None else self.to_pixel(*place)

    @property
    def _mark_scale(self) -> float:
        """How many times their usual size the arrows and the cross are, on a map of this size."""
        side = min(self.area.width(), self.area.height()) / theme.px(_USUAL_SIDE)
        return min(max(side, 1.0), _LARGEST_MARK_SCALE)

    # The change in the scores

    def _paint_markers(self, painter: QPainter) -> None:
        if self._step is not None:
            self._paint_score_changes(painter, self._step)
        if len(self.places) > _MOST_OPAQUE_MARKERS:
            painter.setOpacity(0.3)
        super()._paint_markers(painter)
        painter.setOpacity(1.0)

    def _paint_score_changes(self, painter: QPainter, step: ExplainedStep) -> None:
        """Show where the scores change: by shading on a line, hatching in a plane, or dots."""
        stage = self._stage
        changes = stage.score_changes
        is_highlighted = (self.stage_index, self.highlighted) in _ERROR_TARGETS.items()
        # These are the colours of the triangle's hypotenuse and of its height.
        colour = self.colours.residual if self.stage_index == Stage.PROJECT else self.colours.error
        if is_highlighted:
            colour = YELLOW
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if stage.curves_before is not None:
            paint_change(painter, self, stage, faded(colour, 0.8 if is_highlighted else 0.35))
            if self._shows_removed_bumps(step):
                paint_removed_bumps(painter, self, step)
            elif self.stage_index == Stage.PROJECT and has_crossings(stage):
                paint_crossings(painter, self, stage)
        elif changes is not None and stage.changes_box and self._data_map.is_plane:
            paint_hatching(painter, changes, self.to_box(*stage.changes_box), self.area, colour)
        elif changes is not None:
            self._paint_changes_as_dots(painter, changes, faded(colour, 0.3))

    def _paint_changes_as_dots(self, painter: QPainter, changes: Floats, colour: QColor) -> None:
        shown = changes > FAINTEST_CHANGE
        centres = self.to_pixels(*self._data_map.sample_places[shown].T)
        radii = np.sqrt(changes[shown]) * min(self.area.width(), self.area.height()) * _LARGEST_DOT
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        for (x, y), radius in zip(centres, radii, strict=True):
            painter.drawEllipse(QPointF(x, y), radius, radius)

    def _shows_removed_bumps(self, step: ExplainedStep) -> bool:
        is_under_way = self.stage_index == Stage.REMOVE or step.progress < 1
        return step.explanation.removal is not None and is_under_way

    # Where the removed weight goes

    def _highlight_tiles(self, painter: QPainter, centres: Floats) -> None:
        """Frame these tiles of a gallery, and fade all others except the removed example's."""
        tiles = [self._tile(centre) for centre in centres]
        faded_area = QPainterPath()  # Each rectangle inside the first one cuts a hole in it.
        faded_area.addRect(self.area.adjusted(1, 1, -1, -1))
        for tile in tiles:
            faded_area.addRect(tile)
        removed_place = self._stage.model_image.removed_place
        if removed_place is not None:
            faded_area.addRect(self._tile(removed_place))
        painter.fillPath(faded_area, faded(self.colours.surface, 0.75))
        painter.setPen(theme.pen(self.colours.text, 1.2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for tile in tiles:
            painter.drawRoundedRect(tile, 2, 2)

    def _paint_share_arrows(self, painter: QPainter) -> list[ShareArrow]:
        """Paint an arrow from the removed example to each that gets a large share of its weight.

        An arrow is as thick as the share, and dashed if the share is negative.
        """
        start = self._removed_pixel
        shares = self._stage.shares
        makes_way = self.highlighted in (Target.KERNEL_OF_REMOVED, Target.KERNEL_OF_REMAINING)
        if start is None or not shares or makes_way:
            return []
        largest = max(abs(share) for _, share in shares)
        is_gallery = self._stage.model_image.kind == "gallery"
        most_extra_width = 1.0 if is_gallery else 1.8  # Arrows hide images, so there they are thin.
        is_highlighted = self.highlighted is Target.SHARES
        arrows = []
        for example, share in shares:
            marker = self._marker_index(example)
            if is_gallery and (marker is None or abs(share) < largest / 2):
                continue
            clearance = 2.0 if marker is None else float(self.radii[marker]) + 1
            strength = abs(share) / max(largest, _SMALLEST_THICK_SHARE)
            width = (_THINNEST_ARROW + most_extra_width * strength) * self._mark_scale
            line = QLineF(start, self._pixel_of_example(example))
            path = paint_arrow(
                painter, line, clearance, width, share < 0, self.colours, is_highlighted
            )
            arrows.append(ShareArrow(path, share, width, clearance))
        return arrows

    def _paint_on_arrows(
        self, painter: QPainter, step: ExplainedStep, removed: int, arrows: list[ShareArrow]
    ) -> None:
        """Paint the weight on its way and, if the map is enlarged or β is pointed at, labels."""
        if self._stage.model_image.kind in MAP_KINDS:
            start = arrows[0].path.pointAtPercent(0)
            self.paint_cross(painter, start, theme.px(4 * self._mark_scale), self.colours.text)
        if step.progress < 1:
            colour = class_colour(int(self._data_map.stream.y[removed]))
            paint_moving_weight(painter, arrows, step.progress, colour, self.colours)
        if step.images.view.enlarged == self.stage_index or self.highlighted is Target.SHARES:
            label_arrows(painter, arrows, example_name(removed), self.area, self.colours)

    # What a symbol stands for

    def highlighted_links(self) -> tuple[KernelLink, ...]:
        """Return the kernel values on this map that the highlighted symbol stands for."""
        assert self._step is not None
        links = self._step.images.links
        # With images, the first map shows the example alone, and the second the stored ones.
        is_gallery = self._stage.model_image.kind == "gallery"
        stage_of_example = Stage.UPDATE if is_gallery else Stage.PREDICT
        links_by_place: dict[tuple[int, Target | None], tuple[KernelLink, ...]] = {
            (stage_of_example, Target.KERNEL_OF_EXAMPLE): links.of_example,
            (Stage.PROJECT, Target.KERNEL_OF_REMOVED): links.of_removed,
            (Stage.PROJECT, Target.KERNEL_OF_REMAINING): links.of_remaining,
        }
        found = links_by_place.get((self.stage_index, self.highlighted), ())
        return found[:_MOST_GALLERY_LINKS] if is_gallery else found

    def _paint_links(self, painter: QPainter, step: ExplainedStep) -> None:
        """Join the pairs of examples in a highlighted kernel, as thickly as they are alike."""
        links = self.highlighted_links()
        least, most = _LINK_WIDTHS
        for link in reversed(links):
            one, other = self._known_pixel(step, link.one), self._known_pixel(step, link.other)
            if one is not None and other is not None:
                width = least + (most - least) * abs(link.value / links[0].value)
                highlight_link(painter, QLineF(one, other), width, self.colours)

    def highlighted_examples(self) -> list[int]:
        """Return the examples on this map that the highlighted symbol stands for."""
        assert self._step is not None
        explanation = self._step.explanation
        newcomer = [explanation.example]
        removed = [] if explanation.removed is None else [explanation.removed]
        stored = self._stage.model_image.ids.tolist()
        by_stage: list[dict[Target | None, list[int]]] = [
            {Target.EXAMPLE: newcomer, Target.KERNEL_OF_EXAMPLE: newcomer, Target.STORED: stored},
            {Target.EXAMPLE: newcomer, Target.UPDATE: newcomer},
            {Target.REMOVED: removed},
            {Target.REMOVED: removed, Target.REMAINING: stored},
        ]
        if self._stage.model_image.kind == "gallery":  # The first map has no stored examples.
            by_stage[Stage.UPDATE][Target.STORED] = stored
        return by_stage[self.stage_index].get(self.highlighted, [])

    def _highlight_examples(self, painter: QPainter, step: ExplainedStep) -> None:
        examples = self.highlighted_examples()
        is_one_image = self._stage.model_image.kind == "templates"
        if self.highlighted is Target.MODEL or (examples and is_one_image):
            highlight_frame(painter, self.area, self.colours)
            return
        for example in examples:
            if (centre := self._known_pixel(step, example)) is not None:
                marker = self._marker_index(example)
                radius = theme.px(6) if marker is None else float(self.radii[marker])
                highlight_marker(painter, centre, radius, self.colours)

    def _known_pixel(self, step: ExplainedStep, example: int) -> QPointF | None:
        """Return where an example is on this map, or None if a gallery has no image of it."""
        if self._marker_index(example) is None:
            if example == step.explanation.removed and self._removed_pixel is not None:
                return self._removed_pixel
            if self._stage.model_image.kind not in MAP_KINDS:
                return None
        return self._pixel_of_example(example)

    # The step's own examples

    def _mark_examples(self, painter: QPainter, step: ExplainedStep) -> None:
        """Make the step's examples stand out, and name the one that this stage is about."""
        stage = self._stage
        explanation = step.explanation
        position = self._pixel_in_data(explanation.example)
        if self._marker_index(explanation.example) is None:
            self.paint_ring(painter, position, theme.px(9), self.colours.text)
        self._paint_marker_on_top(painter, explanation.example)
        for example, _ in stage.shares:
            self._paint_marker_on_top(painter, example)

        has_arrows = bool(stage.shares)  # A name would hide them.
        if self.stage_index <= Stage.UPDATE:
            name = example_name(explanation.example)
            if self.stage_index == Stage.UPDATE and not explanation.stored:
                name += ", not stored"
            self._paint_name(painter, self._pixel_of_example(explanation.example), name)
        elif self._removed_pixel is not None and explanation.removed is not None and not has_arrows:
            self.paint_cross(painter, self._removed_pixel, theme.px(5), self.colours.text)
            self._paint_name(painter, self._removed_pixel, example_name(explanation.removed))

    def _paint_marker_on_top(self, painter: QPainter, example: int) -> None:
        """Paint an example's marker over the arrows and the others, even if it is not stored."""
        label = int(self._data_map.stream.y[example])
        marker = self._marker_index(example)
        size = theme.px(9) if marker is None else max(2 * float(self.radii[marker]), 7)
        position = self._pixel_of_example(example)
        paint_class_mark(
            painter, position, self._data_map.stream.class_titles, label, size, self.colours
        )

    def _paint_name(self, painter: QPainter, position: QPointF, name: str) -> None:
        towards_middle = 1 if position.x() < self.area.center().x() else -1
        offset = QPointF(towards_middle * theme.px(5), theme.px(8))
        self.paint_card(painter, position + offset, [(self.colours.text, name)])

    def _marker_index(self, example: int) -> int | None:
        """Return which of the markers is this example's, or None if it has none."""
        matches = np.flatnonzero(self._stage.model_image.ids == example)
        return int(matches[0]) if len(matches) else None

    def _pixel_of_example(self, example: int) -> QPointF:
        """Return where an example's marker is or, if it has none, where it lies in the data."""
        marker = self._marker_index(example)
        if marker is None:
            return self._pixel_in_data(example)
        return self.to_pixel(*self.places[marker])

    def _pixel_in_data(self, example: int) -> QPointF:
        return self.to_pixel(*self._data_map.place(self._data_map.stream.x[example]))
