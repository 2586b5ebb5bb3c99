"""Random numbers as a function of seed and step, so that there is no state to copy."""

import numpy as np

from bmpa.learners.compiler.jit import compiled, inlined
from bmpa.learners.operations.log import Model


@compiled
def uniform(seed: int, step: int) -> float:
    """Return a draw from [0, 1), by the SplitMix64 mixing function.

    Its arithmetic is meant to wrap around. NumPy's operators would warn of that, and so its
    functions are used.
    """
    z = np.add(
        np.multiply(np.uint64(seed), np.uint64(0xD1342543DE82EF95)),
        np.multiply(np.uint64(step + 1), np.uint64(0x9E3779B97F4A7C15)),
    )
    z = np.multiply(z ^ (z >> np.uint64(30)), np.uint64(0xBF58476D1CE4E5B9))
    z = np.multiply(z ^ (z >> np.uint64(27)), np.uint64(0x94D049BB133111EB))
    return float((z ^ (z >> np.uint64(31))) >> np.uint64(11)) / 2.0**53


@inlined
def random_rank(model: Model, candidates: int) -> int:
    """Return the rank of one of the oldest `candidates`, each with the same probability."""
    return int(uniform(model.seed, model.log.step) * candidates)
