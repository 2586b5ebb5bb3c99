"""The paths of data, label and plugin files, as experiments, lessons and studies store them."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from bmpa.errors import BmpaError
from bmpa.types import StrPath

# Merely asking whether such a path exists connects to another computer, and Windows then offers
# it the user's credentials. So a share is recognised by the text of the path alone.
_LOCAL_LONG_PATH = re.compile(r"//[?.]/[a-z]:(/|$)", re.IGNORECASE)
_SHARE = re.compile(
    r"""(?: //[?.]/(?:UNC/)? | /\?\?/(?:UNC/)?  # Windows's long and device paths
          | //+                                # \\server\share
          | /(?:net|afs|smb|Network/Servers)/+ # folders that Linux and macOS mount on demand
        ) (?P<share> [^/]+ (?:/[^/]+)? )""",
    re.IGNORECASE | re.VERBOSE,
)


class NetworkShareError(BmpaError):
    """The refusal to use a file that a stored path puts on a network share."""


class PathSchema(Struct):
    """A stored path. Release 0.1.0 wrote both forms."""

    relative: str | None = None
    absolute: str | None = None


def folder_of(path: StrPath) -> Path:
    """Return the folder from which the relative paths in a stored file start."""
    return Path(os.path.abspath(os.path.expanduser(path))).parent


def path_to_json(path: str, folder: Path) -> dict[str, str]:
    """Return a path relative to `folder`, or absolute if the two have no folder in common.

    An absolute path would tell whoever gets the file the user's name and folders.
    """
    file = Path(os.path.abspath(os.path.expanduser(path)))
    if file.is_relative_to(folder):
        return {"relative": file.relative_to(folder).as_posix()}
    if not is_on_another_share(str(file), folder):
        # Links are followed, since ".." leads out of the real folder, whichever way one came in.
        real_file = file.parent.resolve() / file.name
        real_folder = folder.resolve()
        with suppress(ValueError):  # they are on different drives
            common = Path(os.path.commonpath([real_file, real_folder]))
            if common != common.parent or _share_of(str(common)):
                return {"relative": Path(os.path.relpath(real_file, real_folder)).as_posix()}
    return {"absolute": file.as_posix()}


def path_from_json(stored: str | PathSchema, folder: Path, allow_shares: bool = False) -> str:
    """Return the first place that has the file, or else the last that the stored path names.

    No network share is contacted, except the one that `folder` is on. A file on another is looked
    for in `folder`, and then refused with a NetworkShareError unless `allow_shares` is set.
    """
    if isinstance(stored, str):
        stored = PathSchema(relative=stored)
    given = [path for path in (stored.relative, stored.absolute) if path is not None]
    if not given:
        raise BmpaError('a file\'s name lacks "relative" or "absolute"')
    named = [_joined(folder, path) for path in given]
    is_remote = is_on_another_share(named[-1], folder)
    places = [named[0], _joined(folder.resolve(), given[0]), named[-1]]
    if is_remote and not allow_shares:
        places.append(_joined(folder, re.split(r"[/\\]", named[-1])[-1]))
    for place in places:
        if not is_on_another_share(place, folder) and os.path.exists(place):
            return place
    if is_remote and not allow_shares:
        raise NetworkShareError(
            f"{named[-1]} is on a network share, which is not contacted unasked; "
            "copy it beside the file that names it, or move that file to the share"
        )
    return named[-1]


def files_on_other_shares(files: Iterable[str], named_in: StrPath) -> list[str]:
    """Return those files that are on another network share than the file that names them."""
    folder = folder_of(named_in)
    return [file for file in dict.fromkeys(files) if is_on_another_share(file, folder)]


def is_on_another_share(path: str, folder: Path) -> bool:
    """Return whether the text of a path names a network share that `folder` is not on."""
    share = _share_of(path)
    # A drive letter may stand for a share, which resolving the folder reveals.
    return bool(share) and share not in (_share_of(str(folder)), _share_of(str(folder.resolve())))


def _share_of(path: str) -> str:
    """Return the server and the share that a path starts with, or "" if it is local."""
    text = path.replace("\\", "/")
    found = None if _LOCAL_LONG_PATH.match(text) else _SHARE.match(text)
    return found["share"].lower() if found else ""


def _joined(folder: Path, path: str) -> str:
    # Elsewhere than on Windows, \\server\share would pass for the name of a file in the folder.
    return os.path.normpath(path if _share_of(path) else folder / path)
