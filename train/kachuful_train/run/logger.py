"""Telling people how a run is going: a progress bar, and TensorBoard."""

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path

from rich import progress as bars
from rich.console import Console

from kachuful_env import KachufulError
from kachuful_train.run.checkpoint import Progress


def progress_console(quiet: bool) -> Console:
    return Console(stderr=True, quiet=quiet, markup=False, emoji=False, soft_wrap=True)


class Logger(contextlib.ExitStack):
    """Logs a run's `progress` as it grows, until it is closed."""

    def __init__(self, folder: Path, progress: Progress, budget: int, console: Console) -> None:
        from torch.utils.tensorboard import SummaryWriter  # slow to import, and only for rank 0

        super().__init__()
        self._folder = folder
        self._progress = progress
        self._budget = budget
        self._console = console
        self._speed = 0.0
        with self._writing():
            # The purge has TensorBoard drop what an interrupted run logged after its checkpoint.
            self._writer = SummaryWriter(str(folder), purge_step=progress.decisions + 1)
            self._writer.flush()
        self.callback(self._close_writer)
        self._bar = bars.Progress(
            bars.BarColumn(),
            bars.TaskProgressColumn(),
            bars.TextColumn("{task.description}", markup=False),
            bars.TimeRemainingColumn(),
            console=console,
            disable=not console.is_terminal,
            speed_estimate_period=120,
        )
        self._task = self._bar.add_task("starting", total=budget, completed=progress.decisions)
        self.enter_context(self._bar)

    def log_update(self, metrics: Mapping[str, float]) -> None:
        self._log({f"train/{name}": value for name, value in metrics.items()})
        self._speed = metrics["decisions_per_second"]
        self._bar.update(self._task, completed=self._progress.decisions, description=self._status())

    def log_margin(self, opponent: str, margin: float, interval: float) -> None:
        self._log({f"margin/{opponent}": margin})
        self._say(f"{margin:+.1f} ± {interval:.1f} against {opponent}")

    def log_exploitability(self, judged: str, nash_conv: float) -> None:
        self._log({f"exploitability/{judged}": nash_conv})
        self._say(f"a NashConv of {nash_conv:.4f}, {judged}")

    def _say(self, finding: str) -> None:
        line = f"{self._status()}: {finding}"
        if not self._console.is_terminal and self._speed:
            left = max(self._budget - self._progress.decisions, 0) / self._speed
            line += f"; {left / 60:.1f} minutes left"
        self._console.print(line, highlight=False)

    def _status(self) -> str:
        speed = f" at {self._speed:,.0f}/s" if self._speed else ""
        return f"{self._progress.decisions:,} decisions{speed}"

    def _log(self, scalars: Mapping[str, float]) -> None:
        with self._writing():
            for tag, value in scalars.items():
                self._writer.add_scalar(tag, value, self._progress.decisions)
            self._writer.flush()

    def _close_writer(self) -> None:
        with contextlib.suppress(OSError):  # all was flushed, or its failure reported
            self._writer.close()

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise KachufulError(f"{self._folder}: can't be written: {error.strerror}") from None
