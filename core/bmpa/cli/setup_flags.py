"""The flags that describe an experiment, for `bmpa run`, `bmpa study` and `bmpa-gui`."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from bmpa.cli.reader_flags import add_reading_flags, reading_from
from bmpa.data.catalogue import CATALOGUE
from bmpa.data.dataset import DataSource
from bmpa.errors import BmpaError
from bmpa.learners.registry import spec_of
from bmpa.run.experiment import FIELDS, SHARED_PARAMS, Experiment, Lane


def add_setup_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags for the learners, the stream and the reading of a file."""
    learners = parser.add_argument_group("the learners")
    stream = parser.add_argument_group("the stream")
    for field in FIELDS.values():
        group = stream if field.shapes_stream else learners
        choices = field.param.choices or None
        group.add_argument(
            f"--{field.name}", metavar=field.metavar, choices=choices, help=field.flag_help
        )
    add = learners.add_argument
    add("--learner", action="append", metavar="NAME", help="see `bmpa list`; repeat for more lanes")
    add("--param", action="append", metavar="NAME=VALUE", help="for each learner that has NAME")
    add("--plugin", action="append", metavar="FILE", help="run FILE, and add its rule or learner")
    add = stream.add_argument
    add("--test", metavar="FILE", help="measure the error on this file, and hold nothing back")
    add("--length", type=int, metavar="N", help="how many examples a generator makes")
    add("--noise", metavar="SHARE", help="a generator's share of redrawn labels: 0.2 or 20%%")
    add_reading_flags(parser)


def load_plugins(files: Sequence[str] | None) -> list[str]:
    """Register the files that --plugin names, and return their learners' names.

    Their code runs only in child processes, never in this one.
    """
    from bmpa.learners.user.plugin import register_plugin

    return [register_plugin(file).name for file in files or ()]


def apply_setup_flags(
    base: Experiment, args: argparse.Namespace, unchecked: Sequence[str] = ()
) -> Experiment:
    """Return `base` as the flags change it.

    Each plugin gets a lane, unless a lane uses one of them already. The lanes are checked now,
    before any slow loading, except for the learners in `unchecked`.
    """
    lanes = list(base.lanes)
    plugins = load_plugins(args.plugin)
    if args.learner:
        lanes = [Lane(name) for name in args.learner]
    if not any(lane.learner in plugins for lane in lanes):
        lanes += map(Lane, dict.fromkeys(plugins))
    for assignment in args.param or ():
        lanes = _with_param(lanes, assignment)
    texts = _given({name: getattr(args, name) for name in FIELDS})
    given = {name: FIELDS[name].parse(text) for name, text in texts.items()}
    if "budget" in given:
        if "memory" in given:
            raise BmpaError("give --budget or --memory, not both: the memory decides each budget")
        given["memory"] = None  # a saved experiment may have one
    data = _source_with_flags(base.data, args, given.get("limit", 0))
    test = DataSource(args.test, reading=data.reading) if args.test else base.test
    experiment = replace(base, data=data, test=test, lanes=tuple(lanes), **given)
    for lane in experiment.lanes:
        if lane.learner not in unchecked:
            experiment.check_lane(lane)
    return experiment


def _given(flags: dict[str, Any]) -> dict[str, Any]:
    """Return the flags that the user gave. The others are None, or empty if they may repeat."""
    return {name: value for name, value in flags.items() if value not in (None, ())}


def _source_with_flags(source: DataSource, args: argparse.Namespace, limit: int) -> DataSource:
    """Return the source as the flags change it, and refuse flags that do not apply to its kind."""
    entry = CATALOGUE.get(source.name)
    generator_flags = _given({"length": args.length, "noise": args.noise})
    reading_flags = _given(vars(reading_from(args)))
    if generator_flags and not (entry and entry.generated):
        raise BmpaError(
            f"--{next(iter(generator_flags))} is for generated data, which {source.name} is not"
        )
    if reading_flags and entry:
        flag = next(iter(reading_flags)).removesuffix("_file")
        raise BmpaError(f"--{flag} is for files, and {source.name} is built in")
    if args.label is not None:  # a column overrules a saved file of labels, and the reverse
        reading_flags = {"label": None, "label_file": None, **reading_flags}
    if entry and entry.generated and source.length is None and limit > entry.rows:
        generator_flags.setdefault("length", limit)
    keep = reading_flags.pop("keep", ())
    ignore = reading_flags.pop("ignore", ())
    reading = replace(source.reading, **reading_flags).with_columns(keep, ignore)
    return replace(source, reading=reading, **generator_flags)


def _with_param(lanes: list[Lane], assignment: str) -> list[Lane]:
    """Return the lanes with `--param NAME=VALUE` set in each whose learner has that parameter."""
    name, equals, text = (part.strip() for part in assignment.partition("="))
    if not equals:
        raise BmpaError(f"--param takes NAME=VALUE, not {assignment!r}")
    specs = [spec_of(lane.learner) for lane in lanes]
    if not any(spec.has(name) for spec in specs):
        for shared in (param for param in SHARED_PARAMS if param.name == name):
            shared.parse(text)
            return lanes  # ignored, as its own flag would be
        specs[0].param(name)  # raises, and names the ones it has
    return [
        lane.with_param(name, spec.resolve({name: text}).get(name)) if spec.has(name) else lane
        for lane, spec in zip(lanes, specs, strict=True)
    ]
