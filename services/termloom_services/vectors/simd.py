"""Rows of a matrix as values that numba keeps in vector registers.

`as_rows` puts the width of a matrix into its element type. numba therefore compiles and caches a kernel
once for each width, with every loop over the dimensions unrolled. LLVM maps the 16 lanes onto whatever
the processor has.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, models, register_model

LANES = 16
_BLOCK_BYTES = 4 * LANES
_BLOCK = ir.VectorType(ir.FloatType(), LANES)
_INT = ir.IntType(32)
_FAST = ("fast",)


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
    return Row(matrix.dtype.count // _BLOCK_BYTES)


def _addresses(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    """Of each block in row args[1] of matrix args[0]."""
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    first = builder.bitcast(builder.gep(data, [args[1]]), _BLOCK.as_pointer())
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

    return _row_of(matrix)(matrix, types.intp), emit


@intrinsic
def store(_: Any, matrix: Any, index: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        addresses = _addresses(context, builder, signature, args)
        for block, address in zip(_split(builder, args[2]), addresses, strict=True):
            builder.store(block, address, align=4)

    return types.void(matrix, types.intp, row), emit


@intrinsic
def prefetch(_: Any, matrix: Any, index: Any) -> Any:
    """Starts fetching a row that is about to be written."""

    def emit(context: Any, builder: Any, *call: Any) -> None:
        for address in _addresses(context, builder, *call):
            kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
            function = get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
            builder.call(function, [address, _INT(1), _INT(3), _INT(1)])

    return types.void(matrix, types.intp), emit


@intrinsic
def add_scaled(_: Any, row: Any, factor: Any, other: Any) -> Any:
    """row + factor * other"""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        single = builder.insert_element(ir.Constant(_BLOCK, None), args[1], _INT(0))
        spread = builder.shuffle_vector(single, single, ir.Constant(ir.VectorType(_INT, LANES), None))
        pairs = zip(_split(builder, args[0]), _split(builder, args[2]), strict=True)
        return _join(
            builder, (builder.fadd(a, builder.fmul(spread, b, flags=_FAST), flags=_FAST) for a, b in pairs)
        )

    return row(row, types.float32, other), emit


@intrinsic
def dot(_: Any, row: Any, other: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        total = ir.Constant(_BLOCK, None)
        for a, b in zip(_split(builder, args[0]), _split(builder, args[1]), strict=True):
            total = builder.fadd(total, builder.fmul(a, b, flags=_FAST), flags=_FAST)
        kind = ir.FunctionType(ir.FloatType(), [ir.FloatType(), _BLOCK])
        function = get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.fadd.v{LANES}f32")
        return builder.call(function, [ir.FloatType()(0), total], fastmath=_FAST)

    return types.float32(row, other), emit
