"""The tuned operations in which the algorithms are written.

An operation that a step calls takes the algorithm's `model`, a named tuple, and uses the fields
that it needs. It is `@inlined`. The loops beneath it take plain arrays, and are `@compiled`.

Compiled code cannot allocate. So an operation that returns an array returns scratch space, which
is valid until the next call of that operation.
"""
