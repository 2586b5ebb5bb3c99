import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog

from bmpa.data.dataset import DataSource
from bmpa.data.read_options import ReadOptions
from bmpa.errors import Cancelled
from bmpa_gui.importing import import_dialog
from bmpa_gui.importing.import_dialog import ImportDialog

PLANTS = (
    "id;size;soil;kind\n1;1,5;clay;<b>fern\n2;?;sand;moss\n3;2,5;clay;<b>fern\n4;0,5;sand;moss\n"
)


@pytest.fixture
def preview(qtbot, tmp_path):
    def preview(text, wait=True, saved_as="utf-8", **options):
        path = tmp_path / "plants.csv"
        path.write_text(text, encoding=saved_as)
        dialog = ImportDialog(DataSource(str(path), reading=ReadOptions(**options)))
        qtbot.addWidget(dialog)
        dialog.show()
        if wait:
            qtbot.waitUntil(dialog.progress.isHidden, timeout=30_000)
        return dialog

    return preview


def choose(qtbot, dialog, choice, text):
    index = choice.box.findText(text)
    choice.box.setCurrentIndex(index)
    choice.box.activated.emit(index)
    assert not dialog.open_button.isEnabled()
    qtbot.waitUntil(dialog.progress.isHidden, timeout=30_000)


def headings(table):
    return [table.horizontalHeaderItem(i).text() for i in range(table.columnCount())]


def test_it_shows_what_was_understood(preview):
    dialog = preview(PLANTS)
    assert "4 rows  ·  3 features  ·  2 classes" in dialog.summary.text()
    assert dialog.separator.box.currentText() == "Semicolon (guessed)"
    assert dialog.sheet.isHidden()
    assert headings(dialog.rows) == [
        "kind\nlabel",
        "id\nleft out",
        "size\nnumber, 1 missing",
        "soil\n2 categories",
    ]
    assert [dialog.classes.item(0, i).text() for i in (0, 1)] == ["<b>fern", "2"]
    assert "median" in dialog.notes.toPlainText()


def test_another_label_is_read_at_once_and_kept_on_opening(qtbot, preview):
    dialog = preview(PLANTS)
    choose(qtbot, dialog, dialog.label, "soil")
    qtbot.mouseClick(dialog.open_button, Qt.MouseButton.LeftButton)
    assert dialog.result() == QDialog.DialogCode.Accepted
    assert dialog.source.reading == ReadOptions(label="soil")
    assert dialog.dataset.classes == ("clay", "sand")


def test_a_refusal_blocks_opening_until_the_choice_is_mended(qtbot, preview):
    dialog = preview(PLANTS, separator="|")
    assert "only one column" in dialog.problem.text()
    assert dialog.problem.textFormat() == Qt.TextFormat.PlainText
    assert dialog.separator.box.currentText() == "Bar"
    qtbot.keyClick(dialog, Qt.Key.Key_Return)
    assert dialog.isVisible()
    choose(qtbot, dialog, dialog.separator, "Semicolon")
    assert dialog.problem.isHidden()
    assert dialog.open_button.isEnabled()


def test_a_wrongly_guessed_encoding_can_be_corrected(qtbot, preview):
    dialog = preview(PLANTS.replace("moss", "świerk"), saved_as="cp1250")
    assert dialog.encoding.box.currentText() == "Windows-1252 (guessed)"
    choose(qtbot, dialog, dialog.encoding, "UTF-8")
    assert "not text in the encoding 'utf-8'" in dialog.problem.text()
    choose(qtbot, dialog, dialog.encoding, "Windows-1250")
    assert dialog.dataset.classes == ("<b>fern", "świerk")
    assert dialog.source.reading == ReadOptions(encoding="cp1250")


def test_a_label_that_the_file_lacks_can_be_replaced(qtbot, preview):
    dialog = preview(PLANTS, label="colour")
    assert dialog.label.box.currentText() == "colour"
    choose(qtbot, dialog, dialog.label, "Guess")
    assert dialog.dataset.label_name == "kind"


def test_a_wide_table_shows_its_label_although_it_comes_last(preview):
    dialog = preview("".join(f"{f'{i}.5,' * 300}{'ab'[i % 2]}\n" for i in range(6)))
    assert headings(dialog.rows)[0] == "column 301\nlabel"
    assert dialog.rows.item(2, 0).text() == "b"  # below the tick boxes and the first row


def test_cancelling_stops_the_reading_which_runs_on_another_thread(qtbot, preview, monkeypatch):
    stopped = threading.Event()

    def endless(source, progress):
        try:
            while not stopped.wait(0.005):
                progress(0.5)
        except Cancelled:
            stopped.set()
            raise

    monkeypatch.setattr(import_dialog, "load", endless)
    dialog = preview(PLANTS, wait=False)
    qtbot.waitUntil(lambda: dialog.progress.value() == 500)
    qtbot.keyClick(dialog, Qt.Key.Key_Escape)
    qtbot.waitUntil(stopped.is_set)
    assert dialog.dataset is None


def test_the_labels_can_come_from_a_second_file(qtbot, preview, monkeypatch, tmp_path):
    labels = tmp_path / "y.txt"
    labels.write_text("wet\ndry\ndry\nwet\n")
    answers = iter(["", str(labels)])
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (next(answers), ""))
    dialog = preview(PLANTS)
    box = dialog.label.box
    box.setCurrentText("From a file…")
    box.activated.emit(box.currentIndex())  # and the user cancels
    assert box.currentText() == "kind (guessed)"
    choose(qtbot, dialog, dialog.label, "From a file…")
    assert (box.currentText(), dialog.dataset.classes) == ("y.txt", ("dry", "wet"))
    box.activated.emit(box.currentIndex())
    assert dialog.source.reading == ReadOptions(label_file=labels)
    choose(qtbot, dialog, dialog.label, "soil")
    assert dialog.source.reading == ReadOptions(label="soil")
