"""An experiment says what to run: the data, the lanes that learn from it, and any events."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple

import numpy as np
from msgspec import Meta, Struct

from bmpa.data.catalogue import CATALOGUE
from bmpa.data.dataset import DRAWING, Dataset, DataSource
from bmpa.data.defaults import default_gamma
from bmpa.data.scaling import SCALINGS
from bmpa.errors import BmpaError, check_type
from bmpa.learners.params import BUDGET, GAMMA, KERNEL, MEMORY
from bmpa.learners.registry import DEFAULT_LEARNER, LEARNERS, spec_of
from bmpa.learners.user.user_models import register_model
from bmpa.types import Value
from bmpa.validation import validate

ORDERS = {
    "file": "The examples arrive as they were stored or made.",
    "shuffle": "The examples arrive in a random order, set by the seed.",
    "class": "The examples arrive one class after another.",
}
SHARED_PARAMS = (BUDGET, GAMMA, KERNEL)
LARGEST_SEED = 2**32 - 1
LARGEST_STEP = 2**31 - 2
_EVENT_TEXTS = {
    "budget": "budget set to {amount:,}",
    "outliers": "{amount:,} outliers added",
    "flip": "{amount:,} labels flipped",
    "point": "a point added",
    "remove": "you forgot example {amount:,}",
}

StepNumber = Annotated[int, Meta(ge=0, le=LARGEST_STEP)]
_Coordinate = Annotated[
    Annotated[float, Meta(gt=-1e60, lt=1e60)] | bool, Meta(description="a finite number")
]
_Fraction = Annotated[float, Meta(ge=0, lt=1, description="a fraction from 0 to below 1")]
if TYPE_CHECKING:  # mypy cannot follow a Literal that is made from a table
    _EventKind = str
    _OrderName = str
    _ScalingName = str
else:
    _EventKind = Literal[*_EVENT_TEXTS]
    _OrderName = Literal[*ORDERS]
    _ScalingName = Literal[*SCALINGS]


class EventSchema(Struct, forbid_unknown_fields=True):
    """This schema says what an Event may hold, whether it comes from Python or from a file."""

    kind: _EventKind
    step: StepNumber
    amount: Annotated[int, Meta(ge=0, le=1_000_000)]
    point: list[_Coordinate] = []


class _StreamSettingsSchema(Struct):
    """This schema says what an Experiment may hold in the fields that shape its stream."""

    scale: _ScalingName | None
    order: _OrderName | None
    seed: Annotated[int, Meta(ge=0, le=LARGEST_SEED)]
    limit: Annotated[int, Meta(ge=1, le=LARGEST_STEP)] | None
    passes: Annotated[int, Meta(ge=1, le=1000)]
    holdout: _Fraction


def _builtin(value: object) -> object:
    """Return a number, such as NumPy's, as the built-in type that msgspec knows."""
    if isinstance(value, np.generic):
        return value.item()
    return float(value) if isinstance(value, float) else value


@dataclass(frozen=True)
class Lane:
    """A Lane is one learner in an experiment, with its parameters.

    A budget, gamma or kernel among them overrides the experiment's shared one. The learner may
    be given as an object with `predict_one` and `learn_one`, or as its class. A copy of that is
    then registered, and `learner` is its name.
    """

    learner: str = DEFAULT_LEARNER
    params: Mapping[str, Value] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.params, Mapping):
            raise BmpaError(f"params must be a dict such as {{'cap': 1}}, not {self.params!r}")
        if not isinstance(self.learner, str):
            object.__setattr__(self, "learner", register_model(self.learner).name)

    @property
    def is_by_hand(self) -> bool:
        """Whether the user chooses what this lane removes."""
        return self.learner in LEARNERS and LEARNERS[self.learner].by_hand

    def with_param(self, name: str, value: Value | None) -> "Lane":
        """Return this lane with one parameter set. None puts it back to its default."""
        params = {key: kept for key, kept in self.params.items() if key != name}
        if value is not None:
            params[name] = value
        return Lane(self.learner, params)

    def switched_to(self, learner: str) -> "Lane":
        """Return a lane for another learner, keeping the parameters that mean the same to it."""
        old_spec = LEARNERS.get(self.learner)
        old_params = old_spec.params if old_spec else ()
        kept = {}
        for param in spec_of(learner).params:
            if param.name in self.params and (param in SHARED_PARAMS or param in old_params):
                kept[param.name] = self.params[param.name]
        return Lane(learner, kept)


@dataclass(frozen=True)
class Event:
    """An Event is something done to a stream once `step` examples have gone by.

    `budget` sets the shared budget to `amount`; `outliers` inserts that many random points with
    random labels; `flip` falsifies that many labels; `point` inserts `point` as class `amount`.
    `remove` is a choice in the lane "You choose": to make room for example number `step`, it
    forgets example number `amount`. Both count from 1.
    """

    kind: str
    step: int
    amount: int
    point: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        given = {name: _builtin(value) for name, value in vars(self).items()}
        with suppress(TypeError):  # it is no sequence, which `validate` will say
            given["point"] = [_builtin(coordinate) for coordinate in self.point]
        validate(given, EventSchema, "the event")
        if self.amount == 0 and self.kind != "point":
            raise BmpaError(f"the amount of a {self.kind} event must be at least 1")

    def __str__(self) -> str:
        return _EVENT_TEXTS[self.kind].format(amount=self.amount)


class LanePlan(NamedTuple):
    """A LanePlan holds everything that decides a lane's run, apart from the stream."""

    learner: str
    params: dict[str, Value]
    seed: int
    budgets: dict[int, int]  # the steps at which the budget changes, and its new values
    # The budget in bytes. If `params` then lacks a budget, the Run finds the largest that fits.
    memory: int | None = None
    choices: tuple[tuple[int, int], ...] = ()  # for a lane played by hand: a step, an id to remove


@dataclass(frozen=True)
class Experiment:
    """An Experiment is the whole set-up of a run, so the same one always gives the same result.

    None for scale, order or gamma means the data set's own default. That of γ follows the scale.
    A `memory`, in bytes or as text such as "8kB", takes the place of `budget`.
    """

    data: DataSource
    lanes: tuple[Lane, ...] = (Lane(),)
    budget: int = 100
    gamma: float | None = None
    kernel: str = "gaussian"
    scale: str | None = None
    order: str | None = None
    seed: int = 0
    limit: int | None = None  # stream only this many examples
    passes: int = 1  # go through them this often, in the same order
    holdout: float = 0.0  # the share kept back; for a generator, fresh points are made instead
    test: DataSource | None = None  # a separate file to hold out instead
    events: tuple[Event, ...] = ()
    memory: int | None = None

    def __post_init__(self) -> None:
        for name, value in self._normalised_fields().items():
            object.__setattr__(self, name, value)  # the dataclass is frozen
        if not self.lanes:
            raise BmpaError("an experiment needs at least one lane")
        validate(vars(self), _StreamSettingsSchema, "the experiment")

    def _normalised_fields(self) -> dict[str, Any]:
        """Return the fields that a caller may give in several forms, each in its stored form."""
        fields: dict[str, Any] = {
            "data": _as_source(self.data, "data"),
            "test": None if self.test is None else _as_source(self.test, "test"),
            "lanes": _as_lanes(self.lanes),
            "events": _as_events(self.events),
        }
        for name in _StreamSettingsSchema.__struct_fields__:
            fields[name] = _builtin(getattr(self, name))
        if self.holdout is False:
            fields["holdout"] = 0.0
        for param in SHARED_PARAMS:
            if param is not GAMMA or self.gamma is not None:
                fields[param.name] = param.parse(getattr(self, param.name))
        if self.memory is not None:
            fields["memory"] = MEMORY.parse(self.memory)
        return fields

    def with_defaults_of(self, dataset: Dataset) -> "Experiment":
        """Return a copy with the data's defaults filled in, which means the same in any release."""
        data = self.data
        if self.is_generated:
            noise = CATALOGUE[data.name].noise if data.noise is None else data.noise
            data = replace(data, length=len(dataset.y), noise=noise)
        return replace(
            self,
            data=data,
            scale=self.scale or dataset.scale,
            order=self.order or dataset.order,
            gamma=self.gamma or default_gamma(dataset, self.scale),
        )

    def plan(self, lane: Lane) -> LanePlan:
        """Check a lane and fill in its shared and default values. Call `settled` first."""
        spec = spec_of(lane.learner)
        shared = {p.name: getattr(self, p.name) for p in SHARED_PARAMS if spec.shares(p.name)}
        params = spec.resolve({**shared, **lane.params})
        budgets = {}
        if spec.shares("budget") and "budget" not in lane.params:
            budgets = {event.step: event.amount for event in self.events if event.kind == "budget"}
            if self.memory is not None:
                del params["budget"]
        choices = {}
        if spec.by_hand:
            if next((each for each in self.lanes if each.is_by_hand), lane) != lane:
                raise BmpaError(f"only one lane can be “{spec.title}”")
            choices = {e.step: e.amount - 1 for e in self.events if e.kind == "remove"}
        return LanePlan(spec.name, params, self.seed, budgets, self.memory, tuple(choices.items()))

    def lanes_without(self, name: str) -> list[Lane]:
        """Return the lanes whose learners take no such shared parameter, such as "gamma"."""
        specs = [(lane, LEARNERS.get(lane.learner)) for lane in self.lanes]
        return [lane for lane, spec in specs if spec and not spec.shares(name)]

    def uses(self, name: str) -> bool:
        """Return whether any lane's learner takes a shared parameter."""
        return len(self.lanes_without(name)) < len(self.lanes)

    def without_choices(self) -> "Experiment":
        """Return a copy without the removals that the user chose."""
        return replace(self, events=tuple(e for e in self.events if e.kind != "remove"))

    def check_lane(self, lane: Lane) -> None:
        """Raise BmpaError if the lane's learner or parameters are wrong, without loading data."""
        replace(self, gamma=self.gamma or 1.0).plan(lane)  # any γ will do until the data is known

    def budget_at(self, step: int) -> int:
        """Return the shared budget once `step` examples have gone by."""
        changes = [e.amount for e in self.events if e.kind == "budget" and e.step <= step]
        return changes[-1] if changes else self.budget

    def dataset_key(self) -> tuple[object, ...]:
        """Return a key that is equal for two experiments that load the same Dataset."""
        return self.data, self.seed if self.is_generated else 0

    def stream_key(self) -> tuple[object, ...]:
        """Return a key that is equal for two experiments with the same stream, events aside."""
        held_out = self.holdout, self.test
        return self.data, self.scale, self.order, self.seed, self.limit, self.passes, held_out

    @property
    def stream_events(self) -> tuple[Event, ...]:
        """Return the events that change the examples, which a budget or a choice does not."""
        return tuple(event for event in self.events if event.kind not in ("budget", "remove"))

    @property
    def is_generated(self) -> bool:
        return self.data.name in CATALOGUE and CATALOGUE[self.data.name].generated

    @property
    def is_synthetic(self) -> bool:
        """Return whether the data is generated or drawn."""
        return self.is_generated or self.data.name == DRAWING

    @property
    def drifts(self) -> bool:
        return self.data.name in CATALOGUE and CATALOGUE[self.data.name].drifts


def _as_source(given: Any, keyword: str) -> DataSource:
    if isinstance(given, str | os.PathLike):
        return DataSource(os.fspath(given))
    if isinstance(given, tuple | list) and len(given) == 2:
        return DataSource("arrays" if keyword == "data" else "test arrays", arrays=given)
    check_type(given, DataSource, keyword, "a name, a path, a pair (X, y) or a DataSource")
    source: DataSource = given
    return source


def _as_lanes(given: Any) -> tuple[Lane, ...]:
    if isinstance(given, str | Lane) or hasattr(given, "learn_one"):
        given = [given]
    check_type(given, Iterable, "lanes", "a list of Lanes")
    return tuple(lane if isinstance(lane, Lane) else Lane(lane) for lane in given)


def _as_events(given: Any) -> tuple[Event, ...]:
    check_type(given, Iterable, "events", "a list of Events")
    events = tuple(given)
    for event in events:
        check_type(event, Event, "each event", "an Event")
    return tuple(sorted(events, key=lambda event: event.step))


def is_file(source: DataSource) -> bool:
    """Return whether the source names a file, and not a built-in set, the drawing or arrays."""
    return source.name not in CATALOGUE and source.name != DRAWING and source.arrays is None
