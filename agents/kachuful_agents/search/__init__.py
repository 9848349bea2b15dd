"""Kernels that reason about hidden cards: counting them, sampling deals, playing them out."""

from kachuful_agents.search.counting import COUNT, CountRecord, chance_of, count_cards, holds_any
from kachuful_agents.search.deals import sample_deals
from kachuful_agents.search.playouts import expected_tricks, play_out
from kachuful_agents.search.sampling import sample_deal

__all__ = [
    "COUNT",
    "CountRecord",
    "chance_of",
    "count_cards",
    "expected_tricks",
    "holds_any",
    "play_out",
    "sample_deal",
    "sample_deals",
]
