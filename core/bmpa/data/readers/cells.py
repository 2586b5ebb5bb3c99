"""What the text of a cell means: a number, a missing value or a word."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np

from bmpa.data.readers.table import Column, text_column
from bmpa.data.wording import number_name
from bmpa.types import Bools, Floats

_SPREADSHEET_ERRORS = "#N/A #VALUE! #DIV/0! #REF! #NAME? #NUM! #NULL! #SPILL! #NV #WERT! #ZAHL!"
_MISSING_MARKS = r"? NA N/A n/a NaN nan NULL <NA> <null> \N"

MISSING_TEXTS = ("", *_MISSING_MARKS.split(), *_SPREADSHEET_ERRORS.split())
"""These texts mark a missing value in any column.

"None" and "-" do so only among numbers, because they can also name a class.
"""

_MISSING_AMONG_NUMBERS = frozenset(
    {gap.casefold() for gap in MISSING_TEXTS}
    | {"none", "nil", "missing", "n.a.", "-nan", "-", "--", "–", "—", "."}
    | {sign + word for sign in ("", "+", "-") for word in ("inf", "infinity", "∞")}
)
_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_WITH_THOUSANDS = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}([, '’]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}([. '’]\d{3})+(,\d*)?"),
}
_UNIT = re.compile(r"^([+-]?)[$€£¥] ?| ?[%$€£]$")
_WHOLE = re.compile(r"[+-]?(0|[1-9]\d{0,14})(\.0*)?")
_COUNTRY_CODE = re.compile(r"[A-Z]{2}")


def is_missing(cell: str) -> bool:
    """Return whether the cell would be a missing value in a column of numbers."""
    return cell.strip().casefold() in _MISSING_AMONG_NUMBERS


def is_number(cell: str) -> bool:
    """Return whether the cell is a number, such as 1.5, 1,5, 1,234.5, $5 or 5 %."""
    return cell.isdecimal() or bool(_decimal_marks(_without_unit(cell)))


def is_word(cell: str) -> bool:
    """Return whether the cell is neither a number nor a missing value."""
    return not is_number(cell) and not is_missing(cell)


def decimal_mark(cells: Iterable[str], default: str) -> str:
    """Return the decimal mark that most cells need.

    A cell such as 1,234 fits both, and is ignored.
    """
    marks = [_decimal_marks(_without_unit(cell)) for cell in cells]
    points = marks.count(".")
    commas = marks.count(",")
    if points == commas:
        return default
    return "." if points > commas else ","


def as_numbers(column: Column, decimal: str) -> tuple[Floats, Bools]:
    """Return the column as numbers, with NaN for any other cell, and a mask of its words."""
    if column.levels is None:
        return column.values, np.zeros(len(column.values), dtype=bool)
    decimal = decimal_mark(column.levels[:1000], decimal)
    # Each table gets a last entry for the missing cells, whose code becomes -1.
    numbers = np.array([*(parse_number(level, decimal) for level in column.levels), np.nan])
    words = np.isnan(numbers) & [*(not is_missing(level) for level in column.levels), False]
    codes = np.nan_to_num(column.values, nan=-1).astype(np.intp)
    return numbers[codes], words[codes]


def as_text(column: Column) -> Column:
    """Return the column as categories, with one spelling for each number."""
    if column.levels is None:
        numbers, codes = np.unique(column.values, return_inverse=True)
        names = [number_name(n) if np.isfinite(n) else None for n in numbers.tolist()]
        return text_column(column.name, codes, names)
    missing = set(MISSING_TEXTS)
    if column.kind == "category":
        missing = {"?", "<null>"}
    elif _are_country_codes([level for level in column.levels if level not in missing]):
        missing.remove("NA")  # among country codes it is North America or Namibia
    texts = (None if level in missing else shortest_spelling(level) for level in column.levels)
    return text_column(column.name, column.values, texts)


def shortest_spelling(text: str) -> str:
    """Return text unchanged, unless it is a whole number: then return its shortest form."""
    return number_name(float(text)) if _WHOLE.fullmatch(text) else text


def _are_country_codes(texts: Sequence[str]) -> bool:
    return bool(texts) and all(map(_COUNTRY_CODE.fullmatch, texts))


def _without_unit(cell: str) -> str:
    """Return the cell in plain characters, without a currency or percent sign."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).replace("−", "-")
    return _UNIT.sub(r"\1", cell.strip())


def _decimal_marks(cell: str) -> str:
    """Return the decimal marks under which the cell is a number: "", ".", "," or ".,"."""
    is_plain = _PLAIN.fullmatch(cell)
    marks = ""
    for mark, other_mark in ((".", ","), (",", ".")):
        if (is_plain and other_mark not in cell) or _WITH_THOUSANDS[mark].fullmatch(cell):
            marks += mark
    return marks


def parse_number(cell: str, decimal: str) -> float:
    """Return the cell's number, or NaN. `decimal` decides where both decimal marks would fit."""
    cell = _without_unit(cell)
    marks = _decimal_marks(cell)
    if not marks:
        return np.nan
    mark = decimal if decimal in marks else marks
    return float(re.sub(rf"[^\d{mark}eE+-]", "", cell).replace(",", "."))
