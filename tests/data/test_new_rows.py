"""New rows, and those of a test file, are read as the training rows were."""

import numpy as np
import pandas as pd
import pytest

from bmpa import BmpaError, BmpaWarning, Experiment, run_experiment
from bmpa.data.loading import load, load_test
from bmpa.data.matching import filled_uses
from bmpa.data.new_rows import features_of, features_of_source

GERMAN = "kg;m;label\n1.250;1,5;a\n300;2,5;b\n2.000;0,5;a\n"
ENGLISH = 'kg,m,label\n"1,250",1.5,a\n300,2.5,b\n"2,000",0.5,a\n'
PLAIN = "kg,m,label\n1.250,1.5,a\n300,2.5,b\n2.000,0.5,a\n"


@pytest.mark.parametrize(
    ("training", "row", "expected"),
    [
        (GERMAN, "2.500;3", [2500, 3]),
        (GERMAN, "2,500;3", [2.5, 3]),
        (GERMAN, "2.500;3.25", [2.5, 3.25]),  # 3.25 shows that this file is written otherwise
        (ENGLISH, "2,500;3", [2500, 3]),
        (ENGLISH, "2.500;3", [2.5, 3]),
        (PLAIN, "2.500;3", [2.5, 3]),
        (PLAIN, "2,5;3", [2.5, 3]),
    ],
)
def test_a_number_that_can_be_read_in_two_ways_is_read_as_in_training(
    read, save, training, row, expected
):
    dataset = read(training)
    x, _ = features_of_source(save(f"kg;m\n{row}\n", "new"), filled_uses(dataset), dataset.decimal)
    assert x.tolist() == [expected]
    assert load_test(save(f"kg;m;label\n{row};a\n", "test"), dataset).x.tolist() == [expected]


def test_labels_keep_their_leading_zeros_even_if_those_come_late(read, save):
    rows = [f"{i * i % 97 / 8},{'120' if i < 300 else '007'}\n" for i in range(400)]
    dataset = read("width,class\n" + "".join(rows))
    assert dataset.classes == ("007", "120")
    assert load_test(save("width,class\n1,7\n2,120\n", "test"), dataset).y.tolist() == [0, 1]


def test_categories_that_differ_by_leading_zeros_stay_apart(read, save):
    dataset = read("code,label\n007,a\n7,b\nx1,a\ny2,b\n007,b\n")
    x, _ = features_of_source(save("code\n007\n7\n", "new"), filled_uses(dataset), None)
    assert [dataset.feature_names[i] for i in x.argmax(axis=1)] == ["code=007", "code=7"]


@pytest.mark.parametrize("written", [("True", "False"), ("TRUE", "FALSE"), ("1", "0")])
@pytest.mark.parametrize("given", [(True, False), (1.0, 0.0), ("true", "false")])
def test_true_and_1_are_the_same(read, written, given):
    dataset = read("member,spend,label\n{0},3,a\n{1},4,b\n{0},5,b\n".format(*written))
    x, notes = features_of([[given[0], 3], [given[1], 4]], filled_uses(dataset), None)
    assert (x.tolist(), notes) == (dataset.x[:2].tolist(), [])


def test_predict_warns_of_what_it_fills_in(save):
    [result] = run_experiment(Experiment(save(PLAIN)))
    with pytest.warns(BmpaWarning, match="median in place of 1 missing .* 'kg'"):
        result.model.predict([[None, 2]])


COLUMNS = {
    "depth": [0.5, None, 2.5, 1.0],
    "count": [1, 5, None, 2],
    "soil": ["clay", None, "sand", "clay"],
    "wet": [True, False, False, True],
    "won": ["yes", "no", "no", "yes"],
}


@pytest.fixture(params=["polars", "pyarrow"])
def make_table(request):
    library = pytest.importorskip(request.param)
    return library.DataFrame if request.param == "polars" else library.table


def from_arrays(X, y):
    return load(Experiment((X, y)).data)


def test_a_polars_or_arrow_table_is_read_as_one_of_pandas(make_table):
    features = {name: cells for name, cells in COLUMNS.items() if name != "won"}
    expected = from_arrays(pd.DataFrame(features), COLUMNS["won"])
    dataset = from_arrays(make_table(features), make_table(COLUMNS)["won"])
    assert (dataset.feature_names, dataset.classes) == (expected.feature_names, expected.classes)
    assert np.array_equal(dataset.x, expected.x)
    backwards = make_table(dict(reversed(features.items())))
    assert np.array_equal(features_of(backwards, filled_uses(dataset), None)[0], expected.x)


def test_a_polars_or_arrow_table_that_still_holds_the_label_is_refused(make_table):
    table = make_table(COLUMNS)
    with pytest.raises(BmpaError, match="X has the label column 'won' too"):
        Experiment((table, table.select(["won"])))


def test_a_label_without_a_name_that_is_still_in_x_is_pointed_out():
    table = pd.concat([pd.DataFrame(COLUMNS)[["depth", "won"]]] * 5)
    dataset = from_arrays(table, table["won"].to_numpy())
    assert "X holds a copy of the label, 'won'; drop it from X." in dataset.notes
