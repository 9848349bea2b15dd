"""Tables that stand where views do, with given cards in the hidden hands."""

import numpy as np
from numpy.typing import ArrayLike

from kachuful_env.engine import (
    MAX_SUITS,
    NONE,
    SUIT_SHIFT,
    TABLE,
    Ints,
    Records,
    TableRecord,
    ViewRecord,
    copy_public,
    insert_sorted,
    is_played_out,
    kernel,
    make_card,
    open_hand,
    subkernel,
)
from kachuful_env.support import KachufulError, whole_between
from kachuful_env.views import ViewBatch, view_records

_FAULTS = (
    "the view's hand is over",
    "a seat has more or fewer cards than it holds in the view",
    "a card is not of the deck",
    "the view's own seat has other cards than its hand",
    "a card appears more often than the deck has it",
)
_OVER, _MISCOUNTED, _NO_CARD, _NOT_OWN, _REPEATED = range(len(_FAULTS))


def tables_at(views: ViewBatch, deals: ArrayLike, from_start: bool, limit: int) -> Records:
    """A table for each of `[views, deals, seats, slots, 2]` deals, whose match is this one hand."""
    cards = np.asarray(deals)
    if cards.ndim != 5 or cards.shape[::4] != (len(views), 2) or cards.dtype.kind != "i":
        raise KachufulError(
            f"deals must be whole numbers of shape ({len(views)}, deals, seats, slots, 2), "
            f"not {cards.dtype} of shape {cards.shape}"
        )
    count = whole_between("views times deals", len(views) * cards.shape[1], 1, limit)
    tables = np.zeros(count, TABLE)
    cards = np.ascontiguousarray(cards, np.int64)
    row, deal, fault = _lay_out(view_records(views), cards, bool(from_start), tables)
    if fault != NONE:
        raise KachufulError(f"view {row}, deal {deal}: {_FAULTS[fault]}")
    return tables


@kernel
def _lay_out(
    views: Records, deals: Ints, from_start: bool, tables: Records
) -> tuple[int, int, int]:
    """Fill `tables`, or stop at the first fault and give its view, its deal and its number."""
    copies = np.empty(MAX_SUITS << SUIT_SHIFT, np.int32)
    for row, view in enumerate(views):
        for deal in range(deals.shape[1]):
            table = tables[row * deals.shape[1] + deal]
            copy_public(view, table)
            table.target_score = NONE
            fault = _OVER if is_played_out(view) else _give_cards(deals[row, deal], table)
            if fault == NONE:
                fault = _contradiction(view, table, copies)
            if fault != NONE:
                return row, deal, fault
            if from_start:
                _take_back_moves(table)
    return 0, 0, NONE


@subkernel
def _give_cards(hands: Ints, table: TableRecord) -> int:
    if len(hands) < table.players:
        return _MISCOUNTED
    for seat in range(table.players):
        held = 0
        for slot in range(hands.shape[1]):
            suit = hands[seat, slot, 0]
            strength = hands[seat, slot, 1]
            if suit == NONE:
                continue
            if not (0 <= suit < table.suits and 0 <= strength < table.ranks):
                return _NO_CARD
            if held == table.held[seat]:
                return _MISCOUNTED
            insert_sorted(table.hands[seat], held, make_card(suit, strength))
            held += 1
        if held < table.held[seat]:
            return _MISCOUNTED
    return NONE


@subkernel
def _contradiction(view: ViewRecord, table: TableRecord, copies: Ints) -> int:
    for slot in range(view.held[view.seat]):
        if table.hands[view.seat, slot] != view.hand[slot]:
            return _NOT_OWN
    copies[:] = 0
    if view.turned_up != NONE:
        copies[view.turned_up] += 1
    for play in range(view.play_count):
        copies[view.plays[play]] += 1
    for seat in range(view.players):
        for slot in range(view.held[seat]):
            copies[table.hands[seat, slot]] += 1
            if copies[table.hands[seat, slot]] > view.copies:
                return _REPEATED
    return NONE


@subkernel
def _take_back_moves(table: TableRecord) -> None:
    for play in range(table.play_count):
        seat = table.play_seats[play]
        insert_sorted(table.hands[seat], table.held[seat], table.plays[play])
        table.held[seat] += 1
    open_hand(table)
