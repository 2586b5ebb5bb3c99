import json
import os
import shutil
from pathlib import Path, PureWindowsPath

import pytest

from bmpa import (
    BmpaError,
    BmpaWarning,
    DataSource,
    Experiment,
    ReadOptions,
    open_experiment,
    save_experiment,
)
from bmpa.cli.main import main
from bmpa.cli.recipes import as_command
from bmpa.formats.experiment_file import open_document
from bmpa.formats.stored_paths import NetworkShareError, is_on_another_share, path_to_json
from bmpa.lessons.lesson_reader import read_lesson
from bmpa.run.stream import open_stream
from bmpa.study.study_file import open_study

TABLE = "x,label\n1,a\n2,b\n3,a\n1.5,b\n"
SHARES = [
    r"\\faraway\share\d.csv",
    "//faraway/share/d.csv",
    r"/\faraway\share\d.csv",
    r"\\?\UNC\faraway\share\d.csv",
    r"\??\UNC\faraway\share\d.csv",
    r"\\faraway@SSL\DavWWWRoot\d.csv",
    "/net/faraway/share/d.csv",
]


def table_at(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(TABLE, encoding="utf-8")
    return path


def stored(folder, format_name="bmpa-experiment", **content):
    path = folder / "passed-on.json"
    path.write_text(json.dumps({"format": format_name, "version": 1, **content}), encoding="utf-8")
    return path


@pytest.fixture
def contacted(monkeypatch):
    """The paths on the server "faraway" that were asked for. None reaches the system."""
    paths = []

    def guarded(real):
        def call(path, *args, **options):
            if "faraway" in str(path):
                paths.append(path)
                raise FileNotFoundError(path)
            return real(path, *args, **options)

        return call

    for name in ("stat", "lstat", "open"):
        monkeypatch.setattr(os, name, guarded(getattr(os, name)))
    for name in ("exists", "isfile", "realpath"):  # on Windows, these do not call os.stat
        monkeypatch.setattr(os.path, name, guarded(getattr(os.path, name)))
    return paths


@pytest.mark.parametrize("data", ["course/week/d.csv", "course/week/data/d.csv", "course/d.csv"])
def test_a_saved_experiment_names_no_folder_above_its_data_and_moves_with_it(tmp_path, data):
    (tmp_path / "course/week").mkdir(parents=True)
    file = table_at(tmp_path / data)
    save_experiment(Experiment(file, test=file), tmp_path / "course/week/e.json")
    text = (tmp_path / "course/week/e.json").read_text(encoding="utf-8")
    assert tmp_path.name not in text and "course" not in text
    shutil.move(tmp_path / "course", tmp_path / "moved")
    found = open_experiment(tmp_path / "moved/week/e.json")
    assert Path(found.data.name) == tmp_path / data.replace("course", "moved")


def test_data_with_no_folder_in_common_is_named_by_its_absolute_path(tmp_path):
    elsewhere = Path(tmp_path.anchor, "elsewhere", "d.csv")
    assert path_to_json(str(elsewhere), tmp_path) == {"absolute": elsewhere.as_posix()}


def test_a_released_file_still_finds_data_that_stayed_behind(tmp_path):
    name = {"relative": "d.csv", "absolute": table_at(tmp_path / "home/d.csv").as_posix()}
    found = open_experiment(stored(tmp_path, experiment={"data": {"name": name}}))
    assert Path(found.data.name) == tmp_path / "home/d.csv"


@pytest.mark.skipif(os.name == "nt", reason="making a link needs a privilege")
def test_data_is_found_whichever_link_leads_to_the_experiment(tmp_path):
    file = table_at(tmp_path / "deep/project/d.csv")
    (tmp_path / "deep/project/races").mkdir()
    (tmp_path / "link").symlink_to(tmp_path / "deep/project/races")
    for saved in ("link", "deep/project/races"):
        save_experiment(Experiment(file), tmp_path / saved / "e.json")
        for opened in ("link", "deep/project/races"):
            assert file.samefile(open_experiment(tmp_path / opened / "e.json").data.name)


@pytest.mark.parametrize("path", SHARES)
def test_no_file_that_is_opened_leads_to_a_share(tmp_path, contacted, path):
    names = [path, {"absolute": path}, {"relative": "gone.csv", "absolute": path}]
    for name in names:
        for experiment in (
            {"data": {"name": name}},
            {"data": "moons", "test": {"name": name}},
            {"data": {"name": "d.csv", "reading": {"label_file": name}}},
        ):
            with pytest.raises(NetworkShareError, match="not contacted unasked"):
                open_document(stored(tmp_path, experiment=experiment))
            with pytest.raises(NetworkShareError):
                open_study(stored(tmp_path, "bmpa-study", study={"bases": [experiment]}))
            page = {"title": "One", "text": "Look.", "experiment": experiment}
            with pytest.raises(NetworkShareError):
                read_lesson(stored(tmp_path, "bmpa-lesson", title="Far", pages=[page]))
        with pytest.raises(NetworkShareError):
            open_document(stored(tmp_path, experiment={"data": "moons"}, plugins={"rule": name}))
    assert contacted == []


def test_the_command_refuses_a_share_and_python_is_warned_of_it(tmp_path, contacted, capsys):
    file = stored(tmp_path, experiment={"data": SHARES[0]}, fingerprint="abc")
    assert main(["run", str(file)]) == 1
    assert "is on a network share" in capsys.readouterr().err
    with pytest.warns(BmpaWarning, match="is on a network share"):
        assert open_experiment(file).data.name == SHARES[0]
    assert contacted == []


def test_a_copy_beside_the_file_stands_in_for_one_on_a_share(tmp_path, contacted):
    copy = table_at(tmp_path / "d.csv")
    document = open_document(stored(tmp_path, experiment={"data": SHARES[0]}))
    assert (Path(document.experiment.data.name), contacted) == (copy, [])


class WindowsFolder(PureWindowsPath):
    def resolve(self):
        return str(self).replace("Z:", r"\\lab\course")


@pytest.mark.parametrize("folder", [r"\\LAB\course\week", r"\\?\UNC\lab\course\week", r"Z:\week"])
def test_the_share_that_a_file_was_opened_from_is_fine(folder):
    folder = WindowsFolder(folder)
    for path in (r"\\lab\course\data\d.csv", r"C:\d.csv", r"\\?\C:\d.csv", "/network/d.csv"):
        assert not is_on_another_share(path, folder)
    for path in (r"\\lab\staff\d.csv", r"\\other\course\d.csv"):
        assert is_on_another_share(path, folder)


@pytest.mark.parametrize("flag", ["--predictions", "--trace", "--save-model"])
def test_no_output_overwrites_a_file_that_a_saved_experiment_names(tmp_path, capsys, flag):
    inputs = [table_at(tmp_path / name) for name in ("train.csv", "test.csv", "rule.py")]
    experiment = {"data": "train.csv", "test": "test.csv", "lanes": [{"learner": "rule"}]}
    file = stored(tmp_path, experiment=experiment, plugins={"rule": "rule.py"})
    for output in (*inputs, file):
        before = output.read_bytes()
        assert main(["run", str(file), "--learner", "bmpa-o", flag, str(output)]) == 1
        assert "is an input of this run" in capsys.readouterr().err
        assert output.read_bytes() == before


def test_a_file_of_labels_is_saved_copied_guarded_and_overruled(tmp_path, monkeypatch, capsys):
    table_at(tmp_path / "home/d.csv")
    (tmp_path / "home/labels.txt").write_text("p\nq\nq\np\n", encoding="utf-8")
    monkeypatch.chdir(tmp_path / "home")
    source = DataSource("d.csv", reading=ReadOptions(label_file="labels.txt"))
    save_experiment(Experiment(source), "e.json")
    monkeypatch.chdir(tmp_path)
    shutil.move("home", "moved")
    assert "home" not in Path("moved/e.json").read_text(encoding="utf-8")

    labels = str(tmp_path / "moved" / "labels.txt")
    experiment = open_experiment("moved/e.json")
    assert labels in as_command(experiment).text.partition("--label")[2]
    assert labels in open_stream(experiment).fingerprints
    assert main(["run", "moved/e.json", "--predictions", labels]) == 1
    assert "is an input" in capsys.readouterr().err
    for flags, classes in (([], ["p", "q"]), (["--label", "label"], ["a", "b"])):
        assert main(["run", "moved/e.json", "--json", *flags]) == 0
        assert list(json.loads(capsys.readouterr().out)["recall"]) == classes


def test_saving_an_experiment_never_overwrites_its_data(tmp_path):
    file = table_at(tmp_path / "d.csv")
    with pytest.raises(BmpaError, match="is an input"):
        save_experiment(Experiment(file), file)
    assert file.read_text(encoding="utf-8") == TABLE
