"""Where arrays lie and parallel kernels run: the CPU, or a GPU."""

import functools
import re
from typing import Any, Protocol, cast

import numpy as np
from numpy.typing import DTypeLike

from kachuful_env.engine.jit import INTERPRETED
from kachuful_env.support import KachufulError, quoted

Shape = int | tuple[int, ...]


class Pool(Protocol):
    """Another library's store of a GPU's memory."""

    def allocate(self, size: int, /) -> Any:
        """That many bytes, as an array with the CUDA array interface."""

    def release(self) -> None:
        """Hand back to the driver all that is not in use."""


class Device(Protocol):
    """Makes arrays. `np.asarray` brings any device's back to the host."""

    name: str
    pool: Pool | None
    """Where a GPU's new arrays come from, if not from Numba."""

    def empty(self, shape: Shape, dtype: DTypeLike, /) -> Any: ...

    def zeros(self, shape: Shape, dtype: DTypeLike, /) -> Any: ...

    def put(self, array: Any, /) -> Any:
        """The array on this device, copied only if it lies on another."""

    def borrow(self, array: Any, records: np.dtype[np.void] | None = None, /) -> Any:
        """Another library's array on this device, sharing its memory.

        With `records`, each row of a contiguous matrix is read as one.
        """


class _Cpu:
    name = "cpu"
    pool = None
    empty = staticmethod(np.empty)
    zeros = staticmethod(np.zeros)
    put = staticmethod(np.asarray)

    def borrow(self, array: Any, records: np.dtype[np.void] | None = None, /) -> Any:
        return np.asarray(array) if records is None else np.asarray(array).reshape(-1).view(records)

    def __reduce__(self) -> str:
        return "CPU"  # a copied environment is on the same device


CPU = cast(Device, _Cpu())  # mypy reads only the first of a NumPy function's overloads


def find_device(name: object) -> Device:
    """The device called `cpu`, `cuda` (the current GPU) or `cuda:1`, or what it lacks."""
    if (text := str(name)) == "cpu":
        return CPU
    if not (parts := re.fullmatch(r"cuda(?::([0-9]{1,4}))?", text)):
        raise KachufulError(f'device must be "cpu", "cuda" or such as "cuda:1", not {quoted(name)}')
    gpu: Device = _compiler().find_gpu(parts[1] and int(parts[1]))
    return gpu


@functools.cache
def _compiler() -> Any:
    if INTERPRETED:
        raise KachufulError("device: cuda runs only compiled kernels; unset NUMBA_DISABLE_JIT")
    try:
        from kachuful_env.engine import cuda
    except ImportError as error:
        raise KachufulError(
            f"device: cuda needs the CUDA compiler ({error}); pip install 'kachuful[cuda]'"
        ) from None
    return cuda
