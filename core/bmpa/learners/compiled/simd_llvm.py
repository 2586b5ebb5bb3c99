"""The bodies of simd.py, as LLVM vectors, which LLVM fits to whatever processor it finds.

Importing this imports numba, and teaches it the type Quad.
"""

# mypy: allow-untyped-calls

import math
import operator
import platform
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin, models, register_model

from bmpa.learners.compiled import simd

_INT32, _INT64 = ir.IntType(32), ir.IntType(64)
_FLOATS, _INTS = ir.VectorType(ir.DoubleType(), 4), ir.VectorType(_INT64, 4)
_STRICT = ("contract",)  # any flag stops numba from adding "reassoc"
_X86 = platform.machine().lower() in ("x86_64", "amd64")
_FLUSH_TO_ZERO = 0x8040  # in the x86 register MXCSR, for results and for operands

Body = Callable[..., Any]


class QuadType(types.Type):
    def __init__(self) -> None:
        super().__init__("bmpa.Quad")


QUAD = QuadType()


class _QuadModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _FLOATS)


register_model(QuadType)(_QuadModel)


def _define(function: Any, result: Any, *forms: tuple[Any, ...]) -> Callable[[Body], Body]:
    """Make `body(builder, *arguments)` the code of `function`, for these kinds of argument."""

    def fits(given: Any, wanted: Any) -> bool:
        if wanted is types.Array:
            return bool(getattr(given, "layout", "") == "C" and given.dtype == types.float64)
        return isinstance(given, wanted)

    class Template(AbstractTemplate):
        def generic(self, given: Any, keywords: Any) -> Any:
            for form in forms:
                if len(form) == len(given) and all(map(fits, given, form)):
                    plain = {types.Integer: types.int64, types.Float: types.float64}
                    return signature(result, *map(plain.get, form, given))
            return None

    def register(body: Body) -> Body:
        def lower(context: Any, builder: Any, call: Any, values: Any) -> Any:
            arguments = [
                context.make_array(kind)(context, builder, value)
                if isinstance(kind, types.Array)
                else value
                for kind, value in zip(call.args, values, strict=True)
            ]
            value = body(builder, *arguments)
            return context.get_dummy_value() if result == types.none else value

        infer_global(function)(Template)
        for form in forms:
            lower_builtin(function, *form)(lower)
        return body

    return register


_Q, _F, _I = QuadType, types.Float, types.Integer
_PLACES = (types.Array, _I), (types.Array, _I, _I)


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _shuffle(builder: Any, value: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(value, value, ir.VectorType(_INT32, 4)(order))


@_define(simd.quad, QUAD, (_F,))
def _spread(builder: Any, value: Any) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    blank = ir.VectorType(value.type, 4)(ir.Undefined)
    return _shuffle(builder, builder.insert_element(blank, value, _INT32(0)), [0] * 4)


@_define(simd.quad, QUAD, (_F,) * 4)
def _gather(builder: Any, *values: Any) -> Any:
    result = _FLOATS(None)
    for place, value in enumerate(values):
        result = builder.insert_element(result, value, _INT32(place))
    return result


def _arithmetic(name: str) -> Body:
    return lambda builder, left, right: getattr(builder, name)(
        left, _spread(builder, right), flags=_STRICT
    )


for _name in ("add", "sub", "mul"):
    for _operator in (getattr(operator, _name), getattr(operator, f"i{_name}")):
        _define(_operator, QUAD, (_Q, _Q), (_Q, _F))(_arithmetic(f"f{_name}"))


def _address(builder: Any, array: Any, index: Any, kind: Any) -> Any:
    offset = index[-1]
    if len(index) == 2:
        offset = builder.add(builder.mul(index[0], builder.extract_value(array.shape, 1)), offset)
    return builder.bitcast(builder.gep(array.data, [offset]), kind.as_pointer())


@_define(simd.at, types.float64, *_PLACES)
def _at(builder: Any, array: Any, *index: Any) -> Any:
    return builder.load(_address(builder, array, index, ir.DoubleType()))


@_define(simd.load, QUAD, *_PLACES)
def _load(builder: Any, array: Any, *index: Any) -> Any:
    return builder.load(_address(builder, array, index, _FLOATS), align=8)


@_define(simd.put, types.none, *((_Q, *place) for place in _PLACES))
def _put(builder: Any, value: Any, array: Any, *index: Any) -> None:
    builder.store(value, _address(builder, array, index, _FLOATS), align=8)


@_define(simd.prefetch, types.none, *_PLACES)
def _prefetch(builder: Any, array: Any, *index: Any) -> None:
    address = _address(builder, array, index, ir.IntType(8))
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, _INT32(0), _INT32(3), _INT32(1))


@_define(simd.total, types.float64, (_Q,))
def _total(builder: Any, value: Any) -> Any:
    for order in ([2, 3, 0, 1], [1, 0, 3, 2]):
        value = builder.fadd(value, _shuffle(builder, value, order), flags=_STRICT)
    return builder.extract_element(value, _INT32(0))


def _masked(comparison: str) -> Body:
    return lambda builder, value, count: builder.select(
        builder.icmp_signed(comparison, _INTS([0, 1, 2, 3]), _spread(builder, count)),
        value,
        _FLOATS(None),
    )


_define(simd.keep_first, QUAD, (_Q, _I))(_masked("<"))
_define(simd.drop_first, QUAD, (_Q, _I))(_masked(">="))


@_define(simd.sqrt, QUAD, (_Q,))
def _sqrt(builder: Any, value: Any) -> Any:
    return _call(builder, "llvm.sqrt.v4f64", _FLOATS, value)


@_define(simd.exp, QUAD, (_Q,))
def _exp(builder: Any, x: Any) -> Any:
    """exp x = 2^k exp r, with k the whole number nearest to x / ln 2, and a series for exp r."""

    def times_plus(*terms: Any) -> Any:
        values = (_FLOATS([term] * 4) if isinstance(term, float) else term for term in terms)
        return _call(builder, "llvm.fmuladd.v4f64", _FLOATS, *values)

    rounder = 1.5 * 2.0**52  # adding it leaves k in the lowest bits
    shifted = times_plus(x, 1.0 / math.log(2.0), rounder)
    k = builder.fsub(shifted, _FLOATS([rounder] * 4), flags=_STRICT)
    r = times_plus(k, -0.6931471803691238, x)  # ln 2 in two parts, so that this product is exact
    r = times_plus(k, -1.9082149292705877e-10, r)
    square = builder.fmul(r, r, flags=_STRICT)
    even, odd = 1.0 / math.factorial(12), 1.0 / math.factorial(13)  # two chains, to overlap
    for power in range(10, 0, -2):
        even = times_plus(even, square, 1.0 / math.factorial(power))
        odd = times_plus(odd, square, 1.0 / math.factorial(power + 1))
    series = times_plus(times_plus(times_plus(odd, r, even), r, 1.0), r, 1.0)
    exponent = builder.shl(builder.bitcast(shifted, _INTS), _INTS([52] * 4))
    result = builder.bitcast(builder.add(builder.bitcast(series, _INTS), exponent), _FLOATS)
    return builder.select(
        builder.fcmp_ordered(">", x, _FLOATS([-708.0] * 4)), result, _FLOATS(None)
    )


@_define(simd.flush_subnormals, types.int64, ())
def _flush(builder: Any) -> Any:
    if not _X86:
        return _INT64(0)
    cell = cgutils.alloca_once(builder, _INT32)
    _call(builder, "llvm.x86.sse.stmxcsr", ir.VoidType(), builder.bitcast(cell, cgutils.voidptr_t))
    mode = builder.zext(builder.load(cell), _INT64)
    _restore(builder, builder.or_(mode, _INT64(_FLUSH_TO_ZERO)))
    return mode


@_define(simd.restore_floats, types.none, (_I,))
def _restore(builder: Any, mode: Any) -> None:
    if _X86:
        cell = cgutils.alloca_once_value(builder, builder.trunc(mode, _INT32))
        pointer = builder.bitcast(cell, cgutils.voidptr_t)
        _call(builder, "llvm.x86.sse.ldmxcsr", ir.VoidType(), pointer)
