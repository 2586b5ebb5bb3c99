"""The thesis's tables: each published mistake rate beside ours."""

import math
from collections.abc import Mapping, Sequence

from bmpa.study.estimates import estimate, paired
from bmpa.study.reproduction.protocol import THESIS_TABLES, Protocol, ThesisRow, thesis_rows
from bmpa.study.reproduction.sets import THESIS_SETS
from bmpa.study.reproduction.verdicts import (
    Claim,
    Finding,
    Section,
    below,
    matches,
    spread_of_one_run,
)
from bmpa.study.results import Cell
from bmpa.study.tables import csv_text, points

_TEST = (
    "A published rate is one run. It holds within 2 standard deviations of one run from our mean, "
    "and does not beyond 3. The deviation is our shuffles', or a binomial count's if larger."
)
_REMARKS = {
    4: "As in the thesis, an example is stored even if its weight is 0.",
    5: "The cap is 1 and the decay 0.125 / T². The learners follow Zhao et al. (2012). The "
    "thesis's listing of BOGD++ never applies the cap and rescales by the wrong probability, "
    "so that it overflows with the logistic loss; that is not copied.",
    6: "The learner follows Chen, Lin and Lu (2012). In the thesis's listing the weak learners "
    "step the wrong way and the votes are not projected on the simplex; that is not copied.",
}
_ROWS = {published.name: published.rows for published in THESIS_SETS}


def thesis_section(table: int, cells: Mapping[int, Cell], protocol: Protocol) -> Section:
    """`cells` has those rows of thesis_rows() that were run, by index."""
    rows = [(row, cells.get(i)) for i, row in enumerate(thesis_rows()) if row.table == table]
    findings = []
    lines: list[Sequence[object]] = [
        ("data", "learner", "parameters", "published", "ours", "spread", "runs", "verdict")
    ]
    for row, cell in rows:
        ours = cell.rate if cell else estimate([])
        verdict = matches(row.published, ours, _ROWS[row.data])
        spread = spread_of_one_run(ours, _ROWS[row.data]) if ours.size else math.nan
        text = f"{ours.mean:.4f} ± {spread:.4f}" if ours.size else ""
        case = f"{row.data}, {row.lane.learner} {row.setting}"
        findings.append(Finding(case, text, verdict, f"{row.published:.4f}"))
        figures = (round(ours.mean, 6), round(spread, 6)) if ours.size else (None, None)
        setting = row.data, row.lane.learner, row.setting
        lines.append((*setting, row.published, *figures, ours.size, verdict.value))
    claims = [Claim("The published mistake rates", _TEST, findings)]
    if table == 5:
        claims.append(_sampling_claim(rows))
    order = f"one pass over each of {protocol.thesis_shuffles} shuffles"
    if table == 6:
        order = "five passes in file order, all counted"
    method = f"Rows scaled to length 1; {order}. {_REMARKS.get(table, '')}".strip()
    title = f"Thesis, table {table}: {THESIS_TABLES[table]}"
    return Section(f"table{table}", title, method, claims, {".csv": csv_text(lines).encode()})


def _sampling_claim(rows: Sequence[tuple[ThesisRow, Cell | None]]) -> Claim:
    uniform = {(r.data, r.setting): (r, cell) for r, cell in rows if r.lane.learner == "bogd"}
    findings = []
    for data in dict.fromkeys(row.data for row, _ in rows):
        others = [(r, cell) for r, cell in rows if r.data == data and r.lane.learner == "bogd++"]
        pairs = [(*uniform[data, row.setting], row, cell) for row, cell in others]
        theirs = estimate(a.published - b.published for a, _, b, _ in pairs).mean
        ran = [(a, b) for _, a, _, b in pairs if a and b]
        seeds = set.intersection(*(set(cell.runs) for pair in ran for cell in pair)) if ran else ()
        gap = paired(
            *(
                {seed: estimate(pair[side].rates[seed] for pair in ran).mean for seed in seeds}
                for side in (0, 1)
            )
        )
        findings.append(Finding(data, points(gap), below(gap), points(estimate([theirs]))))
    test = "BOGD − BOGD++ in points, averaged over the table's settings and paired by shuffle."
    return Claim("Uniform sampling does better than non-uniform", test, findings)
