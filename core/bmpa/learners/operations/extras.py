"""Operations on a support set that also has averaged weights ā and a covariance Σ.

Adding and projecting an example keep all three in step. The factor must track K⁻¹.
"""

import math
from typing import NamedTuple

import numpy as np

from bmpa.learners.compiler.jit import compiled, inlined
from bmpa.learners.compiler.simd import (
    QUAD_MASK,
    at,
    padded_length,
    padded_zeros,
    put,
    quad,
)
from bmpa.learners.operations.cholesky import (
    Factor,
    delete,
    padded_dot,
    shrink_inverse_diagonal,
    solve_backward,
)
from bmpa.learners.operations.covariance import (
    add_direction,
    multiply_symmetric,
    rotate,
    subtract_outer,
)
from bmpa.learners.operations.forgetting import forgetting_rate
from bmpa.learners.operations.kernels import kernel_column
from bmpa.learners.operations.log import Model
from bmpa.learners.operations.matrices import move_towards
from bmpa.learners.operations.projection import extend_factor, share_out, shares_by_slot
from bmpa.learners.operations.store import (
    Store,
    add_scaled,
    append,
    log_removal,
    remove,
    squared_weight,
    weight_products,
    weighted_sums,
)
from bmpa.types import Floats


class Extras(NamedTuple):
    """The arrays ā and Σ, each empty if it is not used. A model has them as `extras`."""

    average: Floats  # laid out like the store's weights
    covariance: Floats  # by rank: see covariance.py
    by_rank: Floats  # scratch, like the rest
    by_slot: Floats
    point: Floats
    scores: Floats


def new_extras(
    features: int, classes: int, capacity: int, averaged: bool, second_order: bool
) -> Extras:
    """Return empty Extras with room for `capacity` examples."""
    return Extras(
        average=padded_zeros(classes if averaged else 0, capacity),
        covariance=padded_zeros(padded_length(capacity) if second_order else 0, capacity),
        by_rank=padded_zeros(capacity),
        by_slot=padded_zeros(capacity),
        point=np.zeros(features),
        scores=np.zeros(classes),
    )


@inlined
def average_scores(model: Model) -> Floats:
    """Return the scores Σ_i ā_is k(x_i, x) of the example that was just scored."""
    extras: Extras = model.extras
    weighted_sums(extras.average, model.store.size[0], model.store.column, extras.scores)
    return extras.scores


@inlined
def update_average(model: Model, pace: float) -> None:
    """Take the step ā += pace · (a − ā)."""
    average: Floats = model.extras.average
    move_towards(average, model.store.weights, len(average), model.store.size[0], pace)


@inlined
def add_newcomer(model: Model, x: Floats) -> None:
    """Store the example that was just scored, with zero weights and variance 1."""
    model.log.slot = _add_point(model.store, model.factor, model.extras, x, model.log.step)


@inlined
def _add_point(store: Store, factor: Factor, extras: Extras, x: Floats, example_id: int) -> int:
    """Store x, whose kernel column is in the store, and return its slot."""
    slot = append(store, x, example_id)
    extend_factor(store, factor)
    for s in range(len(extras.average)):
        extras.average[s, slot] = 0.0
    if len(extras.covariance):
        add_direction(extras.covariance, slot)
    return slot


@inlined
def set_newcomer_variance(model: Model, variance: float) -> None:
    """Set Σ's entry for the direction that the newcomer has added."""
    new = model.store.size[0] - 1
    model.extras.covariance[new, new] = variance


@inlined
def first_order_update(model: Model, change: Floats) -> None:
    """Give the newcomer x the weights Δ / k(x, x), which move its scores by the `change` Δ."""
    store: Store = model.store
    new = store.size[0] - 1
    for s in range(len(change)):
        store.weights[s, new] = change[s] / store.self_kernel[new]


@inlined
def second_order_update(model: Model, change: Floats, noise: float, informed: float) -> None:
    """Move the newcomer's scores towards the `change` Δ, most where the model is unsure.

    With z the newcomer in the factor's basis, r the `noise` and p the share `informed`:

        w += Σ z Δᵀ / (zᵀ Σ z + r)
        Σ −= Σ z zᵀ Σ / (zᵀ Σ z + r / p)
        Σ += forgetting · (I − Σ)
    """
    store: Store = model.store
    extras: Extras = model.extras
    upper = model.factor.upper
    n = store.size[0]
    z = extras.by_slot
    sigma_z = extras.by_rank
    put(quad(0.0), z, (n - 1) & QUAD_MASK)
    for i in range(n):
        z[i] = at(upper, i, n - 1)
    multiply_symmetric(extras.covariance, n, z, sigma_z)
    variance = max(padded_dot(z, sigma_z, n), 0.0)
    gain = 1.0 / (variance + noise / informed)
    subtract_outer(extras.covariance, n, sigma_z, gain, forgetting_rate(model))
    # U⁻¹ turns a direction in the factor's basis into weights of the stored examples.
    solve_backward(upper, n, sigma_z)
    for i in range(n):
        extras.by_slot[store.order[i]] = at(sigma_z, i)
    for s in range(len(change)):
        if change[s] != 0.0:
            add_scaled(store.weights, s, change[s] / (variance + noise), extras.by_slot, n)


@inlined
def project_away(model: Model, rank: int) -> None:
    """Remove the example of this rank, and project a, ā and Σ on the span of the others."""
    log_removal(model, rank)
    model.log.error = math.sqrt(_project(model.store, model.factor, model.extras, rank, False))


@inlined
def project_newcomer_away(model: Model) -> None:
    """Do as `project_away` does for the newcomer, whose shares `add_newcomer` has worked out."""
    new = model.store.size[0] - 1
    log_removal(model, new)
    model.log.error = math.sqrt(_project(model.store, model.factor, model.extras, new, True))


@compiled
def _project(store: Store, factor: Factor, extras: Extras, rank: int, has_shares: bool) -> float:
    """Project the example of this rank on the others, and return the squared error."""
    n = store.size[0]
    slot = store.order[rank]
    weight = squared_weight(store.weights, slot)
    if has_shares:
        squared_distance = at(factor.upper, rank, rank) ** 2
    else:
        squared_distance = delete(factor, n, rank)
        solve_backward(factor.upper, n - 1, factor.work)
        if len(extras.covariance):
            rotate(extras.covariance, n, rank, factor.rotations)
    shares_by_slot(store.order, n, rank, factor.work, extras.by_slot)
    share_out(store.weights, slot, extras.by_slot, n)
    share_out(extras.average, slot, extras.by_slot, n)
    for s in range(len(extras.average)):
        extras.average[s, slot] = extras.average[s, n - 1]
    shrink_inverse_diagonal(factor.inverse_diagonal, n, rank, factor.work, squared_distance)
    remove(store, rank)
    return weight * squared_distance


class MergePartner(NamedTuple):
    """A stored example j that may be moved towards the newcomer q."""

    rank: int
    gain: float  # cos²(a_j, a_q) k², or 0 if there is no such example
    k: float  # k(x_j, x_q)
    pull: float  # a_j · a_q / ‖a_j‖²


@inlined
def best_partner(model: Model) -> MergePartner:
    """Return the partner of the newcomer with the largest gain, straight after `least_error`."""
    return _best_partner(model.store, model.extras.by_slot)


@compiled
def _best_partner(store: Store, products: Floats) -> MergePartner:
    new = store.size[0] - 1
    weight_products(store.weights, new, new, products)
    best = -1
    most = 0.0
    for rank in range(new):
        slot = store.order[rank]
        fit = at(products, slot) * at(store.column, slot)
        gain = fit * fit / at(store.squares, slot)
        if gain > most:
            best = rank
            most = gain
    if best < 0:
        return MergePartner(best, 0.0, 0.0, 0.0)
    slot = store.order[best]
    pull = products[slot] / store.squares[slot]
    return MergePartner(best, most / store.squares[new], store.column[slot], pull)


@inlined
def newcomer_distance(model: Model) -> float:
    """Return the newcomer's distance δ from the span of the other stored examples."""
    new = model.store.size[0] - 1
    return at(model.factor.upper, new, new)


@inlined
def merge_newcomer(model: Model, x: Floats, partner: int, share: float) -> None:
    """Move the point of rank `partner` this share of the way to the newcomer x.

    The moved point is added, and then the partner and the newcomer are projected away. The moved
    point so ends in the partner's slot, and it has the partner's id.
    """
    store: Store = model.store
    point = model.extras.point
    new = store.size[0] - 1
    slot = store.order[partner]
    log_removal(model, new)
    model.log.moved = slot
    for j in range(len(x)):
        point[j] = at(store.points, j, slot) + share * (at(x, j) - at(store.points, j, slot))
    kernel_column(store.kernel, store.points, new + 1, point, store.column)
    _add_point(store, model.factor, model.extras, point, store.ids[slot])
    squared_error = _project(store, model.factor, model.extras, partner, False)
    squared_error += _project(store, model.factor, model.extras, new - 1, False)
    model.log.error = math.sqrt(squared_error)
