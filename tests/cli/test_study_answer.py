"""`--tune`, saved studies, and the commands and scripts that a study is copied as."""

import json
import re
import shlex
from dataclasses import replace
from pathlib import Path

import pandas
import pytest

from bmpa import BmpaError, Event, Experiment, Lane, Study, run_study, save_experiment
from bmpa.cli import recipes
from bmpa.cli.main import main
from bmpa.formats.session_file import SavedStudy
from bmpa.learners.user.plugin import example_plugin
from bmpa.study.run_store import RunStore
from bmpa.study.study_file import open_study, save_study

SAVED = Path(__file__).parents[1] / "fixtures" / "study-v1.bmpa-study.json"
BASE = Experiment("vehicle", ["bmpa-o", "bmpa-s"], budget=10, limit=100)
COMPARED = ["data", "learner", "budget", "gamma", "seed", "mistakes", "order"]


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    set_up = RunStore.__init__  # No run goes into the user's own store.
    monkeypatch.setattr(RunStore, "__init__", lambda store, *_: set_up(store, tmp_path / "kept"))


def runs_of(*arguments):
    assert main([*map(str, arguments), "--out", "runs.csv"]) == 0
    return pandas.read_csv("runs.csv")


def test_the_answer_comes_first_and_then_the_ranks(capsys):
    flags = "vehicle german --learner bmpa-s --learner rbp --limit 300 --budget 20 --repeats 5"
    assert main(["study", *flags.split(), "--reference", "rbp"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert lines[0].startswith("Smallest weight is best: its mistake rate is")
    assert "Each γ was tuned for the mistake rate, on other shuffles." in lines
    assert lines[lines.index("") + 1].split() == ["learner", "mean", "rank", "vehicle", "german"]
    assert [line.split()[1] for line in lines if "  reference" in line] == ["rbp", "rbp"]


@pytest.mark.parametrize(("flags", "reference"), [("", "rbp"), ("--reference best", "bmpa-s")])
def test_differences_are_from_the_first_learner_as_in_the_first_release(flags, reference):
    flags += " --learner rbp --learner bmpa-s --limit 300 --budget 20 --repeats 2 --out table.md"
    runs = runs_of("study", "vehicle", *flags.split())
    lines = Path("table.md").read_text(encoding="utf-8").splitlines()
    assert [line.split(" | ")[1] for line in lines if "| reference |" in line] == [reference]
    first_columns = (
        "data learner budget gamma seed examples mistakes mistake_rate seconds support_size "
        "memory_bytes projection_error holdout_error"
    )
    assert list(runs.columns[:13]) == first_columns.split()
    assert list(runs.columns[-3:]) == ["scale", "order", "error"]


def test_a_learner_that_cannot_start_in_one_memory_is_no_error(capsys):
    flags = "study segment --learner fogd --limit 100 --repeats 2 --gamma 1"
    assert main([*flags.split(), "--learner", "bmpa-o", "--memory", "1kB,16kB"]) == 0
    output = capsys.readouterr()
    assert "2 of 8 runs could not start: fogd does not fit in 1 kB" in output.err
    assert "Only Oldest fits in the memory at 1 kB." in output.out
    assert "failed" not in output.out
    assert main([*flags.split(), "--memory", "1kB"]) == 1
    assert "no learner fits in the memory" in capsys.readouterr().err


@pytest.mark.parametrize("saved", ["study.json", "experiment.json"])
def test_out_never_overwrites_a_saved_test_file_that_a_flag_replaced(saved, capsys):
    rows = "".join(f"{i % 7},{i % 2}\n" for i in range(30))
    for name in ("train.csv", "test.csv", "other.csv"):
        Path(name).write_text(rows, encoding="utf-8")
    experiment = Experiment("train.csv", test="test.csv")
    save_experiment(experiment, "experiment.json")
    save_study(SavedStudy((experiment,)), "study.json")
    assert main(["study", saved, "--test", "other.csv", "--out", "test.csv"]) == 1
    assert "test.csv" in capsys.readouterr().err
    assert Path("test.csv").read_text(encoding="utf-8") == rows


def test_a_comma_inside_brackets_belongs_to_its_value():
    shares = ["{0: 0.5, 1: 0.5}", "{0: 0.2, 1: 0.8}"]
    tree = "river:tree.HoeffdingTreeClassifier(grace_period=50, max_depth=3)"
    flags = "--learner river:imblearn.RandomOverSampler --limit 30 --repeats 1 --jobs 1"
    params = ["--param", f"classifier={tree}", "--param", f"desired_dist={','.join(shares)}"]
    runs = runs_of("study", "german", *flags.split(), *params)
    assert runs.desired_dist.tolist() == shares
    assert runs.classifier.tolist() == [tree] * 2


def test_no_figure_is_drawn_of_a_measure_that_no_learner_has():
    flags = "--learner river:dummy.PriorClassifier --limit 50 --repeats 2 --jobs 1 --figures charts"
    runs_of("study", "vehicle", *flags.split(), "--chart", "time", "--chart", "projection_error")
    assert {path.name for path in Path("charts").iterdir()} == {"time.png", "time.svg"}


def test_the_manuals_examples_run_and_its_table_is_what_they_print(capsys):
    page = (Path(__file__).parents[2] / "docs" / "studies.md").read_text(encoding="utf-8")
    for code in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(code, {})
    command = re.search(r"bmpa (study faults.csv.*?)\n\n", page, re.DOTALL)[1]
    assert main(command.replace("\\", "").split()) == 0
    printed = capsys.readouterr().out
    assert printed.startswith("BMPA-plus is best: its balanced accuracy")
    rows = {row[1]: row for row in map(str.split, printed.splitlines()) if "faults.csv" in row}
    stated = re.findall(r"^\| `(\S+)` \| (\d+) \| \S+ \| (\S+) \|", page, re.MULTILINE)
    assert len(stated) == 5
    for learner, budget, score in stated:
        assert rows[learner][4] == budget
        # Another processor may round differently, which can tip a near tie.
        assert float(rows[learner][7]) == pytest.approx(float(score), abs=1.5)


def test_run_tunes_as_a_study_does(capsys):
    flags = "vehicle --learner bmpa-s --learner ogd --budget 9 --limit 99 --tune --measure kappa"
    runs = runs_of("study", *flags.split(), "--repeats", 1)
    capsys.readouterr()
    assert main(["run", *flags.split(), "--json"]) == 0
    tuned, linear = json.loads(capsys.readouterr().out)["lanes"]
    assert (tuned["params"]["gamma"], tuned["mistakes"]) == (runs.gamma[0], runs.mistakes[0])
    assert "gamma" not in linear["params"]


def saved_with(**changes):
    content = json.loads(SAVED.read_bytes())
    content["study"] |= changes
    Path("mine.json").write_text(json.dumps(content), encoding="utf-8")
    return "mine.json"


def test_a_saved_study_is_tuned_only_if_it_says_so():
    untuned = saved_with(tune=False, ranges={})
    assert runs_of("study", untuned).gamma.nunique() == 1
    assert len(runs_of("study", SAVED, "--no-tune")) == 2 * len(runs_of("study", SAVED))


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"repeat": 2}, "has no field 'repeat'"),
        ({"bases": [{"data": {"name": "moons"}, "budgets": 5}]}, "has no field 'budgets'"),
        ({"bases": [{}] * 1001}, "1,000 experiments"),
        ({"ranges": {"gamma": "1," * 60_000}}, "limited to 100,000 characters"),
        ({"ranges": {"gamma": "1..2:1000," * 9000}}, "limited to 10,000 values"),
        ({"repeats": 1_000_000}, "limited to 200,000 runs"),
    ],
)
def test_a_study_file_that_is_misspelt_or_too_large_is_refused(changes, words, capsys):
    assert main(["study", saved_with(**changes)]) == 1
    assert words in capsys.readouterr().err


def test_a_saved_study_runs_and_flags_override_it(capsys):
    runs = runs_of("study", SAVED)
    assert "kappa" in capsys.readouterr().out.splitlines()[0]
    assert runs.memory.tolist() == [2000, 4000] * 2 and set(runs.gamma) <= {1, 4}
    assert (set(runs.order), set(runs.seed), set(runs.examples)) == ({"file"}, {3}, {120})
    runs = runs_of("study", SAVED, "--budget", 7, "--order", "shuffle", "--repeats", 3)
    assert runs.budget.tolist() == [7] * 6


def test_a_study_is_saved_as_the_fixture_is():
    save_study(open_study(SAVED).study, "again.json")
    in_newest_version = json.loads(SAVED.read_bytes()) | {"version": 2}
    assert json.loads(Path("again.json").read_bytes()) == in_newest_version


def test_a_saved_studys_plugin_runs_only_when_it_is_named(capsys):
    content = json.loads(SAVED.read_bytes())
    content["study"]["bases"][0]["lanes"] = [{"learner": "unknown_rule"}]
    content["plugins"] = {"unknown_rule": str(example_plugin())}
    Path("mine.json").write_text(json.dumps(content), encoding="utf-8")
    assert main(["study", "mine.json"]) == 1
    assert "add --plugin" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["study", SAVED, "vehicle"], "the only DATA"),
        (["run", SAVED], "`bmpa study`"),
        (["run", "vehicle", "--measure", "kappa"], "needs --tune"),
        (["study", "vehicle", "--measure", "f1"], "balanced_accuracy"),
        (["study", "vehicle", "--measure", "holdout_error"], "held-out share"),
        (["study", "vehicle", "--memory", "8kB,lots"], "'lots'"),
        (["study", "vehicle", "--memory", "8kB", "--budget", "5"], "not both"),
        (["study", "vehicle", "--reference", "rbp"], "bmpa-p"),
    ],
)
def test_bad_input_names_its_cause(arguments, words, capsys):
    assert main(list(map(str, arguments))) == 1
    assert words in capsys.readouterr().err


@pytest.mark.parametrize(
    "study",
    [
        Study([BASE, replace(BASE, data="german")], {"budget": "5, 9", "cap": [None, 0.5]}, 2),
        Study(
            [replace(BASE, order="file")], {"memory": "2 kB", "gamma": "1..4:2"}, 1, True, "kappa"
        ),
        Study([replace(BASE, lanes=[Lane("bmpa-s", {"budget": 4, "gamma": 2, "cap": 1})])], {}, 1),
        Study([BASE], repeats=1, tune=False),
        Study([replace(BASE, memory=3000, seed=4)], {"budget": "6"}, 1),
    ],
)
def test_the_copied_command_and_script_run_the_same_study(study, capsys):
    expected = run_study(study).to_frame()
    _, *arguments = shlex.split(recipes.study_as_command(study, windows=False).text)
    assert runs_of(*arguments)[COMPARED].values.tolist() == expected[COMPARED].values.tolist()
    names = {}
    exec(recipes.study_as_python(study), names)
    assert list(names["study"].experiments()) == list(study.experiments())


@pytest.mark.parametrize(
    "bases",
    [
        [replace(BASE, events=[Event("flip", 5, 5)])],
        [replace(BASE, lanes=["bmpa-s", Lane("bmpa-s", {"cap": 1})])],
        [BASE, replace(BASE, data="german", gamma=3)],
    ],
)
def test_what_flags_cannot_hold_goes_through_a_file(bases):
    study = Study(bases, repeats=1, tune=False)
    with pytest.raises(BmpaError, match="save the study"):
        recipes.study_as_command(study)
    save_study(SavedStudy(study.bases, repeats=1), "my study.json")
    _, *arguments = shlex.split(recipes.study_as_command(study, "my study.json", False).text)
    assert runs_of(*arguments).mistakes.tolist() == run_study(study).to_frame().mistakes.tolist()
