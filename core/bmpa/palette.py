"""The lanes' colours and the markers, which the window and the figures share.

A colour index chooses both. The first learners of the registry, which are the removal rules, each
have one to themselves. The remaining indices are shared: by the other learners, and by further
lanes of one learner.
"""

import math
from collections.abc import Sequence

from bmpa.learners.registry import LEARNERS
from bmpa.run.experiment import SHARED_PARAMS, Lane

Outline = tuple[tuple[float, float], ...]  # the corners of a marker of size 1, with y upwards

# These are for a white background. The first three, of the opening race, have hues that lie between
# those of the first three classes. Hues that a colour-blind eye confuses differ in lightness.
LANE_COLOURS = (
    "#e3307f", "#445200", "#6236d6", "#208ca7", "#540a43", "#a17400", "#1f0189", "#942369",
)  # fmt: skip
_RESERVED = 5  # the number of learners that have a colour to themselves
SHARED_COLOURS = range(_RESERVED, len(LANE_COLOURS))


def _star(tips: int, inner_radius: float) -> Outline:
    corners = []
    for index in range(2 * tips):
        radius = inner_radius if index % 2 else 0.62
        angle = math.pi * index / tips
        corners.append((radius * math.sin(angle), radius * math.cos(angle)))
    return tuple(corners)


def _turned(outline: Outline) -> Outline:
    """Return an outline turned clockwise by a right angle."""
    return tuple((y, -x) for x, y in outline)


_ARM = ((-0.17, 0.17), (-0.17, 0.52), (0.17, 0.52))
_HALF_PLUS = (*_ARM, *_turned(_ARM))
_HOURGLASS = ((-0.45, 0.5), (0.45, 0.5), (0.1, 0.0), (0.45, -0.5), (-0.45, -0.5), (-0.1, 0.0))
_ARROWHEAD = ((0.0, 0.55), (0.5, -0.5), (0.0, -0.15), (-0.5, -0.5))

# There is a marker for each colour, so that colour is never the only cue. All of them have notches,
# and the markers of classes have none, so that a lane is not taken for a class.
LANE_MARKERS: dict[str, Outline] = {
    "hourglass": _HOURGLASS,
    "plus": (*_HALF_PLUS, *_turned(_turned(_HALF_PLUS))),
    "five-pointed star": _star(5, 0.27),
    "arrowhead right": _turned(_ARROWHEAD),
    "four-pointed star": _star(4, 0.22),
    "bow tie": _turned(_HOURGLASS),
    "three-pointed star": _star(3, 0.17),
    "arrowhead left": _turned(_turned(_turned(_ARROWHEAD))),
}
# The classes' markers beside "o", the circle.
CLASS_MARKERS: dict[str, Outline] = {
    "s": ((-0.5, 0.5), (0.5, 0.5), (0.5, -0.5), (-0.5, -0.5)),
    "t1": ((0.0, 0.5), (0.5, -0.5), (-0.5, -0.5)),
    "d": ((0.0, 0.5), (0.4, 0.0), (0.0, -0.5), (-0.4, 0.0)),
    "p": ((0.0, 0.5), (0.48, 0.15), (0.29, -0.4), (-0.29, -0.4), (-0.48, 0.15)),
    "t": ((-0.5, 0.5), (0.5, 0.5), (0.0, -0.5)),
}


def own_colour(learner: str) -> int:
    """Return the colour index that a learner has wherever no other lane has a better claim."""
    if learner in LEARNERS and LEARNERS[learner].by_hand:
        return SHARED_COLOURS[0]  # It races Least error, whose hue is close to the next colour's.
    position = list(LEARNERS).index(learner) if learner in LEARNERS else _RESERVED
    if position < _RESERVED:
        return position
    return SHARED_COLOURS[(position - _RESERVED) % len(SHARED_COLOURS)]


def _setting_counts(lane: Lane) -> tuple[int, int]:
    """Return how many of a lane's settings change its algorithm, and how many it has in all."""
    shared = {param.name for param in SHARED_PARAMS}
    return len(lane.params.keys() - shared), len(lane.params)


def choose_colours(lanes: Sequence[Lane], before: Sequence[int | None] = ()) -> tuple[int, ...]:
    """Return a colour index for each lane. They all differ, unless the colours run out.

    `before` has each lane's colour before an edit, or None if the lane is new or has another
    learner. A lane keeps that colour, except that a rule always takes its own back.
    """
    before = before or [None] * len(lanes)
    own = [own_colour(lane.learner) for lane in lanes]
    # Of several lanes of one learner, the one with the fewest settings stands for it.
    order = sorted(
        range(len(lanes)), key=lambda i: (before[i] != own[i], _setting_counts(lanes[i]))
    )
    reserved = [colour if colour < _RESERVED else None for colour in own]
    chosen: dict[int, int] = {}
    for wishes in (reserved, before, own):
        for index in order:
            wish = wishes[index]
            if index not in chosen and wish is not None and wish not in chosen.values():
                chosen[index] = wish
    # The colours of absent rules are lent last, and those of the opening race last of all.
    lending_order = (*SHARED_COLOURS, *reversed(range(_RESERVED)))
    spare = [colour for colour in lending_order if colour not in chosen.values()]
    for index in range(len(lanes)):
        if index not in chosen:
            chosen[index] = spare.pop(0) if spare else own[index]
    return tuple(chosen[index] for index in range(len(lanes)))
