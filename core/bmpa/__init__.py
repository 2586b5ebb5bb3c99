"""Online kernel learning on a budget. docs/python.md lists its public names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bmpa.adapters.experiment_results import run_experiment
    from bmpa.adapters.river import RiverClassifier
    from bmpa.adapters.show import show
    from bmpa.adapters.sklearn import BMPAClassifier
    from bmpa.data.dataset import DataSource
    from bmpa.data.read_options import ReadOptions
    from bmpa.errors import BmpaError, BmpaWarning
    from bmpa.formats.experiment_file import open_experiment, save_experiment
    from bmpa.learners.user.plugin import load_plugin
    from bmpa.run.events import Event
    from bmpa.run.experiment import Experiment, Lane
    from bmpa.run.trained_model import load_model
    from bmpa.study.grid import Study
    from bmpa.study.study_stages import run_study
    from bmpa.study.study_tables import write_table

__all__ = [
    "BMPAClassifier",
    "BmpaError",
    "BmpaWarning",
    "DataSource",
    "Event",
    "Experiment",
    "Lane",
    "ReadOptions",
    "RiverClassifier",
    "Study",
    "load_model",
    "load_plugin",
    "open_experiment",
    "run_experiment",
    "run_study",
    "save_experiment",
    "show",
    "write_table",
]

# Each name is imported when it is first asked for, so that the window and the command start fast.
_NAMES_BY_MODULE = {
    "adapters.river": ("RiverClassifier",),
    "adapters.sklearn": ("BMPAClassifier",),
    "data.dataset": ("DataSource",),
    "data.read_options": ("ReadOptions",),
    "errors": ("BmpaError", "BmpaWarning"),
    "learners.user.plugin": ("load_plugin",),
    "run.events": ("Event",),
    "run.experiment": ("Experiment", "Lane"),
    "adapters.experiment_results": ("run_experiment",),
    "formats.experiment_file": ("open_experiment", "save_experiment"),
    "run.trained_model": ("load_model",),
    "adapters.show": ("show",),
    "study.grid": ("Study",),
    "study.study_stages": ("run_study",),
    "study.study_tables": ("write_table",),
}


def __getattr__(name: str) -> Any:
    for submodule, names in _NAMES_BY_MODULE.items():
        if name in names:
            return getattr(import_module(f"bmpa.{submodule}"), name)
    raise AttributeError(f"module 'bmpa' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
