"""A study's heat maps of a measure by budget and γ."""

import math
from collections.abc import Iterator

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from bmpa.study.chart_data import HEAT_ROWS_TITLE, HeatMap, HeatTile
from bmpa.study.setting import Setting
from bmpa_gui.charts.chart import SMALL_TYPE, caption_height
from bmpa_gui.charts.plot_axis import PlotAxis
from bmpa_gui.charts.plot_chart import PlotChart
from bmpa_gui.study.setting_chart import SettingChart
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.theme import Colours, faded, theme

_CENTRE = Qt.AlignmentFlag.AlignHCenter
# These sizes are in pixels.
_WIDEST_TILE = 96
_TALLEST_TILE = 72
_COMFORTABLE_TILE = 48
_GAP_BETWEEN_MAPS = 18
_CORNER_RADIUS = 3
_TILE_GAP = 2


class _HeatPlot(pg.PlotItem):
    """The axes and the tiles of one heat map."""

    def __init__(self, parent: pg.PlotItem) -> None:
        axes = {side: PlotAxis(side) for side in ("left", "bottom")}
        super().__init__(axisItems=axes, enableMenu=False)
        self.setParentItem(parent)
        self.hideButtons()
        self.layout.setContentsMargins(0, 0, 0, 0)
        self._tiles = pg.BarGraphItem(x=[0], width=0, height=0, pen=QPen(Qt.PenStyle.NoPen))
        self.addItem(self._tiles, ignoreBounds=True)

    def show_map(self, heat: HeatMap, grid: QRectF, left_width: float, colours: Colours) -> None:
        """Show a map whose tiles fill `grid`, with its axes outside that."""
        self.show()  # A hidden axis would not take its width.
        for side, names in (("left", heat.rows), ("bottom", heat.columns)):
            self.getAxis(side).restyle(colours)
            self.getAxis(side).set_labels(names=dict(enumerate(names)))
        self.getAxis("left").setWidth(left_width)
        self.getAxis("bottom").setHeight(caption_height())
        self.setGeometry(grid.adjusted(-left_width, 0, 0, caption_height()))
        self.layout.activate()
        columns, rows = len(heat.columns), len(heat.rows)
        self.setRange(QRectF(-0.5, -0.5, columns, rows), padding=0)
        self._tiles.setVisible(bool(heat.tiles))
        if heat.tiles:
            self._tiles.setOpts(
                x=np.array([tile.column for tile in heat.tiles]),
                y=np.array([tile.row for tile in heat.tiles]),
                width=1 - _TILE_GAP * columns / grid.width(),
                height=1 - _TILE_GAP * rows / grid.height(),
                brushes=[faded(colours.accent, tile.strength) for tile in heat.tiles],
            )


class HeatChart(SettingChart, PlotChart):
    """Several heat maps in rows and columns."""

    def __init__(self) -> None:
        super().__init__("Results by budget and γ")
        self._maps: list[HeatMap] = []
        self._grids: list[QRectF] = []  # where the tiles of each map are
        self._plots: list[_HeatPlot] = []  # There may be more than maps, which are then hidden.
        self._axis_width = 0.0
        self.show_axes()

    def show_maps(self, maps: list[HeatMap]) -> None:
        """Show these heat maps."""
        self._maps = maps
        if maps:
            self.measure = maps[0].measure
        self.lay_out()
        self.redraw()

    def lay_out(self) -> None:
        """Put as many maps side by side as leaves the tiles a comfortable size."""
        self._grids = []
        for plot in self._plots:
            plot.hide()
        if not self._maps:
            return
        area = self.area
        count = len(self._maps)
        tiles_across = max(len(heat.columns) for heat in self._maps)
        tiles_down = max(len(heat.rows) for heat in self._maps)
        # These margins around each map hold its title, its ticks and its axes' titles.
        line = painting.line_height()
        ticks = [text for heat in self._maps for text in heat.rows]
        self._axis_width = max(painting.text_width(text, SMALL_TYPE) for text in ticks) + 10
        left = self._axis_width + line
        right = theme.px(_GAP_BETWEEN_MAPS)
        above = 1.8 * line
        below = 2.4 * line + 8

        def tile_size(columns: int) -> tuple[float, float]:
            rows = math.ceil(count / columns)
            width = (area.width() / columns - left - right) / tiles_across
            height = (area.height() / rows - above - below) / tiles_down
            height = min(height, theme.px(_TALLEST_TILE), 1.3 * width)
            width = min(width, theme.px(_WIDEST_TILE))
            return max(1, width), max(1, height)

        def comfort(columns: int) -> float:
            width, height = tile_size(columns)
            wide_enough = max(theme.px(_COMFORTABLE_TILE), area.width() / 21)
            return min(width, 1.6 * height, wide_enough)

        columns = max(range(count, 0, -1), key=comfort)  # of equals, the one with most columns
        tile_width, tile_height = tile_size(columns)
        map_width = left + tiles_across * tile_width + right
        map_height = above + tiles_down * tile_height + below
        first_x = (area.width() - columns * map_width) / 2 + left
        first_y = (area.height() - math.ceil(count / columns) * map_height) / 2 + above
        for index, heat in enumerate(self._maps):
            row, column = divmod(index, columns)
            x = first_x + column * map_width
            y = first_y + row * map_height
            width = len(heat.columns) * tile_width
            height = len(heat.rows) * tile_height
            self._grids.append(QRectF(x, y, width, height))
        self._show_plots()

    def _show_plots(self) -> None:
        while len(self._plots) < len(self._maps):
            self._plots.append(_HeatPlot(self.plot_item))
        for plot, heat, grid in zip(self._plots, self._maps, self._grids, strict=False):
            plot.show_map(heat, grid.translated(self.origin), self._axis_width, self.colours)

    def tiles(self) -> Iterator[tuple[HeatTile, QRectF]]:
        """Yield each tile of each map, with the box in which it is drawn."""
        for heat, grid in zip(self._maps, self._grids, strict=True):
            for tile in heat.tiles:
                yield tile, _tile_box(heat, grid, tile.column, tile.row)

    def setting_at(self, pixel: QPointF) -> tuple[Setting, QPointF] | None:
        """Return the setting whose tile contains this pixel, and the tile's centre."""
        for tile, box in self.tiles():
            if box.contains(pixel):
                return tile.setting, box.center()
        return None

    def highlight(self, painter: QPainter, setting: Setting, centre: QPointF) -> None:
        """Paint an outline around the setting's tile."""
        box = next(box for tile, box in self.tiles() if tile.setting is setting)
        painter.setPen(theme.pen(self.colours.text, 2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(box, _CORNER_RADIUS, _CORNER_RADIUS)

    def paint_over(self, painter: QPainter) -> None:
        """Paint the titles, and each tile's figure where it fits."""
        for heat, grid in zip(self._maps, self._grids, strict=True):
            self._paint_titles(painter, heat, grid)
        for tile, box in self.tiles():
            is_wide_enough = box.width() > painting.text_width(tile.text) + 5
            if is_wide_enough and box.height() > painting.line_height():
                colour = self.colours.on_accent if tile.is_dark else self.colours.text
                painting.text(painter, box, tile.text, colour, _CENTRE, bold=tile.is_best)
        super().paint_over(painter)

    def _paint_titles(self, painter: QPainter, heat: HeatMap, grid: QRectF) -> None:
        line = painting.line_height()
        width = max(other.width() for other in self._grids) + line
        above = QRectF(grid.left(), grid.top() - 1.6 * line, width, line)
        painting.text(painter, above, heat.label, self.colours.text, size=1, bold=True)
        below = QRectF(grid.center().x() - 100, grid.bottom() + line + 3, 200, line)
        painting.text(painter, below, heat.columns_title, self.colours.muted, _CENTRE)
        beside = QRectF(grid.left() - self._axis_width - line, grid.top(), line, grid.height())
        painting.text(painter, beside, HEAT_ROWS_TITLE, self.colours.muted, _CENTRE)


def _tile_box(heat: HeatMap, grid: QRectF, column: int, row: int) -> QRectF:
    width = grid.width() / len(heat.columns)
    height = grid.height() / len(heat.rows)
    return QRectF(grid.left() + column * width, grid.bottom() - (row + 1) * height, width, height)
