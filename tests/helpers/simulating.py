"""A GPU for machines without one: Numba's CUDA simulator runs kernels, on CPU tensors.

The simulator lacks the CUDA array interface, and its integers overflow where compiled ones are
widened, so both are supplied here.
"""

import contextlib
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from numba import cuda
from numba.cuda import simulator
from numba.cuda.simulator.cudadrv.devicearray import FakeCUDAArray
from numba.cuda.simulator.kernel import FakeCUDAKernel
from numba.cuda.simulator.kernelapi import FakeCUDALocal

from kachuful_env.engine import cuda as target
from kachuful_env.engine import find_device
from kachuful_env.engine.interpreting import interpreted, widened
from kachuful_train.features import arrays

GRID = (2, 2)
"""Fewer threads than the tests have tables, so that some take a second."""


def memory_of(array):
    """The NumPy array behind a simulated one."""
    return array._memory._ary if isinstance(array, target.DeviceArray) else array


def _jit(function, device=False, **options):
    if device:
        asks_cuda = "cuda" in function.__code__.co_names
        return interpreted(FakeCUDAKernel(function, device=True) if asks_cuda else function)

    def thread(*given):
        interpreted(function)(*(one._item._ary if hasattr(one, "_item") else one for one in given))

    return FakeCUDAKernel(thread, device=False)


def _from_interface(described, owner):
    kind = np.dtype(described["typestr"])
    interface = {name: described[name] for name in ("shape", "strides", "data")}
    memory = SimpleNamespace(owner=owner, __array_interface__=interface | {"typestr": kind.str})
    return FakeCUDAArray(np.asarray(memory).view(kind))


def _garbage(shape, dtype):
    array = np.empty(shape, dtype)
    array.reshape(-1).view(np.uint8)[:] = 0x55
    return array


def _memset(array, value, size):
    array._ary.reshape(-1).view(np.uint8)[:size] = value


def _forget_compiled():
    for cached in (target._count_gpus, target._gpu, target._compiled, target._device_function):
        cached.cache_clear()


@contextlib.contextmanager
def simulated_gpu():
    """Inside, `cuda` names the simulator, and kernels take every tensor to lie there."""
    as_tensor = torch.as_tensor
    stand_ins = {
        (cuda, "is_available"): lambda: True,
        (cuda, "gpus"): simulator.gpus,
        (cuda, "get_current_device"): lambda: simulator.gpus[0],
        (cuda, "jit"): _jit,
        (cuda, "device_array"): lambda *form: FakeCUDAArray(_garbage(*form)),
        (cuda, "from_cuda_array_interface"): _from_interface,
        (cuda.driver, "device_memset"): _memset,
        (FakeCUDALocal, "array"): lambda _, *form, alignment: widened(_garbage(*form)),
        (FakeCUDAArray, "__cuda_array_interface__"): property(lambda a: a._ary.__array_interface__),
        (torch.Tensor, "__cuda_array_interface__"): property(
            lambda t: t.numpy().__array_interface__
        ),
        (torch, "as_tensor"): lambda array, device: as_tensor(memory_of(array), device="cpu"),
        (arrays, "find_device"): lambda _: find_device("cuda"),
        (target, "_GRID"): GRID,
    }
    with pytest.MonkeyPatch.context() as patch:
        for (owner, name), value in stand_ins.items():
            patch.setattr(owner, name, value, raising=False)
        _forget_compiled()
        try:
            yield
        finally:
            _forget_compiled()
