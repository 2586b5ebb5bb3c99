"""The sentence that a study leads with, and a notice when it is out of date."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from bmpa_gui.study.snapshot import StudySnapshot
from bmpa_gui.study.widgets import wrapping_label
from bmpa_gui.widgets.basic import Button, Pane, column, row
from bmpa_gui.widgets.theme import theme

_SENTENCE_SIZE = 1.2  # as a factor of the application's font


class AnswerPanel(QWidget):
    """The answer above the results. It takes no room until there is an answer."""

    form_wanted_back = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._has_results = False
        self._is_outdated = False
        self.back_button = Button("Put the form back", self.form_wanted_back.emit, role="call")
        words = wrapping_label("These results are from before the form was changed.")
        notice = row(words, self.back_button, margins=(16, 3, 12, 3))
        notice.setStretch(0, 1)
        self.outdated_notice = Pane("notice")
        self.outdated_notice.setLayout(notice)

        self.sentence = wrapping_label(role="title")
        self.remarks = wrapping_label()
        for label in (self.sentence, self.remarks):
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._answer = Pane("bar")
        self._answer.setLayout(
            column(self.sentence, self.remarks, spacing=3, margins=(16, 9, 16, 9))
        )
        self.setLayout(column(self.outdated_notice, self._answer, spacing=0))
        theme.changed.connect(self._restyle)
        self.show_snapshot(None)

    def show_snapshot(self, snapshot: StudySnapshot | None) -> None:
        """Show the snapshot's answer, if it has one."""
        self._has_results = snapshot is not None
        answer = snapshot.answer if snapshot else None
        sentence = answer.sentence if answer else ""
        if answer and snapshot and not snapshot.results.is_complete:
            sentence = f"So far: {sentence}"
        self.sentence.setText(sentence)
        self.remarks.setText(" ".join(answer.remarks) if answer else "")
        self.remarks.setVisible(bool(answer and answer.remarks))
        self._answer.setVisible(answer is not None)
        self._restyle()

    def mark_outdated(self, is_outdated: bool) -> None:
        """Show a notice and grey the answer, or stop doing so."""
        self._is_outdated = is_outdated
        self._restyle()

    def _restyle(self) -> None:
        self.outdated_notice.setVisible(self._has_results and self._is_outdated)
        self._answer.setEnabled(not self._is_outdated)
        self.sentence.setFont(theme.font(_SENTENCE_SIZE, bold=True))
