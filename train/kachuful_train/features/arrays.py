"""Passing memory between torch and the kernels, on the CPU or a GPU, with no copy."""

import functools
from typing import Any

import numpy as np
import torch
from numpy.typing import DTypeLike
from torch import Tensor

from kachuful_env import ViewBatch
from kachuful_env.engine import Records, find_device
from kachuful_env.views import view_records


class Tensors:
    """A kernels' `Device` whose arrays are torch's."""

    def __init__(self, device: torch.device) -> None:
        self.device = device
        self.name = str(device)
        self.pool: Any = None

    def empty(self, shape: int | tuple[int, ...], dtype: DTypeLike, /) -> Tensor:
        return torch.empty(shape, dtype=getattr(torch, np.dtype(dtype).name), device=self.device)

    def zeros(self, shape: int | tuple[int, ...], dtype: DTypeLike, /) -> Tensor:
        return self.empty(shape, dtype).zero_()

    def put(self, array: Any, /) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def borrow(self, array: Tensor, records: np.dtype[np.void] | None = None, /) -> Any:
        return find_device(self.device).borrow(array, records)


tensors_on = functools.cache(Tensors)
"""One for each device, since the features keep their constants by it."""


def as_array(tensor: Tensor) -> Any:
    return find_device(tensor.device).borrow(tensor)


def as_records(tensor: Tensor, dtype: np.dtype[np.void]) -> Any:
    """Each row of a contiguous matrix as one record."""
    return find_device(tensor.device).borrow(tensor, dtype)


def as_view_records(views: ViewBatch, device: torch.device) -> Records:
    """Views of tables on another device, as in an evaluation, are the one thing that is copied."""
    return view_records(views, find_device(device))


def as_tensor(array: Any) -> Tensor:
    if isinstance(array, np.ndarray):
        return torch.from_numpy(array)
    return torch.as_tensor(array, device=array.device.name)
