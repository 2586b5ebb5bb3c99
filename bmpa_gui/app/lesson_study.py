"""The Study page as lessons use it, since the two packages do not import each other."""

from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from bmpa.formats.session_file import SavedStudy
from bmpa.lessons.lesson import PageStudy
from bmpa_gui.study.commands import STUDY
from bmpa_gui.widgets.page_window import PageWindow

if TYPE_CHECKING:
    from bmpa_gui.study.page import StudyPage


class LessonStudyTab:
    """The window's StudyTab. The Study page must have been shown first."""

    def __init__(self, window: PageWindow) -> None:
        self._window = window
        self._listeners: list[Callable[[], object]] = []

    @property
    def running(self) -> bool:
        return STUDY in self._window.pages and self._page.running

    def show(self, study: PageStudy) -> None:
        while self._listeners:  # They had to wait for the page to be made.
            self._page.completed.connect(self._listeners.pop())
        self._page.clear_results()
        form = SavedStudy(
            study.bases, study.ranges, study.repeats, tune=study.tune, measure=study.measure
        )
        self._page.restore(form, None)
        self._page.views.buttons[study.show].click()

    def run(self) -> None:
        self._page.run()

    def study_in_form(self) -> PageStudy:
        study = self._page.form.values.study()
        ranges = {name: str(text) for name, text in study.ranges.items()}
        view = self._page.views.view
        return PageStudy(
            tuple(study.bases), ranges, study.repeats, view, bool(study.tune), study.measure
        )

    def when_complete(self, act: Callable[[], object]) -> None:
        self._listeners.append(act)

    @property
    def _page(self) -> "StudyPage":
        return cast("StudyPage", self._window.pages[STUDY])
