"""Progress and results in a terminal. Progress goes to stderr, and results to stdout."""

import contextlib
from collections.abc import Callable, Iterator

from rich import box
from rich.console import Console
from rich.progress import Progress
from rich.table import Table

from kachuful_agents import Evaluation
from kachuful_agents.arena import HandSizeResult


def console(stderr: bool = False) -> Console:
    """A console on which names and paths stay text, never markup."""
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)


@contextlib.contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Yield a function to tell the fraction done. Nothing is drawn unless on a terminal."""
    errors = console(stderr=True)
    with Progress(console=errors, transient=True, disable=not errors.is_terminal) as bar:
        task = bar.add_task(label, total=1)
        yield lambda done: bar.update(task, completed=done)


def verdict(result: Evaluation) -> str:
    """One line: the margin, its interval, and whether that settles anything."""
    clear = abs(result.margin) > result.margin_ci95
    word = "level" if not result.margin_ci95 and not result.margin else "too close to call"
    if clear:
        word = "ahead" if result.margin > 0 else "behind"
    return (
        f"{result.bot} against {result.opponent}: "
        f"{result.margin:+.2f} ± {result.margin_ci95:.2f} points per match ({word})"
    )


def show_evaluation(result: Evaluation) -> None:
    players, out = result.rules.players, console()
    out.print(verdict(result))
    out.print(
        f"win share {result.win_share:.1%} ± {result.win_share_ci95:.1%} "
        f"(an even share is {1 / players:.1%})\n"
        f"{result.deals:,} deals from each of {players} seats, seed {result.seed}; "
        "± is the 95% interval"
    )
    table = Table(box=box.SIMPLE_HEAD)
    for heading in ("hand size", "margin per hand", "bids made", "by opponents"):
        table.add_column(heading, justify="right")
    rows: list[HandSizeResult | Evaluation] = [*result.by_hand_size, result]
    for row in rows:
        label = "all" if isinstance(row, Evaluation) else str(row.hand_size)
        shares = f"{row.bids_made:.1%}", f"{row.opponent_bids_made:.1%}"
        table.add_row(label, f"{row.margin_per_hand:+.2f}", *shares)
    out.print(table)
