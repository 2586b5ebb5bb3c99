"""Running lanes to the end of their stream, and the figures that sum up how they did."""

import math
from dataclasses import asdict, dataclass
from functools import partial

from bmpa.learners.user.plugin import call_isolated
from bmpa.run.experiment import LanePlan
from bmpa.run.run import Run
from bmpa.run.scores import count_classes
from bmpa.run.stream import Stream
from bmpa.run.trace import Trace
from bmpa.run.trained_model import TrainedModel, no_model_error, trained_model
from bmpa.types import Progress, Value


@dataclass(frozen=True)
class Summary:
    """The figures of one lane after a number of examples."""

    learner: str
    examples: int
    mistakes: int
    mistake_rate: float
    # These three are None where they are not defined, as for a class that has not occurred.
    kappa: float | None
    balanced_accuracy: float | None
    recall: dict[str, float | None]  # by the name of the class
    support_size: int
    seconds: float  # learning alone, without loading or compiling
    memory_bytes: int
    projection_error: float  # summed over the stream
    holdout_error: float | None
    params: dict[str, Value]  # with a budget in bytes, "budget" is the B that fitted
    over_memory_at: int | None  # the step at which it outgrew a budget in bytes
    seen_before: int  # how many of the examples, all of which are counted, were in an earlier pass

    def as_dict(self) -> dict[str, object]:
        """Return the fields by name."""
        return asdict(self)


def summarise(run: Run, step: int | None = None) -> Summary:
    """Return the figures of a run after `step` examples, or else as far as it has come."""
    if step is None:
        step = run.step
    learner = run.learner if step == run.step else run.learner_at(step)
    mistakes = int(run.trace.mistakes[step])
    classes = run.stream.classes
    counts = count_classes(run.stream.y[:step], run.trace.record.prediction[:step], len(classes))
    return Summary(
        learner=run.plan.learner,
        examples=step,
        mistakes=mistakes,
        mistake_rate=mistakes / max(step, 1),
        kappa=_none_if_nan(float(counts.kappa())),
        balanced_accuracy=_none_if_nan(float(counts.balanced_accuracy())),
        recall=dict(zip(classes, map(_none_if_nan, counts.recall().tolist()), strict=True)),
        support_size=learner.support_size,
        seconds=run.seconds * step / max(run.trace.length, 1),
        memory_bytes=learner.memory_bytes(),
        projection_error=float(run.trace.total_error[step]),
        holdout_error=run.holdout_error(learner),
        params={**learner.params, **run.plan.params},
        over_memory_at=run.over_memory_at(step),
        seen_before=run.stream.seen_before(step),
    )


def _none_if_nan(score: float) -> float | None:
    return None if math.isnan(score) else score  # JSON has no NaN


def finish_lane(
    stream: Stream, plan: LanePlan, progress: Progress | None = None, with_model: bool = False
) -> tuple[Summary, Trace, TrainedModel | None]:
    """Run one lane to the end of the stream. A user's rule runs in a child process.

    If the model is asked for and there will be none, this refuses at once.
    """
    return call_isolated([plan.learner], partial(_finish, stream, plan, with_model), progress)


def _finish(
    stream: Stream, plan: LanePlan, with_model: bool, progress: Progress
) -> tuple[Summary, Trace, TrainedModel | None]:
    run = Run(stream, plan)
    if with_model and run.learner.predictor() is None:
        raise no_model_error(plan.learner)
    run.finish(progress)
    return summarise(run), run.trace, trained_model(run, run.learner) if with_model else None
