"""A study's charts of a measure against a parameter, the time or the memory."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from bmpa.learners.registry import spec_of
from bmpa.study.chart_data import (
    COST_TITLES,
    RatePlot,
    RateSeries,
    SeriesKind,
    SeriesStyle,
    learner_style,
)
from bmpa.study.drawn_settings import (
    FLATTERS,
    MOST_CURVES,
    ORDER_IS_DRAWN,
    best_at_each,
    chart_notes,
    group_by_other_params,
    joined_notes,
    x_params,
)
from bmpa.study.measures import MISTAKE_RATE, Measure
from bmpa.study.setting import Setting, varied_params
from bmpa.study.study_results import StudyResults
from bmpa.units import byte_size, duration

_SMALLEST_COST = {"seconds": 1e-7, "memory_bytes": 1.0}  # a logarithmic axis cannot show 0
_COST_MARGIN = 0.2  # ticks reach this many decades beyond the points
_MOST_DECADES_WITH_FINE_TICKS = 3.5
_BANDS = "Bands are 95 % confidence intervals of the mean."
_SHUFFLED_DASHES = (1, 1)


def curve_plot(
    results: StudyResults,
    data: str,
    x_name: str | None = None,
    measure: Measure | None = None,
    one_curve_each: bool = False,
) -> RatePlot:
    """Return the chart of a measure against `x_name`, or against the first parameter that varies.

    `one_curve_each` is for learners whose other parameters differ from point to point. If the
    data's order matters, the chart leads with that order, as the answer does.
    """
    measure = measure or results.measure
    plot = _curve_plot(results, data, x_name, measure, one_curve_each)
    leading = results.leading(data)
    if leading is results:
        return plot
    own = _curve_plot(leading, data, x_name, measure, one_curve_each)
    series = [replace(each, label=f"{each.label}, in file order") for each in own.series]
    if len(series) + len(plot.series) > MOST_CURVES:
        return replace(own, note=joined_notes(ORDER_IS_DRAWN, own.note))
    for each in plot.series:
        dotted = replace(each.style, dashes=_SHUFFLED_DASHES)
        series.append(replace(each, label=f"{each.label}, shuffled", style=dotted))
    notes = [*leading.scoring_notes(), *chart_notes(results, results.select(data), measure)]
    return replace(own, series=series, note=joined_notes(_BANDS, *dict.fromkeys(notes)))


def _curve_plot(
    results: StudyResults, data: str, x_name: str | None, measure: Measure, one_curve_each: bool
) -> RatePlot:
    score = measure if measure.is_score else results.measure
    settings = results.select(data)
    params = x_params(settings)
    param = next((param for param in params if param.name == x_name), params[0])
    name = param.name
    groups, note = group_by_other_params(settings, [name], one_curve_each)

    series = []
    lines_so_far: defaultdict[str, int] = defaultdict(int)  # a learner's lines differ in dashes
    for (learner, label), group in groups.items():
        group = results.comparable(group, measure)
        with_x = [setting for setting in group if name in setting.params]
        without_x = [setting for setting in group if name not in setting.params]
        if with_x:
            best = best_at_each(with_x, [name], score, measure)
            best.sort(key=lambda setting: setting.params[name])
            x = [float(setting.params[name]) for setting in best]
            style = learner_style(learner, results.learners, lines_so_far[learner])
            series.append(_rate_series(SeriesKind.CURVE, label, style, best, x, measure))
            lines_so_far[learner] += 1
        if without_x:
            if with_x:
                label += f", {name} = {without_x[0].param_text(name)}"
            best = best_at_each(without_x, [name], score, measure)
            x = [math.nan] * len(best)
            dashes = lines_so_far[learner] + 1  # the first is dashed too
            style = learner_style(learner, results.learners, dashes)
            series.append(_rate_series(SeriesKind.HORIZONTAL, label, style, best, x, measure))
            lines_so_far[learner] += 1

    values = sorted({float(each.params[name]) for each in settings if name in each.params})
    has_bands = any(setting.is_random for setting in settings)
    bands = _BANDS if has_bands else ""
    return RatePlot(
        x_title=param.title if values else "",
        x_is_log=param.log and len(values) > 1 and min(values) > 0,
        x_ticks=[(value, param.text(value)) for value in values],
        series=series,
        note=joined_notes(bands, note, *chart_notes(results, settings, measure)),
        measure=measure,
    )


def cost_plot(
    results: StudyResults, data: str, cost: str, measure: Measure | None = None
) -> RatePlot:
    """Return the chart of a measure against a cost, which is a key of COST_TITLES."""
    measure = measure or results.measure
    if (leading := results.leading(data)) is not results:
        own = cost_plot(leading, data, cost, measure)
        return replace(own, note=joined_notes(ORDER_IS_DRAWN, own.note))
    series = []
    for learner in results.learners:
        planned = results.comparable(results.select(data, learner), measure)
        if planned:
            settings = [setting for setting in planned if setting.estimate(measure).size]
            x = [_mean_cost(setting, cost) for setting in settings]
            title = spec_of(learner).title
            style = learner_style(learner, results.learners)
            series.append(_rate_series(SeriesKind.SCATTER, title, style, settings, x, measure))
    ticks = _cost_ticks([x for each in series for x in each.x], cost)
    notes = chart_notes(results, results.select(data), measure)
    if not measure.is_score:
        return RatePlot(COST_TITLES[cost], True, ticks, series, joined_notes(*notes), measure)

    front = pareto_front(results.comparable(results.select(data), measure), cost, measure)
    x = [_mean_cost(setting, cost) for setting in front]
    grey = SeriesStyle(colour=None, marker=None)
    series.append(_rate_series(SeriesKind.PARETO_FRONT, "Pareto front", grey, front, x, measure))
    note = "On the Pareto front, no other setting is both cheaper and better."
    if "gamma" in varied_params(results.select(data)):
        note += f" It takes the best γ, {FLATTERS}."
    return RatePlot(COST_TITLES[cost], True, ticks, series, joined_notes(note, *notes), measure)


def pareto_front(
    settings: Iterable[Setting], cost: str, score: Measure = MISTAKE_RATE
) -> list[Setting]:
    """Return the settings that no other beats in both cost and score, cheapest first."""
    finished = [setting for setting in settings if setting.estimate(score).size]
    front: list[Setting] = []
    for setting in sorted(finished, key=lambda setting: (setting.mean(cost), setting.loss(score))):
        if not front or setting.loss(score) < front[-1].loss(score):
            front.append(setting)
    return front


def _mean_cost(setting: Setting, cost: str) -> float:
    """Return the setting's mean time or memory, kept above zero for a logarithmic axis."""
    return max(setting.mean(cost), _SMALLEST_COST[cost])


def _rate_series(
    kind: SeriesKind,
    label: str,
    style: SeriesStyle,
    settings: list[Setting],
    x: list[float],
    measure: Measure,
) -> RateSeries:
    mean = np.array([setting.estimate(measure).mean for setting in settings])
    # A single run has no margin, and so a band of no width.
    margin = np.nan_to_num([setting.estimate(measure).margin for setting in settings])
    low = np.maximum(mean - margin, measure.lowest)
    high = np.minimum(mean + margin, measure.highest)
    factor = measure.factor
    return RateSeries(
        kind, label, style, settings, np.array(x), factor * mean, factor * low, factor * high
    )


def _cost_ticks(costs: Sequence[float], cost: str) -> list[tuple[float, str]]:
    """Return ticks at 1, 2 and 5 times each power of ten, or on a wide axis only at the powers."""
    if not costs:
        return []
    low = math.log10(min(costs)) - _COST_MARGIN
    high = math.log10(max(costs)) + _COST_MARGIN
    digits = (1, 2, 5) if high - low < _MOST_DECADES_WITH_FINE_TICKS else (1,)
    text_of = duration if cost == "seconds" else byte_size
    ticks = []
    for power in range(math.floor(low), math.ceil(high)):
        for digit in digits:
            value = digit * 10.0**power
            if low <= math.log10(value) <= high:
                ticks.append((value, text_of(value).replace(".0 ", " ")))
    return ticks
