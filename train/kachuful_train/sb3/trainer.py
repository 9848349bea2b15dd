"""A whole Stable-Baselines3 run, whose folder reads like that of one of our own."""

import contextlib
import tempfile
from pathlib import Path

from kachuful_env.support import expand
from kachuful_train.distributed import tuned_process
from kachuful_train.run import (
    BOT_NAME,
    SHORT_RUN,
    Result,
    claimed,
    describe_run,
    learn,
    progress_console,
    require_same_config,
    require_small_game,
    try_bots,
    write_result,
)
from kachuful_train.sb3.checkpoint import Sb3Checkpoint
from kachuful_train.sb3.config import Sb3Config
from kachuful_train.sb3.extra import require_sb3

_LIBRARIES = ("stable-baselines3", "sb3-contrib", "gymnasium")


def train_sb3(
    config: Sb3Config, out: str | Path, *, resume: bool = False, quiet: bool = False
) -> Result:
    """Train MaskablePPO into the folder `out`, which must be new or empty unless `resume`."""
    require_sb3()
    from kachuful_train.sb3.learner import Sb3Learner

    folder = expand(out)
    console = progress_console(quiet)
    try_bots(config.evaluation.baselines)
    require_small_game(config)
    with tuned_process():
        learner = Sb3Learner(config)
        with contextlib.closing(learner.league), claimed(folder, resume, Sb3Checkpoint):
            if resume and (folder / Sb3Checkpoint.file_name).exists():
                last = Sb3Checkpoint.load(folder)
                advice = f"`kachuful sb3 --resume --out {folder}` keeps the run's own config"
                require_same_config(folder, last.config, config, advice)
                learner.restore(last)
            elif config.decisions > SHORT_RUN:  # so that it fails now, if it could not end
                with tempfile.TemporaryDirectory() as scratch:
                    learner.save(Path(scratch), last=True)
                    learner.export(Path(scratch))
            describe_run(folder, config, learner.world, _LIBRARIES)
            try:
                if not learn(learner, folder, console):
                    raise KeyboardInterrupt
            except KeyboardInterrupt:
                learner.save(folder, last=True)
                learner.export(folder)
                console.print(f"stopped; the bot so far is {folder / BOT_NAME}; --resume goes on")
                raise
            learner.export(folder)
            return write_result(folder, config, learner.progress)
