"""The stages of a study: tuning γ, the scored runs, and the runs in a file's own order."""

from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from enum import Enum
from typing import NamedTuple

from bmpa.data.dataset import DataSource
from bmpa.data.wording import counted
from bmpa.errors import check_type, warn
from bmpa.run.fields import LARGEST_SEED
from bmpa.study.answer import AnsweredResults
from bmpa.study.executors import LocalExecutor, TrialExecutor
from bmpa.study.grid import Study
from bmpa.study.order_check import LEAST_SHUFFLES, is_outside, may_be_outside
from bmpa.study.run_store import RunStore
from bmpa.study.runner import StudyRunner
from bmpa.study.setting import Setting
from bmpa.study.study_results import StudyResults
from bmpa.study.trial_planner import TrialPlanner, distinct
from bmpa.study.trials import Outcome, RunMetrics, Trial
from bmpa.study.tuning import NOTHING_TO_TUNE, GammaSearch
from bmpa.types import Progress


class StudyStage(Enum):
    """What some runs of a study are for. The value is the title of their progress bar."""

    TUNING = "tuning γ"
    SCORING = "study"
    ORDER = "checking the order"


StageRunner = tuple[StudyStage, StudyRunner]
Sources = set[DataSource]


class _ScoredRuns(NamedTuple):
    """The runs that a study reports, and those that picked their γ."""

    runner: StudyRunner
    tuning: StudyResults | None


class StudyPlanner:
    """A study with its data loaded, which hands out a runner for each stage in turn.

    With no `store`, no run is kept. `planner` may have some data sets loaded already.
    """

    def __init__(
        self,
        study: Study,
        store: RunStore | None,
        progress: Progress | None = None,
        planner: TrialPlanner | None = None,
    ) -> None:
        self._study = study
        self._store = store
        self._planner = planner or TrialPlanner()
        self._scored: _ScoredRuns | None = None
        self._in_order: StudyResults | None = None
        self._awaits_order = False
        self._outcomes: dict[str, Outcome] = {}  # of the finished stages, by key
        for base in study.bases:
            self._planner.data(base, progress)
            study.score.check_class(self._planner.dataset(base.data))

    def stages(self, progress: Progress | None = None) -> Iterator[StageRunner]:
        """Yield each stage. Its runner must be run to the end before the next is asked for."""
        scored = yield from self._tuned(self._study, StudyStage.TUNING, progress)
        self._scored = scored
        self._awaits_order = any(map(_shuffles_time, scored.runner.trials))
        yield from self._stage(StudyStage.SCORING, scored.runner)
        if self._awaits_order:
            sources = yield from self._check_order(progress)
            if sources:
                self._in_order = yield from self._run_in_order(sources, progress)
            self._awaits_order = False

    def results(self) -> AnsweredResults | None:
        """Return the results so far, or None while γ is being tuned."""
        if self._scored is None:
            return None
        runner, tuning = self._scored
        return AnsweredResults(
            runner.trials, runner.outcomes, self._study, tuning, self._in_order, self._awaits_order
        )

    def data_notes(self) -> list[str]:
        """Return what the user should know of how the data sets and test files were read."""
        notes = []
        for base in self._study.bases:
            for dataset in (self._planner.dataset(base.data), self._planner.data(base).test):
                if dataset:
                    notes += [f"{dataset.name}: {note}" for note in dataset.notes]
        return list(dict.fromkeys(notes))

    def closing_notes(self) -> list[str]:
        """Return what did not go as asked, once the study has run."""
        notes = []
        if self._study.tune and self._scored and self._scored.tuning is None:
            notes.append(NOTHING_TO_TUNE)
        if (results := self.results()) and results.too_large:
            notes.append(too_large_text(results))
        if self._store and self._store.warning:
            notes.append(self._store.warning)
        return notes

    def _stage(self, stage: StudyStage, runner: StudyRunner) -> Iterator[StageRunner]:
        yield stage, runner
        self._outcomes |= {trial.key: outcome for trial, outcome in runner.outcomes.items()}

    def _runner(self, trials: Sequence[Trial]) -> StudyRunner:
        return StudyRunner(trials, self._store, self._outcomes)

    def _tuned(
        self, study: Study, stage: StudyStage, progress: Progress | None
    ) -> Generator[StageRunner, None, _ScoredRuns]:
        """Yield the stage that tunes γ, if there is one, and return the runs that follow it."""
        search = GammaSearch(study, self._planner, progress) if study.tune else None
        if search is None or not search.trials:
            trials = self._planner.trials(study.experiments(), progress)
            return _ScoredRuns(self._runner(trials), None)
        tuning = self._runner(search.trials)
        yield from self._stage(stage, tuning)
        return _ScoredRuns(self._runner(search.scored_trials(tuning.outcomes)), tuning.results())

    def _check_order(self, progress: Progress | None) -> Generator[StageRunner, None, Sources]:
        """Yield one run in file order for each setting, and return the data where that matters."""
        results = self.results()
        assert results is not None
        in_order = {}
        for setting in results.settings:
            if _shuffles_time(setting.first_trial):
                experiment = replace(setting.first_trial.experiment, order="file")
                in_order[setting] = self._planner.trial(experiment, progress=progress)
        yield from self._stage(StudyStage.ORDER, self._runner(distinct(in_order.values())))

        sources = set()
        for setting, trial in in_order.items():
            run = self._outcomes[trial.key]
            rates = list(setting.rates.values())
            if trial.experiment.data in sources or not isinstance(run, RunMetrics):
                continue
            if not may_be_outside(run.mistake_rate, rates, run.examples):
                continue
            if len(setting.trials) < LEAST_SHUFFLES:
                rates += yield from self._more_shuffles(setting, progress)
            if is_outside(run.mistake_rate, rates, run.examples, tests=len(in_order)):
                sources.add(trial.experiment.data)
        return sources

    def _more_shuffles(
        self, setting: Setting, progress: Progress | None
    ) -> Generator[StageRunner, None, list[float]]:
        """Yield the shuffles that a setting lacks for the check, and return their mistake rates."""
        first = setting.first_trial.experiment
        seeds = range(first.seed + len(setting.trials), first.seed + LEAST_SHUFFLES)
        experiments = [replace(first, seed=seed % (LARGEST_SEED + 1)) for seed in seeds]
        runner = self._runner(self._planner.trials(experiments, progress))
        yield from self._stage(StudyStage.ORDER, runner)
        return list(runner.results().settings[0].rates.values())

    def _run_in_order(
        self, sources: Sources, progress: Progress | None
    ) -> Generator[StageRunner, None, StudyResults]:
        """Yield the study's stages in file order on these data sets, and return its results."""
        # The check had the γ of the shuffles, which says little of the best γ in this order.
        bases = [replace(base, order="file") for base in self._study.bases if base.data in sources]
        study = replace(self._study, bases=bases)
        runner, tuning = yield from self._tuned(study, StudyStage.ORDER, progress)
        yield from self._stage(StudyStage.ORDER, runner)
        return StudyResults(runner.trials, runner.outcomes, study, tuning)


def _shuffles_time(trial: Trial) -> bool:
    """Return whether the trial shuffles data that is in time order."""
    dataset = trial.dataset.dataset
    return bool(dataset and dataset.sorted_by == "time" and trial.experiment.order == "shuffle")


def run_study(
    study: Study, executor: TrialExecutor | None = None, store: RunStore | None = None
) -> AnsweredResults:
    """Run a study, reusing the runs that are stored.

    What `bmpa study` prints as a note, and any failed run, is reported as a BmpaWarning.

    Parameters
    ----------
    study
        What to run.
    executor
        Where to run it. By default, on all the cores of this machine.
    store
        Where finished runs are kept. By default, in the user's cache.

    Returns
    -------
    results
        They print as the study's answer. Their `to_frame()` has a row for each scored run.

    Examples
    --------
    >>> from bmpa import Experiment, Study, run_study
    >>> base = Experiment("vehicle", ["bmpa-o", "bmpa-p"], gamma=1.0)
    >>> runs = run_study(Study([base], {"budget": "10,20"}, repeats=3)).to_frame()
    >>> runs.groupby("learner").size().to_dict()
    {'bmpa-o': 6, 'bmpa-p': 6}
    """
    check_type(study, Study, "the study", "a Study, such as Study([experiment])")
    executor = executor or LocalExecutor()
    planner = StudyPlanner(study, store or RunStore())
    for note in planner.data_notes():
        warn(note)
    for _, runner in planner.stages():
        runner.run(executor)
    results = planner.results()
    assert results is not None
    for note in planner.closing_notes():
        warn(note)
    if results.failures:
        warn(failures_text(results.failures, results.planned))
    return results


def failures_text(failures: Sequence[str], planned: int, verb: str = "failed") -> str:
    """Return a line that says how many runs failed, and the most common reason."""
    reasons = [reason for reason, _ in Counter(failures).most_common()]
    text = f"{len(failures):,} of {planned:,} runs {verb}: {reasons[0]}"
    if len(reasons) > 1:
        text += f" (and {counted(len(reasons) - 1, 'other reason')})"
    return text


def too_large_text(results: StudyResults) -> str:
    """Return a line on the runs that were too large to start in their memory."""
    return failures_text(results.too_large, results.planned, "could not start")
