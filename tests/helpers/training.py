"""Tiny training runs, in this process and in others."""

import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch

from kachuful_train import load_config, train, trainer
from kachuful_train.models import Model
from kachuful_train.run import CHECKPOINT_NAME, Checkpoint, Progress, measuring

ROOT = Path(__file__).parents[2]
BRIEF = [
    "workers=1",
    "device=cpu",
    "decisions=1500",
    "ppo.hands=32",
    "ppo.minibatches=2",
    "evaluation.deals=2",
    "evaluation.final_deals=2",
]
"""For a run that begins from the champion, whose network can't be made smaller."""
TINY = [
    "network={play_width: 4, token_width: 8, trunk_width: 16}",
    "evaluation.baselines=[heuristic]",
    *BRIEF,
]
_UNMEASURED = SimpleNamespace(margin=0.0, margin_ci95=0.0)


def tiny(*overrides):
    return load_config("quick", [*TINY, *overrides])


def learn(config, folder, **options):
    """`train`, for a test of the learning alone: it writes no bot file, and plays no baseline."""
    with pytest.MonkeyPatch.context() as patch:
        for step in ("try_saving", "export", "write_result"):
            patch.setattr(trainer, step, lambda *_, **__: None)
        patch.setattr(measuring, "evaluate", lambda *_, **__: _UNMEASURED)
        train(config, folder, **{"quiet": True} | options)


def same_state(first, second):
    """Whether two runs hold the same weights, optimizer state and snapshots, bit for bit."""
    a, b = (Checkpoint.load(run).tensors for run in (first, second))
    return a.keys() == b.keys() and all(torch.equal(a[name], b[name]) for name in a)


def start_script(out, *arguments, launcher=()):
    """Start `python train/ppo.py` on a tiny config, in a process group of its own."""
    script = [str(ROOT / "train/ppo.py"), "--config", "quick", "--out", str(out)]
    return subprocess.Popen(
        [sys.executable, *launcher, *script, *TINY, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        # Tests that a shell started in the background would pass on its ignoring of Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def wait_for(path, process):
    deadline = time.monotonic() + 300
    while not path.exists():
        assert process.poll() is None, process.communicate()[0]
        assert time.monotonic() < deadline
        time.sleep(0.02)


def untrained(config, folder):
    """A model with no zero weight, so that every feature counts, saved as a run in `folder`."""
    torch.manual_seed(0)
    model = Model(config.network, to_win=config.plays_to_win).eval().requires_grad_(False)
    for weight in model.parameters():
        weight += 0.02 * torch.randn_like(weight)
    tensors = {f"model.{name}": tensor for name, tensor in model.state_dict().items()}
    Checkpoint(config, Progress(), tensors).save(folder / CHECKPOINT_NAME)
    return model
