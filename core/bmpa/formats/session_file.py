"""The file of a session, which is all that a window needs to come back as it was.

docs/formats.md has the format.
"""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, structs

from bmpa.errors import BmpaError, within
from bmpa.explain.sandbox import Sandbox
from bmpa.formats import experiment_file
from bmpa.formats.experiment_file import Document
from bmpa.formats.experiment_json import experiment_from_json, experiment_to_json
from bmpa.formats.sandbox_json import SandboxChangesSchema, changed_sandbox, sandbox_fields
from bmpa.json_files import read_json, write_json
from bmpa.run.experiment import Experiment, plugin_files
from bmpa.validation import schema_of, validate

SESSION_FORMAT = "bmpa-session"
SESSION_VERSION = 2


@dataclass(frozen=True)
class SavedStudy:
    """What the Study page's form held. It may not be a valid study yet."""

    bases: tuple[Experiment, ...]
    ranges: Mapping[str, str] = field(default_factory=dict)  # as they were typed
    repeats: int = 10
    preset: str = ""  # the name of the published study that it started from
    customised: bool = False  # whether it differs from that one in learners or ranges
    tune: bool = False
    measure: str = "mistake_rate"

    @property
    def ranges_in_use(self) -> dict[str, str]:
        """The ranges that are not blank. One of memory takes the place of one of budgets."""
        ranges = {name: text for name, text in self.ranges.items() if text.strip()}
        if "memory" in ranges:
            ranges.pop("budget", None)
        return ranges


@dataclass(frozen=True)
class Session:
    """The state of one window."""

    document: Document
    saved_experiment: Experiment  # as it was opened or last saved
    path: str | None = None  # the file that Save writes to
    page: str = ""  # the name of the page on screen
    lesson: str | None = None  # the open lesson's file
    lesson_page: int = 0  # counted from 0
    study_form: SavedStudy | None = None  # None while the form follows the lanes
    study_results: SavedStudy | None = None  # the study whose results are shown
    sandbox: Sandbox = field(default_factory=Sandbox)
    failed_restores: int = 0  # attempts in a row to bring it back that did not end well

    @property
    def has_unsaved_work(self) -> bool:
        """Whether replacing its experiment would lose work."""
        return is_unsaved_work(self.document.experiment, self.saved_experiment, self.path)

    def without_unsaved_work(self) -> "Session":
        """Return the session as it is once the user has chosen to discard that work."""
        if not self.has_unsaved_work:
            return self
        return replace(self, document=replace(self.document, experiment=self.saved_experiment))


_MOST_BASES = 1000
_Bases = Annotated[
    list[dict[str, Any]],
    Meta(min_length=1, max_length=_MOST_BASES, description=f"1 to {_MOST_BASES:,} experiments"),
]
# It is for `study_form`, `study_results`, and the study in a study's file.
StudySchema: Any = schema_of(
    SavedStudy, bases=_Bases, repeats=Annotated[int, Meta(ge=1, le=1_000_000)]
)
_SESSION = schema_of(
    Session,
    document=dict[str, Any],
    saved_experiment=dict[str, Any] | None,
    study_form=StudySchema | None,
    study_results=StudySchema | None,
    sandbox=SandboxChangesSchema | None,
)


def is_unsaved_work(experiment: Experiment, saved: Experiment, path: str | None) -> bool:
    """Return whether the experiment holds edits to a saved file, or a drawing that has no file."""
    if path:
        return experiment != saved
    points = experiment.data.points
    return bool(points) and points != saved.data.points


def without_drawing(experiment: Experiment) -> Experiment:
    """Return the experiment with no points, which is the saved form of a drawing with no file."""
    return replace(experiment, data=replace(experiment.data, points=()))


def checked_against_its_file(session: Session, written: float) -> Session:
    """Return the session, allowing for what happened to its experiment's file after time `written`.

    A drawing whose file has gone is unsaved. A newer file wins, unless that would lose work.
    """
    if session.path is None:
        return session
    experiment = session.document.experiment
    if not os.path.exists(session.path) and experiment.data.points:
        return replace(session, path=None, saved_experiment=without_drawing(experiment))
    with suppress(OSError, BmpaError):
        if os.path.getmtime(session.path) > written and not session.has_unsaved_work:
            newer = experiment_file.open_document(session.path)
            document = replace(newer, plugins={**session.document.plugins, **newer.plugins})
            return replace(session, document=document, saved_experiment=newer.experiment)
    return session


def save_session(session: Session, path: Path) -> None:
    """Write a session, whole or not at all."""
    folder = path.parent
    document = replace(session.document, plugins=_plugins_of(session))
    saved_experiment = None
    if session.saved_experiment != document.experiment:
        saved_experiment = experiment_to_json(session.saved_experiment, folder)
    content = {
        "format": SESSION_FORMAT,
        "version": SESSION_VERSION,
        **vars(session),
        "document": experiment_file.document_to_json(document, folder),
        "saved_experiment": saved_experiment,
        "study_form": session.study_form and study_to_json(session.study_form, folder),
        "study_results": session.study_results and study_to_json(session.study_results, folder),
        "sandbox": sandbox_fields(session.sandbox),
    }
    write_json(path, content)


def read_session(path: Path) -> Session:
    """Return the session in a file, or raise a BmpaError. This loads no data and runs no code."""
    content = read_json(path, SESSION_FORMAT, SESSION_VERSION)
    del content["format"], content["version"]
    folder = path.parent
    with within(path.name):
        stored = validate(
            {"saved_experiment": None, "sandbox": None, **content}, _SESSION, "the session"
        )
        document = experiment_file.document_from_json(stored.document, folder, allow_shares=True)
        saved_experiment = document.experiment
        if stored.saved_experiment is not None:
            saved_experiment = experiment_from_json(
                stored.saved_experiment, folder, allow_shares=True
            )
        form, results = stored.study_form, stored.study_results
        return Session(
            document=document,
            saved_experiment=saved_experiment,
            path=stored.path,
            page=stored.page,
            lesson=stored.lesson,
            lesson_page=max(0, stored.lesson_page),
            study_form=study_from_json(form, folder, allow_shares=True) if form else None,
            study_results=study_from_json(results, folder, allow_shares=True) if results else None,
            sandbox=changed_sandbox(Sandbox(), stored.sandbox) if stored.sandbox else Sandbox(),
            failed_restores=stored.failed_restores,
        )


def _plugins_of(session: Session) -> dict[str, str]:
    """Return the document's plugins with those of the studies, so that one question covers all."""
    studies = [study for study in (session.study_form, session.study_results) if study]
    lanes = [lane for study in studies for base in study.bases for lane in base.lanes]
    return {**session.document.plugins, **plugin_files(lanes)}


def study_to_json(study: SavedStudy, folder: Path) -> dict[str, Any]:
    """Return the JSON object for a study whose file will be in `folder`."""
    return {**vars(study), "bases": [experiment_to_json(base, folder) for base in study.bases]}


def study_from_json(stored: StudySchema, folder: Path, allow_shares: bool = False) -> SavedStudy:
    """Return the study that a file in `folder` describes."""
    bases = tuple(
        experiment_from_json(base, folder, allow_shares=allow_shares) for base in stored.bases
    )
    return SavedStudy(**{**structs.asdict(stored), "bases": bases})
