"""Real worker processes on loopback: repeated, interrupted, killed and resumed."""

import contextlib
import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
import threading
from types import SimpleNamespace

import psutil
import pytest
import torch.distributed as dist

from kachuful_train.distributed import RankLostError
from kachuful_train.distributed.workers import workers
from kachuful_train.learner import PpoLearner
from kachuful_train.run import CHECKPOINT_NAME, Checkpoint
from playing import refused
from training import learn, same_state, start_script, tiny, wait_for

SETTINGS = ("workers=2", "decisions=6000", "checkpoint_every=1")
TORCHRUN = ("-m", "torch.distributed.run", "--nproc-per-node=2", "--local-addr=127.0.0.1")
TORCHRUN += ("--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--max-restarts=1")


@contextlib.contextmanager
def under_way(out, *arguments, launcher=()):
    """A run that has saved a checkpoint, and the processes that it has started."""
    process = start_script(out, *SETTINGS, *arguments, launcher=launcher)
    children = []
    try:
        wait_for(out / CHECKPOINT_NAME, process)
        children = psutil.Process(process.pid).children()
        yield process, children
    finally:
        with contextlib.suppress(psutil.NoSuchProcess):
            children += psutil.Process(process.pid).children()
        process.kill()
        for child in children:
            with contextlib.suppress(psutil.NoSuchProcess):
                child.kill()


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """A run that nothing stopped, whose workers met in a folder with an awkward name."""
    folder = tmp_path_factory.mktemp("whole")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tempfile, "tempdir", str(tmp_path_factory.mktemp("my 100% tëmp?")))
        learn(tiny(*SETTINGS), folder)
    return folder


def test_two_workers_come_through_ctrl_c_and_kill_9_to_the_same_weights(whole, tmp_path):
    broken = tmp_path / "broken"
    with under_way(broken) as (process, _):
        os.killpg(process.pid, signal.SIGINT)
        output = process.communicate(timeout=120)[0]
    assert process.returncode == 130
    assert "--resume goes on" in output
    assert "Traceback" not in output

    (saved := broken / CHECKPOINT_NAME).with_name("seen").hardlink_to(saved)
    process = start_script(broken, *SETTINGS, "--resume")
    while saved.samefile(broken / "seen"):
        with pytest.raises(psutil.TimeoutExpired):
            psutil.Process(process.pid).wait(0.02)
    process.kill()
    # The pipe closes only when the orphaned worker has ended too.
    assert "Traceback" not in process.communicate(timeout=120)[0]
    assert Checkpoint.load(broken).progress.decisions < 6000

    def kill_the_worker(learner, folder, last):
        (worker,) = multiprocessing.active_children()
        worker.kill()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(PpoLearner, "save", kill_the_worker)
        with refused("worker 1 was ended by signal 9"):
            learn(tiny(*SETTINGS), broken, resume=True)

    learn(tiny(*SETTINGS), broken, resume=True)
    assert same_state(whole, broken)


def test_torchrun_restarts_after_a_killed_rank_and_one_worker_can_go_on(
    whole, tmp_path, monkeypatch, capsys
):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    with under_way(tmp_path, "--resume-or-start", launcher=TORCHRUN) as (process, ranks):
        next(rank for rank in ranks if rank.environ()["RANK"] == "1").kill()
        output = process.communicate(timeout=240)[0]
        assert not any(rank.is_running() for rank in ranks)
    assert process.returncode == 0, output
    assert "a worker has stopped" in output
    assert same_state(whole, tmp_path)

    longer = tiny(*SETTINGS, "workers=1", "decisions=7000")
    learn(longer, tmp_path, resume_or_start=True, quiet=False)
    assert Checkpoint.load(tmp_path).progress.decisions >= 7000
    assert "not bit for bit" in capsys.readouterr().err


def test_a_dead_worker_releases_rank_0_from_nccls_wait(monkeypatch):
    aborted = threading.Event()
    group = SimpleNamespace(name=lambda: "nccl", abort=aborted.set)
    monkeypatch.setattr(dist, "group", SimpleNamespace(WORLD=group))

    def wait_as_nccl_does():
        assert aborted.wait(120)
        raise RankLostError("the communicator was aborted")

    # The worker exits with its number as its status.
    with refused("was aborted"), workers(sys.exit, 2):
        wait_as_nccl_does()


def test_a_waiting_worker_ends_with_rank_0(tmp_path):
    (tmp_path / "script.py").write_text(
        "import os, time\n"
        "from kachuful_train.distributed.workers import workers\n"
        "def wait(rank): time.sleep(240)\n"
        "if __name__ == '__main__':\n"
        "    with workers(wait, 2): os._exit(7)\n"
    )
    # The pipe closes only when the worker has ended too.
    ending = subprocess.run(
        [sys.executable, tmp_path / "script.py"], capture_output=True, timeout=200
    )
    assert ending.returncode == 7
