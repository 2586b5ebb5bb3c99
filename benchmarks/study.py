"""Time the paper's figure 4 on segment, with one worker and with two.

    python benchmarks/study.py [--processes]

--processes adds the same runs in child processes, which is how a user's rule is run. Run it on an
idle machine.
"""

import argparse
import os
import pickle
import tempfile
import time
from dataclasses import replace
from typing import NamedTuple

from bmpa.learners.registry import spec_of
from bmpa.study.executors import LocalExecutor
from bmpa.study.grid import Study
from bmpa.study.reproduction.protocol import FULL, RULES, paper_study
from bmpa.study.reproduction.sets import PAPER_SETS, find_sets
from bmpa.study.run_store import RunStore
from bmpa.study.runner import StudyRunner
from bmpa.study.trial_planner import TrialPlanner

TARGET_SECONDS = 15


class StudyTiming(NamedTuple):
    """The time that a study takes, from loading the data to storing the last run."""

    wall_seconds: float
    cpu_seconds: float  # with that of child processes, except on Windows
    learning_seconds: float
    rates: list[dict[int, float]]


def cpu_seconds() -> float:
    """Return the CPU time of this process and of the children that have ended."""
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system


def time_study(study: Study, jobs: int, in_processes: bool) -> StudyTiming:
    """Run the study with an empty store, and return how long it took."""
    with tempfile.TemporaryDirectory() as folder:
        wall_start = time.perf_counter()
        cpu_start = cpu_seconds()
        trials = TrialPlanner().trials(study.experiments())
        if in_processes:
            trials = [replace(t, plugin=pickle.dumps(spec_of(t.learner))) for t in trials]
        results = StudyRunner(trials, RunStore(folder)).run(LocalExecutor(jobs))
        wall = time.perf_counter() - wall_start
        cpu = cpu_seconds() - cpu_start
    assert results.finished == study.size(), results.failures
    learning = sum(run.seconds for setting in results.settings for run in setting.runs.values())
    return StudyTiming(wall, cpu, learning, [setting.rates for setting in results.settings])


def main() -> None:
    """Print a line for each kind of worker."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--processes", action="store_true")
    cases = [("one thread", 1, False), ("two threads", 2, False)]
    if parser.parse_args().processes:
        cases.append(("two processes", 2, True))
    segment = [data for data in find_sets(PAPER_SETS) if data.title == "segment"]
    study = paper_study(segment, RULES, FULL)
    time_study(replace(study, repeats=1), 1, False)  # compiles the learners
    print(f"{study.size()} runs; the target is {TARGET_SECONDS} s with two workers")
    first = None
    for name, jobs, in_processes in cases:
        timing = time_study(study, jobs, in_processes)
        first = first or timing
        assert timing.rates == first.rates, "the results depend on the workers"
        print(
            f"{name:<13} {timing.wall_seconds:5.1f} s, "
            f"{first.wall_seconds / timing.wall_seconds:.2f} times as fast as one; "
            f"{timing.cpu_seconds:.1f} s of CPU time, {timing.learning_seconds:.1f} s in learning"
        )


if __name__ == "__main__":
    main()
