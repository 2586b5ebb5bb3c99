"""Experiments and their runs. An Experiment gives the same Trace however the work is cut up."""
