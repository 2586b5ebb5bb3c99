"""A step's workings and the maps of its stages, made on the lane's thread."""

import math
import time
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bmpa.learners.base import Learner
from bmpa.run.stream import Stream
from bmpa.run.trace import Trace
from bmpa.run.workings import Workings, open_step
from bmpa.types import Floats, Ints
from bmpa_gui.colours import class_pixels
from bmpa_gui.playback.frames import Frame, LaneFrame, Portrait
from bmpa_gui.playback.portrait import portray, region_box
from bmpa_gui.playback.scene import Scene

_GRID = (132, 78)  # of the change in scores
_GRID_WORK = 1_000_000  # kernel values for each model
_MOST_ARROWS, _LEAST_SHARE = 6, 0.08  # of the largest share


class StageMap(NamedTuple):
    portrait: Portrait
    support_size: int
    moved: Floats | None = None  # 0 to 1: on a grid over the regions, or for the scene's sample
    heirs: tuple[tuple[int, float], ...] = ()  # with their shares
    singled_out: Floats | None = None  # the centres of the tiles that it touched
    idle: bool = False  # nothing happens in this stage


@dataclass(frozen=True, eq=False)
class OpenStep:
    frame: Frame
    lane: LaneFrame
    workings: Workings
    maps: tuple[StageMap, ...]
    seconds: float  # that it took to make


def tile(stream: Stream, example: int) -> Ints | None:
    """The example as an image in its class's colour, top row first, if the data is images."""
    if stream.dataset.image_shape is None:
        return None
    x = stream.x[example].reshape(stream.dataset.image_shape)
    return class_pixels(stream.y[example : example + 1], (x - x.min()) / (np.ptp(x) or 1.0))


def open_up(frame: Frame, lane: LaneFrame) -> OpenStep:
    began = time.monotonic()
    workings = open_step(lane.run, lane.step)
    maps = _Painter(frame.scene, lane.run.trace, workings).maps()
    return OpenStep(frame, lane, workings, maps, time.monotonic() - began)


class _Painter:
    def __init__(self, scene: Scene, trace: Trace, workings: Workings) -> None:
        self.scene, self.trace, self.workings = scene, trace, workings
        self.has_images = scene.stream.dataset.image_shape is not None

    def maps(self) -> tuple[StageMap, ...]:
        workings, removal = self.workings, self.workings.removal
        first = self._close_up(workings.example) or self._map(workings.before)
        updated = workings.update.model if workings.update else workings.after
        second = self._map(updated)
        if workings.projects is None:
            [moved] = self._moved(workings.before, workings.after)
            gone = workings.left not in (None, workings.example)
            last = self._map(workings.after, removed=True) if gone else second
            sizes = workings.changes.sizes
            touched = workings.changes.owners[sizes >= _LEAST_SHARE * sizes.max(initial=0)]
            last = last._replace(moved=moved, singled_out=self._tiles(last.portrait, touched))
            return first, second, last._replace(idle=not len(sizes))
        if removal is None or workings.left is None:
            idle = second._replace(idle=True)
            return first, second, idle, idle
        damage, rest = self._moved(updated, removal.dropped, removal.projected)
        third = self._close_up(workings.left, True) or self._map(removal.dropped, removed=True)
        largest = zip(removal.heirs.tolist(), removal.shares[:_MOST_ARROWS].tolist(), strict=False)
        least = max(_LEAST_SHARE * abs(removal.shares[0]), 0.005)
        heirs = tuple((heir, share) for heir, share in largest if abs(share) >= least)
        fourth = self._map(removal.projected, removed=True)
        tiles = self._tiles(fourth.portrait, removal.heirs[: len(heirs)])
        fourth = fourth._replace(moved=rest, heirs=heirs, singled_out=tiles)
        return first, second, third._replace(moved=damage), fourth

    def _map(self, learner: Learner, removed: bool = False) -> StageMap:
        """With the race's marks for the newcomer and the leaver, but only this step's."""
        trace = self.trace if removed else Trace(self.trace.labels[:0])
        portrait = portray(self.scene, learner, trace, self.workings.example)
        portrait = replace(portrait, newcomer=self.workings.example)
        if removed and not self.has_images and (old := self.workings.before.support()):
            point = old.points[old.ids == self.workings.left][0]  # merging may have moved it
            portrait = replace(portrait, removed_place=self.scene.place(point))
        return StageMap(portrait, learner.support_size)

    def _close_up(self, example: int, removed: bool = False) -> StageMap | None:
        image = tile(self.scene.stream, example)
        if image is None:
            return None
        ids, none = np.zeros(0, np.int64), np.zeros(0)
        corner = np.array([0.92 * image.shape[1], 0.92 * image.shape[0]]) if removed else None
        empty = Portrait("templates", ids, np.zeros((0, 2)), ids, none, none)
        return StageMap(replace(empty, image=image[::-1], removed_place=corner), 0)

    def _tiles(self, portrait: Portrait, owners: Ints) -> Floats | None:
        """Where these stored examples are in a gallery, or these classes among templates."""
        shape = self.scene.stream.dataset.image_shape
        if shape is None or portrait.image is None or not len(owners):
            return None
        if portrait.kind == "gallery":
            return portrait.places[np.isin(portrait.ids, owners)]
        rows, columns = np.divmod(owners, portrait.image.shape[1] // shape[1])
        ys = len(portrait.image) - (rows + 0.5) * shape[0]
        return np.column_stack([(columns + 0.5) * shape[1], ys])

    def _moved(self, start: Learner, *ends: Learner) -> list[Floats | None]:
        """How far the scores move from `start` to each of `ends`, all on one scale."""
        if self.has_images:
            return [None] * len(ends)
        x, shape = self._probes(start)
        scores = start.scores(x)
        moves = [np.linalg.norm(end.scores(x) - scores, axis=1).reshape(shape) for end in ends]
        most = max(float(move.max()) for move in moves) or 1.0
        return [move / most for move in moves]

    def _probes(self, learner: Learner) -> tuple[Floats, tuple[int, ...]]:
        scene, matrix = self.scene, learner.weight_matrix()
        if not scene.is_plane:
            return scene.stream.x[scene.sample], (len(scene.sample),)
        cost = max(learner.support_size, 1 if matrix is None else matrix.shape[1])
        shrink = min(1.0, max(0.2, math.sqrt(_GRID_WORK / cost / math.prod(_GRID))))
        across, up = (round(side * shrink) for side in _GRID)
        left, bottom, width, height = region_box(scene)
        xs, ys = np.linspace(left, left + width, across), np.linspace(bottom, bottom + height, up)
        return np.column_stack([np.tile(xs, up), np.repeat(ys, across)]), (up, across)
