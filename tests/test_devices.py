"""A GPU gives what the CPU gives. Tests marked `gpu` need a real one; the rest simulate it."""

import contextlib
import copy
import functools
import re
import sys
import weakref
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from numba import cuda
from numba.cuda.cudadrv.driver import CudaAPIError
from numba.cuda.cudadrv.dummyarray import Array
from numba.cuda.typing.typeof import typeof

import kachuful_env.engine
from kachuful_agents import evaluate
from kachuful_agents.bots import SELF_PLAY, League
from kachuful_env import BatchEnv
from kachuful_env.engine import cuda as target
from kachuful_env.engine import devices, parallel_kernel
from kachuful_train import StopTraining, load_config, train
from kachuful_train.distributed import World, uses_cuda
from kachuful_train.distributed.tuning import _TorchPool
from kachuful_train.features import as_tensor, draw_standings
from kachuful_train.learner import PpoLearner
from kachuful_train.models import Model
from kachuful_train.ppo import Parts, play_hands
from kachuful_train.run import Checkpoint
from playing import FORMULAS, LARGEST, refused
from simulating import memory_of, simulated_gpu
from training import TINY, learn, tiny

MIXED = [
    {"players": 2, "schedule": [3], "scoring": FORMULAS[0], "trumps": "turn_up"},
    {"players": 3, "schedule": [2, 2], "decks": 2, "lowest_number": 9, "hook_from": 3},
    {"players": 4, "schedule": [1, 2], "scoring": "tricks_plus_ten", "trumps": ["none"]},
    {"players": 2, "schedule": [1], "target_score": 15, "extra_suits": ["stars"]},
    {"players": 5, "schedule": [1], "hook": False, "highest_number": 20},
]
LEAGUE = "opponents={bots: [random], bot_share: 0.3, snapshot_share: 0.3, snapshot_every: 1}"

SIMULATED = SimpleNamespace(running=simulated_gpu, tensors="cpu")
REAL = SimpleNamespace(running=contextlib.nullcontext, tensors="cuda")
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
on_either = pytest.mark.parametrize(
    "gpu",
    [
        pytest.param(SIMULATED, id="simulated"),
        pytest.param(REAL, id="real", marks=[pytest.mark.gpu, needs_gpu]),
    ],
)


def mixed_matches(device):
    """All that a batch tells of matches under mixed rules, given tensors on its own device."""
    env, told = BatchEnv([*MIXED, LARGEST | {"schedule": [1]}], seed=1, device=device), []
    while len(rows := (~as_tensor(env.done)).nonzero()[:, 0]):
        views = env.views(rows)
        moves = torch.tensor(views.legal().argmax(1), device=rows.device)
        told += [*views.arrays().values(), *env.play(moves, rows), env.turn, env.scores]
    return [np.asarray(each) for each in [*told, env.dealer, env.players, env.truncated]]


def flat_hands(device):
    """The same of the flat encoding, with hands that start again as they end."""
    options = {"episode": "hand", "reward": "margin", "skip_forced": True}
    env, told = BatchEnv(MIXED[1], 5, seed=2, device=device, **options), []
    for _ in range(8):
        observations, masks = env.observe()
        step = env.step(as_tensor(masks).argmax(1))
        env.reset(step.done)
        told += [observations, masks, *step, *copy.deepcopy(env).observe([-1], seats=1)]
    told += env.clone([1, 1]).observe()
    return [np.asarray(each) for each in told]


def experience(model, device, tensors="cpu"):
    """Every tensor of a rollout to win, with one table against a bot that plays on the host."""
    config, generator = tiny("reward=win", "ppo.playouts=1"), torch.Generator().manual_seed(0)
    rand = functools.partial(torch.rand, generator=generator)
    env = BatchEnv(MIXED, seed=3, episode="hand", skip_forced=True, device=device)
    opponent_at = torch.tensor([SELF_PLAY] * 4 + [0], device=tensors)
    with pytest.MonkeyPatch.context() as patch:  # each device has its own random numbers
        patch.setattr(torch, "rand", lambda size, device: rand(size).to(device))
        patch.setattr(torch, "rand_like", lambda like: rand(like.shape).to(like.device))
        draw_standings(env)
        league = League(["random"], 0.2, 0, 1)
        parts = Parts(losses={"unused": len}, targets={"hands": lambda decisions: decisions.hands})
        model = copy.deepcopy(model).to(tensors)
        played = play_hands(env, model, league, opponent_at, config, parts)
    tokens = played.tokens.select(torch.arange(len(played.moves), device=tensors))
    return vars(played) | {"tokens": tokens}


@pytest.fixture(scope="module")
def model():
    torch.manual_seed(0)
    return Model(tiny("reward=win").network, to_win=True)


@on_either
@pytest.mark.parametrize("play", [mixed_matches, flat_hands])
def test_a_batch_on_a_gpu_plays_as_on_the_cpu(gpu, play):
    expected = play("cpu")
    with gpu.running():
        for told, wanted in zip(play("cuda"), expected, strict=True):
            np.testing.assert_array_equal(told, wanted, strict=True)


@on_either
def test_a_rollout_on_a_gpu_gives_the_cpus_features_advantages_and_returns(gpu, model):
    expected = experience(model, "cpu")
    with gpu.running():
        played = experience(model, "cuda", gpu.tensors)
    torch.testing.assert_close(played, expected, rtol=1e-4, atol=1e-4, check_device=False)


@on_either
@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda env, put: env.play(put([0, 64])), "table 1: move 64 is illegal"),
        (lambda env, put: env.step(put([-1, 0])), "table 0: action -1"),
        (lambda env, put: env.play(put([0, 0]), put([1, -1])), "table 1 is listed twice"),
        (lambda env, put: env.reset(put([1, 1])), "table 1 is listed twice"),
        (lambda env, put: env.play(put([0.0, 0.0])), "moves must be 2 whole numbers"),
        (lambda env, put: env.play(put([0]), put([2])), "rows must be numbers below 2"),
        (lambda env, put: env.reset(put([True])), "rows must be numbers below 2, or a mask"),
        (lambda env, put: env.views(seats=put([0, 4])), "a table has no such seat"),
        (lambda env, put: BatchEnv(device="cuda", record=True), 'that needs device="cpu"'),
        (lambda env, put: BatchEnv(device="cuda:99"), "there is no cuda:99"),
    ],
)
def test_a_bad_call_on_a_gpu_changes_no_table(gpu, call, message):
    with gpu.running():
        env = BatchEnv(None, 2, seed=0, device="cuda")
        with refused(message):
            call(env, functools.partial(torch.tensor, device=gpu.tensors))
        assert list(env.views()) == list(BatchEnv(None, 2, seed=0).views())


@pytest.mark.parametrize(
    ("owner", "step", "what"), [(cuda, "device_array", "array"), (target, "_compiled", "scratch")]
)
def test_a_full_gpu_is_a_memory_error_whichever_step_finds_it(owner, step, what):
    def full(*_):
        raise CudaAPIError(2, "Call to the driver results in CUDA_ERROR_OUT_OF_MEMORY")

    with simulated_gpu(), pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, step, full)
        with pytest.raises(MemoryError, match=f"cuda:0 has no room for .*{what}"):
            BatchEnv(device="cuda")


@on_either
def test_in_training_the_kernels_arrays_come_from_torchs_pool(gpu, model, monkeypatch):
    expected, released = experience(model, "cpu"), []
    monkeypatch.setattr(torch.cuda, "empty_cache", lambda: released.append(True))
    with gpu.running(), pytest.MonkeyPatch.context() as patch:
        device, own_array = devices.find_device("cuda"), cuda.device_array

        def only_if_empty(shape, dtype):
            assert np.prod(shape) == 0
            return own_array(shape, dtype)

        patch.setattr(cuda, "device_array", only_if_empty)
        patch.setattr(device, "pool", _TorchPool(torch.device(gpu.tensors)))
        patch.setattr(device, "_launched", set())
        played = experience(model, "cuda", gpu.tensors)
        assert len(released) == len(device._launched) > 0
    torch.testing.assert_close(played, expected, rtol=1e-4, atol=1e-4, check_device=False)


def test_dropped_memory_is_freed_in_the_next_call_when_its_gpu_is_current():
    with simulated_gpu():
        gpu = devices.find_device("cuda:0")
        memory = weakref.ref(gpu.empty(1, np.int64)._memory)
        assert memory() is not None
        gpu.empty(1, np.int64)
        assert memory() is None


def parallel_kernels():
    """Each one that the packages declare, by its own function."""
    wrapper = parallel_kernel(lambda: None).__code__
    return {
        value.__wrapped__: value
        for name, module in list(sys.modules.items())
        if name.startswith("kachuful_")
        for value in vars(module).values()
        if isinstance(value, type(parallel_kernels)) and value.__code__ is wrapper
    }


def test_every_parallel_kernel_compiles_to_ptx_as_it_is_called(model, monkeypatch):
    kernels, signatures = parallel_kernels(), {}

    def launch(_, function, *arguments):
        on_host = list(map(memory_of, arguments))
        signatures.setdefault(function, tuple(map(typeof, on_host)))
        kernels[function](*on_host)

    monkeypatch.setattr(target.Gpu, "launch", launch)
    with simulated_gpu():
        mixed_matches("cuda")
        flat_hands("cuda")
        experience(model, "cuda")
    assert signatures.keys() == kernels.keys()
    hopper = SimpleNamespace(compute_capability=(9, 0))
    monkeypatch.setattr("numba.cuda.dispatcher.get_current_device", lambda: hopper)
    for function, signature in signatures.items():
        ptx, _ = cuda.compile_ptx(target._retargeted(function), signature, cc=(9, 0))
        assert ".entry" in ptx
        assert ".extern .func" not in ptx, f"{function.__name__} allocates, or calls the host"
        if function.__name__ == "_fill_values":
            assert not re.search(r"st\.global\.[bu]8", ptx), "features are written byte by byte"


def test_an_update_makes_no_tensor_off_the_learners_device():
    learner = PpoLearner(tiny("reward=win", LEAGUE), World())
    with torch.device("meta"):  # where a tensor goes if no device is named
        for _ in range(2):
            assert np.isfinite(list(learner.update().values())).all()


def test_a_missing_compiler_is_named_and_auto_falls_back_on_the_cpu(monkeypatch, caplog):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setitem(sys.modules, target.__name__, None)
    monkeypatch.delattr(kachuful_env.engine, "cuda")
    devices._compiler.cache_clear()
    with refused("pip install 'kachuful[cuda]'"):
        uses_cuda(tiny("device=cuda"))
    assert not uses_cuda(tiny("device=auto"))
    assert "kachuful[cuda]" in caplog.text


def test_a_gpu_that_the_compiler_cannot_serve_is_refused_before_any_work(monkeypatch):
    def too_old(_):
        raise RuntimeError("GPU compute capability 7.0\nis not supported")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    with simulated_gpu(), pytest.MonkeyPatch.context() as patch:
        patch.setattr(target, "_compiled", too_old)
        with refused("can't run a kernel on this GPU: GPU compute capability 7.0 is not supported"):
            uses_cuda(tiny("device=cuda"))
        assert not uses_cuda(tiny("device=auto"))


def test_the_compilers_memory_of_shapes_is_bounded():
    for size in range(target._MOST_SHAPES + 1):
        Array.from_desc(0, (size,), (8,), 8)
    with simulated_gpu():
        devices.find_device("cuda:0")
    assert Array.from_desc.cache_info().currsize == 0


@pytest.mark.parametrize(("build", "lack"), [(None, "built without CUDA"), ("13", "finds no GPU")])
def test_what_torch_lacks_is_named(monkeypatch, build, lack):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.version, "cuda", build)
    with refused(lack):
        uses_cuda(tiny("device=cuda"))
    with refused('a GPU is "cuda"'):
        tiny("device=GPU")


def test_a_missing_gpu_or_a_wrong_name_is_refused(monkeypatch):
    monkeypatch.setattr(target, "_count_gpus", lambda: 0)
    with refused("needs an NVIDIA GPU"):
        BatchEnv(device="cuda")
    with refused('device must be "cpu", "cuda" or such as "cuda:1", not "gpu"'):
        BatchEnv(device="gpu")


@pytest.mark.parametrize(
    ("first", "then", "hardware"),
    [
        ("cuda", "cpu", False),
        pytest.param("cuda", "cpu", True, marks=[pytest.mark.gpu, needs_gpu]),
        pytest.param("cpu", "cuda", True, marks=[pytest.mark.gpu, needs_gpu]),
    ],
)
def test_a_run_begun_on_one_device_resumes_on_the_other(first, then, hardware, tmp_path):
    def stop(_):
        raise StopTraining

    with pytest.MonkeyPatch.context() as patch:
        if not hardware:  # the folder is a GPU run's, though the CPU does the work
            for module in ("distributed.launch", "run.memory", "trainer"):
                patch.setattr(f"kachuful_train.{module}.uses_cuda", lambda _: False)
        learn(tiny(LEAGUE, f"device={first}"), tmp_path, on_metrics=stop)
    before = Checkpoint.load(tmp_path)
    assert before.config.device == first
    learn(tiny(LEAGUE, f"device={then}"), tmp_path, resume=True, on_metrics=stop)
    after = Checkpoint.load(tmp_path)
    assert (after.progress.updates, len(after.snapshots)) == (2, 2)
    assert after.tensors["optimizer.steps"] == 2 * before.tensors["optimizer.steps"]


@pytest.mark.gpu
@needs_gpu
def test_a_run_on_a_gpu_learns_to_beat_the_heuristic(tmp_path):
    small = [setting for setting in TINY if setting.startswith(("evaluation", "workers"))]
    train(load_config("quick", [*small, "device=cuda"]), tmp_path, quiet=True)
    assert evaluate(tmp_path, "heuristic", deals=500).margin > 3
