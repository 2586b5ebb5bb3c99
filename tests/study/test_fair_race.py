"""Studies that tune γ, that have a range of memory, and that score rare classes."""

from dataclasses import replace

import numpy as np
import pandas
import pytest

from bmpa import BmpaError, Event, Experiment, Lane, Study, run_experiment, run_study, write_table
from bmpa.errors import BmpaWarning
from bmpa.run.run import Run
from bmpa.run.stream import open_stream
from bmpa.study.answer import study_answer
from bmpa.study.heat_maps import heat_maps
from bmpa.study.luck import check_luck
from bmpa.study.measures import PROJECTION_ERROR, TURNOVER
from bmpa.study.rate_plots import cost_plot, curve_plot
from bmpa.study.summary import summary_table
from oracles.imbalanced import write_faults

VEHICLE = Experiment("vehicle", ["bmpa-o", "bmpa-s"], budget=10, limit=150)


def all_experiments(results):
    return [trial.experiment for setting in results.settings for trial in setting.trials.values()]


@pytest.mark.parametrize(("measure", "sign"), [("mistake_rate", 1), ("kappa", -1)])
def test_gamma_is_the_best_on_shuffles_that_are_not_scored(measure, sign, store):
    gammas = [0.1, 0.5, 2.0, 8.0]
    base = replace(VEHICLE, lanes=["bmpa-o", "bmpa-s", "ogd"], seed=1)
    study = Study([base], {"gamma": gammas, "budget": "5,30"}, 2, tune=True, measure=measure)
    results = run_study(study, store=store)
    assert (results.planned, results.tuning.planned) == (study.size(), study.tuning_size())
    tuning_seeds = {each.seed for each in all_experiments(results.tuning)}
    assert len(tuning_seeds) == 3
    assert not tuning_seeds & {each.seed for each in all_experiments(results)}

    def loss(experiment, gamma):
        runs = [replace(experiment, gamma=gamma, seed=seed) for seed in tuning_seeds]
        return sign * np.mean([getattr(run_experiment(run)[0], measure) for run in runs])

    *kernel_settings, linear = results.settings
    for setting in kernel_settings:
        scored = setting.typical_experiment()
        assert scored.gamma == setting.found["gamma"]
        assert loss(scored, scored.gamma) == pytest.approx(min(loss(scored, g) for g in gammas))
    assert linear.found == {}
    labels = [series.label for series in curve_plot(results, "vehicle").series]
    assert labels == ["Oldest", "Smallest weight", "Linear OGD"]
    bold = [
        tile.setting.params["gamma"]
        for heat in heat_maps(results, "vehicle")
        for tile in sorted(heat.tiles, key=lambda tile: tile.column)
        if tile.is_best
    ]
    assert bold == [setting.found["gamma"] for setting in kernel_settings]


def test_a_fixed_order_that_is_not_time_is_scored_and_tuned_on_shuffles(store):
    study = Study([replace(VEHICLE, order="file")], {"gamma": "1,4"}, tune=True)
    results = run_study(study, store=store)
    assert [each.order for each in all_experiments(results)] == ["file", "file"]
    assert {each.order for each in all_experiments(results.tuning)} == {"shuffle"}
    assert "is best on this one order" in study_answer(results).sentence


@pytest.mark.parametrize(
    ("changes", "ranges", "tunes"),
    [
        ({}, {}, True),
        ({"gamma": 2}, {}, False),
        ({}, {"gamma": "2"}, False),
        ({"lanes": [Lane("bmpa-o", {"gamma": 2}), "rbp"]}, {}, False),
        ({"lanes": ["bmpa-o", Lane("bmpa-o", {"cap": 1})]}, {}, False),
    ],
)
def test_different_learners_are_tuned_unless_a_gamma_is_given(changes, ranges, tunes):
    base = replace(VEHICLE, **changes)
    assert Study([base], ranges).tune is tunes
    assert Study([base], ranges, tune=False).tune is False


def noise(rows, seed=0):
    random = np.random.RandomState(seed)
    return random.normal(size=(rows, 4)), random.randint(2, size=rows)


def rows_of(trial):
    """Return the rows that a trial learns from, and those that it is tested on."""
    data = trial.dataset
    stream = open_stream(trial.experiment, data.dataset, test=data.test, rows=data.rows)
    held_out = stream.fixed_held_out
    return set(map(bytes, stream.x)), set(map(bytes, held_out[0] if held_out else ()))


@pytest.mark.parametrize("measure", ["mistake_rate", "holdout_error"])
@pytest.mark.parametrize(
    "changes",
    [
        {"holdout": 0.3},
        {"holdout": 0.3, "order": "file"},
        {"data": noise(100), "holdout": 0.3},
        {"data": noise(100), "holdout": 0.3, "order": "file"},
        {"data": noise(100), "test": noise(30, seed=1)},
    ],
)
def test_the_rows_that_pick_a_gamma_are_never_those_that_test_it(changes, measure, store):
    base = replace(VEHICLE, lanes=["bmpa-s"], **changes)
    study = Study([base], {"gamma": "0.1,1,10"}, repeats=3, tune=True, measure=measure)
    results = run_study(study, store=store)
    (setting,) = results.settings
    tried = results.tuning.settings
    for seed, trial in setting.trials.items():
        _, tested = rows_of(trial)
        innocent = [
            tuning_seed
            for tuning_seed, each in tried[0].trials.items()
            if not set.union(*rows_of(each)) & tested
        ]
        assert tested and innocent
        losses = {
            each.params["gamma"]: np.mean([each.values(study.score)[s] for s in innocent])
            for each in tried
        }
        assert losses[trial.params["gamma"]] == pytest.approx(min(losses.values()))
        assert results.to_frame().set_index("seed").gamma[seed] == trial.params["gamma"]


def test_projection_errors_on_another_scale_are_neither_drawn_nor_compared(store):
    base = replace(VEHICLE, lanes=["bmpa-auto", "bmpa-o", "bmpa-s"])
    results = run_study(Study([base], repeats=1, tune=False), store=store)
    for plot in (
        curve_plot(results, "vehicle", measure=PROJECTION_ERROR),
        cost_plot(results, "vehicle", "seconds", PROJECTION_ERROR),
    ):
        assert [series.label for series in plot.series] == ["Oldest", "Smallest weight"]
        assert "on another scale" in plot.note
    table = summary_table(results, PROJECTION_ERROR)
    assert [row[table.header.index("difference")] for row in table.rows][:2] == ["", "reference"]


def test_with_several_passes_the_rates_say_what_they_count(store):
    results = run_study(Study([replace(VEHICLE, passes=2, gamma=1)], repeats=2), store=store)
    plot = curve_plot(results, "vehicle")
    for text in (repr(results), summary_table(results).caption, plot.note):
        assert "count examples seen before" in text


def test_python_is_warned_of_what_the_command_line_notes(store, tmp_path):
    file = tmp_path / "sorted.csv"
    file.write_text("".join(f"{i % 7},{'ab'[i // 50]}\n" for i in range(100)), encoding="utf-8")
    with pytest.warns(BmpaWarning) as caught:
        run_study(Study([Experiment(file, memory=8)], repeats=1), store=store)
    notes = [str(each.message) for each in caught]
    assert any("class by class" in note for note in notes)
    assert notes[-1].startswith("1 of 1 runs could not start")


def test_without_a_range_tuning_tries_values_around_the_one_given():
    assert Study([VEHICLE], tune=True).gammas_to_try(2)[::4] == [2 / 64, 2, 128]
    assert Study([VEHICLE], {"gamma": "8"}, tune=True).gammas_to_try(2)[4] == 8


def test_a_range_of_memory_gives_each_learner_the_budget_that_fits(store):
    base = replace(VEHICLE, lanes=[Lane("bmpa-s", {"budget": 500}), "rbp", "mpa"])
    results = run_study(Study([base], {"memory": "2kB,8kB"}, 2, tune=False), store=store)
    frame = results.to_frame()
    assert len(frame) == 12
    for row in frame[frame.seed == 1].itertuples():
        alone = Experiment("vehicle", [row.learner], limit=150, seed=1, memory=row.memory)
        (result,) = run_experiment(alone)
        assert row.mistakes == result.mistakes
        if row.learner == "mpa":
            assert row.over_memory_at == result.over_memory_at
        else:
            assert row.budget == result.params["budget"] and row.memory_bytes <= row.memory
    assert "Left out, for going over the memory: MPA" in str(study_answer(results))
    assert [row[2] for row in summary_table(results).rows] == ["2 kB"] * 3 + ["8 kB"] * 3
    assert curve_plot(results, "vehicle").x_ticks == [(2000, "2 kB"), (8000, "8 kB")]


def test_a_learner_that_cannot_start_in_a_memory_is_over_it(store):
    base = Experiment("segment", ["bmpa-o", "fogd"], limit=100)
    with pytest.warns(BmpaWarning, match="fogd does not fit"):
        results = run_study(Study([base], {"memory": "1kB"}, 2, tune=False), store=store)
    assert study_answer(results).sentence == "Only Oldest fits in the memory."


def test_budgets_and_memory_take_each_others_place():
    (setting, _) = Study([replace(VEHICLE, memory=2000)], {"budget": "7"}).settings()
    assert (setting.budget, setting.memory) == (7, None)
    with pytest.raises(BmpaError, match="not both"):
        Study([VEHICLE], {"budget": "7", "memory": "8kB"})


def test_the_frame_is_the_csv_and_has_the_scores_of_each_run(store, tmp_path):
    base = Experiment(write_faults(tmp_path / "faults.csv"), budget=10)
    results = run_study(Study([base], repeats=2, measure="recall_wear"), store=store)
    frame = results.to_frame()
    write_table(results, tmp_path / "runs.csv")
    written = pandas.read_csv(tmp_path / "runs.csv")
    assert list(frame.columns) == list(written.columns)
    (alone,) = run_experiment(replace(base, order="shuffle", seed=1))
    for table in (frame, written):
        scores = table.loc[1, ["kappa", "balanced_accuracy", "recall_wear"]].tolist()
        assert scores == pytest.approx([alone.kappa, alone.balanced_accuracy, alone.recall["wear"]])
    with pytest.raises(BmpaError, match="no class 'rust'; it has 'crack', 'ok', 'wear'"):
        run_study(Study([base], measure="recall_rust"), store=store)


def test_turnover_counts_the_steps_at_which_a_stored_example_leaves(store):
    base = replace(VEHICLE, lanes=["bmpa-p"], order="shuffle")
    results = run_study(Study([base], repeats=1), store=store)
    stream = open_stream(base)
    run = Run(stream, stream.experiment.plan(base.lanes[0]))
    replacements = 0
    for _ in range(150):
        before = set(run.learner.support().ids.tolist())
        run.advance(1)
        replacements += bool(before - set(run.learner.support().ids.tolist()))
    (series,) = curve_plot(results, "vehicle", measure=TURNOVER).series
    assert replacements and series.mean.tolist() == pytest.approx([100 * replacements / 150])


@pytest.mark.parametrize(
    "changes",
    [
        {"lanes": ["bmpa-o", "bmpa-s", "bmpa-p"]},
        {"lanes": ["bmpa-o", "bmpa-r"], "order": "file"},
        {"lanes": [Lane("bmpa-o", {"budget": 40}), "bmpa-o"], "events": [Event("budget", 20, 3)]},
        {"lanes": [Lane("bmpa-o", {"budget": 2}), "bmpa-o"], "memory": "1kB"},
        {"lanes": ["bmpa-o", "bmpa-p", "mpa"], "memory": "1kB"},
        {"lanes": [Lane("bmpa-o", {"budget": 10}), "bmpa-o"], "events": [Event("budget", 20, 1)]},
    ],
)
def test_the_luck_checks_study_has_its_verdict(changes, store):
    stream = open_stream(replace(VEHICLE, **changes))
    race = stream.experiment
    slow = dict.fromkeys(range(len(race.lanes)), 0.007)  # so that only a prefix is repeated
    verdict = check_luck(stream, race, slow, lambda _: None)
    assert verdict.prefix
    sentence = study_answer(run_study(verdict.study, store=store)).sentence
    assert ("is best" in sentence) == verdict.lead.is_clear
    assert f"{100 * verdict.lead.gap.mean:.2f} percentage points" in sentence
    assert f"to {100 * verdict.lead.gap.high:.2f}, paired over 20" in sentence
