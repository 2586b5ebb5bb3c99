"""This module draws a study's heat maps of a measure by budget and γ."""

import math
from collections.abc import Iterator

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from bmpa.study.chart_data import HEAT_ROWS_TITLE, HeatMap, HeatTile
from bmpa.study.setting import Setting
from bmpa_gui.study.setting_chart import SettingChart
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.theme import faded, theme

_CENTRE = Qt.AlignmentFlag.AlignHCenter
_RIGHT = Qt.AlignmentFlag.AlignRight
# These sizes are in pixels.
_WIDEST_TILE = 96
_TALLEST_TILE = 72
_COMFORTABLE_TILE = 48
_GAP_BETWEEN_MAPS = 18
_CORNER_RADIUS = 3


class HeatChart(SettingChart):
    """A HeatChart draws several heat maps in rows and columns."""

    def __init__(self) -> None:
        super().__init__("Results by budget and γ")
        self._maps: list[HeatMap] = []
        self._grids: list[QRectF] = []  # where the tiles of each map are
        self.restyle()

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
        if not self._maps:
            return
        area = self.area
        count = len(self._maps)
        tiles_across = max(len(heat.columns) for heat in self._maps)
        tiles_down = max(len(heat.rows) for heat in self._maps)
        # These margins around each map hold its title, its ticks and its axes' titles.
        line = painting.line_height()
        widest_tick = max(painting.text_width(text) for heat in self._maps for text in heat.rows)
        left = widest_tick + line + 10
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

    def paint_under(self, painter: QPainter) -> None:
        """Paint the titles, the axes and the tiles."""
        for heat, grid in zip(self._maps, self._grids, strict=True):
            line = painting.line_height()
            width = max(other.width() for other in self._grids) + line
            box = QRectF(grid.left(), grid.top() - 1.6 * line, width, line)
            painting.text(painter, box, heat.label, self.colours.text, size=1, bold=True)
            self._paint_bottom_axis(painter, heat, grid)
            self._paint_left_axis(painter, heat, grid)
        for tile, box in self.tiles():
            self._paint_tile(painter, tile, box)

    def _paint_tile(self, painter: QPainter, tile: HeatTile, box: QRectF) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(faded(self.colours.accent, tile.strength))
        painter.drawRoundedRect(box.adjusted(1, 1, -1, -1), _CORNER_RADIUS, _CORNER_RADIUS)
        if (
            box.height() > painting.line_height()
            and box.width() > painting.text_width(tile.text) + 5
        ):
            colour = self.colours.on_accent if tile.is_dark else self.colours.text
            painting.text(painter, box, tile.text, colour, _CENTRE, bold=tile.is_best)

    def _paint_bottom_axis(self, painter: QPainter, heat: HeatMap, grid: QRectF) -> None:
        line = painting.line_height()
        width = max(map(painting.text_width, heat.columns)) + 6
        columns_per_tick = math.ceil(width * len(heat.columns) / grid.width())
        for column in range(0, len(heat.columns), columns_per_tick):
            x = _tile_box(heat, grid, column, 0).center().x()
            box = QRectF(x - width / 2, grid.bottom() + 2, width, line)
            painting.text(painter, box, heat.columns[column], self.colours.muted, _CENTRE)
        box = QRectF(grid.center().x() - 100, grid.bottom() + line + 3, 200, line)
        painting.text(painter, box, heat.columns_title, self.colours.muted, _CENTRE)

    def _paint_left_axis(self, painter: QPainter, heat: HeatMap, grid: QRectF) -> None:
        line = painting.line_height()
        width = max(map(painting.text_width, heat.rows))
        rows_per_tick = math.ceil(line * len(heat.rows) / grid.height())
        for row in range(0, len(heat.rows), rows_per_tick):
            y = _tile_box(heat, grid, 0, row).center().y()
            box = QRectF(grid.left() - width - 6, y - line / 2, width, line)
            painting.text(painter, box, heat.rows[row], self.colours.muted, _RIGHT)
        box = QRectF(grid.left() - width - line - 10, grid.top(), line, grid.height())
        painting.text(painter, box, HEAT_ROWS_TITLE, self.colours.muted, _CENTRE)


def _tile_box(heat: HeatMap, grid: QRectF, column: int, row: int) -> QRectF:
    width = grid.width() / len(heat.columns)
    height = grid.height() / len(heat.rows)
    return QRectF(grid.left() + column * width, grid.bottom() - (row + 1) * height, width, height)
