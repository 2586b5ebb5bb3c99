"""The top of a lane, in one line: its rule as a drop-down, and its figures."""

import math
from typing import NamedTuple

from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolButton, QWidget

from bmpa.data.wording import counted
from bmpa.learners.registry import LEARNERS, is_removal_rule
from bmpa.pictures.frames import LaneFrame, LaneState
from bmpa.run.experiment import Lane
from bmpa.units import byte_size, duration, since
from bmpa_gui.race.lane_settings import LaneSettings
from bmpa_gui.race.metric_texts import metric_text, metric_word
from bmpa_gui.state.app_state import AppState
from bmpa_gui.state.lane_titles import (
    TitleParts,
    capitalised,
    lane_title,
    learner_title,
    title_parts,
)
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.basic import Button, literal, tip
from bmpa_gui.widgets.learner_menu import fill_learner_menu
from bmpa_gui.widgets.theme import LANE_SYMBOLS, colours_of, theme

# These are sizes of type, as factors of the application's font.
_TITLE_SIZE = 1.05
_NARROW_TITLE_SIZE = 0.88
_RATE_SIZE = 1.2
_FIGURE_SIZE = 0.84

# These are in pixels.
_TOP = 5  # the room for the bar in the lane's colour
_MARKER_SIZE = 12
_GAP = 5
_PICKER_PADDING = 27  # around its text, with the arrow; see "dropdown" in the style sheet

_PROMPT = "Forget"
_WIDEST_RATE = "00.0 %"


class HeaderStyle(NamedTuple):
    """The parts that a header has room for, besides the lane's title."""

    has_prompt: bool
    has_rate: bool  # and the button for the settings, which are also in the menu
    is_merged: bool  # The whole title is in the drop-down, and not the learner alone.
    title_size: float = _TITLE_SIZE


_STYLES = (  # All lanes use the first that fits them all.
    HeaderStyle(has_prompt=True, has_rate=True, is_merged=False),
    HeaderStyle(has_prompt=True, has_rate=True, is_merged=False, title_size=_NARROW_TITLE_SIZE),
    HeaderStyle(has_prompt=False, has_rate=True, is_merged=False),
    HeaderStyle(has_prompt=False, has_rate=True, is_merged=True),
    HeaderStyle(has_prompt=False, has_rate=True, is_merged=True, title_size=_NARROW_TITLE_SIZE),
    HeaderStyle(has_prompt=False, has_rate=False, is_merged=True, title_size=_NARROW_TITLE_SIZE),
)


class HeaderWord(NamedTuple):
    """One piece of a header's title, with the width that it asks for."""

    kind: str  # "title", "prompt" or "picker"
    text: str
    width: int


class LaneHeader(QWidget):
    """A lane's title and rate, and between them as many figures as fit."""

    rule_requested = Signal()

    def __init__(self, state: AppState, index: int) -> None:
        super().__init__()
        self._state = state
        self._index = index
        self._lane_state = LaneState(None)
        self._style = _STYLES[0]
        self._words: list[tuple[HeaderWord, QRect]] = []
        self._figures_box = QRect()  # the only part that changes from frame to frame
        self._shown_figures = ("", "")  # the rate, and what stands before it
        self._arranged_for: object = None
        self.picker = QToolButton(self, popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self.picker.setProperty("role", "dropdown")
        self.picker.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.picker.setAccessibleName(f"Learner and removal rule of lane {index + 1}")
        self.picker.setMenu(QMenu(self))
        self.picker.menu().aboutToShow.connect(self._fill_menu)
        self.settings = Button(f"Settings of lane {index + 1}", self.open_settings, "tune", "tight")
        self.settings.setParent(self)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    @property
    def rate(self) -> str:
        """The lane's latest rate as it is shown, or "" before the first step."""
        if self._lane_state.frame is None:
            return ""
        metric = self._state.view.options.metric
        curve = self._lane_state.frame.rates.get(metric)  # A score comes with the next frame.
        return metric_text(metric, curve.values[-1]) if curve and len(curve.steps) else ""

    @property
    def text(self) -> str:
        """All that the header shows, from left to right."""
        rate, figures = self._shown_figures
        parts = [word.text for word, _ in self._words] + [figures, rate]
        return " ".join(part for part in parts if part)

    def show_state(self, lane_state: LaneState) -> None:
        """Show a lane's latest figures."""
        if lane_state != self._lane_state:
            self._lane_state = lane_state
            self._show_figures()

    def arrange(self, width: float) -> None:
        """Choose the parts that fit a lane of this width, and place them."""
        document = self._state.document
        editable = "lanes" in self._state.view.options.controls
        lanes = (document.experiment.lanes, document.lane_titles, document.colour_indices)
        focus = self._state.selection.focus
        inputs = (width, editable, lanes, focus, colours_of(self), theme.scale)
        if inputs != self._arranged_for:
            self._arranged_for = inputs
            self._place_parts(int(width), editable)
            self.updateGeometry()
            self.update()
        self._show_figures()

    def open_settings(self) -> LaneSettings:
        """Open the popover with this lane's parameters, and return it."""
        popover = LaneSettings(self._state, self._index, self.window())
        popover.pop_up(self.mapToGlobal(QPoint(self.width(), self.height())))
        return popover

    def sizeHint(self) -> QSize:
        return QSize(100, _TOP + _line_height())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._state.selection.set_focus(self._index)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor(colours_of(self).surface))
            if self._index >= len(self._state.document.colour_indices):
                return
            if not self._figures_box.contains(event.rect()):
                self._paint_title(painter)
            self._paint_figures(painter)

    @property
    def _lane(self) -> Lane:
        return self._state.document.experiment.lanes[self._index]

    @property
    def _colour(self) -> str:
        return colours_of(self).lane(self._state.document.colour_indices[self._index])

    def _place_parts(self, width: int, editable: bool) -> None:
        experiment = self._state.document.experiment
        titles = list(zip(experiment.lanes, title_parts(experiment), strict=True))
        height = _line_height()
        left = theme.px(_MARKER_SIZE + _GAP)
        right = width - height - theme.px(_GAP) if editable else width
        for style in _STYLES:
            all_words = [_words_of(lane, parts, style, editable) for lane, parts in titles]
            widest = max(sum(word.width + theme.px(_GAP) for word in words) for words in all_words)
            rate_width = painting.text_width(_WIDEST_RATE, _RATE_SIZE, bold=True)
            if left + widest + (rate_width if style.has_rate else 0) <= right:
                break
        if not style.has_rate:
            right = width
        self._style = style
        self._figures_box = QRect(left + widest, _TOP, max(0, right - left - widest), height)
        self._words = []
        for word in all_words[self._index]:
            box = QRect(left, _TOP, min(word.width, right - left), height)
            self._words.append((word, box))
            left += word.width + theme.px(_GAP)
            if word.kind == "picker":
                self._place_picker(word.text, box)
        self.picker.setVisible(editable)
        self.settings.setVisible(editable and style.has_rate)
        self.settings.setGeometry(width - height, _TOP, height, height)

    def _place_picker(self, text: str, box: QRect) -> None:
        picker = self.picker
        size = self._style.title_size
        room = box.width() - theme.px(_PICKER_PADDING) + 1
        picker.setText(literal(theme.metrics(size, True).elidedText(text, painting.ELIDE, room)))
        picker.setGeometry(box)
        style_sheet = f"QToolButton {{ color: {self._colour}; }}"
        if style_sheet != picker.styleSheet():  # Setting it is slow.
            picker.setStyleSheet(style_sheet)
        picker.setFont(theme.font(size, bold=True))
        spec = LEARNERS.get(self._lane.learner)
        about = f"{lane_title(self._lane)}. {spec.summary if spec else 'It is not loaded.'}"
        picker.setToolTip(tip(f"{about} Click to choose another rule for whom to forget."))

    def _show_figures(self) -> None:
        """Word the figures, and have them painted if they read differently now."""
        titles = self._state.document.lane_titles
        if self._index >= len(titles):
            return
        rate = self.rate
        if self._lane_state.frame and not self._lane_state.failed:
            memory = self._state.document.experiment.memory
            figures = _figures_of(
                self._lane_state.frame, memory, self._state.view.options.in_lesson
            )
        else:
            figures = ["stopped" if self._lane_state.problem else "getting ready…"]
        self.setAccessibleName(", ".join([titles[self._index], rate, *figures]))
        self.setToolTip(" · ".join(figures))
        shown = (rate, self._figures_that_fit(figures, rate)) if self._style.has_rate else ("", "")
        if shown != self._shown_figures:
            self._shown_figures = shown
            self.update(self._figures_box)

    def _figures_that_fit(self, figures: list[str], rate: str) -> str:
        """Return the first figures, and unless the rate is cumulative a word on what it is."""
        room = float(self._figures_box.width())
        metric = []
        if rate:
            room -= painting.text_width(_WIDEST_RATE, _RATE_SIZE, bold=True) + theme.px(2 * _GAP)
            if word := metric_word(self._state.view.options.metric):
                metric = [word]
        for count in range(len(figures), -1, -1):
            text = " · ".join(figures[:count] + metric)
            if painting.text_width(text, _FIGURE_SIZE) <= room:
                return text
        return ""

    def _paint_title(self, painter: QPainter) -> None:
        colour_indices = self._state.document.colour_indices
        colour = self._colour
        in_focus = self._state.selection.focus == self._index and len(colour_indices) > 1
        painter.fillRect(0, 0, self.width(), _TOP - 2 if in_focus else 1, QColor(colour))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        size = theme.px(_MARKER_SIZE)
        at = QPointF(size / 2 + 1, _TOP + _line_height() / 2)
        painting.marker(painter, at, LANE_SYMBOLS[colour_indices[self._index]], size, colour)
        title_size = self._style.title_size
        for word, box in self._words:
            if word.kind == "title":
                painting.text(painter, QRectF(box), word.text, colour, size=title_size, bold=True)
            elif word.kind == "prompt":
                painting.text(painter, QRectF(box), word.text, colours_of(self).muted)

    def _paint_figures(self, painter: QPainter) -> None:
        rate, figures = self._shown_figures
        box = QRectF(self._figures_box)
        right = painting.Align.AlignRight
        if rate:
            used = painting.text(painter, box, rate, self._colour, right, _RATE_SIZE, bold=True)
            box.adjust(0, 0, -used - theme.px(2 * _GAP), 0)
        if figures:
            painting.text(painter, box, figures, colours_of(self).muted, right, _FIGURE_SIZE)

    def _fill_menu(self) -> None:
        menu = self.picker.menu()
        fill_learner_menu(
            menu, self._state, self._switch_learner, self.rule_requested.emit, self._lane.learner
        )
        menu.addAction("Settings of this lane…", self.open_settings)

    def _switch_learner(self, learner: str) -> None:
        document = self._state.document
        if self._index < len(document.experiment.lanes):  # It may have gone while River loaded.
            document.set_lane(self._index, self._lane.switched_to(learner))


def _line_height() -> int:
    return round(painting.line_height(_TITLE_SIZE)) + theme.px(5)


def _words_of(
    lane: Lane, parts: TitleParts, style: HeaderStyle, editable: bool
) -> list[HeaderWord]:
    """Return the pieces of a lane's title, from left to right."""

    def word(kind: str, text: str) -> HeaderWord:
        if kind == "prompt":
            return HeaderWord(kind, text, math.ceil(painting.text_width(text)))
        width = math.ceil(painting.text_width(text, style.title_size, bold=True))
        padding = theme.px(_PICKER_PADDING) if kind == "picker" else 0
        return HeaderWord(kind, text, width + padding)

    # Where a title may be cut short, what tells it from others of its learner must come first.
    title = str(parts)
    if not style.has_rate and parts.learner and parts.settings:
        title = f"{capitalised(parts.settings)}, {parts.learner}"
    if not editable:
        return [word("title", title)]
    if style.is_merged:
        return [word("picker", title)]
    words = [word("picker", learner_title(lane))]
    if style.has_prompt and is_removal_rule(lane.learner):
        words.insert(0, word("prompt", _PROMPT))
    if not parts.learner:
        words.insert(0, word("title", parts.settings))
    elif parts.settings:
        words.append(word("title", parts.settings))
    return words


def _figures_of(lane: LaneFrame, memory: int | None, in_lesson: bool) -> list[str]:
    """Return a lane's figures. The last are the first to be left out.

    A lesson shows no time, and bytes only if they are the budget.
    """
    if not lane.stores:
        stored = [] if lane.is_black_box else ["none stored"]
    elif lane.budget and memory is None:
        stored = [f"{lane.support_size:,} / {lane.budget:,} stored"]
    else:
        stored = [f"{lane.support_size:,} stored"]
    mistakes = counted(int(lane.trace.mistakes[lane.step]), "mistake")
    size = byte_size(lane.memory_bytes)
    if memory is None:
        figures = [*stored, mistakes] if in_lesson else [*stored, mistakes, size]
    else:
        budget = [f"B = {lane.budget:,}"] if lane.budget else []
        over = [] if lane.over_memory_at is None else [f"over {since(lane.over_memory_at)}"]
        figures = [*budget, size, *over, *stored, mistakes]
    if lane.step and not in_lesson:
        figures.append(f"{duration(lane.seconds_per_example)} a step")
    return figures
