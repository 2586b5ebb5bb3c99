"""The places of a stream's examples in a plane, which are the same for every lane."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bmpa.data.dataset import DRAWING
from bmpa.run.stream import Stream
from bmpa.types import Floats, Ints

UNSEEN = -1  # in place of the class of an example that has not arrived yet

_SAMPLE = 600  # examples shown as dots
_DRAWING_SAMPLE = 3000  # the same for points that the user drew
_EVENT_SAMPLE = 100  # further dots for each event
_RECENT = 40  # the latest examples are shown whether or not they are in the sample
_DRIFT_MEMORY = 450  # on a drifting stream, only this many of the latest examples are shown
_DRIFT_OPACITIES = (0.15, 0.35, 0.75)  # from the oldest of those to the newest
_LAYOUT_SAMPLE = 2000  # examples that decide the axes and their ranges
_MOST_PCA_CELLS = 2_000_000
_PCA_ITERATIONS = 30
_MARGIN = 1.08  # the box is this much larger than the data


class Box(NamedTuple):
    """A rectangle in the plane of the data."""

    left: float
    bottom: float
    width: float
    height: float

    def grown(self, across: float, up: float) -> "Box":
        """Return this box scaled about its centre by these factors."""
        width = self.width * across
        height = self.height * up
        left = self.left - (width - self.width) / 2
        bottom = self.bottom - (height - self.height) / 2
        return Box(left, bottom, width, height)


DotGroups = list[tuple[int, float, Floats]]
"""Dots in groups: the class (or UNSEEN), the opacity, and their places."""


def grouped(places: Floats, labels: Ints, opacity: float) -> DotGroups:
    """Return these dots in one group for each class."""
    return [(int(label), opacity, places[labels == label]) for label in np.unique(labels)]


class DataMap:
    """A placing of examples: by their two features, or else by two principal components."""

    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self.is_line = stream.x.shape[1] == 1
        self.is_plane = stream.x.shape[1] == 2
        self.is_drawing = stream.experiment.data.name == DRAWING
        self.is_synthetic = stream.experiment.is_synthetic
        self.axis_titles = stream.dataset.feature_names[:2]
        self._centre: Floats = np.zeros(2)  # where the examples' mean falls on the axes
        self._axes: Floats = np.eye(2)
        # Events are left out, so that adding outliers does not move the picture.
        x = stream.x_without_events
        x = _evenly_spaced_rows(x, _LAYOUT_SAMPLE)
        if not self.is_plane:
            self._find_principal_axes(x)
        self.background = float(x.min()) if len(x) else 0.0  # the blank pixel of an image
        self.box = self._bounding_box(x)
        self.equal_axes = 1 / 3 < self.box.width / self.box.height < 3
        self.sample = self._choose_sample()  # the ids of the examples shown as dots
        self.sample_places = self.place(stream.x[self.sample])

    def __getstate__(self) -> dict[str, object]:
        # A fresh copy of the stream leaves out its cached curves, which another thread may be
        # adding to while this one pickles.
        return {**vars(self), "stream": replace(self.stream)}

    def place(self, x: Floats) -> Floats:
        """Return where these examples are drawn."""
        return x @ self._axes - self._centre

    def dots(self, step: int) -> DotGroups:
        """Return the dots behind a model. An example is grey until it has arrived."""
        if self.stream.experiment.drifts or self.stream.label_shift(step):
            return self._drifting_dots(step)
        seen = int(np.searchsorted(self.sample, step))
        recent = slice(max(0, step - _RECENT), step)
        places = np.concatenate([self.sample_places[:seen], self.place(self.stream.x[recent])])
        labels = np.concatenate([self.stream.y[self.sample[:seen]], self.stream.y[recent]])
        unseen_opacity = 0.16 if step else 0.4
        seen_opacity = 0.8 if self.is_drawing else 0.55
        return [
            (UNSEEN, unseen_opacity, self.sample_places[seen:]),
            *grouped(places, labels, seen_opacity),
        ]

    def _drifting_dots(self, step: int) -> DotGroups:
        """Return the latest examples, which fade with age."""
        if step == 0:
            return [(UNSEEN, 0.5, self.place(self.stream.x[:_DRIFT_MEMORY]))]
        groups = []
        span = _DRIFT_MEMORY // len(_DRIFT_OPACITIES)
        for index, opacity in enumerate(_DRIFT_OPACITIES):
            start = step - _DRIFT_MEMORY + index * span
            part = slice(max(start, 0), max(start + span, 0))
            groups += grouped(self.place(self.stream.x[part]), self.stream.y[part], opacity)
        return groups

    def _choose_sample(self) -> Ints:
        length = len(self.stream)
        parts = [
            _evenly_spaced(length, _DRAWING_SAMPLE if self.is_drawing else _SAMPLE),
            np.arange(min(length, _SAMPLE // 2)),  # so that a long stream fills in soon
        ]
        for event in self.stream.experiment.stream_events:
            count = min(event.amount + 1, _EVENT_SAMPLE)
            parts.append(np.arange(event.step, min(event.step + count, length)))
        return np.unique(np.concatenate(parts))

    def _find_principal_axes(self, x: Floats) -> None:
        features = x.shape[1]
        if features == 1:
            self._axes = np.array([[1.0, 0.0]])
            self.axis_titles = (self.axis_titles[0], "")
            return
        mean = x.mean(axis=0)
        centred = _evenly_spaced_rows(x, max(50, _MOST_PCA_CELLS // features)) - mean
        centred /= np.abs(centred).max() or 1.0
        axes = np.random.RandomState(0).normal(size=(features, 2))
        for _ in range(_PCA_ITERATIONS):  # subspace iteration: an SVD of wide data takes seconds
            axes = np.linalg.qr(centred.T @ (centred @ axes))[0]
        variance_shares = ((centred @ axes) ** 2).sum(axis=0) / ((centred**2).sum() or 1.0)
        self._axes = axes
        self._centre = mean @ axes
        self.axis_titles = tuple(
            f"PC {number} ({100 * share:.0f} %)" for number, share in enumerate(variance_shares, 1)
        )

    def _bounding_box(self, x: Floats) -> Box:
        """Return a box around all but the most extreme examples."""
        if not len(x) or (self.is_drawing and self.stream.experiment.scale == "none"):
            return Box(-1.2, -1.2, 2.4, 2.4)  # a fixed canvas, which must not move as one draws
        low, high = np.quantile(self.place(x), [0.001, 0.999], axis=0)
        size = np.where(high > low, high - low, 1.0)
        left, bottom = (low + high - size) / 2
        box = Box(float(left), float(bottom), float(size[0]), float(size[1]))
        return box.grown(_MARGIN, _MARGIN)


def _evenly_spaced_rows(x: Floats, most: int) -> Floats:
    """Return at most `most` rows, spread evenly. If that is all of them, they are not copied."""
    return x if len(x) <= most else x[_evenly_spaced(len(x), most)]


def _evenly_spaced(length: int, most: int) -> Ints:
    """Return at most `most` indices, spread evenly over `length` items."""
    return np.linspace(0, length - 1, min(length, most)).astype(np.int64)
