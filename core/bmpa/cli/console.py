"""Tables and progress bars for people at a terminal."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from bmpa.types import Progress


def table(rows: Sequence[Sequence[str]], left: int = 1, indent: str = "") -> str:
    """Aligned columns: the first `left` of them to the left, the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = (
        "  ".join(
            cell.ljust(width) if index < left else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        for row in rows
    )
    return "\n".join((indent + line).rstrip() for line in lines)


@contextmanager
def progress_bar(title: str, shown: bool = True) -> Iterator[Progress]:
    """A bar on stderr that appears only if the work takes a while and stderr is a terminal."""
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f} % |{bar}| {remaining} left"
    hidden = None if shown else True
    with tqdm(
        desc=title, total=1.0, delay=0.5, leave=False, disable=hidden, bar_format=layout
    ) as b:
        yield lambda fraction: b.update(min(fraction, 1.0) - b.n)
