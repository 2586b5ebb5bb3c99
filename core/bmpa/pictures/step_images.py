"""Pictures of the model at each stage of one step, for the Step page."""

import math
import time
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bmpa.explain.step_explanation import StepExplanation, explain_step
from bmpa.explain.step_source import StepSource, step_source
from bmpa.learners.base import Learner
from bmpa.learners.budget_learner import partly_projected
from bmpa.learners.stages import Stage
from bmpa.pictures.bumps import curves_of
from bmpa.pictures.class_colours import class_pixels
from bmpa.pictures.data_map import Box, DataMap
from bmpa.pictures.frames import ModelImage
from bmpa.pictures.kernel_links import StepLinks, step_links
from bmpa.pictures.line_image import with_bumps
from bmpa.pictures.model_image import (
    close_up,
    cost_of_scoring,
    draw_model,
    grid_points,
    region_box,
    without_examples,
)
from bmpa.run.run import Run
from bmpa.run.stream import Stream
from bmpa.run.trace import Trace
from bmpa.types import Floats, Ints

_GRID = (132, 78)  # pixels of the change in scores
_GRID_WORK = 1_000_000  # kernel values for each model
_LEAST_GRID_SCALE = 0.2
_MOST_ARROWS = 6
_LEAST_RELATIVE_SIZE = 0.08  # a change or a share is marked if it is this part of the largest
_LEAST_SHARE = 0.005
_CORNER = 0.92  # of a tile's width and height: where the mark of a removed example goes
_ZOOM_ROOM = 1.35  # A zoomed map is this much larger than the examples that it is about.
_LEAST_ZOOMED_SHARE = 0.2  # of the whole map's width and height
_LEAST_ZOOMED_LINE = 0.5  # of its length, so that the removed bump is seen whole
_ZOOMED_ASPECT = 1.4
_ZOOMED_COVER = (2.0, 1.4)  # A chart of another shape shows this much more than the zoomed box.


class StepView(NamedTuple):
    """How the removal of a step is to be drawn."""

    progress: float = 1.0  # of the projection, from dropped (0) to projected (1)
    enlarged: int | None = None  # the stage that is shown alone, and so zoomed in on the removal


class StageMap(NamedTuple):
    """The picture of the model after one stage of a step."""

    model_image: ModelImage
    support_size: int
    # The change in scores, from 0 to 1: on a grid over `changes_box`, or at the data's sample.
    score_changes: Floats | None = None
    changes_box: Box | None = None
    curves_before: Floats | None = None  # On a line, the change is the gap to these curves.
    shares: tuple[tuple[int, float], ...] = ()  # ids, each with its share of the removed weight
    highlighted_tiles: Floats | None = None  # the centres of the tiles that the stage changed
    zoom: Box | None = None  # the part of the map to show, or None for all
    idle: bool = False  # nothing happens in this stage


@dataclass(frozen=True, eq=False)
class StepImages:
    """The explanation of one step, and a map for each of its stages."""

    explanation: StepExplanation
    view: StepView
    maps: tuple[StageMap, ...]
    plain_maps: tuple[StageMap, ...]  # the same in the default view
    links: StepLinks
    source: StepSource | None
    seconds: float  # that it took to explain the step and draw the default view


class StepDrawer:
    """The explanation and pictures of a step, counted from 1. The run stays where it is."""

    def __init__(self, run: Run, data_map: DataMap, step: int) -> None:
        began = time.monotonic()
        self.step = step
        explanation = explain_step(run, step)
        self._builder = _StageMapBuilder(data_map, run.trace, explanation)
        maps = self._builder.build()
        links = step_links(explanation, run.stream.x[explanation.example])
        source = step_source(explanation.before, has_stages=explanation.update is not None)
        seconds = time.monotonic() - began
        self._plain = StepImages(explanation, StepView(), maps, maps, links, source, seconds)

    def draw(self, view: StepView) -> StepImages:
        """Return the step's images in this view."""
        maps = list(self._plain.maps)
        if self._plain.explanation.removal is not None:
            zoom = self._builder.box_around_removal(maps[Stage.PROJECT])
            if view.enlarged == Stage.REMOVE:
                maps[Stage.REMOVE] = self._builder.remove_map(zoom)
            if view.enlarged == Stage.PROJECT:
                maps[Stage.PROJECT] = self._builder.project_map(view.progress, zoom)
            elif view.progress < 1:
                maps[Stage.PROJECT] = self._builder.project_map(view.progress, None)
        return replace(self._plain, view=view, maps=tuple(maps))


def tile(stream: Stream, example: int) -> Ints | None:
    """Return the example as an image in its class's colour, top row first, if it is an image."""
    if stream.dataset.image_shape is None:
        return None
    x = stream.x[example].reshape(stream.dataset.image_shape)
    return class_pixels(stream.y[example : example + 1], (x - x.min()) / (np.ptp(x) or 1.0))


class _StageMapBuilder:
    """The maker of the maps of one explained step."""

    def __init__(self, data_map: DataMap, trace: Trace, explanation: StepExplanation) -> None:
        self._data_map = data_map
        self._trace = trace
        self._explanation = explanation
        self._tile_shape = data_map.stream.dataset.image_shape

    def build(self) -> tuple[StageMap, ...]:
        """Return the maps: predict and update, then remove and project, or else what changed."""
        explanation = self._explanation
        predict = self._single_image(explanation.example) or self._map(explanation.before)
        update = self._map(self._updated)
        if explanation.projects is None:  # the learner does not remove as BMPA does
            return predict, update, self._change_map(update)
        if explanation.removal is None or explanation.removed is None:
            idle = update._replace(idle=True)
            return predict, update, idle, idle
        return predict, update, self.remove_map(None), self.project_map(1.0, None)

    def remove_map(self, zoom: Box | None) -> StageMap:
        """Return the map of dropping the removed example."""
        removal = self._explanation.removal
        removed = self._explanation.removed
        assert removal is not None and removed is not None
        image = self._single_image(removed, mark_removed=True)
        return image or self._removal_map(removal.dropped, zoom)

    def project_map(self, progress: float, zoom: Box | None) -> StageMap:
        """Return the map of projecting the removed example, or of a part of the way there."""
        removal = self._explanation.removal
        assert removal is not None
        learner = removal.projected if progress == 1 else partly_projected(removal, progress)
        stage = self._removal_map(learner, zoom)
        shares = removal.shares[:_MOST_ARROWS]  # the largest come first
        least = max(_LEAST_RELATIVE_SIZE * abs(shares[0]), _LEAST_SHARE)
        shares = shares[np.abs(shares) >= least]
        ids = removal.remaining_ids[: len(shares)]
        return stage._replace(
            shares=tuple(zip(ids.tolist(), shares.tolist(), strict=True)),
            highlighted_tiles=self._tile_centres(stage.model_image, ids),
        )

    def box_around_removal(self, project: StageMap) -> Box | None:
        """Return a box around the removed example and its arrows, unless that is the whole map."""
        model_image = project.model_image
        if self._tile_shape or model_image.removed_place is None:
            return None
        receives = np.isin(model_image.ids, [example for example, _ in project.shares])
        places = np.vstack([model_image.removed_place, model_image.places[receives]])
        low, high = places.min(axis=0), places.max(axis=0)
        whole = self._data_map.box
        if self._data_map.is_line:
            width = max(_ZOOM_ROOM * float(high[0] - low[0]), _LEAST_ZOOMED_LINE * whole.width)
            left = float(low[0] + high[0] - width) / 2
            left = min(max(left, whole.left), whole.left + whole.width - width)  # The curves end.
            return whole._replace(left=left, width=width) if width < whole.width else None
        least = _LEAST_ZOOMED_SHARE * np.array([whole.width, whole.height])
        width, height = np.maximum(_ZOOM_ROOM * (high - low), least).tolist()
        if self._data_map.equal_axes:
            width, height = max(width, height), max(height, width / _ZOOMED_ASPECT)
        if width >= whole.width or height >= whole.height:
            return None
        across, up = ((low + high) / 2).tolist()
        return Box(across - width / 2, up - height / 2, width, height)

    @property
    def _updated(self) -> Learner:
        """The model after the update, and before any removal that the learner reports."""
        explanation = self._explanation
        return explanation.update.model if explanation.update else explanation.after

    def _change_map(self, update: StageMap) -> StageMap:
        """Return a map of all that the step changed."""
        explanation = self._explanation
        stage = update
        if explanation.removed not in (None, explanation.example):
            stage = self._map(explanation.after, mark_removed=True)
        stage = self._with_changes(stage, explanation.before, explanation.after, explanation.after)
        owners, sizes = explanation.changes
        changed = owners[sizes >= _LEAST_RELATIVE_SIZE * sizes.max(initial=0)]
        centres = self._tile_centres(stage.model_image, changed)
        return stage._replace(highlighted_tiles=centres, idle=not len(sizes))

    def _removal_map(self, learner: Learner, zoom: Box | None) -> StageMap:
        """Return a map of a model without the removed example, and of how its scores changed."""
        removal = self._explanation.removal
        assert removal is not None
        data_map = self._data_map
        stage = self._map(learner, mark_removed=True)
        model_image = stage.model_image
        if zoom and data_map.is_line:
            model_image = with_bumps(model_image, learner, data_map, zoom)
        elif zoom and data_map.is_plane:
            sharp = close_up(learner, data_map, zoom.grown(*_ZOOMED_COVER))
            model_image = replace(model_image, close_up=sharp)
        stage = stage._replace(model_image=model_image, zoom=zoom)
        return self._with_changes(stage, self._updated, learner, removal.dropped)

    def _map(self, learner: Learner, mark_removed: bool = False) -> StageMap:
        """Return a map of a model, on which this step's example is marked as the newcomer."""
        explanation = self._explanation
        # With an empty trace, no earlier step's removal is marked.
        trace = self._trace if mark_removed else Trace(self._trace.labels[:0])
        model_image = draw_model(self._data_map, learner, trace, explanation.example)
        model_image = replace(model_image, newcomer=explanation.example)
        if mark_removed and not self._tile_shape and (support := explanation.before.support()):
            # Merging may have moved the point from where the stream has it.
            point = support.points[support.ids == explanation.removed][0]
            model_image = replace(model_image, removed_place=self._data_map.place(point))
        return StageMap(model_image, learner.support_size)

    def _single_image(self, example: int, mark_removed: bool = False) -> StageMap | None:
        """Return a map that shows just this example, if the data is images."""
        image = tile(self._data_map.stream, example)
        if image is None:
            return None
        model_image = without_examples("templates", image[::-1])
        if mark_removed:
            height, width = image.shape
            model_image = replace(model_image, removed_place=_CORNER * np.array([width, height]))
        return StageMap(model_image, support_size=0)

    def _tile_centres(self, model_image: ModelImage, owners: Ints) -> Floats | None:
        """Return where these stored examples are in a gallery, or these classes among templates."""
        if self._tile_shape is None or model_image.image is None or not len(owners):
            return None
        if model_image.kind == "gallery":
            return model_image.places[np.isin(model_image.ids, owners)]
        height, width = self._tile_shape
        rows, columns = np.divmod(owners, model_image.image.shape[1] // width)
        ys = len(model_image.image) - (rows + 0.5) * height
        return np.column_stack([(columns + 0.5) * width, ys])

    def _with_changes(
        self, stage: StageMap, start: Learner, end: Learner, yardstick: Learner
    ) -> StageMap:
        """Return a map with how far the scores move from `start` to `end`.

        The largest move from `start` to `yardstick` counts as 1, so that maps can share a scale.
        """
        if self._tile_shape:
            return stage
        if bumps := stage.model_image.bumps:
            curves = curves_of(start, bumps.xs)
            shown = curves if bumps.is_difference else curves[bumps.curve_classes]
            return stage._replace(curves_before=shown)
        box = stage.zoom.grown(*_ZOOMED_COVER) if stage.zoom else region_box(self._data_map)
        x, shape = self._points_to_score(start, box)
        scores = start.scores(x)
        changes = np.linalg.norm(end.scores(x) - scores, axis=1)
        largest = changes.max()
        if yardstick is not end:
            largest = np.linalg.norm(yardstick.scores(x) - scores, axis=1).max()
        changes = np.minimum(changes / (largest or 1.0), 1.0)
        return stage._replace(score_changes=changes.reshape(shape), changes_box=box)

    def _points_to_score(self, learner: Learner, box: Box) -> tuple[Floats, tuple[int, ...]]:
        """Return a grid over a box in the plane, or else the data's sample, and the shape of it."""
        data_map = self._data_map
        if not data_map.is_plane:
            return data_map.stream.x[data_map.sample], (len(data_map.sample),)
        affordable = math.sqrt(_GRID_WORK / cost_of_scoring(learner) / math.prod(_GRID))
        scale = min(1.0, max(_LEAST_GRID_SCALE, affordable))
        across, up = (round(side * scale) for side in _GRID)
        xs = np.linspace(box.left, box.left + box.width, across)
        ys = np.linspace(box.bottom, box.bottom + box.height, up)
        return grid_points(xs, ys), (up, across)
