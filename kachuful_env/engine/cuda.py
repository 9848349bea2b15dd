"""Parallel kernels and their arrays on an NVIDIA GPU. No other file knows the CUDA compiler.

A kernel's own source is compiled again, in a namespace where each subkernel is a device function
and `each`, `scratch` and `count_up` have their GPU meanings. All work goes on the default stream,
which is torch's too, so kernels and tensor operations run in the order they were called.
"""

import contextlib
import functools
import inspect
import math
import types
import weakref
from collections.abc import Callable, Iterator
from typing import Any

import numba_cuda  # noqa: F401 - without it, `numba.cuda` is Numba's own retired compiler
import numpy as np
from numba import cuda as _cuda
from numba.cuda import api_util
from numba.cuda.cudadrv import dummyarray
from numba.extending import is_jitted
from numpy.typing import DTypeLike

from kachuful_env.engine.devices import Pool, Shape
from kachuful_env.engine.jit import count_up, each, parallel_kernel, scratch
from kachuful_env.engine.layout import Ints
from kachuful_env.engine.prefetch import prefetch_table
from kachuful_env.support import KachufulError

cuda: Any = _cuda  # it has no type stubs

_GRID = (4096, 64)
"""Blocks, and threads in each: about what the largest GPUs hold at once. Spare ones just return."""

_DEFAULT_STREAM = 1
"""As the CUDA array interface numbers it."""

_OUT_OF_MEMORY = "CUDA_ERROR_OUT_OF_MEMORY"
"""In the driver's message. Allocating and launching raise it as unrelated classes."""

_SHAPE_CACHES = [
    member
    for owner in (api_util, dummyarray.Array)
    for _, member in inspect.getmembers(owner, lambda member: hasattr(member, "cache_clear"))
]
"""The compiler keeps every shape that it meets, and ragged arrays have new ones without end."""
_MOST_SHAPES = 10_000


class DeviceArray:
    """An array on a GPU. Torch and CuPy read it in place; `np.asarray` copies it back."""

    def __init__(self, device: "Gpu", memory: Any) -> None:
        self.device = device
        self._memory = memory
        self.shape: tuple[int, ...] = tuple(memory.shape)
        self.dtype: np.dtype[Any] = memory.dtype

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self.shape}, dtype={self.dtype}, device={self.device.name!r})"

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return {**self._memory.__cuda_array_interface__, "stream": _DEFAULT_STREAM}

    def __reduce__(self) -> tuple[Any, ...]:
        return self.device.put, (np.asarray(self),)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Any:
        with self.device.context:
            return np.asarray(self._memory.copy_to_host(), dtype)


class Gpu:
    """A `Device`. It is the thread's current GPU only during a call, so torch's stays as it is."""

    def __init__(self, index: int) -> None:
        self.name = f"cuda:{index}"
        self._index = index
        self.context = cuda.gpus[index]
        # Numba frees memory wherever it is let go, and the driver then wants a current GPU.
        self._dropped: list[Any] = []
        self.pool: Pool | None = None
        self._launched: set[Callable[..., None]] = set()

    def __reduce__(self) -> tuple[Any, ...]:
        return find_gpu, (self._index,)

    def empty(self, shape: Shape, dtype: DTypeLike, /) -> DeviceArray:
        with self._allocating(f"an array of {shape}"):
            array = DeviceArray(self, self._allocate(shape, np.dtype(dtype)))
        weakref.finalize(array, self._dropped.append, array._memory)
        return array

    def zeros(self, shape: Shape, dtype: DTypeLike, /) -> DeviceArray:
        array = self.empty(shape, dtype)
        if size := array._memory.nbytes:
            with self.context:
                cuda.driver.device_memset(array._memory, 0, size)
        return array

    def put(self, array: Any, /) -> DeviceArray:
        if isinstance(array, DeviceArray) and array.device is self:
            return array
        host = np.require(array, requirements=("C", "W"))
        placed = self.empty(host.shape, host.dtype)
        with self.context:
            placed._memory.copy_to_device(host)
        return placed

    def borrow(self, array: Any, records: np.dtype[np.void] | None = None, /) -> DeviceArray:
        if isinstance(array, DeviceArray):
            where = array.device._index
        else:
            where = getattr(array, "__dlpack_device__", lambda: (None, self._index))()[1]
        if where != self._index:
            raise KachufulError(f"an array on cuda:{where} was given to tables on {self.name}")
        if isinstance(array, DeviceArray) and records is None:
            return array
        described = (
            array._memory if isinstance(array, DeviceArray) else array
        ).__cuda_array_interface__
        if records is not None:
            described = described | {"shape": (len(array),), "strides": None, "typestr": records}
        with self.context:
            return DeviceArray(self, cuda.from_cuda_array_interface(described, owner=array))

    def launch(self, function: Callable[..., None], *arguments: Any) -> None:
        """Queue a parallel kernel, without waiting for it."""
        for argument in arguments:
            # Numba would copy a host array there and back, in silence.
            if not isinstance(argument, int | float) and getattr(argument, "device", 0) is not self:
                raise TypeError(f"{function.__name__} on {self.name} was given {argument!r}")
        if self.pool and function not in self._launched:
            # The driver sets a kernel's scratch aside at its first launch, outside any pool.
            self.pool.release()
            self._launched.add(function)
        with self._allocating(f"the scratch of {function.__name__}"):
            _compiled(function)[_GRID](*(getattr(one, "_memory", one) for one in arguments))

    def _allocate(self, shape: Shape, dtype: np.dtype[Any]) -> Any:
        lengths = tuple(np.atleast_1d(shape).tolist())
        size = math.prod(lengths) * dtype.itemsize
        if self.pool is None or size == 0:
            return cuda.device_array(shape, dtype)
        block = self.pool.allocate(size)
        form = {"shape": lengths, "strides": None, "typestr": dtype}
        return cuda.from_cuda_array_interface(block.__cuda_array_interface__ | form, owner=block)

    @contextlib.contextmanager
    def _allocating(self, what: str) -> Iterator[None]:
        for shapes in _SHAPE_CACHES:
            if shapes.cache_info().currsize > _MOST_SHAPES:
                shapes.cache_clear()
        try:
            with self.context:
                self._dropped.clear()
                yield
        except Exception as error:
            if _OUT_OF_MEMORY in str(error):
                raise MemoryError(f"{self.name} has no room for {what}") from None
            raise


def find_gpu(index: int | None) -> Gpu:
    """The GPU of that number, or the current one."""
    if not (count := _count_gpus()):
        raise KachufulError(
            "device: cuda needs an NVIDIA GPU, its driver and the libraries of 'kachuful[cuda]'; "
            "`numba -s` shows which is missing"
        )
    if index is not None and index >= count:
        raise KachufulError(f"device: there is no cuda:{index}; the last GPU is cuda:{count - 1}")
    try:
        return _gpu(int(cuda.get_current_device().id) if index is None else index)
    except MemoryError:
        raise
    except Exception as error:  # the compiler's and the driver's errors share no narrower base
        cause = " ".join(str(error).split())[:200]
        raise KachufulError(f"device: cuda can't run a kernel on this GPU: {cause}") from error


@functools.cache
def _gpu(index: int) -> Gpu:
    """Tried once, so that too old a card, or libraries that don't match, show before any work."""
    gpu = Gpu(index)
    counts = gpu.zeros(1, np.int64)
    _count_once(counts)
    np.asarray(counts)  # waits for it
    return gpu


@parallel_kernel
def _count_once(counts: Any) -> None:
    for index in each(len(counts)):
        count_up(counts, index)


@functools.cache
def _count_gpus() -> int:
    return len(cuda.gpus) if cuda.is_available() else 0


@functools.cache
def _compiled(function: Callable[..., None]) -> Any:
    return cuda.jit(_retargeted(function))


def _retargeted(function: Any) -> Callable[..., Any]:
    """The same code, in a namespace whose functions are the GPU's."""
    namespace = dict(function.__globals__)
    for name in namespace.keys() & function.__code__.co_names:
        if namespace[name] is each or namespace[name] is scratch or is_jitted(namespace[name]):
            namespace[name] = _device_function(namespace[name])
    return types.FunctionType(function.__code__, namespace, argdefs=function.__defaults__)


@functools.cache
def _device_function(function: Any) -> Any:
    if function is scratch:
        # Its memory must lie in the caller's frame, and its shape be seen to be constant.
        return cuda.jit(_scratch, device=True, inline="always")
    own = {each: _each, count_up: _count_up, prefetch_table: _no_prefetch}.get(function)
    return cuda.jit(own or _retargeted(function.py_func), device=True)


def _each(count: int) -> range:
    return range(cuda.grid(1), count, cuda.gridsize(1))


def _scratch(shape: Shape, dtype: DTypeLike) -> Any:
    # To the compiler a record is bytes, which it would place anywhere; a GPU faults on a
    # misaligned field.
    return cuda.local.array(shape, dtype, alignment=8)


def _count_up(counts: Ints, index: int) -> Any:
    return cuda.atomic.add(counts, index, 1)


def _no_prefetch(tables: Any, rows: Any, index: int) -> None:
    """A GPU hides the wait for memory behind other threads."""
