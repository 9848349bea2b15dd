"""What the policy is told of a view: each feature's name, formula and scale, on one line.

Nothing here knows the deck, the table size or the scoring: each is described relative to the
position, so one network plays them all. Counts of unseen cards are per copy of the deck. The same
lines serve training, search and the bot file; `notation` says what they may use.
"""

import math
from typing import Any

from kachuful_agents.features.facts import (
    BID_FACTS,
    CARD_FACTS,
    PLAY_FACTS,
    SEAT_FACTS,
    TABLE_FACTS,
)
from kachuful_agents.features.notation import Facts, features_of, scaled, where
from kachuful_env.engine import NONE, subkernel

_LEAST_CHANCE = 0.02
"""Of an unseen card lying elsewhere."""


@subkernel
def table_features(table: Facts, out: Facts) -> None:
    out.bidding = _is_bidding(table)
    out.leading = _is_leading(table)
    out.last = _seats_after(table) == 0
    out.dealer = table.seat == table.dealer
    out.hook = table.hook
    out.has_trump = table.trump > NONE
    out.trump_led = (table.trump > NONE) * (table.led == table.trump)
    out.ruffed = 1 - (table.best_suit == table.led)
    out.players = scaled(table.players, 6, (3, 4, 5, 6))
    out.hand_size = scaled(table.size, 6)
    out.held = scaled(table.held, 4, (2, 3, 4, 5))
    out.position = scaled(1 - _seats_after(table) / (table.players - 1))
    out.after = scaled(_seats_after(table), 4, (2, 3))
    out.need = scaled(_need(table), 2, (0, 1, 2, 3))
    out.spare = scaled(table.held - _need(table), 4, (0, 1, 2))  # tricks that it can afford to lose
    out.stake = scaled(_stake(table, table), 2)
    out.overbid = scaled(_overbid(table), 2, (-1, 0, 1, 2))
    out.pressure = scaled(_pressure(table), 2, (-1, 0, 1, 2))
    out.dealt = scaled(_dealt(table), 0.5)
    out.trumps_held = scaled(table.trumps_held, 2, (1, 2, 3))
    out.trumps_unseen = scaled(table.trumps_unseen / table.copies, 8)
    out.trumps_out = scaled(table.trumps_unseen * _dealt(table), 3)  # expected in opponents' hands
    out.suits_held = scaled(table.suits_held, 2)
    out.suits = scaled(table.suits, 4)
    out.copies = scaled(table.copies, 2)
    out.per_trick = scaled(table.zero_over, 0.2)  # points for a trick when the bid is missed
    out.per_bid = scaled((table.all_made - table.zero_made) / table.size)


@subkernel
def seat_features(table: Facts, seat: Facts, out: Facts) -> None:
    distance = distance_to(table, seat)
    has_bid = seat.bid > NONE
    out.me = distance == 0
    out.next = distance == 1
    out.previous = distance == table.players - 1
    out.dealer = seat.seat == table.dealer
    out.has_bid = has_bid
    out.can_make = _can_make(table, seat)
    out.bidding = _is_bidding(table)
    out.to_play = is_to_play(table, seat)
    out.leader = distance == where(table.in_trick > 0, table.players - table.in_trick, 0)
    out.winning = seat.winning
    out.void_in_trump = seat.void_in_trump
    out.void_in_led = seat.void_in_led
    out.distance = scaled(distance / table.players)
    out.bid_order = scaled(1 - _steps(table, seat.seat, table.dealer) / (table.players - 1))
    out.bid = scaled(max(seat.bid, 0), 3, (1, 2, 3))
    out.bid_surplus = scaled(has_bid * (seat.bid - _fair_share(table)), 1.5)
    out.need = scaled(_need(seat), 2, (0, 1, 2, 3))
    out.spare = scaled(table.held - _need(seat), 4, (0, 1))
    out.stake = scaled(_stake(table, seat), 2)
    out.weight = scaled(1 / (table.players - 1), 0.5)  # of its points in the mover's margin
    out.voids = scaled(seat.voids, 2)
    out.held = scaled(table.held, 4, (2,))
    out.overbid = scaled(_overbid(table), 2, (0, 1))


@subkernel
def play_features(table: Facts, play: Facts, out: Facts) -> None:
    distance = distance_to(table, play)
    is_trump = play.suit == table.trump
    follows = play.suit == play.led
    out.mine = distance == 0
    out.next = distance == 1
    out.previous = distance == table.players - 1
    out.to_play = is_to_play(table, play)
    out.current = (play.trick + 1) * table.players > table.played
    out.trump = is_trump
    out.lead = play.position == 0
    out.last = play.position == table.players - 1
    out.ruff = (1 - follows) * is_trump
    out.discard = (1 - follows) * (1 - is_trump)
    out.took_lead = play.took_lead
    out.won = play.won
    out.strength = scaled((play.strength + 1) / table.ranks)
    out.above = scaled(play.above / table.copies, 6, (1,))
    out.below = scaled(play.below / table.copies, 6, (1,))
    out.under = scaled(play.under / table.ranks)
    out.need_then = scaled(play.bid - play.taken_before, 2, (0, 1))
    out.need_now = scaled(play.bid - play.taken, 2, (1,))
    out.held_then = scaled(table.size - play.trick, 5)


@subkernel
def card_features(table: Facts, card: Facts, out: Facts) -> None:
    # The cards of the opponents who may have its suit: those yet to play, and all of them.
    void_after = card.void_wanting_after + card.void_ducking_after
    void_before = card.void_wanting + card.void_ducking - void_after
    cards_after = (table.players - 1 - table.in_trick - void_after) * table.held
    cards = cards_after + (table.in_trick - void_before) * (table.held - 1)

    # The chances that one opponent has none of its suit, and that it can trump it too.
    is_trump = card.suit == table.trump
    void = _absent(table, table.held) ** (card.above + card.equal + card.below)
    ruffs = void * (1 - _absent(table, table.held) ** table.trumps_unseen) * (1 - is_trump)

    out.trump = is_trump
    out.legal = card.legal
    out.follows = card.suit == table.led
    out.beats = card.takes_lead * (table.in_trick > 0)
    out.bidding = _is_bidding(table)
    out.leading = _is_leading(table)
    out.last = _seats_after(table) == 0
    out.has_trump = table.trump > NONE
    out.strength = scaled((card.strength + 1) / table.ranks)
    out.above = scaled(card.above / table.copies, 6, (1, 2, 3, 4))
    out.below = scaled(card.below / table.copies, 6, (1, 2, 3))
    out.equal = scaled(card.equal)
    out.own_above = scaled(card.own_above, 2, (1,))
    out.own_below = scaled(card.own_below, 2, (1,))
    out.none_above = scaled(_absent(table, cards) ** card.above)  # that no opponent has one
    out.none_below = scaled(_absent(table, cards) ** card.below)
    out.none_above_after = scaled(_absent(table, cards_after) ** card.above)
    out.void = scaled(void)
    out.unruffed = scaled(math.exp(-ruffs * (cards_after / table.held)))  # by all yet to play
    out.need = scaled(_need(table), 2, (0, 1, 2))
    out.held = scaled(table.held, 4, (2, 3))
    out.after = scaled(_seats_after(table), 4)
    out.dealt = scaled(_dealt(table), 0.5)
    out.pressure = scaled(_pressure(table), 2)
    out.trumps_held = scaled(table.trumps_held, 2)
    out.void_wanting = scaled(card.void_wanting)
    out.void_ducking = scaled(card.void_ducking)
    out.void_wanting_after = scaled(card.void_wanting_after)
    out.void_ducking_after = scaled(card.void_ducking_after)
    out.void_ruffers_after = scaled(card.void_ruffers_after)
    out.void_next = scaled(card.void_next)


@subkernel
def bid_features(table: Facts, bid: Facts, out: Facts) -> None:
    out.dealer = table.seat == table.dealer
    out.all = bid.bid == table.size
    out.bid = scaled(bid.bid, 2, (1, 2, 3, 4, 5))
    out.share = scaled(bid.bid / table.size, 0.5)
    out.surplus = scaled(bid.bid - _fair_share(table), 1.5)
    out.over_trumps = scaled(bid.bid - table.trumps_held, 2)
    out.left = scaled(table.size - table.bid_total - bid.bid, 3, (-1, 0, 1, 2, 3))  # not bid for
    out.made = scaled(bid.made, 2)
    out.one_over = scaled(bid.one_over)
    out.one_under = scaled(bid.one_under)


@subkernel
def distance_to(table: Facts, seat: Facts) -> Any:
    """Round the table from the seat to move."""
    return _steps(table, table.seat, seat.seat)


@subkernel
def is_to_play(table: Facts, seat: Facts) -> Any:
    """Whether the seat has yet to play to this trick."""
    return distance_to(table, seat) < table.players - table.in_trick


@subkernel
def _steps(table: Facts, start: Any, end: Any) -> Any:
    return end - start + (end < start) * table.players


@subkernel
def _is_bidding(table: Facts) -> Any:
    return table.bid_count < table.players


@subkernel
def _is_leading(table: Facts) -> Any:
    return table.bid_count - table.in_trick == table.players


@subkernel
def _seats_after(table: Facts) -> Any:
    """Those yet to bid, or to play to this trick."""
    return table.players - 1 - where(_is_bidding(table), table.bid_count, table.in_trick)


@subkernel
def _need(seat: Facts) -> Any:
    return max(seat.bid, 0) - seat.taken


@subkernel
def _can_make(table: Facts, seat: Facts) -> Any:
    return (seat.bid >= seat.taken) * (seat.bid <= seat.taken + table.held)


@subkernel
def _stake(table: Facts, seat: Facts) -> Any:
    """What making its bid is worth over missing it, while it still can."""
    return _can_make(table, seat) * (seat.made - seat.one_under)


@subkernel
def _fair_share(table: Facts) -> Any:
    return table.size / table.players


@subkernel
def _overbid(table: Facts) -> Any:
    """The bids so far, less their seats' fair share of the tricks."""
    return table.bid_total - table.bid_count * _fair_share(table)


@subkernel
def _pressure(table: Facts) -> Any:
    """The tricks that all seats want, less the tricks left."""
    return table.wanted + (table.players - table.bid_count) * _fair_share(table) - table.held


@subkernel
def _unseen(table: Facts) -> Any:
    deck = table.suits * table.ranks * table.copies
    return max(deck - table.held - table.played - table.has_turn_up, 1)


@subkernel
def _dealt(table: Facts) -> Any:
    """The share of the unseen cards that opponents hold."""
    return ((table.players - 1) * table.held - table.in_trick) / _unseen(table)


@subkernel
def _absent(table: Facts, cards: Any) -> Any:
    """The chance that a given unseen card is not among so many of them."""
    return max(1 - cards / _unseen(table), _LEAST_CHANCE)


TABLE = features_of(table_features, TABLE_FACTS)
SEAT = features_of(seat_features, TABLE_FACTS, SEAT_FACTS)
PLAY = features_of(play_features, TABLE_FACTS, PLAY_FACTS)
CARD = features_of(card_features, TABLE_FACTS, CARD_FACTS)
BID = features_of(bid_features, TABLE_FACTS, BID_FACTS)
