"""The merging of two stored examples into one, for the Gaussian kernel.

The merged point lies the share h of the way from the partner j to the example q. With
k = k(x_j, x_q), its weights are k^(h²) a_j + k^((1 − h)²) a_q. The best h gives them the largest
norm, because what is lost is ‖a_j‖² + ‖a_q‖² + 2 k a_j·a_q less that norm squared.
"""

import math
from typing import NamedTuple

import numpy as np

from bmpa.learners.compiler.jit import compiled, inlined
from bmpa.learners.compiler.simd import at, exp, load, padded_zeros, put, quad
from bmpa.learners.operations.kernels import kernel_column
from bmpa.learners.operations.log import Model
from bmpa.learners.operations.store import Store, log_removal, remove, weight_products
from bmpa.types import Floats

HALVINGS = 10  # of the interval in which h is sought
_LEAST_KERNEL = 1e-300  # k is raised to this, so that it has a logarithm


class MergeSearch(NamedTuple):
    """Scratch space for trying every partner. A model has it as `search`."""

    products: Floats  # a_j · a_q, by slot like the next three
    log_kernels: Floats
    shares: Floats  # h
    results: Floats  # the slope of the squared norm at a trial h; at the end, the squared norm
    point: Floats  # x_q


def new_merge_search(store: Store) -> MergeSearch:
    """Return the scratch space for this store."""
    products, log_kernels, shares, results = padded_zeros(4, len(store.ids))
    return MergeSearch(products, log_kernels, shares, results, np.zeros(len(store.points)))


@inlined
def merge_into_best_partner(model: Model, rank: int, divisor: float) -> None:
    """Merge the example of this rank into the partner with which least is lost.

    It must follow `smallest_weight`. The error is the root of what is lost, over `divisor`.
    """
    log_removal(model, rank)
    model.log.error = _merge(model.store, model.search, rank) / divisor


@compiled
def _merge(store: Store, search: MergeSearch, rank: int) -> float:
    n = store.size[0]
    q = store.order[rank]
    weights = store.weights
    squares = store.squares
    point = search.point
    for feature in range(len(point)):
        point[feature] = at(store.points, feature, q)
    kernel_column(store.kernel, store.points, n, point, store.column)
    weight_products(weights, n, q, search.products)
    for j in range(n):
        search.log_kernels[j] = math.log(max(store.column[j], _LEAST_KERNEL))
        search.shares[j] = 0.0
    _bisect(search, squares, n, squares[q])

    partner = q
    least = math.inf
    for other in range(n):
        j = store.order[other]
        both = squares[q] + squares[j] + 2.0 * search.products[j] * store.column[j]
        if j != q and both - search.results[j] < least:
            partner = j
            least = both - search.results[j]

    h = search.shares[partner]
    kept = math.exp(h * h * search.log_kernels[partner])
    gained = math.exp((1.0 - h) * (1.0 - h) * search.log_kernels[partner])
    for feature in range(len(point)):
        store.points[feature, partner] += h * (point[feature] - store.points[feature, partner])
    for s in range(len(weights)):
        weights[s, partner] = kept * weights[s, partner] + gained * weights[s, q]
    remove(store, rank)
    return math.sqrt(max(least, 0.0))


@compiled
def _bisect(search: MergeSearch, squares: Floats, n: int, square_q: float) -> None:
    """Find the best h for every partner at once, and the squared norm that it gives.

    q is the lightest, so the best h is at most 1/2. It is found by bisection on the slope.
    """
    for halving in range(HALVINGS + 1):
        stride = 0.25 / 2.0**halving if halving < HALVINGS else 0.0
        for j in range(0, n, 4):
            h = load(search.shares, j) + stride
            rest = quad(1.0) - h
            log_kernel = load(search.log_kernels, j)
            kept = exp(h * h * log_kernel)
            gained = exp(rest * rest * log_kernel)
            product = load(search.products, j)
            from_partner = kept * (kept * load(squares, j) + gained * product)
            from_q = gained * (gained * square_q + kept * product)
            if halving < HALVINGS:
                put(from_q * rest - from_partner * h, search.results, j)
            else:
                put(from_q + from_partner, search.results, j)
        for j in range(n):
            search.shares[j] += stride if at(search.results, j) > 0.0 else 0.0
