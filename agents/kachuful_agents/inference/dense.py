"""A linear layer as a kernel.

A BLAS library would start threads, and round a row differently in batches of different sizes.
This runs on one core at about that speed, and gives a row the same result in any batch.
"""

from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from kachuful_env.engine import INTERPRETED, Floats, kernel

_ROWS = 6
_LANES = 32 if binding.get_host_cpu_features().get("avx512f") else 16
"""So many rows by so many outputs are summed at once, which takes twelve vector registers."""


class Dense:
    """`x @ weight.T + bias`, for float32 rows."""

    def __init__(self, weight: Floats, bias: Floats) -> None:
        self.width, self.inputs = weight.shape
        spare = -self.width % _LANES
        by_panel = np.pad(weight, ((0, spare), (0, 0))).reshape(-1, _LANES, self.inputs)
        self._panels = _aligned(by_panel.transpose(0, 2, 1))
        self._bias = np.pad(bias, (0, spare)).astype(np.float32)

    def __call__(self, x: Floats, relu: bool = False) -> Floats:
        if x.shape[1] != self.inputs:  # the kernel would read past the weights
            raise ValueError(f"a layer of {self.inputs} inputs was given {x.shape[1]}")
        lowest = np.float32(0 if relu else -np.inf)
        if INTERPRETED:
            out = np.maximum(x @ np.hstack(list(self._panels)) + self._bias, lowest)
        else:
            out = np.empty((len(x), len(self._bias)), np.float32)
            _multiply(np.ascontiguousarray(x, np.float32), self._panels, self._bias, lowest, out)
        result: Floats = out[:, : self.width]
        return result


def _aligned(array: Floats) -> Floats:
    """A copy that starts on a cache line, so that no vector of it has to be read from two."""
    spare = np.empty(array.size + 16, np.float32)
    start = -spare.ctypes.data % 64 // 4
    copy = spare[start : start + array.size].reshape(array.shape)
    copy[:] = array
    return copy


@kernel
def _multiply(x: Floats, panels: Floats, bias: Floats, lowest: np.float32, out: Floats) -> None:
    for row in range(0, len(x), _ROWS):
        for panel in range(len(panels)):
            _tile(x, panels, bias, out, lowest, row, panel)


def _type_tile(
    _: Any, x: Any, panels: Any, bias: Any, out: Any, lowest: Any, row: Any, panel: Any
) -> Any:
    """Fill `_ROWS` by `_LANES` of `out`. Numba has no vectors of its own, so this asks LLVM."""
    return types.void(x, panels, bias, out, lowest, row, panel), _emit_tile


_tile: Any = intrinsic(_type_tile)


def _emit_tile(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    x, panels, bias, out = (
        context.make_array(kind)(context, builder, array)
        for kind, array in zip(signature.args[:4], arguments[:4], strict=True)
    )
    lowest, first_row, panel = arguments[4:]
    count, inputs = cgutils.unpack_tuple(builder, x.shape)
    _, width = cgutils.unpack_tuple(builder, out.shape)
    whole = count.type
    vector = ir.VectorType(ir.FloatType(), _LANES)

    def cell(array: Any, row: Any, length: Any, column: Any) -> Any:
        return builder.gep(array.data, [builder.add(builder.mul(row, length), column)])

    def lanes(pointer: Any) -> Any:
        return builder.bitcast(pointer, vector.as_pointer())

    def repeated(value: Any) -> Any:
        first = builder.insert_element(vector(None), value, cgutils.int32_t(0))
        return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, _LANES)(None))

    # Past the end of the batch, the last row is simply done again.
    wanted = (builder.add(first_row, whole(offset)) for offset in range(_ROWS))
    last = builder.sub(count, whole(1))
    rows = [builder.select(builder.icmp_signed("<", row, last), row, last) for row in wanted]
    column = builder.mul(panel, whole(_LANES))
    start = builder.load(lanes(builder.gep(bias.data, [column])), align=4)
    sums = [cgutils.alloca_once_value(builder, start) for _ in rows]

    with cgutils.for_range(builder, inputs) as loop:
        at = cell(panels, column, inputs, builder.mul(loop.index, whole(_LANES)))
        weights = builder.load(lanes(at), align=4)
        for row, total in zip(rows, sums, strict=True):
            value = repeated(builder.load(cell(x, row, inputs, loop.index)))
            product = builder.fmul(value, weights, flags=["contract"])
            builder.store(builder.fadd(builder.load(total), product, flags=["contract"]), total)

    floor = repeated(lowest)
    for row, total in zip(rows, sums, strict=True):
        result = builder.load(total)
        result = builder.select(builder.fcmp_ordered("<", result, floor), floor, result)
        builder.store(result, lanes(cell(out, row, width, column)), align=4)
