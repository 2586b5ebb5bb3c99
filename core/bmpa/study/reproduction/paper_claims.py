"""The claims of the paper's figures 2 to 6, tested on our results.

As in the paper, O, S and P are the removal rules: oldest, smallest weight and least projection
error. A gap is a difference between two mistake rates, paired by shuffle.
"""

import itertools
import math
from collections.abc import Mapping, Sequence

import numpy as np

from bmpa.study.bound import Bounds
from bmpa.study.estimates import Estimate, estimate, paired_difference
from bmpa.study.reproduction.protocol import BOUND_BUDGET, RULES, TUNED, UNTUNED
from bmpa.study.reproduction.sets import AvailableSet
from bmpa.study.reproduction.verdicts import (
    ONE_POINT,
    ClaimCase,
    ClaimVerdict,
    PublishedClaim,
    judge_below,
    judge_close,
    judge_true,
    worst_of,
)
from bmpa.study.setting import Setting, common_seeds, rate_difference
from bmpa.study.study_results import StudyResults
from bmpa.study.summary import difference_text
from bmpa.types import Floats

OLDEST, SMALLEST, LEAST_ERROR = RULES
_AVERAGED = "in points of mistake rate, averaged over the budgets and paired by shuffle"
_LEAST_EXPONENT_GAP = 0.5  # half of what cubic against quadratic would give
_TIMES_COMPARED = 32
_SHORTEST_TIME = 1e-9  # a time of 0 has no logarithm


def bound_claims(
    bounds: Mapping[tuple[str, int], Bounds], results: StudyResults, data: str
) -> list[PublishedClaim]:
    """Test figure 2. `bounds` is keyed by rule and budget, and `results` are those of figure 4."""
    holding = []
    ordering = []
    for rule in RULES:
        name = f"{data}, {rule}"
        fitted, tightest = bounds[rule, BOUND_BUDGET]
        examples = fitted.steps[-1]
        text = (
            f"{100 * fitted.mistakes[-1] / examples:.1f} % mistakes; the bound is "
            f"{100 * fitted.rate:,.0f} %, and {100 * tightest.rate:,.0f} % at its tightest"
        )
        if tightest.rate > 1:
            text += ", so it says nothing"
        at_every_budget = [pair for (learner, _), pair in bounds.items() if learner == rule]
        all_hold = all(bound.holds for pair in at_every_budget for bound in pair)
        holding.append(ClaimCase(name, text, judge_true(all_hold)))

        t1, t2, t3 = (term[-1] / math.sqrt(examples) for term in fitted.terms)
        text = f"T1 {t1:.3f}, T2 {t2:.3f}, T3 {t3:.3f}"
        ordering.append(ClaimCase(name, text, judge_true(t2 < t1 < t3)))

    o, s, p = (_mean_rates(results.select(data, rule, budget=BOUND_BUDGET)) for rule in RULES)
    gaps = {"S − O": paired_difference(s, o), "P − O": paired_difference(p, o)}
    worse = [
        ClaimCase(data, f"{name}: {difference_text(gap)}", judge_below(gap))
        for name, gap in gaps.items()
    ]
    gap = paired_difference(p, s)
    close = [ClaimCase(data, f"P − S: {difference_text(gap)}", judge_close(gap))]
    paired = f"At B = {BOUND_BUDGET}, in points of mistake rate, paired by shuffle"
    return [
        PublishedClaim(
            "The mistake bound holds", "Checked along the stream, at every budget.", holding
        ),
        PublishedClaim(
            "T3 is the largest term and T2 the least", "Each over √t, at the end.", ordering
        ),
        PublishedClaim("O is worse than S and P", f"{paired}.", worse),
        PublishedClaim("S and P are close", f"{paired}; close means within one point.", close),
    ]


def approach_claims(results: StudyResults) -> list[PublishedClaim]:
    """Test figure 3, in which BMPA approaches MPA."""
    test = (
        "BMPA-O − MPA in points. The gap must be smaller at the largest budget than at the "
        "smallest, and no step up in budget may clearly widen it."
    )
    cases = [_approach_case(results, data) for data in results.data]
    return [PublishedClaim("BMPA approaches MPA as B grows", test, cases)]


def _approach_case(results: StudyResults, data: str) -> ClaimCase:
    settings = results.select(data, OLDEST)
    (mpa,) = results.select(data, "mpa")
    widths = [_gap_widths(setting, mpa) for setting in settings]
    steps = itertools.pairwise(widths)
    if any(paired_difference(after, before).low > 0 for before, after in steps):
        verdict = ClaimVerdict.FAILS
    else:
        verdict = judge_below(paired_difference(widths[-1], widths[0]))
    ends = [
        f"{difference_text(rate_difference(setting, mpa))} at B = {setting.params['budget']}"
        for setting in (settings[0], settings[-1])
    ]
    return ClaimCase(data, "; ".join(ends), verdict)


def _gap_widths(setting: Setting, reference: Setting) -> dict[int, float]:
    """Return each shuffle's gap, with the sign that makes their mean positive.

    Absolute values would not do: they would turn noise around a gap of 0 into a gap.
    """
    sign = math.copysign(1, rate_difference(setting, reference).mean)
    seeds = common_seeds([setting, reference])
    return {seed: sign * (setting.rates[seed] - reference.rates[seed]) for seed in seeds}


def rule_claims(results: StudyResults) -> list[PublishedClaim]:
    """Test figure 4, which ranks the removal rules."""
    return [
        PublishedClaim(
            "S makes fewer mistakes than O",
            f"S − O {_AVERAGED}.",
            _beats(results, SMALLEST, OLDEST),
        ),
        PublishedClaim(
            "P is as good as S, or better",
            f"P − S {_AVERAGED}, must be below one point.",
            _beats(results, LEAST_ERROR, SMALLEST, allowance=ONE_POINT),
        ),
    ]


def time_claims(results: StudyResults) -> list[PublishedClaim]:
    """Test figure 5, which sets time against mistakes."""
    trade_offs = []
    growths = []
    for data in results.data:
        o, s, p = (results.select(data, rule) for rule in RULES)
        gaps = {"S − O": _gap_at_equal_time(s, o), "S − P": _gap_at_equal_time(s, p)}
        text = "; ".join(
            f"{name}: {difference_text(gap) or 'no common time'}" for name, gap in gaps.items()
        )
        trade_offs.append(ClaimCase(data, text, worst_of(map(judge_below, gaps.values()))))

        s_exponents = _time_exponents(s)
        p_exponents = _time_exponents(p)
        ratio = p[-1].mean("seconds") / s[-1].mean("seconds")
        text = (
            f"S as B^{estimate(s_exponents.values()).mean:.2f}, "
            f"P as B^{estimate(p_exponents.values()).mean:.2f}; "
            f"P takes {ratio:.2f} times as long at B = {p[-1].params['budget']}"
        )
        verdict = judge_below(paired_difference(s_exponents, p_exponents), -_LEAST_EXPONENT_GAP)
        growths.append(ClaimCase(data, text, verdict))
    return [
        PublishedClaim(
            "S is the best trade-off of time and mistakes",
            "Points of mistake rate at equal time, averaged over the times that both rules span "
            "(on a log scale) and paired by shuffle.",
            trade_offs,
        ),
        PublishedClaim(
            "P's time grows faster with B than S's: cubic against quadratic",
            f"The fitted power of B must be at least {_LEAST_EXPONENT_GAP} higher for P. This "
            "program keeps the diagonal of the inverse Gram matrix up to date, which the paper "
            "does not, so this tests the rule and not the authors' code.",
            growths,
        ),
    ]


def rival_claims(results: StudyResults) -> list[PublishedClaim]:
    """Test figure 6, which compares BMPA with other learners."""
    rivals = [name for name in (*UNTUNED, *TUNED) if name != SMALLEST]
    cases = []
    for data in results.data:
        ours = _mean_rates(results.select(data, SMALLEST))
        gaps = {
            name: paired_difference(ours, _mean_rates(results.select(data, name)))
            for name in rivals
        }
        best = max(gaps, key=lambda name: gaps[name].mean if gaps[name].size else -math.inf)
        text = f"{difference_text(gaps[best])} against the best rival, {best}"
        cases.append(ClaimCase(data, text, worst_of(map(judge_below, gaps.values()))))
    return [
        PublishedClaim(
            "MPA beats the Perceptron",
            "MPA − Perceptron in points, paired by shuffle.",
            _beats(results, "mpa", "perceptron"),
        ),
        PublishedClaim(
            "BMPA-S is the best of the budgeted learners",
            f"BMPA-S − each rival {_AVERAGED}.",
            cases,
        ),
    ]


def gamma_claims(results: StudyResults, sets: Sequence[AvailableSet]) -> list[PublishedClaim]:
    """Test that the paper's γ for each set is the one with which the Perceptron does best."""
    cases = []
    for data in sets:
        power = data.published.log2_gamma
        (theirs,) = results.select(data.title, gamma=2.0**power)
        finished = [setting for setting in results.select(data.title) if setting.runs]
        best = min(finished, key=lambda setting: setting.rate.mean, default=theirs)
        gap = rate_difference(theirs, best)
        text = f"2^{math.log2(float(best.params['gamma'])):g}"
        if best is not theirs:
            text += f"; theirs is {difference_text(gap)} points worse"
        verdict = ClaimVerdict.HOLDS if best is theirs and gap.size else judge_below(gap)
        cases.append(ClaimCase(data.title, text, verdict, f"2^{power}"))
    test = "It holds where ours is the same, and does not where theirs is clearly worse."
    return [PublishedClaim("The paper's γ is the Perceptron's best", test, cases)]


def _beats(
    results: StudyResults, learner: str, other: str, allowance: float = 0.0
) -> list[ClaimCase]:
    """Test on each data set that the learner's rate is below the other's plus the allowance."""
    cases = []
    for data in results.data:
        first = results.select(data, learner)
        second = results.select(data, other)
        gap = paired_difference(_mean_rates(first), _mean_rates(second))
        text = difference_text(gap)
        if len(first) > 1:
            wins = sum(rate_difference(a, b).mean < 0 for a, b in zip(first, second, strict=True))
            text += f"; ahead at {wins} of {len(first)} budgets"
        cases.append(ClaimCase(data, text, judge_below(gap, allowance)))
    return cases


def _mean_rates(settings: Sequence[Setting]) -> dict[int, float]:
    """Return each seed's mistake rate, averaged over the settings."""
    return {
        seed: float(np.mean([setting.rates[seed] for setting in settings]))
        for seed in common_seeds(settings)
    }


def _log_times(settings: Sequence[Setting], seed: int) -> Floats:
    return np.log([max(setting.runs[seed].seconds, _SHORTEST_TIME) for setting in settings])


def _time_exponents(settings: Sequence[Setting]) -> dict[int, float]:
    """Return for each seed the exponent k that best fits time = c·B^k."""
    log_budgets = [math.log(float(setting.params["budget"])) for setting in settings]
    return {
        seed: float(np.polyfit(log_budgets, _log_times(settings, seed), 1)[0])
        for seed in common_seeds(settings)
    }


def _rates_by_time(settings: Sequence[Setting], seed: int) -> tuple[Floats, Floats]:
    """Return one seed's log times in rising order, and the mistake rate at each."""
    times = _log_times(settings, seed)
    rates = np.array([setting.rates[seed] for setting in settings])
    order = np.lexsort((rates, times))
    return times[order], rates[order]


def _gap_at_equal_time(first: Sequence[Setting], second: Sequence[Setting]) -> Estimate:
    """Return the gap between two rules' curves of rate against time, where the curves overlap."""
    gaps = []
    for seed in common_seeds([*first, *second]):
        first_times, first_rates = _rates_by_time(first, seed)
        second_times, second_rates = _rates_by_time(second, seed)
        start = max(first_times[0], second_times[0])
        end = min(first_times[-1], second_times[-1])
        if start < end:
            times = np.linspace(start, end, _TIMES_COMPARED)
            first_curve = np.interp(times, first_times, first_rates)
            second_curve = np.interp(times, second_times, second_rates)
            gaps.append(float(np.mean(first_curve - second_curve)))
    return estimate(gaps)
