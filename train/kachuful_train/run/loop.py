"""The loop of any trainer: update until the budget is spent, measuring and saving on the way."""

import contextlib
import signal
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from rich.console import Console

from kachuful_agents import Bot, load_bot
from kachuful_train.config import RunConfig
from kachuful_train.distributed import World
from kachuful_train.run.checkpoint import Progress
from kachuful_train.run.logger import Logger
from kachuful_train.run.measuring import Measurer

SHORT_RUN = 100_000
"""Decisions that take little longer than an export, which then need not be tried beforehand."""

OnMetrics = Callable[[dict[str, float]], object]


class StopTraining(Exception):  # noqa: N818 - no error, as `StopIteration` is none
    """Raised by `on_metrics`, it ends the run as if its budget were spent."""


class Learner(ABC):
    """One rank's copy of all that a run learns and remembers."""

    config: RunConfig

    def __init__(self, world: World) -> None:
        self.world = world
        self.progress = Progress(workers=world.size)
        self._before = 0

    @abstractmethod
    def update(self) -> dict[str, float]:
        """Play a batch, `count` it and learn from it. Returns metrics, the same on every rank."""

    @abstractmethod
    def bot(self) -> Bot:
        """The policy as it is now."""

    @abstractmethod
    def save(self, folder: Path, last: bool) -> None:
        """Keep what is due after an update, which may be the `last` before a stop or the end."""

    def count(self, decisions: int) -> None:
        self._before = self.progress.decisions
        self.progress.decisions += decisions
        self.progress.updates += 1

    def has_passed(self, every: int) -> bool:
        """Whether the latest update took the decisions past a multiple of `every`."""
        return self.progress.decisions // every > self._before // every

    def has_reached_a_point(self) -> bool:
        """Whether the latest update passed a point of the learning curve."""
        evaluation = self.config.evaluation
        passed = range(self._before + 1, self.progress.decisions + 1)
        is_early = any(due in passed for due in evaluation.early_decisions)
        return is_early or self.has_passed(evaluation.every)


def try_bots(names: Iterable[str]) -> None:
    """Fail before any work if a bot can't be loaded."""
    for name in names:
        load_bot(name).close()


def learn(
    learner: Learner, folder: Path | None, console: Console, on_metrics: OnMetrics | None = None
) -> bool:
    """Returns whether the run ended before a signal came. Rank 0 has the `folder`."""
    config = learner.config
    progress = learner.progress
    origin = time.monotonic() - progress.seconds
    with contextlib.ExitStack() as stack:
        signalled = stack.enter_context(_stop_requests())
        logger = None
        if folder:
            logger = stack.enter_context(Logger(folder, progress, config.decisions, console))
        measurer = stack.enter_context(Measurer(config, learner.world, progress, logger))
        if not (progress.updates or progress.curve or progress.exploitability_curve):
            measurer.measure(learner.bot())

        while progress.decisions < config.decisions:
            metrics = _timed_update(learner)
            progress.seconds = time.monotonic() - origin
            if logger:
                logger.log_update(metrics)
            is_spent = progress.decisions >= config.decisions
            is_measured = is_spent or learner.has_reached_a_point()
            if is_measured:
                metrics |= measurer.measure(learner.bot())

            is_interrupted = learner.world.any(signalled.is_set())
            if folder:
                learner.save(folder, last=is_spent or is_interrupted)
            is_stopped = learner.world.any(_asks_to_stop(on_metrics, progress, metrics))
            if is_interrupted:
                return False
            if is_stopped:
                if not is_measured:
                    measurer.measure(learner.bot())
                if folder:
                    learner.save(folder, last=True)
                break
    return True


def _timed_update(learner: Learner) -> dict[str, float]:
    before = learner.progress.decisions
    started = time.monotonic()
    metrics = learner.update()
    speed = (learner.progress.decisions - before) / (time.monotonic() - started)
    return metrics | {"decisions_per_second": speed}


def _asks_to_stop(
    on_metrics: OnMetrics | None, progress: Progress, metrics: dict[str, float]
) -> bool:
    try:
        if on_metrics:
            on_metrics({"decisions": progress.decisions, "seconds": progress.seconds} | metrics)
    except StopTraining:
        return True
    return False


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
