"""The import preview, in which the user sees and corrects each guess about a file."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QHBoxLayout,
    QLabel,
    QPlainTextEdit,
    QProgressBar,
    QVBoxLayout,
    QWidget,
)

from bmpa.data.dataset import Dataset, DataSource
from bmpa.data.import_report import ENCODING_TITLES, SEPARATORS, FileLayout, UnreadableFile
from bmpa.data.loading import load
from bmpa.data.read_options import ReadOptions
from bmpa.data.readers.table import pick
from bmpa.data.wording import counted
from bmpa.errors import BmpaError
from bmpa.learners.params import GAMMA
from bmpa.types import Progress
from bmpa_gui.importing.import_tables import ClassCountsTable, FirstRowsTable
from bmpa_gui.state.task import Task
from bmpa_gui.widgets.basic import column, label, tip
from bmpa_gui.widgets.theme import theme

_SEPARATORS = [
    ("Spaces" if character == " " else name.capitalize(), character)
    for name, character in SEPARATORS.items()
]
_ENCODINGS = [(title, name) for name, title in ENCODING_TITLES.items()]
_HEADERS = [("Header", True), ("Data", False)]
_LABEL_FILE = ("From a file…", "")  # no column has an empty name
_WIDEST_LIST = 240  # pixels; only the name of a sheet or a column can be longer
_MOST_NAMES_PER_END = 1000  # a wider table offers only its first and last columns as the label


class ImportDialog(QDialog):
    """A dialog that reads a file in the background and shows the result.

    Once it is accepted, `source` holds the user's choices and `dataset` what was read with them.
    """

    def __init__(self, source: DataSource, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.source = source
        self.dataset: Dataset | None = None
        self._task: Task | None = None
        self._layout = FileLayout()
        self.setWindowTitle("Open a data file")

        self.title = _selectable_label(Path(source.name).name, "title")
        self.summary = _selectable_label()
        self.problem = _selectable_label(role="problem")
        self.problem.setMargin(theme.px(10))
        self.sheet = _ReadOptionBox("&Sheet", partial(self._choose, "sheet"))
        self.encoding = _ReadOptionBox("E&ncoding", partial(self._choose, "encoding"))
        self.separator = _ReadOptionBox("S&eparator", partial(self._choose, "separator"))
        self.header = _ReadOptionBox("&First row", partial(self._choose, "header"))
        self.label = _ReadOptionBox("&Label column", self._choose_label)
        for choice in (self.sheet, self.label):
            choice.box.setMinimumWidth(theme.px(120))  # these give way when five lists are shown
        self.rows = FirstRowsTable()
        self.rows.column_ticked.connect(self._choose_column)
        self.classes = ClassCountsTable()
        self.notes = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.notes.setStyleSheet(f"QPlainTextEdit {{ border: 1px solid {theme.colours.border}; }}")
        self.progress = QProgressBar(maximum=1000, textVisible=False)
        self.buttons = QDialogButtonBox()
        cancel = self.buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole)
        cancel.setAutoDefault(False)  # or Return would cancel while Open is disabled
        self.open_button = self.buttons.addButton("Open", QDialogButtonBox.ButtonRole.AcceptRole)
        self.open_button.setDefault(True)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self._arrange()
        self._show_choices(FileLayout())
        self._read()

    def _arrange(self) -> None:
        choices = QHBoxLayout()
        for choice in (self.sheet, self.encoding, self.separator, self.header, self.label):
            choices.addWidget(choice)
        choices.addStretch()
        self._findings = QWidget()
        self._findings.setFixedHeight(theme.px(170))
        findings = QHBoxLayout(self._findings)
        findings.setContentsMargins(0, 0, 0, 0)
        findings.addLayout(_captioned("Classes", self.classes), 2)
        findings.addLayout(_captioned("How it was read", self.notes), 3)
        bottom = QHBoxLayout()
        bottom.addWidget(self.progress, 1)
        bottom.addStretch()
        bottom.addWidget(self.buttons)
        heading = QVBoxLayout()
        heading.setSpacing(2)
        heading.addWidget(self.title)
        heading.addWidget(self.summary)

        layout = QVBoxLayout(self)
        margin = theme.px(16)
        layout.setContentsMargins(margin, margin, margin, margin)
        layout.setSpacing(theme.px(12))
        layout.addLayout(heading)
        layout.addLayout(choices)
        layout.addWidget(self.problem)
        layout.addWidget(self.rows, 1)
        layout.addWidget(self._findings)
        layout.addLayout(bottom)
        self._findings.hide()
        room = self.screen().availableSize() * 0.92
        self.resize(min(theme.px(900), room.width()), min(theme.px(640), room.height()))

    def accept(self) -> None:
        if self.dataset is not None:
            super().accept()

    def done(self, result: int) -> None:
        self._stop()
        super().done(result)

    def _choose(self, option: str, value: Any) -> None:
        reading = replace(self.source.reading, **{option: value})
        # The columns are about to change their names.
        self._read_with(replace(reading, label=None, keep=(), ignore=()))

    def _choose_label(self, name: str | None) -> None:
        reading = self.source.reading
        if name == _LABEL_FILE[1]:
            title = "Open a file with one label a line"
            path, _ = QFileDialog.getOpenFileName(self, title, str(Path(self.source.name).parent))
            if path:
                self._read_with(replace(reading, label=None, label_file=path))
            else:
                self._show_choices(self._layout)
        elif reading.label_file is None or name is None or name != self._shown_label_file():
            reading = self._without_choice_for(reading, name)
            self._read_with(replace(reading, label=name, label_file=None))

    def _shown_label_file(self) -> str | None:
        """Return the entry of the list of labels that stands for the chosen file of labels."""
        path = self.source.reading.label_file
        return path and (self._layout.label or Path(path).name)

    def _choose_column(self, name: str, wanted: bool) -> None:
        reading = self._without_choice_for(self.source.reading, name)
        if wanted:
            self._read_with(reading.with_columns(keep=[name]))
        else:
            self._read_with(reading.with_columns(ignore=[name]))

    def _without_choice_for(self, reading: ReadOptions, name: str | None) -> ReadOptions:
        """Return the options with a column neither kept nor ignored, however they spell it."""
        keep = [wanted for wanted in reading.keep if self._column_called(wanted) != name]
        ignore = [wanted for wanted in reading.ignore if self._column_called(wanted) != name]
        return replace(reading, keep=tuple(keep), ignore=tuple(ignore))

    def _column_called(self, wanted: str) -> str:
        """Return the name of the column that a flag means, which may give its number."""
        try:
            return self._layout.names[pick(wanted, self._layout.names, "column")]
        except (BmpaError, IndexError):
            return wanted

    def _read_with(self, reading: ReadOptions) -> None:
        self.source = replace(self.source, reading=reading)
        self._read()

    def _read(self) -> None:
        self._stop()
        self.dataset = None
        self.summary.setText("Reading…")
        self.problem.hide()
        self.progress.setValue(0)
        self._set_busy(True)
        self._task = Task(partial(_try_to_load, self.source), self)
        self._task.progressed.connect(lambda done: self.progress.setValue(round(1000 * done)))
        self._task.done.connect(self._show)
        self._task.failed.connect(lambda message: self._show(UnreadableFile(message)))
        self._task.start()

    def _stop(self) -> None:
        if self._task:
            self._task.cancel()
        self._task = None

    def _set_busy(self, busy: bool) -> None:
        self.progress.setVisible(busy)
        self.rows.setEnabled(not busy)
        self._findings.setEnabled(not busy)
        self.open_button.setEnabled(self.dataset is not None)

    def _show(self, outcome: Dataset | UnreadableFile) -> None:
        self._task = None
        uses = None
        if isinstance(outcome, UnreadableFile):
            layout = outcome.layout
            self.summary.setText("This file cannot be opened as it was understood.")
            cause = str(outcome).removeprefix(f"{self.title.text()}: ")
            self.problem.setText(cause[:1].upper() + cause[1:])
            self.problem.show()
        else:
            self.dataset = outcome
            layout = FileLayout()
            if outcome.report:
                layout = outcome.report.layout
                uses = outcome.report.columns
            self.summary.setText(_summary(outcome, layout))
            counts = np.bincount(outcome.y, minlength=len(outcome.classes))
            self.classes.show_counts(outcome.classes, counts.tolist())
            self.notes.setPlainText("\n".join(f"• {note}" for note in _notes(outcome)))
        self._findings.setVisible(self.dataset is not None)
        self._layout = layout
        self._show_choices(layout)
        ignored = [self._column_called(wanted) for wanted in self.source.reading.ignore]
        self.rows.show_rows(layout, uses, ignored)
        self._set_busy(False)

    def _show_choices(self, layout: FileLayout) -> None:
        """Fill the lists of the options that apply to this kind of file, and hide the others."""
        chosen = self.source.reading
        names = layout.names
        if len(names) > 2 * _MOST_NAMES_PER_END:
            names = names[:_MOST_NAMES_PER_END] + names[-_MOST_NAMES_PER_END:]
        sheets = [(name, name) for name in layout.sheets] if len(layout.sheets) > 1 else []
        self.sheet.offer(sheets, layout.sheet, chosen.sheet)
        encodings = [] if layout.encoding is None else _ENCODINGS
        self.encoding.offer(encodings, layout.encoding or None, chosen.encoding)
        separators = _SEPARATORS if layout.separator or chosen.separator else []
        self.separator.offer(separators, layout.separator, chosen.separator)
        self.header.offer([] if layout.header is None else _HEADERS, layout.header, chosen.header)
        labels = [(name, name) for name in names]
        if layout.format:  # then the file itself could be opened
            labels.append(_LABEL_FILE)
        self.label.offer(labels, layout.label, self._shown_label_file() or chosen.label)


class _ReadOptionBox(QWidget):
    """A captioned list for one field of ReadOptions.

    Its first entry leaves it to the guess.
    """

    def __init__(self, caption: str, on_choice: Callable[[Any], None]) -> None:
        super().__init__()
        self.box = QComboBox()
        self.box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.box.setMaximumWidth(theme.px(_WIDEST_LIST))
        self.box.activated.connect(lambda _: on_choice(self.box.currentData()))
        layout = _captioned(caption, self.box)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)

    def offer(self, options: Sequence[tuple[str, Any]], found: Any, chosen: Any) -> None:
        """Fill the list with `options`, each a text and a value.

        `found` is the value that the reader used, and `chosen` the one that it was told to use, if
        any.
        """
        texts = {value: text for text, value in options}
        self.box.clear()
        guess = texts.get(found, found) if chosen is None else None
        self.box.addItem("Guess" if guess is None else f"{guess} (guessed)", None)
        if chosen is not None:
            chosen = chosen if found is None else found
            texts.setdefault(chosen, str(chosen))
        for value, text in texts.items():
            self.box.addItem(text, value)
        self.box.setCurrentIndex(0 if chosen is None else 1 + list(texts).index(chosen))
        self.box.setToolTip(tip(self.box.currentText()))  # a long name may be cut short
        self.setVisible(bool(texts))


def _try_to_load(source: DataSource, progress: Progress) -> Dataset | UnreadableFile:
    try:
        return load(source, progress=progress)
    except UnreadableFile as error:
        # A copy, because the original's traceback would keep the whole file in memory.
        return UnreadableFile(str(error), error.layout)


def _summary(dataset: Dataset, layout: FileLayout) -> str:
    rows, features = dataset.x.shape
    shape = " ({} × {} images)".format(*dataset.image_shape) if dataset.image_shape else ""
    parts = (
        layout.format[:1].upper() + layout.format[1:],
        counted(rows, "row"),
        counted(features, "feature") + shape,
        counted(len(dataset.classes), "class", "classes"),
    )
    return "  ·  ".join(filter(None, parts))


def _notes(dataset: Dataset) -> tuple[str, ...]:
    order = "shuffled" if dataset.order == "shuffle" else "in file order"
    gamma = GAMMA.text(dataset.gamma)
    start = f"It opens {order}, with the scaling “{dataset.scale}” and γ = {gamma}."
    return (*(dataset.notes or ("Nothing was left out, encoded or filled in.",)), start)


def _selectable_label(text: str = "", role: str = "") -> QLabel:
    widget = label(text, role, wrap=True)
    widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return widget


def _captioned(caption: str, widget: QWidget) -> QBoxLayout:
    heading = label(caption, "help")
    heading.setBuddy(widget)
    return column(heading, widget, spacing=3)
