"""What the networks are told: of a view for the policy, of an afterstate for the critic.

Training works them out with kernels. `Features` is the twin in torch that a bot file carries.
"""

from kachuful_train.features.afterstates import (
    AFTERSTATE_FEATURES,
    describe_afterstates,
    final_results,
)
from kachuful_train.features.arrays import as_array, as_tensor
from kachuful_train.features.describing import Features
from kachuful_train.features.feature_list import (
    BID,
    CARD,
    PLAY,
    SEAT,
    TABLE,
    FeatureList,
    Number,
)
from kachuful_train.features.flat_observation import FlatObservation
from kachuful_train.features.legality import (
    Arrays,
    as_arrays,
    is_bidding,
    led_suit,
    legal_moves,
    widened,
)
from kachuful_train.features.padded import Padded
from kachuful_train.features.stakes import MATCH_FEATURES, ODDS_UNIT, RIVAL_FEATURES
from kachuful_train.features.standings import draw_standings, final_chances
from kachuful_train.features.tokenizing import tokens_of
from kachuful_train.features.tokens import (
    OUTCOMES,
    REACH,
    Stakes,
    Tokens,
    TokenStore,
    pool,
    spans,
    starts,
)
from kachuful_train.features.units import point_unit

__all__ = [
    "AFTERSTATE_FEATURES",
    "BID",
    "CARD",
    "MATCH_FEATURES",
    "ODDS_UNIT",
    "OUTCOMES",
    "PLAY",
    "REACH",
    "RIVAL_FEATURES",
    "SEAT",
    "TABLE",
    "Arrays",
    "FeatureList",
    "Features",
    "FlatObservation",
    "Number",
    "Padded",
    "Stakes",
    "TokenStore",
    "Tokens",
    "as_array",
    "as_arrays",
    "as_tensor",
    "describe_afterstates",
    "draw_standings",
    "final_chances",
    "final_results",
    "is_bidding",
    "led_suit",
    "legal_moves",
    "point_unit",
    "pool",
    "spans",
    "starts",
    "tokens_of",
    "widened",
]
