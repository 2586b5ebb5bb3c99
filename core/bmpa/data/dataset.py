"""This module defines a data set in memory, and the description from which one is loaded."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np

from bmpa.data.catalogue import CATALOGUE
from bmpa.data.import_report import ImportReport
from bmpa.errors import BmpaError, check_type, type_name
from bmpa.types import Floats, Ints, Value

DRAWING = "drawing"
DRAWING_CLASSES = ("A", "B", "C", "D", "E", "F")


@dataclass(frozen=True)
class ReadOptions:
    """ReadOptions overrule what a file reader would guess. None leaves an option to the guess."""

    label: str | None = None
    separator: str | None = None
    header: bool | None = None
    sheet: str | None = None
    encoding: str | None = None  # of a text file, such as "utf-8" or "cp1250"
    keep: tuple[str, ...] = ()  # columns that are features, whatever they look like
    ignore: tuple[str, ...] = ()  # columns that are not

    def __post_init__(self) -> None:
        for name in ("label", "sheet"):
            if isinstance(getattr(self, name), Integral):  # its number from 1
                object.__setattr__(self, name, str(getattr(self, name)))
        for name in ("label", "separator", "sheet", "encoding"):
            check_type(getattr(self, name), str | None, name, "text")
        check_type(self.header, Integral | np.bool_ | None, "header", "True or False")
        for name in ("keep", "ignore"):
            given = () if getattr(self, name) is None else getattr(self, name)
            check_type(given, Iterable | int, name, "a list of columns")
            columns = [given] if isinstance(given, str | int) else given
            object.__setattr__(self, name, tuple(map(str, columns)))  # the dataclass is frozen

    def with_columns(self, keep: Sequence[str] = (), ignore: Sequence[str] = ()) -> "ReadOptions":
        """Return these options with more columns kept or ignored, overruling earlier choices."""
        named = {*keep, *ignore}
        return replace(
            self,
            keep=(*(column for column in self.keep if column not in named), *keep),
            ignore=(*(column for column in self.ignore if column not in named), *ignore),
        )


@dataclass(frozen=True)
class DataSource:
    """A DataSource names a data set: a bundled one, a generator, the drawing, or a file.

    With `arrays=(X, y)` it holds a copy of the data itself, and the name is only its title.
    """

    name: str
    length: int | None = None  # generators only
    noise: float | None = None  # generators only: the share of labels that are redrawn
    reading: ReadOptions = ReadOptions()
    points: tuple[tuple[float, float, int], ...] = ()  # the drawing: x, y and class index
    # The pair is kept as the bytes of a data file. They cannot change, they compare by value, and
    # they are read by the same code here, in a child process and once they are saved.
    arrays: Any = field(default=None, repr=False)

    def __post_init__(self) -> None:
        check_type(self.name, str | os.PathLike, "a data source's name", "text or a path")
        check_type(self.reading, ReadOptions, "reading", "a ReadOptions")
        check_type(self.length, Real | None, "length", "a whole number")
        check_type(self.points, Iterable, "points", "a list of points")
        check_type(self.noise, Real | None, "noise", "a number")
        object.__setattr__(self, "name", os.fspath(self.name))  # the dataclass is frozen
        if self.arrays is not None and not isinstance(self.arrays, bytes):
            object.__setattr__(self, "arrays", self._as_bytes(self.arrays))

    def _as_bytes(self, pair: object) -> bytes:
        from bmpa.data.python_data import file_content  # this imports pandas

        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise BmpaError(f"arrays must be a pair (X, y), not {type_name(pair)}")
        if self.name in CATALOGUE or self.name == DRAWING:
            raise BmpaError(f"{self.name} is a built-in data set; give the arrays another name")
        return file_content(*pair)


@dataclass(frozen=True, eq=False)
class Dataset:
    """A Dataset holds unscaled examples in file order, and the settings that suit them."""

    name: str
    x: Floats  # (rows, features), float64, C order, finite
    y: Ints  # (rows,), int32, indices into classes
    classes: tuple[str, ...]  # sorted, numerically if all are numbers
    feature_names: tuple[str, ...]
    label_name: str = "label"
    scale: str = "none"
    order: str = "file"  # in which it is streamed, unless the experiment names another
    # What the order of the rows means. A user's rows that are not sorted by class may be in time
    # order, and count as "time". It is None for generated, drawn and most bundled data.
    sorted_by: Literal["class", "time"] | None = None
    gamma: float = 1.0  # good under `scale`
    image_shape: tuple[int, int] | None = None
    notes: tuple[str, ...] = ()  # what the user should know of how it was read
    fingerprint: str = ""  # of a file's content
    report: ImportReport | None = None  # files only
    python_labels: Mapping[str, Value] = field(default_factory=dict)  # y's label for each class

    @property
    def labels(self) -> tuple[Value, ...]:
        """Return the label of each class: its name, unless it came from Python as a number."""
        return tuple(self.python_labels.get(name, name) for name in self.classes)
