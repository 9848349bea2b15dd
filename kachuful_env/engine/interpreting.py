"""Running kernels as plain Python, under `NUMBA_DISABLE_JIT=1`, to step through them.

Compiled code reads a record's fields as attributes, and computes in 64 bits whatever it read.
NumPy does neither, so an interpreted kernel is given arrays and records that do.
"""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np


def interpreted(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def run(*arguments: Any) -> Any:
        with np.errstate(over="ignore"):  # hashes wrap round
            result = function(*map(widened, arguments))
        return result.item() if isinstance(result, np.number) else result

    vars(run)["py_func"] = function  # as Numba's dispatchers have it
    return run


def widened(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.view(_Array)
    if isinstance(value, np.void):
        return _Record(value)
    return value.item() if isinstance(value, np.generic) else value


class _Array(np.ndarray[Any, Any]):
    def __getitem__(self, index: Any) -> Any:
        return widened(super().__getitem__(index))

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))


class _Record:
    def __init__(self, record: np.void) -> None:
        vars(self)["_record"] = record

    def __getattr__(self, field: str) -> Any:
        return widened(self._record[field])

    def __setattr__(self, field: str, value: Any) -> None:
        self._record[field] = value
