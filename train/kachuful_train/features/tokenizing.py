"""From a batch of views to `Tokens`, by kernels. A bot file works out the same in its graph."""

import functools
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from kachuful_env import ViewBatch
from kachuful_env.engine import (
    MAX_PLAYERS,
    MAX_RANKS,
    MAX_SUITS,
    MOVES,
    Bools,
    Floats,
    Ints,
    Records,
    each,
    is_bidding,
    legal_moves,
    parallel_kernel,
    scratch,
    subkernel,
    suit_of,
)
from kachuful_train.features.arrays import as_array, as_records, as_view_records, float_record
from kachuful_train.features.feature_list import BID, CARD, PLAY, SEAT, TABLE
from kachuful_train.features.stakes import stakes_of
from kachuful_train.features.tokens import Group, Tokens
from kachuful_train.features.units import point_scale
from kachuful_train.features.values import (
    bid_values,
    card_values,
    count_unseen,
    play_values,
    seat_values,
    table_values,
)

_LISTS = (TABLE, CARD, SEAT, PLAY, BID)
_RECORDS = [float_record((*kind.flags, *kind.numbers)) for kind in _LISTS]
_CARDS, _SEATS, _PLAYS, _BIDS = range(4)
_STRENGTHS = MAX_RANKS + 1


class _Columns(NamedTuple):
    """For each input of a network: the value that it comes from, and how that is scaled."""

    source: Tensor
    slope: Tensor
    offset: Tensor
    low: Tensor
    high: Tensor


def tokens_of(
    views: ViewBatch, device: torch.device, stakes: bool = False, standings: bool = False
) -> Tokens:
    """Describe views whose seats are to move; with `stakes`, on the relative scale of points."""
    records, count = as_view_records(views, device), len(views)
    legal = torch.zeros(count, MOVES, dtype=torch.bool, device=device)
    counts = torch.empty(4, count, dtype=torch.int64, device=device)
    _count_tokens(records, as_array(legal), as_array(counts))
    ends = counts.cumsum(1)
    totals, first = ends[:, -1].tolist(), ends - counts
    values = [
        torch.empty(total, len(record.names or ()), device=device)
        for total, record in zip([count, *totals], _RECORDS, strict=True)
    ]
    places = [counts.new_empty(3, total) for total in totals]
    _fill_values(records, stakes, as_array(first), *map(as_records, values, _RECORDS))
    _fill_places(records, as_array(first), *map(as_array, places))
    table, *features = (_scaled(part, kind) for kind, part in enumerate(values))
    groups = (Group(part, *place) for part, place in zip(features, places, strict=True))
    cards, seats, plays, bids = groups
    tokens = Tokens(table, legal, counts[_BIDS] > 0, counts[_SEATS], cards, seats, plays, bids)
    return tokens._replace(stakes=stakes_of(records, tokens, standings)) if stakes else tokens


def _scaled(values: Tensor, kind: int) -> Tensor:
    columns = _columns(kind, values.device)
    inputs = values.new_empty(len(values), len(columns.source))
    _scale(as_array(values), as_array(inputs), *map(as_array, columns))
    return inputs


@functools.cache
def _columns(kind: int, device: torch.device) -> _Columns:
    source, *rest = torch.tensor(_LISTS[kind].columns, device=device).T.contiguous()
    return _Columns(source.int(), *rest)


@parallel_kernel
def _scale(
    values: Floats,
    inputs: Floats,
    source: Ints,
    slope: Floats,
    offset: Floats,
    low: Floats,
    high: Floats,
) -> None:
    for row in each(len(values)):
        for at in range(len(source)):
            inputs[row, at] = values[row, np.uint32(source[at])]
        for at in range(len(source)):  # apart, so that this loop is vectorised
            inputs[row, at] = min(max(inputs[row, at] * slope[at] + offset[at], low[at]), high[at])


@parallel_kernel
def _count_tokens(views: Records, legal: Bools, counts: Ints) -> None:
    for row in each(len(views)):
        view, bids = views[row], 0
        moves = legal_moves(view, view.hand)
        for move in range(view.hand_size + 1):
            legal[row, move] = moves >> move & 1
            bids += moves >> move & 1 if is_bidding(view) else 0
        counts[_CARDS, row], counts[_SEATS, row] = view.held[view.seat], view.players
        counts[_PLAYS, row], counts[_BIDS, row] = view.play_count, bids


@parallel_kernel
def _fill_values(
    views: Records,
    relative: bool,
    first: Ints,
    tables: Records,
    cards: Records,
    seats: Records,
    plays: Records,
    bids: Records,
) -> None:
    below, won = scratch((MAX_SUITS, _STRENGTHS), np.int32), scratch(MAX_PLAYERS, np.int32)
    for row in each(len(views)):
        view, table, seated = views[row], tables[row], seats[first[_SEATS, row] :]
        scale, moves, token = (
            point_scale(view, relative),
            legal_moves(view, view.hand),
            first[_BIDS, row],
        )
        count_unseen(view, below)
        for seat in range(view.players):
            seat_values(view, seat, scale, seated[seat])
        table_values(view, below, seated[view.seat], scale, table)
        play_values(view, below, seated, won, plays[first[_PLAYS, row] :])
        for slot in range(view.held[view.seat]):
            card = cards[first[_CARDS, row] + slot]
            card_values(view, slot, below, table, seated, card)
            card.legal = 0 if is_bidding(view) else moves >> slot & 1
        for bid in range(view.hand_size + 1 if is_bidding(view) else 0):
            if moves >> bid & 1:
                bid_values(view, bid, table, scale, bids[token])
                token += 1


@parallel_kernel
def _fill_places(
    views: Records, first: Ints, cards: Ints, seats: Ints, plays: Ints, bids: Ints
) -> None:
    for row in each(len(views)):
        view, token = views[row], first[_BIDS, row]
        for slot in range(view.held[view.seat]):
            _place(cards, first[_CARDS, row] + slot, row, slot, suit_of(view.hand[slot]))
        for seat in range(view.players):
            _place(seats, first[_SEATS, row] + seat, row, seat, seat)
        for play in range(view.play_count):
            led = suit_of(view.plays[play - play % view.players])
            _place(plays, first[_PLAYS, row] + play, row, view.play_seats[play], led)
        moves = legal_moves(view, view.hand) if is_bidding(view) else 0
        for bid in range(view.hand_size + 1):
            if moves >> bid & 1:
                _place(bids, token, row, bid, bid)
                token += 1


@subkernel
def _place(places: Ints, token: int, view: int, place: int, suit: int) -> None:
    places[0, token], places[1, token], places[2, token] = view, place, suit
