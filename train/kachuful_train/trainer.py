"""A whole run: prepare its folder, learn until the budget is spent, and write the results."""

import contextlib
import functools
import logging
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import safetensors.torch
from rich.console import Console

from kachuful_env import KachufulError
from kachuful_env.envs import RewardFunction
from kachuful_env.support import expand
from kachuful_train.config import Config, NetworkConfig, as_text, load_config, require_effect
from kachuful_train.distributed import RankLostError, World, torchrun_rank, uses_cuda, world_for
from kachuful_train.exporting import export
from kachuful_train.models import NetworkFactory
from kachuful_train.ppo import PpoLearner, try_saving
from kachuful_train.run import (
    BOT_NAME,
    CHECKPOINT_NAME,
    DIGEST_NAME,
    START_NAME,
    Checkpoint,
    OnMetrics,
    Progress,
    Result,
    claimed,
    describe_run,
    explaining_memory,
    holds_run,
    last_checkpoint,
    learn,
    progress_console,
    require_memory,
    start_of,
    warning_once,
    write_result,
)


class DivergedError(KachufulError):
    """The learning has gone to NaN or infinity."""


def train(
    config: Config | str | Path | Mapping[str, Any],
    out: str | Path,
    *,
    resume: bool = False,
    resume_or_start: bool = False,
    network: NetworkFactory | None = None,
    reward: RewardFunction | None = None,
    on_metrics: OnMetrics | None = None,
    quiet: bool = False,
) -> Result | None:
    """Train a bot by PPO self-play. Under `torchrun`, only rank 0 returns a result.

    Args:
        config: A config, or what `load_config` takes.
        out: The run's folder, which must be empty unless `resume`.
        resume: Go on from the folder's checkpoint.
        resume_or_start: Resume if the folder holds a run, and otherwise start one.
        network: Makes a network of your own in place of ours.
        reward: From finished hands' bids, tricks, points and totals to each seat's reward, all
            `[hands, seats]`. It takes the place of the config's, in every stage. Hands are played
            alone, so one that heeds the totals is refused.
        on_metrics: Called with each update's metrics, on rank 0.
        quiet: Show no progress.
    """
    config = config if isinstance(config, Config) else load_config(config)
    make = functools.partial(PpoLearner, network=network, reward=reward)
    follow = functools.partial(_follow, config, make)
    if torchrun_rank():
        with world_for(config, follow) as world:
            follow(world)
        return None

    folder, console = expand(out), progress_console(quiet)
    resume = holds_run(folder) if resume_or_start else resume
    uses_cuda(config)
    with warning_once():
        plan = start_of(config, folder if resume else None, reward)
        config, digest = plan.config, plan.digest()
        # The sizes in the config need not be those of a network of the user's own.
        sized = config.model_copy(update={"network": NetworkConfig()}) if network else config
        require_memory(sized)
        if not (resume and (folder / CHECKPOINT_NAME).exists()):
            require_effect(config)
            plan.require_reward_of_one_hand()

        with claimed(folder, resume), explaining_memory(config):
            if last := last_checkpoint(folder, config):
                digest.require_same(folder / DIGEST_NAME)
                start = Checkpoint(config, last.progress, last.tensors)
                _tell_of_budget(last, config, console)
            elif plan.source:
                inherited = Progress(inherited=plan.source.progress.total)
                start = Checkpoint(config, inherited, plan.source.tensors)
            else:
                start = Checkpoint(config, Progress(), {})
            _warn_of_targets(config)
            try_saving(config, network)

            with world_for(config, follow) as world:
                if start.progress.updates and start.progress.workers != world.size:
                    console.print(
                        f"resuming with {world.size} worker(s) after {start.progress.workers}: "
                        "the run goes on, but not bit for bit as it would have"
                    )
                describe_run(folder, config, world, digest=digest)
                if not last:
                    _keep_start(plan.source, folder, network)
                world.broadcast(start.header.encode())
                world.broadcast(safetensors.torch.save(start.tensors))
                progress = _learn(start, make(config, world), folder, console, on_metrics)

            export(folder, folder / BOT_NAME, network=network, overwrite=True)
            by = "win" if Checkpoint(config, progress, {}).stages[-1].reward == "win" else "margin"
            return write_result(folder, config, progress, by)


def _tell_of_budget(last: Checkpoint, config: Config, console: Console) -> None:
    if last.config.decisions == config.decisions:
        return
    news = (
        f"the budget changes from {last.config.decisions:,} to {config.decisions:,} "
        f"decisions, of which {last.progress.decisions:,} are spent"
    )
    if config.stages:
        index, _ = config.stage_at(last.progress.decisions)
        news += f"; that is in stage {index + 1} of {len(config.stages)}"
    console.print(news)


def _keep_start(source: Checkpoint | None, folder: Path, network: NetworkFactory | None) -> None:
    """Write the bot that a run begins as, to judge it against whatever becomes of `init`."""
    if source is None:
        (folder / START_NAME).unlink(missing_ok=True)  # of an attempt that never saved
        return
    with tempfile.TemporaryDirectory() as scratch:
        source.save(Path(scratch, CHECKPOINT_NAME))
        export(Path(scratch), folder / START_NAME, network=network, overwrite=True)


def _warn_of_targets(config: Config) -> None:
    to_win = (stage for stage in config.staged() if stage.reward == "win")
    if any(rules.target_score for stage in to_win for rules in stage.rule_sets()[0]):
        logging.getLogger("kachuful").warning(
            "target_score leaves the number of hands open, so under it reward: win is the margin"
        )


def _follow(config: Config, make: Callable[[Config, World], PpoLearner], world: World) -> None:
    """The whole part of a rank other than 0, which trains by the config that rank 0 sends."""
    with explaining_memory(config):
        start = Checkpoint.from_header(world.broadcast(), safetensors.torch.load(world.broadcast()))
        with contextlib.suppress(KeyboardInterrupt), warning_once(silent=True):
            _learn(start, make(start.config, world), None, progress_console(quiet=True))


def _learn(
    start: Checkpoint,
    learner: PpoLearner,
    folder: Path | None,
    console: Console,
    on_metrics: OnMetrics | None = None,
) -> Progress:
    with contextlib.closing(learner.league):
        if start.tensors:
            learner.restore(start)
        try:
            if learn(learner, folder, console, on_metrics):
                return learner.progress
        except FloatingPointError as error:
            # It is rank 0's to report.
            raise (_not_finite(error, folder) if folder else RankLostError(error)) from None
    console.print(
        f"saved at {learner.progress.decisions:,} decisions in {folder}; --resume goes on"
    )
    raise KeyboardInterrupt


def _not_finite(what: FloatingPointError, folder: Path) -> KachufulError:
    kept, weights = "nothing was saved", ""
    if (folder / CHECKPOINT_NAME).exists():
        kept = "the last good checkpoint is kept"
        weights = f" and init={as_text(folder)}"
    return DivergedError(
        f"{what} turned NaN or infinite, so the run has stopped, and {kept}; "
        f"try a new run with a lower ppo.learning_rate{weights}"
    )
