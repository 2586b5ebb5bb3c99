"""A run is a pure function: an Experiment gives the same Trace however it is cut up."""
