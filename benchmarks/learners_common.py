"""What the learners' benchmarks share: the streams, and Markdown tables."""

import functools
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from bmpa.data.dataset import DataSource
from bmpa.data.loading import load
from bmpa.data.scaling import fit_scaling
from bmpa.learners.base import Learner
from bmpa.learners.registry import spec_of
from bmpa.types import Floats, Ints


class BenchmarkStream(NamedTuple):
    """A scaled data set in the order in which it is learned."""

    x: Floats
    y: Ints
    classes: int
    gamma: float

    def first(self, count: int) -> "BenchmarkStream":
        """Return the first `count` examples."""
        return self._replace(x=self.x[:count], y=self.y[:count])

    def learner(self, name: str, **wanted: object) -> Learner:
        """Return a learner with those of the parameters that it has, and by default the set's γ."""
        spec = spec_of(name)
        given = {k: v for k, v in {"gamma": self.gamma, **wanted}.items() if spec.has(k)}
        return spec.create(given, self.x, self.classes)

    def wrong(self, name: str, **wanted: object) -> Floats:
        """Return, for each step, 100 if it was a mistake and 0 if not."""
        return 100.0 * (self.learner(name, **wanted).learn(self.x, self.y).prediction != self.y)


@functools.lru_cache(8)
def stream(
    name: str, seed: int = 0, length: int | None = None, in_order: bool = False
) -> BenchmarkStream:
    """Return a scaled data set. It is shuffled, unless `in_order` or generated with a `length`."""
    data = load(DataSource(name, length), seed)
    x = fit_scaling(data.scale, data.x)(data.x)
    y = data.y
    order = slice(None) if length or in_order else np.random.RandomState(seed).permutation(len(y))
    return BenchmarkStream(x[order], y[order], len(data.classes), data.gamma)


def print_table(title: str, header: Iterable[object], rows: Iterable[Iterable[object]]) -> None:
    """Print a Markdown table, each row as soon as it is known."""
    header = list(header)
    print(f"\n## {title}\n")
    for row in (header, ["---"] * len(header)):
        print("|", " | ".join(map(str, row)), "|")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)
