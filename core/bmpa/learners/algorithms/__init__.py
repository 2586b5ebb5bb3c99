"""One file for each algorithm: its step, its parameters and its source."""
