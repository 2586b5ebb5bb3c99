"""Load the Dataset that a DataSource names."""

import difflib
import hashlib
import os
from contextlib import suppress
from pathlib import Path

from bmpa.data import builtin
from bmpa.data.catalogue import CATALOGUE
from bmpa.data.dataset import DRAWING, Dataset, DataSource
from bmpa.errors import BmpaError
from bmpa.types import Progress


def load(source: DataSource, seed: int = 0, progress: Progress | None = None) -> Dataset:
    """Load a named set, the drawing or a file. Only generators use `seed`."""
    if source.name == DRAWING:
        return builtin.drawn(source)
    if entry := CATALOGUE.get(source.name):
        return builtin.generated(entry, source, seed) if entry.generated else builtin.bundled(entry)
    from bmpa.data.importing import import_file

    return import_file(path_of(source), source.reading, progress, source.arrays)


def load_test(source: DataSource, training: Dataset, progress: Progress | None = None) -> Dataset:
    """Load a test file with the features and classes of the training set `training`."""
    from bmpa.data.held_out import import_test_file

    if source.arrays is None and not os.path.exists(os.path.expanduser(source.name)):
        raise BmpaError(f"there is no test file {source.name!r}")
    return import_test_file(path_of(source), source.reading, training, progress, source.arrays)


def current_fingerprint(name: str) -> str:
    """Return the fingerprint that a file would get if it were loaded now, or "" if it cannot be."""
    path = os.path.expanduser(name)
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


def source_fingerprint(source: DataSource) -> str:
    """Return the fingerprint that a source's Dataset would get now, with any file of labels."""
    label_file = source.reading.label_file
    return current_fingerprint(source.name) + current_fingerprint(label_file or "")


def path_of(source: DataSource) -> Path:
    """Return the file that a source names, or raise a BmpaError that suggests a built-in set."""
    path = os.path.expanduser(source.name)
    if source.arrays is not None or os.path.exists(path):
        return Path(path)
    near = difflib.get_close_matches(source.name.lower(), CATALOGUE, n=1, cutoff=0.7)
    hint = f"did you mean {near[0]!r}?" if near else "`bmpa list` names the data sets"
    raise BmpaError(f"no file or data set is called {source.name!r}; {hint}")
