import csv
import json
import os
import subprocess
import sys
import time

import pytest

from bmpa.cli.main import main
from bmpa.learners.user.plugin import example_plugin


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def study(line, *more):
    return main(["study", "--store", "kept", "--out", "runs.csv", *line.split(), *more])


def rows():
    with open("runs.csv", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_a_row_for_each_run_with_what_bmpa_run_gives(capsys, tmp_path):
    ranges = "--budget 25,50 --gamma 1,4 --repeats 2 --seed 5 --jobs 2 --out t.md --out t.tex"
    assert study(f"vehicle --learner bmpa-s --learner bmpa-r {ranges} --figures charts") == 0
    assert "reference" in capsys.readouterr().out
    assert len(rows()) == 16
    figures = sorted(path.name for path in (tmp_path / "charts").iterdir())
    assert figures == ["curves.png", "curves.svg", "heat.png", "heat.svg"]
    assert (tmp_path / "t.md").read_bytes().startswith(b"| data |")
    assert b"tabular" in (tmp_path / "t.tex").read_bytes()
    for row in rows()[::5]:
        flags = [f"--{name}={row[name]}" for name in ("learner", "budget", "gamma", "seed")]
        main(["run", "vehicle", "--json", *flags])
        alone = json.loads(capsys.readouterr().out)
        assert (int(row["mistakes"]), int(row["examples"])) == (alone["mistakes"], 846)
        assert float(row["seconds"]) > 0


def test_a_file_with_reading_flags_beside_built_in_data_and_a_plugin(tmp_path):
    lines = (f"{'ab'[i % 2]};{i % 2 + i / 99};{'uvw'[i % 3]}\n" for i in range(60))
    (tmp_path / "mine.txt").write_text("kind;size;other\n" + "".join(lines), encoding="utf-8")
    line = "mine.txt moons --label kind --length 70 --budget 5 --param project=on,off --repeats 1"
    assert study(f"{line} --jobs 1 --plugin", str(example_plugin())) == 0
    assert [(r["data"], r["learner"], r["examples"], r["project"]) for r in rows()] == [
        (data, "fading", examples, project)
        for data, examples in (("mine.txt", "60"), ("moons", "70"))
        for project in ("True", "False")
    ]
    assert int(rows()[0]["mistakes"]) < 15


def test_a_plugins_file_never_runs_in_this_process(tmp_path):
    source = (
        "import os\n"
        "with open('pids', 'a') as file: print(os.getpid(), file=file)\n"
        "def cost(examples, weights, ages, gram): return -ages\n"
    )
    (tmp_path / "mine.py").write_text(source, encoding="utf-8")
    assert study("moons --length 50 --budget 5 --repeats 2 --jobs 1 --plugin mine.py") == 0
    assert [row["learner"] for row in rows()] == ["mine", "mine"]
    assert str(os.getpid()) not in (tmp_path / "pids").read_text(encoding="utf-8").split()


def test_failed_runs_are_reported_and_the_rest_are_written(capsys):
    flags = "--learner bmpa-s --kernel polynomial --scale none --gamma 1e-6,1e12 --param degree=10"
    assert study(f"vehicle {flags} --repeats 1") == 1
    assert "1 of 2 runs failed: bmpa-s: the kernel overflows" in capsys.readouterr().err
    assert [bool(row["mistakes"]) for row in rows()] == [True, False]


@pytest.mark.parametrize(
    ("line", "word"),
    [
        ("vehicel", "vehicle"),
        ("vehicle --budget 5,x", "budget"),
        ("vehicle --param cap", "NAME=VALUES"),
        ("vehicle --param cup=1", "cup"),
        ("vehicle --jobs 0", "jobs"),
        ("vehicle --repeats 0", "repeats"),
        ("vehicle --label x", "built in"),
        ("vehicle --out runs.xlsx", ".csv"),
        ("vehicle --out nowhere/runs.csv", "cannot write"),
    ],
)
def test_bad_input_is_refused_before_any_work(line, word, capsys, tmp_path):
    assert study(line) == 1
    (message,) = capsys.readouterr().err.splitlines()
    assert word in message
    assert not list(tmp_path.iterdir())


def test_it_will_not_write_over_its_data(tmp_path, capsys):
    (tmp_path / "runs.csv").write_text("1,a\n2,b\n", encoding="utf-8")
    assert study("runs.csv") == 1
    assert "input" in capsys.readouterr().err


def test_a_killed_study_loses_no_finished_run(tmp_path, capsys):
    line = "segment --learner bmpa-s --budget 50 --jobs 1 --repeats"
    command = [sys.executable, "-m", "bmpa", "study", "--store", "kept", *line.split(), "5000"]
    with subprocess.Popen(command) as process:
        while len(list(tmp_path.glob("kept/*/*/[!.]*.json"))) < 3 and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    kept = len(list(tmp_path.glob("kept/*/*/[!.]*.json")))
    assert study(f"{line} {kept + 2}") == 0
    assert f"recalled {kept} run" in capsys.readouterr().err
    assert len(rows()) == kept + 2
