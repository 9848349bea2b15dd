"""What the critic alone is told: the position after a move, hidden cards included."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from kachuful_agents.features import Scale, float_record, payoff, point_scale
from kachuful_agents.search import COUNT, CountRecord, count_cards, expected_tricks, play_out
from kachuful_env import BatchEnv
from kachuful_env.engine import (
    MAX_PLAYERS,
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
    each,
    fill_view,
    is_bidding,
    is_played_out,
    kernel,
    legal_slots,
    mix,
    next_seat,
    parallel_kernel,
    scratch,
    strength_of,
    subkernel,
    suit_of,
)
from kachuful_env.envs import table_records
from kachuful_train.features.arrays import as_array, as_records, as_tensor
from kachuful_train.features.tokens import starts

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
_SEAT_ROW = float_record(AFTERSTATE_FEATURES)
_SeatRow = Any


def describe_afterstates(
    env: BatchEnv,
    rows: Tensor,
    moves: Tensor,
    players: Tensor,
    playouts: int,
    relative: bool = False,
) -> tuple[Tensor, Tensor]:
    """Try a move at each of `rows`, which may repeat and seat `players`, changing no table.

    Moves at one table share their playouts' chance, so that their differences are not noise.

    Returns:
        `[the seats of every afterstate, AFTERSTATE_FEATURES]`, with points on `point_scale`, and
        for each afterstate whether the hand is over, so that the feature `points` is exact.
    """
    features = torch.zeros(int(players.sum()), len(AFTERSTATE_FEATURES), device=rows.device)
    ended = torch.empty_like(rows, dtype=torch.bool)
    arrays = map(as_array, (rows, moves, starts(players), ended))
    _describe(table_records(env), playouts, relative, as_records(features, _SEAT_ROW), *arrays)
    return features, ended


def final_results(env: BatchEnv, relative: bool) -> tuple[Tensor, Tensor]:
    """For every seat of finished hands, its points on `point_scale`, and tricks less bid."""
    players = as_tensor(env.players)
    results = torch.empty(2, int(players.sum()), device=players.device)
    _fill_final(table_records(env), relative, as_array(starts(players)), as_array(results))
    return results[0], results[1]


def point_unit(env: BatchEnv) -> float:
    """Of the first table."""
    return _first_unit(table_records(env))


@kernel
def _first_unit(tables: Records) -> float:
    return point_scale(tables[0], False).unit


@parallel_kernel
def _fill_final(tables: Records, relative: bool, first: Ints, results: Floats) -> None:
    for row in each(len(tables)):
        table = tables[row]
        scale = point_scale(tables[row], relative)
        for seat in range(table.players):
            bid = table.bids[seat]
            taken = table.tricks[seat]
            results[0, first[row] + seat] = payoff(table, bid, taken, scale)
            results[1, first[row] + seat] = taken - bid


@parallel_kernel
def _describe(
    tables: Records,
    playouts: int,
    relative: bool,
    features: Records,
    rows: Ints,
    moves: Ints,
    firsts: Ints,
    ended: Bools,
) -> None:
    views = scratch(1, VIEW)
    counts = scratch(1, COUNT)
    tried = scratch(2, TABLE)
    held = scratch((MAX_PLAYERS, MAX_SUITS), np.int32)
    for index in each(len(rows)):
        row = rows[index]
        first = firsts[index]
        after = tried[0]
        count = counts[0]
        copy_hand(tables[row], after)
        apply_through_forced(after, moves[index])
        ended[index] = is_played_out(after)
        fill_view(after, after.turn, views[0])
        count_cards(views[0], count)
        scale = point_scale(after, relative)
        times = 1 if ended[index] else playouts
        for playout in range(times):
            copy_hand(after, tried[1])
            play_out(tried[1], count, mix(tables[row].key, playout))
            for seat in range(after.players):
                _add_playout(after, tried[1], seat, scale, 1 / times, features[first + seat])
        _mark_held(after, held)
        for seat in range(after.players):
            _describe_cards(after, count, seat, held, features[first + seat])
            _describe_public(after, seat, scale, features[first + seat])


@subkernel
def _add_playout(
    table: TableRecord, end: TableRecord, seat: int, scale: Scale, share: float, out: _SeatRow
) -> None:
    bid = end.bids[seat]
    taken = end.tricks[seat]
    out.points += share * payoff(table, bid, taken, scale)
    out.made += share * (taken == bid)
    out.over += share * (taken > bid)
    out.near += share * (abs(taken - bid) == 1)
    out.tricks += share * (taken - table.tricks[seat]) / 2
    out.surplus += share * (taken - bid)


@subkernel
def _mark_held(table: TableRecord, held: Ints) -> None:
    """For each seat and suit, a bit for each strength that it holds."""
    for seat in range(table.players):
        for suit in range(MAX_SUITS):
            held[seat, suit] = 0
        for slot in range(table.held[seat]):
            card = table.hands[seat, slot]
            held[seat, suit_of(card)] |= 1 << strength_of(card)


@subkernel
def _describe_cards(
    table: TableRecord, count: CountRecord, seat: int, held: Ints, out: _SeatRow
) -> None:
    out.estimate = expected_tricks(table, count, seat) / 2
    hand = table.hands[seat]
    legal = legal_slots(table, seat, hand) if table.trick_count else 0
    for slot in range(table.held[seat]):
        suit = suit_of(hand[slot])
        strength = strength_of(hand[slot])
        opposed = 0
        for other in range(table.players):
            opposed |= held[other, suit] * (other != seat)
        # Products and not branches, since no processor could guess them.
        is_trump = suit == table.trump
        is_side = suit != table.trump
        contested = opposed != 0
        is_top = opposed >> strength == 0
        is_bottom = opposed & ((2 << strength) - 1) == 0
        out.trumps += is_trump / 2
        out.top_trumps += is_trump & is_top
        out.top_cards += is_side & contested & is_top
        out.bottom_cards += (contested & is_bottom) / 2
        out.lone_cards += is_side & (opposed == 0)
        playable = legal >> slot & 1 != 0
        wins = beats(hand[slot], table.best, table.trump)
        out.can_win = max(out.can_win, 1.0 * (playable & wins))
        out.can_lose = max(out.can_lose, 1.0 * (playable & (not wins)))


@subkernel
def _describe_public(table: TableRecord, seat: int, scale: Scale, out: _SeatRow) -> None:
    left = table.held[table.turn]
    bid = table.bids[seat]
    if bid != NONE:
        need = bid - table.tricks[seat]
        out.has_bid = 1
        out.bid = bid / 2
        out.need = need / 2
        out.needs_none = need == 0
        out.needs_one = need == 1
        out.needs_all = need == left
        out.has_missed = need < 0 or need > left
        out.stake = (1 - out.has_missed) * payoff(table, bid, bid, scale) / 2
        out.banked = payoff(table, bid, table.tricks[seat], scale) / 2
    out.to_move = seat == table.turn
    out.moved_last = next_seat(table, seat) == table.turn
    out.to_lead = seat == table.turn and table.trick_count == 0
    out.has_played = table.held[seat] < left
    out.winning = seat == table.winner
    out.dealer = seat == table.dealer
    out.bidding = is_bidding(table)
    out.left = left / 4
    out.ending = left <= 2
    out.share = 2 / table.players
    out.hook = table.hook
    out.has_trump = table.trump != NONE
    out.per_trick = 4 * payoff(table, 0, 1, scale)
    if not is_bidding(table):
        out.pressure = -left / 2
        for other in range(table.players):
            out.pressure += max(table.bids[other] - table.tricks[other], 0) / 2
