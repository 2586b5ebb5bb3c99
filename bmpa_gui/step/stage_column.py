"""The columns of the Step page, each of which shows one stage of the step."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import QPoint, Signal
from PySide6.QtGui import QEnterEvent, QMouseEvent
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QWidget

from bmpa_gui.charts.chart import Chart
from bmpa_gui.charts.triangle_chart import TriangleChart
from bmpa_gui.step.explained_step import ExplainedStep
from bmpa_gui.step.formula_view import FormulaView, SymbolList
from bmpa_gui.step.scrubber import ProjectionScrubber
from bmpa_gui.step.stage_chart import StageChart
from bmpa_gui.step.stage_heading import StageHeading
from bmpa_gui.step.stage_layout import StageLayout
from bmpa_gui.step.stage_map import StageMapChart
from bmpa_gui.step.stage_text import TRIANGLE_CAPTION, StageText
from bmpa_gui.step.symbols import Symbol, Target
from bmpa_gui.widgets.basic import Caption, column, row

_DOWNWARDS = QBoxLayout.Direction.TopToBottom
_RIGHTWARDS = QBoxLayout.Direction.LeftToRight
_GAP_BELOW = 3  # pixels between two parts of a stage
_GAP_BESIDE = 16
# These are the sides of the triangle that a symbol highlights.
_SIDES = {Target.DROP_ERROR: ["removed"], Target.PROJECTION_ERROR: ["error"]}


class _Section(QWidget):
    """A part of a stage. Its size depends on its stretch, and not on its content."""

    def __init__(self, *parts: QWidget) -> None:
        super().__init__()
        self.box = column(*parts, spacing=_GAP_BELOW)
        self.setLayout(self.box)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)


class StageColumn(QWidget):
    """One stage's heading, map, chart, formulas and symbols.

    It holds every chart that its stage may need, and shows the one that suits the learner.
    """

    double_clicked = Signal()
    menu_requested = Signal(object, QPoint)  # the chart, and the position on the screen
    entered = Signal()  # by the pointer
    symbol_pointed = Signal(object)  # a Symbol, or None

    def __init__(self, stage_map: StageMapChart, charts: Sequence[StageChart]) -> None:
        super().__init__()
        self.heading = StageHeading(stage_map.stage_index)
        self.map = stage_map
        self.chart = charts[0]  # the one in use
        self.formulas = FormulaView()
        self.symbol_list = SymbolList()
        self._charts = charts
        self._layout: StageLayout | None = None
        self._map_caption = Caption()
        self._chart_caption = Caption()
        self._map_section = _Section(self._map_caption, stage_map)
        self._chart_section = _Section(self._chart_caption, *charts)
        self._all_charts_section = _Section(self._chart_section)
        self._pictures = column(self._map_section, self._all_charts_section)
        mathematics = row(self.formulas, self.symbol_list)
        _divide(mathematics, _RIGHTWARDS, (1, 2))
        layout = column(self.heading, self._pictures, mathematics, spacing=_GAP_BELOW)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        for chart in (stage_map, *charts):
            self._connect_chart(chart)
        self.formulas.pointed.connect(self.symbol_pointed)
        self.symbol_list.pointed.connect(self.symbol_pointed)

    @property
    def charts(self) -> list[Chart]:
        """The map, and the charts in use."""
        return [self.map, self.chart]

    def show_stage(self, step: ExplainedStep, text: StageText, chart: StageChart) -> None:
        """Show a stage's map and words, and choose which of the column's charts goes with them."""
        self.map.show_step(step)
        self.chart = chart
        for each in self._charts:
            each.setVisible(each is chart)
        self.heading.show_text(text)
        title, remark = text.map_caption
        self._map_caption.set(title, "  ·  ".join(filter(None, [remark, *self.map.key()])))
        self._chart_caption.set(*text.chart_caption)
        self.map.setAccessibleName(text.map_caption.title)
        chart.setAccessibleName(text.chart_caption.title)

    def show_formulas(self, text: StageText, svgs: Mapping[str, str]) -> None:
        """Show a stage's formulas and symbols, as far as they have been typeset."""
        self.formulas.show_formulas(text.formulas, svgs)
        self.symbol_list.show_symbols(text.symbols, svgs)

    def highlight(self, symbol: Symbol | None) -> None:
        """Highlight a symbol and what it stands for, or with None nothing."""
        self.formulas.highlight(symbol)
        self.symbol_list.highlight(symbol)
        target = symbol.target if symbol else None
        self.map.highlight(target)
        for chart in self._charts:
            chart.highlight(target)

    def set_layout(self, layout: StageLayout) -> None:
        """Size the type, and arrange the parts for which there is room."""
        self.heading.set_text_size(layout.font_scale, layout.sentence_lines)
        self.formulas.set_font_scale(layout.font_scale)
        self.symbol_list.set_row_count(max(layout.symbol_rows, 1))
        for caption in self.findChildren(Caption):  # The theme's type may have changed.
            caption.updateGeometry()
        if layout != self._layout:
            self._layout = layout
            self._arrange(layout)

    def enterEvent(self, event: QEnterEvent) -> None:
        self.entered.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.double_clicked.emit()

    def _connect_chart(self, chart: Chart) -> None:
        chart.double_clicked.connect(self.double_clicked)
        chart.menu_requested.connect(partial(self.menu_requested.emit, chart))

    def _arrange(self, layout: StageLayout) -> None:
        self._all_charts_section.setVisible(layout.shows_charts)
        self.symbol_list.setVisible(layout.symbol_rows > 0)
        if layout.is_enlarged:
            _divide(self._pictures, _RIGHTWARDS, (3, 2) if layout.stacks_charts else (2, 3))
        else:
            _divide(self._pictures, _DOWNWARDS, (10, 11) if layout.shows_shares else (1, 1))


class ProjectColumn(StageColumn):
    """The last stage, which also has the right triangle and the slider that projects."""

    def __init__(self, stage_map: StageMapChart, share_chart: StageChart) -> None:
        super().__init__(stage_map, [share_chart])
        self.scrubber = ProjectionScrubber()
        self.triangle = TriangleChart()
        self.triangle.setAccessibleName(TRIANGLE_CAPTION.title)
        caption = Caption()
        caption.set(*TRIANGLE_CAPTION)
        self._triangle_section = _Section(self.scrubber, caption, self.triangle)
        self._all_charts_section.box.insertWidget(0, self._triangle_section)
        self._connect_chart(self.triangle)

    @property
    def charts(self) -> list[Chart]:
        return [self.map, self.triangle, self.chart]

    def highlight(self, symbol: Symbol | None) -> None:
        super().highlight(symbol)
        self.triangle.highlight_sides(_SIDES.get(symbol.target, []) if symbol else [])

    def _arrange(self, layout: StageLayout) -> None:
        super()._arrange(layout)
        self._chart_section.setVisible(layout.shows_shares)
        direction = _DOWNWARDS if layout.stacks_charts else _RIGHTWARDS
        _divide(self._all_charts_section.box, direction, (3, 2))
        self._all_charts_section.box.setSpacing(_GAP_BESIDE // 2)
        # The slider is always just below the map. Above the triangle it leaves the maps level.
        if layout.is_enlarged or not layout.shows_charts:
            self._map_section.box.addWidget(self.scrubber)
        else:
            self._triangle_section.box.insertWidget(0, self.scrubber)


def _divide(box: QBoxLayout, direction: QBoxLayout.Direction, stretches: Sequence[int]) -> None:
    """Lay a box's parts out in a direction, with its room divided in these proportions."""
    box.setDirection(direction)
    box.setSpacing(_GAP_BELOW if direction == _DOWNWARDS else _GAP_BESIDE)
    for index, stretch in enumerate(stretches):
        box.setStretch(index, stretch)
