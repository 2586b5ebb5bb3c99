"""Labels in a second file, on disk or in the data's zip archive."""

import gzip
import io
import json
import zipfile
from dataclasses import replace

import pytest

from bmpa.cli.main import main
from bmpa.data.import_report import UnreadableFile
from bmpa.data.loading import load, load_test, source_fingerprint

ROWS = "0.5 1 0\n0.1 0 1\n0.7 1 1\n0.2 0 0\n"
LABELS = "up\ndown\nup\nup\n"


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def labels_of(dataset):
    return [dataset.classes[i] for i in dataset.y]


@pytest.mark.parametrize(
    "content",
    [
        LABELS,
        LABELS.strip(),
        LABELS + "\n\n",
        "trend\n" + LABELS,
        '"up"\r\n"down"\r\n"up"\r\n"up"\r\n',
        LABELS.encode("utf-16"),
        gzip.compress(LABELS.encode()),
    ],
    ids=["plain", "no last line end", "blank lines", "heading", "quotes", "utf-16", "gzip"],
)
def test_every_column_is_a_feature_and_each_line_a_label(read, save, content):
    dataset = read(ROWS, label_file=save(content, "y.txt").name)
    assert dataset.x.shape == (4, 3)
    assert labels_of(dataset) == LABELS.split()


@pytest.mark.parametrize("text", ["label\nup\ndown\nup\n", "label\nup\ndown\nup\n\n"])
def test_a_heading_does_not_make_up_for_a_label_too_few(read, save, text):
    with pytest.raises(UnreadableFile, match="3 labels below its heading, for 4 rows"):
        read(ROWS, label_file=save(text, "y.txt").name)


def test_a_blank_line_is_a_missing_label_and_shifts_nothing(read, save):
    dataset = read(ROWS, label_file=save("1\n\n0\n1\n", "y.txt").name)
    assert dataset.x[:, 0].tolist() == [0.5, 0.7, 0.2]
    assert labels_of(dataset) == ["1", "0", "1"]


def test_one_column_of_features_is_enough(read, save):
    assert read("1.5\n2\n0.5\n4\n", label_file=save(LABELS, "y.txt").name).x.shape == (4, 1)


@pytest.mark.parametrize(("labels", "count"), [("up\ndown\n", 2), (LABELS + "up\n", 5)])
def test_another_number_of_lines_is_refused(read, save, labels, count):
    with pytest.raises(UnreadableFile, match=f"y.txt: it has {count} lines, but .* 4 rows"):
        read(ROWS, label_file=save(labels, "y.txt").name)


def test_a_changed_file_of_labels_changes_the_fingerprint(save):
    source = save(ROWS, label_file=save(LABELS, "y.txt").name)
    before = load(source)
    assert before.fingerprint == source_fingerprint(source)
    assert list(before.files) == [source.name, source.reading.label_file]
    save(LABELS.replace("down", "flat"), "y.txt")
    assert before.fingerprint != load(source).fingerprint == source_fingerprint(source)


def test_a_test_file_never_takes_the_training_sets_labels(save):
    source = save(ROWS, label_file=save(LABELS, "y.txt").name)
    training = load(source)
    with pytest.raises(UnreadableFile, match="label column"):
        load_test(replace(source, name=save(ROWS, "test").name), training)
    labelled = save(ROWS.replace("\n", " down\n"), "test")
    assert labels_of(load_test(replace(source, name=labelled.name), training)) == ["down"] * 4
    own = save(ROWS, "test", label_file=save("down\n" * 4, "y_test.txt").name)
    assert labels_of(load_test(own, training)) == ["down"] * 4


def test_in_an_archive_the_file_of_labels_is_found_or_named(read):
    files = {"a/X.txt": ROWS, "a/y.txt": LABELS, "a/classes.txt": "up\ndown\n"}
    archive = zipped(files | {"a/person.txt": "1\n1\n2\n2\n"})
    assert labels_of(read(archive)) == LABELS.split()
    assert "Took the labels from 'a/y.txt' (--label overrules that)." in read(archive).notes
    assert labels_of(read(archive, label="person.txt")) == ["1", "1", "2", "2"]
    assert labels_of(read(archive, label="last")) == ["0", "1", "1", "0"]
    with pytest.raises(UnreadableFile, match="could each hold the labels"):
        read(zipped(files | {"a/labels.txt": LABELS}))


def test_the_flag_takes_a_path_but_a_bare_word_is_a_column(save, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    save("a target b\n" + ROWS, "rows.txt")
    save(LABELS, "target")
    for label, classes in [("./target", {"down": 1, "up": 3}), ("target", {"0": 2, "1": 2})]:
        assert main(["inspect", "rows.txt", "--json", "--label", label]) == 0
        assert json.loads(capsys.readouterr().out)["classes"] == classes
