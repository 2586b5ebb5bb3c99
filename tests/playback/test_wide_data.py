"""On wide data, a lane avoids the work that grows with the number of features."""

import tracemalloc

import numpy as np
import pytest

from bmpa import Experiment, Lane
from bmpa.pictures.data_map import DataMap
from bmpa.pictures.model_image import draw_model
from bmpa.run.run import Run
from bmpa.run.stream import open_stream


@pytest.fixture(scope="module")
def stream():
    return open_stream(Experiment("dna", budget=200, limit=400))


def run_of(stream, learner):
    return Run(stream, stream.experiment.plan(Lane(learner)))


def test_a_learner_that_looks_ahead_is_given_a_whole_block_at_least(stream):
    assert run_of(stream, "bmpa-p").steps_in(0) == 48
    assert run_of(stream, "rbp").steps_in(0) == 1


def test_drawing_does_not_copy_the_stored_examples(stream):
    run = run_of(stream, "bmpa-p")
    run.finish()
    data_map = DataMap(stream)
    tracemalloc.start()
    image = draw_model(data_map, run.learner, run.trace, None)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < run.learner.support().points.nbytes / 2
    np.testing.assert_allclose(image.places, data_map.place(stream.x[image.ids]), atol=1e-9)


def test_a_copy_of_the_support_set_outlasts_later_steps(stream):
    run = run_of(stream, "bmpa-o")
    run.advance(300)
    support = run.learner.support()
    run.finish()
    np.testing.assert_array_equal(support.points, stream.x[support.ids])


def test_a_jump_does_not_learn_again_what_was_looked_ahead_to(stream):
    run = run_of(stream, "bmpa-p")  # It has no checkpoints, like a learner too large for them.
    run.look_ahead(300)
    run.approach(350)
    assert run.step == 300
    run.finish()
    straight = run_of(stream, "bmpa-p")
    straight.finish()
    np.testing.assert_array_equal(run.trace.record.prediction, straight.trace.record.prediction)
