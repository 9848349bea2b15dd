"""The deals that the Monte Carlo bot imagines."""

from collections import Counter

import numba
import numpy as np
import pytest

from kachuful_agents.search import COUNT, count_cards, sample_deal
from kachuful_env import Match, View
from kachuful_env.engine import TABLE
from playing import random_play, random_rules, scripted


@numba.njit
def _sample(views, counts, tables):
    count_cards(views[0], counts[0])
    for key in range(len(tables)):
        sample_deal(views[0], counts[0], key, tables[key])


def imagined(view, samples):
    tables = np.zeros(samples, TABLE)
    _sample(view._record, np.zeros(1, COUNT), tables)
    name, seats = view.rules.deck.name, range(view.rules.players)
    return [[list(map(name, t["hands"][s, : t["held"][s]])) for s in seats] for t in tables]


WHOLE_DECK = [
    {"players": 4, "schedule": [13]},
    {"players": 8, "schedule": [13], "extra_suits": "stars, moons, crowns, towers"},
    {"players": 13, "schedule": [8], "decks": 2},
    {"players": 4, "schedule": [13], "must_trump": True},
]


@pytest.mark.parametrize("fields", [*WHOLE_DECK, *map(random_rules, range(8))])
def test_sampled_deals_honour_voids_hand_sizes_and_copies(fields):
    match = Match(fields, seed=0)
    deck, players = match.rules.deck, match.rules.players
    for view in random_play(match):
        suits, seats = [deck.split(card)[1] for card in view.plays], view.play_seats
        led = [suits[at - at % players] for at in range(len(suits))]
        voids = {(seats[at], led[at]) for at, suit in enumerate(suits) if suit != led[at]}
        if match.rules.must_trump:
            discards = [at for at, suit in enumerate(suits) if suit not in (led[at], view.trump)]
            voids |= {(seats[at], view.trump) for at in discards}
        for hands in imagined(view, 2):
            held = [(seat, card) for seat, cards in enumerate(hands) for card in cards]
            copies = Counter([view.turned_up, *view.plays, *(card for _, card in held)])
            assert hands[view.seat] == view.hand
            assert list(map(len, hands)) == [
                view.hand_size - seats.count(s) for s in range(players)
            ]
            assert max(copies.values()) <= deck.copies
            assert not voids & {(seat, deck.split(card)[1]) for seat, card in held}


def test_every_unseen_card_is_imagined_as_often():
    counts = Counter(hands[1][0] for hands in imagined(scripted("AS", "KS").view(), 5100))
    assert len(counts) == 51
    assert sum((count - 100) ** 2 / 100 for count in counts.values()) < 87  # chi-squared, 99.9%


def test_a_deal_is_still_imagined_when_the_voids_fit_none():
    """Seat 1 has shown void in three suits, and seat 0 holds all of the fourth but one card."""
    hearts = [rank + "H" for rank in [*map(str, range(3, 11)), *"JQKA"]]
    position = {"rules": {"players": 2}, "seat": 0, "dealer": 1, "hand_size": 15, "trump": None}
    plays = ["AS", "2D", "AD", "2C", "AC", "2H"]
    view = View.from_dict(position | {"hand": hearts, "bids": [0, 0], "plays": plays})
    ((own, other),) = imagined(view, 1)
    assert len(set(other) - {*own, *plays}) == 12
