"""The stored examples' Gram matrix K itself, by rank, for a user's rule."""

from bmpa.learners.compiler.jit import inlined
from bmpa.learners.operations.cholesky import JITTER
from bmpa.learners.operations.log import Model
from bmpa.learners.operations.store import Store
from bmpa.types import Floats


@inlined
def extend_gram(model: Model) -> None:
    """Add a row and a column to `model.gram`, for the example that was just scored and stored."""
    store: Store = model.store
    new = store.size[0] - 1
    for rank in range(new):
        model.gram[rank, new] = model.gram[new, rank] = store.column[store.order[rank]]
    model.gram[new, new] = store.self_kernel[new] * (1.0 + JITTER)


def delete_from_gram(gram: Floats, n: int, rank: int) -> None:
    """Delete the row and the column of this rank from the matrix of n examples."""
    gram[rank : n - 1, :n] = gram[rank + 1 : n, :n]
    gram[: n - 1, rank : n - 1] = gram[: n - 1, rank + 1 : n]
