"""The compiled bodies of the primitives of simd.py, as LLVM vectors.

LLVM fits the vectors to whatever processor it finds. Importing this module imports numba.
"""

# mypy: allow-untyped-calls

import math
import operator
import platform
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types

# Private: the public `overload` compiles a function for each primitive, and `type_callable`
# inspects a signature for every + and * that numba meets.
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

from bmpa.learners.compiler import simd

_BYTE = ir.IntType(8)
_INT32 = ir.IntType(32)
_INT64 = ir.IntType(64)
_FLOATS = ir.VectorType(ir.DoubleType(), 4)
_INTS = ir.VectorType(_INT64, 4)
_KEEP_ORDER = ("contract",)  # any flag stops numba from adding "reassoc"
_IS_X86 = platform.machine().lower() in ("x86_64", "amd64")
_FLUSH_TO_ZERO = 0x8040  # in the x86 register MXCSR, for results and for operands
_MANTISSA_BITS = 52
_LN2_HIGH = 0.6931471803691238  # ln 2 in two parts, so that a product with the first is exact
_LN2_LOW = 1.9082149292705877e-10

Body = Callable[..., Any]


class QuadType(types.Type):
    """Numba's type for a simd.Quad."""

    def __init__(self) -> None:
        super().__init__("bmpa.Quad")


class _QuadLayout(models.PrimitiveModel):
    """The layout of a Quad: an LLVM vector of four doubles."""

    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _FLOATS)


register_model(QuadType)(_QuadLayout)

_QUAD = QuadType()
_ARRAY_AND_INDEX = (types.Array, types.Integer), (types.Array, types.Integer, types.Integer)
_WIDEST = {types.Integer: types.int64, types.Float: types.float64}


def _fits(given: Any, wanted: Any) -> bool:
    if wanted is types.Array:
        return bool(getattr(given, "layout", "") == "C" and given.dtype == types.float64)
    return isinstance(given, wanted)


def _define(function: Any, result: Any, *forms: tuple[Any, ...]) -> Callable[[Body], Body]:
    """Return a decorator that makes `body(builder, *arguments)` the code of `function`.

    Each of `forms` lists the kinds of argument with which it may be called.
    """

    class PrimitiveTemplate(AbstractTemplate):
        """The typing rule that finds the signature of a call to a primitive."""

        def generic(self, given: Any, keywords: Any) -> Any:
            for form in forms:
                if len(form) == len(given) and all(map(_fits, given, form)):
                    pairs = zip(form, given, strict=True)
                    return result(*(_WIDEST.get(wanted, kind) for wanted, kind in pairs))
            return None

    def register(body: Body) -> Body:
        def lower(context: Any, builder: Any, call: Any, values: Any) -> Any:
            arguments = []
            for kind, value in zip(call.args, values, strict=True):
                if isinstance(kind, types.Array):
                    value = context.make_array(kind)(context, builder, value)
                arguments.append(value)
            returned = body(builder, *arguments)
            return context.get_dummy_value() if result == types.none else returned

        infer_global(function)(PrimitiveTemplate)
        for form in forms:
            lower_builtin(function, *form)(lower)
        return body

    return register


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    """Call the LLVM intrinsic of this name."""
    function = builder.module.globals.get(name)
    if function is None:
        kind = ir.FunctionType(result, [value.type for value in values])
        function = ir.Function(builder.module, kind, name)
    return builder.call(function, values)


def _shuffle(builder: Any, value: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(value, value, ir.VectorType(_INT32, 4)(order))


def _constant(value: float) -> Any:
    return _FLOATS([value] * 4)


@_define(simd.quad, _QUAD, (types.Float,))
def _spread(builder: Any, value: Any) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    blank = ir.VectorType(value.type, 4)(ir.Undefined)
    return _shuffle(builder, builder.insert_element(blank, value, _INT32(0)), [0] * 4)


@_define(simd.quad, _QUAD, (types.Float,) * 4)
def _gather(builder: Any, *values: Any) -> Any:
    result = _FLOATS(None)
    for place, value in enumerate(values):
        result = builder.insert_element(result, value, _INT32(place))
    return result


def _define_arithmetic(instruction: str, *operators: Any) -> None:
    def body(builder: Any, left: Any, right: Any) -> Any:
        return getattr(builder, instruction)(left, _spread(builder, right), flags=_KEEP_ORDER)

    for function in operators:
        _define(function, _QUAD, (QuadType, QuadType), (QuadType, types.Float))(body)


_define_arithmetic("fadd", operator.add, operator.iadd)
_define_arithmetic("fsub", operator.sub, operator.isub)
_define_arithmetic("fmul", operator.mul, operator.imul)


def _address(builder: Any, array: Any, index: Any, kind: Any) -> Any:
    offset = index[-1]
    if len(index) == 2:
        row_length = builder.extract_value(array.shape, 1)
        offset = builder.add(builder.mul(index[0], row_length), offset)
    return builder.bitcast(builder.gep(array.data, [offset]), kind.as_pointer())


@_define(simd.at, types.float64, *_ARRAY_AND_INDEX)
def _at(builder: Any, array: Any, *index: Any) -> Any:
    return builder.load(_address(builder, array, index, ir.DoubleType()))


@_define(simd.load, _QUAD, *_ARRAY_AND_INDEX)
def _load(builder: Any, array: Any, *index: Any) -> Any:
    return builder.load(_address(builder, array, index, _FLOATS), align=8)


@_define(simd.put, types.none, *((QuadType, *form) for form in _ARRAY_AND_INDEX))
def _put(builder: Any, value: Any, array: Any, *index: Any) -> None:
    builder.store(value, _address(builder, array, index, _FLOATS), align=8)


@_define(simd.prefetch, types.none, *_ARRAY_AND_INDEX)
def _prefetch(builder: Any, array: Any, *index: Any) -> None:
    address = _address(builder, array, index, _BYTE)
    for_reading = _INT32(0)
    into_every_cache = _INT32(3)
    as_data = _INT32(1)
    hints = (for_reading, into_every_cache, as_data)
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, *hints)


@_define(simd.total, types.float64, (QuadType,))
def _total(builder: Any, value: Any) -> Any:
    for order in ([2, 3, 0, 1], [1, 0, 3, 2]):
        value = builder.fadd(value, _shuffle(builder, value, order), flags=_KEEP_ORDER)
    return builder.extract_element(value, _INT32(0))


def _is_among_first(builder: Any, count: Any) -> Any:
    return builder.icmp_signed("<", _INTS([0, 1, 2, 3]), _spread(builder, count))


@_define(simd.keep_first, _QUAD, (QuadType, types.Integer))
def _keep_first(builder: Any, value: Any, count: Any) -> Any:
    return builder.select(_is_among_first(builder, count), value, _constant(0.0))


@_define(simd.drop_first, _QUAD, (QuadType, types.Integer))
def _drop_first(builder: Any, value: Any, count: Any) -> Any:
    return builder.select(_is_among_first(builder, count), _constant(0.0), value)


@_define(simd.sqrt, _QUAD, (QuadType,))
def _sqrt(builder: Any, value: Any) -> Any:
    return _call(builder, "llvm.sqrt.v4f64", _FLOATS, value)


@_define(simd.exp, _QUAD, (QuadType,))
def _exp(builder: Any, x: Any) -> Any:
    """Compute exp x as 2^k exp r, with k the whole number nearest to x / ln 2, and r the rest."""

    def times_plus(*terms: Any) -> Any:
        values = [_constant(term) if isinstance(term, float) else term for term in terms]
        return _call(builder, "llvm.fmuladd.v4f64", _FLOATS, *values)

    rounder = 1.5 * 2.0**_MANTISSA_BITS  # adding it leaves k in the lowest bits
    shifted = times_plus(x, 1.0 / math.log(2.0), rounder)
    k = builder.fsub(shifted, _constant(rounder), flags=_KEEP_ORDER)
    r = times_plus(k, -_LN2_HIGH, x)
    r = times_plus(k, -_LN2_LOW, r)

    # The Taylor series of exp r, in two halves that the processor can work on side by side.
    square = builder.fmul(r, r, flags=_KEEP_ORDER)
    even = 1.0 / math.factorial(12)
    odd = 1.0 / math.factorial(13)
    for power in range(10, 0, -2):
        even = times_plus(even, square, 1.0 / math.factorial(power))
        odd = times_plus(odd, square, 1.0 / math.factorial(power + 1))
    series = times_plus(times_plus(times_plus(odd, r, even), r, 1.0), r, 1.0)

    # Adding k to a float's exponent multiplies it by 2^k.
    exponent = builder.shl(builder.bitcast(shifted, _INTS), _INTS([_MANTISSA_BITS] * 4))
    result = builder.bitcast(builder.add(builder.bitcast(series, _INTS), exponent), _FLOATS)
    is_normal = builder.fcmp_ordered(">", x, _constant(simd.LEAST_EXPONENT))
    return builder.select(is_normal, result, _constant(0.0))


def _mode_cell(builder: Any) -> Any:
    """Return room on the stack for the x86 register MXCSR, which is read and set via memory."""
    with builder.goto_entry_block():
        return builder.alloca(_INT32)


@_define(simd.flush_subnormals, types.int64, ())
def _flush_subnormals(builder: Any) -> Any:
    if not _IS_X86:
        return _INT64(0)
    cell = _mode_cell(builder)
    _call(builder, "llvm.x86.sse.stmxcsr", ir.VoidType(), builder.bitcast(cell, _BYTE.as_pointer()))
    mode = builder.zext(builder.load(cell), _INT64)
    _set_float_mode(builder, builder.or_(mode, _INT64(_FLUSH_TO_ZERO)))
    return mode


@_define(simd.restore_float_mode, types.none, (types.Integer,))
def _set_float_mode(builder: Any, mode: Any) -> None:
    if not _IS_X86:
        return
    cell = _mode_cell(builder)
    builder.store(builder.trunc(mode, _INT32), cell)
    _call(builder, "llvm.x86.sse.ldmxcsr", ir.VoidType(), builder.bitcast(cell, _BYTE.as_pointer()))
