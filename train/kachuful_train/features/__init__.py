"""What the networks are told, as tensors: the policy of a view, the critic of an afterstate.

Training runs the policy's formulas as kernels, and `Features` traces them for a bot file.
"""

from kachuful_train.features.afterstates import (
    AFTERSTATE_FEATURES,
    describe_afterstates,
    final_results,
    point_unit,
)
from kachuful_train.features.arrays import as_array, as_tensor
from kachuful_train.features.describing import Features
from kachuful_train.features.facts import Position, largest
from kachuful_train.features.flat_observation import FlatObservation
from kachuful_train.features.indexing import look_up
from kachuful_train.features.padded import Padded
from kachuful_train.features.standings import draw_standings, final_chances
from kachuful_train.features.tokenizing import tokens_of
from kachuful_train.features.tokens import Tokens, TokenStore, pool, spans, starts
from kachuful_train.features.tricks import (
    Arrays,
    Tricks,
    as_arrays,
    by_suit,
    numbered,
    total,
    widened,
)
from kachuful_train.features.words import traced

__all__ = [
    "AFTERSTATE_FEATURES",
    "Arrays",
    "Features",
    "FlatObservation",
    "Padded",
    "Position",
    "TokenStore",
    "Tokens",
    "Tricks",
    "as_array",
    "as_arrays",
    "as_tensor",
    "by_suit",
    "describe_afterstates",
    "draw_standings",
    "final_chances",
    "final_results",
    "largest",
    "look_up",
    "numbered",
    "point_unit",
    "pool",
    "spans",
    "starts",
    "tokens_of",
    "total",
    "traced",
    "widened",
]
