import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pytest
import scipy.io
import scipy.sparse

from bmpa.data import limits
from bmpa.data.dataset import DataSource
from bmpa.data.import_report import UnreadableFile
from bmpa.data.loading import load, load_test
from bmpa.data.readers import unpack
from bmpa.errors import Cancelled

ARFF = """% Trees
@RELATION 'the park'
@attribute 'trunk width' NUMERIC
@attribute\theight real [-4, 9] % metres
@attribute mass numeric
@attribute tree{oak, 'élm', "ash"}
@data
"""


def written(write):
    stream = io.BytesIO()
    write(stream)
    return stream.getvalue()


def npz(**arrays):
    return written(lambda stream: np.savez(stream, **arrays))


def mat(arrays, **options):
    return written(lambda stream: scipy.io.savemat(stream, arrays, **options))


def zipped(members):
    def write(stream):
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)

    return written(write)


def xlsx(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return written(book.save)


def cells(sample):
    return [sample.names, *([*map(float, row[:3]), row[3]] for row in sample.rows())]


def lines(sample, pattern):
    return "".join(pattern.format(*row) + "\n" for row in sample.rows())


FORMATS = {
    "csv": lambda s: s.text(),
    "quoted csv": lambda s: s.text(";", cell=lambda cell: f'"{cell}"'.replace(".", ",")),
    "utf-16": lambda s: s.text(" ").encode("utf-16"),
    "orange": lambda s: "a\tb\tc\td\nc\tc\tc\td\n\t\t\tclass\n" + s.text("\t", header=False),
    "libsvm": lambda s: lines(s, "{3} 1:{0} 2:{1} 3:{2}"),
    "svmlight": lambda s: "# trees\n" + lines(s, "{3}\tqid:4 2:{2} 0:{0} 1:{1} # a: b"),
    "arff": lambda s: ARFF + s.text(header=False),
    "arff, quoted": lambda s: ARFF + lines(s, "{0}, {1}, {2}, '{3}', {{2}} % it's a tree"),
    "arff, spaces": lambda s: ARFF + s.text(" ", header=False),
    "moa": lambda s: ARFF + lines(s, "{0},{1},{2},{3},"),
    "sparse arff": lambda s: (
        ARFF + lines(s, "{{0 {0}, 1 {1},2 {2}, 3 {3}}}").replace(", 3 oak", "")
    ),
    "keel": lambda s: (
        "@relation r\n@attribute kind {oak, élm, ash}\n@attribute a real[0,1]\n@attribute b real\n"
        "@attribute c real\n@attribute d {0, 1}\n@inputs a, b, c\n@output kind\n@data\n"
        + lines(s, "{3}, {0}, {1}, {2}, 1")
    ),
    "xlsx": lambda s: xlsx(About=[["Trees"]], Data=[["Park"], [], *([None, *r] for r in cells(s))]),
    "npz": lambda s: npz(X=s.x, y=s.labels),
    "npz, unnamed": lambda s: npz(arr_0=np.char.encode(s.labels, "utf-8"), arr_1=s.x),
    "npz, transposed": lambda s: npz(data=s.x.T, target=s.labels),
    "npz, split": lambda s: npz(x_test=s.x[:5], y_test=[1] * 5, x_train=s.x, y_train=s.labels),
    "npy records": lambda s: written(
        lambda f: np.save(f, np.rec.fromarrays([*s.x.T, s.labels], names=s.names))
    ),
    "gzip": lambda s: gzip.compress((ARFF + s.text(header=False)).encode()),
    "zip": lambda s: zipped({"__MACOSX/._a": "x", "README": "Trees. " * 99, "d/a": s.text()}),
    "mat": lambda s: mat(
        {"set": {"fea": scipy.sparse.csc_array(s.x), "gnd": np.array(s.labels, dtype=object)}}
    ),
}


@pytest.mark.parametrize("spell", FORMATS.values(), ids=FORMATS)
def test_each_format_is_known_by_its_content(read, save, sample, spell):
    dataset = read(spell(sample), name="misnamed.csv")
    sample.check(dataset)
    if len(dataset.report.layout.sheets) < 2:
        sample.check(load_test(save(spell(sample)), dataset))


def damaged(content, random):
    content = bytearray(content)
    for _ in range(random.randint(1, 4)):
        at, size = random.randint(len(content) + 1), random.randint(1, 20)
        match random.randint(5):
            case 0:
                del content[at:]
            case 1:
                del content[at : at + size]
            case 2:
                content[at : at + 2] = random.bytes(2)
            case 3:
                content[at:at] = content[at : at + size]
            case 4:
                marks = [
                    *"\"',;:\n\t {}%#?@\\\0-",
                    "9" * 400,
                    "\n\n",
                    "nan",
                    "1e999",
                    "²",
                    "\u2028",
                ]
                content[at:at] = marks[random.randint(len(marks))].encode()
    return bytes(content)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", FORMATS)
def test_a_damaged_file_gives_a_reading_or_a_message(read, save, sample, name):
    content = FORMATS[name](sample)
    content = content.encode() if isinstance(content, str) else content
    whole = read(content)
    for seed in range(3 if name == "mat" else 25):
        source = save(damaged(content, np.random.RandomState(seed)))
        try:
            dataset = load_test(source, whole) if seed % 4 == 3 else load(source)
        except UnreadableFile as refusal:
            assert "\n" not in str(refusal)
        else:
            assert np.isfinite(dataset.x).all()
            assert dataset.x.shape == (len(dataset.y), len(dataset.feature_names))
            assert 0 <= dataset.y.min() <= dataset.y.max() < len(dataset.classes)


def test_a_mat_file_with_an_unknown_element_type_is_refused(read, sample):
    content = bytearray(mat({"X": sample.x}))
    content[176:180] = (20_000).to_bytes(4, "little")
    with pytest.raises(UnreadableFile, match="damaged"):
        read(bytes(content))


REFUSED = {
    "is empty": " \n",
    "no rows of data": "a,b,label\n",
    "only one column": "1\n2\n3\n",
    "row 2 has several labels": "1 1:2\n1,2 1:3\n",
    "row 2 has no label": "1 1:2\n1:3 2:4\n",
    "row 1 gives the feature index 2 twice": "1 2:2 2:3\n",
    "row 3: '2:' is not of the form": "1 1:2\n0 1:3\n1 1:2 2:\n",
    "row 1 has the feature index 2000000000, over the limit": "1 2000000000:1\n",
    "limit of 500,000,000 values": "1 99999:1\n" * 6000,
    "the limit is 1,000": "".join(f"0.5,{i % 1001}\n" for i in range(5000)),
    "row 9, column 'tree': 'oa' is not among": ARFF + "1,2,3,oak\n1,2,3,oa\n",
    "row 8, column 'height': 'x' is not a number": ARFF + "1,x,3,oak\n",
    "row 8 has 5 values": ARFF + "1,,2,3,oak\n",
    "row 8 has the index 4": ARFF + "{4 1}\n",
    "@data line is missing": ARFF.removesuffix("@data\n"),
    "'relational'": ARFF.replace("mass numeric", "mass relational"),
    "Python objects": npz(X=np.eye(3), y=np.array([1, "a", None], dtype=object)),
    "3 rows, but 2 labels": npz(X=np.eye(3), y=[0, 1]),
    "several labels a row": npz(X=np.eye(3), y=np.ones((3, 2))),
    "complex128": npz(X=np.eye(3) * 1j, y=[0, 1, 1]),
    "-v7": b"MATLAB 7.3 MAT-file" + bytes(600),
    "old .xls": b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600),
    "JSON": '[{"a": 1, "b": 2}]',
    "neither text nor": bytes(range(256)) * 4,
    "cut short": gzip.compress(b"1,2\n" * 99)[:-9],
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_refusal_names_its_cause(read, message):
    with pytest.raises(UnreadableFile, match=message):
        read(REFUSED[message])


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda content: zipped({"a": content})])
def test_the_size_limit_holds_after_unpacking(read, monkeypatch, pack):
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    with pytest.raises(UnreadableFile, match="more than the limit"):
        read(pack(b"1.5,2\n" * 2000))


def test_a_stream_heading_past_the_limit_is_refused_long_before_its_end(save, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000_000)
    monkeypatch.setattr(unpack, "_ONE_PASS_BYTES", 500_000)
    monkeypatch.setattr(unpack, "_CHUNK", 100_000)
    seen = []
    with pytest.raises(UnreadableFile, match="more than the limit"):
        load(save(gzip.compress(b"1.5,2\n" * 100) * 40_000), progress=seen.append)
    assert len(seen) < 20


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(UnreadableFile, match="folder"):
        load(DataSource(str(tmp_path)))


def test_a_sheet_a_member_or_an_array_can_be_chosen(read, sample):
    book = xlsx(All=cells(sample), Few=cells(sample)[:7])
    archive = zipped({"All": sample.text(), "Few": "\n".join(sample.text().split()[:7])})
    arrays = npz(All=sample.x, Few=sample.x[:6], y=sample.labels, y_few=sample.labels[:6])
    for content in (book, archive, arrays):
        assert read(content).report.layout.sheet == "All"
        assert len(read(content, sheet="few").y) == len(read(content, sheet="2").y) == 6
        with pytest.raises(UnreadableFile, match="'All', 'Few'"):
            read(content, sheet="Most")


def test_error_cells_are_missing_and_rows_keep_the_numbers_of_the_sheet(read, sample):
    rows = [[], *cells(sample), [1.0, "#DIV/0!", 2.0, "oak"]]
    assert read(xlsx(A=rows)).x[-1, 1] == np.median(sample.x[:, 1])
    with pytest.raises(UnreadableFile, match="row 16, column 'mass'"):
        read(xlsx(A=[*rows, [1.0, 2.0, "heavy", "oak"]]))


def test_a_stack_of_images_with_one_hot_labels(read):
    images = np.random.RandomState(0).randint(256, size=(9, 6, 8), dtype=np.uint8)
    dataset = read(npz(images=images, labels=np.eye(3)[[0, 1, 2] * 3]))
    assert (dataset.image_shape, dataset.y.tolist()) == ((6, 8), [0, 1, 2] * 3)
    assert np.array_equal(dataset.x[4], images[4].ravel())


def test_one_matrix_in_an_old_mat_file_holds_its_own_label(read, sample):
    dataset = read(mat({"data": np.column_stack([sample.x, [1, -1] * 6])}, format="4"))
    assert np.array_equal(dataset.x, sample.x)
    assert dataset.classes == ("-1", "1")


@pytest.mark.parametrize("name", ["csv", "libsvm", "gzip", "xlsx", "npz"])
def test_progress_rises_to_one_and_can_cancel_at_any_point(save, sample, name):
    source, seen = save(FORMATS[name](sample)), []
    load(source, progress=seen.append)
    assert seen == pytest.approx(sorted(seen))
    assert seen[-1] == 1

    for stop in set(seen):

        def cancel(done, stop=stop):
            if done >= stop:
                raise Cancelled

        with pytest.raises(Cancelled):
            load(source, progress=cancel)


def test_one_hot_targets_may_run_along_the_last_axis(read, sample):
    y = np.arange(12) % 3
    arrays = {"inputs": sample.x.T, "targets": np.eye(3)[y].T}
    dataset = read(written(lambda stream: scipy.io.savemat(stream, arrays)))
    assert np.array_equal(dataset.x, sample.x)
    assert np.array_equal(dataset.y, y)


@pytest.mark.parametrize(
    "row",
    [
        "2025-05-0{i} 07:00,{i}.5,{label}",
        "{i}.5,{label},2025-05-0{i} 17:3{i}",
        "{i}.5;{label};2025-05-0{i} 17:3{i}",
        "{i}.5\t{i}\t0{i}:00",
    ],
)
def test_a_table_with_clock_times_is_not_taken_for_libsvm(read, row):
    rows = [row.format(i=i, label="ab"[i % 2]) for i in (1, 4, 3, 2, 1, 4)]
    assert read("\n".join(rows), label="2" if "\t" in row else None).report.layout.separator


def test_libsvm_whose_values_could_be_minutes_is_still_libsvm(read):
    assert read("1 1:25 2:30\n0 1:10 2:45\n").x.tolist() == [[25, 30], [10, 45]]


@pytest.mark.parametrize("field", ['"x"', '"labels"'])
def test_a_deeply_nested_description_of_saved_arrays_is_refused(read, field):
    description = f'{{"version":1,{field}:{"[" * 50_000}{"]" * 50_000}}}'
    file = io.BytesIO()
    np.savez(file, values=np.zeros((2, 2)), bmpa_data=np.bytes_(description))
    with pytest.raises(UnreadableFile, match="damaged"):
        read(file.getvalue())


def test_too_large_a_description_of_saved_arrays_is_refused(read, monkeypatch):
    monkeypatch.setattr("bmpa.data.readers.saved_arrays.LARGEST_DESCRIPTION_BYTES", 1_000_000)
    file = io.BytesIO()
    np.savez_compressed(file, values=np.zeros((2, 2)), bmpa_data=np.bytes_(" " * 1_000_001))
    with pytest.raises(UnreadableFile, match="over the limit of 1 MB"):
        read(file.getvalue())
