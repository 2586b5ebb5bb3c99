"""What was understood of a file: for the import preview, and to read a test file alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

from bmpa.errors import BmpaError

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "space": " ", "bar": "|"}
"""By name. A space stands for any run of spaces and tabs."""

PREVIEW_ROWS = 30
_PREVIEW_COLUMNS = 50  # from each end

_T = TypeVar("_T")


def previewed(columns: Sequence[_T]) -> tuple[_T, ...]:
    """Those that a preview shows: of a wide table both ends, where the label tends to be."""
    return (*columns[:_PREVIEW_COLUMNS], *columns[_PREVIEW_COLUMNS:][-_PREVIEW_COLUMNS:])


@dataclass(frozen=True)
class Layout:
    """How a file is laid out. None marks a choice that its format does not have."""

    format: str = ""
    separator: str | None = None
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
        if self.role == "number":
            return (self.name,)
        return tuple(f"{self.name}={category}" for category in self.categories)


@dataclass(frozen=True)
class ImportReport:
    layout: Layout
    columns: tuple[ColumnUse, ...]  # in the order of layout.names


class Refusal(BmpaError):
    """A file that could not be read, with the guesses so far: one of them may be the cause."""

    def __init__(self, message: str, layout: Layout | None = None) -> None:
        super().__init__(message)
        self.layout = layout or Layout()
