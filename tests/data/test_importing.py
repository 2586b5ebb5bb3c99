import numpy as np
import pytest

from bmpa.data.dataset import DataSource
from bmpa.data.import_report import UnreadableFile
from bmpa.data.loading import load, load_test

PEOPLE = """id,age,town,doors,bought
1,30,Rome,2,yes
2,?,Oslo,4,no
3,50,Rome,more,yes
4,41,,2,no
5,inf,Oslo,more,no
6,20,Rome,4,
"""


def table(*columns, header=None):
    lines = [",".join(map(str, row)) for row in zip(*columns, strict=True)]
    return "\n".join([header, *lines] if header else lines)


MEASURES = np.round(np.random.RandomState(0).normal(size=(2, 60)), 3)


def test_everything_dropped_encoded_or_filled_in_gets_a_note(read):
    dataset = read(PEOPLE)
    assert dataset.feature_names[:4] == ("age", "town=Oslo", "town=Rome", "doors=2")
    assert dataset.x[:, :3].tolist() == [[30, 0, 1], [41, 1, 0], [50, 0, 1], [41, 0, 0], [41, 1, 0]]
    assert dataset.notes == (
        "Took 'bought' as the label; 'town', 'doors' could be it too (--label).",
        "Left out 1 row without a label (row 7).",
        "Left out 'id': an identifier (--keep overrules that).",
        "One-hot encoded 'town', 'doors' as 5 features.",
        "Put the column's median in place of 2 missing or infinite numbers, in 'age'.",
        "Put 0 in all features of the column for 1 missing category value, in 'town'.",
    )
    roles = [use.role for use in dataset.report.columns]
    assert roles == ["left out", "number", "category", "category", "label"]


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["1", "1.0", "+1", "-1"], ("-1", "1")),
        (["10", "9", "2", "1e1"], ("2", "9", "10")),
        (["1", "1.0", "other", "2"], ("1", "2", "other")),
        (["None", "Mild", "null", "-"], ("-", "Mild", "None", "null")),
        (["NA", "EU", "AS", "EU"], ("AS", "EU", "NA")),
        (["NA", "yes", "no", "?"], ("no", "yes")),
        (["a", "A", "A", "A"], ("A", "a")),
        (["TRUE", "FALSE", "TRUE", "TRUE"], ("FALSE", "TRUE")),
        (["0.5", "1.5", "0.5", "0.5"], ("0.5", "1.5")),
        (["only"] * 4, ("only",)),
        (["1"] * 4, ("1",)),
    ],
)
def test_labels_become_the_expected_classes(read, labels, classes):
    assert read(table(*MEASURES, labels * 15, header="a,b,c")).classes == classes


@pytest.mark.parametrize(
    ("columns", "header", "label"),
    [
        (([1, 2, 3] * 20, *MEASURES), None, "column 1"),
        (([0, 1] * 30, *MEASURES, [0, 1, 1] * 20), None, "column 4"),
        ((list("abc") * 20, [3, 1, 4, 5] * 15, [2, 7, 1, 8, 3] * 12), None, "column 1"),
        ((list("mf") * 30, *MEASURES, [0, 1, 1] * 20), "sex,a,b,ill", "ill"),
        (([0, 1, 1] * 20, *MEASURES, [0, 0, 0, 9] * 15, [0] * 60), None, "column 1"),
        (([0, 1, 1] * 20, *MEASURES, [*range(15)] * 4), None, "column 4"),
        ((MEASURES[0], [1, 2] * 30, list("abc") * 20), "x,y,colour", "colour"),
        ((MEASURES[0], [0, 1] * 30, range(100, 160)), "a,b,user_id", "b"),
        ((MEASURES[0], [0, 1] * 30, [1, 2, 3] * 20), "a,survived,class", "survived"),
        (([1, 2, 3] * 20, *MEASURES), "Wine,alcohol,proline", "Wine"),
        (([1, 2, 3] * 20, *MEASURES), "V1,V2,V3", "V1"),
        ((list("abc") * 20, *MEASURES), "plant,width,height", "plant"),
        ((list("mf") * 30, *MEASURES, [0, 1, 2] * 20), "sex,a,b,grade", "grade"),
        ((*MEASURES, "ab" * 30, range(10**9, 10**9 + 60)), "a,b,kind,timestamp", "kind"),
        ((list("pq") * 30, list("rst") * 20), "shape,colour", "colour"),
    ],
)
def test_the_label_is_guessed(read, columns, header, label):
    assert read(table(*columns, header=header)).label_name == label


@pytest.mark.parametrize(
    ("columns", "header"),
    [
        (MEASURES, "a,price"),
        ((MEASURES[0], range(1000, 7000, 100)), "a,price"),
        (([0, 1] * 30, *MEASURES), "sex,a,target"),
        (([0, 1] * 30, *MEASURES), "x1,x2,y"),
        (([1, 2, 3] * 20, *MEASURES), "bedrooms,area,worth"),
        ((list("mfi") * 20, *MEASURES), "sex,length,weight"),
        ((list("abc") * 20, *MEASURES), "model,age,SalePrice"),
        ((list("abc") * 20, "pq" * 30, MEASURES[0]), "model,fuel,range"),
        (([*MEASURES[0]] * 4, [*range(100, 160)] * 4), "a,worth"),
        ((MEASURES[0], [*range(20)] * 3), "a,price"),
    ],
)
def test_a_continuous_target_is_refused_with_row_and_column(read, columns, header):
    with pytest.raises(UnreadableFile, match=f"'{header.split(',')[-1]}' looks continuous.*row 2"):
        read(table(*columns, header=header))


def test_two_ends_that_could_both_be_the_label_are_both_named(read):
    text = table([1, 2, 3] * 20, MEASURES[0], [*range(0, 150, 10)] * 4, header="rooms,area,worth")
    assert read(text).notes[0] == "Took 'worth' as the label; 'rooms' could be it too (--label)."
    assert read(text, label="rooms").classes == ("1", "2", "3")


def test_many_whole_numbers_are_classes_if_they_count_up_or_are_chosen(read):
    def codes(start):
        return table([*MEASURES[0]] * 4, [*range(start, start + 60)] * 4, header="a,code")

    assert len(read(codes(1)).classes) == 60
    chosen = read(codes(100), label="code")
    assert len(chosen.classes) == 60
    assert "looks continuous" in chosen.notes[0]


@pytest.mark.parametrize(
    ("pair", "noted"), [(["1.1", "1.10"], True), (["01", "001"], True), (["1", "1.0"], False)]
)
def test_codes_that_are_the_same_number_merge_with_a_note(read, pair, noted):
    dataset = read(table(*MEASURES, [*pair, "2"] * 20, header="a,b,class"))
    assert len(dataset.classes) == 2
    assert any("as one class" in note for note in dataset.notes) == noted


def test_a_row_without_a_label_leaves_no_trace_in_the_features(read):
    text = table(["1.000", "2,5"] * 9, "pq" * 9, "yyn" * 6).replace("2,5", '"2,5"')
    dataset = read(f"a,b,class\n{text}\nsee above,r,\n")
    assert dataset.feature_names == ("a", "b=p", "b=q")
    assert np.array_equal(dataset.x, read(f"a,b,class\n{text}").x)


def test_a_sorted_unscaled_file_starts_shuffled_and_scaled(read):
    dataset = read(table(1000 * MEASURES[0], MEASURES[1], sorted("abc" * 20)))
    assert (dataset.order, dataset.scale) == ("shuffle", "minmax")
    assert 1 <= dataset.gamma <= 64
    scaled = read(table(*np.tanh(MEASURES), "abc" * 20))
    assert (scaled.order, scaled.scale) == ("file", "none")


def test_images_are_told_from_other_tables_of_square_width(read):
    digits = load(DataSource("mnist5k"))
    images = read(table(digits.y[::50], *digits.x[::50].astype(int).T))
    assert (images.image_shape, images.scale, len(images.classes)) == ((28, 28), "peak", 10)
    spectra = np.random.RandomState(0).normal(size=(64, 60)).cumsum(axis=0)
    assert read(table(*spectra, "ab" * 30)).image_shape is None


def test_the_fingerprint_follows_the_content_not_the_name(read):
    assert read(PEOPLE, name="a").fingerprint == read(PEOPLE, name="b").fingerprint
    assert read(PEOPLE).fingerprint != read(PEOPLE.replace("30", "31")).fingerprint


@pytest.mark.parametrize(
    "text",
    [
        "bought,doors,town,age\nyes.,4,Oslo,?\nyes.,2,Paris,33\n",
        "8,?,Oslo,4,yes\n9,33,Paris,2,yes\n",
    ],
)
def test_a_test_file_is_read_in_the_terms_of_the_training_set(read, save, text):
    test = load_test(save(text, "test"), read(PEOPLE))
    assert test.x.tolist() == [[41, 1, 0, 0, 1, 0], [33, 0, 0, 1, 0, 0]]
    assert (test.classes, test.y.tolist()) == (("no", "yes"), [1, 1])
    assert any("'Paris'" in note for note in test.notes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("age,town,doors,bought\n3,Rome,2,maybe\n", "row 2, column 'bought': 'maybe' is no class"),
        ("age,town,bought\n3,Rome,no\n", "lacks the training set's 'doors'"),
        ("age,town,doors\n3,Rome,2\n", "label column, 'bought', is not in it"),
        ("age,town,doors,bought\n3,Rome,2,no\nold,Rome,2,no\n4,Rome,2,no\n", "'old' is not a"),
    ],
)
def test_a_test_file_that_does_not_fit_says_why(read, save, text, message):
    with pytest.raises(UnreadableFile, match=message):
        load_test(save(text, "test"), read(PEOPLE))


def test_a_libsvm_test_file_takes_the_width_and_base_of_the_training_set(read, save):
    from_zero, from_one = read("1 0:1 2:1\n-1 1:1\n"), read("1 1:1 3:1\n-1 2:1\n")
    narrow, wide = save("+1 1:5\n", "narrow"), save("-1 1:5 9:2\n", "wide")
    assert load_test(narrow, from_zero).x.tolist() == [[0, 5, 0]]
    assert load_test(wide, from_one).x.tolist() == [[5, 0, 0]]
    with pytest.raises(UnreadableFile, match="count from 0"):
        load_test(save("1 0:5\n", "zero"), from_one)


def test_a_bundled_set_takes_a_test_file(save):
    test = load_test(save("0.5,0.25,1\n1.5,2.5,-1\n"), load(DataSource("banana")))
    assert (test.x.tolist(), test.y.tolist()) == ([[0.5, 0.25], [1.5, 2.5]], [1, 0])
