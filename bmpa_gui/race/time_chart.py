"""The base of the charts whose x axis is the stream."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from bmpa.pictures.frames import Frame
from bmpa_gui.charts.chart import SMALL_TYPE, Chart
from bmpa_gui.state.app_state import AppState
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.theme import faded, theme

X_TITLE = "examples seen"
NOT_REACHED = "The race has not reached these steps."
_ZOOM_HINT = "scroll to zoom, drag to pan"
_MOST_EVENTS_IN_READOUT = 3
_EVENT_LABEL_LINES = 3
_EVENT_LABEL_PADDING = 3


class TimeChart(Chart):
    """A chart that marks the events, and shares its cursor and its zoom with all such charts.

    A subclass sets `frame`.
    """

    def __init__(self, name: str, state: AppState) -> None:
        super().__init__(name)
        self.state = state
        self.frame: Frame | None = None
        self._time_range = state.view.options.time_range
        state.cursor.moved.connect(self.redraw)
        state.view.changed.connect(self._on_view_changed)

    @property
    def axis_end(self) -> int:
        """The step at which the time axis ends when it is not zoomed."""
        return self.frame.axis_end if self.frame else 100

    @property
    def is_zoomed(self) -> bool:
        """Whether the user has chosen the steps that are shown."""
        return self.state.view.options.time_range is not None

    @property
    def steps_shown(self) -> tuple[int, int]:
        """The steps at the two ends of the time axis."""
        return self.state.view.options.time_range or (0, self.axis_end)

    def show_zoom(self) -> None:
        """Follow a change of zoom at once, before the lanes have answered with a frame."""
        self.lay_out()
        self.redraw_all()

    def readout(self, step: int) -> list[tuple[str, str]]:
        """Return lines of (colour, text) to show beside the cursor when it is at `step`."""
        return []

    def pointer_moved(self, buttons: Qt.MouseButton) -> None:
        step = None
        if self.pointer is not None and self.frame and self.frame.step:
            step = max(1, round(self.step_at(self.pointer)))
        self.state.cursor.move_to(step)
        self.redraw()

    def paint_events(self, painter: QPainter) -> None:
        """Paint a dashed line at each event, and beside it what happened, where there is room."""
        if self.frame is None:
            return
        start, stop = self.steps_shown
        labels: list[QRectF] = []
        for event in self.frame.experiment.events:
            # A player's choices come so thick that their lines would hide the chart.
            if event.kind == "remove" or not start <= event.step <= stop:
                continue
            x = self._paint_vertical_line(painter, event.step, self.colours.muted, dashed=True)
            if box := self._free_label_box(str(event), x, labels):
                labels.append(box)
                painter.fillRect(box, faded(self.colours.surface, 0.85))
                centred = painting.Align.AlignHCenter
                painting.text(painter, box, str(event), self.colours.text, centred, SMALL_TYPE)

    def paint_cursor(self, painter: QPainter) -> None:
        """Paint the shared cursor and, beside it, this chart's readings."""
        step = self.state.cursor.step
        start, stop = self.steps_shown
        if self.frame is None or step is None or not start <= step <= min(stop, self.frame.step):
            return
        x = self._paint_vertical_line(painter, step, self.colours.text, dashed=False)
        if lines := self.readout(step):
            if self.pointer is not None:
                lines += [(self.colours.muted, words) for words in self._remarks_at(step)]
            self.paint_card(painter, QPointF(x, 1), lines)

    def _remarks_at(self, step: int) -> list[str]:
        """Return the events near a step or, if there are none, how to zoom."""
        assert self.frame
        start, stop = self.steps_shown
        near = (stop - start) / 100
        events = [event for event in self.frame.experiment.events if abs(event.step - step) <= near]
        remarks = [f"at {event.step:,}: {event}" for event in events[:_MOST_EVENTS_IN_READOUT]]
        return remarks if remarks or self.is_zoomed else [_ZOOM_HINT]

    def step_at(self, pixel: QPointF) -> float:
        """Return the step at a pixel, or the last one reached if the pixel lies beyond it."""
        step, _ = self.to_data(pixel)
        _, stop = self.steps_shown
        return min(step, stop, self.frame.step if self.frame else 0)

    def _free_label_box(self, words: str, x: float, taken: list[QRectF]) -> QRectF | None:
        """Return the highest place beside the line at `x` that no other label has, or None."""
        width = painting.text_width(words, SMALL_TYPE) + 2 * _EVENT_LABEL_PADDING
        height = painting.line_height(SMALL_TYPE)
        left = x - width - 1 if x > width else x + 1  # The curves' names are to the right.
        for line in range(_EVENT_LABEL_LINES):
            box = QRectF(left, line * height, width, height)
            if not any(box.intersects(other) for other in taken):
                return box
        return None

    def _paint_vertical_line(
        self, painter: QPainter, step: int, colour: str, dashed: bool
    ) -> float:
        """Paint a line at a step, and return its x in pixels."""
        x = min(round(self.to_pixel(step, 0).x()) + 0.5, self.area.width() - 0.5)
        painter.setPen(theme.pen(colour, 1, dashed, 0.7))
        painter.drawLine(QPointF(x, 0), QPointF(x, self.area.height()))
        return x

    def _on_view_changed(self) -> None:
        time_range = self.state.view.options.time_range
        if time_range != self._time_range:
            self._time_range = time_range
            self.show_zoom()
