"""Vectors of 16 numbers for numba kernels, which LLVM maps to whatever SIMD the machine has.

The MI, Kendall and GENIE3 kernels keep several running vectors in registers, which the automatic
vectoriser will not do. After editing this file, delete __pycache__: numba does not notice.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

WIDTH = 16
_Emit = Callable[..., Any]


class Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        scalar = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(scalar, WIDTH))


def _intrinsic(result: Callable[[Any], Any], emit: _Emit, arity: int) -> Callable[..., Any]:
    """A kernel function whose result type follows from its first argument's."""

    def typed(*arguments: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            first = values[0]
            if isinstance(arguments[0], types.Array):  # a contiguous array stands for its data
                first = context.make_array(arguments[0])(context, builder, first).data
            return emit(builder, first, *values[1:])

        return result(arguments[0])(*arguments), generate

    # numba reads the number of arguments from the definition.
    definitions = {
        1: lambda context, a: typed(a),
        2: lambda context, a, b: typed(a, b),
        3: lambda context, a, b, c: typed(a, b, c),
        4: lambda context, a, b, c, d: typed(a, b, c, d),
    }
    compiled: Callable[..., Any] = intrinsic(definitions[arity])
    return compiled


def _same(lanes: Any) -> Any:
    return lanes


def _of_array(array: Any) -> Lanes:
    return Lanes(array.dtype)


def _at(builder: Any, data: Any, start: Any) -> Any:
    vector = ir.VectorType(data.type.pointee, WIDTH)
    return builder.bitcast(builder.gep(data, [start]), vector.as_pointer())


def _load(builder: Any, data: Any, start: Any) -> Any:
    return builder.load(_at(builder, data, start), align=4)


def _store(builder: Any, data: Any, start: Any, lanes: Any) -> Any:
    builder.store(lanes, _at(builder, data, start), align=4)
    return lanes


def _spread(builder: Any, data: Any, index: Any) -> Any:
    empty = ir.VectorType(data.type.pointee, WIDTH)(None)
    one = builder.insert_element(
        empty, builder.load(builder.gep(data, [index])), cgutils.int32_t(0)
    )
    return builder.shuffle_vector(one, empty, ir.VectorType(cgutils.int32_t, WIDTH)(None))


def _filled(value: float) -> _Emit:
    return lambda builder, like: like.type([value] * WIDTH)


def _gap(builder: Any, a: Any, b: Any) -> Any:
    bits = 32 if a.type.element == ir.FloatType() else 64
    kind = ir.FunctionType(a.type, [a.type])
    absolute = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fabs.v{WIDTH}f{bits}")
    return builder.call(absolute, [builder.fsub(a, b)])


def _if_less(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)


def _less(builder: Any, a: Any, b: Any) -> Any:
    return builder.bitcast(builder.fcmp_ordered("<", a, b), ir.IntType(WIDTH))


def _any_less(builder: Any, a: Any, b: Any) -> Any:
    return builder.icmp_unsigned("!=", _less(builder, a, b), ir.IntType(WIDTH)(0))


def _count_less(builder: Any, a: Any, b: Any) -> Any:
    return builder.ctpop(builder.zext(_less(builder, a, b), ir.IntType(64)))


load = _intrinsic(_of_array, _load, 2)  # array.flat[start : start + WIDTH]
store = _intrinsic(_of_array, _store, 3)
spread = _intrinsic(_of_array, _spread, 2)  # array.flat[index] in every lane
zeros_like = _intrinsic(_same, _filled(0.0), 1)
ones_like = _intrinsic(_same, _filled(1.0), 1)
infinite_like = _intrinsic(_same, _filled(float("inf")), 1)
add = _intrinsic(_same, lambda builder, a, b: builder.fadd(a, b), 2)
subtract = _intrinsic(_same, lambda builder, a, b: builder.fsub(a, b), 2)
multiply = _intrinsic(_same, lambda builder, a, b: builder.fmul(a, b), 2)
divide = _intrinsic(_same, lambda builder, a, b: builder.fdiv(a, b), 2)
gap = _intrinsic(_same, _gap, 2)  # |a - b|
minimum = _intrinsic(_same, lambda builder, a, b: _if_less(builder, a, b, a, b), 2)
maximum = _intrinsic(_same, lambda builder, a, b: _if_less(builder, b, a, a, b), 2)
if_less = _intrinsic(_same, _if_less, 4)  # where(a < b, then, otherwise)
any_less = _intrinsic(lambda _: types.boolean, _any_less, 2)
count_less = _intrinsic(lambda _: types.int64, _count_less, 2)

# On one unsigned word, not on lanes.
count_ones = _intrinsic(lambda _: types.int64, lambda builder, word: builder.ctpop(word), 1)
lowest_one = _intrinsic(_same, lambda builder, word: builder.cttz(word, cgutils.true_bit), 1)
