"""What counting proves: which cards are equal, and which moves make or miss the bid for sure."""

import itertools

import numpy as np

from kachuful_agents.search.deals import may_hold, rivals_of, unseen_cards
from kachuful_agents.search.playouts import Tables
from kachuful_env import ViewBatch
from kachuful_env.engine import MOVES, NONE, SUIT_SHIFT, Bools, Ints, beats, kernel
from kachuful_env.views import view_records

_MOST_TABLES = 4096
"""Where following every line of play gives up."""


def equal_moves(position: ViewBatch) -> Ints:
    """For each move, the lowest legal one that is equal to it.

    Two cards of a suit are equal if no card that is still in play lies between them.
    """
    (view,) = view_records(position)
    lowest = np.arange(MOVES)
    if position.bidding[0]:
        return lowest
    unseen = unseen_cards(position)
    slots = np.flatnonzero(position.legal()[0])
    for lower, higher in itertools.pairwise(slots):
        low, high = view["hand"][[lower, higher]]
        parted = ((low <= unseen) & (unseen <= high)).any() or low <= view["best"] < high
        if low >> SUIT_SHIFT == high >> SUIT_SHIFT and not parted:
            lowest[higher] = lowest[lower]
    return lowest


def proved_moves(position: ViewBatch, every_deal: Ints | None) -> Bools:
    """`[MOVES]`: whether the bid's fate is settled by the move, however anyone plays after it."""
    proved = np.zeros(MOVES, np.bool_)
    (view,) = view_records(position)
    for move in np.flatnonzero(position.legal()[0]).tolist():
        bid = move if position.bidding[0] else view["bids"][view["seat"]]
        fewest, most = _trick_bounds(position, move)
        proved[move] = fewest == most or not fewest <= bid <= most
        if not proved[move] and every_deal is not None:
            proved[move] = _every_line_agrees(position, every_deal, move)
    return proved


def _trick_bounds(position: ViewBatch, move: int) -> tuple[int, int]:
    """The fewest and the most tricks that the seat can end with."""
    (view,) = view_records(position)
    seat = view["seat"]
    hand = view["hand"][: view["held"][seat]]
    unseen = unseen_cards(position)
    theirs = {rival: unseen[may_hold(position, rival, unseen)] for rival in rivals_of(position)}
    fewest = most = int(view["tricks"][seat])

    if not position.bidding[0]:
        card = hand[move]
        hand = np.delete(hand, move)
        if view["best"] == NONE or _any_beats(np.array([card]), view["best"], view["trump"]):
            after = [cards for rival, cards in theirs.items() if view["held"][rival] > len(hand)]
            most += 1
            fewest += not any(_any_beats(cards, card, view["trump"]) for cards in after)

    # A trump above all that the others may hold takes a trick whenever it is played.
    trumps = hand[hand >> SUIT_SHIFT == view["trump"]]
    hidden = np.concatenate(list(theirs.values()))
    highest = hidden[hidden >> SUIT_SHIFT == view["trump"]].max(initial=NONE)
    return fewest + int((trumps > highest).sum()), most + len(hand)


def _every_line_agrees(position: ViewBatch, deals: Ints, move: int) -> bool:
    tables = Tables(position, deals, np.full(len(deals), move))
    seat = view_records(position)["seat"][0]
    endings: set[bool] = set()
    while len(tables) and len(endings) < 2:
        rows = tables.unfinished()
        endings.update(np.delete(tables.made(seat), rows).tolist())
        index, moves = np.nonzero(tables.views(rows).legal())
        if len(moves) > _MOST_TABLES:
            return False
        tables.branch(rows[index], np.ascontiguousarray(moves))
    return len(endings) == 1


@kernel
def _any_beats(cards: Ints, best: int, trump: int) -> bool:
    found = False
    for card in cards:
        found |= beats(card, best, trump)
    return found
