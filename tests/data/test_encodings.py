"""How the bytes of a file become text."""

import gzip
import io

import numpy as np
import pytest

from bmpa.data.import_report import ENCODING_TITLES, UnreadableFile

LAYOUTS = {
    "csv": "x,y,kind\n1,2,{0}\n3,4,{1}\n",
    "libsvm": "{0} 1:1 2:2\n{1} 1:3 2:4\n",
    "arff": "@attribute x real\n@attribute kind {{{0},{1}}}\n@data\n1,{0}\n3,{1}\n",
}
CSV = LAYOUTS["csv"]


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize(
    ("written", "named", "classes"),
    [
        ("cp1250", "Windows-1250", ("dąb", "świerk")),
        ("shift_jis", "sjis", ("犬", "猫")),
        ("latin-1", "latin1", ("ÉTÉ", "épi")),
        ("utf-8-sig", "utf8", ("α", "β")),
        ("utf-8", "utf-8-sig", ("α", "β")),
        ("utf-16-le", "utf-16", ("дуб", "ель")),
        ("utf-16", "utf-16-le", ("дуб", "ель")),
    ],
)
def test_every_text_format_is_read_in_the_named_encoding(read, layout, written, named, classes):
    dataset = read(layout.format(*classes).encode(written), encoding=named)
    assert dataset.classes == classes
    assert not any("encoding" in note for note in dataset.notes)


@pytest.mark.parametrize("encoding", ENCODING_TITLES)
def test_every_encoding_that_the_preview_offers_can_be_named(read, encoding):
    dataset = read(gzip.compress(CSV.format("a", "b").encode(encoding)), encoding=encoding)
    assert (dataset.classes, dataset.report.layout.encoding) == (("a", "b"), encoding)


@pytest.mark.parametrize(
    ("encoding", "has_note"),
    [("utf-8", False), ("utf-16", False), ("cp1252", True)],
)
def test_a_guess_that_could_be_wrong_gets_a_note(read, encoding, has_note):
    dataset = read(CSV.format("ÉTÉ", "ÉPÉE").encode(encoding))
    assert dataset.classes == ("ÉPÉE", "ÉTÉ")
    assert any("--encoding" in note for note in dataset.notes) == has_note


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("classes", [("é", "猫"), ("+", "£"), ("±1", "Δt"), ("^", "~")])
def test_labels_that_do_not_look_like_prose_are_not_garbled(read, classes, encoding):
    rows = "".join(f"{i}.5,{classes[i % 2]}\n" for i in range(6))
    assert read(f"x,label\n{rows}".encode(encoding)).classes == classes


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_without_a_byte_order_mark_must_be_named(read, encoding):
    content = CSV.format("ÉTÉ", "b").encode(encoding)
    with pytest.raises(UnreadableFile, match="--encoding"):
        read(content)
    assert read(content, encoding=encoding).classes == ("b", "ÉTÉ")


def test_words_in_the_file_do_not_choose_the_encoding(read):
    assert read("# encoding: cp1252\n" + CSV.format("é", "ü")).classes == ("é", "ü")


@pytest.mark.parametrize("name", ["klingon", "", "base64", "a\0b"])
def test_an_unknown_name_is_refused(read, name):
    with pytest.raises(UnreadableFile, match="no text encoding is called"):
        read(CSV.format("a", "b"), encoding=name)


@pytest.mark.parametrize(("written", "named"), [("cp1252", "utf-8"), ("utf-16", "cp1252")])
def test_bytes_that_do_not_fit_the_named_encoding_are_refused(read, written, named):
    with pytest.raises(UnreadableFile, match=f"not text in the encoding '{named}'"):
        read(CSV.format("é", "ü").encode(written), encoding=named)


@pytest.mark.parametrize("word", ["ťa", "ťap"], ids=["passes for UTF-16", "fits none"])
def test_bytes_in_an_unusual_encoding_point_to_the_flag(read, word):
    with pytest.raises(UnreadableFile, match="--encoding"):
        read(CSV.format(word, "b").encode("cp1250") + b"\n" * 2)


def test_an_encoding_for_a_binary_file_is_ignored_with_a_note(read):
    file = io.BytesIO()
    np.savez(file, X=np.eye(3), y=[0, 1, 1])
    notes = read(file.getvalue(), encoding="cp1250").notes
    assert "The file is not text, so the encoding was ignored." in notes
