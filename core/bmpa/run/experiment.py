"""The set-up of a run: the data, the lanes that learn from it, their settings and any events."""

import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from bmpa.data.catalogue import CATALOGUE
from bmpa.data.dataset import DRAWING, Dataset, DataSource
from bmpa.data.defaults import default_gamma
from bmpa.errors import BmpaError, check_type
from bmpa.learners.params import BUDGET, GAMMA, KERNEL, MEMORY
from bmpa.learners.registry import DEFAULT_LEARNER, LEARNERS, spec_of
from bmpa.learners.user.keywords import Keyword
from bmpa.learners.user.user_models import register_model
from bmpa.run.events import Event
from bmpa.run.fields import HOLDOUT, LIMIT, ORDER, PASSES, SCALE, SEED, SPLIT, declare, fields_of
from bmpa.types import Value
from bmpa.validation import builtin

SHARED_PARAMS = (BUDGET, GAMMA, KERNEL)
LARGEST_COUNTS = {"lanes": 1_000, "events": 100_000}
_ORDER_WORDS = {"file": "", "shuffle": "shuffled", "class": "class by class"}


@dataclass(frozen=True)
class Lane:
    """One learner in an experiment, with its own parameters.

    Parameters
    ----------
    learner
        A name from `bmpa list`, or an object or a class with `predict_one` and `learn_one`. A copy
        of that is registered, and `learner` is then its name.
    params
        Values by name, or their text as `--param` takes it. A budget, gamma or kernel among them
        overrides the experiment's shared one.

    Examples
    --------
    >>> from bmpa import Lane
    >>> Lane("bmpa-s", {"gamma": "2^-3", "project": "off"})
    Lane(learner='bmpa-s', params={'gamma': 0.125, 'project': False})
    """

    learner: str = DEFAULT_LEARNER
    params: Mapping[str, Value] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.params, Mapping):
            raise BmpaError(f"params must be a dict such as {{'cap': 1}}, not {self.params!r}")
        if not isinstance(self.learner, str):
            object.__setattr__(self, "learner", register_model(self.learner).name)
        parsed = {name: self._parsed(name, builtin(value)) for name, value in self.params.items()}
        params = {name: value for name, value in parsed.items() if value is not None}
        object.__setattr__(self, "params", params)

    def _parsed(self, name: str, given: object) -> Value | None:
        """Return the value that `given` stands for, or None if it leaves the parameter unset.

        Names and the ranges of numbers are left to `Experiment.plan`, so that a saved lane which
        no longer suits its learner fails alone.
        """
        if given is None or (isinstance(given, int | float) and abs(given) < math.inf):
            return given
        spec = LEARNERS.get(self.learner)
        if spec and not spec.is_external and spec.has(name):
            return spec.resolve({name: given}).get(name)
        # A user's code may not be loaded yet, so nothing is known of its parameters.
        return Keyword(name, name, "", "text", None).parse(given)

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


class LanePlan(NamedTuple):
    """Everything that decides a lane's run, apart from the stream."""

    learner: str
    params: dict[str, Value]
    seed: int
    budgets: dict[int, int]  # the steps at which the budget changes, and its new values
    # The budget in bytes. If `params` then lacks a budget, the Run finds the largest that fits.
    memory: int | None = None
    choices: tuple[tuple[int, int], ...] = ()  # for a lane played by hand: a step, an id to remove


@dataclass(frozen=True)
class Experiment:
    """The whole set-up of a run. The same one always gives the same result.

    Parameters
    ----------
    data
        A name from `bmpa list`, a path, a pair `(X, y)` or a `DataSource`.
    lanes
        The learners to race, as Lanes or by name; at most 1,000.
    budget
        How many examples a learner may keep.
    gamma
        The kernel's γ. None is the data's own, which follows the scaling.
    kernel
        "gaussian", "exponential", "polynomial" or "linear".
    scale
        "none", "minmax", "standard", "unit" or "peak". None is the data's own.
    order
        "file", "shuffle" or "class". None is the data's own.
    seed
        For shuffling, generating and random rules.
    limit
        The stream ends after this many examples, whichever pass it is in.
    passes
        How often the examples go by, in the same order. The mistake rate counts every pass.
    holdout
        The share to keep back and measure on: the last rows of data that streams in time order,
        fresh points of a generator, and otherwise rows drawn at random.
    test
        Data to measure on instead, in any form that `data` takes.
    events
        What is done to the stream on the way; at most 100,000 Events.
    memory
        A budget in bytes, such as 8000 or "8kB", in place of `budget`.
    split
        Which rows of data in time order are held out: "last" or "random". None is the last ones
        unless the rows are reordered. A study, which shuffles, takes the last ones.

    Examples
    --------
    >>> from bmpa import Experiment
    >>> race = Experiment("spirals", ["bmpa-o", "bmpa-p"], gamma="2^4", memory="8kB")
    >>> race.gamma, race.memory, len(race.lanes)
    (16.0, 8000, 2)
    """

    # A new setting is declared here and nowhere else; see Field. Programs may give these by
    # position, so it goes last.
    data: DataSource
    lanes: tuple[Lane, ...] = (Lane(),)
    budget: int = declare(
        BUDGET,
        default=100,
        metavar="B",
        flag_help="how many examples a learner may keep",
        wording="B = {:,}".format,
        shapes_stream=False,
        is_always_stated=True,
    )
    gamma: float | None = declare(
        GAMMA,
        default=None,
        metavar="G",
        flag_help="the kernel's γ, such as 4 or 2^-6 (default: the data's own)",
        wording=lambda gamma: f"γ = {GAMMA.text(gamma)}",
        shapes_stream=False,
    )
    kernel: str = declare(
        KERNEL,
        default="gaussian",
        flag_help="default: gaussian",
        wording="{} kernel".format,
        shapes_stream=False,
        is_always_stated=True,
    )
    scale: str | None = declare(
        SCALE,
        default=None,
        flag_help="fitted on the whole set (default: the data's own)",
        wording=lambda scale: "" if scale == "none" else f"{scale} scaling",
    )
    order: str | None = declare(
        ORDER,
        default=None,
        flag_help="default: the data's own",
        wording=_ORDER_WORDS.get,
    )
    seed: int = declare(
        SEED,
        default=0,
        metavar="N",
        flag_help="for shuffling, generating and random rules",
        wording="seed {}".format,
        is_always_stated=True,
    )
    limit: int | None = declare(
        LIMIT,
        default=None,
        metavar="N",
        flag_help="stream only the first N examples",
        wording="the first {:,}".format,
    )
    passes: int = declare(
        PASSES,
        default=1,
        metavar="N",
        flag_help="go through the examples N times; the rate counts them all",
        wording="{:,} passes, counting examples seen before".format,
    )
    holdout: float = declare(
        HOLDOUT,
        default=0.0,
        metavar="FRACTION",
        flag_help="measure the error on unseen examples: in time order, on the last ones",
        wording=lambda share: f"{100 * share:.3g} % held out",
    )
    test: DataSource | None = None
    events: tuple[Event, ...] = ()
    memory: int | None = declare(
        MEMORY,
        default=None,
        metavar="SIZE",
        flag_help="in place of --budget, bytes such as 8kB: each learner gets the largest B",
        wording=lambda size: f"memory {MEMORY.text(size)}",
        shapes_stream=False,
    )
    split: str | None = declare(
        SPLIT,
        default=None,
        flag_help="which rows of data in time order to hold out (default: last, unless reordered)",
        wording={"last": "", "random": "held out at random"}.get,
    )

    def __post_init__(self) -> None:
        parsed = {name: each.parse(getattr(self, name)) for name, each in FIELDS.items()}
        parsed["data"] = _as_source(self.data, "data")
        parsed["test"] = None if self.test is None else _as_source(self.test, "test")
        parsed["lanes"] = _as_lanes(self.lanes)
        parsed["events"] = _as_events(self.events)
        vars(self).update(parsed)  # the dataclass is frozen
        if not self.lanes:
            raise BmpaError("an experiment needs at least one lane")
        check_count("lanes", len(self.lanes))
        check_count("events", len(self.events))

    def stated_settings(self) -> dict[str, Value]:
        """Return the settings that a command or a description has to name, by name."""
        stated = {}
        for name, each in FIELDS.items():
            value = getattr(self, name)
            if value != each.default or each.is_always_stated:
                stated[name] = value
        if self.memory is not None:
            del stated["budget"]
        return stated

    def stated_words(self, without: Iterable[str] = ()) -> list[str]:
        """Return the stated settings in words, such as "B = 20", except those named."""
        stated = self.stated_settings()
        for name in without:
            stated.pop(name, None)
        words = [FIELDS[name].wording(value) for name, value in stated.items()]
        return [each for each in words if each]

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
        """Check a lane and fill in its shared and default values, after `with_defaults_of`."""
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
        settings = [getattr(self, name) for name, each in FIELDS.items() if each.shapes_stream]
        return self.data, self.test, *settings

    @property
    def stream_events(self) -> tuple[Event, ...]:
        """Return the events that change the examples, which a budget or a choice does not."""
        return tuple(event for event in self.events if event.rules.change)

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


FIELDS = fields_of(Experiment)


def check_count(name: str, count: int) -> None:
    """Raise BmpaError if an experiment may not have so many "lanes" or "events"."""
    if count > LARGEST_COUNTS[name]:
        raise BmpaError(f"{count:,} {name} are over the limit of {LARGEST_COUNTS[name]:,}")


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


def files_of(source: DataSource) -> list[str]:
    """Return the source's own file and its file of labels, where it has them."""
    files = [source.name] if is_file(source) else []
    return [*files, source.reading.label_file] if source.reading.label_file else files


def with_moved(source: DataSource, moved: Mapping[str, str]) -> DataSource:
    """Return the source with the new paths of those of its files that have moved."""
    reading = source.reading
    if reading.label_file and reading.label_file in moved:
        reading = replace(reading, label_file=moved[reading.label_file])
    return replace(source, name=moved.get(source.name, source.name), reading=reading)


def with_absolute_paths(source: DataSource) -> DataSource:
    """Return the source with paths that work from any folder."""
    if is_file(source):
        source = replace(source, name=os.path.abspath(os.path.expanduser(source.name)))
    if source.reading.label_file:
        label_file = os.path.abspath(os.path.expanduser(source.reading.label_file))
        source = replace(source, reading=replace(source.reading, label_file=label_file))
    return source


def input_files(experiment: Experiment) -> list[str]:
    """Return every file that a run of the experiment reads: its data and its loaded plugins."""
    files = files_of(experiment.data) + (files_of(experiment.test) if experiment.test else [])
    return [*files, *plugin_files(experiment.lanes).values()]


def plugin_files(lanes: Iterable[Lane]) -> dict[str, str]:
    """Return the file of each loaded plugin that these lanes use, by the name of its learner."""
    specs = [LEARNERS.get(lane.learner) for lane in lanes]
    return {spec.name: spec.plugin for spec in specs if spec and spec.plugin}
