"""The type aliases that every package shares."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

StrPath = str | os.PathLike[str]

Value = bool | int | float | str
"""What a parameter can be set to."""

Progress = Callable[[float], None]
"""A callback that is told the fraction done, and may raise Cancelled to stop the work."""
