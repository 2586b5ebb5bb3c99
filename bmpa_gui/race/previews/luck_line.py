"""The line that says whether the result of an ended race holds on other shuffles."""

import math
from collections.abc import Callable, Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from bmpa.study.grid import Study
from bmpa.study.luck import LaneLead, LuckVerdict
from bmpa_gui.race.previews.trade_offs import TradeOffs
from bmpa_gui.state.app_state import AppState
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.basic import Button, Caption, row, tip


class _FittedCaption(Caption):
    """A Caption that asks for the width of its remark, and cuts it short if it gets less."""

    def show_text(self, text: str) -> None:
        """Set the remark."""
        self.set("", text)
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        return QSize(math.ceil(painting.text_width(self.remark)), super().sizeHint().height())


class LuckLine(QWidget):
    """The verdict on a race in words, with a link to the same runs as a study.

    It keeps its height when it is blank. In a lesson it stays blank, so as to give no answer away.
    """

    def __init__(
        self, state: AppState, trade_offs: TradeOffs, open_study: Callable[[Study], None]
    ) -> None:
        super().__init__()
        self._state = state
        self._trade_offs = trade_offs
        self._open_study = open_study
        self.words = _FittedCaption(Qt.AlignmentFlag.AlignRight)
        self.link = Button("Study…", self._on_link_clicked, role="link")
        self.link.setToolTip(tip("Run the same repeats as a study, which has the details."))
        policy = self.link.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.link.setSizePolicy(policy)
        self.setLayout(row(self.words, self.link))
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        trade_offs.changed.connect(self._refresh)
        state.view.changed.connect(self._on_view_changed)
        self._is_wanted = False
        self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self._on_view_changed()

    def hideEvent(self, event: QHideEvent) -> None:
        self._on_view_changed()

    def _on_view_changed(self) -> None:
        is_wanted = self.isVisible() and not self._state.view.options.in_lesson
        if is_wanted != self._is_wanted:
            self._is_wanted = is_wanted
            self._trade_offs.want_luck_check(is_wanted)
            self._refresh()

    def _on_link_clicked(self) -> None:
        verdict = self._trade_offs.verdict
        if isinstance(verdict, LuckVerdict):
            self._open_study(verdict.study)

    def _refresh(self) -> None:
        verdict = self._trade_offs.verdict if self._is_wanted else None
        self.link.setVisible(isinstance(verdict, LuckVerdict))
        self.setToolTip("")
        if isinstance(verdict, LuckVerdict):
            titles = self._state.document.lane_titles
            self.words.show_text(_verdict_text(verdict, titles))
            self.setToolTip(tip(f"{self.words.remark} {_test_text(verdict, titles)}"))
        elif verdict:
            self.words.show_text(f"The race could not be repeated. {verdict}")
            self.setToolTip(tip(self.words.remark))
        elif self._trade_offs.is_checking_luck:
            self.words.show_text("Is the gap luck? Repeating the race…")
        else:
            self.words.show_text("")


def _verdict_text(verdict: LuckVerdict, titles: Sequence[str]) -> str:
    """Return the verdict in one sentence, given the titles of the race's lanes."""
    lead = verdict.lead
    if verdict.lead_in_order:
        return _order_text(verdict, verdict.lead_in_order, titles)
    if lead is None:
        who = f"Only {titles[verdict.fitting[0]]}" if verdict.fitting else "No lane"
        return f"{who} fits in the memory in all {_repeats_text(verdict)}."
    leader = titles[lead.leader]
    if lead.is_clear:
        among = "Of those that fit, " if verdict.leaves_some_out else ""
        return f"{among}{leader} is ahead in {lead.wins} of {_repeats_text(verdict)}."
    return f"Too close to call{_prefix_text(verdict)}: {leader} and {titles[lead.rival]}."


def _order_text(verdict: LuckVerdict, in_order: LaneLead, titles: Sequence[str]) -> str:
    """Return who is ahead in the file's own order, and who on shuffles."""
    own, shuffled = [
        titles[lead.leader] if lead and lead.is_clear else "no lane"
        for lead in (in_order, verdict.lead)
    ]
    prefix = f" (first {verdict.prefix:,} steps)" if verdict.prefix else ""
    if own == shuffled:
        return f"Order matters, but {own} is ahead in file order and on shuffles{prefix}."
    return f"Order matters: {own} is ahead in file order, {shuffled} on shuffles{prefix}."


def _repeats_text(verdict: LuckVerdict) -> str:
    (base,) = verdict.study.bases
    if base.is_generated:
        kind = "fresh streams"
    elif base.order == "file":
        kind = "reruns"
    else:
        kind = "shuffles"
    return f"{verdict.study.repeats} {kind}{_prefix_text(verdict)}"


def _prefix_text(verdict: LuckVerdict) -> str:
    return f" on the first {verdict.prefix:,} steps" if verdict.prefix else ""


def _test_text(verdict: LuckVerdict, titles: Sequence[str]) -> str:
    """Return the size of the gap and how it was tested, for the tool tip."""
    lead = verdict.lead
    if lead is None:
        return "A lane that goes over the memory is not compared."
    text = (
        f"Over {_repeats_text(verdict)}, the mistake rate of {titles[lead.leader]} is "
        f"{100 * lead.gap.mean:.2f} ± {100 * lead.gap.margin:.2f} percentage points below that of "
        f"{titles[lead.rival]} (95 % interval of a paired t-test). A lane is called ahead only "
        "if this interval leaves out zero against every other lane."
    )
    if in_order := verdict.lead_in_order:
        text = (
            "The file's own order gives a mistake rate far outside what its shuffles give. In that "
            f"order, {titles[in_order.leader]} is {100 * in_order.gap.mean:.2f} percentage points "
            f"below {titles[in_order.rival]}. {text}"
        )
    return text
