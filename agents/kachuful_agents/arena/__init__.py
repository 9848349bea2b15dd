"""Measuring bots on duplicate deals, in pairs and in tournaments, and advising a person."""

from kachuful_agents.arena.advice import HINT_BOT, Advice, Adviser, adviser_of, percent
from kachuful_agents.arena.duplicate import MAX_DEALS, evaluate
from kachuful_agents.arena.intervals import half_width, share_interval, win_lead_text
from kachuful_agents.arena.lapses import Lapse, Regret, regret
from kachuful_agents.arena.review import (
    Mistake,
    Objection,
    Review,
    choices_in,
    costliest,
    judge,
    review_match,
    win_chances,
)
from kachuful_agents.arena.round_robin import tournament
from kachuful_agents.arena.seating import Seating
from kachuful_agents.arena.standings import OVERALL_SPAN, RoundRobin, Standing, Tournament
from kachuful_agents.arena.tally import Evaluation, HandSizeResult, read_measure

__all__ = [
    "HINT_BOT",
    "MAX_DEALS",
    "OVERALL_SPAN",
    "Advice",
    "Adviser",
    "Evaluation",
    "HandSizeResult",
    "Lapse",
    "Mistake",
    "Objection",
    "Regret",
    "Review",
    "RoundRobin",
    "Seating",
    "Standing",
    "Tournament",
    "adviser_of",
    "choices_in",
    "costliest",
    "evaluate",
    "half_width",
    "judge",
    "percent",
    "read_measure",
    "regret",
    "review_match",
    "share_interval",
    "tournament",
    "win_chances",
    "win_lead_text",
]
