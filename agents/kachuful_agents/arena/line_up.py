"""Who sits where in duplicate play."""

import numpy as np

from kachuful_env.engine import Ints

MEASURED = 0
"""The place in a line-up of the bot being measured. Its opponents follow, from 1."""


def is_pool(players: int, opponents: int) -> bool:
    """Whether there are more opponents than seats for them, so that each seat draws one."""
    return opponents >= players


def line_up(deals: Ints, players: int, opponents: int, seed: int = 0) -> Ints:
    """`[deals * players, seats]`: the place of each seat's bot, in each replay of each deal.

    The replays of a deal turn the whole table round, so every bot holds every seat's cards.
    """
    if is_pool(players, opponents):
        order = 1 + _drawn(deals, players, opponents, seed)
    else:
        order = 1 + _in_turn(deals, players, opponents)
    order[:, 0] = MEASURED
    distances = np.arange(players)
    places: Ints = order[:, (distances - distances[:, None]) % players].reshape(-1, players)
    return places


def _in_turn(deals: Ints, players: int, opponents: int) -> Ints:
    """`[deals, distances from the measured bot]`: every opponent, at every deal.

    From deal to deal they move one seat along, and after a full round reverse their order, so each
    sits as often as another at any distance, and follows the same bots as often as it leads them.
    """
    rounds, shift = np.divmod(deals[:, None], opponents)
    order: Ints = (shift + (-1) ** rounds * (np.arange(players) - 1)) % opponents
    return order


def _drawn(deals: Ints, players: int, opponents: int, seed: int) -> Ints:
    """The same shape, with each seat drawn apart, by a hash of the seed and the deal's number."""
    hashes = [
        np.random.SeedSequence(seed, spawn_key=[deal]).generate_state(players)
        for deal in deals.tolist()
    ]
    return np.array(hashes, np.int64) % opponents
