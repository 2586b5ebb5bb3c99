"""The dense matrix routines that bmpa-auto and bmpa-plus need, on padded arrays.

Each works on a corner of its arrays, whose size it is told. A vector must be zero from that size
to the end of its Quad.
"""

from bmpa.learners.compiler.jit import compiled
from bmpa.learners.compiler.simd import at, exp, keep_first, load, put, quad
from bmpa.types import Floats


@compiled
def multiply(
    left: Floats, transposed: bool, right: Floats, out: Floats, shape: tuple[int, int, int]
) -> None:
    """Set out to left · right, or to leftᵀ · right. `shape` is (rows, inner size, columns)."""
    rows, inner, columns = shape
    # A block of four rows by two Quads stays in registers. Past the end, the last row repeats.
    for j in range(0, columns, 8):
        for i0 in range(0, rows, 4):
            i1 = min(i0 + 1, rows - 1)
            i2 = min(i0 + 2, rows - 1)
            i3 = min(i0 + 3, rows - 1)
            a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = quad(0.0)
            for k in range(inner):
                a = load(right, k, j)
                b = load(right, k, j + 4)
                if transposed:
                    x0, x1 = at(left, k, i0), at(left, k, i1)
                    x2, x3 = at(left, k, i2), at(left, k, i3)
                else:
                    x0, x1 = at(left, i0, k), at(left, i1, k)
                    x2, x3 = at(left, i2, k), at(left, i3, k)
                a0 += a * x0
                b0 += b * x0
                a1 += a * x1
                b1 += b * x1
                a2 += a * x2
                b2 += b * x2
                a3 += a * x3
                b3 += b * x3
            for i, a, b in ((i0, a0, b0), (i1, a1, b1), (i2, a2, b2), (i3, a3, b3)):
                put(keep_first(a, columns - j), out, i, j)
                put(keep_first(b, columns - j - 4), out, i, j + 4)


@compiled
def gaussian_matrix(
    left: Floats, right: Floats, n: int, jitter: float, symmetric: bool, out: Floats
) -> None:
    """Set out[i, j] to exp(−‖left[:, i] − right[:, j]‖²), plus the jitter on the diagonal.

    `symmetric` says that left and right are the same, which saves half of the work.
    """
    for j in range(0, n, 8):  # in blocks, as in `multiply`
        for i0 in range(j if symmetric else 0, n, 4):
            i1 = min(i0 + 1, n - 1)
            i2 = min(i0 + 2, n - 1)
            i3 = min(i0 + 3, n - 1)
            a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = quad(0.0)
            for k in range(len(left)):
                a = load(right, k, j)
                b = load(right, k, j + 4)
                x0, x1 = at(left, k, i0), at(left, k, i1)
                x2, x3 = at(left, k, i2), at(left, k, i3)
                a0 += (a - x0) * (a - x0)
                b0 += (b - x0) * (b - x0)
                a1 += (a - x1) * (a - x1)
                b1 += (b - x1) * (b - x1)
                a2 += (a - x2) * (a - x2)
                b2 += (b - x2) * (b - x2)
                a3 += (a - x3) * (a - x3)
                b3 += (b - x3) * (b - x3)
            for i, a, b in ((i0, a0, b0), (i1, a1, b1), (i2, a2, b2), (i3, a3, b3)):
                put(keep_first(exp(a * -1.0), n - j), out, i, j)
                put(keep_first(exp(b * -1.0), n - j - 4), out, i, j + 4)
    for i in range(n):
        out[i, i] += jitter
        if symmetric:
            for j in range(i):
                out[j, i] = at(out, i, j)


@compiled
def multiply_vector(symmetric: Floats, n: int, vector: Floats, out: Floats) -> None:
    """Set out to the product of a symmetric matrix and a vector."""
    for j in range(0, n, 8):
        a0 = a1 = b0 = b1 = quad(0.0)
        for i in range(0, n, 2):  # If n is odd, the vector's zero cancels the row past the end.
            a0 += load(symmetric, i, j) * at(vector, i)
            b0 += load(symmetric, i, j + 4) * at(vector, i)
            a1 += load(symmetric, i + 1, j) * at(vector, i + 1)
            b1 += load(symmetric, i + 1, j + 4) * at(vector, i + 1)
        put(keep_first(a0 + a1, n - j), out, j)
        put(keep_first(b0 + b1, n - j - 4), out, j + 4)


@compiled
def add_outer(matrix: Floats, n: int, a: float, u: Floats) -> None:
    """Add a · u uᵀ to the matrix."""
    for i in range(n):
        factor = a * at(u, i)
        for j in range(0, n, 4):
            put(load(matrix, i, j) + load(u, j) * factor, matrix, i, j)


@compiled
def add_two_outers(matrix: Floats, n: int, a: float, u: Floats, b: float, v: Floats) -> None:
    """Add a · u uᵀ + b · v vᵀ to the matrix, in one pass over it."""
    for i in range(n):
        of_u = a * at(u, i)
        of_v = b * at(v, i)
        for j in range(0, n, 4):
            put(load(matrix, i, j) + load(u, j) * of_u + load(v, j) * of_v, matrix, i, j)


@compiled
def move_towards(matrix: Floats, target: Floats, rows: int, columns: int, share: float) -> None:
    """Move the first rows and columns of a matrix this share of the way to those of `target`."""
    for i in range(rows):
        for j in range(0, columns, 4):
            old = load(matrix, i, j)
            put(old + (load(target, i, j) - old) * share, matrix, i, j)


@compiled
def copy_row(matrix: Floats, row: int, n: int, factor: float, out: Floats) -> None:
    """Set the vector out to factor · matrix[row, :n]."""
    for j in range(0, n + 1, 4):
        put(keep_first(load(matrix, row, j) * factor, n - j), out, j)


@compiled
def copy_corner(source: Floats, rows: int, columns: int, out: Floats) -> None:
    """Copy the first rows and columns of a matrix."""
    for i in range(rows):
        for j in range(0, columns, 4):
            put(load(source, i, j), out, i, j)


@compiled
def clear_row_and_column(matrix: Floats, n: int) -> None:
    """Set row n and column n to zero, as far as the diagonal."""
    for i in range(n + 1):
        matrix[i, n] = 0.0
        matrix[n, i] = 0.0


@compiled
def move_column(matrix: Floats, rows: int, source: int, target: int) -> None:
    """Copy one column over another."""
    for i in range(rows):
        matrix[i, target] = at(matrix, i, source)


@compiled
def move_row_and_column(matrix: Floats, last: int, target: int) -> None:
    """Copy the last row and column of a square matrix over another."""
    for j in range(0, last + 1, 4):
        put(load(matrix, last, j), matrix, target, j)
    move_column(matrix, last, last, target)
