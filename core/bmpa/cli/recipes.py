"""An experiment or a study as a command, or as Python, that runs it again."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, fields, is_dataclass, replace
from numbers import Integral, Real
from pathlib import Path
from typing import NamedTuple

from bmpa.data.dataset import DRAWING
from bmpa.errors import BmpaError
from bmpa.learners.registry import MAJORITY, NO_CHANGE, spec_of
from bmpa.learners.user.user_models import refuse_objects
from bmpa.run.experiment import Experiment, Lane, is_file, with_absolute_paths
from bmpa.study.grid import SHARED_NAMES, Study
from bmpa.study.measures import MISTAKE_RATE
from bmpa.study.ranges import range_text
from bmpa.types import Value

WINDOWS = os.name == "nt"
_SEPARATOR_WORDS = {",": "comma", ";": "semicolon", "\t": "tab", " ": "space"}
_PLAIN = re.compile(r"[\w.:/\\=+-]+")
_EXPANDED = re.compile("[%$`!“”„]")  # between double quotes, by cmd or by PowerShell
_LOST_ON_WINDOWS = re.compile(r'["\x00-\x1f]|\s.*\\$|^$')


class ShellCommand(NamedTuple):
    """The text to copy, and the words that tell the user what was copied."""

    text: str
    description: str


def why_flags_cannot_hold(experiment: Experiment, windows: bool = WINDOWS) -> str:
    """Return the part of an experiment that flags cannot express, or "" if there is none."""
    if experiment.data.name == DRAWING:
        return "a drawing"
    if experiment.events:
        return "events, such as outliers or a change of budget"
    test = experiment.test
    if test and (test.reading != experiment.data.reading or not is_file(test)):
        return "a test file that is read differently from the data"
    if windows and any(map(_LOST_ON_WINDOWS.search, _arguments(experiment, experiment.lanes))):
        return "a name with quotation marks or control characters"
    return ""


def installed_program() -> str:
    """Return the path of this installation's `bmpa`, which a terminal may not have on its PATH."""
    # It is beside the window's program, or after `python -m bmpa_gui` beside Python.
    folders = [os.path.dirname(os.path.abspath(file)) for file in (sys.argv[0], sys.executable)]
    program = shutil.which("bmpa", path=os.pathsep.join(folders))
    return os.path.abspath(program) if program else "bmpa"


def as_command(
    experiment: Experiment,
    saved_at: str | None = None,
    windows: bool = WINDOWS,
    program: str = "bmpa",
) -> ShellCommand:
    """Return the `bmpa run` command for an experiment, or one for each lane if they differ.

    If flags cannot express the experiment, `saved_at` must be a file that holds it.
    """
    lanes = experiment.lanes
    description = "a command that runs these lanes to the end"
    if saved_at:
        lines = [[os.path.abspath(saved_at), *_plugin_flags(lanes)]]
    elif reason := why_flags_cannot_hold(experiment, windows):
        raise BmpaError(f"flags cannot hold {reason}: save the experiment, and run its file")
    elif _fit_one_command(lanes):
        lines = [_arguments(experiment, lanes)]
    else:
        lines = [_arguments(experiment, (lane,)) for lane in lanes]
        description = "a command for each lane, as their settings differ"
    return _shell_command([program, "run"], lines, description, windows)


def why_flags_cannot_hold_study(study: Study, windows: bool = WINDOWS) -> str:
    """Return the part of a study that flags cannot express, or "" if there is none."""
    for base in study.bases:
        if reason := why_flags_cannot_hold(base, windows):
            return reason
        if not _fit_one_command(base.lanes):
            return "lanes whose own settings differ"
        for lane in base.lanes:
            for name in lane.params.keys() & SHARED_NAMES:
                if not spec_of(lane.learner).shares(name):
                    return f"the keyword {name} of {lane.learner}"
    if len({tuple(_study_flags(study, base)) for base in study.bases}) > 1:
        return "data sets whose settings differ"
    return ""


def study_as_command(
    study: Study, saved_at: str | None = None, windows: bool = WINDOWS, program: str = "bmpa"
) -> ShellCommand:
    """Return the `bmpa study` command for a study.

    If flags cannot express the study, `saved_at` must be a file that holds it.
    """
    if saved_at:
        lanes = tuple(lane for base in study.bases for lane in base.lanes)
        line = [os.path.abspath(saved_at), *_plugin_flags(lanes)]
    elif reason := why_flags_cannot_hold_study(study, windows):
        raise BmpaError(f"flags cannot hold {reason}: save the study, and run its file")
    else:
        names = [with_absolute_paths(base.data).name for base in study.bases]
        line = [*names, *_study_flags(study, study.bases[0])]
    return _shell_command([program, "study"], [line], "a command that runs this study", windows)


def study_as_python(study: Study) -> str:
    """Return a Python script that runs the study and prints a row for each run."""
    names = {"run_study"}
    bases = tuple(map(_from_any_folder, study.bases))
    code = _python_source(replace(study, bases=bases), names)
    lanes = tuple(lane for base in bases for lane in base.lanes)
    return f"{_python_start(lanes, names)}study = {code}\nprint(run_study(study).to_frame())\n"


def _python_start(lanes: tuple[Lane, ...], names: set[str]) -> str:
    """Return the lines that import these names from bmpa, and load the lanes' plugins."""
    plugins = "".join(f"load_plugin({file!r})\n" for file in _plugins(lanes))
    imported = names | {"load_plugin"} if plugins else names
    return f"from bmpa import {', '.join(sorted(imported))}\n\n{plugins}"


def _study_flags(study: Study, base: Experiment) -> list[str]:
    """Return the flags that would run the study on one of its data sets."""
    ranges = {name: _range_flag_text(given) for name, given in study.ranges.items()}
    replaced = set(ranges)
    if replaced & {"budget", "memory"}:  # Each takes the place of the other.
        replaced |= {"budget", "memory"}
    own = {name: value for name, value in _params(base.lanes).items() if name not in replaced}
    if study.tune:
        own.pop("gamma", None)  # Tuning starts from the experiment's γ.
    # A lane's own budget or γ overrides the experiment's, and a study would run both.
    replaced |= own.keys()
    if "budget" in own:
        replaced.add("memory")
    flags = [flag for flag in _flags(base, base.lanes) if flag[0] not in {"param", *replaced}]
    for name, value in {**own, **ranges}.items():
        has_a_flag = name in ("budget", "memory", "gamma")
        flags.append((name, value) if has_a_flag else ("param", f"{name}={_flag_text(value)}"))
    flags.append(("repeats", study.repeats))
    flags.append(("measure", None if study.score == MISTAKE_RATE else study.measure))
    words = [*_plugin_flags(base.lanes), *_words(flags)]
    if study.tune:
        words.append("--tune")
    elif study.tunes_by_default:
        words.append("--no-tune")
    return words


def _range_flag_text(given: str | Sequence[Value | None]) -> str:
    text = given if isinstance(given, str) else range_text(given)
    return ",".join(part.strip() for part in text.split(","))


def _shell_command(
    start: list[str], lines: list[list[str]], description: str, windows: bool
) -> ShellCommand:
    """Return a command for each line of arguments. `start` is the program and its subcommand."""
    program = start[0]
    quote: Callable[[str], str] = shlex.quote
    prefix = ""
    if windows:
        quote = _quote_for_windows
        if not _needs_no_quotes(program):
            prefix = "& "  # without which PowerShell would only print a quoted path
        if prefix or any(_EXPANDED.search(word) for line in lines for word in line):
            quote = _quote_for_powershell
            description += " (for PowerShell)"
    text = "\n".join(prefix + " ".join(map(quote, [*start, *line])) for line in lines)
    return ShellCommand(text, description)


def as_python(experiment: Experiment) -> str:
    """Return a Python script that runs the experiment and prints each lane's mistakes."""
    names = {"run_experiment"}
    whole = _from_any_folder(experiment)
    code = _python_source(whole, names, always=("lanes", *experiment.stated_settings()))
    return (
        f"{_python_start(experiment.lanes, names)}experiment = {code}\n"
        "results = run_experiment(experiment)\n"
        "for result in results:\n"
        "    print(result.learner, result.mistakes, f'{result.mistake_rate:.1%}')\n"
    )


def _arguments(experiment: Experiment, lanes: tuple[Lane, ...]) -> list[str]:
    data_name = with_absolute_paths(experiment.data).name
    return [data_name, *_plugin_flags(lanes), *_words(_flags(experiment, lanes))]


def _flags(experiment: Experiment, lanes: tuple[Lane, ...]) -> list[tuple[str, object]]:
    """Return the name and the value of each flag. One whose value is None is not needed."""
    data = with_absolute_paths(experiment.data)
    reading = data.reading
    flags: list[tuple[str, object]] = [("learner", _name_elsewhere(lane)) for lane in lanes]
    flags += [("param", f"{name}={_flag_text(value)}") for name, value in _params(lanes).items()]
    flags += experiment.stated_settings().items()
    flags += [
        ("length", data.length),
        ("noise", data.noise),
        ("test", experiment.test and with_absolute_paths(experiment.test).name),
        ("label", reading.label_file or reading.label),
        ("separator", _SEPARATOR_WORDS.get(reading.separator or "", reading.separator)),
        ("header", {None: None, True: "yes", False: "no"}[reading.header]),
        ("sheet", reading.sheet),
        ("encoding", reading.encoding),
    ]
    flags += [("keep", column) for column in reading.keep]
    flags += [("ignore", column) for column in reading.ignore]
    return flags


def _words(flags: list[tuple[str, object]]) -> list[str]:
    words = []
    for name, value in flags:
        if value is None:
            continue
        text = _flag_text(value)
        if text.startswith("-"):  # argparse would take it for a flag
            words.append(f"--{name}={text}")
        else:
            words += [f"--{name}", text]
    return words


def _params(lanes: tuple[Lane, ...]) -> dict[str, Value]:
    return {name: value for lane in lanes for name, value in lane.params.items()}


def _fit_one_command(lanes: tuple[Lane, ...]) -> bool:
    """Return whether --param, which goes to every learner that has it, can set all the lanes."""
    return all(
        lane.params.get(name) == value
        for name, value in _params(lanes).items()
        for lane in lanes
        if spec_of(lane.learner).has(name)
    )


def _name_elsewhere(lane: Lane) -> str:
    """Return a learner's name in a new process, where the window's rule-2 is the only rule.py."""
    plugin = spec_of(lane.learner).plugin
    stem = Path(plugin).stem if plugin else lane.learner
    return lane.learner if stem in (MAJORITY, NO_CHANGE) else stem


def _plugins(lanes: tuple[Lane, ...]) -> list[str]:
    refuse_objects((lane.learner for lane in lanes), "a command or a script")
    files = [spec_of(lane.learner).plugin for lane in lanes]
    return [file for file in dict.fromkeys(files) if file]


def _plugin_flags(lanes: tuple[Lane, ...]) -> list[str]:
    return [word for file in _plugins(lanes) for word in ("--plugin", file)]


def _from_any_folder(experiment: Experiment) -> Experiment:
    test = experiment.test and with_absolute_paths(experiment.test)
    return replace(experiment, data=with_absolute_paths(experiment.data), test=test)


def _flag_text(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return repr(float(value)).removesuffix(".0") if isinstance(value, float) else str(value)


def _quote_for_windows(word: str) -> str:
    """Return a word quoted so that cmd and PowerShell read it alike."""
    return word if _needs_no_quotes(word) else f'"{word}"'


def _quote_for_powershell(word: str) -> str:
    return word if _needs_no_quotes(word) else "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"


def _needs_no_quotes(word: str) -> bool:
    # PowerShell splits a bare -name.ending in two.
    return bool(_PLAIN.fullmatch(word)) and not (word.startswith("-") and "=" in word)


def _python_source(
    value: object, names: set[str], indent: str = "", always: tuple[str, ...] = ()
) -> str:
    """Return `value` as Python source, leaving out fields that have their defaults.

    The classes that the source needs are added to `names`. Fields in `always` are written anyway.
    """
    inner = indent + "    "
    if is_dataclass(value):
        opening = type(value).__name__
        names.add(opening)
        parts = []
        for item in fields(value):
            own = getattr(value, item.name)
            default = item.default if item.default_factory is MISSING else item.default_factory()
            if isinstance(value, Lane) and item.name == "learner":
                parts.append(repr(_name_elsewhere(value)))
            elif item.name in ("data", "name", "kind"):
                parts.append(_python_source(own, names, inner))
            elif own != default or item.name in always:
                parts.append(f"{item.name}={_python_source(own, names, inner)}")
    elif isinstance(value, tuple):
        opening = ""
        parts = [_python_source(each, names, inner) for each in value]
    elif isinstance(value, Mapping):
        return "{" + ", ".join(f"{k!r}: {_python_source(v, names)}" for k, v in value.items()) + "}"
    elif isinstance(value, Real) and not isinstance(value, bool):  # NumPy's numbers too
        return repr(int(value) if isinstance(value, Integral) else float(value))
    else:
        return repr(value)
    line = f"{opening}({', '.join(parts)})"
    if isinstance(value, tuple) and len(parts) == 1:
        line = f"({parts[0]},)"
    if len(inner + line) <= 80 and "\n" not in line:
        return line
    return f"{opening}(\n" + "".join(f"{inner}{part},\n" for part in parts) + f"{indent})"
