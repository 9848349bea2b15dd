"""Sampled deals as plain arrays, for searches written in Python."""

import numpy as np

from kachuful_agents.search.counting import COUNT, count_cards
from kachuful_agents.search.sampling import sample_deal
from kachuful_env import KachufulError, ViewBatch
from kachuful_env.engine import NONE, TABLE, Ints, Records, kernel, mix, strength_of, suit_of
from kachuful_env.envs import MAX_TABLES
from kachuful_env.rules import read_seed
from kachuful_env.support import whole_between
from kachuful_env.views import view_records


def sample_deals(views: ViewBatch, n: int, *, seed: int = 0) -> Ints:
    """`n` deals for each view that honour its voids, each seat's count of cards and the deck.

    Returns `[views, n, seats, slots, 2]`: the suit and strength of the cards that each seat still
    holds, sorted and padded with -1. A view's deals depend on that view and `seed` alone.
    """
    if not isinstance(views, ViewBatch):
        raise KachufulError("views must be a ViewBatch; ViewBatch.of makes one from a list")
    n, records = whole_between("n", n, 1, MAX_TABLES), view_records(views)
    whole_between("views times n", len(views) * n, 0, MAX_TABLES)
    seats = records["players"].max(initial=1)
    exists = np.arange(seats) < records["players"][:, None]
    slots = records["held"][:, :seats].max(initial=1, where=exists)
    deals = np.full((len(views), n, seats, slots, 2), NONE, np.int32)
    _fill_deals(records, views.hashes(read_seed(seed)), deals)
    return deals


@kernel
def _fill_deals(views: Records, keys: Ints, deals: Ints) -> None:
    counts, tables = np.empty(1, COUNT), np.empty(1, TABLE)
    for row, view in enumerate(views):
        count_cards(view, counts[0])
        for deal in range(deals.shape[1]):
            sample_deal(view, counts[0], mix(keys[row], deal), tables[0])
            for seat in range(view.players):
                for slot in range(view.held[seat]):
                    card = tables[0].hands[seat, slot]
                    deals[row, deal, seat, slot, 0] = suit_of(card)
                    deals[row, deal, seat, slot, 1] = strength_of(card)
