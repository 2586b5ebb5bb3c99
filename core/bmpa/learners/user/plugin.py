"""This module registers a user's Python file, with a removal rule or a whole learner in it.

`load_plugin` runs the file in this process, as a Python program expects. The window and the
command line use `register_plugin`, and then run the file only in child processes, which can
be ended. River's classifiers run in such processes too.
"""

import itertools
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from importlib import resources
from pathlib import Path
from typing import NamedTuple, TypeVar

from bmpa.errors import BmpaError, check_path
from bmpa.learners.algorithms.user_rule import BOUND, PARAMS, PluginLearner
from bmpa.learners.base import Learner, LearnerSpec, Setup
from bmpa.learners.params import Param
from bmpa.learners.registry import LEARNERS
from bmpa.learners.user.black_box import BlackBoxBuilder
from bmpa.learners.user.fingerprint import code_fingerprint
from bmpa.learners.user.plugin_child import ChildState
from bmpa.learners.user.plugin_process import RuleProcess
from bmpa.learners.user.plugin_rule import SIGNATURE, Rule
from bmpa.learners.user.user_code import PluginFile, UserCode
from bmpa.learners.user.user_models import LearnerFile
from bmpa.types import Progress

FAMILY = "Your rules"

T = TypeVar("T")


def example_plugin(name: str = "fading") -> Path:
    """Return the path of a plugin that ships with the package, to try and to copy."""
    return Path(str(resources.files("bmpa_assets") / "plugins" / f"{name}.py"))


def load_plugin(path: str | os.PathLike[str]) -> LearnerSpec:
    """Run the file in this process, and register its rule or learner under the file's name."""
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
        contents = process.load(plugin, partial(_examine, plugin), progress)
    PluginFile.child_only.add(plugin.file)
    return _register(_name_for(plugin.file, may_rename), plugin, contents)


def loaded_from(path: str | os.PathLike[str]) -> LearnerSpec | None:
    """Return the learner that was loaded from this file, if there is one."""
    by_file = {spec.plugin: spec for spec in list(LEARNERS.values()) if spec.plugin}
    return by_file.get(os.path.realpath(path)) if by_file else None


def is_edited(spec: LearnerSpec) -> bool:
    """Return whether a plugin's file now holds other code than was loaded from it."""
    plugin = _code_of(spec)
    assert isinstance(plugin, PluginFile)
    try:
        return _read_plugin(plugin.file).source != plugin.source
    except BmpaError:  # It is gone, and what was loaded still runs.
        return False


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


def start_process(specs: Iterable[LearnerSpec], progress: Progress | None = None) -> RuleProcess:
    """Start a child process in which these external learners are loaded and registered."""
    process = RuleProcess()
    try:
        for spec in specs:
            process.load(_code_of(spec), partial(_load_in_child, spec), progress)
    except BaseException:
        process.close()
        raise
    return process


@dataclass(frozen=True)
class _PluginBuilder:
    """A _PluginBuilder is the `build` of a rule's LearnerSpec."""

    rule: Rule

    def __call__(self, setup: Setup) -> Learner:
        self.rule.load()  # now, so that running the file is not timed as learning
        return PluginLearner(self.rule, setup)


class _Contents(NamedTuple):
    """_Contents are what running a plugin's file has shown."""

    headline: str  # of its docstring
    learner_params: tuple[Param, ...] | None = None  # None for a rule
    fingerprint: str = ""


def _read_plugin(path: str | os.PathLike[str]) -> PluginFile:
    """Read the file without running it."""
    file = Path(os.path.expanduser(path)).resolve()
    try:
        source = file.read_bytes()
    except OSError as error:
        raise BmpaError(f"cannot read the plugin {path}: {error.strerror}") from None
    return PluginFile(file, source)


def _name_for(file: Path, may_rename: bool) -> str:
    """Return the name to register a file under, or raise a BmpaError if its own is taken."""
    if loaded := loaded_from(file):
        return loaded.name
    known = LEARNERS.get(file.stem)
    if known is None:
        return file.stem
    if not known.is_external:
        raise BmpaError(f"{file.name}: {file.stem} is a built-in learner; rename the file")
    if may_rename:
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
    if callable(vars(module).get("cost")):
        Rule(plugin.file, plugin.source).load()
        return _Contents(headline)
    if callable(vars(module).get("Learner")):
        params = LearnerFile(plugin.file, plugin.source).params()
        return _Contents(headline, params, code_fingerprint([module]))
    raise plugin.error(f"a plugin must define the function {SIGNATURE}, or class Learner")


def _register(name: str, plugin: PluginFile, contents: _Contents) -> LearnerSpec:
    if contents.learner_params is None:
        summary = contents.headline or f"Your removal rule from {plugin.name}."
        build = _PluginBuilder(Rule(plugin.file, plugin.source))
        spec = LearnerSpec(
            name, name, FAMILY, summary, PARAMS, build, plugin=str(plugin.file), bound=BOUND
        )
    else:
        summary = contents.headline or f"Your learner from {plugin.name}."
        source = LearnerFile(plugin.file, plugin.source)
        spec = source.spec(name, summary, contents.learner_params, contents.fingerprint)
    LEARNERS[name] = spec
    return spec


def _code_of(spec: LearnerSpec) -> UserCode:
    if isinstance(spec.build, BlackBoxBuilder):
        return spec.build.code
    assert isinstance(spec.build, _PluginBuilder)
    return spec.build.rule


def _load_in_child(spec: LearnerSpec) -> None:
    _code_of(spec).load()
    LEARNERS[spec.name] = spec


def _call_with_progress(work: Callable[[Progress], T], state: ChildState) -> T:
    return work(state.progress)


def _ignore_progress(fraction: float) -> None:
    pass
