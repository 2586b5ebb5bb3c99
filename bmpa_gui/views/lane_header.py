"""The top of a lane: its learner as a menu, its settings, and its live figures."""

from PySide6.QtCore import QPoint, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolButton, QWidget

from bmpa.learners.registry import LEARNERS
from bmpa.run.experiment import Lane
from bmpa.units import byte_size, duration, percent
from bmpa_gui.icons import icon
from bmpa_gui.panels.lane_settings import LaneSettings
from bmpa_gui.panels.learner_menu import fill_learner_menu
from bmpa_gui.panels.widgets import Button, literal, tip
from bmpa_gui.playback.frames import LaneFrame, LaneState
from bmpa_gui.playback.naming import lane_title, learner_title
from bmpa_gui.playback.session import Session
from bmpa_gui.theme import LANE_SYMBOLS, theme
from bmpa_gui.views import ink

_RATE_SIZE = 1.45


def figures(frame: LaneFrame) -> list[str]:
    mistakes = int(frame.run.trace.mistakes[frame.step])
    stored = f"{frame.support_size:,}" + (f" / {frame.budget:,}" if frame.budget else "")
    return [
        f"{mistakes:,} mistake{'s' * (mistakes != 1)}",
        f"{stored} stored" if frame.stores else "none stored",
        byte_size(frame.memory_bytes),
        *([f"{duration(frame.seconds_per_example)} a step"] if frame.step else []),
    ]


class LaneHeader(QWidget):
    rule_requested = Signal()

    def __init__(self, session: Session, index: int) -> None:
        super().__init__()
        self.session, self.index = session, index
        self.state = LaneState(None, "")
        self.picker = QToolButton(self, popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self.picker.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.picker.setLayoutDirection(Qt.LayoutDirection.RightToLeft)  # the arrow after the words
        self.picker.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.picker.setAccessibleName(f"Learner and removal rule of lane {index + 1}")
        self.picker.setMenu(menu := QMenu(self))
        menu.aboutToShow.connect(self._fill_menu)
        self.settings = Button(f"Settings of lane {index + 1}", self.open_settings, "tune")
        self.settings.setParent(self)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.lines = 1  # of figures; the board gives all lanes the same
        self._compact, self._right = False, 0.0

    @property
    def lane(self) -> Lane:
        return self.session.experiment.lanes[self.index]

    def show_state(self, state: LaneState) -> None:
        if state != self.state:
            self.state = state
            self.setAccessibleName(", ".join([lane_title(self.lane), self.rate, *self._facts()]))
            self.update()

    def arrange(self, width: float) -> None:
        """Place the buttons for this width. In a narrow lane the rate moves to the second line."""
        long = "00,000 mistakes · 100 / 100 stored · 00 kB · 0.0 µs a step"
        self.lines = 1 if ink.text_width(long, 0.84) < width else 2
        self._compact = width < theme.px(250)
        self.lines += self._compact and ink.text_width(long[:33], 0.84) > width
        editable, height = "lanes" in self.session.view.controls, self._top_height()
        self.settings.setVisible(editable)
        self.settings.setGeometry(round(width) - height, 4, height, height)
        self._right = width - height * editable
        rate = 0 if self._compact else ink.text_width("00.0 %", _RATE_SIZE, True)
        self.picker.setFont(theme.font(1.08, bold=True))
        self.picker.setIcon(icon("down") if editable else icon("down", "none"))
        self.picker.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, not editable)
        room = int(self._right - rate - theme.px(14))
        spec = LEARNERS.get(self.lane.learner)
        title = self.picker.fontMetrics().elidedText(learner_title(self.lane), ink.ELIDE, room - 34)
        self.picker.setText(literal(title))
        self.picker.setToolTip(tip(f"{lane_title(self.lane)}. {spec.summary if spec else ''}"))
        self.picker.setGeometry(theme.px(12), 4, min(room, self.picker.sizeHint().width()), height)
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        own = any(lane.params for lane in self.session.experiment.lanes)
        return QSize(
            100, round(self._top_height() + 5 + (self.lines + own) * ink.line_height(0.84))
        )

    @property
    def rate(self) -> str:
        curve = self.state.frame.rates[self.session.view.metric] if self.state.frame else None
        return percent(curve.values[-1]) if curve and len(curve.steps) else ""

    def open_settings(self) -> LaneSettings:
        popover = LaneSettings(self.session, self.index, self.window())
        popover.pop_up(self.mapToGlobal(QPoint(self.width(), self._top_height() + 4)))
        return popover

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.session.set_focus(self.index)

    def paintEvent(self, event: QPaintEvent) -> None:
        session, top, row = self.session, self._top_height(), ink.line_height(0.84)
        if self.index >= len(session.styles):
            return
        style = session.styles[self.index]
        colour, right = theme.lane_colour(style), ink.Align.AlignRight
        with QPainter(self) as painter:
            focused = session.focus == self.index and len(session.styles) > 1
            painter.fillRect(0, 0, self.width(), theme.px(4 if focused else 2), QColor(colour))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            at = QPointF(theme.px(6), 4 + top / 2)
            ink.marker(painter, at, LANE_SYMBOLS[style], theme.px(10), colour)
            box = QRectF(0, top + 4, self.width(), row)
            if not self._compact:
                ink.text(
                    painter,
                    QRectF(0, 4, self._right, top),
                    self.rate,
                    colour,
                    right,
                    _RATE_SIZE,
                    True,
                )
            if own := lane_title(self.lane).removeprefix(learner_title(self.lane)):
                ink.text(painter, box, own.removeprefix(", "), colour, size=0.84, bold=True)
                box.translate(0, row)
            facts = self._facts()
            indent = (
                ink.text(painter, box, f"{self.rate}  ", colour, size=0.95, bold=True)
                if self._compact and self.rate
                else 0
            )
            for line in self._wrapped(facts, indent):
                ink.text(
                    painter, box.adjusted(indent, 0, 0, 0), line, theme.colours.muted, size=0.84
                )
                box.translate(0, row)
                indent = 0

    def _facts(self) -> list[str]:
        if self.state.frame:
            return figures(self.state.frame)
        return ["stopped" if self.state.problem else "getting ready…"]

    def _wrapped(self, facts: list[str], indent: float) -> list[str]:
        """The same breaks in every frame, so that the figures do not jump about."""
        groups = {1: [facts], 2: [facts[:2], facts[2:]], 3: [facts[:1], facts[1:3], facts[3:]]}
        if self.lines == 2 and indent:
            groups[2] = [facts[:1], facts[1:]]
        return [" · ".join(group) for group in groups[self.lines]]

    def _top_height(self) -> int:
        return round(ink.line_height(_RATE_SIZE)) + 3

    def _fill_menu(self) -> None:
        menu = self.picker.menu()
        fill_learner_menu(menu, self._switch, self.rule_requested.emit, self.lane.learner)

    def _switch(self, learner: str) -> None:
        self.session.set_lane(self.index, self.lane.switched_to(learner))
