"""The views of one step that a lane draws: partly projected, and zoomed in."""

import pickle

import numpy as np
import pytest

from bmpa.learners.stages import Stage
from bmpa.pictures.data_map import DataMap
from bmpa.pictures.step_images import StepDrawer, StepView
from bmpa.run.experiment import Experiment, Lane
from bmpa.run.run import Run
from bmpa.run.stream import open_stream
from oracles.common import kernel_function


def last_removal(data, budget, **params):
    lane = Lane("bmpa-p", params)
    stream = open_stream(Experiment(data, (lane,), budget, limit=80))
    run = Run(stream, stream.experiment.plan(lane))
    run.finish()
    step = int(np.flatnonzero(run.trace.record.removed[:80] >= 0)[-1]) + 1
    return StepDrawer(run, DataMap(stream), step), stream


@pytest.mark.parametrize("project", [True, False])
def test_on_a_line_the_curve_goes_from_dropped_back_to_its_old_values_at_the_examples(project):
    drawer, _ = last_removal("line", 5, project=project)
    dropped = drawer.draw(StepView()).maps[Stage.REMOVE].model_image.bumps.curves
    start, middle, end = (drawer.draw(StepView(t)).maps[Stage.PROJECT] for t in (0, 0.5, 1))
    projected = end.model_image.bumps.curves
    assert start.model_image.bumps.curves == pytest.approx(dropped)
    assert middle.model_image.bumps.curves == pytest.approx((dropped + projected) / 2)
    at_examples = np.isin(end.model_image.bumps.xs, end.model_image.places[:, 0])
    assert at_examples.sum() == 5
    before = end.curves_before[:, at_examples]
    assert projected[:, at_examples] == pytest.approx(before, abs=1e-5)
    assert dropped[:, at_examples] != pytest.approx(before, abs=1e-3)


def test_in_the_plane_the_hatching_starts_as_that_of_dropping_and_shrinks():
    drawer, _ = last_removal("moons", 12)
    maps = [drawer.draw(StepView(t)).maps[Stage.PROJECT] for t in (0, 0.5, 1)]
    dropped = drawer.draw(StepView()).maps[Stage.REMOVE]
    assert maps[0].score_changes == pytest.approx(dropped.score_changes)
    assert maps[0].model_image.weights == pytest.approx(dropped.model_image.weights)
    start, middle, end = (stage.score_changes.sum() for stage in maps)
    assert start > middle > end


@pytest.mark.parametrize(("data", "budget"), [("line", 5), ("spirals", 30)])
def test_an_enlarged_stage_is_zoomed_in_on_the_removed_example_and_its_arrows(data, budget):
    drawer, stream = last_removal(data, budget)
    images = pickle.loads(pickle.dumps(drawer.draw(StepView(enlarged=Stage.PROJECT))))
    assert [stage.zoom is not None for stage in images.maps] == [False, False, False, True]
    stage = images.maps[Stage.PROJECT]
    assert drawer.draw(StepView(enlarged=Stage.REMOVE)).maps[Stage.REMOVE].zoom == stage.zoom
    assert stage.zoom.width < DataMap(stream).box.width
    points = stream.x[[images.explanation.removed, *dict(stage.shares)]]
    low = np.array(stage.zoom[:2])[: points.shape[1]]
    high = low + np.array(stage.zoom[2:])[: points.shape[1]]
    assert ((low < points) & (points < high)).all()


def test_the_links_are_the_kernel_values_in_the_formulas():
    drawer, stream = last_removal("moons", 8)
    images = drawer.draw(StepView())
    explanation, links = images.explanation, images.links
    kernel = kernel_function(gamma=explanation.before.params["gamma"])
    for link in (*links.of_example, *links.of_removed, *links.of_remaining):
        assert link.value == pytest.approx(kernel(stream.x[link.one], stream.x[link.other]))
    remaining = set(explanation.removal.remaining_ids)
    assert {link.one for link in links.of_example} == {explanation.example}
    assert {link.one for link in links.of_removed} == {explanation.removed}
    assert links.of_remaining
    assert all({link.one, link.other} <= remaining for link in links.of_remaining)
