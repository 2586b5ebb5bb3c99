"""The data sets of the paper and the thesis, and where they are on this machine."""

import os
from dataclasses import dataclass
from pathlib import Path

from bmpa.data.catalogue import CATALOGUE
from bmpa.data.dataset import DataSource
from bmpa.errors import BmpaError

_LIBSVM = "https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/multiclass.html"
_UCI = "https://archive.ics.uci.edu/dataset"
_COMPRESSION_SUFFIXES = ("", ".bz2", ".gz", ".xz", ".zip")


@dataclass(frozen=True)
class PublishedSet:
    """A data set as the paper or the thesis used it."""

    name: str
    rows: int
    log2_gamma: int = 0
    scale: str | None = None  # None means the bundled set's own scaling
    files: tuple[str, ...] = ()  # the names that its file has where it is downloaded
    url: str = ""
    stand_in: str = ""  # a bundled set to use if this one is missing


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
        url=f"{_UCI}/264/eeg+eye+state",
    ),
    PublishedSet(
        "australian", 690, files=("australian.dat", "australian"),
        url=f"{_UCI}/143/statlog+australian+credit+approval",
    ),
)  # fmt: skip


@dataclass(frozen=True)
class AvailableSet:
    """A published set, with the bundled data or the file that we use for it."""

    published: PublishedSet
    source: DataSource

    @property
    def is_stand_in(self) -> bool:
        return self.source.name == self.published.stand_in

    @property
    def title(self) -> str:
        return self.published.stand_in if self.is_stand_in else self.published.name


def find_sets(
    wanted: tuple[PublishedSet, ...], folder: str | os.PathLike[str] | None = None
) -> list[AvailableSet]:
    """Return those of the wanted sets that are bundled, are in `folder`, or have a stand-in."""
    files = _files_by_lower_case_name(folder) if folder is not None else {}
    available = []
    for published in wanted:
        if published.name in CATALOGUE:
            name = published.name
        else:
            name = _file_of(published, files) or published.stand_in
        if name:
            available.append(AvailableSet(published, DataSource(name)))
    return available


def _file_of(published: PublishedSet, files: dict[str, str]) -> str | None:
    for stem in (*published.files, f"{published.name}.csv"):
        for suffix in _COMPRESSION_SUFFIXES:
            if path := files.get(f"{stem}{suffix}".lower()):
                return path
    return None


def _files_by_lower_case_name(folder: str | os.PathLike[str]) -> dict[str, str]:
    try:
        paths = sorted(Path(folder).expanduser().absolute().iterdir())
    except OSError as error:
        raise BmpaError(f"cannot read the folder {os.fspath(folder)}: {error.strerror}") from None
    return {path.name.lower(): str(path) for path in paths if path.is_file()}
