"""Passing memory between torch and the kernels, with no copy."""

from typing import Any

import numpy as np
import torch
from torch import Tensor


def as_array(tensor: Tensor) -> Any:
    return tensor.numpy()


def as_records(tensor: Tensor, dtype: np.dtype[np.void]) -> Any:
    """Each row of a contiguous matrix as one record."""
    return tensor.numpy().reshape(-1).view(dtype)


def as_tensor(array: Any) -> Tensor:
    return torch.from_numpy(array)
