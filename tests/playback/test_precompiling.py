"""The child processes that fill the compile cache, and the inner functions that they share."""

import subprocess
import sys
from unittest import mock

import pytest

from bmpa.child_process import start_child
from bmpa.learners.compiler.jit import LazyFunction
from bmpa.learners.operations.draws import uniform
from bmpa.learners.registry import LEARNERS
from bmpa.playback import precompiling


@pytest.fixture
def started(tmp_path, monkeypatch):
    """The stamps of the children that would have been started, with an empty cache."""
    stamps = []
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(precompiling, "start_child", lambda job, stamp, stdin: stamps.append(stamp))
    monkeypatch.setattr(precompiling, "_opening_children", [])
    monkeypatch.setattr(precompiling, "_background_children", [])
    return stamps


def test_a_child_that_has_finished_once_is_not_started_again(started):
    precompiling.compile_other_learners()
    precompiling.compile_opening_learners()
    assert len(set(started)) == 3
    for stamp in started[1:]:
        stamp.touch()
    unfinished = started[0]
    started.clear()
    precompiling._opening_children.clear()
    precompiling.compile_opening_learners()
    precompiling.compile_other_learners()
    assert started == [unfinished]


def test_nothing_is_started_if_the_cache_cannot_be_written(started, tmp_path):
    (tmp_path / "cache").write_text("a file in the place of the folder", "utf-8")
    precompiling.compile_opening_learners()
    precompiling.compile_other_learners()
    assert started == []


@pytest.mark.parametrize("job", [precompiling._compile_steps, precompiling._compile_removals])
def test_a_child_leaves_its_stamp_when_it_has_finished(tmp_path, job):
    with start_child(job, tmp_path / "stamp", stdin=subprocess.PIPE) as child:
        assert child.wait() == 0
    assert (tmp_path / "stamp").exists()


def test_a_child_ends_without_a_stamp_when_its_parent_has_gone(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    with start_child(precompiling._compile_steps, tmp_path / "stamp", stdin=subprocess.PIPE):
        pass  # Leaving the block closes the pipe, as the parent's exit would, and waits.
    assert not (tmp_path / "stamp").exists()


def test_a_child_does_not_wait_on_its_standard_input(tmp_path):
    """On Windows that would hold up the loading of SciPy. Here it would hold up `input`."""
    code = (
        "import sys; from bmpa.playback.precompiling import _as_child\n"
        "with _as_child(sys.argv[1]): assert sys.stdin.read() == ''"
    )
    command = [sys.executable, "-c", code, tmp_path / "stamp"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as child:
        assert child.wait(60) == 0
    assert (tmp_path / "stamp").exists()


def test_lanes_wait_for_a_stuck_child_only_once(started, monkeypatch):
    waits = []

    def wait(seconds):
        waits.append(seconds)
        clock.monotonic.return_value += seconds
        raise subprocess.TimeoutExpired("child", seconds)

    clock = mock.Mock(**{"monotonic.return_value": 0.0})
    stuck = mock.Mock(poll=lambda: None, wait=wait)
    monkeypatch.setattr(precompiling, "time", clock)
    monkeypatch.setattr(precompiling, "start_child", lambda *_, stdin: stuck)
    precompiling.compile_opening_learners()
    for _ in range(3):
        precompiling.wait_for_opening_learners()
    assert waits == [30]


def test_every_learner_is_warmed_up_on_narrow_and_on_wide_data(monkeypatch):
    warmed = set()

    def note(spec, given, x, classes):
        warmed.add((spec.name, x.shape[1]))
        return create(LEARNERS["ogd"], {}, x, classes)  # which is quick to compile

    create = type(LEARNERS["ogd"]).create
    monkeypatch.setattr(type(LEARNERS["ogd"]), "create", note)
    precompiling._warm_up_every_learner()
    assert warmed == {(name, features) for name in LEARNERS for features in (2, 128)}


def test_an_inner_function_from_the_cache_gives_the_same_result(tmp_path, monkeypatch):
    expected = uniform(3, 4)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))

    def call_from_a_new_function():
        inner = LazyFunction(uniform.py_func)
        result = LazyFunction(lambda: inner(3, 4), cache=False)()
        return result, sum(inner.inner_dispatcher.stats.cache_hits.values())

    assert call_from_a_new_function() == (expected, 0)
    assert call_from_a_new_function() == (expected, 1)
