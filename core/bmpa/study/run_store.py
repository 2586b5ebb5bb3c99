"""Finished runs on disk, so that a study can resume and reuse them."""

import json
import os
from pathlib import Path

import msgspec

from bmpa.errors import BmpaError
from bmpa.files import replacing
from bmpa.study.trials import CURVE_POINTS, RunMetrics, Trial

VERSION = 1


class RunStore:
    """A folder with one small JSON file for each finished run.

    A file appears whole or not at all, so killing a study loses no finished run. With `fresh`,
    the store finds nothing but still saves what it is given.
    """

    def __init__(self, folder: str | os.PathLike[str] | None = None, fresh: bool = False) -> None:
        if folder is None:
            import platformdirs

            folder = platformdirs.user_cache_path("bmpa-studio", False) / "studies"
        self.folder = Path(folder).expanduser()
        self.fresh = fresh
        self.warning = ""  # says why runs are not being saved; the study goes on regardless

    def load(self, trial: Trial) -> RunMetrics | None:
        """Return what the trial measured, or None if it is not stored or its file is damaged."""
        if self.fresh:
            return None
        try:
            metrics = msgspec.convert(json.loads(self._path(trial.key).read_bytes()), RunMetrics)
        except (OSError, ValueError, msgspec.ValidationError):
            return None
        has_each_class = len(metrics.recall or ()) == len(trial.classes)
        return metrics if has_each_class and _is_plausible(metrics) else None

    def save(self, trial: Trial, metrics: RunMetrics) -> None:
        """Store what the trial measured.

        This does not wait for the disk, which can take longer than a run. A file that a power cut
        damages is simply run again.
        """
        path = self._path(trial.key)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path, wait_for_disk=False) as draft:
                draft.write_text(json.dumps(vars(metrics)), encoding="utf-8")
        except (OSError, BmpaError):
            self.warning = f"{self.folder} cannot be written to, so finished runs are not kept."

    def _path(self, key: str) -> Path:
        return self.folder / f"v{VERSION}" / key[:2] / f"{key[2:]}.json"


def _is_plausible(metrics: RunMetrics) -> bool:
    values = [value for name, value in vars(metrics).items() if name != "kappa"]
    numbers = [value for value in values if isinstance(value, int | float)]
    none_negative = all(number >= 0 for number in [*numbers, *metrics.curve])
    return none_negative and len(metrics.curve) == CURVE_POINTS
