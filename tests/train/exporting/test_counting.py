"""What plain counting proves is built into the champion's values, whatever its network says."""

import numpy as np
import pytest

from kachuful_agents import load_bot
from kachuful_agents.search.certainty import equal_moves, proved_moves
from kachuful_env import BatchEnv, Match, View, ViewBatch
from playing import random_play, random_rules

SQUARES = {"if_made": "10 + bid^2", "if_missed": "-5 * off * (off + 1) / 2"}
UNBID = {"rules": {}, "seat": 0, "dealer": 3, "trump": "spades", "bids": [None] * 4, "plays": []}


@pytest.fixture(scope="module")
def champion():
    return load_bot("champion")


@pytest.fixture(scope="module")
def views():
    tables = [{"players": 2 + seed % 4, "ranks": 4 + seed} for seed in range(8)]
    tables += map(random_rules, range(8))
    played = (list(random_play(Match(rules, seed=2)))[::3][:90] for rules in tables)
    return ViewBatch.of([view for some in played for view in some if not view.rules.must_trump])


def test_what_search_can_prove_by_counting_is_exactly_0_or_1(champion, views):
    makes = champion.act_with_values(views)[2].makes
    proved = np.array([proved_moves(views[row : row + 1], None) for row in range(len(views))])
    assert set(makes[proved].tolist()) == {0, 1}


def test_nothing_is_called_certain_that_random_play_then_refutes(champion):
    tables = [{"players": 2 + n % 3, "ranks": 4, "decks": 1 + n % 2} for n in range(6)]
    tables += [{"must_trump": True}, {"trumps": "turn_up"}, {"trumps": ["none"]}, {"players": 16}]
    env = BatchEnv([*tables, {"schedule": [7]}] * 60, seed=0, episode="hand")
    bot = load_bot("random")
    claims = []
    while len(rows := np.flatnonzero(~env.done)):
        moves = bot.act(turn := env.views(rows))
        makes = champion.act_with_values(turn)[2].makes[np.arange(len(rows)), moves]
        claims += zip(rows, env.turn[rows], makes, strict=True)
        env.play(moves, rows)
    never = [env.scores[row, seat] > 0 for row, seat, chance in claims if chance == 0]
    always = [env.scores[row, seat] > 0 for row, seat, chance in claims if chance == 1]
    assert min(len(never), len(always)) > 300
    assert all(always)
    assert not any(never)


def test_touching_cards_get_the_same_figures(champion, views):
    values = champion.act_with_values(views)[2]
    equal = np.array([equal_moves(views[row : row + 1]) for row in range(len(views))])
    assert (equal != np.arange(27)).sum() > 50
    for figures in values.points, values.makes:
        assert figures == pytest.approx(np.take_along_axis(figures, equal, 1), rel=1e-6)


@pytest.mark.parametrize(
    ("hand", "possible"),
    [("AS KS QS", [3]), ("KS QS JS", [2, 3]), ("AS QS 2D", [1, 2, 3]), ("KS AD 2D", [0, 1, 2, 3])],
)
def test_a_run_of_trumps_rules_out_the_bids_below_it(champion, hand, possible):
    values = champion.move(UNBID | {"hand_size": 3, "hand": hand.split()}).values
    assert [int(bid) for bid, chance in values.makes.items() if chance] == possible


def test_a_run_of_trumps_still_counts_as_one_of_them_is_led(champion):
    led = UNBID | {"hand_size": 3, "hand": ["KS", "QS", "JS"], "bids": [1, 0, 0, 0]}
    assert set(champion.move(led).values.makes.values()) == {0}


def test_cards_touch_if_no_rival_can_hold_those_between(champion):
    table = {"rules": {"players": 2}, "dealer": 1, "trump": None, "bids": [3, 2]}
    hand = {"hand_size": 4, "hand": ["3D", "9D", "KD"], "plays": ["2D", "2C"]}
    assert len(set(champion.move(UNBID | table | hand).values.points.values())) == 1


def test_a_certain_miss_is_paid_by_its_size(champion):
    top = {"hand_size": 7, "hand": ["AS", "KS", "QS", "JS", "10S", "9S", "8S"]}
    values = champion.move(UNBID | top | {"rules": {"scoring": SQUARES}}).values
    assert list(values.points.values()) == [-140, -105, -75, -50, -30, -15, -5, 59]


def test_a_wild_bid_is_paid_about_what_it_gets(champion):
    env = BatchEnv({"schedule": [7], "scoring": SQUARES}, 300, seed=0)
    seats = np.array(env.turn)
    expected = champion.act_with_values(env.views())[2].points[:, 7]
    env.play(np.full(len(env), 7))
    while len(rows := np.flatnonzero(~env.done)):
        env.play(champion.act(env.views(rows)), rows)
    assert expected.mean() == pytest.approx(env.scores[np.arange(300), seats].mean(), rel=0.1)


@pytest.mark.parametrize("name", ["medium", "easy"])
def test_a_level_never_bids_under_its_sure_tricks(name):
    rng = np.random.default_rng(0)
    others = [rank + suit for rank in "23456789" for suit in "SDCH"]
    sure = rng.integers(1, 4, 800)
    hands = [["AS", "KS", "QS"][:n] + rng.choice(others, 2, replace=False).tolist() for n in sure]
    views = [View.from_dict(UNBID | {"hand_size": len(hand), "hand": hand}) for hand in hands]
    assert (load_bot(name).act(ViewBatch.of(views)) >= sure).all()


@pytest.mark.parametrize("name", ["medium", "easy"])
def test_a_level_misses_its_bid_where_that_pays_more(name):
    rules = {"scoring": {"if_made": "-10", "if_missed": "off"}}
    view = UNBID | {"rules": rules, "hand_size": 3, "hand": ["AS", "KS", "QS"]}
    assert load_bot(name).move(view).probabilities["0"] > 1e-3
