"""Learners from outside this package: plugins, River's classifiers, and their child process."""
