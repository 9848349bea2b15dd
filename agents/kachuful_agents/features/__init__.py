"""What a network is told of a view: formulas that are written once, and the kernels that run them.

A bot file carries the same formulas, traced into its graph.
"""

from kachuful_agents.features import policy, winning
from kachuful_agents.features.describing import (
    BIDS,
    CARDS,
    PLAYS,
    SEATS,
    Description,
    Stakes,
    describe,
    describe_stakes,
)
from kachuful_agents.features.facts import TABLE_FACTS, find_match_facts
from kachuful_agents.features.notation import (
    Facts,
    FeatureList,
    Number,
    float_record,
    in_python,
    written_by,
)
from kachuful_agents.features.policy import BID, CARD, PLAY, SEAT, TABLE
from kachuful_agents.features.units import Scale, payoff, point_scale
from kachuful_agents.features.winning import (
    MARGIN_WEIGHT,
    MATCH_FEATURES,
    ODDS_UNIT,
    OUTCOMES,
    REACH,
    RIVAL_FEATURES,
    match_noise,
    win_chance,
)

__all__ = [
    "BID",
    "BIDS",
    "CARD",
    "CARDS",
    "MARGIN_WEIGHT",
    "MATCH_FEATURES",
    "ODDS_UNIT",
    "OUTCOMES",
    "PLAY",
    "PLAYS",
    "REACH",
    "RIVAL_FEATURES",
    "SEAT",
    "SEATS",
    "TABLE",
    "TABLE_FACTS",
    "Description",
    "Facts",
    "FeatureList",
    "Number",
    "Scale",
    "Stakes",
    "describe",
    "describe_stakes",
    "find_match_facts",
    "float_record",
    "in_python",
    "match_noise",
    "payoff",
    "point_scale",
    "policy",
    "win_chance",
    "winning",
    "written_by",
]
