"""Animated GIFs, with one palette so that nothing flickers."""

import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

from bmpa.types import Progress

_FRAME_MILLISECONDS = 180
_LAST_FRAME_MILLISECONDS = 3000
_COLOURS = 127  # Pillow adds a transparent one, for the pixels that a frame leaves unchanged.
_SAMPLED_FRAMES = 6


class GifFrames:
    """A series of images of one size. The colours in `exact` come through unchanged."""

    def __init__(self, size: tuple[int, int], exact: Sequence[str]) -> None:
        self._size = size
        self._exact = np.array([ImageColor.getrgb(colour) for colour in dict.fromkeys(exact)])
        self._compressed: list[bytes] = []  # Uncompressed, they would take over 150 MB.

    def add(self, image: Image.Image) -> None:
        """Add the next frame."""
        self._compressed.append(zlib.compress(image.convert("RGB").tobytes(), 1))

    def save(self, path: Path, progress: Progress) -> None:
        """Write the frames as an animation that rests on the last one, and then repeats."""
        durations = [_FRAME_MILLISECONDS] * len(self._compressed)
        durations[-1] = _LAST_FRAME_MILLISECONDS
        frames = self._paletted_frames(progress)
        first = next(frames)
        first.save(
            path,
            "GIF",
            save_all=True,
            append_images=frames,
            duration=durations,
            loop=0,
            disposal=1,  # Each frame is painted over the one before.
        )

    def _frame(self, index: int) -> Image.Image:
        return Image.frombytes("RGB", self._size, zlib.decompress(self._compressed[index]))

    def _paletted_frames(self, progress: Progress) -> Iterator[Image.Image]:
        palette = Image.new("P", (1, 1))
        palette.putpalette(self._choose_palette().tobytes())
        for index in range(len(self._compressed)):
            progress(index / len(self._compressed))
            frame = self._frame(index)
            paletted = frame.quantize(palette=palette, dither=Image.Dither.NONE)
            # Pillow's search for the nearest colour is a few levels off, even for an exact match.
            entries = np.array(paletted)
            pixels = _packed(np.asarray(frame))
            for entry, colour in enumerate(_packed(self._exact)):
                entries[pixels == colour] = entry
            paletted.frombytes(entries.tobytes())
            yield paletted

    def _choose_palette(self) -> NDArray[np.uint8]:
        """Return the exact colours, followed by those that serve a few of the frames best."""
        sampled = np.linspace(0, len(self._compressed) - 1, _SAMPLED_FRAMES + 1)[1:].astype(int)
        pixels = np.concatenate([_packed(np.asarray(self._frame(index))) for index in sampled])
        colours, counts = np.unique(pixels, return_counts=True)
        # Weighting by the square root keeps large plain areas from taking the whole palette.
        weighted = np.repeat(colours, np.sqrt(counts).astype(int))
        sample = np.dstack([weighted >> 16, weighted >> 8, weighted]).astype(np.uint8)
        free = _COLOURS - len(self._exact)
        found = Image.fromarray(sample).quantize(free, kmeans=1).getpalette() or []
        return np.concatenate([self._exact, np.reshape(found, (-1, 3))[:free]]).astype(np.uint8)


def _packed(pixels: NDArray[np.uint8]) -> NDArray[np.int32]:
    """Return each RGB pixel as one number."""
    red, green, blue = (pixels[..., channel].astype(np.int32) for channel in range(3))
    return np.asarray(red << 16 | green << 8 | blue)
