"""One file for each algorithm. Importing them does not import numba."""
