"""The View commands of the whole window: theme, text size, controls and presenter mode."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtWidgets import QApplication, QWidget

from bmpa_gui.lessons.controller import LessonController
from bmpa_gui.race.page import RACE
from bmpa_gui.widgets.basic import Button
from bmpa_gui.widgets.page_window import PageWindow
from bmpa_gui.widgets.theme import theme

# Everything grows as if the screen had only this many pixels: in presenter mode, and at the most.
_PRESENTER_SCREEN = QSize(860, 600)
_SMALLEST_SCREEN = QSize(850, 480)
_LEAST_PRESENTER_SCALE = 1.1
_SCALE_STEP = 0.1


class ViewCommands(QObject):
    """The theme, the text size, the sidebar and presenter mode, and the Esc key."""

    def __init__(self, window: PageWindow, sidebar: QWidget, lessons: LessonController) -> None:
        super().__init__(window)
        self._window = window
        self._state = window.state
        self._sidebar = sidebar
        self._lessons = lessons
        self._presenting = False
        self._controls_shown = True
        self._state_before_presenting = window.windowState()
        self._add_commands()
        self.choose_lesson = Button(
            "Lessons…", window.commands.actions["Lessons/Choose a lesson…"].trigger
        )
        self.choose_lesson.hide()  # It stands in for the menu, which presenter mode hides.
        window.tab_row.addWidget(self.choose_lesson)
        self._apply_text_size()
        window.page_changed.connect(self._show_or_hide_sidebar)
        window.state.view.changed.connect(self._show_or_hide_sidebar)
        window.page_changed.connect(self._enable_clicker)
        lessons.changed.connect(self._enable_clicker)
        window.closing.connect(self._stop_presenting)

    def _add_commands(self) -> None:
        commands = self._window.commands
        add = partial(commands.add, "View")
        commands.separate("View")
        add(
            "Dark theme", _switch_theme, "Ctrl+T", checked=lambda: theme.is_dark, on_every_page=True
        )
        larger, smaller = partial(self._change_text_size, 1), partial(self._change_text_size, -1)
        add("Larger text", larger, "Ctrl+]", "Ctrl+>", on_every_page=True)
        add("Smaller text", smaller, "Ctrl+[", "Ctrl+<", on_every_page=True)
        add("Controls", self._toggle_controls, "S", checked=lambda: self._controls_shown)
        add(
            "Presenter mode",
            self._toggle_presenting,
            "F5",
            "P",
            checked=lambda: self._presenting,
            on_every_page=True,
        )
        add("Back out", self._back_out, "Esc", on_every_page=True, in_menu=False)
        add_to_play = partial(commands.add, "Play", on_every_page=True, in_menu=False)
        self._clicker_actions = [
            add_to_play("Clicker: forward", self._click_forward, "PgDown"),
            add_to_play("Clicker: back", self._click_back, "PgUp"),
        ]

    def _enable_clicker(self) -> None:
        for action in self._clicker_actions:
            action.setEnabled(self._window.run_in_view or self._lessons.is_on_screen)

    def _toggle_controls(self) -> None:
        self._controls_shown = not self._controls_shown
        self._show_or_hide_sidebar()

    def _show_or_hide_sidebar(self) -> None:
        if self._window.page:
            options = self._state.view.options
            is_wanted = self._controls_shown or options.in_lesson  # Its page asks to use them.
            self._sidebar.setVisible(
                bool(options.controls) and self._window.run_in_view and is_wanted
            )

    @property
    def _text_size_setting(self) -> str:
        return "presenter_text_size" if self._presenting else "text_size"

    def _scale_for(self, screen: QSize) -> float:
        """Return the scale at which the real screen has the room of this one."""
        real = self._window.screen().size()
        return min(real.width() / screen.width(), real.height() / screen.height())

    def _apply_text_size(self) -> None:
        """Scale the type as the user last did in this mode, as far as the screen has room."""
        try:
            scale = float(str(self._window.settings.value(self._text_size_setting)))
        except ValueError:
            scale = self._scale_for(_PRESENTER_SCREEN) if self._presenting else 1.0
        least = _LEAST_PRESENTER_SCALE if self._presenting else 1.0
        theme.apply(scale=max(least, round(min(scale, self._scale_for(_SMALLEST_SCREEN)), 1)))

    def _change_text_size(self, steps: int) -> None:
        self._window.settings.setValue(self._text_size_setting, theme.scale + steps * _SCALE_STEP)
        self._apply_text_size()
        self._state.messages.show_status(f"Text size: {100 * theme.scale:.0f} %")

    def _toggle_presenting(self) -> None:
        if self._presenting:
            self._stop_presenting()
        else:
            self._start_presenting()

    def _start_presenting(self) -> None:
        window = self._window
        self._set_presenting(True)
        self._state_before_presenting = window.windowState()
        if not window.banner.shows_error:
            window.banner.hide()
        window.setWindowState(window.windowState() | Qt.WindowState.WindowFullScreen)
        self._state.messages.show_status(
            "Esc leaves. Ctrl+] enlarges the text. In a race, Space plays and S shows the controls."
        )

    def _stop_presenting(self) -> None:
        if not self._presenting:
            return
        self._set_presenting(False)
        # The layouts must shrink first, or they would hold the window wider than it was.
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        self._window.setWindowState(self._state_before_presenting)

    def _set_presenting(self, presenting: bool) -> None:
        self._presenting = presenting
        self._lessons.set_presenting(presenting)
        self._controls_shown = not presenting
        self._window.menuBar().setVisible(not presenting)
        self.choose_lesson.setVisible(presenting)
        self._apply_text_size()
        self._show_or_hide_sidebar()

    def _click_forward(self) -> None:
        if self._state.view.options.in_lesson:
            self._lessons.go_forward()
        else:
            self._state.playback.toggle()

    def _click_back(self) -> None:
        if self._state.view.options.in_lesson:
            self._lessons.go_back()
        else:
            self._state.playback.seek(0)

    def _back_out(self) -> None:
        """End one thing for each press of Esc, starting with the most short-lived."""
        state = self._state
        banner = self._window.banner
        if state.tasks.newest:
            state.tasks.cancel_all()
        elif banner.isVisible() and (banner.shows_error or not self._presenting):
            banner.hide()
        elif state.selection.followed is not None:
            state.selection.follow(None)
        elif state.view.is_zoomed and self._window.page == RACE:
            state.view.reset_zoom()
        elif state.view.options.maximised:
            state.view.change(maximised=None)
        elif self._presenting:
            self._stop_presenting()
        else:
            state.previous_curves.clear()


def _switch_theme() -> None:
    """Switch light and dark. The one that the system has goes on to follow the system."""
    other = "light" if theme.is_dark else "dark"
    theme.apply("system" if other == theme.system_mode() else other)
