"""The line below an exported picture, which says what was run and how far."""

from collections.abc import Sequence

from bmpa.data.catalogue import CATALOGUE
from bmpa.learners.params import GAMMA
from bmpa.learners.registry import LEARNERS
from bmpa.pictures.frames import Frame
from bmpa.run.experiment import Lane

SEPARATOR = " · "
_MOST_EVENTS = 4  # More events than this are only counted.


def data_title(frame: Frame) -> str:
    """Return the name of the data, as the data menu has it."""
    entry = CATALOGUE.get(frame.experiment.data.name)
    return entry.title if entry else frame.stream.dataset.name


def data_with_noise(frame: Frame) -> str:
    """Return the name of the data, and a generator's label noise."""
    noise = frame.experiment.data.noise
    if noise is None:
        return data_title(frame)
    amount = f"{100 * noise:.3g} %" if noise else "no"
    return f"{data_title(frame)}, {amount} label noise"


def setup_line(frame: Frame, lane: int | None = None) -> str:
    """Return the data and the shared settings that one lane uses, or that any lane uses."""
    experiment = frame.experiment
    lanes = experiment.lanes if lane is None else [experiment.lanes[lane]]
    unused = [name for name in ("budget", "kernel") if not _any_uses_shared(name, lanes)]
    if not any(_uses_shared_gamma(each, experiment.kernel) for each in lanes):
        unused.append("gamma")
    parts = [data_with_noise(frame), *experiment.stated_words(without=unused)]
    events = experiment.events if _any_uses_shared("budget", lanes) else experiment.stream_events
    past_events = [event for event in events if event.step <= frame.step]
    if len(past_events) > _MOST_EVENTS:
        parts.append(f"{len(past_events)} events")
    else:
        parts += [f"at {event.step:,}: {event}" for event in past_events]
    return SEPARATOR.join(parts)


def step_line(frame: Frame, lane: int | None = None) -> str:
    """Return how far the run has come, or one lane, which may have stopped earlier."""
    lane_frame = None if lane is None else frame.lanes[lane].frame
    step = lane_frame.step if lane_frame else frame.step
    return f"step {step:,} of {len(frame.stream):,}"


def _any_uses_shared(name: str, lanes: Sequence[Lane]) -> bool:
    """Return whether a lane has the parameter `name`, and no value of its own for it."""
    for lane in lanes:
        spec = LEARNERS.get(lane.learner)
        if spec and spec.shares(name) and name not in lane.params:
            return True
    return False


def _uses_shared_gamma(lane: Lane, kernel: str) -> bool:
    return _any_uses_shared("gamma", [lane]) and GAMMA.applies({"kernel": kernel, **lane.params})
