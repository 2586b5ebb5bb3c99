"""Tables and progress bars for a terminal."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from bmpa.types import Progress


def table(rows: Sequence[Sequence[str]], left_aligned: int = 1, indent: str = "") -> str:
    """Return rows as columns. The first `left_aligned` are aligned left, and the others right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = (
        "  ".join(
            cell.ljust(width) if index < left_aligned else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        for row in rows
    )
    return "\n".join((indent + line).rstrip() for line in lines)


def print_note(text: str) -> None:
    """Print a remark to the standard error, so that it stays out of the results."""
    from tqdm import tqdm

    tqdm.write(f"note: {text}", sys.stderr)  # it keeps clear of a progress bar


@contextmanager
def progress_bar(title: str, shown: bool = True) -> Iterator[Progress]:
    """Yield a callback that draws a progress bar on stderr.

    The bar appears only if stderr is a terminal and the work takes a while.
    """
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f} % |{bar}| {remaining} left"
    hidden = None if shown else True  # with None, tqdm hides the bar unless it has a terminal
    with tqdm(
        desc=title, total=1.0, delay=0.5, leave=False, disable=hidden, bar_format=layout
    ) as bar:
        yield lambda fraction: bar.update(min(fraction, 1.0) - bar.n)
