"""What a lane has learned, in a form that predicts from raw examples."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bmpa.data.import_report import ColumnUse
from bmpa.data.matching import filled_uses
from bmpa.data.scaling import Scaling
from bmpa.errors import BmpaError, check_path, warn
from bmpa.files import replacing
from bmpa.learners.base import Learner
from bmpa.learners.predictor import FOURIER, Predictor
from bmpa.run.model_file import (
    ModelColumnSchema,
    ModelKernelSchema,
    ModelScalingSchema,
    ModelSchema,
    model_bytes,
    read_model,
)
from bmpa.run.run import Run
from bmpa.types import Floats, Ints, StrPath, Value

HOLDS_ROWS = "The model's points are rows of the data: share it only as you would the data."


@dataclass(frozen=True, eq=False)
class TrainedModel:
    """What a lane has learned. It predicts from raw examples, and learns no further.

    New examples are encoded and scaled as those of its stream were.
    """

    learner: str
    params: Mapping[str, Value]
    examples: int  # how many it had learned
    classes: tuple[Value, ...]
    columns: tuple[ColumnUse, ...] = field(repr=False)  # each column of numbers has a `fill`
    scaling: Scaling = field(repr=False)
    predictor: Predictor = field(repr=False)
    decimal: str | None = field(default=None, repr=False)  # as in Dataset

    @property
    def holds_rows(self) -> bool:
        """Whether its points are stored examples, and not weight vectors or frequencies."""
        predictor = self.predictor
        is_weight_matrix = predictor.kernel == "linear" and np.array_equal(
            predictor.weights, np.eye(len(self.classes))
        )
        return len(predictor.points) > 0 and predictor.kernel != FOURIER and not is_weight_matrix

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return a label for each row of X, which is unscaled.

        A DataFrame's columns are matched by name, and those of an array by position. Whatever is
        filled in or left out is reported as a BmpaWarning.
        """
        from bmpa.data.new_rows import features_of  # this imports pandas

        features, notes = features_of(X, self.columns, self.decimal)
        for note in notes:
            warn(note)
        return np.array(self.classes)[self.class_indices(features)]

    def class_indices(self, features: Floats) -> Ints:
        """Return the index of the predicted class for rows that are encoded but not yet scaled."""
        with np.errstate(over="ignore", invalid="ignore"):
            scores = self.predictor.scores(self.scaling(features))
        if (overflowed := np.flatnonzero(~np.isfinite(scores).all(axis=1))).size:
            raise BmpaError(f"the numbers of example {overflowed[0] + 1:,} overflow the kernel")
        indices: Ints = scores.argmax(axis=1)
        return indices

    def save(self, path: StrPath) -> None:
        """Write the model as JSON, for `load_model` and `bmpa predict`.

        The points of a kernel learner are rows of the training data, or blends of them, and can be
        read from the file. Share it only with those who may see the data.
        """
        check_path(path)
        with replacing(path) as draft:
            draft.write_bytes(model_bytes(self.as_stored(), path))

    def as_stored(self) -> ModelSchema:
        """Return the model as its file holds it."""
        scaling = self.scaling
        predictor = self.predictor
        points, weights = predictor.points, predictor.weights
        if not len(points):  # an empty list would not tell a reader the shapes
            points = np.zeros((1, points.shape[1]))
            weights = np.zeros((1, len(self.classes)))
        return ModelSchema(
            learner=self.learner,
            params=dict(self.params),
            examples=self.examples,
            classes=list(self.classes),
            columns=[
                ModelColumnSchema(use.name, use.role, use.fill, list(use.categories))
                for use in self.columns
            ],
            scaling=ModelScalingSchema(scaling.name, _lists(scaling.centre), _lists(scaling.width)),
            feature_map=1.0 if predictor.feature_map is None else _lists(predictor.feature_map),
            kernel=ModelKernelSchema(predictor.kernel, predictor.gamma, predictor.degree),
            points=_lists(points),
            weights=_lists(weights),
            decimal=self.decimal,
        )


def _lists(numbers: Floats | float) -> Any:
    return np.asarray(numbers).tolist()


def load_model(path: StrPath) -> TrainedModel:
    """Return the model that a file holds. This runs no code from the file, and compiles nothing.

    Parameters
    ----------
    path
        A file from `result.model.save`, `bmpa run --save-model` or the window.

    Returns
    -------
    TrainedModel
        It has `predict(X)` for unscaled rows, `save(path)` and `classes`.

    Examples
    --------
    >>> from bmpa import Experiment, load_model, run_experiment
    >>> X, y = [[40], [3], [55], [5]], ["fern", "moss", "fern", "moss"]
    >>> [result] = run_experiment(Experiment((X, y)))
    >>> result.model.save("plants.json")
    >>> load_model("plants.json").predict([[4], [50]]).tolist()
    ['moss', 'fern']
    """
    stored = read_model(path)
    scaling = stored.scaling
    kernel = stored.kernel
    return TrainedModel(
        stored.learner,
        stored.params,
        stored.examples,
        tuple(stored.classes),
        tuple(
            ColumnUse(column.name, column.role, fill=column.fill, categories=(*column.categories,))
            for column in stored.columns
        ),
        Scaling(scaling.name, np.array(scaling.centre), np.array(scaling.width)),
        Predictor(
            kernel.name,
            np.array(stored.points),
            np.array(stored.weights),
            kernel.gamma,
            kernel.degree,
            np.array(stored.feature_map),
        ),
        stored.decimal,
    )


def trained_model(run: Run, learner: Learner) -> TrainedModel | None:
    """Return the model of a run's learner at some step, or None if that learner gives none."""
    predictor = learner.predictor()
    if predictor is None:
        return None
    dataset = run.stream.dataset
    return TrainedModel(
        run.plan.learner,
        {name: np.asarray(value).item() for name, value in learner.params.items()},
        learner.steps,
        dataset.labels,
        filled_uses(dataset),
        run.stream.scaling,
        predictor,
        dataset.decimal,
    )


def no_model_error(learner: str) -> BmpaError:
    """Return the error for a lane whose model is asked for, although it gives none."""
    return BmpaError(
        f"{learner} is not a built-in learner, so it has no points and weights to save as a model"
    )
