"""The published studies, on the bundled data, as starting points to edit."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from bmpa.run.experiment import Experiment, Lane
from bmpa.study.grid import Study
from bmpa.study.ranges import range_text
from bmpa.study.reproduction import protocol
from bmpa.study.reproduction.protocol import BOUND_BUDGET, FULL, RULES, THESIS_TABLES
from bmpa.study.reproduction.sets import PAPER_SETS, THESIS_SETS, find_sets

_THESIS_QUESTIONS = {
    1: "Which step suits a linear model?",
    2: "Which step suits a capped norm?",
    3: "Which kernel suits descent?",
    4: "Discard the oldest, or at random?",
    5: "Does BOGD++ beat BOGD?",
    6: "Do more weak learners help?",
}


@dataclass(frozen=True)
class StudyPreset:
    """An entry of the Study page's "Start from" list."""

    name: str  # where it was published; saved files know it by this
    title: str  # the question that it answers
    description: str
    study: Study  # on one data set
    bases: dict[str, Experiment]  # the same for every bundled set that it was published on


@cache
def presets() -> tuple[StudyPreset, ...]:
    """Return the presets for the paper's figures, and then those for the thesis's tables."""
    rules = [Lane(name) for name in RULES]
    rivals = protocol.rival_lanes(protocol.tuning_lanes(FULL.rival_budgets), FULL.rival_budgets)
    figures = (
        _paper_preset(
            "Figure 2: the rules on digits",
            "Which rule is best on digits?",
            "The paper's figure 2. Open a point in the lanes to see its mistake bound. "
            "mnist5k stands in for usps.",
            data="mnist5k",
            lanes=rules,
            budgets=[BOUND_BUDGET],
        ),
        _paper_preset(
            "Figure 3: BMPA nears MPA",
            "What does a budget cost?",
            "The paper's figure 3 finds that BMPA approaches MPA as the budget grows.",
            data="segment",
            lanes=[Lane("bmpa-o"), Lane("mpa")],
            budgets=FULL.budgets,
        ),
        _paper_preset(
            "Figures 4 and 5: the rules",
            "Which rule forgets best?",
            "The paper's figures 4 and 5 find Oldest the worst, "
            "and Smallest weight the best for its time.",
            data="segment",
            lanes=rules,
            budgets=FULL.budgets,
        ),
        _paper_preset(
            "Figure 6: the rivals",
            "Does BMPA beat its rivals?",
            "The paper's figure 6 finds Smallest weight the best of the budgeted learners. "
            "Three rivals try a grid of settings.",
            data="segment",
            lanes=rivals,
            budgets=(),  # each lane has its own
        ),
    )
    return (*figures, *map(_thesis_preset, THESIS_TABLES))


def _paper_preset(
    name: str,
    title: str,
    description: str,
    data: str,
    lanes: Sequence[Lane],
    budgets: Sequence[int],
) -> StudyPreset:
    bases = {each.title: protocol.paper_base(each, lanes) for each in find_sets(PAPER_SETS)}
    ranges = {"budget": range_text(budgets)} if budgets else {}
    study = Study([bases[data]], ranges, FULL.shuffles)
    return StudyPreset(name, title, description, study, bases)


def _thesis_preset(table: int) -> StudyPreset:
    table_rows = [row for row in protocol.thesis_rows() if row.table == table]
    studies = {}
    for data in find_sets(THESIS_SETS):
        rows = [row for row in table_rows if row.data == data.title]
        if rows:
            studies[data.title] = protocol.thesis_study(data, rows, FULL.thesis_shuffles)
    bases = {name: study.bases[0] for name, study in studies.items()}
    description = (
        f"The thesis's table {table}. {THESIS_TABLES[table]}, with each row scaled to length 1."
    )
    title = _THESIS_QUESTIONS[table]
    return StudyPreset(f"Thesis, table {table}", title, description, studies["german"], bases)
