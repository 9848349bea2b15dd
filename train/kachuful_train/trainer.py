"""A whole run: prepare its folder, learn until the budget is spent, and write the results."""

import contextlib
import functools
import signal
import threading
import time
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from rich.console import Console

from kachuful_agents import Evaluation, evaluate, load_bot
from kachuful_env import KachufulError
from kachuful_env.support import expand, write_atomically
from kachuful_train.config import Config, load_config
from kachuful_train.distributed import Team, WorkerLostError, team_for, torchrun_rank, uses_cuda
from kachuful_train.exporting import export
from kachuful_train.models import NetworkFactory
from kachuful_train.ppo import Learner
from kachuful_train.run import (
    BOT_NAME,
    FILE_NAME,
    RUN_VERSION,
    Checkpoint,
    Monitor,
    Standing,
    claimed,
    curve_png,
    describe_run,
    last_checkpoint,
    warning_once,
    write_json,
)

RESULT_SEED = 2_000_003
"""Apart from the learning curve's deals."""


@dataclass(frozen=True)
class Result:
    """A finished run."""

    bot: Path
    """The exported file."""
    decisions: int
    seconds: float
    """Spent in training, over all resumes."""
    evaluations: tuple[Evaluation, ...]
    """Of that file against each baseline."""


def train(
    config: Config | str | Path | Mapping[str, Any],
    out: str | Path,
    *,
    resume: bool = False,
    network: NetworkFactory | None = None,
    quiet: bool = False,
) -> Result | None:
    """Train a bot by PPO self-play. Under `torchrun`, only rank 0 returns a result.

    Args:
        config: A config, or what `load_config` takes.
        out: The run's folder, which must be empty unless `resume`.
        resume: Go on from the folder's checkpoint.
        network: Makes a network of your own in place of ours.
        quiet: Show no progress.
    """
    config = config if isinstance(config, Config) else load_config(config)
    follow = functools.partial(_follow, network)
    if torchrun_rank():
        with team_for(config, follow) as team:
            follow(team)
        return None

    folder = expand(out)
    console = Console(stderr=True, quiet=quiet, markup=False, emoji=False, soft_wrap=True)
    config, start = _check(config, folder, resume)
    with claimed(folder, resume), warning_once():
        if resume and (last := last_checkpoint(folder, config)):
            start = last
            if last.config.decisions != config.decisions:
                console.print(
                    f"the budget changes from {last.config.decisions:,} to {config.decisions:,} "
                    f"decisions, of which {last.standing.decisions:,} are spent"
                )
        with team_for(config, follow) as team:
            if start.standing.updates and start.standing.workers != team.size:
                console.print(
                    f"resuming with {team.size} worker(s) after {start.standing.workers}: the run "
                    "goes on, but not bit for bit as it would have"
                )
            describe_run(folder, config, team.size, team.device.type)
            team.tell(Checkpoint(config, start.standing, start.tensors).to_bytes())
            standing = _learn(Learner(config, team, network), start, folder, console)
        return _finish(config, standing, folder, network)


def _check(config: Config, folder: Path, resume: bool) -> tuple[Config, Checkpoint]:
    """Try all that the config names before any work, and read the weights to start from."""
    uses_cuda(config)
    for name in (*config.opponents.bots, *config.evaluation.baselines):
        load_bot(name).close()
    if config.init is None:
        return config, Checkpoint(config, Standing(), {})
    # A run that has its own checkpoint no longer needs the one that it began from.
    begun = resume and (folder / FILE_NAME).exists()
    source = Checkpoint.load(folder if begun else config.init).weights_only()
    config = config.model_copy(update={"network": source.config.network})
    return config, Checkpoint(config, Standing(), source.tensors)


def _follow(network: NetworkFactory | None, team: Team) -> None:
    start = Checkpoint.from_bytes(team.tell(b""))
    with contextlib.suppress(KeyboardInterrupt), warning_once(leads=False):
        _learn(Learner(start.config, team, network), start, None, Console(quiet=True))


def _learn(learner: Learner, start: Checkpoint, folder: Path | None, console: Console) -> Standing:
    """The loop that every worker runs. The one with the `folder` logs and saves."""
    config, team = learner.config, learner.team
    if start.tensors:
        learner.restore(start)
    standing = learner.standing
    monitor = Monitor(folder, standing, config.decisions, console) if folder else None
    origin = time.monotonic() - standing.seconds
    with contextlib.ExitStack() as stack:
        stack.callback(learner.league.close)
        stack.enter_context(_stopping_on_nan(folder))
        stop = stack.enter_context(_stop_requests())
        if monitor:
            stack.enter_context(monitor.showing())
        while learner.progress < 1:
            metrics = learner.update()
            standing.seconds, finished = time.monotonic() - origin, learner.progress >= 1
            if monitor:
                monitor.log_update(metrics)
            if finished or learner.has_passed(config.evaluation.every):
                _extend_curve(learner, monitor)
            stopping = team.sum([stop.is_set()])[0] > 0
            if folder and (finished or stopping or learner.has_passed(config.checkpoint_every)):
                learner.checkpoint().save(folder / FILE_NAME)
            if stopping:
                console.print(
                    f"saved at {standing.decisions:,} decisions in {folder}; --resume goes on"
                )
                raise KeyboardInterrupt
    return standing


def _extend_curve(learner: Learner, monitor: Monitor | None) -> None:
    standing = learner.standing
    for opponent in learner.config.evaluation.baselines:
        margin, interval = learner.measure(opponent)
        point = {"decisions": standing.decisions, "seconds": standing.seconds, "opponent": opponent}
        standing.curve.append(point | {"margin": margin, "margin_ci95": interval})
        if monitor:
            monitor.log_margin(opponent, margin, interval)


def _finish(
    config: Config, standing: Standing, folder: Path, network: NetworkFactory | None
) -> Result:
    bot, deals = folder / BOT_NAME, config.evaluation.final_deals
    export(folder, bot, network=network)
    write_atomically(folder / "curve.png", curve_png(standing.curve))
    evaluations = tuple(
        evaluate(bot, opponent, config.base_rules, deals=deals, seed=RESULT_SEED)
        for opponent in config.evaluation.baselines
    )
    result = {"version": RUN_VERSION, **asdict(standing)}
    write_json(
        folder / "result.json", result | {"evaluations": [each.to_dict() for each in evaluations]}
    )
    return Result(bot, standing.decisions, standing.seconds, evaluations)


@contextlib.contextmanager
def _stopping_on_nan(folder: Path | None) -> Iterator[None]:
    try:
        yield
    except FloatingPointError as error:
        if folder is None:
            raise WorkerLostError(error) from None  # it is the leader's to report
        kept, weights = "nothing was saved", ""
        if (folder / FILE_NAME).exists():
            kept, weights = "the last good checkpoint is kept", f" and init={folder}"
        raise KachufulError(
            f"{error} turned NaN or infinite, so the run has stopped, and {kept}; "
            f"try a new run with a lower ppo.learning_rate{weights}"
        ) from None


@contextlib.contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    """Put off a first Ctrl-C or SIGTERM until the update ends, so that it can be saved."""
    stop = threading.Event()
    numbers = [n for n in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(n) != signal.SIG_IGN]
    if threading.current_thread() is not threading.main_thread():
        numbers = []

    def request(number: int, frame: object) -> None:
        if stop.is_set() and number == signal.SIGINT:
            raise KeyboardInterrupt
        stop.set()

    previous = [signal.signal(number, request) for number in numbers]
    try:
        yield stop
    finally:
        for number, handler in zip(numbers, previous, strict=True):
            signal.signal(number, handler)
