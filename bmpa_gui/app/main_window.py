"""The main window, with the pages, the sidebar, the timeline and all commands."""

from functools import partial

from PySide6.QtCore import QByteArray, QMimeData, QSettings, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QWidget

from bmpa_gui.app.edit_commands import add_interfere_commands, add_lane_commands, add_undo_commands
from bmpa_gui.app.help import add_help_commands
from bmpa_gui.app.lesson_keys import LessonKeys
from bmpa_gui.app.lesson_study import LessonStudyTab
from bmpa_gui.app.play_commands import add_play_commands
from bmpa_gui.app.status_bar import StatusBar
from bmpa_gui.app.transport import Transport
from bmpa_gui.app.view_commands import ViewCommands
from bmpa_gui.documents.file_watcher import DataFileWatcher
from bmpa_gui.documents.opening import DocumentCommands
from bmpa_gui.documents.plugin_commands import PluginCommands
from bmpa_gui.documents.session_state import SessionState
from bmpa_gui.documents.sessions import SessionKeeper
from bmpa_gui.export.commands import ExportCommands
from bmpa_gui.lessons.commands import LessonCommands
from bmpa_gui.race.commands import RACE, RaceCommands
from bmpa_gui.race.previews.luck_line import LuckLine
from bmpa_gui.race.previews.trade_offs import TradeOffs
from bmpa_gui.race.sidebar.advice_banner import AdviceBanner
from bmpa_gui.race.sidebar.sidebar import Sidebar
from bmpa_gui.race.you_choose.round_commands import RoundCommands
from bmpa_gui.sandbox.commands import SandboxCommands
from bmpa_gui.step.commands import StepCommands
from bmpa_gui.study.commands import StudyCommands
from bmpa_gui.web.commands import WebCommands
from bmpa_gui.widgets.basic import Pane, column, row
from bmpa_gui.widgets.icons import app_icon
from bmpa_gui.widgets.page_window import PageWindow
from bmpa_gui.widgets.theme import MODES, theme

_TITLE_BAR_HEIGHT = 40  # pixels, a guess that suits most desktops


class MainWindow(PageWindow):
    """The whole app. It remembers its size and theme between starts."""

    def __init__(self, settings: QSettings) -> None:
        mode = settings.value("theme")
        theme.apply(mode if mode in MODES else "system", 1.0)
        super().__init__(settings)
        self.trade_offs = TradeOffs(self.state, self)
        self.closing.connect(self.trade_offs.shutdown)
        self.sidebar = Sidebar(self.state, self.trade_offs)
        self.transport = Transport(self.state.document, self.state.playback)
        self.status = StatusBar(self.state)
        self.advice = AdviceBanner(self.state)
        self._lay_out()
        self._add_pages_and_commands()
        self.page_changed.connect(lambda _: self.transport.setVisible(self.run_in_view))
        self.show_page(RACE)
        self._restore_geometry()
        self.file_watcher = DataFileWatcher(self)

    def _lay_out(self) -> None:
        self.setWindowTitle("BMPA Studio[*]")
        self.setWindowIcon(app_icon())
        self.setAcceptDrops(True)
        self.resize(1500, 920)
        self.setStatusBar(self.status)
        self.add_strip(self.advice)
        top_row = row(self.tab_row, self.transport, None, spacing=16, margins=(10, 4, 10, 5))
        top_row.setStretch(1, 1000)
        top_bar = Pane("bar")
        top_bar.setLayout(top_row)
        body = row(self.sidebar, self.page_area, spacing=0)
        centre = QWidget(focusPolicy=Qt.FocusPolicy.ClickFocus)
        centre.setLayout(column(top_bar, self.banner, body, spacing=0))
        self.setCentralWidget(centre)
        centre.setFocus()

    def _add_pages_and_commands(self) -> None:
        """Build everything that has commands. The order here is the order within each menu."""
        add_undo_commands(self)
        add_play_commands(self, self.transport)
        add_lane_commands(self)
        add_interfere_commands(self)
        self.plugins = PluginCommands(self)
        self.documents = DocumentCommands(self, self.plugins)
        self.lessons = LessonCommands(
            self, self.sidebar, LessonStudyTab(self), self.documents.may_discard
        )
        self.race = RaceCommands(self, self.plugins.choose)
        self.rounds = RoundCommands(self, self.race.page, self.documents.may_discard)
        self.step = StepCommands(self)
        self.study = StudyCommands(self, self.documents.open_from_study, self.plugins.ask_and_load)
        self.sandbox = SandboxCommands(self)
        self.luck_line = LuckLine(self.state, self.trade_offs, self.study.show_study)
        self.race.page.add_to_top_line(self.luck_line)
        self.exporting = ExportCommands(self, self.race.page)
        self.web = WebCommands(
            self, self.race.page, self.lessons.controller, self.lessons.editor, LessonStudyTab
        )
        self.race.add_view_commands()
        self.view_commands = ViewCommands(self, self.sidebar, self.lessons.controller)
        session_state = SessionState(self, self.documents, self.lessons.controller)
        self.sessions = SessionKeeper(self, session_state)
        add_help_commands(self)
        self.commands.separate("File")
        self.commands.add("File", "Quit", self.close, "Ctrl+Q", on_every_page=True)
        LessonKeys(self, self.lessons.strip.writing)

        self.sidebar.rule_requested.connect(self.plugins.choose)
        self.sidebar.data.file_requested.connect(self.documents.choose)
        self.sidebar.data.chosen.connect(self.documents.open_named)
        self.documents.lesson_requested.connect(self.lessons.open)
        self.documents.study_requested.connect(self.study.open_file)

    def _restore_geometry(self) -> None:
        geometry = self.settings.value("geometry")
        if isinstance(geometry, QByteArray) and self.restoreGeometry(geometry):
            # Only presenter mode has a way out of full screen, and the app does not start in it.
            self.setWindowState(self.windowState() & ~Qt.WindowState.WindowFullScreen)
            return
        room = self.screen().availableSize()
        if room.width() < self.width() or room.height() < self.height() + _TITLE_BAR_HEIGHT:
            self.resize(room.boundedTo(self.size()))
            self.setWindowState(Qt.WindowState.WindowMaximized)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasText():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        # The data is copied and opened later, so that no dialog holds up the dragging program.
        data = QMimeData()
        if event.mimeData().hasUrls():
            data.setUrls(event.mimeData().urls())
        else:
            data.setText(event.mimeData().text())
        event.acceptProposedAction()
        QTimer.singleShot(0, self, partial(self.documents.open_mime_data, data))

    def closeEvent(self, event: QCloseEvent) -> None:
        may_close = self.lessons.may_close() and self.sessions.may_close()
        if not (may_close and self.documents.may_discard()):
            event.ignore()
            return
        self.sessions.close(discard_unsaved=True)  # The user has just been asked.
        self.closing.emit()
        self.autosave.close()
        self.state.shutdown()
        self.settings.setValue("geometry", self.saveGeometry())
        self.settings.setValue("theme", theme.mode)
        self.settings.sync()
