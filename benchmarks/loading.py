"""Measure how long a large CSV file takes to open, as a ratio to pandas.read_csv.

Run `python benchmarks/loading.py`. Times are CPU seconds, the best of three alternating runs.
"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from bmpa.data.dataset import DataSource
from bmpa.data.loading import load

TARGET = 2.0


def write_repeated(frame: pd.DataFrame, copies: int, path: Path) -> None:
    """Write the same rows many times over, since fresh ones would take longer than the reading."""
    header, _, body = frame.to_csv(index=False, lineterminator="\n").partition("\n")
    path.write_text(f"{header}\n{body * copies}", encoding="utf-8")


def seconds(work: Callable[[], object]) -> float:
    """Return the CPU time that `work` takes."""
    start = time.process_time()
    work()
    return time.process_time() - start


def compare(title: str, path: Path) -> None:
    """Print the times of pandas and of BMPA Studio on one file."""
    runs = [
        (seconds(lambda: pd.read_csv(path)), seconds(lambda: load(DataSource(str(path)))))
        for _ in range(3)
    ]
    theirs, ours = map(min, zip(*runs, strict=True))
    print(
        f"{title}, {path.stat().st_size / 1e6:.0f} MB: pandas {theirs:.2f} s, "
        f"bmpa {ours:.2f} s, ratio {ours / theirs:.2f} (target {TARGET:g})"
    )


def main() -> None:
    """Time a tall file of measurements and a wide file of images."""
    random = np.random.RandomState(0)
    measurements = pd.DataFrame(random.normal(size=(10_000, 20)).round(5)).add_prefix("x")
    measurements["label"] = random.choice(["a", "b", "c"], len(measurements))
    digits = load(DataSource("mnist5k"))
    images = pd.DataFrame(digits.x.astype(int)).add_prefix("p").assign(label=digits.y)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        write_repeated(measurements, 100, path)
        compare("1,000,000 x 20", path)
        write_repeated(images, 12, path)
        compare("60,000 x 784", path)


if __name__ == "__main__":
    main()
