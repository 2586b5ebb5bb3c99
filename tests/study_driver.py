"""Drivers that work the Study page and the mistake bound's dialog as a user would."""

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest

from bmpa_gui.study.bound_dialog import BoundDialog
from bmpa_gui.study.page import StudyPage
from driver import PATIENCE
from wheel_events import turn_wheel

LEFT = Qt.MouseButton.LeftButton


class StudyDriver:
    def __init__(self, page, qtbot):
        self._page = page
        self._form = page.form
        self._views = page.views
        self._qtbot = qtbot

    @classmethod
    def open_in(cls, app):
        """Go to the Study page of the real window."""
        app.command("View/Study")
        return cls(app.window.findChild(StudyPage), app.qtbot)

    def until(self, condition):
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    # The form

    values = property(lambda self: self._form.values)
    data_names = property(lambda self: self._form.data.names)
    ranges = property(lambda self: {name: edit.text() for name, edit in self._form.ranges.items()})
    starting_point = property(lambda self: self._form.start_from.currentText())

    def follow_lanes(self, experiment):
        self._page.follow_lanes(experiment)

    def start_from(self, text):
        self._form.start_from.activated.emit(self._form.start_from.findText(text))

    def type_range(self, name, text):
        self._form.ranges[name].selectAll()
        QTest.keyClicks(self._form.ranges[name], text)

    def set_shuffles(self, count):
        self._form.repeats.setValue(count)

    def click_tune(self):
        self._form.tune.click()

    def click_keep_order(self):
        self._form.file_order.click()

    def judge_by(self, text):
        self._form.measure.activated.emit(self._form.measure.findText(text))

    def add_data(self, text):
        _choose_from_menu(self._form.data.add_button, text)

    def add_learner(self, text):
        _choose_from_menu(self._form.learners.add_button, text)

    def add_range(self, text):
        _choose_from_menu(self._form.add_range_button, text)

    def remove_learner(self, index):
        QTest.mouseClick(self._form.learners.remove_buttons[index], LEFT)

    # Running

    running = property(lambda self: self._page.running)
    status = property(lambda self: self._page.status.text())
    problem = property(lambda self: self._page.problem.text())
    button_text = property(lambda self: self._page.run_button.text())
    can_run = property(lambda self: self._page.run_button.isEnabled())
    results = property(lambda self: self._views.snapshot and self._views.snapshot.results)

    def press_button(self):
        QTest.mouseClick(self._page.run_button, LEFT)

    def press_button_and_wait(self):
        self.press_button()
        self.until(lambda: not self.running)

    def export(self, path):
        self._page.export(str(path))

    def shut_down(self):
        self._page.shutdown()

    # The views. Each click returns the experiment that it asks the window to open.

    rate_chart = property(lambda self: self._views.rate_chart)
    legend = property(lambda self: self._views.rate_chart.legend.items)
    series = property(lambda self: self._views.rate_chart.rate_plot.series)

    answer = property(lambda self: self._views.answer.sentence.text())
    is_marked_outdated = property(lambda self: self._views.answer.outdated_notice.isVisible())

    def put_form_back(self):
        QTest.mouseClick(self._views.answer.back_button, LEFT)

    def show_measure(self, text):
        self._views.measure_box.activated.emit(self._views.measure_box.findText(text))
        self._wait_for_choice()

    def column(self, heading):
        """Return the texts in a column of the table that is shown."""
        model = self._table.model()
        column = self._column_index(heading)
        return [model.index(row, column).data() for row in range(model.rowCount())]

    @property
    def shown_headings(self):
        model = self._table.model()
        columns = range(model.columnCount())
        return [model.heading(each) for each in columns if not self._table.isColumnHidden(each)]

    @property
    def chart_message(self):
        return self._views.rate_chart.message

    def click_heading(self, heading):
        header = self._table.horizontalHeader()
        column = self._column_index(heading)
        x = header.sectionViewportPosition(column) + header.sectionSize(column) // 2
        QTest.mouseClick(header.viewport(), LEFT, pos=QPoint(x, header.height() // 2))

    def click_difference(self, row):
        table = self._table
        cell = table.visualRect(table.model().index(row, self._column_index("Difference")))
        QTest.mouseClick(table.viewport(), LEFT, pos=cell.center())
        self._wait_for_choice()

    @property
    def _table(self):
        return self._views.ranks if self._views.view == "ranks" else self._views.table

    def _column_index(self, heading):
        model = self._table.model()
        headings = [model.heading(column).rstrip(" ▴▾") for column in range(model.columnCount())]
        return [each.replace("\n", " ") for each in headings].index(heading)

    def _wait_for_choice(self):
        self.until(lambda: self._views.snapshot.choice == self._views.choice)

    def show_view(self, name):
        QTest.mouseClick(self._views.buttons[name], LEFT)
        self.repaint()

    def repaint(self):
        self._page.grab()

    def click_point(self, series_index, point_index):
        chart = self._views.rate_chart
        series = self.series[series_index]
        return self._click_chart(chart, chart.points(series, series.mean)[point_index])

    def turn_wheel(self, pixel, notches):
        turn_wheel(self.rate_chart, self.rate_chart.origin + pixel.toPoint(), notches)

    def click_tile(self, column, row):
        """Click a tile of the first heat map."""
        chart = self._views.heat_chart
        boxes = (box for tile, box in chart.tiles() if (tile.column, tile.row) == (column, row))
        return self._click_chart(chart, next(boxes).center())

    def click_row(self, row):
        table = self._views.table
        return self._click(table.viewport(), table.visualRect(table.model().index(row, 1)).center())

    def _click_chart(self, chart, pixel):
        return self._click(chart, chart.origin + pixel.toPoint())

    def _click(self, view, position):
        with self._qtbot.waitSignal(self._page.open_requested) as signal:
            QTest.mouseClick(view, LEFT, pos=position)
        return signal.args[0]


class BoundDriver:
    def __init__(self, dialog, qtbot):
        self._dialog = dialog
        self._qtbot = qtbot

    @classmethod
    def all_in(cls, app):
        """Return a driver for each of the real window's open dialogs."""
        return [cls(dialog, app.qtbot) for dialog in app.window.findChildren(BoundDialog)]

    bounds = property(lambda self: self._dialog.bounds)
    text = property(lambda self: f"{self._dialog.headline.text()} {self._dialog.remarks.text()}")
    rate_curves = property(lambda self: self._dialog.rates_chart.curves)
    term_curves = property(lambda self: self._dialog.terms_chart.curves)

    def wait(self):
        self._qtbot.waitUntil(self._dialog.progress.isHidden, timeout=PATIENCE)

    def choose_comparator(self, text):
        self._dialog.comparator_box.setCurrentText(text)

    def zoom_rates(self):
        """Zoom in on the upper chart, and return the steps that each chart then shows."""
        charts = (self._dialog.rates_chart, self._dialog.terms_chart)
        turn_wheel(charts[0], charts[0].origin + charts[0].area.center().toPoint(), 3)
        return [chart.spans[0] for chart in charts]

    def point_at_charts(self):
        self._dialog.rates_chart.pointer = QPointF(50, 50)
        self._dialog.terms_chart.pointer = QPointF(50, 50)
        self._dialog.grab()

    def close(self):
        self._dialog.close()


def _choose_from_menu(button, text):
    button.menu().aboutToShow.emit()
    next(action for action in button.menu().actions() if text in action.text()).trigger()
