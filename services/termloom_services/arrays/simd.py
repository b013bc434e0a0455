"""Rows of a matrix as values that numba keeps in vector registers.

`as_rows` puts the width of a matrix into its element type. numba therefore compiles and caches a kernel
once for each width, with every loop over the dimensions unrolled. LLVM maps the 16 lanes onto whatever
the processor has. From a plain float32 array, `load` and `store` move the 16 values that start at an index.
"""

import operator
from collections.abc import Iterable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import get_item_pointer, get_or_insert_function, unpack_tuple
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16
_BLOCK_BYTES = 4 * LANES
_BLOCK = ir.VectorType(ir.FloatType(), LANES)
_INT = ir.IntType(32)
FAST = ("fast",)


def aligned_zeros(rows: int, dimensions: int) -> np.ndarray:
    """A float32 matrix whose rows are padded to whole cache lines, and start on one."""
    width = -(-dimensions // LANES) * LANES
    memory = np.zeros(rows * width + LANES, np.float32)
    first = -memory.ctypes.data % _BLOCK_BYTES // 4
    return memory[first : first + rows * width].reshape(rows, width)


def as_rows(matrix: np.ndarray) -> np.ndarray:
    """The view of `aligned_zeros` that the functions below take."""
    return matrix.view(f"S{matrix.strides[0]}").reshape(-1)


class Row(types.Type):
    """numba's type for a row of so many blocks."""

    def __init__(self, blocks: int) -> None:
        self.blocks = blocks
        super().__init__(f"Row({blocks})")


@register_model(Row)
class _RowModel(models.PrimitiveModel):
    """How LLVM holds a `Row`."""

    def __init__(self, manager: Any, row: Row) -> None:
        super().__init__(manager, row, ir.ArrayType(_BLOCK, row.blocks))


def _row_of(matrix: Any) -> Row:
    return Row(1 if matrix.dtype == types.float32 else matrix.dtype.count // _BLOCK_BYTES)


def _index_type(matrix: Any) -> Any:
    return types.intp if matrix.ndim == 1 else types.UniTuple(types.intp, matrix.ndim)


def _addresses(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    """Of each block in row args[1] of matrix args[0]."""
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, args[0])
    index = [args[1]] if kind.ndim == 1 else unpack_tuple(builder, args[1])
    first = builder.bitcast(get_item_pointer(context, builder, kind, array, index), _BLOCK.as_pointer())
    return [builder.gep(first, [_INT(block)]) for block in range(_row_of(signature.args[0]).blocks)]


def _split(builder: Any, row: Any) -> list[Any]:
    return [builder.extract_value(row, block) for block in range(row.type.count)]


def _join(builder: Any, blocks: Iterable[Any]) -> Any:
    blocks = list(blocks)
    row = ir.Constant(ir.ArrayType(_BLOCK, len(blocks)), None)
    for number, block in enumerate(blocks):
        row = builder.insert_value(row, block, number)
    return row


@intrinsic
def zeros_like(_: Any, matrix: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.get_constant_null(signature.return_type)

    return _row_of(matrix)(matrix), emit


@intrinsic
def load(_: Any, matrix: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, *call: Any) -> Any:
        return _join(builder, (builder.load(at, align=4) for at in _addresses(context, builder, *call)))

    return _row_of(matrix)(matrix, _index_type(matrix)), emit


@intrinsic
def store(_: Any, matrix: Any, index: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        addresses = _addresses(context, builder, signature, args)
        for block, address in zip(_split(builder, args[2]), addresses, strict=True):
            builder.store(block, address, align=4)

    return types.void(matrix, _index_type(matrix), row), emit


@intrinsic
def prefetch(_: Any, matrix: Any, index: Any) -> Any:
    """Starts fetching a row that is about to be written."""

    def emit(context: Any, builder: Any, *call: Any) -> None:
        for address in _addresses(context, builder, *call):
            kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
            function = get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
            builder.call(function, [address, _INT(1), _INT(3), _INT(1)])

    return types.void(matrix, _index_type(matrix)), emit


def spread(builder: Any, value: Any, lanes: int = LANES) -> Any:
    """Emits a vector with the value in each lane."""
    single = builder.insert_element(ir.Constant(ir.VectorType(value.type, lanes), None), value, _INT(0))
    return builder.shuffle_vector(single, single, ir.Constant(ir.VectorType(_INT, lanes), None))


def _define(operation: Any, instruction: str) -> None:
    """Between two rows, or a number and then a row."""

    @type_callable(operation)
    def result(_: Any) -> Any:
        return lambda a, b: b if isinstance(b, Row) and (a == b or isinstance(a, types.Number)) else None

    @lower_builtin(operation, Row, Row)
    @lower_builtin(operation, types.Number, Row)
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind, right = signature.args[0], _split(builder, args[1])
        if isinstance(kind, Row):
            left = _split(builder, args[0])
        else:
            left = [spread(builder, context.cast(builder, args[0], kind, types.float32))] * len(right)
        apply = getattr(builder, instruction)
        return _join(builder, (apply(a, b, flags=FAST) for a, b in zip(left, right, strict=True)))


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")


@intrinsic
def maximum(_: Any, row: Any, other: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = zip(_split(builder, args[0]), _split(builder, args[1]), strict=True)
        return _join(builder, (builder.select(builder.fcmp_ordered(">", a, b), a, b) for a, b in pairs))

    return row(row, other), emit


def _reduce(builder: Any, name: str, *args: Any) -> Any:
    kind = ir.FunctionType(ir.FloatType(), [arg.type for arg in args])
    function = get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.{name}.v{LANES}f32")
    return builder.call(function, args, fastmath=FAST)


@intrinsic
def highest(_: Any, block: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _reduce(builder, "fmax", *_split(builder, args[0]))

    return types.float32(Row(1)), emit


@intrinsic
def total(_: Any, block: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _reduce(builder, "fadd", ir.FloatType()(0), *_split(builder, args[0]))

    return types.float32(Row(1)), emit


@intrinsic
def dot(_: Any, row: Any, other: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sums = ir.Constant(_BLOCK, None)
        for a, b in zip(_split(builder, args[0]), _split(builder, args[1]), strict=True):
            sums = builder.fadd(sums, builder.fmul(a, b, flags=FAST), flags=FAST)
        return _reduce(builder, "fadd", ir.FloatType()(0), sums)

    return types.float32(row, other), emit
