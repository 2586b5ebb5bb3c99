"""The studies whose runs release 0.1.0 wrote to tests/fixtures/study-store-v1."""

from bmpa import DataSource, Event, Experiment, Lane, ReadOptions, Study

LEARNERS = (
    "bmpa-o", "bmpa-s", "bmpa-p", "bmpa-r", "bmpa-plus", "mpa", "perceptron", "rbp", "projectron",
    "kogd", "bkogd", "bogd", "bogd++", "bsgd", "fogd", "nogd", "ogd", "osboost",
)  # fmt: skip


def released_studies(folder):
    """Return studies that use every part of a run's key. Their data files go into `folder`."""
    for name, first, last in (("train.txt", 0, 60), ("test.txt", 60, 80)):
        rows = [f"{'ab'[i % 2]};{i % 2 + i % 7 / 4};{i % 5}\n" for i in range(first, last)]
        (folder / name).write_text("kind;size;other\n" + "".join(rows), encoding="utf-8")
    reading = ReadOptions(label="kind")
    from_files = Experiment(
        DataSource(str(folder / "train.txt"), reading=reading),
        test=DataSource(str(folder / "test.txt"), reading=reading),
        budget=8,
        gamma=0.5,
        scale="none",
    )
    # The checkerboard needs no sine or logarithm, so its numbers are the same on every platform.
    generated = Experiment(
        DataSource("checkerboard", 120, 0.1),
        [Lane("bmpa-s", {"cap": 0.5})],
        events=(Event("flip", 20, 5), Event("budget", 60, 6), Event("point", 70, 1, (0.5, 0.25))),
        holdout=0.25,
        passes=2,
        seed=7,
    )
    every_learner = Experiment("german", LEARNERS, budget=10, limit=100)
    return [
        Study([every_learner], repeats=1, tune=False),
        Study([generated], {"budget": "12", "kernel": "gaussian,polynomial"}, repeats=2),
        Study([from_files], repeats=1),
    ]
