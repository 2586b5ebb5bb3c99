"""A lane's model as bumps, regions, stored images, or a projection."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from bmpa.pictures.bumps import MOST_BUMPS, Bumps
from bmpa.pictures.class_colours import class_colour, class_glyphs
from bmpa.pictures.data_map import Box
from bmpa.pictures.frames import LaneFrame, ModelImage
from bmpa.pictures.model_image import region_box
from bmpa.types import Floats
from bmpa_gui.charts import bump_painting, kernel_painting
from bmpa_gui.charts.huge_bumps import HugeBumps, find_huge_bumps
from bmpa_gui.charts.lane_chart import LaneChartData
from bmpa_gui.charts.plane_chart import AXIS_TITLE_SIZE, PlaneChart
from bmpa_gui.charts.plot_chart import PlotChart
from bmpa_gui.state.app_state import AppState
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.theme import faded, theme

MAP_KINDS = ("line", "plane", "projection")  # the model images in which every example has a place
_LINE_STRENGTH = 0.8  # On a line, height shows the weight, and every marker has this one's size.
_HUGE_SUM_OPACITY = 0.3
_LEAST_RADIUS_FOR_BARS = 7  # pixels; smaller images in a gallery get no bar for their weight


class ModelChart(PlaneChart, PlotChart):
    """A painted map or gallery or, for one feature, a plot. A click on an example follows it."""

    widest_label = "−0.5"

    def __init__(self, state: AppState) -> None:
        super().__init__("The model")
        self.state = state
        self.shown: LaneChartData | None = None
        self.model_image: ModelImage | None = None
        self.huge_bumps = HugeBumps()
        self.rings_newest = True  # False while a lesson rings an example of its own choice
        self.restyle()

    @property
    def bumps(self) -> Bumps | None:
        """The curves and bumps on show, if the data has one feature."""
        return self.model_image.bumps if self.model_image else None

    def show_lane(self, shown: LaneChartData) -> None:
        """Show a lane's model."""
        data_map = shown.frame.data_map
        self.shown = shown
        self.model_image = shown.lane.model_image if shown.lane else None
        self.extent = data_map.box
        self.equal_axes = data_map.equal_axes
        self.backdrop = None
        self.close_up = None
        self.glyphs = class_glyphs(shown.frame.stream.class_titles)
        self.dots = shown.frame.dots
        # So many colours would be confetti, and would hide the letters.
        self.grey_dots = bool(self.glyphs) and not data_map.is_plane
        has_nameless_axes = data_map.is_plane and data_map.is_synthetic
        self.axis_titles = () if has_nameless_axes else data_map.axis_titles
        self.message = ""
        self.is_line = data_map.is_line
        if self.is_line:
            self._show_line(shown)
        if self.model_image:
            self._show_model_image(self.model_image, shown)
        if self.is_line:
            self.show_axes("left", "bottom")
        else:
            self.hide_plot()
        self.lay_out()
        self.redraw()

    def score_reach(self) -> float:
        """Return how far the y axis of a line reaches each way."""
        if self.model_image is None or self.bumps is None:
            return bump_painting.BLANK_REACH
        return bump_painting.score_reach([self.bumps.curves], self.model_image.places[:, 1])

    def lit_example(self) -> int | None:
        """Return the example whose bumps stand out: that under the pointer, or the followed one."""
        index = None if self.pointer is None else self.marker_at(self.pointer)
        if self.model_image and index is not None:
            return int(self.model_image.ids[index])
        return self.shown.lane.options.followed if self.shown and self.shown.lane else None

    def spot_of(self, example: int) -> tuple[QPointF, float] | None:
        """Return the pixel and the radius of an example, or None if it has no place here."""
        model_image, shown = self.model_image, self.shown
        if model_image is None or shown is None:
            return None
        for index in np.flatnonzero(model_image.ids == example):
            return self.to_pixel(*self.places[index]), float(self.radii[index])
        stream = shown.frame.stream
        if model_image.kind in MAP_KINDS and example < len(stream):
            return self.to_pixel(*shown.frame.data_map.place(stream.x[example])), 0.0
        return None

    def curve_pixels(self) -> list[QPointF]:
        """Return points along the model's curves, which only data of one feature has."""
        if self.bumps is None:
            return []
        parts = [self.to_pixels(self.bumps.xs, curve) for curve in self.bumps.curves]
        return [QPointF(x, y) for part in parts for x, y in part.tolist()]

    def lay_out(self) -> None:
        super().lay_out()
        model_image = self.model_image
        if model_image and model_image.bumps:
            reach = self.extent.height / 2
            self.huge_bumps = find_huge_bumps(model_image.bumps, self.spans[0], reach)
            xs, heights = model_image.places.T
            places = np.column_stack([xs, bump_painting.marker_heights(heights, reach)])
            self.set_markers(places, model_image.labels, np.full(len(places), _LINE_STRENGTH))
            return
        if model_image and model_image.kind != "gallery":
            self.set_markers(model_image.places, model_image.labels, model_image.strengths)
            return
        self.set_markers(np.zeros((0, 2)), np.zeros(0, int), np.zeros(0))
        if model_image:  # A gallery's images have no markers, but can be clicked and ringed.
            self.places = model_image.places
            self.radii = np.full(len(model_image.ids), self._tile(np.zeros(2)).height() / 2)

    def paint_over(self, painter: QPainter) -> None:
        super().paint_over(painter)
        model_image, shown = self.model_image, self.shown
        if model_image is None or shown is None or shown.lane is None:
            return
        if model_image.kind == "gallery" and not shown.lane.is_black_box:
            self._paint_weight_bars(painter, model_image)
        if self.rings_newest:
            self._ring_stored(painter, model_image, model_image.newcomer, self.colours.text, 1.6)
        self._paint_removed(painter, model_image)
        if shown.lane.options.followed is not None:
            self._paint_followed(painter, model_image, shown, shown.lane.options.followed)
        note = _note(model_image, shown.lane)
        if self.bumps:
            self._paint_line_note(painter, self._note_on_bumps(self.bumps) or note)
        elif note:
            top = 2 + painting.line_height() if self.axis_titles else 2
            corner = QPointF(self.area.right() + 6, top)
            self.paint_card(painter, corner, [(self.colours.muted, note)])
        if self.pointer is not None:
            self._describe_marker(
                painter, self.pointer, model_image, shown.frame.stream.class_titles
            )

    def clicked(self, pixel: QPointF) -> None:
        if self.model_image:
            index = self.marker_at(pixel)
            self.state.selection.follow(None if index is None else int(self.model_image.ids[index]))

    def _show_line(self, shown: LaneChartData) -> None:
        """Make the y axis that of the scores."""
        reach = self.score_reach()
        self.extent = self.extent._replace(bottom=-reach, height=2 * reach)
        self.equal_axes = False
        self.grey_dots = False
        classes = shown.frame.stream.class_titles
        y_title = (
            f"score: {classes[1]} above 0, {classes[0]} below" if len(classes) == 2 else "score"
        )
        x_title = shown.frame.data_map.axis_titles[0]
        if shown.frame.experiment.scale != "none":  # The ticks are not in the feature's own units.
            x_title += ", scaled"
        self.axis_titles = (x_title, y_title)

    def kernel_ellipse(self) -> Floats | None:
        """Return a learned kernel's outline: around the lit example, or else in the middle."""
        model_image = self.model_image
        if model_image is None or model_image.learned_kernel is None:
            return None
        centre = np.array(self.to_data(self.area.center()))
        for index in np.flatnonzero(model_image.ids == self.lit_example()):
            centre = model_image.places[index]
        ellipse: Floats = centre + model_image.learned_kernel.outline
        return ellipse

    def _paint_markers(self, painter: QPainter) -> None:
        learned = self.model_image.learned_kernel if self.model_image else None
        if learned and (ellipse := self.kernel_ellipse()) is not None:
            painter.save()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            kernel_painting.paint_trails(painter, self, learned.arrivals, self.places)
            kernel_painting.paint_outline(painter, self, ellipse)
            painter.restore()
        super()._paint_markers(painter)

    def _paint_backdrop(self, painter: QPainter) -> None:
        if self.bumps is None:
            super()._paint_backdrop(painter)
            return
        assert self.model_image is not None
        bumps, huge = self.bumps, self.huge_bumps
        bump_painting.paint_predictions(painter, self, bumps)
        grey = faded(self.colours.faint, _HUGE_SUM_OPACITY)
        for curve in huge.sums:
            bump_painting.paint_gap(painter, self, bumps.xs, curve, np.zeros_like(curve), grey)
        bump_painting.paint_bumps(painter, self, bumps, self.lit_example(), huge.rows)
        bump_painting.paint_zero_line(painter, self)
        if len(self.places) <= MOST_BUMPS:
            tips, labels = self.model_image.places, self.model_image.labels
            bump_painting.paint_stems(painter, self, tips, labels)
        bump_painting.paint_sums(painter, self, self.bumps)

    def _show_model_image(self, model_image: ModelImage, shown: LaneChartData) -> None:
        if model_image.guesses:
            self.dots = model_image.guesses
            self.grey_dots = False
        if model_image.kind == "gallery" and not len(model_image.ids):
            self.message = "The images that it stores will appear here."
        if model_image.image is None:
            return
        if model_image.kind == "plane":
            covered = region_box(shown.frame.data_map)
            if model_image.close_up:
                image, box = model_image.close_up
                self.close_up = (painting.as_image(image[::-1]), box)
        else:
            height, width = model_image.image.shape
            covered = Box(0, 0, width, height)
            self.extent = covered.grown(1.05, 1.5 if model_image.kind == "templates" else 1.06)
            self.equal_axes = True
            self.dots = []
            self.axis_titles = ()
        self.backdrop = (painting.as_image(model_image.image[::-1]), covered)

    def _note_on_bumps(self, bumps: Bumps) -> str:
        """Return what to say if some bumps are not drawn, or else ""."""
        huge = self.huge_bumps
        if huge.sums:
            return f"grey: {len(huge.rows)} tall bumps, added up"
        if huge.rows:
            return "the bumps are too tall to draw"
        if bumps.left_out:
            return f"tallest {len(bumps.ids)} of {len(bumps.ids) + bumps.left_out:,} bumps"
        return ""

    def _paint_line_note(self, painter: QPainter, note: str) -> None:
        """Paint a note in the bottom left corner: beside the x axis's title, or else above it."""
        if not note:
            return
        line = painting.line_height(AXIS_TITLE_SIZE)
        width = min(painting.text_width(note, AXIS_TITLE_SIZE) + 1, self.area.width() - 8)
        box = QRectF(4, 0, width, line)
        box.moveBottom(self.area.height() - 2 - theme.px(bump_painting.STRIP_HEIGHT))
        title_width = painting.text_width(f"  {self.axis_titles[0]} →", AXIS_TITLE_SIZE)
        if box.right() + title_width > self.area.width():
            box.translate(0, -line)
        painter.fillRect(box, faded(self.colours.surface, 0.8))
        painting.text(painter, box, note, self.colours.muted, size=AXIS_TITLE_SIZE)

    def _tile(self, centre: Floats) -> QRectF:
        """Return the pixels that one image of a gallery covers."""
        shape = self.shown.frame.stream.dataset.image_shape if self.shown else None
        height, width = shape or (1, 1)
        return self.to_box(centre[0] - width / 2, centre[1] - height / 2, width, height)

    def _ring_stored(
        self,
        painter: QPainter,
        model_image: ModelImage,
        example: int | None,
        colour: str,
        width: float,
    ) -> None:
        gap = 0 if model_image.kind == "gallery" else 2 + width
        for index in np.flatnonzero(model_image.ids == example):
            at = self.to_pixel(*self.places[index])
            self.paint_ring(painter, at, float(self.radii[index]) + gap, colour, width)

    def _paint_removed(self, painter: QPainter, model_image: ModelImage) -> None:
        place = model_image.removed_place
        if place is None:
            return
        if model_image.kind == "gallery":
            painter.fillRect(self._tile(place), faded(self.colours.surface, 0.5))
        self.paint_cross(painter, self.to_pixel(*place), theme.px(4), self.colours.text)

    def _paint_followed(
        self, painter: QPainter, model_image: ModelImage, shown: LaneChartData, example: int
    ) -> None:
        """Ring the followed example, thinly if this lane does not store it."""
        stream = shown.frame.stream
        if example in model_image.ids:
            self._ring_stored(painter, model_image, example, self.colours.accent, 3)
        elif model_image.kind in MAP_KINDS and example < len(stream):
            at = self.to_pixel(*shown.frame.data_map.place(stream.x[example]))
            self.paint_ring(painter, at, theme.px(6), self.colours.accent, 1.5)

    def _describe_marker(
        self, painter: QPainter, pixel: QPointF, model_image: ModelImage, classes: tuple[str, ...]
    ) -> None:
        index = self.marker_at(pixel)
        if index is None:
            return
        name = classes[model_image.labels[index]]
        lines = [(self.colours.text, f"example {model_image.ids[index] + 1:,}, class {name}")]
        has_weight = not np.isnan(model_image.weights[index])
        if has_weight:
            lines.append((self.colours.muted, f"weight {model_image.weights[index]:.3g}"))
        if has_weight and model_image.kind == "line":
            height = f"{model_image.places[index, 1]:.3g}".replace("-", "−")
            lines.append((self.colours.muted, f"height of its bump {height}"))
        self.paint_card(painter, pixel, lines)

    def _paint_weight_bars(self, painter: QPainter, model_image: ModelImage) -> None:
        if not len(self.radii) or self.radii[0] <= _LEAST_RADIUS_FOR_BARS:
            return
        tile = self._tile(np.zeros(2))
        widths = tile.width() * 0.8 * np.minimum(np.sqrt(model_image.strengths) / 2.5, 1)
        centres = self.to_pixels(*model_image.places.T).tolist()
        for (x, y), width, label in zip(centres, widths, model_image.labels, strict=True):
            bar = QRectF(x - width / 2, y + tile.height() * 0.44, width, 1.5)
            painter.fillRect(bar, faded(class_colour(label), 0.6))


def _note(model_image: ModelImage, lane: LaneFrame) -> str:
    """Return what to say if the chart does not show all of a support set, or else ""."""
    if lane.is_black_box and not lane.stores:
        return "Its guesses" if model_image.kind == "projection" else ""
    if not lane.stores:
        instead = {"templates": ": weights by class", "projection": ": its guesses"}
        return "No examples" + instead.get(model_image.kind, " stored")
    if len(model_image.ids) < lane.support_size:
        which = "only" if lane.is_black_box else "heaviest"
        return f"{which} {len(model_image.ids)} of {lane.support_size:,}"
    return ""
