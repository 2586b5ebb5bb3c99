"""The Gaussian kernel values of a block of coming examples, from one matrix product.

The driver uses it on wide data. There, one example at a time, the stored examples would be
fetched from memory at every step. It relies on ‖x − z‖² = ‖x‖² + ‖z‖² − 2 x·z.

Each dot product is summed in feature order, whatever block it falls in and whichever side an
example is on, so results do not depend on where the stream is cut. That is why BLAS is not used.
"""

from typing import NamedTuple

import numpy as np

from bmpa.learners.compiler.jit import compiled, inlined
from bmpa.learners.compiler.simd import QUAD_MASK, at, load, padded_zeros, prefetch, put, quad
from bmpa.learners.operations.kernels import GAUSSIAN, apply_kernel
from bmpa.learners.operations.log import StepLog
from bmpa.learners.operations.store import Store
from bmpa.types import Floats, Ints

WIDE = 128  # features
_BLOCK = 48  # examples
_TILE = 12  # slots: with four examples, their sums fill the processor's registers
_PREFETCH_DISTANCE = 16  # features
_LARGEST_EXPONENT = 256.0  # above this γ‖x‖², the formula is too coarse for the jitter


class LookAhead(NamedTuple):
    """The scratch space for one call of the driver's loop."""

    block: Floats  # (features, rows): the coming examples
    used: Ints  # for each four of them: a count, then the features in which any is not zero
    values: Floats  # their values in those features
    tile: Floats  # (features, 12): the points being multiplied, close together for the cache
    within: Floats  # (rows, rows): the examples' dot products with each other
    table: Floats  # (rows, capacity): their dot products with the stored examples
    norms: Floats  # ‖z‖² by slot


def block_size(store: Store) -> int:
    """Return how many examples are multiplied at once, which is 1 if looking ahead does not pay."""
    is_wide = len(store.points) >= WIDE
    return _BLOCK if is_wide and store.kernel.kind == GAUSSIAN else 1


def new_look_ahead(store: Store, examples: int) -> LookAhead | None:
    """Return the scratch space for so many examples, or None if looking ahead does not pay."""
    features = len(store.points)
    capacity = len(store.ids)
    if block_size(store) == 1:
        return None
    rows = min(_BLOCK, (examples + 3) // 4 * 4)
    return LookAhead(
        block=padded_zeros(features, rows),
        used=np.zeros((rows // 4, features + 1), np.int32),
        values=padded_zeros(rows // 4, 4 * features),
        tile=padded_zeros(features, _TILE - 4),  # the padding adds the other four
        within=padded_zeros(rows, rows),
        table=padded_zeros(rows, capacity),
        norms=padded_zeros(max(rows, capacity)),
    )


@inlined
def prepare_column(ahead: LookAhead, store: Store, x: Floats, t: int) -> bool:
    """Put the kernel column of x[t] in the store, or return False if it would be too coarse.

    It must be called for every row of x in turn.
    """
    row = t % _BLOCK
    if row == 0:
        _multiply_block(ahead, store.points, store.size[0], x, t)
    norm = at(ahead.within, row, row)
    if store.kernel.gamma * norm > _LARGEST_EXPONENT:
        return False
    for i in range(0, store.size[0], 4):
        put(load(ahead.norms, i) + norm - load(ahead.table, row, i) * 2.0, store.column, i)
    apply_kernel(store.kernel, store.size[0], store.column)
    return True


@inlined
def follow_changes(ahead: LookAhead, store: Store, log: StepLog, t: int) -> None:
    """Bring the table up to date with the point that the step on x[t] has stored or moved."""
    row = t % _BLOCK
    if log.slot >= 0:
        ahead.norms[log.slot] = at(ahead.within, row, row)
        for later in range(row + 1, len(ahead.table)):
            ahead.table[later, log.slot] = at(ahead.within, later, row)
    if log.moved >= 0:
        first = log.moved & QUAD_MASK
        _multiply_tile(ahead, store.points, first, log.moved + 1, row + 1, ahead.table)


@inlined
def _multiply_block(ahead: LookAhead, points: Floats, n: int, x: Floats, t: int) -> None:
    """Take the block that starts at x[t], and multiply it with itself and with n points."""
    rows = len(ahead.table)
    _pack_block(ahead, x, t)
    for i in range(0, rows, _TILE):
        _multiply_tile(ahead, ahead.block, i, rows, i, ahead.within)
    for i in range(0, n, _TILE):
        _multiply_tile(ahead, points, i, n, 0, ahead.table)


@compiled
def _pack_block(ahead: LookAhead, x: Floats, t: int) -> None:
    """Copy the examples from x[t] on in fours, and list the features that each four use."""
    last = len(x) - 1
    for r in range(0, len(ahead.table), 4):
        t0 = min(t + r, last)
        t1 = min(t + r + 1, last)
        t2 = min(t + r + 2, last)
        t3 = min(t + r + 3, last)
        used = ahead.used[r // 4]
        count = 0
        features = x.shape[1] if t + r <= last else 0
        for j in range(features):
            a = at(x, t0, j)
            b = at(x, t1, j)
            c = at(x, t2, j)
            d = at(x, t3, j)
            put(quad(a, b, c, d), ahead.block, j, r)
            put(quad(a, b, c, d), ahead.values, r // 4, 4 * count)
            used[count + 1] = j
            # Without a branch: the next feature overwrites this one if all four are zero.
            count += abs(a) + abs(b) + abs(c) + abs(d) != 0.0
        used[0] = count


@compiled
def _multiply_tile(
    ahead: LookAhead, points: Floats, i0: int, n: int, start: int, out: Floats
) -> None:
    """Multiply twelve of the n points, from i0 on, with the block's rows from `start` on."""
    tile = ahead.tile
    values = ahead.values
    last = (n - 1) & QUAD_MASK
    i1 = min(i0 + 4, last)
    i2 = min(i0 + 8, last)
    s0 = s1 = s2 = quad(0.0)
    for j in range(len(points)):
        prefetch(points, j + _PREFETCH_DISTANCE, i0)
        prefetch(points, j + _PREFETCH_DISTANCE, i2)
        p0 = load(points, j, i0)
        p1 = load(points, j, i1)
        p2 = load(points, j, i2)
        s0 += p0 * p0
        s1 += p1 * p1
        s2 += p2 * p2
        put(p0, tile, j, 0)
        put(p1, tile, j, 4)
        put(p2, tile, j, 8)
    put(s0, ahead.norms, i0)
    put(s1, ahead.norms, i1)
    put(s2, ahead.norms, i2)
    # a, b, c and d are four examples, and 0, 1 and 2 the tile's three Quads.
    for r in range(start & QUAD_MASK, len(out), 4):
        used = ahead.used[r // 4]
        a0 = a1 = a2 = b0 = b1 = b2 = c0 = c1 = c2 = d0 = d1 = d2 = quad(0.0)
        for place in range(used[0]):
            j = used[place + 1]
            p0 = load(tile, j, 0)
            p1 = load(tile, j, 4)
            p2 = load(tile, j, 8)
            a = at(values, r // 4, 4 * place)
            a0 += p0 * a
            a1 += p1 * a
            a2 += p2 * a
            b = at(values, r // 4, 4 * place + 1)
            b0 += p0 * b
            b1 += p1 * b
            b2 += p2 * b
            c = at(values, r // 4, 4 * place + 2)
            c0 += p0 * c
            c1 += p1 * c
            c2 += p2 * c
            d = at(values, r // 4, 4 * place + 3)
            d0 += p0 * d
            d1 += p1 * d
            d2 += p2 * d
        for k, sums in enumerate(((a0, a1, a2), (b0, b1, b2), (c0, c1, c2), (d0, d1, d2))):
            put(sums[0], out, r + k, i0)
            put(sums[1], out, r + k, i1)
            put(sums[2], out, r + k, i2)
