"""Any registered learner as a River classifier."""

import math
import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from bmpa.adapters.growing_learner import GrowingLearner, check_label
from bmpa.errors import BmpaError, check_type
from bmpa.learners.registry import DEFAULT_LEARNER
from bmpa.types import Floats, Value

if not TYPE_CHECKING and find_spec("river"):
    from river.base import Classifier
else:  # River is optional, and the methods work without it
    Classifier = object


class RiverClassifier(Classifier):
    """An online kernel classifier for River that keeps at most `budget` examples.

    It does not scale features, and warns with a BmpaWarning if they need it.

    Parameters
    ----------
    learner
        Any name that `bmpa list` prints.
    budget
        How many examples may be kept.
    gamma
        The larger, the shorter an example's reach. None picks it from the first 100 examples.
    kernel
        A learner that has no budget, gamma or kernel ignores that argument.
    params
        The learner's other parameters, such as `{"cap": 0.25}`.
    classes
        The labels known in advance. Others may come any time.
    features
        The features known in advance, in the order of their columns. An absent one counts as 0.
    seed
        Seeds the learner's random draws.

    Examples
    --------
    >>> from bmpa import RiverClassifier
    >>> model = RiverClassifier(budget=20)
    >>> for height, kind in [(40, "fern"), (3, "moss"), (55, "fern"), (5, "moss")]:
    ...     model.learn_one({"height": height}, kind)
    >>> model.predict_one({"height": 4})
    'moss'
    """

    def __init__(
        self,
        learner: str = DEFAULT_LEARNER,
        *,
        budget: int = 100,
        gamma: float | None = None,
        kernel: str = "gaussian",
        params: Mapping[str, Value] | None = None,
        classes: Sequence[Hashable] | None = None,
        features: Sequence[Hashable] | None = None,
        seed: int = 0,
    ) -> None:
        check_type(classes, Iterable | None, "classes", "a list of labels")
        check_type(features, Iterable | None, "features", "a list of names")
        self.learner = learner
        self.budget = budget
        self.gamma = gamma
        self.kernel = kernel
        self.params = params
        self.classes = None if classes is None else list(classes)
        self.features = None if features is None else list(features)
        self.seed = seed
        shared = {"budget": budget, "gamma": gamma, "kernel": kernel}
        self._model = GrowingLearner(learner, shared, params, seed)
        self._model.add_classes(self.classes or ())
        for name in self.features or ():
            check_type(name, Hashable, "a feature's name", "text or a number")
        self._columns = _with_columns({}, self.features or ())

    @property
    def _multiclass(self) -> bool:
        return True

    def learn_one(self, x: Mapping[Any, Any] | ArrayLike, y: Hashable) -> None:
        """Learn from one example, whose features and label may be new.

        `x` is a dict, a pandas Series, or a row of numbers in the order of the known features.
        """
        check_label(y)
        x = self._by_name(x)
        columns = self._columns
        if new := x.keys() - columns.keys():
            columns = _with_columns(columns, sorted(new, key=_natural_sort_key))
        row = self._row(x, columns)
        if y not in self._model.class_numbers:
            self._model.add_classes([y])
        self._model.learn(row, np.array([self._model.class_numbers[y]], np.int32))
        self._columns = columns

    def predict_one(self, x: Mapping[Any, Any] | ArrayLike, **kwargs: Any) -> Any:
        """Return the class with the highest score, or None if no class is known yet.

        Features that were never learned from are ignored.
        """
        if not self._model.class_numbers:
            return None
        best = self._model.scores(self._row(self._by_name(x), self._columns)).argmax()
        return list(self._model.class_numbers)[best]

    def predict_proba_one(
        self, x: Mapping[Any, Any] | ArrayLike, **kwargs: Any
    ) -> dict[Any, float]:
        """Return each known class's probability. The largest is that of the predicted class.

        They are a softmax of the scores, whose temperature is fitted as the stream passes.
        """
        if not self._model.class_numbers:
            return {}
        probabilities = self._model.probabilities(self._row(self._by_name(x), self._columns))
        return dict(zip(self._model.class_numbers, probabilities[0].tolist(), strict=True))

    def _by_name(self, x: Any) -> Mapping[Any, Any]:
        """Return an example as a mapping from the names of its features to their values."""
        if isinstance(x, Mapping):
            return x
        values = np.asarray(x, dtype=object)
        if values.ndim != 1:
            raise BmpaError(
                "an example must be a dict or one row of numbers, "
                f"not a {type(x).__name__} of shape {values.shape}"
            )
        names = list(self._columns or range(len(values)))
        if hasattr(x, "keys"):  # a pandas Series has names of its own
            names = list(x.keys())
        if len(names) != len(values):
            raise BmpaError(
                f"the row has {len(values)} values, but there are {len(names)} features"
            )
        if len(set(names)) != len(names):
            raise BmpaError("two features of the row have the same name")
        return dict(zip(names, values, strict=True))

    def _row(self, x: Mapping[Any, Any], columns: Mapping[Hashable, int]) -> Floats:
        values = [0.0] * max(1, len(columns))
        for name, value in x.items():
            try:
                number = float(value)
            except (TypeError, ValueError, OverflowError):
                number = math.nan
            if not math.isfinite(number):
                raise BmpaError(f"feature {name!r} must be a finite number, not {value!r}")
            if name in columns:
                values[columns[name]] = number
        row = np.array([values])
        self._model.check(row)
        return row


def _with_columns(
    columns: Mapping[Hashable, int], names: Iterable[Hashable]
) -> dict[Hashable, int]:
    """Return the column number of each feature, with the new `names` after the known ones."""
    return {name: column for column, name in enumerate(dict.fromkeys([*columns, *names]))}


def _natural_sort_key(name: Hashable) -> tuple[list[str | int], str]:
    """Return a sort key that puts x2 before x10, and does not depend on a dict's order."""
    parts = re.split(r"([0-9]+)", str(name))
    return [int(part) if i % 2 else part for i, part in enumerate(parts)], repr(name)
