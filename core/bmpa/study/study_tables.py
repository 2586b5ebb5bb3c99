"""A study's tables as files: a row for each run in CSV, for each setting otherwise."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from bmpa.errors import BmpaError, check_path, check_type
from bmpa.files import csv_text, replacing
from bmpa.study.answer import study_answer
from bmpa.study.measures import Measure
from bmpa.study.study_results import StudyResults
from bmpa.study.summary import FIRST_ROW, SummaryTable, rank_table, summary_table

TABLE_SUFFIXES = (".csv", ".md", ".tex")
_LATEX_ESCAPES = str.maketrans({
    "&": r"\&", "%": r"\%", "$": r"\$", "#": r"\#", "_": r"\_", "{": r"\{", "}": r"\}",
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}",
    "±": r"$\pm$", "−": "$-$", "γ": r"$\gamma$", "µ": r"$\mu$", "²": "$^2$", "√": r"$\surd$",
})  # fmt: skip


def runs_csv(results: StudyResults) -> str:
    """Return CSV with a row for each run that has ended. A failed one has its reason in `error`."""
    header, rows = results.run_table()
    return csv_text([header, *rows])


def markdown(table: SummaryTable) -> str:
    """Return the table as Markdown, followed by its caption."""

    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(map(_markdown_text, cells))} |"

    alignments = ["---"] * table.name_columns + ["---:"] * (len(table.header) - table.name_columns)
    lines = [line(table.header), line(alignments), *map(line, table.rows)]
    return "\n".join([*lines, "", _markdown_text(table.caption)]) + "\n"


def _markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", _one_line(text))


def latex(table: SummaryTable) -> str:
    """Return the table as a LaTeX tabular that needs no package."""

    def line(cells: Iterable[str]) -> str:
        return " & ".join(_one_line(cell).translate(_LATEX_ESCAPES) for cell in cells) + r" \\"

    alignments = "l" * table.name_columns + "r" * (len(table.header) - table.name_columns)
    lines = [
        f"% {_one_line(table.caption)}",
        rf"\begin{{tabular}}{{{alignments}}}",
        r"\hline",
        line(table.header),
        r"\hline",
        *map(line, table.rows),
        r"\hline",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def _one_line(text: str) -> str:
    return " ".join(text.split())


def table_suffix(path: str | os.PathLike[str]) -> str:
    """Return which of TABLE_SUFFIXES the path asks for. A name without a suffix means CSV."""
    suffix = Path(path).suffix.lower() or ".csv"
    if suffix not in TABLE_SUFFIXES:
        raise BmpaError(f"{os.fspath(path)}: a table's name must end in .csv, .md or .tex")
    return suffix


def write_table(results: StudyResults, path: str | os.PathLike[str]) -> None:
    """Write a study's results as a table.

    Parameters
    ----------
    results
        What `run_study` returned.
    path
        The file to write. A .csv has a row for each run. A .md or .tex has a row for each
        setting, followed by the study's answer.

    Examples
    --------
    >>> from pathlib import Path
    >>> from bmpa import Experiment, Study, run_study, write_table
    >>> study = Study([Experiment("vehicle", ["bmpa-p"])], {"budget": "10,20"}, repeats=2)
    >>> write_table(run_study(study), "runs.csv")
    >>> Path("runs.csv").read_text(encoding="utf-8").split(",")[:5]
    ['data', 'learner', 'budget', 'gamma', 'seed']
    """
    check_type(results, StudyResults, "the results", "what run_study returns")
    check_path(path)
    write_text(path, table_text(results, table_suffix(path), results.measure))


def table_text(
    results: StudyResults, suffix: str, measure: Measure, reference: str = FIRST_ROW
) -> str:
    """Return the content of a file with one of TABLE_SUFFIXES.

    Markdown and LaTeX have the table of settings, any table of ranks, and then the answer.
    """
    if suffix == ".csv":
        return runs_csv(results)
    tables = [summary_table(results, measure, reference), rank_table(results, measure)]
    parts = [markdown(table) if suffix == ".md" else latex(table) for table in tables if table]
    if answer := study_answer(results, measure if measure.is_score else None):
        text = str(answer)
        parts.append(f"{_markdown_text(text)}\n" if suffix == ".md" else f"% {_one_line(text)}\n")
    return "\n".join(parts)


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write a UTF-8 file, whole or not at all."""
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8", errors="replace", newline="")
