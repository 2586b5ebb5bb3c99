"""Find the head of a text table whose columns a saved model already knows.

Such a file may have one row, or rows that are mostly gaps. Guessing could then lose a row, and
each prediction below it would stand beside the wrong example.
"""

from collections.abc import Sequence

from bmpa.data.import_report import ColumnUse, uses_by_position
from bmpa.data.readers.cells import is_number, is_word
from bmpa.data.readers.head import UNITS, TableHead, TextRow, with_hash_values
from bmpa.data.readers.table import tidy


def find_head(
    rows: list[TextRow], uses: Sequence[ColumnUse], header: bool | None
) -> TableHead | None:
    """Return the head if a row names the model's columns or the first row fits them, else None.

    `header` is the user's answer to whether a row names the columns, or None.
    """
    if not uses:
        return None
    rows = with_hash_values(rows)
    width = len(rows[-1].cells)
    named = None if header is False else _head_with_names(rows, uses, width)
    if named or header:
        return named
    first = rows[0]
    in_order = uses_by_position(uses, width)
    if first.is_comment or len(first.cells) != len(in_order) or _may_be_names(first, in_order):
        return None
    text_columns = frozenset(i for i, use in enumerate(in_order) if use.role != "number")
    return TableHead(None, 0, width, text_columns, [])


def _head_with_names(
    rows: list[TextRow], uses: Sequence[ColumnUse], width: int
) -> TableHead | None:
    """Return the head whose row names all the features' columns, or None if no row does."""
    needed = {use.name.casefold() for use in uses if use.feature_names}
    numbers = {use.name.casefold() for use in uses if use.role == "number"}
    for index, row in enumerate(rows):
        names = [tidy(cell).casefold() for cell in row.cells]
        if len(names) == width and needed <= set(names):
            text_columns = frozenset(i for i, name in enumerate(names) if name not in numbers)
            start = index + 1
            if start < len(rows) and _holds_units(rows[start], text_columns):
                start += 1
            skipped = [each for each in rows[:start] if each is not row and not each.is_comment]
            return TableHead(row.cells, start, width, text_columns, skipped)
    return None


def _holds_units(row: TextRow, text_columns: frozenset[int]) -> bool:
    """Return whether a row has units such as cm, and no numbers, in the columns of numbers."""
    cells = [cell.strip() for i, cell in enumerate(row.cells) if i not in text_columns]
    has_unit = any(is_word(cell) and UNITS.fullmatch(cell) for cell in cells)
    return has_unit and not any(map(is_number, cells))


def _may_be_names(row: TextRow, uses: Sequence[ColumnUse]) -> bool:
    """Return whether a row could be a header, rather than plainly an example."""
    cells = [tidy(cell) for cell in row.cells]
    if cells == [str(i) for i in range(len(cells))]:  # pandas' default names
        return True
    pairs = list(zip(cells, uses, strict=True))
    if numbers := [cell for cell, use in pairs if use.role == "number"]:
        return any(map(is_word, numbers))
    return not any(cell in use.categories for cell, use in pairs)
