"""A whole Stable-Baselines3 run, whose folder reads like that of one of our own."""

import contextlib
from pathlib import Path

from kachuful_env.support import expand
from kachuful_train.distributed import tuned_process
from kachuful_train.run import (
    BOT_NAME,
    Result,
    claimed,
    describe_run,
    learn,
    progress_console,
    try_bots,
    write_result,
)
from kachuful_train.sb3.config import Sb3Config
from kachuful_train.sb3.extra import require_sb3

_LIBRARIES = ("stable-baselines3", "sb3-contrib", "gymnasium")


def train_sb3(config: Sb3Config, out: str | Path, *, quiet: bool = False) -> Result:
    """Train MaskablePPO into the folder `out`, which must be new or empty."""
    require_sb3()
    from kachuful_train.sb3.learner import Sb3Learner

    folder, console = expand(out), progress_console(quiet)
    try_bots(config.evaluation.baselines)
    with tuned_process():
        learner = Sb3Learner(config)
        with contextlib.closing(learner.league), claimed(folder, False, resumable=False):
            describe_run(folder, config, learner.world, _LIBRARIES)
            try:
                if not learn(learner, folder, console):
                    raise KeyboardInterrupt
            except KeyboardInterrupt:
                learner.save(folder, last=True)
                console.print(f"stopped; the bot so far is {folder / BOT_NAME}")
                raise
            return write_result(folder, config, learner.progress)
