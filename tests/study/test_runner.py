import os
import socket
import subprocess
import sys
import time

import pytest

from bmpa import run_experiment
from bmpa.errors import BmpaError, Cancelled
from bmpa.learners.user import plugin_process
from bmpa.study.executors import LocalExecutor
from bmpa.study.run_store import RunStore
from bmpa.study.runner import StudyRunner
from bmpa.study.study_stages import run_study
from bmpa.study.trial_planner import TrialPlanner
from oracles.studies import repeatable_numbers, small_study


def runner_for(study, store):
    return StudyRunner(TrialPlanner().trials(study.experiments()), store)


@pytest.mark.parametrize("data", ["vehicle", "spirals"])
def test_any_number_of_workers_gives_what_a_single_run_does(data, tmp_path):
    study = small_study(data=data)
    one, three = (run_study(study, LocalExecutor(n), RunStore(tmp_path / str(n))) for n in (1, 3))
    assert repeatable_numbers(one) == repeatable_numbers(three)
    assert one.finished == 8
    for setting in one.settings:
        for seed, run in setting.runs.items():
            (alone,) = run_experiment(setting.trials[seed].experiment)
            assert (run.mistakes, run.curve[-1]) == (alone.mistakes, alone.mistakes)
            assert run.projection_error == alone.projection_error


def test_a_cancelled_study_resumes_where_it_stopped(store, tmp_path):
    def stop_at_three(runner):
        if len(runner.outcomes) == 3:
            assert runner.seconds_left() > 0
            raise Cancelled

    with pytest.raises(Cancelled):
        runner_for(small_study(), store).run(LocalExecutor(1), stop_at_three)
    resumed = runner_for(small_study(), store)
    assert resumed.recalled == 3
    whole = run_study(small_study(), store=RunStore(tmp_path / "other"))
    assert repeatable_numbers(resumed.run(LocalExecutor())) == repeatable_numbers(whole)
    assert runner_for(small_study(), RunStore(store.folder, fresh=True)).recalled == 0


@pytest.mark.parametrize("damage", [b"", b'{"examples": 1', b"[]", b"\xff\x00", None])
def test_a_damaged_entry_is_run_again(store, damage):
    before = run_study(small_study(), store=store)
    entry = next(store.folder.rglob("*.json"))
    entry.write_bytes(entry.read_bytes().replace(b"150", b'"x"') if damage is None else damage)
    runner = runner_for(small_study(), store)
    assert runner.recalled == 7
    assert repeatable_numbers(runner.run(LocalExecutor())) == repeatable_numbers(before)


def test_a_store_that_cannot_be_written_only_says_so(store):
    store.folder.touch()
    assert run_study(small_study(), store=store).finished == 8
    assert "not kept" in store.warning


def test_a_rule_that_fails_or_crashes_fails_only_its_own_runs(rule, store):
    learners = (
        "bmpa-o",
        rule("os._exit(7)", "crashes"),
        rule("return 1 / 0", "raises"),
        rule("print('noise', end=''); return -ages", "oldest"),
    )
    results = run_study(small_study(learners, repeats=1, budget="5"), LocalExecutor(1), store)
    built_in, crashes, raises, oldest = results.settings
    assert crashes.failures[0] == "crashes.py: the rule's process ended with exit code 7"
    assert "raises.py, line 3: ZeroDivisionError" in raises.failures[0]
    assert oldest.runs[0].curve == built_in.runs[0].curve
    assert len(list(store.folder.rglob("*.json"))) == 2


def hanging_body(pid_file):
    """Return the body of a rule that writes its process's id to the file, and then loops."""
    write = f"print(os.getpid(), file=open({str(pid_file)!r}, 'w'), flush=True)"
    return f"{write}\n    while True: pass"


def has_content(file):
    return file.exists() and file.stat().st_size > 0


def test_a_rule_that_hangs_holds_up_no_other_learner_and_cancel_ends_it(rule, store, tmp_path):
    psutil = pytest.importorskip("psutil")
    pid_file = tmp_path / "pid"
    runner = runner_for(small_study([rule(hanging_body(pid_file)), "bmpa-s"]), store)

    def cancel_once_the_others_are_done(runner):
        if has_content(pid_file) and len(runner.outcomes) >= 4:
            raise Cancelled

    # If the rule held both threads, its runs would reach the time limit before the others end.
    with pytest.raises(Cancelled):
        runner.run(LocalExecutor(2), cancel_once_the_others_are_done)
    assert {trial.learner for trial in runner.outcomes} == {"bmpa-s"}
    assert not psutil.pid_exists(int(pid_file.read_bytes()))


def test_a_rule_that_hangs_with_the_gil_fails_at_the_time_limit(rule, store, monkeypatch):
    monkeypatch.setattr(plugin_process, "RULE_SECONDS", 2.0)
    study = small_study([rule("import re; re.match('(a*)*b', 'a' * 99)"), "bmpa-s"])
    results = run_study(study, LocalExecutor(1), store)
    assert results.finished == 4
    message = "mine.py, line 3: the rule was stopped, as it did not answer within 2 seconds"
    assert results.failures == [message] * 4


def test_a_worker_ends_when_its_parent_is_killed(rule, tmp_path):
    psutil = pytest.importorskip("psutil")
    pid_file = tmp_path / "pid"
    rule(hanging_body(pid_file))
    flags = ["--plugin", tmp_path / "mine.py", "--store", tmp_path / "kept"]
    command = [sys.executable, "-m", "bmpa", "study", "vehicle", "--jobs", "1", *flags]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as parent:
        while not has_content(pid_file) and parent.poll() is None:
            time.sleep(0.01)
        worker = psutil.Process(int(pid_file.read_bytes()))
        assert worker.pid != parent.pid
        parent.kill()

    def is_alive():
        try:
            return worker.is_running() and worker.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 30
    while is_alive() and time.monotonic() < deadline:
        time.sleep(0.01)
    if is_alive():
        worker.kill()
        pytest.fail("the worker outlived its parent")


SCRIPT = """
from bmpa import Experiment, Study, load_plugin, run_study
from bmpa.study.run_store import RunStore

print("started")
load_plugin("random.py")
study = Study([Experiment("vehicle", ["random"], budget=5, limit=30)], repeats=1)
print(run_study(study, store=RunStore("kept")).finished)
"""


def test_a_script_needs_no_main_guard_and_workers_ignore_its_folder(rule, tmp_path):
    rule("print('noise'); return -ages", "random")  # it must not be taken for Python's own random
    (tmp_path / "script.py").write_text(SCRIPT, encoding="utf-8")
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONSAFEPATH"}
    command = [sys.executable, "-P", "script.py"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.stdout.split() == ["started", "1"]
    assert set(done.stderr.split()) == {"noise"}


def test_a_dask_cluster_gives_the_same_numbers(rule, store, tmp_path):
    distributed = pytest.importorskip("distributed")
    psutil = pytest.importorskip("psutil")
    from bmpa.study.cluster import DaskExecutor

    (tmp_path / "draws.py").write_text("from numpy.random import rand", encoding="utf-8")
    at_random = rule("from draws import rand; return rand(len(ages))")
    study = small_study(("bmpa-r", at_random, rule("return 1 / 0", "raises")))
    local = run_study(study, LocalExecutor(1), RunStore(tmp_path / "local"))
    (tmp_path / "mine.py").unlink()  # a worker has none of the user's files
    (tmp_path / "draws.py").unlink()
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        host="127.0.0.1",
        protocol="tcp",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        local_directory=tmp_path / "dask",
    ) as cluster:
        remote = run_study(study, DaskExecutor(cluster.scheduler_address), store)
        for worker in cluster.workers.values():
            assert psutil.Process(worker.pid).children() == []
    assert (remote.finished, len(remote.failures)) == (8, 4)
    assert repeatable_numbers(remote) == repeatable_numbers(local)


def test_a_scheduler_that_does_not_answer(store):
    pytest.importorskip("distributed")
    from bmpa.study.cluster import DaskExecutor

    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        executor = DaskExecutor(f"tcp://127.0.0.1:{deaf.getsockname()[1]}", timeout=0.2)
        with pytest.raises(BmpaError, match="no Dask scheduler answers"):
            run_study(small_study(), executor, store)
