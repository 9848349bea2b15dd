"""Positions with known answers, for the tests of search."""

from kachuful_env import Match
from playing import random_play, random_rules


def position(seat, dealer, size, trump, hand, bids, plays="", **more):
    fields = {"seat": seat, "dealer": dealer, "hand_size": size, "trump": trump, "bids": bids}
    return {"rules": {}, **fields, "hand": hand.split(), "plays": plays.split(), **more}


ONE_CARD_MAKES_IT = position(
    *(3, 1, 13, "spades", "9C KH", [5, 2, 4, 3]),
    "AD 5D 7D 4D JD 3D 4S 9D 5C 3C KC AC 6C QC JC 10C 7S 3S KS 8S 10H JH 9H QH KD 10D QS 7H "
    "7C 4C 10S 6D 2S 5S 4H 6S 9S 6H 2D 8C JS 8H 8D 5H AS 3H AH",
)
"""KH always makes the bid, and 9C never does."""

EQUAL_CARDS = position(1, 0, 4, "hearts", "5D 6D 7D", [1, 4], "10H 4S", rules={"players": 2})
"""Each is worth about 23 points."""

TOP_TRUMPS = position(0, 3, 3, "spades", "AS KS QS", [None] * 4)

FAR_BEHIND = position(
    *(0, 1, 7, "clubs", "3S 8S 9S 4D 5D 6D 6H", [None, None, 7, 2]),
    rules={"scoring": {"if_made": "10 + bid^2", "if_missed": "-5 * off * (off + 1) / 2"}},
    scores=[31, 17, 16, 50],
    hands_left=0,
)
"""A bid of 7 never wins the match, and a bid of 0 wins about a tenth of the time."""

NO_DEAL_FITS = position(
    *(0, 1, 15, None, "3H 4H 5H 6H 7H 8H 9H 10H JH QH KH AH", [0, 0]),
    "AS 2D AD 2C AC 2H",
    rules={"players": 2},
)
"""Seat 1 has failed to follow three suits, and no card of the fourth is left."""

ONLY_A_RING_TRADES = position(
    *(0, 3, 6, None, "AH KH QH", [0, 0, 0, 0]),
    "AS JH KS QS AD KD 10H QD AC KC QC 9H",
    rules={"ranks": 6},
)
"""Each rival lacks another suit and all cards are dealt, so no swap changes a hand's suits."""


def some_views(*seeds):
    played = (list(random_play(Match(random_rules(seed), seed=0))) for seed in seeds)
    return [view for views in played for view in views[:: len(views) // 5 + 1]]


def lacking(view, seat):
    """The suits that a seat's plays prove it can't hold."""
    suits, players = [view.rules.deck.split(card)[1] for card in view.plays], view.rules.players
    lacks = set()
    for at, suit in enumerate(suits):
        led = suits[at - at % players]
        if view.play_seats[at] == seat and suit != led:
            lacks |= {led, view.trump} - {suit} if view.rules.must_trump else {led}
    return lacks
