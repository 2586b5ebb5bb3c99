from dataclasses import replace

import numpy as np
import pytest

from bmpa.data.catalogue import CATALOGUE
from bmpa.data.dataset import DataSource
from bmpa.pictures.class_colours import class_pixels
from bmpa.pictures.data_map import Box
from bmpa.pictures.downsampled_trace import DownsampledTrace
from bmpa.pictures.model_image import region_image
from bmpa.run.events import Event
from bmpa.run.experiment import Experiment, Lane
from bmpa.run.run import Run
from bmpa.run.stream import open_stream

SPIRALS = Experiment(
    DataSource("spirals", 5000, 0.03),
    (Lane("bmpa-o"), Lane("bmpa-s"), Lane("bmpa-p")),
    budget=20,
    gamma=CATALOGUE["spirals"].gamma,
)


def run_of(experiment, lane=None):
    stream = open_stream(experiment)
    run = Run(stream, stream.experiment.plan(lane or experiment.lanes[-1]), 10**7)
    run.finish()
    return run


@pytest.mark.parametrize(("budget", "axis_end"), [(20, 200), (20, 5000), (400, 3333)])
def test_membership_shows_who_the_learner_held_however_it_was_reached(budget, axis_end):
    events = (Event("budget", 150, 7), Event("budget", 170, budget), Event("budget", 2010, 11))
    run = run_of(replace(SPIRALS, budget=budget, events=events))
    downsampled = DownsampledTrace(run.trace, axis_end, budget)
    for step in [150, *np.random.default_rng(0).integers(1, axis_end + 1, 15).tolist(), axis_end]:
        membership = downsampled.membership(step)
        stride = membership.slots // len(membership.image)
        stored = membership.occupants[:, -1]
        assert stored[stored >= 0].tolist() == run.learner_at(step).support().ids[::stride].tolist()
        fresh = DownsampledTrace(run.trace, axis_end, budget)
        np.testing.assert_array_equal(membership.image, fresh.membership(step).image)
        errors = downsampled.removal_errors(step).values
        assert errors.max(initial=0) == run.trace.record.error[:step].max()
        assert np.isin(errors, run.trace.record.error[:step]).all()


@pytest.mark.parametrize("length", [500, 5_000, 200_000])
def test_removing_the_oldest_looks_paler_than_the_other_rules_at_any_length(length):
    experiment = replace(SPIRALS, data=DataSource("spirals", length, 0.03))
    oldest, *others = (
        np.mean(
            DownsampledTrace(run_of(experiment, lane).trace, length, 20).membership(length).image
            >> 24
            > 250
        )
        for lane in experiment.lanes
    )
    assert oldest < 0.05
    assert min(others) > 0.25


@pytest.mark.parametrize("kernel", ["gaussian", "exponential"])
def test_regions_are_the_learners_own_predictions(kernel):
    learner = run_of(replace(SPIRALS, kernel=kernel, gamma=8.0)).learner
    image = region_image(learner, Box(-1, -0.5, 2, 1), (40, 20))
    xs, ys = np.meshgrid(np.linspace(-0.975, 0.975, 40), np.linspace(-0.475, 0.475, 20))
    winners = learner.scores(np.c_[xs.ravel(), ys.ravel()]).argmax(axis=1).reshape(20, 40)
    np.testing.assert_array_equal(image, class_pixels(winners, (image >> 24) / 255))
    assert np.mean(image > 0) > 0.95
