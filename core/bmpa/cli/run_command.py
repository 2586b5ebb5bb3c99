"""Stream a data set or a saved experiment through learners, and report their mistakes."""

import argparse
import json
import os
from dataclasses import replace
from typing import NamedTuple

from bmpa.cli.console import print_note, progress_bar, table
from bmpa.cli.setup_flags import add_setup_flags, apply_setup_flags, load_plugins
from bmpa.cli.study_work import add_tuning_flags, tuned_as_asked
from bmpa.data.catalogue import CATALOGUE
from bmpa.data.dataset import DataSource
from bmpa.data.wording import counted
from bmpa.errors import BmpaError
from bmpa.explain.rounds import describe_round
from bmpa.files import check_writable, refuse_to_overwrite, replacing
from bmpa.formats import experiment_file
from bmpa.formats.experiment_file import Document
from bmpa.formats.plugin_lanes import with_loaded_names
from bmpa.formats.run_tables import LaneTrace, write_predictions, write_traces
from bmpa.learners.registry import DEFAULT_LEARNER, spec_of
from bmpa.run.experiment import FIELDS, SHARED_PARAMS, Experiment, Lane, input_files
from bmpa.run.notes import changed_data_note, stream_notes
from bmpa.run.results import Summary, finish_lane
from bmpa.run.stream import Stream, open_stream
from bmpa.run.trained_model import HOLDS_ROWS, TrainedModel
from bmpa.study.trials import scored_after
from bmpa.units import byte_size, duration, percent, since


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments of `bmpa run`."""
    parser.add_argument(
        "data", metavar="DATA", help="a name from `bmpa list`, a data file or a saved experiment"
    )
    add_setup_flags(parser)
    add_tuning_flags(parser, "what --tune picks γ by")
    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print one JSON object instead of a table")
    add("--predictions", metavar="FILE", help="write the predicted labels, one step a line")
    add("--trace", metavar="FILE", help="write what happened at each step, as CSV")
    add("--save-model", metavar="FILE", help="write the final model as JSON, for `bmpa predict`")


class _FinishedLane(NamedTuple):
    lane: Lane
    summary: Summary
    trace: LaneTrace
    model: TrainedModel | None  # if it is to be saved


def run(args: argparse.Namespace) -> None:
    """Carry out `bmpa run`. If a lane fails, report the others and then raise its error."""
    from threadpoolctl import threadpool_limits

    document = document_for(args)
    experiment = apply_setup_flags(document.experiment, args)
    _check_output_paths(args, [*document.files, *input_files(experiment)])
    if args.save_model and len(experiment.lanes) > 1:
        raise BmpaError(
            f"--save-model saves one lane, and there are {len(experiment.lanes)}; "
            "choose one with --learner"
        )
    experiment, unscored = tuned_as_asked(experiment, args)
    with threadpool_limits(1):
        with progress_bar("loading", not args.json) as progress:
            stream = open_stream(experiment, progress=progress)
        _print_notes(stream, document)
        finished, failures = _run_lanes(stream, unscored, args)
    report = _as_json(stream, finished) if args.json else _as_table(stream, finished)
    if failures:  # no file is written, as one with a lane missing would mislead
        if finished:
            print(report)
        raise BmpaError("; ".join(dict.fromkeys(failures)))
    for path, write in [(args.predictions, write_predictions), (args.trace, write_traces)]:
        if path:
            with replacing(path) as draft:
                write(draft, [each.trace for each in finished])
    if model := finished[0].model:
        model.save(args.save_model)
        if model.holds_rows:
            print_note(HOLDS_ROWS)
    print(report)


def document_for(args: argparse.Namespace) -> Document:
    """Return the saved experiment that DATA names, or a new experiment on that data."""
    plugins = load_plugins(args.plugin)
    if args.data in CATALOGUE or experiment_file.stored_format(args.data) is None:
        lanes = tuple(map(Lane, plugins or [DEFAULT_LEARNER]))
        return Document(Experiment(DataSource(args.data), lanes))
    if experiment_file.stored_format(args.data) == experiment_file.STUDY_FORMAT:
        raise BmpaError(f"{args.data} is a saved study, which `bmpa study` runs")
    document = experiment_file.open_document(args.data)
    # --learner replaces the saved lanes, whose plugins are then not needed.
    needed = replace(document, plugins={}) if args.learner else document
    if reason := experiment_file.why_cannot_run(needed):
        raise BmpaError(reason)
    return replace(document, experiment=with_loaded_names(document.experiment, document.plugins))


def _check_output_paths(args: argparse.Namespace, files: list[str]) -> None:
    inputs = [args.data, *(args.plugin or ()), *files]
    outputs = {
        "--predictions": args.predictions,
        "--trace": args.trace,
        "--save-model": args.save_model,
    }
    flag_by_file: dict[str, str] = {}
    for flag, path in outputs.items():
        if path:
            refuse_to_overwrite(path, inputs)
            check_writable(path)
            first_flag = flag_by_file.setdefault(os.path.realpath(os.path.expanduser(path)), flag)
            if first_flag != flag:
                raise BmpaError(f"{first_flag} and {flag} name the same file")


def _run_lanes(
    stream: Stream, unscored: int, args: argparse.Namespace
) -> tuple[list[_FinishedLane], list[str]]:
    """Return the lanes that came to the end, and the reasons why the others did not."""
    finished = []
    failures = []
    for lane in stream.experiment.lanes:
        try:
            plan = stream.experiment.plan(lane)
            with progress_bar(lane.learner, not args.json) as progress:
                summary, trace, model = finish_lane(stream, plan, progress, bool(args.save_model))
        except BmpaError as error:
            failures.append(str(error))
        else:
            lane_trace = LaneTrace(lane.learner, stream.classes, trace.view(), summary.examples)
            if lane.is_by_hand:
                print_note(describe_round(stream, plan))
            summary = scored_after(unscored, summary, stream, trace)
            finished.append(_FinishedLane(lane, summary, lane_trace, model))
    return finished, failures


def _print_notes(stream: Stream, document: Document) -> None:
    notes = stream_notes(stream)
    if document.fingerprint and document.fingerprint != stream.dataset.fingerprint:
        notes.append(changed_data_note(stream.dataset.name))
    for note in notes:
        print_note(note)


def _as_json(stream: Stream, finished: list[_FinishedLane]) -> str:
    objects = [each.summary.as_dict() for each in finished]
    if objects and len(stream.experiment.lanes) == 1:
        return json.dumps(objects[0])
    return json.dumps({"lanes": objects})


def _as_table(stream: Stream, finished: list[_FinishedLane]) -> str:
    experiment = stream.experiment
    heading = (
        f"{stream.dataset.name}: {counted(len(stream), 'example')}, "
        f"{counted(stream.x.shape[1], 'feature')}, "
        f"{counted(len(stream.classes), 'class', 'classes')}\n"
        f"{_settings_line(experiment, finished)}\n"
    )
    rows = [["learner", "mistakes", "rate", "stored", "memory", "per example", "held-out error"]]
    for lane, summary, *_ in finished:
        rows.append(
            [
                " ".join([lane.learner, *(f"{k}={v}" for k, v in lane.params.items())]),
                f"{summary.mistakes:,}",
                percent(summary.mistake_rate),
                _stored(summary),
                byte_size(summary.memory_bytes),
                duration(summary.seconds / max(summary.examples, 1)),
                percent(summary.holdout_error or 0.0),
            ]
        )
    if stream.seen_before(len(stream)):
        rows[0][2] = "rate, all passes"
    if stream.fixed_held_out is None:
        rows = [row[:-1] for row in rows]
    if experiment.memory is not None:
        cells = ["budget", *(_budget_in_memory(each.summary) for each in finished)]
        rows = [[*row, cell] for row, cell in zip(rows, cells, strict=True)]
    return f"{heading}\n{table(rows)}"


def _settings_line(experiment: Experiment, finished: list[_FinishedLane]) -> str:
    """Return the stream's settings and then the learners', as the flags name them."""
    stated = experiment.stated_settings()
    # A shared parameter is named only if some lane has it and does not override it.
    used = {name for each in finished for name in each.summary.params.keys() - each.lane.params}
    unused = {param.name for param in SHARED_PARAMS} - used
    fields = [FIELDS[name] for name in stated if name not in unused]
    fields.sort(key=lambda field: not field.shapes_stream)
    return ", ".join(f"{field.name} {field.param.text(stated[field.name])}" for field in fields)


def _stored(summary: Summary) -> str:
    """Return the number of stored examples, or a dash if the learner has not told of any."""
    is_unknown = summary.support_size == 0 and spec_of(summary.learner).is_black_box
    return "-" if is_unknown else f"{summary.support_size:,}"


def _budget_in_memory(summary: Summary) -> str:
    """Return the B that a lane had with a budget in bytes, and when it went over, if it did."""
    parts = []
    if "budget" in summary.params:
        parts.append(f"B = {summary.params['budget']:,}")
    if summary.over_memory_at is not None:
        parts.append(f"over {since(summary.over_memory_at)}")
    return ", ".join(parts) or "fits"
