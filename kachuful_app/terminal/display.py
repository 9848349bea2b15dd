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
    if not errors.is_terminal:  # rich 13 ends even a disabled bar with a blank line
        yield lambda done: None
        return
    with Progress(console=errors, transient=True) as bar:
        task = bar.add_task(label, total=1)
        yield lambda done: bar.update(task, completed=done)


def interval(mean: float, half_width: float) -> str:
    return f"{mean:+.2f} ± {half_width:.2f}"


def unit(by: str, per: str = "match") -> str:
    """What a lead is counted in."""
    return "wins per 100 matches" if by == "win" else f"points per {per}"


def verdict(result: Evaluation, by: str = "margin") -> str:
    """One line: the lead, its interval, and whether that settles anything."""
    pair = f"{result.bot} against {result.opponent}"
    if by == "win" and result.truncated == result.matches:
        return f"{pair}: no match had a winner"
    low, high = result.lead_interval(by)
    if low > 0 or high < 0:
        word = "ahead" if low > 0 else "behind"
    elif low == high:
        word = "level"
    elif result.deal_leads(by).any():
        word = "too close to call"
    else:
        word = "no deal told them apart"
    return f"{pair}: {result.lead_text(by)} {unit(by)} ({word})"


def show_evaluation(result: Evaluation, by: str) -> None:
    players = result.rules.players
    out = console()
    out.print(verdict(result, by))
    if by == "win":
        out.print(f"margin {interval(result.margin, result.margin_ci95)} points per match")
    if even := result.deal_finishes.mean() / players:
        out.print(f"win share {result.win_share_text} (an even share is {even:.1%})")
    out.print(
        f"{result.deals:,} deals from each of {players} seats, seed {result.seed}; "
        "± is the 95% interval"
    )
    if result.truncated:
        out.print(result.truncation_text)
    table = Table(box=box.SIMPLE_HEAD)
    for heading in ("hand size", "margin per hand", "bids made", "by opponents"):
        table.add_column(heading, justify="right")
    rows: list[HandSizeResult | Evaluation] = [*result.by_hand_size, result]
    for row in rows:
        label = "all" if isinstance(row, Evaluation) else str(row.hand_size)
        shares = f"{row.bids_made:.1%}", f"{row.opponent_bids_made:.1%}"
        table.add_row(label, f"{row.margin_per_hand:+.2f}", *shares)
    out.print(table)
    if len(result.by_hand_number) > 1:
        out.print(_hand_number_table(result))
    if result.line_up:
        out.print(_line_up_table(result))


def _hand_number_table(result: Evaluation) -> Table:
    table = Table(box=box.SIMPLE_HEAD)
    for heading in ("hand number", "hand size", "matches", "margin"):
        table.add_column(heading, justify="right")
    for each in result.by_hand_number:
        margin = interval(each.margin, each.margin_ci95)
        table.add_row(str(each.hand_number), str(each.hand_size), f"{each.matches:,}", margin)
    return table


def _line_up_table(result: Evaluation) -> Table:
    table = Table(box=box.SIMPLE_HEAD)
    table.add_column("bot", overflow="fold")
    for heading in ("margin", "win share"):
        table.add_column(heading, justify="right")
    for each in result.line_up:
        table.add_row(each.bot, interval(each.margin, each.margin_ci95), each.win_share_text)
    return table


def show_gains(title: str, margins: list[float], gains: list[float]) -> None:
    """A policy's exact exploitability, seat by seat."""
    table = Table("bids", box=box.SIMPLE_HEAD)
    for heading in ("its margin", "a best response gains"):
        table.add_column(heading, justify="right")
    for place, (margin, gain) in enumerate(zip(margins, gains, strict=True), 1):
        label = f"{place} of {len(gains)}" + (" (dealer)" if place == len(gains) else "")
        table.add_row(label, f"{margin:+.6f}", f"{gain:.6f}")
    console().print(f"{title}: NashConv {sum(gains):.6f} points", table)
