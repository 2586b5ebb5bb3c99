"""How a stage of the Step page uses the room that it has."""

import math
from typing import NamedTuple

_LARGEST_FONT_SCALE = 1.3
_SENTENCE_LINES = {900: 1, 480: 2, 310: 3, 205: 4, 0: 5}  # by the least width of a column
_MOST_SYMBOLS = 9  # in the formulas of one stage
# These lengths are in pixels, before presenter mode enlarges them.
_USUAL_COLUMN_WIDTH = 300  # The type grows once a column is both wider and taller than this.
_USUAL_COLUMN_HEIGHT = 640
_USUAL_ENLARGED_HEIGHT = 480
_SYMBOL_LIST_WIDTH = 330
_LEAST_HEIGHT_FOR_CHARTS = 420
_LEAST_HEIGHT_FOR_SHARES = 720
_LEAST_HEIGHT_TO_STACK = 500
_HEIGHT_PER_SYMBOL_ROW = 85  # The list must leave most of the height to the pictures.


class StageLayout(NamedTuple):
    """How large a stage's type is, and which of its parts go where."""

    is_enlarged: bool  # The charts are beside the map, and not below it.
    font_scale: float
    sentence_lines: int
    shows_charts: bool
    shows_shares: bool  # as well as the triangle
    stacks_charts: bool  # The shares are below the triangle, and not beside it.
    symbol_rows: int  # for the meanings of the symbols; with 0 they are left to the footer


def choose_layout(width: float, height: float, is_enlarged: bool) -> StageLayout:
    """Return the layout for a stage of this size."""
    usual_height = _USUAL_ENLARGED_HEIGHT if is_enlarged else _USUAL_COLUMN_HEIGHT
    room = min(width / _USUAL_COLUMN_WIDTH, height / usual_height)
    font_scale = max(1.0, min(room, _LARGEST_FONT_SCALE))
    text_width = max(width, 0) / font_scale
    lines = min(lines for least, lines in _SENTENCE_LINES.items() if text_width >= least)
    if is_enlarged:
        list_columns = max(1, int(width / _SYMBOL_LIST_WIDTH) - 1)  # The formulas take one.
        rows = math.ceil(_MOST_SYMBOLS / list_columns)
        is_tall = height >= _LEAST_HEIGHT_TO_STACK
        return StageLayout(
            is_enlarged=True,
            font_scale=font_scale,
            sentence_lines=lines,
            shows_charts=True,
            shows_shares=True,
            stacks_charts=is_tall,
            symbol_rows=rows if height >= rows * _HEIGHT_PER_SYMBOL_ROW else 0,
        )
    return StageLayout(
        is_enlarged=False,
        font_scale=font_scale,
        sentence_lines=lines,
        shows_charts=height >= _LEAST_HEIGHT_FOR_CHARTS,
        shows_shares=height >= _LEAST_HEIGHT_FOR_SHARES,
        stacks_charts=True,
        symbol_rows=0,
    )
