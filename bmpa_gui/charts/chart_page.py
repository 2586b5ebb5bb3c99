"""What a page of charts offers to the View menu and to export."""

from dataclasses import dataclass

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from bmpa.lessons.lesson import Mark
from bmpa.pictures.frames import Frame
from bmpa_gui.charts.chart import Chart
from bmpa_gui.state.app_state import AppState
from bmpa_gui.widgets.basic import Pane


@dataclass(frozen=True)
class PictureSpec:
    """The size of an exported chart or page, and the words around it."""

    title: str  # It is printed above a chart. For a page it only names the file.
    size: QSize  # in pixels, before presenter mode enlarges it
    lane: int | None = None  # the index of the one lane that is shown, or None for all
    remark: str = ""  # a sentence below a chart's title
    x_title: str = ""
    y_title: str = ""
    class_legend: bool = False  # Add the classes' colours and markers below.
    footer: tuple[str, ...] = ()  # what to say in place of the run, if a page does not show that
    # If this view option shows the chart alone, the copy of the page need make no other chart.
    maximised: tuple[str, int | None] | None = None


class ChartPage(Pane):
    """A page that shows the running experiment in charts, which can be maximised and exported."""

    def __init__(self) -> None:
        super().__init__("surface")

    def charts(self) -> list[Chart]:
        """Return the charts on screen. A copy of the page lists its own in the same order."""
        raise NotImplementedError

    def marked_widgets(self, mark: Mark) -> list[QWidget]:
        """Return the widgets that a lesson's mark points at. For an example they are the maps."""
        return []

    def maximise_next(self) -> None:
        """Let the next chart fill the page, and after the last one show them all again."""
        raise NotImplementedError

    def is_ready_to_export(self, frame: Frame) -> bool:
        """Return whether the page shows all of `frame`. Raise a BmpaError if it never will."""
        return True

    def copy_for_export(self, state: AppState, parent: QWidget) -> "ChartPage":
        """Return a new page that shows the same as this one, from `state`, a copy of the state.

        It must be a child of `parent` before it is filled, because that decides its colours.
        It is then resized, shown and painted without a turn of the event loop. Its buttons and
        help labels are left out of a picture.
        """
        raise NotImplementedError

    def describe_page(self, frame: Frame) -> PictureSpec:
        """Return how to export the whole page."""
        raise NotImplementedError

    def describe_chart(self, chart: Chart, frame: Frame) -> PictureSpec:
        """Return how to export one of `charts()` on its own."""
        raise NotImplementedError
