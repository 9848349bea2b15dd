"""Views in both forms, and the views that no game could produce."""

import json

import numpy as np
import pytest

import kachuful_env
from kachuful_agents import sample_deals
from kachuful_env import IllegalMoveError, Match, View, ViewBatch, ViewError
from playing import random_play, random_rules, refused

VIEW = {
    "rules": {"players": 4, "scoring": "ten_plus_bid"},
    "seat": 1,
    "dealer": 3,
    "hand_size": 3,
    "trump": "clubs",
    "hand": ["AS", "10D", "2C"],
    "bids": [1, 1, 0, 2],
    "plays": ["KD"],
}
MUST_TRUMP = {"must_trump": True}


@pytest.mark.parametrize("seed", range(15))
def test_a_view_survives_json(seed):
    views = list(random_play(Match(random_rules(seed), seed=seed)))[::3]
    read = [View.from_dict(json.loads(json.dumps(view.to_dict()))) for view in views]
    assert read == views
    assert [view.legal_moves for view in read] == [view.legal_moves for view in views]
    np.testing.assert_equal(ViewBatch.of(read).arrays(), ViewBatch.of(views).arrays())


def test_a_json_view_needs_no_optional_field():
    view = View.from_dict(VIEW)
    assert (view.legal_moves, view.trick) == (["10D"], [(0, "KD")])
    assert (view.scores, view.hands_left, view.turned_up) == ([0] * 4, None, None)


@pytest.mark.parametrize("plan", [{"max_hand": 1}, {"schedule": [20]}, {"trumps": ["stars"]}])
def test_a_view_is_not_checked_against_the_plan_of_the_match(plan):
    assert View.from_dict(VIEW | {"rules": plan}).legal_moves == ["10D"]


def test_arrays_hold_the_view_padded_with_minus_one():
    small = {"rules": {"players": 2}, "dealer": 0, "hand_size": 1, "trump": None}
    small |= {"hand": ["3H"], "bids": [None, None], "plays": []}
    arrays = ViewBatch.of([View.from_dict(VIEW), View.from_dict(VIEW | small)]).arrays()
    assert arrays["hand"].tolist() == [[[0, 12], [1, 8], [2, 0]], [[3, 1], [-1, -1], [-1, -1]]]
    assert arrays["plays"].tolist() == [[[0, 1, 11]], [[-1, -1, -1]]]
    assert arrays["tricks"].tolist() == [[0, 0, 0, 0], [0, 0, -1, -1]]
    assert arrays["trump"].tolist() == [2, -1]
    assert arrays["payoff"].diagonal(axis1=1, axis2=2).tolist() == [
        [10, 11, 12, 13],
        [10, 11, -1, -1],
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"hnad": []}, 'field "hnad" is unknown; did you mean "hand"?'),
        ({"rules": "standard"}, "rules: must be a JSON object"),
        ({"rules": {"players": 99}}, "rules: players: should be less than or equal to 16"),
        ({"seat": 4}, "seat: must be a whole number from 0 to 3, not 4"),
        ({"seat": 2}, "seat: it is not seat 2's turn, but seat 1's"),
        ({"dealer": -1}, "dealer: must be a whole number from 0 to 3"),
        ({"hand_size": 0}, "hand_size: must be a whole number from 1 to 26, not 0"),
        ({"hand_size": 14}, "hand_size: 52 cards deal at most 13 each to 4 players, not 14"),
        ({"hand_size": 13, "turned_up": "3C"}, "at most 12 each to 4 players with one turned up"),
        ({"trump": "club"}, 'trump: "club" is unknown; did you mean "clubs"?'),
        ({"turned_up": "3H"}, "turned_up: 3H is not of the trump suit"),
        ({"turned_up": "2C"}, "2C appears twice"),
        ({"hand": "AS"}, "hand: must be a list"),
        ({"hand": ["AS", "AS", "2C"]}, "hand: AS appears twice in this view"),
        ({"hand": ["AS", "KD", "2C"]}, "hand: KD appears twice in this view"),
        ({"hand": ["AS", "11D", "2C"]}, 'hand: "11D" is not a card of this deck'),
        ({"hand": ["AS", "2C"]}, "hand: should hold 3 cards by now, not 2"),
        ({"hand": ["AS", "2C", "3C", "4C"]}, "hand: holds 4 cards, but hand_size is 3"),
        ({"hand_size": 1, "hand": [], "bids": [0] * 4}, "hand: should hold 1 card by now, not 0"),
        ({"bids": [1, 1]}, "bids: must have 4 entries, one a seat, not 2"),
        ({"bids": [4, 1, 0, 2]}, "bids: a bid must be a whole number from 0 to 3, not 4"),
        ({"bids": [1, 1, 0, 1]}, "bids: they add up to the hand size, which the hook bars"),
        ({"bids": [1, None, 0, None]}, "bids: a later seat has bid out of turn, before seat 1"),
        ({"bids": [1, None, None, None]}, "plays: a card was played before every seat had bid"),
        ({"plays": [None]}, "plays: null is not a card"),
        ({"plays": ["KD"] * 13}, "plays: lists 13 cards, but 12 were dealt"),
        (
            {"hand": ["AS", "10D"], "plays": ["KD", "2H", "3D", "4D", "5H"]},
            "hand: seat 1 revoked: it holds 10D but failed to follow diamonds",
        ),
        (
            {"hand": ["AS"], "plays": ["KD", "2D", "3H", "4D", "5D", "6D", "7D"]},
            "plays: seat 2 revoked: it played 7D after failing to follow diamonds",
        ),
        (
            {"rules": MUST_TRUMP, "hand": ["AS", "2C"], "plays": ["KD", "2H", "3D", "4D", "5H"]},
            "hand: seat 1 revoked: it holds 2C but failed to trump",
        ),
        (
            {"rules": MUST_TRUMP, "plays": ["KD", "2D", "3H", "4D", "5S", "6S", "7C"]},
            "plays: seat 2 revoked: it played 7C after failing to trump",
        ),
        ({"rules": {"first_lead": "highest_bid"}}, "seat: it is not seat 1's turn, but seat 0's"),
        (
            {"hand_size": 1, "hand": [], "bids": [0] * 4, "plays": ["2D", "3D", "4D", "5D"]},
            "plays: the hand is over",
        ),
        ({"scores": [0] * 5}, "scores: must have 4 entries, one a seat, not 5"),
        ({"scores": [10**12, 0, 0, 0]}, "scores: a total must be a whole number"),
        ({"hands_left": -1}, "hands_left: must be a whole number"),
    ],
)
def test_an_impossible_view_is_refused_with_its_fault(change, message):
    with refused(message, ViewError):
        View.from_dict(VIEW | change)


@pytest.mark.parametrize("field", VIEW)
def test_a_missing_or_mistyped_field_is_named(field):
    with refused(f"{field}: is missing", ViewError):
        View.from_dict({name: value for name, value in VIEW.items() if name != field})
    for junk in (True, 1.5, float("nan"), 10**30, "\ud800", [[]], {"a": 1}):
        with refused(f"{field}: ", ViewError):
            View.from_dict(VIEW | {field: junk})


def test_a_view_must_be_an_object():
    with refused("a view must be a JSON object", ViewError):
        View.from_dict([])


@pytest.mark.parametrize("seed", range(3))
def test_a_views_observation_and_actions_are_the_environments(seed):
    env = kachuful_env.env(random_rules(seed))
    env.reset(seed=seed)
    while not env.match.over:
        view, seen = env.match.view(), env.observe(env.agent_selection)
        observation, mask = view.observation()
        assert np.array_equal(observation, seen["observation"])
        assert np.array_equal(mask, seen["action_mask"])
        action = np.flatnonzero(mask)[-1]
        assert env.action_of(view.move_of(action)) == action
        env.step(action)


def test_a_views_mask_keeps_within_its_legal():
    view = View.from_dict(Match(schedule=[3], seed=0).view().to_dict() | {"legal": [1, 3]})
    assert np.flatnonzero(view.observation()[1]).tolist() == [1, 3]
    with refused("action 2 (bid 2) is illegal", IllegalMoveError):
        view.move_of(2)


def test_a_hand_larger_than_its_rules_deal_has_no_observation():
    view = View.from_dict(Match(schedule=[9], seed=0).view().to_dict() | {"rules": {}})
    with refused("a hand of 9 cards doesn't fit the flat observation"):
        view.observation()
    views = ViewBatch.of([view])
    with refused("a hand of 9 cards doesn't fit the flat observation"):
        kachuful_env.BatchEnv.from_views(views, sample_deals(views, 1)).observe()
