"""What passes between the window and the lanes: requests and frames.

All of it is immutable and may be read from any thread. None of it leads to a live Run.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from bmpa.data.dataset import Dataset
from bmpa.explain.rounds import Round
from bmpa.pictures.bumps import Bumps
from bmpa.pictures.data_map import Box, DataMap, DotGroups
from bmpa.pictures.learned_kernel import LearnedKernel
from bmpa.run.experiment import Experiment
from bmpa.run.stream import Stream
from bmpa.run.trace import TraceView
from bmpa.types import Floats, Ints, Value

DEFAULT_ASPECT = 1.8


class Move(NamedTuple):
    """A jump of the playhead "to" a step, "by" some steps, or to a landmark.

    For a landmark, `kind` is a key of LANDMARKS, the sign of `amount` gives the direction,
    and `lane` is the lane to search.
    """

    kind: str
    amount: int
    lane: int = 0


class RenderOptions(NamedTuple):
    """What a lane's frame must show, besides its curves."""

    axis_end: int = 100  # where the time axes end
    parts: frozenset[str] = frozenset()  # which of "model", "membership" and "confusion" to draw
    followed: int | None = None  # the id of the example that the user follows
    exact_holdout: bool = False  # measure at this very step, which is too slow while playing
    aspect: float = DEFAULT_ASPECT  # a gallery's width divided by its height
    map_box: Box | None = None  # the part of the plane in view, if the maps are zoomed in
    time_range: tuple[int, int] | None = None  # the steps that the user has zoomed in on
    recent_steps: int | None = None  # without a zoom, the membership is only of so many steps
    each_removal: bool = False  # whether the errors of single removals are shown
    window: int | None = None  # the windowed rate's width, unless it follows the axis
    score: str | None = None  # a metric of score_curves.py, which is computed only on request
    fast_play: bool = False  # then the model may be coarser, and one frame old


@dataclass(frozen=True)
class Request:
    """All that the window wants. It replaces the one before it."""

    generation: int  # frames carry this number, so that the window can drop outdated ones
    experiment: Experiment  # settled
    dataset: Dataset | None = None  # the experiment's data, if the window has it already
    reference: bool = False  # whether to run the unbounded reference learner too
    options: RenderOptions = RenderOptions()  # the scheduler sets its axis_end  # noqa: RUF009
    speed: float = 0.0  # examples a second: 0 is paused, infinity is as fast as possible
    stop_at: int | None = None
    move: Move | None = None


class Curve(NamedTuple):
    """A value at each of some steps."""

    steps: Ints
    values: Floats

    def until(self, step: int) -> "Curve":
        """Return the part up to and including `step`."""
        kept = self.steps <= step
        return Curve(self.steps[kept], self.values[kept])


class StorageInterval(NamedTuple):
    """The followed example's time in a lane's support set."""

    slot: int
    joined: int
    left: int | None


@dataclass(frozen=True, eq=False)
class ModelImage:
    """A picture of a lane's model.

    Images are premultiplied ARGB. Places are in the DataMap's plane, or pixels of a gallery.
    """

    kind: str  # "line", "plane", "projection", "gallery", or "templates" for weights as images
    ids: Ints  # of the stored examples shown
    places: Floats
    labels: Ints
    weights: Floats  # the norm of each one's weight row, or NaN if the learner does not tell it
    strengths: Floats  # that times k(x, x), which compares across kernels
    image: Ints | None = None  # decision regions, or the tiles of a gallery
    newcomer: int | None = None
    removed: int | None = None
    removed_place: Floats | None = None
    guesses: DotGroups | None = None  # without a support set: a sample coloured by prediction
    close_up: tuple[Ints, Box] | None = None  # sharper regions for a zoomed map, and their box
    bumps: Bumps | None = None  # on a line, where the second coordinate of a place is a score
    learned_kernel: LearnedKernel | None = None  # in a plane, if the learner has one


class Membership(NamedTuple):
    """Which example was in each slot of the support set over time."""

    image: Ints  # (rows, columns), from step `start` to step `stop`
    occupants: Ints  # (rows, columns so far): the stored example's id, or -1
    slots: int  # how many slots the rows span
    start: int
    stop: int


@dataclass(frozen=True, eq=False)
class LaneFrame:
    """All that the charts show of one lane after `step` examples."""

    run_id: int  # names the run in `Scheduler.ask`, and is never used for another
    step: int
    options: RenderOptions
    trace: TraceView  # reaches `step` at least
    params: Mapping[str, Value]
    stores: bool  # whether the learner has a support set
    support_size: int
    budget: int | None
    memory_bytes: int
    over_memory_at: int | None  # the step at which it outgrew a budget in bytes, if it has
    is_black_box: bool  # whether only its predictions are known, and at most which it stores
    seconds_per_example: float
    checkpoint_interval: int  # the most steps that going back has to replay
    rates: Mapping[str, Curve]  # by metric
    total_error: Curve
    removal_errors: Curve | None  # None unless they were asked for
    model_image: ModelImage | None
    membership: Membership | None
    typical_age: int | None  # the median steps since the stored examples came; with `membership`
    weights: Ints | None  # an image, for a learner that stores no examples
    confusion: Ints | None
    storage_interval: StorageInterval | None
    round: Round | None = None  # of a lane that is played by hand
    importance: Floats | None = None  # of each feature, if the learner learns its kernel


class LaneState(NamedTuple):
    """A lane's latest frame, and the reason if the lane has stopped."""

    frame: LaneFrame | None  # None until the learner is compiled
    problem: str = ""  # why it has stopped, if it has
    failed: bool = False  # whether it stopped by an error, and not at a stated limit
    compiling: bool = False


@dataclass(frozen=True, eq=False)
class Frame:
    """All that the window shows when the playhead is at `step`."""

    generation: int  # of the request that it answers
    experiment: Experiment
    data_map: DataMap
    step: int
    axis_end: int  # where the time axes end
    lanes: tuple[LaneState, ...]
    reference: LaneState | None
    baselines: Mapping[str, Mapping[str, Curve]]  # by name, then by metric
    dots: DotGroups
    advice: tuple[str, ...]
    caught_up: float  # below 1 while lanes replay towards `step`
    searching: bool  # for a landmark
    known: int  # how far the timeline can go at once
    stopped: bool  # playing can go no further
    settled: bool  # every lane is where it will stay

    @property
    def awaits_choice(self) -> bool:
        """Whether the playhead can go no further until the user chooses what a lane removes."""
        rounds = [lane.frame.round for lane in self.lanes if lane.frame]
        return any(each and each.is_turn for each in rounds)

    @property
    def stream(self) -> Stream:
        """The examples that the lanes learn from."""
        return self.data_map.stream


class Failure(NamedTuple):
    """The news that the request's stream could not be made."""

    generation: int
    message: str


News = Frame | Failure | str
"""What the scheduler publishes. A string is a message for the status bar."""
