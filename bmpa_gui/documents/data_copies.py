"""Files for data that came without one: a pasted table, or a pipe."""

import shutil
import tempfile
import time
from pathlib import Path

import platformdirs

from bmpa.errors import BmpaError
from bmpa.files import replacing


class DataCopies:
    """Private folders in the user's data folder.

    Data that was opened stays there, since a saved experiment or a session may come to name it.
    """

    def __init__(self, kind: str) -> None:
        self._kind = kind
        self._folders: list[str] = []

    def new_folder(self) -> str:
        """Make an empty folder."""
        try:
            parent = platformdirs.user_data_path("bmpa-studio", False, ensure_exists=True)
            self._folders.append(tempfile.mkdtemp(prefix=f"{self._kind}-", dir=parent))
        except OSError as error:
            raise BmpaError(f"cannot write {error.filename}: {error.strerror}") from None
        return self._folders[-1]

    def write_table(self, text: str) -> str:
        """Write a table to a new folder, and return its path."""
        path = Path(self.new_folder()) / time.strftime(f"{self._kind}-%Y%m%d-%H%M%S.csv")
        with replacing(path) as draft:
            draft.write_text(text, encoding="utf-8", errors="replace", newline="")
        return str(path)

    def keep(self) -> None:
        """Let all that has been written stay."""
        self._folders.clear()

    def delete_unless_kept(self) -> None:
        """Delete the folders that were not kept."""
        while self._folders:
            shutil.rmtree(self._folders.pop(), ignore_errors=True)
