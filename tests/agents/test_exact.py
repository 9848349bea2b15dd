"""Exact exploitability, and solving by CFR+."""

import json
from pathlib import Path

import numpy as np
import pytest

from commanding import kachuful
from kachuful_agents import Bot, SimpleBot, evaluate, exploitability, load_bot, solve
from kachuful_env import Match
from playing import Always, refused

TWO_CARDS = {"players": 2, "schedule": [1], "suits": 1, "ranks": 2, "hook": False}
"""The ace always takes the one trick, for 11 points; a bid of 0 with the king scores 10."""

SMALL = {"players": 2, "schedule": [2], "suits": 2, "ranks": 3}
FLAGS = ["--players", 2, "--schedule", "[2]", "--suits", 2, "--ranks", 3]
SAMPLE = Path(__file__).parents[1] / "samples" / "solved_v1.safetensors"


class Perfect(SimpleBot):
    def choose(self, view):
        return view.hand.count("AS")


class Unsure(Bot):
    """Always bids 0, though it gives that only three chances in four."""

    def act(self, views):
        return np.zeros(len(views), int)

    def act_with_probabilities(self, views):
        return self.act(views), np.tile([0.75, 0.25] + [0] * 25, (len(views), 1))


@pytest.mark.parametrize(
    ("bot", "mixed", "gain"),
    [
        (Perfect(), False, 0),
        (Always(0), False, 11 / 2),
        ("random", False, (11 + 10) / 4),
        (Unsure(), False, 11 / 2),
        (Unsure(), True, (0.75 * 11 + 0.25 * 10) / 2),
    ],
)
def test_a_bot_is_judged_as_it_plays(bot, mixed, gain):
    result = exploitability(bot, TWO_CARDS, mixed=mixed)
    assert result.gains == pytest.approx([gain, gain])
    assert result.nash_conv == pytest.approx(2 * gain)
    assert (result.deals, result.information_sets, result.histories) == (2, 6, 8)


def test_gains_go_in_bidding_order_with_the_dealer_last():
    """Under the hook the dealer of one card must repeat the first bid, so it can gain nothing."""
    first, dealer = exploitability("random", TWO_CARDS | {"hook": True}).gains
    assert (first > 0, dealer) == (True, 0)


def test_a_trained_bot_is_mixed_only_at_a_temperature():
    assert not exploitability("champion:points", SMALL).mixed
    assert exploitability(load_bot("champion:points", temperature=1), SMALL).mixed


@pytest.fixture(scope="module")
def solved(tmp_path_factory):
    path = tmp_path_factory.mktemp("solved") / "cfr.safetensors"
    return path, json.loads(kachuful("solve", *FLAGS, "--out", path, "--json"))


def test_two_players_are_solved_and_the_saved_bot_is_what_was_reported(solved):
    path, reported = solved
    judged = json.loads(kachuful("exploitability", path, *FLAGS, "--json"))
    assert reported["nash_conv"] < 0.001
    assert judged["gains"] == pytest.approx(reported["gains"], abs=1e-6)
    assert f"NashConv {judged['nash_conv']:.6f}" in kachuful("exploitability", path, *FLAGS)


def test_a_solved_bot_plays_whoever_deals_and_beats_the_heuristic(solved):
    result = evaluate(solved[0], "heuristic", SMALL, deals=2000)
    assert result.margin > result.margin_ci95


def test_a_solved_file_of_version_1_plays_as_it_did():
    assert exploitability(SAMPLE, SMALL).nash_conv == pytest.approx(0.000858, abs=1e-6)


@pytest.mark.parametrize("change", [{"scoring": "ten_plus_bid"}, {"ranks": 4}, {"hook": False}])
def test_a_solved_bot_refuses_another_game(change):
    with refused("can play only the game that it was solved for"):
        load_bot(SAMPLE).move(Match(SMALL | change, seed=0).view())


def test_solving_stops_at_its_limit_says_so_and_replaces_no_file(tmp_path):
    said = kachuful("solve", *FLAGS, "--iterations", 3, "--out", tmp_path / "bot")
    assert "after 3 iterations" in said
    assert "short of the target" in said
    with refused("exists"):
        solve(SMALL, tmp_path / "bot")


@pytest.mark.parametrize(
    ("bot", "rules", "message"),
    [
        ("random", {}, "get a lower bound from `kachuful exploit`"),
        ("random", {"players": 2, "schedule": [4], "ranks": 3}, "34,650 deals"),
        ("random", SMALL | {"schedule": [1, 2]}, 'a schedule of one size, such as "[2]"'),
        ("heuristic", SMALL, "gives no probabilities"),
    ],
)
def test_what_cannot_be_worked_out_is_refused(bot, rules, message):
    with refused(message):
        exploitability(bot, rules, mixed=True)


def test_a_bot_that_draws_with_no_probabilities_is_said_to_be_judged_by_one_draw():
    class Unannounced(Bot):
        def act(self, views):
            return load_bot("random").act(views)

    assert "judged by one draw" in kachuful("exploitability", "montecarlo:2", *FLAGS)
    bots = Unannounced(), "heuristic", "random"
    assert [exploitability(bot, SMALL).one_draw for bot in bots] == [True, False, False]
