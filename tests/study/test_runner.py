import socket

import pytest

from bmpa.errors import BmpaError, Cancelled
from bmpa.run.results import run_experiment
from bmpa.study.executors import LocalExecutor
from bmpa.study.runner import Runner, run_study
from bmpa.study.store import Store
from bmpa.study.trials import Planner
from oracles.studies import numbers, small_study


def runner_for(study, store):
    return Runner(Planner().trials(study.experiments()), store)


@pytest.mark.parametrize("data", ["vehicle", "spirals"])
def test_any_number_of_workers_gives_what_a_single_run_does(data, tmp_path):
    study = small_study(data=data)
    one, three = (run_study(study, LocalExecutor(n), Store(tmp_path / str(n))) for n in (1, 3))
    assert numbers(one) == numbers(three)
    assert one.finished == 8
    for cell in one.cells:
        for seed, run in cell.runs.items():
            (alone,) = run_experiment(cell.trials[seed].experiment)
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
    whole = run_study(small_study(), store=Store(tmp_path / "other"))
    assert numbers(resumed.run(LocalExecutor())) == numbers(whole)
    assert runner_for(small_study(), Store(store.folder, fresh=True)).recalled == 0


@pytest.mark.parametrize("damage", [b"", b'{"examples": 1', b"[]", b"\xff\x00", None])
def test_a_damaged_entry_is_run_again(store, damage):
    before = run_study(small_study(), store=store)
    entry = next(store.folder.rglob("*.json"))
    entry.write_bytes(entry.read_bytes().replace(b"150", b'"x"') if damage is None else damage)
    runner = runner_for(small_study(), store)
    assert runner.recalled == 7
    assert numbers(runner.run(LocalExecutor())) == numbers(before)


def test_a_store_that_cannot_be_written_only_says_so(store):
    store.folder.touch()
    assert run_study(small_study(), store=store).finished == 8
    assert "not kept" in store.trouble


def test_a_rule_that_fails_or_crashes_sinks_only_its_own_runs(rule, store):
    learners = (
        "bmpa-o",
        rule("os._exit(7)", "crashes"),
        rule("return 1 / 0", "raises"),
        rule("print('noise', end=''); return -ages", "oldest"),
    )
    results = run_study(small_study(learners, repeats=1, budget="5"), LocalExecutor(1), store)
    built_in, crashes, raises, oldest = results.cells
    assert "exit code 7" in crashes.failures[0]
    assert "raises.py, line 3: ZeroDivisionError" in raises.failures[0]
    assert oldest.runs[0].curve == built_in.runs[0].curve
    assert len(list(store.folder.rglob("*.json"))) == 2


def test_cancelling_ends_a_rule_that_hangs(rule, store, tmp_path):
    psutil, mark = pytest.importorskip("psutil"), tmp_path / "pid"
    hang = f"print(os.getpid(), file=open({str(mark)!r}, 'w'), flush=True)\n    while True: pass"

    def stop_once_stuck(_):
        if mark.exists() and mark.stat().st_size:
            raise Cancelled

    with pytest.raises(Cancelled):
        runner_for(small_study([rule(hang)]), store).run(LocalExecutor(1), stop_once_stuck)
    assert not psutil.pid_exists(int(mark.read_bytes()))


def test_a_dask_cluster_gives_the_same_numbers(rule, store, tmp_path):
    distributed = pytest.importorskip("distributed")
    from bmpa.study.cluster import DaskExecutor

    study = small_study(("bmpa-r", rule("return -ages"), rule("return 1 / 0", "raises")))
    local = run_study(study, LocalExecutor(1), Store(tmp_path / "local"))
    (tmp_path / "mine.py").unlink()  # a worker has none of the user's files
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
    assert (remote.finished, len(remote.failures)) == (8, 4)
    assert numbers(remote) == numbers(local)


def test_a_scheduler_that_does_not_answer(store):
    pytest.importorskip("distributed")
    from bmpa.study.cluster import DaskExecutor

    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        executor = DaskExecutor(f"tcp://127.0.0.1:{deaf.getsockname()[1]}", timeout=0.2)
        with pytest.raises(BmpaError, match="no Dask scheduler answers"):
            run_study(small_study(), executor, store)
