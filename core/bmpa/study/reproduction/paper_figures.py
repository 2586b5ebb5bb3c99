"""The paper's figures 2, 3 and 5. Figures 4 and 6 are a study's usual curves."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from bmpa.learners.registry import spec_of
from bmpa.study import chart_data
from bmpa.study.bound import Bounds
from bmpa.study.figures import GREY, TEXT_COLOUR, add_legend, line_options, new_figure, set_ticks
from bmpa.study.rate_plots import cost_plot
from bmpa.study.reproduction.protocol import BOUND_BUDGET, RULES
from bmpa.study.study_results import StudyResults
from bmpa.study.trials import curve_steps

_STEPS_TITLE = "Examples seen, t"
_SKIPPED_SHARE = 0.02  # the start of the stream is left out, because it would set the scale


def bound_figure(bounds: Mapping[tuple[str, int], Bounds], budgets: Sequence[int]) -> Figure:
    """Return figure 2: the mistake rate, the bound, its terms, and the bound at each budget."""
    figure, (rates, totals, terms, finals) = new_figure(4, most_columns=2)
    legend = {}
    for rule in RULES:
        options = line_options(chart_data.learner_style(rule, RULES))
        colour = options["color"]
        bound = bounds[rule, BOUND_BUDGET].least_loss
        shown = slice(int(len(bound.steps) * _SKIPPED_SHARE), None)
        t = bound.steps[shown]
        t1, t2, t3 = (term[shown] / np.sqrt(t) for term in bound.terms)
        rates.plot(t, 100 * bound.mistakes[shown] / t, color=colour)
        totals.plot(t, 100 * bound.total[shown] / t, color=colour)
        terms.plot(t, t3, color=colour)
        final_rates = [100 * bounds[rule, budget].least_loss.rate for budget in budgets]
        (legend[spec_of(rule).title],) = finals.plot(budgets, final_rates, **options)
    legend["100 %"] = totals.axhline(100, color=GREY, linewidth=1)
    (legend["T1"],) = terms.plot(t, t1, "--", color=TEXT_COLOUR)
    (legend["T2"],) = terms.plot(t, t2, ":", color=TEXT_COLOUR)

    totals.set_yscale("log")
    _label_log_axis(totals.yaxis)
    finals.set_xscale("log")
    set_ticks(finals.xaxis, [(budget, str(budget)) for budget in budgets])
    rates.set(title="Mistake rate", xlabel=_STEPS_TITLE, ylabel=chart_data.RATE_TITLE)
    totals.set(title="The bound", xlabel=_STEPS_TITLE, ylabel="Bound / t, %")
    terms.set(title="Its terms, T3 in colour", xlabel=_STEPS_TITLE, ylabel="Term / √t")
    finals.set(title="The final bound", xlabel="Budget B", ylabel="Bound / t, %")
    note = "T1 and T2 are the same for every rule. Above 100 % the bound says nothing."
    add_legend(figure, legend, note)
    return figure


def approach_figure(results: StudyResults) -> Figure:
    """Return figure 3: the mistake rate along the stream, at each budget and without one."""
    figure, panels = new_figure(len(results.data))
    legend = {}
    for axes, data in zip(panels, results.data, strict=True):
        settings = results.select(data)
        # The colour deepens with the budget. The last setting is the one without a budget.
        colours = [*colormaps["YlOrBr"](np.linspace(0.35, 0.9, len(settings) - 1)), TEXT_COLOUR]
        for setting, colour in zip(settings, colours, strict=True):
            runs = list(setting.runs.values())
            if runs:
                t = curve_steps(runs[0].examples)
                rate = 100 * np.mean([run.curve for run in runs], axis=0) / t
                (legend[setting.label()],) = axes.plot(t, rate, color=colour)
        axes.set(title=data, xlabel=_STEPS_TITLE, ylabel=chart_data.RATE_TITLE)
    add_legend(figure, legend)
    return figure


def time_figure(results: StudyResults) -> Figure:
    """Return figure 5: the mistake rate against the time, with a line through the budgets."""
    figure, panels = new_figure(len(results.data))
    legend = {}
    for axes, data in zip(panels, results.data, strict=True):
        plot = cost_plot(results, data, "seconds")
        for series in plot.series:
            if series.kind is chart_data.SeriesKind.SCATTER:
                options = line_options(series.style)
                (legend[series.label],) = axes.plot(series.x, series.mean, **options)
        axes.set(title=data, xscale="log", xlabel=plot.x_title, ylabel=chart_data.RATE_TITLE)
        set_ticks(axes.xaxis, plot.x_ticks)
    add_legend(figure, legend, "Each point is a budget, rising from left to right.")
    return figure


def _label_log_axis(axis: Any) -> None:
    """Label the powers of ten, and on an axis of under two decades also 2 and 5 times those."""
    axis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    axis.set_minor_formatter(NullFormatter())
    low, high = axis.get_data_interval()
    if high < 100 * low:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
