"""A study's two tables of text: a row for each setting, or for each learner."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import NamedTuple

from bmpa.errors import BmpaError
from bmpa.learners.params import MEMORY
from bmpa.study.contenders import StudyCase, by_case, contenders_of
from bmpa.study.estimates import Estimate
from bmpa.study.measures import GENERAL_SCORES, HOLDOUT_ERROR, MISTAKE_RATE, Measure
from bmpa.study.setting import Setting, difference, param_symbol
from bmpa.study.study_results import StudyResults
from bmpa.study.trials import TooLargeToRun
from bmpa.units import byte_size, duration

REFERENCE = "reference"  # stands in the difference column of the row that others are compared with
DIFFERENCE = "difference"  # the heading of that column
# Each of these two can be given as the reference, in place of a learner or a setting.
FIRST_ROW = ""
BEST_ROW = "best"
_OVER = "over the memory"
_MOST_RECALL_COLUMNS = 5
_SHUFFLES_CAPTION = (
    "{title}: mean ± standard deviation over shuffles. Difference: from {reference}, "
    "paired by shuffle, ± half its 95 % confidence interval."
)
_SEEDS_CAPTION = (
    "{title}: mean ± standard deviation over seeds. Difference: from {reference}, "
    "paired by seed, ± half its 95 % confidence interval. Data in file order is not shuffled, and "
    "a setting in which nothing is random runs once."
)
_ONE_RUN_CAPTION = (
    "The data is in file order and nothing is random, so each setting runs once. Difference: from "
    "{reference}, on this order alone."
)


class TableCell(NamedTuple):
    """A cell's text, and the number to sort it by if it has one."""

    text: str
    number: float = math.nan


@dataclass(frozen=True)
class SummaryTable:
    """A table of a study, ready to be shown or written."""

    header: list[str]
    cells: list[list[TableCell]]  # by row
    settings: list[Setting]  # the setting behind each row, or none if the rows are learners
    caption: str
    name_columns: int  # so many columns on the left hold names, and are aligned left

    @property
    def rows(self) -> list[list[str]]:
        """The texts of the cells."""
        return [[cell.text for cell in row] for row in self.cells]


class _TableColumn(NamedTuple):
    """A heading, and the function that makes its cell of each setting's row."""

    heading: str
    cell: Callable[[Setting], TableCell]
    awaits_results: bool = False  # whether it is shown, empty, before any run has finished


def summary_table(
    results: StudyResults, measure: Measure | None = None, reference: str = FIRST_ROW
) -> SummaryTable:
    """Return the table of means, with comparable settings together and no empty columns.

    `reference` says what each row is compared with: the FIRST_ROW or the BEST_ROW of its group,
    the group's best row of the learner with that name, or the one setting with that label.
    """
    measure = measure or results.measure
    groups = results.comparable_groups()
    settings = [setting for group in groups for setting in group]
    references = _references(results, groups, measure, reference)
    header = []
    columns = []
    for column in _columns(results, measure, references):
        cells = [column.cell(setting) for setting in settings]
        if any(cell.text for cell in cells) or (column.awaits_results and not results.finished):
            header.append(column.heading)
            columns.append(cells)
    rows = [list(row) for row in zip(*columns, strict=True)]
    return SummaryTable(header, rows, settings, _caption(results, measure, reference), 2)


def rank_table(results: StudyResults, measure: Measure | None = None) -> SummaryTable | None:
    """Return a row for each learner with its mean rank, or None unless several data sets ran."""
    if len(results.data) < 2:
        return None
    from scipy.stats import rankdata  # It is slow to import.

    measure = measure or results.measure
    contenders = contenders_of(results)
    cases = by_case(contenders)
    # A size of memory needs a column of its own only if someone is out of the race there.
    if not any(setting.went_over or setting.failures for setting in results.settings):
        cases = {
            StudyCase(data, None): {
                label: [each for each in settings if each.data == data]
                for label, settings in contenders.items()
            }
            for data in results.data
        }
    means = {}  # of each learner that has ended in every case
    for label, settings in contenders.items():
        cells = [
            _case_cell(_in_leading_order(results, entrants[label]), measure)
            for entrants in cases.values()
        ]
        is_apart = any(results.is_on_another_scale(setting, measure) for setting in settings)
        if all(cell.text for cell in cells) and not is_apart:
            means[label] = cells
    if not means:
        return None
    losses = [
        [math.inf if math.isnan(cell.number) else measure.as_loss(cell.number) for cell in cells]
        for cells in means.values()
    ]
    mean_ranks = rankdata(losses, axis=0).mean(axis=1).tolist()
    rows = []
    for (label, cells), rank in zip(means.items(), mean_ranks, strict=True):
        rows.append([TableCell(label), TableCell(f"{rank:.2f}", rank), *cells])
    rows.sort(key=lambda row: row[1].number)
    unit = " in percent" if measure.is_percentage else ""
    caption = (
        f"Under each data set: the {measure.noun}{unit}, averaged over the learner's "
        f"settings. Rank 1 is the {'highest' if measure.higher_is_better else 'lowest'} on a data "
        "set, and equals share their ranks."
    )
    if any(math.inf in row for row in losses):
        caption += " A learner that failed or is over the memory ranks last there."
    headings = [_case_heading(results, case) for case in cases]
    caption = " ".join([caption, *_notes(results, measure)])
    return SummaryTable(["learner", "mean rank", *headings], rows, [], caption, 1)


def check_reference(reference: str, learners: Sequence[str]) -> None:
    """Raise a BmpaError unless `reference` is BEST_ROW or one of the study's learners."""
    if reference not in (BEST_ROW, *learners):
        names = ", ".join(dict.fromkeys(learners))
        raise BmpaError(f"the reference must be {BEST_ROW}, or one of the learners: {names}")


def difference_text(gap: Estimate, measure: Measure = MISTAKE_RATE) -> str:
    """Return a difference with its sign and its 95 % margin. That of two rates is in points."""
    return measure.text_with_spread(gap.mean, gap.margin, sign="+")


def _in_leading_order(results: StudyResults, settings: Sequence[Setting]) -> list[Setting]:
    """Return the settings, each replaced by its like in file order if its data's order matters."""
    in_order = {each.key: each for each in results.in_order.settings} if results.in_order else {}
    return [in_order.get(setting.key, setting) for setting in settings]


def _case_heading(results: StudyResults, case: StudyCase) -> str:
    heading = case.data if results.leading(case.data) is results else f"{case.data} in file order"
    return heading if case.memory is None else f"{heading}, {MEMORY.text(case.memory)}"


def _case_cell(settings: Sequence[Setting], measure: Measure) -> TableCell:
    """Return the mean of some settings, or why they have none. It is empty while runs are due."""
    if any(setting.went_over for setting in settings):
        return TableCell(_OVER)
    if any(setting.failures and not setting.runs for setting in settings):
        return TableCell("failed")
    mean = fmean(setting.estimate(measure).mean for setting in settings) if settings else math.nan
    return TableCell(measure.text(mean), mean)


def _references(
    results: StudyResults, groups: Sequence[Sequence[Setting]], measure: Measure, reference: str
) -> dict[Setting, Setting]:
    """Return what each setting is compared with, if any comparable one has finished."""
    groups = [results.comparable(group, measure) for group in groups]
    if reference == FIRST_ROW:
        return {setting: group[0] for group in groups if len(group) > 1 for setting in group}
    settings = [setting for group in groups for setting in group]
    chosen = {each.data: each for each in settings if each.label() == reference}
    references = {}
    for group in filter(None, groups):
        first = group[0]
        rivals = group
        if len(group) == 1:  # One without a budget, say, meets the others at every budget.
            rivals = [each for each in settings if each is not first and each.agrees_with(first)]
        finished = [setting for setting in rivals if setting.estimate(measure).size]
        if first.data in chosen:
            references.update(dict.fromkeys(group, chosen[first.data]))
        elif finished:
            candidates = [each for each in finished if each.learner == reference] or finished
            best = min(candidates, key=lambda each: each.loss(measure))
            references.update(dict.fromkeys(group, best))
    return references


def _columns(
    results: StudyResults, measure: Measure, references: dict[Setting, Setting]
) -> list[_TableColumn]:
    shown = [name for setting in results.settings for name in setting.shown_params]
    param_names = dict.fromkeys(["memory", "budget", "gamma", *shown])
    other_measures = [*GENERAL_SCORES, HOLDOUT_ERROR]
    # Whoever judges by a score for rare classes wants to see which classes are missed.
    if measure.higher_is_better and len(results.recalls) <= _MOST_RECALL_COLUMNS:
        other_measures += results.recalls
    return [
        _TableColumn("data", lambda setting: TableCell(setting.data)),
        _TableColumn("learner", lambda setting: TableCell(setting.learner)),
        *(_TableColumn(param_symbol(name), partial(_param_cell, name)) for name in param_names),
        _TableColumn("runs", _runs_cell),
        _TableColumn(measure.with_unit(measure.heading), partial(_spread_cell, measure), True),
        _TableColumn(DIFFERENCE, partial(_difference_cell, measure, references), True),
        *(_in_order_columns(results.in_order, measure) if results.in_order else ()),
        _TableColumn("time", partial(_cost_cell, "seconds", duration), True),
        _TableColumn("memory", _memory_cell, True),
        *(
            _TableColumn(other.with_unit(other.heading), partial(_mean_cell, other))
            for other in other_measures
            if other != measure
        ),
    ]


def _in_order_columns(in_order: StudyResults, measure: Measure) -> list[_TableColumn]:
    """Return the columns that say how each setting did in the file's own order."""
    by_key = {setting.key: setting for setting in in_order.settings}

    def score_cell(shuffled: Setting) -> TableCell:
        setting = by_key.get(shuffled.key)
        return _case_cell([setting] if setting else [], measure)

    def gamma_cell(shuffled: Setting) -> TableCell:
        setting = by_key.get(shuffled.key)
        return _param_cell("gamma", setting) if setting and in_order.tuning else TableCell("")

    return [
        _TableColumn(measure.with_unit("in file order"), score_cell),
        _TableColumn("its γ", gamma_cell),
    ]


def _param_cell(name: str, setting: Setting) -> TableCell:
    value = setting.all_params.get(name)
    number = float(value) if isinstance(value, int | float) else math.nan
    return TableCell(setting.param_text(name), number)


def _runs_cell(setting: Setting) -> TableCell:
    count = sum(not isinstance(reason, TooLargeToRun) for reason in setting.failures.values())
    failed = f" ({count} failed)" if count else ""
    return TableCell(f"{len(setting.runs)}{failed}", len(setting.runs))


def _spread_cell(measure: Measure, setting: Setting) -> TableCell:
    estimate = setting.estimate(measure)
    return TableCell(measure.text_with_spread(estimate.mean, estimate.deviation), estimate.mean)


def _mean_cell(measure: Measure, setting: Setting) -> TableCell:
    mean = setting.estimate(measure).mean
    return TableCell(measure.text(mean), mean)


def _difference_cell(
    measure: Measure, references: dict[Setting, Setting], setting: Setting
) -> TableCell:
    if setting.went_over:
        return TableCell(_OVER)
    reference = references.get(setting)
    if reference is None:
        return TableCell("")
    if reference is setting:
        return TableCell(REFERENCE, 0.0)
    gap = difference(setting, reference, measure)
    return TableCell(difference_text(gap, measure), gap.mean)


def _cost_cell(cost: str, text_of: Callable[[float], str], setting: Setting) -> TableCell:
    mean = setting.mean(cost)
    return TableCell(text_of(mean) if setting.runs else "", mean)


def _memory_cell(setting: Setting) -> TableCell:
    cell = _cost_cell("memory_bytes", byte_size, setting)
    if not (setting.went_over and setting.runs):
        return cell
    step = min(
        run.over_memory_at for run in setting.runs.values() if run.over_memory_at is not None
    )
    return cell._replace(text=f"{cell.text}, over at step {step:,}")


def _caption(results: StudyResults, measure: Measure, reference: str) -> str:
    """Return the sentences that say what the table's numbers vary over."""
    if not results.keeps_file_order:
        caption = _SHUFFLES_CAPTION
    elif any(setting.is_random for setting in results.settings):
        caption = _SEEDS_CAPTION
    else:
        caption = _ONE_RUN_CAPTION
    best = "best" if measure.is_score else "lowest"
    rows = {
        FIRST_ROW: "the reference row above",
        BEST_ROW: f"the {best} of the rows with the same set-up",
    }
    row = rows.get(reference, "the reference row")
    return " ".join([caption.format(title=measure.title, reference=row), *_notes(results, measure)])


def _notes(results: StudyResults, measure: Measure) -> list[str]:
    notes = results.scoring_notes()
    if results.in_order:
        notes.append("All is measured on shuffles, unless its heading says “in file order”.")
    if any(results.is_on_another_scale(setting, measure) for setting in results.settings):
        notes.append(
            "Errors of another update, kernel or γ are on another scale, and not compared."
        )
    return notes
