"""The recipes for Tianshou and TorchRL credit the learner with every point, and make a bot."""

import runpy
import sys

import numba
import pytest
import torch

import kachuful_env
from kachuful_agents import load_bot
from kachuful_env import Match
from training import ROOT

EVERY_TRICK_PAYS = {"schedule": [2, 3], "scoring": {"per_trick": 1, "made": 10}}


@pytest.fixture(scope="module", autouse=True)
def tianshou_uncompiled():
    """Its few kernels keep no cache, and take far longer to compile than these tests to run."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(numba.config, "DISABLE_JIT", True)
        pytest.importorskip("tianshou")


def recipe(library):
    pytest.importorskip(library)
    return runpy.run_path(str(ROOT / f"examples/with_{library}.py"))


def test_tianshou_is_credited_with_the_whole_score():
    names = recipe("tianshou")
    env, buffer = names["make_env"](**EVERY_TRICK_PAYS), names["VectorReplayBuffer"](99, 1)
    actor = names["Actor"](env.unwrapped.encoding.size, env.action_space.n)
    policy = names["DiscreteActorPolicy"](actor=actor, action_space=env.action_space)
    scores, reset = [], env.reset

    def keep_the_score(**options):
        if hasattr(env.unwrapped, "match") and env.unwrapped.match.over:
            scores.append(env.unwrapped.match.scores[0])
        return reset(**options)

    env.reset = keep_the_score
    collector = names["Collector"](policy, names["DummyVectorEnv"]([lambda: env]), buffer)
    collector.reset(gym_reset_kwargs={"seed": 0})
    collector.collect(n_step=8 * 7)
    assert buffer.rew[: 8 * 7].reshape(8, 7).sum(1).tolist() == scores
    assert sum(scores) > 8


def test_tianshous_own_adapter_would_credit_about_a_quarter():
    env = pytest.importorskip("tianshou.env").PettingZooEnv(kachuful_env.env(**EVERY_TRICK_PAYS))
    credited = paid = 0
    for seed in range(40):
        seen, over = env.reset(seed=seed)[0], False
        while not over:
            mover = env.agent_idx[seen["agent_id"]]
            seen, rewards, over, _, _ = env.step(seen["mask"].index(True))
            credited, paid = credited + rewards[mover], paid + sum(rewards)
    assert 0.1 < credited / paid < 0.4


def test_torchrl_is_credited_with_the_whole_score_through_a_restart():
    names = recipe("torchrl")
    env = names["make_env"](2, **EVERY_TRICK_PAYS)
    env.set_seed(0)
    torch.manual_seed(1)  # for an actor that makes some of its bids
    actor = names["make_actor"](names["perceptron"](env.encoding.size, env.encoding.actions))
    steps = env.rollout(3 * 7, actor, break_when_any_done=False)["next"]
    assert steps["done"].reshape(2, 3, 7).nonzero()[:, 2].tolist() == [6] * 6
    # The last observation of a match holds the learner's total, as total / (total + 100).
    shown = steps["observation"][:, 6::7, env.encoding.segments["scores"].start]
    credited = steps["reward"].reshape(2, 3, 7).sum(2)
    assert torch.equal(credited, (100 * shown / (1 - shown)).round())
    assert credited.sum() > 6


@pytest.mark.parametrize("library", ["tianshou", "torchrl"])
def test_a_recipe_trains_and_exports(library, tmp_path, monkeypatch, capsys):
    main, out = recipe(library)["main"], tmp_path / "bot.onnx"
    monkeypatch.setitem(main.__globals__, "TABLES", 2)
    monkeypatch.setitem(main.__globals__, "STEPS", 32)
    monkeypatch.setattr(sys, "argv", ["", "--updates", "2", "--deals", "2", "--out", str(out)])
    main()
    view = Match(seed=0).view()
    assert load_bot(out).move(view).bid in view.legal_moves
    assert "against heuristic" in capsys.readouterr().out
