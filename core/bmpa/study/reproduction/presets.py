"""The published studies as starting points to edit, on the bundled sets."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from bmpa.run.experiment import Experiment, Lane
from bmpa.study.grid import Study, range_text
from bmpa.study.reproduction import protocol
from bmpa.study.reproduction.protocol import BOUND_BUDGET, FULL, RULES, THESIS_TABLES
from bmpa.study.reproduction.sets import PAPER_SETS, THESIS_SETS, find_sets


@dataclass(frozen=True)
class Preset:
    title: str
    about: str
    study: Study  # on one set
    bases: dict[str, Experiment]  # for every bundled set that the source ran it on


@cache
def presets() -> tuple[Preset, ...]:
    rivals = protocol.rival_lanes(protocol.candidates(FULL.rival_budgets), FULL.rival_budgets)
    rules = list(map(Lane, RULES))
    return (
        _paper("Figure 2: the rules on digits", "Open a point in the lanes to see its mistake "
               "bound. mnist5k stands in for usps.", "mnist5k", rules, [BOUND_BUDGET]),
        _paper("Figure 3: BMPA nears MPA", "The paper finds that BMPA approaches MPA as the "
               "budget grows.", "segment", [rules[0], Lane("mpa")], FULL.budgets),
        _paper("Figures 4 and 5: the rules", "The paper finds Oldest the worst, and Smallest "
               "weight the best for its time.", "segment", rules, FULL.budgets),
        _paper("Figure 6: the rivals", "The paper finds Smallest weight the best of the budgeted "
               "learners. Three rivals try a grid of settings.", "segment", rivals, ()),
        *map(_thesis, THESIS_TABLES),
    )  # fmt: skip


def _paper(
    title: str, about: str, data: str, lanes: Sequence[Lane], budgets: Sequence[int]
) -> Preset:
    bases = {found.title: protocol.paper_base(found, lanes) for found in find_sets(PAPER_SETS)}
    ranges = {"budget": range_text(budgets)} if budgets else {}
    return Preset(title, about, Study((bases[data],), ranges, FULL.shuffles), bases)


def _thesis(table: int) -> Preset:
    studies = {}
    for found in find_sets(THESIS_SETS):
        if rows := [r for r in protocol.thesis_rows() if (r.table, r.data) == (table, found.title)]:
            studies[found.title] = protocol.thesis_study(found, rows, FULL.thesis_shuffles)
    bases = {name: study.bases[0] for name, study in studies.items()}
    about = f"{THESIS_TABLES[table]}, with each row scaled to length 1."
    return Preset(f"Thesis, table {table}", about, studies["german"], bases)
