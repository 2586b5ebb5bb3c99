"""What the study's charts share: pointing at a setting, and clicking it."""

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QPainter

from bmpa.study.measures import MISTAKE_RATE, Measure
from bmpa.study.setting import Setting, param_symbol
from bmpa.units import byte_size, duration
from bmpa_gui.charts.chart import Chart
from bmpa_gui.widgets.theme import Colours

_CARD_OFFSET = QPointF(6, 10)  # from the pointer


class SettingChart(Chart):
    """A chart that shows the results of the setting under the pointer, and reports clicks."""

    setting_clicked = Signal(object)  # a Setting
    measure = MISTAKE_RATE  # the one that is drawn

    def setting_at(self, pixel: QPointF) -> tuple[Setting, QPointF] | None:
        """Return the setting at this pixel and the centre of its mark, or None."""
        raise NotImplementedError

    def highlight(self, painter: QPainter, setting: Setting, centre: QPointF) -> None:
        """Paint an outline around the setting's mark."""
        raise NotImplementedError

    def pointer_moved(self, buttons: Qt.MouseButton) -> None:
        """Show a pointing hand over a setting."""
        if self.pointer is not None and self.setting_at(self.pointer):
            self.setCursor(Qt.CursorShape.PointingHandCursor)
        else:
            self.setCursor(Qt.CursorShape.ArrowCursor)
        self.redraw()

    def clicked(self, pixel: QPointF) -> None:
        """Report the setting that was clicked, if any."""
        if found := self.setting_at(pixel):
            setting, _ = found
            self.setting_clicked.emit(setting)

    def paint_over(self, painter: QPainter) -> None:
        """Paint a card with the results of the setting under the pointer."""
        super().paint_over(painter)
        if self.pointer is None:
            return
        if found := self.setting_at(self.pointer):
            setting, centre = found
            self.highlight(painter, setting, centre)
            lines = _card_lines(setting, self.measure, self.colours)
            self.paint_card(painter, self.pointer + _CARD_OFFSET, lines)


def _card_lines(setting: Setting, measure: Measure, colours: Colours) -> list[tuple[str, str]]:
    """Return the colour and the text of each line."""
    estimate = setting.estimate(measure)
    value = measure.text_with_spread(estimate.mean, estimate.deviation)
    unit = " %" if measure.is_percentage else ""
    runs = f"{estimate.size} shuffles" if estimate.size > 1 else "one run"
    found = [f"{param_symbol(name)} = {setting.param_text(name)}" for name in setting.found]
    time = duration(setting.mean("seconds"))
    memory = byte_size(setting.mean("memory_bytes"))
    return [
        (colours.text, ", ".join([setting.label(), *found])),
        (colours.text, f"{measure.title} {value}{unit} over {runs}"),
        (colours.muted, f"{time} a run, {memory}"),
        (colours.accent, "Click to open its most typical run"),
    ]
