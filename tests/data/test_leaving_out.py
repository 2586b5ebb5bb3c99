import numpy as np
import pandas as pd
import pytest

from bmpa.data.import_report import UnreadableFile
from bmpa.data.loading import load_test

ROWS = 60
RANDOM = np.random.RandomState(0)
MEASURES = RANDOM.normal(size=(2, ROWS)).round(3)
CLASSES = np.repeat([0, 1, 2], ROWS // 3)
STEPS = np.arange(ROWS)


def table(first, header=True):
    columns = {"first": first, "a": MEASURES[0], "b": MEASURES[1], "class": CLASSES}
    return pd.DataFrame(columns).to_csv(index=False, header=header)


def rising(low, high):
    return np.sort(RANDOM.randint(low, high, ROWS))


NO_FEATURES = {
    "a counter": STEPS + 1,
    "a counter that falls": 500 - STEPS,
    "a shuffled counter": RANDOM.permutation(ROWS),
    "a shuffled counter with gaps": RANDOM.permutation(80)[:ROWS],
    "a shuffled counter with a row twice": np.r_[0, STEPS[:-1]][STEPS * 7 % ROWS],
    "a counter with a blank": [None, *STEPS[1:]],
    "working days": 44_000 + STEPS + 2 * (STEPS // 5),
    "several rows a day": 44_000 + STEPS // 3,
    "dates that start again in each class": 44_000 + 7 * (STEPS % 20),
    "dates as digits": 20_240_100 + 100 * (STEPS // 28) + STEPS % 28,
    "Unix times": 1.7e9 + 0.25 * STEPS,
    "sample codes": rising(510_000, 560_000),
    "shuffled Unix times": RANDOM.permutation(1.7e9 + 60 * STEPS),
    "elapsed seconds": (0.02 * STEPS + RANDOM.uniform(0, 0.002, ROWS)).round(4),
    "an even grid": STEPS / 8,
    "date serials with fractions": np.sort(RANDOM.uniform(45_100, 45_130, ROWS)),
    "a counter that restarts in each class": STEPS % 20,
    "a counter that restarts once": STEPS % 45,
    "a counter that restarts in each session": np.r_[0:25, 0:8, 0:15, 0:12],
    "dates that recur": [f"2025-03-{1 + step // 4:02}" for step in STEPS],
    "dates with points": [f"{1 + step // 10}.3.2025" for step in STEPS],
    "dates with months in words": [f"{1 + step // 10}-Mar-25" for step in STEPS],
    "dates with times": [f"3/{1 + step // 10}/25 07:00" for step in STEPS],
    "the label in words": np.array(["ash", "elm", "oak"])[CLASSES],
    "the label in other numbers": 10 - 2.5 * CLASSES,
    "the label with a blank": [None, *CLASSES[1:]],
}
FEATURES = {
    "sorted measurements": np.sort(MEASURES[0]),
    "sorted prices in millions": 10_000 * rising(200, 1300)[::-1],
    "sorted populations": rising(1_000_000, 9_000_000),
    "a daily cycle": STEPS % 12 / 11,
    "a smooth signal": np.sin(STEPS / 3),
    "sorted ages": rising(18, 80),
    "sorted years": 1990 + STEPS // 3,
    "sorted incomes": rising(20_000, 90_000),
    "sorted prices": rising(150_000, 900_000),
    "air pressures": RANDOM.randint(99_000, 103_000, ROWS),
    "hours of the day": STEPS % 24,
    "a measurement that separates the classes": CLASSES + RANDOM.uniform(0, 0.5, ROWS),
    "a trait of one class": (CLASSES == 1).astype(int),
    "a rating that mostly agrees": np.where(STEPS % 15, CLASSES, 1),
}


@pytest.mark.parametrize("first", NO_FEATURES.values(), ids=NO_FEATURES)
def test_a_column_that_gives_the_class_away_is_left_out_unless_it_is_kept(read, first):
    dataset = read(table(first))
    assert dataset.feature_names == ("a", "b")
    assert dataset.notes[0].startswith("Left out 'first'")
    assert read(table(first), keep="first").feature_names[0].startswith("first")


@pytest.mark.parametrize("first", FEATURES.values(), ids=FEATURES)
def test_a_sorted_or_telling_feature_stays(read, first):
    assert read(table(first)).feature_names == ("first", "a", "b")


def test_uneven_steps_are_a_position_only_under_the_name_of_a_time(read):
    arrivals = table(RANDOM.exponential(size=ROWS).cumsum())
    assert read(arrivals).feature_names == ("first", "a", "b")
    assert read(arrivals.replace("first", "Time (s)")).feature_names == ("a", "b")
    durations = table(RANDOM.exponential(size=ROWS)).replace("first", "time")
    assert read(durations).feature_names == ("time", "a", "b")


def test_a_time_that_several_rows_share_is_a_position_unless_it_cycles(read):
    assert read(table(STEPS // 4).replace("first", "seconds")).feature_names == ("a", "b")
    hours = table((6 + 2 * STEPS // 3) % 20).replace("first", "time")
    assert read(hours).feature_names == ("time", "a", "b")


@pytest.mark.parametrize("texts", [("1.2.10", "1.3.11"), ("10-14", "15-19"), ("07:00", "19:00")])
def test_texts_that_resemble_dates_stay(read, texts):
    assert read(table(texts * (ROWS // 2))).x.shape[1] == 4


def test_classes_that_take_turns_in_a_few_rows_are_no_counter(read):
    dataset = read("".join(f"{MEASURES[0, i]},{MEASURES[1, i]},{i % 4}\n" for i in range(8)))
    assert dataset.classes == ("0", "1", "2", "3")


def test_a_date_is_not_guessed_to_be_the_label(read):
    rows = [f"2025/01/{13 + i // 15},{MEASURES[0, i]},{MEASURES[1, i]},{i % 3}" for i in STEPS]
    dataset = read("\n".join(["Day,co2,lux,people", *rows]))
    assert (dataset.label_name, dataset.feature_names) == ("people", ("co2", "lux"))


def test_a_column_called_class_that_is_not_last_names_its_rivals(read):
    rows = [f"{MEASURES[0, i]},{'FSS'[i % 3]},{'yn'[i % 2]}" for i in STEPS]
    note = read("\n".join(["fare,Class,verdict", *rows])).notes[0]
    assert note == "Took 'Class' as the label; 'verdict' could be it too (--label)."


def test_unsorted_codes_that_lead_a_table_without_names_are_left_out(read):
    codes = RANDOM.randint(80_000, 90_000_000, ROWS)
    assert read(table(codes, header=False)).x.shape[1] == 2
    assert read(table(codes // 1000 * 1000, header=False)).x.shape[1] == 3  # such as prices


def test_an_ignored_column_is_named_and_may_hold_anything(read):
    dataset = read(table(["broken", *MEASURES[0][1:]]), ignore=["1", "B"])
    assert dataset.feature_names == ("a",)
    assert "Left out 'first', 'b': as you asked." in dataset.notes


def test_an_ignored_column_is_not_guessed_to_be_the_label(read):
    text = table(STEPS % 2).replace("class", "batch")
    assert read(text, ignore="batch", label="first").feature_names == ("a", "b")
    assert read(text.replace("first", "kind"), ignore="batch").label_name == "kind"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"keep": "c"}, "no column is called 'c'"),
        ({"keep": "a", "ignore": "2"}, "'a' cannot be both"),
        ({"label": "class", "ignore": "class"}, "'class' is the label"),
        ({"ignore": ("a", "b")}, "no column is left"),
    ],
)
def test_choices_that_cannot_be_met_are_refused(read, options, message):
    with pytest.raises(UnreadableFile, match=message):
        read(table(STEPS), **options)


def test_a_libsvm_test_file_loses_the_same_columns(read, save):
    training = read("1 1:1 3:1\n-1 2:1\n", ignore="2")
    assert load_test(save("1 1:4 2:5 3:6\n", "test"), training).x.tolist() == [[4, 6]]


def test_every_column_that_could_be_the_label_is_named(read):
    rows = [f"{'pq'[i % 2]},{i * i / 7},{'rst'[i % 3]},{i % 4},{'uuuvv'[i % 5]}" for i in STEPS]
    note = read("\n".join(["cap,size,gill,rings,site", *rows])).notes[0]
    assert note == "Took 'site' as the label; 'cap', 'gill', 'rings' could be it too (--label)."


def test_a_toy_table_keeps_its_only_features_although_they_copy_the_label(read):
    dataset = read("a,b,class\n" + "0,2,p\n1,5,q\n" * 6)
    assert dataset.feature_names == ("a", "b")
    assert "one value of 'a', 'b'" in dataset.notes[0]
