"""The parts of one step of bmpa-plus. docs/beyond.md has the formulas."""

import math
from typing import NamedTuple

import numpy as np

from bmpa.learners.compiled.cholesky import (
    Factor,
    delete,
    dot,
    shrink_inverse_diagonal,
    solve_backward,
)
from bmpa.learners.compiled.confidence import add_direction, multiply, shrink, turn
from bmpa.learners.compiled.jit import compiled
from bmpa.learners.compiled.projection import admit, hand_over, shares_by_slot
from bmpa.learners.compiled.simd import at, load, padded, padded_zeros, put, quad
from bmpa.learners.compiled.store import (
    Store,
    add_scaled,
    append,
    remove,
    squared_weight,
    squared_weights,
)
from bmpa.types import Floats

NOISE = 0.15  # the variance r of a margin, in units of k(x, x)
LEAST_MERGE = 0.05  # the share of a projection's squared error that a merge must promise to save
FARTHEST_MERGE = 0.5  # as a share of the distance between the two examples
_COINCIDENT = 1e-4  # points whose squared distance in the RKHS is well below this are not merged


class Extras(NamedTuple):
    """What bmpa-plus keeps beside BMPA's arrays. The first two are empty when switched off."""

    average: Floats  # as store.weights
    covariance: Floats  # by rank: see confidence.py
    squares: Floats  # ‖a‖² by slot, as `cheapest` left them
    by_rank: Floats  # scratch, like the rest
    by_slot: Floats
    point: Floats
    scores: Floats


def new_extras(
    features: int, classes: int, capacity: int, averaged: bool, second_order: bool
) -> Extras:
    return Extras(
        padded_zeros(classes if averaged else 0, capacity),
        padded_zeros(padded(capacity) if second_order else 0, capacity),
        padded_zeros(capacity),
        padded_zeros(capacity),
        padded_zeros(capacity),
        np.zeros(features),
        np.zeros(classes),
    )


@compiled
def push_all_violators(scores: Floats, label: int) -> int:
    """Overwrite the scores with their least change that gives `label` margin 1 over all others.

    Returns how many classes are pushed down. They meet at one level, found from below.
    """
    goal, level, pushed = scores[label] - 1.0, scores[label] - 1.0, len(scores)
    scores[label] = -math.inf
    while True:
        height, count = goal, 0
        for s in range(len(scores)):
            above = at(scores, s) > level
            height += at(scores, s) if above else 0.0
            count += above
        if count >= pushed:
            break
        level, pushed = height / (count + 1), count
    lift = 0.0
    for s in range(len(scores)):
        scores[s] = min(0.0, level - at(scores, s))
        lift -= at(scores, s)
    scores[label] = lift
    return max(pushed, 1)


@compiled
def enrol(store: Store, factor: Factor, extras: Extras, x: Floats, k_xx: float, name: int) -> int:
    """Store x, whose kernel values are in store.column, with no weight. Returns its slot."""
    slot = append(store, x, k_xx, name)
    admit(store, factor, True)
    for s in range(len(extras.average)):
        extras.average[s, slot] = 0.0
    if len(extras.covariance):
        add_direction(extras.covariance, slot)
    return slot


@compiled
def second_order_update(
    store: Store, factor: Factor, extras: Extras, informed: float, forgetting: float
) -> None:
    """Move the newcomer's scores towards the change in store.scores, where the model is unsure.

    `informed` is the share of the other classes that the example pushes, and so says anything of.
    """
    n, z, s = store.size[0], extras.by_slot, extras.by_rank
    put(quad(0.0), z, (n - 1) & ~3)
    for i in range(n):
        z[i] = at(factor.upper, i, n - 1)
    multiply(extras.covariance, n, z, s)
    variance, noise = max(dot(z, s, n), 0.0), NOISE * store.self_kernel[n - 1]
    shrink(extras.covariance, n, s, 1.0 / (variance + noise / informed), forgetting)
    solve_backward(factor.upper, n, s)
    for i in range(n):
        extras.by_slot[store.order[i]] = at(s, i)
    for c in range(len(store.scores)):
        if store.scores[c] != 0.0:
            add_scaled(store.weights, c, store.scores[c] / (variance + noise), extras.by_slot, n)


@compiled
def cheapest(store: Store, factor: Factor, extras: Extras, candidates: int) -> tuple[int, float]:
    """Rule P among the oldest `candidates`: the rank, and its squared projection error."""
    squared_weights(store.weights, store.size[0], extras.squares)
    best, least = 0, math.inf
    for rank in range(candidates):
        cost = at(extras.squares, store.order[rank]) / at(factor.inverse_diagonal, rank)
        if cost < least:
            best, least = rank, cost
    return best, least


@compiled
def withdraw(store: Store, factor: Factor, extras: Extras, rank: int, fresh: bool) -> float:
    """Project this example on the others, and return the squared error.

    `fresh` says that it is the one enrolled last, whose shares are still in factor.work.
    """
    n, slot = store.size[0], store.order[rank]
    weight, distance = squared_weight(store, slot), at(factor.upper, rank, rank) ** 2
    if not fresh:
        distance = delete(factor, n, rank)
        solve_backward(factor.upper, n - 1, factor.work)
        if len(extras.covariance):
            turn(extras.covariance, n, rank, factor.turns)
    shares_by_slot(store.order, n, rank, factor.work, extras.by_slot)
    hand_over(store.weights, slot, extras.by_slot, n)
    hand_over(extras.average, slot, extras.by_slot, n)
    for s in range(len(extras.average)):
        extras.average[s, slot] = extras.average[s, n - 1]
    shrink_inverse_diagonal(factor, n, rank, distance)
    remove(store, rank)
    return weight * distance


@compiled
def plan_merge(store: Store, factor: Factor, extras: Extras, x: Floats, inertia: float) -> int:
    """The rank that gains most from moving towards the newcomer x, or -1 if none gains enough.

    Its new place is left in extras.point. For the Gaussian kernel, straight after `cheapest`.
    """
    new, overlaps = store.size[0] - 1, extras.by_slot
    for i in range(0, new, 4):
        overlap = quad(0.0)
        for s in range(len(store.scores)):
            overlap += load(store.weights, s, i) * at(store.weights, s, new)
        put(overlap, overlaps, i)
    best, most = -1, 0.0
    for rank in range(new):
        slot = store.order[rank]
        fit = at(overlaps, slot) * at(store.column, slot)
        gain = fit * fit / at(extras.squares, slot)
        if gain > most:
            best, most = rank, gain
    if best < 0:
        return -1
    slot = store.order[best]
    k = store.column[slot]
    # The share of the way between the two that leads out of the span of the stored examples.
    outside = min(1.0, k * at(factor.upper, new, new) ** 2 / (2.0 - 2.0 * k + _COINCIDENT))
    if most * outside <= LEAST_MERGE * inertia * extras.squares[new]:
        return -1
    way = outside * overlaps[slot] / extras.squares[slot]
    way = max(-FARTHEST_MERGE, min(FARTHEST_MERGE, way))
    for j in range(len(x)):
        extras.point[j] = at(store.points, j, slot) + way * (at(x, j) - at(store.points, j, slot))
    return best


@compiled
def follow(average: Floats, weights: Floats, n: int, pace: float) -> None:
    for s in range(len(average)):
        for i in range(0, n, 4):
            old = load(average, s, i)
            put(old + (load(weights, s, i) - old) * pace, average, s, i)
