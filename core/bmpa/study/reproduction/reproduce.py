"""The published studies, run and turned into sections of a report."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from matplotlib.figure import Figure

from bmpa.data.catalogue import CATALOGUE
from bmpa.files import csv_text
from bmpa.run.experiment import Lane
from bmpa.run.run import Run
from bmpa.run.stream import open_stream
from bmpa.study.bound import Bounds, best_bounds, comparators_for
from bmpa.study.figures import curves_figure, figure_bytes, figure_style
from bmpa.study.grid import Study
from bmpa.study.ranges import range_text
from bmpa.study.reproduction import paper_claims, paper_figures
from bmpa.study.reproduction import protocol as protocols
from bmpa.study.reproduction.protocol import (
    BOUND_BUDGET,
    RULES,
    THESIS_TABLES,
    ReproductionProtocol,
)
from bmpa.study.reproduction.sets import PAPER_SETS, THESIS_SETS, AvailableSet, find_sets
from bmpa.study.reproduction.thesis import thesis_section
from bmpa.study.reproduction.verdicts import ReportSection
from bmpa.study.study_results import StudyResults
from bmpa.study.study_tables import runs_csv
from bmpa.study.trial_planner import TrialPlanner
from bmpa.study.trials import Trial

RunTrials = Callable[[str, Sequence[Trial]], StudyResults]
"""A RunTrials function is given a title for its progress bar, and the trials to run."""


class DataNote(NamedTuple):
    """A note on which data was used for one published set."""

    name: str
    used: str
    where_to_get: str  # empty unless the set is missing or has a stand-in


class Reproduction:
    """One run of all the published studies. `folder` may hold sets that are not bundled."""

    def __init__(
        self,
        protocol: ReproductionProtocol,
        run_trials: RunTrials,
        folder: str | os.PathLike[str] | None = None,
    ) -> None:
        self.protocol = protocol
        self._run_trials = run_trials
        self._paper_sets = find_sets(PAPER_SETS, folder)
        self._thesis_sets = find_sets(THESIS_SETS, folder)
        sets = [*self._paper_sets, *self._thesis_sets]
        self._planner = TrialPlanner({data.source: data.title for data in sets})
        for data in sets:
            self._planner.dataset(data.source)  # so that a bad file is reported before any work

    def data_notes(self) -> list[DataNote]:
        """Return a note for each published set."""
        available = {data.published: data for data in (*self._paper_sets, *self._thesis_sets)}
        notes = []
        for published in (*PAPER_SETS, *THESIS_SETS):
            data = available.get(published)
            where = ""
            if data is None or data.is_stand_in:
                where = f"{published.files[0]} from {published.url}"
            used = self._describe(data) if data else "missing"
            notes.append(DataNote(published.name, used, where))
        return notes

    def sections(self) -> Iterator[ReportSection]:
        """Run the studies, and yield each section of the report when it is ready."""
        study = protocols.paper_study(self._paper_sets, RULES, self.protocol)
        rules = self._run("figure 4", study)  # figures 2 and 5 use these runs too
        yield self._figure_2(rules)
        yield self._figure_3()
        yield self._figure_4(rules)
        yield self._figure_5(rules)
        yield self._figure_6()
        for table in THESIS_TABLES:
            yield self._thesis_table(table)
        if self.protocol.gamma_shuffles:
            yield self._choice_of_gamma()

    def _describe(self, data: AvailableSet) -> str:
        dataset = self._planner.dataset(data.source)
        if data.is_stand_in:
            origin = f"stand-in: {data.title}"
        elif data.source.name in CATALOGUE:
            origin = "bundled"
        else:
            origin = f"from {dataset.name}"
        text = f"{origin}, {len(dataset.y):,} × {dataset.x.shape[1]:,}"
        if len(dataset.y) != data.published.rows:
            text += f"; the published set has {data.published.rows:,} rows"
        return text

    def _run(self, title: str, study: Study) -> StudyResults:
        return self._run_trials(title, self._planner.trials(study.experiments()))

    def _means_text(self, budgets: Sequence[int]) -> str:
        return f"Means of {self.protocol.shuffles} shuffles, at budgets {range_text(budgets)}."

    def _figure_2(self, rules: StudyResults) -> ReportSection:
        sets = {data.published.name: data for data in self._paper_sets}
        data = sets.get("usps", sets["mnist"])
        bounds = self._bounds(data)
        name = data.title if "usps" in sets else f"{data.title}, a stand-in for usps"
        sample = list(bounds.values())[-1].least_loss.comparator.sample
        return ReportSection(
            name="figure2",
            title="Figure 2: the mistake bound",
            method=f"On {name}; one shuffle, B = {BOUND_BUDGET}. The comparator is the fitted "
            f"model with the least squared hinge loss, fitted on {sample:,} examples.",
            claims=paper_claims.bound_claims(bounds, rules, data.title),
            files=_files(
                lambda: paper_figures.bound_figure(bounds, self.protocol.budgets),
                _bounds_csv(bounds),
            ),
        )

    def _bounds(self, data: AvailableSet) -> dict[tuple[str, int], Bounds]:
        """Return the bounds of each rule at each budget, on one shuffle."""
        base = protocols.paper_base(data, [Lane()], self.protocol.limit)
        stream = open_stream(base, self._planner.dataset(data.source))
        comparators = comparators_for(stream, stream.experiment.plan(Lane()), lambda _: None)
        bounds = {}
        for rule in RULES:
            for budget in self.protocol.budgets:
                run = Run(stream, stream.experiment.plan(Lane(rule, {"budget": budget})))
                run.finish()
                bounds[rule, budget] = best_bounds(run, comparators)
        return bounds

    def _figure_3(self) -> ReportSection:
        study = protocols.paper_study(self._paper_sets, ("bmpa-o", "mpa"), self.protocol)
        results = self._run("figure 3", study)
        return ReportSection(
            name="figure3",
            title="Figure 3: BMPA-O and MPA along the stream",
            method=self._means_text(self.protocol.budgets),
            claims=paper_claims.approach_claims(results),
            files=_files(lambda: paper_figures.approach_figure(results), runs_csv(results)),
        )

    def _figure_4(self, rules: StudyResults) -> ReportSection:
        return ReportSection(
            name="figure4",
            title="Figure 4: the removal rules against the budget",
            method=self._means_text(self.protocol.budgets),
            claims=paper_claims.rule_claims(rules),
            files=_files(lambda: curves_figure(rules), runs_csv(rules)),
        )

    def _figure_5(self, rules: StudyResults) -> ReportSection:
        return ReportSection(
            name="figure5",
            title="Figure 5: time against mistakes",
            method="The runs of figure 4. Time is that of learning alone, on the thread's CPU "
            "clock (on Windows, the wall clock).",
            claims=paper_claims.time_claims(rules),
            files=_files(lambda: paper_figures.time_figure(rules), runs_csv(rules)),
        )

    def _figure_6(self) -> ReportSection:
        protocol = self.protocol
        tuning = self._run("figure 6, tuning", protocols.tuning_study(self._paper_sets, protocol))
        bases = []
        for data in self._paper_sets:
            tuned = [
                _best_lane(tuning, data.title, learner, budget)
                for learner in protocols.TUNED
                for budget in protocol.rival_budgets
            ]
            lanes = protocols.rival_lanes(tuned, protocol.rival_budgets)
            bases.append(protocols.paper_base(data, lanes, protocol.limit))
        results = self._run("figure 6", Study(bases, repeats=protocol.shuffles))
        return ReportSection(
            name="figure6",
            title="Figure 6: the rivals",
            method=f"{self._means_text(protocol.rival_budgets)} The steps of FOGD and NOGD and "
            "the threshold of Projectron++ are the best of the paper's grids for each set and "
            f"budget, chosen on other shuffles ({protocol.tuning_shuffles}). A randomised learner "
            "draws afresh on each shuffle; the paper averages 10 draws.",
            claims=paper_claims.rival_claims(results),
            files=_files(lambda: curves_figure(results, one_curve_each=True), runs_csv(results)),
        )

    def _choice_of_gamma(self) -> ReportSection:
        results = self._run("choice of γ", protocols.gamma_study(self._paper_sets, self.protocol))
        return ReportSection(
            name="gamma",
            title="The paper's choice of γ",
            method=f"The kernel Perceptron, on {self.protocol.gamma_shuffles} shuffles.",
            claims=paper_claims.gamma_claims(results, self._paper_sets),
            files=_files(lambda: curves_figure(results), runs_csv(results)),
        )

    def _thesis_table(self, table: int) -> ReportSection:
        longest = self.protocol.longest_kernel_stream
        trials = []
        row_keys = {}  # the setting_key of each row that is run, by the row's index
        for data in self._thesis_sets:
            too_long = longest is not None and data.published.rows > longest
            for index, row in enumerate(protocols.thesis_rows()):
                skipped = too_long and "kernel" in row.lane.params
                if row.table == table and row.data == data.title and not skipped:
                    study = protocols.thesis_study(data, [row], self.protocol.thesis_shuffles)
                    trials += self._planner.trials(study.experiments())
                    row_keys[index] = trials[-1].setting_key()
        results = self._run_trials(f"table {table}", trials)
        by_key = {setting.key: setting for setting in results.settings}
        settings = {index: by_key[key] for index, key in row_keys.items()}
        return thesis_section(table, settings, self.protocol)


def _best_lane(tuning: StudyResults, data: str, learner: str, budget: int) -> Lane:
    """Return the lane with the learner's best parameters at this budget."""
    settings = tuning.select(data, learner, budget=budget)
    finished = [setting for setting in settings if setting.runs]
    best = min(finished, key=lambda setting: setting.rate.mean, default=settings[0])
    return best.typical_experiment().lanes[0].with_param("budget", budget)


def _bounds_csv(bounds: dict[tuple[str, int], Bounds]) -> str:
    rows: list[Sequence[object]] = [
        ("learner", "budget", "step", "mistakes", "squared_loss", "t1", "t2", "t3", "bound")
    ]
    for (rule, budget), pair in bounds.items():
        bound = pair.least_loss
        columns = [bound.steps, bound.mistakes, bound.squared_loss, *bound.terms, bound.total]
        for values in zip(*(column.tolist() for column in columns), strict=True):
            rows.append((rule, budget, *values))
    return csv_text(rows)


def _files(make_figure: Callable[[], Figure], csv: str) -> dict[str, bytes]:
    """Return the content of a section's files, by suffix."""
    with figure_style():
        figure = make_figure()
        images = {suffix: figure_bytes(figure, suffix) for suffix in (".png", ".svg")}
    return {**images, ".csv": csv.encode()}
