"""The match between the plugins that a saved file names and those that are loaded.

Many students call their file rule.py, so a saved lane stands for a file and not for a name.
`plugins` is always the saved table: each plugin's file, by the name that its lanes had.
"""

import os
from collections.abc import Mapping
from dataclasses import replace

from bmpa.learners.registry import LEARNERS
from bmpa.learners.user.plugin import is_edited, loaded_from
from bmpa.run.experiment import Experiment, Lane


def unloaded_plugins(plugins: Mapping[str, str]) -> dict[str, str]:
    """Return the plugins whose files are not loaded as they are now."""
    specs = {name: loaded_from(file) for name, file in plugins.items()}
    return {name: plugins[name] for name, spec in specs.items() if not spec or is_edited(spec)}


def is_moved(name: str, file: str) -> bool:
    """Return whether a plugin's file is gone, and another has been loaded under its name."""
    return name in LEARNERS and LEARNERS[name].is_external and not os.path.exists(file)


def with_loaded_names(experiment: Experiment, plugins: Mapping[str, str]) -> Experiment:
    """Return the experiment with each plugin's lanes under the name that its file has here.

    If its name stands for another file, and its own is not loaded, a lane gets its file's path for
    a name. It then refuses to run.
    """
    names = {}
    for name, file in plugins.items():
        if spec := loaded_from(file):
            names[name] = spec.name
        elif name in LEARNERS and not is_moved(name, file):
            names[name] = file
    lanes = [
        replace(lane, learner=names.get(lane.learner, lane.learner)) for lane in experiment.lanes
    ]
    return replace(experiment, lanes=tuple(lanes))


def without_lanes_of(experiment: Experiment, plugins: Mapping[str, str]) -> Experiment:
    """Return the experiment without these plugins' lanes, or with the default if none is left."""
    others = [lane for lane in experiment.lanes if lane.learner not in plugins]
    return replace(experiment, lanes=tuple(others or [Lane()]))
