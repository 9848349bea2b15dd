"""What ranks settle through a store before they connect: which start this is, and the backend."""

import time
import uuid

import torch
import torch.distributed as dist


def fresh_part(store: dist.Store, rank: int, size: int) -> dist.Store:
    """A part of `store` that all ranks share, and that no earlier start has written to.

    `torchrun` keeps its store over a restart, so ranks would dial the addresses of dead ones. Its
    count of restarts can't name the part, since that may differ between machines. So each rank
    asks under a name never used before, and rank 0 answers until all have heard.
    """
    name = uuid.uuid4().hex
    if rank > 0:
        store.set(f"asking/{rank}", name)
        part = dist.PrefixStore(store.get(name).decode(), store)
        part.add("heard", 1)
        return part
    part = dist.PrefixStore(name, store)
    deadline = time.monotonic() + store.timeout.total_seconds()  # type: ignore[attr-defined]
    while (heard := part.add("heard", 0)) < size - 1:
        if time.monotonic() > deadline:
            raise dist.DistStoreError(f"only {heard + 1} of {size} ranks came")
        for other in range(1, size):
            store.set(store.get(f"asking/{other}").decode(), name)
        time.sleep(0.05)
    return part


def agreed_backend(store: dist.Store, rank: int, size: int, device: torch.device) -> str:
    """NCCL if every rank has a GPU to itself, which NCCL insists on; otherwise Gloo."""
    own = str(torch.cuda.get_device_properties(device).uuid) if device.type == "cuda" else "none"
    store.set(f"gpu/{rank}", own)
    gpus = {store.get(f"gpu/{each}") for each in range(size)} - {b"none"}
    return "nccl" if len(gpus) == size else "gloo"
