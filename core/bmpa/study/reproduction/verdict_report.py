"""The report as one self-contained HTML file, and the verdicts as CSV."""

import base64
from collections.abc import Iterable, Sequence
from html import escape
from importlib import metadata

from bmpa.files import csv_text
from bmpa.study.reproduction.protocol import ReproductionProtocol
from bmpa.study.reproduction.verdicts import ClaimVerdict, PublishedClaim, ReportSection

_MOST_UNFOLDED_ROWS = 12
_STYLE = """
:root { color-scheme: light dark; --ink: #1f2430; --soft: #5d6675; --line: #e3e6eb; --page: #fff }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e6e9ef; --soft: #9aa3b2; --line: #30353f; --page: #16191f } }
body { font: 15px/1.55 system-ui, sans-serif; color: var(--ink); background: var(--page);
  max-width: 62rem; margin: 3rem auto; padding: 0 1.25rem }
h1 { font-size: 1.9rem; margin: 0 0 .5rem } h2 { margin: 3.2rem 0 .3rem; font-size: 1.3rem }
h3 { font-size: 1rem; margin: 1.8rem 0 .1rem } p { margin: .4rem 0; max-width: 50rem }
.soft, th, summary { color: var(--soft) } a { color: inherit; white-space: nowrap }
 summary { cursor: pointer }
table { border-collapse: collapse; width: 100%; margin: .6rem 0; font-size: 14px;
  font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: .35rem 1rem .35rem 0; border-bottom: 1px solid var(--line) }
th { font-weight: 500 } td { overflow-wrap: break-word }
img { display: block; max-width: 100%; margin: 1rem auto; border-radius: 6px }
mark { font-size: 12.5px; font-weight: 600; padding: .12rem .6rem; border-radius: 1rem;
  white-space: nowrap; background: #e8eaee; color: #4a5261 }
.holds { background: #d7f2e3; color: #0b5d3b } .fails { background: #fbdedb; color: #96231c }
.too_close { background: #fcefcb; color: #73530a }
"""


def verdicts_csv(sections: Sequence[ReportSection]) -> str:
    """Return CSV with a row for each case of each claim."""
    rows: list[Sequence[str]] = [("section", "claim", "case", "published", "ours", "verdict")]
    for section in sections:
        for claim in section.claims:
            for case in claim.cases:
                result = (case.name, case.published, case.ours, case.verdict.value)
                rows.append((section.name, claim.text, *result))
    return csv_text(rows)


def html_report(
    sections: Sequence[ReportSection],
    data_notes: Sequence[Sequence[str]],
    protocol: ReproductionProtocol,
    failures: Sequence[str] = (),
) -> str:
    """Return the report: an overview of the claims, the data that was used, and each section."""
    overview = [
        (
            f'<a href="#{section.name}">{escape(section.title.partition(":")[0])}</a>',
            escape(claim.text),
            _badge(claim.verdict),
            f'<span class="soft">{claim.tally}</span>',
        )
        for section in sections
        for claim in section.claims
    ]
    warnings = [_quick_run_warning(protocol)] if protocol.limit else []
    if failures:
        warnings.append(f"{len(failures):,} runs failed and are left out: {failures[0]}")
    return f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>BMPA, reproduced</title><style>{_STYLE}</style></head><body>
<h1>BMPA, reproduced</h1>
<p>The figures of Wu, Lu and Hang, “Budgeted Passive-Aggressive Learning for Online Multiclass
Classification” (IEEE Access, 2020), and the tables of Xinyan Han, “An Empirical Comparison of
Various Online Binary Classification Algorithms” (thesis, 2015), run again by BMPA Studio
{metadata.version("bmpa-studio")} with its {protocol.name} protocol.</p>
{"".join(f"<p><strong>{escape(text)}</strong></p>" for text in warnings)}
<p class="soft">Every verdict is computed. A comparison holds if the whole 95 % confidence interval
of the paired difference (after ±) is on the claim's side, does not hold if it is on the other, and
is otherwise too close to call. A claim gets the worst verdict of its cases. The paper gives its
results only as plots, so its claims are tested, at budgets of our choosing.</p>
{_table(("Source", "Claim", "Verdict", "Cases"), overview)}
<h2>Data</h2>
<p class="soft">The bundled sets have the size of the published ones, but perhaps not the same rows.
Put the others in a folder, and name it with --data-dir.</p>
{_table(("Set", "Used", "To get it"), (map(escape, note) for note in data_notes))}
{"".join(map(_section_html, sections))}
</body></html>
"""


def _quick_run_warning(protocol: ReproductionProtocol) -> str:
    return (
        f"This is a quick check: {protocol.shuffles} shuffles and at most {protocol.limit:,} "
        "examples of each of the paper's sets, and none of the thesis's kernel learners on sets of "
        f"over {protocol.longest_kernel_stream:,} rows. A full run's verdicts can differ."
    )


def _section_html(section: ReportSection) -> str:
    parts = [
        f'<h2 id="{section.name}">{escape(section.title)}</h2>',
        f'<p class="soft">{escape(section.method)}</p>',
    ]
    if svg := section.files.get(".svg"):
        source = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
        parts.append(f'<img alt="{escape(section.title)}" src="{source}">')
    parts += map(_claim_html, section.claims)
    return "\n".join(parts)


def _claim_html(claim: PublishedClaim) -> str:
    header = ["Case", "Published", "Ours", "Verdict"]
    rows = [
        [escape(case.name), escape(case.published), escape(case.ours), _badge(case.verdict)]
        for case in claim.cases
    ]
    if not any(case.published for case in claim.cases):
        column = header.index("Published")
        for row in (header, *rows):
            del row[column]
    table = _table(header, rows)
    if len(rows) > _MOST_UNFOLDED_ROWS:
        table = f"<details><summary>All {len(rows)}: {claim.tally}</summary>{table}</details>"
    heading = f"<h3>{escape(claim.text)} {_badge(claim.verdict)}</h3>"
    return f'{heading}\n<p class="soft">{escape(claim.test)}</p>\n{table}'


def _badge(verdict: ClaimVerdict) -> str:
    return f'<mark class="{verdict.name.lower()}">{verdict.value}</mark>'


def _table(header: Sequence[str], rows: Iterable[Iterable[str]]) -> str:
    """Return an HTML table. The caller has already escaped the cells."""
    head = "".join(f"<th>{text}</th>" for text in header)
    body = "\n".join(f"<tr>{''.join(f'<td>{text}</td>' for text in row)}</tr>" for row in rows)
    return f"<table><tr>{head}</tr>\n{body}</table>"
