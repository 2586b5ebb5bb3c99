"""The user's choices on how a data file is read."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np

from bmpa.errors import check_type


@dataclass(frozen=True)
class ReadOptions:
    """Choices that overrule a file reader's guesses. None leaves a choice to the guess.

    A column or a sheet is given by its name, by its number from 1, or as "first" or "last".

    Parameters
    ----------
    label
        The column that holds the classes, or a file of labels in the data's own zip archive.
    separator
        One character, or "comma", "semicolon", "tab", "space" or "bar".
    header
        Whether a row names the columns.
    sheet
        The sheet of a workbook, the file in a zip archive, or the array of features.
    encoding
        Python's name for the encoding of a text file, such as "utf-8" or "cp1250".
    keep
        Columns that are features, whatever they look like.
    ignore
        Columns that are not features.
    label_file
        The path of a text file with one label a line. It takes the place of `label`.

    Examples
    --------
    >>> from pathlib import Path
    >>> from bmpa import DataSource, Experiment, ReadOptions, run_experiment
    >>> _ = Path("plants.csv").write_text("kind,height,plot\\nfern,40,2\\nmoss,3,1\\nfern,55,1\\n")
    >>> reading = ReadOptions(label="kind", ignore=["plot"])
    >>> [result] = run_experiment(Experiment(DataSource("plants.csv", reading=reading)))
    >>> result.model.classes
    ('fern', 'moss')
    """

    label: str | None = None
    separator: str | None = None
    header: bool | None = None
    sheet: str | None = None
    encoding: str | None = None
    keep: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    label_file: str | None = None

    def __post_init__(self) -> None:
        if isinstance(self.label_file, os.PathLike):
            object.__setattr__(self, "label_file", os.fspath(self.label_file))
        for name in ("label", "sheet"):
            if isinstance(getattr(self, name), Integral):  # its number from 1
                object.__setattr__(self, name, str(getattr(self, name)))
        for name in ("label", "separator", "sheet", "encoding", "label_file"):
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
