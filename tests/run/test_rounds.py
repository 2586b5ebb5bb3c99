"""A lane that is played by hand removes what was chosen, and its round is read from its trace."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from bmpa import run_experiment
from bmpa.cli.main import main
from bmpa.errors import BmpaError
from bmpa.explain.rounds import OPENING_ROUNDS, RoundTracker, with_choice
from bmpa.formats.experiment_file import open_experiment, save_experiment
from bmpa.pictures.data_map import DataMap
from bmpa.playback.questions import LaneContext
from bmpa.playback.removal_preview import PreviewQuestion
from bmpa.run.events import Event
from bmpa.run.experiment import Experiment, Lane
from bmpa.run.run import Run
from bmpa.run.stream import open_stream
from bmpa.study.grid import Study
from oracles.bmpa import Bmpa
from oracles.streams import assert_agrees, clouds, create

SAVED = Path(__file__).parents[1] / "fixtures" / "version-2-choices.bmpa.json"
LINE = OPENING_ROUNDS["On the line"]
each_opening = pytest.mark.parametrize("opening", OPENING_ROUNDS.values(), ids=OPENING_ROUNDS)


def finished_run(experiment, lane=0):
    stream = open_stream(experiment)
    run = Run(stream, stream.experiment.plan(experiment.lanes[lane]))
    run.finish()
    return run


def play(experiment, pick):
    """Make every choice with `pick(run)`. Return the experiment with them, and the round."""
    while True:
        run = finished_run(experiment)
        tracker = RoundTracker(run)
        if (step := tracker.waiting_step()) is None:
            return experiment, tracker.round()
        run.seek(step)
        assert tracker.round().is_turn
        experiment = with_choice(experiment, tracker.round(), step + 1, pick(run))


def oldest(run):
    return int(run.learner.support().ids.min())


@pytest.mark.parametrize("options", [{}, {"cap": 0.3}, {"project": False}], ids=str)
def test_choices_agree_with_the_oracle_whether_they_fit_or_not(options):
    random = np.random.RandomState(0)
    choices = {step: step - 1 - random.randint(8) for step in range(1, 101)}
    fitted = []

    class Played(Bmpa):
        def choose(self, candidates):
            chosen = [each for each in candidates if each.id == choices[self.t + 1]]
            fitted.append(bool(chosen))
            return chosen[0] if chosen else super().choose(candidates)

    x, y = clouds(100)
    params = {"budget": 7, "gamma": 0.5, **options}
    learner = create("bmpa-you", x, **params)
    learner.choices = choices
    assert_agrees(learner, Played(x.shape[1], 3, rule="p", **params), x, y)
    assert min(fitted.count(True), fitted.count(False)) > 5


@pytest.mark.parametrize("lane", [1, 2, 3])
def test_a_player_who_copies_a_rule_gets_its_score_and_always_agrees_with_it(lane):
    removed = finished_run(LINE, lane).trace.record.removed
    _, played = play(LINE, lambda run: int(removed[run.step]))
    assert played.scores[0].error == played.scores[lane].error
    assert played.scores[lane].agreements == len(played.choices) == 12
    assert sorted(score.agreements for score in played.scores[1:])[1] < 12
    rules = replace(LINE, lanes=LINE.lanes[1:], limit=played.choices[-1].step)
    expected = [result.holdout_error for result in run_experiment(rules)]
    assert [score.error for score in played.scores[1:]] == expected


@each_opening
def test_the_first_streams_put_the_rules_in_their_usual_order(opening):
    _, played = play(opening, oldest)
    _, by_age, by_weight, by_error = (score.error for score in played.scores)
    assert by_age > by_weight > by_error


def test_after_another_gamma_the_first_choice_that_does_not_fit_is_asked_again():
    experiment, _ = play(replace(LINE, events=[Event("flip", 60, 5)]), oldest)
    changed = replace(experiment, gamma=1.0)
    run = finished_run(changed)
    tracker = RoundTracker(run)
    step = tracker.waiting_step()
    run.seek(step)
    removed = run.trace.record.removed
    earlier = [event for event in experiment.events if event.step <= step]
    kept = [event for event in earlier if removed[event.step - 1] == event.amount - 1]
    assert 0 < len(kept) < len(earlier)
    events = with_choice(changed, tracker.round(), step + 1, oldest(run)).events
    new = Event("remove", step + 1, oldest(run) + 1)
    assert events == (*kept, new, Event("flip", 60, 5))


def test_without_held_out_examples_the_score_is_of_those_still_to_come():
    _, played = play(replace(LINE, holdout=0.0), oldest)
    assert (played.is_held_out, played.test_size) == (False, 100 - played.choices[-1].step)


def test_a_stream_that_ends_early_ends_the_round():
    _, played = play(replace(LINE, limit=8, holdout=0.0), oldest)
    assert (len(played.choices), played.test_size) == (3, 0)
    assert [score.error for score in played.scores] == [None] * 4


@pytest.mark.parametrize("project", [True, False])
@pytest.mark.parametrize("data", ["line", "moons", "vehicle"])
def test_a_preview_shows_what_the_choice_then_does(data, project):
    experiment = Experiment(data, [Lane("bmpa-you", {"project": project})], budget=4, limit=40)
    run = finished_run(experiment)
    tracker = RoundTracker(run)
    step = tracker.waiting_step()
    run.seek(step)
    preview = PreviewQuestion(step, oldest(run))(LaneContext(run, DataMap(run.stream)))
    chosen = finished_run(with_choice(experiment, tracker.round(), step + 1, oldest(run)))
    chosen.seek(step + 1)
    assert preview.error == pytest.approx(chosen.trace.record.error[step])
    predictions = chosen.learner.scores(run.stream.x[: step + 1]).argmax(axis=1)
    assert preview.wrong_after == (predictions != run.stream.y[: step + 1]).sum()
    if data == "line":
        _, after = preview.line
        assert after.curves[0] == pytest.approx(
            np.diff(chosen.learner.scores(after.xs[:, None]))[:, 0]
        )


def test_saved_choices_run_from_the_command_line(capsys, tmp_path):
    experiment = open_experiment(SAVED)
    run = finished_run(experiment)
    assert run.trace.record.removed[5:8].tolist() == [4, 5, 0]
    save_experiment(experiment, tmp_path / "again.json")
    main(["run", str(tmp_path / "again.json"), "--json"])
    printed = capsys.readouterr()
    assert json.loads(printed.out)["mistakes"] == run.trace.mistakes[-1]
    assert "3 of the 3 choices" in printed.err and "200 new examples" in printed.err
    main(["run", str(SAVED), "--budget", "9"])
    assert "0 of the 3 choices" in capsys.readouterr().err


def test_what_cannot_be_played_is_refused():
    with pytest.raises(BmpaError, match="cannot be studied"):
        Study([LINE])
    second = Lane("bmpa-you", {"project": False})
    with pytest.raises(BmpaError, match="only one lane"):
        replace(LINE, lanes=(*LINE.lanes, second)).plan(second)
