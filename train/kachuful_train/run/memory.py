"""Refusing a run that is too large for the memory, in a line that names the fields to lower."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import psutil
import torch

from kachuful_env import KachufulError
from kachuful_train.config import Config
from kachuful_train.distributed import count_ranks, uses_cuda
from kachuful_train.run.checkpoint import MAX_FILE_BYTES
from kachuful_train.run.footprint import Footprint, footprint

_CGROUP, _OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
_PROCESS_BYTES = 0.4e9
"""Python with torch and the kernels loaded."""
_OUT_OF_MEMORY = re.compile("out of memory|DefaultCPUAllocator|bad_alloc|_ALLOC_FAILED")
"""But for its own GPU allocator's, torch's failures to allocate are plain `RuntimeError`s."""

_NETWORK = "lower network.trunk_width, network.token_width, network.blocks or network.critic_width"
_ROLLOUT = "lower ppo.hands, or rules.players or rules.max_hand"
_MINIBATCH = "lower ppo.hands or the network's widths, or raise ppo.minibatches"
_WORKERS = "lower workers"

_Needs = dict[str, float]
"""Bytes, by the advice that would save them."""


def require_memory(config: Config) -> None:
    """Fail before any work if, by estimate, some stage of the run can't fit this machine."""
    ranks, here = count_ranks(config)
    for stage in config.staged():
        each = footprint(stage, ranks)
        _require({_NETWORK: each.state}, MAX_FILE_BYTES, "for a checkpoint, whose limit is")
        host = _needs(each, here)
        if uses_cuda(config):
            gpus = range(min(here, torch.cuda.device_count()))
            smallest = min(torch.cuda.get_device_properties(gpu).total_memory for gpu in gpus)
            _require(_needs(each, -(-here // len(gpus))), smallest, "on a GPU, which has")
            host = {_NETWORK: each.state}
        host[_NETWORK] += 2 * each.state  # while a checkpoint is written
        host[_WORKERS] = here * _PROCESS_BYTES
        _require(host, machine_memory(), f"of memory with {here} worker(s), and may use")


@contextlib.contextmanager
def explaining_memory(config: Config) -> Iterator[None]:
    """Report a failure to allocate, of torch's or NumPy's, by the fields that cost the most."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, RuntimeError) and not _OUT_OF_MEMORY.search(str(error)):
            raise
        ranks, _ = count_ranks(config)
        largest = max((footprint(stage, ranks) for stage in config.staged()), key=sum)
        raise KachufulError(f"the run is out of memory; {_advice(_needs(largest, 1))}") from error


def machine_memory() -> int:
    """The bytes that this process may use, within the limit of a container or a SLURM job."""
    limits: list[int] = [psutil.virtual_memory().total]
    for line in _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else ():
        _, controllers, name = line.split(":", 2)
        file = "memory.limit_in_bytes" if controllers else "memory.max"  # cgroups v1 and v2
        own = PurePosixPath(name.lstrip("/"))
        for group in (own, *own.parents):
            with contextlib.suppress(OSError, ValueError):
                limits.append(int((_CGROUP / controllers / group / file).read_text()))
    return min(limits)


def _needs(each: Footprint, ranks: int) -> _Needs:
    parts = {_NETWORK: each.state, _ROLLOUT: each.rollout, _MINIBATCH: each.activations}
    return {advice: ranks * size for advice, size in parts.items()}


def _require(needs: _Needs, limit: int, where: str) -> None:
    if (total := sum(needs.values())) > limit:
        raise KachufulError(
            f"the run needs about {total / 1e9:,.1f} GB {where} {limit / 1e9:,.1f} GB; "
            f"{_advice(needs)}"
        )


def _advice(needs: _Needs) -> str:
    return max(needs, key=needs.__getitem__)
