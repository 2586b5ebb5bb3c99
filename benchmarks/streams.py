"""The learners on streams in time order, beside River's and no-change, for docs/results.md.

Run `python benchmarks/streams.py FOLDER [FOLDER ...]`. Each stream is the bundled set of its name,
or else the file NAME.csv.gz in one of the folders. It is learned in the file's order, with its
default scaling and γ, at B = 100. River's learners take most of the time; `--no-river` leaves them
out. `--generated` adds streams from River's generators and offline data sets.
"""

import argparse
import pickle
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple

import numpy as np
from learners_common import BenchmarkStream, print_table, stream
from river import datasets, forest, neighbors, tree
from river.datasets import synth

from bmpa.data.catalogue import CATALOGUE

STREAMS = ("weather", "room", "elec", "eeg", "interchanging", "squares")
# The constants of the forgetting were chosen on these. The others only report.
CHOOSING = ("room", "elec", "squares", "hyperplane", "moving-rbf", "sea", "rotating", "swap")
BASELINE = "bmpa-p"
OURS = (BASELINE, "bmpa-plus", "bmpa-auto")
RIVERS = {
    "adaptive forest": lambda: forest.ARFClassifier(seed=0),
    "adaptive tree": lambda: tree.HoeffdingAdaptiveTreeClassifier(seed=0),
    "kNN": neighbors.KNNClassifier,
}
BUDGET = 100
GENERATED_ROWS = 10_000


class Outcome(NamedTuple):
    """What one learner did on one stream."""

    mistakes: float  # per cent
    kilobytes: float  # at the end
    microseconds: float  # of CPU time, a step


def our_outcome(name: str, data: BenchmarkStream) -> Outcome:
    """Run one of this project's learners."""
    learner = data.learner(name, budget=BUDGET)
    learner.copy().learn(data.x[:1], data.y[:1])  # which compiles it
    start = time.process_time()
    predictions = learner.learn(data.x, data.y).prediction
    seconds = time.process_time() - start
    mistakes = 100 * np.mean(predictions != data.y)
    return Outcome(mistakes, learner.memory_bytes() / 1000, 1e6 * seconds / len(data.y))


def river_outcome(model: Any, data: BenchmarkStream) -> Outcome:
    """Run one of River's classifiers. Its size is that of its pickle."""
    rows = [dict(enumerate(row)) for row in data.x.tolist()]
    wrong = 0
    start = time.process_time()
    for row, label in zip(rows, data.y.tolist(), strict=True):
        wrong += model.predict_one(row) != label
        model.learn_one(row, label)
    seconds = time.process_time() - start
    return Outcome(100 * wrong / len(rows), pickled_bytes(model) / 1000, 1e6 * seconds / len(rows))


def pickled_bytes(model: Any) -> int:
    """Return the length of a model's pickle. That of kNN's graph of neighbours nests deeply."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(50_000)
    try:
        return len(pickle.dumps(model))
    finally:
        sys.setrecursionlimit(limit)


def no_change_rate(data: BenchmarkStream) -> float:
    """Return the per cent of labels that differ from the one before."""
    return float(100 * np.mean(data.y[1:] != data.y[:-1]))


def recorded_streams(folders: list[Path]) -> dict[str, BenchmarkStream]:
    """Return those of the STREAMS that are bundled or in the folders."""
    found = {}
    for name in STREAMS:
        files = [str(file) for folder in folders for file in folder.glob(f"{name}.csv.gz")]
        if name in CATALOGUE or files:
            found[name] = stream(name if name in CATALOGUE else files[0], in_order=True)
        else:
            print(f"{name}.csv.gz is in none of the folders, and is left out.")
    return found


def river_concepts() -> dict[str, list[Any]]:
    """Return River's streams by name, each as the sources that follow one another."""
    return {
        "hyperplane": [synth.Hyperplane(seed=1, n_drift_features=10, mag_change=0.001)],
        "moving-rbf": [synth.RandomRBFDrift(1, 1, n_classes=5, change_speed=0.001)],
        "sea": [synth.SEA(variant=v, noise=0.1, seed=v) for v in range(4)],
        "agrawal": [synth.Agrawal(classification_function=f, seed=f) for f in range(4)],
        "led": [
            synth.LEDDrift(n, noise_percentage=0.1, irrelevant_features=True, n_drift_features=n)
            for n in (1, 3, 5, 7)
        ],
        "sine": [synth.Sine(classification_function=f, seed=f) for f in range(4)],
        "stagger": [synth.STAGGER(classification_function=n % 3, seed=n) for n in range(4)],
        "mixed": [synth.Mixed(classification_function=n % 2, seed=n) for n in range(4)],
        "shuttle": [datasets.Shuttle()],
        "phishing": [datasets.Phishing()],
    }


def generated_streams() -> dict[str, BenchmarkStream]:
    """Return our drifting streams and River's. River's go through a file, for its defaults."""
    found = {name: stream(name, 1, GENERATED_ROWS) for name in ("rotating", "swap")}
    found["satimage"] = stream("satimage", in_order=True)
    with tempfile.TemporaryDirectory() as folder:
        for name, concepts in river_concepts().items():
            length = GENERATED_ROWS // len(concepts)
            rows = [
                [*(x[key] for key in sorted(x)), y]
                for concept in concepts
                for x, y in concept.take(length)
            ]
            file = Path(folder, f"{name}.csv")
            np.savetxt(file, np.array(rows, float), fmt="%.8g", delimiter=",")
            found[name] = stream(str(file), in_order=True)
    return found


def mistake_rows(
    streams: dict[str, BenchmarkStream], outcomes: dict[str, dict[str, Outcome]]
) -> Iterator[list[object]]:
    """Yield each stream's mistakes with their ratios to the baseline's, and then the means."""
    ratios = {}
    for name, lanes in outcomes.items():
        rates = [no_change_rate(streams[name]), *(each.mistakes for each in lanes.values())]
        ratios[name] = [rate / lanes[BASELINE].mistakes for rate in rates]
        yield [name, *(f"{a:.2f} ({b:.2f})" for a, b in zip(rates, ratios[name], strict=True))]
    groups = {
        "those that chose the constants": [name for name in ratios if name in CHOOSING],
        "those that did not": [name for name in ratios if name not in CHOOSING],
        "all": list(ratios),
    }
    for title, members in groups.items():
        columns = zip(*(ratios[name] for name in members), strict=True)
        yield [f"geometric mean of {title}", *(f"{geometric_mean(each):.3f}" for each in columns)]


def report(streams: dict[str, BenchmarkStream], with_river: bool) -> None:
    """Run every learner on every stream, and print the tables."""
    rivers = RIVERS if with_river else {}
    outcomes = {
        name: {
            **{learner: our_outcome(learner, data) for learner in OURS},
            **{title: river_outcome(make(), data) for title, make in rivers.items()},
        }
        for name, data in streams.items()
    }
    lanes = [*(f"`{name}`" for name in OURS), *rivers]
    title = f"per cent mistakes, and the ratio to `{BASELINE}`"
    print_table(title, ["stream", "no-change", *lanes], mistake_rows(streams, outcomes))
    costs = (
        [name, *(f"{each.kilobytes:,.0f} kB, {each.microseconds:,.1f} µs" for each in row.values())]
        for name, row in outcomes.items()
    )
    print_table("size at the end, and CPU time a step", ["stream", *lanes], costs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER")
    parser.add_argument("--no-river", action="store_true")
    parser.add_argument("--generated", action="store_true")
    arguments = parser.parse_args()
    if recorded := recorded_streams(arguments.folders):
        report(recorded, not arguments.no_river)
    if arguments.generated:
        report(generated_streams(), with_river=False)
