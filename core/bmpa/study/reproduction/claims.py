"""The claims of the paper's figures 2 to 6, each tested on results."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from bmpa.study.bound import Bounds
from bmpa.study.estimates import Estimate, estimate, paired
from bmpa.study.reproduction.protocol import BOUND_BUDGET, RULES, TUNED, UNTUNED
from bmpa.study.reproduction.sets import Found
from bmpa.study.reproduction.verdicts import (
    CLOSE,
    Claim,
    Finding,
    Verdict,
    all_of,
    below,
    close,
    is_true,
)
from bmpa.study.results import Cell, Results, difference
from bmpa.study.tables import points

OLDEST, SMALLEST, LEAST_ERROR = RULES
_AVERAGED = "in points of mistake rate, averaged over the budgets and paired by shuffle"


def bound_claims(
    bounds: Mapping[tuple[str, int], Bounds], rules: Results, data: str
) -> list[Claim]:
    holding, ordering = [], []
    for rule in RULES:
        (fitted, tightest), case = bounds[rule, BOUND_BUDGET], f"{data}, {rule}"
        first, second, third = (term[-1] / math.sqrt(fitted.steps[-1]) for term in fitted.terms)
        text = (
            f"{100 * fitted.mistakes[-1] / fitted.steps[-1]:.1f} % mistakes; the bound is "
            f"{100 * fitted.rate:,.0f} %, and {100 * tightest.rate:,.0f} % at its tightest"
        )
        text += ", so it says nothing" * (tightest.rate > 1)
        every = (b.holds for (name, _), pair in bounds.items() if name == rule for b in pair)
        holding.append(Finding(case, text, is_true(all(every))))
        text = f"T1 {first:.3f}, T2 {second:.3f}, T3 {third:.3f}"
        ordering.append(Finding(case, text, is_true(second < first < third)))
    o, s, p = (_rates(rules.select(data, rule, budget=BOUND_BUDGET)) for rule in RULES)
    gaps = {"S − O": paired(s, o), "P − O": paired(p, o)}
    worse = [Finding(data, f"{name}: {points(gap)}", below(gap)) for name, gap in gaps.items()]
    near = Finding(data, f"P − S: {points(paired(p, s))}", close(paired(p, s)))
    paired_at = f"At B = {BOUND_BUDGET}, in points of mistake rate, paired by shuffle"
    return [
        Claim("The mistake bound holds", "Checked along the stream, at every budget.", holding),
        Claim("T3 is the largest term and T2 the least", "Each over √t, at the end.", ordering),
        Claim("O is worse than S and P", f"{paired_at}.", worse),
        Claim("S and P are close", f"{paired_at}; close means within one point.", [near]),
    ]


def approach_claims(results: Results) -> list[Claim]:
    def finding(data: str) -> Finding:
        cells, (mpa,) = results.select(data, OLDEST), results.select(data, "mpa")
        gaps = [difference(cell, mpa) for cell in cells]
        # Signed by the mean, so that noise around a gap of 0 is not taken for a gap.
        sizes = [
            {k: math.copysign(1, gap.mean) * (v - mpa.rates[k]) for k, v in _shared(cell, mpa)}
            for cell, gap in zip(cells, gaps, strict=True)
        ]
        widens = any(paired(b, a).low > 0 for a, b in itertools.pairwise(sizes))
        text = "; ".join(f"{points(gaps[i])} at B = {cells[i].params['budget']}" for i in (0, -1))
        return Finding(data, text, Verdict.FAILS if widens else below(paired(sizes[-1], sizes[0])))

    test = (
        "BMPA-O − MPA in points. The gap must be smaller at the largest budget than at the "
        "smallest, and no step up in budget may clearly widen it."
    )
    return [Claim("BMPA approaches MPA as B grows", test, list(map(finding, results.data)))]


def rule_claims(results: Results) -> list[Claim]:
    return [
        Claim("S makes fewer mistakes than O", f"S − O {_AVERAGED}.",
              _versus(results, SMALLEST, OLDEST)),
        Claim("P is as good as S, or better", f"P − S {_AVERAGED}, must be below one point.",
              _versus(results, LEAST_ERROR, SMALLEST, CLOSE)),
    ]  # fmt: skip


def time_claims(results: Results) -> list[Claim]:
    trade_offs, growths = [], []
    for data in results.data:
        o, s, p = (results.select(data, rule) for rule in RULES)
        gaps = {"S − O": _at_equal_time(s, o), "S − P": _at_equal_time(s, p)}
        text = "; ".join(f"{name}: {points(gap) or 'no common time'}" for name, gap in gaps.items())
        trade_offs.append(Finding(data, text, all_of(map(below, gaps.values()))))
        slopes = [_by_seed(cells, _growth) for cells in (s, p)]
        ratio = p[-1].mean("seconds") / s[-1].mean("seconds")
        text = (
            f"S as B^{estimate(slopes[0].values()).mean:.2f}, "
            f"P as B^{estimate(slopes[1].values()).mean:.2f}; "
            f"P takes {ratio:.2f} times as long at B = {p[-1].params['budget']}"
        )
        growths.append(Finding(data, text, below(paired(*slopes), -0.5)))
    return [
        Claim("S is the best trade-off of time and mistakes",
              "Points of mistake rate at equal time, averaged over the times that both rules "
              "span (on a log scale) and paired by shuffle.", trade_offs),
        Claim("P's time grows faster with B than S's: cubic against quadratic",
              "The fitted power of B must be at least 0.5 higher for P. This program keeps the "
              "diagonal of the inverse Gram matrix up to date, which the paper does not, so "
              "this tests the rule and not the authors' code.", growths),
    ]  # fmt: skip


def rival_claims(results: Results) -> list[Claim]:
    findings = []
    for data in results.data:
        ours = _rates(results.select(data, SMALLEST))
        rivals = (name for name in (*UNTUNED, *TUNED) if name != SMALLEST)
        gaps = {name: paired(ours, _rates(results.select(data, name))) for name in rivals}
        nearest = max(gaps, key=lambda name: gaps[name].mean if gaps[name].size else -math.inf)
        text = f"{points(gaps[nearest])} against the best rival, {nearest}"
        findings.append(Finding(data, text, all_of(map(below, gaps.values()))))
    return [
        Claim("MPA beats the Perceptron", "MPA − Perceptron in points, paired by shuffle.",
              _versus(results, "mpa", "perceptron")),
        Claim("BMPA-S is the best of the budgeted learners",
              f"BMPA-S − each rival {_AVERAGED}.", findings),
    ]  # fmt: skip


def gamma_claims(results: Results, sets: Sequence[Found]) -> list[Claim]:
    findings = []
    for found in sets:
        power = found.published.log2_gamma
        (theirs,) = results.select(found.title, gamma=2.0**power)
        cells = (cell for cell in results.select(found.title) if cell.runs)
        best = min(cells, key=lambda cell: cell.rate.mean, default=theirs)
        gap = difference(theirs, best)
        text = f"2^{math.log2(float(best.params['gamma'])):g}"
        if best is not theirs:
            text += f"; theirs is {points(gap)} points worse"
        verdict = Verdict.HOLDS if best is theirs and gap.size else below(gap)
        findings.append(Finding(found.title, text, verdict, f"2^{power}"))
    test = "It holds where ours is the same, and does not where theirs is clearly worse."
    return [Claim("The paper's γ is the Perceptron's best", test, findings)]


def _versus(results: Results, first: str, second: str, limit: float = 0.0) -> list[Finding]:
    findings = []
    for data in results.data:
        a, b = results.select(data, first), results.select(data, second)
        gap = paired(_rates(a), _rates(b))
        text = points(gap)
        if len(a) > 1:
            wins = sum(difference(x, y).mean < 0 for x, y in zip(a, b, strict=True))
            text += f"; ahead at {wins} of {len(a)} budgets"
        findings.append(Finding(data, text, below(gap, limit)))
    return findings


def _shared(cell: Cell, other: Cell) -> list[tuple[int, float]]:
    return [(seed, rate) for seed, rate in cell.rates.items() if seed in other.rates]


def _by_seed(
    cells: Sequence[Cell], figure: Callable[[Sequence[Cell], int], float]
) -> dict[int, float]:
    """For the shuffles that all the cells finished."""
    seeds = (seed for cell in cells[:1] for seed in cell.runs)
    return {seed: figure(cells, seed) for seed in seeds if all(seed in c.runs for c in cells)}


def _rates(cells: Sequence[Cell]) -> dict[int, float]:
    return _by_seed(cells, lambda cells, seed: float(np.mean([c.rates[seed] for c in cells])))


def _log_times(cells: Sequence[Cell], seed: int) -> list[float]:
    return [math.log(max(cell.runs[seed].seconds, 1e-9)) for cell in cells]


def _growth(cells: Sequence[Cell], seed: int) -> float:
    budgets = [math.log(float(cell.params["budget"])) for cell in cells]
    return float(np.polyfit(budgets, _log_times(cells, seed), 1)[0])


def _at_equal_time(first: Sequence[Cell], second: Sequence[Cell]) -> Estimate:
    gaps = []
    for seed in _rates([*first, *second]):
        a, b = (
            np.array(sorted(zip(_log_times(c, seed), (x.rates[seed] for x in c), strict=True))).T
            for c in (first, second)
        )
        low, high = max(a[0, 0], b[0, 0]), min(a[0, -1], b[0, -1])
        if low < high:
            times = np.linspace(low, high, 32)
            gaps.append(float(np.mean(np.interp(times, *a) - np.interp(times, *b))))
    return estimate(gaps)
