"""Train with Tianshou's PPO in one seat, where every reward arrives on the learner's own step."""

import argparse
from pathlib import Path
from typing import Any

import gymnasium
import torch
from tianshou.algorithm import PPO
from tianshou.algorithm.modelfree.reinforce import DiscreteActorPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Batch, Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.utils.torch_utils import policy_within_training_step
from torch import Tensor, nn

from kachuful_agents import evaluate
from kachuful_train import export_policy

TABLES = 8
STEPS = 512
"""Played at once, and between updates."""


def make_env(**options: Any) -> gymnasium.Env[Any, Any]:
    """The Gymnasium environment, with the mask inside the observation as Tianshou has it."""
    env = gymnasium.make("kachuful_agents:Kachuful-v0", illegal_action="raise", **options)
    game: Any = env.unwrapped
    space = gymnasium.spaces.Dict(
        obs=env.observation_space, mask=gymnasium.spaces.MultiBinary(game.encoding.actions)
    )
    return gymnasium.wrappers.TransformObservation(
        env, lambda seen: {"obs": seen, "mask": game.action_masks()}, space
    )


class Critic(nn.Module):
    def __init__(self, size: int, outputs: int = 1) -> None:
        super().__init__()
        self.network = nn.Sequential(nn.Linear(size, 128), nn.ReLU(), nn.Linear(128, outputs))

    def forward(self, seen: Batch, **_: Any) -> Any:
        return self.network(torch.as_tensor(seen.obs))


class Actor(Critic):
    def forward(self, seen: Batch, **_: Any) -> tuple[Tensor, None]:
        return super().forward(seen).masked_fill(~torch.as_tensor(seen.mask), -1e9), None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--updates", type=int, default=100)
    parser.add_argument("--opponents", default="heuristic", help="such as an earlier --out")
    parser.add_argument("--deals", type=int, default=500, help="to evaluate on")
    parser.add_argument("--out", type=Path, default=Path("tianshou.onnx"))
    options = parser.parse_args()
    if options.out.exists():
        parser.error(f"{options.out} exists; choose another --out")

    torch.manual_seed(0)
    torch.set_num_threads(1)
    envs = DummyVectorEnv([lambda: make_env(opponents=options.opponents)] * TABLES)
    envs.seed(0)
    game = envs.get_env_attr("unwrapped")[0]
    actor = Actor(game.encoding.size, game.encoding.actions)
    ppo = PPO(
        policy=DiscreteActorPolicy(actor=actor, action_space=game.action_space),
        critic=Critic(game.encoding.size),
        optim=AdamOptimizerFactory(lr=1e-3),
        gamma=0.8,  # a move's reward comes within its own hand
        return_scaling=True,
    )
    collector = Collector(ppo, envs, VectorReplayBuffer(STEPS, TABLES))
    collector.reset()
    with policy_within_training_step(ppo.policy):
        for _ in range(options.updates):
            collector.collect(n_step=STEPS)
            ppo.update(collector.buffer, batch_size=128, repeat=2)
            collector.reset_buffer(keep_statistics=True)

    export_policy(actor.network, game.rules, options.out)
    for opponent in ("random", "heuristic"):
        result = evaluate(options.out, opponent, game.rules, deals=options.deals)
        print(f"against {opponent}: {result.margin:+.1f} ± {result.margin_ci95:.1f}")


if __name__ == "__main__":
    main()
