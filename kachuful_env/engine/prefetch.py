"""Asking for memory before it is needed, so that a batch too large for the cache stays quick."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from kachuful_env.engine.jit import INTERPRETED, subkernel
from kachuful_env.engine.layout import TABLE, Ints, Records

_LINE = 64
_AHEAD = 8
"""Tables: enough to cover the wait for memory."""


def _offset(field: str) -> int:
    assert TABLE.fields is not None
    return int(TABLE.fields[field][1])


_BUSY = (
    *range(0, _offset("plays") + 2 * _LINE, _LINE),
    _offset("play_seats"),
    *range(_offset("hands"), _offset("hands") + 4 * _LINE, _LINE),
    _offset("over"),
)
"""Where in a table the lines lie that most moves touch."""


def _hint(context: Any, address: Any) -> Any:
    """Numba's signature and code for LLVM's hint, which reads nothing and can't fault."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = cgutils.voidptr_t
        number = cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        to_read = number(0)
        to_keep = number(3)
        data = number(1)
        builder.call(hint, [builder.inttoptr(arguments[0], pointer), to_read, to_keep, data])

    return types.void(types.uintp), emit


_prefetch: Any = intrinsic(_hint)


@subkernel
def prefetch_table(tables: Records, rows: Ints, index: int) -> None:
    """Ask for the table that a loop over `rows`, now at `index`, will soon reach."""
    if not INTERPRETED and index + _AHEAD < len(rows):
        start = tables.ctypes.data + rows[index + _AHEAD] * tables.strides[0]
        for offset in _BUSY:
            _prefetch(start + offset)
