"""The loading of all that a lesson needs. It is slow, and so is meant for a Task."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from bmpa.data.dataset import Dataset
from bmpa.data.loading import load
from bmpa.errors import BmpaError, within
from bmpa.lessons.answers_file import FoundAnswers, find_answers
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


def load_lesson(name_or_path: str, autosave_folder: Path, progress: Progress) -> LoadedLesson:
    """Read a lesson's file and the student's answers, and prepare the lesson."""
    lesson = read_lesson(find_lesson(name_or_path), chart_names())
    with within(lesson.path.name):
        loaded = prepare_lesson(lesson, progress)
    return loaded._replace(answers=find_answers(lesson, autosave_folder / "answers"))


def prepare_lesson(lesson: Lesson, progress: Progress) -> LoadedLesson:
    """Load a lesson's data, check its studies and typeset its formulas."""
    datasets: dict[object, Dataset] = {}
    for number, page in enumerate(lesson.pages, 1):
        key = page.experiment.dataset_key()
        if key not in datasets:
            with within(f"page {number}: experiment: data"):
                datasets[key] = load(page.experiment.data, page.experiment.seed, progress)
        recalled = recalled_class(page.view.metric)
        if recalled is not None and recalled >= len(datasets[key].classes):
            raise BmpaError(f"page {number}: view: recall_of is not one of the data's classes")
        if study := page.study:
            with within(f"page {number}: study"):
                Study(study.bases, study.ranges, study.repeats, study.tune, study.measure)
    formulas = {latex for text in lesson.texts for latex in formulas_in(text)}
    return LoadedLesson(lesson, datasets, typeset_each(formulas, progress))
