"""What the critic alone is told: facts about each seat that take the hidden cards to know."""

import numpy as np

from kachuful_agents.counting import COUNT, count_cards
from kachuful_agents.playouts import expected_tricks, play_out
from kachuful_env import BatchEnv
from kachuful_env.chance import mix
from kachuful_env.engine import (
    beats,
    copy_hand,
    fill_view,
    points,
    strength_of,
    suit_of,
)
from kachuful_env.jit import kernel, subkernel
from kachuful_env.layout import (
    MAX_RANKS,
    MAX_SUITS,
    NONE,
    TABLE,
    VIEW,
    Floats,
    Ints,
    Records,
    TableRecord,
)

HIDDEN = np.dtype(
    [
        # Means over quick playouts of the real deal.
        ("points", "f4"),
        ("made", "f4"),
        ("over", "f4"),
        ("near", "f4"),  # missed by exactly one
        ("tricks", "f4"),  # from here on
        ("surplus", "f4"),  # tricks less the bid
        # The cards that it holds.
        ("estimate", "f4"),  # its tricks as a card counter would guess them
        ("trumps", "f4"),
        ("top_trumps", "f4"),  # above every opponent's
        ("top_cards", "f4"),  # of the other suits
        ("bottom_cards", "f4"),  # below every opponent's, in a suit that one of them holds
        ("lone_cards", "f4"),  # of a side suit that no opponent holds
        ("can_win", "f4"),  # the trick so far, with a card that it may play
        ("can_lose", "f4"),
    ]
)


def hidden_features(env: BatchEnv, rows: Ints, playouts: int) -> Floats:
    """A row of `HIDDEN` for each seat of each table, in the order of the seat tokens."""
    features = np.zeros(env.players[rows].sum(), HIDDEN)
    _describe(env._tables, rows, playouts, features)
    return features.view(np.float32).reshape(len(features), -1)


def point_units(env: BatchEnv) -> Floats:
    """For each table, the size of a small bid's points; see `features.payoff_unit`."""
    units = np.empty(len(env))
    _fill_units(env._tables, units)
    return units


@subkernel
def _unit(table: TableRecord) -> int:
    made = max(abs(points(table, 0, 0)), abs(points(table, 1, 1)))
    return max(made, abs(points(table, 0, 1)), abs(points(table, 1, 0)), 1)


@kernel
def _fill_units(tables: Records, units: Floats) -> None:
    for row in range(len(tables)):
        units[row] = _unit(tables[row])


@kernel
def _describe(tables: Records, rows: Ints, playouts: int, features: Records) -> None:
    views, counts, trials = np.empty(1, VIEW), np.empty(1, COUNT), np.empty(1, TABLE)
    highest, lowest = np.empty(MAX_SUITS, np.int64), np.empty(MAX_SUITS, np.int64)
    first = 0
    for row in rows:
        table, count, trial = tables[row], counts[0], trials[0]
        fill_view(table, table.turn, views[0])
        count_cards(views[0], count)
        share, unit = 1 / max(playouts, 1), _unit(table)
        for playout in range(playouts):
            copy_hand(table, trial)
            play_out(trial, count, mix(table.key, playout))
            for seat in range(table.players):
                out, bid, taken = features[first + seat], trial.bids[seat], trial.tricks[seat]
                out.points += share * points(table, bid, taken) / unit
                out.made += share * (taken == bid)
                out.over += share * (taken > bid)
                out.near += share * (abs(taken - bid) == 1)
                out.tricks += share * (taken - table.tricks[seat]) / 2
                out.surplus += share * (taken - bid)
        for seat in range(table.players):
            features[first + seat].estimate = expected_tricks(table, count, seat) / 2
            _opponents_range(table, seat, highest, lowest)
            _describe_cards(table, seat, highest, lowest, features[first + seat])
        first += table.players


@subkernel
def _opponents_range(table: TableRecord, seat: int, highest: Ints, lowest: Ints) -> None:
    for suit in range(table.suits):
        highest[suit], lowest[suit] = NONE, MAX_RANKS
    for other in range(table.players):
        for slot in range(table.held[other] if other != seat else 0):
            card = table.hands[other, slot]
            highest[suit_of(card)] = max(highest[suit_of(card)], strength_of(card))
            lowest[suit_of(card)] = min(lowest[suit_of(card)], strength_of(card))


@subkernel
def _describe_cards(
    table: TableRecord, seat: int, highest: Ints, lowest: Ints, out: TableRecord
) -> None:
    hand, follows = table.hands[seat], False
    for slot in range(table.held[seat]):
        follows |= suit_of(hand[slot]) == table.led
    for slot in range(table.held[seat]):
        suit, strength = suit_of(hand[slot]), strength_of(hand[slot])
        is_trump, contested = suit == table.trump, highest[suit] != NONE
        out.trumps += is_trump / 2
        out.top_trumps += is_trump and strength > highest[suit]
        out.top_cards += not is_trump and contested and strength > highest[suit]
        out.bottom_cards += (contested and strength < lowest[suit]) / 2
        out.lone_cards += not is_trump and not contested
        if table.trick_count and (suit == table.led or not follows):
            wins = beats(hand[slot], table.best, table.trump)
            out.can_win, out.can_lose = max(out.can_win, wins), max(out.can_lose, not wins)
