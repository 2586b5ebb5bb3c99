"""The body of the Step page: the stages of one step, side by side."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QPoint, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from bmpa.learners.stages import Stage
from bmpa.pictures.step_images import StepView
from bmpa.pictures.view_options import STEP_ROW
from bmpa_gui.charts.chart import Chart
from bmpa_gui.state.app_state import AppState
from bmpa_gui.step.bar_chart import BarChart
from bmpa_gui.step.code_view import CodeView
from bmpa_gui.step.cost_chart import CostChart
from bmpa_gui.step.explained_step import ExplainedStep
from bmpa_gui.step.footer import StepFooter
from bmpa_gui.step.loss_chart import LossChart
from bmpa_gui.step.stage_chart import StageChart
from bmpa_gui.step.stage_column import ProjectColumn, StageColumn
from bmpa_gui.step.stage_layout import choose_layout
from bmpa_gui.step.stage_map import StageMapChart
from bmpa_gui.step.stage_text import StageText, describe_stages
from bmpa_gui.step.symbols import Symbol
from bmpa_gui.widgets.basic import column, row
from bmpa_gui.widgets.theme import theme

_COLUMN_GAP = 16
_SMALLEST_LISTED_SHARE = 0.001
_MOST_OF_HEIGHT_FOR_CODE = 0.46


class StagePanel(QWidget):
    """A column for each stage of the step that it is given.

    Below the columns are the code of the step, if it is asked for, and a footer.
    """

    menu_requested = Signal(object, QPoint)  # the chart, and the position on the screen

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._view = state.view
        self.step: ExplainedStep | None = None
        self.texts: list[StageText] = []  # one for each of the step's stages
        self.svgs: Mapping[str, str] = {}  # of the formulas, by their LaTeX
        self.pointed_symbol: Symbol | None = None
        self._pointed_stage = 0  # the one that the pointer was over last
        self._progress_in_view = 1.0  # what the view's option was when it was last read
        self._score_chart = BarChart(state.selection)
        self._loss_chart = LossChart()
        self._new_score_chart = BarChart(state.selection)
        self._cost_chart = CostChart(state.selection)
        self._change_chart = BarChart(state.selection)
        self._share_chart = BarChart(state.selection)
        maps = [StageMapChart(state, stage) for stage in Stage]
        project_column = ProjectColumn(maps[Stage.PROJECT], self._share_chart)
        self._columns = [
            StageColumn(maps[Stage.PREDICT], [self._score_chart]),
            StageColumn(maps[Stage.UPDATE], [self._loss_chart, self._new_score_chart]),
            StageColumn(maps[Stage.REMOVE], [self._cost_chart, self._change_chart]),
            project_column,
        ]
        self.triangle = project_column.triangle
        self.scrubber = project_column.scrubber
        self.code = CodeView()
        self.footer = StepFooter(state.view)
        layout = column(row(*self._columns, spacing=_COLUMN_GAP), self.code, self.footer, spacing=2)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

        for stage, stage_column in enumerate(self._columns):
            stage_column.double_clicked.connect(partial(self.toggle_enlarged, stage))
            stage_column.menu_requested.connect(self.menu_requested)
            stage_column.entered.connect(partial(self._on_stage_entered, stage))
            stage_column.symbol_pointed.connect(self._on_symbol_pointed)
        self.scrubber.came_to_rest.connect(self._on_scrubber_at_rest)
        state.view.changed.connect(self._on_view_changed)
        state.selection.changed.connect(self._on_selection_changed)
        theme.changed.connect(self._lay_out)
        self._on_view_changed()

    @property
    def columns(self) -> list[StageColumn]:
        """The columns that the step uses."""
        return self._columns[: len(self.texts)]

    @property
    def enlarged(self) -> int | None:
        """The stage that fills the panel, or None if all are shown."""
        row_name, stage = self._view.options.maximised or ("", None)
        is_a_stage = row_name == STEP_ROW and stage in range(len(self.texts) or len(Stage))
        return stage if is_a_stage else None

    @property
    def current_stage(self) -> int:
        """The stage whose code is marked: the enlarged one, or else the last one pointed at."""
        if self.enlarged is not None:
            return self.enlarged
        return min(self._pointed_stage, len(self.texts) - 1)

    @property
    def shows_code(self) -> bool:
        return self._view.options.step_code

    @property
    def wanted_view(self) -> StepView:
        """How the lane should draw the step, for the slider and the enlarged stage."""
        return StepView(self.scrubber.progress, self.enlarged)

    @property
    def charts(self) -> list[Chart]:
        """The charts of the stages on show, also any for which the window is too small."""
        shown = self.columns if self.enlarged is None else self.columns[self.enlarged :][:1]
        return [chart for stage_column in shown for chart in stage_column.charts]

    @property
    def latex_parts(self) -> list[str]:
        """The LaTeX of all the step's formulas, and of each of their symbols."""
        formulas = [formula for text in self.texts for formula in text.formulas]
        symbols = [symbol.latex for text in self.texts for symbol in text.symbols]
        return [part for formula in formulas for part in formula.parts] + symbols

    @property
    def is_typeset(self) -> bool:
        """Whether every formula is shown in full."""
        return all(part in self.svgs for part in self.latex_parts)

    def stage_of(self, chart: Chart) -> int:
        """Return the stage that a chart belongs to."""
        return next(stage for stage, each in enumerate(self.columns) if chart in each.charts)

    def show_step(self, step: ExplainedStep) -> None:
        """Show a step. Its formulas are shown as far as the present SVGs cover them."""
        self.step = step
        self.texts = describe_stages(
            step.explanation, step.frame.data_map, step.progress, step.is_by_hand
        )
        charts = self._fill_charts(step)
        for stage_column, text, chart in zip(self.columns, self.texts, charts, strict=True):
            stage_column.show_stage(step, text, chart)
        self._refresh_columns()
        self.set_svgs(self.svgs)

    def set_svgs(self, svgs: Mapping[str, str]) -> None:
        """Paint the formulas from these SVGs, which are listed by their LaTeX."""
        self.svgs = svgs
        for stage_column, text in zip(self.columns, self.texts, strict=True):
            stage_column.show_formulas(text, svgs)

    def prepare_for_export(self, original: "StagePanel") -> None:
        """Take over another panel's formulas and current stage, and leave out the controls."""
        self.set_svgs(original.svgs)
        self._pointed_stage = original._pointed_stage
        self.scrubber.hide()
        self.footer.hide()
        self.code.hide_scroll_bars()

    def toggle_enlarged(self, stage: int) -> None:
        """Let a stage fill the panel, or show all stages again if one does."""
        self._view.change(maximised=(STEP_ROW, stage) if self.enlarged is None else None)

    def enlarge_next(self) -> None:
        """Let the next stage fill the panel, and after the last one show them all again."""
        stage = 0 if self.enlarged is None else self.enlarged + 1
        self._view.change(maximised=(STEP_ROW, stage) if stage < len(self.texts) else None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    # Filling the charts

    def _fill_charts(self, step: ExplainedStep) -> list[StageChart]:
        """Choose and fill a chart for each stage, according to what the learner reports."""
        explanation = step.explanation
        stream = step.frame.stream
        self._score_chart.show_scores(stream, explanation.scores, explanation.label)
        charts: list[StageChart] = [self._score_chart]
        if explanation.update is None:
            self._new_score_chart.show_scores(stream, explanation.scores_after, explanation.label)
            charts.append(self._new_score_chart)
        else:
            self._loss_chart.show_step(explanation, stream.class_titles)
            charts.append(self._loss_chart)
        if explanation.projects is None:
            self._fill_change_chart(step)
            charts.append(self._change_chart)
        else:
            self._cost_chart.show_step(explanation, stream)
            self._fill_project_charts(step)
            charts += [self._cost_chart, self._share_chart]
        return charts

    def _fill_change_chart(self, step: ExplainedStep) -> None:
        explanation = step.explanation
        changes = explanation.changes
        if not len(changes.sizes):
            self._change_chart.show_message("No weight has changed.")
        elif step.lane.stores:
            notes = {} if explanation.removed is None else {explanation.removed: "left"}
            notes[explanation.example] = "new"
            self._change_chart.show_examples(
                step.frame.stream, changes.owners, changes.sizes, notes
            )
        else:
            self._change_chart.show_classes(step.frame.stream, changes.owners, changes.sizes)

    def _fill_project_charts(self, step: ExplainedStep) -> None:
        removal = step.explanation.removal
        stream = step.frame.stream
        self.scrubber.setEnabled(removal is not None)
        if removal is None:
            has_rival = len(stream.classes) > 1
            hint = "Press X to go to the next removal." if has_rival else "There will be none."
            self.triangle.show_message(hint)
            self._share_chart.show_message("There is no weight to share.")
            return
        self.triangle.show_triangle(removal.triangle, step.progress)
        listed = abs(removal.shares) >= _SMALLEST_LISTED_SHARE
        if listed.any():
            ids, shares = removal.remaining_ids[listed], removal.shares[listed]
            newcomer = step.explanation.example
            self._share_chart.show_shares(stream, ids, shares, newcomer, step.progress)
        else:
            self._share_chart.show_message("None: no stored example is like it.")

    # Following the pointer, the slider and the view

    def _on_symbol_pointed(self, symbol: Symbol | None) -> None:
        if symbol == self.pointed_symbol:
            return
        self.pointed_symbol = symbol
        self.footer.definition.show_symbols([symbol] if symbol else [], self.svgs)
        for stage_column in self._columns:
            stage_column.highlight(symbol)

    def _on_stage_entered(self, stage: int) -> None:
        self._pointed_stage = stage
        self._refresh_code()

    def _on_scrubber_at_rest(self) -> None:
        # Each change of the view makes the lanes draw a frame, so it is not told of every move.
        if self.scrubber.progress != self._progress_in_view:
            self._progress_in_view = self.scrubber.progress
            self._view.change(projection_progress=self.scrubber.progress)

    def _on_selection_changed(self) -> None:
        if self.step:
            self.show_step(self.step)  # The maps and the bars mark the followed example.

    def _on_view_changed(self) -> None:
        progress = self._view.options.projection_progress
        if progress != self._progress_in_view:
            self._progress_in_view = progress
            self.scrubber.put_at(progress)
        self._refresh_columns()

    def _refresh_columns(self) -> None:
        """Bring the columns in line with the step and the view."""
        if self.step is None:
            return
        for stage, stage_column in enumerate(self._columns):
            stage_column.setVisible(stage < len(self.texts) and self.enlarged in (None, stage))
        self._refresh_code()
        self._lay_out()

    def _refresh_code(self) -> None:
        source = self.step.images.source if self.step else None
        has_marks = source is not None and any(line.stages for line in source.lines)
        self.code.setVisible(self.shows_code)
        if self.shows_code and self.step:
            self.code.show_source(source, self.texts, self.current_stage)
        for stage, stage_column in enumerate(self.columns):
            is_current = stage == self.current_stage
            stage_column.heading.set_marked(self.shows_code and has_marks and is_current)

    def _lay_out(self) -> None:
        """Choose the size of the type, and which parts of the stages there is room for."""
        is_enlarged = self.enlarged is not None
        column_count = 1 if is_enlarged else len(self.columns or self._columns)
        width = (self.width() + _COLUMN_GAP) / column_count - _COLUMN_GAP
        height = self.height()
        if self.shows_code:
            self.code.fit(self.size(), round(_MOST_OF_HEIGHT_FOR_CODE * height))
            height -= self.code.height()
        layout = choose_layout(width / theme.scale, height / theme.scale, is_enlarged)
        for stage_column in self._columns:
            stage_column.set_layout(layout)
        self.footer.set_enlarged(is_enlarged)
