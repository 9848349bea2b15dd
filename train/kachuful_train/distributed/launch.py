"""Starting the ranks of a run here, or joining those that `torchrun` started."""

import contextlib
import functools
import logging
import multiprocessing
import multiprocessing.connection
import os
import pickle
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from datetime import timedelta
from multiprocessing.context import SpawnProcess
from pathlib import Path

import torch
import torch.distributed as dist

from kachuful_env import KachufulError
from kachuful_env.engine import find_device
from kachuful_env.support import cores, whole_between
from kachuful_train.config import Config
from kachuful_train.distributed.rendezvous import agreed_backend, fresh_part
from kachuful_train.distributed.tuning import tuned_process
from kachuful_train.distributed.world import RankLostError, World, cause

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
        find_device("cuda:0")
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
    cuda, (size, _) = uses_cuda(config), count_ranks(config)
    if (rank := torchrun_rank()) is not None:
        device = _device(cuda, int(os.environ.get("LOCAL_RANK", 0)))
        with _joined(None, rank, size, device) as world:
            yield world
        return

    with tempfile.TemporaryDirectory() as scratch:
        rendezvous = Path(scratch, "rendezvous")
        context = multiprocessing.get_context("spawn")
        followers = [
            context.Process(
                target=_follow, args=(follow, rendezvous, rank, size, cuda), daemon=True
            )
            for rank in range(1, size)
        ]
        try:
            _start(followers, rendezvous)
            with (
                _joined(rendezvous, 0, size, _device(cuda, 0)) as world,
                _naming_the_killed(followers),
            ):
                yield world
        finally:
            for process in followers:
                if process.is_alive():
                    process.kill()
                    process.join()


def _start(followers: list[SpawnProcess], rendezvous: Path) -> None:
    """Start the workers and see each come up, since joining would wait long for a dead one."""
    for process in followers:
        try:
            with _ignoring_ctrl_c():
                process.start()
        except (pickle.PicklingError, AttributeError) as error:
            raise KachufulError(
                f"the workers can't be given your network or reward ({error}); "
                "define it by name at the top of a module, or set workers=1"
            ) from None
    for rank, process in enumerate(followers, 1):
        while not rendezvous.with_suffix(f".{rank}").exists():
            process.join(0.05)
            if not process.is_alive():
                raise RankLostError(
                    "a worker could not start; a script must call train() under "
                    '`if __name__ == "__main__":`, with its network defined outside that'
                )


@contextlib.contextmanager
def _naming_the_killed(followers: list[SpawnProcess]) -> Iterator[None]:
    """A worker that a signal ends, as when memory runs out, can't say so itself."""
    try:
        yield
    except RankLostError as error:
        ended = multiprocessing.connection.wait([each.sentinel for each in followers], timeout=1)
        for rank, process in enumerate(followers, 1):
            process.join(1 if process.sentinel in ended else 0)
            if (code := process.exitcode or 0) < 0:
                raise RankLostError(
                    f"worker {rank} was ended by signal {-code} ({signal.strsignal(-code)}), so "
                    "the run has stopped; --resume goes on from the last checkpoint"
                ) from error
        raise


@contextlib.contextmanager
def _ignoring_ctrl_c() -> Iterator[None]:
    """A worker inherits this, which covers the seconds that its imports take."""
    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            previous = signal.signal(signal.SIGINT, signal.SIG_IGN)
            stack.callback(signal.signal, signal.SIGINT, previous)
        yield


def _follow(
    follow: Callable[[World], object], rendezvous: Path, rank: int, size: int, cuda: bool
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # rank 0 answers Ctrl-C for everyone
    rendezvous.with_suffix(f".{rank}").touch()
    try:
        with _joined(rendezvous, rank, size, _device(cuda, rank)) as world:
            follow(world)
    except RankLostError:
        pass
    except KachufulError as error:
        print(f"worker {rank}: {error}", file=sys.stderr)


def _device(cuda: bool, index: int) -> torch.device:
    return torch.device("cuda", index % torch.cuda.device_count()) if cuda else torch.device("cpu")


@contextlib.contextmanager
def _joined(rendezvous: Path | None, rank: int, size: int, device: torch.device) -> Iterator[World]:
    """The ranks meet in a file, or without one where the launcher's variables say."""
    if device.type == "cuda":
        torch.cuda.set_device(device)
    try:
        if size > 1:
            _connect(rendezvous, rank, size, device)
        with tuned_process():
            yield World(rank, size, device)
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
