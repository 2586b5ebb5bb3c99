"""Register a user's Python file, with a removal rule or a whole learner in it.

`load_plugin` runs the file in this process, as a Python program expects. The window and the
command line use `register_plugin`, and then run the file only in child processes, which can
be ended. River's classifiers run in such processes too.
"""

import itertools
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import resources
from pathlib import Path
from typing import NamedTuple, TypeVar

from bmpa.errors import BmpaError, check_path
from bmpa.learners.algorithms.user_rule import BOUND, PARAMS
from bmpa.learners.base import Learner, LearnerSpec, Setup
from bmpa.learners.params import Param
from bmpa.learners.registry import LEARNERS, MAJORITY, NO_CHANGE
from bmpa.learners.user.black_box import BlackBoxBuilder
from bmpa.learners.user.modules_beside import read_modules_beside
from bmpa.learners.user.plugin_child import ChildState
from bmpa.learners.user.plugin_process import RuleProcess
from bmpa.learners.user.plugin_rule import SIGNATURE, Rule, RuleLearner
from bmpa.learners.user.user_code import PluginFile, UserCode
from bmpa.learners.user.user_models import LearnerFile
from bmpa.learners.user.user_modules import imported_names, modules_fingerprint
from bmpa.types import Progress

FAMILY = "Your rules"

T = TypeVar("T")


def example_plugin(name: str = "fading") -> Path:
    """Return the path of a plugin that ships with the package, to try and to copy."""
    return Path(str(resources.files("bmpa_assets") / "plugins" / f"{name}.py"))


def load_plugin(path: str | os.PathLike[str]) -> LearnerSpec:
    """Run a file with your own removal rule or learner, and register it under the file's name.

    The file runs in this process, with all your rights. Load it again after an edit.

    Parameters
    ----------
    path
        A Python file that defines `cost(examples, weights, ages, gram)`, or `class Learner` with
        `predict_one` and `learn_one`. It may import the modules beside it.

    Returns
    -------
    LearnerSpec
        The learner's declaration. Its `name`, the file's stem, is what a lane takes.

    Examples
    --------
    >>> from pathlib import Path
    >>> from bmpa import Experiment, load_plugin, run_experiment
    >>> rule = "def cost(examples, weights, ages, gram): return -ages"
    >>> _ = Path("oldest.py").write_text(rule)
    >>> load_plugin("oldest.py").name
    'oldest'
    >>> mine, built_in = run_experiment(Experiment("moons", ["oldest", "bmpa-o"], budget=10))
    >>> mine.mistakes == built_in.mistakes
    True
    """
    check_path(path)
    plugin = _read_plugin(path)
    name = _name_for(plugin.file, may_rename=False)
    PluginFile.child_only.discard(plugin.file)
    return _register(name, plugin, _examine(plugin))


def register_plugin(
    path: str | os.PathLike[str], progress: Progress | None = None, may_rename: bool = False
) -> LearnerSpec:
    """Check the file in a child process, and register what it defines without running it here.

    The child is ended if `progress` raises, or if the file takes too long. Afterwards this
    process refuses to run the file: use `call_isolated` or the playback scheduler.
    With `may_rename`, a second rule.py is registered as rule-2. Otherwise it is refused.
    """
    plugin = _read_plugin(path)
    _name_for(plugin.file, may_rename)  # refuses before the file has run
    with RuleProcess() as process:
        contents = process.load([plugin], partial(_examine, plugin), progress)
    PluginFile.child_only.add(plugin.file)
    return _register(_name_for(plugin.file, may_rename), plugin, contents)


def loaded_from(path: str | os.PathLike[str]) -> LearnerSpec | None:
    """Return the learner that was loaded from this file, if there is one."""
    by_file = {spec.plugin: spec for spec in list(LEARNERS.values()) if spec.plugin}
    return by_file.get(os.path.realpath(path)) if by_file else None


def is_edited(spec: LearnerSpec) -> bool:
    """Return whether a plugin's file, or a module beside it, has changed since it was loaded."""
    plugin = _code_of(spec)
    assert isinstance(plugin, PluginFile)
    try:
        now = _read_plugin(plugin.file)
    except BmpaError:  # It is gone, and what was loaded still runs.
        return False
    return (now.source, now.beside) != (plugin.source, plugin.beside)


def call_isolated(
    learners: Iterable[str], work: Callable[[Progress], T], progress: Progress | None = None
) -> T:
    """Return `work(progress)`, from a child process unless all these learners are built in.

    `work` and its result must pickle. The child is ended if `progress` raises. A learner that
    loops, crashes or exits is reported as a BmpaError.
    """
    specs = [LEARNERS[name] for name in dict.fromkeys(learners) if name in LEARNERS]
    external = [spec for spec in specs if spec.is_external]
    if not external:
        return work(progress or _ignore_progress)
    with start_process(external, progress) as process:
        return process.call(partial(_call_with_progress, work), progress)


def start_process(specs: Sequence[LearnerSpec], progress: Progress | None = None) -> RuleProcess:
    """Start a child process in which these external learners are loaded and registered."""
    process = RuleProcess()
    try:
        load_learners(process, specs, progress)
    except BaseException:
        process.close()
        raise
    return process


def load_learners(
    process: RuleProcess, specs: Sequence[LearnerSpec], progress: Progress | None = None
) -> None:
    """Load and register these external learners in a child process, for its next calls."""
    process.load([_code_of(spec) for spec in specs], partial(_load_in_child, specs), progress)


@dataclass(frozen=True)
class _PluginBuilder:
    """The `build` of a rule's LearnerSpec."""

    rule: Rule
    fingerprint: str  # of what it imports; a study's keys include it, as they do the whole spec

    def __call__(self, setup: Setup) -> Learner:
        return RuleLearner(self.rule, setup)


class _Contents(NamedTuple):
    """What running a plugin's file has shown."""

    headline: str  # of its docstring
    fingerprint: str  # of the modules that it imports from elsewhere than its folder
    learner_params: tuple[Param, ...] | None = None  # None for a rule


def _read_plugin(path: str | os.PathLike[str]) -> PluginFile:
    """Read the file without running it."""
    file = Path(os.path.expanduser(path)).resolve()
    try:
        source = file.read_bytes()
    except OSError as error:
        raise BmpaError(f"cannot read the plugin {path}: {error.strerror}") from None
    return PluginFile(file, source, read_modules_beside(file, source))


def _name_for(file: Path, may_rename: bool) -> str:
    """Return the name to register a file under, or raise a BmpaError if its own is taken."""
    if loaded := loaded_from(file):
        return loaded.name
    known = LEARNERS.get(file.stem)
    if known is None:
        return file.stem
    is_baseline = file.stem in (MAJORITY, NO_CHANGE)  # Saved lanes may have plugins of these names.
    if not (known.is_external or is_baseline):
        raise BmpaError(f"{file.name}: {file.stem} is a built-in learner; rename the file")
    if may_rename or is_baseline:
        names = (f"{file.stem}-{number}" for number in itertools.count(2))
        return next(name for name in names if name not in LEARNERS)
    if known.plugin is None:
        raise BmpaError(f"{file.name}: a lane's object has the same name; rename the file")
    if os.path.exists(known.plugin):
        raise BmpaError(f"{file}: {known.plugin} is loaded under the same name; rename one")
    return file.stem


def _examine(plugin: PluginFile) -> _Contents:
    """Run the file in this process, and check what it defines."""
    module = plugin.run_file()
    headline = str(module.__doc__ or "").strip().partition("\n")[0]
    sources = (plugin.source, *plugin.beside.values())
    fingerprint = modules_fingerprint(name for each in sources for name in imported_names(each))
    if callable(vars(module).get("cost")):
        Rule.like(plugin).load()
        return _Contents(headline, fingerprint)
    if callable(vars(module).get("Learner")):
        return _Contents(headline, fingerprint, LearnerFile.like(plugin).params())
    raise plugin.error(f"a plugin must define the function {SIGNATURE}, or class Learner")


def _register(name: str, plugin: PluginFile, contents: _Contents) -> LearnerSpec:
    if contents.learner_params is None:
        summary = contents.headline or f"Your removal rule from {plugin.name}."
        build = _PluginBuilder(Rule.like(plugin), contents.fingerprint)
        spec = LearnerSpec(
            name, name, FAMILY, summary, PARAMS, build, plugin=str(plugin.file), bound=BOUND
        )
    else:
        summary = contents.headline or f"Your learner from {plugin.name}."
        source = LearnerFile.like(plugin)
        spec = source.spec(name, summary, contents.learner_params, contents.fingerprint)
    LEARNERS[name] = spec
    return spec


def _code_of(spec: LearnerSpec) -> UserCode:
    if isinstance(spec.build, BlackBoxBuilder):
        return spec.build.code
    assert isinstance(spec.build, _PluginBuilder)
    return spec.build.rule


def _load_in_child(specs: Sequence[LearnerSpec]) -> None:
    for spec in specs:
        _code_of(spec).load()
        LEARNERS[spec.name] = spec


def _call_with_progress(work: Callable[[Progress], T], state: ChildState) -> T:
    return work(state.progress)


def _ignore_progress(fraction: float) -> None:
    pass
