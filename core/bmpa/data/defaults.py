"""The scaling, order and γ that a new file starts with."""

import math
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from bmpa.data.advice import (
    SHUFFLED_NOTE,
    changes_over_time,
    is_sorted_by_class,
    sample_rows,
    suggest_gamma,
)
from bmpa.data.dataset import Dataset
from bmpa.data.scaling import fit_scaling
from bmpa.types import Floats

_SMALLEST_SIDE = 8  # of an image, in pixels
_SAMPLE_ROWS = 1000
# A study asks for each of its runs, and fitting a scaling goes through all the data.
_gammas_by_dataset: WeakKeyDictionary[Dataset, dict[str, float]] = WeakKeyDictionary()


def with_defaults(dataset: Dataset) -> Dataset:
    """Return the data set with a scaling, an order, a γ and an image shape that suit it."""
    x = dataset.x
    sample = sample_rows(x, _SAMPLE_ROWS)
    shape = dataset.image_shape
    if shape is None or math.prod(shape) != x.shape[1]:
        shape = _square_image_shape(sample)
    scale = "peak" if shape else _scaling_for(sample)
    gamma = _suggested_gamma(x, scale)
    dataset = replace(dataset, scale=scale, gamma=gamma, image_shape=shape)
    if is_sorted_by_class(dataset.y):
        notes = (*dataset.notes, SHUFFLED_NOTE)
        return replace(dataset, order="shuffle", sorted_by="class", notes=notes)
    changes = changes_over_time(x, dataset.y)
    return replace(dataset, order="file", sorted_by="time", changes_over_time=changes)


def default_gamma(dataset: Dataset, scale: str | None) -> float:
    """Return the γ that suits the data under a scaling. None stands for the data's own.

    A built-in set's γ was tuned under its own scaling, so it moves as far as the suggestion does.
    """
    if scale is None or scale == dataset.scale:
        return dataset.gamma
    gammas = _gammas_by_dataset.setdefault(dataset, {})
    if scale not in gammas:
        tuning = dataset.gamma / _suggested_gamma(dataset.x, dataset.scale)
        gammas[scale] = tuning * _suggested_gamma(dataset.x, scale)
    return gammas[scale]


def _suggested_gamma(x: Floats, scale: str) -> float:
    return suggest_gamma(fit_scaling(scale, x)(sample_rows(x, _SAMPLE_ROWS))) if len(x) else 1.0


def _scaling_for(sample: Floats) -> str:
    """Return "none" if the features stay within [−1, 1] and fill much of it, else "minmax"."""
    spans = np.ptp(sample, axis=0)
    typical_span = np.median(spans[spans > 0]) if spans.any() else 1
    already_scaled = np.abs(sample).max() <= 1 and typical_span >= 0.5
    return "none" if already_scaled else "minmax"


def _square_image_shape(sample: Floats) -> tuple[int, int] | None:
    """Return the shape if the rows look like square images, and otherwise None.

    In an image, a pixel is correlated with the next one and also with the one below it.
    """
    side = math.isqrt(sample.shape[1])
    if side < _SMALLEST_SIDE or side * side != sample.shape[1] or len(sample) < 5:
        return None
    centred = sample - sample.mean(axis=0)

    def correlation(lag: int) -> float:
        return float((centred[:, lag:] * centred[:, :-lag]).sum() / ((centred**2).sum() or 1))

    # A smooth spectrum passes both tests too, but it is even more correlated at half the lag.
    is_image = (
        min(correlation(1), correlation(side)) > 0.25
        and correlation(side) > correlation(side // 2) + 0.1
    )
    return (side, side) if is_image else None
