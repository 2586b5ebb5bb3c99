"""The compiled pieces that learners share.

A learner's file may call compiled code from this package and from itself, and from nowhere
else: the disk cache is keyed on exactly those sources.
"""
