"""The speed of the learners, for docs/results.md.

Run `python benchmarks/learners_speed.py [PART ...]`: under three minutes once the learners are
compiled. Times are CPU time on one thread, the best of several alternating runs.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from learners_common import BenchmarkStream, print_table, stream
from learners_numpy import bmpa_s
from threadpoolctl import threadpool_limits

from bmpa.learners.compiler.jit import compiled
from bmpa.learners.registry import LEARNERS
from bmpa.learners.user.plugin import example_plugin, load_plugin
from bmpa.types import Floats

CASES = (("banana", 100), ("letter", 100), ("mnist5k", 500))
PREFIXES = {"banana": 2_000, "letter": 2_000, "mnist5k": 500}  # River takes minutes on the whole
Rows = Iterator[list[object]]
Timed = Callable[[], tuple[float, float]]  # gives µs an example, and per cent mistakes


def timed(data: BenchmarkStream, predict: Callable[[], object]) -> tuple[float, float]:
    """Return the µs an example that `predict` takes, and its per cent of mistakes."""
    start = time.process_time()
    predictions = predict()
    return (time.process_time() - start) / len(data.y) * 1e6, 100 * np.mean(predictions != data.y)


def ours(data: BenchmarkStream, name: str, **params: object) -> tuple[float, float]:
    """Time one of our learners on the whole stream."""
    learner = data.learner(name, **params)
    learner.warm_up()
    return timed(data, lambda: learner.learn(data.x, data.y).prediction)


def best(runs: list[Timed], repeats: int = 3) -> list[tuple[float, float]]:
    """Run each several times, in turn, and return its fastest result."""
    rounds = [[run() for run in runs] for _ in range(repeats)]
    return [min(results) for results in zip(*rounds, strict=True)]


def baseline_rows() -> Rows:
    """Yield BMPA-S against its two forms in NumPy."""
    for name, budget in CASES:
        data = stream(name)
        numpy = partial(bmpa_s, data.x, data.y, data.classes, budget, data.gamma)
        runs = [partial(timed, data, partial(numpy, fused)) for fused in (False, True)]
        plain, fused, s = best([*runs, partial(ours, data, "bmpa-s", budget=budget)], 4)
        assert abs(plain[1] - s[1]) < 0.5 and abs(fused[1] - s[1]) < 0.5, "not the same algorithm"
        times = (f"{result[0]:.1f}" for result in (plain, fused, s))
        yield [name, budget, *times, f"{plain[0] / s[0]:.1f}×", f"{fused[0] / s[0]:.1f}×"]


def rule_rows() -> Rows:
    """Yield the rules against each other. The aims are P ÷ S ≤ 1.5 and plus ÷ P ≤ 2.5."""
    for name, budget in (*CASES, ("mnist5k", 100), ("dna", 100), ("magic", 100), ("spambase", 100)):
        names = ("bmpa-s", "bmpa-p", "bmpa-plus")
        s, p, plus = (
            micros
            for micros, _ in best([partial(ours, stream(name), n, budget=budget) for n in names], 5)
        )
        times = (f"{micros:.1f}" for micros in (s, p, plus))
        yield [name, budget, *times, f"{p / s:.2f}", f"{plus / p:.2f}"]


def per_update(data: BenchmarkStream, budget: int, gamma: float) -> float:
    """Return the µs for each example stored, over the last 3,000, when the budget is long full."""
    learner = data.learner("bmpa-p", budget=budget, gamma=gamma)
    learner.learn(data.x[:-3000], data.y[:-3000])
    assert learner.support_size == budget
    times = []
    for spare in (learner.copy(), learner.copy(), learner):
        start = time.process_time()
        record = spare.learn(data.x[-3000:], data.y[-3000:])
        times.append((time.process_time() - start) / np.sum(record.slot >= 0) * 1e6)
    return min(times)


def growth_rows() -> Rows:
    """Yield how the time grows with the stream, the budget and γ."""
    for name in ("bmpa-p", "bmpa-plus"):
        runs = [partial(ours, stream("spirals", 0, n), name) for n in (100_000, 1_000_000)]
        short, long = (micros for micros, _ in best(runs, 2))
        what = f"`{name}`, spirals, 100,000 to 1,000,000 examples"
        yield [what, f"{10 * long / short:.1f}×", "10×, linear"]
    letter = stream("letter").first(8_000)
    base = per_update(letter, 100, 1.0)
    for budget in (500, 1_000, 2_000):
        what = f"`bmpa-p`, letter, an update at B = 100 to {budget:,}"
        grown = per_update(letter, budget, 1.0) / base
        yield [what, f"{grown:.0f}×", f"{budget**2 // 100**2}×, B²"]
    slowest = max(per_update(letter, 100, 2.0**power) for power in range(4, 13, 2))
    yield ["the same, γ = 1 to the slowest of 2⁴ … 2¹²", f"{slowest / base:.1f}×", ""]


@compiled
def read_often(numbers: Floats, times: int) -> float:
    """Sum the numbers many times, to measure how fast memory can be read."""
    total = 0.0
    for _ in range(times):
        for i in range(len(numbers)):
            total += numbers[i]
    return total


def limit_rows() -> Rows:
    """Yield how far BMPA-S is from the limits of the machine.

    Only the work that no implementation with a Cholesky factor can avoid is counted: the kernel
    values (of features that are not zero), the scores, two triangular solves and the weights'
    update. The limits are a BLAS matrix product, and a plain sum over an array as large as the
    factor and the weights.
    """

    def per_microsecond(amount: float, work: Callable[[], object]) -> float:
        times = []
        for _ in range(200):
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
        return amount / min(times) / 1e6

    square = np.ones((400, 400))
    peak = per_microsecond(2 * 400**3, lambda: square @ square)
    for name, b in CASES:
        data = stream(name)
        updates = np.mean(data.learner("bmpa-s", budget=b).learn(data.x, data.y).slot >= 0)
        d = np.count_nonzero(data.x) / len(data.x)
        m = data.classes
        flops = 2 * b * (d + m) + updates * (2 * b * b + 4 * b * m)  # two triangular solves
        read = 8 * (b * m + updates * (b * b + 2 * b * m) + (b * d if name != "mnist5k" else 0))
        resident = np.ones(b * b // 2 + b * m)  # as large as the factor and the weights
        bandwidth = per_microsecond(50 * resident.nbytes, partial(read_often, resident, 50))
        micros = best([partial(ours, data, "bmpa-s", budget=b)], 5)[0][0]
        yield [
            name,
            b,
            f"{flops / micros / 1e3:.1f} of {peak / 1e3:.0f}",
            f"{read / micros / 1e3:.0f} of {bandwidth / 1e3:.0f}",
            f"{micros / max(flops / peak, read / bandwidth):.1f}×",
        ]


def cells(results: list[tuple[float, float]]) -> list[str]:
    """Return each result as the text of a cell."""
    return [f"{wrong:.1f} % in {micros:,.{int(micros < 100)}f} µs" for micros, wrong in results]


def learner_rows() -> Rows:
    """Yield the mistakes and the time of every learner."""
    load_plugin(example_plugin())
    for name, spec in LEARNERS.items():
        runs = [partial(ours, stream(data), name) for data in PREFIXES]
        yield [f"`{name}`", *cells(best(runs, 1 if spec.unbounded or spec.plugin else 3))]


def river_rows() -> Rows:
    """Yield two of our learners and four of River's, on the start of each stream."""
    from river import forest, neighbors, tree

    def theirs(data: BenchmarkStream, model: Callable[[], object]) -> tuple[float, float]:
        rows = [dict(enumerate(row)) for row in data.x.tolist()]
        learner = model()

        def predict() -> object:
            predictions = []
            for row, label in zip(rows, data.y.tolist(), strict=True):
                predictions.append(learner.predict_one(row))
                learner.learn_one(row, label)
            return np.array(predictions)

        return timed(data, predict)

    streams = [stream(name).first(count) for name, count in PREFIXES.items()]
    for name in ("bmpa-p", "bmpa-plus"):
        yield [f"`{name}`", *cells(best([partial(ours, data, name) for data in streams]))]
    for title, model in (
        ("kNN on the last 100", lambda: neighbors.KNNClassifier(engine=neighbors.LazySearch(100))),
        ("kNN", neighbors.KNNClassifier),
        ("Hoeffding tree", tree.HoeffdingTreeClassifier),
        ("adaptive random forest", partial(forest.ARFClassifier, seed=0)),
    ):
        yield [f"River's {title}", *cells([theirs(data, model) for data in streams])]


_WARM_UP = """
import time, numpy
from bmpa.learners.registry import spec_of
start = time.process_time()
spec_of("bmpa-p").create({}, numpy.ones((1, 2)), 3).warm_up()
print(f"{time.process_time() - start:.1f}")
"""


def compile_rows() -> Rows:
    """Yield the time until a learner is ready, with an empty cache and with a full one."""
    with tempfile.TemporaryDirectory() as cache:
        for launch in ("first, compiling", "later, from the cache"):
            environment = os.environ | {"NUMBA_CACHE_DIR": cache}
            seconds = subprocess.check_output([sys.executable, "-c", _WARM_UP], env=environment)
            yield [launch, seconds.decode().strip()]


PARTS = {
    "baseline": (baseline_rows, "stream", "B", "NumPy, µs", "fused, µs", "`bmpa-s`, µs",
                 "against NumPy", "against fused"),
    "rules": (rule_rows, "stream", "B", "`bmpa-s`, µs", "`bmpa-p`, µs", "`bmpa-plus`, µs",
              "P ÷ S", "plus ÷ P"),
    "growth": (growth_rows, "from … to", "time grows", "to compare"),
    "limits": (limit_rows, "stream", "B", "GFLOP/s", "GB/s", "time ÷ the nearer limit"),
    "learners": (learner_rows, "learner", *PREFIXES),
    "river": (river_rows, "learner", *(f"{name}, first {n:,}" for name, n in PREFIXES.items())),
    "compile": (compile_rows, "launch", "seconds until `bmpa-p` is ready"),
}  # fmt: skip

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parts = parser.parse_args().parts or list(PARTS)
    if unknown := set(parts) - set(PARTS):
        parser.error(f"no part is called {unknown.pop()}")
    with threadpool_limits(1):
        for part in parts:
            rows, *header = PARTS[part]
            print_table(part, header, rows())
