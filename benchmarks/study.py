"""The paper's figure 4 on segment, with one worker and with two. Run it on an idle machine.

    python benchmarks/study.py [--processes]

--processes adds the same runs in child processes, which is how a user's rule is run.
"""

import argparse
import pickle
import tempfile
import time
from dataclasses import replace

from bmpa.learners.registry import spec_of
from bmpa.study.executors import LocalExecutor
from bmpa.study.grid import Study
from bmpa.study.reproduction.protocol import FULL, RULES, paper_study
from bmpa.study.reproduction.sets import PAPER_SETS, find_sets
from bmpa.study.runner import Runner
from bmpa.study.store import Store
from bmpa.study.trials import Planner

TARGET_SECONDS = 15


def timed(study: Study, jobs: int, processes: bool) -> tuple[float, float, list[dict[int, float]]]:
    """Wall time from loading to the last run stored, the time spent learning, and the rates."""
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        trials = Planner().trials(study.experiments())
        if processes:
            trials = [replace(t, plugin=pickle.dumps(spec_of(t.learner))) for t in trials]
        results = Runner(trials, Store(folder)).run(LocalExecutor(jobs))
        wall = time.perf_counter() - began
    assert results.finished == study.size(), results.failures
    learning = sum(run.seconds for cell in results.cells for run in cell.runs.values())
    return wall, learning, [cell.rates for cell in results.cells]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--processes", action="store_true")
    cases = [(1, False), (2, False)] + [(2, True)] * parser.parse_args().processes
    segment = [found for found in find_sets(PAPER_SETS) if found.title == "segment"]
    study = paper_study(segment, RULES, FULL.budgets, FULL)
    timed(replace(study, repeats=1), 1, False)  # compiles
    print(f"{study.size()} runs; the target is {TARGET_SECONDS} s with two workers")
    first = None
    for jobs, processes in cases:
        wall, learning, rates = timed(study, jobs, processes)
        first = first or (wall, rates)
        assert rates == first[1], "the results depend on the workers"
        kind = ("process" if processes else "thread") + ("es" if processes else "s") * (jobs > 1)
        print(
            f"{jobs} {kind:<9} {wall:5.1f} s, {first[0] / wall:.2f} times as fast as one; "
            f"{learning:.1f} s of CPU time in learning"
        )


if __name__ == "__main__":
    main()
