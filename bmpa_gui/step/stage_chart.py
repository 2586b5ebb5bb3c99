"""The base of the charts below the Step page's maps."""

from PySide6.QtCore import QSize

from bmpa_gui.charts.chart import Chart
from bmpa_gui.step.symbols import Target


class StageChart(Chart):
    """A chart of one stage's numbers, with the titles that it needs when exported alone."""

    x_title = ""  # On the page, the chart's caption stands in for the titles of its axes.
    y_title = ""
    highlighted: Target | None = None

    def highlight(self, target: Target | None) -> None:
        """Highlight what a symbol stands for, if this chart shows it."""
        self.highlighted = target
        self.redraw()

    def export_size(self) -> QSize:
        """Return the size in pixels at which the chart is exported."""
        return QSize(560, 280)
