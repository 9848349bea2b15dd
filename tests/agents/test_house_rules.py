"""House rules in views and records, and what bots make of `payoff` and `legal`."""

import json
import shlex
import sys

import numpy as np
import pytest

from contract import CASES, SAMPLE
from kachuful_agents import Bot, BotError, SimpleBot, load_bot
from kachuful_agents.bot_file import Metadata, describe_training
from kachuful_env import (
    BatchEnv,
    IllegalMoveError,
    Match,
    View,
    ViewBatch,
    ViewError,
    load_records,
    load_rules,
    save_records,
)
from playing import FORMULAS, finish, random_play, refused, scripted

HOUSE = {"scoring": FORMULAS[0], "hook_from": 3, "lowest_number": 10, "trumps": "turn_up_or_none"}
BIDDING = CASES["only some bids allowed"]["view"] | {"legal": None}
BOTS = ["random", "heuristic", "montecarlo:3", str(SAMPLE)]


def test_a_record_keeps_house_rules(tmp_path):
    match = finish(Match(HOUSE, seed=0))
    assert [hand.trump is None for hand in match.sheet] == [False] * 4 + [True]
    save_records(tmp_path / "match.jsonl", match)
    (record,) = load_records(tmp_path / "match.jsonl")
    assert (record.match.rules, record.match.sheet) == (match.rules, match.sheet)


def test_a_view_has_the_new_fields_only_when_its_rules_need_them():
    usual, house = Match(seed=0).view().to_dict(), Match(HOUSE, seed=0).view().to_dict()
    assert not {"payoff", "legal", "hook_from", "lowest_number"} & {*usual, *usual["rules"]}
    assert house["payoff"] == [[10, -5], [-5, 11]]
    assert house["rules"].keys() ^ usual["rules"].keys() == HOUSE.keys() - {"trumps"}


def test_a_views_formula_need_hold_only_for_its_own_hand():
    view = BIDDING | {"rules": {"scoring": {"if_made": "size / 3"}}}
    assert np.diagonal(View.from_dict(view).payoff).tolist() == [1] * 4
    with refused("rules: scoring: if_made: with size = 3, it gives 1.5", ViewError):
        View.from_dict(view | {"rules": {"scoring": {"if_made": "size / 2"}, "schedule": [2]}})


@pytest.mark.parametrize(
    ("scoring", "advice"),
    [
        ("{if_made: min(bid, 3)}", "put a formula that has a comma in quotes"),
        ("{if_made: max(1, bid) * 10}", "put a formula that has a comma in quotes"),
        ("{if_made: 10 + bid²}", "write a square as"),
        ("10 + bid", "a formula needs its field"),
    ],
)
def test_a_formula_as_people_first_write_it_is_explained(tmp_path, scoring, advice):
    (tmp_path / "rules.yaml").write_text(f"scoring: {scoring}", encoding="utf-8")
    with refused(advice):
        load_rules(tmp_path / "rules.yaml")


def test_a_bot_file_is_described_by_the_hands_that_house_rules_give():
    known = describe_training([load_rules(HOUSE)])
    assert (set(known["hook"]), set(known["trump"])) == ({False, True}, {"none", "turn_up"})
    assert (known["scoring"], known["ranks"]) == (["payoff"], [5])


@pytest.mark.parametrize("name", ["heuristic", "montecarlo:3"])
@pytest.mark.parametrize("bid", range(4))
def test_a_bot_bids_for_the_views_payoff(name, bid):
    payoff = [[100 * (row == bid)] * 4 for row in range(4)]
    assert load_bot(name).move(BIDDING | {"payoff": payoff}).bid == bid


@pytest.mark.parametrize("name", BOTS)
def test_a_bot_keeps_to_legal_when_its_favourite_is_left_out(name):
    bot = load_bot(name)
    views = list(random_play(Match(schedule=[5], decks=2, seed=1)))
    for view in (view for view in views if len(view.legal_moves) > 1):
        free = bot.move(view)
        others = [move for move in view.legal_moves if move != free.value]
        narrowed = View.from_dict(view.to_dict() | {"legal": others})
        assert View.from_dict(narrowed.to_dict()).legal_moves == others
        move = bot.move(narrowed)
        assert move.value in others
        assert bot.act(ViewBatch.of([view, narrowed]))[1] == view.move_number(move.value)
        if free.probabilities:
            rest = {str(other): free.probabilities[str(other)] for other in others}
            shares = {other: chance / sum(rest.values()) for other, chance in rest.items()}
            assert move.probabilities == pytest.approx(shares, abs=1e-3)
            assert shares[str(move.value)] == max(shares.values())


@pytest.mark.parametrize("name", ["champion", "medium", "easy"])
@pytest.mark.parametrize(("option", "value"), [("must_trump", True), ("first_lead", "highest_bid")])
def test_a_shipped_bot_plays_a_new_rule_legally_and_says_so_once(name, option, value, caplog):
    bot = load_bot(name)
    bot.move(Match(seed=0).view())
    assert not caplog.messages
    env = BatchEnv({"schedule": [6], option: value}, 16, seed=0)
    while not env.done.all():
        views = env.views()
        moves, chances = bot.act_with_probabilities(views)
        assert (chances * views.legal()).sum(axis=1) == pytest.approx(1, abs=1e-4)
        env.play(moves)
    (warning,) = caplog.messages
    assert f"was not trained with {option} {json.dumps(value)}" in warning


def test_a_bot_files_best_trump_is_played_when_it_would_rather_discard():
    bot = load_bot("champion")
    view = BIDDING | {"seat": 2, "hand": ["QS", "3S", "4C"], "bids": [2, 1, 0, 1], "plays": ["9H"]}
    assert bot.move(view).card == "4C"
    forced = bot.move(view | {"rules": view["rules"] | {"must_trump": True}})
    assert forced == bot.move(view | {"legal": ["QS", "3S"]})


def test_a_bot_file_lists_the_rules_of_play_only_if_it_met_unusual_ones():
    assert "must_trump" not in describe_training([load_rules()])
    known = describe_training([load_rules(), load_rules(must_trump=True)])
    assert known["must_trump"] == [False, True]
    assert not Metadata(known).untrained(Match(must_trump=True).view())


def test_a_discard_under_must_trump_is_no_failure_to_follow_trumps():
    hands = ("2D 3D", "3C 4H")
    free = scripted(*hands, moves="0 0 2D 3C").view()
    bound = scripted(*hands, moves="0 0 2D 3C", must_trump=True).view()
    np.testing.assert_equal(bound.observation(), free.observation())


class Highest(SimpleBot):
    def choose(self, view):
        return view.legal_moves[-1]


class Stubborn(Bot):
    """It likes low bids, never bids 2 or 3, and does not ask what is legal."""

    def act(self, views):
        return np.zeros(len(views), int)

    def act_with_probabilities(self, views):
        return self.act(views), np.tile([0.75, 0.25, *[0] * 25], (len(views), 1))


def test_a_python_bot_is_held_to_legal():
    assert Highest().move(BIDDING | {"legal": [2, 0]}).bid == 2
    assert Stubborn().move(BIDDING | {"legal": [2, 1]}).to_dict() == {
        "bid": 1,
        "probabilities": {"1": 1, "2": 0},
    }
    assert Stubborn().move(BIDDING | {"legal": [2, 3]}).probabilities == {"2": 0.5, "3": 0.5}
    with refused("can't bid 0: it is not in the view's \"legal\"", IllegalMoveError):
        View.from_dict(BIDDING | {"legal": [1]}).move_number(0)


def program(reply):
    code = f"for line in sys.stdin: print(json.dumps({reply}), flush=True)"
    return load_bot("cmd:" + shlex.join([sys.executable, "-S", "-c", f"import json, sys\n{code}"]))


def test_an_outside_program_is_told_legal_and_held_to_it():
    view = BIDDING | {"legal": [1, 2]}
    with program('{"bid": json.loads(line)["legal"][-1]}') as bot:
        assert bot.move(view).bid == 2
    ranked = {"bid": 0, "probabilities": {"0": 0.7, "1": 0.1, "2": 0.2, "3": 0}}
    with program(json.dumps(ranked)) as bot:
        assert bot.move(view).bid == 2
    with program('{"bid": 0}') as bot:
        assert bot.move(BIDDING | {"legal": [3]}).bid == 3
        with refused("played illegally", BotError):
            bot.move(view)
