import pickle
import subprocess
import sys

import numpy as np
import psutil
import pytest

from bmpa import DataSource, Experiment, Lane, run_experiment
from bmpa.errors import BmpaError, Cancelled
from bmpa.learners.registry import LEARNERS, families, spec_of
from bmpa.learners.user import plugin_process
from bmpa.learners.user.plugin import example_plugin, load_plugin, register_plugin
from bmpa.run.results import finish_lane
from bmpa.run.stream import open_stream

HEAD = "import numpy as np\ndef cost(examples, weights, ages, gram):\n"
RNG = np.random.RandomState(0)
X = RNG.uniform(-1, 1, (300, 3))
Y = (X[:, 0] > 0) + (X[:, 1] > 0).astype(np.int32)
PARAMS = {"budget": 12, "gamma": 2}


@pytest.fixture
def load(tmp_path):
    def load(text, name="mine"):
        (tmp_path / f"{name}.py").write_text(text, encoding="utf-8")
        return load_plugin(tmp_path / f"{name}.py")

    return load


@pytest.mark.parametrize(
    ("name", "costs"),
    [
        ("bmpa-o", "-ages"),
        ("bmpa-o", "[np.inf] * len(ages)"),
        ("bmpa-s", "(weights**2).sum(axis=1)"),
        ("bmpa-p", "(weights**2).sum(axis=1) / np.linalg.inv(gram).diagonal()"),
    ],
)
def test_the_papers_rules_written_as_plugins_equal_the_built_in_ones(load, name, costs):
    mine = load(f"{HEAD}    return {costs}").create(PARAMS, X, 3)
    theirs = spec_of(name).create(PARAMS, X, 3)
    mine.warm_up()
    for part, budget in ((slice(100), 5), (slice(100, 200), 20), (slice(200, None), 1)):
        np.testing.assert_allclose(mine.learn(X[part], Y[part]), theirs.learn(X[part], Y[part]))
        np.testing.assert_allclose(mine.set_budget(budget), theirs.set_budget(budget))
        mine = pickle.loads(pickle.dumps(mine.copy()))


def test_at_equal_memory_a_copy_of_rule_p_ties_with_it(load):
    load(f"{HEAD}    return (weights**2).sum(axis=1) / np.linalg.inv(gram).diagonal()")
    mine, theirs = run_experiment(Experiment("segment", ["mine", "bmpa-p"], memory="8kB"))
    assert mine.params["budget"] == theirs.params["budget"] == 25
    assert (mine.mistakes, mine.memory_bytes) == (theirs.mistakes, theirs.memory_bytes)
    assert mine.over_memory_at is None


def test_the_rule_sees_the_stored_examples_oldest_first_with_their_gram_matrix(load):
    checks = """
    distances = ((examples[:, None] - examples) ** 2).sum(axis=2)
    assert np.allclose(gram, np.exp(-2 * distances)) and weights.shape == (13, 3)
    assert ages[-1] == 0 and (np.diff(ages) < 0).all()
    return np.append(examples[:-1, 0], np.nan)"""
    learner = load(HEAD + checks).create(PARAMS, X, 3)
    learner.learn(X, Y)
    assert np.sort(learner.support().points[:, 0])[1] > 0.5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "    return (", "line 3: SyntaxError"),
        ("\0", "line 1: "),
        ("\nimport no_such_module", "line 2: ModuleNotFoundError"),
        ("import sys\nsys.exit(3)", "line 2: SystemExit: 3"),
        ("x = 1", "must define the function cost"),
        ("\ndef cost(weights): pass", r"line 2: the function must be cost\(examples"),
        (HEAD + "    return helper()\ndef helper():\n    return 1 / 0", "line 5: ZeroDivision"),
        (HEAD + "    return np.linalg.inv(0 * gram)", "line 3: LinAlgError"),
        (HEAD + "    raise SystemExit", "line 3: SystemExit$"),
        (HEAD + "    raise ValueError('two\\nlines')", "line 3: ValueError: two lines"),
        (HEAD + "    weights[0] = 0", "line 3: .*read-only"),
        (HEAD + "    return weights", r"line 2: .*13 numbers.*shape \(13, 3\)"),
        (HEAD + "    pass", "line 2: .*NoneType"),
        (HEAD + "    return ['a'] * 13", "line 2: .*str"),
        (HEAD + "    return ages * 1j", "line 2: .*complex"),
        (HEAD + "    return ages * np.nan", "line 2: .*NaN"),
    ],
)
def test_any_error_is_one_line_with_its_file_and_line(load, text, message):
    with pytest.raises(BmpaError, match=rf"^mine\.py.*{message}"):
        load(text).create(PARAMS, X, 3).learn(X, Y)


def test_reloading_replaces_a_rule_unless_the_new_one_is_broken(load):
    load(f'"""First."""\n{HEAD}    return ages')
    second = load(f'"""Second."""\n{HEAD}    return ages')
    with pytest.raises(BmpaError):
        load("(")
    assert families()["Your rules"] == [second]
    assert (second.name, second.summary) == ("mine", "Second.")


def test_names_that_are_taken_and_missing_files_are_refused(load, tmp_path):
    with pytest.raises(BmpaError, match="built-in"):
        load("raise SystemExit", "bmpa-p")
    load_plugin(example_plugin())
    with pytest.raises(BmpaError, match="same name"):
        load(HEAD + "    return ages", "fading")
    with pytest.raises(BmpaError, match="cannot read"):
        load_plugin(tmp_path / "absent.py")


def test_the_shipped_example_learns():
    spec = load_plugin(example_plugin())
    assert spec.plugin == str(example_plugin().resolve())
    assert (spec.create(PARAMS, X, 3).learn(X, Y).prediction != Y).mean() < 0.3


@pytest.fixture
def register(tmp_path):
    def register(text, name="mine", progress=None):
        (tmp_path / f"{name}.py").write_text(text, encoding="utf-8")
        return register_plugin(tmp_path / f"{name}.py", progress)

    return register


@pytest.fixture
def lane():
    """Return the stream and the plan of a short lane, for the learner with this name."""

    def lane(name):
        stream = open_stream(Experiment(DataSource("spirals", 300), (Lane(name),), budget=5))
        return stream, stream.experiment.plan(Lane(name))

    return lane


def writes_its_pid(path):
    return f"import os\nwith open({str(path)!r}, 'a') as file: print(os.getpid(), file=file)\n"


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_registered_rule_runs_only_in_child_processes(register, lane, tmp_path):
    pids = tmp_path / "pids"
    spec = register(f'"""Mine."""\n{writes_its_pid(pids)}{HEAD}    print("hi"); return -ages')
    assert spec_of("mine") is spec and spec.summary == "Mine."
    summary, trace, _ = finish_lane(*lane("mine"))
    built_in, built_in_trace, _ = finish_lane(*lane("bmpa-o"))
    assert summary.mistakes == built_in.mistakes
    np.testing.assert_array_equal(trace.record.removed, built_in_trace.record.removed)
    with pytest.raises(BmpaError, match="only in a process of its own"):
        pickle.loads(pickle.dumps(spec)).create(PARAMS, X, 3)
    ran_in = [int(pid) for pid in pids.read_text().split()]
    assert len(ran_in) == 2 and all(map(is_gone, ran_in))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "    return (", ", line 3: SyntaxError"),
        ("\ndef cost(weights): pass", r", line 2: the function must be cost\(examples"),
        ("\ninput()", ", line 2: EOFError"),
        ("\nwhile True: pass", ", line 2: .* did not answer within 1 seconds"),
        ("import time\ntime.sleep(1000)", ", line 2: .* did not answer"),
        ("import re\nre.match('(a*)*b', 'a' * 99)", ", line 2: .* did not answer"),  # holds the GIL
        ("import os\nos._exit(3)", ": .* exit code 3"),
        ("import os\nos.abort()", r"(, line 2: the file crashed|: .* exit code)"),
    ],
)
def test_a_file_that_fails_hangs_or_exits_is_not_registered(register, monkeypatch, text, message):
    if "did not answer" in message:
        monkeypatch.setattr(plugin_process, "LOAD_SECONDS", 1.0)
    with pytest.raises(BmpaError, match=rf"^règle\.py{message}"):
        register(text, "règle")
    assert "règle" not in LEARNERS


def test_the_time_limit_is_for_each_call_and_not_for_the_whole_lane(register, lane, monkeypatch):
    slow_then_stuck = """
    cost.calls += 1
    time.sleep(0.1 if cost.calls < 25 else 0)
    while cost.calls == 30: pass
    return -ages
import time
cost.calls = 0"""
    register(HEAD + slow_then_stuck)
    monkeypatch.setattr(plugin_process, "RULE_SECONDS", 2.0)
    with pytest.raises(BmpaError, match=r"^mine\.py, line 6: .* did not answer within 2 seconds"):
        finish_lane(*lane("mine"))


def test_cancelling_ends_the_child(register, tmp_path):
    pids = tmp_path / "pids"

    def cancel_once_it_runs(_):
        if pids.exists() and pids.read_text():
            raise Cancelled

    with pytest.raises(Cancelled):
        register(writes_its_pid(pids) + "while True: pass", progress=cancel_once_it_runs)
    assert is_gone(int(pids.read_text()))


def test_the_child_dies_with_its_parent_and_does_not_run_the_main_program(tmp_path):
    # The rule's name is that of a standard module, which the child must not find instead.
    rule = tmp_path / "random.py"
    rule.write_text("import os\nprint(os.getpid(), flush=True)\nwhile True: pass")
    program = tmp_path / "program" / "main.py"
    program.parent.mkdir()
    program.write_text(
        "import sys\nprint('main', file=sys.stderr, flush=True)\n"
        "from bmpa.learners.user import plugin, plugin_process\n"
        "plugin_process.LOAD_SECONDS = 1000\nplugin.register_plugin('random.py')\n"
    )
    with subprocess.Popen(
        [sys.executable, program], cwd=tmp_path, stderr=subprocess.PIPE
    ) as parent:
        try:
            assert parent.stderr.readline().strip() == b"main"
            assert psutil.pid_exists(int(parent.stderr.readline()))
        finally:
            parent.kill()
        # The child holds this pipe too, so it closes only once the child has exited.
        assert parent.communicate(timeout=60)[1] == b""
