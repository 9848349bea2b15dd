"""Telling people how a run is going: a progress bar, and TensorBoard."""

import contextlib
import logging
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from kachuful_env import KachufulError
from kachuful_train.run.checkpoint import Standing


@contextlib.contextmanager
def warning_once(*, leads: bool = True) -> Iterator[None]:
    """A run loads each bot many times, and each copy would warn that it doesn't know the rules.

    Every worker has the same bots and rules, so only the one that `leads` speaks.
    """
    logger, said = logging.getLogger("kachuful"), set()

    def is_new(record: logging.LogRecord) -> bool:
        new = record.getMessage() not in said
        said.add(record.getMessage())
        return new and leads

    logger.addFilter(is_new)
    try:
        yield
    finally:
        logger.removeFilter(is_new)


class Monitor:
    """Writes events itself, not on a thread, so that a full disk is an error and not a hang."""

    def __init__(self, folder: Path, standing: Standing, budget: int, console: Console) -> None:
        self._console, self._budget, self._standing = console, budget, standing
        self._path = folder / f"events.out.tfevents.{time.time_ns()}"
        self._speed = 0.0
        self._bar = Progress(
            BarColumn(),
            TaskProgressColumn(),
            TextColumn("{task.description}", markup=False),
            TimeRemainingColumn(),
            console=console,
            disable=not console.is_terminal,
            speed_estimate_period=120,
        )
        self._task = self._bar.add_task("starting", total=budget, completed=standing.decisions)
        # The start marker has TensorBoard drop what an interrupted run logged after its checkpoint.
        restart = Event(step=standing.decisions + 1, session_log=SessionLog(status="START"))
        self._write(Event(file_version="brain.Event:2"), restart)

    @contextlib.contextmanager
    def showing(self) -> Iterator[None]:
        with self._bar:
            yield

    def log_update(self, metrics: Mapping[str, float]) -> None:
        self._log({f"train/{name}": value for name, value in metrics.items()})
        self._speed = metrics["decisions_per_second"]
        self._bar.update(self._task, completed=self._standing.decisions, description=self._status())

    def log_margin(self, opponent: str, margin: float, interval: float) -> None:
        self._log({f"margin/{opponent}": margin})
        line = f"{self._status()}: {margin:+.1f} ± {interval:.1f} against {opponent}"
        if not self._console.is_terminal and self._speed:
            left = max(self._budget - self._standing.decisions, 0) / self._speed
            line += f"; {left / 60:.1f} minutes left"
        self._console.print(line, markup=False, highlight=False, soft_wrap=True)

    def _status(self) -> str:
        return f"{self._standing.decisions:,} decisions at {self._speed:,.0f}/s"

    def _log(self, scalars: Mapping[str, float]) -> None:
        values = [Summary.Value(tag=tag, simple_value=value) for tag, value in scalars.items()]
        self._write(Event(step=self._standing.decisions, summary=Summary(value=values)))

    def _write(self, *events: Event) -> None:
        try:
            with self._path.open("ab") as file:
                for event in events:
                    event.wall_time = time.time()
                    RecordWriter(file).write(event.SerializeToString())
        except OSError as error:
            raise KachufulError(f"{self._path}: can't be written: {error.strerror}") from None
