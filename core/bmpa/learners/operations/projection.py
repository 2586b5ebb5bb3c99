"""Projection on the span of the stored examples.

K is their Gram matrix, and k the column of kernel values between them and one further example.
The projection of that example is Σ_i β_i k(x_i, ·), with the shares β = K⁻¹ k.
"""

import math

import numpy as np

from bmpa.learners.compiler.jit import compiled, inlined
from bmpa.learners.compiler.simd import QUAD_MASK, at, put, quad
from bmpa.learners.operations.cholesky import (
    Factor,
    add_squares,
    delete,
    extend,
    inverse_entry,
    shrink_inverse_diagonal,
    solve_backward,
    span_coordinates,
)
from bmpa.learners.operations.log import Model, StepLog
from bmpa.learners.operations.store import (
    Store,
    add_scaled,
    log_removal,
    remove,
    squared_weight,
    squared_weights,
)
from bmpa.types import Floats, Ints

_REFRESH_EVERY = 16  # steps


@inlined
def extend_span(model: Model) -> None:
    """Add the example that was just scored and stored to K, by extending its Cholesky factor."""
    extend_factor(model.store, model.factor)


@compiled
def extend_factor(store: Store, factor: Factor) -> None:
    """Extend the factor by the newest example, whose kernel column is in the store.

    If the factor tracks the diagonal of K⁻¹, this leaves that example's shares in `work`.
    """
    n = store.size[0] - 1
    upper = factor.upper
    in_span = span_coordinates(upper, n, store.column, store.order, factor.work)
    extend(upper, n, factor.work, store.self_kernel[n], in_span)
    if factor.tracks_inverse:
        # The diagonal gains β_i² / δ², where δ = U_nn is the example's distance from the span.
        scale = 1.0 / (upper[n, n] * upper[n, n])
        solve_backward(upper, n, factor.work)
        add_squares(factor.inverse_diagonal, factor.work, scale, n)
        factor.inverse_diagonal[n] = scale
        # Now and then one entry is solved anew, so that rounding errors cannot pile up.
        step = store.ids[n]
        if step % _REFRESH_EVERY == 0:
            rank = step // _REFRESH_EVERY % (n + 1)
            factor.inverse_diagonal[rank] = inverse_entry(upper, n + 1, rank, factor.spare)


@inlined
def least_error(model: Model, candidates: int) -> int:
    """Return the rank with the least squared projection error, ‖a_q‖² / (K⁻¹)_qq.

    Only the oldest `candidates` count, and on a tie the older wins. The factor must track K⁻¹.
    """
    store: Store = model.store
    squared_weights(store.weights, store.size[0], store.squares)
    return _least_quotient(store.squares, store.order, model.factor.inverse_diagonal, candidates)


@compiled
def _least_quotient(squares: Floats, order: Ints, diagonal: Floats, candidates: int) -> int:
    best = 0
    least = math.inf
    for rank in range(candidates):
        cost = at(squares, order[rank]) / at(diagonal, rank)
        if cost < least:
            best = rank
            least = cost
    return best


@inlined
def squared_error(model: Model, rank: int) -> float:
    """Return ‖a_q‖² / (K⁻¹)_qq for the example q of this rank, straight after `least_error`."""
    store: Store = model.store
    return at(store.squares, store.order[rank]) / at(model.factor.inverse_diagonal, rank)


@inlined
def remove_and_project(model: Model, rank: int) -> None:
    """Remove the example q of this rank, and give the others its projection: a_i += β_i a_q.

    The error is ‖a_q‖ δ, where δ² = k_qq − k_qᵀ K⁻¹ k_q. If `model.project` is off, the others
    get nothing, and the error is ‖a_q‖ √k_qq.
    """
    log_removal(model, rank)
    _remove_from_span(model.store, model.factor, model.log, rank, model.project)


@compiled
def _remove_from_span(store: Store, factor: Factor, log: StepLog, rank: int, project: bool) -> None:
    n = store.size[0]
    slot = store.order[rank]
    weight = squared_weight(store.weights, slot)
    squared_distance = delete(factor, n, rank)
    if project or factor.tracks_inverse:
        solve_backward(factor.upper, n - 1, factor.work)  # now it holds the shares, by rank
    if project:
        shares_by_slot(store.order, n, rank, factor.work, store.column)
        share_out(store.weights, slot, store.column, n)
    if factor.tracks_inverse:
        shrink_inverse_diagonal(factor.inverse_diagonal, n, rank, factor.work, squared_distance)
    log.distance = math.sqrt(squared_distance)
    log.error = math.sqrt(weight * (squared_distance if project else store.self_kernel[slot]))
    remove(store, rank)


def last_shares(model: Model) -> Floats:
    """Return, by slot, the shares β with which `remove_and_project` has just projected."""
    n = int(model.store.size[0])
    shares = np.zeros(n)
    shares[model.store.order[:n]] = model.factor.work[:n]
    return shares


@compiled
def shares_by_slot(order: Ints, n: int, removed: int, by_rank: Floats, out: Floats) -> None:
    """Put shares in order of slot. `by_rank` skips the rank `removed`, whose share is zero."""
    put(quad(0.0), out, (n - 1) & QUAD_MASK)  # or the stale weights would grow without end
    for i in range(n - 1):
        rank = i + 1 if i >= removed else i
        out[order[rank]] = at(by_rank, i)
    out[order[removed]] = 0.0


@compiled
def share_out(weights: Floats, slot: int, shares: Floats, n: int) -> None:
    """Add shares[i] times the weights of one slot to those of each of n slots i."""
    for s in range(len(weights)):
        if at(weights, s, slot) != 0.0:
            add_scaled(weights, s, at(weights, s, slot), shares, n)


@inlined
def squared_norm_in_span(model: Model) -> float:
    """Return kᵀ K⁻¹ k, the squared norm of the projection of the example that was just scored."""
    store: Store = model.store
    factor: Factor = model.factor
    return span_coordinates(factor.upper, store.size[0], store.column, store.order, factor.work)


@inlined
def add_projection(model: Model, y: int, rival: int, tau: float, distance: float) -> None:
    """Add τ β_i to each weight for y, and subtract it from each weight for the rival.

    It must follow `squared_norm_in_span`. The example is not kept, and the error is τ · distance.
    """
    store: Store = model.store
    shares: Floats = model.factor.work
    solve_backward(model.factor.upper, store.size[0], shares)
    for rank in range(store.size[0]):
        store.weights[y, store.order[rank]] += tau * shares[rank]
        store.weights[rival, store.order[rank]] -= tau * shares[rank]
    model.log.tau = tau
    model.log.removed = model.log.step
    model.log.error = tau * distance


def inverse_diagonal(factor: Factor, n: int) -> Floats:
    """Return the diagonal of K⁻¹ by rank. Unless the factor tracks it, this takes O(n³)."""
    if factor.tracks_inverse:
        return factor.inverse_diagonal[:n].copy()
    return np.array([inverse_entry(factor.upper, n, q, factor.spare) for q in range(n)])
