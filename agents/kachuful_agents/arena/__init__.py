"""Measuring bots on duplicate deals, in pairs and in tournaments, and reviewing a match."""

from kachuful_agents.arena.duplicate import MAX_DEALS, evaluate
from kachuful_agents.arena.intervals import half_width
from kachuful_agents.arena.lapses import Lapse, Regret, regret
from kachuful_agents.arena.review import Objection, Review, review_match, win_chances
from kachuful_agents.arena.round_robin import tournament
from kachuful_agents.arena.seating import Seating
from kachuful_agents.arena.standings import OVERALL_SPAN, RoundRobin, Standing, Tournament
from kachuful_agents.arena.tally import Evaluation, HandSizeResult, read_measure

__all__ = [
    "MAX_DEALS",
    "OVERALL_SPAN",
    "Evaluation",
    "HandSizeResult",
    "Lapse",
    "Objection",
    "Regret",
    "Review",
    "RoundRobin",
    "Seating",
    "Standing",
    "Tournament",
    "evaluate",
    "half_width",
    "read_measure",
    "regret",
    "review_match",
    "tournament",
    "win_chances",
]
