"""The names of the features, and how each is scaled for the network.

A *flag* is 0 or 1. A *number* enters once divided by its `unit`, and once more for each of its
`steps`, as a ramp from 0 to 1 that ends there: a small network learns "exactly one higher card is
out" far sooner from steps than from a magnitude. Counts of unseen cards are per copy of the deck.
"""

from typing import NamedTuple

_LIMIT = 6.0
"""No scaled number goes past this, however odd the rules."""


class Number(NamedTuple):
    unit: float = 1.0
    steps: tuple[float, ...] = ()


class FeatureList(NamedTuple):
    flags: tuple[str, ...]
    numbers: dict[str, Number]

    @property
    def width(self) -> int:
        return len(self.columns)

    @property
    def columns(self) -> list[tuple[int, float, float, float, float]]:
        """For each input of a network: the value that it is from, its slope, offset and bounds."""
        columns = [(source, 1.0, 0.0, 0.0, 1.0) for source in range(len(self.flags))]
        for source, number in enumerate(self.numbers.values(), len(self.flags)):
            columns.append((source, 1 / number.unit, 0.0, -_LIMIT, _LIMIT))
            columns += [(source, 1.0, 1.0 - step, 0.0, 1.0) for step in number.steps]
        return columns


TABLE = FeatureList(
    flags=("bidding", "leading", "last", "dealer", "hook", "has_trump", "trump_led", "ruffed"),
    numbers={
        "players": Number(6, (3, 4, 5, 6)),
        "hand_size": Number(6),
        "held": Number(4, (2, 3, 4, 5)),
        "position": Number(),  # how far round the bidding or the trick has come
        "after": Number(4, (2, 3)),  # seats yet to bid or to play to this trick
        "need": Number(2, (0, 1, 2, 3)),
        "spare": Number(4, (0, 1, 2)),  # tricks that this seat can afford to lose
        "stake": Number(2),  # what making the bid is worth over missing it
        "overbid": Number(2, (-1, 0, 1, 2)),  # bids so far, less a fair share of the tricks
        "pressure": Number(2, (-1, 0, 1, 2)),  # tricks wanted by all, less the tricks left
        "dealt": Number(0.5),  # the share of unseen cards that opponents hold
        "trumps_held": Number(2, (1, 2, 3)),
        "trumps_unseen": Number(8),
        "trumps_out": Number(3),  # expected in opponents' hands
        "suits_held": Number(2),
        "suits": Number(4),
        "copies": Number(2),
        "per_trick": Number(0.2),  # points for a trick when the bid is missed
        "per_bid": Number(),  # how much more a higher made bid pays
    },
)

SEAT = FeatureList(
    flags=(
        *("me", "next", "previous", "dealer", "has_bid", "can_make", "bidding"),
        *("to_play", "leader", "winning", "void_in_trump", "void_in_led"),
    ),
    numbers={
        "distance": Number(),  # round the table from this seat
        "bid_order": Number(),
        "bid": Number(3, (1, 2, 3)),
        "bid_surplus": Number(1.5),  # over a fair share of the tricks
        "need": Number(2, (0, 1, 2, 3)),
        "spare": Number(4, (0, 1)),
        "stake": Number(2),
        "weight": Number(0.5),  # of its points in this seat's margin
        "voids": Number(2),
        "held": Number(4, (2,)),
        "overbid": Number(2, (0, 1)),
    },
)

PLAY = FeatureList(
    flags=(
        *("mine", "next", "previous", "to_play", "current", "trump", "lead", "last"),
        *("ruff", "discard", "took_lead", "won"),
    ),
    numbers={
        "strength": Number(),
        "above": Number(6, (1,)),  # unseen cards of its suit
        "below": Number(6, (1,)),
        "under": Number(),  # how far below the card that was winning, in the same suit
        "need_then": Number(2, (0, 1)),
        "need_now": Number(2, (1,)),
        "held_then": Number(5),
    },
)

VOID_GROUPS = ("wanting", "ducking", "wanting_after", "ducking_after", "ruffers_after", "next")
"""Sets of opponents; a card is told how many of each have shown void in its suit."""

CARD = FeatureList(
    flags=("trump", "legal", "follows", "beats", "bidding", "leading", "last", "has_trump"),
    numbers={
        "strength": Number(),
        "above": Number(6, (1, 2, 3, 4)),  # unseen cards of its suit
        "below": Number(6, (1, 2, 3)),
        "equal": Number(),
        "own_above": Number(2, (1,)),
        "own_below": Number(2, (1,)),
        "none_above": Number(),  # the chance that no opponent holds a higher one
        "none_below": Number(),
        "none_above_after": Number(),  # the same, of the seats yet to play to this trick
        "void": Number(),  # the chance that a given opponent has none of its suit
        "unruffed": Number(),  # that no seat yet to play can trump it
        "need": Number(2, (0, 1, 2)),
        "held": Number(4, (2, 3)),
        "after": Number(4),
        "dealt": Number(0.5),
        "pressure": Number(2),
        "trumps_held": Number(2),
        **{f"void_{group}": Number() for group in VOID_GROUPS},
    },
)

BID = FeatureList(
    flags=("dealer", "all"),
    numbers={
        "bid": Number(2, (1, 2, 3, 4, 5)),
        "share": Number(0.5),  # of the hand size
        "surplus": Number(1.5),  # over a fair share of the tricks
        "over_trumps": Number(2),  # the bid, less the trumps held
        "left": Number(3, (-1, 0, 1, 2, 3)),  # tricks that nobody would have bid for
        "made": Number(2),  # the payoffs
        "one_over": Number(),
        "one_under": Number(),
    },
)
