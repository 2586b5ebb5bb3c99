"""What a few updates say about the kernel, and the gradients that follow from it.

An example x with the likelihood gradient g would gain from a larger k(x, p_i) at the rate
e_i = a_i · g, its *effect*. But when the kernel changes, `carry_over` changes the weights too, and
that takes back e_i β_j for each k(p_j, p_i), where β are the example's shares. So each pair of a
point p_i and another point or example u_j has a *coupling* c_ji: the rate at which the
log-likelihood grows with log k(u_j, p_i). Then, but for a factor of 2,

    the pull on p_i is      Σ_j c_ji (u_j − p_i),
    the stretch of L is    −Σ_ji c_ji L (u_j − p_i) (u_j − p_i)ᵀ Lᵀ.

The stretch is the gradient for a change of L to (I + E) L.
"""

from typing import NamedTuple

import numpy as np

from bmpa.learners.compiler.jit import compiled, inlined
from bmpa.learners.compiler.simd import at, keep_first, load, padded_zeros, put, quad, total
from bmpa.learners.operations.log import Model
from bmpa.learners.operations.matrices import copy_row, move_column, multiply
from bmpa.learners.operations.metric import Metric
from bmpa.learners.operations.posterior import Posterior
from bmpa.learners.operations.store import Store, add_scaled
from bmpa.types import Floats, Ints

# As the metric measures it. Two points that share a wild value would otherwise leave nothing but
# rounding in the sums over squares.
_FARTHEST = 1e3


class Batch(NamedTuple):
    """The updates since the kernel last changed. A model has them as `batch`."""

    size: Ints  # one number
    examples: Floats  # (most, features)
    kernel_values: Floats  # (most, capacity), and padded like all that follow
    effects: Floats  # the same
    shares: Floats  # the same
    couplings: Floats  # scratch: c, with rows for the points and then for the examples
    columns: Floats  # scratch: (features, capacity + most), the points and then the examples
    received: Floats  # scratch: Σ_j c_ji of each point
    given: Floats  # scratch: Σ_i c_ji of each point and example
    terms: Floats  # scratch: (capacity + most, mixed features)
    square: Floats  # scratch: (mixed features, mixed features)
    # `find_gradients` leaves its results in the rest.
    pull: Floats  # (features, capacity)
    stretch: Floats  # over the mixed features
    by_feature: Floats  # the gradient for the logarithm of each feature's scale
    by_confidence: Floats  # one number: Σ g · f, the gradient for the logarithm of the scores' size


def new_batch(features: int, mixed: int, capacity: int, most: int) -> Batch:
    """Return an empty batch with room for `most` examples, beside `capacity` points."""
    both = capacity + most
    return Batch(
        size=np.zeros(1, np.int64),
        examples=np.zeros((most, features)),
        kernel_values=padded_zeros(most, capacity),
        effects=padded_zeros(most, capacity),
        shares=padded_zeros(most, capacity),
        couplings=padded_zeros(both, capacity),
        columns=padded_zeros(features, both),
        received=padded_zeros(both),
        given=padded_zeros(both),
        terms=padded_zeros(both, mixed),
        square=padded_zeros(mixed, mixed),
        pull=padded_zeros(features, capacity),
        stretch=padded_zeros(mixed, mixed),
        by_feature=np.zeros(features),
        by_confidence=np.zeros(1),
    )


@inlined
def batch_size(model: Model) -> int:
    """Return the number of updates in the batch."""
    count: int = model.batch.size[0]
    return count


@inlined
def clear_batch(model: Model) -> None:
    """Empty the batch."""
    model.batch.size[0] = 0
    model.batch.by_confidence[0] = 0.0


@inlined
def add_to_batch(model: Model, x: Floats, g: Floats, trust: float) -> None:
    """Note the example that `add_point` has just stored, with its effects scaled by `trust`."""
    _note(model.batch, model.store, model.posterior.shares, x, g, trust)


@compiled
def _note(batch: Batch, store: Store, shares: Floats, x: Floats, g: Floats, trust: float) -> None:
    row = batch.size[0]
    batch.size[0] = row + 1
    newcomer = store.size[0] - 1
    for j in range(len(x)):
        batch.examples[row, j] = at(x, j)
    for s in range(len(g)):
        batch.by_confidence[0] += at(g, s) * at(store.scores, s)
    for i in range(0, newcomer, 4):
        effect = quad(0.0)
        for s in range(len(g)):
            effect += load(store.weights, s, i) * at(g, s)
        put(effect * trust, batch.effects, row, i)
        put(load(store.column, i), batch.kernel_values, row, i)
        put(load(shares, i), batch.shares, row, i)
    for earlier in range(row + 1):  # The newcomer had no part in any of these scores.
        batch.effects[earlier, newcomer] = 0.0
        batch.kernel_values[earlier, newcomer] = 0.0
        batch.shares[earlier, newcomer] = 0.0


@inlined
def remove_from_batch(model: Model, rank: int) -> None:
    """Drop the effects on the point of this rank, and project its shares, before it is removed."""
    store: Store = model.store
    _drop_slot(model.batch, model.posterior, store.order[rank], store.size[0])


@compiled
def _drop_slot(batch: Batch, posterior: Posterior, q: int, n: int) -> None:
    rows = batch.size[0]
    direction = posterior.direction
    copy_row(posterior.inverse, q, n, 1.0 / at(posterior.inverse, q, q), direction)
    for row in range(rows):
        if at(batch.shares, row, q) != 0.0:
            add_scaled(batch.shares, row, -at(batch.shares, row, q), direction, n)
    for table in (batch.kernel_values, batch.effects, batch.shares):
        move_column(table, rows, n - 1, q)


@inlined
def find_gradients(model: Model) -> None:
    """Work out the batch's `pull`, `stretch` and `by_feature`."""
    n = model.store.size[0]
    _couple(model.batch, model.posterior.gram, n)
    _find_pull(model.batch, model.posterior.places, model.metric, n)
    _find_stretch(model.batch, model.metric, n)


@compiled
def _couple(batch: Batch, gram: Floats, n: int) -> None:
    """Set the couplings, and their sums by row and by column."""
    rows = batch.size[0]
    couplings = batch.couplings
    multiply(batch.shares, True, batch.effects, couplings, (n, rows, n))
    for j in range(n):
        couplings[j, j] = 0.0
        for i in range(0, n, 4):
            put(load(couplings, j, i) * load(gram, j, i) * -1.0, couplings, j, i)
    for row in range(rows):
        for i in range(0, n, 4):
            coupling = load(batch.effects, row, i) * load(batch.kernel_values, row, i)
            put(keep_first(coupling, n - i), couplings, n + row, i)
    for i in range(0, n + rows, 4):
        put(quad(0.0), batch.received, i)
    for j in range(n + rows):
        given = quad(0.0)
        for i in range(0, n, 4):
            given += load(couplings, j, i)
            put(load(batch.received, i) + load(couplings, j, i), batch.received, i)
        batch.given[j] = total(given)


@compiled
def _find_pull(batch: Batch, places: Floats, metric: Metric, n: int) -> None:
    rows = batch.size[0]
    columns = batch.columns
    # Only differences matter. With the mean taken off, the sums below lose fewer digits.
    for j in range(len(places)):
        mean = at(metric.mean, j)
        # A feature that the metric does not see yet must not move the points.
        reach = _FARTHEST / at(metric.scales, j) if at(metric.scales, j) > 0.0 else 0.0
        for i in range(n):
            columns[j, i] = max(-reach, min(reach, at(places, j, i) - mean))
        for row in range(rows):
            columns[j, n + row] = max(-reach, min(reach, at(batch.examples, row, j) - mean))
    multiply(columns, False, batch.couplings, batch.pull, (len(places), n + rows, n))
    for j in range(len(places)):
        for i in range(0, n, 4):
            own = load(columns, j, i) * load(batch.received, i)
            put(load(batch.pull, j, i) - own, batch.pull, j, i)


@compiled
def _find_stretch(batch: Batch, metric: Metric, n: int) -> None:
    """Set the gradients of the metric from M = −Σ_ji c_ji (u_j − p_i) (u_j − p_i)ᵀ.

    That sum over pairs is the symmetric part of Σ_i u_i t_iᵀ, a sum over points and examples, with
    the terms t_i = (received_i − given_i) u_i + 2 pull_i.
    """
    both = n + batch.size[0]
    columns = batch.columns
    mixed = len(metric.mixing)
    for j in range(mixed, len(columns)):  # These features need only the diagonal of M.
        sums = quad(0.0)
        for i in range(0, both, 4):
            u = keep_first(load(columns, j, i), both - i)
            sums += u * u * (load(batch.received, i) - load(batch.given, i))
        for i in range(0, n, 4):
            sums += keep_first(load(columns, j, i) * load(batch.pull, j, i), n - i) * 2.0
        batch.by_feature[j] = total(sums) * at(metric.scales, j) ** 2

    for i in range(both):
        balance = at(batch.received, i) - at(batch.given, i)
        for j in range(mixed):
            pull = at(batch.pull, j, i) if i < n else 0.0
            batch.terms[i, j] = balance * at(columns, j, i) + 2.0 * pull
    m = batch.stretch
    multiply(columns, False, batch.terms, m, (mixed, both, mixed))
    for j in range(mixed):
        for k in range(j):
            m[j, k] = m[k, j] = (at(m, j, k) + at(m, k, j)) / 2.0
    square = (mixed, mixed, mixed)
    multiply(m, True, metric.matrix, batch.square, square)  # M Lᵀ
    for j in range(mixed):
        sums = quad(0.0)
        for k in range(0, mixed, 4):
            sums += load(batch.square, j, k) * load(metric.matrix, j, k)
        batch.by_feature[j] = total(sums)
    multiply(metric.matrix, True, batch.square, batch.stretch, square)  # L M Lᵀ
