"""The data sets that need no file from the user: bundled, generated and drawn."""

import gzip
from importlib import resources

import numpy as np

from bmpa.data.catalogue import CatalogueEntry
from bmpa.data.dataset import DRAWING, DRAWING_CLASSES, Dataset, DataSource
from bmpa.data.generators import generate
from bmpa.errors import BmpaError

_COORDINATE_NAMES = ("x1", "x2")


def bundled(entry: CatalogueEntry) -> Dataset:
    """Return a data set that comes with the app.

    Its file is known to be clean, so this skips the readers and the slow import of pandas.
    """
    packed = resources.files("bmpa_assets") / "datasets" / f"{entry.name}.csv.gz"
    header, *lines = gzip.decompress(packed.read_bytes()).decode("utf-8").splitlines()
    labels = [line.rpartition(",")[2] for line in lines]
    classes, y = np.unique(labels, return_inverse=True)
    return Dataset(
        entry.name,
        np.loadtxt(lines, delimiter=",", usecols=range(entry.features)),
        y.astype(np.int32),
        tuple(classes.tolist()),
        tuple(header.split(",")[:-1]),
        scale=entry.scale,
        order=entry.order,
        sorted_by="time" if entry.in_time_order else None,
        changes_over_time=entry.in_time_order,
        gamma=entry.gamma,
        image_shape=entry.image_shape,
    )


def generated(entry: CatalogueEntry, source: DataSource, seed: int) -> Dataset:
    """Return the examples that a generator makes from `seed`."""
    length = entry.rows if source.length is None else source.length
    noise = entry.noise if source.noise is None else source.noise
    x, y = generate(entry.name, length, noise, seed)
    classes = DRAWING_CLASSES[: entry.classes]
    feature_names = ("x",) if entry.features == 1 else _COORDINATE_NAMES
    return Dataset(
        entry.name, x, y, classes, feature_names, changes_over_time=entry.drifts, gamma=entry.gamma
    )


def drawn(source: DataSource) -> Dataset:
    """Return the points of a drawing as a data set, with at least two classes."""
    try:
        points = np.array(source.points, dtype=np.float64).reshape(-1, 3)
    except (TypeError, ValueError):
        raise BmpaError("each drawn point must be three numbers: x, y and a class") from None
    x, y = np.ascontiguousarray(points[:, :2]), points[:, 2]
    if not np.isfinite(x).all():
        raise BmpaError("a drawn point has a coordinate that is not a finite number")
    if not np.isin(y, range(len(DRAWING_CLASSES))).all():
        raise BmpaError(f"a drawn point's class must be from 0 to {len(DRAWING_CLASSES) - 1}")
    classes = DRAWING_CLASSES[: int(y.max(initial=1)) + 1]
    return Dataset(DRAWING, x, y.astype(np.int32), classes, _COORDINATE_NAMES, gamma=16.0)
