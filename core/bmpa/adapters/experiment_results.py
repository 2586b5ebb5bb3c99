"""Running an experiment from a Python program, and the results that it gets back."""

from dataclasses import InitVar, dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bmpa.errors import check_type, warn
from bmpa.explain.rounds import describe_round
from bmpa.run.experiment import Experiment
from bmpa.run.notes import stream_notes
from bmpa.run.results import Summary, summarise
from bmpa.run.run import Run
from bmpa.run.stream import open_stream
from bmpa.run.trace import Trace
from bmpa.run.trained_model import TrainedModel, no_model_error, trained_model
from bmpa.types import Value


class _ResultDetails(NamedTuple):
    """What a Result keeps of its run. It holds none of the stream's rows."""

    trace: Trace
    labels: tuple[Value, ...]  # of each class
    model: TrainedModel | None


@dataclass(frozen=True)
class Result(Summary):
    """A Summary with what happened at each step, and the model at the end."""

    predictions: NDArray[Any] = field(repr=False, compare=False)
    # It is no field, so that `as_dict` and a DataFrame of results hold only the figures.
    _details: InitVar[_ResultDetails | None] = None

    def __post_init__(self, _details: _ResultDetails | None) -> None:
        object.__setattr__(self, "_details", _details)  # the dataclass is frozen

    @cached_property
    def trace(self) -> Any:
        """Return a pandas DataFrame with a row for each step."""
        from bmpa.run.data_frames import trace_frame  # this imports pandas

        details: _ResultDetails = vars(self)["_details"]
        return trace_frame(details.trace, details.labels)

    @cached_property
    def membership(self) -> Any:
        """Return a pandas DataFrame with a row for each stay of an example in the support set."""
        from bmpa.run.data_frames import membership_frame

        details: _ResultDetails = vars(self)["_details"]
        return membership_frame(details.trace, details.labels)

    @property
    def model(self) -> TrainedModel:
        """Return the model after the last step, which can `predict` and be saved."""
        details: _ResultDetails = vars(self)["_details"]
        if details.model is None:
            raise no_model_error(self.learner)
        return details.model


def _predictions(run: Run) -> NDArray[Any]:
    """Return the label that the run predicted at each step so far."""
    return np.array(run.stream.dataset.labels)[run.trace.record.prediction[: run.step]]


def run_experiment(experiment: Experiment) -> list[Result]:
    """Run every lane to the end of the stream, in this process.

    Each note that `bmpa run` would print, such as which column was taken for the label, is issued
    as a BmpaWarning.

    Parameters
    ----------
    experiment
        What to run.

    Returns
    -------
    list of Result
        One for each lane, with figures such as `mistake_rate` and `holdout_error`, and with
        `predictions`, `trace`, `membership` and `model`.

    Examples
    --------
    >>> from bmpa import Experiment, run_experiment
    >>> race = Experiment("spirals", ["bmpa-o", "bmpa-p"], budget=20, limit=2000)
    >>> oldest, least_error = run_experiment(race)
    >>> least_error.examples, least_error.support_size
    (2000, 20)
    >>> least_error.mistakes < oldest.mistakes
    True
    """
    check_type(experiment, Experiment, "the experiment", "an Experiment")
    stream = open_stream(experiment)
    plans = [stream.experiment.plan(lane) for lane in experiment.lanes]  # checks them all first
    for note in stream_notes(stream):
        warn(note)
    results = []
    for plan in plans:
        run = Run(stream, plan)
        run.finish()
        if run.spec.by_hand:
            warn(describe_round(stream, plan))
        details = _ResultDetails(run.trace, stream.dataset.labels, trained_model(run, run.learner))
        figures = vars(summarise(run))
        results.append(Result(**figures, predictions=_predictions(run), _details=details))
    return results
