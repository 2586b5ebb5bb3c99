"""This module sets the window up as a page describes it, and describes the window as a page."""

from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

from bmpa.lessons.lesson import CONTROLS, FASTEST_SPEED, Page, PageStudy, PageView
from bmpa.lessons.sandbox_pages import PageSandbox
from bmpa.pictures.data_map import Box
from bmpa.pictures.score_curves import recall_metric, recalled_class
from bmpa_gui.charts.chart_registry import chart_names
from bmpa_gui.state.view import STEP_ROW, ViewOptions
from bmpa_gui.widgets.page_window import PageWindow


class StudyTab(Protocol):
    """A StudyTab is what lessons need of the Study page, which this package may not import."""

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
    state, view = window.state, page.view
    state.selection.set_focus(view.focus)
    state.playback.set_speed(page.speed)
    options = ViewOptions(
        metric=recall_metric(view.recall_of) if view.metric == "recall" else view.metric,
        window=view.window,
        rows=view.rows,
        reference=view.reference,
        no_change=view.no_change,
        each_removal=view.each_removal,
        whole_membership=view.whole_membership,
        map_box=Box(*view.map_box) if view.map_box else None,
        time_range=view.time_range,
        projection_progress=view.projection_progress,
        step_code=view.step_code,
    )
    if view.tab == "Step" and view.enlarged_stage is not None:
        options = replace(options, maximised=(STEP_ROW, view.enlarged_stage))
    if in_lesson:
        options = replace(options, controls=view.controls, in_lesson=True)
    state.view.set_options(options)
    if page.sandbox:
        state.sandbox.set(page.sandbox.start)
    window.show_page(view.tab)
    if page.study:
        study_tab.show(page.study)


def capture_page(window: PageWindow, study_tab: StudyTab) -> Page:
    """Return a page without words that shows what the window does now, or raise a BmpaError."""
    state = window.state
    options = state.view.options
    box = options.map_box
    sandbox = state.sandbox.current
    recalled = recalled_class(options.metric)
    maximised_row, maximised_part = options.maximised or ("", None)
    view = PageView(
        tab=window.page,
        rows=options.shown_rows.intersection(chart_names()) or options.rows,
        controls=options.controls.intersection(CONTROLS) if options.in_lesson else frozenset(),
        metric=options.metric if recalled is None else "recall",
        recall_of=recalled or 0,
        window=options.window,
        reference=options.reference,
        no_change=options.no_change,
        each_removal=options.each_removal,
        whole_membership=options.whole_membership,
        focus=state.selection.focus,
        map_box=(box.left, box.bottom, box.width, box.height) if box else None,
        time_range=options.time_range,
        enlarged_stage=maximised_part if maximised_row == STEP_ROW else None,
        projection_progress=options.projection_progress,
        step_code=options.step_code,
    )
    return Page(
        title="",
        text="",
        experiment=state.document.experiment,
        view=view,
        start=state.playback.step,
        stop=state.playback.step,
        speed=min(state.playback.speed, FASTEST_SPEED),
        study=study_tab.study_in_form() if view.tab == "Study" else None,
        sandbox=PageSandbox(sandbox, sandbox) if view.tab == "Sandbox" else None,
    )
