"""Finished runs on disk. Each is a file of its own that appears whole, so a kill loses none."""

import json
import os
import uuid
from contextlib import suppress
from pathlib import Path

from bmpa.study.trials import CURVE_POINTS, Measures

VERSION = 1


class Store:
    """With `fresh` it recalls nothing, but still keeps what it is given."""

    def __init__(self, folder: str | os.PathLike[str] | None = None, fresh: bool = False) -> None:
        if folder is None:
            import platformdirs

            folder = platformdirs.user_cache_path("bmpa-studio", False) / "studies"
        self.folder = Path(folder).expanduser()
        self.fresh = fresh
        self.trouble = ""  # why runs are not being kept; a study goes on regardless

    def recall(self, key: str) -> Measures | None:
        """None for a run that is not there, or is damaged."""
        if self.fresh:
            return None
        try:
            measures = Measures(**json.loads(self._path(key).read_bytes()))
            numbers = [v for k, v in vars(measures).items() if k not in ("curve", "holdout_error")]
            numbers += [*measures.curve, measures.holdout_error or 0]
            sound = len(measures.curve) == CURVE_POINTS and all(n >= 0 for n in numbers)
        except (OSError, ValueError, TypeError):
            return None
        return measures if sound else None

    def keep(self, key: str, measures: Measures) -> None:
        """Without waiting for the disk, which can take longer than a run: what a power cut
        damages is only run again."""
        path = self._path(key)
        draft = path.with_name(f".{uuid.uuid4().hex}")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_text(json.dumps(vars(measures)), encoding="utf-8")
            draft.replace(path)
        except OSError:
            with suppress(OSError):
                draft.unlink()
            self.trouble = f"{self.folder} cannot be written to, so finished runs are not kept."

    def _path(self, key: str) -> Path:
        return self.folder / f"v{VERSION}" / key[:2] / f"{key[2:]}.json"
