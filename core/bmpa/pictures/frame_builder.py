"""A lane's frame, made from its run as it stands."""

from dataclasses import replace

import numpy as np

from bmpa.explain.rounds import RoundTracker, over_budget_model
from bmpa.pictures.curves import ENDLESS, axis_end_for, rate_curves, sampled_steps, window_for
from bmpa.pictures.data_map import DataMap
from bmpa.pictures.downsampled_trace import DownsampledTrace
from bmpa.pictures.frames import (
    Curve,
    LaneFrame,
    Membership,
    ModelImage,
    RenderOptions,
    StorageInterval,
)
from bmpa.pictures.line_image import with_bumps
from bmpa.pictures.model_image import close_up, draw_model, weights_image
from bmpa.pictures.score_curves import ScoreCurves, score_steps
from bmpa.run.run import Run
from bmpa.run.trace import Trace
from bmpa.types import Ints

MOST_CONFUSED_CLASSES = 100  # with more classes, there is no confusion matrix
_ERROR_POINTS = 100  # on the curve of the total error, which is smooth


class FrameBuilder:
    """The maker of one run's frames, which keeps what the next frame can reuse."""

    def __init__(self, run_id: int, run: Run, data_map: DataMap) -> None:
        self._run_id = run_id
        self._run = run
        self._data_map = data_map
        self.round_tracker = RoundTracker(run) if run.spec.by_hand else None
        self._stores = run.learner.stored_ids() is not None
        self._downsampled: dict[tuple[int, int], DownsampledTrace] = {}  # by axis end and slots
        # The part that the user has zoomed in on, with what it is a part of and its steps.
        self._zoomed: tuple[DownsampledTrace, tuple[int, int], DownsampledTrace] | None = None
        self._scores = ScoreCurves(run.trace, len(run.stream.classes))
        self._kept_model_image: tuple[RenderOptions, ModelImage] | None = None
        self._confusion: Ints | int = 0
        self._confusion_step = 0  # the steps counted in it

    def build(self, options: RenderOptions) -> LaneFrame:
        """Return the frame of the run's present step. Only the charts shown are drawn."""
        run = self._run
        learner = run.learner
        shown = min(run.step, options.axis_end)
        downsampled = self._downsampled_trace(options.axis_end)
        error_steps = sampled_steps(shown, options.axis_end, _ERROR_POINTS)
        rate_steps = sampled_steps(shown, options.axis_end)
        window = window_for(options.axis_end, options.window)
        rates = rate_curves(run.trace.mistakes, rate_steps, window)
        if options.score:
            steps = score_steps(shown, options)
            rates[options.score] = self._scores.curve(options.score, steps)
        rates["holdout"] = self._holdout_curve(shown, options.exact_holdout)
        budget = learner.params.get("budget")
        game = self.round_tracker.round() if self.round_tracker else None
        is_turn = bool(game and game.is_turn)  # Then one example too many is shown.

        model_image = membership = typical_age = weights = confusion = removal_errors = None
        if options.each_removal:
            part = self._zoomed_part(downsampled, options.time_range, shown)
            removal_errors = part.removal_errors(shown)
        if "model" in options.parts:
            model_image = self._new_or_kept_model_image(options, is_turn)
        if "membership" in options.parts:
            if self._stores:
                membership = self._membership(downsampled, options, shown)
                typical_age = downsampled.typical_age(shown)
            elif (matrix := learner.weight_matrix()) is not None:
                weights = weights_image(matrix)
        if "confusion" in options.parts and learner.classes <= MOST_CONFUSED_CLASSES:
            confusion = self._confusion_matrix()

        return LaneFrame(
            run_id=self._run_id,
            step=run.step,
            options=options,
            trace=run.trace.view(),
            params=dict(learner.params),
            stores=self._stores,
            support_size=learner.support_size + is_turn,
            budget=None if budget is None else int(budget),
            memory_bytes=learner.memory_bytes(),
            over_memory_at=run.over_memory_at(run.step),
            is_black_box=learner.is_black_box,
            seconds_per_example=run.seconds / max(run.trace.length, 1),
            checkpoint_interval=run.checkpoints.interval,
            rates=rates,
            total_error=Curve(error_steps, run.trace.total_error[error_steps]),
            removal_errors=removal_errors,
            model_image=model_image,
            membership=membership,
            typical_age=typical_age,
            weights=weights,
            confusion=confusion,
            storage_interval=self._storage_interval(options.followed),
            round=game,
            importance=learner.importance(),
        )

    def downsample_ahead(self) -> None:
        """Downsample the steps that the run has looked ahead to, so that a jump there is quick."""
        known = self._run.trace.length
        self._downsampled_trace(axis_end_for(known, len(self._run.stream)))
        for (axis_end, _), downsampled in self._downsampled.items():
            downsampled.extend(min(known, axis_end))

    def _new_or_kept_model_image(self, options: RenderOptions, is_turn: bool) -> ModelImage:
        """Return the model's image. In fast play one serves two frames, as only one shows it."""
        kept = self._kept_model_image
        self._kept_model_image = None
        if kept and kept[0] == options and not is_turn:
            return kept[1]
        model_image = self._model_image(options, is_turn)
        if options.fast_play and not is_turn:
            self._kept_model_image = (options, model_image)
        return model_image

    def _model_image(self, options: RenderOptions, is_turn: bool) -> ModelImage:
        """Draw the model. While the user is to choose, that is the one which is over budget."""
        run = self._run
        learner, trace = run.learner, run.trace
        if is_turn:
            # With an empty trace, the removal that a rule would make is not given away.
            learner, trace = over_budget_model(run, run.step), Trace(run.stream.y[:0])
        model_image = draw_model(
            self._data_map, learner, trace, options.followed, options.aspect, options.fast_play
        )
        if options.map_box and self._data_map.is_plane:
            regions = close_up(learner, self._data_map, options.map_box)
            model_image = replace(model_image, close_up=regions)
        elif options.map_box and self._data_map.is_line:
            model_image = with_bumps(model_image, learner, self._data_map, options.map_box)
        return replace(model_image, newcomer=run.step) if is_turn else model_image

    def _downsampled_trace(self, axis_end: int) -> DownsampledTrace:
        plan = self._run.plan
        if "budget" in plan.params:
            largest_budget = max([int(plan.params["budget"]), *plan.budgets.values()])
            slots = min(largest_budget, axis_end)
        elif self._stores:  # the slots grow in the same rare jumps as a time axis
            slots = axis_end_for(self._run.learner.support_size, ENDLESS)
        else:
            slots = 1
        if (axis_end, slots) not in self._downsampled:
            self._downsampled[axis_end, slots] = DownsampledTrace(self._run.trace, axis_end, slots)
        return self._downsampled[axis_end, slots]

    def _membership(self, whole: DownsampledTrace, options: RenderOptions, step: int) -> Membership:
        if options.recent_steps and not options.time_range:
            steps = min(options.recent_steps, len(self._run.stream) or options.recent_steps)
            return whole.latest(steps, step).membership(step)
        return self._zoomed_part(whole, options.time_range, step).membership(step)

    def _zoomed_part(
        self, whole: DownsampledTrace, time_range: tuple[int, int] | None, step: int
    ) -> DownsampledTrace:
        """Return the part in `time_range`, or the whole without one or before the run is there."""
        if time_range is None or step <= time_range[0]:
            return whole
        if self._zoomed is None or self._zoomed[:2] != (whole, time_range):
            self._zoomed = (whole, time_range, whole.part(*time_range))
        return self._zoomed[2]

    def _holdout_curve(self, last_step: int, measure_now: bool) -> Curve:
        run = self._run
        errors = {t: error for t, error in run.trace.holdout_errors.items() if t <= last_step}
        if measure_now and run.step:
            error = run.holdout_error(run.learner)
            if error is not None:
                errors[run.step] = error
        return Curve(np.array(list(errors), np.int64), np.array(list(errors.values())))

    def _confusion_matrix(self) -> Ints:
        """Count true class by predicted class: on any held-out examples, or else on the stream."""
        run = self._run
        classes = run.learner.classes

        def count(labels: Ints, predictions: Ints) -> Ints:
            cells = np.bincount(labels * classes + predictions, minlength=classes**2)
            return cells.reshape(classes, classes)

        if held_out := run.held_out_predictions(run.learner):
            return count(*held_out)
        # Only the steps between the previous frame and this one are counted.
        start, stop = sorted((self._confusion_step, run.step))
        change = count(run.stream.y[start:stop], run.trace.record.prediction[start:stop])
        if run.step < self._confusion_step:
            change = -change
        confusion: Ints = self._confusion + change
        self._confusion = confusion
        self._confusion_step = run.step
        return confusion

    def _storage_interval(self, example: int | None) -> StorageInterval | None:
        run = self._run
        if example is None or example >= run.step or run.trace.record.slot[example] < 0:
            return None
        joined = example + 1
        ids = run.learner.stored_ids()
        if ids is not None and example in ids:
            return StorageInterval(int((ids == example).argmax()), joined, None)
        left = run.trace.removal_step(example) or run.step
        slot = run.trace.record.slot[example]
        for step, cut in run.trace.budget_cuts.items():  # a cut moves examples to other slots
            if step < left and example in cut.ids:
                slot = (cut.ids == example).argmax()
        return StorageInterval(int(slot), joined, left)
