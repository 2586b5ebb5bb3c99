import numpy as np
import pytest

from bmpa.data.scaling import SCALINGS, fit_scaling
from bmpa.errors import BmpaError

NAIVE = {
    "none": lambda x, rows: rows,
    "minmax": lambda x, rows: 2 * (rows - x.min(axis=0)) / np.ptp(x, axis=0) - 1,
    "standard": lambda x, rows: (rows - x.mean(axis=0)) / x.std(axis=0),
    "unit": lambda x, rows: rows / np.linalg.norm(rows, axis=1, keepdims=True),
    "peak": lambda x, rows: rows / np.abs(x).max(),
}


@pytest.mark.parametrize("name", SCALINGS)
def test_other_rows_are_scaled_as_the_fitted_ones(name):
    random = np.random.RandomState(0)
    x = random.normal([5, -300, 0], [1, 40, 1e-3], (100_000, 3))
    rows = np.asfortranarray(random.normal(size=(7, 3)))
    scaled = fit_scaling(name, x)(rows)
    assert np.allclose(scaled, NAIVE[name](x, rows), rtol=1e-9)
    assert scaled.flags.c_contiguous
    assert not np.shares_memory(scaled, rows)


@pytest.mark.parametrize("name", SCALINGS)
@pytest.mark.parametrize("x", [np.zeros((3, 2)), np.empty((0, 2)), [[1e300, 0], [-1e300, 1e-300]]])
def test_zeros_no_rows_and_extremes_stay_finite(name, x):
    x = np.array(x, dtype=float)
    with np.errstate(over="raise", divide="raise", invalid="raise"):
        assert np.isfinite(fit_scaling(name, x)(x)).all()


@pytest.mark.parametrize("name", ["minmax", "standard"])
def test_a_constant_feature_becomes_zero(name):
    x = np.column_stack([np.full(7, 0.1), np.arange(7)])
    assert not fit_scaling(name, x)(x)[:, 0].any()


def test_an_unknown_scaling_lists_the_known():
    with pytest.raises(BmpaError, match="minmax"):
        fit_scaling("robust", np.zeros((1, 1)))
