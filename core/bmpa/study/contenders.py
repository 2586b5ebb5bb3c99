"""Who is compared with whom in a study, on which cases, and with what scores.

A contender is a learner with one choice of its own parameters. Its score on a shuffle is the mean
over the data sets and over the ranges that all learners share, such as the budgets. Nothing is
picked as best on the way, so a learner gains nothing from having many settings.

A contender that fails or goes over the memory in one case still counts in the others. So the
cases are grouped by who can be judged in them, and each group is a comparison of its own.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from bmpa.learners.params import MEMORY
from bmpa.study.measures import Measure
from bmpa.study.setting import Setting
from bmpa.study.study_results import StudyResults
from bmpa.types import Value

Contenders = dict[str, list[Setting]]  # the settings of each, by its label
Losses = dict[str, Mapping[int, float]]  # each contender's, by the number of the shuffle


class StudyCase(NamedTuple):
    """A data set, and a size of memory if the contenders meet at several."""

    data: str
    memory: Value | None


@dataclass
class StudyComparison:
    """Some cases of a study, and the contenders that have a score and fit in all of them."""

    contenders: Contenders  # with only their settings in these cases
    cases: list[StudyCase] = field(default_factory=list)
    too_large: list[str] = field(default_factory=list)  # the labels of those left out for that
    unscored: list[str] = field(default_factory=list)  # and of the others that are left out


def contenders_of(results: StudyResults) -> Contenders:
    """Return who is compared. If there would be only one, its settings are compared instead."""
    contenders = _grouped(results, without=results.shared_ranges)
    return contenders if len(contenders) > 1 else _grouped(results, without=())


def by_case(contenders: Contenders) -> dict[StudyCase, Contenders]:
    """Return the settings that each contender has in each case, which may be none."""
    meet_at_several_sizes = any(
        len({(each.data, each.params.get(MEMORY.name)) for each in settings})
        > len({each.data for each in settings})
        for settings in contenders.values()
    )
    cases: dict[StudyCase, Contenders] = {}
    for label, settings in contenders.items():
        for setting in settings:
            memory = setting.params.get(MEMORY.name) if meet_at_several_sizes else None
            case = StudyCase(setting.data, memory)
            if case not in cases:
                cases[case] = {each: [] for each in contenders}
            cases[case][label].append(setting)
    return cases


def comparisons_of(contenders: Contenders, measure: Measure) -> list[StudyComparison]:
    """Return the comparisons. The first has the most cases, of those that have rivals."""
    comparisons: dict[tuple[str, ...], StudyComparison] = {}
    for case, entrants in by_case(contenders).items():
        too_large = [label for label, own in entrants.items() if any(s.went_over for s in own)]
        unscored = [
            label
            for label, own in entrants.items()
            if label not in too_large and not (own and all(s.estimate(measure).size for s in own))
        ]
        judged = tuple(label for label in entrants if label not in too_large + unscored)
        if judged not in comparisons:
            comparisons[judged] = StudyComparison({label: [] for label in judged})
        comparison = comparisons[judged]
        comparison.cases.append(case)
        comparison.too_large += [label for label in too_large if label not in comparison.too_large]
        comparison.unscored += [label for label in unscored if label not in comparison.unscored]
        for label in judged:
            comparison.contenders[label] += entrants[label]

    def weight(each: StudyComparison) -> tuple[bool, int, int]:
        return len(each.contenders) > 1, len(each.cases), len(each.contenders)

    return sorted(comparisons.values(), key=weight, reverse=True)


def losses_of(contenders: Contenders, measure: Measure) -> Losses:
    """Return the scores, signed so that lower is better, on the shuffles that all of them have."""
    everyone = [setting for settings in contenders.values() for setting in settings]
    shuffles = range(max((len(setting.trials) for setting in everyone), default=0))
    means = {}
    for label, settings in contenders.items():
        by_data = defaultdict(list)
        for setting in settings:
            by_data[setting.data].append(setting.values_by_shuffle(measure, shuffles))
        means[label] = _mean_by_shuffle([_mean_by_shuffle(each) for each in by_data.values()])
    common = [shuffle for shuffle in shuffles if all(shuffle in each for each in means.values())]
    if not common:
        return {}
    return {
        label: {shuffle: measure.as_loss(each[shuffle]) for shuffle in common}
        for label, each in means.items()
    }


def _mean_by_shuffle(samples: Sequence[Mapping[int, float]]) -> dict[int, float]:
    """Return the mean of the samples on each shuffle that all of them have."""
    common = [shuffle for shuffle in samples[0] if all(shuffle in each for each in samples)]
    return {shuffle: fmean(each[shuffle] for each in samples) for shuffle in common}


def _grouped(results: StudyResults, without: Sequence[str]) -> Contenders:
    """Group the settings by their labels, or by learner if the labels differ between data sets."""
    by_label: Contenders = defaultdict(list)
    by_learner: Contenders = defaultdict(list)
    for setting in results.settings:
        by_label[setting.label(without)].append(setting)
        by_learner[setting.label(without=setting.shown_params)].append(setting)
    data_counts = {len({each.data for each in group}) for group in by_label.values()}
    return dict(by_label if data_counts == {len(results.data)} else by_learner)
