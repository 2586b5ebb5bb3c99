"""Vector primitives, which work on four floats at a time.

The rows of a learner are some dozens of numbers long. On those, the compiler's own vectoriser
loses half its time in overlap checks and remainders, and takes seconds to produce them.

The bodies here are plain Python, and run when compiling is switched off. In compiled code
simd_llvm.py replaces them. There nothing checks bounds, so rows must come from `padded_zeros`.
"""

import math

import numpy as np

from bmpa.types import Floats

QUAD_MASK = ~3  # i & QUAD_START rounds i down to a multiple of four
LEAST_EXPONENT = -708.0  # below this, exp would be subnormal
_ALIGNMENT = 64  # bytes
_FLOAT_BYTES = 8
_PLACES = np.arange(4)


def padded_length(capacity: int) -> int:
    """Return a row length that leaves room for a whole Quad to start at any of its entries."""
    with_spare = capacity + 4
    return (with_spare + 3) // 4 * 4  # rounded up to a multiple of four


def padded_zeros(*shape: int) -> Floats:
    """Return zeros whose rows are padded, and start on a Quad's boundary in memory."""
    shape = (*shape[:-1], padded_length(shape[-1]))
    size = math.prod(shape)
    memory = np.zeros(size + _ALIGNMENT // _FLOAT_BYTES)
    bytes_to_boundary = -memory.ctypes.data % _ALIGNMENT
    start = bytes_to_boundary // _FLOAT_BYTES
    return memory[start : start + size].reshape(shape)


class Quad:
    """Four floats. `quad * 2.0` doubles all four, but `2.0 * quad` is not defined.

    The compiler never reorders sums of Quads.
    """

    def __init__(self, values: Floats) -> None:
        self.values = values

    def __repr__(self) -> str:
        return f"Quad({self.values})"

    def __add__(self, other: "Quad | float") -> "Quad":
        return Quad(self.values + _values(other))

    def __sub__(self, other: "Quad | float") -> "Quad":
        return Quad(self.values - _values(other))

    def __mul__(self, other: "Quad | float") -> "Quad":
        return Quad(self.values * _values(other))


def _values(operand: Quad | float) -> Floats | float:
    return operand.values if isinstance(operand, Quad) else operand


def _four_entries(array: Floats, index: tuple[int, ...]) -> Floats:
    """Return a view of the entry at `index` and the three after it in memory."""
    start = index[-1]
    if len(index) == 2:
        start += index[0] * array.shape[1]
    return array.reshape(-1)[start : start + 4]


def quad(*values: float) -> Quad:
    """Return a Quad of four floats, or of one float four times."""
    return Quad(np.full(4, values, np.float64))


def load(array: Floats, *index: int) -> Quad:
    """Return the entry at `index` of a C-ordered array, and the three after it."""
    return Quad(_four_entries(array, index).copy())


def put(value: Quad, array: Floats, *index: int) -> None:
    """Write `value` to the entry at `index` of a C-ordered array, and the three after it."""
    _four_entries(array, index)[:] = value.values


def at(array: Floats, *index: int) -> float:
    """Return array[index]. Compiled, it saves the test for negative indices."""
    entry: float = array[index]
    return entry


def prefetch(array: Floats, *index: int) -> None:
    """Hint that this entry will soon be read. It may lie outside the array."""


def total(value: Quad) -> float:
    """Return the sum of the four."""
    a, b, c, d = value.values
    result: float = (a + c) + (b + d)
    return result


def keep_first(value: Quad, count: int) -> Quad:
    """Return `value` with zeros for all but the first `count` of the four."""
    return Quad(np.where(count > _PLACES, value.values, 0.0))


def drop_first(value: Quad, count: int) -> Quad:
    """Return `value` with zeros for the first `count` of the four."""
    return Quad(np.where(count > _PLACES, 0.0, value.values))


def sqrt(value: Quad) -> Quad:
    """Return the square root of each of the four."""
    return Quad(np.sqrt(value.values))


def exp(value: Quad) -> Quad:
    """Return e to the power of each of the four, or zero where that would be subnormal.

    Compiled, it is good to the last bit or two for values up to 700.
    """
    return Quad(np.where(value.values > LEAST_EXPONENT, np.exp(value.values), 0.0))


def flush_subnormals() -> int:
    """Have this thread round results below 1e-308 to zero, and return the mode that it had.

    Narrow kernels produce such results all the time, and an x86 processor may spend 100 cycles
    on each. Plain Python cannot set the processor's mode, and leaves it as it is.
    """
    return 0


def restore_float_mode(mode: int) -> None:
    """Go back to the mode that `flush_subnormals` returned."""
