"""Rewards that a function of the user's own works out from a finished hand."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from kachuful_env.engine import Floats, Ints, Records
from kachuful_env.support import KachufulError, quoted, require_arguments

RewardFunction = Callable[[Ints, Ints, Ints, Ints], ArrayLike]
"""From bids, tricks, points and totals to rewards, all `[hands, seats]`."""


def function_rewards(function: RewardFunction, players: Ints, *hands: Ints | Floats) -> Floats:
    """`[hands, seats]`. Each size of table gets a call of its own, and so sees no empty seat."""
    rewards = np.zeros(hands[0].shape)
    for size in np.unique(players):
        rows = np.flatnonzero(players == size)
        try:
            given = function(*(each[rows, :size].astype(np.int64) for each in hands))
        except TypeError:
            require_arguments("reward", function, "bids", "tricks", "points", "totals")
            raise
        rewards[rows, :size] = _checked(given, (len(rows), int(size)))
    return rewards


def last_hand_rewards(function: RewardFunction, scored: Records) -> Floats:
    """The same, of tables that have scored a hand and not dealt the next."""
    tables = np.asarray(scored)
    hands = (tables[name] for name in ("bids", "tricks", "points", "scores"))
    return function_rewards(function, tables["players"], *hands)


def _checked(given: ArrayLike, shape: tuple[int, int]) -> Floats:
    wanted = f"reward: the function must return finite numbers shaped as its arguments, {shape}"
    try:
        rewards = np.asarray(given, np.float64)
    except (TypeError, ValueError):
        raise KachufulError(f"{wanted}, not {quoted(given)}") from None
    if rewards.shape != shape:
        raise KachufulError(f"{wanted}, not {rewards.shape or quoted(given)}")
    if not np.isfinite(rewards).all():
        raise KachufulError(f"{wanted}, not NaN or infinity")
    return rewards
