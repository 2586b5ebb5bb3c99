"""The commands that add the Study page and the mistake bound to the window.

Their code is imported when they are first opened, so that the window starts quickly.
"""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu, QWidget

from bmpa.errors import BmpaError, error_message
from bmpa.run.experiment import Experiment
from bmpa.study.grid import Study
from bmpa_gui.state.lane_titles import lane_title
from bmpa_gui.widgets.page_window import PageWindow

if TYPE_CHECKING:
    from bmpa_gui.study.page import StudyPage
    from bmpa_gui.study.study_documents import LoadPlugins, StudyFiles

STUDY = "Study"
_BOUND = "Mistake bound…"


class StudyCommands(QObject):
    """The link between the study's widgets and the window.

    `open_run` opens an experiment in the lanes, with a remark, when the user clicks a result.
    """

    def __init__(
        self,
        window: PageWindow,
        open_run: Callable[[Experiment, str], None],
        load_plugins: "LoadPlugins",
    ) -> None:
        super().__init__(window)
        self._window = window
        self._open_run = open_run
        self._load_plugins = load_plugins
        self._page: StudyPage | None = None
        self._files: StudyFiles | None = None
        window.add_page(STUDY, self._make_page, "Ctrl+3", shows_run=False)
        window.page_changed.connect(self._on_page_changed)
        window.commands.add("Lanes", _BOUND, self._show_bound_of_focused_lane, "Ctrl+B")
        window.chart_menu.connect(self._fill_chart_menu)

    def show_study(self, study: Study) -> None:
        """Go to the Study page, and run a study there."""
        self._window.show_page(STUDY)
        assert self._page
        self._page.run_study(study)
        self._page.views.buttons["table"].click()  # It has the paired differences.

    def open_file(self, path: str) -> None:
        """Go to the Study page, and open a saved study there."""
        self._window.show_page(STUDY)
        assert self._files
        self._files.open(path)

    def show_bound(self, lane_index: int) -> None:
        """Open the mistake bound of a lane, or say why it has none."""
        from bmpa.study.bound import why_no_bound
        from bmpa_gui.study.bound_dialog import BoundDialog

        state = self._window.state
        frame = state.playback.frame
        if frame is None or frame.experiment != state.document.experiment:
            state.messages.show_status("The data is not ready yet.")
            return
        experiment = frame.experiment
        lane = experiment.lanes[lane_index]
        try:
            reason = why_no_bound(experiment.plan(lane))
        except BmpaError as error:
            reason = error_message(error)
        if reason:
            title = state.document.lane_titles[lane_index]
            self._window.banner.show_notice(f"“{title}” has no mistake bound. {reason}")
            return
        title = f"{lane_title(lane)} on {frame.stream.dataset.name}"
        dialog = BoundDialog(frame.stream, lane, experiment, title, self._window)
        self._window.closing.connect(dialog.close)
        dialog.show()

    def _show_bound_of_focused_lane(self) -> None:
        self.show_bound(self._window.state.selection.focus)

    def _make_page(self) -> QWidget:
        from bmpa_gui.study.page import StudyPage
        from bmpa_gui.study.study_documents import StudyFiles

        self._page = StudyPage()
        self._page.lane_files = self._lane_files
        self._page.open_requested.connect(self._open_run)
        self._window.closing.connect(self._page.shutdown)
        self._files = files = StudyFiles(self._window, self._page, self._load_plugins)
        self._window.page_commands[STUDY] = {
            "File/Save": files.save,
            "File/Save as…": files.save_as,
            "File/Copy as command": files.copy_as_command,
            "File/Copy as Python": files.copy_as_python,
        }
        return self._page

    def _lane_files(self) -> dict[str, str]:
        frame = self._window.state.playback.frame
        return frame.stream.fingerprints if frame else {}

    def _on_page_changed(self, name: str) -> None:
        if name == STUDY and self._page:
            self._page.follow_lanes(self._window.state.document.experiment)

    def _fill_chart_menu(self, menu: QMenu, chart: QWidget, row: str, lane: int | None) -> None:
        if lane is not None:
            menu.addAction(_BOUND, partial(self.show_bound, lane))
