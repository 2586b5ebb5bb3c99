"""A suggested γ and warnings of common mistakes, both from a small sample of the stream."""

import numpy as np

from bmpa.types import Bools, Floats, Ints

_SAMPLE_ROWS = 128
_SAMPLE_CELLS = 1 << 16  # wide data gets fewer rows
_TIME_SAMPLE_CELLS = 1 << 20
_FEWEST_ROWS = 20  # a smaller sample is no ground for a warning
_LARGEST_EXPONENT = 20  # a suggested γ lies between 2^-20 and 2^20
_LARGE_DEVIATION = 10.0  # no scaled feature has a standard deviation above this
_UNEVEN_RATIO = 8.0  # between the largest standard deviation and the lower quartile
SHUFFLED_NOTE = "The rows come class by class, so they are shuffled unless you ask otherwise."
ORDER_WARNING = (
    "The examples arrive class by class, which flatters a learner that forgets: shuffle them."
)


def suggest_gamma(x: Floats, kernel: str = "gaussian") -> float:
    """Return a power of two at which the kernel links each row to its near neighbours.

    For the polynomial kernel, it is one that brings γ x·x near to 1.
    """
    sample = sample_rows(x, 4 * _SAMPLE_ROWS)
    if kernel == "polynomial":
        mean_square = float(np.einsum("ij,ij->", sample, sample)) / max(len(sample), 1)
        return _gamma_for(np.array([mean_square or 1.0]))
    squares = _squared_distances(sample)
    return _gamma_for(np.sqrt(squares) if kernel == "exponential" else squares)


def warnings_for(x: Floats, y: Ints, gamma: float | None, kernel: str) -> tuple[str, ...]:
    """Return a sentence, with a remedy, for each problem of the scaled and ordered stream.

    `gamma` is None if no learner takes one.
    """
    order_warnings = (ORDER_WARNING,) if is_sorted_by_class(y) else ()
    return order_warnings + feature_warnings(x, gamma, kernel)


def feature_warnings(x: Floats, gamma: float | None, kernel: str) -> tuple[str, ...]:
    """Return those of `warnings_for` that do not depend on the order of the rows."""
    affordable_rows = _SAMPLE_CELLS // max(x.shape[1], 1)
    sample = sample_rows(x, max(32, min(_SAMPLE_ROWS, affordable_rows)))
    warnings = (_scale_warning(sample), _gamma_warning(sample, gamma, kernel))
    return tuple(warning for warning in warnings if warning)


def is_sorted_by_class(y: Ints) -> bool:
    """Return whether each class comes in about one run, and that is no chance.

    Labels that merely persist, as in a recording, come in more runs than that.
    """
    changes = int(np.count_nonzero(y[1:] != y[:-1]))
    counts = np.bincount(y)
    if changes + 1 >= 2 * np.count_nonzero(counts):
        return False
    shares = counts / len(y)
    changes_if_shuffled = (len(y) - 1) * (1 - float(shares @ shares))
    return changes_if_shuffled > 4 and changes < 0.3 * changes_if_shuffled


def changes_over_time(x: Floats, y: Ints) -> bool:
    """Return whether neighbouring rows are clearly more alike than they would be in a shuffle.

    Either the labels persist, or each row resembles the previous one of its class.
    """
    shares = np.bincount(y) / len(y)
    repeats = np.count_nonzero(y[1:] == y[:-1]) / len(y)
    by_chance = float(shares @ shares)
    if repeats - by_chance > _clear_correlation(len(y)) * (1 - by_chance):
        return True
    stride = 1 + x.size // _TIME_SAMPLE_CELLS
    x, y = x[::stride], y[::stride]
    by_class = [x[y == label] for label in np.unique(y)]
    residuals = np.concatenate([rows - rows.mean(axis=0) for rows in by_class])
    # In a feature that each class keeps constant, the residuals are mere rounding errors.
    residuals = residuals[:, np.abs(residuals).max(axis=0) > 1e-9 * np.abs(x).max(axis=0)]
    residuals /= np.abs(residuals).max(axis=0)  # so that no square overflows
    correlations = (residuals[1:] * residuals[:-1]).sum(axis=0) / (residuals**2).sum(axis=0)
    return bool(len(correlations) and correlations.mean() > _clear_correlation(len(y)))


def _clear_correlation(rows: int) -> float:
    """Return a correlation that is neither slight nor within four standard errors of 0."""
    return max(0.05, 4 / float(np.sqrt(rows)))


def sample_rows(x: Floats, count: int) -> Floats:
    """Return at most `count` rows, the same ones each time.

    They are drawn at random, because evenly spaced rows could all be alike in a periodic file.
    """
    if len(x) <= count:
        return x
    return x[np.unique(np.random.RandomState(0).randint(len(x), size=count, dtype=np.int64))]


def _squared_distances(sample: Floats) -> Floats:
    """Return the squared distance between each pair of rows that differ."""
    if len(sample) < 2:
        return np.empty(0)
    centred = sample - sample[0]
    norms = np.einsum("ij,ij->i", centred, centred)
    sums = norms[:, None] + norms
    squares: Floats = sums - 2 * (centred @ centred.T)
    distinct: Bools = squares > 1e-12 * sums  # anything smaller is a rounding error
    distinct &= np.tri(len(sample), k=-1, dtype=bool)
    return squares[distinct]


def _gamma_for(squares: Floats) -> float:
    """Return the power of two nearest to 1 / d², where 5 % of the pairs are closer than d."""
    if not len(squares):
        return 1.0
    power = np.round(-np.log2(np.quantile(squares, 0.05)))
    return float(2 ** np.clip(power, -_LARGEST_EXPONENT, _LARGEST_EXPONENT))


def _scale_warning(sample: Floats) -> str:
    if len(sample) < _FEWEST_ROWS:
        return ""
    spreads = sample.std(axis=0)[np.ptp(sample, axis=0) > 0]
    # Scaled features may be uneven too, if some are mostly zero, but none of them spreads far.
    if len(spreads) < 2 or spreads.max() <= _LARGE_DEVIATION:
        return ""
    ratio = spreads.max() / np.quantile(spreads, 0.25, method="lower")
    if ratio < _UNEVEN_RATIO:
        return ""
    rounded_ratio = float(f"{ratio:.2g}")
    return (
        f"One feature spreads {rounded_ratio:,.0f} times as far as others and drowns them "
        "out: choose a scaling such as minmax."
    )


def _gamma_warning(sample: Floats, gamma: float | None, kernel: str) -> str:
    if gamma is None or kernel not in ("gaussian", "exponential") or len(sample) < _FEWEST_ROWS:
        return ""
    squares = _squared_distances(sample)
    if not len(squares):
        return ""
    power = 1.0 if kernel == "gaussian" else 0.5  # the exponential kernel does not square
    near, far = np.quantile(squares, (0.002, 0.9)) ** power
    if gamma * near > 10:
        problem = "so large that nearly every kernel value is 0"
    elif gamma * far < 0.01:
        problem = "so small that nearly every kernel value is 1"
    else:
        return ""
    return f"γ is {problem}, and little can be learned: try about {_gamma_for(squares**power):.3g}."
