"""The paper's figures 2, 3 and 5. Its figures 4 and 6 are a study's ordinary curves."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from bmpa.study import charts
from bmpa.study.bound import Bounds
from bmpa.study.figures import DASHES, INK, add_legend, colour, log_axis, panels
from bmpa.study.reproduction.protocol import BOUND_BUDGET, RULES
from bmpa.study.results import Results
from bmpa.study.trials import curve_steps

_SEEN = "Examples seen, t"


def bound_figure(bounds: Mapping[tuple[str, int], Bounds], budgets: Sequence[int]) -> Figure:
    figure, (rates, totals, terms, finals) = panels(4, 2)
    for index, rule in enumerate(RULES):
        bound, shade = bounds[rule, BOUND_BUDGET].least_loss, colour(index)
        shown = slice(len(bound.steps) // 50, None)  # the first steps would set the scale
        t = bound.steps[shown]
        rates.plot(t, 100 * bound.mistakes[shown] / t, color=shade, gid=rule)
        totals.plot(t, 100 * bound.total[shown] / t, color=shade)
        terms.plot(t, bound.terms[2][shown] / np.sqrt(t), color=shade)
        ends = [100 * bounds[rule, budget].least_loss.rate for budget in budgets]
        finals.plot(budgets, ends, "o-", color=shade)
    for index in (0, 1):
        name = f"T{index + 1}"
        terms.plot(t, bound.terms[index][shown] / np.sqrt(t), DASHES[index + 1], c=INK, gid=name)
    totals.axhline(100, color="#9AA1AD", lw=1, gid="100 %")
    log_axis(totals.yaxis)
    log_axis(finals.xaxis, budgets)
    rates.set(title="Mistake rate", xlabel=_SEEN, ylabel=charts.RATE_TITLE)
    totals.set(title="The bound", xlabel=_SEEN, ylabel="Bound / t, %")
    terms.set(title="Its terms, T3 in colour", xlabel=_SEEN, ylabel="Term / √t")
    finals.set(title="The final bound", xlabel="Budget B", ylabel="Bound / t, %")
    add_legend(figure, "T1 and T2 are the same for every rule. Above 100 % the bound says nothing.")
    return figure


def approach_figure(results: Results) -> Figure:
    figure, grid = panels(len(results.data))
    for axes, data in zip(grid, results.data, strict=True):
        cells = results.select(data)
        shades = [*colormaps["YlOrBr"](np.linspace(0.35, 0.9, len(cells) - 1)), INK]
        for cell, shade in zip(cells, shades, strict=True):
            if runs := list(cell.runs.values()):
                t = curve_steps(runs[0].examples)
                rate = 100 * np.mean([run.curve for run in runs], axis=0) / t
                axes.plot(t, rate, color=shade, gid=cell.label())
        axes.set(title=data, xlabel=_SEEN, ylabel=charts.RATE_TITLE)
    add_legend(figure)
    return figure


def time_figure(results: Results) -> Figure:
    figure, grid = panels(len(results.data))
    for axes, data in zip(grid, results.data, strict=True):
        for index, rule in enumerate(RULES):
            cells = [cell for cell in results.select(data, rule) if cell.runs]
            times = [charts.cost_of(cell, "seconds") for cell in cells]
            rates = [100 * cell.rate.mean for cell in cells]
            axes.plot(times, rates, "o-", color=colour(index), gid=rule)
        log_axis(axes.xaxis, unit="s")
        axes.set(title=data, xlabel=charts.COSTS["seconds"], ylabel=charts.RATE_TITLE)
    add_legend(figure, "Each point is a budget, rising from left to right.")
    return figure
