"""The manual in the Help menu, which is the Markdown pages of the docs folder."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.anchors import anchors_plugin
from PySide6.QtCore import QSignalBlocker, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QFontDatabase, QImage, QTextCursor
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QTextBrowser, QWidget

from bmpa_gui.widgets.basic import Button, column, row
from bmpa_gui.widgets.theme import theme

# The pages are in this order, as in the README. Any other follows them.
_PAGE_ORDER = (
    "guide",
    "teaching",
    "lessons",
    "data",
    "learners",
    "any-learner",
    "studies",
    "export",
    "command-line",
    "python",
    "formats",
    "installing",
    "architecture",
    "results",
)
_LIST_WIDTH = 210  # pixels
_WIDEST_IMAGE = 680


class ManualPage(NamedTuple):
    """One file of the manual."""

    name: str  # the file's, without its suffix
    title: str
    markdown: str


def manual_folder() -> Path:
    """Return where the pages are. Building a wheel copies a checkout's docs into the package."""
    package = Path(__file__).parents[1]
    installed = package / "manual"
    return installed if installed.is_dir() else package.parent / "docs"


def read_manual() -> list[ManualPage]:
    """Return the manual's pages in the order of reading."""
    files = {file.stem: file for file in sorted(manual_folder().glob("*.md"))}
    names = [name for name in _PAGE_ORDER if name in files]
    pages = []
    for name in names + [name for name in files if name not in names]:
        markdown = files[name].read_text(encoding="utf-8")
        pages.append(ManualPage(name, markdown.partition("\n")[0].lstrip("# "), markdown))
    return pages


def page_html(page: ManualPage) -> str:
    """Return a page as HTML, in which each heading has the anchor that GitHub would give it."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.use(anchors_plugin, max_level=6)
    tokens = parser.parse(page.markdown)
    for token in tokens:
        _hide_source_links(token.children or ())
    return str(parser.renderer.render(tokens, parser.options, {}))


def _hide_source_links(tokens: Sequence[Token]) -> None:
    """Turn links to source files, which are not installed, into plain text."""
    is_source_link = False
    for token in tokens:
        if token.type == "link_open":
            is_source_link = str(token.attrs["href"]).startswith("../")
        if token.type in ("link_open", "link_close"):
            token.hidden = is_source_link


class ManualBrowser(QTextBrowser):
    """A text browser that loads nothing but the manual's pictures, which it makes fit."""

    def loadResource(self, kind: int, name: QUrl | str) -> QImage:
        image = QImage(str(manual_folder() / QUrl(name).fileName()))
        ratio = self.devicePixelRatio()
        width = min(image.width(), round(theme.px(_WIDEST_IMAGE) * ratio))
        image = image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(ratio)
        return image


class ManualDialog(QDialog):
    """The list of pages beside the one that is read. A search narrows the list."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("BMPA Studio manual")
        self.pages = read_manual()
        self._history: list[tuple[int, int]] = []  # each page left, and how far it was scrolled
        self._shown_index: int | None = None
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the manual")
        self.contents = QListWidget()
        self.contents.setWordWrap(True)
        self.contents.setAccessibleName("Pages of the manual")
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.addItems([page.title for page in self.pages])
        self.back = Button("← Back", self._go_back)
        self.browser = ManualBrowser(openLinks=False)
        self.browser.setAccessibleName("The page")
        self.browser.document().setDocumentMargin(18)
        side = QWidget()
        side.setFixedWidth(theme.px(_LIST_WIDTH))
        side.setLayout(column(self.search, self.contents, row(self.back, None)))
        self.setLayout(row(side, self.browser, spacing=8, margins=(8, 8, 8, 8)))
        self.resize(min(theme.px(1040), parent.width()), max(parent.height() - 60, 300))
        self.contents.currentRowChanged.connect(self._on_page_chosen)
        self.browser.anchorClicked.connect(self._follow_link)
        self.search.textChanged.connect(self._narrow_list)
        self.search.returnPressed.connect(self._find_next)
        theme.changed.connect(self._restyle)

    @property
    def page(self) -> ManualPage:
        """The page that is shown."""
        return self.pages[self._shown_index or 0]

    def show_page(self, name: str, anchor: str = "") -> None:
        """Show the page with this name, at one of its headings or else at its top."""
        self._go_to([page.name for page in self.pages].index(name))
        if anchor:
            self.browser.scrollToAnchor(anchor)

    def _go_to(self, index: int) -> None:
        if self._shown_index is not None:
            self._history.append((self._shown_index, self.browser.verticalScrollBar().value()))
        self._render(index)

    def _render(self, index: int, scrolled: int = 0) -> None:
        self._shown_index = index
        with QSignalBlocker(self.contents):
            self.contents.setCurrentRow(index)
        self.browser.document().setDefaultStyleSheet(_style_sheet())
        self.browser.setHtml(page_html(self.page))
        self.browser.document().size()  # This lays the whole page out, so that it can be scrolled.
        self.browser.verticalScrollBar().setValue(scrolled)
        self.back.setEnabled(bool(self._history))

    def _restyle(self) -> None:
        self._render(self._shown_index or 0, self.browser.verticalScrollBar().value())

    def _go_back(self) -> None:
        self._render(*self._history.pop())

    def _on_page_chosen(self, index: int) -> None:
        if index >= 0:
            self._go_to(index)
            self._find_next()

    def _follow_link(self, url: QUrl) -> None:
        if url.isRelative():
            self.show_page(Path(url.path()).stem or self.page.name, url.fragment())
        else:
            QDesktopServices.openUrl(url)

    def _narrow_list(self, words: str) -> None:
        found = [words.casefold() in page.markdown.casefold() for page in self.pages]
        with QSignalBlocker(self.contents):
            for index, is_found in enumerate(found):
                self.contents.setRowHidden(index, not is_found)
        if any(found) and not found[self._shown_index or 0]:
            self._go_to(found.index(True))
        if words:
            self.browser.moveCursor(QTextCursor.MoveOperation.Start)
            self._find_next()

    def _find_next(self) -> None:
        """Select the next place on the page that has the searched words, or else the first."""
        words = self.search.text()
        if words and not self.browser.find(words):
            self.browser.moveCursor(QTextCursor.MoveOperation.Start)
            self.browser.find(words)


def _style_sheet() -> str:
    colours = theme.colours
    fixed_font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
    return f"""
        a {{ color: {colours.accent}; }}
        code {{ font-family: "{fixed_font}"; }}
        pre {{ background-color: {colours.panel}; white-space: pre-wrap; }}
        table {{ border-collapse: collapse; margin-top: 6px; margin-bottom: 6px; }}
        th, td {{ border: 1px solid {colours.border}; padding: 4px 7px; text-align: left; }}
        th {{ background-color: {colours.panel}; }}
    """
