"""A learner's stages, its τ and its bound are its own to declare."""

from typing import NamedTuple

import numpy as np
import pytest

from bmpa.data.dataset import DataSource
from bmpa.explain.step_explanation import explain_step
from bmpa.learners.base import LearnerSpec
from bmpa.learners.compiler.jit import inlined
from bmpa.learners.driver import Driver
from bmpa.learners.kernel_learner import KernelLearner
from bmpa.learners.operations.log import StepLog, new_log
from bmpa.learners.operations.margin import best_other, predict_and_suffer_loss
from bmpa.learners.operations.store import Store, add_example, scores
from bmpa.learners.params import KERNEL_PARAMS
from bmpa.learners.registry import LEARNERS, spec_of
from bmpa.learners.stages import Stages, update_stage
from bmpa.run.experiment import Experiment, Lane
from bmpa.run.run import Run
from bmpa.run.stream import open_stream
from bmpa.study.bound import why_no_bound


def take_step(learner, x, y):
    """Let the learner take one step, and return that step's stages and record."""
    before = learner.copy()
    record = learner.learn(x[None], np.array([y]))
    return before.stages(x, y, learner, record), record


@pytest.mark.parametrize("gamma", [2, 100])  # the narrow kernel makes costs tie to the last bit
@pytest.mark.parametrize("name", ["bmpa-o", "bmpa-s", "bmpa-p"])
def test_the_pick_that_the_stages_show_is_the_one_that_is_removed(name, gamma):
    random = np.random.RandomState(1)
    x = random.uniform(-1, 1, (300, 3))
    y = random.randint(3, size=300)
    learner = spec_of(name).create({"budget": 9, "gamma": gamma}, x, 3)
    removals = 0
    for row, label in zip(x, y, strict=True):
        stages, record = take_step(learner, row, label)
        if record.removed[0] < 0:
            assert stages.removal is None
            continue
        removals += 1
        costs = stages.costs
        assert costs.picks[name] == record.removed[0]
        assert costs.projected[costs.ids == record.removed[0]] == pytest.approx(record.error, 1e-5)
        support = stages.update.model.support()
        norms = dict(zip(support.ids, np.linalg.norm(support.weights, axis=1), strict=True))
        assert costs.dropped == pytest.approx([norms[example] for example in costs.ids])
    assert removals > 100


def test_the_first_step_has_no_costs():
    learner = spec_of("bmpa-s").create({}, np.ones((1, 2)), 2)
    stages, _ = take_step(learner, np.ones(2), 0)
    assert stages.costs is None
    assert stages.update.tau == learner.tau == 0.5


class HalfStepModel(NamedTuple):
    store: Store
    log: StepLog


@inlined
def half_step(model, x, y):
    f = scores(model, x)
    rival = best_other(f, y)
    loss = predict_and_suffer_loss(model, f, y, rival)
    if loss > 0.0:
        add_example(model, x, y, rival, loss / 4.0)


class SilentHalfStep(KernelLearner):
    driver = Driver(half_step)

    def _model(self):
        return HalfStepModel(self.store, new_log())


class HalfStep(SilentHalfStep):
    def stages(self, x, y, after, record):
        return Stages(update_stage(self, after, x, y))


def run_of_new_learner(build, **declared):
    LEARNERS["half"] = LearnerSpec("half", "Half", "New", "Half.", KERNEL_PARAMS, build, **declared)
    lane = Lane("half")
    stream = open_stream(Experiment(DataSource("spirals", 30), (lane,)))
    run = Run(stream, stream.experiment.plan(lane))
    run.finish()
    return run


def test_a_new_learner_that_declares_stages_gets_them_with_its_own_tau():
    run = run_of_new_learner(HalfStep)
    taus = [explain_step(run, step).update.tau for step in range(1, 31)]
    assert taus == pytest.approx(run.trace.record.loss[:30] / 4)
    assert any(taus)


def test_a_new_learner_offers_no_stages_and_no_bound_unless_it_declares_them():
    run = run_of_new_learner(SilentHalfStep)
    assert explain_step(run, 5).update is None
    assert why_no_bound(run.plan)
    run = run_of_new_learner(SilentHalfStep, bound=lambda params: "")
    assert not why_no_bound(run.plan)
