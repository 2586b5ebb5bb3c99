"""Each lane's model. On a drawing, it is also where the user paints."""

from dataclasses import replace

from PySide6.QtCore import QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QMouseEvent, QPainter

from bmpa.learners.params import MEMORY
from bmpa.pictures.class_colours import class_colour
from bmpa.pictures.data_map import Box
from bmpa.pictures.frames import Frame
from bmpa.units import byte_size, since
from bmpa_gui.charts.chart_page import PictureSpec
from bmpa_gui.charts.chart_registry import ChartSpec
from bmpa_gui.charts.lane_chart import LaneChartData
from bmpa_gui.charts.legend import ClassLegend
from bmpa_gui.charts.model_chart import MAP_KINDS, ModelChart
from bmpa_gui.state.app_state import AppState
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.basic import Throttle
from bmpa_gui.widgets.theme import theme

_TITLE = "The model"
_LEARNED_KERNEL = "dashed: where the learned kernel falls to ½; a tail: how a point has moved"
_GALLERY_ASPECTS = (0.35, 0.55, 0.8, 1.2, 1.8, 2.8)  # They are few, so that resizing seldom asks.
_SLOW_SPEED = 10  # examples a second, up to which the eye can follow single examples
_POINTS_PER_HEIGHT = 40  # in a stroke from the top of the chart to the bottom
_MOST_MAGNIFICATION = 100
_NEARLY_WHOLE = 0.99  # A zoom that shows this share of the map is none.
_MOST_SPARE_REACH = 4  # times what the curves need
_ZOOM_INTERVAL = 40  # milliseconds between two requests for sharp regions, during a gesture


class RaceModelChart(ModelChart):
    """A model's chart that also takes strokes, marks the last example and shapes the gallery.

    The wheel zooms its map and a drag pans it, and the maps of the other lanes follow.
    """

    painted = Signal(object, bool)  # a place on a drawing, and whether it begins a stroke

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self._last_painted: QPointF | None = None
        self._reach = 0.0  # of the y axis of a line
        self._gallery_timer = QTimer(self, singleShot=True, interval=0)
        self._gallery_timer.timeout.connect(self._ask_for_gallery_shape)
        self.resized.connect(lambda: self._gallery_timer.start())
        self._zoom_throttle = Throttle(self._share_zoom, self, _ZOOM_INTERVAL)
        state.view.changed.connect(self._follow_shared_zoom)

    @property
    def _is_map(self) -> bool:
        return self.model_image is not None and self.model_image.kind in MAP_KINDS

    @property
    def _is_drawing(self) -> bool:
        return self.shown is not None and self.shown.frame.data_map.is_drawing

    def show_lane(self, shown: LaneChartData) -> None:
        if self.shown is None or self.shown.frame.data_map is not shown.frame.data_map:
            self._gallery_timer.start()
        super().show_lane(shown)
        self._follow_shared_zoom()
        shape = Qt.CursorShape.CrossCursor if self._is_drawing else Qt.CursorShape.ArrowCursor
        if self.cursor().shape() != shape:
            self.setCursor(shape)

    def score_reach(self) -> float:
        """Return the reach of the y axis. While playing it shrinks late, or it would flicker."""
        reach = super().score_reach()
        if not (self.state.playback.playing and reach < self._reach <= _MOST_SPARE_REACH * reach):
            self._reach = reach
        return self._reach

    def paint_over(self, painter: QPainter) -> None:
        playback = self.state.playback
        if not playback.playing or playback.speed <= _SLOW_SPEED:
            self._mark_unstored_example(painter)
        super().paint_over(painter)
        if self.zoom:
            corner = QPointF(-6, self.area.bottom())
            self.paint_card(painter, corner, [(self.colours.muted, "zoomed in")])
        self._say_how_it_fits(painter)

    def _say_how_it_fits(self, painter: QPainter) -> None:
        """With a budget in bytes, show the lane's B, or when it went over."""
        if self.shown is None or self.shown.lane is None:
            return
        lane = self.shown.lane
        memory = self.shown.frame.experiment.memory
        if memory is None:
            return
        if lane.over_memory_at is not None:
            line = self.colours.error, f"Over {MEMORY.text(memory)} {since(lane.over_memory_at)}"
        elif lane.budget:
            line = self.colours.text, f"B = {lane.budget:,}"
        else:
            line = self.colours.text, f"{byte_size(lane.memory_bytes)} so far"
        corner = self.area.bottomRight()
        if self.axis_titles:  # The title of the x axis is in that corner.
            corner.setY(corner.y() - 2.5 * painting.line_height())
        self.paint_card(painter, corner, [line])

    def pressed(self, pixel: QPointF) -> None:
        self._last_painted = None
        pans = QGuiApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier
        if self._is_drawing and not pans:
            self._paint_point(pixel, begins_stroke=True)

    def clicked(self, pixel: QPointF) -> None:
        if not self._is_drawing:
            super().clicked(pixel)

    def wheel_turned(self, pixel: QPointF, factor: float) -> None:
        if not self._is_map:
            return
        left, bottom, width, height = self.in_view(self.zoom or self.extent)
        factor = max(factor, self.in_view(self.extent).width / _MOST_MAGNIFICATION / width)
        x, y = self.to_data(pixel)  # This point stays under the pointer.
        left = x - (x - left) * factor
        bottom = y - (y - bottom) * factor
        self._zoom_to(Box(left, bottom, width * factor, height * factor))

    def dragged(self, shift: QPointF) -> None:
        is_painting = self._last_painted is not None
        if self.zoom and not is_painting:
            box = self.in_view(self.zoom)
            left = box.left - shift.x() / self.area.width() * box.width
            bottom = box.bottom + shift.y() / self.area.height() * box.height
            self._zoom_to(Box(left, bottom, box.width, box.height))

    def pointer_moved(self, buttons: Qt.MouseButton) -> None:
        if not (self._is_drawing and buttons & Qt.MouseButton.LeftButton):
            self._last_painted = None
        elif self.pointer is not None and self._last_painted is not None:
            distance = (self.pointer - self._last_painted).manhattanLength()
            if distance > self.area.height() / _POINTS_PER_HEIGHT:
                self._paint_point(self.pointer, begins_stroke=False)
        self.redraw()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._is_drawing:  # Two quick clicks paint two points, and do not maximise the chart.
            self.mousePressEvent(event)
        else:
            super().mouseDoubleClickEvent(event)

    def _zoom_to(self, box: Box) -> None:
        """Show a part of the plane, moved so that it lies within the whole map."""
        whole = self.in_view(self.extent)
        if box.width >= _NEARLY_WHOLE * whole.width:
            self.zoom = None
        else:
            left = min(max(box.left, whole.left), whole.left + whole.width - box.width)
            bottom = min(max(box.bottom, whole.bottom), whole.bottom + whole.height - box.height)
            self.zoom = Box(left, bottom, box.width, box.height)
        self.lay_out()
        self._zoom_throttle.poke()

    def _share_zoom(self) -> None:
        if self.zoom != self.state.view.options.map_box:
            self.state.view.change(map_box=self.zoom)

    def _follow_shared_zoom(self) -> None:
        zoom = self.state.view.options.map_box if self._is_map else None
        if zoom != self.zoom and not self._zoom_throttle.pending:
            self.zoom = zoom
            self.lay_out()

    def _paint_point(self, pixel: QPointF, begins_stroke: bool) -> None:
        self._last_painted = pixel
        self.painted.emit(self.to_data(pixel), begins_stroke)

    def _mark_unstored_example(self, painter: QPainter) -> None:
        """Mark the example that was just seen, if it has no other mark and the run goes on."""
        shown, model_image = self.shown, self.model_image
        if shown is None or shown.lane is None or model_image is None:
            return
        if shown.lane.is_black_box and not shown.lane.stores:
            return  # It may well have stored the example.
        stream = shown.frame.stream
        example = shown.lane.step - 1
        is_mid_run = 0 < shown.lane.step < len(stream)
        is_marked = example in (model_image.newcomer, model_image.removed)
        if is_mid_run and not is_marked and model_image.kind in MAP_KINDS:
            at = self.to_pixel(*shown.frame.data_map.place(stream.x[example]))
            if self.area.contains(at):
                self.paint_ring(painter, at, theme.px(4), class_colour(stream.y[example]), 2)
                self.paint_card(painter, at, [(self.colours.muted, "not stored")])

    def _ask_for_gallery_shape(self) -> None:
        """Have stored images laid out in about the shape of this chart."""
        if self.isVisible() and self.shown and self.shown.frame.stream.dataset.image_shape:
            shape = self.area.width() / self.area.height()
            nearest = min(_GALLERY_ASPECTS, key=lambda aspect: max(aspect / shape, shape / aspect))
            self.state.playback.set_gallery_aspect(nearest)


def _caption(frame: Frame, state: AppState) -> tuple[str, str]:
    has_images = bool(frame.stream.dataset.image_shape)
    if len(frame.stream) and not frame.step and not has_images:
        return _TITLE, "nothing is learned yet; grey dots are examples still to come"
    if frame.data_map.is_line:
        remark = _line_remark(frame.stream.classes)
    elif frame.data_map.is_plane:
        remark = "colour is the predicted class; stored examples sized by weight"
        if any(lane.frame and lane.frame.importance is not None for lane in frame.lanes):
            remark = f"{_LEARNED_KERNEL}; {remark}"
    elif has_images:
        remark = "the images that it stores, with a bar for their weight"
    else:
        remark = "stored examples among the data, on its first two principal components"
    images = [lane.frame.model_image for lane in frame.lanes if lane.frame]
    has_cross = any(image and image.removed_place is not None for image in images)
    marks = "○ newest stored, ✕ last removed" if has_cross else "○ newest stored"
    return _TITLE, f"{remark}; {marks}"


def _line_remark(classes: tuple[str, ...]) -> str:
    if len(classes) == 2:
        return "a bump for each stored example, and their sum; the strip below is its guess"
    return "a class's curve adds up the bumps of its colour; the highest curve wins"


def _describe_picture(chart: RaceModelChart, default: PictureSpec) -> PictureSpec:
    return replace(default, size=chart.export_size(), class_legend=True)


CHART = ChartSpec(
    name="model",
    title=_TITLE,
    make=RaceModelChart,
    caption=_caption,
    height=39,
    needs=frozenset({"model"}),
    make_tools=lambda state: ClassLegend(state.playback),
    exported_height=315,
    describe_picture=_describe_picture,
)
