"""The loading of all that a lesson needs. It is slow, and so is meant for a Task."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from bmpa.data.dataset import Dataset
from bmpa.data.loading import load
from bmpa.errors import BmpaError, within
from bmpa.lessons.answers_file import FoundAnswers, find_answers
from bmpa.lessons.data_files import data_files, file_name, with_files_moved
from bmpa.lessons.finding import find_lesson
from bmpa.lessons.lesson import Lesson
from bmpa.lessons.lesson_reader import read_lesson
from bmpa.lessons.markup import formulas_in
from bmpa.pictures.score_curves import recalled_class
from bmpa.study.grid import Study
from bmpa.types import Progress
from bmpa_gui.charts.chart_registry import chart_names
from bmpa_gui.widgets.typesetter import typeset_each


class LoadedLesson(NamedTuple):
    """A lesson with the data and the formulas of all its pages, so that no page has to wait."""

    lesson: Lesson
    datasets: Mapping[object, Dataset]  # by the experiments' dataset_key
    svgs: Mapping[str, str]  # of the formulas, by their LaTeX
    answers: FoundAnswers | None = None  # None for a preview, which keeps none


class MissingDataError(BmpaError):
    """The news that a lesson's data file is neither in it, where it was, nor beside it."""

    def __init__(self, lesson: Lesson, page_number: int, file: str) -> None:
        place = f"{lesson.path.name}: page {page_number}: experiment: data"
        super().__init__(f"{place}: {file_name(file)} is not beside the lesson")
        self.file = file


def load_lesson(
    name_or_path: str,
    autosave_folder: Path,
    progress: Progress,
    found: Mapping[str, str] | None = None,
) -> LoadedLesson:
    """Read a lesson's file and the student's answers, and prepare the lesson.

    `found` has the places that the user has named for missing data files.
    """
    lesson = read_lesson(find_lesson(name_or_path), chart_names())
    moved = {}
    for number, page in enumerate(lesson.pages, 1):
        for file in data_files(replace(page, claims=())):
            # A name without a suffix is more likely a misspelt data set, for which there is a hint.
            if Path(file).suffix and not os.path.exists(file):
                moved[file] = (found or {}).get(file, "")
                if not os.path.exists(moved[file]):
                    raise MissingDataError(lesson, number, file)
    lesson = with_files_moved(lesson, moved)
    with within(lesson.path.name):
        loaded = prepare_lesson(lesson, progress)
    return loaded._replace(answers=find_answers(lesson, autosave_folder / "answers"))


def prepare_lesson(lesson: Lesson, progress: Progress) -> LoadedLesson:
    """Load a lesson's data, check its studies and typeset its formulas."""
    datasets: dict[object, Dataset] = {}
    for number, page in enumerate(lesson.pages, 1):
        for shown in (page, page.at_end):
            experiment = shown.experiment
            key = experiment.dataset_key()
            if key not in datasets:
                with within(f"page {number}: experiment: data"):
                    datasets[key] = load(experiment.data, experiment.seed, progress)
            recalled = recalled_class(shown.view.metric)
            if recalled is not None and recalled >= len(datasets[key].classes):
                raise BmpaError(f"page {number}: view: recall_of is not one of the data's classes")
        if study := page.study:
            with within(f"page {number}: study"):
                Study(study.bases, study.ranges, study.repeats, study.tune, study.measure)
    formulas = {latex for text in lesson.texts for latex in formulas_in(text)}
    return LoadedLesson(lesson, datasets, typeset_each(formulas, progress))
