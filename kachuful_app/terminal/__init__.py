"""Matches and results in a terminal."""

from kachuful_app.terminal.benchmark_display import report_task, show_benchmark
from kachuful_app.terminal.display import (
    console,
    interval,
    progress_bar,
    show_evaluation,
    show_gains,
    unit,
    verdict,
)
from kachuful_app.terminal.game import TerminalGame
from kachuful_app.terminal.match_display import JOINERS, printable, rules_label
from kachuful_app.terminal.regret_display import show_regret
from kachuful_app.terminal.replay_display import show_record
from kachuful_app.terminal.tournament_tables import (
    cross_table_caption,
    ranking_rows,
    show_tournament,
    summary,
    verdicts,
)

__all__ = [
    "JOINERS",
    "TerminalGame",
    "console",
    "cross_table_caption",
    "interval",
    "printable",
    "progress_bar",
    "ranking_rows",
    "report_task",
    "rules_label",
    "show_benchmark",
    "show_evaluation",
    "show_gains",
    "show_record",
    "show_regret",
    "show_tournament",
    "summary",
    "unit",
    "verdict",
    "verdicts",
]
