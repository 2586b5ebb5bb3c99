"""The scaling, order and γ that a new file starts with."""

import math
from dataclasses import replace

import numpy as np

from bmpa.data.advice import is_sorted_by_class, sample_rows, suggest_gamma
from bmpa.data.dataset import Dataset
from bmpa.data.scaling import fit_scaling
from bmpa.types import Floats

_SMALLEST_SIDE = 8


def with_defaults(dataset: Dataset) -> Dataset:
    x, notes = dataset.x, dataset.notes
    sample = sample_rows(x, 1000)
    shape = dataset.image_shape
    if shape is None or math.prod(shape) != x.shape[1]:
        shape = _square_image(sample)
    scale = "peak" if shape else _scale(sample)
    order = "shuffle" if is_sorted_by_class(dataset.y) else "file"
    if order == "shuffle":
        notes += ("The rows come class by class, so they are shuffled unless you ask otherwise.",)
    gamma = suggest_gamma(fit_scaling(scale, x)(sample))
    return replace(dataset, scale=scale, order=order, gamma=gamma, image_shape=shape, notes=notes)


def _scale(sample: Floats) -> str:
    spans = np.ptp(sample, axis=0)
    already_scaled = (
        np.abs(sample).max() <= 1 and np.median(spans[spans > 0] if spans.any() else 1) >= 0.5
    )
    return "none" if already_scaled else "minmax"


def _square_image(sample: Floats) -> tuple[int, int] | None:
    """In an image, and in little else, a feature resembles both the next and the one a row on."""
    side = math.isqrt(sample.shape[1])
    if side < _SMALLEST_SIDE or side * side != sample.shape[1] or len(sample) < 5:
        return None
    centred = sample - sample.mean(axis=0)

    def likeness(lag: int) -> float:
        return float((centred[:, lag:] * centred[:, :-lag]).sum() / ((centred**2).sum() or 1))

    # A smooth spectrum also resembles itself a row on, but even more so half a row on.
    plain = min(likeness(1), likeness(side)) > 0.25 and likeness(side) > likeness(side // 2) + 0.1
    return (side, side) if plain else None
