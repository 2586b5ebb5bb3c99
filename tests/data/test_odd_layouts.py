import io

import numpy as np
import openpyxl
import pytest
import scipy.io

from bmpa.data.import_report import UnreadableFile

NUMBERS = "".join(f"@attribute {name} numeric\n" for name in "abc")


def arff(sample, numbers=NUMBERS, tree="@attribute tree {ash,oak,élm}\n", data="@data\n"):
    return f"@relation trees\n{numbers}{tree}{data}{sample.text(header=False)}"


def in_single_quotes(cell):
    return f"'{cell}'"


def label_first(row):
    return [row[3], *row[:3]]


def saved(write):
    stream = io.BytesIO()
    write(stream)
    return stream.getvalue()


def with_declared_names(sample):
    head, _, body = arff(sample).partition("@data\n")
    names = [f"n{i}" for i in range(12)]
    rows = [f"{row},{name}" for row, name in zip(body.splitlines(), names, strict=True)]
    return "\n".join([head, f"@attribute site {{{','.join(names)}}}", "@data", *rows])


SAME = {
    "single quotes": lambda s: s.text(cell=in_single_quotes),
    "single quotes, semicolons": lambda s: s.text("; ", cell=in_single_quotes),
    "one label in single quotes": lambda s: s.text().replace("oak", "'oak'", 1),
    "counts above": lambda s: "12,3\n" + s.text(header=False),
    "counts and classes above": lambda s: "12,3,ash,oak\n" + s.text(header=False),
    "counts above the header": lambda s: "12,3,,\n" + s.text(),
    "no name for the first column": lambda s: s.text(row=label_first).removeprefix("tree,"),
    "a blank name for the first column": lambda s: s.text(row=label_first).removeprefix("tree"),
    "values on later lines": lambda s: arff(s, tree="@attribute tree\n\n{ash,\noak,élm}\n"),
    "a type on the next line": lambda s: arff(s, NUMBERS.replace(" numeric", "\n numeric")),
    "comments joined to keywords": lambda s: arff(
        s, NUMBERS.replace("numeric", "numeric%cm"), data="@data%twelve rows\n"
    ),
    "comments joined to rows": lambda s: arff(s).replace(",oak\n", ",oak%old, tall\n"),
    "declared names": with_declared_names,
}


@pytest.mark.parametrize("spell", SAME.values(), ids=SAME)
def test_an_odd_layout_reads_like_a_clean_file(read, sample, spell):
    sample.check(read(spell(sample)))


def test_apostrophes_and_declared_percent_signs_stay(read, sample):
    assert read(sample.text().replace("oak", "'t Oak's")).classes[0] == "'t Oak's"
    assert read(arff(sample).replace("oak", "5%")).classes[0] == "5%"


def test_a_table_of_text_may_repeat_its_header(read):
    part = "sky,wind,play\n" + "sun,low,yes\nrain,high,no\nsun,high,no\nrain,low,no\n" * 2
    dataset = read(part * 2)
    assert (len(dataset.y), dataset.label_name) == (16, "play")


def test_a_merged_cell_labels_all_its_rows(read, sample):
    book = openpyxl.Workbook()
    book.active.append(["Trees"])
    book.active.merge_cells("A1:D2")
    for row, cells in enumerate([sample.names, *sample.rows()], 3):
        for column, cell in enumerate(cells, 1):
            book.active.cell(row, column, cell)
    book.active.merge_cells("D4:D9")
    book.active.merge_cells("D10:D15")
    book.active["D10"] = "ash"
    dataset = read(saved(book.save))
    assert np.array_equal(dataset.x, sample.x)
    assert dataset.y.tolist() == [1] * 6 + [0] * 6


def mat(**variables):
    return saved(lambda stream: scipy.io.savemat(stream, variables))


def test_a_blank_label_in_a_matlab_file_costs_only_its_row(read, sample):
    dataset = read(mat(X=sample.x, names=1, trees=np.array(["", *sample.labels[1:]], dtype=object)))
    assert np.array_equal(dataset.x, sample.x[1:])
    assert dataset.label_name == "trees"


def test_matlab_labels_that_cannot_be_read_are_not_replaced_by_a_feature(read, sample):
    labels = np.array([np.ones(2), *sample.labels[1:]], dtype=object)
    with pytest.raises(UnreadableFile, match="'species' may be the labels"):
        read(mat(X=sample.x.round(), species=labels))


def test_a_matlab_object_beside_the_data_is_passed_over(read, sample):
    def element(kind, content):
        return np.array([kind, len(content)], "<u4").tobytes() + content + bytes(-len(content) % 8)

    matrix, flags, text, opaque_class = 14, 6, 1, 17
    parts = [element(flags, np.array([opaque_class, 0], "<u4").tobytes())]
    parts += [element(text, word) for word in (b"title", b"MCOS", b"string")]
    parts.append(mat(reference=np.ones(6, "u4"))[128:])
    dataset = read(mat(X=sample.x, y=sample.labels) + element(matrix, b"".join(parts)))
    sample.check(dataset)
    assert "'title'" in dataset.notes[1]


@pytest.mark.parametrize("mark", ".,")
def test_numbers_are_read_exactly(read, mark):
    numbers = ["0.00000000000000000219", *map(str, np.random.RandomState(0).normal(size=99))]
    rows = [f"{number.replace('.', mark)};{'ab'[i % 2]}" for i, number in enumerate(numbers)]
    assert read("\n".join(rows)).x[:, 0].tolist() == list(map(float, numbers))
