"""A naive bmpa-auto. It inverts K whenever it needs to, and sums its gradients pair by pair."""

import numpy as np

from bmpa.learners.algorithms import auto as c  # for its constants
from oracles.common import Naive, Stored
from oracles.forgetting import NaiveForgetting

OWN_SHARE = 0.5


def gram(a, b):
    return np.exp(-((a[:, None] - b[None]) ** 2).sum(axis=-1))


class NaiveAuto(Naive):
    """Its arrays are in order of age."""

    def __init__(self, features, classes, budget, forgetting=None, tilt=True):
        super().__init__(features, classes)
        self.budget, self.forgetting = budget, NaiveForgetting(forgetting)
        self.tilt = tilt and features <= c.MOST_MIXED
        self.stored, self.batch, self.batches, self.squares = [], [], 0, {}
        self.points, self.covariance = np.zeros((0, features)), np.zeros((0, 0))
        self.a, self.average = np.zeros((0, classes)), np.zeros((0, classes))
        self.mean, self.offsets = None, np.zeros((0, features))
        self.recent, self.checked = [], 0
        self.width, self.noise = c.FIRST_WIDTH, c.FIRST_NOISE
        self.relevance, self.mixing = np.ones(features), np.eye(features)
        self.metric = np.zeros((features, features))

    def kernel(self, a, b):
        return gram(a @ self.metric.T, b @ self.metric.T)

    def jittered(self, a, b):
        return self.kernel(a, b) + c.JITTER * np.eye(len(a))

    def weights(self):
        return self.average

    def scores(self, x):
        return self.kernel(x[None], self.points)[0] @ self.average

    def units(self):
        """Each feature's unit, which is infinite for a constant one, and its variance."""
        offsets = self.offsets if len(self.offsets) else np.zeros((1, self.features))
        variance, deviation = (offsets**2).mean(axis=0), np.abs(offsets).mean(axis=0)
        unit = np.full(self.features, np.inf)
        return np.divide(variance, deviation, out=unit, where=variance > 0), variance

    def measure(self, x):
        self.recent.append(x)
        if self.mean is None:
            self.mean = x.copy()
            return
        limit = c.FARTHEST_OUTLIER * self.units()[0] if self.t >= 6 else np.inf
        self.offsets = np.vstack([self.offsets, np.clip(x - self.mean, -limit, limit)])
        self.mean = self.mean + self.offsets[-1] / (self.t + 1)

    def check_units(self):
        if self.t + 1 < max(4, 2 * self.checked):
            return
        unit, self.points = self.units()[0], self.points.copy()
        for j, values in enumerate(np.transpose(self.recent)):
            extent = np.ptp(values)
            if 0 < 8 * extent < unit[j] < np.inf:
                self.offsets[:, j] *= extent / unit[j]
                self.mean[j] = middle = (values.min() + values.max()) / 2
                is_far = np.abs(self.points[:, j] - middle) > c.FARTHEST_OUTLIER * extent
                self.points[is_far, j] = middle
        self.recent, self.checked = [], self.t + 1

    def update(self, x, y, averaged_scores):
        self.measure(x)
        if self.t < c.OPENING_ROWS:
            self.change_kernel()
        k = self.kernel(x[None], self.points)[0]
        f = k @ self.a
        p = np.exp(f - f.max()) / np.exp(f - f.max()).sum()
        self.forgetting.steer(f, averaged_scores, y, self.t + 1)
        self.now.gauge = rate = self.forgetting.rate
        if 1 - p[y] > c.TOLERATED_DOUBT:
            prior = np.linalg.inv(self.jittered(self.points, self.points))
            self.covariance = (1 - rate) * self.covariance + rate * prior
            self.a = self.a * (1 - c.WEIGHT_FADING * rate)
            self.add(x, k, f, np.eye(self.classes)[y] - p, p[y])
            if len(self.points) > self.budget:
                self.remove()
        full = max(c.USUAL_BATCH, len(self.points) // c.POINTS_PER_UPDATE)
        if len(self.batch) >= max(1, min(full, self.budget // c.POINTS_PER_UPDATE)):
            self.change_kernel()
        pace = self.forgetting.average_pace(c.AVERAGE_PACE / (self.t + c.AVERAGE_PACE))
        self.average = self.average + pace * (self.a - self.average)

    def add(self, x, k, f, g, p):
        wrong_labels = c.WRONG_LABELS / (1 + c.CREDULITY * self.forgetting.rate)
        trust = (p + 1e-12) / (p + 1e-12 + wrong_labels / self.classes)
        old_inverse = np.linalg.inv(self.jittered(self.points, self.points))
        table = np.array([trust * self.a @ g, k, old_inverse @ k])
        self.batch.append({"x": x, "slope": g @ f, "table": table})
        for entry in self.batch:
            entry["table"] = np.pad(entry["table"], [(0, 0), (0, 1)])

        self.now.slot = len(self.stored)
        self.stored.append(Stored(self.t, self.now.slot, x, None))
        self.points = np.vstack([self.points, x])
        self.a, self.average = (np.pad(w, [(0, 1), (0, 0)]) for w in (self.a, self.average))
        # The prior grows by the new point, and what the examples have taught stays as it is.
        full = self.jittered(self.points, self.points)
        self.covariance = np.linalg.inv(full) + np.pad(self.covariance - old_inverse, (0, 1))
        s = self.covariance @ full[-1]
        variance = full[-1] @ s
        curvature = (1 - p) * max(p, c.LEAST_CURVATURE)
        self.a = self.a + trust * np.outer(s, g) / (curvature * variance + self.noise)
        shared_noise = self.noise * np.sqrt(self.classes - 1) / curvature
        self.covariance = self.covariance - np.outer(s, s) / (variance + shared_noise)

    def remove(self):
        n = len(self.points)
        q = int(np.argmin((self.a**2).sum(axis=1) / self.covariance.diagonal()))
        keep = np.arange(n) != q
        full = self.jittered(self.points, self.points)
        projection, refit = np.eye(n)[keep], np.eye(n)[keep]
        projection[:, q] = np.linalg.solve(full[keep][:, keep], full[keep, q])
        refit[:, q] = -self.covariance[keep, q] / self.covariance[q, q]
        hand_over = projection if q == n - 1 else refit
        change = self.a.copy()
        change[keep] -= hand_over @ self.a
        self.now.error = np.sqrt(np.trace(change.T @ full @ change))
        self.a, self.average = hand_over @ self.a, hand_over @ self.average
        self.covariance = hand_over @ self.covariance @ hand_over.T
        self.points = self.points[keep]
        for entry in self.batch:
            effects, k, shares = entry["table"]
            entry["table"] = np.array([effects[keep], k[keep], projection @ shares])
        removed = self.stored.pop(q)
        self.now.removed, self.now.slot = removed.id, -1
        if q < n - 1:
            self.now.slot = self.stored[-1].slot = removed.slot

    def gradients(self):
        """The pull on each point, and the matrix M of which the metric's gradients are made."""
        pull, m = np.zeros_like(self.points), np.zeros((self.features, self.features))
        between = self.kernel(self.points, self.points)
        for entry in self.batch:
            effects, k, shares = entry["table"]
            for i, point in enumerate(self.points):
                offsets = np.vstack([entry["x"], self.points]) - point
                offsets *= self.metric.any(axis=0)
                couplings = effects[i] * np.r_[k[i], -shares * between[i]]
                pull[i] += couplings @ offsets
                m -= offsets.T @ (couplings[:, None] * offsets)
        return pull, m

    def running(self, name, square):
        old = self.squares.get(name, 0.0)
        self.squares[name] = old + max(0.05, 1 / self.batches) * (square - old)
        return self.squares[name]

    def size(self, name, square):
        return np.sqrt(self.running(name, square) + 1e-12)

    def follow_gradients(self, weight):
        self.batches += 1
        rate = (1 + weight * self.batches / c.SETTLING_BATCHES) ** -0.5
        rate = weight**0.5 * max(rate, min(c.LEAST_RATE * self.forgetting.rate, 1))
        kept = 1 - rate**2 * c.DECAY
        pull, m = self.gradients()
        metric = self.metric
        varying = max(1, metric.any(axis=0).sum())

        square = ((pull @ metric.T) ** 2).sum(axis=1).mean()
        self.points = self.points + rate * c.POINT_STEP * pull / self.size("points", square)
        each = np.diag(metric.T @ metric @ m)
        self.width *= np.exp(rate * c.WIDTH_STEP * each.sum() / self.size("width", each.sum() ** 2))
        self.width = np.clip(self.width, 1 / c.WIDTH_RANGE, c.WIDTH_RANGE)
        common = self.size("relevance", each @ each / varying) ** 2
        sizes = np.sqrt((1 - OWN_SHARE) * common + OWN_SHARE * self.running("own", each**2))
        self.relevance = (self.relevance * np.exp(rate * c.RELEVANCE_STEP * each / sizes)) ** kept
        if self.tilt:
            stretch, identity = metric @ m @ metric.T, np.eye(self.features)
            change = stretch / self.size("mixing", (stretch**2).sum() / varying)
            changed = (identity + rate * c.MIXING_STEP * change) @ self.mixing
            self.mixing = kept * changed + (1 - kept) * identity
        slope = sum(entry["slope"] for entry in self.batch)
        boldness = rate * slope / self.size("confidence", slope**2)
        self.a = self.a * np.exp(c.WEIGHT_SIZE_STEP * boldness)
        self.noise *= np.exp(-c.NOISE_STEP * boldness)
        self.noise = np.clip(self.noise, c.LEAST_NOISE, c.MOST_NOISE)

    def change_kernel(self):
        old_points, relaxation = self.points, 0.0
        if self.t >= c.OPENING_ROWS:
            weight = min(len(self.batch) / c.USUAL_BATCH, 1)
            self.follow_gradients(weight)
            relaxation = weight * c.RELAXATION
        self.check_units()
        old_model_at_new_places = self.jittered(self.points, old_points)
        unit, variance = self.units()
        total = (variance / unit**2).sum() or 1.0
        self.metric = self.mixing * (self.width * self.relevance / unit / np.sqrt(total))
        inverse = np.linalg.inv(self.jittered(self.points, self.points))
        carry = inverse @ old_model_at_new_places
        self.a, self.average = carry @ self.a, carry @ self.average
        carried = carry @ self.covariance @ carry.T
        self.covariance = carried + relaxation * (inverse - carried)
        self.batch = []
