"""Imagining the hidden cards: deals that honour voids, hand sizes and card copies."""

import numpy as np

from kachuful_agents.search.counting import CountRecord
from kachuful_env.engine import (
    MAX_SUITS,
    TableRecord,
    ViewRecord,
    below,
    cannot_hold,
    copy_public,
    insert_sorted,
    make_card,
    mix,
    subkernel,
)


@subkernel
def sample_deal(view: ViewRecord, count: CountRecord, key: int, table: TableRecord) -> None:
    """Set `table` to a position that this seat can't tell from the real one."""
    copy_public(view, table)
    for slot in range(view.held[view.seat]):
        table.hands[view.seat, slot] = view.hand[slot]
    unseen = count.unseen.copy()
    in_suit = count.in_suit.copy()
    wanted = view.held.copy()
    wanted[view.seat] = 0
    # Seats with voids draw first, while most is left to choose from.
    for with_voids in (True, False):
        for seat in range(view.players):
            if (view.lacks[seat] != 0) != with_voids:
                continue
            while wanted[seat]:
                key = mix(key, 0)
                wanted[seat] -= 1
                suit = _draw_suit(view, seat, in_suit, wanted, key)
                strength = _draw(unseen[suit], in_suit[suit], mix(key, -1))
                unseen[suit, strength] -= 1
                in_suit[suit] -= 1
                dealt = view.held[seat] - wanted[seat] - 1
                insert_sorted(table.hands[seat], dealt, make_card(suit, strength))


@subkernel
def _draw(weights: np.ndarray, total: int, key: int) -> int:
    index = 0
    rest = below(key, total)
    while rest >= weights[index]:
        rest -= weights[index]
        index += 1
    return index


@subkernel
def _draw_suit(
    view: ViewRecord, seat: int, in_suit: np.ndarray, wanted: np.ndarray, key: int
) -> int:
    """A suit that the seat may hold, and that leaves enough for the seats still to draw."""
    if view.lacks[seat] == 0:
        return _draw(in_suit, in_suit[: view.suits].sum(), key)
    weights = np.zeros(MAX_SUITS, in_suit.dtype)
    scarce = _scarce_suits(view, in_suit, wanted)
    for suit in range(view.suits):
        weights[suit] = 0 if cannot_hold(view, seat, suit) or scarce >> suit & 1 else in_suit[suit]
    if weights.sum() == 0:
        # No deal fits the voids, so someone revoked; a front end still wants a move.
        return _draw(in_suit, in_suit[: view.suits].sum(), key)
    return _draw(weights, weights.sum(), key)


@subkernel
def _is_plenty(view: ViewRecord, in_suit: np.ndarray, wanted: np.ndarray) -> bool:
    """Whether each seat with voids may hold more cards than all such seats together still want."""
    demand = 0
    least = 1 << 30
    for seat in range(view.players):
        if view.lacks[seat] and wanted[seat]:
            supply = 0
            for suit in range(view.suits):
                supply += 0 if cannot_hold(view, seat, suit) else in_suit[suit]
            demand = demand + wanted[seat]
            least = min(least, supply)
    return demand < least


@subkernel
def _scarce_suits(view: ViewRecord, in_suit: np.ndarray, wanted: np.ndarray) -> int:
    """The suits whose every card is needed by seats that can hold no other (Hall's condition)."""
    if _is_plenty(view, in_suit, wanted):
        return 0
    all_suits = (1 << view.suits) - 1
    scarce = 0
    for suits in range(1, all_suits):
        supply = demand = 0
        for suit in range(view.suits):
            if suits >> suit & 1:
                supply += in_suit[suit]
        for seat in range(view.players):
            if suits | view.lacks[seat] == all_suits:
                demand += wanted[seat]
        if demand >= supply:
            scarce |= suits
    return scarce
