"""The scalings of features.

A scaling is fitted once on a whole set, then applied to any rows.
"""

from dataclasses import dataclass

import numpy as np

from bmpa.errors import BmpaError
from bmpa.types import Floats

SCALINGS: dict[str, str] = {
    "none": "The features as they are.",
    "minmax": "Each feature stretched to run from −1 to 1.",
    "standard": "Each feature shifted to mean 0 and stretched to standard deviation 1.",
    "unit": "Each row stretched to length 1.",
    "peak": "Everything divided by the largest absolute value, as suits images.",
}

_BLOCK_CELLS = 1 << 18
_ROWS_PER_GROUP = 128


@dataclass(frozen=True, eq=False)
class Scaling:
    """A map from rows to (x − centre) / width, or for `unit` to length 1."""

    name: str
    centre: Floats | float = 0.0
    width: Floats | float = 1.0

    def __call__(self, x: Floats) -> Floats:
        """Return a scaled copy of `x`, as float64 in C order."""
        scaled: Floats = np.subtract(x, self.centre, dtype=np.float64, order="C")
        scaled /= self.width
        if self.name == "unit":
            # Dividing by the peak first keeps the squares from overflowing or vanishing.
            scaled /= _or_one(np.maximum(scaled.max(axis=1), -scaled.min(axis=1)))[:, None]
            scaled /= _or_one(np.sqrt(np.einsum("ij,ij->i", scaled, scaled)))[:, None]
        return scaled


def fit_scaling(name: str, x: Floats) -> Scaling:
    """Return a scaling fitted on `x`.

    Under `minmax` and `standard` a constant feature becomes 0.
    """
    if name not in SCALINGS:
        raise BmpaError(f"no scaling is called {name!r}; there are {', '.join(SCALINGS)}")
    if name in ("none", "unit") or x.size == 0:
        return Scaling(name)
    if name == "peak":
        return Scaling(name, width=float(max(x.max(), -x.min())) or 1.0)
    # Halving first keeps the sum and the difference from overflowing.
    half_low = _column_extremes(np.minimum, x) / 2
    half_high = _column_extremes(np.maximum, x) / 2
    minmax = Scaling("minmax", half_high + half_low, _or_one(half_high - half_low))
    if name == "minmax":
        return minmax
    mean, deviation = _moments(x, minmax)
    width = np.where(deviation > 0, deviation * minmax.width, 1.0)
    return Scaling(name, minmax.centre + mean * minmax.width, width)


def _moments(x: Floats, scaling: Scaling) -> tuple[Floats, Floats]:
    """Return the mean and standard deviation of `scaling(x)`, without holding a copy of `x`."""
    blocks = np.array_split(x, 1 + x.size // _BLOCK_CELLS)
    mean = np.sum([scaling(block).sum(axis=0) for block in blocks], axis=0) / len(x)
    squares = np.sum([((scaling(block) - mean) ** 2).sum(axis=0) for block in blocks], axis=0)
    return mean, np.sqrt(squares / len(x))


def _column_extremes(extreme: np.ufunc, x: Floats) -> Floats:
    """Return each column's minimum or maximum, as `extreme` says.

    NumPy reduces a tall, narrow array slowly, so groups of rows are first joined into long ones.
    """
    whole = len(x) - len(x) % _ROWS_PER_GROUP
    if whole and x.flags.c_contiguous:
        partial = extreme.reduce(x[:whole].reshape(whole // _ROWS_PER_GROUP, -1))
        x = np.vstack([partial.reshape(_ROWS_PER_GROUP, -1), x[whole:]])
    found: Floats = extreme.reduce(x)
    return found


def _or_one(divisor: Floats) -> Floats:
    """Return the divisors with 1 in place of each 0."""
    return np.where(divisor > 0, divisor, 1.0)
