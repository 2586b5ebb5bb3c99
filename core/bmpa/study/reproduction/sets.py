"""The data sets of the two works: which are bundled, and where the others are found."""

import os
from dataclasses import dataclass
from pathlib import Path

from bmpa.data.catalogue import CATALOGUE
from bmpa.data.dataset import DataSource
from bmpa.errors import BmpaError

_LIBSVM = "https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/multiclass.html"
_UCI = "https://archive.ics.uci.edu/dataset"
_PACKINGS = ("", ".bz2", ".gz", ".xz", ".zip")


@dataclass(frozen=True)
class PublishedSet:
    name: str
    rows: int
    log2_gamma: int = 0
    scale: str | None = None  # None: the bundled set's own
    files: tuple[str, ...] = ()  # what its source calls it
    source: str = ""
    stand_in: str = ""


PAPER_SETS = (
    PublishedSet("vehicle", 846, 0),
    PublishedSet("dna", 2_000, -4),
    PublishedSet("segment", 2_310, 4),
    PublishedSet("satimage", 4_435, 2),
    PublishedSet("usps", 7_291, -4, "none", ("usps",), _LIBSVM),
    PublishedSet("letter", 15_000, 4),
    PublishedSet("protein", 17_766, -2, "none", ("protein",), _LIBSVM),
    PublishedSet("mnist", 60_000, -4, "peak", ("mnist.scale", "mnist"), _LIBSVM, "mnist5k"),
)
THESIS_SETS = (
    PublishedSet("german", 1_000),
    PublishedSet("spambase", 4_601),
    PublishedSet("magic", 19_020),
    PublishedSet(
        "eeg", 14_980, files=("EEG Eye State.arff", "eeg+eye+state"),
        source=f"{_UCI}/264/eeg+eye+state",
    ),
    PublishedSet(
        "australian", 690, files=("australian.dat", "australian"),
        source=f"{_UCI}/143/statlog+australian+credit+approval",
    ),
)  # fmt: skip


@dataclass(frozen=True)
class Found:
    published: PublishedSet
    source: DataSource

    @property
    def stands_in(self) -> bool:
        return self.source.name == self.published.stand_in

    @property
    def title(self) -> str:
        return self.published.stand_in if self.stands_in else self.published.name


def find_sets(
    wanted: tuple[PublishedSet, ...], folder: str | os.PathLike[str] | None = None
) -> list[Found]:
    """Those that are bundled, are in `folder`, or have a stand-in."""
    files = _files(folder) if folder is not None else {}
    found = []
    for published in wanted:
        stems = (*published.files, f"{published.name}.csv")
        names = (f"{stem}{packing}".lower() for stem in stems for packing in _PACKINGS)
        if published.name in CATALOGUE:
            found.append(Found(published, DataSource(published.name)))
        elif name := next((files[n] for n in names if n in files), published.stand_in):
            found.append(Found(published, DataSource(name)))
    return found


def _files(folder: str | os.PathLike[str]) -> dict[str, str]:
    try:
        paths = sorted(Path(folder).expanduser().absolute().iterdir())
    except OSError as error:
        raise BmpaError(f"cannot read the folder {os.fspath(folder)}: {error.strerror}") from None
    return {path.name.lower(): str(path) for path in paths if path.is_file()}
