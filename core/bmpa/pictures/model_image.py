"""Pictures of a learner's model: decision regions, stored examples or weights."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from bmpa.learners.base import Learner, Support
from bmpa.learners.operations.kernels import GAUSSIAN, Kernel
from bmpa.pictures.class_colours import GREY_CLASS, class_pixels
from bmpa.pictures.data_map import Box, DataMap, grouped
from bmpa.pictures.frames import DEFAULT_ASPECT, ModelImage
from bmpa.pictures.learned_kernel import LearnedKernel, kernel_outline
from bmpa.pictures.line_image import with_bumps
from bmpa.pictures.region_search import predicted_regions
from bmpa.run.trace import Trace
from bmpa.types import Floats, Ints

MOST_MARKERS = 500  # stored examples shown in a plane
MOST_TILES = 300  # and in a gallery of images
_LEAST_TILES = 10
_GRID = (264, 156)  # pixels of the decision regions
_COARSE_GRID = (132, 78)  # and of the same in fast play
_CLOSE_UP_GRID = (440, 240)  # and of the part that a zoomed map shows
_ROUGH_GRID = (66, 39)  # enough to find the largest margin
_CLOSE_UP_MARGIN = 1.1  # A close-up is this much larger than what is in view.
_LEAST_CLOSE_UP_ASPECT = 2.0
_GRID_WORK = 600_000  # kernel values for one picture, where the kernel cannot be factored
_LEAST_PIXEL_COST = 15  # in kernel values
_LEAST_GRID_SCALE = 0.12
_REGION_OPACITY = 0.36
_FADED_EDGE = 1 / 25  # of the regions' width and height
_LEAST_EXPONENT = -30  # smaller values are cut off, as numbers near underflow are very slow
_LARGEST_STRENGTH = 2.0  # of a stored example, where the kernel is learned
_LOOK_BACK = 2_000  # steps, for the newest arrival and removal
_MOST_WEIGHT_ROWS = 200
_MOST_WEIGHT_COLUMNS = 400


def draw_model(
    data_map: DataMap,
    learner: Learner,
    trace: Trace,
    followed: int | None,
    aspect: float = DEFAULT_ASPECT,
    coarse: bool = False,
) -> ModelImage:
    """Return a picture of the learner, with the latest arrival and removal in `trace` marked."""
    support = learner.support_view() or _unweighted_support(learner, data_map)
    regions = None
    if data_map.is_plane:
        regions = region_image(learner, region_box(data_map), _COARSE_GRID if coarse else _GRID)
    if support is None:
        return _without_support(data_map, learner, regions)
    stream = data_map.stream
    tile_shape = stream.dataset.image_shape
    newcomer, removed = _latest_changes(trace, learner.steps)
    weights = np.linalg.norm(support.weights, axis=1)
    strengths = weights * support.self_kernels
    if support.feature_map is not None:
        # Its scores are logits, with weights so large that every marker would be the largest.
        strengths *= _LARGEST_STRENGTH / (strengths.max(initial=0.0) or 1.0)
    most = MOST_TILES if tile_shape else MOST_MARKERS
    shown: slice | Ints = slice(None)  # unlike a list of all slots, this copies no points
    if len(strengths) > most:  # keep the strongest, and any that are marked
        marked = (support.ids == newcomer) | (support.ids == followed)
        shown = np.sort(np.argsort(np.where(marked, -np.inf, -strengths), kind="stable")[:most])
    ids = support.ids[shown]
    labels = stream.y[ids]

    # The example that was removed last is placed along with the stored ones, after them.
    extra = [] if removed is None else [removed]
    parts = [support.points[shown], stream.x[extra]]
    image: Ints | None
    if tile_shape:
        kind = "gallery"
        points = np.concatenate(parts)
        budget = int(learner.params.get("budget", 0))
        cells = min(most, max(len(ids), budget, _LEAST_TILES)) + 1
        grid = _mosaic_grid(cells, tile_shape, aspect)
        positions = np.arange(len(points))
        positions[len(ids) :] = math.prod(grid) - 1  # the removed one goes in the last corner
        tiles = _stretched(np.maximum(points, data_map.background))  # merged points overshoot
        tile_labels = np.concatenate([labels, stream.y[extra]])
        image, places = _mosaic(tiles, tile_labels, positions, grid, tile_shape)
    else:
        kind = "plane" if data_map.is_plane else "projection"
        image = regions
        places = np.concatenate([data_map.place(part) for part in parts])
    model_image = ModelImage(
        kind,
        ids,
        places[: len(ids)],
        labels,
        np.full(len(ids), np.nan) if learner.is_black_box else weights[shown],
        strengths[shown],
        image,
        newcomer,
        removed,
        removed_place=None if removed is None else places[-1],
    )
    if kind == "plane" and support.feature_map is not None:
        outline = kernel_outline(support.feature_map, data_map.box)
        return replace(model_image, learned_kernel=LearnedKernel(outline, stream.x[ids]))
    return with_bumps(model_image, learner, data_map) if data_map.is_line else model_image


def without_examples(kind: str, image: Ints | None = None) -> ModelImage:
    """Return a ModelImage that shows no stored examples."""
    no_ids = np.zeros(0, np.int64)
    return ModelImage(kind, no_ids, np.zeros((0, 2)), no_ids, np.zeros(0), np.zeros(0), image)


def region_box(data_map: DataMap) -> Box:
    """Return the part of the plane that decision regions cover.

    It is larger than the data, since a chart with equal axes shows more than the data's box.
    """
    box = data_map.box
    if not data_map.equal_axes:
        return box.grown(1.1, 1.1)
    height = max(box.height, box.width / 1.5)
    return box.grown(2.6 * height / box.width, 1.5 * height / box.height)


def region_image(learner: Learner, box: Box, grid: tuple[int, int] = _GRID) -> Ints:
    """Return the winning class's colour at each pixel, paler where its margin is thin.

    Row 0 is the lowest.
    """
    winner, margin = _winners_and_margins(learner, box, grid)
    opacity = _region_opacity(margin, float(margin.max()))
    opacity *= _edge_fade(*opacity.shape)
    return class_pixels(winner, opacity)


def close_up(learner: Learner, data_map: DataMap, in_view: Box) -> tuple[Ints, Box]:
    """Return a sharp image of the regions that a zoomed map shows, and the box that it covers."""
    box = in_view.grown(_CLOSE_UP_MARGIN, _CLOSE_UP_MARGIN)
    if data_map.equal_axes:  # The chart may be made wider before the user zooms again.
        box = box.grown(max(1.0, _LEAST_CLOSE_UP_ASPECT * box.height / box.width), 1.0)
    winner, margin = _winners_and_margins(learner, box, _CLOSE_UP_GRID)
    # A margin gets the same shade as in the whole map, however little of that is in view.
    _, all_margins = _winners_and_margins(learner, region_box(data_map), _ROUGH_GRID)
    return class_pixels(winner, _region_opacity(margin, float(all_margins.max()))), box


def _region_opacity(margin: Floats, largest_margin: float) -> Floats:
    full_margin = min(1.0, largest_margin) or 1.0  # some learners never reach a margin of 1
    opacity: Floats = _REGION_OPACITY * np.sqrt(np.minimum(margin / full_margin, 1.0))
    return opacity


def _winners_and_margins(learner: Learner, box: Box, grid: tuple[int, int]) -> tuple[Ints, Floats]:
    """Return the class with the best score at each pixel, and its lead over the second."""
    if learner.is_black_box:
        predicted = predicted_regions(learner, box, grid)
        return predicted, np.ones(predicted.shape)
    support = learner.support_view()
    # A learned metric may tilt the kernel, which then does not factor into x and y.
    if support is not None and support.kernel.kind == GAUSSIAN and support.feature_map is None:
        scores = _gaussian_scores(support, *_pixel_centres(box, *grid))
    else:
        scores = _scores_on_coarser_grid(learner, box, grid)
    best = scores[0].copy()
    second = np.full_like(best, -np.inf)
    winner = np.zeros(best.shape, np.int16)
    for label in range(1, len(scores)):
        np.putmask(winner, scores[label] > best, label)
        np.maximum(second, np.minimum(best, scores[label]), out=second)
        np.maximum(best, scores[label], out=best)
    margin = np.minimum(best - second, 1e30)  # it is infinite if there is only one class
    return winner, margin


def weights_image(matrix: Floats) -> Ints:
    """Return a row for each class: in its colour for positive weights, and grey for negative."""
    stride = math.ceil(matrix.shape[1] / _MOST_WEIGHT_COLUMNS)
    shown = matrix[:_MOST_WEIGHT_ROWS, ::stride]
    labels = np.where(shown >= 0, np.arange(len(shown))[:, None], GREY_CLASS)
    size = np.abs(shown) / (np.abs(shown).max() or 1.0)
    return class_pixels(labels, size * np.where(shown >= 0, 1.0, 0.6))


def cost_of_scoring(learner: Learner) -> int:
    """Return about how many kernel values or features the learner needs to score one point."""
    matrix = learner.weight_matrix()
    return max(learner.support_size, 1 if matrix is None else matrix.shape[1])


def grid_points(xs: Floats, ys: Floats) -> Floats:
    """Return every pair of an x and a y, row by row."""
    return np.column_stack([np.tile(xs, len(ys)), np.repeat(ys, len(xs))])


def _pixel_centres(box: Box, across: int, up: int) -> tuple[Floats, Floats]:
    xs = box.left + (np.arange(across) + 0.5) * box.width / across
    ys = box.bottom + (np.arange(up) + 0.5) * box.height / up
    return xs, ys


@lru_cache(maxsize=8)
def _edge_fade(rows: int, columns: int) -> Floats:
    """Return factors that rise to 1 from all four sides, so that a picture has no hard edge."""

    def from_both_ends(size: int) -> Floats:
        distance = np.minimum(np.arange(1, size + 1), np.arange(size, 0, -1))
        fade: Floats = np.minimum(distance / (size * _FADED_EDGE), 1)
        return fade

    return np.outer(from_both_ends(rows), from_both_ends(columns)).astype(np.float32)


def _gaussian_scores(support: Support, xs: Floats, ys: Floats) -> Floats:
    """Return the scores (classes, rows, columns) of a model with the Gaussian kernel.

    That kernel factors into x and y, so two tables of exponentials serve the whole grid.
    """

    def table(centres: Floats, axis: int) -> Floats:
        exponent = -support.kernel.gamma * (centres - support.points[:, axis, None]) ** 2
        values: Floats = np.exp(np.maximum(exponent, _LEAST_EXPONENT))
        return np.where(exponent > _LEAST_EXPONENT, values, 0.0).astype(np.float32)

    across = table(xs, 0)
    up = table(ys, 1).T
    weights = support.weights.T.astype(np.float32)
    return np.stack([(up * class_weights) @ across for class_weights in weights])


def _scores_on_coarser_grid(learner: Learner, box: Box, grid: tuple[int, int]) -> Floats:
    """Return the scores (classes, rows, columns), on a grid as fine as the work allows."""
    across, up = grid
    cost = max(cost_of_scoring(learner), _LEAST_PIXEL_COST)
    scale = min(1.0, max(_LEAST_GRID_SCALE, math.sqrt(_GRID_WORK / cost / (across * up))))
    xs, ys = _pixel_centres(box, round(across * scale), round(up * scale))
    return learner.scores(grid_points(xs, ys)).T.reshape(-1, len(ys), len(xs))


def _unweighted_support(learner: Learner, data_map: DataMap) -> Support | None:
    """Return the examples that a black box says it stores, such that all are drawn alike."""
    ids = learner.stored_ids()
    if ids is None:
        return None
    return Support(ids, data_map.stream.x[ids], np.ones((len(ids), 1)), Kernel(GAUSSIAN, 1.0, 1))


def _without_support(data_map: DataMap, learner: Learner, regions: Ints | None) -> ModelImage:
    """Return the regions in a plane, each class's weights as an image, or else predictions."""
    if data_map.is_plane:
        return without_examples("plane", regions)
    if data_map.is_line:
        return with_bumps(without_examples("line"), learner, data_map)
    matrix = learner.weight_matrix()
    tile_shape = data_map.stream.dataset.image_shape
    if tile_shape and matrix is not None and matrix.shape == (learner.classes, learner.features):
        classes = np.arange(min(learner.classes, MOST_TILES))
        tiles = _stretched(np.maximum(matrix[classes], 0))
        grid = _mosaic_grid(len(tiles), tile_shape, DEFAULT_ASPECT)
        image, _ = _mosaic(tiles, classes, classes, grid, tile_shape)
        return without_examples("templates", image)
    predictions = learner.scores(data_map.stream.x[data_map.sample[::2]]).argmax(axis=1)
    dots = grouped(data_map.sample_places[::2], predictions, opacity=0.9)
    return replace(without_examples("projection"), guesses=dots)


def _latest_changes(trace: Trace, step: int) -> tuple[int | None, int | None]:
    """Return the example that was stored last before `step`, and the one removed last."""
    start = max(0, step - _LOOK_BACK)
    recent = trace.record.part(start, step)
    stored = np.flatnonzero(recent.slot >= 0)
    removed = recent.removed[recent.removed >= 0]
    last_stored = start + int(stored[-1]) if len(stored) else None
    last_removed = int(removed[-1]) if len(removed) else None
    return last_stored, last_removed


def _stretched(rows: Floats) -> Floats:
    """Return each row scaled to run from 0 to 1."""
    low = rows.min(axis=1, keepdims=True)
    high = rows.max(axis=1, keepdims=True)
    stretched: Floats = (rows - low) / np.where(high > low, high - low, 1.0)
    return stretched


def _mosaic_grid(cells: int, tile_shape: tuple[int, int], aspect: float) -> tuple[int, int]:
    """Return the rows and columns of a mosaic of about this aspect ratio."""
    height, width = tile_shape
    rows = max(1, round(math.sqrt(cells / aspect * width / height)))
    return rows, math.ceil(cells / rows)


def _mosaic(
    tiles: Floats,
    labels: Ints,
    positions: Ints,
    grid: tuple[int, int],
    tile_shape: tuple[int, int],
) -> tuple[Ints, Floats]:
    """Return an image of the tiles in their classes' colours, and their centres in pixels.

    Positions count in reading order. Row 0 of the image is the lowest.
    """
    rows, columns = grid
    height, width = tile_shape
    cells = np.zeros((rows * columns, height, width), np.uint32)
    cells[positions] = class_pixels(labels[:, None], tiles).reshape(-1, height, width)
    image = cells.reshape(rows, columns, height, width).swapaxes(1, 2).reshape(rows * height, -1)
    row, column = np.divmod(positions, columns)
    centres = np.column_stack([(column + 0.5) * width, (rows - row - 0.5) * height])
    return np.ascontiguousarray(image[::-1]), centres
