"""The deals that fit a view: drawn with equal chances, or all listed.

Inside the search, deals are `[deals, players, slots]`: the cards that each seat still holds,
sorted and padded with -1. A `position` is a batch of one view.
"""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from kachuful_agents.search.counting import COUNT
from kachuful_agents.search.sampling import sample_deal
from kachuful_env import KachufulError, ViewBatch, ViewError
from kachuful_env.engine import (
    MAX_PLAYERS,
    MAX_SUITS,
    NONE,
    SUIT_SHIFT,
    TABLE,
    Ints,
    Records,
    ViewRecord,
    below,
    cannot_hold,
    insert_sorted,
    kernel,
    mix,
    subkernel,
    suit_of,
)
from kachuful_env.envs import MAX_TABLES
from kachuful_env.rules import read_seed
from kachuful_env.support import whole_between
from kachuful_env.views import view_records

_ROTATIONS = 40
"""Tried for each card of a seat that lacks a suit: enough to forget where the cards began."""


def sample_deals(views: ViewBatch, n: int, *, seed: int = 0) -> Ints:
    """`n` deals for each view, drawn with equal chances from all that fit it.

    Returns `[views, n, seats, slots, 2]`: the suit and strength of the cards that each seat still
    holds, sorted and padded with -1. A view's deals depend on that view and `seed` alone.
    """
    if not isinstance(views, ViewBatch):
        raise KachufulError("views must be a ViewBatch; ViewBatch.of makes one from a list")
    n = whole_between("n", n, 1, MAX_TABLES)
    whole_between("views times n", len(views) * n, 0, MAX_TABLES)
    records = view_records(views)
    seats = records["players"].max(initial=1)
    exists = np.arange(seats) < records["players"][:, None]
    slots = records["held"][:, :seats].max(initial=1, where=exists)

    cards = np.full((len(views), n, seats, slots), NONE, np.int32)
    seed = read_seed(seed)
    for row in range(len(views)):
        position = views[row : row + 1]
        drawn = draw_deals(position, n, generator_for(position, seed))
        cards[row, :, : drawn.shape[1], : drawn.shape[2]] = drawn
    parts = np.stack(np.divmod(cards, 1 << SUIT_SHIFT), axis=-1)
    parts[cards == NONE] = NONE
    return parts


def generator_for(position: ViewBatch, seed: int) -> np.random.Generator:
    """Chance that follows from a view and a seed alone, whichever deal the view came up in."""
    plain = position[:]
    view_records(plain)["nonce"] = 0
    return np.random.default_rng(abs(plain.hashes(seed)[0]))


def rivals_of(position: ViewBatch) -> list[int]:
    (view,) = view_records(position)
    return [seat for seat in range(view["players"]) if seat != view["seat"]]


def unseen_cards(position: ViewBatch) -> Ints:
    """Each card that is neither held, played nor turned up, once for each such copy."""
    (view,) = view_records(position)
    copies = _unseen_copies(position)
    suits, strengths = np.indices(copies.shape)
    return (suits << SUIT_SHIFT | strengths).repeat(copies.ravel()).astype(view["hand"].dtype)


def _unseen_copies(position: ViewBatch) -> Ints:
    """By suit and strength."""
    (view,) = view_records(position)
    copies = np.zeros(COUNT["unseen"].shape, np.int64)
    copies[: view["suits"], : view["ranks"]] = view["copies"]
    own = view["hand"][: view["held"][view["seat"]]]
    seen = np.concatenate([own, view["plays"][: view["play_count"]], [view["turned_up"]]])
    np.subtract.at(copies, np.divmod(seen[seen != NONE], 1 << SUIT_SHIFT), 1)
    return copies


def may_hold(position: ViewBatch, seat: int, cards: Ints) -> Ints:
    """The places in `cards` of those that the seat has not shown itself to lack."""
    lacks = int(view_records(position)["lacks"][0, seat])
    return np.flatnonzero(lacks >> (cards >> SUIT_SHIFT) & 1 == 0)


def blank_deals(position: ViewBatch, count: int) -> Ints:
    """Deals that hold only the seat's own cards."""
    (view,) = view_records(position)
    held = view["held"][: view["players"]]
    deals = np.full((count, len(held), max(held.max(), 1)), NONE, view["hand"].dtype)
    own = held[view["seat"]]
    deals[:, view["seat"], :own] = view["hand"][:own]
    return deals


def draw_deals(position: ViewBatch, count: int, rng: np.random.Generator) -> Ints:
    """So many deals, drawn with equal chances. It is an error if none fits."""
    deals = blank_deals(position, count)
    counts = np.zeros(1, COUNT)
    counts["unseen"] = _unseen_copies(position)
    counts["in_suit"] = counts["unseen"].sum(axis=2)
    if not _draw_roughly(view_records(position), counts, int(rng.integers(1 << 62)), deals):
        raise ViewError("no deal fits the view: too few cards are left of the suits seats may hold")
    redeal(position, deals, rivals_of(position), rng)
    return deals


def redeal(position: ViewBatch, deals: Ints, seats: list[int], rng: np.random.Generator) -> None:
    """In each deal, shuffle these seats' cards with the undealt ones, among the deals that fit."""
    records = view_records(position)
    lacking_first = np.array(sorted(seats, key=lambda seat: not records["lacks"][0, seat]))
    _redeal(records, unseen_cards(position), lacking_first, int(rng.integers(1 << 62)), deals)


def all_deals(position: ViewBatch, limit: int) -> Ints | None:
    """Every deal that fits, if there are at most `limit`. Copies of a card count apart."""
    (view,) = view_records(position)
    unseen = unseen_cards(position)
    options = {seat: set(may_hold(position, seat, unseen).tolist()) for seat in rivals_of(position)}
    seats = sorted(options, key=lambda seat: len(options[seat]))
    sizes = [int(view["held"][seat]) for seat in seats]

    at_most = 1
    for index, (seat, size) in enumerate(zip(seats, sizes, strict=True)):
        at_most *= math.comb(min(len(options[seat]), len(unseen) - sum(sizes[:index])), size)
    if at_most > 10 * limit:
        return None

    def ways(index: int, left: set[int]) -> Iterator[tuple[tuple[int, ...], ...]]:
        if index == len(seats):
            yield ()
            return
        for hand in itertools.combinations(sorted(left & options[seats[index]]), sizes[index]):
            for rest in ways(index + 1, left.difference(hand)):
                yield hand, *rest

    listed = list(itertools.islice(ways(0, set(range(len(unseen)))), limit + 1))
    if len(listed) > limit:
        return None
    deals = blank_deals(position, len(listed))
    for seat, hands in zip(seats, zip(*listed, strict=True), strict=False):
        deals[:, seat, : len(hands[0])] = unseen[np.array(hands, int)]
    return deals


@kernel
def _draw_roughly(views: Records, counts: Records, key: int, deals: Ints) -> bool:
    view = views[0]
    tables = np.empty(1, TABLE)
    for deal in range(len(deals)):
        sample_deal(view, counts[0], mix(key, deal), tables[0])
        for seat in range(view.players):
            for slot in range(view.held[seat]):
                card = tables[0].hands[seat, slot]
                if seat != view.seat and cannot_hold(view, seat, suit_of(card)):
                    return False
                deals[deal, seat, slot] = card
    return True


@kernel
def _redeal(views: Records, unseen: Ints, seats: Ints, key: int, deals: Ints) -> None:
    """Lay a deal's cards in a row, seat after seat and then the undealt, and shuffle the row."""
    view = views[0]
    lacks = np.zeros(len(unseen), np.int64)  # of the holder of each place in the row
    dealt = bound = 0
    for seat in seats:
        lacks[dealt : dealt + view.held[seat]] = view.lacks[seat]
        dealt += view.held[seat]
        bound += view.held[seat] if view.lacks[seat] else 0

    cards = np.empty(len(unseen), np.int64)
    for deal in range(len(deals)):
        row = cards[: _lay_in_a_row(view, unseen, seats, deals[deal], cards)]
        deal_key = mix(key, deal)
        _rotate(row, lacks, bound, min(view.suits, len(seats) + 1), deal_key)
        for place in range(bound, dealt):
            other = place + below(mix(deal_key, -1 - place), len(row) - place)
            row[place], row[other] = row[other], row[place]

        place = 0
        for seat in seats:
            for slot in range(view.held[seat]):
                insert_sorted(deals[deal, seat], slot, row[place])
                place += 1


@subkernel
def _lay_in_a_row(view: ViewRecord, unseen: Ints, seats: Ints, hands: Ints, row: Ints) -> int:
    held = np.zeros(MAX_SUITS << SUIT_SHIFT, np.int8)
    for seat in range(view.players):
        for slot in range(view.held[seat] if seat != view.seat else 0):
            held[hands[seat, slot]] += 1
    length = 0
    for seat in seats:
        for slot in range(view.held[seat]):
            row[length] = hands[seat, slot]
            length += 1
    for card in unseen:
        if held[card]:
            held[card] -= 1
        else:
            row[length] = card
            length += 1
    return length


@subkernel
def _rotate(row: Ints, lacks: Ints, bound: int, longest: int, key: int) -> None:
    """Pass cards round small rings of places, where each may hold its new card (Metropolis).

    The first `bound` places lack suits. Swaps alone would not do: three seats that each lack
    another suit may be able to trade only in a ring.
    """
    ring = np.empty(MAX_PLAYERS + 1, np.int64)
    for step in range(_ROTATIONS * bound):
        step_key = mix(key, step)
        length = 2 + step % max(longest - 1, 1)
        ring[0] = ring[length] = below(step_key, bound)
        allowed = True
        for index in range(length):
            if index + 1 < length:
                ring[index + 1] = below(mix(step_key, index), len(row))
                for earlier in range(index + 1):
                    allowed &= ring[earlier] != ring[index + 1]
            allowed &= not lacks[ring[index]] >> suit_of(row[ring[index + 1]]) & 1
            if not allowed:
                break
        for index in range(length - 1 if allowed else 0):
            row[ring[index]], row[ring[index + 1]] = row[ring[index + 1]], row[ring[index]]
