"""Opening the window from a Python program, in a process of its own.

So the program goes on meanwhile, and Qt never enters its process.
"""

import hashlib
import pickle
import re
import subprocess
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import platformdirs

from bmpa.child_process import start_module
from bmpa.data import loading
from bmpa.data.dataset import DataSource
from bmpa.errors import BmpaError
from bmpa.formats.experiment_file import save_arrays
from bmpa.learners.base import LearnerSpec
from bmpa.learners.registry import OPENING_LEARNERS, spec_of
from bmpa.learners.user.user_models import is_object
from bmpa.run.experiment import Experiment, Lane, is_file, plugin_files, with_absolute_paths

READY = "ready"  # what the window prints once it knows that it can open; else it prints why not
_DIGEST_LENGTH = 16
_LONGEST_NAME = 60


class ShowRequest(NamedTuple):
    """What `show` pickles and sends to the window's standard input."""

    experiment: Experiment
    objects: list[LearnerSpec]  # the learners that the program gave to a Lane as Python objects


def show(data: Any, y: Any = None) -> subprocess.Popen[bytes]:
    """Open the window on `X, y` or on an Experiment, and return its process without waiting for it.

    Parameters
    ----------
    data
        The features X, on which the removal rules O, S and P are raced. Or an Experiment, or the
        name or path of a data set.
    y
        The labels of X.

    Returns
    -------
    subprocess.Popen
        The window's process, whose `wait()` makes a script wait until it is closed.

    Raises
    ------
    BmpaError
        If there can be no window, as on a server without a display.

    Examples
    --------
    >>> from bmpa import Experiment, show
    >>> window = show(Experiment("spirals", ["bmpa-o", "bmpa-p"], budget=20))
    >>> window.poll() is None  # it is open, and this program goes on
    True
    >>> window.terminate()
    >>> status = window.wait()
    """
    experiment = _experiment_for(data, y)
    for lane in experiment.lanes:
        experiment.check_lane(lane)
    experiment = replace(
        experiment,
        data=_on_disk(experiment.data),
        test=experiment.test and _on_disk(experiment.test),
    )
    specs = [spec_of(lane.learner) for lane in experiment.lanes]
    message = pickle.dumps(ShowRequest(experiment, [spec for spec in specs if is_object(spec)]))
    # This program has run its plugins already, so the window need not ask whether it may.
    plugins = [f"--plugin={file}" for file in plugin_files(experiment.lanes).values()]
    window = start_module("bmpa_gui", "--from-python", *plugins)
    assert window.stdin and window.stdout
    with suppress(OSError), window.stdin:  # if it has ended, its answer says why
        window.stdin.write(message)
    with window.stdout:
        answer = window.stdout.readline().decode(errors="replace").strip()
    if answer != READY:
        window.wait()
        raise BmpaError(f"cannot open the window: {answer or 'run bmpa-gui to see why'}")
    return window


def _experiment_for(data: Any, y: Any) -> Experiment:
    if isinstance(data, Experiment):
        if y is not None:
            raise BmpaError("show takes an Experiment alone, or X and y")
        return data
    if y is None and hasattr(data, "shape"):
        raise BmpaError("show needs the labels too: show(X, y)")
    source: Any = data if y is None else (data, y)
    return Experiment(source, tuple(map(Lane, OPENING_LEARNERS)))


def _on_disk(source: DataSource) -> DataSource:
    """Return a source that another process can load, or raise BmpaError if its file is missing.

    The file for arrays stays, since an experiment saved in the window will point at it.
    """
    if is_file(source):
        loading.path_of(source)
        return with_absolute_paths(source)
    if source.arrays is None:
        return source
    digest = hashlib.sha256(source.arrays).hexdigest()[:_DIGEST_LENGTH]
    folder = platformdirs.user_data_path("bmpa-studio", False) / f"shown-{digest}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BmpaError(f"cannot keep the data in {folder}: {error.strerror}") from None
    name = "-".join(re.findall(r"\w+", source.name))[:_LONGEST_NAME] or "arrays"
    return save_arrays(source, folder / f"{name}.npz")
