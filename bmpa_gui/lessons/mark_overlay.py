"""A lesson's marks over the charts: rings on examples, and frames on the rest."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QEvent, QLineF, QObject, QPoint, QPointF, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QRegion
from PySide6.QtWidgets import QWidget

from bmpa.lessons.lesson import Mark
from bmpa.run.experiment import Experiment
from bmpa_gui.charts.chart_page import ChartPage
from bmpa_gui.charts.model_chart import ModelChart
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.basic import Caption
from bmpa_gui.widgets.page_window import PageWindow
from bmpa_gui.widgets.theme import theme

_LINE_WIDTH = 2.5
_LABEL_SIZE = 0.95
_LEAST_LINES_AROUND_LABEL = 3  # A lower frame has its label below it, and not inside.
# These lengths are in pixels.
_RING_GAP = 3.5  # around a marker
_LEAST_RING_RADIUS = 8
_FRAME_GAP = 3.5  # beside a framed widget; above and below it there is no room
_LEADER = 16  # from a ring to its label, both across and up
_LABEL_PADDING = 7


class MarkShape(NamedTuple):
    """A ring or a frame on screen, with its label."""

    box: QRectF
    is_ring: bool
    label: str
    room: QRectF  # within which the label must stay
    has_dot: bool = False  # for an example that has no marker, and may have no dot on the map
    curve: tuple[QPointF, ...] = ()  # points of a line's model, which the label should not cover


class MarkOverlay(QWidget):
    """A transparent child of the window's page that lets the mouse through."""

    def __init__(self, window: PageWindow) -> None:
        super().__init__(window)
        self._window = window
        self._state = window.state
        self._marks: tuple[Mark, ...] = ()
        self._experiment: Experiment | None = None
        self._shapes: list[MarkShape] = []  # as they were at the last look
        self._maps_without_rings: set[ModelChart] = set()
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
        # Waiting for the event loop lets the charts take a change in first.
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._follow_charts)
        for signal in (
            window.page_changed,
            self._state.view.changed,
            self._state.playback.changed,
            self._state.playback.frame_ready,
            theme.changed,
        ):
            signal.connect(self._look_again)

    def show_marks(self, marks: Sequence[Mark], experiment: Experiment | None) -> None:
        """Show the marks that were made for an experiment, in place of any others."""
        if (tuple(marks), experiment) != (self._marks, self._experiment):
            self._marks = tuple(marks)
            self._experiment = experiment
            self._timer.start()

    def shapes(self) -> list[MarkShape]:
        """Return where the marks are now. A mark whose subject is not on screen has no shape."""
        page = self.parentWidget()
        if not isinstance(page, ChartPage) or not page.isVisible():
            return []
        shapes: list[MarkShape] = []
        for mark in filter(self._still_applies, self._marks):
            widgets = [each for each in page.marked_widgets(mark) if each.isVisible()]
            if mark.example is not None:
                charts = [each for each in widgets if isinstance(each, ModelChart)]
                shapes += filter(None, (self._ring(mark, chart) for chart in charts))
            elif widgets:
                shapes.append(self._frame(mark, widgets))
        return shapes

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._look_again()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        shapes = self.shapes()
        if shapes != self._shapes:  # A chart has moved, and only its own area is being painted.
            self._timer.start()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for shape in shapes:
                painter.setClipRegion(self._room_for_outline(shape))
                _paint_outline(painter, shape)
            painter.setClipping(False)
            taken = [shape.box for shape in shapes if shape.is_ring]
            for shape in shapes:
                if shape.label:
                    box = _place_label(shape, taken)
                    taken.append(box)
                    _paint_label(painter, shape, box)

    def _room_for_outline(self, shape: MarkShape) -> QRegion:
        """Return the page without the captions that a frame's sides would strike through."""
        room = QRegion(self.rect())
        page = self.parentWidget()
        if page is None or shape.is_ring:
            return room
        for caption in page.findChildren(Caption):
            box = QRect(self._position_of(caption), caption.size())
            if caption.isVisible() and shape.box.top() < box.center().y() < shape.box.bottom():
                room = room.subtracted(QRegion(box))
        return room

    def _look_again(self) -> None:
        if self._marks:
            self._timer.start()

    def _follow_charts(self) -> None:
        self._hide_newest_rings()
        page = self._window.pages.get(self._window.page)
        if page is None or not self._marks:
            self.hide()
            return
        if self.parentWidget() is not page:
            self.setParent(page)
            page.installEventFilter(self)
        self.setGeometry(page.rect())
        if page.children()[-1] is not self:  # Charts are made when they are first needed.
            self.raise_()
        self.show()
        shapes = self.shapes()
        if shapes != self._shapes:  # Updating repaints all charts below, which is slow.
            self._shapes = shapes
            self.update()

    def _hide_newest_rings(self) -> None:
        """Leave out the maps' own rings while an example is marked, since two would confuse."""
        page = self._window.pages.get(self._window.page)
        marks = [mark for mark in self._marks if mark.example is not None]
        charts: set[ModelChart] = set()
        if isinstance(page, ChartPage) and any(map(self._still_applies, marks)):
            charts = {chart for chart in page.charts() if isinstance(chart, ModelChart)}
        for chart in charts ^ self._maps_without_rings:
            chart.rings_newest = chart not in charts
            chart.redraw()
        self._maps_without_rings = charts

    def _still_applies(self, mark: Mark) -> bool:
        """Return whether the user's changes have left a mark's lane and example what they were."""
        made_for, current = self._experiment, self._state.document.experiment
        if made_for is None or len(made_for.lanes) != len(current.lanes):
            return False
        if mark.example == "next":
            return not self._state.playback.playing
        return mark.example is None or made_for.stream_key() == current.stream_key()

    def _ring(self, mark: Mark, chart: ModelChart) -> MarkShape | None:
        if chart.shown is None:
            return None
        example = mark.example if isinstance(mark.example, int) else chart.shown.frame.step
        spot = chart.spot_of(example)
        if spot is None or not chart.area.contains(spot[0]):
            return None
        corner = QPointF(self._position_of(chart) + chart.origin)
        radius = max(spot[1] + theme.px(_RING_GAP), theme.px(_LEAST_RING_RADIUS))
        box = QRectF(0, 0, 2 * radius, 2 * radius)
        box.moveCenter(corner + spot[0])
        label = mark.label or ("next" if mark.example == "next" else "")
        curve = tuple(corner + pixel for pixel in chart.curve_pixels())
        return MarkShape(box, True, label, chart.area.translated(corner), not spot[1], curve)

    def _position_of(self, widget: QWidget) -> QPoint:
        """Return where another widget of the page has its top left corner in this one."""
        return self.mapFrom(self._window, widget.mapTo(self._window, QPoint()))

    def _frame(self, mark: Mark, widgets: Sequence[QWidget]) -> MarkShape:
        box = QRectF()
        for widget in widgets:
            box |= QRectF(self._position_of(widget), widget.size())
        page = QRectF(self.rect()).adjusted(2, 2, -2, -2)
        box = box.adjusted(-_FRAME_GAP, 0, _FRAME_GAP, 0) & page
        return MarkShape(box, False, mark.label, page)


def _paint_outline(painter: QPainter, shape: MarkShape) -> None:
    colours = theme.colours
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if shape.is_ring:
        for pen in (
            theme.pen(colours.surface, _LINE_WIDTH + 1.5),  # It sets the ring off from the map.
            theme.pen(colours.accent, _LINE_WIDTH),
        ):
            painter.setPen(pen)
            painter.drawEllipse(shape.box)
        if shape.has_dot:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.text))
            painter.drawEllipse(shape.box.center(), theme.px(2), theme.px(2))
    else:
        painter.setPen(theme.pen(colours.accent, _LINE_WIDTH))
        painter.drawRoundedRect(shape.box, 5, 5)


def _place_label(shape: MarkShape, taken: Sequence[QRectF]) -> QRectF:
    """Return a box for a label: in a frame's corner, or at the first free place by a ring."""
    width = painting.text_width(shape.label, _LABEL_SIZE, True) + 2 * theme.px(_LABEL_PADDING)
    height = painting.line_height(_LABEL_SIZE) + theme.px(4)
    label = QRectF(0, 0, min(width, shape.room.width()), height)
    if not shape.is_ring:
        label.moveBottomRight(shape.box.bottomRight())
        if shape.box.height() < _LEAST_LINES_AROUND_LABEL * height:
            label.moveTop(shape.box.bottom())
        return _moved_into(label, shape.room)
    reach = 0.7 * shape.box.width() / 2 + theme.px(_LEADER)
    places = []
    for across, down in ((1, -1), (-1, -1), (1, 1), (-1, 1), (1, 0), (-1, 0)):
        offset = QPointF(across * (reach + label.width() / 2), down * (reach + height / 2))
        label.moveCenter(shape.box.center() + offset)
        places.append(QRectF(label))
    free = [
        place
        for place in places
        if shape.room.contains(place) and not any(place.intersects(box) for box in taken)
    ]
    if free:
        return min(free, key=lambda place: sum(map(place.contains, shape.curve)))
    is_high = shape.box.center().y() < shape.room.center().y()
    return _moved_into(places[2 if is_high else 0], shape.room)


def _moved_into(box: QRectF, room: QRectF) -> QRectF:
    left = max(room.left(), min(box.left(), room.right() - box.width()))
    top = max(room.top(), min(box.top(), room.bottom() - box.height()))
    return QRectF(QPointF(left, top), box.size())


def _paint_label(painter: QPainter, shape: MarkShape, box: QRectF) -> None:
    colours = theme.colours
    if shape.is_ring:
        centre = shape.box.center()
        inner = box.adjusted(3, 3, -3, -3)
        nearest = _moved_into(QRectF(centre, centre), inner).topLeft()
        leader = QLineF(centre, nearest)
        leader.setLength(shape.box.width() / 2)
        painter.setPen(theme.pen(colours.accent, _LINE_WIDTH))
        painter.drawLine(leader.p2(), nearest)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colours.accent))
    painter.drawRoundedRect(box, 5, 5)
    centred = painting.Align.AlignHCenter
    painting.text(painter, box, shape.label, colours.on_accent, centred, _LABEL_SIZE, bold=True)
