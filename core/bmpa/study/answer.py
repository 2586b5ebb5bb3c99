"""The words that a study leads with: which learner is best, and whether that is luck."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from bmpa.data.wording import counted
from bmpa.learners.params import MEMORY
from bmpa.study.contenders import (
    Contenders,
    Losses,
    StudyCase,
    StudyComparison,
    comparisons_of,
    contenders_of,
    losses_of,
)
from bmpa.study.estimates import Estimate, find_lead, paired_difference
from bmpa.study.measures import BALANCED_ACCURACY, MISTAKE_RATE, Measure
from bmpa.study.setting import Setting
from bmpa.study.study_results import StudyResults

_PLURALS = {
    "budget": "budgets",
    "memory": "sizes of memory",
    "gamma": "values of γ",
    "kernel": "kernels",
}
_MOST_NAMED = 3


@dataclass(frozen=True)
class StudyAnswer:
    """The sentence that a study leads with, and the remarks that qualify it."""

    sentence: str
    remarks: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " ".join([self.sentence, *self.remarks])


class AnsweredResults(StudyResults):
    """Results that print as their answer, which a notebook then shows below the cell."""

    def __repr__(self) -> str:
        runs = f"{self.finished:,} of {self.planned:,} runs finished; to_frame() lists them."
        answer = study_answer(self)
        lines = [answer.sentence, *answer.remarks] if answer else self.scoring_notes()
        return "\n".join([*lines, runs])


def study_answer(results: StudyResults, measure: Measure | None = None) -> StudyAnswer | None:
    """Return the answer by a score, which is the study's own unless one is given.

    Return None if there is nothing to compare, or if some setting has not been run yet.
    """
    measure = measure or results.measure
    if results.in_order:
        return _order_answer(results, results.in_order, measure)
    return _answer(results, measure, "")


def _order_answer(shuffled: StudyResults, in_order: StudyResults, measure: Measure) -> StudyAnswer:
    """Return the answer in file order, and that of the shuffles as a remark."""
    opening = "Order matters."
    if len(shuffled.data) > 1:
        opening = f"Order matters in {in_words(in_order.data)}."
    answer = _answer(in_order, measure, " in file order")
    on_shuffles = _answer(shuffled, measure, " on shuffles, which erase any drift")
    if answer is None:  # There is only one learner.
        own = in_order.settings[0]
        other = shuffled.select(own.data)[0]
        unit = " %" if measure.is_percentage else ""
        values = [measure.text(each.estimate(measure).mean) for each in (own, other)]
        sentence = (
            f"The {measure.noun} of {own.label()} is {values[0]}{unit} in file order, "
            f"and {values[1]}{unit} on shuffles."
        )
        notes = (*_no_change_remarks(in_order, own.label(), [own]), *in_order.scoring_notes())
        answer = StudyAnswer(sentence if all(values) else "", notes)
    remarks = [*answer.remarks, on_shuffles.sentence] if on_shuffles else answer.remarks
    return StudyAnswer(f"{opening} {answer.sentence}".strip(), tuple(remarks))


def _answer(results: StudyResults, measure: Measure, where: str) -> StudyAnswer | None:
    """Return the answer of these results alone. `where` follows the words "is best"."""
    contenders = contenders_of(results)
    if len(contenders) < 2 or not all(each.runs or each.failures for each in results.settings):
        return None
    comparisons = comparisons_of(contenders, measure)
    all_cases = [case for each in comparisons for case in each.cases]
    sentences = []
    for comparison in comparisons:
        cases = _cases_text(comparison.cases, all_cases)
        verdict, *remarks = _judgement(results, comparison, measure, where + cases)
        sentences += [verdict, *remarks] if comparison is comparisons[0] else [verdict]
        if labels := comparison.too_large:
            sentences.append(f"Left out{cases}, for going over the memory: {in_words(labels)}.")
        if labels := comparison.unscored:
            reason = "for runs that failed or lack this score"
            sentences.append(f"Left out{cases}, {reason}: {in_words(labels)}.")
    sentences += [*_tuning_remarks(results, comparisons[0].contenders), *results.scoring_notes()]
    return StudyAnswer(sentences[0], tuple(filter(None, sentences[1:])))


def _judgement(
    results: StudyResults, comparison: StudyComparison, measure: Measure, where: str
) -> list[str]:
    """Return the verdict on one comparison, followed by remarks on it."""
    contenders = comparison.contenders
    losses = losses_of(contenders, measure)
    if len(contenders) < 2 and not comparison.unscored:
        who = f"Only {next(iter(contenders))}" if contenders else "No learner"
        return [f"{who} fits in the memory{where}."]
    if len(losses) < 2:
        return [f"Too few learners have a {measure.noun} to compare{where}."]
    leader, rival, gap = _verdict(losses)
    return [
        _sentence(leader, rival, gap, measure, results, where),
        _scope_remark(results, contenders, leader, rival, measure),
        *_no_change_remarks(results, leader, contenders[leader]),
        _rare_class_remark(results, contenders, leader) if measure == MISTAKE_RATE else "",
    ]


def _cases_text(cases: Sequence[StudyCase], all_cases: Sequence[StudyCase]) -> str:
    """Return words such as " at 2 kB and 8 kB" that name some cases, or nothing for all."""
    if len(cases) == len(all_cases):
        return ""
    data = list(dict.fromkeys(case.data for case in cases))
    sizes = list(dict.fromkeys(case.memory for case in cases))
    if len(cases) < len(data) * len(sizes):
        return " on " + _joined([f"{case.data} at {MEMORY.text(case.memory)}" for case in cases])
    text = ""
    if len(data) < len({case.data for case in all_cases}):
        text += f" on {_joined(data)}"
    if len(sizes) < len({case.memory for case in all_cases}):
        text += f" at {_joined([MEMORY.text(size) for size in sizes])}"
    return text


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
    leader: str, rival: str, gap: Estimate, measure: Measure, results: StudyResults, where: str
) -> str:
    if gap.mean == 0 and not gap.margin > 0:
        return f"Too close to call{where}: {leader} and {rival} have the same {measure.noun}."
    unit = " percentage points" if measure.is_percentage else ""
    direction = "above" if measure.higher_is_better else "below"
    lead = f"{measure.text(gap.mean)}{unit} {direction} that of {rival}"
    if not any(setting.is_random for setting in results.settings):
        order = "" if "in file order" in where else " on this one order"
        return f"{leader} is best{order}{where}: its {measure.noun} is {lead}."
    if math.isnan(gap.margin):
        return f"One run is too few to call{where}: the {measure.noun} of {leader} is {lead}."
    repeats = counted(gap.size, "seed" if results.keeps_file_order else "shuffle")
    ends = f"{measure.text(gap.low)} to {measure.text(gap.high)}"
    interval = f"95 % interval {ends}, paired over {repeats}"
    if gap.low > 0:
        return f"{leader} is best{where}: its {measure.noun} is {lead} ({interval})."
    return f"Too close to call{where}: the {measure.noun} of {leader} is {lead} ({interval})."


def _scope_remark(
    results: StudyResults, contenders: Contenders, leader: str, rival: str, measure: Measure
) -> str:
    """Say what the scores are the means of, and in how many of those cases the leader leads."""
    data_count = len({setting.data for setting in contenders[leader]})
    parts = [f"{data_count} data sets"] if data_count > 1 else []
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
        f"That is the mean over {_joined(parts)}; "
        f"{leader} is ahead in {sum(ahead)} of these {len(ahead)} cases."
    )


def _no_change_remarks(results: StudyResults, label: str, settings: Sequence[Setting]) -> list[str]:
    """Say on which data sets repeating the last label makes fewer mistakes than these settings."""
    remarks = []
    for data in results.data:
        runs = [run for each in settings if each.data == data for run in each.runs.values()]
        no_change = [run.no_change_rate for run in runs if run.no_change_rate is not None]
        own = [run.mistake_rate for run in runs if run.no_change_rate is not None]
        if own and fmean(no_change) < fmean(own):
            where = f" on {data}" if len(results.data) > 1 else ""
            texts = [MISTAKE_RATE.text(fmean(each)) for each in (no_change, own)]
            remarks.append(
                f"Repeating the last label beats {label}{where}: "
                f"its mistake rate is {texts[0]} %, against {texts[1]} %."
            )
    return remarks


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
    remarks = []
    if not all(setting.first_trial.dataset.unscored for setting in results.settings):
        remarks.append(f"Each γ was tuned for the {results.measure.noun}, on other shuffles.")
    if at_an_end:
        remarks.append(f"A wider range of γ might help {in_words(at_an_end)}.")
    return remarks


def _rare_class_remark(results: StudyResults, contenders: Contenders, leader: str) -> str:
    """Warn if the leader by mistake rate is surely beaten when every class counts the same."""
    losses = losses_of(contenders, BALANCED_ACCURACY)
    if leader not in losses:
        return ""
    best = min(losses, key=lambda label: fmean(losses[label].values()))
    if not paired_difference(losses[leader], losses[best]).low > 0:
        return ""
    scope = " at these values of γ" if results.tuning else ""
    return f"By balanced accuracy, in which a rare class counts as much, {best} is ahead{scope}."


def in_words(labels: Sequence[str]) -> str:
    """Return a few labels as a list in words. Labels may hold commas of their own."""
    if len(labels) > _MOST_NAMED:
        labels = [*labels[: _MOST_NAMED - 1], f"{len(labels) - _MOST_NAMED + 1} others"]
    return "; ".join(labels) if any("," in label for label in labels) else _joined(labels)


def _joined(parts: Sequence[str]) -> str:
    *others, last = parts
    return f"{', '.join(others)} and {last}" if others else last
