"""Marks for what a stage changed in a model of one feature."""

import math

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter

from bmpa.learners.stages import Stage
from bmpa.pictures.data_map import Box
from bmpa.pictures.step_images import StageMap
from bmpa.types import Floats
from bmpa_gui.charts import bump_painting
from bmpa_gui.charts.chart import Chart
from bmpa_gui.step.explained_step import ExplainedStep
from bmpa_gui.widgets.theme import theme

_CROSSING_RADIUS = 2.8  # pixels
_HEADROOM = 1.35  # above the highest curve or bump, for arrows and labels
_MOST_CROSSINGS = 30


def shared_reach(step: ExplainedStep, zoom: Box | None) -> float:
    """Return how far the y axis must reach for every stage, wherever the slider is."""
    left, right = (zoom.left, zoom.left + zoom.width) if zoom else (-math.inf, math.inf)
    curves, heights = [], []
    for stage in step.images.plain_maps:
        bumps, places = stage.model_image.bumps, stage.model_image.places
        assert bumps is not None
        curves.append(bumps.curves[:, (left <= bumps.xs) & (bumps.xs <= right)].ravel())
        heights.append(places[(left <= places[:, 0]) & (places[:, 0] <= right), 1])
    # A race keeps its axis steady with room to spare. One step can be fitted more closely.
    steady = bump_painting.score_reach(curves, np.concatenate(heights))
    sizes = np.abs(np.concatenate([*curves, *heights]))
    close = _HEADROOM * float(sizes[sizes <= steady].max(initial=0.0))
    return max(close, steady / 2)


def removed_tip(step: ExplainedStep, zoom: Box | None) -> Floats | None:
    """Return the place of the top of the removed example's bump, as it last stood."""
    updated = step.maps[Stage.UPDATE].model_image
    places = updated.places[updated.ids == step.explanation.removed]
    if not len(places):  # The learner does not show its update apart from its removal.
        return step.maps[-1].model_image.removed_place
    heights = bump_painting.marker_heights(places[:, 1], shared_reach(step, zoom))
    return np.array([places[0, 0], heights[0]])


def paint_change(painter: QPainter, chart: Chart, stage: StageMap, shade: QColor) -> None:
    """Paint the earlier curves dashed, and shade the gaps between them and the stage's own."""
    bumps = stage.model_image.bumps
    assert bumps is not None and stage.curves_before is not None
    for before, after in zip(stage.curves_before, bumps.curves, strict=True):
        bump_painting.paint_gap(painter, chart, bumps.xs, before, after, shade)
        pen = theme.pen(chart.colours.text, 1.1, dashed=True)
        bump_painting.paint_curve(painter, chart, bumps.xs, before, pen)


def paint_removed_bumps(painter: QPainter, chart: Chart, step: ExplainedStep) -> None:
    """Paint the outline of the removed example's bump, or with many classes of each of them."""
    bumps = step.maps[Stage.UPDATE].model_image.bumps
    assert bumps is not None
    pen = theme.pen(chart.colours.error, 1.6)
    for shape in bumps.shapes[bumps.ids == step.explanation.removed]:
        bump_painting.paint_curve(painter, chart, bumps.xs, shape, pen, without_tails=True)


def has_crossings(stage: StageMap) -> bool:
    """Return whether the stage has few enough examples and curves to mark where they cross."""
    bumps = stage.model_image.bumps
    return bumps is not None and len(stage.model_image.ids) * len(bumps.curves) <= _MOST_CROSSINGS


def paint_crossings(painter: QPainter, chart: Chart, stage: StageMap) -> None:
    """Mark the curves at each remaining example, where projecting has kept their old values."""
    bumps = stage.model_image.bumps
    assert bumps is not None
    xs = stage.model_image.places[:, 0]
    radius = theme.scale * _CROSSING_RADIUS
    painter.setPen(theme.pen(chart.colours.text, 1.2))
    painter.setBrush(QColor(chart.colours.surface))
    for curve in bumps.curves:
        for x, y in chart.to_pixels(xs, np.interp(xs, bumps.xs, curve)).tolist():
            painter.drawEllipse(QPointF(x, y), radius, radius)
