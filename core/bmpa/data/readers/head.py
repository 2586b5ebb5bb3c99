"""Find where a table starts below any titles, and which row names its columns."""

import re
from collections import Counter
from dataclasses import dataclass
from statistics import median_high
from typing import NamedTuple

from bmpa.data.labels import is_label_name
from bmpa.data.readers.cells import is_number, is_word
from bmpa.data.readers.numeric_names import numbers_are_names, rise_in_equal_steps
from bmpa.errors import BmpaError

COMMENT_MARKS = ("#", "%", "//", "```")

UNITS = re.compile(r"[(\[].*[)\]]|[mckµ]?[mgslLV]|%|°.?|-|[A-Za-z]{1,2}/[A-Za-z]{1,2}\d?|units?")


class TextRow(NamedTuple):
    """One row of a text file, split into cells."""

    line: int  # where it starts, from 1
    cells: list[str]
    is_value: bool = False  # it starts like a comment, but with a value such as #ff0000

    @property
    def is_comment(self) -> bool:
        first = self.cells[0].lstrip()
        return first.startswith(COMMENT_MARKS) and is_word(first) and not self.is_value

    @property
    def may_be_value(self) -> bool:
        """Return whether the row starts like a comment, but with no space after the mark."""
        return self.is_comment and self.cells[0].split()[0] not in COMMENT_MARKS

    @property
    def filled(self) -> int:
        """Return how many cells are not blank."""
        return sum(map(bool, map(str.strip, self.cells)))

    @property
    def extent(self) -> int:
        """Return the row's width without the blank cells at its end."""
        return next((i for i in range(len(self.cells), 0, -1) if self.cells[i - 1].strip()), 0)


@dataclass(frozen=True)
class TableHead:
    """The column names of a text table, and where its data starts."""

    names: list[str] | None
    start: int  # the index of the first row of data
    width: int
    text_columns: frozenset[int]
    skipped: list[TextRow]  # titles, units and the like; of comments, those that resemble data


def body_of(rows: list[TextRow]) -> list[TextRow]:
    """Return the rows that are likely to be data: the lower ones that have the usual width."""
    rows = [row for row in rows if not row.is_comment] or rows
    rows = [row for row in rows if row.filled > 1] or rows
    lower = rows[len(rows) // 3 :]
    width = Counter(len(row.cells) for row in reversed(lower)).most_common(1)[0][0]
    return [row for row in lower if len(row.cells) == width]


def find_head(rows: list[TextRow], header: bool | None, spaced: bool) -> TableHead:
    """Return the head of a table, judged from its first rows that are not blank.

    `header` is the user's answer to whether a row names the columns, or None to guess. `spaced`
    says that spaces separate the cells.
    """
    rows = with_hash_values(rows)
    body = body_of(rows)
    width = max(row.extent for row in body)
    numeric = [i for i in range(width) if _holds_numbers([row.cells[i] for row in body])]
    usual_filled = median_high(row.filled for row in body)
    first = next(
        (i for i, row in enumerate(rows) if _is_data(row, width, usual_filled, numeric)), None
    )
    if first is None:
        first = rows.index(body[0])
    candidates = [i for i in range(first) if _could_be_header(rows[i], body, width, usual_filled)]
    uncommented = [i for i in candidates if not rows[i].is_comment]

    # Choose the header among the rows above the first one that is plainly data.
    header_index = None
    if header is False:
        first = min(uncommented, default=first)
    elif uncommented:
        header_index = max(uncommented, key=lambda i: (*_header_rank(rows[i]), i))
    elif _first_row_is_header(rows[first:], numeric):
        header_index = first
    elif first - 1 in candidates:
        header_index = first - 1  # NumPy writes its header as a comment
    elif header:
        header_index = first
    elif first and not spaced:
        _refuse_misfit_header(rows[first - 1], rows[first])

    # The data may start earlier than `first`, with rows that have a fault or a missing value.
    if header_index is None:
        start = next((i for i in range(first) if _is_nearly_data(rows[i], body)), first)
    else:
        below = range(header_index + 1, first)
        start = next((i for i in below if _has_numbers(rows[i])), max(first, header_index + 1))
    names = (
        None
        if header_index is None
        else _names(rows[header_index]._replace(is_value=False), body, width)
    )
    skipped = [
        row
        for i, row in enumerate(rows[:start])
        if i != header_index and (not row.is_comment or _resembles_data(row, width, numeric))
    ]
    text_columns = frozenset(range(width)).difference(numeric)
    return TableHead(names, start, len(names) if names else width, text_columns, skipped)


def with_hash_values(rows: list[TextRow]) -> list[TextRow]:
    """Mark full rows that start with #1 or #ff0000 as data, if the first column holds text."""
    if not any(row.may_be_value for row in rows):
        return rows
    body = body_of(rows)
    if _holds_numbers([row.cells[0] for row in body]):
        return rows
    whole = [row for row in rows if len(row.cells) == len(body[0].cells)]
    # In a table without numbers, only the first such row is taken for a commented header.
    values = [row for row in whole if any(map(is_number, row.cells))] or whole[1:]
    lines = {row.line for row in values if row.may_be_value}
    return [row._replace(is_value=row.line in lines) for row in rows]


def _resembles_data(row: TextRow, width: int, numeric: list[int]) -> bool:
    """Return whether a comment is as wide as the data and has numbers in the same columns."""
    cells = [row.cells[i] for i in numeric if i] if len(row.cells) == width else []
    return bool(cells) and all(map(is_number, cells))


def _holds_numbers(cells: list[str]) -> bool:
    return sum(map(is_number, cells)) > sum(map(is_word, cells))


def _has_numbers(row: TextRow) -> bool:
    return not row.is_comment and any(map(is_number, row.cells))


def _is_nearly_data(row: TextRow, body: list[TextRow]) -> bool:
    return is_number(row.cells[0]) or _is_faulty(row, body)


def _is_data(row: TextRow, width: int, usual_filled: int, numeric: list[int]) -> bool:
    """Return whether a row is wide and full enough, and has no word in a column of numbers."""
    if row.is_comment or len(row.cells) < width or row.filled <= usual_filled / 2:
        return False
    return not any(is_word(row.cells[i]) for i in numeric)


def _uncommented(row: TextRow, width: int) -> list[str]:
    """Return a row's cells without the comment mark at its start."""
    first = row.cells[0].lstrip("#%/ ")
    if not row.is_comment or (not first and len(row.cells) == width):
        return row.cells
    return [first, *row.cells[1:]] if first else row.cells[1:]


def _could_be_header(row: TextRow, body: list[TextRow], width: int, usual_filled: int) -> bool:
    """Return whether a row is wide and full enough to be the header."""
    names = TextRow(row.line, _names(row, body, width))
    fits = width <= len(names.cells) <= len(body[0].cells)
    return (
        fits
        and names.filled >= max(usual_filled / 2, min(usual_filled - 1, 2))
        and not _is_faulty(row, body)
    )


def _is_faulty(row: TextRow, body: list[TextRow]) -> bool:
    """Return whether a row is data with a stray word: it has numbers, and a class that recurs."""
    others = (other.cells for other in body if other is not row)
    pairs = (pair for cells in others for pair in zip(row.cells, cells, strict=False))
    return _has_numbers(row) and any(a == b and is_word(a) for a, b in pairs)


def _names(row: TextRow, body: list[TextRow], width: int) -> list[str]:
    """Return the column names that a row would give as the header."""
    cells = _uncommented(row, width) if row.cells[0].startswith("#") else row.cells
    if len(cells) == width - 1 > 1 and len(body) > 1:
        firsts = [row.cells[0].strip() for row in body]
        are_words = all(map(is_word, firsts))
        # R leaves out the cell above its row names.
        if len(set(firsts)) == len(body) and (are_words or all(map(str.isdecimal, firsts))):
            return ["", *cells]
        # Some files leave out the name of their classes. With decimal points in the rows, the
        # extra value is not half of a number with a decimal comma.
        others = [cell for row in body for cell in row.cells[1:]]
        if are_words and not any(map(is_word, others)) and any("." in cell for cell in others):
            return ["", *cells]
    return cells[: max(width, TextRow(row.line, cells).extent)]


def _header_rank(row: TextRow) -> tuple[bool, bool, int]:
    """Return a sort key by which a row of names beats units, group names and titles."""
    cells = [cell.strip() for cell in row.cells if cell.strip()]
    units = sum(bool(UNITS.fullmatch(cell)) for cell in cells)
    return not any(map(is_number, cells)), units < len(cells) / 2, len(set(cells))


def _first_row_is_header(rows: list[TextRow], numeric: list[int]) -> bool:
    """Return whether the first row is a header although it has numbers wherever the others do."""
    top, *rest = (row.cells for row in rows)
    rest = [cells for cells in rest if len(cells) == len(top)]
    if rest.count(top) < len(rest) / 4:
        rest = [cells for cells in rest if cells != top]  # joined files repeat their header
    if not rest:
        return not numeric
    numbers = [cell.strip() for cell in top if is_number(cell)]
    counting = [str(i) for i in range(len(numbers))]
    if numbers == counting and len(numbers) > 1:  # 0, 1, 2, … are pandas' default names
        fractions = any(not row[i].strip().isdecimal() for row in rest for i in numeric)
        unlike_data = fractions or len(numeric) < len(top)
        if len(numbers) > 3 or not top[0].strip() or (unlike_data and len(numbers) == len(top)):
            return True
    # In a column of text, a header has a word that does not occur below it.
    texts = [i for i in range(len(top)) if i not in numeric]
    others = {i: {cells[i].strip() for cells in rest} for i in texts}
    unique = [i for i in texts if top[i].strip() not in others[i]]
    if any(is_label_name(top[i]) for i in unique):
        return True
    new_word = any(len(others[i]) <= len(rest) / 3 for i in unique)
    if (new_word and rise_in_equal_steps(numbers)) or numbers_are_names(top, rest, new_word):
        return True
    repeating = [i for i in texts if len(others[i]) < len(rest)]
    return not numeric and sum(i in unique for i in repeating) >= len(repeating) * 0.75


def _refuse_misfit_header(above: TextRow, first: TextRow) -> None:
    """Raise BmpaError if the row above the data looks like a header of another width."""
    if above.filled > 1 and not above.is_comment and all(map(is_word, above.cells)):
        raise BmpaError(
            f"row {above.line} names {len(above.cells)} columns but row {first.line} has "
            f"{len(first.cells)} values; check the separator, and that decimal commas are quoted"
        )
