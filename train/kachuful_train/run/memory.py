"""Refusing a run that is too large for the memory, in a line that names the fields to lower."""

import contextlib
import re
from collections.abc import Iterator
from typing import Any

import psutil
import torch

from kachuful_env import KachufulError
from kachuful_env.support import cgroup_limits
from kachuful_train.config import Config
from kachuful_train.distributed import count_ranks, uses_cuda
from kachuful_train.run.checkpoint import MAX_FILE_BYTES
from kachuful_train.run.footprint import Footprint, footprint

_PROCESS_BYTES = 0.4e9
"""Python with torch and the kernels loaded."""
_CONTEXT_BYTES = 0.5e9
_SCRATCH_BYTES = 19e3
"""On a GPU: for a process, and for each thread that the card can hold."""
_OUT_OF_MEMORY = re.compile("out of memory|DefaultCPUAllocator|bad_alloc|_ALLOC_FAILED")
"""But for its own GPU allocator's, torch's failures to allocate are plain `RuntimeError`s."""

_NETWORK = "lower network.trunk_width, network.token_width, network.blocks or network.critic_width"
_ROLLOUT = "lower ppo.hands, or rules.players or rules.max_hand"
_MINIBATCH = "lower ppo.hands or the network's widths, or raise ppo.minibatches"
_WORKERS = "lower workers"
_NO_ROOM = "lower ppo.hands, or use device=cpu"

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
            cards = map(torch.cuda.get_device_properties, gpus)
            card = min(cards, key=lambda card: card.total_memory)
            sharing = -(-here // len(gpus))
            needs = _needs(each, sharing)
            needs[_WORKERS if sharing > 1 else _NO_ROOM] = sharing * _gpu_overhead(card)
            _require(needs, card.total_memory, "on a GPU, which has")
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
    limits = *cgroup_limits("memory.max"), *cgroup_limits("memory.limit_in_bytes")
    total: int = psutil.virtual_memory().total
    return min([total, *(limit for (limit,) in limits)])


def _gpu_overhead(gpu: Any) -> float:
    """What a process takes there before any array: its context, and the kernels' scratch."""
    threads: int = gpu.multi_processor_count * gpu.max_threads_per_multi_processor
    return _CONTEXT_BYTES + threads * _SCRATCH_BYTES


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
