"""Convert a MATLAB file to an .npz, in a child process of the reader."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

TOO_LARGE = 3  # an exit status
UNREADABLE = np.empty(0, dtype=object)


def _plain_arrays(variables: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield the matrices, the fields of structs and the cell arrays of text, each with its name.

    Any other variable comes as UNREADABLE, so that the reader knows that it was there.
    """
    for name, value in variables.items():
        if name.startswith("__"):
            continue
        if isinstance(value, dict):
            yield from _plain_arrays(value, f"{prefix}{name}.")
        elif hasattr(value, "toarray"):
            yield prefix + name, value
        elif isinstance(value, np.ndarray) and "s0" in (value.dtype.names or ()):
            # SciPy calls each of MATLAB's objects "None", and has its real name in this field.
            yield prefix + value["s0"].flat[0].decode("latin-1"), UNREADABLE
        elif isinstance(value, np.ndarray | list):
            yield prefix + name, _plain_array(value)


def _plain_array(value: Any) -> Any:
    """Return a cell array as text, in which a blank cell is "", and a matrix as it is."""
    if isinstance(value, list):
        return UNREADABLE
    if value.dtype == object:
        cells = ["" if np.size(cell) == 0 else cell for cell in value.flat]
        if all(map(np.isscalar, cells)):
            return np.array([str(cell) for cell in cells]).reshape(value.shape)
    return UNREADABLE if value.dtype.hasobject else value


def main(mat: str, npz: str, cell_limit: str) -> int:
    """Convert the file, and return the exit status."""
    from scipy.io import loadmat, whosmat

    max_cells = int(cell_limit)
    with suppress(TypeError):  # whosmat fails on an object, such as a string, which has no shape
        if sum(math.prod(shape) for _, shape, _ in whosmat(mat)) > max_cells:
            return TOO_LARGE
    found = dict(_plain_arrays(loadmat(mat, simplify_cells=True)))
    if sum(math.prod(value.shape) for value in found.values()) > max_cells:
        return TOO_LARGE
    for name, value in found.items():
        if hasattr(value, "toarray"):
            value.tocsc().check_format(full_check=True)
            found[name] = value.toarray()
    reserved = ("file", "allow_pickle")  # the names of savez's own arguments
    renamed = {f"{name}_" if name in reserved else name: value for name, value in found.items()}
    np.savez(npz, **renamed)
    return 0
