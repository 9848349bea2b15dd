"""A whole run: prepare its folder, learn until the budget is spent, and write the results."""

import contextlib
import functools
import logging
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors.torch
from rich.console import Console

from kachuful_env import KachufulError
from kachuful_env.envs import RewardFunction
from kachuful_env.support import expand, require_arguments, warning_once
from kachuful_train.config import Config, as_text, load_config, require_effect
from kachuful_train.distributed import RankLostError, World, torchrun_rank, uses_cuda, world_for
from kachuful_train.exporting import export
from kachuful_train.learner import PpoLearner
from kachuful_train.models import NetworkFactory
from kachuful_train.ppo import Loss, Parts, Target
from kachuful_train.run import (
    BOT_NAME,
    CHECKPOINT_NAME,
    DIGEST_NAME,
    START_NAME,
    Checkpoint,
    OnMetrics,
    Progress,
    Result,
    Start,
    claimed,
    describe_run,
    explaining_memory,
    holds_run,
    last_checkpoint,
    learn,
    progress_console,
    require_small_game,
    start_of,
    write_result,
)
from kachuful_train.trial import try_saving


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
    losses: Mapping[str, Loss] | None = None,
    targets: Mapping[str, Target] | None = None,
    on_metrics: OnMetrics | None = None,
    quiet: bool = False,
) -> Result | None:
    """Train a bot by PPO self-play. Under `torchrun`, only rank 0 returns a result.

    Args:
        config: A config, or what `load_config` takes.
        out: The run's folder, which must be empty unless `resume`.
        resume: Go on from the folder's checkpoint.
        resume_or_start: Resume if the folder holds a run, and otherwise start one.
        network: Makes a network of your own in place of ours, such as a subclass of `Network`.
        reward: From finished hands' bids, tricks, points and totals to each seat's reward, all
            `[hands, seats]`. It takes the place of the config's, in every stage. Hands are played
            alone, so one that heeds the totals is refused.
        losses: Further terms of the loss by name, each from a `Minibatch`. The config's
            `ppo.loss_weights` weighs them.
        targets: What those losses are to aim at, by name, each from the `Decisions` of a rollout.
        on_metrics: Called with each update's metrics, on rank 0. It may raise `StopTraining`.
        quiet: Show no progress.
    """
    config = config if isinstance(config, Config) else load_config(config)
    parts = Parts(network, reward, losses or {}, targets or {})
    if on_metrics is not None:
        require_arguments("on_metrics", on_metrics, "the metrics")
    if torchrun_rank():
        with world_for(config, functools.partial(_follow, config, parts)) as world:
            _follow(config, parts, world)
        return None

    folder = expand(out)
    if resume_or_start:
        resume = holds_run(folder)
    uses_cuda(config)
    with warning_once():
        plan = start_of(config, folder if resume else None, parts)
        return _lead(plan, folder, resume, progress_console(quiet), on_metrics)


def _lead(
    plan: Start, folder: Path, resume: bool, console: Console, on_metrics: OnMetrics | None
) -> Result:
    """The whole part of rank 0, which alone reads and writes the folder."""
    config = plan.config
    parts = plan.parts
    plan.require_memory()
    require_small_game(config)
    digest = plan.digest()
    if not (resume and (folder / CHECKPOINT_NAME).exists()):
        require_effect(config)
        plan.require_reward_of_one_hand()

    with claimed(folder, resume), explaining_memory(config):
        if last := last_checkpoint(folder, config):
            last.require_network(parts.network)
            digest.require_same(folder / DIGEST_NAME)
            _tell_of_budget(last, config, console)
            start = Checkpoint(config, last.progress, last.tensors)
        else:
            start = plan.first_checkpoint()
        _warn_of_target_score(config)
        try_saving(config, parts.network)

        with world_for(config, functools.partial(_follow, config, parts)) as world:
            if start.progress.updates and start.progress.workers != world.size:
                console.print(
                    f"resuming with {world.size} worker(s) after {start.progress.workers}: "
                    "the run goes on, but not bit for bit as it would have"
                )
            describe_run(folder, config, world, digest=digest)
            if not last:
                _keep_start(plan.first_bot(start), folder, parts.network)
            world.broadcast(start.header.encode())
            world.broadcast(safetensors.torch.save(start.tensors))
            progress = _learn(start, PpoLearner(config, world, parts), folder, console, on_metrics)

        export(folder, folder / BOT_NAME, network=parts.network, overwrite=True)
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


def _warn_of_target_score(config: Config) -> None:
    to_win = (stage for stage in config.staged() if stage.reward == "win")
    if any(rules.target_score for stage in to_win for rules in stage.rule_sets()[0]):
        logging.getLogger("kachuful").warning(
            "target_score leaves the number of hands open, so under it reward: win is the margin"
        )


def _follow(config: Config, parts: Parts, world: World) -> None:
    """The whole part of a rank other than 0, which trains by the config that rank 0 sends."""
    with explaining_memory(config):
        start = Checkpoint.from_header(world.broadcast(), safetensors.torch.load(world.broadcast()))
        with contextlib.suppress(KeyboardInterrupt), warning_once(silent=True):
            learner = PpoLearner(start.config, world, parts)
            _learn(start, learner, None, progress_console(quiet=True))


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
    kept = "nothing was saved"
    weights = ""
    if (folder / CHECKPOINT_NAME).exists():
        kept = "the last good checkpoint is kept"
        weights = f" and init={as_text(folder)}"
    return DivergedError(
        f"{what} turned NaN or infinite, so the run has stopped, and {kept}; "
        f"try a new run with a lower ppo.learning_rate{weights}"
    )
