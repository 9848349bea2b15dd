"""The benchmark's tasks. Published figures rest on every value here."""

from dataclasses import dataclass
from typing import Literal

from kachuful_env import Rules, load_rules

BENCHMARK_VERSION = 1
"""Raised by whatever would change a score: a task, its deals, or how an opponent plays."""

Measure = Literal["nash_conv", "margin", "win_share"]


@dataclass(frozen=True)
class Task:
    """One measurement. An exact one has no opponents, deals or seed: it takes the whole game."""

    name: str
    measure: Measure
    """Only `win_share` lets the bots see the standings. Otherwise they all play for points."""
    rules: Rules
    opponents: tuple[str, ...] = ()
    """Built-in bots that never change. More of them than there are seats make a pool."""
    deals: int | None = None
    seed: int | None = None

    @property
    def is_exact(self) -> bool:
        return self.measure == "nash_conv"


_REFERENCE = ("reference",)
_POOL = ("random", "heuristic", "montecarlo:20", "reference")

# No random scoring of the trainer's multiplies the bid by the hand's size, so none is this one.
_UNSEEN = {"if_made": "10 + bid * size", "if_missed": "5 if tricks == bid + 1 else -3 * off"}

TASKS = (
    Task("exact_tiny", "nash_conv", load_rules(players=2, schedule=[2], suits=2, ranks=3)),
    Task("exact_two", "nash_conv", load_rules(players=2, schedule=[3], suits=3, ranks=4)),
    Task("exact_three", "nash_conv", load_rules(players=3, schedule=[2], suits=3, ranks=4)),
    Task("two_players", "margin", load_rules(players=2), _REFERENCE, deals=4000, seed=31001),
    Task("standard", "margin", load_rules(), _REFERENCE, deals=2500, seed=31002),
    Task("seven_players", "margin", load_rules(players=7), _REFERENCE, deals=400, seed=31003),
    Task("wins", "win_share", load_rules(), _REFERENCE, deals=5000, seed=31004),
    Task(
        "unseen_scoring", "margin", load_rules(scoring=_UNSEEN), _REFERENCE, deals=1000, seed=31005
    ),
    Task("mixed_rivals", "margin", load_rules(), _POOL, deals=1500, seed=31006),
)
