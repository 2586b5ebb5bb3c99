"""What the naive learners share: lists, plain NumPy, and nothing carried from step to step."""

from dataclasses import dataclass

import numpy as np

from bmpa.learners.operations.draws import uniform

JITTER = 1e-8


def kernel_function(kernel="gaussian", gamma=1.0, degree=2):
    """k(rows, z) for one example z and any number of rows."""
    return {
        "gaussian": lambda rows, z: np.exp(-gamma * ((rows - z) ** 2).sum(axis=-1)),
        "exponential": lambda rows, z: np.exp(-gamma * np.linalg.norm(rows - z, axis=-1)),
        "polynomial": lambda rows, z: (1 + gamma * (rows @ z)) ** degree,
        "linear": lambda rows, z: rows @ z,
    }[kernel]


def rival(f, y):
    return max((s for s in range(len(f)) if s != y), key=lambda s: f[s])


def margin(f, y):
    return f[y] - f[rival(f, y)]


def hinge(f, y):
    return max(0.0, 1 - margin(f, y))


def pair(f, y):
    unit = np.eye(len(f))
    return unit[y] - unit[rival(f, y)]


def gradient_row(f, y, loss="hinge"):
    if loss == "hinge":
        return pair(f, y) / 2 * (margin(f, y) < 1)
    p = np.exp(f - f.max())
    p /= p.sum()
    g = -p
    g[y] = np.delete(p, y).sum()
    return g / 2


def step_size(step, schedule, t):
    return step / np.sqrt(t + 1) if schedule == "sqrt" else step


@dataclass
class Step:
    prediction: int
    loss: float
    slot: int = -1
    removed: int = -1
    error: float = 0.0
    gauge: float = 0.0


@dataclass(eq=False)
class Stored:
    id: int
    slot: int
    x: np.ndarray
    a: np.ndarray


class Naive:
    """Predict, then learn. A subclass has `scores(x)` and `update(x, y, f)`."""

    def __init__(self, features, classes, seed=0):
        self.features, self.classes, self.seed = features, classes, seed
        self.history = []

    @property
    def t(self):
        return len(self.history) - 1

    @property
    def now(self):
        return self.history[-1]

    def draw(self):
        return uniform(self.seed, self.t)

    def run(self, rows, labels):
        for x, y in zip(rows, labels, strict=True):
            f = self.scores(x)
            self.history.append(Step(int(f.argmax()), hinge(f, y)))
            self.update(x, y, f)
        return self.history


class NaiveKernel(Naive):
    def __init__(self, features, classes, seed=0, budget=np.inf, **kernel):
        super().__init__(features, classes, seed)
        self.budget, self.k = budget, kernel_function(**kernel)
        self.stored = []  # oldest first

    def column(self, examples, x):
        return self.k(np.array([e.x for e in examples]).reshape(-1, self.features), x)

    def gram(self, examples):
        gram = np.array([self.column(examples, e.x) for e in examples])
        return gram + JITTER * np.diag(gram.diagonal())

    def weights(self):
        return np.array([e.a for e in self.stored]).reshape(-1, self.classes)

    def scores(self, x):
        return self.column(self.stored, x) @ self.weights()

    def store(self, x, a):
        self.now.slot = len(self.stored)
        self.stored.append(Stored(self.t, self.now.slot, x, a))

    def drop(self, removed):
        """The newcomer, already stored, takes the removed's slot."""
        self.stored.remove(removed)
        self.now.removed = removed.id
        self.now.slot = self.stored[-1].slot = removed.slot
        self.now.error = np.sqrt(self.k(removed.x, removed.x) * (removed.a @ removed.a))
