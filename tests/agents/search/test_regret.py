"""The points that a bot loses against search."""

import json
from pathlib import Path

import pytest

from commanding import kachuful
from kachuful_agents import SimpleBot, regret
from kachuful_env import View
from playing import refused

SURE_TRICKS = {"players": 2, "schedule": [1], "suits": 1, "ranks": 2, "hook": False}
"""The ace always takes the one trick, for 11 points; a bid of 0 with the king scores 10."""


class Timid(SimpleBot):
    def choose(self, view):
        return 0


class Perfect(SimpleBot):
    def choose(self, view):
        return view.hand.count("AS")


def test_a_bot_that_never_bids_its_ace_loses_what_that_trick_pays():
    result = regret(Timid(), SURE_TRICKS, matches=3, worst=2)
    assert (result.decisions, result.disagreements) == (6, 3)
    assert result.total.points == result.bids.points == result.by_hand_size[1].points == 11 / 2
    assert result.cards.points == 0
    assert [(each.view.hand, each.move, each.better, each.cost) for each in result.worst] == [
        (["AS"], 0, 1, 11)
    ] * 2


def test_a_perfect_bot_has_none():
    result = regret(Perfect(), SURE_TRICKS, matches=3)
    assert (result.total.points, result.worst) == (0, [])


def test_a_choice_is_priced_on_other_deals_than_chose_it():
    """On the two deals that it was chosen by, every change would be a gain."""
    result = regret("heuristic", {"schedule": [3]}, matches=8, deals=2, worst=1000)
    assert min(each.cost for each in result.worst) < 0


def test_the_command_lists_positions_as_text_and_as_views():
    arguments = ["regret", "random", "--max-hand", "2", "--matches", "2", "--deals", "16"]
    result = json.loads(kachuful(*arguments, "--json"))
    text = kachuful(*arguments)
    lapse = result["worst"][0]
    assert f"random loses {result['total']['points']:.2f} ± " in text
    assert json.dumps(lapse["view"]) in text
    assert {lapse["move"], lapse["better"]} <= set(View.from_dict(lapse["view"]).legal_moves)


@pytest.mark.parametrize(
    ("bot", "options", "message"),
    [("master", {}, "isn't itself a search"), ("random", {"deals": 10**6}, "deals must be")],
)
def test_what_would_take_for_ever_is_refused(bot, options, message):
    with refused(message):
        regret(bot, **options)


def test_a_bot_that_draws_its_moves_at_an_equilibrium_has_none():
    solved = Path(__file__).parents[2] / "samples" / "solved_v1.safetensors"
    rules = {"players": 2, "schedule": [2], "suits": 2, "ranks": 3}
    result = regret(solved, rules, matches=150, seed=5)
    assert abs(result.total.points) < max(result.total.ci95, 0.01)
