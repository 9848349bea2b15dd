"""The records that kernels work on: a whole table, and one seat's view of it."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

MAX_PLAYERS = 16
MAX_HAND = 26
MAX_SUITS = 8
MAX_RANKS = 23
MAX_DECKS = 8
MAX_HANDS = 200
"""The longest schedule, and where a match to a target score is cut off."""

MOVES = MAX_HAND + 1
"""A move is a number below this: the bid while bidding, else a slot of the hand."""

NONE = -1
"""No bid yet, no trump, no card: whatever is absent."""

SUIT_SHIFT = 5
"""A card is `suit << SUIT_SHIFT | strength`, so that cards sort by suit, then low to high."""

STRENGTH_MASK = (1 << SUIT_SHIFT) - 1

_PUBLIC: list[Any] = [
    ("rules_index", "i4"),  # which of its batch's rule sets this table plays
    ("players", "i4"),
    ("suits", "i4"),
    ("ranks", "i4"),
    ("copies", "i4"),
    ("hook", "i4"),  # whether it applies in this hand
    ("must_trump", "i4"),
    ("highest_bid_leads", "i4"),
    ("has_payoff", "i4"),  # whether `payoff` scores this hand, and not the five terms
    ("per_trick", "i4"),
    ("made", "i4"),
    ("per_bid", "i4"),
    ("zero_bid", "i4"),
    ("per_miss", "i4"),
    ("hands_left", "i4"),  # after this one; NONE if unknown
    ("nonce", "i4"),  # tells this deal from others, for bots that draw their moves; 0 if unknown
    ("hand_size", "i4"),
    ("dealer", "i4"),
    ("trump", "i4"),
    ("turned_up", "i4"),
    ("turn", "i4"),
    ("bid_count", "i4"),
    ("bid_total", "i4"),
    ("play_count", "i4"),
    ("trick_count", "i4"),  # cards in the unfinished trick
    ("led", "i4"),  # its suit
    ("best", "i4"),  # the card that is winning it
    ("winner", "i4"),  # and that card's seat
    ("scores", "i4", MAX_PLAYERS),
    ("bids", "i1", MAX_PLAYERS),
    ("tricks", "i1", MAX_PLAYERS),
    ("held", "i1", MAX_PLAYERS),  # how many cards each seat still holds
    ("voids", "u1", MAX_PLAYERS),  # a bit for each suit that the seat has failed to follow
    ("lacks", "u1", MAX_PLAYERS),  # and for each that its plays prove it can't hold
    ("plays", "i2", MAX_PLAYERS * MAX_HAND),
    ("play_seats", "i1", MAX_PLAYERS * MAX_HAND),
]

_PAYOFF = ("payoff", "i4", MOVES * MOVES)
"""This hand's points, at `bid * (hand_size + 1) + tricks`.

It is most of a record, so it comes last, and is read and copied only under `has_payoff`.
"""

VIEW = np.dtype(
    [
        *_PUBLIC,
        ("seat", "i4"),
        ("barred", "i4"),  # a bit for each move that a front end's stricter rules forbid
        ("hand", "i2", MAX_HAND),
        _PAYOFF,
    ],
    align=True,
)
"""What one seat knows. `hand` is sorted, and `held[seat]` long."""

TABLE = np.dtype(
    [
        *_PUBLIC,
        ("hands", "i2", (MAX_PLAYERS, MAX_HAND)),  # each sorted, and `held[seat]` long
        ("points", "i4", MAX_PLAYERS),  # of the hand that ended last
        ("key", "i8"),  # the hash of seed and match number that every deal comes from
        ("first_dealer", "i4"),
        ("hand_number", "i4"),
        ("last_hand", "i4"),
        ("over", "i4"),
        ("truncated", "i4"),
        ("target_score", "i4"),  # NONE without one
        ("turn_up", "i4"),
        ("hook_from", "i4"),  # the smallest hand that the hook applies in; NONE without a hook
        ("payoffs_start", "i4"),  # where its rules' payoffs begin among those of its batch
        ("schedule_length", "i4"),
        ("trumps_length", "i4"),
        ("schedule", "i1", MAX_HANDS),
        ("trumps", "i1", MAX_HANDS),
        _PAYOFF,
    ],
    align=True,
)

# Numba reads a record's fields as attributes, which a type checker can't follow.
TableRecord: TypeAlias = Any
ViewRecord: TypeAlias = Any
PublicRecord: TypeAlias = Any
"""A table or a view, used only for the fields that they share."""

Records: TypeAlias = NDArray[np.void]
Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Bools: TypeAlias = NDArray[np.bool_]
