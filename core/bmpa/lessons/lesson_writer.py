"""The writer of a lesson's file. Each page names only what differs from the page before."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from bmpa.errors import BmpaError, within
from bmpa.formats.experiment_json import experiment_to_json
from bmpa.formats.stored_paths import folder_of
from bmpa.json_files import write_json
from bmpa.learners.registry import LEARNERS
from bmpa.learners.user.user_models import is_object
from bmpa.lessons.data_files import embed_files
from bmpa.lessons.lesson import BUILT_IN_CHARTS, Claim, Goal, Lesson, Mark, Page, PageStudy
from bmpa.lessons.lesson_reader import FORMAT, NEWEST_VERSION, lesson_from_json
from bmpa.lessons.sandbox_pages import sandbox_to_json
from bmpa.lessons.view_json import FIRST_VIEW, view_to_json
from bmpa.run.fields import LARGEST_STEP
from bmpa.types import StrPath
from bmpa.validation import builtin

_Fields = dict[str, Any]


def save_lesson(lesson: Lesson, path: StrPath, is_draft: bool = False) -> Lesson:
    """Write a lesson in the newest version, and return it as the file has it.

    Unless it is a draft, its data is embedded as far as it fits. If the file would not open, this
    raises a BmpaError and writes nothing.
    """
    file = Path(path).expanduser().absolute()
    folder = folder_of(file)
    renamed, files = (lesson, {}) if is_draft else embed_files(lesson, folder)
    content = _lesson_to_json(renamed, folder) | _without_empty({"files": files})
    text = _as_text(content)
    stored = _read_back(lesson, text, file, is_draft)
    write_json(path, content, text)
    return stored


def check_opens(lesson: Lesson, path: Path) -> None:
    """Raise a BmpaError if the lesson, saved at `path`, would not open."""
    _read_back(lesson, _as_text(_lesson_to_json(lesson, path.parent)), path, is_draft=False)


def _as_text(content: _Fields) -> str:
    return json.dumps(content, indent=2, ensure_ascii=False, default=builtin)


def _read_back(lesson: Lesson, text: str, file: Path, is_draft: bool) -> Lesson:
    if not is_draft:
        for number, page in enumerate(lesson.pages, 1):
            with within(f"page {number}"):
                _check_learner_names(page)
    chart_names = {*BUILT_IN_CHARTS, *(row for page in lesson.pages for row in page.view.rows)}
    return lesson_from_json(json.loads(text), file, chart_names, is_draft)


def _check_learner_names(page: Page) -> None:
    """Refuse the lanes whose names no other process would know, whatever plugins it loads."""
    for experiment in page.experiments:
        for lane in experiment.lanes:
            spec = LEARNERS.get(lane.learner)
            if spec and is_object(spec):
                raise BmpaError(
                    f"the lane {spec.name} is a Python object, which a lesson cannot hold"
                )
            if spec and spec.plugin and Path(spec.plugin).stem != spec.name:
                raise BmpaError(
                    "a lesson names a plugin after its file, and two that are loaded are called "
                    f"{Path(spec.plugin).name}; rename the file of {spec.name}"
                )


def _lesson_to_json(lesson: Lesson, folder: Path) -> _Fields:
    """Return the content of a lesson's file, which will be in `folder`."""
    pages = []
    experiment_before: _Fields = {}
    view_before = FIRST_VIEW
    for page in lesson.pages:
        experiment = experiment_to_json(page.experiment, folder)
        view = view_to_json(page)
        last_experiment = experiment_to_json(page.at_end.experiment, folder)
        last_view = view_to_json(page.at_end)
        then = {
            "experiment": _changes(experiment, last_experiment),
            "view": _changes(view, last_view),
        }
        fields = {
            "experiment": _changes(experiment_before, experiment),
            "view": _changes(view_before, view),
            "step": page.start,
            "study": _study_to_json(page.study, experiment, folder) if page.study else None,
            "sandbox": sandbox_to_json(page.sandbox) if page.sandbox else None,
            "run": _run_to_json(page),
            "then": _without_empty(then),
            "goal": _goal_to_json(page.goal) if page.goal else None,
            "choices": list(page.choices),
            "answer": None if page.answer is None else page.answer + 1,
            "explanation": page.explanation,
            "question": page.question,
            "marks": [_mark_to_json(mark) for mark in page.marks],
            "claims": [_claim_to_json(claim, last_experiment, folder) for claim in page.claims],
        }
        pages.append({"title": page.title, "text": page.text, **_without_empty(fields)})
        experiment_before, view_before = last_experiment, last_view
    return {
        "format": FORMAT,
        "version": NEWEST_VERSION,
        "title": lesson.title,
        **_without_empty({"summary": lesson.summary, "recap": list(lesson.recap)}),
        "pages": pages,
    }


def _changes(before: Mapping[str, Any], after: Mapping[str, Any]) -> _Fields:
    """Return the fields that differ, with None for each one that goes back to its default."""
    names = [*after, *(name for name in before if name not in after)]
    return {name: after.get(name) for name in names if after.get(name) != before.get(name)}


def _without_empty(fields: _Fields) -> _Fields:
    return {name: value for name, value in fields.items() if value not in (None, "", [], {})}


def _run_to_json(page: Page) -> _Fields | None:
    if not page.runs:
        return None
    if page.stop == LARGEST_STEP:
        return {"speed": page.speed}
    return {"to": page.stop, "speed": page.speed}


def _study_to_json(study: PageStudy, experiment: _Fields, folder: Path) -> _Fields:
    return {
        "experiments": [
            _changes(experiment, experiment_to_json(base, folder)) for base in study.bases
        ],
        "ranges": dict(study.ranges),
        "repeats": study.repeats,
        "show": study.show,
        "tune": study.tune,
        "measure": study.measure,
    }


def _goal_to_json(goal: Goal) -> _Fields:
    return asdict(goal) | {"lane": goal.lane + 1}


def _mark_to_json(mark: Mark) -> _Fields:
    fields = asdict(mark)
    for name in ("example", "lane", "stage"):
        if isinstance(fields[name], int):
            fields[name] += 1  # the file counts from 1
    if mark.when == "always":
        del fields["when"]
    return _without_empty(fields)


def _claim_to_json(claim: Claim, experiment: _Fields, folder: Path) -> _Fields:
    fields: _Fields = {"says": claim.says, "checks": [check.text for check in claim.checks]}
    if claim.other:
        fields["other"] = _changes(experiment, experiment_to_json(claim.other, folder))
    if not claim.any_seed:
        fields["any_seed"] = False
    return fields
