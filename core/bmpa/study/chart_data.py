"""What a study's charts show: their points, names, colours and markers.

rate_plots.py and heat_maps.py make these. The window (bmpa_gui/study) and the exported figures
(figures.py) both draw them as they are. Values are those shown: rates are in percent.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from bmpa.palette import LANE_MARKERS, choose_colours
from bmpa.run.experiment import Lane
from bmpa.study.measures import MISTAKE_RATE, Measure
from bmpa.study.setting import Setting
from bmpa.types import Floats

RATE_TITLE = MISTAKE_RATE.with_unit(MISTAKE_RATE.title)
COST_TITLES = {"seconds": "Learning time of a run", "memory_bytes": "Memory"}
HEAT_ROWS_TITLE = "γ"
# Each pattern gives the lengths of its dashes and gaps, in line widths. The first is solid.
DASH_PATTERNS = ((), (4, 2), (1, 2), (5, 2, 1, 2))
_DARK_TILE = 0.68  # a stronger tile needs light text


class SeriesKind(Enum):
    """How the points of a series are drawn."""

    CURVE = auto()  # joined by a line, with a confidence band
    HORIZONTAL = auto()  # one value across the chart, for a setting that lacks the x parameter
    SCATTER = auto()  # markers alone
    PARETO_FRONT = auto()  # a grey staircase without markers


@dataclass(frozen=True)
class SeriesStyle:
    """The colour, marker and dashes of one series."""

    colour: int | None  # an index into the lane colours, or None for grey
    marker: str | None  # a key of LANE_MARKERS
    dashes: tuple[int, ...] = ()


@dataclass(frozen=True)
class RateSeries:
    """One entry of a chart's legend, with a point for each of its settings."""

    kind: SeriesKind
    label: str
    style: SeriesStyle
    settings: list[Setting]  # only those with a finished run
    x: Floats  # NaN for a horizontal line
    mean: Floats
    low: Floats  # the ends of the mean's 95 % confidence interval
    high: Floats

    @property
    def has_band(self) -> bool:
        return self.kind in (SeriesKind.CURVE, SeriesKind.HORIZONTAL)


@dataclass(frozen=True)
class RatePlot:
    """A chart of a measure against a parameter, time or memory."""

    x_title: str
    x_is_log: bool
    x_ticks: list[tuple[float, str]]
    series: list[RateSeries]
    note: str
    measure: Measure = MISTAKE_RATE

    @property
    def band_opacity(self) -> float:
        """Return the opacity of the confidence bands, which is lower when many overlap."""
        return 0.16 if len(self.series) < 5 else 0.1


@dataclass(frozen=True)
class HeatTile:
    """One setting in a heat map."""

    column: int
    row: int
    setting: Setting
    text: str
    strength: float  # the opacity of its colour, which is 1 for the best value
    is_best: bool  # in its own heat map

    @property
    def is_dark(self) -> bool:
        return self.strength > _DARK_TILE


@dataclass(frozen=True)
class HeatMap:
    """One learner's measure at each budget and γ."""

    label: str
    columns_title: str
    columns: list[str]  # the budgets or the sizes of memory, from the left
    rows: list[str]  # the values of γ, from the bottom
    tiles: list[HeatTile]  # only those with a finished run
    note: str
    measure: Measure


def learner_style(learner: str, learners: Sequence[str], dash_pattern: int = 0) -> SeriesStyle:
    """Return the style of one of a study's learners, which has the colour and marker of its lane.

    When the colours run out they repeat, but with other markers.
    """
    colours = choose_colours([Lane(name) for name in learners])
    position = learners.index(learner)
    colour = colours[position]
    repeat = colours[:position].count(colour)
    markers = list(LANE_MARKERS)
    marker = markers[(colour + repeat) % len(markers)]
    return SeriesStyle(colour, marker, DASH_PATTERNS[dash_pattern % len(DASH_PATTERNS)])
