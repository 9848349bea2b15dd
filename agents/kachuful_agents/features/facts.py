"""The facts that features are made of: whatever needs a loop over a view, or a look-up.

A bot file's graph finds the same facts from its inputs. Payoffs are on the scale of `units`.
"""

from kachuful_agents.features.notation import Facts, float_record
from kachuful_agents.features.units import Scale, payoff
from kachuful_env.engine import (
    NONE,
    Ints,
    PublicRecord,
    Records,
    ViewRecord,
    beats,
    is_void,
    strength_of,
    subkernel,
    suit_of,
)

_OF_A_BID = ("made", "one_over", "one_under")
"""Its payoffs. A miss that can't happen, below 0 or above the hand size, counts as the other."""

_OF_A_SEAT = ("seat", "bid", "taken", *_OF_A_BID)
"""`bid` is -1 until there is one, and then the payoffs are those of a bid of 0."""

TABLE_FACTS = float_record(
    (
        *_OF_A_SEAT,  # of the seat to move
        *("players", "size", "dealer", "trump", "hook", "hands_left"),
        *("suits", "ranks", "copies", "has_turn_up"),
        *("bid_count", "bid_total"),
        "wanted",  # the tricks that those who have bid still need
        *("played", "in_trick"),  # cards: in this hand, and in the unfinished trick
        *("led", "best_suit"),  # that trick's suit and its winning card's, or -1
        *("held", "suits_held", "trumps_held", "trumps_unseen"),
        *("zero_made", "zero_over", "all_made"),  # payoffs
        *("stake_of_one", "stake_of_two"),  # those bids' payoffs if made, less if one under
    ),
    "f8",
)
SEAT_FACTS = float_record((*_OF_A_SEAT, "winning", "voids", "void_in_trump", "void_in_led"), "f8")
PLAY_FACTS = float_record(
    (
        *("seat", "bid", "taken"),  # of the seat that made it
        "taken_before",  # that seat's tricks at the time
        *("suit", "strength", "led"),
        *("trick", "position"),  # both counted from 0
        *("above", "below"),  # unseen cards of its suit
        *("took_lead", "won"),
        "under",  # ranks below the card that was winning, if of the same suit
    ),
    "f8",
)
CARD_FACTS = float_record(
    (
        *("suit", "strength", "takes_lead", "legal"),
        *("above", "equal", "below"),  # unseen cards of its suit
        *("own_above", "own_below"),
        # Opponents who failed to follow its suit: those who need a trick, and those who don't;
        *("void_wanting", "void_ducking"),
        # the same of those yet to play to this trick, and how many of them may hold trumps;
        *("void_wanting_after", "void_ducking_after", "void_ruffers_after"),
        "void_next",  # and the next seat.
    ),
    "f8",
)
BID_FACTS = float_record(("bid", *_OF_A_BID), "f8")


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
def find_match_facts(table: PublicRecord, scale: Scale, out: Facts) -> None:
    """Those of `TABLE_FACTS` that are the same for every seat, all through the hand."""
    size = table.hand_size
    out.players = table.players
    out.size = size
    out.dealer = table.dealer
    out.trump = table.trump
    out.hook = table.hook
    out.hands_left = table.hands_left
    out.suits = table.suits
    out.ranks = table.ranks
    out.copies = table.copies
    out.has_turn_up = table.turned_up != NONE
    out.zero_made = payoff(table, 0, 0, scale)
    out.zero_over = payoff(table, 0, 1, scale)
    out.all_made = payoff(table, size, size, scale)
    two = min(size, 2)
    out.stake_of_one = payoff(table, 1, 1, scale) - payoff(table, 1, 0, scale)
    out.stake_of_two = payoff(table, two, two, scale) - payoff(table, two, two - 1, scale)


@subkernel
def find_table_facts(view: ViewRecord, below: Ints, scale: Scale, out: Facts) -> None:
    find_match_facts(view, scale, out)
    find_bid_of_seat(view, view.seat, scale, out)
    out.bid_count = view.bid_count
    out.bid_total = view.bid_total
    out.wanted = 0
    for seat in range(view.players):
        out.wanted += max(view.bids[seat] - view.tricks[seat], 0)

    out.played = view.play_count
    out.in_trick = view.trick_count
    out.led = view.led
    out.best_suit = suit_of(view.best) if view.trick_count else NONE

    out.held = view.held[view.seat]
    out.trumps_unseen = 0 if view.trump == NONE else below[view.trump, view.ranks]
    out.trumps_held = out.suits_held = 0
    for slot in range(view.held[view.seat]):
        suit = suit_of(view.hand[slot])
        out.trumps_held += suit == view.trump
        out.suits_held += slot == 0 or suit != suit_of(view.hand[slot - 1])


@subkernel
def find_bid_facts(view: ViewRecord, bid: int, scale: Scale, out: Facts) -> None:
    out.bid = bid
    out.made = payoff(view, bid, bid, scale)
    out.one_over = payoff(view, bid, bid + 1 if bid < view.hand_size else bid - 1, scale)
    out.one_under = payoff(view, bid, abs(bid - 1), scale)


@subkernel
def find_bid_of_seat(view: ViewRecord, seat: int, scale: Scale, out: Facts) -> None:
    find_bid_facts(view, max(view.bids[seat], 0), scale, out)
    out.seat = seat
    out.bid = view.bids[seat]
    out.taken = view.tricks[seat]


@subkernel
def find_seat_facts(view: ViewRecord, seat: int, scale: Scale, out: Facts) -> None:
    find_bid_of_seat(view, seat, scale, out)
    out.winning = seat == view.winner
    out.void_in_trump = view.trump != NONE and is_void(view, seat, view.trump)
    out.void_in_led = view.led != NONE and is_void(view, seat, view.led)
    out.voids = 0
    for suit in range(view.suits):
        out.voids += is_void(view, seat, suit)


@subkernel
def find_trick_facts(view: ViewRecord, trick: int, below: Ints, taken: Ints, outs: Records) -> int:
    """Of each card of one trick, and how many it has. `taken` counts tricks as they are visited."""
    first = trick * view.players
    count: int = min(view.players, view.play_count - first)
    best = 0
    for position in range(count):
        card = view.plays[first + position]
        seat = view.play_seats[first + position]
        out = outs[position]
        out.seat = seat
        out.bid = view.bids[seat]
        out.taken = view.tricks[seat]
        out.taken_before = taken[seat]
        out.trick = trick
        out.position = position
        out.led = suit_of(view.plays[first])
        _find_place_in_suit(view, card, below, out)

        leader = view.plays[first + best]
        out.under = max(leader - card, 0) if suit_of(card) == suit_of(leader) else 0
        out.took_lead = position == 0 or beats(card, leader, view.trump)
        out.won = False
        best = position if out.took_lead else best
    outs[best].won = count == view.players
    taken[view.play_seats[first + best]] += 1
    return count


@subkernel
def find_card_facts(view: ViewRecord, slot: int, legal: int, below: Ints, out: Facts) -> None:
    """`legal` has a bit for each slot that following suit allows."""
    card = view.hand[slot]
    suit = suit_of(card)
    _find_place_in_suit(view, card, below, out)
    out.equal = below[suit, strength_of(card) + 1] - below[suit, strength_of(card)]
    out.legal = legal >> slot & 1
    out.takes_lead = view.trick_count == 0 or beats(card, view.best, view.trump)
    out.own_above = out.own_below = 0
    for other in range(view.held[view.seat]):
        out.own_above += suit_of(view.hand[other]) == suit and view.hand[other] > card
        out.own_below += suit_of(view.hand[other]) == suit and view.hand[other] < card
    _count_voids(view, suit, out)


@subkernel
def _find_place_in_suit(view: ViewRecord, card: int, below: Ints, out: Facts) -> None:
    suit = suit_of(card)
    strength = strength_of(card)
    out.suit = suit
    out.strength = strength
    out.below = below[suit, strength]
    out.above = below[suit, view.ranks] - below[suit, strength + 1]


@subkernel
def _count_voids(view: ViewRecord, suit: int, out: Facts) -> None:
    out.void_wanting = out.void_ducking = out.void_next = 0
    out.void_wanting_after = out.void_ducking_after = out.void_ruffers_after = 0
    for seat in range(view.players):
        if seat != view.seat and is_void(view, seat, suit):
            wants = view.bids[seat] > view.tricks[seat]
            after = view.held[seat] == view.held[view.seat]
            has_no_trumps = view.trump != NONE and is_void(view, seat, view.trump)
            out.void_wanting += wants
            out.void_ducking += not wants
            out.void_wanting_after += after and wants
            out.void_ducking_after += after and not wants
            out.void_ruffers_after += after and not has_no_trumps
            out.void_next += seat == (view.seat + 1) % view.players
