"""Matches and results in a terminal."""

from kachuful_app.terminal.display import console, progress_bar, show_evaluation, verdict
from kachuful_app.terminal.game import TerminalGame
from kachuful_app.terminal.match_display import JOINERS, printable, rules_label
from kachuful_app.terminal.replay_display import show_record
from kachuful_app.terminal.tournament_tables import (
    CROSS_TABLE_CAPTION,
    interval,
    ranking_rows,
    show_tournament,
    summary,
    verdicts,
)

__all__ = [
    "CROSS_TABLE_CAPTION",
    "JOINERS",
    "TerminalGame",
    "console",
    "interval",
    "printable",
    "progress_bar",
    "ranking_rows",
    "rules_label",
    "show_evaluation",
    "show_record",
    "show_tournament",
    "summary",
    "verdict",
    "verdicts",
]
