"""A tournament's tables as CSV."""

import csv
import io
from collections.abc import Iterable, Sequence

from kachuful_agents import Tournament
from kachuful_agents.arena import OVERALL_SPAN
from kachuful_app.terminal import printable, rules_label

_CELL_FIELDS = ("margin", "margin_ci95", "margin_per_hand", "win_share", "bids_made", "matches")
_UNITS = {
    "margin": ("points_per", "match", OVERALL_SPAN),
    "win": ("wins_per", "100 matches", "100 matches"),
}
"""The heading of a ranking's last column, and its value for one rule set and for all."""


def ranking_csv(result: Tournament) -> str:
    counted, per, overall = _UNITS[result.by]
    rankings = [(rules_label(robin.rules), per, robin.ranking) for robin in result.rounds]
    if len(result.rounds) > 1:
        rankings.append(("all", overall, result.ranking))
    rows = [
        (label, each.rank, each.bot, each.score, each.score_ci95, unit)
        for label, unit, ranking in rankings
        for each in ranking
    ]
    return as_csv([("rules", "rank", "bot", "score", "score_ci95", counted), *rows])


def cross_table_csv(result: Tournament) -> str:
    rows: list[Sequence[object]] = [
        ("rules", "bot", "opponent", *_CELL_FIELDS, "edge", "edge_ci95", "told_apart")
    ]
    for robin in result.rounds:
        for pair in robin.pairings:
            sides = (pair.bot, pair.opponent, pair.edge), (pair.opponent, pair.bot, 0 - pair.edge)
            for bot, opponent, edge in sides:
                cell = (getattr(robin.cross_table[bot, opponent], name) for name in _CELL_FIELDS)
                verdict = edge, pair.edge_ci95, pair.told_apart
                rows.append((rules_label(robin.rules), bot, opponent, *cell, *verdict))
    return as_csv(rows)


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer).writerows(map(_inert, row) for row in rows)
    return buffer.getvalue()


def _inert(cell: object) -> object:
    """Keep a spreadsheet from running a bot's name as a formula."""
    if not isinstance(cell, str):
        return cell
    if cell.lstrip().startswith(("=", "+", "-", "@")):
        return "'" + printable(cell)
    return printable(cell)
