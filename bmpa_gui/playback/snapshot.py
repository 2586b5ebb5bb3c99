"""Turns a run, as it stands, into a lane's frame."""

import numpy as np

from bmpa.run.run import Run
from bmpa.types import Ints
from bmpa_gui.playback.curves import horizon_for, rate_curves, sampled_steps
from bmpa_gui.playback.digest import Digest
from bmpa_gui.playback.frames import Curve, LaneFrame, Look, Stay
from bmpa_gui.playback.portrait import portray, weights_image
from bmpa_gui.playback.scene import Scene
from bmpa_gui.playback.task import Runner

MOST_CONFUSED_CLASSES = 100


class Snapshots:
    def __init__(self, run: Run, scene: Scene, runner: Runner) -> None:
        self._run, self._scene, self._runner = run, scene, runner
        self.stores = run.learner.support() is not None
        self._digests: dict[tuple[int, int], Digest] = {}
        self._counted = 0  # steps in the confusion matrix
        self._counts: Ints | int = 0

    def take(self, look: Look) -> LaneFrame:
        run, rows = self._run, look.rows
        learner, trace, step = run.learner, run.trace, run.step
        shown = min(step, look.horizon)
        steps = sampled_steps(shown, look.horizon, points=100)
        rates = rate_curves(trace.mistakes, shown, look.horizon)
        measured = {t: error for t, error in trace.holdout_errors.items() if t <= shown}
        if look.exact_holdout and step and (error := run.holdout_error(learner)) is not None:
            measured[step] = error
        rates["holdout"] = Curve(np.array([*measured], np.int64), np.array([*measured.values()]))
        digest = self._digest(look.horizon)
        matrix = None if self.stores or "membership" not in rows else learner.weight_matrix()
        budget = learner.params.get("budget")
        return LaneFrame(
            step,
            look,
            run,
            self._runner,
            dict(learner.params),
            self.stores,
            learner.support_size,
            None if budget is None else int(budget),
            learner.memory_bytes(),
            run.seconds / max(trace.length, 1),
            rates,
            Curve(steps, trace.total_error[steps]),
            digest.removal_errors(shown),
            portray(self._scene, learner, trace, look.followed, look.aspect)
            if "model" in rows
            else None,
            digest.membership(shown) if self.stores and "membership" in rows else None,
            None if matrix is None else weights_image(matrix),
            self._confusion() if "confusion" in rows else None,
            self._stay(look.followed),
        )

    def fold_ahead(self) -> None:
        """Digest what the run has looked ahead to, so that a jump there has little left to do."""
        known, length = self._run.trace.length, len(self._run.stream)
        self._digest(horizon_for(known, length)).fold(known)
        for (horizon, _), digest in self._digests.items():
            digest.fold(min(known, horizon))

    def _digest(self, horizon: int) -> Digest:
        plan, size = self._run.plan, self._run.learner.support_size
        if "budget" in plan.params:
            slots = min(max([int(plan.params["budget"]), *plan.budgets.values()]), horizon)
        else:
            slots = horizon_for(size, 2**40) if self.stores else 1
        if (horizon, slots) not in self._digests:
            self._digests[horizon, slots] = Digest(self._run.trace, horizon, slots)
        return self._digests[horizon, slots]

    def _confusion(self) -> Ints | None:
        """True class by predicted class: on the held-out examples if any, else on the stream."""
        run, classes = self._run, self._run.learner.classes
        if classes > MOST_CONFUSED_CLASSES:
            return None

        def count(labels: Ints, guesses: Ints) -> Ints:
            cells = np.bincount(labels * classes + guesses, minlength=classes**2)
            return cells.reshape(classes, classes)

        if held_out := run.held_out_predictions(run.learner):
            return count(*held_out)
        between = slice(*sorted((self._counted, run.step)))
        change = count(run.stream.y[between], run.trace.record.prediction[between])
        self._counts = counts = self._counts + (change if run.step >= self._counted else -change)
        self._counted = run.step
        return counts

    def _stay(self, example: int | None) -> Stay | None:
        run = self._run
        if example is None or example >= run.step or run.trace.record.slot[example] < 0:
            return None
        support = run.learner.support()
        if support is not None and example in support.ids:
            return Stay(int((support.ids == example).argmax()), example + 1, None)
        left = run.trace.departure(example) or run.step
        slot = run.trace.record.slot[example]
        for step, reseating in run.trace.reseatings.items():
            if step < left and example in reseating.ids:
                slot = (reseating.ids == example).argmax()
        return Stay(int(slot), example + 1, left)
