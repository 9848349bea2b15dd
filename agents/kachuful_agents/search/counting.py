"""Counting cards: which are unseen, and how likely each card is to take a trick."""

import math
from typing import Any, TypeAlias

import numpy as np

from kachuful_env.engine import (
    MAX_RANKS,
    MAX_SUITS,
    NONE,
    ViewRecord,
    is_bidding,
    strength_of,
    subkernel,
    suit_of,
)

COUNT = np.dtype(
    [
        ("unseen", "i4", (MAX_SUITS, MAX_RANKS)),  # copies neither held, played nor turned up
        ("in_suit", "i4", MAX_SUITS),  # their sum by suit
        ("total", "i4"),
        ("chance", "f8", (MAX_SUITS, MAX_RANKS)),  # of a later trick, for a holder who wants it
    ],
    align=True,
)
CountRecord: TypeAlias = Any


@subkernel
def count_cards(view: ViewRecord, count: CountRecord) -> None:
    """Fill in `count` from what the seat has seen."""
    for suit in range(view.suits):
        count.in_suit[suit] = view.ranks * view.copies
        for strength in range(view.ranks):
            count.unseen[suit, strength] = view.copies
    count.total = view.suits * view.ranks * view.copies
    for slot in range(view.held[view.seat]):
        _see(count, view.hand[slot])
    for play in range(view.play_count):
        _see(count, view.plays[play])
    if view.turned_up != NONE:
        _see(count, view.turned_up)
    _estimate_chances(view, count)


@subkernel
def chance_of(count: CountRecord, card: int) -> float:
    chance: float = count.chance[suit_of(card), strength_of(card)]
    return chance


@subkernel
def holds_any(count: CountRecord, wanted: int, cards: int) -> float:
    """Roughly, the chance that a hand of `cards` unseen cards has one of `wanted` such cards."""
    missing: float = max(1 - wanted / max(count.total - (cards - 1) / 2, 1), 0.0)
    return 1 - missing**cards


@subkernel
def _see(count: CountRecord, card: int) -> None:
    count.unseen[suit_of(card), strength_of(card)] -= 1
    count.in_suit[suit_of(card)] -= 1
    count.total -= 1


@subkernel
def _estimate_chances(view: ViewRecord, count: CountRecord) -> None:
    """A card's chance falls by a fixed share for each higher card that an opponent may hold."""
    tricks = max(view.held[view.seat] - (not is_bidding(view)), 1)
    opponents = view.players - 1
    dealt = min(opponents * tricks / max(count.total, 1), 1.0)
    trumps = 0 if view.trump == NONE else count.in_suit[view.trump]
    for suit in range(view.suits):
        if suit == view.trump:
            # The more tricks there are, the likelier that a higher trump falls on another.
            chance = 1.0
            escape = math.exp(-1.1 * dealt * tricks**-0.55)
        else:
            void = 1 - holds_any(count, count.in_suit[suit], tricks)
            ruffs = void * holds_any(count, trumps, tricks) * (0.6 + 0.4 / tricks)
            is_led = 1 - (1 - 1 / view.suits) ** tricks * (1 - 1 / view.players)
            chance = is_led * (1 - ruffs) ** opponents
            escape = math.exp(-1.1 * dealt)
        for strength in range(view.ranks - 1, -1, -1):
            equal = count.unseen[suit, strength]
            if view.copies == 1:  # the same, without the cost of powers
                count.chance[suit, strength] = chance
                chance *= escape if equal else 1.0
            else:
                count.chance[suit, strength] = chance * escape ** (equal // 2)
                chance *= escape**equal
