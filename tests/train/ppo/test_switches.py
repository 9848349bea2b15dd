"""Each part of the method can be switched off, and the reward can be a function."""

import numpy as np
import pytest
import torch

from kachuful_agents import load_bot
from kachuful_agents.bots import SELF_PLAY
from kachuful_env import BatchEnv
from kachuful_env.envs import table_records
from kachuful_train import export, load_config, train
from kachuful_train.distributed import World, tuned_process
from kachuful_train.learner import PpoLearner
from kachuful_train.ppo import Parts, play_hands
from kachuful_train.ppo.values import VALUERS
from kachuful_train.run import Checkpoint
from playing import refused
from training import TINY, learn, same_state, tiny

SWITCHES = [
    "ppo.optimizer=adam",
    "ppo.advantage=gae",
    "ppo.advantage=standardised_gae",
    "ppo.playouts=0",
    "network.critic=view",
    "network.centred=false",
]


def after_updates(config, updates=1, reward=None):
    learner = PpoLearner(config, World(), Parts(reward=reward))
    with tuned_process():
        for _ in range(updates):
            learner.update()
    return learner


def bids_one(bids, tricks, points, totals):
    return bids == 1


def test_every_switch_changes_what_is_learned():
    runs = [after_updates(tiny(switch)) for switch in ["seed=0", *SWITCHES]]
    assert len({run.model.network.table.weight.sum().item() for run in runs}) == len(runs)


def test_layers_that_are_not_centred_stay_plain_in_the_network_and_the_critic():
    state = after_updates(tiny("network.centred=false")).model.state_dict()
    assert {bool(value.any()) for name, value in state.items() if "centre" in name} == {False}


@pytest.mark.parametrize(("critic", "sees"), [("deal", True), ("view", False)])
@torch.no_grad()
def test_only_the_deal_critic_heeds_a_hidden_card(critic, sees):
    config, env = tiny(f"network.critic={critic}"), BatchEnv({"schedule": [5]}, 1, seed=0)
    model, values = PpoLearner(config, World()).model, []
    valuer, turn = VALUERS[critic](env, model, config, None), torch.from_numpy(env.turn)
    hands, others = table_records(env)["hands"][0], (env.turn[0] + np.array([1, 2])) % 4
    for _ in range(2):
        tokens, first = model.describe(env.views()), torch.tensor([0])
        values.append(valuer.value(first, turn, tokens, model(tokens).exp(), first).move_values)
        hands[others] = hands[others[::-1]]
    assert torch.equal(*values) != sees


@torch.no_grad()
def test_textbook_gae_is_the_seats_own_margin_less_the_value_of_its_view():
    config = tiny("network.critic=view", "ppo.advantage=gae", "ppo.gae_lambda=1")
    learner = PpoLearner(config, World())
    env = BatchEnv({"schedule": [2], "players": 3, "scoring": "tricks_plus_ten"}, 1, seed=3)
    movers, describe = [], learner.model.describe
    learner.model.describe = lambda views: movers.append(env.turn[0]) or describe(views)
    found = play_hands(
        env, learner.model, learner.league, torch.tensor([SELF_PLAY]), config, Parts()
    )

    points = env.scores[0] / 11
    margins = torch.tensor(points - (points.sum() - points) / 2).float()[movers]
    assert margins.any()
    torch.testing.assert_close(found.returns[:, 0], margins)
    tokens = found.tokens.select(torch.arange(len(movers)))
    before = learner.model.critic(tokens, by_move=False)[:, 0]
    made = torch.nn.functional.one_hot(found.moves, 27)
    torch.testing.assert_close(found.advantages, made * (margins - before)[:, None])


@pytest.mark.parametrize(
    "switches",
    [
        [],
        ["ppo.advantage=gae", "network.stakes=true"],
        ["network.critic=view"],
        ["network.critic=view", "ppo.advantage=standardised_gae", "ppo.optimizer=adam"],
    ],
)
def test_the_policy_learns_what_a_reward_function_pays_for(switches):
    settings = ["reward=function", "rules={schedule: [1], hook: false}", "decisions=1e5"]
    rates = ["ppo.learning_rate=0.02", "ppo.minibatches=4", "ppo.hands=64"]
    learner = after_updates(tiny(*settings, *rates, *switches), 10, bids_one)
    tokens = learner.model.describe(BatchEnv(learner.config.base_rules, 50, seed=0).views())
    assert learner.model(tokens)[:, 1].exp().min() > 0.8


def test_a_run_with_a_reward_function_is_never_resumed_without_one(tmp_path):
    config = tiny("decisions=1", "stages=[{reward: points}]", "mix=[{vary: {players: [2, 5]}}]")
    seats = set()
    learn(config, tmp_path, reward=lambda bids, *_: seats.add(bids.shape[1]) or bids)
    assert seats == {2, 5}
    with refused("pass it as `reward=` in Python"):
        learn(tmp_path / "config.yaml", tmp_path, resume=True)
    with refused("began with another `reward`"):
        learn(config, tmp_path, resume=True)
    with refused("its reward function is not what it was"):
        learn(config, tmp_path, resume=True, reward=lambda bids, *_: -bids)


@pytest.mark.parametrize(
    ("reward", "message"),
    [
        (lambda bids, tricks: bids, "must take bids, tricks, points and totals"),
        (lambda bids, tricks, points, totals: totals, "the function heeds `totals`"),
    ],
)
def test_a_reward_function_that_cannot_be_served_is_refused(tmp_path, reward, message):
    with refused(message):
        train(tiny(), tmp_path / "run", reward=reward)
    assert not (tmp_path / "run").exists()


def test_a_type_error_inside_a_reward_function_is_left_as_it_is(tmp_path):
    with pytest.raises(TypeError, match="has no len"):
        train(tiny(), tmp_path, reward=lambda *_: len(0))


def test_a_reward_that_workers_cannot_import_is_refused(tmp_path):
    with refused("define it by name at the top of a module"):
        train(tiny("workers=2"), tmp_path, reward=lambda bids, *_: bids)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["ppo.optimizer=adamm"], 'did you mean "adam"?'),
        (["stages=[{ppo: {optimizer: adam}}]"], "no stage may change ppo.optimizer"),
        (["network.critic=view", "reward=win"], 'need "network.critic: deal"'),
    ],
)
def test_switches_that_cannot_work_are_refused(overrides, message):
    with refused(message):
        tiny(*overrides)


def test_a_textbook_run_reports_keeps_its_checkpoints_and_resumes_bit_for_bit(tmp_path):
    config, told = load_config("textbook", [*TINY, "keep_every=700"]), []
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    learn(config, whole, on_metrics=told.append)
    assert told[-1]["decisions"] == Checkpoint.load(whole).progress.decisions
    assert ["margin/heuristic" in each for each in told] == [False] * (len(told) - 1) + [True]
    assert all(each["value_loss"] > 0 for each in told)

    kept = sorted(whole.glob("checkpoint-*.safetensors"))
    due = [next(t["decisions"] for t in told if t["decisions"] >= mark) for mark in (700, 1400)]
    assert [Checkpoint.load(path).progress.decisions for path in kept] == due
    with refused(f"kachuful export {kept[0]} --out"):
        load_bot(kept[0])
    export(kept[0], tmp_path / "early.onnx")
    assert load_bot(tmp_path / "early.onnx").metadata.origin["decisions"] == due[0]

    broken.mkdir()
    (broken / "checkpoint.safetensors").write_bytes(kept[0].read_bytes())
    (broken / "config.yaml").write_bytes((whole / "config.yaml").read_bytes())
    learn(config, broken, resume=True)
    assert same_state(whole, broken)
