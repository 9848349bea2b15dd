"""From a batch of views to their features, by kernels: a row for each card, seat, play and bid."""

import functools
from typing import Any, NamedTuple

import numpy as np

from kachuful_agents.features import policy, winning
from kachuful_agents.features.facts import (
    BID_FACTS,
    CARD_FACTS,
    PLAY_FACTS,
    SEAT_FACTS,
    TABLE_FACTS,
    count_unseen,
    find_bid_facts,
    find_bid_of_seat,
    find_card_facts,
    find_match_facts,
    find_seat_facts,
    find_table_facts,
    find_trick_facts,
)
from kachuful_agents.features.notation import float_record
from kachuful_agents.features.policy import (
    bid_features,
    card_features,
    play_features,
    seat_features,
    table_features,
)
from kachuful_agents.features.stakes import find_outcomes, find_prospects, weigh_standings
from kachuful_agents.features.units import point_scale
from kachuful_agents.features.winning import (
    OUTCOMES,
    PROSPECT,
    STANDING,
    match_features,
    reward_weight,
    rival_features,
)
from kachuful_env.engine import (
    CPU,
    MAX_PLAYERS,
    MAX_RANKS,
    MAX_SUITS,
    MOVES,
    NONE,
    Bools,
    Device,
    Floats,
    Ints,
    Records,
    each,
    is_bidding,
    legal_bids,
    legal_moves,
    parallel_kernel,
    scratch,
    slots_following,
    subkernel,
    suit_of,
)

CARDS, SEATS, PLAYS, BIDS = range(4)
"""The kinds of token."""

_LISTS = (policy.TABLE, policy.CARD, policy.SEAT, policy.PLAY, policy.BID)
_RECORDS = [float_record(listed.names) for listed in _LISTS]
_MATCH = float_record(winning.MATCH_FEATURES)
_RIVAL = float_record(winning.RIVAL_FEATURES)
_STRENGTHS = MAX_RANKS + 1


class Description(NamedTuple):
    """The features of views whose seats are to move, in arrays of the device that was asked for."""

    table: Any
    """`[views, features]`."""
    legal: Any
    """`[views, MOVES]`: the legal bids while bidding, else the legal slots."""
    counts: Any
    """`[kinds, views]`: how many tokens of each kind. The bids are the legal ones."""
    first: Any
    """`[kinds, views]`: where those begin."""
    features: list[Any]
    """By kind, `[tokens, features]`."""
    places: list[Any]
    """By kind, `[3, tokens]`: each token's view; its slot, seat or bid; and its suit or lead."""


class Stakes(NamedTuple):
    """What the hand's outcomes are worth to the seat that moves, in units of a small made bid."""

    match: Any
    """`[views, features]`: its standing."""
    own: Any
    """`[views, 3, OUTCOMES]`, of the bid that it has made: whether the outcome is possible, its
    points, and the reward for what it does to the chance of winning. Zeros while it is to bid."""
    rivals: Any
    """`[seat tokens, features]`."""
    weights: Any
    """`[seat tokens]`: what the seat's points count in the reward."""
    bids: Any
    """`[bid tokens, 3, OUTCOMES]`: as `own`, for each legal bid."""


def describe(views: Records, relative: bool, device: Device = CPU) -> Description:
    """`relative` picks the scale of points. The device's arrays must have `cumsum`."""
    legal = device.zeros((len(views), MOVES), np.bool_)
    counts = device.empty((4, len(views)), np.int64)
    _count_tokens(views, device.borrow(legal), device.borrow(counts))
    ends = counts.cumsum(1)
    first = ends - counts
    totals = ends[:, -1].tolist()

    unscaled = [
        device.empty((rows, len(listed.names)), np.float32)
        for rows, listed in zip([len(views), *totals], _LISTS, strict=True)
    ]
    _fill_unscaled(views, relative, device.borrow(first), *map(device.borrow, unscaled, _RECORDS))
    places = [device.empty((3, rows), np.int64) for rows in totals]
    _fill_places(views, device.borrow(first), *map(device.borrow, places))
    table, *features = (_scaled(part, kind, device) for kind, part in enumerate(unscaled))
    return Description(table, legal, counts, first, features, places)


def describe_stakes(
    views: Records, described: Description, standings: bool, device: Device = CPU
) -> Stakes:
    """Without `standings`, or for a view that gives none, the reward is the margin."""
    seats = len(described.features[SEATS])
    match = device.empty((len(views), len(winning.MATCH_FEATURES)), np.float32)
    rivals = device.empty((seats, len(winning.RIVAL_FEATURES)), np.float32)
    weights = device.empty(seats, np.float32)
    outcomes = device.zeros((len(views) + len(described.features[BIDS]), 3, OUTCOMES), np.float32)
    records = device.borrow(match, _MATCH), device.borrow(rivals, _RIVAL)
    _fill_stakes(
        views, standings, *records, *map(device.borrow, (described.first, weights, outcomes))
    )
    return Stakes(match, outcomes[: len(views)], rivals, weights, outcomes[len(views) :])


def _scaled(unscaled: Any, kind: int, device: Device) -> Any:
    columns = _columns(kind, device)  # type: ignore[arg-type]  # every device is hashable
    inputs = device.empty((len(unscaled), len(columns[0])), np.float32)
    _scale(*map(device.borrow, (unscaled, inputs, *columns)))
    return inputs


@functools.cache
def _columns(kind: int, device: Device) -> list[Any]:
    source, *rest = np.array(_LISTS[kind].columns, np.float32).T.copy()
    return list(map(device.put, (source.astype(np.int32), *rest)))


@parallel_kernel
def _scale(
    unscaled: Floats,
    inputs: Floats,
    source: Ints,
    slope: Floats,
    offset: Floats,
    low: Floats,
    high: Floats,
) -> None:
    for row in each(len(unscaled)):
        for at in range(len(source)):
            inputs[row, at] = unscaled[row, np.uint32(source[at])]
        for at in range(len(source)):  # apart, so that this loop is vectorised
            inputs[row, at] = min(max(inputs[row, at] * slope[at] + offset[at], low[at]), high[at])


@parallel_kernel
def _count_tokens(views: Records, legal: Bools, counts: Ints) -> None:
    for row in each(len(views)):
        view = views[row]
        moves = legal_moves(view, view.hand)
        choices = 0
        for move in range(view.hand_size + 1):
            legal[row, move] = moves >> move & 1
            choices += moves >> move & 1
        counts[CARDS, row] = view.held[view.seat]
        counts[SEATS, row] = view.players
        counts[PLAYS, row] = view.play_count
        counts[BIDS, row] = choices if is_bidding(view) else 0


@parallel_kernel
def _fill_unscaled(
    views: Records,
    relative: bool,
    first: Ints,
    tables: Records,
    cards: Records,
    seats: Records,
    plays: Records,
    bids: Records,
) -> None:
    below = scratch((MAX_SUITS, _STRENGTHS), np.int32)
    taken = scratch(MAX_PLAYERS, np.int32)
    table = scratch(1, TABLE_FACTS)
    card = scratch(1, CARD_FACTS)
    seated = scratch(1, SEAT_FACTS)
    played = scratch(MAX_PLAYERS, PLAY_FACTS)
    offered = scratch(1, BID_FACTS)
    for row in each(len(views)):
        view = views[row]
        scale = point_scale(view, relative)
        count_unseen(view, below)
        find_table_facts(view, below, scale, table[0])
        table_features(table[0], tables[row])

        # Plain follow-suit under any rules, since a bot file is told of no other duty.
        playable = 0 if is_bidding(view) else slots_following(view, view.seat, view.hand, view.led)
        for slot in range(view.held[view.seat]):
            find_card_facts(view, slot, playable, below, card[0])
            card_features(table[0], card[0], cards[first[CARDS, row] + slot])

        for seat in range(view.players):
            find_seat_facts(view, seat, scale, seated[0])
            seat_features(table[0], seated[0], seats[first[SEATS, row] + seat])
            taken[seat] = 0

        for trick in range((view.play_count + view.players - 1) // view.players):
            lead = first[PLAYS, row] + trick * view.players
            for position in range(find_trick_facts(view, trick, below, taken, played)):
                play_features(table[0], played[position], plays[lead + position])

        token = first[BIDS, row]
        for bid in range(view.hand_size + 1 if is_bidding(view) else 0):
            if legal_bids(view) >> bid & 1:
                find_bid_facts(view, bid, scale, offered[0])
                bid_features(table[0], offered[0], bids[token])
                token += 1


@parallel_kernel
def _fill_places(
    views: Records, first: Ints, cards: Ints, seats: Ints, plays: Ints, bids: Ints
) -> None:
    for row in each(len(views)):
        view = views[row]
        for slot in range(view.held[view.seat]):
            _place(cards, first[CARDS, row] + slot, row, slot, suit_of(view.hand[slot]))
        for seat in range(view.players):
            _place(seats, first[SEATS, row] + seat, row, seat, seat)
        for play in range(view.play_count):
            led = suit_of(view.plays[play - play % view.players])
            _place(plays, first[PLAYS, row] + play, row, view.play_seats[play], led)
        token = first[BIDS, row]
        for bid in range(view.hand_size + 1 if is_bidding(view) else 0):
            if legal_bids(view) >> bid & 1:
                _place(bids, token, row, bid, bid)
                token += 1


@subkernel
def _place(places: Ints, token: int, view: int, place: int, suit: int) -> None:
    places[0, token] = view
    places[1, token] = place
    places[2, token] = suit


@parallel_kernel
def _fill_stakes(
    views: Records,
    standings: bool,
    matches: Records,
    rivals: Records,
    first: Ints,
    weights: Floats,
    outcomes: Floats,
) -> None:
    """`outcomes` has a row for each view's own bid, and after those one for each bid token."""
    table = scratch(1, TABLE_FACTS)
    seated = scratch(1, SEAT_FACTS)
    prospects = scratch(MAX_PLAYERS, PROSPECT)
    standing = scratch(1, STANDING)
    for row in each(len(views)):
        view = views[row]
        scale = point_scale(view, True)
        find_match_facts(view, scale, table[0])
        find_bid_of_seat(view, view.seat, scale, table[0])
        table[0].held = view.held[view.seat]
        find_prospects(view, table[0], scale, seated[0], prospects)

        bids = legal_bids(view) if is_bidding(view) else 1 << view.bids[view.seat]
        start = end = len(views) + first[BIDS, row] if is_bidding(view) else row
        for bid in range(view.hand_size + 1):
            if bids >> bid & 1:
                find_outcomes(view, table[0], bid, scale, outcomes[end])
                end += 1

        now = standing[0]
        now.known = now.if_made = now.if_missed = now.at_stake = 0
        if standings and view.hands_left != NONE:
            weigh_standings(view, prospects, outcomes[start:end], now)
        match_features(table[0], prospects[view.seat], now, matches[row])
        for seat in range(view.players):
            token = first[SEATS, row] + seat
            weights[token] = reward_weight(now, prospects[seat])
            rival_features(prospects[view.seat], now, prospects[seat], rivals[token])
