"""The charts of chart_data.py as files, drawn with matplotlib and without a window."""

import io
import math
import os
import textwrap
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.path import Path as MarkerPath
from matplotlib.ticker import NullLocator

from bmpa.errors import BmpaError
from bmpa.files import replacing
from bmpa.palette import LANE_COLOURS, LANE_MARKERS
from bmpa.study import chart_data
from bmpa.study.chart_data import HeatMap, RatePlot, RateSeries, SeriesKind, SeriesStyle
from bmpa.study.heat_maps import heat_maps
from bmpa.study.measures import Measure
from bmpa.study.rate_plots import cost_plot, curve_plot
from bmpa.study.study_results import StudyResults

VIEWS = ("curves", "time", "memory", "heat")
FIGURE_SUFFIXES = (".png", ".svg", ".pdf")
# These are the colours of the window's light theme.
TEXT_COLOUR = "#1b2230"
GREY = "#98a1ae"
HEAT_COLOUR = "#2f5fd8"
_MOST_TICKS = 8
_MOST_TILES_WITH_TEXT = 10  # along either side of a heat map
_LEGEND_LETTERS_PER_INCH = 12
_NOTE_LETTERS_PER_INCH = 14
_LEGEND_SAMPLE_LETTERS = 9  # the width of an entry's line and marker
_RC_PARAMS: Any = {
    "text.parse_math": False,  # a $ in a user's name is just a $
    "text.usetex": False,
    "svg.hashsalt": "bmpa",
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e5e8ed",
    "legend.frameon": False,
    "legend.handlelength": 3.2,  # long enough to show the dashes on both sides of a marker
    "lines.linewidth": 1.6,
    "lines.markersize": 7,
    "lines.markeredgewidth": 0,
    "text.color": TEXT_COLOUR,
    "axes.labelcolor": TEXT_COLOUR,
    "xtick.color": TEXT_COLOUR,
    "ytick.color": TEXT_COLOUR,
}
_rc_lock = threading.RLock()  # matplotlib's settings are global


def write_figure(
    results: StudyResults,
    view: str,
    path: str | os.PathLike[str],
    x_name: str | None = None,
    measure: Measure | None = None,
) -> bool:
    """Write one of VIEWS to a file. Return False if the study has nothing to show in that view."""
    suffix = Path(path).suffix.lower()
    if suffix not in FIGURE_SUFFIXES:
        raise BmpaError(f"{os.fspath(path)}: a figure's name must end in .png, .svg or .pdf")
    with figure_style():
        figure = view_figure(results, view, x_name, measure)
        if figure is None:
            return False
        with replacing(path) as temporary:
            temporary.write_bytes(figure_bytes(figure, suffix))
    return True


@contextmanager
def figure_style() -> Iterator[None]:
    """Apply our style to matplotlib. A figure must be both built and saved inside this."""
    with _rc_lock, matplotlib.rc_context(_RC_PARAMS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def figure_bytes(figure: Figure, suffix: str) -> bytes:
    """Return the figure as a file's content. It has no date, so equal figures give equal files."""
    no_date = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}.get(suffix)
    file = io.BytesIO()
    figure.savefig(file, format=suffix[1:], dpi=160, metadata=no_date, facecolor="white")
    return file.getvalue()


def view_figure(
    results: StudyResults, view: str, x_name: str | None = None, measure: Measure | None = None
) -> Figure | None:
    """Return the figure of one of VIEWS, with a panel for each data set or heat map."""
    if view == "heat":
        return _heat_figure(results, measure)
    if view == "curves":
        return curves_figure(results, x_name, measure)
    cost = "seconds" if view == "time" else "memory_bytes"
    plots = {data: cost_plot(results, data, cost, measure) for data in results.data}
    return _rate_figure(plots)


def curves_figure(
    results: StudyResults,
    x_name: str | None = None,
    measure: Measure | None = None,
    one_curve_each: bool = False,
) -> Figure:
    """Return the figure of curve_plot, with a panel for each data set."""
    plots = {
        data: curve_plot(results, data, x_name, measure, one_curve_each) for data in results.data
    }
    return _rate_figure(plots)


def new_figure(panels: int, most_columns: int = 3) -> tuple[Figure, list[Axes]]:
    """Return an empty figure, and its panels."""
    rows = math.ceil(panels / most_columns)
    columns = math.ceil(panels / rows)
    inches = (6.4, 4.2) if panels == 1 else (3.6 * columns, 2.9 * rows + 0.5)
    figure = Figure(inches, layout="constrained")
    return figure, [figure.add_subplot(rows, columns, index + 1) for index in range(panels)]


def line_options(style: SeriesStyle) -> dict[str, Any]:
    """Return the keywords that make matplotlib draw a line in this style."""
    return {
        "color": GREY if style.colour is None else LANE_COLOURS[style.colour],
        "marker": _marker_path(style.marker) if style.marker else "none",
        "linestyle": (0, style.dashes) if style.dashes else "solid",
    }


def _marker_path(marker: str) -> MarkerPath:
    corners = LANE_MARKERS[marker]
    return MarkerPath([*corners, corners[0]], closed=True)


def add_legend(figure: Figure, entries: dict[str, Line2D], note: str = "") -> None:
    """Add one legend below all panels, with `note` above its entries."""
    if not entries:
        return
    entry_letters = max(map(len, entries)) + _LEGEND_SAMPLE_LETTERS
    columns = max(1, int(figure.get_figwidth() * _LEGEND_LETTERS_PER_INCH / entry_letters))
    note = textwrap.fill(note, int(figure.get_figwidth() * _NOTE_LETTERS_PER_INCH))
    # matplotlib skips a label that starts with an underscore, so the texts are set afterwards.
    blanks = [" "] * len(entries)
    legend = figure.legend(
        entries.values(), blanks, loc="outside lower center", ncols=columns, title=note or None
    )
    for text, label in zip(legend.get_texts(), entries, strict=True):
        text.set_text(label)


def set_ticks(axis: Any, ticks: Sequence[tuple[float, str]]) -> None:
    """Give an axis these ticks, or every second or third of them if there are too many."""
    shown = ticks[:: max(1, math.ceil(len(ticks) / _MOST_TICKS))]
    axis.set_ticks([value for value, _ in shown], [text for _, text in shown])
    axis.set_minor_locator(NullLocator())


def _rate_figure(plots: dict[str, RatePlot]) -> Figure:
    figure, panels = new_figure(len(plots))
    legend = {}
    for axes, (data, plot) in zip(panels, plots.items(), strict=True):
        for series in plot.series:
            if series.settings:
                legend[series.label] = _draw_series(axes, series, plot.band_opacity)
        if plot.x_is_log and plot.x_ticks:
            axes.set_xscale("log")
        set_ticks(axes.xaxis, plot.x_ticks)
        y_title = plot.measure.with_unit(plot.measure.title)
        axes.set(title=data, xlabel=plot.x_title, ylabel=y_title)
    fullest_note = max((plot.note for plot in plots.values()), key=len)
    add_legend(figure, legend, fullest_note)
    return figure


def _draw_series(axes: Axes, series: RateSeries, band_opacity: float) -> Line2D:
    """Draw one series, and return the line that stands for it in the legend."""
    options = line_options(series.style)
    band = {"color": options["color"], "alpha": band_opacity, "linewidth": 0}
    if series.kind is SeriesKind.HORIZONTAL:
        axes.axhspan(series.low[0], series.high[0], **band)
        return axes.axhline(series.mean[0], xmax=0.99, markevery=[1], **options)
    if series.kind is SeriesKind.CURVE:
        if len(series.x) == 1:
            band["linewidth"] = 5  # the band of a single point has no area
        axes.fill_between(series.x, series.low, series.high, **band)
    elif series.kind is SeriesKind.SCATTER:
        options.update(linestyle="none", markersize=8)
    else:
        options.update(drawstyle="steps-post", linewidth=1.1, zorder=1.9)  # below the markers
    (line,) = axes.plot(series.x, series.mean, **options)
    return line


def _heat_figure(results: StudyResults, measure: Measure | None) -> Figure | None:
    measure = measure or results.measure
    maps = [(data, heat) for data in results.data for heat in heat_maps(results, data, measure)]
    if not maps:
        return None
    figure, panels = new_figure(len(maps))
    for axes, (data, heat) in zip(panels, maps, strict=True):
        _draw_heat_map(axes, heat)
        axes.set_title(f"{heat.label} on {data}")
    fullest_note = max((heat.note for _, heat in maps), key=len)
    figure.supxlabel(f"{measure.with_unit(measure.title)}. {fullest_note}", size=9, wrap=True)
    return figure


def _draw_heat_map(axes: Axes, heat: HeatMap) -> None:
    colours = np.zeros((len(heat.rows), len(heat.columns), 4))
    has_room_for_text = max(len(heat.rows), len(heat.columns)) <= _MOST_TILES_WITH_TEXT
    for tile in heat.tiles:
        colours[tile.row, tile.column] = to_rgba(HEAT_COLOUR, tile.strength)
        if has_room_for_text or tile.is_best:
            axes.text(
                tile.column,
                tile.row,
                tile.text,
                color="white" if tile.is_dark else TEXT_COLOUR,
                weight="bold" if tile.is_best else "normal",
                size=7.5,
                ha="center",
                va="center",
            )
    axes.imshow(colours, origin="lower", aspect="auto")
    axes.grid(False)
    set_ticks(axes.xaxis, list(enumerate(heat.columns)))
    set_ticks(axes.yaxis, list(enumerate(heat.rows)))
    axes.set(xlabel=heat.columns_title, ylabel=chart_data.HEAT_ROWS_TITLE)
