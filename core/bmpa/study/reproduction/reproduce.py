"""Runs the protocols, and turns their results into the sections of a report."""

import os
from collections.abc import Callable, Iterator, Sequence

from matplotlib.figure import Figure

from bmpa.data.catalogue import CATALOGUE
from bmpa.run.experiment import Lane
from bmpa.run.run import Run
from bmpa.run.stream import open_stream
from bmpa.study.bound import Bounds, best_bounds, comparators_for
from bmpa.study.figures import curves_figure, render, styled
from bmpa.study.grid import Study, range_text
from bmpa.study.reproduction import claims, figures
from bmpa.study.reproduction import protocol as protocols
from bmpa.study.reproduction.protocol import BOUND_BUDGET, RULES, THESIS_TABLES, Protocol
from bmpa.study.reproduction.sets import PAPER_SETS, THESIS_SETS, Found, find_sets
from bmpa.study.reproduction.thesis import thesis_section
from bmpa.study.reproduction.verdicts import Section
from bmpa.study.results import Cell, Results
from bmpa.study.tables import csv_text, runs_csv
from bmpa.study.trials import Planner, Trial

Perform = Callable[[str, Sequence[Trial]], Results]
"""Is given a title for its progress bar, and the trials to carry out."""


class Reproduction:
    def __init__(
        self, protocol: Protocol, perform: Perform, folder: str | os.PathLike[str] | None = None
    ) -> None:
        self.protocol, self._perform = protocol, perform
        self.paper, self.thesis = find_sets(PAPER_SETS, folder), find_sets(THESIS_SETS, folder)
        self._planner = Planner({f.source: f.title for f in (*self.paper, *self.thesis)})
        for found in (*self.paper, *self.thesis):  # a bad file shows before the work, not in it
            self._planner.dataset(found.source)

    def data_notes(self) -> list[tuple[str, str, str]]:
        """For each published set: its name, what was used, and where to get what is lacking."""
        at_hand = {found.published: found for found in (*self.paper, *self.thesis)}
        notes = []
        for published in (*PAPER_SETS, *THESIS_SETS):
            found, text = at_hand.get(published), "missing"
            if found:
                dataset = self._planner.dataset(found.source)
                origin = "bundled" if found.source.name in CATALOGUE else f"from {dataset.name}"
                origin = f"stand-in: {found.title}" if found.stands_in else origin
                text = f"{origin}, {len(dataset.y):,} × {dataset.x.shape[1]:,}"
                if len(dataset.y) != published.rows:
                    text += f"; the published set has {published.rows:,} rows"
            lacking = not found or found.stands_in
            where = f"{published.files[0]} from {published.source}" if lacking else ""
            notes.append((published.name, text, where))
        return notes

    def sections(self) -> Iterator[Section]:
        p = self.protocol
        means = f"Means of {p.shuffles} shuffles, at budgets {range_text(p.budgets)}."
        rules = self._run("figure 4", protocols.paper_study(self.paper, RULES, p.budgets, p))
        yield self._bound(rules)
        study = protocols.paper_study(self.paper, (RULES[0], "mpa"), p.budgets, p)
        approach = self._run("figure 3", study)
        yield Section(
            "figure3", "Figure 3: BMPA-O and MPA along the stream", means,
            claims.approach_claims(approach),
            _files(lambda: figures.approach_figure(approach), runs_csv(approach)),
        )  # fmt: skip
        yield Section(
            "figure4", "Figure 4: the removal rules against the budget", means,
            claims.rule_claims(rules), _files(lambda: curves_figure(rules), runs_csv(rules)),
        )  # fmt: skip
        yield Section(
            "figure5", "Figure 5: time against mistakes",
            "The runs of figure 4. Time is that of learning alone, on the thread's CPU clock "
            "(on Windows, the wall clock).",
            claims.time_claims(rules), _files(lambda: figures.time_figure(rules), runs_csv(rules)),
        )  # fmt: skip
        yield self._rivals()
        for table in THESIS_TABLES:
            yield self._table(table)
        if p.gamma_shuffles:
            yield self._gammas()

    def _run(self, title: str, *studies: Study) -> Results:
        experiments = (experiment for study in studies for experiment in study.experiments())
        return self._perform(title, self._planner.trials(experiments))

    def _bound(self, rules: Results) -> Section:
        digits = {found.published.name: found for found in self.paper}
        found, budgets = digits.get("usps", digits["mnist"]), self.protocol.budgets
        bounds = self._bounds(found)
        rows: list[Sequence[object]] = [
            ("learner", "budget", "step", "mistakes", "squared_loss", "t1", "t2", "t3", "bound")
        ]
        for setting, (bound, _) in bounds.items():
            columns = bound.steps, bound.mistakes, bound.squared_loss, *bound.terms, bound.total
            rows += [(*setting, *row) for row in zip(*(c.tolist() for c in columns), strict=True)]
        name = found.title if "usps" in digits else f"{found.title}, a stand-in for usps"
        method = (
            f"On {name}; one shuffle, B = {BOUND_BUDGET}. The comparator is the fitted model with "
            f"the least squared hinge loss, fitted on {bound.comparator.sample:,} examples."
        )
        return Section(
            "figure2", "Figure 2: the mistake bound", method,
            claims.bound_claims(bounds, rules, found.title),
            _files(lambda: figures.bound_figure(bounds, budgets), csv_text(rows)),
        )  # fmt: skip

    def _bounds(self, found: Found) -> dict[tuple[str, int], Bounds]:
        base = protocols.paper_base(found, [Lane()], self.protocol.limit)
        stream = open_stream(base, self._planner.dataset(found.source))
        comparators = comparators_for(stream, stream.experiment.plan(Lane()), lambda _: None)
        bounds = {}
        for rule in RULES:
            for budget in self.protocol.budgets:
                run = Run(stream, stream.experiment.plan(Lane(rule, {"budget": budget})))
                run.finish()
                bounds[rule, budget] = best_bounds(run, comparators)
        return bounds

    def _rivals(self) -> Section:
        p, bases = self.protocol, []
        tuning = self._run("figure 6, tuning", protocols.tuning_study(self.paper, p))
        for found in self.paper:
            tuned = []
            for name in protocols.TUNED:
                for budget in p.rival_budgets:
                    cells = tuning.select(found.title, name, budget=budget)
                    best = min(cells, key=lambda cell: cell.rate.mean if cell.runs else 2.0)
                    tuned.append(best.typical().lanes[0].with_param("budget", budget))
            lanes = protocols.rival_lanes(tuned, p.rival_budgets)
            bases.append(protocols.paper_base(found, lanes, p.limit))
        results = self._run("figure 6", Study(tuple(bases), repeats=p.shuffles))
        method = (
            f"Means of {p.shuffles} shuffles, at budgets {range_text(p.rival_budgets)}. The steps "
            "of FOGD and NOGD and the threshold of Projectron++ are the best of the paper's grids "
            f"for each set and budget, chosen on other shuffles ({p.tuning_shuffles}). A "
            "randomised learner draws afresh on each shuffle; the paper averages 10 draws."
        )
        files = _files(lambda: curves_figure(results, merge=True), runs_csv(results))
        return Section(
            "figure6", "Figure 6: the rivals", method, claims.rival_claims(results), files
        )

    def _gammas(self) -> Section:
        results = self._run("choice of γ", protocols.gamma_study(self.paper, self.protocol))
        method = f"The kernel Perceptron, on {self.protocol.gamma_shuffles} shuffles."
        files = _files(lambda: curves_figure(results), runs_csv(results))
        found = claims.gamma_claims(results, self.paper)
        return Section("gamma", "The paper's choice of γ", method, found, files)

    def _table(self, table: int) -> Section:
        p, trials, places = self.protocol, [], {}
        for found in self.thesis:
            too_long = found.published.rows > (p.longest_kernel_stream or found.published.rows)
            for index, row in enumerate(protocols.thesis_rows()):
                skipped = too_long and "kernel" in row.lane.params
                if (row.table, row.data) == (table, found.title) and not skipped:
                    study = protocols.thesis_study(found, [row], p.thesis_shuffles)
                    trials += self._planner.trials(study.experiments())
                    places[index] = trials[-1]
        results = self._perform(f"table {table}", trials)
        homes: dict[Trial, Cell] = {t: cell for cell in results.cells for t in cell.trials.values()}
        return thesis_section(table, {index: homes[t] for index, t in places.items()}, p)


def _files(draw: Callable[[], Figure], table: str) -> dict[str, bytes]:
    with styled():
        figure = draw()
        pictures = {suffix: render(figure, suffix) for suffix in (".png", ".svg")}
    return {**pictures, ".csv": table.encode()}
