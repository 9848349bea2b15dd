"""Reasoning about hidden cards: counting them, inferring them, and playing them out."""

from kachuful_agents.search.counting import COUNT, CountRecord, chance_of, count_cards, holds_any
from kachuful_agents.search.deals import sample_deals
from kachuful_agents.search.models import Model, without_standings
from kachuful_agents.search.rivals import Rivals
from kachuful_agents.search.rule_of_thumb import expected_tricks, play_out
from kachuful_agents.search.sampling import sample_deal
from kachuful_agents.search.searching import Budget, Search
from kachuful_agents.search.trials import Estimate, Measure

__all__ = [
    "COUNT",
    "Budget",
    "CountRecord",
    "Estimate",
    "Measure",
    "Model",
    "Rivals",
    "Search",
    "chance_of",
    "count_cards",
    "expected_tricks",
    "holds_any",
    "play_out",
    "sample_deal",
    "sample_deals",
    "without_standings",
]
