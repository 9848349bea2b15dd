"""What the critic alone is told: the position after a move, hidden cards included."""

from typing import Any, NamedTuple

import numpy as np

from kachuful_agents.search import COUNT, CountRecord, count_cards, expected_tricks, play_out
from kachuful_env import BatchEnv
from kachuful_env.engine import (
    MAX_RANKS,
    MAX_SUITS,
    NONE,
    TABLE,
    VIEW,
    Bools,
    Floats,
    Ints,
    Records,
    TableRecord,
    apply_through_forced,
    beats,
    copy_hand,
    fill_view,
    is_bidding,
    is_played_out,
    kernel,
    mix,
    points,
    strength_of,
    subkernel,
    suit_of,
)
from kachuful_env.envs import table_records

AFTERSTATE_FEATURES = (
    # Means over quick playouts of the real deal.
    "points",
    "made",
    "over",
    "near",  # missed by exactly one
    "tricks",  # from here on
    "surplus",  # tricks less the bid
    # The cards that the seat holds.
    "estimate",  # its tricks as a card counter would guess them
    "trumps",
    "top_trumps",  # above every opponent's
    "top_cards",  # the same, in the other suits
    "bottom_cards",  # below every opponent's, in a suit that one of them holds
    "lone_cards",  # of a side suit that no opponent holds
    "can_win",  # the trick so far, with a card that it may play
    "can_lose",
    # What everyone knows of it.
    "has_bid",
    "bid",
    "need",
    "needs_none",
    "needs_one",
    "needs_all",
    "has_missed",
    "stake",  # the points for making its bid, while it still can
    "banked",  # its points if it took no more tricks
    "to_move",
    "to_lead",
    "moved_last",
    "has_played",
    "winning",
    "dealer",
    # And of the table.
    "bidding",
    "left",
    "ending",
    "pressure",  # tricks wanted by all, less the tricks left
    "share",  # one over the players
    "hook",
    "has_trump",
    "per_trick",
)
_SEAT_ROW = np.dtype([(name, "f4") for name in AFTERSTATE_FEATURES])
_SeatRow = Any


class Afterstates(NamedTuple):
    """The positions that moves would lead to. Points are in units of `point_units`."""

    features: Floats
    """`[the seats of every position, AFTERSTATE_FEATURES]`."""
    ended: Bools
    """`[positions]`: the hand is played out, so that the feature `points` is exact."""


def describe_afterstates(env: BatchEnv, rows: Ints, moves: Ints, playouts: int) -> Afterstates:
    """Try a move at each of `rows` (which may repeat), changing no table.

    Moves at one table share their playouts' chance, so that their differences are not noise.
    """
    features = np.zeros((env.players[rows].sum(), len(AFTERSTATE_FEATURES)), np.float32)
    ended = np.zeros(len(rows), np.bool_)
    _describe_afterstates(
        table_records(env), rows, moves, playouts, features.view(_SEAT_ROW)[:, 0], ended
    )
    return Afterstates(features, ended)


def point_units(env: BatchEnv) -> Floats:
    """For each table, the size of a small bid's points: 11 under the named scorings, or nearly."""
    units = np.empty(len(env))
    _fill_units(table_records(env), units)
    return units


@subkernel
def _unit(table: TableRecord) -> int:
    made = max(abs(points(table, 0, 0)), abs(points(table, 1, 1)))
    return max(made, abs(points(table, 0, 1)), abs(points(table, 1, 0)), 1)


@kernel
def _fill_units(tables: Records, units: Floats) -> None:
    for row in range(len(tables)):
        units[row] = _unit(tables[row])


@kernel
def _describe_afterstates(
    tables: Records, rows: Ints, moves: Ints, playouts: int, features: Records, ended: Bools
) -> None:
    views, counts, scratch = np.empty(1, VIEW), np.empty(1, COUNT), np.empty(2, TABLE)
    highest, lowest = np.empty(MAX_SUITS, np.int64), np.empty(MAX_SUITS, np.int64)
    first = 0
    for index, row in enumerate(rows):
        after, count = scratch[0], counts[0]
        copy_hand(tables[row], after)
        apply_through_forced(after, moves[index])
        ended[index] = is_played_out(after)
        fill_view(after, after.turn, views[0])
        count_cards(views[0], count)
        times = 1 if ended[index] else playouts
        for playout in range(times):
            copy_hand(after, scratch[1])
            play_out(scratch[1], count, mix(tables[row].key, playout))
            for seat in range(after.players):
                _add_playout(after, scratch[1], seat, 1 / times, features[first + seat])
        for seat in range(after.players):
            _opponents_range(after, seat, highest, lowest)
            _describe_cards(after, count, seat, highest, lowest, features[first + seat])
            _describe_public(after, seat, features[first + seat])
        first += after.players


@subkernel
def _add_playout(
    table: TableRecord, end: TableRecord, seat: int, share: float, out: _SeatRow
) -> None:
    bid, taken = end.bids[seat], end.tricks[seat]
    out.points += share * points(table, bid, taken) / _unit(table)
    out.made += share * (taken == bid)
    out.over += share * (taken > bid)
    out.near += share * (abs(taken - bid) == 1)
    out.tricks += share * (taken - table.tricks[seat]) / 2
    out.surplus += share * (taken - bid)


@subkernel
def _opponents_range(table: TableRecord, seat: int, highest: Ints, lowest: Ints) -> None:
    for suit in range(table.suits):
        highest[suit], lowest[suit] = NONE, MAX_RANKS
    for other in range(table.players):
        for slot in range(table.held[other] if other != seat else 0):
            card = table.hands[other, slot]
            highest[suit_of(card)] = max(highest[suit_of(card)], strength_of(card))
            lowest[suit_of(card)] = min(lowest[suit_of(card)], strength_of(card))


@subkernel
def _describe_cards(
    table: TableRecord, count: CountRecord, seat: int, highest: Ints, lowest: Ints, out: _SeatRow
) -> None:
    out.estimate = expected_tricks(table, count, seat) / 2
    hand, follows = table.hands[seat], False
    for slot in range(table.held[seat]):
        follows |= suit_of(hand[slot]) == table.led
    for slot in range(table.held[seat]):
        suit, strength = suit_of(hand[slot]), strength_of(hand[slot])
        is_trump, contested = suit == table.trump, highest[suit] != NONE
        out.trumps += is_trump / 2
        out.top_trumps += is_trump and strength > highest[suit]
        out.top_cards += not is_trump and contested and strength > highest[suit]
        out.bottom_cards += (contested and strength < lowest[suit]) / 2
        out.lone_cards += not is_trump and not contested
        if table.trick_count and (suit == table.led or not follows):
            wins = beats(hand[slot], table.best, table.trump)
            out.can_win, out.can_lose = max(out.can_win, wins), max(out.can_lose, not wins)


@subkernel
def _describe_public(table: TableRecord, seat: int, out: _SeatRow) -> None:
    left, unit, bid = table.held[table.turn], _unit(table), table.bids[seat]
    if bid != NONE:
        need = bid - table.tricks[seat]
        out.has_bid, out.bid, out.need = 1, bid / 2, need / 2
        out.needs_none, out.needs_one, out.needs_all = need == 0, need == 1, need == left
        out.has_missed = need < 0 or need > left
        out.stake = (1 - out.has_missed) * points(table, bid, bid) / unit / 2
        out.banked = points(table, bid, table.tricks[seat]) / unit / 2
    out.to_move, out.moved_last = seat == table.turn, (seat + 1) % table.players == table.turn
    out.to_lead = seat == table.turn and table.trick_count == 0
    out.has_played, out.winning = table.held[seat] < left, seat == table.winner
    out.dealer, out.bidding = seat == table.dealer, is_bidding(table)
    out.left, out.ending, out.share = left / 4, left <= 2, 2 / table.players
    out.hook, out.has_trump = table.hook, table.trump != NONE
    out.per_trick = 4 * points(table, 0, 1) / unit
    if not is_bidding(table):
        out.pressure = -left / 2
        for other in range(table.players):
            out.pressure += max(table.bids[other] - table.tricks[other], 0) / 2
