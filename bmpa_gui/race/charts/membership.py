"""Which example was stored when. A learner that stores none shows its weights."""

import math
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF
from PySide6.QtGui import QImage, QPainter

from bmpa.pictures.frames import Frame, LaneFrame, Membership
from bmpa.types import Ints
from bmpa_gui.charts.chart import SMALL_TYPE, caption_height
from bmpa_gui.charts.chart_page import PictureSpec
from bmpa_gui.charts.chart_registry import ChartSpec
from bmpa_gui.charts.lane_chart import LaneChartData
from bmpa_gui.charts.plot_chart import PlotChart
from bmpa_gui.race.option_chips import OptionChips
from bmpa_gui.race.time_chart import NOT_REACHED, X_TITLE, TimeChart
from bmpa_gui.state.app_state import AppState
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.theme import faded, theme

_TITLE = "Who is stored"
_LEAST_HEIGHT = 101  # pixels, so that each slot of a budget of 100 has a row
_MOST_FRAMES_KEPT = 3
_AGE_SIZE = 0.95  # of the type
_LEAST_PARTED_ROW = 3.5  # Rows of at least so many pixels have a gap between them.
_LEAST_STAYS = (3, 8)  # A stay of so many pixels ends in a gap of one pixel, or of two.


class MembershipChart(TimeChart, PlotChart):
    """A row for each slot of the support set, with a bar for each stay.

    It scrolls with the latest steps, unless it is zoomed or set to the whole run. A click follows
    an example. On the page it is painted, with figures in place of axes. Exported, it has axes.
    """

    def __init__(self, state: AppState) -> None:
        super().__init__("Support-set membership", state)
        self.lane: LaneFrame | None = None
        self._colour_index = 0
        self._image: QImage | None = None
        self._slots = 1
        self._steps_dragged = 0.0  # the fraction of a step that a drag has yet to move
        self._stands_alone = False
        self._frames_kept = 0
        self.restyle()

    @property
    def shows_weights(self) -> bool:
        """Whether the learner has no support set, so that its weights are shown instead."""
        return self.lane is not None and not self.lane.stores

    @property
    def steps_shown(self) -> tuple[int, int]:
        if self.lane and self.lane.membership and not self.is_zoomed:
            return self.lane.membership.start, self.lane.membership.stop
        return super().steps_shown

    @property
    def age_text(self) -> str:
        """How long the stored examples have been there, or "" if there are none."""
        if self.lane is None or self.lane.typical_age is None:
            return ""
        return f"typical age {self.lane.typical_age:,}"

    def show_lane(self, shown: LaneChartData) -> None:
        """Show a lane's support set over time."""
        lane = shown.lane
        keeps_figures = self._may_keep_figures(shown.frame)
        self.frame = shown.frame
        self.lane = lane
        self._colour_index = shown.colour_index
        self._slots = shown.scales.slots
        if lane and lane.membership and lane.budget is None:
            self._slots = lane.membership.slots  # On the shared axis, it would dwarf the others.
        start, _ = self.steps_shown
        self.message = ""
        if shown.frame.step <= start and not self.shows_weights:
            self.message = NOT_REACHED if start else "Nothing is stored yet."
        self.lay_out()
        if keeps_figures:
            self.redraw()
        else:
            self.redraw_all()

    def lay_out(self) -> None:
        self._image = None
        if not self._stands_alone:
            self.spans = (self.steps_shown, (0, self._slots))
            return
        self.axis("bottom").set_labels(counts=True)
        self.axis("left").set_labels(names={slot - 0.5: f"{slot:,}" for slot in (1, self._slots)})
        self.set_spans(self.steps_shown, (0, self._slots))

    def stand_alone(self) -> None:
        if self.lane and not self.shows_weights:
            self._stands_alone = True
            self.show_axes("left", "bottom")

    def area_box(self) -> QRect:
        box = super().area_box()
        return box if self._stands_alone else box.adjusted(0, 0, 0, -caption_height())

    def paint(self, painter: QPainter, part: QRect) -> None:
        super().paint(painter, part)
        reaches_figures = part.bottom() > self.origin.y() + self.area.height()
        if reaches_figures and self.lane and self.lane.membership and not self._stands_alone:
            self._paint_figures(painter)

    def paint_under(self, painter: QPainter) -> None:
        if self.message:
            painter.setPen(theme.pen(self.colours.line))
            painter.drawRect(self.area.adjusted(0.5, 0.5, -0.5, -0.5))
        if self.lane is None:
            return
        if self.lane.membership:
            self._paint_stays(painter, self.lane.membership)
        elif self.lane.weights is not None:
            self._paint_weights(painter, painting.as_image(self.lane.weights))

    def paint_over(self, painter: QPainter) -> None:
        if not self.shows_weights:
            self._name_own_scale(painter)
            self._outline_followed_example(painter)
            self.paint_events(painter)
            self.paint_cursor(painter)

    def readout(self, step: int) -> list[tuple[str, str]]:
        example = None if self.pointer is None else self._example_at(self.pointer)
        if example is None or self.frame is None:
            return []
        stream = self.frame.stream
        name = stream.class_titles[stream.y[example]]
        return [
            (self.colours.text, f"example {example + 1:,}, class {name}"),
            (self.colours.muted, f"stored for {max(step - example - 1, 0):,} steps by then"),
        ]

    def clicked(self, pixel: QPointF) -> None:
        self.state.selection.follow(self._example_at(pixel))

    def wheel_turned(self, pixel: QPointF, factor: float) -> None:
        view = self.state.view
        start, _ = self.steps_shown
        view.zoom_time(self.steps_shown, max(start, self.step_at(pixel)), factor, self.axis_end)
        if factor > 1 and view.recent_steps:  # Zoomed all the way out, it must not jump back in.
            view.change(whole_membership=True)

    def dragged(self, shift: QPointF) -> None:
        start, stop = self.steps_shown
        self._steps_dragged -= shift.x() * (stop - start) / self.area.width()
        if steps := round(self._steps_dragged):
            self._steps_dragged -= steps
            self.state.view.show_steps(start + steps, stop - start, self.axis_end)

    def _may_keep_figures(self, frame: Frame) -> bool:
        """Return whether the figures below the chart may stay, as in most frames of fast play.

        Nobody can read figures that change in every frame, and text is slow to paint.
        """
        is_fast = self.state.playback.is_fast and not frame.stopped
        goes_on = self.frame is not None and self.frame.generation == frame.generation
        if is_fast and goes_on and self._frames_kept < _MOST_FRAMES_KEPT:
            self._frames_kept += 1
            return True
        self._frames_kept = 0
        return False

    def _paint_stays(self, painter: QPainter, membership: Membership) -> None:
        box = self.to_box(membership.start, 0, membership.stop - membership.start, membership.slots)
        if self._image is None:
            pixels = stay_pixels(membership, round(self.area.width()), round(box.height()))
            self._image = painting.as_image(pixels)
        is_reduced = (
            self._image.height() > box.height() + 1 or self._image.width() > box.width() + 1
        )
        painting.picture(painter, self._image, box, smooth=is_reduced)

    def _name_own_scale(self, painter: QPainter) -> None:
        """Say how high the chart reaches for a lane without a budget, which has its own scale."""
        if self.lane and self.lane.budget is None and not self._stands_alone:
            words = f"↑ {self._slots:,} slots"
            width = painting.text_width(words, SMALL_TYPE) + 2
            box = QRectF(0, 0, width, painting.line_height(SMALL_TYPE))
            painter.fillRect(box, faded(self.colours.surface, 0.85))
            painting.text(painter, box, words, self.colours.muted, size=SMALL_TYPE)

    def _paint_figures(self, painter: QPainter) -> None:
        """Paint the typical age below the chart and, if they fit beside it, the axis's ends."""
        box = QRectF(0, self.height() - caption_height(), self.area.width(), caption_height())
        colour = self.colours.lane(self._colour_index)
        centred = painting.Align.AlignHCenter
        painting.text(painter, box, self.age_text, colour, centred, _AGE_SIZE, bold=True)
        start, stop = self.steps_shown
        # The room is judged by the largest figures of this axis, so that the ends do not flicker.
        widest_age = painting.text_width(f"typical age {self.axis_end:,}", _AGE_SIZE, bold=True)
        widest_end = painting.text_width(f"step {max(stop, self.axis_end):,} ", SMALL_TYPE)
        if widest_age + 2 * widest_end < box.width():
            muted = self.colours.muted
            painting.text(painter, box, f"step {start:,}", muted, size=SMALL_TYPE)
            painting.text(painter, box, f"{stop:,}", muted, painting.Align.AlignRight, SMALL_TYPE)

    def _paint_weights(self, painter: QPainter, image: QImage) -> None:
        words = "No examples stored. Its weights, by class:"
        if painting.text_width(words) > self.area.width():
            words = "Weights only:"
        line = QRectF(3, 0, self.area.width() - 3, painting.line_height())
        painting.text(painter, line, words, self.colours.muted)
        below = self.area.adjusted(1, line.height(), -theme.px(8), 0)
        painting.picture(painter, image, below, smooth=False)

    def _outline_followed_example(self, painter: QPainter) -> None:
        if self.lane is None or self.lane.storage_interval is None:
            return
        slot, joined, left = self.lane.storage_interval
        steps = (left or self.lane.step) - joined + 1
        box = self.to_box(joined - 1, slot, steps, 1).adjusted(-2, -2, 2, 2)
        for pen in (theme.pen(self.colours.surface, 3.5), theme.pen(self.colours.text, 1.5)):
            painter.setPen(pen)
            painter.drawRoundedRect(box, 2, 2)

    def _example_at(self, pixel: QPointF) -> int | None:
        if self.lane is None or self.lane.membership is None:
            return None
        membership = self.lane.membership
        step, slot = self.to_data(pixel)
        rows, columns = membership.image.shape
        row = int(slot * rows / membership.slots)
        column = math.floor(
            (step - membership.start) * columns / (membership.stop - membership.start)
        )
        if row >= rows or not 0 <= column < membership.occupants.shape[1]:
            return None
        example = int(membership.occupants[row, column])
        return example if example >= 0 else None


def stay_pixels(membership: Membership, width: int, height: int) -> Ints:
    """Return the picture enlarged to at least this size, with gaps between slots and stays."""
    rows, columns = membership.image.shape
    width = max(width, columns)
    height = max(height, rows)
    column_of_x = np.arange(width) * columns // width
    pixels = membership.image[:, column_of_x]
    ids = membership.occupants[:, column_of_x[column_of_x < membership.occupants.shape[1]]]
    last = ids.shape[1] - 1
    for gap, least in enumerate(_LEAST_STAYS):
        if least <= last:
            here = ids[:, least - 1 : last]
            ends = (here != ids[:, least:]) & (here == ids[:, : last - least + 1])
            pixels[:, least - 1 - gap : last - gap][ends] = 0
    row_of_y = np.arange(height)[::-1] * rows // height  # The first slot is at the bottom.
    picture: Ints = pixels[row_of_y]
    if height >= _LEAST_PARTED_ROW * rows:
        picture[:-1][row_of_y[:-1] != row_of_y[1:]] = 0
    return picture


def _make_chips(state: AppState) -> OptionChips:
    chips = OptionChips(state.view)
    explanation = "Scroll with the latest steps, so that single stays can be seen."
    chips.add_choice("Latest steps", explanation, whole_membership=False, time_range=None)
    chips.add_choice("Whole run", "Show every step so far.", whole_membership=True, time_range=None)
    return chips


def _caption(frame: Frame, state: AppState) -> tuple[str, str]:
    key = "a row for each slot, a bar for each stay; colour is the class"
    recent_steps = state.view.recent_steps
    if recent_steps and frame.step > recent_steps:
        return _TITLE, f"in the last {recent_steps:,} steps; {key}"
    return _TITLE, key


def _describe_picture(chart: MembershipChart, default: PictureSpec) -> PictureSpec:
    picture = replace(default, class_legend=True)
    if chart.shows_weights:
        return replace(picture, title="Weights", remark="", x_title="feature", y_title="class")
    remark = "; ".join(filter(None, [default.remark, chart.age_text]))
    return replace(picture, remark=remark, x_title=X_TITLE, y_title="slot")


CHART = ChartSpec(
    name="membership",
    title=_TITLE,
    make=MembershipChart,
    caption=_caption,
    height=20,
    least_height=lambda: _LEAST_HEIGHT + caption_height(),
    has_content=lambda lane: lane.stores or not lane.is_black_box,
    nothing_to_show="these learners do not tell what they store",
    make_tools=_make_chips,
    needs=frozenset({"membership"}),
    exported_height=145,
    describe_picture=_describe_picture,
)
