"""Each mistake rate in the thesis's tables, compared with ours."""

from collections.abc import Mapping, Sequence

from bmpa.files import csv_text
from bmpa.study.estimates import estimate
from bmpa.study.reproduction.protocol import (
    BOGD_TABLE,
    BOOSTING_TABLE,
    THESIS_TABLES,
    ReproductionProtocol,
    ThesisRow,
    thesis_rows,
)
from bmpa.study.reproduction.sets import THESIS_SETS
from bmpa.study.reproduction.verdicts import (
    ClaimCase,
    PublishedClaim,
    ReportSection,
    judge_below,
    judge_published_rate,
    spread_of_one_run,
)
from bmpa.study.setting import Setting, common_seeds
from bmpa.study.summary import difference_text

_TEST = (
    "A published rate is one run. It holds within 2 standard deviations of one run from our mean, "
    "and does not beyond 3. The deviation is our shuffles', or a binomial count's if larger."
)
_REMARKS = {  # by table
    4: "As in the thesis, an example is stored even if its weight is 0.",
    5: "The cap is 1 and the decay 0.125 / T². The learners follow Zhao et al. (2012). The "
    "thesis's listing of BOGD++ never applies the cap and rescales by the wrong probability, "
    "so that it overflows with the logistic loss; that is not copied.",
    6: "The learner follows Chen, Lin and Lu (2012). In the thesis's listing the weak learners "
    "step the wrong way and the votes are not projected on the simplex; that is not copied.",
}
_EXAMPLES = {published.name: published.rows for published in THESIS_SETS}
_CSV_HEADER = ("data", "learner", "parameters", "published", "ours", "spread", "runs", "verdict")

RowAndSetting = tuple[ThesisRow, Setting | None]
"""A RowAndSetting is a published row with our runs of it, or None if we did not run it."""


def thesis_section(
    table: int, settings: Mapping[int, Setting], protocol: ReproductionProtocol
) -> ReportSection:
    """Return the section on one table. `settings` has our runs, by index into thesis_rows()."""
    rows = [(row, settings.get(i)) for i, row in enumerate(thesis_rows()) if row.table == table]
    cases = []
    records: list[Sequence[object]] = [_CSV_HEADER]
    for row, setting in rows:
        ours = setting.rate if setting else estimate([])
        verdict = judge_published_rate(row.published_rate, ours, _EXAMPLES[row.data])
        text = ""
        numbers: list[float | None] = [None, None]
        if ours.size:
            spread = spread_of_one_run(ours, _EXAMPLES[row.data])
            text = f"{ours.mean:.4f} ± {spread:.4f}"
            numbers = [round(ours.mean, 6), round(spread, 6)]
        name = f"{row.data}, {row.lane.learner} {row.params_text}"
        cases.append(ClaimCase(name, text, verdict, f"{row.published_rate:.4f}"))
        published = [row.data, row.lane.learner, row.params_text, row.published_rate]
        records.append([*published, *numbers, ours.size, verdict.value])

    claims = [PublishedClaim("The published mistake rates", _TEST, cases)]
    if table == BOGD_TABLE:
        claims.append(_sampling_claim(rows))
    order = f"one pass over each of {protocol.thesis_shuffles} shuffles"
    if table == BOOSTING_TABLE:
        order = "five passes in file order, all counted"
    return ReportSection(
        name=f"table{table}",
        title=f"Thesis, table {table}: {THESIS_TABLES[table]}",
        method=f"Rows scaled to length 1; {order}. {_REMARKS.get(table, '')}".strip(),
        claims=claims,
        files={".csv": csv_text(records).encode()},
    )


def _sampling_claim(rows: Sequence[RowAndSetting]) -> PublishedClaim:
    """Test the thesis's conclusion that BOGD, which samples uniformly, beats BOGD++."""
    cases = []
    for data in dict.fromkeys(row.data for row, _ in rows):
        cases.append(_sampling_case(data, [pair for pair in rows if pair[0].data == data]))
    test = "BOGD − BOGD++ in points, averaged over the table's settings and paired by shuffle."
    return PublishedClaim("Uniform sampling does better than non-uniform", test, cases)


def _sampling_case(data: str, rows: Sequence[RowAndSetting]) -> ClaimCase:
    uniform = {row.params_text: (row, ours) for row, ours in rows if row.lane.learner == "bogd"}
    published_gaps = []
    pairs = []  # our settings of BOGD and of BOGD++ with the same parameters
    for row, setting in rows:
        if row.lane.learner == "bogd++":
            uniform_row, uniform_setting = uniform[row.params_text]
            published_gaps.append(uniform_row.published_rate - row.published_rate)
            if uniform_setting and setting:
                pairs.append((uniform_setting, setting))

    gap_of_each_seed = [
        estimate(first.rates[seed] - second.rates[seed] for first, second in pairs).mean
        for seed in common_seeds([setting for pair in pairs for setting in pair])
    ]
    gap = estimate(gap_of_each_seed)
    published = estimate([estimate(published_gaps).mean])  # one value, so it has no margin
    return ClaimCase(data, difference_text(gap), judge_below(gap), difference_text(published))
