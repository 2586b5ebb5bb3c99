"""What a lane's charts are given: their lane, and scales that all lanes share."""

from dataclasses import dataclass
from typing import NamedTuple

from bmpa.pictures.frames import Frame, LaneFrame


class SharedScales(NamedTuple):
    """The ranges of the axes that must be equal for lanes to be compared."""

    slots: int = 1  # the largest budget


@dataclass(frozen=True, eq=False)
class LaneChartData:
    """All that a chart of one lane shows."""

    frame: Frame
    lane: LaneFrame | None  # None until the learner is compiled
    colour_index: int
    scales: SharedScales


def shared_scales(frame: Frame) -> SharedScales:
    """Return scales that fit every lane."""
    slots = 1
    for lane in (state.frame for state in frame.lanes if state.frame):
        if lane.membership and lane.budget:
            slots = max(slots, lane.membership.slots)
    return SharedScales(slots)
