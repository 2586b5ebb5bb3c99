"""The views of a study as files, drawn by matplotlib with neither a window nor pyplot."""

import io
import math
import os
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, FuncFormatter, LogLocator, NullFormatter, NullLocator

from bmpa.errors import BmpaError
from bmpa.files import replacing
from bmpa.palette import LANE_COLOURS
from bmpa.study import charts
from bmpa.study.results import Results

VIEWS = ("curves", "time", "memory", "heat")
FIGURE_SUFFIXES = (".png", ".svg", ".pdf")
COLOURS = (*LANE_COLOURS, "#8a93a1", "#1b2230", "#9a6fe0", "#4aa8e0")
DASHES = ("-", "--", ":", "-.")
INK, FAINT = "#1F2430", "#E3E6EB"
_MARKERS = "osD^vP"
_STYLE: Any = {
    "text.parse_math": False,  # a $ in a user's name is just a $
    "text.usetex": False,
    "svg.hashsalt": "bmpa",
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#9AA1AD",
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": FAINT,
    "legend.frameon": False,
    "lines.linewidth": 1.6,
    "lines.markersize": 4,
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), INK),
}
_lock = threading.RLock()  # matplotlib's settings are global


@contextmanager
def styled() -> Iterator[None]:
    """Figures must be both drawn and rendered within this."""
    with _lock, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def panels(count: int, most_columns: int = 3) -> tuple[Figure, list[Axes]]:
    rows = math.ceil(count / most_columns)
    columns = math.ceil(count / rows)
    size = (6.4, 4.2) if count == 1 else (3.6 * columns, 2.9 * rows + 0.5)
    figure = Figure(size, layout="constrained")
    return figure, [figure.add_subplot(rows, columns, i + 1) for i in range(count)]


def add_legend(figure: Figure, note: str = "") -> None:
    """One for all panels. It does not skip a label that starts with an underscore."""
    drawn = (line for axes in figure.axes for line in axes.get_lines() if line.get_gid())
    entries = {str(line.get_gid()): line for line in drawn}
    for line in (line for axes in figure.axes for line in axes.get_lines()):
        line.set_gid(None)
    if not entries:
        return
    longest = max(map(len, entries))
    columns = max(1, int(figure.get_figwidth() * 12 / (longest + 7)))
    blanks = [" "] * len(entries)
    legend = figure.legend(
        entries.values(), blanks, loc="outside lower center", ncols=columns, title=note or None
    )
    for text, label in zip(legend.get_texts(), entries, strict=True):
        text.set_text(label)


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def log_axis(axis: Any, ticks: Sequence[float] = (), unit: str | None = None) -> None:
    axis.axes.set(**{f"{axis.axis_name}scale": "log"})
    axis.set_major_formatter(EngFormatter(unit) if unit else FuncFormatter(lambda v, _: f"{v:,g}"))
    axis.set_minor_formatter(NullFormatter())
    low, high = axis.get_data_interval()
    if 0 < len(ticks) <= 9:
        axis.set_ticks(ticks, [f"{tick:.4g}" if tick < 1e4 else f"{tick:,.0f}" for tick in ticks])
        axis.set_minor_locator(NullLocator())
    elif high < 100 * low:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))


def draw_curves(axes: Axes, chart: charts.Curves) -> None:
    for line in (line for line in chart.lines if line.cells):
        shade = colour(line.colour)
        means = [100 * cell.rate.mean for cell in line.cells]
        low, high = zip(*map(charts.band, line.cells), strict=True)
        if line.level:
            axes.axhspan(low[0], high[0], color=shade, alpha=0.15, lw=0)
            axes.axhline(means[0], color=shade, ls=DASHES[1 + line.style % 3], gid=line.label)
            continue
        x = [chart.x(cell) for cell in line.cells]
        axes.fill_between(x, low, high, color=shade, alpha=0.18, lw=0 if len(x) > 1 else 5)
        look = {"ls": DASHES[line.style % 4], "marker": _MARKERS[line.style % 6]}
        axes.plot(x, means, color=shade, gid=line.label, **look)  # type: ignore[arg-type]
    if chart.log:
        log_axis(axes.xaxis, chart.ticks)
    elif not chart.ticks:
        axes.set_xticks([])
    axes.set(xlabel=chart.along.title if chart.ticks else "", ylabel=charts.RATE_TITLE)


def draw_costs(axes: Axes, results: Results, data: str, cost: str) -> None:
    front = charts.pareto_front(results.select(data), cost)
    x, y = [charts.cost_of(c, cost) for c in front], [100 * c.rate.mean for c in front]
    axes.step(x, y, where="post", color=INK, lw=0.9, alpha=0.6, gid="Pareto front")
    for index, learner in enumerate(results.learners):
        if cells := [cell for cell in results.select(data, learner) if cell.runs]:
            x, y = [charts.cost_of(c, cost) for c in cells], [100 * c.rate.mean for c in cells]
            axes.plot(x, y, "o", ms=5, mec="white", mew=0.5, color=colour(index), gid=learner)
    if front:
        log_axis(axes.xaxis, unit="s" if cost == "seconds" else "B")
    axes.set(xlabel=charts.COSTS[cost], ylabel=charts.RATE_TITLE)


def curves_figure(results: Results, along: str | None = None, merge: bool = False) -> Figure:
    figure, grid = panels(len(results.data))
    note = ""
    for axes, data in zip(grid, results.data, strict=True):
        wanted = (param for param in charts.axes(results.select(data)) if param.name == along)
        chart = charts.curves(results, data, next(wanted, None), merge)
        draw_curves(axes, chart)
        axes.set_title(data)
        note = note or chart.note
    add_legend(figure, f"Bands are 95 % confidence intervals of the mean. {note}".strip())
    return figure


def costs_figure(results: Results, cost: str) -> Figure:
    figure, grid = panels(len(results.data))
    for axes, data in zip(grid, results.data, strict=True):
        draw_costs(axes, results, data, cost)
        axes.set_title(data)
    add_legend(figure)
    return figure


def heat_figure(results: Results) -> Figure | None:
    maps = {data: charts.heat_maps(results, data) for data in results.data}
    flat = [(data, heat) for data, heats in maps.items() for heat in heats]
    if not flat:
        return None
    figure, grid = panels(len(flat))
    for axes, (data, heat) in zip(grid, flat, strict=True):
        low, high = charts.rate_span(c for other in maps[data] for c in other.cells.values())
        rates = np.full((len(heat.rows), len(heat.columns)), np.nan)
        for (column, row), cell in heat.cells.items():
            rate = rates[row, column] = 100 * cell.rate.mean
            if max(rates.shape) <= 10:
                ink = "white" if rate > (low + high) / 2 else INK
                axes.text(column, row, f"{rate:.1f}", ha="center", va="center", c=ink, size=7.5)
        image = axes.imshow(rates, "viridis_r", vmin=low, vmax=high, origin="lower", aspect="auto")
        for axis, names in ((axes.xaxis, heat.columns), (axes.yaxis, heat.rows)):
            stride = math.ceil(len(names) / 8)
            axis.set_ticks(range(0, len(names), stride), names[::stride])
        axes.grid(False)
        axes.set(title=f"{heat.label} on {data}", xlabel="Budget B", ylabel="Kernel γ")
        figure.colorbar(image, label=charts.RATE_TITLE).outline.set_visible(False)
    if note := flat[0][1].note:
        figure.supxlabel(note, size=9)
    return figure


def view_figure(results: Results, view: str, along: str | None = None) -> Figure | None:
    if view == "heat":
        return heat_figure(results)
    if view == "curves":
        return curves_figure(results, along)
    return costs_figure(results, "seconds" if view == "time" else "memory_bytes")


def render(figure: Figure, suffix: str) -> bytes:
    undated = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}.get(suffix)
    file = io.BytesIO()
    figure.savefig(file, format=suffix[1:], dpi=160, metadata=undated, facecolor="white")
    return file.getvalue()


def write_figure(
    results: Results, view: str, path: str | os.PathLike[str], along: str | None = None
) -> bool:
    """Write one of VIEWS. False if the study has no such view."""
    suffix = Path(path).suffix.lower()
    if suffix not in FIGURE_SUFFIXES:
        raise BmpaError(f"{os.fspath(path)}: a figure's name must end in .png, .svg or .pdf")
    with styled():
        if figure := view_figure(results, view, along):
            with replacing(path) as draft:
                draft.write_bytes(render(figure, suffix))
    return figure is not None
