"""The removal of a random example, in a way that leaves the model unchanged on average.

α_i = Σ_s |a_is| is the size of an example's weights. With two classes it is the binary coefficient.
"""

import math

from bmpa.learners.compiler.jit import compiled, inlined
from bmpa.learners.compiler.simd import at
from bmpa.learners.operations.draws import uniform
from bmpa.learners.operations.log import Model
from bmpa.learners.operations.store import Store
from bmpa.types import Floats, Ints

_LEAST_SURVIVAL = 1e-12  # 1 − p is raised to this, so that it can be divided by


@inlined
def drop_probabilities(model: Model, n: int, weighted: bool) -> Floats:
    """Return, by slot, the probability p_i with which each of the first n examples is dropped.

    It is 1 / n, or if `weighted` proportional to max(0, 1 − (n − 1) s_i / Σ s), where
    s_i = α_i √k(x_i, x_i).
    """
    store: Store = model.store
    p = store.column[:n]
    _alphas(store.weights, n, store.squares)
    _probabilities(store.squares, store.self_kernel, weighted, p)
    return p


@compiled
def _probabilities(alphas: Floats, self_kernel: Floats, weighted: bool, p: Floats) -> None:
    n = len(p)
    total = 0.0
    if weighted:
        for i in range(n):
            p[i] = alphas[i] * math.sqrt(self_kernel[i])
        for i in range(n):  # Summing in the loop above would round unrepeatably.
            total += p[i]
    mass = 0.0
    for i in range(n):
        p[i] = max(0.0, 1.0 - (n - 1) * (p[i] / total)) if total > 0.0 else 1.0
        mass += p[i]
    for i in range(n):
        p[i] /= mass


@compiled
def _alphas(weights: Floats, n: int, out: Floats) -> None:
    for i in range(n):
        out[i] = 0.0
    for s in range(len(weights)):
        for i in range(n):
            out[i] += abs(at(weights, s, i))


@inlined
def draw_rank(model: Model, p: Floats) -> int:
    """Return the rank of an example that is drawn with the probabilities p, which are by slot."""
    return _rank_at(uniform(model.seed, model.log.step), p, model.store.order)


@compiled
def _rank_at(draw: float, p: Floats, order: Ints) -> int:
    found = 0
    for rank in range(len(p)):
        if draw >= 0.0 and p[order[rank]] > 0.0:
            found = rank
            draw -= p[order[rank]]
    return found


@inlined
def enlarge_others(model: Model, p: Floats, rank: int, ceiling: float) -> None:
    """Divide each a_i but that of this rank by 1 − p_i, and then limit its α_i to `ceiling`.

    It must follow `drop_probabilities`, and overwrites p.
    """
    store: Store = model.store
    _enlarge(store.weights, store.squares, p, store.order[rank], ceiling)


@compiled
def _enlarge(weights: Floats, alphas: Floats, p: Floats, skipped: int, ceiling: float) -> None:
    factors = p
    for i in range(len(p)):
        factors[i] = 1.0 / max(1.0 - p[i], _LEAST_SURVIVAL)
        if alphas[i] * factors[i] > ceiling:
            factors[i] = ceiling / alphas[i]
    factors[skipped] = 1.0
    for s in range(len(weights)):
        for i in range(len(p)):
            weights[s, i] *= factors[i]
