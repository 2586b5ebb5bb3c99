import numpy as np
import pytest

from bmpa.data.dataset import DataSource
from bmpa.data.loading import load
from bmpa.data.read_options import ReadOptions


@pytest.fixture
def save(tmp_path):
    """Writes text or bytes to a file whose name gives nothing away, and returns its source."""

    def save(content, name="file", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return DataSource(str(path), reading=ReadOptions(**options))

    return save


@pytest.fixture
def read(save):
    return lambda content, **options: load(save(content, **options))


class Sample:
    """Twelve rows of three features and three classes, for each format to spell in its way."""

    x = np.round(np.random.RandomState(1).uniform(-4, 9, (12, 3)), 2)
    labels = ("oak", "élm", "ash") * 4
    names = ("width", "height", "mass", "tree")

    def rows(self):
        return [[*map(str, row), label] for row, label in zip(self.x, self.labels, strict=True)]

    def text(self, separator=",", header=True, cell=str, row=list):
        rows = [self.names, *self.rows()] if header else self.rows()
        return "".join(separator.join(map(cell, row(cells))) + "\n" for cells in rows)

    def check(self, dataset):
        assert np.array_equal(dataset.x, self.x)
        assert dataset.classes == ("ash", "oak", "élm")
        assert tuple(dataset.classes[i] for i in dataset.y) == self.labels
        assert dataset.x.flags.c_contiguous
        assert (dataset.x.dtype, dataset.y.dtype) == (np.float64, np.int32)


@pytest.fixture
def sample():
    return Sample()
