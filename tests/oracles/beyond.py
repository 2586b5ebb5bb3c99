"""bmpa-plus and BSGD, solving everything from scratch in the plain basis of the examples."""

import numpy as np

from oracles.common import NaiveKernel, Stored, hinge, pair
from oracles.forgetting import NaiveForgetting


def all_violators(f, y):
    """The least change of f that gives y margin 1, by trying each number of classes pushed."""
    others = np.sort(np.delete(f, y))[::-1]
    level = max((f[y] - 1 + others[:n].sum()) / (n + 1) for n in range(1, len(f)))
    step = -np.maximum(0, f - level)
    step[y] -= step.sum()
    return step


class Plus(NaiveKernel):
    """The model is a Gaussian over the weights, with mean a and one covariance for all classes.

    An example's `a` holds the weights that learn, followed by their running average.
    """

    def __init__(
        self, *shape, newcomer, violators, averaged, second_order, merge, forgetting=None, **rest
    ):
        super().__init__(*shape, **rest)
        self.newcomer, self.violators, self.averaged = newcomer, violators, averaged
        self.second_order, self.forgetting = second_order, NaiveForgetting(forgetting)
        self.merge, self.merges = merge and rest.get("kernel", "gaussian") == "gaussian", 0
        self.covariance = np.zeros((0, 0))

    def both(self):
        return np.array([e.a for e in self.stored]).reshape(-1, 2, self.classes)

    def weights(self):
        return self.both()[:, int(self.averaged)]

    def update(self, x, y, averaged_scores):
        f = self.column(self.stored, x) @ self.both()[:, 0]
        if self.averaged:
            self.forgetting.steer(4 * f, 4 * averaged_scores, y, self.t + 1)
        self.now.gauge = self.forgetting.rate
        if hinge(f, y) > (0.5 if self.second_order else 0) and self.k(x, x) > 0:
            step = all_violators(f, y) if self.violators else hinge(f, y) / 2 * pair(f, y)
            full = len(self.stored) == self.budget
            self.now.slot = len(self.stored)
            self.add(self.t, self.now.slot, x, 0.5 if full and self.newcomer else 1.0)
            self.learn(x, step)
            if full:
                self.keep_to_budget()
        for e in self.stored:
            e.a[1] += self.forgetting.average_pace(24 / (self.t + 25)) * (e.a[0] - e.a[1])

    def add(self, name, slot, x, variance=1.0):
        """The part of x outside the span of the others gets this variance."""
        self.stored.append(Stored(name, slot, x, np.zeros((2, self.classes))))
        v = np.linalg.inv(self.gram(self.stored))[-1]
        self.covariance = np.pad(self.covariance, (0, 1)) + variance * np.outer(v, v) / v[-1]

    def learn(self, x, step):
        if not self.second_order:
            self.stored[-1].a[0] = step / self.k(x, x)
            return
        gram, noise = self.gram(self.stored), 0.15 * self.k(x, x)
        s = self.covariance @ gram[-1]
        variance, informed = gram[-1] @ s, (step < 0).sum() / (self.classes - 1)
        for e, share in zip(self.stored, s, strict=True):
            e.a[0] += share * step / (variance + noise)
        self.covariance -= np.outer(s, s) / (variance + noise / informed)
        self.covariance += self.forgetting.rate * (np.linalg.inv(gram) - self.covariance)

    def costs(self):
        inverse = np.linalg.inv(self.gram(self.stored))
        return (self.both()[:, 0] ** 2).sum(axis=1) / inverse.diagonal()

    def project(self, q):
        """Remove the example of rank q, and return the squared error."""
        cost, gram = self.costs()[q], self.gram(self.stored)
        rest = np.delete(np.arange(len(gram)), q)
        projection = np.linalg.solve(gram[np.ix_(rest, rest)], gram[rest])
        moved = np.tensordot(projection, self.both(), 1)
        self.covariance = projection @ self.covariance @ projection.T
        del self.stored[q]
        for e, a in zip(self.stored, moved, strict=True):
            e.a = a
        return cost

    def inertia(self):
        rate = self.forgetting.rate
        remembered = min(self.t, 1 / rate) if rate else self.t
        return 1 + self.second_order * (remembered / 5000) ** 2

    def keep_to_budget(self):
        costs, new = self.costs(), self.stored[-1]
        q = int(costs[:-1].argmin())
        squared_distance = 1 / np.linalg.inv(self.gram(self.stored))[-1, -1]
        is_near = squared_distance <= 0.9 * self.k(new.x, new.x)
        if not (self.newcomer and is_near and costs[-1] < 2 * self.inertia() * costs[q]):
            self.now.removed = self.stored[q].id
            self.now.slot = new.slot = self.stored[q].slot
            self.now.error = np.sqrt(self.project(q))
            return
        self.now.removed, self.now.slot = self.t, -1
        lost = self.draw_a_partner(new, costs[-1]) if self.merge else 0.0
        self.now.error = np.sqrt(lost + self.project(self.stored.index(new)))

    def draw_a_partner(self, new, cost):
        a, k = self.both()[:-1, 0], self.column(self.stored[:-1], new.x)
        ratios = a @ new.a[0] / (a**2).sum(axis=1)
        gains = (ratios * k) ** 2 * (a**2).sum(axis=1) / (new.a[0] @ new.a[0])
        j = int(gains.argmax())
        outside = min(1, k[j] * cost / (new.a[0] @ new.a[0]) / (2 - 2 * k[j] + 1e-4))
        if gains[j] * outside <= 0.05 * self.inertia():
            return 0.0
        partner, way = self.stored[j], np.clip(outside * ratios[j], -0.5, 0.5)
        self.add(partner.id, partner.slot, partner.x + way * (new.x - partner.x))
        self.merges += 1
        return self.project(j)


class Bsgd(NaiveKernel):
    """Each `a` is kept times λt, so that the untouched examples tie exactly."""

    WAYS = np.arange(1024)[:, None] / 2048

    def __init__(self, *shape, decay, **rest):
        super().__init__(*shape, **rest)
        self.decay = decay

    def weights(self):
        return super().weights() / (self.decay * max(1, len(self.history)))

    def update(self, x, y, f):
        if hinge(f, y) == 0:
            return
        self.store(x, pair(f, y))
        if len(self.stored) > self.budget:
            light = min(self.stored, key=lambda e: e.a @ e.a)
            merges = [(*self.merged(light, e), e) for e in self.stored if e is not light]
            lost, point, a, partner = min(merges, key=lambda merge: merge[0])
            partner.x, partner.a = point, a
            self.now.removed, self.now.slot = light.id, -1
            if light is not self.stored[-1]:
                self.now.slot = self.stored[-1].slot = light.slot
            self.stored.remove(light)
            self.now.error = np.sqrt(lost) / (self.decay * (self.t + 1))

    def merged(self, light, other):
        """The squared loss, point and weights of the best merge on a fine grid."""
        points = other.x + self.WAYS * (light.x - other.x)
        a = sum(np.outer(self.k(points, e.x), e.a) for e in (light, other))
        both = light.a @ light.a + other.a @ other.a
        lost = both + 2 * light.a @ other.a * self.k(light.x, other.x) - (a**2).sum(axis=1)
        best = lost.argmin()
        return lost[best], points[best], a[best]
