"""A learner for streams whose classes and features are not known in advance."""

import pickle
import threading
from collections.abc import Hashable, Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np

from bmpa.adapters.temperature import FittedSoftmax
from bmpa.data.advice import feature_warnings, suggest_gamma
from bmpa.data.limits import MAX_CLASSES
from bmpa.errors import BmpaError, warn
from bmpa.learners.base import Learner
from bmpa.learners.registry import spec_of
from bmpa.types import Floats, Ints

_WARM_UP_ROWS = 100  # defaults that depend on the data are estimated from about this many


def check_label(label: Any) -> None:
    """Raise BmpaError for a label that is missing, or is more than one value."""
    if not isinstance(label, Hashable):
        raise BmpaError(f"a label must be one text or number, not a {type(label).__name__}")
    try:
        is_missing = label is None or bool(label != label)  # only NaN differs from itself
    except TypeError:  # pandas' NA is neither equal to itself nor unequal
        is_missing = True
    if is_missing:
        raise BmpaError(f"cannot learn from an example whose label is {label}")


class GrowingLearner:
    """A learner that is created on the first rows, and widened for new features and classes.

    `class_numbers` maps each label to the number under which the learner knows it.
    """

    def __init__(
        self,
        learner: str,
        shared: Mapping[str, object],
        params: Mapping[str, object] | None,
        seed: object,
    ) -> None:
        if not isinstance(seed, Integral) or not 0 <= int(seed) < 2**32:
            raise BmpaError(f"the seed must be a whole number from 0 to 2^32 − 1, not {seed!r}")
        if not isinstance(params, Mapping | None):
            raise BmpaError(f"params must be a dict such as {{'cap': 1}}, not {params!r}")
        self.spec = spec_of(str(learner))
        self.seed = int(seed)
        wanted = {
            name: value
            for name, value in shared.items()
            if self.spec.has(name) and (name != "gamma" or value is not None)
        }
        wanted |= params or {}
        self.given_params = self.spec.resolve(wanted)
        self._picks_gamma = self.spec.shares("gamma") and "gamma" not in wanted
        if self._picks_gamma:
            del self.given_params["gamma"]
        self.class_numbers: dict[Hashable, int] = {}
        self.learner: Learner | None = None
        self._softmax = FittedSoftmax()
        self._warm_up_examples: tuple[Floats, Ints] | None = np.zeros((0, 0)), np.zeros(0, np.int32)
        self._lock = threading.Lock()  # scoring writes scratch arrays, without the GIL

    def add_classes(self, labels: Iterable[Hashable]) -> None:
        """Number the new labels after the known ones, sorted as the app sorts its classes."""
        labels = list(labels)
        for label in labels:
            check_label(label)
        new: list[Any] = [
            label for label in dict.fromkeys(labels) if label not in self.class_numbers
        ]
        if len(self.class_numbers) + len(new) > MAX_CLASSES:
            raise BmpaError(f"there are over {MAX_CLASSES:,} classes; is the target continuous?")
        try:
            new = sorted(new, key=float)
        except (TypeError, ValueError):
            new = sorted(new, key=str)
        for label in new:
            self.class_numbers[label] = len(self.class_numbers)

    def take_settings_of(self, wanted: "GrowingLearner") -> None:
        """Change to the budget of a blank learner. Raise BmpaError if it differs in more."""
        ours = {"learner": self.spec.name, **self.given_params}
        theirs = {"learner": wanted.spec.name, **wanted.given_params}
        changed = [name for name in ours | theirs if ours.get(name) != theirs.get(name)]
        if changed == ["budget"]:
            budget = int(theirs["budget"])
            with self._lock:
                assert self.learner is not None
                self.learner.set_budget(budget)
                if self.learner.params["budget"] == budget:  # some fix their size at the start
                    self.given_params = wanted.given_params
                    return
        if changed:
            name = changed[0]
            raise BmpaError(
                f"{name} cannot change from {ours.get(name)} to {theirs.get(name)} once "
                f"{self.spec.name} has learned; set it back, or call fit to start afresh"
            )

    def check(self, x: Floats) -> None:
        """Raise BmpaError for rows on which the kernel overflows."""
        self.spec.mean_self_kernel(self.learner.params if self.learner else self.given_params, x)

    def learn(self, x: Floats, y: Ints) -> None:
        """Learn from rows and their class numbers.

        The rows must have passed `check`, and be at least as wide as any before.
        """
        classes = max(2, len(self.class_numbers))  # the first class needs a rival to be learned
        with self._lock:
            if self._warm_up_examples is not None:
                x, y = self._warm_up(self._warm_up_examples, x, y, classes)
            assert self.learner is not None
            if (self.learner.features, self.learner.classes) != (x.shape[1], classes):
                self.learner.widen(x.shape[1], classes)
            self._learn_and_fit_temperature(self.learner, x, y)

    def _learn_and_fit_temperature(self, learner: Learner, x: Floats, y: Ints) -> None:
        """Learn the rows, and stop to score each one that the softmax asks for."""
        first_step = learner.steps
        done = 0
        while (row := self._softmax.next_row - first_step) < len(y):
            if row > done:
                learner.learn(x[done:row], y[done:row])
            self._softmax.observe(learner.scores(x[row : row + 1])[0], y[row])
            done = row
        learner.learn(x[done:], y[done:])

    def _warm_up(
        self, earlier: tuple[Floats, Ints], x: Floats, y: Ints, classes: int
    ) -> tuple[Floats, Ints]:
        """Take in a batch of the first rows, and return the examples that are now to be learned.

        γ, and the defaults that depend on R², the mean of k(x, x), come from the data, for which
        one row is a poor guide. So such a learner starts again with each batch until there are
        enough rows.
        """
        all_x, all_y = x, y
        earlier_x, earlier_y = earlier
        if len(earlier_y):
            new_features = x.shape[1] - earlier_x.shape[1]
            all_x = np.vstack([np.pad(earlier_x, [(0, 0), (0, new_features)]), x])
            all_y = np.concatenate([earlier_y, y])
        params = dict(self.given_params)
        kernel = str(params.get("kernel", "gaussian"))
        if self._picks_gamma:
            params["gamma"] = suggest_gamma(all_x, kernel)
        has_enough_rows = len(all_y) >= _WARM_UP_ROWS
        if has_enough_rows or len(y) > 1:  # a batch may be all that ever comes
            gamma = float(params["gamma"]) if self.spec.shares("gamma") else None
            for warning in feature_warnings(all_x, gamma, kernel):
                warn(warning)
        self._warm_up_examples = None if has_enough_rows else (all_x.copy(), all_y.copy())
        if self.learner is not None and self.learner.params == self.given_params:
            return x, y
        self.learner = self.spec.create(params, all_x, classes, self.seed)
        return all_x, all_y

    def scores(self, x: Floats) -> Floats:
        """Return an array of shape (rows, classes), with the classes in numbered order."""
        scores = np.zeros((len(x), len(self.class_numbers)))
        with self._lock:
            if self.learner is not None:
                learned = self.learner.scores(x)[:, : len(self.class_numbers)]
                scores[:, : learned.shape[1]] = learned
        return scores

    def probabilities(self, x: Floats) -> Floats:
        """Return the probabilities of the classes, laid out as `scores` does."""
        return self._softmax.probabilities(self.scores(x))

    def __getstate__(self) -> bytes:
        """Return the state as bytes, because joblib could otherwise load its arrays read-only."""
        return pickle.dumps({name: value for name, value in vars(self).items() if name != "_lock"})

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(pickle.loads(state), _lock=threading.Lock())
