"""The reward for winning, the scale of points and random scorings, against hand-worked cases."""

import numpy as np
import pytest
import torch

from kachuful_agents.features import MATCH_FEATURES, REACH
from kachuful_env import BatchEnv, View, ViewBatch, load_rules
from kachuful_train import load_config
from kachuful_train.config import NetworkConfig, random_scoring
from kachuful_train.distributed import World
from kachuful_train.features import draw_standings, final_chances, tokens_of
from kachuful_train.learner import PpoLearner
from kachuful_train.models import Model
from kachuful_train.run import Checkpoint
from training import tiny

CPU = torch.device("cpu")
LAST_CARD = {
    "rules": {},
    "seat": 1,
    "dealer": 0,
    "hand_size": 1,
    "trump": "spades",
    "hand": ["3D"],
    "bids": [None] * 4,
    "plays": [],
    "hands_left": 0,
}


def stakes(to_win=True, **fields):
    views = ViewBatch.of([View.from_dict(LAST_CARD | fields)])
    return tokens_of(views, CPU, True, to_win).stakes


def test_a_last_bid_that_cannot_catch_the_leader_is_worth_nothing_even_when_made():
    made_none, made_one = stakes(scores=[11, 0, -50, -50]).bids[:, 2, REACH]
    assert made_none == pytest.approx(0, abs=1e-3)
    assert made_one > 0.3


def test_a_wild_bid_is_not_paid_for_tricks_that_it_may_never_take():
    rules, hand = {"scoring": "tricks_plus_ten"}, [f"{rank}D" for rank in range(2, 11)]
    found = stakes(rules=rules, hand_size=9, hand=hand, scores=[0, 8, 0, 0])
    _, points, worth = found.bids.unbind(1)
    assert (11 * points[1:, 0]).tolist() == pytest.approx([0] * 3 + [1] * 6)
    assert worth[9, 0] == pytest.approx(worth[0, REACH + 1])  # both end with one trick


def test_only_the_points_of_a_rival_who_can_still_win_count_against_the_mover():
    leader, _, hopeless, _ = stakes(scores=[0, 5, -50, -50]).weights
    assert leader < -0.1
    assert hopeless == pytest.approx(0, abs=0.005)


@pytest.mark.parametrize(
    "fields", [{"hands_left": None}, {"scores": [0, 900, 0, 0]}, {"to_win": False}]
)
def test_with_no_standings_or_a_settled_match_the_reward_is_the_margin(fields):
    found = stakes(**{"scores": [9, 0, 0, 0]} | fields)
    assert found.weights.tolist() == pytest.approx([-1 / 3, 1, -1 / 3, -1 / 3], abs=1e-3)
    assert found.bids[:, 2].abs().max() < 1e-3
    assert found.match[0, MATCH_FEATURES.index("contested")] < 1e-3


def test_no_feature_heeds_a_constant_added_to_the_payoffs_or_a_common_factor():
    def features(factor, constant):
        payoff = factor * np.array([[5, -2, -9], [-3, 12, 0], [-8, -4, 30]]) + constant
        fields = {"hand_size": 2, "hand": ["3D", "AS"], "payoff": payoff.tolist(), "hands_left": 1}
        view = View.from_dict(LAST_CARD | fields | {"scores": [factor * n for n in (9, 0, 4, 20)]})
        tokens = tokens_of(ViewBatch.of([view]), CPU, True, True)
        groups = (tokens.cards, tokens.seats, tokens.bids)
        return [tokens.table, *tokens.stakes, *(group.features for group in groups)]

    torch.testing.assert_close(features(7, -100), features(1, 0))


def test_some_hands_are_dealt_without_standings_and_the_rest_share_out_one_win():
    env = BatchEnv(tables=400, seed=0, episode="hand")
    draw_standings(env)
    totals = final_chances(env).view(-1, 4).sum(1)
    assert 0.15 < (totals == 0).float().mean() < 0.35
    assert totals[totals > 0].tolist() == pytest.approx([1] * int((totals > 0).sum()))


def test_random_scorings_are_valid_varied_and_pay_more_for_a_made_bid():
    rng = np.random.default_rng(0)
    rules = [load_rules({"scoring": random_scoring(rng)}) for _ in range(40)]
    payoffs = [BatchEnv(each, 1, seed=0).views().arrays()["payoff"][0] for each in rules]
    assert len({payoff.tobytes() for payoff in payoffs}) > 30
    assert all((payoff.diagonal() > payoff[::-1].diagonal()[::-1]).all() for payoff in payoffs)
    assert 10 < sum(payoff.min() < 0 for payoff in payoffs) < 40


def test_a_network_trained_for_points_plays_the_same_when_it_is_first_given_the_stakes():
    sizes = {"play_width": 4, "token_width": 8, "trunk_width": 16, "critic_width": 8}
    old = Model(NetworkConfig(**sizes))
    new = Model(NetworkConfig(**sizes, stakes=True), to_win=True)
    new.start_from(old.state_dict())
    env = BatchEnv(tables=50, seed=0, episode="hand")
    draw_standings(env)
    with torch.no_grad():
        torch.testing.assert_close(new(new.describe(env.views())), old(old.describe(env.views())))


def test_training_to_win_teaches_the_last_bid_that_can_win():
    settings = ["reward=win", "rules.schedule=[1, 1, 1]", "ppo.hands=512", "ppo.minibatches=8"]
    learner = PpoLearner(load_config("quick", [*settings, "decisions=5e4"]), World())
    while learner.progress.decisions < 4e4:
        learner.update()
    behind, ahead = (
        learner.bot().act(ViewBatch.of([View.from_dict(LAST_CARD | {"scores": scores})]))[0]
        for scores in ([11, 0, 0, 0], [0, 11, 0, 0])
    )
    assert (behind, ahead) == (1, 0)


def test_a_run_with_win_in_any_stage_has_a_network_that_knows_the_stakes():
    config = tiny("stages=[{reward: win}, {}]")
    assert config.network.stakes
    assert not config.plays_to_win
    assert config.with_network(Checkpoint.load("champion").config.network).network.stakes
