"""How ranks find each other, choose a backend, and report a failure; threads stand for ranks."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from types import SimpleNamespace

import pytest
import torch
import torch.distributed as dist

from kachuful_train.distributed import World, launch, tuning, world_for
from kachuful_train.distributed.rendezvous import agreed_backend, fresh_part
from playing import refused
from training import tiny


@pytest.fixture
def store():
    store = dist.HashStore()
    store.set_timeout(timedelta(seconds=30))
    return store


def on_ranks(size, action):
    with ThreadPoolExecutor(size) as pool:
        return list(pool.map(action, range(size)))


def as_rank(monkeypatch, rank, size):
    for name, value in {"RANK": rank, "LOCAL_RANK": rank, "WORLD_SIZE": size}.items():
        monkeypatch.setenv(name, str(value))


def test_restarted_ranks_share_a_store_that_holds_nothing_of_an_earlier_start(store):
    for _ in range(2):
        parts = on_ranks(3, lambda rank: fresh_part(store, rank, 3))
        assert [part.add("ranks", 1) for part in parts] == [1, 2, 3]


def test_rank_0_does_not_take_an_earlier_starts_rank_for_a_live_one(store):
    on_ranks(2, lambda rank: fresh_part(store, rank, 2))
    store.set_timeout(timedelta(seconds=0.1))
    with pytest.raises(RuntimeError, match="only 1 of 2 ranks came"):
        fresh_part(store, 0, 2)


@pytest.mark.parametrize(
    ("devices", "backend"),
    [
        (["cuda:0", "cuda:1"], "nccl"),
        (["cuda:0", "cuda:0"], "gloo"),
        (["cuda:0", "cuda:1", "cuda:0"], "gloo"),
        (["cuda:0", "cpu"], "gloo"),
        (["cpu", "cpu"], "gloo"),
    ],
)
def test_all_ranks_choose_nccl_only_if_each_has_its_own_gpu(store, monkeypatch, devices, backend):
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda gpu: SimpleNamespace(uuid=gpu))
    size = len(devices)
    chosen = on_ranks(size, lambda r: agreed_backend(store, r, size, torch.device(devices[r])))
    assert chosen == [backend] * size


def test_a_rank_tries_and_uses_its_own_gpu_and_no_other(monkeypatch):
    as_rank(monkeypatch, 0, 1)
    monkeypatch.setenv("LOCAL_RANK", "3")
    current, gpus = [], defaultdict(SimpleNamespace)
    for module in (launch, tuning):
        monkeypatch.setattr(module, "find_device", lambda name: gpus[str(name)])
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "set_device", current.append)
    with world_for(tiny("device=cuda"), print) as world:
        assert current == [world.device] == [torch.device("cuda:1")]
    assert list(gpus) == ["cuda:1"]
    assert gpus["cuda:1"].pool


def test_a_failure_to_connect_is_reported_with_its_cause(monkeypatch):
    as_rank(monkeypatch, 1, 2)
    monkeypatch.delenv("MASTER_ADDR", raising=False)
    with refused("environment variable MASTER_ADDR expected"), world_for(tiny(), print):
        pass


def test_a_failed_collective_is_reported_with_its_cause_on_one_line(monkeypatch):
    def fail(_):
        raise dist.DistBackendError("NCCL error\nLast error: no route\nException raised from f")

    monkeypatch.setattr(dist, "all_reduce", fail)
    with refused("(NCCL error Last error: no route); --resume goes on"):
        World(size=2).sum([1])
