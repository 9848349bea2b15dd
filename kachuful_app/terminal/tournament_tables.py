"""A tournament's tables in a terminal, and the wording that its report shares."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table

from kachuful_agents import Tournament
from kachuful_agents.arena import OVERALL_SPAN, RoundRobin, Standing
from kachuful_app.terminal.display import interval, unit
from kachuful_app.terminal.match_display import printable, rules_label


def cross_table_caption(by: str) -> str:
    lead = "lead over an even share" if by == "win" else "margin"
    return f"{lead} of the row's bot among copies of the column's, in {unit(by)}"


def summary(result: Tournament) -> str:
    text = (
        f"{len(result.bots)} bots, each against each on {result.deals:,} deals from every seat, "
        f"seed {result.seed}; ± is the 95% interval"
    )
    if len(result.bots) > 2:
        text += ", corrected in scores and edges for the number of pairs"
    return text


def ranking_rows(ranking: Sequence[Standing]) -> list[tuple[str, str, str]]:
    """Place, bot and score; `=` marks a shared place."""
    ranks = [each.rank for each in ranking]
    return [
        (
            f"{each.rank}=" if ranks.count(each.rank) > 1 else str(each.rank),
            printable(each.bot),
            interval(each.score, each.score_ci95),
        )
        for each in ranking
    ]


def cross_table_rows(robin: RoundRobin) -> list[list[str]]:
    """The cells, with rows and columns in the order of the ranking."""
    bots = [each.bot for each in robin.ranking]
    cells = {pair: cell.lead_text(robin.by) for pair, cell in robin.cross_table.items()}
    return [[cells.get((bot, opponent), "") for opponent in bots] for bot in bots]


def verdicts(robin: RoundRobin) -> list[str]:
    """A sentence for each pair of bots that these deals don't separate, and on any cut-off."""
    cells = robin.cross_table.values()
    if robin.by == "win" and all(each.truncated == each.matches for each in cells):
        return ["No match had a winner.", robin.truncation_text]
    sentences = [
        printable(f"{pair.bot} and {pair.opponent} can't be told apart: ")
        + f"{interval(pair.edge, pair.edge_ci95)} {unit(robin.by)}, head to head."
        for pair in robin.pairings
        if not pair.told_apart
    ] or ["Every pair of bots can be told apart head to head."]
    return [*sentences, robin.truncation_text] if robin.truncation_text else sentences


def show_tournament(out: Console, result: Tournament) -> None:
    out.print(summary(result))
    for robin in result.rounds:
        out.print(f"\n{rules_label(robin.rules)}", style="bold")
        _show_ranking(out, robin.ranking, unit(result.by))
        out.print(f"Cross table: {cross_table_caption(result.by)}")
        _show_cross_table(out, robin)
        out.print("\n".join(verdicts(robin)))
    if len(result.rounds) > 1:
        out.print("\nOver all rule sets", style="bold")
        _show_ranking(out, result.ranking, unit(result.by, OVERALL_SPAN))


def _show_ranking(out: Console, ranking: Sequence[Standing], counted_in: str) -> None:
    table = Table("rank", box=box.SIMPLE_HEAD)
    table.add_column("bot", overflow="fold")
    table.add_column(f"mean edge, {counted_in}", justify="right")
    for row in ranking_rows(ranking):
        table.add_row(*row)
    out.print(table)


def _show_cross_table(out: Console, robin: RoundRobin) -> None:
    """In as many blocks of columns as fit the width, so that no figure is cut."""
    bots = [printable(each.bot) for each in robin.ranking]
    rows = cross_table_rows(robin)
    names = min(24, max(map(len, bots)))
    cells = max(min(names, 16), *(len(cell) for row in rows for cell in row))
    block = max(1, (out.width - names - 4) // (cells + 3))
    for start in range(0, len(bots), block):
        table = Table(box=box.SIMPLE_HEAD)
        table.add_column(width=names, overflow="fold")
        for bot in bots[start : start + block]:
            table.add_column(bot, justify="right", width=cells, overflow="fold")
        for bot, row in zip(bots, rows, strict=True):
            table.add_row(bot, *row[start : start + block])
        out.print(table)
