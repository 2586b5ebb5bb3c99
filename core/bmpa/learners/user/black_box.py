"""The learner that calls a model's `predict_one` and `learn_one`.

A model gets each example as a dict of scaled values (see feature_keys.py), and each class as its
number. It may also have `stored()` and `memory_bytes()`.
"""

import copy
import operator
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np

from bmpa.learners.base import BudgetCut, Eviction, Learner, LearnerSpec, Setup
from bmpa.learners.operations.log import Model
from bmpa.learners.params import Param
from bmpa.learners.record import Record
from bmpa.learners.user.feature_keys import names_to_give
from bmpa.learners.user.keywords import Keyword, python_value
from bmpa.learners.user.run_state import RunState
from bmpa.learners.user.seeding import seed_unseeded_parts
from bmpa.learners.user.user_code import UserCode
from bmpa.types import Floats, Ints, Value

_LOSS_OF_A_MISTAKE = 2.0  # the hinge loss, since the predicted class scores 1 and the others 0
_FILLING_ROUNDS = 8  # of half a budget of examples each, to fill a model up
_LEAST_ROUND = 10


class ModelSource(UserCode):
    """A maker of new models. `load` returns the class, or whatever else makes one."""

    def load(self) -> Any:
        """Return what is called with the keywords to make a model."""
        raise NotImplementedError

    def keyword_value(self, value: Value) -> object:
        """Return what the class is given for a parameter's value."""
        return python_value(value)


@dataclass(frozen=True)
class BlackBoxBuilder:
    """The `build` of a BlackBoxSpec."""

    code: ModelSource
    params: tuple[Param, ...]
    fingerprint: str  # of the code; a study's keys include it, as they do the whole spec

    def __call__(self, setup: Setup) -> Learner:
        keywords = {name: self.code.keyword_value(value) for name, value in setup.params.items()}
        for param in self.params:
            if param.name == "seed":
                keywords.setdefault("seed", setup.seed)
            elif isinstance(param, Keyword) and param.is_required and param.name not in keywords:
                raise self.code.error(f"its parameter {param.name} needs a value")

        def make_model() -> object:
            factory = self.code.load()
            with self.code.running():
                model = factory(**keywords)
                seed_unseeded_parts(model, setup.seed)
            check_methods(model, self.code)
            if setup.classes > 2 and _is_rivers_binary_classifier(model):
                raise self.code.error(
                    f"it tells only two classes apart, and this data has {setup.classes}; "
                    "make it the classifier of river:multiclass.OneVsRestClassifier"
                )
            return model

        return BlackBoxLearner(setup, self.code, RunState(self.code, setup.seed, make_model))


@dataclass(frozen=True)
class BlackBoxSpec(LearnerSpec):
    """The declaration of a learner of which only the predictions are known."""

    @property
    def is_black_box(self) -> bool:
        return True

    def shares(self, name: str) -> bool:
        """Return whether the parameter is a shared one, and not just a keyword of that name."""
        return self.has(name) and not isinstance(self.param(name), Keyword)

    def mean_self_kernel(self, params: Mapping[str, Value], x: Floats) -> float:
        """Return 1, since its kernel is unknown, if it has one."""
        return 1.0


def check_methods(model: object, code: UserCode) -> None:
    """Raise a BmpaError unless the model, or its class, has the two methods that it needs."""
    for method in ("predict_one(x)", "learn_one(x, y)"):
        if not callable(getattr(model, method.partition("(")[0], None)):
            raise code.error(f"a learner must have the method {method}")


def _is_rivers_binary_classifier(model: object) -> bool:
    # A user's subclass inherits False from River's base class, whatever it can do.
    is_rivers = type(model).__module__.startswith("river.")
    return is_rivers and not getattr(model, "_multiclass", True)


def _is_rivers_count_classifier(model: object) -> bool:
    # These two take logarithms of the features' sums, and say only "math domain error".
    modules = ("river.naive_bayes.multinomial", "river.naive_bayes.complement")
    return type(model).__module__ in modules


class BlackBoxLearner(Learner):
    """A user's model as a learner, with a note of which examples the model says it stores."""

    def __init__(self, setup: Setup, code: UserCode, state: RunState) -> None:
        super().__init__(setup)
        self._code = code
        self._state = state
        self._names = names_to_give(state, code, setup.feature_names)
        with state.reading() as model:
            self._tells_size = callable(getattr(model, "memory_bytes", None))
            self._tells_stored = callable(getattr(model, "stored", None))
        # River's factorisation machines fail unless the features' names are text.
        self._wants_text = type(model).__module__.startswith("river.facto.")
        self._wants_counts = _is_rivers_count_classifier(model)
        self._slots: list[int] = []  # the stored examples' ids
        self._cuts: dict[int, BudgetCut] = {}

    def copy(self) -> Self:
        """Return an independent copy."""
        clone = copy.copy(self)
        clone.params = dict(self.params)
        clone._state = self._state.copy()
        clone._cuts = {}
        return clone

    def warm_up(self) -> None:
        """Do nothing, as there is nothing to compile."""

    @property
    def support_size(self) -> int:
        return len(self._slots)

    @property
    def is_black_box(self) -> bool:
        return True

    def stored_ids(self) -> Ints | None:
        """Return the examples that the model says it stores, or None if it does not say."""
        return np.array(self._slots, np.int32) if self._tells_stored else None

    def unrecorded_removals(self) -> Mapping[int, BudgetCut]:
        """Return the removals of the latest `learn` that made no room for a newcomer."""
        return self._cuts

    def widen(self, features: int, classes: int) -> None:
        """Note the new numbers. A model finds new features and classes by itself."""
        self.features = features
        self.classes = classes

    def memory_bytes(self) -> int:
        """Return the size that the model states, or else that of its pickle."""
        if not self._tells_size:
            return self._state.size()
        with self._state.reading() as model, self._code.running():
            size = model.memory_bytes()
        if not isinstance(size, Real) or not 0 <= float(size) < np.inf:
            raise self._code.error(f"memory_bytes must return a number, not {_quoted(size)}")
        return int(float(size))

    def memory_bytes_when_full(self) -> int:
        """Return the largest size of a copy that learns noise, which soon fills any budget."""
        budget = int(self.params["budget"])
        rows = max(_LEAST_ROUND, budget // 2)
        draws = np.random.RandomState(0)
        spare = self.copy()
        spare._tells_stored = False  # Asking after every step would take as long as learning.
        largest = 0
        for _ in range(_FILLING_ROUNDS):
            x = draws.uniform(-1, 1, (rows, self.features))
            spare.learn(x, draws.randint(self.classes, size=rows))
            largest = max(largest, spare.memory_bytes())
            with spare._state.reading() as model, self._code.running():
                if self._tells_stored and len(set(model.stored())) >= budget:
                    break
        return largest

    def copy_bytes(self) -> int:
        """Return about how much memory a copy takes."""
        return self._state.copy_bytes()

    def _model(self) -> Model:
        raise NotImplementedError("a black box has no compiled step")

    def _learn(self, x: Floats, y: Ints, record: Record) -> None:
        if self._wants_counts and (x < 0).any():
            raise self._code.error(
                "it takes features for counts, and some here are negative; "
                "give it data that has none, with the scaling none, peak or unit"
            )
        self._cuts = {}
        with self._state.changing() as model:
            for t, label in enumerate(y.tolist()):
                example = self._as_dict(x[t])
                with self._code.running():
                    predicted = model.predict_one(example)
                    model.learn_one(example, label)
                    stored = (
                        set(map(operator.index, model.stored())) if self._tells_stored else None
                    )
                record.prediction[t] = prediction = self._class_number(predicted)
                record.loss[t] = 0.0 if prediction == label else _LOSS_OF_A_MISTAKE
                if stored is not None:
                    record.slot[t], record.removed[t] = self._note_stored(stored, self.steps + t)

    def _scores(self, x: Floats, out: Floats) -> None:
        # Predicting may change a model, and must not change the run.
        with self._state.copy().reading() as model:
            for t in range(len(x)):
                with self._code.running():
                    predicted = model.predict_one(self._as_dict(x[t]))
                out[t, self._class_number(predicted)] = 1.0

    def _as_dict(self, row: Floats) -> dict[Any, float]:
        numbers = range(len(row))
        keys = self._names or (map(str, numbers) if self._wants_text else numbers)
        return dict(zip(keys, row.tolist(), strict=True))

    def _class_number(self, predicted: Any) -> int:
        if predicted is None:
            return 0
        if isinstance(predicted, Real | np.bool_) and predicted in range(self.classes):
            return int(float(predicted))
        raise self._code.error(
            f"predict_one must return None or a class from 0 to {self.classes - 1}, "
            f"as learn_one is given them, not {_quoted(predicted)}"
        )

    def _note_stored(self, stored: set[int], step: int) -> tuple[int, int]:
        """Give each stored example a slot. Return the newcomer's, and the id that had it, or -1."""
        if unknown := stored.difference(self._slots, [step]):
            raise self._code.error(
                f"stored() returned {min(unknown)} after example {step}; it must return the "
                "numbers of the examples that are still stored, counted from 0"
            )
        has_newcomer = step in stored
        if not has_newcomer and len(stored) == len(self._slots):
            return -1, -1
        slots = list(self._slots)  # A copy of this learner may share the old list.
        gone = [example for example in slots if example not in stored]
        slot = removed = -1
        if has_newcomer and gone:
            removed = gone.pop(0)
            slot = slots.index(removed)
            slots[slot] = step
        elif has_newcomer:
            slot = len(slots)
            slots.append(step)
        if gone:
            slots = [example for example in slots if example in stored]
            evictions = [Eviction(example, 0.0) for example in gone]
            self._cuts[step + 1] = BudgetCut(evictions, np.array(slots, np.int32))
        self._slots = slots
        return slot, removed


def _quoted(value: object) -> str:
    return " ".join(repr(value).split())[:40]
