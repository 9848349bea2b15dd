"""Passing memory between torch and the kernels, on the CPU or a GPU, with no copy."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from kachuful_env import ViewBatch
from kachuful_env.engine import Records, find_device
from kachuful_env.views import view_records


def as_array(tensor: Tensor) -> Any:
    return find_device(tensor.device).borrow(tensor)


def float_record(names: Iterable[str], kind: str = "f4") -> np.dtype[np.void]:
    """Declared aligned, or a GPU would read and write each field a byte at a time."""
    return np.dtype([(name, kind) for name in names], align=True)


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
