"""The Race page: the problem, the charts of all lanes, and a column for each lane below."""

from functools import partial

from PySide6.QtCore import QPoint, QSize, Signal
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from bmpa.lessons.lesson import LANE_HEADER, Mark
from bmpa.pictures.frames import Frame, LaneState
from bmpa_gui.charts.chart import Chart
from bmpa_gui.charts.chart_page import ChartPage, PictureSpec
from bmpa_gui.charts.chart_registry import ChartSpec, chart_specs
from bmpa_gui.charts.lane_chart import LaneChartData, shared_scales
from bmpa_gui.charts.legend import ClassLegend
from bmpa_gui.race.charts.model import RaceModelChart
from bmpa_gui.race.lane_header import LaneHeader
from bmpa_gui.race.lane_name import LaneName
from bmpa_gui.race.measure_tools import MeasureTools
from bmpa_gui.race.option_chips import OptionChips
from bmpa_gui.race.problem_line import ProblemLine
from bmpa_gui.race.row_layout import GridRow, RaceGrid, column_width
from bmpa_gui.state.app_state import AppState
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.basic import Button, Caption, label, row, tip
from bmpa_gui.widgets.theme import theme

RACE = "Race"
_MOST_LANES_PER_FRAME = 3  # With more lanes, half are redrawn in each frame while they play.
_ROOMY_ROW_HEIGHT = 240  # With fewer pixels for each row of charts, a caption gives way.
_CAPTION_SIZE = 1.08  # of the type of a chart's title
_SMALLEST_PAGE_SIZE = QSize(400, 240)
_EXPORTED_CHART_SIZE = QSize(560, 280)
_LEAST_EXPORTED_PAGE_SIZE = QSize(1100, 420)
_EXPORTED_LANE_WIDTH = 270
_EXPORTED_HEADER_HEIGHT = 70  # for the top line and the lanes' headers


class ChartCaption(Caption):
    """A caption that leaves out the last clauses of a remark that does not fit."""

    def __init__(self) -> None:
        super().__init__(title_size=_CAPTION_SIZE)

    def shown_remark(self, room: float) -> str:
        clauses = self.remark.split("; ")
        while clauses and painting.text_width("; ".join(clauses)) > room:
            clauses.pop()
        return "; ".join(clauses)


class RowHeading(QWidget):
    """The caption above a row of charts, with the row's tools beside it."""

    def __init__(self, spec: ChartSpec, state: AppState) -> None:
        super().__init__()
        self.caption = ChartCaption()
        tools = [spec.make_tools(state)] if spec.make_tools else []
        self.setLayout(row(self.caption, *tools, spacing=2))


class LaneColumn:
    """One lane's widgets: its header, the reason if it stopped, and charts."""

    def __init__(self, state: AppState, index: int) -> None:
        self.index = index
        self.header = LaneHeader(state, index)
        self.problem = label(role="error", wrap=True)
        self.charts: dict[str, Chart] = {}  # those that have been made so far
        self.names: dict[str, LaneName] = {}  # by row, for a chart that is not below the header
        self._drawn_from: object = None

    def invalidate(self) -> None:
        """Make the next `show_lane` draw the charts even if the lane has not changed."""
        self._drawn_from = None

    def show_lane(
        self, lane_state: LaneState, shown: LaneChartData, is_steady: bool, map_waits: bool
    ) -> None:
        """Show a lane's charts if it has changed. With `map_waits`, its map is left as it is."""
        frame = shown.frame
        inputs = (
            lane_state,
            frame.data_map,
            frame.axis_end,
            frame.experiment.events,
            shown.scales,
            is_steady,  # What was left out in steady play is drawn once that ends.
        )
        if inputs == self._drawn_from:
            return
        self._drawn_from = inputs
        self.problem.setText(lane_state.problem)
        self.show_or_hide_problem()
        for chart in self.charts.values():
            waits = map_waits and isinstance(chart, RaceModelChart)
            if not chart.isHidden() and not waits:
                chart.show_lane(shown)

    def show_or_hide_problem(self) -> None:
        """Give the problem a line only while there is one."""
        self.problem.setVisible(bool(self.problem.text()) and not self.header.isHidden())


class RacePage(ChartPage):
    """A row for each registered chart that the view options switch on."""

    menu_requested = Signal(object, str, object, QPoint)  # the chart, its row, its lane or None
    rule_requested = Signal(int)  # The user wants to load a rule into this lane.
    painted = Signal(object, bool)  # a place on a drawing, and whether it begins a stroke

    def __init__(self, state: AppState, parent: QWidget | None = None) -> None:
        super().__init__()
        self.setParent(parent)
        self.state = state
        self.columns: list[LaneColumn] = []
        self._specs = {spec.name: spec for spec in chart_specs()}
        self._headings = {name: RowHeading(spec, state) for name, spec in self._specs.items()}
        self._wide_charts: dict[str, Chart] = {}  # those that show all lanes
        self._places: dict[Chart, tuple[str, int | None]] = {}  # each chart's row and lane
        self.problem_line = ProblemLine()
        self._zoom_button = Button("Reset zoom (Esc)", state.view.reset_zoom, role="chip")
        self._zoom_button.setCheckable(True)
        self._zoom_button.setToolTip(tip("On any chart or map, the wheel zooms and a drag pans."))
        self._top_line_extras = row()
        top_row = row(self.problem_line, self._top_line_extras, self._zoom_button, spacing=14)
        top_row.setStretch(1, 1)
        self._top_line_extras.addStretch()
        self._top_line = QWidget()
        self._top_line.setLayout(top_row)
        self._adopt(self._top_line)
        self._grid = RaceGrid(self)
        self._rows: list[GridRow] = []
        self._last_frame: Frame | None = None
        self._frame_count = 0
        self._empty: set[tuple[str, int]] = set()  # the rows and lanes with nothing to show
        for heading in self._headings.values():
            self._adopt(heading)
        state.playback.set_chart_needs({name: spec.needs for name, spec in self._specs.items()})
        state.document.changed.connect(self._arrange)
        state.view.changed.connect(self._arrange)
        state.selection.changed.connect(self._arrange)
        state.previous_curves.changed.connect(self._arrange)
        state.playback.frame_ready.connect(self._show_frame)
        theme.changed.connect(self._arrange)
        self._arrange()

    def chart(self, name: str, lane: int | None = None) -> Chart:
        """Return the chart with this name: the one of a lane, or the one of all lanes."""
        charts = self._wide_charts if lane is None else self.columns[lane].charts
        if name not in charts:  # Making a chart is slow, so it waits until it is first wanted.
            charts[name] = self._make_chart(name, lane)
        return charts[name]

    def add_to_top_line(self, widget: QWidget) -> None:
        """Add a widget, one line high, at the top of the page. It shows and hides itself."""
        self._top_line_extras.addWidget(widget, 1)

    def charts(self) -> list[Chart]:
        widgets = [widget for grid_row in self._rows for widget in grid_row.widgets]
        return [widget for widget in widgets if isinstance(widget, Chart)]

    def marked_widgets(self, mark: Mark) -> list[QWidget]:
        name = "model" if mark.example is not None else mark.chart
        if name in self._wide_charts:
            return [self._headings[name], self._wide_charts[name]]
        widgets: list[QWidget] = []
        for column in self._shown_columns():
            if mark.stage is None and mark.lane in (None, column.index):
                parts = {LANE_HEADER: column.header, **column.charts}
                widgets += [part for key, part in parts.items() if name in (None, key)]
        return widgets

    def toggle_maximised(self, name: str, lane: int | None) -> None:
        """Let one chart fill the page, or bring all charts back."""
        if lane is not None:
            self.state.selection.set_focus(lane)
        view = self.state.view
        view.change(maximised=None if view.options.maximised else (name, lane))

    def maximise_next(self) -> None:
        options = self.state.view.options
        names = [name for name in self._specs if name in options.rows]
        if options.maximised:
            current, _ = options.maximised
            names = names[names.index(current) + 1 :] if current in names else []
        self.state.view.change(maximised=(names[0], None) if names else None)

    def copy_for_export(self, state: AppState, parent: QWidget) -> "RacePage":
        copy = RacePage(state, parent)
        for tools in (*copy.findChildren(OptionChips), *copy.findChildren(MeasureTools)):
            tools.hide()
        return copy

    def describe_page(self, frame: Frame) -> PictureSpec:
        width = _EXPORTED_LANE_WIDTH * len(frame.lanes)
        size = QSize(width, _EXPORTED_HEADER_HEIGHT + sum(self._row_heights()))
        shows_classes = any(
            self.describe_chart(chart, frame).class_legend for chart in self.charts()
        )
        has_legend = any(
            legend.isVisibleTo(self) and legend.shows_all
            for legend in self.findChildren(ClassLegend)
        )
        return PictureSpec(
            RACE,
            size.expandedTo(_LEAST_EXPORTED_PAGE_SIZE),
            class_legend=shows_classes and not has_legend,
        )

    def describe_chart(self, chart: Chart, frame: Frame) -> PictureSpec:
        name, lane = self._places[chart]
        spec = self._specs[name]
        title, remark = spec.caption(frame, self.state)
        default = PictureSpec(title, _EXPORTED_CHART_SIZE, lane, remark, maximised=(name, lane))
        return spec.describe_picture(chart, default)

    def minimumSizeHint(self) -> QSize:
        return _SMALLEST_PAGE_SIZE  # The charts' least heights must not hold the window open.

    def hasHeightForWidth(self) -> bool:
        return False  # Nor must they once a lane's problem, which wraps, is shown.

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._grid_rows() == self._rows:
            self._fit_headers()
        else:
            self._arrange()

    def showEvent(self, event: QShowEvent) -> None:
        self._redraw()

    # Showing frames

    def _show_frame(self, frame: Frame) -> None:
        if not self.isVisible():
            return
        if (empty := self._charts_without_content(frame)) != self._empty:
            self._empty = empty
            self._arrange()  # This shows the frame.
            return
        state = self.state
        # In steady play, the next frame follows soon and has the same axes.
        is_steady = self._is_steady(frame)
        self._last_frame = frame
        self._frame_count += 1
        # In fast play the maps, and the curves with their figures, are painted in alternate frames.
        alternates = is_steady and state.playback.is_fast
        is_turn_of_curves = self._frame_count % 2 == 0
        if is_turn_of_curves or not alternates:
            self._show_curves_and_figures(frame)
        lanes_take_turns = is_steady and len(frame.lanes) > _MOST_LANES_PER_FRAME
        map_waits = alternates and is_turn_of_curves and not lanes_take_turns
        scales = shared_scales(frame)
        for index, lane_state in enumerate(frame.lanes):
            if lanes_take_turns and index % 2 == self._frame_count % 2:
                continue
            colour_index = state.document.colour_indices[index]
            shown = LaneChartData(frame, lane_state.frame, colour_index, scales)
            self.columns[index].show_lane(lane_state, shown, is_steady, map_waits)

    def _show_curves_and_figures(self, frame: Frame) -> None:
        """Show the charts that all lanes share, and the headers, so that their figures agree."""
        self.problem_line.show_frame(frame)
        for spec in self._shown_specs():
            title, remark = spec.caption(frame, self.state)
            if spec.per_lane and not self._columns_with(spec):
                remark = spec.nothing_to_show
            self._headings[spec.name].caption.set(title, remark)
            if not spec.per_lane:
                self.chart(spec.name).show_frame(frame)
        for column, lane_state in zip(self.columns, frame.lanes, strict=False):
            column.header.show_state(lane_state)

    def _is_steady(self, frame: Frame) -> bool:
        last = self._last_frame
        if last is None or last.generation != frame.generation or last.axis_end != frame.axis_end:
            return False
        return (self.state.playback.playing and not frame.stopped) or frame.caught_up < 1

    def _redraw(self) -> None:
        self._fit_headers()
        for column in self.columns:
            column.invalidate()
        self._last_frame = None  # Nothing is left for the next frame.
        if frame := self.state.playback.current_frame:
            self._show_frame(frame)

    # Choosing what is shown

    def _shown_specs(self) -> list[ChartSpec]:
        shown = self.state.view.options.shown_rows
        return [spec for name, spec in self._specs.items() if name in shown]

    def _shown_columns(self) -> list[LaneColumn]:
        columns = self.columns[: len(self.state.document.colour_indices)]
        name, lane = self.state.view.options.maximised or ("", None)
        if name in self._specs and not self._specs[name].per_lane:
            return []
        if lane is not None and lane < len(columns):
            return [columns[lane]]
        return columns

    def _charts_without_content(self, frame: Frame) -> set[tuple[str, int]]:
        """Return the rows and lanes with nothing to show. A lane that restarts stays as it is."""
        empty = set()
        for name, spec in self._specs.items():
            for index, (lane, *_) in enumerate(frame.lanes):
                was_empty = (name, index) in self._empty
                if was_empty if lane is None else not spec.has_content(lane):
                    empty.add((name, index))
        return empty

    def _columns_with(self, spec: ChartSpec) -> list[LaneColumn]:
        """Return the lanes on screen that have something to show in a row."""
        columns = self._shown_columns()
        return [column for column in columns if (spec.name, column.index) not in self._empty]

    def _arrange(self) -> None:
        while len(self.columns) < len(self.state.document.colour_indices):
            self._add_column()
        rows = self._grid_rows()
        if rows != self._rows:
            self._rows = rows
            self._grid.set_rows(rows)
            for column in self._shown_columns():
                column.show_or_hide_problem()
        self._show_zoom_button()
        self._redraw()

    def _grid_rows(self) -> list[GridRow]:
        shared = [spec for spec in self._shown_specs() if not spec.per_lane]
        columns = self._shown_columns()
        rows = [GridRow([self._top_line])]
        if shared:
            rows.append(GridRow([self._headings[spec.name] for spec in shared]))
            height = max(spec.height for spec in shared)
            least = max(spec.least_height() for spec in shared)
            rows.append(GridRow([self.chart(spec.name) for spec in shared], height, least))
        rows.append(GridRow([column.header for column in columns]))
        rows.append(GridRow([column.problem for column in columns]))
        return rows + self._lane_rows(columns)

    def _lane_rows(self, columns: list[LaneColumn]) -> list[GridRow]:
        """Return the rows of the lanes' own charts, each below its heading.

        On a short page the first of them has no heading. Its tools, such as the legend of the
        classes, join the next row's.
        """
        specs = [spec for spec in self._shown_specs() if spec.per_lane]
        is_short = self.height() < theme.px(_ROOMY_ROW_HEIGHT) * len(self._row_heights())
        rows = []
        moved_heading = None
        for index, spec in enumerate(specs):
            heading = self._headings[spec.name]
            filled = self._columns_with(spec)
            gives_way = is_short and index == 0 and len(specs) > 1 and bool(filled)
            heading.caption.setHidden(gives_way)
            if gives_way:
                moved_heading = heading
            else:
                rows.append(GridRow([heading], appendix=moved_heading))
                moved_heading = None
            if not filled:
                continue
            if len(filled) < len(columns):  # The charts are then not below their lanes' headers.
                rows.append(GridRow([self._lane_name(spec.name, column) for column in filled]))
            charts = [self.chart(spec.name, column.index) for column in filled]
            rows.append(GridRow(charts, spec.height, spec.least_height()))
        return rows

    def _lane_name(self, row_name: str, column: LaneColumn) -> LaneName:
        if row_name not in column.names:
            column.names[row_name] = LaneName(self.state.document, column.index)
            self._adopt(column.names[row_name])
        return column.names[row_name]

    def _row_heights(self) -> list[int]:
        """Return the height of each row of charts in an exported picture."""
        specs = self._shown_specs()
        heights = [
            spec.exported_height for spec in specs if spec.per_lane and self._columns_with(spec)
        ]
        if shared := [spec.exported_height for spec in specs if not spec.per_lane]:
            heights.append(max(shared))
        return heights

    def _fit_headers(self) -> None:
        columns = self._shown_columns()
        for column in columns:
            column.header.arrange(column_width(self.width(), len(columns)))

    def _show_zoom_button(self) -> None:
        self._zoom_button.setChecked(True)  # It stands out while it is there.
        self._zoom_button.setVisible(self.state.view.is_zoomed)

    def _add_column(self) -> None:
        lane = len(self.columns)
        column = LaneColumn(self.state, lane)
        self.columns.append(column)
        column.header.rule_requested.connect(partial(self.rule_requested.emit, lane))
        self._adopt(column.header)
        self._adopt(column.problem)

    def _make_chart(self, name: str, lane: int | None) -> Chart:
        chart = self._specs[name].make(self.state)
        self._adopt(chart)
        self._places[chart] = (name, lane)
        chart.double_clicked.connect(partial(self.toggle_maximised, name, lane))
        chart.menu_requested.connect(partial(self.menu_requested.emit, chart, name, lane))
        if isinstance(chart, RaceModelChart):
            chart.painted.connect(self.painted)
        return chart

    def _adopt(self, widget: QWidget) -> None:
        """Make a widget a child of the page, hidden until the grid places it."""
        widget.setParent(self)
        widget.hide()
