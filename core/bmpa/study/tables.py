"""A study as tables: CSV with a row for each run, Markdown and LaTeX with one for each setting."""

import csv
import io
import math
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from bmpa.errors import BmpaError
from bmpa.files import replacing, spreadsheet_text
from bmpa.study.estimates import Estimate
from bmpa.study.results import SYMBOLS, Cell, Results, difference
from bmpa.study.trials import Measures
from bmpa.units import byte_size, duration

TABLE_SUFFIXES = (".csv", ".md", ".tex")
CAPTION = (
    "Mistakes: mean ± standard deviation over shuffles. Difference: from the reference row above, "
    "paired by shuffle, ± half its 95 % confidence interval."
)
_MEASURES = (
    "examples", "mistakes", "rate", "seconds", "support_size", "memory_bytes", "projection_error",
    "holdout_error",
)  # fmt: skip
_LATEX = {c: f"\\{c}" for c in "&%$#_{}"} | {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}",
    "±": r"$\pm$", "−": "$-$", "γ": r"$\gamma$", "µ": r"$\mu$", "²": "$^2$", "√": r"$\surd$",
}  # fmt: skip


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[list[str]]
    left: int  # so many columns name the row; the others are figures
    cells: list[Cell]  # behind each row


def summary(results: Results) -> Table:
    names = list(dict.fromkeys(["budget", "gamma", *(k for c in results.cells for k in c.marks)]))
    header = ["data", "learner", *(SYMBOLS.get(name, name) for name in names)]
    header += ["runs", "mistakes, %", "difference", "time", "memory", "held-out error, %"]
    rows, cells = [], []
    for group in results.groups():
        for cell in group:
            rows.append([cell.data, cell.learner, *map(cell.text, names), *_figures(cell, group)])
            cells.append(cell)
    used = [i for i, column in enumerate(zip(*rows, strict=True)) if any(column)]
    if not results.finished:
        used = sorted({*used, *range(len(header) - 5, len(header) - 1)})
    return Table([header[i] for i in used], [[row[i] for i in used] for row in rows], 2, cells)


def _figures(cell: Cell, group: Sequence[Cell]) -> list[str]:
    count = str(len(cell.runs)) + (f" ({len(cell.failures)} failed)" if cell.failures else "")
    if not cell.runs:
        return [count, "", "", "", "", ""]
    gap = "reference" * (len(group) > 1) if cell is group[0] else points(difference(cell, group[0]))
    held_out = cell.mean("holdout_error")
    return [
        count,
        _plus_minus(cell.rate.mean, cell.rate.deviation, ""),
        gap,
        duration(cell.mean("seconds")),
        byte_size(cell.mean("memory_bytes")),
        "" if math.isnan(held_out) else f"{100 * held_out:.2f}",
    ]


def points(gap: Estimate) -> str:
    """A difference of rates in percentage points, with its 95 % margin."""
    return _plus_minus(gap.mean, gap.margin, "+")


def _plus_minus(value: float, spread: float, sign: str) -> str:
    if math.isnan(value):
        return ""
    text = f"{100 * value:{sign}.2f}".replace("-", "−")
    return text if math.isnan(spread) else f"{text} ± {100 * spread:.2f}"


def runs_csv(results: Results) -> str:
    """A failed run has its reason under `error`; a run that has not ended has no row."""
    names = list(dict.fromkeys(["budget", "gamma", *(k for c in results.cells for k in c.params)]))
    measured = ["mistake_rate" if name == "rate" else name for name in _MEASURES]
    rows: list[list[object]] = [
        ["data", "learner", *names[:2], "seed", *measured, *names[2:], "scale", "order", "error"]
    ]
    for cell in results.cells:
        params = list(map(cell.params.get, names))
        for seed in sorted(cell.runs.keys() | cell.failures.keys()):
            e, figures = cell.trials[seed].experiment, _measured(cell.runs.get(seed))
            rest = *params[2:], e.scale, e.order, cell.failures.get(seed)
            rows.append([cell.data, cell.learner, *params[:2], seed, *figures, *rest])
    return csv_text(rows)


def _measured(run: Measures | None) -> list[object]:
    return [run and getattr(run, name) for name in _MEASURES]


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    safe = ([spreadsheet_text(v) if isinstance(v, str) else v for v in row] for row in rows)
    csv.writer(text).writerows(safe)
    return text.getvalue()


def markdown(table: Table) -> str:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |\n"

    def plain(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", " ".join(text.split()))

    rule = line("---" if i < table.left else "---:" for i in range(len(table.header)))
    head, *body = (line(map(plain, row)) for row in (table.header, *table.rows))
    return f"{head}{rule}{''.join(body)}\n{CAPTION}\n"


def latex(table: Table) -> str:
    """A tabular that needs no package."""

    def line(cells: Iterable[str]) -> str:
        plain = ("".join(_LATEX.get(c, c) for c in " ".join(text.split())) for text in cells)
        return " & ".join(plain) + r" \\"

    columns = "l" * table.left + "r" * (len(table.header) - table.left)
    head = [f"% {CAPTION}", rf"\begin{{tabular}}{{{columns}}}", r"\hline", line(table.header)]
    return "\n".join([*head, r"\hline", *map(line, table.rows), r"\hline", r"\end{tabular}", ""])


def table_suffix(path: str | os.PathLike[str]) -> str:
    suffix = Path(path).suffix.lower() or ".csv"
    if suffix not in TABLE_SUFFIXES:
        raise BmpaError(f"{os.fspath(path)}: a table's name must end in .csv, .md or .tex")
    return suffix


def write_table(results: Results, path: str | os.PathLike[str]) -> None:
    """In the format that the file's suffix names."""
    suffix = table_suffix(path)
    layout = markdown if suffix == ".md" else latex
    write_text(path, runs_csv(results) if suffix == ".csv" else layout(summary(results)))


def write_text(path: str | os.PathLike[str], text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="replace", newline="")
