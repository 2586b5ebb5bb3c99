"""The online learners. Importing them does not import numba.

base, params, registry    what a learner is, what it may offer, and the list of them all
algorithms/               one file each: the step, its parameters and its source
driver                    the loop that takes a step for each example, and records it
operations/               the tuned operations in which the steps are written
user/                     plugins, River's classifiers, and the child process that runs them
compiler/                 the decorators and vector primitives: all that knows numba
"""
