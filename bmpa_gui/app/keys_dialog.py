"""The dialog that lists every key, on one screen."""

from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QTextBrowser

from bmpa_gui.widgets.basic import column
from bmpa_gui.widgets.page_window import PageWindow
from bmpa_gui.widgets.theme import theme

_COLUMNS = (
    ("Play", "Interfere"),
    ("View", "Step"),
    ("File", "Edit", "Lanes", "Help"),
    ("Lessons", "In a lesson", "On your turn in You choose", "In the sandbox"),
)
# These keys belong to no command, since they mean something else at other times.
_OTHER_KEYS = {
    "In a lesson": [
        ("PgDown", "Run the page, or turn it"),
        ("PgUp", "Go back"),
        ("1 to 4", "Pick a prediction"),
    ],
    "On your turn in You choose": [
        ("Left, Right", "Point at another example"),
        ("Enter or Delete", "Forget it"),
    ],
    "In the sandbox": [
        ("Tab", "Choose an example"),
        ("Left, Right", "Move it"),
        ("Up, Down", "Change its weight"),
        ("Enter or Space", "Remove it"),
    ],
}
_MARGIN = 16  # pixels
_SMALLEST_TEXT = 9  # pixels


class KeysDialog(QDialog):
    """The keys of all commands, by menu, in type as large as the screen has room for."""

    def __init__(self, window: PageWindow) -> None:
        super().__init__(window)
        self.setWindowTitle("Keys")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.text = QTextBrowser()
        self.text.setLineWrapMode(QTextBrowser.LineWrapMode.NoWrap)
        self.text.setAccessibleName("Keys")
        self.setLayout(column(self.text))
        document = self.text.document()
        document.setDocumentMargin(_MARGIN)
        document.setHtml(_as_html(_keys_by_menu(window) | _OTHER_KEYS))
        room = window.screen().availableSize()
        font = theme.font()
        for pixels in range(self.fontInfo().pixelSize(), _SMALLEST_TEXT - 1, -1):
            font.setPixelSize(pixels)
            self.text.setFont(font)
            document.setDefaultFont(font)
            size = document.size().toSize()
            self.resize(size.width() + _MARGIN, size.height() + _MARGIN)
            if self.width() <= room.width() and self.height() + 2 * _MARGIN <= room.height():
                break


def _keys_by_menu(window: PageWindow) -> dict[str, list[tuple[str, str]]]:
    """Return the first key and the text of each command that has a key."""
    groups: dict[str, list[tuple[str, str]]] = {}
    for path, action in window.commands.actions.items():
        if key := action.shortcut().toString(QKeySequence.SequenceFormat.NativeText):
            menu, *_, text = path.split("/")
            groups.setdefault(menu, []).append((key, text.removesuffix("…")))
    return groups


def _as_html(groups: dict[str, list[tuple[str, str]]]) -> str:
    cells = []
    for titles in _COLUMNS:
        rows = []
        for title in titles:
            rows.append(f"<tr><td colspan=2 style='padding-top: 8px'><b>{title}</b></td></tr>")
            for key, text in groups[title]:
                key_cell = f"<td style='color: {theme.colours.accent}'>{escape(key)}&nbsp;</td>"
                rows.append(f"<tr>{key_cell}<td>{escape(text)}</td></tr>")
        cells.append(f"<td style='padding-right: 14px'><table>{''.join(rows)}</table></td>")
    return f"<table><tr>{''.join(cells)}</tr></table>"
