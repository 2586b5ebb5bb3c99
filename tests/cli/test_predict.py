"""`bmpa run --save-model` and `bmpa predict` treat new rows as the training file's were treated."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bmpa import load_model
from bmpa.cli.main import main
from bmpa.learners.user.plugin import example_plugin


def plants(rows, seed):
    random = np.random.RandomState(seed)
    soil = random.choice(["Clay", "Sand", "Peat"], rows)
    length = random.uniform(0, 10, rows).round(2)
    kind = np.where(soil == "Peat", "moss", np.where(length > 5, "fern", "grass"))
    width = random.uniform(0, 1, rows).round(2)
    columns = {"id": range(rows), "soil": soil, "kind": kind, "length": length, "width": width}
    return pd.DataFrame(columns)


TRAINING = plants(300, 0)
NEW = plants(40, 1)


@pytest.fixture
def bmpa(capsys, tmp_path, monkeypatch):
    """Run a command in an empty folder, and return the lines of its output and its messages."""
    monkeypatch.chdir(tmp_path)

    def bmpa(command, status=0):
        assert main(command.split() if isinstance(command, str) else command) == status
        printed = capsys.readouterr()
        return printed.out.splitlines(), printed.err

    return bmpa


@pytest.fixture
def predict(bmpa):
    """Save a model of the plants, and return a function that predicts from a file's text."""
    TRAINING.to_csv("plants.csv", index=False)
    bmpa("run plants.csv --label kind --budget 40 --save-model model.json")

    def predict(text, status=0):
        Path("new.csv").write_text(text, encoding="utf-8")
        return bmpa("predict model.json new.csv", status)

    return predict


def csv(frame, **options):
    return frame.to_csv(index=False, lineterminator="\n", **options)


def test_it_makes_the_mistakes_that_the_run_made_on_a_test_file(bmpa, predict):
    noisy = NEW.assign(kind=np.where(NEW["id"] % 7, NEW["kind"], "moss"))
    labels, notes = predict(csv(noisy))
    [report], _ = bmpa("run plants.csv --label kind --budget 40 --test new.csv --json")
    assert 0 < np.mean(noisy["kind"] != labels) == json.loads(report)["holdout_error"] < 0.25
    assert notes == ""


@pytest.mark.parametrize(
    "text",
    [
        csv(NEW[["width", "length", "soil"]]),
        csv(NEW.drop(columns="kind").assign(remark="new").rename(columns=str.upper), sep=";"),
        csv(NEW.assign(kind=np.nan, id="x")),
        csv(NEW.assign(soil=NEW["soil"].str.lower())),
        csv(NEW[["soil", "length", "width"]]).replace("\n", "\n,cm,mm\n", 1),
        "# Plants\n#" + csv(NEW[["width", "soil", "length"]]),
        csv(NEW.assign(id=["#ff0000", "blue"] * 20), header=False),
        csv(NEW, header=False),
        csv(NEW.drop(columns="kind"), header=False),
        csv(NEW.drop(columns=["kind", "id"]), header=False),
    ],
    ids=range(10),
)
def test_columns_are_matched_by_name_or_else_by_position(predict, text):
    assert predict(text)[0] == load_model("model.json").predict(NEW).tolist()


def test_gaps_and_unseen_categories_are_treated_as_in_training(predict):
    labels, notes = predict("soil,length,width\nPeat,,\n,9,0.5\nChalk,9,0.5\nClay,?,0.1\nClay,,\n")
    length, width = TRAINING[["length", "width"]].median()
    encoded = [
        [0, 1, 0, length, width],
        [0, 0, 0, 9, 0.5],
        [0, 0, 0, 9, 0.5],
        [1, 0, 0, length, 0.1],
        [1, 0, 0, length, width],
    ]
    model = load_model("model.json")
    assert labels == [model.classes[i] for i in model.class_indices(np.array(encoded))]
    assert "'Chalk': not in the training set" in notes
    assert "5 missing or infinite numbers" in notes and "1 missing category value" in notes


@pytest.mark.parametrize("text", ["soil,length,width\nPeat,1,1\n", "Peat,1,1", "7,Peat,,\n"])
def test_a_file_of_one_row_gets_one_label(predict, text):
    assert predict(text)[0] == ["moss"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("soil,length\nPeat,1\n", "new.csv: it lacks the training set's 'width'"),
        ("a,b,c\nPeat,1,2\nClay,2,3\n", "its own columns are 'a', 'b', 'c'"),
        (
            "soil,length,width\nPeat,long,1\n",
            "row 2, column 'length': 'long' is not a number; correct it, or",
        ),
        ("1,2\n3,4\n", "it has 2 columns beside the label, but the training set has 4"),
        ("soil,length,width\n", "no rows of data"),
    ],
)
def test_a_file_that_does_not_fit_is_refused_in_one_line(predict, text, message):
    labels, error = predict(text, status=1)
    assert labels == [] and message in error and len(error.splitlines()) == 1


def test_made_up_names_never_match_a_file_that_lacks_the_first_column(bmpa):
    training = TRAINING[["kind", "length", "width"]]
    Path("a.csv").write_text(csv(training, header=False))
    Path("b.csv").write_text(csv(training.drop(columns="kind"), header=False))
    bmpa("run a.csv --label 1 --ignore 3 --save-model model.json")
    assert bmpa("predict model.json b.csv")[0] == bmpa("predict model.json a.csv")[0]


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("column", ["length", "soil"])
def test_a_file_of_one_column_is_enough(bmpa, column, header):
    Path("a.csv").write_text(csv(TRAINING[[column, "kind"]]))
    Path("b.csv").write_text(csv(NEW[[column]], header=header))
    bmpa("run a.csv --save-model model.json")
    assert bmpa("predict model.json b.csv")[0] == load_model("model.json").predict(NEW).tolist()


def test_other_formats_and_built_in_sets_are_predicted(bmpa):
    bmpa("run moons --limit 500 --save-model model.json")
    rows = np.random.RandomState(0).uniform(-1, 1, (30, 2))
    np.save("rows.npy", rows)
    np.savez("rows.npz", X=rows, y=np.zeros(30))
    Path("rows.svm").write_text("".join(f"0 1:{a} 2:{b}\n" for a, b in rows))
    pd.DataFrame(rows[:, ::-1], columns=["x2", "x1"]).to_excel("rows.xlsx", index=False)
    pd.DataFrame(rows).to_csv("rows.csv", index=False)  # its header is 0,1
    expected = load_model("model.json").predict(rows).tolist()
    for suffix in ("csv", "npy", "npz", "svm", "xlsx"):
        assert bmpa(f"predict model.json rows.{suffix}")[0] == expected
    assert len(bmpa("predict model.json moons")[0]) == 5000


def test_a_model_of_a_users_rule_predicts_piped_rows_without_the_rule_or_the_compiler(bmpa):
    bmpa(["run", "moons", "--limit=200", f"--plugin={example_plugin()}", "--save-model=m.json"])
    code = (
        "import sys; from bmpa.cli.main import main; main(['predict', 'm.json', '-']);"
        "assert 'numba' not in sys.modules"
    )
    output = subprocess.check_output([sys.executable, "-c", code], input="0,1.0\n0,-1\n", text=True)
    assert output.split() == load_model("m.json").predict([[0, 1], [0, -1]]).tolist()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--learner rbp --learner ogd --save-model m.json", "saves one lane, and there are 2"),
        ("--trace m.json --save-model m.json", "--trace and --save-model name the same file"),
        ("--learner river:naive_bayes.GaussianNB --save-model m.json", "not a built-in learner"),
        ("--save-model no/m.json", "cannot write no/m.json"),
    ],
)
def test_a_model_that_cannot_be_saved_is_refused_before_the_run(bmpa, flags, message):
    lines, error = bmpa(f"run moons {flags}", status=1)
    assert lines == [] and message in error and not Path("m.json").exists()


@pytest.mark.parametrize(("learner", "holds_rows"), [("bmpa-p", True), ("fogd", False)])
def test_saving_a_model_says_if_its_points_are_rows_of_the_data(bmpa, learner, holds_rows):
    _, messages = bmpa(f"run vehicle --limit 50 --learner {learner} --save-model model.json")
    assert ("points are rows of the data" in messages) == holds_rows
