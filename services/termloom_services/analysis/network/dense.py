"""Products with a network's small, fixed matrices.

BLAS would rearrange the weights on every call and could not be called from within our loops. Here they are
packed once, in panels of 48 columns that fit the processor's first cache. A panel's last row is its bias.

numba's cache watches only a kernel's own file. After a change here, touch the files that call these kernels.
"""

from itertools import product
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

from termloom_services.arrays.simd import FAST, LANES, aligned_zeros, highest, load, maximum, spread

PANEL = 3 * LANES
NEVER = -1e30  # A bias with which a class cannot win.
_TILE_ROWS = 8

kernel = njit(cache=True, fastmath=True, nogil=True, error_model="numpy")


def aligned(*shape: int) -> np.ndarray:
    return aligned_zeros(int(np.prod(shape[:-1])), shape[-1]).reshape(shape)


def padded(matrix: np.ndarray, filler: float = 0) -> np.ndarray:
    """With columns for whole panels."""
    return np.pad(matrix, [(0, 0), (0, -matrix.shape[1] % PANEL)], constant_values=filler)


def pack(weights: np.ndarray, bias: np.ndarray | None = None) -> np.ndarray:
    """The panels for `inputs @ weights + bias`."""
    last = np.zeros(weights.shape[1]) if bias is None else bias
    whole = np.vstack([padded(weights), padded(last[None], NEVER)])
    panels = aligned(whole.shape[1] // PANEL, len(whole), PANEL)
    panels[:] = whole.reshape(len(whole), -1, PANEL).swapaxes(0, 1)
    return panels


@intrinsic
def _multiply_tile(_: Any, inputs: Any, first: Any, panel: Any, out: Any, column: Any) -> Any:
    """Eight rows from `first` on, with their sums in registers. The last row stands in for missing ones."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        # As many sums as the processor has registers for.
        triple, _, features = context.codegen().magic_tuple()
        lanes, height = (16, 8) if "+avx512f" in features else (8, 4) if "x86" in triple else (4, 8)
        vector, index = ir.VectorType(ir.FloatType(), lanes), args[1].type
        arrays = {at: context.make_array(signature.args[at])(context, builder, args[at]) for at in (0, 2, 3)}
        last, depth = (builder.sub(builder.extract_value(arrays[at].shape, 0), index(1)) for at in (0, 2))

        def address(array: int, row: Any, column: Any) -> Any:
            return cgutils.get_item_pointer(
                context, builder, signature.args[array], arrays[array], [row, column]
            )

        def weights(row: Any, column: int) -> Any:
            at = builder.gep(arrays[2].data, [builder.add(builder.mul(row, index(PANEL)), index(column))])
            return builder.load(builder.bitcast(at, vector.as_pointer()), align=4)

        for top, left in product(range(0, _TILE_ROWS, height), range(0, PANEL, 3 * lanes)):
            rows = [builder.add(args[1], index(top + row)) for row in range(height)]
            rows = [builder.select(builder.icmp_signed("<", row, last), row, last) for row in rows]
            columns = range(left, left + 3 * lanes, lanes)
            sums = [[cgutils.alloca_once_value(builder, weights(depth, at)) for at in columns] for _ in rows]
            with cgutils.for_range(builder, depth) as loop:
                factors = [weights(loop.index, at) for at in columns]
                for row, of_row in zip(rows, sums, strict=True):
                    value = spread(builder, builder.load(address(0, row, loop.index)), lanes)
                    for total, factor in zip(of_row, factors, strict=True):
                        term = builder.fmul(value, factor, flags=FAST)
                        builder.store(builder.fadd(builder.load(total), term, flags=FAST), total)
            for row, of_row in zip(rows, sums, strict=True):
                for total, at in zip(of_row, columns, strict=True):
                    target = address(3, row, builder.add(args[4], index(at)))
                    builder.store(builder.load(total), builder.bitcast(target, vector.as_pointer()), align=4)

    if {inputs, panel, out} != {types.float32[:, ::1]}:
        return None
    return types.void(inputs, types.intp, panel, out, types.intp), emit


@kernel
def multiply_panel(inputs: np.ndarray, panel: np.ndarray, out: np.ndarray, column: int) -> None:
    for first in range(0, len(inputs), _TILE_ROWS):
        _multiply_tile(inputs, first, panel, out, column)


@kernel
def multiply(inputs: np.ndarray, panels: np.ndarray, out: np.ndarray) -> None:
    """`out` has room for whole panels, and for at least as many rows. `inputs` may have spare columns."""
    for number in range(len(panels)):
        multiply_panel(inputs, panels[number], out, number * PANEL)


@njit(inline="always")
def best_column(scores: np.ndarray, row: int) -> int:
    best = load(scores, (row, 0))
    for column in range(LANES, scores.shape[1], LANES):
        best = maximum(best, load(scores, (row, column)))
    top, column = highest(best), 0
    while scores[row, column] < top:
        column += 1
    return column


@kernel
def best_classes(inputs: np.ndarray, panels: np.ndarray) -> np.ndarray:
    classes = np.empty(len(inputs), np.int64)
    scores = np.empty((8 * _TILE_ROWS, len(panels) * PANEL), np.float32)
    for first in range(0, len(inputs), len(scores)):
        some = inputs[first : first + len(scores)]
        multiply(some, panels, scores)
        for row in range(len(some)):
            classes[first + row] = best_column(scores, row)
    return classes
