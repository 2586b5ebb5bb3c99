"""The picture of a model of one feature, as bumps and their sum."""

from dataclasses import replace

import numpy as np

from bmpa.learners.base import Learner
from bmpa.pictures.bumps import bump_heights, bumps_of, line_grid
from bmpa.pictures.data_map import Box, DataMap
from bmpa.pictures.frames import ModelImage


def with_bumps(
    model_image: ModelImage, learner: Learner, data_map: DataMap, zoomed: Box | None = None
) -> ModelImage:
    """Return the picture with its bumps, and with each stored example at the top of its own."""
    places = model_image.places.copy()
    support = learner.support_view()
    if support is not None:
        heights = bump_heights(support, data_map.stream.y[support.ids])
        places[:, 1] = heights[np.isin(support.ids, model_image.ids)]
    # Sampling at the examples too keeps the tips of narrow or pointed bumps.
    xs = np.union1d(line_grid(data_map.box, zoomed), places[:, 0])
    return replace(model_image, kind="line", places=places, bumps=bumps_of(learner, xs))
