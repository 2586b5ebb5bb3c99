import json
import shlex
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from bmpa import (
    BmpaError,
    DataSource,
    Event,
    Experiment,
    Lane,
    ReadOptions,
    load_plugin,
    run_experiment,
    save_experiment,
)
from bmpa.cli.main import main
from bmpa.cli.recipes import as_command, as_python, why_flags_cannot_hold
from bmpa.learners.registry import LEARNERS
from bmpa.learners.user.plugin import example_plugin, register_plugin

SPIRALS = Experiment(DataSource("spirals", 300, 0.1), (Lane("bmpa-o"), Lane("bmpa-p")), 12, 10 / 3)
POINTS = tuple((np.float64(i % 7 / 7), -i / 30, i % 2) for i in range(30))
CAPPED = Lane("bmpa-p", {"cap": 0.25, "budget": 5})
IN_FLAGS = {
    "plain": SPIRALS,
    "stream": replace(SPIRALS, order="class", seed=7, limit=450, passes=2, scale="minmax"),
    "held out": replace(SPIRALS, holdout=0.2, kernel="polynomial", gamma=2.0**-20),
    "one lane's own": replace(SPIRALS, lanes=(Lane("ogd", {"step": 0.5}), CAPPED)),
    "lanes that differ": replace(SPIRALS, lanes=(Lane("bmpa-p"), CAPPED)),
    "a switch": replace(SPIRALS, lanes=(Lane("bkogd", {"store_all": True}),)),
}
BEYOND_FLAGS = {
    "drawing": replace(SPIRALS, data=DataSource("drawing", points=POINTS)),
    "events": replace(SPIRALS, events=(Event("point", 5, 1, (0.5, -1.0)), Event("budget", 90, 4))),
}


def figures(results):
    names = "learner", "examples", "mistakes", "projection_error", "holdout_error", "params"
    dicts = (result if isinstance(result, dict) else vars(result) for result in results)
    return [[each[name] for name in names] for each in dicts]


def by_command(text, capsys):
    results = []
    for line in text.splitlines():
        capsys.readouterr()
        program, *arguments = shlex.split(line)
        assert (program, main([*arguments, "--json"])) == ("bmpa", 0)
        printed = json.loads(capsys.readouterr().out)
        results += printed.get("lanes", [printed])
    return figures(results)


def by_python(code):
    exec(code, scope := {})
    return figures(scope["results"])


def on_file(name, **reading):
    return Experiment(DataSource(name, reading=ReadOptions(**reading)))


def test_the_command_and_the_python_keep_the_encoding(capsys):
    trees = Path(__file__).parents[1] / "fixtures" / "trees-cp1250.csv"
    experiment = on_file(str(trees), label="gałąź", encoding="cp1250")
    expected = figures(run_experiment(experiment))
    assert by_command(as_command(experiment, windows=False).text, capsys) == expected
    assert by_python(as_python(experiment)) == expected


@pytest.mark.parametrize("experiment", IN_FLAGS.values(), ids=IN_FLAGS)
def test_the_command_and_the_python_give_the_experiments_numbers(experiment, capsys):
    expected = figures(run_experiment(experiment))
    assert by_command(as_command(experiment, windows=False).text, capsys) == expected
    assert by_python(as_python(experiment)) == expected


def test_lanes_share_a_command_unless_their_settings_differ():
    assert "\n" not in as_command(IN_FLAGS["one lane's own"]).text
    apart = as_command(IN_FLAGS["lanes that differ"])
    assert len(apart.text.splitlines()) == 2 and "each lane" in apart.description


@pytest.mark.parametrize("name", BEYOND_FLAGS)
def test_what_flags_cannot_hold_needs_a_saved_file(name, tmp_path, capsys):
    experiment = BEYOND_FLAGS[name]
    with pytest.raises(BmpaError, match=name):
        as_command(experiment)
    save_experiment(experiment, path := str(tmp_path / "my run.bmpa.json"))
    expected = figures(run_experiment(experiment))
    assert by_command(as_command(experiment, path, windows=False).text, capsys) == expected
    assert by_python(as_python(experiment)) == expected


def test_files_and_reading_choices_work_from_any_folder(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, count in (("it's $data é.csv", 60), ("-test.csv", 25)):
        rows = (f"{i % 7}\t{'xyz'[i * i % 3]}\t{i % 5}\t{i % 2}\n" for i in range(count))
        (tmp_path / name).write_text("a\t-my kind\tb\tc\n" + "".join(rows), encoding="utf-8")
    experiment = on_file("it's $data é.csv", label="-my kind", separator="\t", header=True)
    experiment = replace(experiment, test=replace(experiment.data, name="-test.csv"))
    expected = figures(run_experiment(experiment))
    command, code = as_command(experiment, windows=False).text, as_python(experiment)
    monkeypatch.chdir(tmp_path.parent)
    assert by_command(command, capsys) == by_python(code) == expected
    assert "test file" in why_flags_cannot_hold(replace(experiment, test=DataSource("-test.csv")))


@pytest.mark.parametrize("events", [(), (Event("flip", 20, 10),)])
def test_the_command_and_the_python_load_a_plugin(events, tmp_path, capsys):
    name = load_plugin(example_plugin()).name
    experiment = replace(SPIRALS, lanes=(Lane("bmpa-s"), Lane(name)), events=events)
    expected, code = figures(run_experiment(experiment)), as_python(experiment)
    save_experiment(experiment, path := str(tmp_path / "e.bmpa.json"))
    command = as_command(experiment, path if events else None, windows=False).text
    del LEARNERS[name]
    assert by_command(command, capsys) == expected
    del LEARNERS[name]
    assert by_python(code) == expected


def test_a_plugin_that_the_window_renamed_has_its_own_name_again(tmp_path):
    load_plugin(example_plugin())
    second = register_plugin(shutil.copy(example_plugin(), tmp_path), may_rename=True)
    experiment = replace(SPIRALS, lanes=(Lane(second.name),))
    assert second.name == "fading-2"
    assert "--learner fading " in as_command(experiment, windows=False).text
    assert "Lane('fading')" in as_python(experiment)


@pytest.mark.skipif(not shutil.which("sh"), reason="needs a POSIX shell")
def test_a_real_shell_hands_over_each_word_as_it_is():
    label = "a 'b' \"c\" $HOME `d` * ; \\"
    command = as_command(on_file("x.csv", label=label), windows=False).text
    script = f"bmpa() {{ printf '%s\\n' \"$@\"; }}; {command}"
    done = subprocess.run(["sh", "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[-2:] == ["--label", label]


@pytest.mark.parametrize(
    ("label", "written", "powershell"),
    [
        ("kind", "--label kind", False),
        ("it's a & b", '--label "it\'s a & b"', False),
        ("a,b", '--label "a,b"', False),
        ("-a.b", '"--label=-a.b"', False),
        ("it's $5", "--label 'it''s $5'", True),
        ("%PATH%", "--label '%PATH%'", True),
    ],
)
def test_quoting_for_windows(label, written, powershell):
    command = as_command(on_file("x.csv", label=label), windows=True)
    assert command.text.endswith(written)
    assert ("PowerShell" in command.description) == powershell


@pytest.mark.parametrize("label", ['a "b"', "a\nb", "a b\\"])
def test_what_windows_shells_disagree_on_needs_a_saved_file(label):
    assert why_flags_cannot_hold(on_file("x.csv", label=label), windows=True)
    assert not why_flags_cannot_hold(on_file("x.csv", label=label), windows=False)
