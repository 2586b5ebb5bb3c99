"""Many runs at once: grids of experiments, executors, the mistake bound and the reproductions."""
