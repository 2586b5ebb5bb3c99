"""The choice of the settings that a study's chart draws, and its notes on those left out."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import median_low

from bmpa.learners.params import BUDGET, MEMORY, Param
from bmpa.study.answer import in_words
from bmpa.study.measures import Measure
from bmpa.study.setting import Setting, param_of, param_symbol, varied_params
from bmpa.study.study_results import StudyResults

MOST_CURVES = 8
FLATTERS = "which flatters it, as these same runs are scored"
ORDER_IS_DRAWN = "The file's own order is drawn; the table also has its shuffles."


def x_params(settings: Sequence[Setting]) -> list[Param]:
    """Return the numeric parameters that vary, the budget first. If none does, the budget."""
    params = []
    for name in sorted(varied_params(settings), key=lambda name: name not in ("budget", "memory")):
        learner = next(setting.learner for setting in settings if name in setting.params)
        param = param_of(learner, name)
        if param.kind in ("int", "float"):
            params.append(param)
    return params or [size_param(settings)]


def size_param(settings: Iterable[Setting]) -> Param:
    """Return what limits the learners' size: the memory if they have one, or else the budget."""
    return MEMORY if any(MEMORY.name in setting.params for setting in settings) else BUDGET


def group_by_other_params(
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
        notes.append(f"Each point is at its best {symbols}, {FLATTERS}.")
    return groups, " ".join(notes)


def best_at_each(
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


def chart_notes(results: StudyResults, settings: Sequence[Setting], measure: Measure) -> list[str]:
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


def joined_notes(*notes: str) -> str:
    """Return the notes as one text, without the empty ones."""
    return " ".join(filter(None, notes))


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
