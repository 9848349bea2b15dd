"""The value of each feature in `feature_list`, as subkernels on one view.

Nothing here knows the deck, the table size or the scoring: each is described relative to the
position, so one network plays them all. Every `out` is a record with a field for each feature, and
`table` and `seats` are such records that are already filled in.
"""

import math
from typing import Any, TypeAlias

from kachuful_env.engine import (
    NONE,
    Ints,
    ViewRecord,
    beats,
    is_bidding,
    is_void,
    strength_of,
    subkernel,
    suit_of,
)
from kachuful_train.features.units import Scale, payoff

Values: TypeAlias = Any

_LEAST_CHANCE = 0.02
"""Of a card lying elsewhere, which keeps its logarithm finite."""


@subkernel
def count_unseen(view: ViewRecord, below: Ints) -> None:
    """Fill `below[suit, strength]`: the unseen cards of that suit which are weaker."""
    for suit in range(view.suits):
        below[suit, 0] = 0
        for strength in range(view.ranks):
            below[suit, strength + 1] = view.copies
    for slot in range(view.held[view.seat]):
        below[suit_of(view.hand[slot]), strength_of(view.hand[slot]) + 1] -= 1
    for play in range(view.play_count):
        below[suit_of(view.plays[play]), strength_of(view.plays[play]) + 1] -= 1
    if view.turned_up != NONE:
        below[suit_of(view.turned_up), strength_of(view.turned_up) + 1] -= 1
    for suit in range(view.suits):
        for strength in range(view.ranks):
            below[suit, strength + 1] += below[suit, strength]


@subkernel
def _unseen(view: ViewRecord) -> int:
    seen = view.held[view.seat] + view.play_count + (view.turned_up != NONE)
    unseen: int = max(view.suits * view.ranks * view.copies - seen, 1)
    return unseen


@subkernel
def _overbid(view: ViewRecord) -> float:
    overbid: float = view.bid_total - view.bid_count * view.hand_size / view.players
    return overbid


@subkernel
def seat_values(view: ViewRecord, seat: int, scale: Scale, out: Values) -> None:
    players, left = view.players, view.held[view.seat]
    distance, waiting = (seat + players - view.seat) % players, players - view.trick_count
    out.me, out.next, out.previous = distance == 0, distance == 1, distance == players - 1
    out.dealer, out.bidding, out.winning = (
        seat == view.dealer,
        is_bidding(view),
        seat == view.winner,
    )
    out.to_play, out.leader = distance < waiting, distance == waiting % players
    out.distance, out.weight = distance / players, 1 / (players - 1)
    out.bid_order = (seat + players - 1 - view.dealer) % players / (players - 1)

    has_bid, bid = view.bids[seat] != NONE, max(view.bids[seat], 0)
    need = bid - view.tricks[seat]
    out.has_bid, out.can_make = has_bid, has_bid and 0 <= need <= left
    out.bid, out.bid_surplus = bid, has_bid * (bid - view.hand_size / players)
    out.need, out.spare, out.held, out.overbid = need, left - need, left, _overbid(view)
    out.stake = out.can_make * (
        payoff(view, bid, bid, scale) - payoff(view, bid, abs(bid - 1), scale)
    )

    out.void_in_trump = view.trump != NONE and is_void(view, seat, view.trump)
    out.void_in_led = view.led != NONE and is_void(view, seat, view.led)
    out.voids = 0
    for suit in range(view.suits):
        out.voids += is_void(view, seat, suit)


@subkernel
def table_values(view: ViewRecord, below: Ints, me: Values, scale: Scale, out: Values) -> None:
    players, size, held = view.players, view.hand_size, view.held[view.seat]
    before = view.bid_count if is_bidding(view) else view.trick_count
    out.bidding, out.leading = is_bidding(view), not is_bidding(view) and before == 0
    out.last, out.position, out.after = (
        before == players - 1,
        before / (players - 1),
        players - 1 - before,
    )
    out.dealer, out.hook, out.has_trump = view.seat == view.dealer, view.hook, view.trump != NONE
    out.trump_led = view.trump != NONE and view.led == view.trump
    out.ruffed = view.trick_count > 0 and suit_of(view.best) != view.led
    out.players, out.hand_size, out.held = players, size, held
    out.suits, out.copies = view.suits, view.copies
    out.need, out.spare, out.stake, out.overbid = me.need, me.spare, me.stake, me.overbid
    out.per_trick = payoff(view, 0, 1, scale)
    out.per_bid = (payoff(view, size, size, scale) - payoff(view, 0, 0, scale)) / size

    out.pressure = -held
    for seat in range(players):
        wanted = max(view.bids[seat] - view.tricks[seat], 0)
        out.pressure += size / players if view.bids[seat] == NONE else wanted
    out.dealt = (players * size - view.play_count - held) / _unseen(view)
    trumps = 0 if view.trump == NONE else below[view.trump, view.ranks]
    out.trumps_unseen, out.trumps_out = trumps / view.copies, trumps * out.dealt
    out.trumps_held = out.suits_held = 0
    for slot in range(held):
        suit = suit_of(view.hand[slot])
        out.trumps_held += suit == view.trump
        out.suits_held += slot == 0 or suit != suit_of(view.hand[slot - 1])


@subkernel
def play_values(view: ViewRecord, below: Ints, seats: Values, won: Ints, outs: Values) -> None:
    """Of every card played, into `outs`. `won` is scratch, a count for each seat."""
    for seat in range(view.players):
        won[seat] = 0
    for lead in range(0, view.play_count, view.players):
        end, led, best = min(lead + view.players, view.play_count), suit_of(view.plays[lead]), lead
        for play in range(lead, end):
            card, seat, out = view.plays[play], view.play_seats[play], outs[play]
            suit, strength, player = suit_of(card), strength_of(card), seats[seat]
            out.mine, out.next, out.previous = player.me, player.next, player.previous
            out.to_play, out.current, out.won = player.to_play, end - lead < view.players, False
            out.lead, out.last = play == lead, play - lead == view.players - 1
            out.trump, out.ruff = suit == view.trump, suit == view.trump and suit != led
            out.discard = suit != view.trump and suit != led
            out.strength, out.below = (
                (strength + 1) / view.ranks,
                below[suit, strength] / view.copies,
            )
            out.above = (below[suit, view.ranks] - below[suit, strength + 1]) / view.copies
            out.need_then, out.need_now = player.bid - won[seat], player.need
            out.held_then = view.hand_size - lead // view.players
            leader = view.plays[best]
            out.under = (suit == suit_of(leader)) * max(leader - card, 0) / view.ranks
            out.took_lead = play == lead or beats(card, leader, view.trump)
            best = play if out.took_lead else best
        outs[best].won = end - lead == view.players
        won[view.play_seats[best]] += 1


@subkernel
def card_values(
    view: ViewRecord, slot: int, below: Ints, table: Values, seats: Values, out: Values
) -> None:
    card, held = view.hand[slot], view.held[view.seat]
    suit, strength = suit_of(card), strength_of(card)
    out.trump, out.follows = suit == view.trump, suit == view.led
    out.beats = view.trick_count > 0 and beats(card, view.best, view.trump)
    out.bidding, out.leading, out.last = table.bidding, table.leading, table.last
    out.has_trump, out.need, out.held, out.after = table.has_trump, table.need, held, table.after
    out.dealt, out.pressure, out.trumps_held = table.dealt, table.pressure, table.trumps_held

    weaker, in_suit = below[suit, strength], below[suit, view.ranks]
    stronger = in_suit - below[suit, strength + 1]
    out.strength, out.equal = (strength + 1) / view.ranks, in_suit - weaker - stronger
    out.above, out.below = stronger / view.copies, weaker / view.copies
    out.own_above = out.own_below = 0
    for other in range(held):
        out.own_above += suit_of(view.hand[other]) == suit and view.hand[other] > card
        out.own_below += suit_of(view.hand[other]) == suit and view.hand[other] < card

    cards, cards_after = _count_voids(view, suit, seats, out)
    absent, in_one_hand = _log_absent(view, cards), _log_absent(view, held)
    out.none_above, out.none_below = math.exp(stronger * absent), math.exp(weaker * absent)
    out.none_above_after = math.exp(stronger * _log_absent(view, cards_after))
    out.void = math.exp(in_suit * in_one_hand)
    has_trump = 1 - math.exp(table.trumps_unseen * view.copies * in_one_hand)
    out.unruffed = math.exp(-out.void * has_trump * (suit != view.trump) * cards_after / held)


@subkernel
def _log_absent(view: ViewRecord, holding: int) -> float:
    """The log of the chance that an unseen card is not among `holding` of them."""
    return math.log(max(1 - holding / _unseen(view), _LEAST_CHANCE))


@subkernel
def _count_voids(view: ViewRecord, suit: int, seats: Values, out: Values) -> tuple[int, int]:
    """Also returns the cards of opponents not void in the suit: all, and those yet to play."""
    out.void_wanting = out.void_ducking = out.void_wanting_after = out.void_ducking_after = 0
    out.void_ruffers_after = out.void_next = cards = cards_after = 0
    for seat in range(view.players):
        player, other = seats[seat], seat != view.seat
        wants, after = player.need > 0, other and player.to_play > 0
        if other and is_void(view, seat, suit):
            out.void_wanting += wants
            out.void_ducking += not wants
            out.void_wanting_after += after and wants
            out.void_ducking_after += after and not wants
            out.void_ruffers_after += after and not player.void_in_trump
            out.void_next += player.next
        else:
            cards += other * view.held[seat]
            cards_after += after * view.held[seat]
    return cards, cards_after


@subkernel
def bid_values(view: ViewRecord, bid: int, table: Values, scale: Scale, out: Values) -> None:
    size = view.hand_size
    out.dealer, out.all, out.bid, out.share = table.dealer, bid == size, bid, bid / size
    out.surplus, out.over_trumps = bid - size / view.players, bid - table.trumps_held
    out.left, out.made = size - view.bid_total - bid, payoff(view, bid, bid, scale)
    out.one_over = payoff(view, bid, bid + 1 if bid < size else bid - 1, scale)
    out.one_under = payoff(view, bid, abs(bid - 1), scale)
