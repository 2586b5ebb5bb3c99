"""A data set in memory, and the description from which one is loaded."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, Literal

from bmpa.data.catalogue import CATALOGUE
from bmpa.data.import_report import ImportReport
from bmpa.data.read_options import ReadOptions
from bmpa.errors import BmpaError, check_type, type_name
from bmpa.types import Floats, Ints, Value
from bmpa.units import share_from

DRAWING = "drawing"
DRAWING_CLASSES = ("A", "B", "C", "D", "E", "F")
# On screen, B is the budget and C the cap, so generated and drawn classes go by their colours.
CLASS_TITLES = dict(
    zip(DRAWING_CLASSES, ("blue", "orange", "green", "pink", "rust", "sky"), strict=True)
)


@dataclass(frozen=True)
class DataSource:
    """A data set by name, with options: a bundled set, a generator, a file, or arrays.

    Parameters
    ----------
    name
        A name that `bmpa list` prints, or the path of a file. With `arrays` it is only a title.
    length
        How many examples a generator makes.
    noise
        The share of a generator's labels that are drawn anew, such as 0.2 or "20%".
    reading
        How a file is read.
    points
        The x, y and class index of each point, if the name is "drawing".
    arrays
        A pair (X, y), of which a copy is kept. X is a pandas, polars or Arrow table, an array, a
        list of rows or a sparse matrix.

    Examples
    --------
    >>> from bmpa import DataSource, Experiment, run_experiment
    >>> [result] = run_experiment(Experiment(DataSource("moons", length=300, noise=0)))
    >>> result.examples
    300
    >>> DataSource("heights", arrays=([[40], [3], [55]], ["fern", "moss", "fern"])).name
    'heights'
    """

    name: str
    length: int | None = None
    noise: float | None = None
    reading: ReadOptions = field(default_factory=ReadOptions)
    points: tuple[tuple[float, float, int], ...] = ()
    # The pair is kept as the bytes of a data file. They cannot change, they compare by value, and
    # they are read by the same code here, in a child process and once they are saved.
    arrays: Any = field(default=None, repr=False)

    def __post_init__(self) -> None:
        check_type(self.name, str | os.PathLike, "a data source's name", "text or a path")
        check_type(self.reading, ReadOptions, "reading", "a ReadOptions")
        check_type(self.length, Real | None, "length", "a whole number")
        check_type(self.points, Iterable, "points", "a list of points")
        check_type(self.noise, Real | str | None, "noise", "a number")
        object.__setattr__(self, "name", os.fspath(self.name))  # the dataclass is frozen
        if isinstance(self.noise, str):
            object.__setattr__(self, "noise", _noise_from(self.noise))
        if self.arrays is not None and not isinstance(self.arrays, bytes):
            object.__setattr__(self, "arrays", self._as_bytes(self.arrays))

    def _as_bytes(self, pair: object) -> bytes:
        from bmpa.data.python_data import file_content  # this imports pandas

        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise BmpaError(f"arrays must be a pair (X, y), not {type_name(pair)}")
        if self.name in CATALOGUE or self.name == DRAWING:
            raise BmpaError(f"{self.name} is a built-in data set; give the arrays another name")
        return file_content(*pair)


def _noise_from(text: str) -> float:
    noise = share_from(text)
    if not 0 <= noise <= 1:
        raise BmpaError(f"label noise is a share from 0 to 1, such as 0.2 or 20%, not {text!r:.20}")
    return noise


@dataclass(frozen=True, eq=False)
class Dataset:
    """Unscaled examples in file order, and the settings that suit them."""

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
    changes_over_time: bool = False  # whether the order of the rows is known to be no shuffle
    gamma: float = 1.0  # good under `scale`
    image_shape: tuple[int, int] | None = None
    notes: tuple[str, ...] = ()  # what the user should know of how it was read
    fingerprint: str = ""  # of the content of the files that it was read from
    files: Mapping[str, str] = field(default_factory=dict)  # each one's own fingerprint, by path
    report: ImportReport | None = None  # files only
    python_labels: Mapping[str, Value] = field(default_factory=dict)  # y's label for each class

    @property
    def decimal(self) -> str | None:
        """The decimal mark of a file whose numbers have commas, and otherwise None."""
        return self.report.layout.decimal if self.report else None

    @property
    def class_titles(self) -> tuple[str, ...]:
        """What the classes are called on screen."""
        is_generated = self.name in CATALOGUE and CATALOGUE[self.name].generated
        if self.report is None and (is_generated or self.name == DRAWING):
            return tuple(CLASS_TITLES[name] for name in self.classes)
        return self.classes

    @property
    def labels(self) -> tuple[Value, ...]:
        """Return the label of each class: its name, unless it came from Python as a number."""
        return tuple(self.python_labels.get(name, name) for name in self.classes)
