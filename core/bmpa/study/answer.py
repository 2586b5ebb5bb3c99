"""This module answers a study's question: which learner is best, and whether that is luck.

A contender is a learner with one choice of its own parameters. Its score on a shuffle is the mean
over the data sets and over the ranges that all learners share, such as the budgets. Nothing is
picked as best on the way, so a learner gains nothing from having many settings.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from bmpa.data.wording import counted
from bmpa.study.estimates import Estimate, find_lead, paired_difference, without_too_large
from bmpa.study.measures import BALANCED_ACCURACY, MISTAKE_RATE, Measure
from bmpa.study.study_results import Setting, StudyResults

Contenders = dict[str, list[Setting]]  # the settings of each, by its label
Losses = dict[str, Mapping[int, float]]  # each contender's, by the number of the shuffle
_PLURALS = {
    "budget": "budgets",
    "memory": "sizes of memory",
    "gamma": "values of γ",
    "kernel": "kernels",
}
_MOST_NAMED = 3


@dataclass(frozen=True)
class StudyAnswer:
    """A StudyAnswer is the sentence that a study leads with, and the remarks that qualify it."""

    sentence: str
    remarks: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " ".join([self.sentence, *self.remarks])


def contenders_of(results: StudyResults) -> Contenders:
    """Return who is compared. If there would be only one, its settings are compared instead."""
    contenders = _grouped(results, without=results.shared_ranges)
    return contenders if len(contenders) > 1 else _grouped(results, without=())


def study_answer(results: StudyResults, measure: Measure | None = None) -> StudyAnswer | None:
    """Return the answer by a score, which is the study's own unless one is given.

    Return None if there is nothing to compare, or if some setting has not been run yet.
    """
    measure = measure or results.measure
    contenders = contenders_of(results)
    if len(contenders) < 2 or not all(each.runs or each.failures for each in results.settings):
        return None
    losses = _losses(contenders, measure)
    remarks = []
    if unscored := [label for label in contenders if label not in losses]:
        remarks.append(f"Left out, for runs that failed or lack this score: {_names(unscored)}.")
    too_large = [label for label in losses if any(each.went_over for each in contenders[label])]
    fitting = without_too_large(losses, too_large)
    if len(fitting) < len(losses):
        remarks.append(f"Left out, for going over the memory: {_names(too_large)}.")
    elif too_large:
        remarks.append(f"{_names(too_large)} went over the memory.")
    losses = _on_common_shuffles(fitting)
    if len(losses) < 2:
        return StudyAnswer(f"Too few learners have a {measure.noun} to compare.", tuple(remarks))

    leader, rival, gap = _verdict(losses)
    compared = {label: contenders[label] for label in losses}
    remarks = [
        _scope_remark(results, compared, leader, rival, measure),
        *_tuning_remarks(results, compared),
        _rare_class_remark(results, compared, leader) if measure == MISTAKE_RATE else "",
        *remarks,
    ]
    sentence = _sentence(leader, rival, gap, measure, results)
    return StudyAnswer(sentence, tuple(filter(None, remarks)))


def _grouped(results: StudyResults, without: Sequence[str]) -> Contenders:
    """Group the settings by their labels, or by learner if the labels differ between data sets."""
    by_label: Contenders = defaultdict(list)
    by_learner: Contenders = defaultdict(list)
    for setting in results.settings:
        by_label[setting.label(without)].append(setting)
        by_learner[setting.label(without=setting.shown_params)].append(setting)
    data_counts = {len({each.data for each in group}) for group in by_label.values()}
    return dict(by_label if data_counts == {len(results.data)} else by_learner)


def _losses(contenders: Contenders, measure: Measure) -> Losses:
    """Return the scores, signed so that lower is better, of those who have one on all data sets."""
    everyone = [setting for settings in contenders.values() for setting in settings]
    shuffles = range(max(len(setting.trials) for setting in everyone))
    data_count = len({setting.data for setting in everyone})
    losses: Losses = {}
    for label, settings in contenders.items():
        by_data = defaultdict(list)
        for setting in settings:
            by_data[setting.data].append(setting.values_by_shuffle(measure, shuffles))
        if len(by_data) == data_count:
            means = _mean_by_shuffle([_mean_by_shuffle(each) for each in by_data.values()])
            if means:
                losses[label] = {shuffle: measure.as_loss(mean) for shuffle, mean in means.items()}
    return losses


def _mean_by_shuffle(samples: Sequence[Mapping[int, float]]) -> dict[int, float]:
    """Return the mean of the samples on each shuffle that all of them have."""
    common = [shuffle for shuffle in samples[0] if all(shuffle in each for each in samples)]
    return {shuffle: fmean(each[shuffle] for each in samples) for shuffle in common}


def _on_common_shuffles(losses: Losses) -> Losses:
    common = list(_mean_by_shuffle(list(losses.values()))) if losses else []
    if not common:
        return {}
    return {label: {shuffle: each[shuffle] for shuffle in common} for label, each in losses.items()}


def _verdict(losses: Losses) -> tuple[str, str, Estimate]:
    """Return the leader, whom to name beside it, and the gap between the two.

    That is the runner-up, unless the leader is not surely ahead of someone.
    """
    leader, rival, gap = find_lead(losses)
    if gap.low <= 0:
        return leader, rival, gap
    others = [label for label in losses if label != leader]
    runner_up = min(others, key=lambda label: fmean(losses[label].values()))
    return leader, runner_up, paired_difference(losses[runner_up], losses[leader])


def _sentence(
    leader: str, rival: str, gap: Estimate, measure: Measure, results: StudyResults
) -> str:
    if gap.mean == 0 and not gap.margin > 0:
        return f"Too close to call: {leader} and {rival} have the same {measure.noun}."
    unit = " percentage points" if measure.is_percentage else ""
    direction = "above" if measure.higher_is_better else "below"
    lead = f"{measure.text(gap.mean)}{unit} {direction} that of {rival}"
    if not any(setting.is_random for setting in results.settings):
        return f"{leader} is best on this one order: its {measure.noun} is {lead}."
    if math.isnan(gap.margin):
        return f"One run is too few to call: the {measure.noun} of {leader} is {lead}."
    repeats = counted(gap.size, "seed" if results.keeps_file_order else "shuffle")
    ends = f"{measure.text(gap.low)} to {measure.text(gap.high)}"
    interval = f"95 % interval {ends}, paired over {repeats}"
    if gap.low > 0:
        return f"{leader} is best: its {measure.noun} is {lead} ({interval})."
    return f"Too close to call: the {measure.noun} of {leader} is {lead} ({interval})."


def _scope_remark(
    results: StudyResults, contenders: Contenders, leader: str, rival: str, measure: Measure
) -> str:
    """Say what the scores are the means of, and in how many of those cases the leader leads."""
    parts = [f"{len(results.data)} data sets"] if len(results.data) > 1 else []
    for name in results.shared_ranges:
        both = (contenders[leader], contenders[rival])
        count = max(len({setting.params.get(name) for setting in each}) for each in both)
        if count > 1:
            parts.append(f"{count} {_PLURALS[name]}")
    if not parts:
        return ""
    ahead = [
        ours.loss(measure) < theirs.loss(measure)
        for ours in contenders[leader]
        for theirs in contenders[rival]
        if ours.agrees_with(theirs, results.shared_ranges)
    ]
    return (
        f"That is the mean over {_in_words(parts)}; "
        f"{leader} is ahead in {sum(ahead)} of these {len(ahead)} cases."
    )


def _tuning_remarks(results: StudyResults, contenders: Contenders) -> list[str]:
    if results.tuning is None:
        return []
    tried = defaultdict(list)
    for setting in results.tuning.settings:
        tried[setting.data].append(float(setting.params["gamma"]))
    ends = {data: (min(gammas), max(gammas)) for data, gammas in tried.items()}
    at_an_end = [
        label
        for label, settings in contenders.items()
        if any(each.found.get("gamma") in ends.get(each.data, ()) for each in settings)
    ]
    remarks = [f"Each γ was tuned for the {results.measure.noun}, on other shuffles."]
    if at_an_end:
        remarks.append(f"A wider range of γ might help {_names(at_an_end)}.")
    return remarks


def _rare_class_remark(results: StudyResults, contenders: Contenders, leader: str) -> str:
    """Warn if the leader by mistake rate is surely beaten when every class counts the same."""
    losses = _on_common_shuffles(_losses(contenders, BALANCED_ACCURACY))
    if leader not in losses:
        return ""
    best = min(losses, key=lambda label: fmean(losses[label].values()))
    if not paired_difference(losses[leader], losses[best]).low > 0:
        return ""
    scope = " at these values of γ" if results.tuning else ""
    return f"By balanced accuracy, in which a rare class counts as much, {best} is ahead{scope}."


def _names(labels: Sequence[str]) -> str:
    """Return a few labels as a list in words. Labels may hold commas of their own."""
    if len(labels) > _MOST_NAMED:
        labels = [*labels[: _MOST_NAMED - 1], f"{len(labels) - _MOST_NAMED + 1} others"]
    return "; ".join(labels) if any("," in label for label in labels) else _in_words(labels)


def _in_words(parts: Sequence[str]) -> str:
    *others, last = parts
    return f"{', '.join(others)} and {last}" if others else last
