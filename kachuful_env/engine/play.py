"""The rules of play, as kernels on one table.

The whole deck is shuffled for each hand. From the seat after the dealer, everyone bids how many
tricks they will take; under the hook, the dealer may not make the bids add up to the hand size.
The seat after the dealer leads, or by option the highest bidder. A seat follows the led suit if it
can; if it can't, `must_trump` makes it play a trump if it has one. The highest trump wins, else the
highest card of the led suit, and the first of two identical cards; the winner leads next. When the
cards are gone each seat scores by its bid and its tricks, and the deal passes one seat on.

Functions that take a `PublicRecord` need no hidden card, and serve tables and views alike.
Those that deal take `payoffs`, the points of every hand size under the formulas in play, and copy
the new hand's into the table.
"""

import numpy as np

from kachuful_env.engine.chance import below, lowest_bit, mix
from kachuful_env.engine.jit import scratch, subkernel
from kachuful_env.engine.layout import (
    MAX_DECKS,
    MAX_HANDS,
    MAX_RANKS,
    MAX_SUITS,
    NONE,
    STRENGTH_MASK,
    SUIT_SHIFT,
    Ints,
    PublicRecord,
    TableRecord,
    ViewRecord,
)

_MAX_CARDS = MAX_DECKS * MAX_SUITS * MAX_RANKS


@subkernel
def make_card(suit: int, strength: int) -> int:
    return suit << SUIT_SHIFT | strength


@subkernel
def suit_of(card: int) -> int:
    return card >> SUIT_SHIFT


@subkernel
def strength_of(card: int) -> int:
    return card & STRENGTH_MASK


@subkernel
def next_seat(table: PublicRecord, seat: int) -> int:
    return seat + 1 if seat + 1 < table.players else 0


@subkernel
def is_bidding(table: PublicRecord) -> bool:
    return bool(table.bid_count < table.players)


@subkernel
def is_played_out(table: PublicRecord) -> bool:
    return bool(table.play_count == table.players * table.hand_size)


@subkernel
def is_void(table: PublicRecord, seat: int, suit: int) -> bool:
    """Whether the seat has failed to follow the suit."""
    return bool(table.voids[seat] >> suit & 1)


@subkernel
def cannot_hold(table: PublicRecord, seat: int, suit: int) -> bool:
    """Whether the seat has failed to follow the suit, or to trump with it when it had to."""
    return bool(table.lacks[seat] >> suit & 1)


@subkernel
def beats(card: int, best: int, trump: int) -> bool:
    """Whether `card` takes the trick from `best`, the card that was winning it."""
    if suit_of(card) == suit_of(best):
        return card > best
    return suit_of(card) == trump


@subkernel
def points(table: PublicRecord, bid: int, tricks: int) -> int:
    """What this hand scores. Neither count may pass the hand size."""
    if table.has_payoff:
        listed: int = table.payoff[bid * (table.hand_size + 1) + tricks]
        return listed
    if bid != tricks:
        bonus = -table.per_miss * abs(bid - tricks)
    elif bid == 0:
        bonus = table.zero_bid
    else:
        bonus = table.made + table.per_bid * bid
    total: int = table.per_trick * tricks + bonus
    return total


@subkernel
def legal_bids(table: PublicRecord) -> int:
    """A bit for each bid open to the seat whose turn it is."""
    bids: int = (2 << table.hand_size) - 1
    barred = table.hand_size - table.bid_total
    if table.hook and table.turn == table.dealer and barred >= 0:
        bids ^= 1 << barred
    return bids


@subkernel
def slots_following(table: PublicRecord, seat: int, hand: Ints, suit: int) -> int:
    """A bit for each slot of `suit`, or with none for every slot; of identical cards, the first."""
    distinct = following = 0
    previous = NONE
    for slot in range(table.held[seat]):
        card = hand[slot]
        bit = (card != previous) << slot
        distinct |= bit
        following |= bit * (suit_of(card) == suit)
        previous = card
    return following if following else distinct


@subkernel
def legal_slots(table: PublicRecord, seat: int, hand: Ints) -> int:
    """A bit for each slot of a seat's `hand` that may be played to the trick."""
    slots = slots_following(table, seat, hand, table.led)
    if table.must_trump and table.led != NONE and slots:
        follows = suit_of(hand[lowest_bit(slots)]) == table.led
        if not follows:
            return slots_following(table, seat, hand, table.trump)
    return slots


@subkernel
def legal_moves(table: PublicRecord, hand: Ints) -> int:
    """A bit for each move open to the seat whose turn it is, and which holds `hand`."""
    return legal_bids(table) if is_bidding(table) else legal_slots(table, table.turn, hand)


@subkernel
def allowed_moves(view: ViewRecord) -> int:
    """A bit for each move that the view's seat may make now, under its front end's rules too."""
    allowed: int = legal_moves(view, view.hand) & ~view.barred if view.seat == view.turn else 0
    return allowed


@subkernel
def open_hand(table: PublicRecord) -> None:
    """Clear the table for a hand whose size and dealer are set."""
    table.turn = next_seat(table, table.dealer)
    table.bid_count = table.bid_total = table.play_count = table.trick_count = 0
    table.led = table.best = table.winner = NONE
    for seat in range(table.players):
        table.bids[seat] = NONE
        table.tricks[seat] = table.voids[seat] = table.lacks[seat] = 0
        table.held[seat] = table.hand_size


@subkernel
def highest_bidder(table: PublicRecord) -> int:
    """Of equal bids, the earliest counts."""
    highest = seat = next_seat(table, table.dealer)
    for _ in range(table.players - 1):
        seat = next_seat(table, seat)
        if table.bids[seat] > table.bids[highest]:
            highest = seat
    return highest


@subkernel
def place_bid(table: PublicRecord, bid: int) -> None:
    table.bids[table.turn] = bid
    table.bid_count += 1
    table.bid_total += bid
    table.turn = next_seat(table, table.turn)
    if table.highest_bid_leads and not is_bidding(table):
        table.turn = highest_bidder(table)


@subkernel
def withdraw_bid(table: PublicRecord) -> None:
    """Take back the latest bid."""
    table.turn = (table.dealer + table.bid_count) % table.players
    table.bid_count -= 1
    table.bid_total -= table.bids[table.turn]
    table.bids[table.turn] = NONE


@subkernel
def place_card(table: PublicRecord, card: int) -> None:
    """Add a card to the trick, and settle the trick if that completes it."""
    seat = table.turn
    table.plays[table.play_count] = card
    table.play_seats[table.play_count] = seat
    table.play_count += 1
    table.held[seat] -= 1
    if table.trick_count == 0:
        table.led = suit_of(card)
        table.best = card
        table.winner = seat
    elif beats(card, table.best, table.trump):
        table.best = card
        table.winner = seat
    table.voids[seat] |= (suit_of(card) != table.led) << table.led
    table.lacks[seat] |= table.voids[seat]
    if table.must_trump and table.trump != NONE:
        is_discard = suit_of(card) != table.led and suit_of(card) != table.trump
        table.lacks[seat] |= is_discard << table.trump
    table.trick_count += 1
    table.turn = next_seat(table, seat)
    if table.trick_count == table.players:
        table.tricks[table.winner] += 1
        table.turn = table.winner
        table.trick_count = 0
        table.led = table.best = table.winner = NONE


@subkernel
def apply_move(table: TableRecord, move: int) -> None:
    """Make a legal move for the seat whose turn it is."""
    if is_bidding(table):
        place_bid(table, move)
        return
    hand = table.hands[table.turn]
    card = hand[move]
    for slot in range(move + 1, table.held[table.turn]):
        hand[slot - 1] = hand[slot]
    place_card(table, card)


@subkernel
def apply_through_forced(table: TableRecord, move: int) -> None:
    """Make a legal move, and then every move that leaves its seat no choice."""
    while move != NONE:
        apply_move(table, move)
        legal = legal_moves(table, table.hands[table.turn])
        move = lowest_bit(legal) if legal and not legal & (legal - 1) else NONE


@subkernel
def insert_sorted(hand: Ints, count: int, card: int) -> None:
    """Add a card to a sorted hand of `count` cards."""
    for slot in range(count):
        hand[slot], card = min(hand[slot], card), max(hand[slot], card)
    hand[count] = card


@subkernel
def payoffs_offset(hand_size: int) -> int:
    """Where a hand's payoffs lie among a rule set's: after a square for each size from 0 up."""
    return hand_size * (hand_size + 1) * (2 * hand_size + 1) // 6


@subkernel
def deal(table: TableRecord, payoffs: Ints) -> None:
    """Deal hand `hand_number`. The cards depend on that number and the table's key alone."""
    number = table.hand_number
    table.hand_size = table.schedule[number % table.schedule_length]
    table.dealer = (table.first_dealer + number) % table.players
    table.hands_left = table.last_hand - number if table.target_score == NONE else NONE
    # Too few bits to work the key back from, so it gives no card away.
    table.nonce = below(mix(mix(table.key, -4), number), 1 << 31)
    table.hook = table.hook_from != NONE and table.hand_size >= table.hook_from
    if table.has_payoff:
        start = table.payoffs_start + payoffs_offset(table.hand_size)
        for cell in range((table.hand_size + 1) * (table.hand_size + 1)):
            table.payoff[cell] = payoffs[start + cell]
    open_hand(table)

    stock = scratch(_MAX_CARDS, np.int16)
    left = 0
    for _ in range(table.copies):
        for suit in range(table.suits):
            for strength in range(table.ranks):
                stock[left] = make_card(suit, strength)
                left += 1
    key = mix(table.key, number)
    for seat in range(table.players):
        for count in range(table.hand_size):
            drawn = below(mix(key, left), left)
            insert_sorted(table.hands[seat], count, stock[drawn])
            left -= 1
            stock[drawn] = stock[left]

    if table.turn_up and left == 0:
        table.turned_up = table.trump = NONE
    elif table.turn_up:
        table.turned_up = stock[below(mix(key, left), left)]
        table.trump = suit_of(table.turned_up)
    else:
        table.turned_up = NONE
        table.trump = table.trumps[number % table.trumps_length]


@subkernel
def start_match(table: TableRecord, payoffs: Ints, seed: int, number: int, one_hand: bool) -> None:
    """Start match `number` of `seed`, or with `one_hand` just one of its hands, drawn at random."""
    table.key = mix(mix(0, seed), number)
    table.first_dealer = below(mix(table.key, -1), table.players)
    hands = table.schedule_length if table.target_score == NONE else MAX_HANDS
    table.hand_number = below(mix(table.key, -2), hands) if one_hand else 0
    table.last_hand = hands - 1
    table.over = table.truncated = False
    for seat in range(table.players):
        table.scores[seat] = table.points[seat] = 0
    deal(table, payoffs)


@subkernel
def score_hand(table: TableRecord) -> None:
    """Score a hand that is played out, and see whether it ends the match."""
    reached = False
    for seat in range(table.players):
        table.points[seat] = points(table, table.bids[seat], table.tricks[seat])
        table.scores[seat] += table.points[seat]
        reached |= table.target_score != NONE and table.scores[seat] >= table.target_score
    table.over = reached or table.hand_number == table.last_hand
    table.truncated = table.over and table.target_score != NONE and not reached


@subkernel
def next_hand(table: TableRecord, payoffs: Ints) -> None:
    table.hand_number += 1
    deal(table, payoffs)


@subkernel
def copy_public(source: PublicRecord, target: PublicRecord) -> None:
    """Copy all that everyone at the table knows."""
    target.rules_index = source.rules_index
    target.players = source.players
    target.suits = source.suits
    target.ranks = source.ranks
    target.copies = source.copies
    target.per_trick = source.per_trick
    target.made = source.made
    target.per_bid = source.per_bid
    target.zero_bid = source.zero_bid
    target.per_miss = source.per_miss
    target.hook = source.hook
    target.must_trump = source.must_trump
    target.highest_bid_leads = source.highest_bid_leads
    target.hands_left = source.hands_left
    target.hand_size = source.hand_size
    target.dealer = source.dealer
    target.trump = source.trump
    target.turned_up = source.turned_up
    target.turn = source.turn
    target.play_count = source.play_count
    target.bid_count = source.bid_count
    target.bid_total = source.bid_total
    target.trick_count = source.trick_count
    target.led = source.led
    target.best = source.best
    target.winner = source.winner
    for seat in range(source.players):
        target.scores[seat] = source.scores[seat]
        target.bids[seat] = source.bids[seat]
        target.tricks[seat] = source.tricks[seat]
        target.held[seat] = source.held[seat]
        target.voids[seat] = source.voids[seat]
        target.lacks[seat] = source.lacks[seat]
    for play in range(source.play_count):
        target.plays[play] = source.plays[play]
        target.play_seats[play] = source.play_seats[play]
    target.nonce = source.nonce
    target.has_payoff = source.has_payoff
    if source.has_payoff:
        for cell in range((source.hand_size + 1) * (source.hand_size + 1)):
            target.payoff[cell] = source.payoff[cell]


@subkernel
def fill_view(table: TableRecord, seat: int, view: PublicRecord) -> None:
    """Write what `seat` knows. Every bot and observation gets its facts through here."""
    copy_public(table, view)
    view.seat = seat
    view.barred = 0
    for slot in range(table.held[seat]):
        view.hand[slot] = table.hands[seat, slot]


@subkernel
def copy_hand(source: TableRecord, target: TableRecord) -> None:
    """Copy the hand in play, hidden cards included, to try moves on."""
    copy_public(source, target)
    for seat in range(source.players):
        for slot in range(source.held[seat]):
            target.hands[seat, slot] = source.hands[seat, slot]
