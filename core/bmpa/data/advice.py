"""The traps of online kernel learning, spotted on a small sample of the stream."""

import numpy as np

from bmpa.types import Bools, Floats, Ints

_ROWS = 128
_CELLS = 1 << 16
_NEIGHBOURS = 4096
_LEAST_POWER, _GREATEST_POWER = -20, 20
_FAR = 10.0
_LOPSIDED = 8.0


def suggest_gamma(x: Floats) -> float:
    """A power of two at which a Gaussian kernel links each row to its nearer neighbours."""
    return _gamma_for(_squared_distances(sample_rows(x, 4 * _ROWS)))


def warnings_for(x: Floats, y: Ints, gamma: float, kernel: str) -> tuple[str, ...]:
    """What is amiss with the scaled and ordered stream, each in a sentence with its remedy."""
    sample = sample_rows(x, max(32, min(_ROWS, _CELLS // max(x.shape[1], 1))))
    found = (
        "The examples arrive class by class, which flatters a learner that forgets: shuffle them."
        if is_sorted_by_class(y)
        else "",
        _scale_warning(sample),
        _gamma_warning(sample, gamma, kernel),
    )
    return tuple(filter(None, found))


def is_sorted_by_class(y: Ints) -> bool:
    """Whether the class changes far more rarely than it would in a random order."""
    step = len(y) // _NEIGHBOURS | 1
    before, after = y[:-1:step], y[1::step]
    shares = np.bincount(after) / max(len(after), 1)
    expected = len(after) * (1 - float(shares @ shares))
    return expected > 4 and int(np.count_nonzero(before != after)) < 0.3 * expected


def sample_rows(x: Floats, count: int) -> Floats:
    """At most `count` rows, the same each time. Even steps could fall in with a periodic file."""
    if len(x) <= count:
        return x
    return x[np.unique(np.random.RandomState(0).randint(len(x), size=count, dtype=np.int64))]


def _squared_distances(sample: Floats) -> Floats:
    """Between all pairs of rows that differ."""
    if len(sample) < 2:
        return np.empty(0)
    centred = sample - sample[0]
    norms = np.einsum("ij,ij->i", centred, centred)
    sums = norms[:, None] + norms
    squares: Floats = sums - 2 * (centred @ centred.T)
    distinct: Bools = squares > 1e-12 * sums  # what is less is rounding
    distinct &= np.tri(len(sample), k=-1, dtype=bool)
    return squares[distinct]


def _gamma_for(squares: Floats) -> float:
    if not len(squares):
        return 1.0
    power = np.round(-np.log2(np.quantile(squares, 0.05)))
    return float(2 ** np.clip(power, _LEAST_POWER, _GREATEST_POWER))


def _scale_warning(sample: Floats) -> str:
    if len(sample) < 20:
        return ""
    spreads = sample.std(axis=0)[np.ptp(sample, axis=0) > 0]
    # Scaled features may be lopsided too, if some are rare, but none of them spreads far.
    if len(spreads) < 2 or spreads.max() <= _FAR:
        return ""
    ratio = spreads.max() / np.quantile(spreads, 0.25, method="lower")
    if ratio < _LOPSIDED:
        return ""
    return (
        f"One feature spreads {float(f'{ratio:.2g}'):,.0f} times as far as others and drowns them "
        "out: choose a scaling such as minmax."
    )


def _gamma_warning(sample: Floats, gamma: float, kernel: str) -> str:
    if kernel not in ("gaussian", "exponential") or len(sample) < 20:
        return ""
    squares = _squared_distances(sample)
    if not len(squares):
        return ""
    power = 1.0 if kernel == "gaussian" else 0.5
    near, far = np.quantile(squares, (0.002, 0.9)) ** power
    if gamma * near > 10:
        problem = "so large that nearly every kernel value is 0"
    elif gamma * far < 0.01:
        problem = "so small that nearly every kernel value is 1"
    else:
        return ""
    return f"γ is {problem}, and little can be learned: try about {_gamma_for(squares**power):.3g}."
