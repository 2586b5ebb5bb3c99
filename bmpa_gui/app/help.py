"""This module adds the Help menu, with the manual, the keys and the credits."""

from functools import partial
from html import escape
from importlib import metadata

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QTextBrowser

from bmpa.data.catalogue import CATALOGUE
from bmpa_gui.widgets.basic import column
from bmpa_gui.widgets.menu_bar import MENUS
from bmpa_gui.widgets.page_window import PageWindow
from bmpa_gui.widgets.theme import theme

_KEY_COLUMN_WIDTH = 180  # pixels
# These keys are in no menu, since they mean something else at other times.
_OTHER_KEYS = {
    "In a lesson": [
        ("PgDown", "Run the page, or turn it"),
        ("PgUp", "Go back"),
        ("1 to 4", "Pick a prediction"),
    ],
    "On your turn in You choose": [
        ("Left, Right", "Point at another stored example"),
        ("Enter or Del", "Forget it"),
    ],
    "In the sandbox": [
        ("Tab, Shift+Tab", "Choose an example"),
        ("Left, Right", "Move it"),
        ("Up, Down", "Change its weight"),
        ("Enter or Space", "Remove it"),
    ],
}


def add_help_commands(window: PageWindow) -> None:
    """Fill the Help menu."""
    add = partial(window.commands.add, "Help", on_every_page=True)
    add("Manual", partial(_show_manual, window, "guide"), "Shift+F1")
    add("Glossary", partial(_show_manual, window, "glossary"))
    add("Keys", lambda: _show(window, "Keys", _keys(window)), "F1", "?")
    add("About and credits", lambda: _show(window, "About BMPA Studio", _about()))


def _show_manual(window: PageWindow, page: str) -> None:
    from bmpa_gui.app.manual import ManualDialog  # The window starts without a Markdown parser.

    dialog = window.findChild(ManualDialog) or ManualDialog(window)
    dialog.show_page(page)
    dialog.show()
    dialog.raise_()
    dialog.activateWindow()


def _keys(window: PageWindow) -> str:
    """Return HTML that lists every command's keys, menu by menu, and then the other keys."""
    groups: dict[str, list[tuple[str, str]]] = {menu: [] for menu in MENUS}
    for path, action in window.commands.actions.items():
        native = QKeySequence.SequenceFormat.NativeText
        keys = [key.toString(native) for key in action.shortcuts() if not key.isEmpty()]
        if keys:
            menu, _, text = path.partition("/")
            groups[menu].append((" or ".join(keys), text.replace("/", ": ")))
    return "".join(_key_table(title, rows) for title, rows in (groups | _OTHER_KEYS).items())


def _key_table(title: str, rows: list[tuple[str, str]]) -> str:
    width = theme.px(_KEY_COLUMN_WIDTH)
    lines = (
        f"<tr><td width={width}><b>{escape(keys)}</b></td><td>{escape(text)}</td></tr>"
        for keys, text in rows
    )
    return f"<h3>{title}</h3><table>{''.join(lines)}</table>"


def _about() -> str:
    credits = (
        f"<li><b>{escape(e.title)}</b>: {escape(e.credit)}</li>"
        for e in CATALOGUE.values()
        if e.credit
    )
    return (
        f"<h3>BMPA Studio {metadata.version('bmpa-studio')}</h3>"
        "<p>Online kernel learning on a memory budget. Free software under the MIT licence.</p>"
        "<p>BMPA is from Wu, Lu and Hang, “Budgeted Passive-Aggressive Learning for Online "
        "Multiclass Classification”, IEEE Access, 2020. The gradient learners follow the "
        "comparison in Xinyan Han's thesis of 2015.</p>"
        f"<h3>Data</h3><ul>{''.join(credits)}</ul>"
    )


def _show(window: PageWindow, title: str, html: str) -> None:
    dialog, text = QDialog(window), QTextBrowser()
    dialog.setWindowTitle(title)
    text.setAccessibleName(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    text.document().setDocumentMargin(16)
    text.setHtml(html)
    dialog.setLayout(column(text))
    dialog.resize(theme.px(560), min(theme.px(620), window.height() - 60))
    dialog.show()
