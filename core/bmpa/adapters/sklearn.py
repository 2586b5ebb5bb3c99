"""Any registered learner as a scikit-learn classifier."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets, unique_labels
from sklearn.utils.validation import check_is_fitted, validate_data

from bmpa.adapters.growing_learner import GrowingLearner, check_label
from bmpa.data.advice import ORDER_WARNING, SHUFFLED_NOTE, is_sorted_by_class
from bmpa.errors import BmpaError, check_type, warn
from bmpa.learners.registry import DEFAULT_LEARNER
from bmpa.types import Floats, Ints, Value

_PARAM_PREFIX = "params__"
_ROW_FORMAT = {"accept_sparse": "csr", "dtype": np.float64}


class BMPAClassifier(ClassifierMixin, BaseEstimator):
    """An online kernel classifier for scikit-learn that keeps at most `budget` examples.

    It does not scale features, and warns with a BmpaWarning if they need it.

    Parameters
    ----------
    learner : str, default="bmpa-p"
        Any name that `bmpa list` prints.
    budget : int, default=100
        How many examples may be kept.
    gamma : float or None, default=None
        The larger, the shorter an example's reach. None picks it as the app does for a file: from
        all rows in `fit`, and from the batches up to the 100th row in `partial_fit`.
    kernel : {"gaussian", "exponential", "polynomial", "linear"}, default="gaussian"
        A learner that has no budget, gamma or kernel ignores that argument.
    params : dict, default=None
        The learner's other parameters, such as ``{"cap": 0.25}``.
    shuffle : bool or None, default=None
        Whether `fit` takes the rows in a random order. None does so if they are sorted by class.
    random_state : int, RandomState or None, default=0
        Seeds that order, and the learner's own draws.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels known so far, sorted.
    params_ : dict
        All the learner's parameters, with the defaults that it worked out from the data.
    support_vectors_ : ndarray of shape (n_stored, n_features)
        The stored examples; none for a learner that keeps only weights.
    n_features_in_ : int
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Only if X had column names.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from bmpa import BMPAClassifier
    >>> X, y = load_digits(return_X_y=True)
    >>> model = BMPAClassifier(budget=100).fit(X[:1500], y[:1500])
    >>> model.support_vectors_.shape
    (100, 64)
    >>> model.score(X[1500:], y[1500:]) > 0.85
    True
    """

    def __init__(
        self,
        learner: str = DEFAULT_LEARNER,
        *,
        budget: int = 100,
        gamma: float | None = None,
        kernel: str = "gaussian",
        params: Mapping[str, Value] | None = None,
        shuffle: bool | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.learner = learner
        self.budget = budget
        self.gamma = gamma
        self.kernel = kernel
        self.params = params
        self.shuffle = shuffle
        self.random_state = random_state
        self.classes_: NDArray[Any]

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Forget everything, then make one pass over the rows."""
        check_type(self.shuffle, Integral | np.bool_ | None, "shuffle", "True or False")
        if hasattr(self, "classes_"):
            del self.classes_
        return self._learn(X, y, None, is_all_data=True)

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Learn from more rows, in order. `classes` is optional: new labels may come any time.

        A new `budget` is applied from here on. Any other new parameter of the learner is refused.
        """
        return self._learn(X, y, classes, is_all_data=False)

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return scores of shape (n_samples, n_classes).

        With two classes, return the second's score minus the first's, of shape (n_samples,).
        """
        scores = self._scores(X)[:, self._columns]
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the class with the highest score for each row."""
        best = self._scores(X).argmax(axis=1)
        labels: NDArray[Any] = self.classes_[np.argsort(self._columns)[best]]
        return labels

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return probabilities of shape (n_samples, n_classes), in the order of `classes_`.

        They are a softmax of the scores, whose temperature is fitted as the rows are learned.
        The largest in each row is that of the predicted class.
        """
        x = self._checked_rows(X)
        return self._model.probabilities(x)[:, self._columns]

    def set_params(self, **params: Any) -> Self:
        """Set parameters. `params__cap=1` sets one of the learner's own, as a grid search would."""
        own = {}
        for name in list(params):
            if name.startswith(_PARAM_PREFIX):
                own[name.removeprefix(_PARAM_PREFIX)] = params.pop(name)
        super().set_params(**params)
        if own:
            self.params = {**(self.params or {}), **own}
        return self

    @property
    def support_vectors_(self) -> Floats:
        """Return the stored examples, one in each row."""
        check_is_fitted(self)
        support = self._model.learner and self._model.learner.support()
        return support.points if support else np.zeros((0, self.n_features_in_))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _learn(
        self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None, is_all_data: bool
    ) -> Self:
        first = not hasattr(self, "classes_")
        _check_labels(y)
        _check_labels(classes)
        with _as_bmpa_errors():
            rows, labels = validate_data(self, X, y, reset=first, **_ROW_FORMAT)
            check_classification_targets(labels)
            batch_classes, codes = np.unique(labels, return_inverse=True)
            groups = [batch_classes, classes, None if first else self.classes_]
            known = [np.asarray(group) for group in groups if group is not None]
            unique_labels(*known)  # refuses a mix of texts and numbers
        if first:
            self._model = self._new_model(self._new_seed())
        else:
            self._apply_changed_params()
        model = self._model
        x = _dense(rows)
        model.check(x)
        all_classes = np.unique(np.concatenate(known))
        model.add_classes(all_classes.tolist())
        numbers = np.array([model.class_numbers[label] for label in batch_classes.tolist()])[codes]
        shuffle = is_all_data and self._shuffles(codes)
        order = np.random.RandomState(model.seed).permutation(len(x)) if shuffle else slice(None)
        model.learn(x[order], numbers[order])
        assert model.learner is not None
        self.classes_ = all_classes
        self.params_ = dict(model.learner.params)
        self._columns = np.array([model.class_numbers[label] for label in all_classes.tolist()])
        return self

    def _shuffles(self, classes: Ints) -> bool:
        """Return whether `fit` shuffles rows with these classes. Warn if they are sorted."""
        if self.shuffle or not is_sorted_by_class(classes):
            return bool(self.shuffle)
        warn(SHUFFLED_NOTE if self.shuffle is None else ORDER_WARNING)
        return self.shuffle is None

    def _apply_changed_params(self) -> None:
        seed = self._model.seed
        if isinstance(self.random_state, Integral) and int(self.random_state) != seed:
            raise BmpaError(
                "random_state cannot change once the classifier has learned; "
                "set it back, or call fit to start afresh"
            )
        self._model.take_settings_of(self._new_model(seed))

    def _new_seed(self) -> object:
        if isinstance(self.random_state, Integral):
            return self.random_state
        allowed = np.random.RandomState | None
        check_type(self.random_state, allowed, "random_state", "a whole number or a RandomState")
        return check_random_state(self.random_state).randint(2**31 - 1)

    def _new_model(self, seed: object) -> GrowingLearner:
        shared = {"budget": self.budget, "gamma": self.gamma, "kernel": self.kernel}
        return GrowingLearner(self.learner, shared, self.params, seed)

    def _scores(self, X: ArrayLike) -> Floats:
        x = self._checked_rows(X)
        return self._model.scores(x)

    def _checked_rows(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        with _as_bmpa_errors():
            x = _dense(validate_data(self, X, reset=False, **_ROW_FORMAT))
        self._model.check(x)
        return x


class _WrongTypeError(BmpaError, TypeError):
    """A BmpaError that is also the TypeError that scikit-learn's conventions ask for."""


@contextmanager
def _as_bmpa_errors() -> Iterator[None]:
    """Raise scikit-learn's complaints about the input as BmpaErrors, in its own words."""
    try:
        yield
    except TypeError as error:
        raise _WrongTypeError(str(error)) from error
    except ValueError as error:
        raise BmpaError(str(error)) from error


def _check_labels(labels: ArrayLike | None) -> None:
    """Refuse a missing label among texts, on which scikit-learn fails, or which it calls "nan"."""
    kind = getattr(getattr(labels, "dtype", None), "kind", "O")
    if labels is not None and kind == "O":
        for label in np.asarray(labels, dtype=object).flat:
            check_label(label)


def _dense(rows: Any) -> Floats:
    dense: Floats = rows.toarray() if hasattr(rows, "toarray") else rows
    return dense
