"""Excel workbooks. A sheet is written out as CSV, and so meets the same guesses as text does."""

import csv
import io
import warnings
from itertools import islice
from typing import Any

import openpyxl

from bmpa.data import limits
from bmpa.data.readers import delimited
from bmpa.data.readers.cells import is_number
from bmpa.data.readers.table import Reading, Table, pick
from bmpa.data.readers.unpack import damage_reported
from bmpa.data.wording import quoted
from bmpa.errors import BmpaError

_SAMPLE_ROWS = 50
_MAX_ROWS = 1 << 20  # Excel's own limit

# openpyxl warns of every style and extension that it skips; only the values matter here.
warnings.filterwarnings("ignore", module="openpyxl")


def read(content: bytes, reading: Reading) -> Table:
    reading.found(format="Excel workbook")
    with damage_reported("workbook"):
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        expected_rows = {sheet.title: sheet.max_row for sheet in book.worksheets}
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs state a wrong size
        sheet = _choose_sheet(book.worksheets, reading)
        text = _as_csv(sheet, expected_rows[sheet.title] or _MAX_ROWS, reading)
    reading.begin_stage(until=0.9)
    return delimited.read_table(text, ",", reading, decimal=".")


def _choose_sheet(sheets: list[Any], reading: Reading) -> Any:
    if not sheets:
        raise BmpaError("the workbook has no sheets")
    names = tuple(sheet.title for sheet in sheets)
    inside_archive = bool(reading.layout.sheets)
    if not inside_archive:
        reading.found(sheets=names)
    if reading.options.sheet is not None:
        sheet = sheets[pick(reading.options.sheet, names, "sheet")]
    else:
        merits = [_merit(sheet) for sheet in sheets]
        sheet = next(s for s, m in zip(sheets, merits, strict=True) if m >= max(merits) / 2)
        if len(sheets) > 1:
            reading.notes.append(f"Read the sheet {quoted(sheet.title)}, one of {len(sheets)}.")
    if not inside_archive:
        reading.found(sheet=sheet.title)
    return sheet


def _merit(sheet: Any) -> float:
    """How much the top of a sheet looks like data rather than notes."""
    merit = 0.0
    for row in islice(sheet.iter_rows(values_only=True), _SAMPLE_ROWS):
        cells = [str(cell) for cell in row if cell is not None][:10]
        if len(cells) > 1:
            merit += len(cells) + 2 * sum(map(is_number, cells))
    return merit if sheet.sheet_state == "visible" else merit / 100


def _as_csv(sheet: Any, expected_rows: int, reading: Reading) -> bytes:
    """One line for each row, so that messages give the sheet's own row numbers."""
    rows: list[tuple[int, str]] = []
    width = 0
    line = io.StringIO()
    writer = csv.writer(line, lineterminator="")
    for number, row in enumerate(islice(sheet.iter_rows(values_only=True), _MAX_ROWS), 1):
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
            reading.advance(number / expected_rows)
    if not width:
        raise BmpaError(f"the sheet {quoted(sheet.title)} is empty")
    return "".join(f"{text}{',' * (width - size)}\n" for size, text in rows).encode(
        errors="replace"
    )
