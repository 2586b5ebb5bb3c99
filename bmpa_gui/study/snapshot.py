"""All that the Study page shows of some results, worked out in advance.

It uses no Qt, because a large study takes too long for the GUI thread.
"""

from dataclasses import dataclass

from bmpa.study.answer import StudyAnswer, study_answer
from bmpa.study.chart_data import HeatMap, RatePlot
from bmpa.study.drawn_settings import x_params
from bmpa.study.heat_maps import heat_maps
from bmpa.study.measures import Measure
from bmpa.study.rate_plots import cost_plot, curve_plot
from bmpa.study.study_results import StudyResults
from bmpa.study.summary import BEST_ROW, SummaryTable, rank_table, summary_table


@dataclass(frozen=True)
class ResultsChoice:
    """How the user wants to look at the results, which needs no new runs."""

    measure: Measure
    reference: str = BEST_ROW  # or the label of the table's reference row


@dataclass(frozen=True)
class DatasetCharts:
    """All the charts of one data set in a study."""

    curves: dict[str, RatePlot]  # by the name of the parameter on the x axis
    time: RatePlot
    memory: RatePlot
    heat_maps: list[HeatMap]


@dataclass(frozen=True)
class StudySnapshot:
    """All that the page shows of a study at one moment."""

    results: StudyResults
    choice: ResultsChoice
    measures: list[Measure]  # those that the user can choose from
    answer: StudyAnswer | None
    charts: dict[str, DatasetCharts]  # by the data set's title
    table: SummaryTable
    ranks: SummaryTable | None


def snapshot_of(results: StudyResults, choice: ResultsChoice) -> StudySnapshot:
    """Return the answer, the charts and the tables of these results."""
    measure = choice.measure
    # Projection error and turnover say why a learner wins, and not who does.
    score = measure if measure.is_score else results.measure
    return StudySnapshot(
        results=results,
        choice=choice,
        measures=results.measures,
        answer=study_answer(results, score),
        charts={data: _charts_of(results, data, measure) for data in results.data},
        table=summary_table(results, measure, choice.reference),
        ranks=rank_table(results, measure),
    )


def _charts_of(results: StudyResults, data: str, measure: Measure) -> DatasetCharts:
    names = [param.name for param in x_params(results.select(data))]
    return DatasetCharts(
        curves={name: curve_plot(results, data, name, measure) for name in names},
        time=cost_plot(results, data, "seconds", measure),
        memory=cost_plot(results, data, "memory_bytes", measure),
        heat_maps=heat_maps(results, data, measure),
    )
