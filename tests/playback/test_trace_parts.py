from dataclasses import replace

import numpy as np
import pytest

from bmpa.data.dataset import DataSource
from bmpa.pictures.curves import recent_steps_for
from bmpa.pictures.downsampled_trace import DownsampledTrace
from bmpa.run.events import Event
from bmpa.run.experiment import Experiment, Lane
from bmpa.run.run import Run
from bmpa.run.stream import open_stream

CUTS = (Event("budget", 150, 7), Event("budget", 170, 20), Event("budget", 2010, 11))
SPIRALS = Experiment(DataSource("spirals", 3000), (Lane("bmpa-p"),), budget=20, events=CUTS)


@pytest.fixture(scope="module")
def run():
    stream = open_stream(SPIRALS)
    run = Run(stream, stream.experiment.plan(SPIRALS.lanes[0]), 10**7)
    run.finish()
    return run


@pytest.mark.parametrize(("start", "stop"), [(0, 40), (140, 180), (150, 171), (1999, 2020)])
def test_a_part_has_every_step_and_every_removal(run, start, stop):
    part = DownsampledTrace(run.trace, 3000, 20).part(start, stop)
    for step, stored in enumerate(part.membership(stop).occupants.T, start + 1):
        assert stored[stored >= 0].tolist() == run.learner_at(step).support().ids.tolist()
    errors = run.trace.record.error[start:stop]
    removals = np.flatnonzero(errors)
    np.testing.assert_array_equal(
        part.removal_errors(stop), [start + removals + 1, errors[removals]]
    )


@pytest.mark.parametrize(
    ("steps", "step", "ends"),
    [(100, 30, (0, 100)), (100, 777, (677, 777)), (1000, 2501, (1502, 2502))],
)
def test_the_latest_steps_end_with_the_present_support_set(run, steps, step, ends):
    membership = DownsampledTrace(run.trace, 3000, 20).latest(steps, step).membership(step)
    assert (membership.start, membership.stop) == ends
    stored = membership.occupants[:, -1]
    assert stored[stored >= 0].tolist() == run.learner_at(step).support().ids.tolist()


def test_the_latest_steps_are_enough_for_the_largest_budget():
    assert recent_steps_for(SPIRALS) == 100
    lanes = (Lane("bmpa-p"), Lane("bmpa-o", {"budget": 100}))
    assert recent_steps_for(replace(SPIRALS, lanes=lanes)) == 500
