"""The right side of the Study page: the answer, and the charts and tables."""

from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QStackedWidget

from bmpa.study.chart_data import HeatMap, RatePlot
from bmpa.study.measures import MISTAKE_RATE
from bmpa_gui.study.answer_panel import AnswerPanel
from bmpa_gui.study.heat_chart import HeatChart
from bmpa_gui.study.rate_chart import RateChart
from bmpa_gui.study.snapshot import ResultsChoice, StudySnapshot
from bmpa_gui.study.table_view import SummaryTableView, table_title
from bmpa_gui.study.widgets import wrapping_label
from bmpa_gui.widgets.basic import Button, Pane, column, row

VIEW_TITLES = {
    "curves": "Curves",
    "time": "Time",
    "memory": "Memory",
    "heat": "Heat map",
    "table": "Table",
    "ranks": "Ranks",
}
TABLE_VIEWS = ("table", "ranks")
_TABLE_HINT = "Click a heading to sort, or a difference to make its row the reference."
INTRODUCTION = (
    "One run can be lucky. A study runs each learner at every setting, on the same shuffles.\n"
    "Press Run study, then click any result to open that run in the lanes."
)


class StudyViews(Pane):
    """A snapshot of a study: its answer, above one of its charts or tables."""

    setting_clicked = Signal(object)  # a Setting
    choice_changed = Signal()
    form_wanted_back = Signal()  # The user wants the form to match the results again.

    def __init__(self) -> None:
        super().__init__("surface")
        self.snapshot: StudySnapshot | None = None
        self.choice = ResultsChoice(MISTAKE_RATE)  # The snapshot follows it after a moment.
        self._placeholder = INTRODUCTION
        self.answer = AnswerPanel()
        self.answer.form_wanted_back.connect(self.form_wanted_back)
        self.rate_chart = RateChart()
        self.heat_chart = HeatChart()
        self.table = SummaryTableView("Table of the study")
        self.table.reference_chosen.connect(self._choose_reference)
        self.ranks = SummaryTableView("Mean ranks of the learners")
        self._stack = QStackedWidget()
        for view in (self.rate_chart, self.heat_chart, self.table, self.ranks):
            view.setting_clicked.connect(self.setting_clicked)
            self._stack.addWidget(view)

        self.buttons = {name: Button(text, self._refresh) for name, text in VIEW_TITLES.items()}
        for name, button in self.buttons.items():
            button.setCheckable(True)
            button.setAutoExclusive(True)
            button.setChecked(name == "curves")
        self.data_box = self._combo_box("Data set shown")
        self.x_param_box = self._combo_box("Parameter on the x axis")
        for box in (self.data_box, self.x_param_box):
            box.activated.connect(self._refresh)
        self.measure_box = self._combo_box("Measure shown")
        self.measure_box.activated.connect(self._choose_measure)
        boxes = (self.measure_box, self.x_param_box, self.data_box)
        self.bar = row(*self.buttons.values(), None, *boxes, spacing=4)

        self._title = wrapping_label(role="title")
        self._note = wrapping_label(role="help")
        self._x_title = wrapping_label()
        self._x_title.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        heading = column(self._title, self._note, spacing=2)
        layout = column(self.bar, heading, self._stack, self._x_title, margins=(16, 8, 16, 8))
        layout.setStretchFactor(self._stack, 1)
        self.setLayout(column(self.answer, layout, spacing=0))
        self._refresh()

    @property
    def view(self) -> str:
        """Return the key in VIEW_TITLES of the view that is shown."""
        return next(name for name, button in self.buttons.items() if button.isChecked())

    def show_snapshot(self, snapshot: StudySnapshot | None, placeholder: str = "") -> None:
        """Show the snapshot. The charts show the latest `placeholder` until a run has finished."""
        self.snapshot = snapshot
        self._placeholder = placeholder or self._placeholder
        self.answer.show_snapshot(snapshot)
        self._refresh()

    def mark_outdated(self, is_outdated: bool) -> None:
        """Say whether the form has been changed since the study that is shown was started."""
        self.answer.mark_outdated(is_outdated)

    def _choose_measure(self, index: int) -> None:
        if self.snapshot:
            self.choice = replace(self.choice, measure=self.snapshot.measures[index])
            self.choice_changed.emit()

    def _choose_reference(self, label: str) -> None:
        self.choice = replace(self.choice, reference=label)
        self.choice_changed.emit()

    def _combo_box(self, name: str) -> QComboBox:
        box = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        box.setAccessibleName(name)
        box.setMaximumWidth(190)
        return box

    def _refresh(self) -> None:
        snapshot = self.snapshot
        has_ranks = snapshot is not None and len(snapshot.charts) > 1
        self.buttons["ranks"].setVisible(has_ranks)
        if snapshot and self.view == "ranks" and not has_ranks:
            self.buttons["table"].setChecked(True)
        self._fill_combo_boxes()
        if snapshot is None:
            self._show_nothing()
            return
        data = self.data_box.currentData()
        charts = snapshot.charts[data]
        has_results = any(setting.runs for setting in snapshot.results.select(data))
        if self.view == "table":
            self.table.show_table(snapshot.table)
            self._stack.setCurrentWidget(self.table)
            self._set_texts(table_title(snapshot.table), f"{snapshot.table.caption} {_TABLE_HINT}")
        elif self.view == "ranks":
            self.ranks.show_table(snapshot.ranks)
            self._stack.setCurrentWidget(self.ranks)
            note = snapshot.ranks.caption if snapshot.ranks else self._placeholder
            self._set_texts("Each learner over all data sets", note)
        elif self.view == "heat":
            self._show_heat_maps(charts.heat_maps, data, has_results)
        elif self.view == "time":
            self._show_plot(charts.time, data, has_results)
        elif self.view == "memory":
            self._show_plot(charts.memory, data, has_results)
        else:
            self._show_plot(charts.curves[self.x_param_box.currentData()], data, has_results)

    def _fill_combo_boxes(self) -> None:
        charts = self.snapshot.charts if self.snapshot else {}
        _set_entries(self.data_box, {data: data for data in charts})
        curves = charts[self.data_box.currentData()].curves if charts else {}
        _set_entries(self.x_param_box, {name: plot.x_title for name, plot in curves.items()})
        self.data_box.setVisible(len(charts) > 1 and self.view not in TABLE_VIEWS)
        measures = self.snapshot.measures if self.snapshot else []
        _set_entries(self.measure_box, {measure.name: measure.title for measure in measures})
        self.measure_box.setCurrentIndex(self.measure_box.findData(self.choice.measure.name))
        self.measure_box.setVisible(bool(measures))
        self.x_param_box.setVisible(len(curves) > 1 and self.view == "curves")

    def _show_nothing(self) -> None:
        self.rate_chart.message = self._placeholder
        self.rate_chart.show_plot(None)
        self.table.show_table(None)
        self.ranks.show_table(None)
        self._stack.setCurrentWidget(self.rate_chart)
        self._set_texts("", "")

    def _show_plot(self, plot: RatePlot, data: str, has_results: bool) -> None:
        measure = plot.measure
        if not has_results:
            self.rate_chart.message = self._placeholder
        elif self.snapshot and not self.snapshot.results.has_values(measure):
            self.rate_chart.message = f"The {measure.noun} is not known for these learners."
        else:
            self.rate_chart.message = ""
        self.rate_chart.show_plot(plot)
        self._stack.setCurrentWidget(self.rate_chart)
        note = plot.note if measure == MISTAKE_RATE else f"{measure.explanation} {plot.note}"
        self._set_texts(f"{measure.title} on {data}", note, plot.x_title if has_results else "")

    def _show_heat_maps(self, maps: list[HeatMap], data: str, has_results: bool) -> None:
        if not maps:
            self.heat_chart.message = "None of these learners has a budget or a γ."
        else:
            self.heat_chart.message = "" if has_results else self._placeholder
        self.heat_chart.show_maps(maps if has_results else [])
        self._stack.setCurrentWidget(self.heat_chart)
        measure = maps[0].measure if maps else self.choice.measure
        title = f"{measure.title} on {data}{', in percent' if measure.is_percentage else ''}"
        self._set_texts(title, maps[0].note if maps else "")

    def _set_texts(self, title: str, note: str, x_title: str = "") -> None:
        self._title.setText(title)
        self._note.setText(note)
        self._x_title.setText(x_title)
        self._x_title.setVisible(bool(x_title))


def _set_entries(box: QComboBox, entries: dict[str, str]) -> None:
    """Fill the box with texts by key, and keep its choice if that is still among them."""
    if list(entries) != [box.itemData(index) for index in range(box.count())]:
        chosen = box.currentData()
        box.clear()
        for key, text in entries.items():
            box.addItem(text, key)
        box.setCurrentIndex(max(0, box.findData(chosen)))
