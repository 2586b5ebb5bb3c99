"""A study's heat maps: each learner's measure at each budget and γ."""

import math
from dataclasses import replace

from bmpa.study.chart_data import (
    HeatMap,
    HeatTile,
)
from bmpa.study.drawn_settings import (
    FLATTERS,
    ORDER_IS_DRAWN,
    best_at_each,
    chart_notes,
    group_by_other_params,
    joined_notes,
    size_param,
)
from bmpa.study.measures import Measure
from bmpa.study.setting import Setting
from bmpa.study.study_results import StudyResults

_FAINTEST_TILE = 0.06
_LEAST_HEAT_SPAN = 0.001  # smaller differences do not get the whole range of colours


def heat_maps(results: StudyResults, data: str, measure: Measure | None = None) -> list[HeatMap]:
    """Return a heat map for each learner that has a budget or a γ, all on one colour scale.

    A tuned study has only one γ for each budget, so its maps show the runs that picked it.
    """
    measure = measure or results.measure
    if (leading := results.leading(data)) is not results:
        own = heat_maps(leading, data, measure)
        return [replace(each, note=joined_notes(ORDER_IS_DRAWN, each.note)) for each in own]
    score = measure if measure.is_score else results.measure
    shown_runs = results.tuning or results
    settings = shown_runs.select(data)
    across = size_param(settings)
    names = [across.name, "gamma"]
    settings = [setting for setting in settings if setting.params.keys() & names]
    groups, merge_note = group_by_other_params(settings, names)
    drawn = [shown_runs.comparable(group, measure) for group in groups.values()]
    shown = [best_at_each(group, names, score, measure) for group in drawn]
    losses = [setting.loss(measure) for best in shown for setting in best]
    span = min(losses, default=0), max(losses, default=0)
    notes = chart_notes(shown_runs, settings, measure)
    note = joined_notes(_heat_note(results, measure), merge_note, *notes)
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
    return f"{colours} Each learner's best is in bold, {FLATTERS}."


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
