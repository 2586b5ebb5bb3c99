"""The list of the Race page's charts, for the page, the View menu, lessons and export.

To add a chart, write a module in race/charts that defines a ChartSpec, and register it in
race/charts/__init__.py.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtWidgets import QWidget

from bmpa.pictures.frames import Frame, LaneFrame
from bmpa_gui.charts.chart import Chart
from bmpa_gui.charts.chart_page import PictureSpec
from bmpa_gui.state.app_state import AppState


@dataclass(frozen=True)
class ChartSpec:
    """The declaration of one row of the Race page.

    With `per_lane`, the row has a chart for each lane, which gets `show_lane(LaneChartData)`.
    Otherwise there is one chart, which gets `show_frame(Frame)`. Such charts stand side by side,
    above the lanes.
    """

    name: str  # as lessons and the settings store it, without spaces
    title: str  # in the View menu
    make: Callable[[AppState], Chart]
    caption: Callable[[Frame, AppState], tuple[str, str]]  # the title and remark above the row
    height: int = 20  # its share of the page, relative to the other rows
    least_height: Callable[[], int] = lambda: 110  # the pixels that it gets first, if there is room
    # The parts that a lane only draws on request: "model", "membership" and "confusion".
    needs: frozenset[str] = frozenset()
    per_lane: bool = True
    shown_at_first: bool = True
    # A lane for which this is false has no chart in the row, and leaves its room to the others.
    has_content: Callable[[LaneFrame], bool] = lambda lane: True
    nothing_to_show: str = ""  # the row's remark if that holds for every lane
    make_tools: Callable[[AppState], QWidget] | None = None  # a widget beside the caption
    exported_height: int = 200  # pixels in a picture of the whole page
    # It gets the chart, and a PictureSpec made from the caption. It returns the one to use.
    describe_picture: Callable[[Any, PictureSpec], PictureSpec] = lambda chart, default: default


_CHARTS: dict[str, ChartSpec] = {}


def register_chart(spec: ChartSpec) -> None:
    """Add a chart after those that are registered. Windows that are made later show it."""
    if spec.name in _CHARTS:
        raise ValueError(f"there is already a chart named {spec.name!r}")
    _CHARTS[spec.name] = spec


def chart_specs() -> list[ChartSpec]:
    """Return all charts in the order of registering, which is that of their number keys."""
    return list(_CHARTS.values())


def chart_names() -> list[str]:
    """Return the names of all charts, in the same order."""
    return [spec.name for spec in chart_specs()]
