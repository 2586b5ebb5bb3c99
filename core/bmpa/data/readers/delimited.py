"""The reader of delimited text, such as CSV and TSV, and the guess of its separator."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from bmpa.data import limits
from bmpa.data.import_report import PREVIEW_ROWS, SEPARATORS, preview_columns
from bmpa.data.readers import known_head, orange
from bmpa.data.readers.cells import decimal_mark, is_number, is_word
from bmpa.data.readers.head import COMMENT_MARKS, TableHead, TextRow, body_of, find_head
from bmpa.data.readers.rows import Dialect, read_rows
from bmpa.data.readers.table import FileTable, ReadState, column_names
from bmpa.data.readers.text import block_end, lines_from
from bmpa.data.wording import counted, quoted
from bmpa.errors import BmpaError

_LIKELY_SEPARATORS = ("\t", ";", "|", ",", " ")  # among equally good ones the first wins
_HINT = re.compile(rb'"?sep=(.)"?[,;\t ]*\n', re.IGNORECASE)
_SPACED_CELL = re.compile(r'"([^"]*)"(?!\S)|(\S+)')
_QUOTED_LINE = re.compile(rb'^"([^"\n]*(?:""[^"\n]*)*)"$', re.MULTILINE)
_SAMPLE_ROWS = 200
_SAMPLE_CELLS = 4_000


def read(text: bytes, state: ReadState) -> FileTable:
    """Return the table in delimited text."""
    hint = _HINT.match(text)  # Excel's way to state the separator
    if hint:
        text = text[hint.end() - 1 :]
    text = _without_wrapping(text, state)
    if state.options.separator is not None:
        separator = _chosen_separator(state.options.separator)
    else:
        separator = hint[1].decode() if hint else _guess_separator(text)
    state.record_layout(format="delimited text", separator=separator)
    return read_table(_with_double_quotes(text, separator), separator, state)


def read_table(
    text: bytes, separator: str, state: ReadState, decimal: str | None = None
) -> FileTable:
    """Return the table in text whose separator is known."""
    rows = _sample_rows(text, separator)
    if not rows:
        raise BmpaError("there are no rows of data")
    limits.check_shape(0, len(rows[-1].cells) - 1)
    state.record_layout(first_rows=_preview(rows), header=bool(state.options.header))
    if not state.options.header and _states_the_size(rows, text):
        _note_skipped([rows.pop(0)], state)
    declared = None if state.options.header is False else orange.find_head(rows)
    head = (
        declared
        or known_head.find_head(rows, state.known_columns, state.options.header)
        or find_head(rows, state.options.header, spaced=separator == " ")
    )
    names = column_names(head.names or [""] * head.width)
    data = rows[head.start :]
    state.record_layout(
        header=head.names is not None, names=tuple(names), first_rows=_preview(data)
    )
    if head.width < 2 and not (state.known_columns or state.options.label_file):
        raise BmpaError("there is only one column, but features and a label are needed")
    if not data:
        raise BmpaError("there are no rows of data below the header")
    decimal = _choose_decimal_mark(data, separator, decimal, state)

    splitter = _DelimitedSplitter(separator, head, keeps_whole_rows=bool(state.known_columns))
    # Searching for two bytes is slow, so // is looked for only if there is a slash at all.
    marks = tuple(mark[0].encode() for mark in COMMENT_MARKS if mark != "//")
    irregular = (*marks, b"//") if b"/" in text else marks
    as_text = head.text_columns | _padded_columns(data, head.width)
    dialect = Dialect(names, as_text, separator, splitter, irregular, decimal)
    columns, lines = read_rows(text, data[0].line, dialect, state)
    _note_skipped(head.skipped + splitter.remarks, state)
    inner_names = head.names[1:-1] if head.names else []
    if state.options.header is None and inner_names and all(map(is_number, inner_names)):
        state.notes.append("Took the first row for the header, although it holds numbers.")
    if splitter.comments:
        state.notes.append(f"Skipped {counted(splitter.comments, 'comment')} among the rows.")
    sample = [row.cells for row in data if len(row.cells) >= head.width]
    table = FileTable(columns, lines, named=head.names is not None, decimal=decimal, sample=sample)
    table = orange.apply_declarations(table, rows if declared else None, state)
    if head.names and not head.names[0].strip() and _is_index(table):
        table.columns[0] = replace(table.columns[0], name="Unnamed: 0")
    return table


def _without_wrapping(text: bytes, state: ReadState) -> bytes:
    """Undo what a spreadsheet adds when it saves a CSV file that it had read as one column."""

    def first_lines() -> list[bytes]:
        lines = text[: block_end(text, 0, 1 << 16)].splitlines()
        return [line for line in lines if line.strip(b";")] or [b""]

    if all(line.endswith(b";") and b";" not in line.rstrip(b";") for line in first_lines()):
        text = b"\n".join(line.rstrip(b";") for line in text.split(b"\n"))
        state.notes.append("Ignored the semicolons at the ends of the lines.")
    if all(map(_QUOTED_LINE.fullmatch, first_lines())):
        text = _QUOTED_LINE.sub(lambda line: line[1].replace(b'""', b'"'), text)
        state.notes.append("Ignored the quotes around whole lines.")
    return text


def _with_double_quotes(text: bytes, separator: str) -> bytes:
    """Return text whose cells are in single quotes, as Weka and MATLAB write, with double ones."""
    start = text[: 1 << 16]
    if b"'" not in start or b'"' in start:
        return text
    edge = re.escape(separator.encode())
    cell = re.compile(rb"(?m)(^|%b) *'((?:[^'\"\n]|'')*)'(?= *(?:%b|$))" % (edge, edge))
    if not cell.search(start):
        return text
    return cell.sub(lambda match: b'%b"%b"' % (match[1], match[2].replace(b"''", b"'")), text)


def _states_the_size(rows: list[TextRow], text: bytes) -> bool:
    """Return whether the first row counts the rows and features below, as scikit-learn's do."""
    cells = [cell.strip() for cell in rows[0].cells[: rows[0].extent]]
    width = rows[-1].extent
    if len(cells) < 2 or cells[1] not in (str(width - 1), str(width)):
        return False
    if len(cells) == width and (width == 2 or not all(map(is_word, cells[2:]))):
        return False  # it may be an example that happens to start with these two numbers
    below = sum(not line.isspace() for line in lines_from(text)) - 1
    return below > 0 and cells[0] in (str(below), str(below - 1))  # one of them may be a header


def _choose_decimal_mark(
    rows: list[TextRow], separator: str, decimal: str | None, state: ReadState
) -> str:
    """Return the decimal mark, and note what any commas in numbers were taken for."""
    cells = [(i, cell.strip()) for row in rows for i, cell in enumerate(row.cells)]
    commas = [(i, cell) for i, cell in cells if "," in cell and is_number(cell)]
    if not commas and state.known_decimal != ",":
        return "."
    # Where only numbers like 1,234 occur, a 987 in their column says that they are thousands.
    columns = {i for i, _ in commas}
    hundreds = any(i in columns and re.fullmatch(r"-?\d{3}", cell) for i, cell in cells)
    guess = "." if separator == "," or (hundreds and separator != ";") else ","
    decimal = decimal or decimal_mark((cell for _, cell in cells), state.known_decimal or guess)
    state.record_layout(decimal=decimal)
    if commas:
        column, example = commas[0]
        mark = decimal_mark((cell for i, cell in cells if i == column), decimal)
        meaning = "decimal commas" if mark == "," else "marks between thousands"
        state.notes.append(f"Took the commas in numbers such as {quoted(example)} for {meaning}.")
    elif decimal == "," and (points := [c for _, c in cells if "." in c and is_number(c)]):
        state.notes.append(
            f"Took the points in numbers such as {quoted(points[0])} for marks between "
            "thousands, since the training set has decimal commas."
        )
    return decimal


def _padded_columns(rows: list[TextRow], width: int) -> set[int]:
    """Return the columns that may hold codes of one length, such as 007, whose spelling counts."""
    padded = set()
    for i in range(width):
        cells = {row.cells[i].strip() for row in rows if i < len(row.cells)} - {""}
        lengths = set(map(len, cells))
        are_codes = len(lengths) == 1 and lengths != {1} and all(map(str.isdecimal, cells))
        if are_codes and len(cells) <= _SAMPLE_ROWS / 2:  # many different texts are slow to read
            padded.add(i)
    return padded


def _is_index(table: FileTable) -> bool:
    """Return whether a first column without a name is the index that pandas and R write."""
    column = table.columns[0]
    if column.levels is not None and any(map(is_word, column.levels)):
        return len(column.levels) > len(column.values) / 2  # names that recur are classes
    return bool(np.isfinite(column.values).all() and not (column.values % 1).any())


def _split(lines: Iterator[str], first: int, separator: str) -> Iterator[tuple[TextRow, int]]:
    """Yield each row, blank ones too, with the number of the line after it."""
    if separator == " ":
        for number, line in enumerate(lines, first):
            cells = [a or b for a, b in _SPACED_CELL.findall(line)] if '"' in line else line.split()
            yield TextRow(number, cells), number + 1
        return
    # A lone quote in a comment must not swallow the rows below it.
    unpaired = (
        line.replace('"', "") if line.startswith(COMMENT_MARKS) and line.count('"') % 2 else line
        for line in lines
    )
    reader = csv.reader(unpaired, delimiter=separator, skipinitialspace=True)
    start = first
    try:
        for cells in reader:
            after = first + reader.line_num
            # The csv module lets an unclosed quote run silently to the end of the text.
            if cells and cells[-1].endswith("\n") and cells[-1].count("\n") == after - start:
                raise csv.Error
            yield TextRow(start, cells), after
            start = after
    except csv.Error:
        raise BmpaError(
            f"row {start} opens a quote that never closes, or is far too long"
        ) from None


@dataclass
class _DelimitedSplitter:
    """The Splitter for delimited text, which sets aside comments and footnotes."""

    separator: str
    head: TableHead
    keeps_whole_rows: bool  # whether a row with only its first cell filled in is data
    comments: int = 0
    remarks: list[TextRow] = field(default_factory=list)

    def __call__(self, lines: Iterator[str], first: int) -> Iterator[tuple[TextRow | None, int]]:
        for row, after in _split(lines, first, self.separator):
            yield (row if self._holds_data(row) else None), after

    def _holds_data(self, row: TextRow) -> bool:
        if not any(map(str.strip, row.cells)):
            return False
        if row.is_comment and not self._begins_with_hash_value(row):
            self.comments += 1
        elif row.cells == self.head.names or self._is_remark(row):
            self.remarks.append(row)
        else:
            return True
        return False

    def _begins_with_hash_value(self, row: TextRow) -> bool:
        whole = row.extent <= self.head.width <= len(row.cells)
        return whole and row.may_be_value and 0 in self.head.text_columns

    def _is_remark(self, row: TextRow) -> bool:
        if self.keeps_whole_rows and len(row.cells) > 1 and 0 in self.head.text_columns:
            return False
        alone = not row.cells[-1] or len(row.cells) == 1
        return alone and self.head.width > 2 and row.filled == 1 and is_word(row.cells[0])


def _sample_rows(text: bytes, separator: str) -> list[TextRow]:
    """Return the first rows that are not blank, enough of them to guess the layout from."""
    rows: list[TextRow] = []
    cells = 0
    for row, _ in _split(lines_from(text), 1, separator):
        if row.filled:
            rows.append(row)
            cells += 0 if row.is_comment else len(row.cells)
        wide = cells > _SAMPLE_CELLS and (len(rows) > PREVIEW_ROWS or cells > 50 * _SAMPLE_CELLS)
        if wide or (len(rows) >= _SAMPLE_ROWS and cells > _SAMPLE_ROWS) or len(rows) > 10_000:
            break
    return rows


def _guess_separator(text: bytes) -> str:
    """Return the separator with the best score, or if none scores, one that occurs at all."""
    start = text[: 1 << 20]
    scores = {
        separator: _separator_score(text, separator)
        for separator in _LIKELY_SEPARATORS
        if separator == " " or separator.encode() in start
    }
    best = max(scores, key=scores.__getitem__)
    if scores[best]:
        return best
    return next((separator for separator in ",;\t:" if separator.encode() in start), ",")


def _separator_score(text: bytes, separator: str) -> float:
    """Return a score from 0 to 2, high if the rows are of one width and the cells are numbers."""
    try:
        rows = _sample_rows(text, separator)
    except BmpaError:
        return 0.0
    if not rows:
        return 0.0
    body = body_of(rows)
    width = len(body[0].cells)
    if width < 2:
        return 0.0
    rows = [row for row in rows if not row.is_comment] or rows
    lower = rows[len(rows) // 3 :]  # the first third may be titles
    regular_share = sum(len(row.cells) == width for row in lower) / len(lower)
    cells = [cell for row in body[:20] for cell in row.cells[:200]]
    word_share = sum(map(is_word, cells)) / len(cells)
    return regular_share * (2 - word_share)


def _chosen_separator(choice: str) -> str:
    separator = {**SEPARATORS, r"\t": "\t", "pipe": "|"}.get(choice.lower(), choice)
    if len(separator) != 1 or separator in '"\r\n\0':
        raise BmpaError(
            f"the separator must be one character or one of {', '.join(SEPARATORS)}; "
            f"not {quoted(choice)}"
        )
    return separator


def _preview(rows: list[TextRow]) -> tuple[tuple[str, ...], ...]:
    return tuple(preview_columns(row.cells) for row in rows[:PREVIEW_ROWS])


def _note_skipped(rows: list[TextRow], state: ReadState) -> None:
    if rows:
        text = quoted(" ".join(rows[0].cells).strip())
        more = f" and {len(rows) - 1:,} more" if len(rows) > 1 else ""
        state.notes.append(f"Skipped row {rows[0].line} ({text}){more}: not part of the table.")
