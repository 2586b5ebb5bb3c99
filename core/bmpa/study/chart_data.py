"""What a study's charts show: their points, names, colours and markers.

The window (bmpa_gui/study) and the exported figures (figures.py) both draw what it returns, and
decide none of that for themselves. Values are as they are shown here: rates are in percent.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from statistics import median_low

import numpy as np

from bmpa.learners.params import BUDGET, MEMORY, Param
from bmpa.learners.registry import spec_of
from bmpa.palette import LANE_MARKERS, choose_colours
from bmpa.run.experiment import Lane
from bmpa.study.answer import in_words
from bmpa.study.measures import MISTAKE_RATE, Measure
from bmpa.study.setting import Setting, param_of, param_symbol, varied_params
from bmpa.study.study_results import StudyResults
from bmpa.types import Floats
from bmpa.units import byte_size, duration

MOST_CURVES = 8
RATE_TITLE = MISTAKE_RATE.with_unit(MISTAKE_RATE.title)
COST_TITLES = {"seconds": "Learning time of a run", "memory_bytes": "Memory"}
HEAT_ROWS_TITLE = "γ"
# Each pattern gives the lengths of its dashes and gaps, in line widths. The first is solid.
DASH_PATTERNS = ((), (4, 2), (1, 2), (5, 2, 1, 2))

_SMALLEST_COST = {"seconds": 1e-7, "memory_bytes": 1.0}  # a logarithmic axis cannot show 0
_COST_MARGIN = 0.2  # ticks reach this many decades beyond the points
_MOST_DECADES_WITH_FINE_TICKS = 3.5
_FAINTEST_TILE = 0.06
_LEAST_HEAT_SPAN = 0.001  # smaller differences do not get the whole range of colours
_FLATTERS = "which flatters it, as these same shuffles are scored"
_BANDS = "Bands are 95 % confidence intervals of the mean."
_ORDER_IS_DRAWN = "The file's own order is drawn; the table also has its shuffles."
_SHUFFLES_ARE_DRAWN = "Shuffles are drawn; the curves and the table have the file's own order."
_SHUFFLED_DASHES = (1, 1)
_DARK_TILE = 0.68  # a stronger tile needs light text


class SeriesKind(Enum):
    """How the points of a series are drawn."""

    CURVE = auto()  # joined by a line, with a confidence band
    HORIZONTAL = auto()  # one value across the chart, for a setting that lacks the x parameter
    SCATTER = auto()  # markers alone
    PARETO_FRONT = auto()  # a grey staircase without markers


@dataclass(frozen=True)
class SeriesStyle:
    """The colour, marker and dashes of one series."""

    colour: int | None  # an index into the lane colours, or None for grey
    marker: str | None  # a key of LANE_MARKERS
    dashes: tuple[int, ...] = ()


@dataclass(frozen=True)
class RateSeries:
    """One entry of a chart's legend, with a point for each of its settings."""

    kind: SeriesKind
    label: str
    style: SeriesStyle
    settings: list[Setting]  # only those with a finished run
    x: Floats  # NaN for a horizontal line
    mean: Floats
    low: Floats  # the ends of the mean's 95 % confidence interval
    high: Floats

    @property
    def has_band(self) -> bool:
        return self.kind in (SeriesKind.CURVE, SeriesKind.HORIZONTAL)


@dataclass(frozen=True)
class RatePlot:
    """A chart of a measure against a parameter, time or memory."""

    x_title: str
    x_is_log: bool
    x_ticks: list[tuple[float, str]]
    series: list[RateSeries]
    note: str
    measure: Measure = MISTAKE_RATE

    @property
    def band_opacity(self) -> float:
        """Return the opacity of the confidence bands, which is lower when many overlap."""
        return 0.16 if len(self.series) < 5 else 0.1


@dataclass(frozen=True)
class HeatTile:
    """One setting in a heat map."""

    column: int
    row: int
    setting: Setting
    text: str
    strength: float  # the opacity of its colour, which is 1 for the best value
    is_best: bool  # in its own heat map

    @property
    def is_dark(self) -> bool:
        return self.strength > _DARK_TILE


@dataclass(frozen=True)
class HeatMap:
    """One learner's measure at each budget and γ."""

    label: str
    columns_title: str
    columns: list[str]  # the budgets or the sizes of memory, from the left
    rows: list[str]  # the values of γ, from the bottom
    tiles: list[HeatTile]  # only those with a finished run
    note: str
    measure: Measure


def learner_style(learner: str, learners: Sequence[str], dash_pattern: int = 0) -> SeriesStyle:
    """Return the style of one of a study's learners, which has the colour and marker of its lane.

    When the colours run out they repeat, but with other markers.
    """
    colours = choose_colours([Lane(name) for name in learners])
    position = learners.index(learner)
    colour = colours[position]
    repeat = colours[:position].count(colour)
    markers = list(LANE_MARKERS)
    marker = markers[(colour + repeat) % len(markers)]
    return SeriesStyle(colour, marker, DASH_PATTERNS[dash_pattern % len(DASH_PATTERNS)])


def x_params(settings: Sequence[Setting]) -> list[Param]:
    """Return the numeric parameters that vary, the budget first. If none does, the budget."""
    params = []
    for name in sorted(varied_params(settings), key=lambda name: name not in ("budget", "memory")):
        learner = next(setting.learner for setting in settings if name in setting.params)
        param = param_of(learner, name)
        if param.kind in ("int", "float"):
            params.append(param)
    return params or [_size_param(settings)]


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
    if results.in_order is None or data not in results.in_order.data:
        return plot
    own = _curve_plot(results.in_order, data, x_name, measure, one_curve_each)
    series = [replace(each, label=f"{each.label}, in file order") for each in own.series]
    if len(series) + len(plot.series) > MOST_CURVES:
        return replace(own, note=_joined_notes(_ORDER_IS_DRAWN, own.note))
    for each in plot.series:
        dotted = replace(each.style, dashes=_SHUFFLED_DASHES)
        series.append(replace(each, label=f"{each.label}, shuffled", style=dotted))
    notes = [*results.in_order.scoring_notes(), *_notes(results, results.select(data), measure)]
    return replace(own, series=series, note=_joined_notes(_BANDS, *dict.fromkeys(notes)))


def _curve_plot(
    results: StudyResults, data: str, x_name: str | None, measure: Measure, one_curve_each: bool
) -> RatePlot:
    score = measure if measure.is_score else results.measure
    settings = results.select(data)
    params = x_params(settings)
    param = next((param for param in params if param.name == x_name), params[0])
    name = param.name
    groups, note = _group_by_other_params(settings, [name], one_curve_each)

    series = []
    lines_so_far: defaultdict[str, int] = defaultdict(int)  # a learner's lines differ in dashes
    for (learner, label), group in groups.items():
        group = results.comparable(group, measure)
        with_x = [setting for setting in group if name in setting.params]
        without_x = [setting for setting in group if name not in setting.params]
        if with_x:
            best = _best_at_each(with_x, [name], score, measure)
            best.sort(key=lambda setting: setting.params[name])
            x = [float(setting.params[name]) for setting in best]
            style = learner_style(learner, results.learners, lines_so_far[learner])
            series.append(_rate_series(SeriesKind.CURVE, label, style, best, x, measure))
            lines_so_far[learner] += 1
        if without_x:
            if with_x:
                label += f", {name} = {without_x[0].param_text(name)}"
            best = _best_at_each(without_x, [name], score, measure)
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
        note=_joined_notes(bands, note, *_notes(results, settings, measure)),
        measure=measure,
    )


def cost_plot(
    results: StudyResults, data: str, cost: str, measure: Measure | None = None
) -> RatePlot:
    """Return the chart of a measure against a cost, which is a key of COST_TITLES."""
    measure = measure or results.measure
    series = []
    for learner in results.learners:
        planned = results.comparable(results.select(data, learner), measure)
        if planned:
            settings = [setting for setting in planned if setting.estimate(measure).size]
            x = [mean_cost(setting, cost) for setting in settings]
            title = spec_of(learner).title
            style = learner_style(learner, results.learners)
            series.append(_rate_series(SeriesKind.SCATTER, title, style, settings, x, measure))
    ticks = _cost_ticks([x for each in series for x in each.x], cost)
    notes = [_order_note(results, data), *_notes(results, results.select(data), measure)]
    if not measure.is_score:
        return RatePlot(COST_TITLES[cost], True, ticks, series, _joined_notes(*notes), measure)

    front = pareto_front(results.comparable(results.select(data), measure), cost, measure)
    x = [mean_cost(setting, cost) for setting in front]
    grey = SeriesStyle(colour=None, marker=None)
    series.append(_rate_series(SeriesKind.PARETO_FRONT, "Pareto front", grey, front, x, measure))
    note = "On the Pareto front, no other setting is both cheaper and better."
    if "gamma" in varied_params(results.select(data)):
        note += f" It takes the best γ, {_FLATTERS}."
    return RatePlot(COST_TITLES[cost], True, ticks, series, _joined_notes(note, *notes), measure)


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


def mean_cost(setting: Setting, cost: str) -> float:
    """Return the setting's mean time or memory, kept above zero for a logarithmic axis."""
    return max(setting.mean(cost), _SMALLEST_COST[cost])


def heat_maps(results: StudyResults, data: str, measure: Measure | None = None) -> list[HeatMap]:
    """Return a heat map for each learner that has a budget or a γ, all on one colour scale.

    A tuned study has only one γ for each budget, so its maps show the runs that picked it.
    """
    measure = measure or results.measure
    score = measure if measure.is_score else results.measure
    shown_runs = results.tuning or results
    settings = shown_runs.select(data)
    across = _size_param(settings)
    names = [across.name, "gamma"]
    settings = [setting for setting in settings if setting.params.keys() & names]
    groups, merge_note = _group_by_other_params(settings, names)
    drawn = [shown_runs.comparable(group, measure) for group in groups.values()]
    shown = [_best_at_each(group, names, score, measure) for group in drawn]
    losses = [setting.loss(measure) for best in shown for setting in best]
    span = min(losses, default=0), max(losses, default=0)
    notes = [_order_note(results, data), *_notes(shown_runs, settings, measure)]
    note = _joined_notes(_heat_note(results, measure), merge_note, *notes)
    picked = {
        trial.setting_key() for each in results.select(data) for trial in each.trials.values()
    }

    maps = []
    for ((_, label), group), best in zip(groups.items(), shown, strict=True):
        columns = sorted({_axis_entry(setting, across.name) for setting in group})
        rows = sorted({_axis_entry(setting, "gamma") for setting in group})
        tiles = [
            HeatTile(
                column=columns.index(_axis_entry(setting, across.name)),
                row=rows.index(_axis_entry(setting, "gamma")),
                setting=setting,
                text=_tile_text(setting, measure),
                strength=_tile_strength(setting.loss(measure), *span),
                is_best=setting.key in picked if results.tuning else setting is best[0],
            )
            for setting in best
        ]
        column_texts = [text for _, text in columns]
        row_texts = [text for _, text in rows]
        maps.append(HeatMap(label, across.title, column_texts, row_texts, tiles, note, measure))
    return maps


def _heat_note(results: StudyResults, measure: Measure) -> str:
    colours = f"The stronger the colour, the {'better' if measure.is_score else 'lower'}."
    if results.tuning:
        return f"These are the runs in which γ was tuned; each pick is in bold. {colours}"
    return f"{colours} Each learner's best is in bold, {_FLATTERS}."


def _notes(results: StudyResults, settings: Sequence[Setting], measure: Measure) -> list[str]:
    """Return sentences on what a chart of these settings counts, and what it leaves out."""
    notes = results.scoring_notes()
    too_large = [each for each in settings if each.went_over]
    apart = [each for each in settings if results.is_on_another_scale(each, measure)]
    for left_out, reason in (
        (too_large, "over the memory"),
        (apart, "on another scale (another update, kernel or γ)"),
    ):
        if labels := list(dict.fromkeys(each.label() for each in left_out)):
            notes.append(f"Not drawn, as {reason}: {in_words(labels)}.")
    return notes


def _order_note(results: StudyResults, data: str) -> str:
    return _SHUFFLES_ARE_DRAWN if results.in_order and data in results.in_order.data else ""


def _joined_notes(*notes: str) -> str:
    return " ".join(filter(None, notes))


def _size_param(settings: Iterable[Setting]) -> Param:
    """Return what limits the learners' size: the memory if they have one, or else the budget."""
    return MEMORY if any(MEMORY.name in setting.params for setting in settings) else BUDGET


def _tile_text(setting: Setting, measure: Measure) -> str:
    value = measure.factor * setting.estimate(measure).mean
    return f"{value:z.{measure.decimals - 1}f}".replace("-", "−")


def _tile_strength(loss: float, lowest: float, highest: float) -> float:
    """Return a tile's opacity. The square root gives more of the scale to the best values."""
    place = (loss - lowest) / max(highest - lowest, _LEAST_HEAT_SPAN)
    return 1 - (1 - _FAINTEST_TILE) * math.sqrt(place)


def _axis_entry(setting: Setting, name: str) -> tuple[float, str]:
    """Return the value and the text of the setting's row or column. "none" sorts last."""
    return float(setting.params.get(name, math.inf)), setting.param_text(name) or "none"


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


def _group_by_other_params(
    settings: Sequence[Setting], on_axes: Sequence[str], one_each: bool = False
) -> tuple[dict[tuple[str, str], list[Setting]], str]:
    """Group the settings by the parameters that are not on an axis, under (learner, label).

    If that gives too many groups, only each learner's middle γ is kept. Then groups that differ
    only in numeric parameters are merged, and then those that differ in any. The second result is
    a note that says what was done.
    """
    if one_each:
        in_labels = [name for setting in settings for name in setting.shown_params]
        return _group_by_label(settings, [*on_axes, *in_labels]), ""
    most_groups = max(MOST_CURVES, len({setting.learner for setting in settings}))
    notes = []
    groups = _group_by_label(settings, on_axes)
    if len(groups) > most_groups and "gamma" in set(varied_params(settings)) - set(on_axes):
        settings = _at_middle_gamma(settings)
        groups = _group_by_label(settings, on_axes)
        gammas = dict.fromkeys(filter(None, (each.param_text("gamma") for each in settings)))
        notes.append(
            f"Only γ = {' or '.join(gammas)} is drawn; tuning gives each learner its best."
        )

    varied = [name for name in varied_params(settings) if name not in on_axes]
    numeric = [param.name for param in x_params(settings) if param.name in varied]
    merged: list[str] = []
    for attempt in (numeric, varied):
        if len(groups) > most_groups:
            merged = attempt
            groups = _group_by_label(settings, [*on_axes, *merged])
    if merged:
        symbols = " and ".join(map(param_symbol, merged))
        notes.append(f"Each point is at its best {symbols}, {_FLATTERS}.")
    return groups, " ".join(notes)


def _group_by_label(
    settings: Sequence[Setting], without: Sequence[str]
) -> dict[tuple[str, str], list[Setting]]:
    """Group the settings by their labels, less these parameters and those that all agree on."""
    in_labels = {name for setting in settings for name in setting.shown_params}
    constant = [
        name for name in in_labels if len({setting.params.get(name) for setting in settings}) == 1
    ]
    groups: defaultdict[tuple[str, str], list[Setting]] = defaultdict(list)
    for setting in settings:
        groups[setting.learner, setting.label(without=[*without, *constant])].append(setting)
    return groups


def _at_middle_gamma(settings: Sequence[Setting]) -> list[Setting]:
    """Return the settings that have the middle one of their learner's values of γ, or have none."""
    gammas = defaultdict(set)
    for setting in settings:
        if "gamma" in setting.params:
            gammas[setting.learner].add(float(setting.params["gamma"]))
    middle = {learner: median_low(values) for learner, values in gammas.items()}
    return [
        each for each in settings if each.params.get("gamma") in (None, middle.get(each.learner))
    ]


def _best_at_each(
    settings: Iterable[Setting], names: Sequence[str], score: Measure, shown: Measure
) -> list[Setting]:
    """Return the setting with the best score at each combination of these parameters, best first.

    Settings that have no value of the `shown` measure yet are left out.
    """
    finished = [setting for setting in settings if setting.estimate(shown).size]
    best: dict[object, Setting] = {}
    for setting in sorted(finished, key=lambda setting: setting.loss(score)):
        values = tuple(setting.params.get(name) for name in names)
        best.setdefault(values, setting)
    return list(best.values())
