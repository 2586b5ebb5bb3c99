"""The reader of Excel workbooks. A sheet becomes CSV, so that the same guesses apply."""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from itertools import islice
from typing import Any

import openpyxl
from openpyxl.worksheet.cell_range import CellRange

from bmpa.data import limits
from bmpa.data.readers import delimited
from bmpa.data.readers.cells import is_number
from bmpa.data.readers.table import FileTable, ReadState, pick
from bmpa.data.readers.unpack import reporting_damage
from bmpa.data.wording import quoted
from bmpa.errors import BmpaError

_SAMPLE_ROWS = 50
_MAX_ROWS = 1 << 20  # Excel's own limit
_MERGED_RANGE = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')

# openpyxl warns of every style and extension that it skips; only the values matter here.
warnings.filterwarnings("ignore", module="openpyxl")


def read(content: bytes, state: ReadState) -> FileTable:
    """Return the table in the chosen sheet of a workbook."""
    state.record_layout(format="Excel workbook")
    with reporting_damage("workbook"):
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        expected_rows = {sheet.title: sheet.max_row for sheet in book.worksheets}
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs state a wrong size
        sheet = _choose_sheet(book.worksheets, state)
        text = _as_csv(sheet, expected_rows[sheet.title] or _MAX_ROWS, state)
    state.begin_stage(until=0.9)
    return delimited.read_table(text, ",", state, decimal=".")


def _choose_sheet(sheets: list[Any], state: ReadState) -> Any:
    """Return the sheet that the user named, or else the first that looks like data."""
    if not sheets:
        raise BmpaError("the workbook has no sheets")
    names = tuple(sheet.title for sheet in sheets)
    inside_archive = bool(state.layout.sheets)
    if not inside_archive:
        state.record_layout(sheets=names)
    if state.options.sheet is not None:
        sheet = sheets[pick(state.options.sheet, names, "sheet")]
    else:
        scores = [_data_score(sheet) for sheet in sheets]
        sheet = next(s for s, m in zip(sheets, scores, strict=True) if m >= max(scores) / 2)
        if len(sheets) > 1:
            state.notes.append(f"Read the sheet {quoted(sheet.title)}, one of {len(sheets)}.")
    if not inside_archive:
        state.record_layout(sheet=sheet.title)
    return sheet


def _data_score(sheet: Any) -> float:
    """Return a score for how much the top of a sheet looks like data rather than notes."""
    score = 0.0
    for row in islice(sheet.iter_rows(values_only=True), _SAMPLE_ROWS):
        cells = [str(cell) for cell in row if cell is not None][:10]
        if len(cells) > 1:
            score += len(cells) + 2 * sum(map(is_number, cells))
    return score if sheet.sheet_state == "visible" else score / 100


def _rows(sheet: Any) -> Iterator[list[Any]]:
    """Yield the rows of a sheet. A cell that is merged downwards has its value in each of them."""
    # In its fast, read-only mode openpyxl does not tell which cells are merged.
    with sheet._get_source() as source:
        ranges = [CellRange(found.decode()) for found in _MERGED_RANGE.findall(source.read())]
    last_rows = {(merged.min_row, merged.min_col - 1): merged.max_row for merged in ranges}
    merged_columns = {column for _, column in last_rows}
    carried: dict[int, tuple[Any, int]] = {}  # by column: a value, and the last row that has it
    for number, row in enumerate(islice(sheet.iter_rows(values_only=True), _MAX_ROWS), 1):
        cells = list(row)
        for column in merged_columns:
            if (number, column) in last_rows and column < len(cells):
                carried[column] = (cells[column], last_rows[number, column])
            value, last_row = carried.get(column, (None, 0))
            # A row with nothing else is only the lower part of a tall title.
            if number <= last_row and any(cell is not None for cell in row):
                cells += [None] * (column + 1 - len(cells))
                cells[column] = value
        yield cells


def _as_csv(sheet: Any, expected_rows: int, state: ReadState) -> bytes:
    """Return a sheet as CSV with one line for each row, so that messages give its row numbers."""
    rows: list[tuple[int, str]] = []
    width = 0
    line = io.StringIO()
    writer = csv.writer(line, lineterminator="")
    for number, row in enumerate(_rows(sheet), 1):
        cells = [" ".join(cell.split()) if isinstance(cell, str) else cell for cell in row]
        while cells and cells[-1] in (None, ""):
            cells.pop()
        line.seek(0)
        line.truncate()
        writer.writerow(cells)
        rows.append((max(len(cells), 1), line.getvalue()))
        width = max(width, len(cells))
        if number % 100 == 0:
            limits.check_shape(number, width - 1)
            state.advance(number / expected_rows)
    if not width:
        raise BmpaError(f"the sheet {quoted(sheet.title)} is empty")
    padded_lines = (text + "," * (width - size) + "\n" for size, text in rows)
    return "".join(padded_lines).encode(errors="replace")
