"""The stored examples of a kernel learner.

Slots 0 to size - 1 are in use. A *rank* is a place in order of age, 0 being the oldest.
"""

from typing import NamedTuple

import numpy as np

from bmpa.learners.compiled.jit import compiled
from bmpa.learners.compiled.kernels import Kernel, kernel_column
from bmpa.learners.record import Record
from bmpa.types import Floats, Ints


class Store(NamedTuple):
    """Slots run along the last axis, so that loops over them vectorise."""

    points: Floats  # (features, capacity)
    weights: Floats  # (classes, capacity)
    self_kernel: Floats  # k(x, x) of each slot
    ids: Ints  # the step at which each slot's example arrived
    order: Ints  # the slot of each rank
    size: Ints  # one number
    column: Floats  # kernel values of the last example scored, by slot
    scores: Floats  # and its class scores


def new_store(features: int, classes: int, capacity: int) -> Store:
    return Store(
        np.zeros((features, capacity)),
        np.zeros((classes, capacity)),
        np.zeros(capacity),
        np.zeros(capacity, np.int64),
        np.zeros(capacity, np.int64),
        np.zeros(1, np.int64),
        np.zeros(capacity),
        np.zeros(classes),
    )


@compiled
def score(store: Store, kernel: Kernel, x: Floats) -> None:
    """Fill store.column and store.scores for x."""
    n, column = store.size[0], store.column
    kernel_column(kernel, store.points, n, x, column)
    for s in range(len(store.scores)):
        row, total = store.weights[s], 0.0
        for i in range(n):
            total += row[i] * column[i]
        store.scores[s] = total


@compiled
def score_all(store: Store, kernel: Kernel, x: Floats, out: Floats) -> None:
    for t in range(len(x)):
        score(store, kernel, x[t])
        for s in range(len(store.scores)):
            out[t, s] = store.scores[s]


@compiled
def append(store: Store, x: Floats, k_xx: float, step: int) -> int:
    """Put x in the next slot, with zero weights, and return that slot."""
    slot = int(store.size[0])
    for j in range(len(x)):
        store.points[j, slot] = x[j]
    for s in range(len(store.scores)):
        store.weights[s, slot] = 0.0
    store.self_kernel[slot] = k_xx
    store.ids[slot] = step
    store.order[slot] = slot
    store.size[0] = slot + 1
    return slot


@compiled
def remove(store: Store, rank: int) -> None:
    """Forget the example of this rank. The one in the last slot moves into its slot."""
    last, slot = store.size[0] - 1, store.order[rank]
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
def note_removal(store: Store, rank: int, record: Record, t: int) -> None:
    """Record, before `remove`, who leaves at step t, and that the newcomer takes its slot."""
    slot = store.order[rank]
    record.left[t] = store.ids[slot]
    record.slot[t] = slot if rank < store.size[0] - 1 else -1


@compiled
def squared_weight(store: Store, slot: int) -> float:
    total = 0.0
    for s in range(len(store.scores)):
        total += store.weights[s, slot] ** 2
    return total
