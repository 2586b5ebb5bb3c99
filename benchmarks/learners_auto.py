"""The mistake rates and the cost of bmpa-auto, for docs/results.md.

Run `python benchmarks/learners_auto.py [PART ...]`; all parts take about three minutes.
`--data` measures on other sets or files.
"""

import argparse
import time
import warnings
from pathlib import Path
from statistics import fmean, geometric_mean

import numpy as np
from learners_accuracy import BUNDLED, SCORING_SEEDS, Rows, paper, rate, tuned
from learners_common import BenchmarkStream, print_table, stream
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

AUTO = "bmpa-auto"
# The constants were chosen on these sets and the generated streams. All others only report.
CHOOSING_SETS = ("banana", "dna", "german", "letter", "mnist5k", "segment")
FORGETTING = 0.03
NOISE_COLUMNS = 20
TIMED_RUNS = 5


def verdict(value: float, most: float) -> str:
    """Return whether a figure is within its target."""
    return f"{'met' if value <= most else '**MISSED**'} (at most {most:g})"


def budget_of_equal_bytes(data: str) -> int:
    """Return the largest budget at which bmpa-auto takes no more memory than BMPA at B = 100."""

    def size(name: str, budget: int) -> int:
        return stream(data).learner(name, budget=budget).memory_bytes_when_full()

    allowed = size("bmpa-p", 100)
    return next((b for b in range(100, 0, -1) if size(AUTO, b) <= allowed), 1)


def main_rows(sets: list[str]) -> Rows:
    """Yield each set's rates, and their ratios to BMPA's at B = 100 and its best γ."""
    ratios = {}
    for data in sets:
        equal = budget_of_equal_bytes(data)
        rates = [rate(data, AUTO, SCORING_SEEDS, budget=b) for b in (100, 20, equal)]
        baseline = paper(data, 100)
        ratios[data] = [each / baseline for each in rates]
        cells = [f"{each:.1f} ({each / baseline:.2f})" for each in rates]
        plus = tuned(data, "bmpa-plus", 100)[0]
        yield [Path(data).name, f"{baseline:.1f}", f"{plus:.1f}", *cells, equal]
    groups = {
        "sets that chose the constants": [d for d in sets if d in CHOOSING_SETS],
        "sets that did not": [d for d in sets if d not in CHOOSING_SETS],
        "all": sets,
    }
    means = {}
    for title, members in groups.items():
        if members:
            means[title] = [geometric_mean(ratios[d][i] for d in members) for i in range(3)]
            yield [f"{title} ({len(members)})", "", "", *(f"{m:.3f}" for m in means[title]), ""]
    yield ["target", "", "", verdict(means["all"][0], 0.68), verdict(means["all"][1], 0.8), "", ""]
    worst = max(each[0] for each in ratios.values())
    yield ["worst set", "", "", f"{worst:.2f}, {verdict(worst, 1.05)}", "", "", ""]


def scale_rows(sets: list[str]) -> Rows:
    """Yield each set's rate before and after its features are multiplied by 1,000."""
    for data in sets:
        streams = [stream(data, seed) for seed in SCORING_SEEDS]
        plain = rate(data, AUTO, SCORING_SEEDS, budget=100)
        scaled = fmean(s._replace(x=1000 * s.x).wrong(AUTO, budget=100).mean() for s in streams)
        yield [Path(data).name, f"{plain:.2f}", f"{scaled:.2f}", verdict(abs(scaled - plain), 1)]


def with_noise(data: str, seed: int) -> BenchmarkStream:
    """Return a stream with further columns, which are uniform from −1 to 1."""
    plain = stream(data, seed)
    noise = np.random.RandomState(seed).uniform(-1, 1, (len(plain.y), NOISE_COLUMNS))
    return plain._replace(x=np.hstack([plain.x, noise]))


def noise_rows(_: list[str]) -> Rows:
    """Yield the rates at B = 50 without and with columns of noise."""
    for data in ("segment", "magic", "banana"):
        plain = rate(data, AUTO, SCORING_SEEDS, budget=50)
        noisy = fmean(with_noise(data, s).wrong(AUTO, budget=50).mean() for s in SCORING_SEEDS)
        yield [
            data,
            f"{plain:.1f}",
            f"{noisy:.1f}",
            verdict(noisy, 10) if data == "segment" else "",
        ]


def drift_rows(_: list[str]) -> Rows:
    """Yield the rates on streams that drift."""
    lanes = [("bmpa-p", 0.0), (AUTO, 0.0), (AUTO, FORGETTING)]
    for data in ("rotating", "swap"):
        for length, budget in ((5_000, 20), (5_000, 100), (50_000, 20), (50_000, 100)):
            streams = [stream(data, seed, length) for seed in range(1, 6)]
            rates = [
                fmean(s.wrong(name, budget=budget, forgetting=f).mean() for s in streams)
                for name, f in lanes
            ]
            cells = (f"{each:.1f}" for each in rates)
            yield [data, f"{length:,}", budget, *cells, verdict(rates[2] - rates[0], 0)]


def long_rows(_: list[str]) -> Rows:
    """Yield the rates at both ends of a million examples, and whether all stays finite."""
    cases = (("spirals", 100, 0.0), ("checkerboard", 20, 0.0), ("rotating", 20, FORGETTING))
    for data, budget, forgetting in cases:
        long = stream(data, 1, 1_000_000)
        learner = long.learner(AUTO, budget=budget, forgetting=forgetting)
        record = learner.learn(long.x, long.y)
        tenths = 100 * (record.prediction != long.y).reshape(10, -1).mean(axis=1)
        numbers = (record.loss, record.error, learner.scores(long.x[:1000]))
        finite = "yes" if all(np.isfinite(each).all() for each in numbers) else "**NO**"
        yield [data, budget, forgetting, f"{tenths[0]:.1f}", f"{tenths[-1]:.1f}", finite]


def step_microseconds(name: str, data: BenchmarkStream) -> float:
    """Return the CPU time of a step, over a whole run at B = 100."""
    learner = data.learner(name, budget=100)
    start = time.process_time()
    learner.learn(data.x, data.y)
    return 1e6 * (time.process_time() - start) / len(data.y)


def cost_rows(_: list[str]) -> Rows:
    """Yield the cost of a step at B = 100: the least of several runs, which take turns."""
    for name in ("letter", "mnist5k"):
        data = stream(name, 1)
        runs = [
            [step_microseconds(each, data) for each in ("bmpa-p", AUTO)] for _ in range(TIMED_RUNS)
        ]
        plain, auto = np.min(runs, axis=0)
        yield [
            name,
            f"{plain:.1f}",
            f"{auto:.1f}",
            f"{auto / plain:.1f}",
            verdict(auto / plain, 10),
        ]


def offline_rows(_: list[str]) -> Rows:
    """Yield held-out errors on letter, for models of equal size as 32-bit numbers."""
    for size in (2_000, 8_000):
        errors = [held_out_errors(stream("letter", seed), size // 4) for seed in SCORING_SEEDS]
        yield [f"{size // 1000} kB", *(f"{error:.1f}" for error in np.mean(errors, axis=0))]


def held_out_errors(data: BenchmarkStream, numbers: int) -> list[float]:
    """Return the errors of bmpa-p, bmpa-auto and a network that predict from so many numbers."""
    split = len(data.y) * 4 // 5
    train = data.first(split)
    x, y = data.x[split:], data.y[split:]
    features = x.shape[1]
    each_point = features + data.classes
    predictions = []
    for name, spare in (("bmpa-p", numbers), (AUTO, numbers - features**2)):
        learner = train.learner(name, budget=spare // each_point)
        learner.learn(train.x, train.y)
        predictions.append(learner.scores(x).argmax(axis=1))
    hidden = (numbers - data.classes) // (each_point + 1)
    network = MLPClassifier(
        (hidden,), learning_rate_init=0.01, max_iter=200, n_iter_no_change=200, random_state=0
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        predictions.append(network.fit(train.x, train.y).predict(x))
    return [100 * (each != y).mean() for each in predictions]


PARTS = {
    "main": (main_rows, "set", "BMPA, best γ", "`bmpa-plus`, best γ", "B = 100", "B = 20",
             "BMPA's bytes", "which hold B ="),
    "scale": (scale_rows, "set", "as it is", "× 1,000", "difference"),
    "noise": (noise_rows, "set", "as it is", "with 20 columns of noise", "target"),
    "drift": (drift_rows, "stream", "examples", "B", "`bmpa-p`", "`bmpa-auto`",
              f"with `forgetting={FORGETTING}`", "difference"),
    "long": (long_rows, "stream", "B", "forgetting", "first 100,000", "last 100,000", "finite"),
    "offline": (offline_rows, "size", "`bmpa-p`", "`bmpa-auto`", "network"),
    "cost": (cost_rows, "set", "`bmpa-p`, µs", "`bmpa-auto`, µs", "ratio", "target"),
}  # fmt: skip

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--data", nargs="+", default=BUNDLED)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no part is called {unknown.pop()}")
    for part in arguments.parts or PARTS:
        rows, *header = PARTS[part]
        print_table(part, header, rows(arguments.data))
