"""The record of how a file was understood, for the import preview and for test files."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

from bmpa.errors import BmpaError

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "space": " ", "bar": "|"}
"""These are the separators that have a name. A space stands for any run of spaces and tabs."""

ENCODING_TITLES = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16 LE",
    "utf-16-be": "UTF-16 BE",
    "utf-32": "UTF-32",
    "cp1252": "Windows-1252",
    "cp1250": "Windows-1250",
    "cp1251": "Windows-1251",
    "cp1253": "Windows-1253",
    "cp1254": "Windows-1254",
    "iso8859-1": "Latin-1",
    "mac-roman": "Mac Roman",
    "cp850": "DOS 850",
    "cp932": "Shift JIS",
    "gb18030": "GB 18030",
    "big5": "Big5",
    "cp949": "Korean 949",
}
"""These are the encodings that the preview offers, by Python's name. Others can be named too."""

# These two reasons for leaving a column out are no guesses.
AS_ASKED = "as you asked"
EMPTY = "empty"

PREVIEW_ROWS = 30
_PREVIEW_COLUMNS = 50  # from each end

_T = TypeVar("_T")


def preview_columns(columns: Sequence[_T]) -> tuple[_T, ...]:
    """Return the columns that a preview shows.

    Of a wide table these are both ends, where the label tends to be.
    """
    return (*columns[:_PREVIEW_COLUMNS], *columns[_PREVIEW_COLUMNS:][-_PREVIEW_COLUMNS:])


@dataclass(frozen=True)
class FileLayout:
    """How a file is laid out.

    None marks a choice that its format does not have.
    """

    format: str = ""
    encoding: str | None = None  # Python's name for it; empty if no encoding fitted
    separator: str | None = None
    decimal: str | None = None  # the decimal mark, if any number has a comma
    header: bool | None = None
    sheet: str | None = None  # also a file in an archive, or an array
    sheets: tuple[str, ...] = ()
    names: tuple[str, ...] = ()  # of all columns
    label: str | None = None
    first_rows: tuple[tuple[str, ...], ...] = ()  # the `previewed` columns only


@dataclass(frozen=True)
class ColumnUse:
    """What became of one column of a file."""

    name: str
    role: Literal["label", "number", "category", "left out"]
    reason: str = ""  # why it was left out
    missing: int = 0
    fill: float | None = None  # what stands in for a missing number, if any was missing
    categories: tuple[str, ...] = ()  # each becomes a feature

    @property
    def feature_names(self) -> tuple[str, ...]:
        """Return the names of the column's features: none, one, or one for each category."""
        if self.role == "number":
            return (self.name,)
        return tuple(f"{self.name}={category}" for category in self.categories)


def uses_by_position(uses: Sequence[ColumnUse], width: int) -> list[ColumnUse]:
    """Return the use of each column of a table without names, or [] if its width does not fit.

    It may have all the columns, all but the label, or only those that became features.
    """
    without_label = [use for use in uses if use.role != "label"]
    features_only = [use for use in uses if use.feature_names]
    choices = (list(uses), without_label, features_only)
    return next((choice for choice in choices if len(choice) == width), [])


@dataclass(frozen=True)
class ImportReport:
    """A file's layout, and what became of each of its columns."""

    layout: FileLayout
    columns: tuple[ColumnUse, ...]  # in the order of layout.names


class UnreadableFile(BmpaError):
    """The error for a file that could not be read.

    It carries the guesses so far, because one of them may be the cause.
    """

    def __init__(self, message: str, layout: FileLayout | None = None) -> None:
        super().__init__(message)
        self.layout = layout or FileLayout()
