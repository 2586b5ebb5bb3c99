"""Events, the table of their kinds, and what they do to a stream."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from msgspec import Meta

from bmpa.errors import BmpaError
from bmpa.run.fields import LARGEST_STEP
from bmpa.types import Floats, Ints
from bmpa.validation import builtin, schema_of, validate

_EVENTS = 2  # goes into the seed, so that events have random numbers of their own
_MOST_AMOUNT = 1_000_000

StepNumber = Annotated[int, Meta(ge=0, le=LARGEST_STEP)]
_Coordinate = Annotated[
    Annotated[float, Meta(gt=-1e60, lt=1e60)] | bool, Meta(description="a finite number")
]


@dataclass(frozen=True)
class BaseStream:
    """The scaled examples of a stream before any event."""

    x: Floats
    y: Ints
    classes: int

    @cached_property
    def box(self) -> tuple[Floats, Floats]:
        """The least and the greatest value of each feature."""
        x = self.x if len(self.x) else np.array([[-1.0], [1.0]])
        return x.min(axis=0), x.max(axis=0)


# A change writes into x and y, which start at the event's step with the rows that it inserts.
_Change = Callable[["Event", Floats, Ints, BaseStream, np.random.RandomState], None]


@dataclass(frozen=True)
class EventKind:
    """What events of one kind are called, and what they do to the examples."""

    text: str  # with a place for the amount
    change: _Change | None = None  # None if it is for the learners, and leaves the stream alone
    inserts: Callable[[int], int] = lambda amount: 0  # how many examples it adds
    changes_features: bool = False  # else it writes only labels
    is_random: Callable[[int], bool] = lambda classes: False  # whether the seed matters to it
    least_amount: int = 1
    most_amount: int = _MOST_AMOUNT
    lasts: bool = False  # whether it changes all the rest of the stream


def _add_outliers(
    event: "Event", x: Floats, y: Ints, base: BaseStream, random: np.random.RandomState
) -> None:
    x[: event.amount] = random.uniform(*base.box, (event.amount, x.shape[1]))
    y[: event.amount] = random.randint(base.classes, size=event.amount)


def _flip_labels(
    event: "Event", x: Floats, y: Ints, base: BaseStream, random: np.random.RandomState
) -> None:
    chosen = y[: event.amount]
    chosen[:] = (chosen + random.randint(1, max(base.classes, 2), len(chosen))) % base.classes


def _shift_labels(
    event: "Event", x: Floats, y: Ints, base: BaseStream, random: np.random.RandomState
) -> None:
    y[:] = (y + event.amount) % base.classes


def _redraw_labels(
    event: "Event", x: Floats, y: Ints, base: BaseStream, random: np.random.RandomState
) -> None:
    # One draw says whether a label is redrawn and what it becomes, whatever the stream's length.
    draws = random.random(len(y)) * 100 / event.amount
    chosen = draws < 1
    y[chosen] = np.floor(draws[chosen] * base.classes)


def _add_point(
    event: "Event", x: Floats, y: Ints, base: BaseStream, random: np.random.RandomState
) -> None:
    if len(event.point) != x.shape[1] or event.amount >= base.classes:
        raise BmpaError(f"the point added at step {event.step:,} does not fit this data")
    x[0] = event.point
    y[0] = event.amount


EVENT_KINDS = {
    "budget": EventKind("budget set to {amount:,}"),
    "outliers": EventKind(
        "{amount:,} outliers added",
        _add_outliers,
        inserts=lambda amount: amount,
        changes_features=True,
        is_random=lambda classes: True,
    ),
    # With two classes, a flipped label can become only the other one.
    "flip": EventKind(
        "{amount:,} labels flipped", _flip_labels, is_random=lambda classes: classes > 2
    ),
    "drift": EventKind("labels drift by {amount:,}", _shift_labels, lasts=True),
    "noise": EventKind(
        "{amount} % noise added",
        _redraw_labels,
        is_random=lambda classes: True,
        most_amount=100,
        lasts=True,
    ),
    "point": EventKind(
        "a point added", _add_point, inserts=lambda amount: 1, changes_features=True, least_amount=0
    ),
    "remove": EventKind("you forgot example {amount:,}"),
}
if TYPE_CHECKING:  # mypy cannot follow a Literal that is made from a table
    _KindName = str
else:
    _KindName = Literal[*EVENT_KINDS]


@dataclass(frozen=True)
class Event:
    """Something done to a stream once `step` examples have gone by.

    Parameters
    ----------
    kind
        "budget" sets the shared budget to `amount`. "outliers" inserts that many random points
        with random labels. "flip" falsifies that many labels. "drift" moves all later labels,
        held-out ones too, that many classes on. "noise" redraws that many per cent of the later
        labels. "point" inserts `point` with the class index `amount`. "remove" is a choice in the
        lane "bmpa-you": to make room for example number `step`, it forgets example number
        `amount`, both counted from 1.
    step
        How many examples come before it, those of earlier events included.
    amount
        As `kind` says, up to 1,000,000.
    point
        The scaled features of an inserted point.

    Examples
    --------
    >>> from bmpa import Event, Experiment, run_experiment
    >>> cut = Event("budget", step=200, amount=5)
    >>> print(cut)
    budget set to 5
    >>> [result] = run_experiment(Experiment("moons", limit=300, events=[cut]))
    >>> result.support_size
    5
    """

    kind: _KindName
    step: StepNumber
    amount: Annotated[int, Meta(ge=0, le=_MOST_AMOUNT)]
    point: tuple[_Coordinate, ...] = ()

    def __post_init__(self) -> None:
        given = {name: builtin(value) for name, value in vars(self).items()}
        with suppress(TypeError):  # it is no sequence, which `validate` will say
            given["point"] = tuple(map(builtin, self.point))
        validate(given, schema_of(Event), "the event")
        vars(self).update(given)  # the dataclass is frozen
        least, most = self.rules.least_amount, self.rules.most_amount
        if not least <= self.amount <= most:
            raise BmpaError(
                f"the amount of a {self.kind} event must be at least {least} and at most {most:,}"
            )

    def __str__(self) -> str:
        return self.rules.text.format(amount=self.amount)

    @property
    def rules(self) -> EventKind:
        """Its kind's row in EVENT_KINDS."""
        return EVENT_KINDS[self.kind]

    @property
    def inserted(self) -> int:
        """How many examples it adds to the stream."""
        return self.rules.inserts(self.amount)


def events_within(events: Sequence[Event], length: int) -> list[Event]:
    """Return the sorted events that a stream of this length reaches, as they lengthen it."""
    reached = []
    for event in events:
        if event.step > length:
            break
        reached.append(event)
        length += event.inserted
    return reached


def apply_events(base: BaseStream, events: Sequence[Event], seed: int) -> tuple[Floats, Ints]:
    """Return the examples as sorted events, all of which the stream reaches, change them.

    The room for all insertions starts as a gap before the examples, and moves along with the
    events. So each row moves once, however many events there are.
    """
    if not events:
        return base.x, base.y
    gap = sum(event.inserted for event in events)
    x = base.x
    if any(event.rules.changes_features for event in events):
        x = np.concatenate([np.empty((gap, x.shape[1]), x.dtype), x])
    y = np.concatenate([np.empty(gap, base.y.dtype), base.y])
    random = np.random.RandomState()
    placed = 0  # the rows before this are final
    for index, event in enumerate(events):
        if gap:
            x[placed : event.step] = x[placed + gap : event.step + gap]
            y[placed : event.step] = y[placed + gap : event.step + gap]
        placed = event.step
        gap -= event.inserted
        random.seed([seed, _EVENTS, event.step, index])
        assert event.rules.change
        event.rules.change(event, x[placed + gap :], y[placed + gap :], base, random)
    return x, y
