"""Writing users' files: whole or not at all, and safe for a spreadsheet."""

import csv
import io
import os
import re
import shutil
import stat
import sys
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from bmpa.errors import BmpaError

if sys.platform != "win32":
    import fcntl

_DRAFT_PREFIX = ".bmpa-draft-"
_WRITABLE_BY_ANYONE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


@contextmanager
def replacing(path: str | os.PathLike[str], wait_for_disk: bool = True) -> Iterator[Path]:
    """Yield a temporary path to write to, which replaces `path` only if no error occurs.

    A write-protected file is refused. Without `wait_for_disk`, a power cut may damage the file.
    """
    target = Path(path).expanduser()
    with _reporting_write_errors(path):
        if _is_pipe_or_device(target):
            yield target  # it cannot be replaced
            return
        target = target.resolve()
        with _new_draft(target) as (draft, held_open):
            yield draft
            if wait_for_disk:
                with draft.open("r+b") as written:
                    os.fsync(written.fileno())
            with suppress(OSError):
                shutil.copymode(target, draft)
            if sys.platform == "win32":
                held_open.close()  # Windows cannot rename an open file
            draft.replace(target)


def check_writable(path: str | os.PathLike[str]) -> None:
    """Raise the BmpaError that `replacing` would, so that no long work is done in vain."""
    target = Path(path).expanduser()
    with _reporting_write_errors(path):
        if not _is_pipe_or_device(target):
            with _new_draft(target.resolve()):
                pass


def refuse_to_overwrite(output: str | None, inputs: Iterable[str | None]) -> None:
    """Raise BmpaError if writing to `output` would destroy one of the files in `inputs`."""
    if output == "-":
        raise BmpaError("name a file to write to; - does not stand for the screen here")
    if not output:
        return
    target = os.path.expanduser(output)
    if os.path.exists(target):
        for file in map(os.path.expanduser, filter(None, inputs)):
            if os.path.exists(file) and os.path.samefile(file, target):
                raise BmpaError(f"{output} is an input of this run; write to another file")


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """Return the rows as CSV, in which a spreadsheet will take no text for a formula."""
    text = io.StringIO()
    writer = csv.writer(text)
    for row in rows:
        writer.writerow(spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row)
    return text.getvalue()


def spreadsheet_text(text: str) -> str:
    """Return `text` as a CSV cell that a spreadsheet will not take for a formula."""
    risky = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return f"'{text}" if risky and not _NUMBER.fullmatch(text) else text


@contextmanager
def _reporting_write_errors(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise BmpaError(f"cannot write {os.fspath(path)}: {error.strerror or error}") from None


def _is_pipe_or_device(path: Path) -> bool:
    return path.exists() and not path.is_file() and not path.is_dir()


@contextmanager
def _new_draft(target: Path) -> Iterator[tuple[Path, BinaryIO]]:
    """Yield an empty hidden file beside `target`, and the open file that marks it as in use."""
    if target.is_dir():
        raise IsADirectoryError("it is a folder")
    # Renaming over a file needs only the folder's permission, so the file's own is checked here.
    if target.exists() and _is_write_protected(target):
        raise PermissionError("it is write-protected")
    _remove_abandoned_drafts(target.parent)
    draft = target.with_name(f"{_DRAFT_PREFIX}{uuid.uuid4().hex[:8]}{target.suffix}")
    try:
        with draft.open("xb") as held_open:
            with suppress(OSError):  # some network drives have no locks
                _lock(held_open)
            yield draft, held_open
    finally:
        with suppress(OSError):
            draft.unlink()


def _is_write_protected(file: Path) -> bool:
    # os.access alone would let an administrator replace a file that is marked as read-only.
    return not os.access(file, os.W_OK) or not file.stat().st_mode & _WRITABLE_BY_ANYONE


def _remove_abandoned_drafts(folder: Path) -> None:
    """Remove the drafts that killed processes left in this folder, but none that is in use."""
    for draft in folder.glob(f"{_DRAFT_PREFIX}*"):
        with suppress(OSError):
            with draft.open("r+b") as file:
                _lock(file)
            draft.unlink()


def _lock(file: BinaryIO) -> None:
    """Lock a file until it is closed or its process ends. Raise OSError if it is locked already.

    Windows needs no lock, because it refuses to remove a file that is open.
    """
    if sys.platform != "win32":
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
