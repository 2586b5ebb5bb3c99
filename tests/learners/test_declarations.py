import subprocess
import sys

import numpy as np
import pytest

from bmpa.errors import BmpaError
from bmpa.learners.params import BUDGET, GAMMA
from bmpa.learners.registry import LEARNERS, families, spec_of

SPECS = [spec for spec in LEARNERS.values() if spec.plugin is None]
each_spec = pytest.mark.parametrize("spec", SPECS, ids=lambda spec: spec.name)


@each_spec
def test_a_declaration_fits_the_controls_made_from_it(spec):
    assert len(spec.title) <= 22 and "\n" not in spec.summary and spec.summary.endswith(".")
    assert len({param.name for param in spec.params}) == len(spec.params)
    assert not (spec.unbounded and spec.has("budget"))
    for param in spec.params:
        assert param.unset if param.default is None else param.parse(param.default) == param.default
        assert param.when is None or spec.has(param.when[0])
        if param.kind in ("int", "float"):
            low, high = param.slider or (param.low, param.high)
            assert param.low <= low < high <= param.high < np.inf and (low > 0 or not param.log)


@each_spec
def test_the_params_of_a_learner_build_the_same_learner(spec):
    x = np.arange(6.0).reshape(3, 2)
    params = spec.create({}, x, 2).params
    assert spec.create(params, 100 * x, 2).params == params


def test_titles_tell_learners_apart_and_families_are_few():
    assert len({spec.title for spec in SPECS}) == len(SPECS)
    assert len(families()) <= 8


def test_declarations_and_blank_learners_need_no_heavy_library():
    code = (
        "import sys, numpy; from bmpa.learners.registry import LEARNERS\n"
        "for spec in LEARNERS.values(): spec.create({}, numpy.ones((2, 2)), 2)\n"
        "assert not {'numba', 'scipy', 'sklearn', 'pandas', 'PySide6'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("text", ["0.25", "1/4", "2^-2", " 2^−2 ", 0.25, np.float32(0.25)])
def test_a_number_can_be_written_in_many_ways(text):
    assert GAMMA.parse(text) == 0.25


@pytest.mark.parametrize("text", ["", "many", "0", "-3", "2.5", "nan", "inf", "1/0", "9^999", None])
def test_a_bad_value_is_refused_with_the_allowed_range(text):
    with pytest.raises(BmpaError, match="budget must be a whole number from 1 to 1000000, not"):
        BUDGET.parse(text)


def test_unknown_names_get_a_hint():
    with pytest.raises(BmpaError, match="did you mean perceptron"):
        spec_of("Perceptrn")
    with pytest.raises(BmpaError, match=r"ogd has no parameter 'gamma' \(it has: loss, "):
        spec_of("ogd").resolve({"gamma": 1})


def test_a_kernel_that_overflows_is_refused():
    with pytest.raises(BmpaError, match="overflows"):
        spec_of("mpa").create({"kernel": "polynomial", "degree": 10}, np.full((1, 2), 1e30), 2)
