"""The settings of torch and of the allocator under which a rank is quickest."""

import contextlib
import ctypes
import sys
from collections.abc import Iterator

import torch

from kachuful_env.engine import find_device

_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3


@contextlib.contextmanager
def one_thread() -> Iterator[None]:
    """Torch's threads wait for each other by spinning, so on small tensors one is quickest."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@contextlib.contextmanager
def tuned_process() -> Iterator[None]:
    """One thread for each worker, no slow subnormal numbers, and memory that is reused."""
    torch.set_flush_denormal(True)
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        # Otherwise glibc hands each large tensor back to the system, and faults it in again.
        mallopt(_M_TRIM_THRESHOLD, 1 << 30)
        mallopt(_M_MMAP_THRESHOLD, 1 << 25)
    try:
        with one_thread():
            yield
    finally:
        torch.set_flush_denormal(False)


def share_gpu_memory(device: torch.device) -> None:
    """Take the kernels' arrays from torch's pool. Of two pools, each keeps what the other needs."""
    find_device(device).pool = _TorchPool(device)


class _TorchPool:
    def __init__(self, device: torch.device) -> None:
        self._device = device

    def allocate(self, size: int) -> torch.Tensor:
        return torch.empty(size, dtype=torch.uint8, device=self._device)

    def release(self) -> None:
        torch.cuda.empty_cache()
