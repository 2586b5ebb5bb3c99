"""Runs as tables that other programs can read."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from pathlib import Path

import numpy as np

from bmpa.files import spreadsheet_text
from bmpa.run.results import Summary, predictions
from bmpa.run.run import Run
from bmpa.types import Progress

TRACE_COLUMNS = (
    "lane", "learner", "step", "label", "prediction", "mistake", "loss", "slot", "removed", "error",
)  # fmt: skip
_BLOCK = 5_000


def write_predictions(path: Path, runs: Sequence[Run]) -> None:
    """One line for each step; with several lanes, their labels are separated by tabs."""
    columns = [predictions(run).tolist() for run in runs]
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for row in zip(*columns, strict=True):
            file.write("\t".join(" ".join(label.splitlines()) for label in row) + "\n")


def write_trace(
    path: Path,
    runs: Sequence[Run],
    steps: Sequence[int] | None = None,
    progress: Progress | None = None,
) -> None:
    """One row for each lane and step, up to `steps`. Lanes, steps and slots count from 1."""
    steps = steps or [run.step for run in runs]

    def rows() -> Iterator[Sequence[object]]:
        for index, (run, stop) in enumerate(zip(runs, steps, strict=True)):
            for start in range(0, stop, _BLOCK):
                yield from _trace_rows(index + 1, run, start, min(stop, start + _BLOCK))
                if progress:
                    progress((index + start / stop) / len(runs))

    _write_csv(path, TRACE_COLUMNS, rows())


def write_summaries(path: Path, summaries: Sequence[Summary]) -> None:
    figures = [item.name for item in fields(Summary) if item.name != "params"]
    names = list(dict.fromkeys(name for summary in summaries for name in summary.params))
    rows = (
        [
            spreadsheet_text(s.learner),
            *(getattr(s, f) for f in figures[1:]),
            *map(s.params.get, names),
        ]
        for s in summaries
    )
    _write_csv(path, [*figures, *names], rows)


def _trace_rows(lane: int, run: Run, start: int, stop: int) -> Iterator[Sequence[object]]:
    names = [spreadsheet_text(name) for name in run.stream.classes]
    learner = spreadsheet_text(run.plan.learner)
    columns = (
        np.arange(start, stop) + 1,
        run.stream.y[start:stop],
        *run.trace.record.part(start, stop),
    )
    for step, label, guess, loss, slot, left, error in zip(
        *(c.tolist() for c in columns), strict=True
    ):
        verdict = names[label], names[guess], int(label != guess), f"{loss:.7g}"
        yield lane, learner, step, *verdict, slot + 1 or "", left + 1 or "", f"{error:.7g}"
        if reseating := run.trace.reseatings.get(step):
            for gone in reseating.evictions:
                yield lane, learner, step, "", "", "", "", "", gone.id + 1, f"{gone.error:.7g}"


def _write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(rows)
