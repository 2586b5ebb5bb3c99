"""The base class of all learners, and the spec that declares one."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bmpa.errors import BmpaError
from bmpa.learners.driver import Driver
from bmpa.learners.operations.kernels import EXPONENTIAL, Kernel, kernel_from, self_kernels
from bmpa.learners.operations.log import Model
from bmpa.learners.params import Param
from bmpa.learners.predictor import Predictor
from bmpa.learners.record import Gauge, Record, blank_record
from bmpa.types import Floats, Ints, Value

# The families in which menus show the rivals of BMPA.
BUDGETED = "Other budgeted learners"
APPROXIMATE = "Kernel approximations"
UNBOUNDED = "No budget"
LINEAR = "Linear"

_LARGEST_SELF_KERNEL = 1e140  # its square must still be a float


@dataclass(frozen=True)
class Setup:
    """All that a learner is told before the stream starts."""

    params: Mapping[str, Value]  # valid; one without a default is absent unless it was given
    features: int
    classes: int
    seed: int = 0
    mean_self_kernel: float = 1.0  # R², the scale of default step sizes
    feature_names: tuple[str, ...] = ()  # if the data has them


@dataclass(frozen=True)
class Support:
    """The stored examples, by slot: scores = k(x, points) @ weights.

    If the learner has learned a metric, the kernel compares `mapped(x)` with `mapped(points)`.
    """

    ids: Ints
    points: Floats  # (size, features)
    weights: Floats  # (size, classes)
    kernel: Kernel
    feature_map: Floats | None = None  # the metric L: a matrix, or a factor for each feature

    def mapped(self, x: Floats) -> Floats:
        """Return L x for each row of x, or x itself if there is no learned metric."""
        if self.feature_map is None:
            return x
        return x @ self.feature_map.T if self.feature_map.ndim == 2 else x * self.feature_map

    @property
    def self_kernels(self) -> Floats:
        """The value k(x, x) of each point."""
        if self.kernel.kind <= EXPONENTIAL:  # which saves a pass over the points
            return np.ones(len(self.ids))
        return self_kernels(self.kernel, np.einsum("ij,ij->i", self.points, self.points))


class Eviction(NamedTuple):
    """A removal that a cut in the budget forced."""

    id: int
    error: float

    @staticmethod
    def logged_in(model: Model) -> "Eviction":
        """Return the removal that an operation has just made on this model."""
        return Eviction(int(model.log.removed), float(model.log.error))


class BudgetCut(NamedTuple):
    """The examples that left without being replaced, and those that remain."""

    evictions: list[Eviction]
    ids: Ints  # by slot


class Learner(ABC):
    """An online classifier, which predicts each example of a stream and then learns from it.

    Its state is plain arrays, and does not depend on how the stream is cut into chunks. A subclass
    names the `driver` of its step, and gives that step its `_model`.

    It may also offer a support set, a weight matrix and a predictor, by overriding `support_view`,
    `weight_matrix` and `predictor`. Each returns None if it is not offered. To show the stages of
    a step, it adds the method of `stages.ShowsStages`.
    """

    driver: Driver

    def __init__(self, setup: Setup) -> None:
        self.params = dict(setup.params)  # a subclass adds the defaults that it works out
        self.features = setup.features
        self.classes = setup.classes
        self.seed = setup.seed
        self.steps = 0
        self.tau = 0.0  # of the last step, if it gave +τ to the label and −τ to the rival

    def learn(self, x: Floats, y: Ints, record: Record | None = None) -> Record:
        """Predict, then learn, each row in turn. Return `record` filled in, or a new one."""
        if record is None:
            record = blank_record(len(y))
        self._learn(_as_compiled(x, np.float64), _as_compiled(y, np.int32), record)
        self.steps += len(y)
        return record

    def scores(self, x: Floats) -> Floats:
        """Return the class scores (rows, classes) that the next prediction would use."""
        out = np.zeros((len(x), self.classes))
        self._scores(_as_compiled(x, np.float64), out)
        return out

    def copy(self) -> Self:
        """Return an independent copy."""
        clone = copy.copy(self)
        for name, value in vars(self).items():
            setattr(clone, name, _copied(value))
        return clone

    def warm_up(self) -> None:
        """Compile now, so that no later call is slow or counts compiling as learning."""
        spare = self.copy()
        x = np.ones((1, self.features))
        spare.learn(x, np.zeros(1, np.int32))
        spare.scores(x)

    @property
    def support_size(self) -> int:
        return 0

    @property
    def block_size(self) -> int:
        """How many examples it prepares together. Learning fewer in a call saves little time."""
        return 1

    @property
    def is_black_box(self) -> bool:
        """Whether only its predictions are known. It scores them 1, slowly, and the rest 0."""
        return False

    def stored_ids(self) -> Ints | None:
        """Return the stored examples' ids by slot. A black box may know these and no weights."""
        view = self.support_view()
        return None if view is None else view.ids

    def unrecorded_removals(self) -> Mapping[int, BudgetCut]:
        """Return, by step, the removals of the latest `learn` that its Record had no room for."""
        return {}

    def copy_bytes(self) -> int:
        """Return about how much memory a copy takes."""
        return _array_bytes(tuple(vars(self).values()))

    def support(self) -> Support | None:
        """Return a copy of the stored examples, or None for a learner that stores none."""
        view = self.support_view()
        return view and replace(view, points=view.points.copy())

    def support_view(self) -> Support | None:
        """Return the same without copying the points, which hold only until the next step."""
        return None

    def importance(self) -> Floats | None:
        """Return how much each feature counts in a learned kernel, or None if it learns none.

        It is 0 for a feature that has been constant, and the mean of the others is 1.
        """
        return None

    def weight_matrix(self) -> Floats | None:
        """Return the weights (classes, features of its own), or None if it stores examples."""
        return None

    def predictor(self) -> Predictor | None:
        """Return plain arrays that predict as the learner does now. A model file holds them."""
        return None

    def set_budget(self, budget: int) -> list[Eviction]:
        """Keep to `budget` from now on. A learner that fixed its size at the start ignores it."""
        return []

    @abstractmethod
    def widen(self, features: int, classes: int) -> None:
        """Make room for further features (zero so far) and classes, after the present ones."""

    @abstractmethod
    def memory_bytes(self) -> int:
        """Return the size of the numbers that the algorithm needs now, without scratch space."""

    def memory_bytes_when_full(self) -> int:
        """Return the most that `memory_bytes` can come to with the learner's budget.

        This decides which B fits a budget in bytes. A learner that grows must override it.
        """
        return self.memory_bytes()

    @abstractmethod
    def _model(self) -> Model:
        """Return the named tuple for the step: this learner's own arrays, and a new log."""

    @abstractmethod
    def _scores(self, x: Floats, out: Floats) -> None:
        """Set each row of out to the class scores of that row of x."""

    def _learn(self, x: Floats, y: Ints, record: Record) -> None:
        self._run(x, y, self.steps, record)

    def _run(self, x: Floats, y: Ints, first: int, record: Record) -> int:
        """Learn from step `first` on, and return the number of rows: all, unless a step pauses."""
        model = self._model()
        done = self.driver.run(model, x, y, first, record)
        self.tau = float(model.log.tau)
        return done


def _copied(value: Any) -> Any:
    """Return a deep copy, several times as fast as `deepcopy` does for named tuples of arrays."""
    if isinstance(value, int | float):
        return value
    if isinstance(value, np.ndarray):
        return value.copy(order="K")
    if isinstance(value, tuple) and hasattr(value, "_make"):
        return value._make(map(_copied, value))
    return copy.deepcopy(value)


def _array_bytes(value: object) -> int:
    if isinstance(value, tuple):
        return sum(map(_array_bytes, value))
    return value.nbytes if isinstance(value, np.ndarray) else 0


def _as_compiled(array: NDArray[Any], dtype: type) -> NDArray[Any]:
    """Return the array writable, in C order and of this type. Any other would be compiled anew."""
    array = np.ascontiguousarray(array, dtype)
    return array if array.flags.writeable else array.copy()


def never_random(params: Mapping[str, object]) -> bool:
    """Return False. This is the `is_random` of a learner that makes no random draws."""
    return False


def always_random(params: Mapping[str, object]) -> bool:
    """Return True. This is the `is_random` of a learner that draws whatever its parameters."""
    return True


def why_theorem_fails(params: Mapping[str, object]) -> str:
    """Return why Theorem 1 of Wu, Lu and Hang (2020) fails with these parameters, or "".

    This is the `bound` of MPA, and of BMPA with any removal rule.
    """
    if "cap" in params:
        return (
            "The theorem does not hold with a cap: it needs each update to remove the whole loss."
        )
    if not params.get("project", True):
        return "The theorem does not hold without projection: a dropped example can cost more."
    return ""


@dataclass(frozen=True)
class LearnerSpec:
    """The declaration of a learner. Menus, controls and the command line follow from it."""

    name: str  # on the command line
    title: str  # on a lane
    family: str  # the group in menus
    summary: str
    params: tuple[Param, ...]
    build: Callable[[Setup], Learner]
    unbounded: bool = False  # its support set, and so its time a step, grows with the stream
    plugin: str | None = None  # the user's file that it was loaded from
    by_hand: bool = False  # the user chooses its removals, which are events of the experiment
    logits: bool = False  # its scores are logits, so its errors are not on the others' scale
    primal: bool = False  # with the linear kernel it keeps a weight matrix, and no examples
    # If it offers the mistake bound: gives the reason why that fails for some parameters, or "".
    bound: Callable[[Mapping[str, object]], str] | None = None
    # Says whether it makes random draws with some parameters, so that its seed matters.
    is_random: Callable[[Mapping[str, object]], bool] = never_random
    gauge: Gauge | None = None  # what the `gauge` of its record means, if it reports one

    @property
    def is_black_box(self) -> bool:
        """Whether it is a model with `predict_one` and `learn_one`, such as one of River's."""
        return False

    @property
    def is_external(self) -> bool:
        """Whether it runs code from outside this package, and so belongs in a child process."""
        return self.plugin is not None or self.is_black_box

    def grows(self, params: Mapping[str, object]) -> bool:
        """Return whether the learner is unbounded with these parameters."""
        return self.unbounded and not (self.primal and params.get("kernel") == "linear")

    def param(self, name: str) -> Param:
        """Return the parameter of this name, or raise a BmpaError that lists those there are."""
        for param in self.params:
            if param.name == name:
                return param
        known = ", ".join(param.name for param in self.params) or "none"
        raise BmpaError(f"{self.name} has no parameter {name!r} (it has: {known})")

    def has(self, name: str) -> bool:
        """Return whether the learner has a parameter of this name."""
        return any(param.name == name for param in self.params)

    def shares(self, name: str) -> bool:
        """Return whether the learner takes the experiment's "budget", "gamma" or "kernel"."""
        return self.has(name)

    def least_budget(self, classes: int) -> int:
        """Return the smallest budget that is worth running when a memory decides the budget."""
        return 1

    def fitted(self, largest_budget: Callable[[Mapping[str, Value]], int]) -> dict[str, Value]:
        """Return the budget, and any other parameters, that use a memory best.

        `largest_budget` says which budget fits with some parameters changed, or 0 if none does.
        """
        return {"budget": largest_budget({})}

    def resolve(self, given: Mapping[str, object]) -> dict[str, Value]:
        """Check the given values, and return them together with the other parameters' defaults."""
        params = {p.name: p.default for p in self.params if p.default is not None}
        for name, value in given.items():
            param = self.param(name)
            if param.default is None and (value is None or str(value) == param.unset):
                continue
            try:
                params[name] = param.parse(value)
            except BmpaError as error:
                raise BmpaError(f"{self.name}: {error}") from None
        return params

    def create(
        self,
        given: Mapping[str, object],
        x: Floats,
        classes: int,
        seed: int = 0,
        feature_names: tuple[str, ...] = (),
    ) -> Learner:
        """Return a blank learner for data like x, of which only the width and norms are used."""
        params = self.resolve(given)
        mean = self.mean_self_kernel(params, x)
        return self.build(Setup(params, x.shape[1], classes, seed, mean, feature_names))

    def mean_self_kernel(self, params: Mapping[str, Value], x: Floats) -> float:
        """Return R², or 1 if the rows are all as good as zero. Refuse rows that are too large."""
        with np.errstate(over="ignore"):
            diagonal = self_kernels(kernel_from(params), np.einsum("ij,ij->i", x, x))
        if diagonal.max(initial=0.0) > _LARGEST_SELF_KERNEL:
            raise BmpaError(
                f"{self.name}: the kernel overflows on this data; "
                "scale the features, or lower γ or the degree"
            )
        return float(diagonal.mean()) if (diagonal > 1 / _LARGEST_SELF_KERNEL).any() else 1.0
