"""Runs as tables that other programs can read."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from pathlib import Path
from typing import NamedTuple

from bmpa.files import spreadsheet_text
from bmpa.run.experiment import Experiment
from bmpa.run.results import Summary
from bmpa.run.trace import TraceView
from bmpa.types import Progress

TRACE_COLUMNS = (
    "lane", "learner", "step", "label", "prediction", "mistake", "loss", "slot", "removed", "error",
)  # fmt: skip
_BLOCK = 5_000  # steps between two reports of progress


class LaneTrace(NamedTuple):
    """One lane's part of a table: the first `steps` steps of its trace."""

    learner: str
    classes: Sequence[str]
    trace: TraceView
    steps: int


def write_predictions(path: Path, lanes: Sequence[LaneTrace]) -> None:
    """Write the predicted labels, one step a line. Tabs separate the lanes."""
    columns = []
    for lane in lanes:
        names = list(map(on_one_line, lane.classes))
        predictions = lane.trace.record.prediction[: lane.steps].tolist()
        columns.append([names[prediction] for prediction in predictions])
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for row in zip(*columns, strict=True):
            file.write("\t".join(row) + "\n")


def on_one_line(label: str) -> str:
    """Return a label without the tabs and line breaks that separate predictions."""
    return " ".join(label.replace("\t", " ").splitlines())


def write_traces(path: Path, lanes: Sequence[LaneTrace], progress: Progress | None = None) -> None:
    """Write a CSV file with a row for each lane and step. Lanes, steps and slots count from 1.

    "slot" is where the step's example was stored, "removed" is the step at which the example that
    left had arrived, and "error" is how far that removal moved the model.
    """

    def rows() -> Iterator[Sequence[object]]:
        for index, lane in enumerate(lanes):
            for start in range(0, lane.steps, _BLOCK):
                yield from _trace_rows(index + 1, lane, start, min(lane.steps, start + _BLOCK))
                if progress:
                    progress((index + start / lane.steps) / len(lanes))

    texts = [text for lane in lanes for text in (lane.learner, *lane.classes)]
    _write_csv(path, TRACE_COLUMNS, rows(), texts)


def write_summaries(path: Path, summaries: Sequence[Summary], experiment: Experiment) -> None:
    """Write a CSV file with a row for each lane: its figures, the stream and its parameters."""
    names = [field.name for field in fields(Summary)]
    figure_names = [name for name in names if name not in ("params", "recall")]
    classes = list(summaries[0].recall) if summaries else []
    param_names = list(dict.fromkeys(name for summary in summaries for name in summary.params))
    stream = {
        "data": Path(experiment.data.name).name,
        "scale": experiment.scale,
        "order": experiment.order,
        "seed": experiment.seed,
        "events": "; ".join(f"at {event.step}: {event}" for event in experiment.events),
    }
    rows: list[list[object]] = []
    for lane, summary in enumerate(summaries, 1):
        figures = [getattr(summary, name) for name in figure_names]
        params = [summary.params.get(name) for name in param_names]
        cells = [lane, *figures, *stream.values(), *params, *summary.recall.values()]
        rows.append([spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in cells])
    header = ["lane", *figure_names, *stream, *param_names, *map(recall_column, classes)]
    texts = [*header, *(cell for row in rows for cell in row if isinstance(cell, str))]
    _write_csv(path, header, rows, texts)


def recall_column(class_name: str) -> str:
    """Return the name of the column that has the recall of a class."""
    return f"recall_{class_name}"


def _trace_rows(number: int, lane: LaneTrace, start: int, stop: int) -> Iterator[Sequence[object]]:
    """Yield a row for each step, and one for each example that a cut in the budget removed."""
    names = [spreadsheet_text(name) for name in lane.classes]
    learner = spreadsheet_text(lane.learner)
    record = lane.trace.record.part(start, stop)
    for step, label, prediction, loss, slot, removed, error in zip(
        range(start + 1, stop + 1),
        lane.trace.labels[start:stop].tolist(),
        record.prediction.tolist(),
        record.loss.tolist(),
        record.slot.tolist(),
        record.removed.tolist(),
        record.error.tolist(),
        strict=True,
    ):
        outcome = [names[label], names[prediction], int(label != prediction), f"{loss:.7g}"]
        storage = [_from_one(slot), _from_one(removed), f"{error:.7g}"]
        yield [number, learner, step, *outcome, *storage]
        if cut := lane.trace.budget_cuts.get(step):
            for eviction in cut.evictions:
                storage = ["", eviction.id + 1, f"{eviction.error:.7g}"]
                yield [number, learner, step, "", "", "", "", *storage]


def _from_one(index: int) -> object:
    """Return an index counted from 1, or an empty cell for the -1 that means none."""
    return index + 1 if index >= 0 else ""


def _write_csv(
    path: Path, header: Sequence[str], rows: Iterable[Sequence[object]], texts: Sequence[str]
) -> None:
    """Write the rows. `texts` are the names that occur in them, which decide the encoding."""
    # Excel reads UTF-8 only after a byte order mark, which some other programs stumble over.
    encoding = "utf-8" if all(map(str.isascii, texts)) else "utf-8-sig"
    with path.open("w", encoding=encoding, errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(rows)
