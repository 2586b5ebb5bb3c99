"""The learners of Han's thesis, for any number of classes."""

import numpy as np

from oracles.common import Naive, NaiveKernel, gradient_row, margin, rival, step_size


class Ogd(Naive):
    def __init__(self, *shape, loss, schedule, step, ball):
        super().__init__(*shape)
        self.loss, self.schedule, self.step, self.ball = loss, schedule, step, ball
        self.w = np.zeros((self.classes, self.features))

    def scores(self, x):
        return self.w @ x

    def update(self, x, y, f):
        eta = step_size(self.step, self.schedule, self.t)
        self.w += eta * np.outer(gradient_row(f, y, self.loss), x)
        if self.ball:
            self.w /= max(1, np.sqrt(2) * np.linalg.norm(self.w))


class Kogd(NaiveKernel):
    """With a budget it is bkogd."""

    def __init__(self, *shape, loss, schedule, step, discard=None, store_all=False, **rest):
        super().__init__(*shape, **rest)
        self.loss, self.schedule, self.step = loss, schedule, step
        self.discard, self.store_all = discard, store_all

    def update(self, x, y, f):
        g = gradient_row(f, y, self.loss)
        if g.any() or self.store_all:
            self.store(x, step_size(self.step, self.schedule, self.t) * g)
            if len(self.stored) > self.budget:
                rank = int(self.draw() * self.budget) if self.discard == "random" else 0
                self.drop(self.stored[rank])


class Bogd(NaiveKernel):
    def __init__(self, *shape, weighted, loss, step, cap, decay, **rest):
        super().__init__(*shape, **rest)
        self.weighted, self.loss, self.step, self.cap, self.decay = weighted, loss, step, cap, decay

    def chances(self, examples):
        s = np.array([abs(e.a).sum() * np.sqrt(self.k(e.x, e.x)) for e in examples])
        if not self.weighted or s.sum() == 0:
            return np.full(self.budget, 1 / self.budget)
        p = np.maximum(0, 1 - (self.budget - 1) * s / s.sum())
        return p / p.sum()

    def update(self, x, y, f):
        g = gradient_row(f, y, self.loss)
        for example in self.stored:
            example.a = example.a * (1 - self.step * self.decay)
        if not g.any():
            return
        old = list(self.stored)
        self.store(x, self.step * g)
        if len(old) == self.budget:
            p = self.chances(old)
            self.drop(old[np.searchsorted(p.cumsum(), self.draw(), side="right")])
            for example, chance in zip(old, p, strict=True):
                example.a = example.a / max(1 - chance, 1e-12)
                example.a /= max(1, abs(example.a).sum() / (self.cap * self.step))


def on_simplex(v):
    descending = np.sort(v)[::-1]
    cuts = (descending.cumsum() - 1) / np.arange(1, len(v) + 1)
    return np.maximum(0, v - cuts[descending > cuts][-1])


class OsBoost(Naive):
    def __init__(self, *shape, learners, edge, theta):
        super().__init__(*shape)
        self.edge, self.theta = edge, theta
        self.weak = np.zeros((learners, self.classes, self.features))
        self.votes = np.full(learners, 1 / learners)

    def norms(self):
        return np.maximum(1, np.sqrt(2) * np.linalg.norm(self.weak, axis=(1, 2)))

    @property
    def w(self):
        return np.tensordot(self.votes / self.norms(), self.weak, 1)

    def outputs(self, x):
        return self.weak @ _unit(x) / self.norms()[:, None]

    def scores(self, x):
        return self.votes @ self.outputs(x)

    def update(self, x, y, f):
        h, z = self.outputs(x), 0.0
        if margin(f, y) < self.theta:
            gains = (h[:, y] - h[:, rival(f, y)]) / np.sqrt(self.t + 1)
            self.votes = on_simplex(self.votes + gains)
        for w, norm in zip(self.weak, self.norms(), strict=True):
            own = w @ _unit(x)
            w += (1 - self.edge) ** (max(0, z) / 2) * np.outer(gradient_row(own, y), _unit(x))
            z += margin(own, y) / norm - self.theta


def _unit(x):
    return x / (np.linalg.norm(x) or 1)
