import numpy as np
import pytest

from bmpa.data.advice import suggest_gamma, warnings_for
from bmpa.data.dataset import DataSource
from bmpa.data.generators import generate
from bmpa.data.loading import load
from bmpa.data.scaling import fit_scaling


@pytest.mark.parametrize("length", [40, 5000, 300_000])
def test_a_stream_sorted_by_class_is_told_to_shuffle(length):
    x, y = generate("blobs", length, 0.0, 0)
    order = np.argsort(y)
    assert warnings_for(x, y, 4.0, "gaussian") == ()
    (warning,) = warnings_for(x[order], y[order], 4.0, "gaussian")
    assert "shuffle" in warning


def test_a_rare_class_is_not_taken_for_sorting():
    x, _ = generate("blobs", 5000, 0.0, 0)
    y = (np.random.RandomState(0).random(5000) < 0.01).astype(np.int32)
    assert warnings_for(x, y, 4.0, "gaussian") == ()


@pytest.mark.parametrize("name", ["spambase", "magic", "segment", "german", "vehicle"])
def test_unscaled_features_are_pointed_out_until_they_are_scaled(name):
    x = load(DataSource(name)).x
    y = np.arange(len(x)) % 2
    assert any("scaling" in warning for warning in warnings_for(x, y, 1.0, "gaussian"))
    for scale in ("minmax", "standard", "unit"):
        assert warnings_for(fit_scaling(scale, x)(x), y, 1.0, "linear") == ()


@pytest.mark.parametrize("kernel", ["gaussian", "exponential"])
@pytest.mark.parametrize(("gamma", "value"), [(2.0**20, "is 0"), (2.0**-20, "is 1")])
def test_a_useless_gamma_is_named_with_one_that_works(kernel, gamma, value):
    x, y = generate("spirals", 2000, 0.0, 0)
    (warning,) = warnings_for(x, y, gamma, kernel)
    assert value in warning
    assert warnings_for(x, y, float(warning.split()[-1].rstrip(".")), kernel) == ()


def test_the_suggested_gamma_follows_the_scale_and_ignores_a_shift():
    x, _ = generate("spirals", 2000, 0.0, 0)
    assert suggest_gamma(8 * x + 1e6) == suggest_gamma(x) / 64


@pytest.mark.parametrize("rows", [0, 1, 500])
def test_no_rows_or_equal_rows_get_no_advice(rows):
    x, y = np.ones((rows, 2)), np.zeros(rows, dtype=np.int32)
    assert suggest_gamma(x) == 1.0
    assert warnings_for(x, y, 1.0, "gaussian") == ()
