"""The belief of bmpa-auto about its weights: their mean, and one covariance S.

K is the Gram matrix of the stored points, and S starts as K⁻¹. The other learners keep a Cholesky
factor, because an updated inverse drifts. Here K has a large jitter, and K⁻¹ is worked out anew
whenever the kernel changes, which is every few updates.

The model's `store` holds the weights that learn, and the points as L maps them. A diagonal L is
applied as the kernel is evaluated, so then the mapped points are only scratch space.
"""

import math
from typing import NamedTuple

import numpy as np

from bmpa.learners.compiler.jit import compiled, inlined
from bmpa.learners.compiler.simd import at, load, padded_length, padded_zeros, put
from bmpa.learners.operations.cholesky import padded_dot
from bmpa.learners.operations.kernels import apply_kernel, kernel_column
from bmpa.learners.operations.log import Model, StepLog
from bmpa.learners.operations.matrices import (
    add_outer,
    add_two_outers,
    clear_row_and_column,
    copy_corner,
    copy_row,
    gaussian_matrix,
    move_column,
    move_row_and_column,
    move_towards,
    multiply,
    multiply_vector,
)
from bmpa.learners.operations.metric import (
    Metric,
    map_columns,
    map_example,
    multiply_out,
    rebuild_metric,
    scaled_distances,
)
from bmpa.learners.operations.store import (
    Store,
    add_scaled,
    append,
    log_removal,
    remove,
    squared_weight,
    squared_weights,
    weighted_sums,
)
from bmpa.types import Floats


class Posterior(NamedTuple):
    """The arrays of that belief, by slot and padded. A model has them as `posterior`."""

    jitter: float  # on the diagonal of K
    places: Floats  # (features, capacity): the stored points, in the examples' own space
    average: Floats  # (classes, capacity): the running average of the weights
    gram: Floats  # K
    inverse: Floats  # K⁻¹
    covariance: Floats  # S
    gradient: Floats  # scratch: the result of `likelihood_gradient`
    shares: Floats  # scratch: β = K⁻¹ k of the newcomer, then −1 for itself
    direction: Floats  # scratch: a vector along which the weights move
    carry: Floats  # scratch: the matrix that takes the old weights to the new in `carry_over`
    product: Floats  # scratch: a matrix, for use within one function


def new_posterior(features: int, classes: int, capacity: int, jitter: float) -> Posterior:
    """Return an empty posterior with room for `capacity` points."""
    rows = padded_length(capacity)
    return Posterior(
        jitter,
        places=padded_zeros(features, capacity),
        average=padded_zeros(classes, capacity),
        gram=padded_zeros(rows, capacity),
        inverse=padded_zeros(rows, capacity),
        covariance=padded_zeros(rows, capacity),
        gradient=np.zeros(classes),
        shares=padded_zeros(capacity),
        direction=padded_zeros(capacity),
        carry=padded_zeros(rows, capacity),
        product=padded_zeros(max(rows, classes), capacity),
    )


# Scoring


@inlined
def evaluate_kernel(model: Model, x: Floats) -> None:
    """Work out the column k of kernel values between x and the stored points."""
    _evaluate(model.store, model.metric, model.posterior.places, x)


@compiled
def _evaluate(store: Store, metric: Metric, places: Floats, x: Floats) -> None:
    n = store.size[0]
    if len(metric.mixing):
        map_example(metric, x)
        kernel_column(store.kernel, store.points, n, metric.mapped, store.column)
    else:
        scaled_distances(metric.scales, places, n, x, store.column)
        apply_kernel(store.kernel, n, store.column)


@inlined
def averaged_scores(model: Model, x: Floats) -> Floats:
    """Return the class scores of x under the averaged weights, and keep its kernel column."""
    store: Store = model.store
    evaluate_kernel(model, x)
    weighted_sums(model.posterior.average, store.size[0], store.column, store.scores)
    return store.scores


@inlined
def likelihood_gradient(model: Model, y: int) -> Floats:
    """Return g = e_y − softmax(f), where f are the scores under the weights that learn.

    It is the gradient of log p(y) with respect to f. The store keeps f as its `scores`.
    """
    store: Store = model.store
    gradient: Floats = model.posterior.gradient
    weighted_sums(store.weights, store.size[0], store.column, store.scores)
    _softmax_gradient(store.scores, y, gradient)
    return gradient


@compiled
def _softmax_gradient(f: Floats, y: int, out: Floats) -> None:
    highest = f[0]
    for s in range(len(f)):
        highest = max(highest, at(f, s))
    total = 0.0
    for s in range(len(f)):
        out[s] = math.exp(at(f, s) - highest)
    for s in range(len(f)):  # Summing in the loop above would round unrepeatably.
        total += at(out, s)
    for s in range(len(f)):
        out[s] /= -total
    out[y] += 1.0


@inlined
def follow_with_average(model: Model, pace: float) -> None:
    """Move the averaged weights this share of the way to the weights that learn."""
    weights: Floats = model.store.weights
    move_towards(model.posterior.average, weights, len(weights), model.store.size[0], pace)


@inlined
def lose_certainty(model: Model, share: float) -> None:
    """Move S this share of the way back to K⁻¹, which it was before any example."""
    n = model.store.size[0]
    move_towards(model.posterior.covariance, model.posterior.inverse, n, n, share)


# Learning from one example


@inlined
def add_point(model: Model, x: Floats) -> float:
    """Store x, which was just scored, with zero weights. Return the variance of its scores."""
    model.log.slot = model.store.size[0]
    return _add(model.store, model.posterior, x, model.metric.mapped, model.log.step)


@compiled
def _add(store: Store, posterior: Posterior, x: Floats, mapped: Floats, example_id: int) -> float:
    k = store.column
    n = append(store, mapped, example_id)
    for j in range(len(x)):
        posterior.places[j, n] = at(x, j)
    for s in range(len(posterior.average)):
        posterior.average[s, n] = 0.0
    for i in range(n):
        posterior.gram[i, n] = posterior.gram[n, i] = at(k, i)
    posterior.gram[n, n] = 1.0 + posterior.jitter
    novelty = _extend_inverse(posterior, n, k)
    # The grown covariance is S + β βᵀ / δ², and `correct_weights` adds that term in its own pass.
    # Its product with the newcomer's kernel column is S k − β.
    direction = posterior.direction
    multiply_vector(posterior.covariance, n, k, direction)
    variance = novelty + max(0.0, padded_dot(direction, k, n))
    _end_with(direction, n, 0.0)
    for i in range(0, n + 1, 4):
        put(load(direction, i) - load(posterior.shares, i), direction, i)
    clear_row_and_column(posterior.covariance, n)
    return variance


@compiled
def _extend_inverse(posterior: Posterior, n: int, k: Floats) -> float:
    """Extend K⁻¹ from n points to one more, whose kernel column is k, and set `shares`.

    Return δ², the squared distance of that point from the span of the others.
    """
    shares = posterior.shares
    multiply_vector(posterior.inverse, n, k, shares)
    novelty = max(1.0 - padded_dot(shares, k, n), 0.0) + posterior.jitter
    _end_with(shares, n, -1.0)
    clear_row_and_column(posterior.inverse, n)
    add_outer(posterior.inverse, n + 1, 1.0 / novelty, shares)
    return novelty


@compiled
def _end_with(vector: Floats, n: int, value: float) -> None:
    """Set entry n of a vector, and clear the rest of that Quad."""
    vector[n] = value
    for i in range(n + 1, n + 4):
        vector[i] = 0.0


@inlined
def correct_weights(model: Model, g: Floats, step: float, gain: float) -> None:
    """Add step · s gᵀ to the weights and subtract gain · s sᵀ from S, straight after `add_point`.

    The vector s is S times the newcomer's kernel column.
    """
    _correct(model.store, model.posterior, g, step, gain)


@compiled
def _correct(store: Store, posterior: Posterior, g: Floats, step: float, gain: float) -> None:
    n = store.size[0]
    s = posterior.direction
    over_novelty = at(posterior.inverse, n - 1, n - 1)
    add_two_outers(posterior.covariance, n, over_novelty, posterior.shares, -gain, s)
    for label in range(len(g)):
        add_scaled(store.weights, label, step * at(g, label), s, n)


# Removing a point


@inlined
def least_needed(model: Model) -> int:
    """Return the rank with the least ‖a_q‖² / S_qq; on a tie, the older.

    That is how much worse the examples so far would be fitted if the weights a_q had to be zero.
    """
    return _least_needed(model.store, model.posterior.covariance)


@compiled
def _least_needed(store: Store, covariance: Floats) -> int:
    squared_weights(store.weights, store.size[0], store.squares)
    best = 0
    least = math.inf
    for rank in range(store.size[0]):
        slot = store.order[rank]
        cost = at(store.squares, slot) / at(covariance, slot, slot)
        if cost < least:
            best = rank
            least = cost
    return best


@inlined
def remove_point(model: Model, rank: int, refit: bool) -> None:
    """Remove the point of this rank, and hand its weights to the others.

    Without `refit` it is projected on them, as in BMPA. With it, they get the weights that fit the
    examples so far best. The error is the distance in the RKHS that the model moves.
    """
    log_removal(model, rank)
    _remove(model.store, model.posterior, model.log, rank, refit)


@compiled
def _remove(store: Store, posterior: Posterior, log: StepLog, rank: int, refit: bool) -> None:
    n = store.size[0]
    q = store.order[rank]
    inverse = posterior.inverse
    covariance = posterior.covariance
    # Each weight vector loses its entry q times this direction, whose own entry q is 1.
    direction = posterior.direction
    spare = posterior.shares
    if refit:
        copy_row(covariance, q, n, 1.0 / at(covariance, q, q), direction)
        multiply_vector(posterior.gram, n, direction, spare)
        squared_length = padded_dot(direction, spare, n)
    else:
        squared_length = 1.0 / at(inverse, q, q)
        copy_row(inverse, q, n, squared_length, direction)
    log.error = math.sqrt(squared_weight(store.weights, q) * squared_length)
    for s in range(len(store.weights)):
        add_scaled(store.weights, s, -at(store.weights, s, q), direction, n)
        add_scaled(posterior.average, s, -at(posterior.average, s, q), direction, n)

    # S becomes P S Pᵀ, where P = I − direction · e_qᵀ. That is a change of rank two.
    variance = at(covariance, q, q)
    copy_row(covariance, q, n, 1.0 / variance, spare)
    for i in range(0, n, 4):
        put(load(direction, i) - load(spare, i), direction, i)
    add_two_outers(covariance, n, -variance, spare, variance, direction)
    copy_row(inverse, q, n, 1.0, spare)
    add_outer(inverse, n, -1.0 / at(spare, q), spare)

    last = n - 1
    move_row_and_column(posterior.gram, last, q)
    move_row_and_column(inverse, last, q)
    move_row_and_column(covariance, last, q)
    move_column(posterior.places, len(posterior.places), last, q)
    move_column(posterior.average, len(posterior.average), last, q)
    remove(store, rank)


# Changing the points and the kernel


@inlined
def note_old_kernel(model: Model) -> None:
    """Work out L and the mapped points, which the gradients and `carry_over` need as they were."""
    metric: Metric = model.metric
    multiply_out(metric)
    if not len(metric.mixing):
        map_columns(metric, model.posterior.places, model.store.size[0], model.store.points)


@inlined
def carry_over(model: Model, relaxation: float) -> None:
    """Bring the points' new places and the new metric into effect.

    The weights become those that give each point the scores that the old model has at its new
    place. S changes to match, and then moves the share `relaxation` of the way back to K⁻¹.
    """
    _carry_over(model.store, model.posterior, model.metric, model.batch.columns, relaxation)


@compiled
def _carry_over(
    store: Store, posterior: Posterior, metric: Metric, scratch: Floats, relaxation: float
) -> None:
    n = store.size[0]
    carry = posterior.carry
    product = posterior.product
    covariance = posterior.covariance
    # These are the old kernel's values between the new places and the old.
    map_columns(metric, posterior.places, n, scratch)
    gaussian_matrix(scratch, store.points, n, posterior.jitter, False, product)

    rebuild_metric(metric)
    map_columns(metric, posterior.places, n, store.points)
    gaussian_matrix(store.points, store.points, n, posterior.jitter, True, posterior.gram)
    for i in range(n):
        copy_row(posterior.gram, i, i, 1.0, posterior.direction)
        _extend_inverse(posterior, i, posterior.direction)

    square = (n, n, n)
    multiply(product, True, posterior.inverse, carry, square)
    classes = len(store.weights)
    for weights in (store.weights, posterior.average):
        multiply(weights, False, carry, product, (classes, n, n))
        copy_corner(product, classes, n, weights)
    multiply(covariance, True, carry, product, square)
    multiply(carry, True, product, covariance, square)
    for i in range(n):
        for j in range(i + 1):  # Mirroring one half keeps rounding from making S lopsided.
            value = at(covariance, i, j)
            value += relaxation * (at(posterior.inverse, i, j) - value)
            covariance[i, j] = covariance[j, i] = value
