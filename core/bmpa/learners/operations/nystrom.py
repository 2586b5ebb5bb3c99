"""Nyström features, which are made from the stored examples.

Their Gram matrix is K = V Λ Vᵀ, of which only the largest eigenvalues are kept.
"""

import functools
import math
from typing import Any, NamedTuple

import numpy as np

from bmpa.learners.compiler.jit import inlined
from bmpa.learners.operations.kernels import kernel_column
from bmpa.learners.operations.linear import apply_weights
from bmpa.learners.operations.log import Model
from bmpa.learners.operations.store import Store
from bmpa.types import Floats

_NEGLIGIBLE = 1e-10  # times the largest eigenvalue; smaller ones would only magnify rounding


class NystromMap(NamedTuple):
    """The map from a kernel column to features. A model has it as `nystrom`."""

    basis: Floats  # Λ^−½ Vᵀ, (eigenvalues kept, stored examples)
    z: Floats  # scratch: the features of one example


@inlined
def nystrom_features(model: Model, x: Floats) -> Floats:
    """Return z(x) = Λ^−½ Vᵀ k(x)."""
    store: Store = model.store
    nystrom: NystromMap = model.nystrom
    kernel_column(store.kernel, store.points, store.size[0], x, store.column)
    apply_weights(nystrom.basis, store.column, nystrom.z)
    return nystrom.z


def fit_nystrom(store: Store, most_features: int) -> tuple[NystromMap, Floats, float]:
    """Return the map, the model's projection W = aᵀ V Λ^½ on its features, and the error."""
    n = int(store.size[0])
    gram = np.zeros((n, n))
    for point, row in zip(store.points[:, :n].T.copy(), gram, strict=True):
        kernel_column(store.kernel, store.points, n, point, store.column)
        row[:] = store.column[:n]
    a = store.weights[:, :n].T.copy()
    with _thread_pools().limit(limits=1):  # or rounding would depend on the thread count
        values, vectors = np.linalg.eigh(gram)  # in ascending order
        weights = a.T @ vectors * np.sqrt(np.maximum(values, 0.0))
    kept = values > _NEGLIGIBLE * values[-1]
    kept[:-most_features] = False
    basis = (vectors[:, kept] / np.sqrt(values[kept])).T
    error = math.sqrt(np.sum(weights[:, ~kept] ** 2))
    return NystromMap(basis.copy(), np.zeros(len(basis))), weights[:, kept].copy(), error


@functools.cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
