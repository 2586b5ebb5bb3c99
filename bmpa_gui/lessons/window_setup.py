"""Setting the window up as a page describes it, and describing the window as a page."""

from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

from bmpa.lessons.lesson import CONTROLS, FASTEST_SPEED, Page, PageStudy
from bmpa.lessons.sandbox_pages import PageSandbox
from bmpa.pictures.view_options import ALL_CONTROLS, STEP_ROW
from bmpa_gui.charts.chart_registry import chart_names
from bmpa_gui.widgets.page_window import PageWindow


class StudyTab(Protocol):
    """What lessons need of the Study page, which this package may not import."""

    @property
    def running(self) -> bool:
        """Whether a study is running."""

    def show(self, study: PageStudy) -> None:
        """Fill the form in with a study, and show no results yet."""

    def run(self) -> None:
        """Start the study in the form."""

    def study_in_form(self) -> PageStudy:
        """Return the study in the form, or raise a BmpaError if it is not a valid one."""

    def when_complete(self, act: Callable[[], object]) -> None:
        """Have a function called whenever a study has run to its end."""


def show_view(window: PageWindow, study_tab: StudyTab, page: Page, in_lesson: bool) -> None:
    """Show a page's view of the open experiment. Outside a lesson, all controls stay on screen."""
    state = window.state
    state.selection.set_focus(page.focus)
    state.playback.set_speed(page.speed)
    controls = page.view.controls if in_lesson else frozenset(ALL_CONTROLS)
    line = (page.view.metric, page.goal.target) if page.goal and in_lesson else None
    view = replace(page.view, controls=controls, in_lesson=in_lesson, goal_line=line)
    state.view.set_options(view)
    if page.sandbox:
        state.sandbox.set(page.sandbox.start)
    window.show_page(page.tab)
    if page.study:
        study_tab.show(page.study)


def capture_page(window: PageWindow, study_tab: StudyTab) -> Page:
    """Return a page without words that shows what the window does now, or raise a BmpaError."""
    state = window.state
    options = state.view.options
    sandbox = state.sandbox.current
    tab = window.page
    is_stage_enlarged = tab == "Step" and options.shown_rows == {STEP_ROW}
    view = replace(
        options,
        rows=options.shown_rows.intersection(chart_names()) or options.rows,
        controls=options.controls.intersection(CONTROLS) if options.in_lesson else frozenset(),
        maximised=options.maximised if is_stage_enlarged else None,
        in_lesson=False,
        goal_line=None,
    )
    return Page(
        title="",
        text="",
        experiment=state.document.experiment,
        tab=tab,
        view=view,
        focus=state.selection.focus,
        start=state.playback.step,
        stop=state.playback.step,
        speed=min(max(state.playback.speed, 1), FASTEST_SPEED),
        study=study_tab.study_in_form() if tab == "Study" else None,
        sandbox=PageSandbox(sandbox, sandbox) if tab == "Sandbox" else None,
    )
