import bz2
import gzip
import io
import lzma
import unicodedata

import numpy as np
import pandas as pd
import pytest

from bmpa.data.import_report import UnreadableFile
from bmpa.data.readers import rows


def german(cell):
    return cell.replace(".", ",")


def in_quotes(cell):
    return f'"{cell}"'


def label_first(row):
    return [row[3], *row[:3]]


def numbered(text, corner, name=str):
    header, *lines = text.splitlines()
    return "\n".join([corner + header, *(f"{name(i)},{line}" for i, line in enumerate(lines, 1))])


def after_line(text, number, extra):
    lines = text.splitlines(keepends=True)
    return "".join([*lines[:number], extra, *lines[number:]])


SAME = {
    "clean": lambda s: s.text(),
    "semicolons": lambda s: s.text(";"),
    "tabs": lambda s: s.text("\t"),
    "bars": lambda s: s.text("|"),
    "colons": lambda s: s.text(":"),
    "aligned": lambda s: s.text(" ", cell=lambda cell: cell.rjust(9)),
    "ragged tabs": lambda s: s.text("\t").replace("\toak", "\t\toak"),
    "padded": lambda s: s.text(" , "),
    "decimal commas": lambda s: s.text(";", cell=german),
    "decimal commas, no header": lambda s: s.text(";", header=False, cell=german),
    "decimal commas, tabs": lambda s: s.text("\t", cell=german),
    "decimal commas, spaces": lambda s: s.text(" ", cell=german),
    "decimal commas, quoted": lambda s: s.text(cell=lambda cell: in_quotes(german(cell))),
    "true minus": lambda s: s.text().replace("-", "−"),
    "quotes": lambda s: s.text(cell=in_quotes),
    "quotes, spaces": lambda s: s.text(" ", cell=in_quotes),
    "bom": lambda s: s.text().encode("utf-8-sig"),
    "utf-16": lambda s: s.text("\t").encode("utf-16"),
    "utf-32": lambda s: s.text().encode("utf-32"),
    "windows-1252": lambda s: s.text().encode("cp1252"),
    "loose accents": lambda s: s.text().replace("é", unicodedata.normalize("NFD", "é"), 1),
    "crlf": lambda s: s.text().replace("\n", "\r\n"),
    "cr": lambda s: s.text().replace("\n", "\r"),
    "crcrlf": lambda s: s.text().replace("\n", "\r\r\n"),
    "no last line end": lambda s: s.text().rstrip(),
    "no header": lambda s: s.text(header=False),
    "title": lambda s: "Trees of the park, 2021\n\n" + s.text(),
    "title as wide as the table": lambda s: "Trees of the park\n" + s.text(" "),
    "padded title": lambda s: "Trees,,,\nRows,12,,\n,,,\n" + s.text(),
    "title, no header": lambda s: "Trees\n" + s.text(header=False),
    "units": lambda s: after_line(s.text(), 1, "cm,m,kg,\n"),
    "empty rows": lambda s: after_line(s.text(), 4, "\n  \n,,,\n") + ",,,\n\n",
    "comments": lambda s: '# 5" wide\n' + after_line(s.text(), 4, "# a,b,c,d\n#1,2,3,oak\n% x\n"),
    "numpy header": lambda s: "# " + s.text(),
    "numpy header, spaces": lambda s: "# " + s.text(" "),
    "footer": lambda s: s.text() + "\nSource: the park\n",
    "padded footer": lambda s: s.text() + "Source: the park,,,\n",
    "padded footer, label first": lambda s: s.text(row=label_first) + "Source: the park,,,\n",
    "row of figures without a label": lambda s: s.text() + "Spread,0.1,n=12,\n",
    "totals": lambda s: s.text() + "1,2,3,Total\nMean,2,3,\n",
    "totals, label first": lambda s: s.text(row=label_first) + "Grand total,1,2,3\n",
    "semicolons after the rows": lambda s: s.text().replace("\n", ";;;\n"),
    "whole lines quoted": lambda s: "".join(f'"{line}";\n' for line in s.text().splitlines()),
    "bom of a joined file": lambda s: after_line(s.text(), 7, "\ufeff"),
    "timestamps": lambda s: s.text().replace("\n", ",1700000000\n").replace("1700000000", "ts", 1),
    "uneven wavelengths for names": lambda s: "400.5,401.2,402.7,tree\n" + s.text(header=False),
    "numbers for names": lambda s: "1,2,3,tree\n" + s.text(header=False),
    "header repeated": lambda s: after_line(s.text(), 7, ",".join(s.names) + "\n"),
    "separator hint": lambda s: "sep=~\n" + s.text("~"),
    "trailing separators": lambda s: s.text().replace("\n", ",\n"),
    "trailing separators in data": lambda s: s.text().replace("\n", ",\n").replace(",\n", "\n", 1),
    "pandas index": lambda s: numbered(s.text(), ","),
    "pandas index saved twice": lambda s: numbered(numbered(s.text(), "Unnamed: 0,"), ","),
    "pandas default names": lambda s: "0,1,2,3\n" + s.text(header=False),
    "wavelengths for names": lambda s: "400,410,420,tree\n" + s.text(header=False),
    "far from the left edge": lambda s: s.text(row=lambda row: [""] * 6 + list(row)),
    "r index": lambda s: numbered(s.text(), '"",', in_quotes),
    "r index without a corner": lambda s: numbered(s.text(), "", in_quotes),
    "index, no header": lambda s: numbered(s.text(), "").partition("\n")[2],
    "identifiers": lambda s: numbered(s.text(), "TreeID,", lambda i: 977 * i % 101),
    "names": lambda s: numbered(s.text(), "name,", lambda i: f'"Tree {i},\nby the ""gate"""'),
    "label first": lambda s: s.text(row=label_first),
    "label first, no header": lambda s: s.text(header=False, row=label_first),
    "label named": lambda s: s.text(row=lambda r: [r[0], r[3], *r[1:3]]).replace("tree", "Class"),
    "slip in a label": lambda s: s.text().replace("oak", "Oak.", 1),
    "gzip": lambda s: gzip.compress(s.text().encode()),
    "bzip2": lambda s: bz2.compress(s.text().encode()),
    "xz": lambda s: lzma.compress(s.text().encode()),
}


@pytest.fixture(params=["one block", "many blocks"])
def blocks(request, monkeypatch):
    if request.param == "many blocks":
        monkeypatch.setattr(rows, "_block_bytes", lambda width: 70)


@pytest.mark.parametrize("spell", SAME.values(), ids=SAME)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, sample, spell, blocks):
    sample.check(read(spell(sample)))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1.5,2.5,oak\n", "row 9 has 3 values, not 4"),
        ("1.5,,2.5,3.5,oak\n", "row 9 has 5 values, not 4"),
        ("1.5,2.5,oak\n1.5,,2.5,3.5,oak\n", "row 9 has 3 values"),
        ("1.5,about 2,3.5,oak\n", "row 9, column 'height': 'about 2' is not a number"),
        ("1.5,1e200,3.5,oak\n", "row 9, column 'height': 1e.200 is over the limit"),
        ('1.5,2.5,3.5,"oak\n', "row 9 opens a quote"),
    ],
)
def test_a_faulty_row_is_named_by_its_line_in_the_file(read, sample, row, message, blocks):
    with pytest.raises(UnreadableFile, match=message):
        read("Trees\n\n" + after_line(sample.text(), 6, row))


@pytest.mark.parametrize("header", [True, False])
def test_a_stray_word_in_the_first_row_does_not_make_it_the_header(read, sample, header):
    text = after_line(sample.text(header=header), header, "1.5,lost,3.5,oak\n")
    with pytest.raises(UnreadableFile, match="'lost' is not a number"):
        read(text)


@pytest.mark.parametrize("top", ["", "# Trees\n", "tree,a,b,c\n", "#tree,a,b,c\n"])
@pytest.mark.parametrize("labels", [("#ff0000", "#00ff00", "blue"), ("#1", "#2", "%3")])
def test_values_that_start_like_comments_are_data(read, sample, top, labels, blocks):
    text = sample.text(header=False, row=label_first)
    for old, new in zip(sample.labels[:3], labels, strict=True):
        text = text.replace(old, new)
    dataset = read(top + text)
    assert np.array_equal(dataset.x, sample.x)
    assert tuple(dataset.classes[i] for i in dataset.y) == labels * 4


def test_a_first_row_that_is_commented_out_is_reported(read, sample):
    dataset = read(after_line(sample.text(), 1, "# 1,2,3,oak\n"))
    sample.check(dataset)
    assert "Skipped row 2" in dataset.notes[0]


def test_column_numbers_above_numbered_classes_are_a_header(read, sample):
    text = sample.text(header=False).replace("oak", "0").replace("élm", "1").replace("ash", "2")
    dataset = read("1,2,3,4\n" + text)
    assert (dataset.x.shape, dataset.classes) == ((12, 3), ("0", "1", "2"))
    assert "header" in dataset.notes[0]


def test_a_rare_class_in_the_first_row_does_not_make_it_the_header(read, sample):
    assert len(read("1.5,2.5,3.5,yew\n" + sample.text(header=False)).y) == 13


def test_unquoted_decimal_commas_between_commas_are_refused(read, sample):
    with pytest.raises(UnreadableFile, match="row 1 names 4 columns but row 2 has 7"):
        read(sample.text(cell=german))


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("a;c\n1.234;x\n2.500;y\n", [1.234, 2.5]),
        ("a;c\n1,234;x\n2,500;y\n", [1.234, 2.5]),
        ("a;c\n1.234,5;x\n2.500;y\n", [1234.5, 2500]),
        ("a;c\n1 234,5;x\n7;y\n", [1234.5, 7]),
        ('a,c\n"1,234",x\n987,y\n', [1234, 987]),
        ("a\tc\n1,234\tx\n987\ty\n", [1234, 987]),
        ('a,c\n"$1,234.50",x\n12%,y\n', [1234.5, 12]),
    ],
)
def test_numbers_are_read_as_they_are_meant(read, text, numbers):
    assert read(text).x[:, 0].tolist() == numbers


def test_every_guess_can_be_overruled(read):
    text = "1;2;3\n4,5;0;7\n6,5;1;7\n8,5;1;9\n"
    assert read(text).x.shape == (4, 2)
    chosen = read(text, separator="semicolon", header=True, label="2")
    assert (chosen.feature_names, chosen.y.tolist()) == (("1", "3"), [0, 1, 1])
    assert read("a,b\na,c\nd,c\n", header=False, label="first").classes == ("a", "d")


def test_a_refusal_keeps_the_guesses_that_led_to_it(read, sample):
    with pytest.raises(UnreadableFile, match="no column is called 'kind'") as caught:
        read(sample.text(";"), label="kind")
    layout = caught.value.layout
    assert (layout.separator, layout.header, layout.names) == (";", True, sample.names)
    assert layout.first_rows[0][3] == "oak"


@pytest.mark.parametrize(
    "header",
    [
        "width\theight\tmass\ttree\tnote\nc\tc\tcontinuous\td\tc\n\t\t\tclass\tmeta\n",
        "width\theight\tmass\ttree\tnote\nc\tc\tc\toak élm ash\tc\n\t\t\tclass\tignore\n",
        "Trees\nwidth\theight\tmass\ttree\tnote\nc\tc\tc\tdiscrete\tstring\n\t\t\t\t\n",
        "width\theight\tmass\ttree\tnote\nc\tc\tc\td\ts\n\t\t\tclass\tseen\n",
        "C#width\theight\tmass\tcD#tree\tm#note\n",
    ],
)
def test_orange_headers_declare_the_label_and_what_to_leave_out(read, sample, header):
    dataset = read(header + sample.text("\t", header=False).replace("\n", "\t5\n"))
    sample.check(dataset)
    assert (*dataset.feature_names, dataset.label_name) == sample.names


@pytest.mark.parametrize("seed", range(25))
def test_what_pandas_writes_comes_back(read, seed, blocks):
    random = np.random.RandomState(seed)
    count, width = random.randint(8, 30), random.randint(1, 6)
    x = np.round(random.normal(0, 10.0 ** random.randint(4), (count, width)), random.randint(1, 5))
    labels = random.choice(["a b", 'say "c"', "d,e;f"] if seed % 2 else ["-1", "1"], count)
    frame = pd.DataFrame(x).add_prefix("f").assign(kind=labels)
    separator = random.choice([",", ";", "\t", "|"])
    text = io.StringIO()
    decimal = "." if separator == "," else random.choice([".", ","])
    frame.to_csv(text, sep=separator, decimal=decimal, index=seed % 3 == 0, header=seed % 5 > 0)
    dataset = read(text.getvalue())
    assert np.array_equal(dataset.x, x)
    assert [dataset.classes[i] for i in dataset.y] == labels.tolist()
