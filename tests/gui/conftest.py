import gc

import pytest
from PySide6.QtCore import QEvent, QSettings, Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QApplication

from bmpa_gui.app.main_window import MainWindow
from bmpa_gui.app.override_guard import guard_overrides
from bmpa_gui.widgets.theme import theme
from driver import Driver

guard_overrides()  # as in the app


@pytest.fixture(autouse=True)
def _collect_on_the_gui_thread():
    """As in the app: a collection on a worker's thread would destroy Qt objects there."""
    gc.disable()
    yield
    for _ in range(2):  # the window, and then what it left to be deleted
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(1)
    gc.enable()


@pytest.fixture(autouse=True)
def _pointer_outside_every_window(qapp):
    """Where an earlier test left the pointer, a new window's widgets would be entered and left."""
    QCursor.setPos(10_000, 10_000)


@pytest.fixture
def settings(tmp_path):
    return QSettings(str(tmp_path / "window.ini"), QSettings.Format.IniFormat)


@pytest.fixture
def app(qtbot, settings):
    """The real window on the opening example, at rest, with a driver around it."""
    window = MainWindow(settings)
    window.setWindowState(Qt.WindowState.WindowNoState)
    window.resize(1280, 720)
    window.show()
    window.activateWindow()
    driver = Driver(window, qtbot)
    driver.start()
    driver.settle()
    yield driver
    driver.close()
    window.deleteLater()
    theme.apply("system", 1.0)
