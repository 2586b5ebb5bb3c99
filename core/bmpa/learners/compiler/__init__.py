"""The only package that knows numba and LLVM.

With NUMBA_DISABLE_JIT=1 in the environment nothing is compiled, and the same code runs as plain
Python, where a debugger can enter it.
"""
