"""What the text of a cell means: a number however it is written, a gap, or a word."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np

from bmpa.data.readers.table import Column, text_column
from bmpa.data.wording import number_name
from bmpa.types import Bools, Floats

_SPREADSHEET_ERRORS = "#N/A #VALUE! #DIV/0! #REF! #NAME? #NUM! #NULL! #SPILL! #NV #WERT! #ZAHL!"
_MARKS = r"? NA N/A n/a NaN nan NULL <NA> <null> \N"

GAPS = ("", *_MARKS.split(), *_SPREADSHEET_ERRORS.split())
"""Missing in any column. "None" and "-" are missing among numbers, but can name a class."""

_NUMBER_GAPS = frozenset(
    {gap.casefold() for gap in GAPS}
    | {"none", "nil", "missing", "n.a.", "-nan", "-", "--", "–", "—", "."}
    | {sign + word for sign in ("", "+", "-") for word in ("inf", "infinity", "∞")}
)
_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}([, '’]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}([. '’]\d{3})+(,\d*)?"),
}
_UNIT = re.compile(r"^([+-]?)[$€£¥] ?| ?[%$€£]$")
_WHOLE = re.compile(r"[+-]?(0|[1-9]\d{0,14})(\.0*)?")
_CODE = re.compile(r"[A-Z]{2}")


def is_gap(cell: str) -> bool:
    return cell.strip().casefold() in _NUMBER_GAPS


def is_number(cell: str) -> bool:
    return cell.isdecimal() or bool(_decimal_marks(_bare(cell)))


def is_word(cell: str) -> bool:
    return not is_number(cell) and not is_gap(cell)


def decimal_mark(cells: Iterable[str], default: str) -> str:
    """The mark that most cells need. One such as 1,234 can be read both ways, and has no say."""
    marks = [_decimal_marks(_bare(cell)) for cell in cells]
    points, commas = marks.count("."), marks.count(",")
    return default if points == commas else "." if points > commas else ","


def as_numbers(column: Column, decimal: str) -> tuple[Floats, Bools]:
    """The column's numbers, NaN elsewhere, and which of its cells hold words."""
    if column.levels is None:
        return column.values, np.zeros(len(column.values), dtype=bool)
    decimal = decimal_mark(column.levels[:1000], decimal)
    numbers = np.array([*(parse_number(level, decimal) for level in column.levels), np.nan])
    words = np.isnan(numbers) & [*(not is_gap(level) for level in column.levels), False]
    codes = np.nan_to_num(column.values, nan=-1).astype(np.intp)
    return numbers[codes], words[codes]


def as_text(column: Column) -> Column:
    """The column as categories, with one spelling for each number and none for gaps."""
    if column.levels is None:
        numbers, codes = np.unique(column.values, return_inverse=True)
        names = [number_name(n) if np.isfinite(n) else None for n in numbers.tolist()]
        return text_column(column.name, codes, names)
    gaps = set(GAPS)
    if column.kind == "category":
        gaps = {"?", "<null>"}
    elif _are_codes([level for level in column.levels if level not in gaps]):
        gaps.remove("NA")  # North America, or Namibia
    texts = (None if level in gaps else spelled(level) for level in column.levels)
    return text_column(column.name, column.values, texts)


def spelled(text: str) -> str:
    """Text as it is, but a whole number in its shortest form."""
    return number_name(float(text)) if _WHOLE.fullmatch(text) else text


def _are_codes(texts: Sequence[str]) -> bool:
    return bool(texts) and all(map(_CODE.fullmatch, texts))


def _bare(cell: str) -> str:
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).replace("−", "-")
    return _UNIT.sub(r"\1", cell.strip())


def _decimal_marks(cell: str) -> str:
    """The decimal marks under which the cell is a number."""
    plain = _PLAIN.fullmatch(cell)
    return "".join(
        mark
        for mark, other in (".,", ",.")
        if (plain and other not in cell) or _GROUPED[mark].fullmatch(cell)
    )


def parse_number(cell: str, decimal: str) -> float:
    cell = _bare(cell)
    marks = _decimal_marks(cell)
    if not marks:
        return np.nan
    mark = decimal if decimal in marks else marks
    return float(re.sub(rf"[^\d{mark}eE+-]", "", cell).replace(",", "."))
