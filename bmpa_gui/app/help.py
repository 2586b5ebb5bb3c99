"""The Help menu: the manual, the keys and the credits."""

from functools import partial
from html import escape
from importlib import metadata

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QTextBrowser

from bmpa.data.catalogue import CATALOGUE
from bmpa_gui.app.keys_dialog import KeysDialog
from bmpa_gui.widgets.basic import column
from bmpa_gui.widgets.page_window import PageWindow
from bmpa_gui.widgets.theme import theme


def add_help_commands(window: PageWindow) -> None:
    """Fill the Help menu."""
    add = partial(window.commands.add, "Help", on_every_page=True)
    add("Manual", partial(_show_manual, window, "guide"), "Shift+F1")
    add("Keys", lambda: KeysDialog(window).show(), "F1", "?")
    add("About and credits", partial(_show_about, window))


def _show_manual(window: PageWindow, page: str) -> None:
    from bmpa_gui.app.manual import ManualDialog  # The window starts without a Markdown parser.

    dialog = window.findChild(ManualDialog) or ManualDialog(window)
    dialog.show_page(page)
    dialog.show()
    dialog.raise_()
    dialog.activateWindow()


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


def _show_about(window: PageWindow) -> None:
    title = "About BMPA Studio"
    dialog, text = QDialog(window), QTextBrowser()
    dialog.setWindowTitle(title)
    text.setAccessibleName(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    text.document().setDocumentMargin(16)
    text.setHtml(_about())
    dialog.setLayout(column(text))
    dialog.resize(theme.px(560), min(theme.px(620), window.height() - 60))
    dialog.show()
