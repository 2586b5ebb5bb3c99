"""This module is the Learner that calls a model's `predict_one` and `learn_one`.

A model gets each example as a dict from the feature's number to its scaled value, and each class
as its number. It may also have `stored()` and `memory_bytes()`; docs/any-learner.md has the rules.
"""

import copy
import operator
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np

from bmpa.errors import BmpaError
from bmpa.learners.base import BudgetCut, Eviction, Learner, LearnerSpec, Setup
from bmpa.learners.operations.log import Model
from bmpa.learners.params import Param
from bmpa.learners.record import Record
from bmpa.learners.user.frozen import FrozenModel
from bmpa.learners.user.keywords import Keyword, python_value
from bmpa.learners.user.seeding import RandomStates, seed_unseeded_parts
from bmpa.learners.user.user_code import UserCode
from bmpa.types import Floats, Ints, Value

_LOSS_OF_A_MISTAKE = 2.0  # the hinge loss, since the predicted class scores 1 and the others 0
_FILLING_ROUNDS = 8  # of half a budget of examples each, to fill a model up
_LEAST_ROUND = 10
_RANDOM_STATES_BYTES = 25_000


class ModelSource(UserCode):
    """A ModelSource makes new models. `load` returns the class, or whatever else makes one."""

    def load(self) -> Any:
        """Return what is called with the keywords to make a model."""
        raise NotImplementedError

    def keyword_value(self, value: Value) -> object:
        """Return what the class is given for a parameter's value."""
        return python_value(value)


@dataclass(frozen=True)
class BlackBoxBuilder:
    """A BlackBoxBuilder is the `build` of a BlackBoxSpec."""

    code: ModelSource
    params: tuple[Param, ...]
    fingerprint: str  # of the code; a study's keys include it, as they do the whole spec

    def __call__(self, setup: Setup) -> Learner:
        make_model = self.code.load()
        keywords = {name: self.code.keyword_value(value) for name, value in setup.params.items()}
        for param in self.params:
            if param.name == "seed":
                keywords.setdefault("seed", setup.seed)
            elif isinstance(param, Keyword) and param.is_required and param.name not in keywords:
                raise self.code.error(f"its parameter {param.name} needs a value")
        with RandomStates.from_seed(setup.seed).in_use(), self.code.running():
            model = make_model(**keywords)
            seed_unseeded_parts(model, setup.seed)
            random_states = RandomStates.now()
        check_methods(model, self.code)
        if setup.classes > 2 and _is_rivers_binary_classifier(model):
            raise self.code.error(
                f"it tells only two classes apart, and this data has {setup.classes}; "
                "make it the classifier of river:multiclass.OneVsRestClassifier"
            )
        return BlackBoxLearner(setup, self.code, model, random_states)


@dataclass(frozen=True)
class BlackBoxSpec(LearnerSpec):
    """A BlackBoxSpec declares a learner of which only the predictions are known."""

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
    """A BlackBoxLearner holds a model, and notes which examples the model says it stores.

    A copy holds the model frozen, until it learns. That keeps checkpoints small.
    """

    def __init__(
        self, setup: Setup, code: UserCode, model: object, random_states: RandomStates
    ) -> None:
        super().__init__(setup)
        self._code = code
        self._live: Any = model  # None in a copy that has not learned yet
        self._frozen: FrozenModel | None = None  # None if the model has changed since
        self._random_states = random_states
        self._tells_size = callable(getattr(model, "memory_bytes", None))
        self._tells_stored = callable(getattr(model, "stored", None))
        # River's factorisation machines fail unless the features' names are text.
        self._wants_text = type(model).__module__.startswith("river.facto.")
        self._wants_counts = _is_rivers_count_classifier(model)
        self._slots: list[int] = []  # the stored examples' ids
        self._cuts: dict[int, BudgetCut] = {}

    def copy(self) -> Self:
        """Return an independent copy."""
        clone = copy.copy(self)  # which takes its attributes from `__getstate__`
        clone.params = dict(self.params)
        return clone

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_frozen": self._freeze(), "_live": None, "_cuts": {}}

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
            return self._freeze().size
        model = self._thaw() if self._live is None else self._live
        with self._code.running():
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
            with self._code.running():
                if self._tells_stored and len(set(spare._live.stored())) >= budget:
                    break
        return largest

    def copy_bytes(self) -> int:
        """Return about how much memory a copy takes."""
        frozen = self._freeze()
        return len(frozen.data) + sum(map(len, frozen.generators)) + _RANDOM_STATES_BYTES

    def _model(self) -> Model:
        raise NotImplementedError("a black box has no compiled step")

    def _learn(self, x: Floats, y: Ints, record: Record) -> None:
        if self._wants_counts and (x < 0).any():
            raise self._code.error(
                "it takes features for counts, and some here are negative; "
                "give it data that has none, with the scaling none, peak or unit"
            )
        if self._live is None:
            self._live = self._thaw()
        model = self._live
        self._frozen = None
        self._cuts = {}
        with self._random_states.in_use():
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
            self._random_states = RandomStates.now()

    def _scores(self, x: Floats, out: Floats) -> None:
        model = self._thaw()  # Predicting may change a model, and must not change the run.
        with self._random_states.in_use():
            for t in range(len(x)):
                with self._code.running():
                    predicted = model.predict_one(self._as_dict(x[t]))
                out[t, self._class_number(predicted)] = 1.0

    def _as_dict(self, row: Floats) -> dict[Any, float]:
        numbers = range(len(row))
        return dict(
            zip(map(str, numbers) if self._wants_text else numbers, row.tolist(), strict=True)
        )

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

    def _freeze(self) -> FrozenModel:
        if self._frozen is None:
            self._frozen = freeze(self._live, self._code)
        return self._frozen

    def _thaw(self) -> Any:
        frozen = self._freeze()
        self._code.load()  # which refuses in a process that must not run the user's file
        with self._code.running():
            return frozen.thaw()


def freeze(model: object, code: UserCode) -> FrozenModel:
    """Return the model's present state, or raise a BmpaError if it cannot be copied."""
    try:
        with code.running():
            return FrozenModel.of(model)
    except BmpaError as error:
        raise BmpaError(f"{error} (a learner must pickle, so that it can be copied)") from None


def _quoted(value: object) -> str:
    return " ".join(repr(value).split())[:40]
