import re
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest

from bmpa_gui.app.manual import ManualDialog, manual_folder, page_html, read_manual

DOCS = Path(__file__).parents[2] / "docs"


def test_the_manual_is_every_page_of_docs():
    pages = read_manual()
    assert sorted(page.name for page in pages) == sorted(file.stem for file in DOCS.glob("*.md"))
    assert all(page.markdown.startswith(f"# {page.title}\n") for page in pages)


def test_every_link_and_image_of_the_manual_leads_somewhere(qapp):
    html = {page.name: page_html(page) for page in read_manual()}
    broken = []
    for name, text in html.items():
        for link in re.findall(r'href="(?!https?:)([^"]*)"', text):
            url = QUrl(link)
            target = html.get(Path(url.path()).stem or name)
            if target is None or (url.fragment() and f'id="{url.fragment()}"' not in target):
                broken.append((name, link))
        images = re.findall(r'<img src="([^"]*)"', text)
        broken += [(name, image) for image in images if not (manual_folder() / image).is_file()]
    assert broken == []


def test_the_step_in_the_manual_is_the_sources():
    page = (DOCS / "learners.md").read_text(encoding="utf-8")
    [shown] = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    source = (DOCS.parent / "core/bmpa/learners/algorithms/bmpa.py").read_text(encoding="utf-8")
    assert shown.startswith("def step(") and f"{shown}\n\n" in source


def test_the_files_that_the_manual_names_exist():
    text = "".join(page.markdown for page in read_manual())
    named = re.findall(r"(?:`|\(\.\./)((?:core|bmpa_gui|assets|tests)/[\w/.]+)", text)
    assert named and [name for name in named if not (DOCS.parent / name).exists()] == []


def test_help_opens_the_manual_follows_links_and_searches(app, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    app.command("Help/Manual")
    manual = app.window.findChild(ManualDialog)
    manual.show_page("teaching")
    assert manual.isVisible() and "right triangle" in manual.browser.toPlainText()
    manual.browser.anchorClicked.emit(QUrl("lessons.md#claims"))
    assert manual.contents.currentItem().text() == "Writing a lesson"
    assert manual.browser.verticalScrollBar().value() > 0 and not opened
    manual.back.click()
    assert manual.page.name == "teaching"
    QTest.keyClicks(manual.search, "ANY_SEED")
    assert (manual.page.name, manual.browser.textCursor().selectedText()) == ("lessons", "any_seed")
    assert manual.contents.isRowHidden(0)
    app.command("Help/Manual")
    assert app.window.findChildren(ManualDialog) == [manual] and manual.page.name == "guide"


def test_the_readme_lists_the_pages_in_the_manuals_order():
    readme = (DOCS.parent / "README.md").read_text(encoding="utf-8")
    listed = re.findall(r"^\| \[.*?\]\(docs/(.*?)\.md\)", readme, re.MULTILINE)
    assert listed == [page.name for page in read_manual()]
