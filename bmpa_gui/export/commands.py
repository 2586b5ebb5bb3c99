"""The commands that export pictures, animations and results."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QMenu

from bmpa.errors import BmpaError
from bmpa.pictures.frames import Frame
from bmpa_gui.charts.chart import Chart
from bmpa_gui.charts.chart_page import ChartPage
from bmpa_gui.export import result_files
from bmpa_gui.export.destination import choose_export_path, save_in_background
from bmpa_gui.export.waiting import with_frame, with_paused_frame
from bmpa_gui.state.task import Task
from bmpa_gui.widgets.page_window import PageWindow
from bmpa_gui.widgets.theme import LIGHT, theme

# The modules that paint and encode are imported when first used, so that the window opens sooner.
if TYPE_CHECKING:
    from bmpa_gui.export.encoding import RecordedPicture

_ON_WHITE_SETTING = "export/on_white"


class ExportCommands(QObject):
    """The entries of File > Export and of the charts' menus. A GIF shows `animated_page`."""

    def __init__(self, window: PageWindow, animated_page: ChartPage) -> None:
        super().__init__(window)
        self._window = window
        self._state = window.state
        self._animated_page = animated_page
        self._add_commands()
        window.chart_menu.connect(self._fill_chart_menu)
        window.page_changed.connect(self._on_page_changed)

    def save_gif(self, path: str, then: Callable[[], object] | None = None) -> None:
        """Save the whole run with the rows and theme on screen. Call `then` if that succeeds."""

        def start(frame: Frame) -> None:
            from bmpa_gui.export.animation import save_animation

            task = save_animation(self._animated_page, frame, self._state, path)
            if then:
                task.done.connect(lambda _: then())

        with_frame(self._state, start)

    def _add_commands(self) -> None:
        window, state = self._window, self._state
        commands = window.commands
        commands.separate("File")
        add = partial(commands.add, "File/Export")
        add_for_charts = partial(add, on_every_page=True)
        self._need_charts = [
            add_for_charts("Picture as PNG…", partial(self._save_picture, ".png"), "Ctrl+E"),
            add_for_charts("Picture as SVG…", partial(self._save_picture, ".svg"), "Ctrl+Shift+E"),
            add_for_charts("Copy picture", self._copy_picture, "Ctrl+Shift+C", in_menu=False),
            add_for_charts("Pictures on white", self._toggle_on_white, checked=self._is_on_white),
        ]
        commands.separate("File/Export")
        add("Animation as GIF…", self._choose_gif)
        commands.separate("File/Export")
        for text, save in (
            ("Trace as CSV…", result_files.save_trace),
            ("Summary as CSV…", result_files.save_summary),
            ("Model of the lane in focus…", result_files.save_model),
        ):
            add(text, partial(with_paused_frame, state, partial(save, window)))
        for text, copy in (
            ("Copy as command", result_files.copy_as_command),
            ("Copy as Python", result_files.copy_as_python),
        ):
            commands.add("File", text, partial(with_frame, state, partial(copy, window)))

    def _on_page_changed(self, name: str) -> None:
        for action in self._need_charts:
            action.setEnabled(isinstance(self._window.pages[name], ChartPage))

    def _fill_chart_menu(self, menu: QMenu, chart: Chart, row: str, lane: int | None) -> None:
        if isinstance(self._window.pages[self._window.page], ChartPage):
            menu.addSeparator()
            menu.addAction("Copy picture", lambda: self._copy_picture(chart))
            menu.addAction("Save as PNG…", lambda: self._save_picture(".png", chart))
            menu.addAction("Save as SVG…", lambda: self._save_picture(".svg", chart))
            menu.addSeparator()

    def _is_on_white(self) -> bool:
        return self._window.settings.value(_ON_WHITE_SETTING, "yes") != "no"

    def _toggle_on_white(self) -> None:
        self._window.settings.setValue(_ON_WHITE_SETTING, "no" if self._is_on_white() else "yes")

    def _choose_gif(self) -> None:
        if path := choose_export_path(self._window, "Save the animation", "race", ".gif"):
            self.save_gif(path)

    def _save_picture(self, suffix: str, chart: Chart | None = None) -> None:
        def save(picture: "RecordedPicture") -> None:
            from bmpa_gui.export.encoding import write_png, write_svg

            if path := choose_export_path(self._window, "Save the picture", picture.title, suffix):
                # The user may have typed a name with the other suffix.
                write = write_svg if path.lower().endswith(".svg") else write_png
                save_in_background(self._state, path, lambda draft, _: write(picture, draft))

        self._with_picture(chart, save)

    def _copy_picture(self, chart: Chart | None = None) -> None:
        def copy(picture: "RecordedPicture") -> None:
            from bmpa_gui.export.encoding import render_image

            task = Task(lambda _: render_image(picture), self)
            task.done.connect(self._put_on_clipboard)
            self._state.tasks.start("Copying the picture", task)

        self._with_picture(chart, copy)

    def _put_on_clipboard(self, image: QImage) -> None:
        QGuiApplication.clipboard().setImage(image)
        self._state.messages.show_status("Copied the picture.")

    def _with_picture(self, chart: Chart | None, use: Callable[["RecordedPicture"], None]) -> None:
        """Pause, and call `use` with a picture of `chart`, or else of all that the page shows."""
        with_paused_frame(
            self._state,
            lambda frame: use(self._record(chart, frame)),
            lambda frame: self._page().is_ready_to_export(frame),
        )

    def _page(self) -> ChartPage:
        page = self._window.pages[self._window.page]
        if not isinstance(page, ChartPage):
            raise BmpaError("that page is no longer shown")
        return page

    def _record(self, chart: Chart | None, frame: Frame) -> "RecordedPicture":
        from bmpa_gui.export.pictures import record_chart, record_page

        page = self._page()
        shown = page.charts()
        colours = LIGHT if self._is_on_white() else theme.colours
        if chart is None and len(shown) == 1:
            chart = shown[0]
        if chart is None:
            return record_page(page, frame, self._state, colours)
        if chart not in shown:
            raise BmpaError("that chart is no longer shown")
        return record_chart(page, chart, frame, self._state, colours)
