"""Compiler pipelines without the work that numba repeats for each function that a loop calls.

Numba optimises every function and makes machine code of it. It then copies the function into
its caller, and does both again. Here they are done once, for the *outer* function that Python
calls. An *inner* function stays LLVM code, and is cached as that for other loops and processes.

Private: nearly all of this. It shortens compiling, and changes no result.
"""

# mypy: allow-untyped-calls

import copy
from typing import Any

from llvmlite import binding
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, Flags, compile_result
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from bmpa.learners.compiler.cache import CompileCache


def load_registries() -> None:
    """Have numba import its built-in functions, as it must before it compiles or loads any."""
    with global_compiler_lock:
        cpu_target.target_context.refresh()


class QuickFlags(Flags):
    """Numba's options, made quick to look up: it does so for each + and *."""

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, QuickFlags) and self._values == other._values

    def __hash__(self) -> int:
        return 0  # There are only two or three different ones.


class OuterLibrary(JITCodeLibrary):
    """The code of an outer function, and of all that it calls."""

    def _optimize_functions(self, module: Any) -> None:
        """Skip the pass over each single function, since the whole module is optimised later."""
        module.data_layout = self._codegen._data_layout


class InnerLibrary(OuterLibrary):
    """The code of an inner function, to be copied into its callers."""

    def _optimize_final_module(self) -> None:
        """Leave optimising to the outer function."""

    def _finalize_final_module(self) -> None:
        """Make no machine code."""
        self._finalize_dynamic_globals()
        self._finalized = True


class OuterCompiler(Compiler):
    """The pipeline for a function that Python calls."""

    def compile_extra(self, function: Any) -> Any:
        """Return the compiled function."""
        library = OuterLibrary(self.state.targetctx.codegen(), function.__qualname__)
        library.enable_object_caching()
        self.state.library = library
        self.state.flags = QuickFlags(self.state.flags)
        return super().compile_extra(function)


class InnerCompiler(Compiler):
    """The pipeline for a function that only other compiled functions call."""

    def compile_extra(self, function: Any) -> Any:
        """Return the compiled function, and make it known to its callers."""
        self.state.library = InnerLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.flags = QuickFlags(self.state.flags)
        self.state.flags.no_compile = True
        result = super().compile_extra(function)._replace(entry_point=_unused_entry_point())
        context = result.target_context
        context.insert_user_function(result.entry_point, result.fndesc, [result.library])
        return result


class InnerCache(CompileCache):
    """The saved LLVM bitcode of an inner function."""

    suffix = ".bc"
    obeys_cache_only = False  # Compiling has begun, and numba would remember the error.

    def _take_apart(self, result: Any) -> Any:
        description = copy.copy(result.fndesc)
        # These two are needed only while compiling, and may not pickle.
        description.typemap = None
        description.calltypes = None
        return result.library._final_module.as_bitcode(), description, result.signature

    def _rebuild(self, context: Any, parts: Any) -> Any:
        bitcode, description, signature = parts
        library = InnerLibrary(context.codegen(), description.qualname)
        library._final_module = binding.parse_bitcode(bitcode)
        library._finalize_final_module()
        return compile_result(
            target_context=context,
            library=library,
            entry_point=_unused_entry_point(),
            fndesc=description,
            signature=signature,
            objectmode=False,
            lifted=(),
        )


def _unused_entry_point() -> Any:
    """Return a new built-in function. Numba wants one as the key to each compiled function."""
    return object().__sizeof__
