"""Who sits where in duplicate play."""

import numpy as np

from kachuful_env.engine import Ints

MEASURED = 0
"""The place in a line-up of the bot being measured. Its opponents follow, from 1."""


def line_up(deals: Ints, players: int, opponents: int) -> Ints:
    """`[deals * players, seats]`: the place of each seat's bot, in each replay of each deal.

    The replays of a deal turn the whole table round, so every bot holds every seat's cards. From
    deal to deal the opponents move one seat along, and after a full round reverse their order, so
    each sits as often as another at any distance from the measured bot, and follows the same bots
    as often as it leads them.
    """
    rounds, shift = np.divmod(deals[:, None], opponents)
    distances = np.arange(players)
    order = 1 + (shift + (-1) ** rounds * (distances - 1)) % opponents
    order[:, 0] = MEASURED
    places: Ints = order[:, (distances - distances[:, None]) % players].reshape(-1, players)
    return places
