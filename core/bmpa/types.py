"""Type names shared by every package."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

Value = bool | int | float | str
"""What a parameter can be set to."""

Progress = Callable[[float], None]
"""Is told the fraction done, and may raise Cancelled."""
