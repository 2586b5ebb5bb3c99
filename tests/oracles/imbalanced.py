"""A stream with two rare classes, as a machine's faults are."""

import numpy as np

CLASSES = ("ok", "wear", "crack")


def write_faults(path, rows=600, seed=0):
    """Write a CSV file with classes at about 95, 3.5 and 1.5 %, and return its path as text."""
    random = np.random.RandomState(seed)
    labels = random.choice(3, rows, p=[0.95, 0.035, 0.015])
    centres = np.array([[0, 0, 0, 0], [2.2, 2.2, 0, 0], [0, -2.2, 2.2, 0]])
    x = centres[labels] + random.randn(rows, 4)
    lines = [
        ",".join([*(f"{value:.3f}" for value in row), CLASSES[label]])
        for row, label in zip(x, labels, strict=True)
    ]
    path.write_text("\n".join(["a,b,c,d,state", *lines]) + "\n", encoding="utf-8")
    return str(path)
