"""Try the parts of a built bundle that depend on what PyInstaller found. build.py runs this."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import savemat

from bmpa.learners.user.plugin import example_plugin

_TIME_LIMIT = 900  # seconds for one start, which may have to compile
_SHORT_RUN = ("spirals", "--learner", "bmpa-p", "--budget", "20", "--length", "300")


class BundleCheck:
    """Starts of a bundle's programs in a scratch folder, with an empty cache."""

    def __init__(self, bundle: Path, scratch: Path) -> None:
        self._command = bundle / "bmpa"
        self._window = bundle / "BMPA Studio"
        self._scratch = scratch
        self._cache = scratch / "compiled"

    def check_second_start(self) -> None:
        """Check that a second start, from another folder, compiles nothing."""
        self._start(self._command, "run", *_SHORT_RUN)
        compiled = self._cached_files()
        elsewhere = self._scratch / "elsewhere"
        elsewhere.mkdir()
        self._start(self._command, "run", *_SHORT_RUN, folder=elsewhere)
        if not compiled or self._cached_files() != compiled:
            sys.exit("The second start compiled again.")

    def check_files(self) -> None:
        """Read a MATLAB file, which takes a child process, and a workbook."""
        features = np.random.default_rng(0).normal(size=(40, 2))
        labels = (features[:, 0] > 0).astype(int)
        savemat(self._scratch / "data.mat", {"X": features, "y": labels})
        table = pd.DataFrame({"a": features[:, 0], "b": features[:, 1], "class": labels})
        table.to_excel(self._scratch / "data.xlsx", index=False)
        for name in ("data.mat", "data.xlsx"):
            self._start(self._command, "run", name, "--learner", "bmpa-p")

    def check_study(self) -> None:
        """Run a study with a plugin, which takes a child process."""
        outputs = ("--store", "store", "--out", "runs.csv", "--figures", "figures")
        plugin = ("--plugin", example_plugin())
        self._start(self._command, "study", *_SHORT_RUN, *plugin, "--repeats", "2", *outputs)
        self._expect("runs.csv", "figures/*.png", "figures/*.svg")

    def check_window(self) -> None:
        """Open a lesson, and export an animation with a plugin's lane in it."""
        lesson = ("--lesson", "passive-aggressive")
        self._start(self._window, *lesson, "--quit-at-end", "--screenshot", "lesson.png")
        self._start(self._window, *_SHORT_RUN, "--plugin", example_plugin(), "--gif", "race.gif")
        self._expect("lesson.png", "race.gif")

    def _start(self, *command: str | Path, folder: Path | None = None) -> None:
        print("Trying", Path(command[0]).name, *command[1:], flush=True)
        environment = {
            **os.environ,
            "NUMBA_CACHE_DIR": str(self._cache),
            "QT_QPA_PLATFORM": "offscreen",
        }
        done = subprocess.run(
            command, cwd=folder or self._scratch, env=environment, timeout=_TIME_LIMIT
        )
        if done.returncode:
            sys.exit(f"It ended with the exit status {done.returncode}.")

    def _cached_files(self) -> dict[Path, int]:
        return {file: file.stat().st_mtime_ns for file in self._cache.rglob("*.nbc")}

    def _expect(self, *patterns: str) -> None:
        for pattern in patterns:
            if not any(self._scratch.glob(pattern)):
                sys.exit(f"It did not write {pattern}.")


def main() -> None:
    """Check the bundle that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundle", type=Path, help="the folder that holds the two programs")
    bundle = parser.parse_args().bundle.resolve()
    with tempfile.TemporaryDirectory(prefix="bmpa-check-", ignore_cleanup_errors=True) as scratch:
        check = BundleCheck(bundle, Path(scratch))
        check.check_second_start()
        check.check_files()
        check.check_study()
        check.check_window()
    print("The bundle passed every check.")


if __name__ == "__main__":
    main()
