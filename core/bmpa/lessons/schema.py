"""The fields of a lesson's file, for msgspec to check.

UNSET marks a field that a page leaves out, and mostly inherits from the page before.
"""

from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from bmpa.lessons.lesson import (
    FASTEST_SPEED,
    Claim,
    Mark,
    StudyViewName,
)
from bmpa.lessons.sandbox_pages import PageSandboxSchema
from bmpa.run.events import StepNumber
from bmpa.run.fields import LARGEST_STEP
from bmpa.validation import schema_of

_Speed = Annotated[
    float, Meta(ge=1, le=FASTEST_SPEED, description="from 1 to 1e9 examples a second")
]
_Count = Annotated[int, Meta(ge=1, le=LARGEST_STEP)]
_MarkedExample = Annotated[
    _Count | Literal["next"] | None,
    Meta(description='a whole number from 1, or "next"'),
]


_Mark: Any = schema_of(Mark, example=_MarkedExample)  # Its numbers count from 1.
_Claim: Any = schema_of(Claim, checks=list[str], other=dict[str, Any] | None)


class PageStudySchema(Struct, forbid_unknown_fields=True):
    """A page's `study`."""

    experiments: list[dict[str, Any]] = []  # each as its changes to the page's experiment
    ranges: dict[str, str] = {}
    repeats: Annotated[int, Meta(ge=1, le=1_000_000)] = 10
    show: StudyViewName = "curves"
    tune: bool = False
    measure: str = "mistake_rate"


class RunSchema(Struct, forbid_unknown_fields=True):
    """A page's `run`."""

    to: int = LARGEST_STEP
    speed: _Speed | UnsetType = UNSET


class GoalSchema(Struct, forbid_unknown_fields=True):
    """A page's `goal`."""

    target: Annotated[float, Meta(gt=0, lt=1, description="a share between 0 and 1, such as 0.1")]
    lane: int = 1
    smallest_budget: bool = False


class PageChangeSchema(Struct, forbid_unknown_fields=True):
    """A page's `then`: the fields that differ from the page's own."""

    experiment: dict[str, Any] = {}
    view: dict[str, Any] = {}


class PageSchema(Struct, forbid_unknown_fields=True):
    """A page. Its `experiment` and `view` are checked once merged with earlier pages'."""

    title: str
    text: str
    experiment: dict[str, Any] | UnsetType = UNSET
    view: dict[str, Any] = {}
    step: StepNumber | UnsetType = UNSET
    run: RunSchema | UnsetType = UNSET
    choices: list[str] | UnsetType = UNSET
    answer: int | UnsetType = UNSET
    explanation: str = ""
    claims: list[_Claim] = []
    question: str = ""  # since version 2, as are those below
    marks: list[_Mark] = []
    study: PageStudySchema | UnsetType = UNSET
    sandbox: PageSandboxSchema | UnsetType = UNSET
    goal: GoalSchema | UnsetType = UNSET  # since version 3, as is the one below
    then: PageChangeSchema | UnsetType = UNSET


class LessonSchema(Struct, forbid_unknown_fields=True, kw_only=True):
    """The top level of a lesson's file."""

    format: str
    version: int
    title: str
    summary: str = ""
    recap: list[str] = []  # since version 2
    pages: list[PageSchema]
    files: dict[str, str] = {}  # since version 3: Base64, by the path that experiments give
