"""A study's answer, its reference rows and its mean ranks, on made-up results."""

import numpy as np
import pytest
from scipy.stats import ttest_rel

from bmpa import Experiment, Study
from bmpa.study import study_tables
from bmpa.study.answer import study_answer
from bmpa.study.heat_maps import heat_maps
from bmpa.study.measures import KAPPA
from bmpa.study.rate_plots import cost_plot, curve_plot
from bmpa.study.summary import BEST_ROW, rank_table, summary_table
from bmpa.study.trials import TooLargeToRun
from oracles.studies import made_up_results, small_study

THREE = ("bmpa-o", "bmpa-s", "bmpa-p")


def answer_to(mistakes, learners=THREE, **options):
    """Return the answer when each learner makes `mistakes[learner][seed]` in 1,000."""
    study = small_study(learners, repeats=len(mistakes[learners[0]]), **options or {"budget": "5"})
    return study_answer(made_up_results(study, lambda t: mistakes[t.learner][t.experiment.seed]))


def test_a_paired_gap_is_found_where_the_bands_overlap():
    second, best = np.array([110, 312, 207, 411]), np.array([100, 300, 200, 400])
    answer = answer_to({"bmpa-o": [500] * 4, "bmpa-s": second.tolist(), "bmpa-p": best.tolist()})
    low, high = ttest_rel(second / 10, best / 10).confidence_interval()
    assert str(answer) == (
        "Least error is best: its mistake rate is 1.00 percentage points below that of Smallest "
        f"weight (95 % interval {low:.2f} to {high:.2f}, paired over 4 shuffles)."
    )


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        ([100, 120, 100], [110, 100, 120], "Too close to call: the mistake rate of Oldest is 0.33"),
        ([100, 120], [100, 120], "Too close to call: Oldest and Smallest weight have the same"),
        ([100], [200], "One run is too few to call"),
        (["broken", "broken"], [100, 120], "Too few learners have a mistake rate to compare. Left"),
    ],
)
def test_no_winner_is_named_without_evidence(first, second, words):
    assert str(answer_to({"bmpa-o": first, "bmpa-s": second}, THREE[:2])).startswith(words)


def test_the_leader_must_be_surely_ahead_of_everyone():
    answer = answer_to({"bmpa-o": [50, 300] * 2, "bmpa-s": [110] * 4, "bmpa-p": [100] * 4})
    assert answer.sentence.startswith("Too close to call: the mistake rate of Least error")
    assert "that of Oldest" in answer.sentence


def test_there_is_no_answer_before_every_setting_has_run_or_without_a_rival():
    assert answer_to({"bmpa-o": [None, None], "bmpa-s": [1, 2]}, THREE[:2]) is None
    assert answer_to({"bmpa-o": [1, 2]}, THREE[:1]) is None


def test_a_lucky_gamma_does_not_make_a_winner():
    def mistakes(trial):
        erratic = {1: 90, 4: 300}[trial.params["gamma"]]
        return trial.experiment.seed + (erratic if trial.learner == "bmpa-o" else 100)

    answer = study_answer(made_up_results(small_study(THREE[:2], gamma="1,4"), mistakes))
    assert answer.sentence.startswith("Smallest weight is best: its mistake rate is 9.50")
    assert answer.remarks == (
        "That is the mean over 2 values of γ; Smallest weight is ahead in 1 of these 2 cases.",
    )


def test_the_settings_of_a_single_learner_are_compared():
    results = made_up_results(small_study(THREE[:1]), lambda trial: 100 - trial.params["budget"])
    assert study_answer(results).sentence.startswith("Oldest, B = 20 is best")


def test_a_score_for_rare_classes_can_name_another_winner():
    def scores(trial):
        value = 0.7 if trial.learner == "bmpa-s" else 0.5
        return {"kappa": value, "balanced_accuracy": value}

    counts = {"bmpa-o": 40, "bmpa-s": 50}
    study = small_study(THREE[:2], budget="5")
    results = made_up_results(study, lambda trial: counts[trial.learner], more=scores)
    by_mistakes = study_answer(results)
    assert by_mistakes.sentence.startswith("Oldest is best")
    assert by_mistakes.remarks[0].endswith("Smallest weight is ahead.")
    by_kappa = study_answer(results, KAPPA).sentence
    assert by_kappa.startswith("Smallest weight is best: its kappa is 0.200 above that of Oldest")


def differences(table):
    return [row[table.header.index("difference")] for row in table.rows]


def test_the_reference_is_the_first_row_unless_another_is_chosen():
    def mistakes(trial):
        return 100 - trial.params["budget"] - 10 * (trial.learner == "bmpa-s")

    results = made_up_results(small_study(THREE[:2]), mistakes)
    assert differences(summary_table(results)) == ["reference", "−1.00 ± 0.00"] * 2
    for second in (BEST_ROW, "bmpa-s"):
        table = summary_table(results, reference=second)
        assert differences(table) == ["+1.00 ± 0.00", "reference"] * 2
    one_row = differences(summary_table(results, reference="Oldest, B = 20"))
    assert one_row == ["+1.50 ± 0.00", "+0.50 ± 0.00", "reference", "−1.00 ± 0.00"]


def test_a_learner_without_a_budget_is_compared_with_the_best_of_the_others():
    study = small_study(["bmpa-o", "bmpa-s", "mpa"])
    results = made_up_results(study, lambda trial: 100 - trial.params.get("budget", 50))
    assert differences(summary_table(results, reference=BEST_ROW))[-1] == "−3.00 ± 0.00"


def results_in_memory(learners, memory, least_memory, data=("vehicle",)):
    """Return results in which later learners are better, but need so many bytes."""

    def mistakes(trial):
        if trial.params["memory"] < least_memory.get(trial.learner, 0) and trial.learner != "mpa":
            return TooLargeToRun("it does not fit")
        return 300 - 100 * learners.index(trial.learner) + trial.experiment.seed

    def over(trial):
        is_over = trial.params["memory"] < least_memory.get(trial.learner, 0)
        return {"over_memory_at": 5 if is_over else None}

    bases = [Experiment(name, learners) for name in data]
    return made_up_results(Study(bases, {"memory": memory}, 2, tune=False), mistakes, more=over)


def test_a_learner_over_the_memory_is_never_best_nor_drawn():
    results = results_in_memory(["bmpa-o", "mpa"], "1kB", {"mpa": 5000})
    assert study_answer(results).sentence == "Only Oldest fits in the memory."
    assert differences(summary_table(results, reference=BEST_ROW)) == ["", "over the memory"]
    for plot in (
        curve_plot(results, "vehicle"),
        cost_plot(results, "vehicle", "memory_bytes"),
    ):
        assert {each.learner for series in plot.series for each in series.settings} == {"bmpa-o"}
        assert "Not drawn, as over the memory: MPA" in plot.note
    assert [len(heat.tiles) for heat in heat_maps(results, "vehicle")] == [1, 0]


@pytest.mark.parametrize(("large", "title"), [("mpa", "MPA, no budget"), ("bmpa-p", "Least error")])
def test_a_learner_that_does_not_fit_at_one_size_counts_at_the_others(large, title):
    learners = ["bmpa-o", "bmpa-s", large]
    results = results_in_memory(learners, "1kB,8kB,16kB", {large: 5000}, ["vehicle", "german"])
    answer = study_answer(results)
    assert answer.sentence.startswith(f"{title} is best at 8 kB and 16 kB: ")
    assert answer.remarks[1].startswith("Smallest weight is best at 1 kB: ")
    assert answer.remarks[2] == f"Left out at 1 kB, for going over the memory: {title}."
    table = summary_table(results, reference=BEST_ROW)
    best = [row[1] for row in table.rows if "reference" in row]
    assert best == ["bmpa-s", large, large] * 2
    assert [row[:2] for row in rank_table(results).rows][1:] == [
        [title, "1.67"],
        ["Oldest", "2.67"],
    ]


def test_each_learner_has_one_row_with_its_mean_rank():
    counts = {"vehicle": [300, 200, 100], "german": [100, 300, 100]}
    # The data sets have different seeds and different γ, and are still paired by shuffle.
    bases = [Experiment("vehicle", THREE), Experiment("german", THREE, seed=9)]

    def mistakes(trial):
        return counts[trial.data_title][THREE.index(trial.learner)] + trial.params["budget"]

    results = made_up_results(Study(bases, {"budget": "10,30"}, 2, tune=False), mistakes)
    assert rank_table(results).rows == [
        ["Least error", "1.25", "12.00", "12.00"],
        ["Oldest", "2.25", "32.00", "12.00"],
        ["Smallest weight", "2.50", "22.00", "32.00"],
    ]
    answer = study_answer(results)
    assert "10.00 percentage points below that of Oldest" in answer.sentence
    assert "2 data sets and 2 budgets; Least error is ahead in 2 of these 4" in answer.remarks[0]
    assert repr(results).splitlines()[0] == answer.sentence
    written = study_tables.table_text(results, ".md", results.measure)
    assert "| Least error | 1.25 |" in written and written.endswith(f"{answer}\n")
