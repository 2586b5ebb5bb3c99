"""The mistake rates of bmpa-plus and its rivals, for docs/results.md.

Run `python benchmarks/learners_accuracy.py [PART ...]`; all parts take about five minutes.
`--data` measures on other sets or files.
"""

import argparse
import functools
import math
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, geometric_mean

from learners_common import print_table, stream

from bmpa.data.catalogue import CATALOGUE

BUNDLED = [name for name, entry in CATALOGUE.items() if entry.order == "shuffle"]
PICKING_SEED = 0
SCORING_SEEDS = (1, 2, 3)
SWITCHES = ("newcomer", "violators", "averaged", "second_order", "merge")
DECAYS = (1e-4, 3e-4, 1e-3, 3e-3, 1e-2)
Rows = Iterator[list[object]]


@functools.cache
def rate(data: str, name: str, seeds: tuple[int, ...], **params: object) -> float:
    """Return the mean per cent of mistakes over the shuffles of these seeds."""
    return fmean(stream(data, seed).wrong(name, **params).mean() for seed in seeds)


def tuned(data: str, name: str, budget: int, **fixed: object) -> tuple[float, str]:
    """Return the rate at the best γ, and its text. The γ tried spread out while an end wins."""

    def trial(power: int) -> tuple[float, float]:
        decays = DECAYS if name == "bsgd" else DECAYS[:1]  # the others have none
        params = {"budget": budget, "gamma": 2.0**power, **fixed}
        return min((rate(data, name, (PICKING_SEED,), decay=d, **params), d) for d in decays)

    start = round(math.log2(stream(data).gamma))
    powers = [start - 2, start, start + 2]
    while (best := min(powers, key=trial)) in (powers[0], powers[-1]) and abs(best) < 20:
        powers = sorted({*powers, best - 2, best + 2})
    params = {"budget": budget, "gamma": 2.0**best, "decay": trial(best)[1], **fixed}
    result = rate(data, name, SCORING_SEEDS, **params)
    return result, f"{result:.1f} @{best}"


def paper(data: str, budget: int) -> float:
    """Return the rate of the better of the paper's rules S and P."""
    return min(tuned(data, name, budget)[0] for name in ("bmpa-s", "bmpa-p"))


def budget_of_equal_bytes(data: str, budget: int) -> int:
    """Return the largest budget at which bmpa-plus takes no more memory than BMPA does."""
    plain, plus = (stream(data).learner(n, budget=budget) for n in ("bmpa-p", "bmpa-plus"))
    plain.store.size[0] = plus.store.size[0] = budget  # memory_bytes needs only the count
    while plus.memory_bytes() > plain.memory_bytes():
        plus.store.size[0] -= 1
    return plus.support_size


def main_rows(sets: list[str]) -> Rows:
    """Yield each set's rates at B = 100."""
    ratios = []
    for data in sets:
        s, p, bsgd, plus = (tuned(data, n, 100) for n in ("bmpa-s", "bmpa-p", "bsgd", "bmpa-plus"))
        ratios.append((plus[0] / paper(data, 100), plus[0] / bsgd[0]))
        yield [Path(data).name, s[1], p[1], bsgd[1], plus[1], *(f"{r:.2f}" for r in ratios[-1])]
    yield ["geometric mean", *[""] * 4, *means(ratios)]


def budget_rows(sets: list[str]) -> Rows:
    """Yield each set's ratio to the paper's rules at other budgets, and at a shared γ."""
    ratios = []
    for data in sets:
        equal = budget_of_equal_bytes(data, 100)
        row = [tuned(data, "bmpa-plus", b)[0] / paper(data, b) for b in (20, 500)]
        row.append(tuned(data, "bmpa-plus", equal)[0] / paper(data, 100))
        for gamma in (stream(data).gamma, 4 * stream(data).gamma):
            s, p, plus = (
                rate(data, name, SCORING_SEEDS, budget=100, gamma=gamma)
                for name in ("bmpa-s", "bmpa-p", "bmpa-plus")
            )
            row.append(plus / min(s, p))
        ratios.append(row)
        cells = [f"{ratio:.2f}" for ratio in row]
        cells[2] += f" (B = {equal})"
        yield [Path(data).name, *cells]
    yield ["geometric mean", *means(ratios)]


def switch_rows(sets: list[str]) -> Rows:
    """Yield what each switch of bmpa-plus is worth."""

    def ratio(on: set[str]) -> str:
        switches = {switch: switch in on for switch in SWITCHES}
        ratios = (tuned(d, "bmpa-plus", 100, **switches)[0] / paper(d, 100) for d in sets)
        return f"{geometric_mean(ratios):.2f}"

    for count, switch in enumerate(SWITCHES, 1):
        yield [f"`{switch}`", ratio(set(SWITCHES[:count])), ratio(set(SWITCHES) - {switch})]


def drift_rows(_: list[str]) -> Rows:
    """Yield the rates on streams that drift."""
    lanes = [("bmpa-p", 0.0), *(("bmpa-plus", forgetting) for forgetting in ("auto", 0.0, 0.03))]
    for data in ("rotating", "swap"):
        for length, budget in ((5_000, 20), (5_000, 100), (50_000, 20), (50_000, 100)):
            streams = [stream(data, seed, length) for seed in range(1, 6)]
            rates = (
                fmean(s.wrong(name, budget=budget, forgetting=f).mean() for s in streams)
                for name, f in lanes
            )
            yield [data, f"{length:,}", budget, *(f"{r:.1f}" for r in rates)]


def long_rows(_: list[str]) -> Rows:
    """Yield the rates at both ends of a million examples."""
    for data, budget in (("spirals", 20), ("spirals", 100), ("checkerboard", 20)):
        for name in ("bmpa-p", "bmpa-plus"):
            tenths = stream(data, 1, 1_000_000).wrong(name, budget=budget).reshape(10, -1).mean(1)
            yield [data, budget, f"`{name}`", f"{tenths[0]:.1f}", f"{tenths[-1]:.1f}"]


def means(rows: list) -> list[str]:
    """Return each column's geometric mean, in bold."""
    return [f"**{geometric_mean(column):.2f}**" for column in zip(*rows, strict=True)]


PARTS = {
    "main": (main_rows, "set", "`bmpa-s`", "`bmpa-p`", "`bsgd`", "`bmpa-plus`",
             "÷ better of S and P", "÷ `bsgd`"),
    "switches": (switch_rows, "switch", "on, with those above it", "off, with all others on"),
    "drift": (drift_rows, "stream", "examples", "B", "`bmpa-p`", "`bmpa-plus`",
              "`forgetting=0`", "`forgetting=0.03`"),
    "long": (long_rows, "stream", "B", "learner", "first 100,000", "last 100,000"),
    "budgets": (budget_rows, "set", "B = 20", "B = 500", "BMPA's bytes at B = 100",
                "B = 100, default γ", "B = 100, 4 × default γ"),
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
