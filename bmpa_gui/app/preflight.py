"""Start Qt, or say why it cannot open a window."""

import ctypes
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path

from bmpa.errors import BmpaError

_DEBIAN_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libfontconfig1 libdbus-1-3 libxkbcommon-x11-0 libxcb-cursor0 "
    "libxcb-icccm4 libxcb-keysyms1 libxcb-shape0"
)
_WITHOUT_DISPLAY = "`bmpa run` needs none, and nor does QT_QPA_PLATFORM=offscreen with --screenshot"


def check_qt() -> None:
    """Raise a BmpaError that names the cause if Qt cannot be imported."""
    try:
        from PySide6 import QtCore, QtWidgets  # noqa: F401
    except ImportError as error:
        raise BmpaError(_missing(str(error))) from None


def start_qt(report: Callable[[str], object]) -> None:
    """Make the QApplication. If Qt gives up, `report` the cause and exit with the status 1.

    Qt raises nothing then, but aborts the process as soon as its message handler returns.
    """
    from PySide6.QtCore import QtMsgType, qInstallMessageHandler
    from PySide6.QtWidgets import QApplication

    messages: list[str] = []

    def on_message(kind: QtMsgType, context: object, text: str) -> None:
        messages.append(text)
        if kind == QtMsgType.QtFatalMsg:
            report(_why_no_window(messages[0]))
            os._exit(1)

    qInstallMessageHandler(on_message)
    QApplication(sys.argv[:1])
    qInstallMessageHandler(None)
    for text in messages:
        print(text, file=sys.stderr)


def _why_no_window(qt_message: str) -> str:
    from PySide6.QtCore import QLibraryInfo

    variables = {"xcb": "DISPLAY", "wayland": "WAYLAND_DISPLAY"}
    asked = os.environ.get("QT_QPA_PLATFORM", "")
    tried = [platform for platform in variables if not asked or platform in asked]
    if sys.platform in ("win32", "darwin") or not tried:
        return f"Qt cannot start: {qt_message}"
    displays = {platform: os.environ.get(variables[platform]) for platform in tried}
    displays = {platform: display for platform, display in displays.items() if display}
    if not displays:
        return f"there is no display: start it from a desktop, or by `ssh -X`; {_WITHOUT_DISPLAY}"
    plugins = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath), "platforms")
    try:
        for platform in displays:
            for plugin in plugins.glob(f"libq{platform}.so"):
                ctypes.CDLL(str(plugin))  # Qt's own message does not name a missing library.
    except OSError as error:
        return _missing(str(error))
    names = " or ".join(map(str, displays.values()))
    return f"the display {names} does not answer; {_WITHOUT_DISPLAY}"


def _missing(error: str) -> str:
    library = re.search(r"lib[\w.+-]+\.so[\d.]*(?=: cannot open)", error)
    if library is None:
        return f"Qt cannot be loaded ({error}); install BMPA Studio again in a fresh environment"
    return (
        f"Qt needs the system library {library[0]}; install the package that holds it. "
        f"On Debian or Ubuntu: sudo apt install {_DEBIAN_PACKAGES}"
    )
