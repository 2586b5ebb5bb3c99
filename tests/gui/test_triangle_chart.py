"""The triangle of a projection is drawn to scale, whatever its shape."""

import math

import pytest

from bmpa.learners.stages import Triangle
from bmpa_gui.charts.triangle_chart import TriangleChart, right_angle_size


@pytest.mark.parametrize("size", [(200, 110), (700, 400)])
@pytest.mark.parametrize(("base", "height"), [(3, 4), (1, 1e-5), (0, 2), (4e7, 1e7), (0, 0)])
def test_the_triangle_is_to_scale_and_inside_the_chart(qtbot, size, base, height):
    chart = TriangleChart()
    qtbot.addWidget(chart)
    chart.resize(*size)
    triangle = Triangle(math.hypot(base, height), base, height)
    chart.show_triangle(triangle, progress=0.5)
    chart.grab()
    start, foot, apex = chart.corners(triangle)
    assert (start.y(), apex.x()) == (foot.y(), foot.x())
    across, up = foot.x() - start.x(), foot.y() - apex.y()
    assert math.atan2(up, across) == pytest.approx(math.atan2(height, base), abs=1e-9)
    assert all(chart.area.contains(corner) for corner in (start, foot, apex))
    assert max(across, up) > size[1] / 2 or not triangle.removed


@pytest.mark.parametrize(("base", "height"), [(200, 150), (9, 200), (200, 9), (2, 200), (0, 0)])
def test_the_mark_of_the_right_angle_stays_inside(qapp, base, height):
    side = right_angle_size(base, height)
    assert bool(side) == (min(base, height) > 8)
    assert side * (base + height) <= base * height
