"""The command that summarises students' reports, and its window."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QPlainTextEdit, QWidget

from bmpa.errors import BmpaError, error_message
from bmpa.lessons.class_answers import ClassAnswers, collect_answers
from bmpa.lessons.class_summary import as_shown, save_table, summary_text
from bmpa_gui.state.task import Task
from bmpa_gui.widgets.basic import column, label
from bmpa_gui.widgets.modal_task import run_modally
from bmpa_gui.widgets.page_window import PageWindow
from bmpa_gui.widgets.save_dialog import choose_save_path
from bmpa_gui.widgets.theme import theme

_SIZE = (820, 620)  # pixels


def summarise_reports(window: PageWindow) -> None:
    """Ask for reports, read them in the background, and show their summary."""
    paths, _ = QFileDialog.getOpenFileNames(
        window, "Choose the reports", "", "Reports (*.html *.htm);;All files (*)"
    )
    if paths:
        task = Task(partial(collect_answers, paths), window)
        task.done.connect(lambda answers: SummaryDialog(answers, window).show())
        window.state.tasks.start("Reading the reports", task)


class SummaryDialog(QDialog):
    """The text that `bmpa summary` prints, with a button for its table."""

    def __init__(self, answers: ClassAnswers, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Summary of reports")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._answers = answers
        summary = summary_text(answers) or "There is no report to summarise."
        self.text = QPlainTextEdit(readOnly=True)
        self.text.setPlainText("\n\n".join([*map(as_shown, answers.notes), summary]))
        self.text.setAccessibleName("Summary")
        font = theme.font()
        font.setFamily(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family())
        self.text.setFont(font)
        self.outcome = label(wrap=True)
        buttons = QDialogButtonBox()
        self.save = buttons.addButton("Save as CSV…", buttons.ButtonRole.ActionRole)
        self.save.setEnabled(bool(answers.lessons))
        self.save.clicked.connect(self._save)
        buttons.addButton("Close", buttons.ButtonRole.RejectRole)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(self.text, self.outcome, buttons, margins=(12, 12, 12, 12)))
        self.resize(*map(theme.px, _SIZE))
        self.resize(self.size().boundedTo(parent.size() * 0.9))

    def _save(self) -> None:
        suggestion = str(self._answers.files[0].with_name("summary.csv"))
        path = choose_save_path(self, "Save the table", suggestion, {"CSV (*.csv)": ".csv"})
        if not path:
            return
        try:
            run_modally(self, "Saving the table", partial(save_table, self._answers, path))
        except BmpaError as error:
            self.outcome.setText(error_message(error))
        else:
            self.outcome.setText(f"Saved {path}, with a row for each student.")
