"""The recording of a picture's heading, chart, legend and footer, each below the one before."""

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QFontInfo, QPainter, QPicture

from bmpa.pictures.class_colours import CLASS_COLOURS, class_glyphs
from bmpa_gui.charts.chart import Chart
from bmpa_gui.charts.chart_page import ChartPage
from bmpa_gui.charts.legend import class_entry, paint_legend
from bmpa_gui.export.encoding import RecordedPicture, printable
from bmpa_gui.export.off_screen import paint_widget
from bmpa_gui.export.picture_footer import SEPARATOR
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.theme import Colours, theme

# These lengths are in pixels.
SIDE_MARGIN = 12
_TOP_MARGIN = 10
_BOTTOM_MARGIN = 8
_Y_TITLE_LEFT = 10
_GAP_BELOW_PAGE = 4
_GAP_ABOVE_CHART = 6
_GAP_BELOW_CHART = 5
_GAP_BELOW_LEGEND = 3
_GAP_AFTER_LEGEND_TITLE = 10
# These sizes are relative to the window's font.
_TITLE_SIZE = 1.1
_FOOTER_SIZE = 0.82


class PictureComposer:
    """A picture of a fixed width, which grows downwards as parts are added."""

    def __init__(self, width: int, colours: Colours) -> None:
        self._width = width
        self._colours = colours
        self._next_top = 0.0
        self._recording = QPicture()
        self.painter = QPainter(self._recording)
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def picture(self, title: str) -> RecordedPicture:
        """Return what was recorded. The painter must have ended."""
        size = QSize(self._width, round(self._next_top) + _BOTTOM_MARGIN)
        family = QFontInfo(theme.font()).family()
        return RecordedPicture(self._recording, size, self._colours.surface, title, family)

    def add_heading(self, title: str, remark: str) -> None:
        """Add a title, and a remark below it."""
        self._next_top += _TOP_MARGIN
        self._add_text(title, self._colours.text, _TITLE_SIZE, bold=True)
        # A line must not break between a mark such as ○ and the words that explain it.
        explains_marks = "○" in remark
        self._add_text(remark, self._colours.muted, break_at="; " if explains_marks else " ")

    def add_page(self, page: ChartPage) -> None:
        """Add a page. It must be the first part."""
        paint_widget(self.painter, page)
        self._next_top = page.height() + _GAP_BELOW_PAGE

    def add_chart(self, chart: Chart, left: int, x_title: str, y_title: str) -> None:
        """Add a chart at `left`, with a title centred on each axis."""
        painter = self.painter
        colour = self._colours.text
        line_height = painting.line_height()
        centred = painting.Align.AlignHCenter
        top = round(self._next_top) + _GAP_ABOVE_CHART
        plot = chart.area.translated(chart.origin)  # the rectangle between the axes

        painter.save()
        painter.translate(left, top)
        paint_widget(painter, chart)
        below = QRectF(plot.x(), chart.height(), plot.width(), line_height)
        painting.text(painter, below, x_title, colour, centred)
        # The y axis's title reads upwards, from the bottom of the plot.
        painter.translate(_Y_TITLE_LEFT - left, plot.bottom())
        painter.rotate(-90)
        beside = QRectF(0, 0, plot.height(), line_height)
        painting.text(painter, beside, y_title, colour, centred)
        painter.restore()

        self._next_top = top + chart.height() + _GAP_BELOW_CHART
        if x_title:
            self._next_top += line_height

    def add_legend(self, classes: tuple[str, ...]) -> None:
        """Add each class's mark and name, in as many lines as they need."""
        glyphs = class_glyphs(classes)
        colours_repeat = len(classes) > len(CLASS_COLOURS)
        marks_are_the_names = glyphs == classes
        if colours_repeat or marks_are_the_names:
            return
        box = QRectF(SIDE_MARGIN, self._next_top, self._width - 2 * SIDE_MARGIN, 0)
        box.setHeight(painting.line_height())
        title_width = painting.text(self.painter, box, "Class", self._colours.text)
        box.adjust(title_width + _GAP_AFTER_LEGEND_TITLE, 0, 0, 0)
        entries = [
            class_entry(classes, label, self._colours)._replace(words=printable(name))
            for label, name in enumerate(classes)
        ]
        self._next_top = paint_legend(self.painter, box, entries) + _GAP_BELOW_LEGEND

    def add_footer(self, parts: list[str]) -> None:
        """Add the small print that says what was run."""
        text = SEPARATOR.join(parts)
        self._add_text(text, self._colours.muted, _FOOTER_SIZE, break_at=SEPARATOR)

    def _add_text(
        self,
        text: str,
        colour: str,
        size: float = painting.SMALL,
        bold: bool = False,
        break_at: str = " ",
    ) -> None:
        """Add text across the picture. A line may break only where the text has `break_at`."""
        width = self._width - 2 * SIDE_MARGIN
        lines: list[str] = []
        for part in filter(None, printable(text).split(break_at)):
            if lines and painting.text_width(lines[-1] + break_at + part, size, bold) <= width:
                lines[-1] += break_at + part
            else:
                lines.append(part)
        for line in lines:
            box = QRectF(SIDE_MARGIN, self._next_top, width, painting.line_height(size))
            painting.text(self.painter, box, line, colour, size=size, bold=bold)
            self._next_top = box.bottom()
