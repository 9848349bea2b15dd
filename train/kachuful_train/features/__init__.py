"""What the networks are told: of a view for the policy, of an afterstate for the critic."""

from kachuful_train.features.afterstates import (
    AFTERSTATE_FEATURES,
    describe_afterstates,
    point_units,
)
from kachuful_train.features.describing import Features
from kachuful_train.features.feature_list import (
    BID,
    CARD,
    PLAY,
    SEAT,
    TABLE,
    FeatureList,
    Number,
    Scaler,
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
from kachuful_train.features.tokens import Tokens, TokenStore, pool, spans, starts

__all__ = [
    "AFTERSTATE_FEATURES",
    "BID",
    "CARD",
    "PLAY",
    "SEAT",
    "TABLE",
    "Arrays",
    "FeatureList",
    "Features",
    "FlatObservation",
    "Number",
    "Scaler",
    "TokenStore",
    "Tokens",
    "as_arrays",
    "describe_afterstates",
    "is_bidding",
    "led_suit",
    "legal_moves",
    "point_units",
    "pool",
    "spans",
    "starts",
    "widened",
]
