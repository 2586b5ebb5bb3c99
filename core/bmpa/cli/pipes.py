"""Copy piped input to files, since a pipe can be read only once.

A command looks at its data several times: to tell its kind, to load it, and in a study's workers.
"""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from bmpa.data import limits
from bmpa.data.catalogue import CATALOGUE
from bmpa.errors import BmpaError, within

_STANDARD_INPUT = ("-", "/dev/stdin")
_CHUNK_BYTES = 1 << 20


@contextmanager
def pipes_as_temporary_files(args: argparse.Namespace) -> Iterator[None]:
    """Put a file in place of each pipe among the arguments, and delete those files afterwards."""
    with ExitStack() as stack:
        replace_pipes(args, lambda: stack.enter_context(TemporaryDirectory(prefix="bmpa-")))
        yield


def replace_pipes(args: argparse.Namespace, make_folder: Callable[[], str]) -> None:
    """Read each pipe that DATA or --test names to its end, and name a copy of it instead."""
    copies: dict[str, str] = {}

    def file_for(name: str) -> str:
        pipe = "-" if name in _STANDARD_INPUT else name
        if pipe != "-" and (pipe in CATALOGUE or not _is_named_pipe(pipe)):
            return name
        if pipe not in copies:
            copies[pipe] = _copy(pipe, Path(make_folder()))
        return copies[pipe]

    for argument in ("data", "test"):
        given = getattr(args, argument, None)
        if isinstance(given, str):
            setattr(args, argument, file_for(given))
        elif given:
            setattr(args, argument, [file_for(name) for name in given])


def _is_named_pipe(name: str) -> bool:
    try:
        return Path(name).expanduser().is_fifo()
    except (OSError, RuntimeError):  # loading it will say what is wrong with the name
        return False


def _copy(pipe: str, folder: Path) -> str:
    """Copy a pipe into `folder` under its own name, which messages and tables then show."""
    copy = folder / ("stdin" if pipe == "-" else Path(pipe).name)
    with within(copy.name), ExitStack() as stack:
        try:
            source = sys.stdin.buffer
            if pipe != "-":
                source = stack.enter_context(Path(pipe).expanduser().open("rb"))
            with copy.open("wb") as file:
                while chunk := source.read(_CHUNK_BYTES):
                    limits.check_bytes(file.tell() + len(chunk))
                    file.write(chunk)
        except OSError as error:
            raise BmpaError(f"it cannot be copied to {folder} ({error.strerror})") from None
    return str(copy)
