"""The Step page. It shows what it is given: StepUpdater decides what that is."""

from PySide6.QtCore import QEvent, QObject, QSize, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from bmpa.errors import BmpaError
from bmpa.lessons.lesson import Mark
from bmpa.pictures.frames import Frame, LaneFrame
from bmpa_gui.charts.chart import Chart
from bmpa_gui.charts.chart_page import ChartPage, PictureSpec
from bmpa_gui.state.app_state import AppState
from bmpa_gui.step.explained_step import ExplainedStep
from bmpa_gui.step.header import StepHeader
from bmpa_gui.step.notice import StepNotice
from bmpa_gui.step.stage_panel import StagePanel
from bmpa_gui.step.stage_text import TRIANGLE_CAPTION
from bmpa_gui.widgets.basic import column
from bmpa_gui.widgets.formatting import example_name

_EXPORT_SIZE = QSize(1200, 780)
_EXPORT_SIZE_WITH_CODE = QSize(1200, 1080)


class StepPage(ChartPage):
    """A header above the stages of one step, which a notice may cover."""

    entered = Signal()  # The user has come from another page.
    left = Signal()

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._playback = state.playback
        self._selection = state.selection
        self.header = StepHeader(state.document, state.selection, state.playback)
        self.panel = StagePanel(state)
        self.unexplained: LaneFrame | None = None  # set if the latest question about a step failed
        self.notice = StepNotice(state.playback, self)
        self.notice.show_message("")  # There are no stages to show yet.
        self.setLayout(column(self.header, self.panel, margins=(12, 5, 12, 2)))
        self.panel.installEventFilter(self)

    @property
    def current_step(self) -> ExplainedStep | None:
        """The step in the panel, if it is of the lane in focus and the playhead is at it."""
        step = self.panel.step
        return step if step and self.is_at_playhead(step.lane) else None

    def is_in_focus(self, lane: LaneFrame) -> bool:
        """Return whether `lane` shows the run of the lane in focus, at whichever step."""
        frame = self._playback.current_frame
        if frame is None:
            return False
        in_focus = frame.lanes[self._selection.focus].frame
        return in_focus is not None and in_focus.run_id == lane.run_id

    def is_at_playhead(self, lane: LaneFrame) -> bool:
        """Return whether `lane` shows the run of the lane in focus, at the playhead's step."""
        return self.is_in_focus(lane) and lane.step == self._playback.step

    def name_step(self, step: ExplainedStep) -> None:
        """Put the step's example in the header, and say so if the playhead has passed it."""
        explanation = step.explanation
        if self._playback.playing and not self.is_at_playhead(step.lane):
            remark = "a snapshot: pause to catch up"
        else:
            remark = f"class {step.frame.stream.class_titles[explanation.label]}"
        self.header.caption.set(f"Example {example_name(explanation.example)}", remark)

    # What every page of charts offers

    def charts(self) -> list[Chart]:
        return self.panel.charts

    def marked_widgets(self, mark: Mark) -> list[QWidget]:
        return [stage for index, stage in enumerate(self.panel.columns) if index == mark.stage]

    def maximise_next(self) -> None:
        self.panel.enlarge_next()

    def is_ready_to_export(self, frame: Frame) -> bool:
        state = frame.lanes[self._selection.focus]
        if frame.step == 0 or state.problem or (state.frame and state.frame.is_black_box):
            raise BmpaError("this page has no step to show")
        if self.unexplained and self.is_at_playhead(self.unexplained):
            raise BmpaError("this step cannot be explained")
        step = self.current_step
        is_drawn = step is not None and step.images.view == self.panel.wanted_view
        return is_drawn and self.panel.is_typeset

    def copy_for_export(self, state: AppState, parent: QWidget) -> "StepPage":
        step = self.panel.step
        assert step is not None
        copy = StepPage(state)  # It gets no StepUpdater, so it asks for nothing.
        copy.setParent(parent)
        copy.panel.prepare_for_export(self.panel)
        copy.panel.show_step(step)
        copy.name_step(step)
        copy.notice.hide()
        return copy

    def describe_page(self, frame: Frame) -> PictureSpec:
        size = _EXPORT_SIZE_WITH_CODE if self.panel.shows_code else _EXPORT_SIZE
        return PictureSpec("Step", size, lane=self._selection.focus)

    def describe_chart(self, chart: Chart, frame: Frame) -> PictureSpec:
        lane = self._selection.focus
        if chart is self.panel.triangle:
            title, remark = TRIANGLE_CAPTION
            return PictureSpec(title, self.panel.triangle.export_size(), lane, remark)
        for stage, text in zip(self.panel.columns, self.panel.texts, strict=True):
            if chart is stage.map:
                title, remark = text.map_caption
                remark = f"{remark}. {text.sentence}" if remark else text.sentence
                return PictureSpec(title, stage.map.export_size(), lane, remark, class_legend=True)
            if chart is stage.chart:
                title, remark = text.chart_caption
                size = stage.chart.export_size()
                return PictureSpec(
                    title, size, lane, remark, stage.chart.x_title, stage.chart.y_title
                )
        raise BmpaError("this chart is no longer on the page")

    # Qt's events

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():  # A spontaneous event comes from restoring the whole window.
            self.entered.emit()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.left.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Keep the notice exactly over the panel."""
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Move):
            self.notice.setGeometry(self.panel.geometry())
        return False
