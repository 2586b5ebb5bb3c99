"""Removing a stored example while keeping as much of the model as the others can express."""

import math

from bmpa.learners.compiled.cholesky import (
    Factor,
    delete,
    extend,
    extend_inverse_diagonal,
    inverse_entry,
    shrink_inverse_diagonal,
    solve_backward,
    span_coordinates,
)
from bmpa.learners.compiled.jit import compiled
from bmpa.learners.compiled.simd import at, put, quad
from bmpa.learners.compiled.store import Store, add_scaled, remove, squared_weight
from bmpa.types import Floats, Ints

_REFRESH_EVERY = 16


@compiled
def admit(store: Store, factor: Factor, keep_diagonal: bool) -> None:
    """Extend the factor by the example that was just scored and stored."""
    n = store.size[0] - 1
    extend(factor, n, store.self_kernel[n], span_coordinates(factor, store, n))
    if keep_diagonal:
        extend_inverse_diagonal(factor, n)
        step = store.ids[n]
        if step % _REFRESH_EVERY == 0:  # one entry anew, so that rounding cannot pile up
            rank = step // _REFRESH_EVERY % (n + 1)
            factor.inverse_diagonal[rank] = inverse_entry(factor, n + 1, rank)


@compiled
def expel(store: Store, factor: Factor, rank: int, project: bool, keep_diagonal: bool) -> float:
    """Remove the example of this rank, and return how far that moved the model."""
    n, slot = store.size[0], store.order[rank]
    weight = squared_weight(store, slot)
    distance = delete(factor, n, rank)
    if project or keep_diagonal:
        solve_backward(factor.upper, n - 1, factor.work)  # G⁻¹ k, over those that remain
    if project:
        shares_by_slot(store.order, n, rank, factor.work, store.column)
        hand_over(store.weights, slot, store.column, n)
    if keep_diagonal:
        shrink_inverse_diagonal(factor, n, rank, distance)
    error = math.sqrt(weight * (distance if project else store.self_kernel[slot]))
    remove(store, rank)
    return error


@compiled
def shares_by_slot(order: Ints, n: int, leaver: int, by_rank: Floats, out: Floats) -> None:
    """`by_rank` skips the rank `leaver`, whose share is zero."""
    put(quad(0.0), out, (n - 1) & ~3)  # or stale weights would grow without end
    for i in range(n - 1):
        out[order[i + (i >= leaver)]] = at(by_rank, i)
    out[order[leaver]] = 0.0


@compiled
def hand_over(weights: Floats, slot: int, shares: Floats, n: int) -> None:
    """Add the weights of one slot to those of all n, in these shares."""
    for s in range(len(weights)):
        if at(weights, s, slot) != 0.0:
            add_scaled(weights, s, at(weights, s, slot), shares, n)
