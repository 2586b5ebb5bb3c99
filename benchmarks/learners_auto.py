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

from bmpa import Experiment
from bmpa.run.memory import DoesNotFitError, fitted_to_memory
from bmpa.run.stream import open_stream
from bmpa.types import Value

AUTO = "bmpa-auto"
# The constants were chosen on these sets and the generated streams. All others only report.
CHOOSING_SETS = ("banana", "dna", "german", "letter", "mnist5k", "segment")
FORGETTINGS = ("auto", 0.0, 0.03)
MEMORIES = (2_000, 8_000, 32_000)
MOST_ROWS_IN_MEMORY = 5_000
NOISE_COLUMNS = 20
TIMED_RUNS = 5


def verdict(value: float, most: float) -> str:
    """Return whether a figure is within its target."""
    return f"{'met' if value <= most else '**MISSED**'} (at most {most:g})"


def fitted_params(data: str, name: str, memory: int) -> dict[str, Value] | None:
    """Return the budget and the form that a run in this memory gets, or None if it is refused."""
    opened = open_stream(Experiment(data, [name], memory=memory))
    experiment = opened.experiment
    try:
        plan = fitted_to_memory(experiment.plan(experiment.lanes[0]), opened)
    except DoesNotFitError:
        return None
    return {key: plan.params[key] for key in ("budget", "tilt") if key in plan.params}


def form_text(params: dict[str, Value]) -> str:
    """Return the budget, and whether the kernel is kept from tilting."""
    return f"B = {params['budget']}" + ("" if params.get("tilt", True) else ", no tilt")


def main_rows(sets: list[str]) -> Rows:
    """Yield each set's rates, and their ratios to BMPA's at B = 100 and its best γ."""
    ratios = {}
    for data in sets:
        allowed = stream(data).learner("bmpa-p", budget=100).memory_bytes_when_full()
        equal = fitted_params(data, AUTO, allowed)
        forms = ({"budget": 100}, {"budget": 20}, equal)
        rates = [rate(data, AUTO, SCORING_SEEDS, **form) for form in forms]
        baseline = paper(data, 100)
        ratios[data] = [each / baseline for each in rates]
        cells = [f"{each:.1f} ({each / baseline:.2f})" for each in rates]
        plus = tuned(data, "bmpa-plus", 100)[0]
        yield [Path(data).name, f"{baseline:.1f}", f"{plus:.1f}", *cells, form_text(equal)]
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


def memory_rows(sets: list[str]) -> Rows:
    """Yield the rates of bsgd, at the set's γ, and of bmpa-auto in small memories."""
    for memory in MEMORIES:
        size = f"{memory // 1000} kB"
        ratios = []
        for data in sets:
            streams = [stream(data, seed).first(MOST_ROWS_IN_MEMORY) for seed in SCORING_SEEDS]
            rates = []
            cells = []
            for name in ("bsgd", AUTO):
                if params := fitted_params(data, name, memory):
                    rates.append(fmean(s.wrong(name, **params).mean() for s in streams))
                cells.append(f"{rates[-1]:.1f} ({form_text(params)})" if params else "refused")
            if len(rates) == 2:
                ratios.append(rates[1] / rates[0])
                cells.append(f"{ratios[-1]:.2f}")
            yield [size, Path(data).name, *cells]
        if ratios:
            yield [size, f"mean of {len(ratios)}", "", "", f"{geometric_mean(ratios):.3f}"]


def shuffled_rows(sets: list[str]) -> Rows:
    """Yield what it costs on shuffled data, at B = 100, that the forgetting sets itself."""
    ratios = []
    for data in sets:
        never, own = (rate(data, AUTO, SCORING_SEEDS, forgetting=f) for f in (0.0, "auto"))
        ratios.append(own / never)
        yield [Path(data).name, f"{never:.2f}", f"{own:.2f}", f"{own / never:.3f}"]
    yield ["geometric mean", "", "", f"{geometric_mean(ratios):.3f}"]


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
    lanes = [("bmpa-p", 0.0), *((AUTO, forgetting) for forgetting in FORGETTINGS)]
    for data in ("rotating", "swap"):
        for length, budget in ((5_000, 20), (5_000, 100), (50_000, 20), (50_000, 100)):
            streams = [stream(data, seed, length) for seed in range(1, 6)]
            rates = [
                fmean(s.wrong(name, budget=budget, forgetting=f).mean() for s in streams)
                for name, f in lanes
            ]
            cells = (f"{each:.1f}" for each in rates)
            yield [data, f"{length:,}", budget, *cells, verdict(rates[1] - rates[0], 0)]


def long_rows(_: list[str]) -> Rows:
    """Yield the rates at both ends of a million examples, and whether all stays finite."""
    for data, budget in (("spirals", 100), ("checkerboard", 20), ("rotating", 20)):
        long = stream(data, 1, 1_000_000)
        learner = long.learner(AUTO, budget=budget)
        record = learner.learn(long.x, long.y)
        tenths = 100 * (record.prediction != long.y).reshape(10, -1).mean(axis=1)
        numbers = (record.loss, record.error, learner.scores(long.x[:1000]))
        finite = "yes" if all(np.isfinite(each).all() for each in numbers) else "**NO**"
        yield [data, budget, f"{tenths[0]:.1f}", f"{tenths[-1]:.1f}", finite]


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
             "BMPA's bytes", "which hold"),
    "memory": (memory_rows, "memory", "set", "`bsgd`", "`bmpa-auto`", "ratio"),
    "shuffled": (shuffled_rows, "set", "`forgetting=0`", "`bmpa-auto`", "ratio"),
    "scale": (scale_rows, "set", "as it is", "× 1,000", "difference"),
    "noise": (noise_rows, "set", "as it is", "with 20 columns of noise", "target"),
    "drift": (drift_rows, "stream", "examples", "B", "`bmpa-p`", "`bmpa-auto`",
              "`forgetting=0`", "`forgetting=0.03`", "difference"),
    "long": (long_rows, "stream", "B", "first 100,000", "last 100,000", "finite"),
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
