"""The reader of a lesson's file. It parses no data and runs no code."""

from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from msgspec import UNSET

from bmpa.errors import BmpaError, within
from bmpa.explain.sandbox import Sandbox
from bmpa.formats.experiment_json import experiment_from_json
from bmpa.json_files import read_json
from bmpa.lessons.comparisons import parse_comparison
from bmpa.lessons.data_files import with_files_found
from bmpa.lessons.lesson import (
    BUILT_IN_CHARTS,
    LANE_HEADER,
    MOST_CHOICES,
    MOST_LANES,
    STEP_STAGES,
    Claim,
    Goal,
    Lesson,
    Mark,
    Page,
    PageChange,
    PageStudy,
)
from bmpa.lessons.markup import as_markup
from bmpa.lessons.sandbox_pages import SANDBOX_CHARTS, PageSandbox, read_sandbox
from bmpa.lessons.schema import LessonSchema, PageSchema
from bmpa.lessons.view_json import FIRST_VIEW, view_from_json
from bmpa.pictures.view_options import ViewOptions
from bmpa.run.experiment import Experiment
from bmpa.run.fields import LARGEST_STEP
from bmpa.types import StrPath
from bmpa.validation import quote_value, validate

FORMAT = "bmpa-lesson"
NEWEST_VERSION = 3
_VERSION_1_VIEW_FIELDS = ("tab", "rows", "controls", "metric", "reference", "no_change", "focus")
_FIRST_SPEED = 500.0  # examples a second, until a page sets another
_MOST_PAGES = 200
_MOST_ITEMS = 100  # in each of marks, claims, checks, a study's experiments and the recap
_LONGEST_TEXT = 20_000  # characters
# What a changed experiment inherits is read again, though it adds nothing to the file's size.
# So all pages, claims and studies together are limited too.
_MOST_IN_ALL = {"experiments": 2000, "drawn points": 1_000_000, "events": 100_000}


def read_lesson(
    path: StrPath, chart_names: Collection[str] = BUILT_IN_CHARTS, is_draft: bool = False
) -> Lesson:
    """Return the lesson in a file, or raise a BmpaError that names the wrong page and field.

    `chart_names` are the Race charts that a page may list in its `rows`. In a draft, the right
    choice may be missing, and a lane may be one that cannot run.
    """
    content = read_json(path, FORMAT, NEWEST_VERSION)
    file = Path(path).expanduser().absolute()
    with within(file.name):
        return lesson_from_json(content, file, chart_names, is_draft)


def lesson_from_json(
    content: dict[str, Any], file: Path, chart_names: Collection[str], is_draft: bool
) -> Lesson:
    """Return the lesson that the content of `file` describes."""
    _check_length("pages", content.get("pages"), _MOST_PAGES)
    stored = validate(content, LessonSchema, "the lesson")
    title = _required_text(stored.title, "title")
    if not stored.pages:
        raise BmpaError("pages must hold at least one page")
    if stored.recap:
        _need_version(2, "recap", stored.version)
        _check_length("recap", stored.recap, _MOST_ITEMS)
    reader = _PageReader(file.parent, stored.version, chart_names, is_draft)
    pages = []
    for number, page in enumerate(stored.pages, 1):
        with within(f"page {number}"):
            pages.append(reader.read(page))
    recap = tuple(_printable(point.strip()) for point in stored.recap if point.strip())
    lesson = Lesson(title, _printable(stored.summary.strip()), tuple(pages), file, recap)
    if stored.files:
        _need_version(3, "files", stored.version)
        _check_length("files", list(stored.files), _MOST_ITEMS)
    return with_files_found(lesson, stored.files)


class _PageReader:
    """A reader of pages in order, because each names only what differs from the last."""

    def __init__(
        self, folder: Path, version: int, chart_names: Collection[str], is_draft: bool
    ) -> None:
        self._folder = folder
        self._version = version
        self._chart_names = chart_names
        self._is_draft = is_draft
        self._experiment_fields: dict[str, Any] = {}
        self._page_experiment: Experiment | None = None
        self._view_fields = dict(FIRST_VIEW)
        self._sandbox = Sandbox()
        self._step = 0
        self._speed = _FIRST_SPEED
        self._counts: Counter[str] = Counter()

    def read(self, stored: PageSchema) -> Page:
        """Return the next page, with what it inherits filled in."""
        title = _required_text(stored.title, "title")
        text = _required_text(stored.text, "text")
        for name in ("question", "marks", "study"):
            if getattr(stored, name):
                _need_version(2, name, self._version)
        _check_length("marks", stored.marks, _MOST_ITEMS)
        _check_length("claims", stored.claims, _MOST_ITEMS)
        if stored.experiment is not UNSET:
            self._experiment_fields |= stored.experiment
            self._step = 0
        if stored.experiment is not UNSET or self._page_experiment is None:
            with within("experiment"):
                self._page_experiment = self._experiment({})
        experiment = self._page_experiment
        with within("view"):
            self._view_fields |= stored.view
            tab, view, focus = view_from_json(self._view_fields, self._chart_names)
            for name in stored.view:
                if name not in _VERSION_1_VIEW_FIELDS:
                    _need_version(2, name, self._version)
            _check_view(view, focus, experiment)
        start, stop = self._read_steps(stored)
        then = self._read_change(stored, tab, focus)
        choices, answer = _question(stored, self._is_draft)
        if choices:
            _required_text(stored.explanation, "explanation")
        claims = []
        for number, claim in enumerate(stored.claims, 1):
            with within(f"claim {number}"):
                claims.append(self._claim(claim))
        marks = []
        for number, mark in enumerate(stored.marks, 1):
            with within(f"mark {number}"):
                marks.append(self._mark(mark, experiment, tab, view))
        page = Page(
            title=title,
            text=self._markup(text),
            experiment=experiment,
            tab=tab,
            view=view,
            focus=focus,
            start=start,
            stop=stop,
            speed=self._speed,
            choices=tuple(map(self._markup, choices)),
            answer=answer,
            explanation=self._markup(stored.explanation.strip()),
            claims=tuple(claims),
            question=self._markup(stored.question.strip()),
            marks=tuple(marks),
            study=self._study(stored, tab),
            sandbox=self._read_sandbox(stored, tab),
            goal=self._goal(stored),
            then=then,
        )
        if page.goal and not self._is_draft and (reason := why_no_goal(page, page.goal)):
            raise BmpaError(reason)
        return page

    def _goal(self, page: PageSchema) -> Goal | None:
        if page.goal is UNSET:
            return None
        _need_version(3, "goal", self._version)
        with within("goal"):
            _check_range("lane", page.goal.lane, 1, MOST_LANES)
        return Goal(page.goal.target, page.goal.lane - 1, page.goal.smallest_budget)

    def _read_change(self, page: PageSchema, tab: str, focus: int) -> PageChange | None:
        """Return a page's `then`. Its claims and the next page go on from there."""
        if page.then is UNSET:
            return None
        _need_version(3, "then", self._version)
        if tab not in ("Race", "Step"):
            raise BmpaError("then is for the Race and Step tabs; a sandbox has a then of its own")
        if not page.explanation.strip():
            raise BmpaError("a page with then needs an explanation")
        with within("then"):
            if fixed := page.then.view.keys() & {"tab", "controls", "focus"}:
                raise BmpaError(f"the view's {min(fixed)} cannot change within a page")
            self._experiment_fields |= page.then.experiment
            self._view_fields |= page.then.view
            self._page_experiment = self._experiment({})
            _, view, _ = view_from_json(self._view_fields, self._chart_names)
            _check_view(view, focus, self._page_experiment)
        return PageChange(self._page_experiment, view)

    def _markup(self, text: str) -> str:
        """Return a text as markup. Version 1 has none, so its text must stay as it was typed."""
        return _printable(text) if self._version >= 2 else as_markup(_printable(text))

    def _mark(self, stored: Any, experiment: Experiment, tab: str, view: ViewOptions) -> Mark:
        targets = [
            each for each in (stored.example, stored.chart, stored.stage) if each is not None
        ]
        if len(targets) > 1 or (not targets and stored.lane is None):
            raise BmpaError("a mark must name one example, chart or stage, or else a lane")
        if stored.lane is not None:
            _check_range("lane", stored.lane, 1, len(experiment.lanes))
        if stored.stage is not None:
            _check_range("stage", stored.stage, 1, STEP_STAGES)
        mark = Mark(
            example=stored.example - 1 if isinstance(stored.example, int) else stored.example,
            chart=stored.chart,
            stage=None if stored.stage is None else stored.stage - 1,
            lane=None if stored.lane is None else stored.lane - 1,
            label=_printable(stored.label.strip()),
            when=stored.when,
        )
        if reason := why_unseen(mark, tab, view):
            raise BmpaError(reason)
        return mark

    def _study(self, page: PageSchema, tab: str) -> PageStudy | None:
        if page.study is UNSET:
            if tab == "Study":
                raise BmpaError('the tab Study needs a "study"')
            return None
        if tab != "Study":
            raise BmpaError('a study needs "tab": "Study" in the view')
        if page.run is not UNSET:
            raise BmpaError("a page with a study runs that, and can have no run")
        _check_length("study: experiments", page.study.experiments, _MOST_ITEMS)
        bases = []
        for number, changes in enumerate(page.study.experiments or [{}], 1):
            with within(f"study: experiment {number}"):
                bases.append(self._changed_experiment(changes))
        study = page.study
        return PageStudy(
            tuple(bases), study.ranges, study.repeats, study.show, study.tune, study.measure
        )

    def _read_sandbox(self, page: PageSchema, tab: str) -> PageSandbox | None:
        if tab != "Sandbox":
            if page.sandbox is not UNSET:
                raise BmpaError('a sandbox needs "tab": "Sandbox" in the view')
            return None
        _need_version(2, "the tab Sandbox", self._version)
        if page.run is not UNSET:
            raise BmpaError("a page on the Sandbox tab can have no run")
        with within("sandbox"):
            sandbox = read_sandbox(page.sandbox, self._sandbox)
        if sandbox.end != sandbox.start and not page.explanation.strip():
            raise BmpaError("a sandbox with then needs an explanation")
        self._sandbox = sandbox.end
        return sandbox

    def _changed_experiment(self, changes: Mapping[str, Any]) -> Experiment:
        """Return the current page's experiment, with `changes` to its fields."""
        fields = {**self._experiment_fields, **changes}
        experiment = experiment_from_json(fields, self._folder, allow_shares=self._is_draft)
        points = len(experiment.data.points) + len(
            experiment.test.points if experiment.test else ()
        )
        self._counts.update(
            {"experiments": 1, "drawn points": points, "events": len(experiment.events)}
        )
        for name, most in _MOST_IN_ALL.items():
            if self._counts[name] > most:
                raise BmpaError(f"a lesson may hold at most {most:,} {name} in all")
        return experiment

    def _experiment(self, changes: Mapping[str, Any]) -> Experiment:
        """Return a changed experiment, after checking that the window can race its lanes."""
        experiment = self._changed_experiment(changes)
        if self._is_draft:
            return experiment
        if len(experiment.lanes) > MOST_LANES:
            raise BmpaError(f"lanes holds more than the {MOST_LANES} that the window shows")
        for number, lane in enumerate(experiment.lanes, 1):
            with within(f"lane {number}"):
                experiment.check_lane(lane)
        return experiment

    def _read_steps(self, stored: PageSchema) -> tuple[int, int]:
        """Return the steps at which the page starts and stops, and take over its speed."""
        start = self._step if stored.step is UNSET else stored.step
        self._step = start
        if stored.run is not UNSET:
            with within("run"):
                _check_range("to", stored.run.to, start + 1, LARGEST_STEP)
            self._step = stored.run.to
            if stored.run.speed is not UNSET:
                self._speed = stored.run.speed
        return start, self._step

    def _claim(self, stored: Any) -> Claim:
        says = _required_text(stored.says, "says")
        if not stored.checks:
            raise BmpaError("checks must hold at least one comparison")
        _check_length("checks", stored.checks, _MOST_ITEMS)
        with within("checks"):
            checks = tuple(parse_comparison(_printable(text)) for text in stored.checks)
        other = None
        if stored.other is not None:
            with within("other"):
                other = self._experiment(stored.other)
        elif any(term.of_other for check in checks for term in check.terms):
            raise BmpaError("checks speak of other, which the claim lacks")
        return Claim(says, checks, other, stored.any_seed)


def why_unseen(mark: Mark, tab: str, view: ViewOptions) -> str:
    """Return why a view does not show what a mark points at, or "" if it does."""
    if mark.stage is not None:
        return "" if tab == "Step" else "a stage can be marked only on the Step tab"
    if tab == "Sandbox":
        is_its_chart = mark.chart in SANDBOX_CHARTS and mark.lane is None
        return "" if is_its_chart else f"it must name one of the charts {', '.join(SANDBOX_CHARTS)}"
    if tab != "Race":
        return "an example, a chart or a lane can be marked only on the Race tab"
    chart = "model" if mark.example is not None else mark.chart
    if chart not in (None, LANE_HEADER, *view.rows):
        return f"the chart {quote_value(chart)} is not among the page's rows"
    return ""


def why_no_goal(page: Page, goal: Goal) -> str:
    """Return why a page cannot have a goal, or "" if it can."""
    if page.tab != "Race":
        return "a goal can be set only on the Race tab"
    if page.stop == 0:
        return "a goal is measured where the page stops, so it needs a step or a run"
    if goal.lane >= min(len(each.experiment.lanes) for each in (page, page.at_end)):
        return f"the goal is for lane {goal.lane + 1}, which the page lacks"
    return ""


def _need_version(least: int, name: str, version: int) -> None:
    if version < least:
        raise BmpaError(f'{name} needs "version": {least}')


def _check_view(view: ViewOptions, focus: int, experiment: Experiment) -> None:
    _check_range("focus", focus + 1, 1, len(experiment.lanes))
    if view.metric == "holdout" and not (experiment.holdout or experiment.test):
        raise BmpaError('the metric holdout needs "holdout" or "test" in the experiment')


def _question(page: PageSchema, is_draft: bool) -> tuple[tuple[str, ...], int | None]:
    """Return a page's choices and the index of the right one, or no choices and None."""
    if page.choices is UNSET and page.answer is UNSET:
        return (), None
    if page.choices is UNSET:
        raise BmpaError("choices must be a list of the possible answers")
    if not 2 <= len(page.choices) <= MOST_CHOICES:
        raise BmpaError(f"choices must hold 2 to {MOST_CHOICES}, not {len(page.choices)}")
    choices = tuple(map(_printable, page.choices))
    if page.answer is UNSET:
        if is_draft:
            return choices, None
        raise BmpaError("answer is missing")
    _check_range("answer", page.answer, 1, len(choices))
    return choices, page.answer - 1


def _check_length(name: str, items: object, most: int) -> None:
    if isinstance(items, list) and len(items) > most:
        raise BmpaError(f"{name} may hold at most {most:,}, not {len(items):,}")


def _check_range(name: str, number: int, low: int, high: int) -> None:
    """Check a range that the schema cannot state, because it depends on other fields."""
    if not low <= number <= high:
        raise BmpaError(f"{name} must be from {low:,} to {high:,}, not {quote_value(number)}")


def _required_text(text: str, name: str) -> str:
    if not text.strip():
        raise BmpaError(f"{name} is missing")
    return _printable(text.strip())


def _printable(text: str) -> str:
    """Return a text that is not too long, without the lone surrogates that JSON can spell."""
    if len(text) > _LONGEST_TEXT:
        raise BmpaError(f"the text {quote_value(text)}… has over {_LONGEST_TEXT:,} characters")
    return text.encode("utf-8", "replace").decode("utf-8")
