"""The parts of a lesson. docs/lessons.md describes the file."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, get_args

from bmpa.lessons.comparisons import Comparison
from bmpa.lessons.markup import as_markup, plain_text
from bmpa.lessons.sandbox_pages import PageSandbox
from bmpa.pictures.view_options import ViewOptions
from bmpa.run.experiment import Experiment

TabName = Literal["Race", "Step", "Study", "Sandbox"]
MetricName = Literal["cumulative", "windowed", "holdout", "kappa", "balanced_accuracy", "recall"]
ControlName = Literal[
    "order", "seed", "scale", "length", "noise", "budget", "gamma", "kernel", "lanes"
]
StudyViewName = Literal["curves", "time", "memory", "heat", "table", "ranks"]
MarkTime = Literal["always", "text", "explanation"]

CONTROLS = get_args(ControlName)
BUILT_IN_CHARTS = (
    "mistakes",
    "model",
    "membership",
    "error",
    "confusion",
    "importance",
)  # the built-in Race charts
MOST_LANES = 6
MOST_CHOICES = 4
FASTEST_SPEED = 1e9  # examples a second
LANE_HEADER = "header"  # a mark may name it like a chart
STEP_STAGES = 4  # the columns of the Step tab


@dataclass(frozen=True)
class Mark:
    """A pointer at an example, a chart, a stage of the Step tab, or else a whole lane.

    With a `lane`, an example or a chart is marked in that lane only. All numbers count from 0.
    """

    example: int | Literal["next"] | None = None  # its position in the stream
    chart: str | None = None
    stage: int | None = None
    lane: int | None = None
    label: str = ""  # a few plain words beside the mark
    when: MarkTime = "always"  # or only along with the page's text, or with its explanation

    def is_shown(self, revealed: bool) -> bool:
        """Return whether the mark is on screen before the page's outcome is revealed, or after."""
        return self.when in ("always", "explanation" if revealed else "text")


@dataclass(frozen=True)
class PageStudy:
    """The study that a page runs on the Study tab."""

    bases: tuple[Experiment, ...]
    ranges: Mapping[str, str]  # as they are typed into the Study form
    repeats: int
    show: str  # which view of the results
    tune: bool
    measure: str


@dataclass(frozen=True)
class Claim:
    """Words quoted from a page, with the comparisons that make them true."""

    says: str
    checks: tuple[Comparison, ...]
    other: Experiment | None = None  # a changed experiment that the page suggests trying
    any_seed: bool = True  # False if the claim is about one particular example


@dataclass(frozen=True)
class Goal:
    """A figure for a lane to reach at the page's stop, in the page's metric.

    A rate must be under the target, and a score such as kappa over it.
    """

    target: float
    lane: int = 0  # from 0
    smallest_budget: bool = False  # whether to ask for the smallest budget that does it


@dataclass(frozen=True)
class PageChange:
    """The set-up to which a page changes when its outcome is revealed, before it plays."""

    experiment: Experiment
    view: ViewOptions  # Its controls are ignored, since the page's own stay.


@dataclass(frozen=True)
class Page:
    """One page of a lesson: its text, its experiment, and the steps that it plays.

    The text, choices, explanation and question are markup (see markup.py). The title is plain.
    """

    title: str
    text: str
    experiment: Experiment
    tab: str
    view: ViewOptions
    start: int
    stop: int  # where its run ends; `start` if it has none
    speed: float
    focus: int = 0  # the lane that the Step tab shows, from 0
    choices: tuple[str, ...] = ()
    answer: int | None = None  # from 0
    explanation: str = ""  # takes the place of the text once the run is over
    claims: tuple[Claim, ...] = ()
    question: str = ""  # asks for a written answer
    marks: tuple[Mark, ...] = ()
    study: PageStudy | None = None
    sandbox: PageSandbox | None = None
    goal: Goal | None = None
    then: PageChange | None = None

    @property
    def at_end(self) -> "Page":
        """Return the page with the set-up that goes with its explanation."""
        if self.then is None:
            return self
        view = replace(self.then.view, controls=self.view.controls)
        return replace(self, experiment=self.then.experiment, view=view, then=None)

    @property
    def reveals_a_change(self) -> bool:
        """Return whether the set-up or the sandbox is another beside the explanation."""
        return bool(self.then or (self.sandbox and self.sandbox.end != self.sandbox.start))

    @property
    def experiments(self) -> list[Experiment]:
        """Return all experiments that the page shows or checks."""
        studied = self.study.bases if self.study else ()
        claimed = [claim.other for claim in self.claims if claim.other]
        return [self.experiment, self.at_end.experiment, *studied, *claimed]

    @property
    def runs(self) -> bool:
        """Return whether the page plays any steps."""
        return self.stop > self.start

    @property
    def has_outcome(self) -> bool:
        """Return whether the page has a second part to show: a run, a study or an explanation."""
        return self.runs or self.study is not None or bool(self.explanation)

    @property
    def texts(self) -> tuple[str, ...]:
        """Return every piece of markup on the page."""
        return (self.text, *self.choices, self.explanation, self.question)

    @property
    def words(self) -> str:
        """Return all the text of the page, in which a claim's quotation must occur."""
        return " ".join([self.title, *map(plain_text, self.texts)])


@dataclass(frozen=True)
class Lesson:
    """A series of pages, read from the file at `path`."""

    title: str
    summary: str
    pages: tuple[Page, ...]
    path: Path
    recap: tuple[str, ...] = ()  # the points to remember, as markup

    @property
    def closing_points(self) -> list[str]:
        """The recap or, if there is none, the summary and the titles of the pages, as markup."""
        if self.recap:
            return list(self.recap)
        titles = " · ".join(page.title for page in self.pages)
        return [as_markup(text) for text in (self.summary, f"You have seen: {titles}") if text]

    @property
    def texts(self) -> list[str]:
        """Return every piece of markup in the lesson."""
        return [*self.recap, *(text for page in self.pages for text in page.texts)]
