"""The support set of a kernel learner: its examples x_i and their weights a_i.

An example lies in a *slot*, from 0 to size − 1. Its *rank* is its place in order of age, from 0
for the oldest. A step names examples by rank.
"""

import math
from typing import NamedTuple

import numpy as np

from bmpa.learners.compiler.jit import compiled, inlined
from bmpa.learners.compiler.simd import (
    at,
    flush_subnormals,
    load,
    padded_zeros,
    put,
    quad,
    restore_float_mode,
    total,
)
from bmpa.learners.operations.kernels import Kernel, kernel_column, kernel_with_itself
from bmpa.learners.operations.log import Model, StepLog
from bmpa.types import Floats, Ints

OLDEST = 0  # its rank


class Store(NamedTuple):
    """The arrays of the support set. A model has them as `store`.

    Slots run along the last axis, so that loops over them vectorise. The rows of `points`,
    `weights`, `column` and `squares` are padded, and hold stale numbers past `size`.
    """

    kernel: Kernel
    points: Floats  # (features, capacity)
    weights: Floats  # (classes, capacity)
    self_kernel: Floats  # k(x, x) of each slot
    ids: Ints  # the step at which each slot's example arrived
    order: Ints  # the slot of each rank
    size: Ints  # one number
    column: Floats  # scratch: the kernel values of the last example scored, by slot
    scores: Floats  # scratch: its class scores
    squares: Floats  # scratch: by slot, the size of the weights as a removal rule last measured it


def new_store(kernel: Kernel, features: int, classes: int, capacity: int) -> Store:
    """Return an empty store with room for `capacity` examples."""
    return Store(
        kernel,
        points=padded_zeros(features, capacity),
        weights=padded_zeros(classes, capacity),
        self_kernel=np.zeros(capacity),
        ids=np.zeros(capacity, np.int64),
        order=np.zeros(capacity, np.int64),
        size=np.zeros(1, np.int64),
        column=padded_zeros(capacity),
        scores=np.zeros(classes),
        squares=padded_zeros(capacity),
    )


@inlined
def size(model: Model) -> int:
    """Return the number of stored examples."""
    count: int = model.store.size[0]
    return count


@inlined
def self_kernel(model: Model, x: Floats) -> float:
    """Return k(x, x)."""
    return kernel_with_itself(model.store.kernel, x)


@inlined
def scores(model: Model, x: Floats) -> Floats:
    """Return the class scores f_s(x) = Σ_i a_is k(x_i, x), and keep the kernel column k(x_i, x)."""
    store: Store = model.store
    if not model.log.has_column:
        kernel_column(store.kernel, store.points, store.size[0], x, store.column)
    weighted_sums(store.weights, store.size[0], store.column, store.scores)
    return store.scores


@inlined
def add_example(model: Model, x: Floats, y: int, rival: int, tau: float) -> None:
    """Store x with the weight +τ for y and −τ for the rival."""
    store: Store = model.store
    slot = append(store, x, model.log.step)
    store.weights[y, slot] = tau
    store.weights[rival, slot] = -tau
    model.log.slot = slot
    model.log.tau = tau


@inlined
def add_example_with_row(model: Model, x: Floats, scale: float, row: Floats) -> None:
    """Store x with the weights scale · row."""
    store: Store = model.store
    slot = append(store, x, model.log.step)
    for s in range(len(row)):
        store.weights[s, slot] = scale * row[s]
    model.log.slot = slot


@inlined
def scale_weights(model: Model, factor: float) -> None:
    """Multiply every weight by `factor`."""
    _scale(model.store.weights, model.store.size[0], factor)


@compiled
def _scale(weights: Floats, n: int, factor: float) -> None:
    for s in range(len(weights)):
        for i in range(n):
            weights[s, i] *= factor


@inlined
def smallest_weight(model: Model, candidates: int) -> int:
    """Return the rank with the least ‖a‖² among the oldest `candidates`; on a tie, the older."""
    store: Store = model.store
    squared_weights(store.weights, store.size[0], store.squares)
    return _least_by_slot(store.squares, store.order, candidates)


@compiled
def _least_by_slot(costs: Floats, order: Ints, candidates: int) -> int:
    best = 0
    least = math.inf
    for rank in range(candidates):
        cost = at(costs, order[rank])
        if cost < least:
            best = rank
            least = cost
    return best


@inlined
def drop(model: Model, rank: int) -> None:
    """Remove the example q of this rank with its weights. The error is ‖a_q‖ √k(x_q, x_q)."""
    store: Store = model.store
    slot = store.order[rank]
    model.log.error = math.sqrt(squared_weight(store.weights, slot) * store.self_kernel[slot])
    log_removal(model, rank)
    remove(store, rank)


@inlined
def log_removal(model: Model, rank: int) -> None:
    """Log that the example of this rank is about to be removed, and the newest to take its slot."""
    store: Store = model.store
    log: StepLog = model.log
    slot = store.order[rank]
    log.removed = store.ids[slot]
    log.slot = slot if rank < store.size[0] - 1 else -1


@compiled
def weighted_sums(weights: Floats, n: int, column: Floats, out: Floats) -> None:
    """Set out to weights @ column over n slots, for a column from `kernel_column`."""
    last = len(out) - 1
    # Four classes a pass share each load of the column. Past the end, the last class repeats.
    for s0 in range(0, len(out), 4):
        s1 = min(s0 + 1, last)
        s2 = min(s0 + 2, last)
        s3 = min(s0 + 3, last)
        f0 = f1 = f2 = f3 = quad(0.0)
        for i in range(0, n, 4):
            k = load(column, i)
            f0 += load(weights, s0, i) * k
            f1 += load(weights, s1, i) * k
            f2 += load(weights, s2, i) * k
            f3 += load(weights, s3, i) * k
        out[s0] = total(f0)
        out[s1] = total(f1)
        out[s2] = total(f2)
        out[s3] = total(f3)


@compiled
def score_rows(store: Store, x: Floats, out: Floats) -> None:
    """Set each row of out to the class scores of that row of x."""
    mode = flush_subnormals()
    for t in range(len(x)):
        kernel_column(store.kernel, store.points, store.size[0], x[t], store.column)
        weighted_sums(store.weights, store.size[0], store.column, out[t])
    restore_float_mode(mode)


@compiled
def append(store: Store, x: Floats, example_id: int) -> int:
    """Put x in the next slot, with zero weights, and return that slot."""
    slot = int(store.size[0])
    for j in range(len(x)):
        store.points[j, slot] = x[j]
    for s in range(len(store.scores)):
        store.weights[s, slot] = 0.0
    store.self_kernel[slot] = kernel_with_itself(store.kernel, x)
    store.ids[slot] = example_id
    store.order[slot] = slot
    store.size[0] = slot + 1
    return slot


@compiled
def remove(store: Store, rank: int) -> None:
    """Forget the example of this rank. The one in the last slot moves into its slot."""
    last = store.size[0] - 1
    slot = store.order[rank]
    for j in range(len(store.points)):
        store.points[j, slot] = store.points[j, last]
    for s in range(len(store.scores)):
        store.weights[s, slot] = store.weights[s, last]
    store.self_kernel[slot] = store.self_kernel[last]
    store.ids[slot] = store.ids[last]
    for i in range(rank, last):
        store.order[i] = store.order[i + 1]
    for i in range(last - 1, -1, -1):
        if store.order[i] == last:
            store.order[i] = slot
            break
    store.size[0] = last


@compiled
def squared_weight(weights: Floats, slot: int) -> float:
    """Return ‖a‖² of one slot."""
    square = 0.0
    for s in range(len(weights)):
        square += at(weights, s, slot) * at(weights, s, slot)
    return square


@compiled
def squared_weights(weights: Floats, n: int, out: Floats) -> None:
    """Set out[i] to ‖a_i‖² for n slots."""
    for i in range(0, n, 4):
        square = quad(0.0)
        for s in range(len(weights)):
            square += load(weights, s, i) * load(weights, s, i)
        put(square, out, i)


@compiled
def weight_products(weights: Floats, n: int, slot: int, out: Floats) -> None:
    """Set out[i] to a_i · a_slot for n slots."""
    for i in range(0, n, 4):
        product = quad(0.0)
        for s in range(len(weights)):
            product += load(weights, s, i) * at(weights, s, slot)
        put(product, out, i)


@compiled
def add_scaled(target: Floats, row: int, scale: float, source: Floats, n: int) -> None:
    """Add scale · source to target[row, :n], up to the end of that Quad."""
    for i in range(0, n, 4):
        put(load(target, row, i) + load(source, i) * scale, target, row, i)
