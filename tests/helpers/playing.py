"""Rule sets, deals and moves for tests to play with."""

import random
import re

import numpy as np
import pytest

from kachuful_agents import SimpleBot
from kachuful_env import Deal, KachufulError, Match, View
from oracle import EXTRA_LETTERS, LETTERS, usual_ranks

SCORINGS = ["eleven_times_bid", "ten_plus_bid", "tricks_plus_ten", "ten_times_bid"]
FORMULAS = [
    {"if_made": "10 + bid^2", "if_missed": "-5 * off * (off + 1) / 2"},
    {"if_made": "5 + size if bid == 0 else 10 + bid"},
    {"if_made": "10 * bid", "if_missed": "tricks if tricks > bid else -10 * bid"},
    {"if_made": "max(bid, 2) * size // 2", "if_missed": "min(tricks, 3) - abs(size - bid)"},
]
LARGEST = {
    "players": 16,
    "schedule": [26],
    "decks": 8,
    "highest_number": 20,
    "extra_suits": list(EXTRA_LETTERS),
}


def random_rules(seed):
    """Rule fields that use every option now and then, for a short match."""
    rng = random.Random(seed)
    players = rng.choice([2, 3, 4, 5, rng.randint(2, 16)])
    extra = rng.sample(list(EXTRA_LETTERS), rng.choice([0, 0, 1, 4]))
    highest, decks = rng.choice([10, rng.randint(10, 20)]), rng.choice([1, 1, 2, rng.randint(1, 8)])
    ranks, suits = usual_ranks(highest), [*LETTERS, *extra]
    trumps = rng.choice([None, "turn_up", rng.choices([*suits, "none", "none"], k=3)])
    largest = min(26, (len(ranks) * len(suits) * decks - (trumps == "turn_up")) // players)
    terms = rng.sample(["per_trick", "made", "per_bid", "zero_bid", "per_miss"], rng.randint(1, 5))
    fields = {
        "preset": rng.choice(["standard", "traditional"]),
        "players": players,
        "extra_suits": extra,
        "highest_number": highest,
        "decks": decks,
        "trumps": trumps,
        "max_hand": rng.randint(1, 5),
    }
    optional = {
        "schedule": rng.choice(
            ["up", "down", "up_down", "down_up", [largest], [rng.randint(1, largest), 1]]
        ),
        "scoring": rng.choice([*SCORINGS, {term: rng.randint(-3, 12) for term in terms}]),
        "hook": rng.random() < 0.5,
        "rank_order": rng.sample(ranks, len(ranks)),
    }
    fields |= {name: value for name, value in optional.items() if rng.random() < 0.7}
    if rng.random() < 0.3 and isinstance(fields.get("scoring", ""), str):
        fields["target_score"] = rng.randint(1, 30)
    fields |= _house_rules(fields, rng)
    return fields | _rules_of_play(rng) | _small_deck(fields, rng)


def _house_rules(fields, rng):
    house = {}
    if rng.random() < 0.3 and "target_score" not in fields:
        house["scoring"] = rng.choice(FORMULAS)
    if rng.random() < 0.3:
        house["hook_from"] = rng.randint(2, 4)
    if rng.random() < 0.5 and fields["trumps"] == "turn_up":
        house["trumps"] = "turn_up_or_none"
    if (
        rng.random() < 0.5
        and fields["players"] <= 6
        and isinstance(fields.get("schedule", ""), str)
    ):
        house["lowest_number"] = lowest = rng.randint(3, 10)
        if "rank_order" in fields:
            kept = usual_ranks(fields["highest_number"], lowest)
            house["rank_order"] = [rank for rank in fields["rank_order"] if rank in kept]
    return house


def _rules_of_play(rng):
    options = {"must_trump": True, "first_lead": "highest_bid"}
    return {name: value for name, value in options.items() if rng.random() < 0.35}


def _small_deck(fields, rng):
    """Fewer suits or ranks, but enough for three cards each and one to turn up."""
    if rng.random() < 0.4 or fields["extra_suits"] or isinstance(fields.get("schedule"), list):
        return {}
    suits = rng.randint(1, 4)
    ranks = rng.randint(2, 5)
    if suits * ranks * fields["decks"] <= 3 * fields["players"]:
        return {}
    small = {"suits": suits, "ranks": ranks}
    if isinstance(fields["trumps"], list):
        kept = list(LETTERS)[:suits]
        small["trumps"] = [suit if suit in kept else "none" for suit in fields["trumps"]]
    return small


class Always(SimpleBot):
    def __init__(self, bid):
        self.bid = bid

    def choose(self, view):
        return self.bid if view.bidding else view.legal_moves[0]


def deal(*hands, dealer=None, turned_up=None):
    """A deal from hands like `"AS 2D"`. By default the last seat deals, so seat 0 starts."""
    dealer = len(hands) - 1 if dealer is None else dealer
    return Deal(dealer, tuple(tuple(hand.split()) for hand in hands), turned_up)


def scripted(*hands, moves="", turned_up=None, **fields):
    """A match of one given hand, after `moves` like `"1 0 AS"`."""
    fields = {"players": len(hands), "schedule": [len(hands[0].split())]} | fields
    match = Match(deals=[deal(*hands, turned_up=turned_up)], seed=0, **fields)
    for move in moves.split():
        match.move(int(move) if move.isdigit() else move)
    return match


def random_play(match, seed=0):
    """Play on at random, yielding the view of the seat to move before each move."""
    rng = random.Random(seed)
    while not match.over:
        view = match.view()
        yield view
        match.move(rng.choice(view.legal_moves))


def finish(match, seed=0):
    for _ in random_play(match, seed):
        pass
    return match


def as_a_bot_file_sees(view):
    """Its inputs tell a file of neither `legal` nor `must_trump`."""
    data = view.to_dict()
    return View.from_dict(data | {"legal": None, "rules": data["rules"] | {"must_trump": False}})


def random_action(mask, rng):
    return int(rng.choice(np.flatnonzero(mask)))


def refused(text, error=KachufulError):
    """Expect an error whose message holds `text`."""
    return pytest.raises(error, match=re.escape(text))
