import json
from pathlib import Path

import pytest

from bmpa.cli.main import main
from bmpa.data.catalogue import CATALOGUE
from bmpa.formats.experiment_file import Document, save_document
from bmpa.learners.registry import LEARNERS
from bmpa.run.experiment import Experiment, Lane
from bmpa.run.stream import open_stream

FIXTURES = Path(__file__).parents[1] / "fixtures"


def run_json(capsys, *arguments):
    assert main(["run", *map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_json_and_predictions_tell_the_same_reference_count(capsys, tmp_path):
    flags = "--learner bmpa-p --budget 100 --gamma 4 --kernel gaussian --order file --scale minmax"
    report = run_json(capsys, "segment", *flags.split(), "--predictions", tmp_path / "p.txt")
    assert (report["learner"], report["examples"], report["mistakes"]) == ("bmpa-p", 2310, 185)
    assert (report["mistake_rate"], report["support_size"]) == (185 / 2310, 100)
    assert report["seconds"] > 0
    stream = open_stream(Experiment("segment", order="file"))
    guesses = (tmp_path / "p.txt").read_text(encoding="utf-8").splitlines()
    assert sum(stream.classes[y] != g for y, g in zip(stream.y, guesses, strict=True)) == 185


def test_params_limit_and_holdout(capsys):
    flags = "--param cap=1/4 --param project=off --param budget=9 --limit 6000 --holdout 0.1"
    report = run_json(capsys, "moons", *flags.split())
    assert (report["examples"], report["support_size"]) == (6000, 9)
    assert (report["params"]["cap"], report["params"]["project"]) == (0.25, False)
    assert 0 < report["holdout_error"] < 0.5


def test_a_saved_experiment_reports_each_lane(capsys):
    name = "version-1-drawing.bmpa.json"
    expected = json.loads((FIXTURES / "version-1-mistakes.json").read_text(encoding="utf-8"))[name]
    assert [lane["mistakes"] for lane in run_json(capsys, FIXTURES / name)["lanes"]] == expected


def test_a_saved_experiment_never_runs_code_unasked(capsys, tmp_path):
    rule, mark = tmp_path / "unasked.py", tmp_path / "ran"
    rule.write_text(f"open({str(mark)!r}, 'w').close()\ncost = lambda e, w, a, g: -a", "utf-8")
    experiment = Experiment("moons", (Lane("unasked"),), limit=300)
    save_document(Document(experiment, plugins={"unasked": str(rule)}), tmp_path / "e.json")
    assert main(["run", str(tmp_path / "e.json")]) == 1
    assert "--plugin" in capsys.readouterr().err
    assert not mark.exists()
    assert run_json(capsys, tmp_path / "e.json", "--plugin", rule)["learner"] == "unasked"


def test_the_table_names_each_learner(capsys):
    assert main(["run", "vehicle", "--learner", "mpa", "--learner", "bmpa-o"]) == 0
    rows = capsys.readouterr().out.splitlines()
    assert [row.split()[0] for row in rows[-3:]] == ["learner", "mpa", "bmpa-o"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("spiral", "spirals"),
        ("moons --learner bmpa", "no learner"),
        ("moons --budget 0", "budget"),
        ("moons --budget 2.5", "budget"),
        ("moons --gamma -1", "gamma"),
        ("moons --gamma inf", "gamma"),
        ("moons --param nothing=1", "nothing"),
        ("moons --param cap", "NAME=VALUE"),
        ("moons --limit 0", "limit"),
        ("moons --seed -3", "seed"),
        ("moons --noise 2", "noise"),
        ("moons --order sideways", "order"),
        ("letter --length 5", "generated"),
        ("moons --predictions no/such/folder/p.txt", "cannot write"),
    ],
)
def test_bad_input_is_one_line_that_names_the_cause(capsys, arguments, cause):
    try:
        status = main(["run", *arguments.split()])
    except SystemExit as stop:
        status = stop.code
    printed = capsys.readouterr()
    assert status != 0
    assert not printed.out
    assert cause in printed.err
    assert len(printed.err.splitlines()) == 1


def test_the_data_is_not_overwritten_by_predictions(capsys, tmp_path):
    data = tmp_path / "d.csv"
    data.write_bytes((FIXTURES / "plants.csv").read_bytes())
    assert main(["run", str(data), "--predictions", str(data)]) == 1
    assert data.read_bytes() == (FIXTURES / "plants.csv").read_bytes()


def test_list_names_every_learner_parameter_and_data_set(capsys):
    assert main(["list"]) == 0
    listing = capsys.readouterr().out
    params = [param.name for spec in LEARNERS.values() for param in spec.params]
    assert [name for name in (*LEARNERS, *CATALOGUE, *params) if name not in listing] == []


def test_gaps_filled_in_a_test_file_are_said(capsys, tmp_path):
    (tmp_path / "test.csv").write_text("length;kind;width;mass\n3;fern;;50\n5;reed;2;70\n", "utf-8")
    flags = ["--label", "kind", "--test", str(tmp_path / "test.csv")]
    assert main(["run", str(FIXTURES / "plants.csv"), *flags]) == 0
    printed = capsys.readouterr()
    assert "held-out error" in printed.out
    assert "In test.csv" in printed.err


def test_a_plugin_joins_the_race_and_its_failure_spares_the_others(capsys, tmp_path):
    rule = tmp_path / "noisy.py"
    rule.write_text("print('hi')\ndef cost(e, w, a, g):\n    print(a); return 1 / 0\n", "utf-8")
    flags = ["--learner", "bmpa-s", "--plugin", str(rule), "--json"]
    assert main(["run", "german", *flags]) == 1
    printed = capsys.readouterr()
    assert [lane["learner"] for lane in json.loads(printed.out)["lanes"]] == ["bmpa-s"]
    assert "noisy.py, line 3" in printed.err
    assert main(["run", "german", *flags, "--predictions", str(rule)]) == 1
    assert "an input" in capsys.readouterr().err


def test_the_sources_own_spellings_are_understood(capsys):
    flags = "--learner ogd --param schedule=1/sqrt(t) --param kernel=linear"
    assert run_json(capsys, "german", *flags.split())["params"]["schedule"] == "sqrt"
