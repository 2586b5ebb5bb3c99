"""What a Python program calls: the two classifiers, `run_experiment` and `show`."""
