"""The card counter.

It gives each card two chances of a trick: if it tries to win with it, and if it tries not to. From
those come the fewest and the most tricks that the hand can be steered to, and so what each bid is
worth under the scoring in force. In play it picks the card that leaves the most expected points,
which makes it go for tricks while it needs them and duck once its bid is made.
"""

import numpy as np

from kachuful_agents.bots.base import Bot
from kachuful_agents.search import COUNT, CountRecord, chance_of, count_cards, holds_any
from kachuful_env import ViewBatch
from kachuful_env.engine import (
    MOVES,
    NONE,
    Floats,
    Ints,
    Records,
    ViewRecord,
    allowed_moves,
    beats,
    cannot_hold,
    is_bidding,
    kernel,
    next_seat,
    points,
    strength_of,
    subkernel,
    suit_of,
)
from kachuful_env.views import view_records


class HeuristicBot(Bot):
    """A club player who counts cards."""

    def act(self, views: ViewBatch) -> Ints:
        moves = np.zeros(len(views), np.int64)
        _choose(view_records(views), moves)
        return moves


@kernel
def _choose(views: Records, moves: Ints) -> None:
    counts = np.empty(1, COUNT)
    fewest = np.empty(MOVES + 1)
    most = np.empty(MOVES + 1)
    for row in range(len(views)):
        view = views[row]
        count = counts[0]
        count_cards(view, count)
        legal = allowed_moves(view)
        best = -np.inf
        bid = view.bids[view.seat]
        taken = view.tricks[view.seat]
        for move in range(view.hand_size + 1):
            if not legal >> move & 1:
                continue
            _steering_range(view, count, NONE if is_bidding(view) else move, fewest, most)
            if is_bidding(view):
                value = _expected_points(view, move, 0, fewest, most)
            else:
                wins = _wins_this_trick(view, count, view.hand[move])
                value = wins * _expected_points(view, bid, taken + 1, fewest, most)
                value += (1 - wins) * _expected_points(view, bid, taken, fewest, most)
            if value > best:
                best = value
                moves[row] = move


@subkernel
def _steering_range(
    view: ViewRecord, count: CountRecord, without: int, fewest: Floats, most: Floats
) -> None:
    """The distributions of the fewest and the most tricks in the hand, less slot `without`."""
    fewest[:] = most[:] = 0
    fewest[0] = most[0] = 1
    held = view.held[view.seat]
    freedom = 1 - 1 / max(held - (without != NONE), 1)
    crowding = _crowding(view)
    for slot in range(held):
        if slot != without:
            card = view.hand[slot]
            chance = chance_of(count, card) ** crowding
            is_trump = suit_of(card) == view.trump
            _add_chance(most, held, chance + 0.25 * freedom * chance * (1 - chance))
            shed = 0.5 * (1 - chance) if is_trump else 0.35
            _add_chance(fewest, held, chance * (1 - freedom * shed))


@subkernel
def _crowding(view: ViewRecord) -> float:
    """Above 1 when the opponents want more than their share of the tricks that are left."""
    share = view.held[view.seat] / view.players
    excess = 0.0
    for seat in range(view.players):
        if seat != view.seat and view.bids[seat] != NONE:
            excess += max(view.bids[seat] - view.tricks[seat], 0) - share
    return float(np.exp(min(max(0.9 * excess / view.held[view.seat] ** 0.7, -2.0), 2.0)))


@subkernel
def _add_chance(distribution: Floats, highest: int, chance: float) -> None:
    for tricks in range(highest, 0, -1):
        distribution[tricks] += chance * (distribution[tricks - 1] - distribution[tricks])
    distribution[0] *= 1 - chance


@subkernel
def _expected_points(view: ViewRecord, bid: int, taken: int, fewest: Floats, most: Floats) -> float:
    """The bid is made unless even the fewest tricks pass it, or even the most fall short."""
    value = 0.0
    made = 1.0
    for more in range(min(view.held[view.seat], view.hand_size - taken) + 1):
        total = taken + more
        chance = fewest[more] if total > bid else most[more] if total < bid else 0.0
        value += chance * points(view, bid, total)
        made -= chance
    return value + made * points(view, bid, bid)


@subkernel
def _wins_this_trick(view: ViewRecord, count: CountRecord, card: int) -> float:
    if view.trick_count and not beats(card, view.best, view.trump):
        return 0.0
    led = view.led if view.trick_count else suit_of(card)
    higher = count.unseen[suit_of(card), strength_of(card) + 1 : view.ranks].sum()
    # The unseen cards that would beat it: of the led suit, and trumps played on another suit.
    followers = higher if suit_of(card) == led else 0
    if view.trump == NONE or led == view.trump:
        ruffers = 0
    else:
        ruffers = higher if suit_of(card) == view.trump else count.in_suit[view.trump]

    survives = 1.0
    seat = view.seat
    for _ in range(view.players - 1 - view.trick_count):
        seat = next_seat(view, seat)
        cards = view.held[seat]
        follows = 0.0
        if not cannot_hold(view, seat, led):
            follows = holds_any(count, count.in_suit[led], cards)
        overtakes = min(holds_any(count, followers, cards), follows)
        ruffs = (1 - follows) * holds_any(count, ruffers, cards)
        if ruffers and cannot_hold(view, seat, view.trump):
            ruffs = 0.0
        if view.bids[seat] > view.tricks[seat]:
            survives *= 1 - min(0.9 * overtakes + ruffs, 1.0)
        else:
            # A seat that wants no trick takes one only when it has nothing lower.
            lower = holds_any(count, count.in_suit[led] - followers, cards - 1)
            unwanted_ruffs = ruffs if view.must_trump else 0.2 * ruffs
            survives *= 1 - overtakes * (1 - lower) - unwanted_ruffs
    return survives
