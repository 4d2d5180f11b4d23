"""Explicit SIMD for Numba: the only module that writes LLVM IR.

`Lanes` is one machine vector of float32, with the usual arithmetic. A `Row` is a pointer to
such vectors, so `row[k] += g * other[k]` is a load, a fused multiply-add and a store. Nothing
here checks bounds, and every matrix must come from `aligned_rows`.
"""

import operator
import platform
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, models, overload, register_model

from hanvec.training.jit import inlined

Lanes: TypeAlias = Any
Row: TypeAlias = Any
Rows: TypeAlias = np.ndarray  # from aligned_rows; rows["floats"] is the plain matrix
_Typed: TypeAlias = tuple[Any, Callable[..., Any]]  # a signature, and the code that implements it


def _host_lanes() -> int:
    """Count the floats in one register of the CPU that Numba compiles for."""
    _, cpu, features = cpu_target.target_context.codegen().magic_tuple()
    enabled = set() if cpu == "generic" else set(features.split(","))
    return 16 if "+avx512f" in enabled else 8 if "+avx" in enabled else 4


LANES = _host_lanes()
LINE = 16  # floats in a cache line; rows are padded to it, whatever LANES is
_SPARE_REGISTERS = 28 if LANES == 16 or platform.machine().lower() in ("arm64", "aarch64") else 14

_INT = ir.IntType(32)
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_ZERO = ir.Constant(_VECTOR, None)


def aligned_rows(count: int, dim: int) -> Rows:
    """Make rows of zeros that are padded to, and start on, cache lines.

    The padded length is part of the array's type, so a kernel is compiled for it and its loops
    over a row unroll.
    """
    width = -(-dim // LINE) * LINE
    memory = np.zeros(count * width + LINE, np.float32)
    start = -memory.ctypes.data // memory.itemsize % LINE
    return memory[start : start + count * width].view([("floats", np.float32, (width,))])


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name=f"float32x{LANES}")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_lanes = _LanesType()
_row = types.CPointer(_lanes)


def _shuffle(builder: Any, first: Any, second: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_INT, LANES)(picks))


def _as_vectors(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    """Repeat each scalar argument across the lanes."""
    vectors = []
    for value, kind in zip(arguments, signature.args, strict=True):
        if kind == _lanes:
            vectors.append(value)
        else:
            scalar = context.cast(builder, value, kind, types.float32)
            first = builder.insert_element(_ZERO, scalar, _INT(0))
            vectors.append(_shuffle(builder, first, _ZERO, [0] * LANES))
    return vectors


@intrinsic
def splat(_: Any, value: Any) -> _Typed:
    """Put one number in every lane."""
    return _lanes(value), lambda *call: _as_vectors(*call)[0]


@intrinsic
def if_less(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> _Typed:
    """`then if left < right else otherwise`, lane by lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        a, b, *choices = _as_vectors(context, builder, signature, arguments)
        return builder.select(builder.fcmp_ordered("<", a, b), *choices)

    return _lanes(left, right, then, otherwise), generate


@intrinsic
def sqrt(_: Any, lanes: Any) -> _Typed:
    """Take the square root of each lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind, name = ir.FunctionType(_VECTOR, [_VECTOR]), f"llvm.sqrt.v{LANES}f32"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)

    return _lanes(lanes), generate


@intrinsic
def total(_: Any, lanes: Any) -> _Typed:
    """Add the lanes up."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums, half = arguments[0], LANES
        while half := half // 2:
            picks = [(lane + half) % LANES for lane in range(LANES)]
            sums = builder.fadd(sums, _shuffle(builder, sums, _ZERO, picks))
        return builder.extract_element(sums, _INT(0))

    return types.float32(lanes), generate


def _define_arithmetic(instruction: str, *operators: Callable[..., Any]) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> _Typed:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            operands = _as_vectors(context, builder, signature, arguments)
            return getattr(builder, instruction)(*operands, flags=["contract"])  # allows FMA

        return _lanes(left, right), generate

    def implementation(left: Any, right: Any) -> Any:
        return apply(left, right)

    def choose(left: Any, right: Any) -> Any:
        return implementation if _lanes in (left, right) else None

    for python_operator in operators:
        overload(python_operator, jit_options={"forceinline": True})(choose)


_define_arithmetic("fadd", operator.add, operator.iadd)
_define_arithmetic("fsub", operator.sub, operator.isub)
_define_arithmetic("fmul", operator.mul, operator.imul)
_define_arithmetic("fdiv", operator.truediv)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Point at `array[index]`, with no test for a negative index."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(array.data, [arguments[1]])


@intrinsic
def row(_: Any, rows: Any, index: Any) -> _Typed:
    """Point at one row."""

    def generate(context: Any, builder: Any, *call: Any) -> Any:
        return builder.bitcast(_address(context, builder, *call), _VECTOR.as_pointer())

    return _row(rows, types.intp), generate


@intrinsic
def width(_: Any, rows: Any) -> _Typed:
    """Count the Lanes in a row, at compile time."""
    count = types.literal(rows.dtype.size // (4 * LANES))
    return count(rows), lambda context, *_: context.get_constant(types.intp, count.literal_value)


@intrinsic
def strip(_: Any, rows: Any) -> _Typed:
    """Count the Lanes in the longest equal parts of a row whose sums fit in registers."""
    lanes = rows.dtype.size // (4 * LANES)
    count = types.literal(-(-lanes // -(-lanes // _SPARE_REGISTERS)))
    return count(rows), lambda context, *_: context.get_constant(types.intp, count.literal_value)


@intrinsic
def scalars(_: Any, vectors: Any) -> _Typed:
    """View a row as single floats."""
    pointer = types.CPointer(types.float32)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(pointer))

    return pointer(vectors), generate


@intrinsic(prefer_literal=True)
def registers(_: Any, count: Any, value: Any) -> _Typed:
    """Make `count` local copies of a value. Under fixed-length loops they stay in registers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        memory = cgutils.alloca_once(builder, ir.ArrayType(arguments[1].type, count.literal_value))
        places = [builder.gep(memory, [_INT(0), _INT(i)]) for i in range(count.literal_value)]
        for place in places:
            builder.store(arguments[1], place)
        return places[0]

    return types.CPointer(value)(count, value), generate


@intrinsic(prefer_literal=True)
def store_totals(_: Any, vectors: Any, count: Any, floats: Any, start: Any) -> _Typed:
    """Set `floats[start + i] = sum(vectors[i])` for i < count; zeros follow, up to whole Lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def add_pairs(size: int, span: int, first: Any, second: Any = _ZERO) -> Any:
            """Add neighbouring runs of `size` lanes. In each `span`, `first` leads."""
            pairs = np.arange(2 * LANES).reshape(2, -1, span).swapaxes(0, 1).reshape(-1, 2, size)
            sides = (pairs[:, side].ravel().tolist() for side in (0, 1))
            return builder.fadd(*(_shuffle(builder, first, second, picks) for picks in sides))

        source, _, destination, offset = arguments
        sums = [builder.load(builder.gep(source, [_INT(i)])) for i in range(count.literal_value)]
        for level in range(LANES.bit_length() - 1):
            shape = (1, 4) if level < 2 else (4, LANES)  # shuffles within 128 bits are cheaper
            sums = [add_pairs(*shape, *sums[i : i + 2]) for i in range(0, len(sums), 2)]
        place = builder.bitcast(builder.gep(destination, [offset]), _VECTOR.as_pointer())
        for i, totals in enumerate(sums):
            builder.store(totals, builder.gep(place, [_INT(i)]), align=4)

    return types.void(vectors, count, floats, types.intp), generate


@intrinsic
def prefetch(_: Any, items: Any, index: Any) -> _Typed:
    """Start fetching `items[index]`: from a Row, to be written, or from an array, to be read."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        if items == _row:
            place = builder.gep(arguments[0], [arguments[1]])
        else:
            place = _address(context, builder, signature, arguments)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        writing, nearest_cache, data = _INT(int(items == _row)), _INT(3), _INT(1)
        place = builder.bitcast(place, cgutils.voidptr_t)
        builder.call(function, [place, writing, nearest_cache, data])

    return types.void(items, types.intp), generate


@inlined
def fetch_row(rows: Rows, index: int) -> None:
    """Start fetching a whole row."""
    for k in range(0, width(rows), LINE // LANES):
        prefetch(row(rows, index), k)


@inlined
def add_scaled(target: Row, weight: float, source: Row, like: Rows) -> None:
    """Add `weight * source` to `target`. Both are as long as the rows of `like`."""
    for k in range(width(like)):
        target[k] += weight * source[k]
