"""A colour and a symbol for each class, the same on light and dark.

It needs no Qt, so lanes can paint images on their own threads.
"""

import colorsys
import re
from functools import lru_cache

import numpy as np

from bmpa.types import Floats, Ints

# The first six follow Okabe and Ito's, which stay apart for colour-blind viewers. All ten keep
# their distance from the lanes' colours.
_CHOSEN_COLOURS = [
    "#1b97d4", "#f08c14", "#00a67a", "#e08ab8", "#d55e00", "#7cc4f0",
    "#a590e0", "#d4c020", "#a9714b", "#7d8a99",
]  # fmt: skip
GREY_CLASS = 9  # the class whose colour is grey
_GOLDEN_TURN = 0.382  # of the colour wheel, which keeps successive hues far apart
_OPACITY_LEVELS = 64
_LONGEST_GLYPH = 3  # characters


def _generated_colour(index: int) -> str:
    hue = index * _GOLDEN_TURN % 1
    lightness = 0.42 + 0.1 * (index % 3)
    rgb = colorsys.hls_to_rgb(hue, lightness, 0.6)
    return "#" + bytes(round(255 * channel) for channel in rgb).hex()


CLASS_COLOURS = _CHOSEN_COLOURS + [_generated_colour(index) for index in range(20)]
CLASS_SYMBOLS = ("o", "s", "t1", "d", "p", "t")  # a circle, and the keys of CLASS_MARKERS


def _pixel_table() -> Ints:
    """Return the premultiplied ARGB pixel for each colour at each level of opacity."""
    argb = np.array([[255, *bytes.fromhex(colour[1:])] for colour in CLASS_COLOURS])
    opacities = np.linspace(0, 1, _OPACITY_LEVELS)
    channels = np.rint(argb[:, None, :] * opacities[None, :, None]).astype(np.uint32)
    pixels: Ints = (channels << np.array([24, 16, 8, 0])).sum(axis=2)
    return pixels.astype(np.uint32).ravel()


_PIXELS = _pixel_table()


def class_colour(label: int) -> str:
    """Return a class's colour, as "#rrggbb"."""
    return CLASS_COLOURS[label % len(CLASS_COLOURS)]


def class_symbol(label: int) -> str:
    """Return the name of a class's marker symbol."""
    return CLASS_SYMBOLS[label % len(CLASS_SYMBOLS)]


@lru_cache(maxsize=8)
def class_glyphs(classes: tuple[str, ...]) -> tuple[str, ...]:
    """Return a few characters that stand for each class, or () if there are symbols for all.

    They are the names themselves if those are short, or else the first abbreviations that differ.
    """
    if len(classes) <= len(CLASS_SYMBOLS):
        return ()
    for glyphs in (
        classes,
        tuple("".join(re.findall(r"\d+$", name)) for name in classes),
        tuple(name[:1].capitalize() for name in classes),
        tuple(name[:2].capitalize() for name in classes),
        tuple(name[:3].capitalize() for name in classes),
    ):
        are_short = all(0 < len(glyph.strip()) <= _LONGEST_GLYPH for glyph in glyphs)
        if are_short and len(set(glyphs)) == len(classes):
            return glyphs
    return tuple(str(number) for number in range(1, len(classes) + 1))


def class_pixels(labels: Ints, opacity: Floats) -> Ints:
    """Return premultiplied ARGB pixels in the colours of `labels`, with opacity from 0 to 1."""
    level = (opacity * (_OPACITY_LEVELS - 1) + 0.5).astype(np.int32)
    if labels.max(initial=0) >= len(CLASS_COLOURS):  # checked first, as % is slow on an image
        labels = labels % len(CLASS_COLOURS)
    pixels: Ints = _PIXELS.take(labels.astype(np.int32) * _OPACITY_LEVELS + level, mode="clip")
    return np.ascontiguousarray(pixels)
