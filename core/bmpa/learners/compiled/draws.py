"""Random numbers as a function of seed and step, so that there is no state to copy."""

import numpy as np

from bmpa.learners.compiled.jit import compiled


@compiled
def uniform(seed: int, step: int) -> float:
    """A draw from [0, 1), by the SplitMix64 mixing function."""
    z = np.uint64(seed) * np.uint64(0xD1342543DE82EF95)
    z += np.uint64(step + 1) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float((z ^ (z >> np.uint64(31))) >> np.uint64(11)) / 2.0**53
