"""Four floats at a time, for the few loops in which a run spends its time.

Rows here are some dozens of numbers long. On those, the compiler's own vectoriser loses half its
time in overlap checks and remainders, and takes seconds to produce them. These functions exist
only inside compiled code: simd_llvm.py gives them their bodies. Nothing checks bounds, so rows
come from `padded_zeros`.
"""

from typing import Any, NoReturn, Protocol

import numpy as np

from bmpa.types import Floats


def padded(capacity: int) -> int:
    """A row length that leaves room for a whole Quad to start at any of its entries."""
    return (capacity + 7) // 4 * 4


def padded_zeros(*shape: int) -> Floats:
    """Zeros whose rows are padded, and start on a Quad's boundary in memory."""
    shape = (*shape[:-1], padded(shape[-1]))
    size = int(np.prod(shape))
    memory = np.zeros(size + 8)
    start = -memory.ctypes.data % 64 // 8
    return memory[start : start + size].reshape(shape)


class Quad(Protocol):
    """A plain float beside a Quad counts for all four. Sums are never reordered."""

    def __add__(self, other: "Quad | float") -> "Quad": ...
    def __sub__(self, other: "Quad | float") -> "Quad": ...
    def __mul__(self, other: "Quad | float") -> "Quad": ...


def _compiled_only(*_: Any) -> NoReturn:
    raise NotImplementedError("this exists only in compiled code")


def quad(*values: float) -> Quad:
    """From four floats, or from one for all."""
    _compiled_only(values)


def load(array: Floats, *index: int) -> Quad:
    """The entry at `index` of a C-ordered array, and the three after it."""
    _compiled_only(array, index)


def put(value: Quad, array: Floats, *index: int) -> None:
    _compiled_only(value, array, index)


def at(array: Floats, *index: int) -> float:
    """array[index], without the test for negative indices."""
    _compiled_only(array, index)


def prefetch(array: Floats, *index: int) -> None:
    """Start to fetch this entry into the cache. It may lie outside the array."""
    _compiled_only(array, index)


def total(value: Quad) -> float:
    _compiled_only(value)


def keep_first(value: Quad, count: int) -> Quad:
    """Zero for all but the first `count` of the four."""
    _compiled_only(value, count)


def drop_first(value: Quad, count: int) -> Quad:
    _compiled_only(value, count)


def sqrt(value: Quad) -> Quad:
    _compiled_only(value)


def exp(value: Quad) -> Quad:
    """Good to the last bit or two for values up to 700; zero where it would be subnormal."""
    _compiled_only(value)


def flush_subnormals() -> int:
    """Have this thread round results below 1e-308 to zero, until `restore_floats` is called.

    Narrow kernels produce them all the time, and an x86 processor may spend 100 cycles on each.
    """
    _compiled_only()


def restore_floats(mode: int) -> None:
    _compiled_only(mode)
