"""Whatever is passed to a public name, it either works or raises BmpaError."""

from dataclasses import fields

import numpy as np
import pandas as pd
import pytest

import bmpa
from bmpa import (
    BMPAClassifier,
    BmpaError,
    DataSource,
    Event,
    Experiment,
    Lane,
    ReadOptions,
    RiverClassifier,
    Study,
)
from bmpa.study.study_results import StudyResults

X = np.array([[0.0, 1], [1, 0], [1, 1], [0, 0]])
Y = np.array([0, 1, 1, 0])
SMALL = Experiment((X, Y), budget=2)
WRONG = [None, 2.5, 3, b"a", "a", object(), [None], [[1, 2]], {"a": None}, {1}, X, pd.DataFrame(X)]


def keywords_of(dataclass, use, **defaults):
    """Return a call for each field, which puts a value into that field and uses the object."""
    return {
        f"{dataclass.__name__}({field.name})": lambda value, name=field.name: use(
            dataclass(**{**defaults, name: value})
        )
        for field in fields(dataclass)
    }


def run(data=(X, Y), **settings):
    return bmpa.run_experiment(Experiment(data, **settings))


def run_and_save(experiment):
    bmpa.run_experiment(experiment)
    bmpa.save_experiment(experiment, "saved.json")


def river(**arguments):
    RiverClassifier(**arguments).learn_one({"a": 1}, 0)


def learned():
    model = RiverClassifier()
    model.learn_one({"a": 1}, 0)
    return model


CALLS = {
    **keywords_of(Experiment, run_and_save, data=(X, Y)),
    **keywords_of(Lane, lambda lane: run(lanes=[lane])),
    **keywords_of(Event, lambda event: run(events=[event]), kind="point", step=1, amount=1),
    **keywords_of(DataSource, lambda source: run(source, limit=5), name="moons"),
    **keywords_of(
        ReadOptions, lambda reading: run(DataSource("mine", reading=reading, arrays=(X, Y)))
    ),
    **keywords_of(Study, lambda study: list(study.experiments()), bases=[SMALL]),
    "a drawing's points": lambda value: run(DataSource("drawing", points=value)),
    "X": lambda value: run((value, Y)),
    "y": lambda value: run((X, value)),
    "a parameter": lambda value: run(lanes=[Lane(params={"cap": value})]),
    "a range": lambda value: Study([SMALL], {"budget": value}),
    "run_experiment": bmpa.run_experiment,
    "save_experiment(experiment)": lambda value: bmpa.save_experiment(value, "saved.json"),
    "save_experiment(path)": lambda value: bmpa.save_experiment(SMALL, value),
    "open_experiment": bmpa.open_experiment,
    "run_study": bmpa.run_study,
    "write_table(results)": lambda value: bmpa.write_table(value, "table.md"),
    "write_table(path)": lambda value: bmpa.write_table(StudyResults([], {}), value),
    "load_plugin": bmpa.load_plugin,
    "load_model": bmpa.load_model,
    "predict": lambda value: run()[0].model.predict(value),
    "save": lambda value: run()[0].model.save(value),
    "show": bmpa.show,
    "fit(X)": lambda value: BMPAClassifier().fit(value, Y),
    "fit(y)": lambda value: BMPAClassifier().fit(X, value),
    "partial_fit(classes)": lambda value: BMPAClassifier().partial_fit(X, Y, value),
    "predict_proba": lambda value: BMPAClassifier().fit(X, Y).predict_proba(value),
    "learn_one(x)": lambda value: learned().learn_one(value, 0),
    "learn_one(y)": lambda value: learned().learn_one({"a": 1}, value),
    "predict_one": lambda value: learned().predict_one(value),
    "predict_proba_one": lambda value: learned().predict_proba_one(value),
    **{
        f"RiverClassifier({name})": lambda value, name=name: river(**{name: value})
        for name in RiverClassifier()._get_params()
    },
    **{
        f"BMPAClassifier({name})": lambda value, name=name: BMPAClassifier(**{name: value}).fit(
            X, Y
        )
        for name in BMPAClassifier().get_params()
    },
}


@pytest.mark.parametrize("name", CALLS)
def test_a_wrong_type_raises_no_other_error(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    refused = 0
    for value in WRONG:
        try:
            CALLS[name](value)
        except BmpaError:
            refused += 1
    assert refused
