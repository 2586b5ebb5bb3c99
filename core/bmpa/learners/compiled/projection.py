"""Removing a stored example while keeping as much of the model as the others can express."""

import math

from bmpa.learners.compiled.cholesky import (
    Factor,
    delete,
    extend,
    extend_inverse_diagonal,
    inverse_column,
    inverse_entry,
    shrink_inverse_diagonal,
    span_coordinates,
)
from bmpa.learners.compiled.jit import compiled
from bmpa.learners.compiled.store import Store, remove, squared_weight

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
    n, slot, v = store.size[0], store.order[rank], factor.work
    weight = squared_weight(store, slot)
    error = math.sqrt(weight * store.self_kernel[slot])
    if project or keep_diagonal:
        inverse_column(factor, n, rank)
    if project:  # a -= v a_qᵀ / v_q, with v = G⁻¹ e_q
        error = math.sqrt(weight / v[rank])
        by_slot = store.column
        for i in range(n):
            by_slot[store.order[i]] = v[i] / v[rank]
        for s in range(len(store.scores)):
            row, share = store.weights[s], store.weights[s, slot]
            for i in range(n):
                row[i] -= share * by_slot[i]
    if keep_diagonal:
        shrink_inverse_diagonal(factor, n, rank)
    delete(factor, n, rank)
    remove(store, rank)
    return error
