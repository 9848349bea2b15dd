"""Starting the ranks of a run here, or joining those that `torchrun` started."""

import contextlib
import functools
import logging
import os
import socket
import tempfile
from collections.abc import Callable, Iterator
from datetime import timedelta
from pathlib import Path

import torch
import torch.distributed as dist

from kachuful_env import KachufulError
from kachuful_env.engine import find_device
from kachuful_env.support import cores, whole_between
from kachuful_train.config import Config
from kachuful_train.distributed.rendezvous import agreed_backend, fresh_part
from kachuful_train.distributed.tuning import share_gpu_memory, tuned_process
from kachuful_train.distributed.workers import workers
from kachuful_train.distributed.world import World, abort_collectives, cause

_PATIENCE = timedelta(minutes=30)


def torchrun_rank() -> int | None:
    """This process's rank, if a launcher such as `torchrun` started it."""
    if not {"RANK", "WORLD_SIZE"} <= os.environ.keys():
        return None
    size = whole_between("WORLD_SIZE", os.environ["WORLD_SIZE"], 1, 10**6)
    return whole_between("RANK", os.environ["RANK"], 0, size - 1)


def uses_cuda(config: Config) -> bool:
    if config.device == "cuda" and not torch.cuda.is_available():
        why = "" if torch.version.cuda else ", as it was built without CUDA"
        raise KachufulError(
            f"device: cuda was asked for, but torch finds no GPU{why}; use auto or cpu"
        )
    if config.device == "cpu" or not torch.cuda.is_available():
        return False
    try:
        find_device(_device(True, _local_rank()))
    except KachufulError as error:
        if config.device == "cuda":
            raise
        _warn_once(f"training on the CPU, since {error}")
        return False
    return True


_warn_once = functools.cache(logging.getLogger(__name__).warning)


def count_ranks(config: Config) -> tuple[int, int]:
    """How many ranks a run has in all, and on this machine."""
    if torchrun_rank() is not None:
        return int(os.environ["WORLD_SIZE"]), int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    size = config.workers or (torch.cuda.device_count() if uses_cuda(config) else cores())
    return size, size


@contextlib.contextmanager
def world_for(config: Config, follow: Callable[[World], object]) -> Iterator[World]:
    """Yield this process's place in the run. Any ranks started for it each run `follow`."""
    cuda = uses_cuda(config)
    size, _ = count_ranks(config)
    if (rank := torchrun_rank()) is not None:
        with _joined(None, rank, size, _device(cuda, _local_rank())) as world:
            yield world
        return

    with tempfile.TemporaryDirectory() as scratch:
        rendezvous = Path(scratch, "rendezvous")
        run = functools.partial(_follow, follow, rendezvous, size, cuda)
        with workers(run, size), _joined(rendezvous, 0, size, _device(cuda, 0)) as world:
            yield world


def _follow(
    follow: Callable[[World], object], rendezvous: Path, size: int, cuda: bool, rank: int
) -> None:
    with _joined(rendezvous, rank, size, _device(cuda, rank)) as world:
        follow(world)


def _local_rank() -> int:
    """This process's number among those that a launcher started on this machine."""
    if torchrun_rank() is None:
        return 0
    return whole_between("LOCAL_RANK", os.environ.get("LOCAL_RANK", 0), 0, 10**6)


def _device(cuda: bool, index: int) -> torch.device:
    return torch.device("cuda", index % torch.cuda.device_count()) if cuda else torch.device("cpu")


@contextlib.contextmanager
def _joined(rendezvous: Path | None, rank: int, size: int, device: torch.device) -> Iterator[World]:
    """The ranks meet in a file, or without one where the launcher's variables say."""
    if device.type == "cuda":
        torch.cuda.set_device(device)
        share_gpu_memory(device)
    try:
        if size > 1:
            _connect(rendezvous, rank, size, device)
        with tuned_process():
            yield World(rank, size, device)
    except BaseException:
        if size > 1:
            abort_collectives()  # or NCCL would wait for the others as it closes
        raise
    finally:
        if size > 1 and dist.is_initialized():
            dist.destroy_process_group()


def _connect(rendezvous: Path | None, rank: int, size: int, device: torch.device) -> None:
    store: dist.Store
    try:
        if rendezvous:
            _stay_on_loopback()
            store = dist.FileStore(str(rendezvous), size)
            store.set_timeout(_PATIENCE)
        else:
            store, _, _ = next(dist.rendezvous("env://", timeout=_PATIENCE))
            store = fresh_part(store, rank, size)
        backend = agreed_backend(store, rank, size, device)
        dist.init_process_group(backend, timeout=_PATIENCE, world_size=size, rank=rank, store=store)
    except (RuntimeError, ValueError) as error:
        raise KachufulError(f"the workers could not connect: {cause(error)}") from error


def _stay_on_loopback() -> None:
    for _, name in socket.if_nameindex():
        if name in ("lo", "lo0"):
            os.environ.setdefault("GLOO_SOCKET_IFNAME", name)
            os.environ.setdefault("NCCL_SOCKET_IFNAME", name)
