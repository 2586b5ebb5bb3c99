"""The strip that appears above the pages while an example is followed."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from bmpa.pictures.step_images import tile
from bmpa.run.stream import Stream
from bmpa_gui.charts.class_marks import paint_class_mark
from bmpa_gui.state.app_state import AppState
from bmpa_gui.state.document import MOST_LANES
from bmpa_gui.step.lane_history import LaneHistory
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.basic import Button, Pane, row
from bmpa_gui.widgets.formatting import example_name
from bmpa_gui.widgets.theme import colours_of, theme

_ICON_SIZE = 38  # pixels


class FollowStrip(Pane):
    """The followed example's name, and its history in each lane."""

    def __init__(self, state: AppState) -> None:
        super().__init__("bar")
        self._document = state.document
        self._playback = state.playback
        self._selection = state.selection
        self._example_label = FollowedExampleLabel()
        self.histories = [LaneHistory(state, index) for index in range(MOST_LANES)]
        layout = row(self._example_label, spacing=14, margins=(12, 4, 6, 2))
        for history in self.histories:
            layout.addWidget(history, stretch=1)
        layout.addWidget(Button("Stop following (Esc)", self._stop_following, "close"))
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def refresh(self, run_in_view: bool) -> None:
        """Show the followed example. Hide if there is none, or if the page shows no run."""
        frame = self._playback.frame
        example = self._selection.followed
        if not run_in_view or frame is None or example is None or example >= len(frame.stream):
            if not self.isHidden():
                for history in self.histories:
                    history.clear()
            self.hide()
            return
        self._example_label.show_example(frame.stream, example)
        lane_count = len(self._document.colour_indices)
        for index, history in enumerate(self.histories):
            history.setVisible(index < lane_count)
            history.refresh()
        self.show()

    def _stop_following(self) -> None:
        self._selection.follow(None)


class FollowedExampleLabel(QWidget):
    """An example's image or marker, its number and its class."""

    def __init__(self) -> None:
        super().__init__()
        self._stream: Stream | None = None
        self._example = 0
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)

    def show_example(self, stream: Stream, example: int) -> None:
        """Show the example with this id."""
        if stream is not self._stream or example != self._example:
            self._stream = stream
            self._example = example
            self.setAccessibleName(f"Following example {example + 1:,}")
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(theme.px(124), theme.px(44))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._stream is None:
            return
        colours = colours_of(self)
        class_name = self._stream.class_titles[self._stream.y[self._example]]
        size = theme.px(_ICON_SIZE)
        line = painting.line_height()
        icon_box = QRectF(0, (self.height() - size) / 2, size, size)
        text_box = QRectF(size + 6, self.height() / 2 - 1.5 * line, self.width() - size - 6, line)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_icon(painter, self._stream, icon_box)
            painting.text(painter, text_box, "Following", colours.muted)
            text_box.translate(0, line)
            painting.text(painter, text_box, example_name(self._example), colours.text, bold=True)
            text_box.translate(0, line)
            painting.text(painter, text_box, f"class {class_name}", colours.muted)

    def _paint_icon(self, painter: QPainter, stream: Stream, box: QRectF) -> None:
        """Paint the example's image or, for other data, its marker in a ring as on the maps."""
        image = tile(stream, self._example)
        if image is not None:
            painting.picture(painter, painting.as_image(image), box, smooth=False)
            return
        colours = colours_of(self)
        radius = 0.38 * box.width()
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for pen in (theme.pen(colours.surface, 4.5), theme.pen(colours.accent, 2.5)):
            painter.setPen(pen)
            painter.drawEllipse(box.center(), radius, radius)
        label = int(stream.y[self._example])
        size = 0.4 * box.width()
        paint_class_mark(painter, box.center(), stream.class_titles, label, size, colours)
