import random

import pytest

from bmpa.data.loading import load
from bmpa.run.events import Event
from bmpa.run.experiment import Experiment, Lane


def open_moons(state, **keywords):
    experiment = Experiment("moons", (Lane("bmpa-s"),))
    state.document.open(experiment, load(experiment.data), **keywords)


@pytest.mark.parametrize("seed", range(5))
def test_any_edits_are_undone_and_redone_one_by_one(state, seed):
    document, draw = state.document, random.Random(seed)

    def any_lane():
        return draw.randrange(len(document.experiment.lanes))

    edits = [
        lambda: document.edit(budget=draw.randrange(1, 500)),
        lambda: document.edit(events=(*document.experiment.events, Event("flip", 5, 5))),
        lambda: document.add_lane(Lane("rbp")),
        lambda: document.duplicate_lane(any_lane()),
        lambda: document.remove_lane(any_lane()),
        lambda: document.set_lane(any_lane(), Lane("bmpa-r", {"budget": draw.randrange(1, 99)})),
        lambda: open_moons(state),
    ]
    history = [document.revision]
    for _ in range(40):
        draw.choice(edits)()
        if document.revision != history[-1]:
            history.append(document.revision)
    for expected in reversed(history[:-1]):
        document.undo_stack.undo()
        assert document.revision == expected
        assert 0 <= state.selection.focus < len(document.experiment.lanes)
    assert not document.undo_stack.canUndo()
    for expected in history[1:]:
        document.undo_stack.redo()
        assert document.revision == expected


def test_each_drag_is_one_edit_and_one_that_ends_where_it_began_is_none(state):
    document = state.document
    for budgets in ([21, 30, 40], [50, 60], [70, 60]):
        document.set_dragging(True)
        for budget in budgets:
            document.edit(budget=budget)
        document.set_dragging(False)
    undone = []
    while document.undo_stack.canUndo():
        document.undo_stack.undo()
        undone.append(document.experiment.budget)
    assert undone == [40, 20]


def test_undoing_open_brings_back_the_file_and_its_unsaved_changes(state):
    document = state.document
    document.mark_saved("first.json")
    document.edit(budget=7)
    open_moons(state, path="second.json")
    assert (document.path, document.saved_experiment) == ("second.json", document.experiment)
    document.undo_stack.undo()
    assert (document.path, document.experiment.budget) == ("first.json", 7)
    assert document.saved_experiment.budget == 20
    assert document.dataset is None  # The moons must not be taken for the spirals.


def test_a_refused_edit_is_explained_and_leaves_nothing_to_undo(state, qtbot):
    with qtbot.waitSignal(state.messages.error_posted) as error:
        state.document.edit(budget=0)
    assert "udget" in error.args[0]
    assert not state.document.undo_stack.canUndo()


def test_the_focus_and_the_colours_stay_with_their_lanes(state):
    state.selection.set_focus(1)
    state.document.remove_lane(0)
    assert (state.selection.focus, state.document.colour_indices) == (0, (1, 2))
    state.document.add_lane(Lane("rbp"))
    assert (state.selection.focus, state.document.colour_indices) == (2, (1, 2, 7))


def test_undoing_the_held_out_share_leaves_the_held_out_chart(state):
    state.view.change(metric="holdout")
    assert state.document.experiment.holdout == 0.2
    state.document.undo_stack.undo()
    assert (state.document.experiment.holdout, state.view.options.metric) == (0, "cumulative")


def test_the_state_objects_have_no_attribute_that_an_outsider_could_set(state):
    for part in vars(state).values():
        public = {name: value for name, value in vars(part).items() if not name.startswith("_")}
        assert {type(value).__name__ for value in public.values()} <= {"SignalInstance"}, part
