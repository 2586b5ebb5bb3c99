"""The slider along the stream, with the playhead, the known steps and the events."""

from PySide6.QtCore import QEvent, QPointF, QRectF, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QToolTip

from bmpa.pictures.frames import Frame
from bmpa_gui.state.document import ExperimentDocument
from bmpa_gui.state.playback import Playback
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.basic import Throttle
from bmpa_gui.widgets.control import Slider
from bmpa_gui.widgets.theme import faded, theme

_TOOLTIP_REACH = 6  # pixels to either side of an event's mark


class Timeline(Slider):
    """A slider that moves the playhead when it is dragged, and follows it otherwise."""

    def __init__(self, document: ExperimentDocument, playback: Playback) -> None:
        super().__init__("Timeline", 2)
        self._document = document
        self._frame: Frame | None = None
        self._throttle = Throttle(lambda: playback.seek(self.value()), self)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.valueChanged.connect(lambda _: self._throttle.poke())
        self.sliderReleased.connect(self._throttle.flush)
        playback.frame_ready.connect(self._show_frame)

    def sizeHint(self) -> QSize:
        return QSize(160, theme.px(28))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            lines = [
                f"At {mark.step:,}: {mark}"
                for mark in self._document.experiment.events
                if abs(self._x(mark.step) - event.x()) < _TOOLTIP_REACH
            ]
            QToolTip.showText(event.globalPos(), "\n".join(lines), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, frame = theme.colours, self._frame
        middle = self.height() / 2
        # Each bar runs from the start to a step, and is painted over the one before: the whole
        # stream, the steps computed so far, the playhead, and how far a replay has come.
        bars = [(self.maximum(), QColor(colours.line))]
        if frame:
            bars.append((frame.known, QColor(colours.border)))
            bars.append((self.value(), faded(colours.accent, 0.35)))
            bars.append((round(self.value() * frame.caught_up), QColor(colours.accent)))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for step, colour in bars:
                painter.setBrush(colour)
                painter.drawRoundedRect(
                    QRectF(self.EDGE, middle - 3, self._x(step) - self.EDGE, 6), 3, 3
                )
            for mark in self._document.experiment.events:
                at = QPointF(self._x(mark.step), middle - theme.px(9))
                painting.marker(painter, at, "t", theme.px(8), colours.text)
            painter.setPen(theme.pen(colours.accent, 2))
            painter.setBrush(QColor(colours.accent if self.hasFocus() else colours.surface))
            painter.drawEllipse(QPointF(self._x(self.value()), middle), 6.5, 6.5)

    def _x(self, step: int) -> float:
        """Return the horizontal position of a step in pixels."""
        return self.EDGE + min(step / max(self.maximum(), 1), 1) * (self.width() - 2 * self.EDGE)

    def _show_frame(self, frame: Frame) -> None:
        self._frame = frame
        with QSignalBlocker(self):
            self.setMaximum(len(frame.stream))
            self.setPageStep(max(1, self.maximum() // 20))
            if not self.isSliderDown() and not self._throttle.pending:
                self.setValue(frame.step)
        self.update()
