"""The ticks of the plots' axes."""

from itertools import pairwise

import numpy as np
import pytest

from bmpa_gui.charts.plot_axis import PlotAxis
from bmpa_gui.widgets import painting


def labels(low, high, length=300, side="bottom", is_log=False, **labelling):
    axis = PlotAxis(side)
    axis.setLogMode(is_log)
    axis.set_labels(**labelling)
    axis.setRange(low, high)
    return axis.labels(length)


@pytest.fixture(autouse=True)
def _with_an_application(qapp):
    pass


def test_numbers_are_written_without_rounding_errors():
    assert labels(-0.31, 0.31) == ["−0.2", "0", "0.2"]
    assert labels(1.7e9, 1.7e9 + 3, 900)[:2] == ["1,700,000,000", "1,700,000,000.5"]


def test_a_count_has_whole_ticks_and_a_log_axis_powers_of_ten():
    assert labels(0, 2, counts=True) == ["0", "1", "2"]
    assert labels(-1, 1.2, is_log=True) == ["0.1", "1", "10"]
    assert {"2", "3"} <= set(labels(0.1, 0.6, is_log=True))
    assert labels(0, 3000, is_log=True) == []  # It still has the range of a linear axis.


def test_named_ticks_give_way_to_numbers_when_zoomed_in_between_them():
    names = {10: "ten", 20: "twenty"}
    assert labels(5, 25, names=names) == ["ten", "twenty"]
    assert labels(11, 17, names=names) == ["12", "14", "16"]


@pytest.mark.parametrize("side", ["left", "bottom"])
def test_no_two_labels_overlap(side):
    random = np.random.default_rng(0)
    axis = PlotAxis(side)
    for _ in range(200):
        span, length = 10 ** random.uniform(-3, 7), random.uniform(30, 600)
        low = span * random.uniform(-100, 100)
        ((spacing, places),) = axis.tickValues(low, low + span, length)
        widths = [painting.text_width(text, 0.8) for text in axis.tickStrings(places, 1, spacing)]
        sizes = widths if side == "bottom" else [10] * len(places)
        assert places
        for (one, size), (other, other_size) in pairwise(zip(places, sizes, strict=True)):
            assert (other - one) / span * length >= (size + other_size) / 2
