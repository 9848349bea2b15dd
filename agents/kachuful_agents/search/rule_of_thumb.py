"""Finishing a hand quickly and plausibly, each seat going by its own cards and its bid."""

from kachuful_agents.search.counting import CountRecord, chance_of
from kachuful_env.engine import (
    TableRecord,
    apply_move,
    beats,
    fraction,
    is_bidding,
    is_played_out,
    legal_bids,
    legal_slots,
    lowest_bit,
    mix,
    strength_of,
    subkernel,
    suit_of,
)


@subkernel
def expected_tricks(table: TableRecord, count: CountRecord, seat: int) -> float:
    """The tricks that a seat's cards are likely to take."""
    total = 0.0
    for slot in range(table.held[seat]):
        total += chance_of(count, table.hands[seat, slot])
    return total


@subkernel
def play_out(table: TableRecord, count: CountRecord, key: int) -> None:
    """Make every remaining bid and play. `key` varies the close choices."""
    while not is_played_out(table):
        key = mix(key, 0)
        move = _bid(table, count, key) if is_bidding(table) else _card(table, count, key)
        apply_move(table, move)


@subkernel
def _bid(table: TableRecord, count: CountRecord, key: int) -> int:
    aim = expected_tricks(table, count, table.turn) + 0.6 * (fraction(key) - 0.5)
    legal = legal_bids(table)
    choice = 0
    nearest = 1e9
    for bid in range(table.hand_size + 1):
        if legal >> bid & 1 and abs(bid - aim) < nearest:
            choice = bid
            nearest = abs(bid - aim)
    return choice


@subkernel
def _card(table: TableRecord, count: CountRecord, key: int) -> int:
    seat = table.turn
    hand = table.hands[seat]
    legal = legal_slots(table, seat, hand)
    if not legal & (legal - 1):
        return lowest_bit(legal)
    needed = table.bids[seat] - table.tricks[seat]
    spare = 0.0
    if needed > 0:
        spare = expected_tricks(table, count, seat) - needed + 0.8 * (fraction(key) - 0.5)
    is_last = table.trick_count == table.players - 1
    choice = 0
    best = -1e9
    for slot in range(table.held[seat]):
        if legal >> slot & 1:
            card = hand[slot]
            chance = chance_of(count, card)
            power = chance + 0.01 * strength_of(card)
            if table.trick_count == 0:
                eager = needed > 0 and spare < 0.5
                appeal = power - 0.5 * (suit_of(card) == table.trump) if eager else -power
            elif not beats(card, table.best, table.trump):
                # A card that can't win is the time to shed a trick too many, or else a low card.
                appeal = power if needed <= 0 or spare - chance > -0.4 else -power
            elif needed <= 0 or spare - chance > -0.1:
                appeal = -2 + (power if is_last else -power)
            else:
                cheaply = is_last or suit_of(card) != table.led
                appeal = 2 + (-power if cheaply else power)
            if appeal > best:
                choice = slot
                best = appeal
    return choice
