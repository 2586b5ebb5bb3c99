"""Limits on what a file may hold. Readers check them before they allocate."""

from bmpa.errors import BmpaError

MAX_BYTES = 2 * 2**30  # on disk, and after decompression
MAX_FEATURES = 100_000
MAX_CELLS = 500_000_000  # rows × features, which are held densely at 8 bytes each
MAX_CLASSES = 1_000
MAX_CATEGORIES = 200  # a column with more is left out rather than one-hot encoded
MAX_MAGNITUDE = 1e100  # squared distances must not overflow


def check_bytes(size: int) -> None:
    """Raise BmpaError if a file of `size` bytes is too large."""
    if size > MAX_BYTES:
        raise BmpaError(f"it holds more than the limit of {MAX_BYTES / 2**30:g} GiB")


def check_shape(rows: int, features: int) -> None:
    """Raise BmpaError if a table of this shape is too large."""
    if features > MAX_FEATURES:
        raise BmpaError(f"{features:,} features are over the limit of {MAX_FEATURES:,}")
    if rows * features > MAX_CELLS:
        raise BmpaError(
            f"{rows:,} rows × {features:,} features are over the limit of {MAX_CELLS:,} values"
        )
