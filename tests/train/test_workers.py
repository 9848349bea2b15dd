"""Real worker processes on loopback: repeated, interrupted, killed and resumed."""

import contextlib
import os
import signal

import psutil
import pytest

from kachuful_train import train
from kachuful_train.run import CHECKPOINT_NAME, Checkpoint
from training import same_state, start_script, tiny, wait_for

SETTINGS = ("workers=2", "decisions=6000", "checkpoint_every=1")
TORCHRUN = ("-m", "torch.distributed.run", "--nproc-per-node=2", "--local-addr=127.0.0.1")
TORCHRUN += ("--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0")


@contextlib.contextmanager
def under_way(out, launcher=()):
    """A run that has saved a checkpoint, and the processes that it has started."""
    process = start_script(out, *SETTINGS, launcher=launcher)
    children = []
    try:
        wait_for(out / CHECKPOINT_NAME, process)
        children = psutil.Process(process.pid).children()
        yield process, children
    finally:
        process.kill()
        for child in children:
            with contextlib.suppress(psutil.NoSuchProcess):
                child.kill()


def test_two_workers_come_through_ctrl_c_and_kill_9_to_the_same_weights(tmp_path):
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    train(tiny(*SETTINGS), whole, quiet=True)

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

    train(tiny(*SETTINGS), broken, resume=True, quiet=True)
    assert same_state(whole, broken)


def test_killing_a_torchrun_rank_ends_the_run_and_one_worker_can_resume_it(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    with under_way(tmp_path, TORCHRUN) as (process, ranks):
        next(rank for rank in ranks if rank.environ()["RANK"] == "1").kill()
        output = process.communicate(timeout=120)[0]
        assert not any(rank.is_running() for rank in ranks)
    assert "a worker has stopped" in output
    assert Checkpoint.load(tmp_path).progress.workers == 2

    assert train(tiny(*SETTINGS, "workers=1"), tmp_path, resume=True).decisions >= 6000
    assert "not bit for bit" in capsys.readouterr().err
