"""A run too large for the memory is told, in one line, which fields to lower."""

from types import SimpleNamespace

import numpy as np
import psutil
import pytest
import torch

from kachuful_env.support import machine
from kachuful_train import load_config, train
from kachuful_train.distributed import World
from kachuful_train.learner import PpoLearner
from kachuful_train.run import CHECKPOINT_NAME, memory, require_memory
from kachuful_train.run.footprint import footprint
from playing import refused
from training import tiny

HUGE_NETWORK = "network={token_width: 2048, trunk_width: 2048, blocks: 32}"
HUGE_TABLE = "rules={players: 16, decks: 8, max_hand: 26}"


@pytest.fixture
def laptop(monkeypatch):
    monkeypatch.setattr(memory, "machine_memory", lambda: 8e9)


@pytest.mark.parametrize(
    ("overrides", "advice"),
    [
        ([HUGE_NETWORK], "whose limit is 4.3 GB; lower network.trunk_width"),
        (["network={trunk_width: 2048, blocks: 12}"], "may use 8.0 GB; lower network.trunk_width"),
        ([HUGE_TABLE], "lower ppo.hands, or rules.players"),
        (["stages=[{}, {ppo: {hands: 2e5}}]", "rules.max_hand=13"], "lower ppo.hands"),
        (["network.token_width=2048", "ppo.minibatches=1", "ppo.hands=8192"], "ppo.minibatches"),
        (["workers=64"], "lower workers"),
    ],
)
def test_a_run_that_cannot_fit_is_refused_before_any_work(laptop, tmp_path, overrides, advice):
    with refused(advice):
        train(load_config("quick", ["device=cpu", "workers=2", *overrides]), tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("name", ["quick", "champion"])
def test_a_shipped_config_fits_a_laptop(laptop, name):
    require_memory(load_config(name, ["device=cpu", "workers=8"]))


def test_on_a_gpu_the_rollout_must_fit_the_gpu_and_not_the_host(laptop, monkeypatch):
    threads = {"multi_processor_count": 132, "max_threads_per_multi_processor": 2048}
    gpu = SimpleNamespace(total_memory=80e9, **threads)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr("kachuful_train.distributed.launch.find_device", lambda _: None)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda _: gpu)
    config = load_config("quick", [HUGE_TABLE, "workers=2"])
    require_memory(config)
    monkeypatch.setattr(memory, "machine_memory", lambda: 128e9)
    with refused("on a GPU, which has 80.0 GB; lower workers"):
        require_memory(load_config("quick", ["workers=16"]))
    gpu.total_memory = 16e9
    with refused("on a GPU, which has 16.0 GB; lower ppo.hands"):
        require_memory(config)


def test_the_estimate_of_a_checkpoint_is_near_its_size(tmp_path):
    config = tiny("network={token_width: 128, trunk_width: 256, blocks: 2, critic_width: 64}")
    learner = PpoLearner(config, World())
    learner.update()
    learner.save(tmp_path, last=True)
    size = (tmp_path / CHECKPOINT_NAME).stat().st_size
    assert footprint(config, 1).state == pytest.approx(size, rel=0.25)


def full_gpu(_):
    raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB.")


@pytest.mark.parametrize("allocate", [np.empty, torch.empty, full_gpu])
def test_a_failure_to_allocate_names_the_fields_to_lower(tmp_path, monkeypatch, allocate):
    monkeypatch.setattr(PpoLearner, "update", lambda _: allocate(2**58))
    with refused("the run is out of memory; lower ppo.hands"):
        train(tiny("ppo.hands=3072", "ppo.minibatches=12"), tmp_path, quiet=True)


def test_another_failure_is_not_taken_for_a_lack_of_memory():
    with pytest.raises(RuntimeError, match="negative"), memory.explaining_memory(tiny()):
        torch.empty(-1)


@pytest.mark.parametrize(
    ("own", "files", "limit"),
    [
        ("0::/", {"memory.max": "max"}, 9000),
        ("0::/", {"memory.max": "500"}, 500),
        ("0::/job/step", {"job/memory.max": "600", "job/step/memory.max": "max"}, 600),
        ("5:cpu:/\n4:memory:/job/step", {"memory/job/memory.limit_in_bytes": "700"}, 700),
        ("4:memory:/", {"memory/memory.limit_in_bytes": str(2**63)}, 9000),
    ],
)
def test_memory_is_counted_within_a_jobs_limit(tmp_path, monkeypatch, own, files, limit):
    for name, text in (files | {"own": own}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(machine, "_CGROUP", tmp_path)
    monkeypatch.setattr(machine, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=9000))
    assert memory.machine_memory() == limit
